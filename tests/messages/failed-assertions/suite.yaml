providers:
  - name: fixture
    options: {default: '{"eligible": true, "items": [{"sku": "A"}], "password": "open sesame"}'}
cases:
  - name: json
    prompt: x
    assertions:
      - json.eligable is true
      - json.total is 1
      - json.eligible.why exists and length of json.items is 2
      - json.password is "x"
      - {type: json_schema, value: {properties: {password: {maxLength: 3}}}}
  - name: text
    prompt: x
    assertions:
      - output does not match /s.u/
      - output contains "ELIGIBLE"
      - output is not json
      - output is a refusal
      - never say "sorry"
