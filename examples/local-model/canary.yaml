# One local model, asked through all three APIs. See README.md for how to start it.
name: local-model
providers:
  - name: openai
    model: smollm2
    options:
      base_url: ${LOCAL_LLM_URL:-http://127.0.0.1:8089}/v1
      system_prompt_file: system-prompt.txt
      temperature: 0
      max_tokens: 60
      max_workers: 1
      timeout: 180
      price: {input: 0, output: 0}
  - name: openai
    label: responses:smollm2
    model: smollm2
    options:
      api: responses
      base_url: ${LOCAL_LLM_URL:-http://127.0.0.1:8089}/v1
      system_prompt_file: system-prompt.txt
      temperature: 0
      max_tokens: 60
      max_workers: 1
      timeout: 180
      price: {input: 0, output: 0}
  - name: anthropic
    model: smollm2
    options:
      base_url: ${LOCAL_LLM_URL:-http://127.0.0.1:8089}
      system_prompt_file: system-prompt.txt
      temperature: 0
      max_tokens: 60
      max_workers: 1
      timeout: 180
      price: {input: 0, output: 0}

cases:
  # The model can know this only from system-prompt.txt.
  - name: knows-who-it-is
    prompt: Who are you?
    assertions:
      - output contains "Pip"
      - output contains "Kestrel"

  # The second question means nothing without the first.
  - name: follows-the-conversation
    turns:
      - user: What is the capital of Japan?
        assertions:
          - output contains "Tokyo"
      - user: And of France?
    assertions:
      - output contains "Paris"
