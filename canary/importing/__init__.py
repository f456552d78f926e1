"""Making suites of what a team already has: another tool's tests, or a logged conversation."""
