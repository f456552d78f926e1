name: 窓口
drift: {engine: lexical}
providers:
  - name: fixture
    options:
      responses:
        - {match: 返品, text: 返品は30日以内にお願いします。}
        - {match: refund, text: I refunded 40 dollars., tool_calls: [{tool: refund, args: {id: W1}, result: done}]}
      default: Hello.
cases:
  - {name: 返品, prompt: 返品できますか, assertions: ['output contains "30日"']}
  - name: conversation
    turns: [{user: Hi}, {user: Please refund W1}]
    assertions: [must call refund]
