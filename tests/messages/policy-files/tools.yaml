tools: [{description: x}]
max_steps: 1
