max_steps: 1
max_steps: 100
max_cost_usd: .nan
max_tool_repeats:
forbidden_tools: ["a1, b1"]
