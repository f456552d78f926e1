# yaml-language-server: $schema=./llm-canary.policy.schema.json
# The line above gives editors completion and hover. Commit that file with this one, and after an upgrade
# refresh it with: llm-canary schema policy > llm-canary.policy.schema.json

# Every tool that the agent has, so that a mistyped name is found. A file of tool definitions also does.
tools: [get_order, refund, delete_customer]

rules:
