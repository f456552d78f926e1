include: [nothing.policy, gone.policy, .]
max_steps: 1
