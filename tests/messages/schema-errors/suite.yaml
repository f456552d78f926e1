name: {x}
providers:
  - {name: opnai}
  - {name: openai, temperature: 0}
  - {name: echo, options: {timeout: soon}}
  - {name: http}
cases:
  - name: a
    prompt: x
    repeat: 0
    tags:
    assertions:
      - {contains: x}
      - {type: contains, value: a, b c}
      - {type: similarity, value: x, threshold: .nan}
      - {type: contains, value: ""}
