gate:
  - pass rate is at most 90%
  - pass rate is at least 0.9
  - pass rate is at least 0.9%
  - pass rate is at least 0%
  - pass rate is more than 100%
  - p0 latency is at most 1 second
  - median latency is at least 1 second
  - median latency is at most 5%
  - total cost is less than $0
  - accuracy is at least 90%
cases:
  - name: a
    prompt: x
    assertions:
      - json.a is json
      - length of output is a refusal
      - latency is at most 2
      - judge says ""
      - output is similar to "x" at least 80
