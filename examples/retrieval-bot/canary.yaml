name: retrieval-bot
providers:
  - name: python
    options: {function: "bot.py:answer"}

cases:
  - name: faq
    dataset: questions.csv
    prompt: "{question}"
    assertions:
      - retrieved all of ["{article}"]
      - output is grounded in context
      - output cites only what was retrieved

  - name: admits a gap
    prompt: Who founded the company?
    assertions:
      - length of context is 0
      - output contains "could not find"
