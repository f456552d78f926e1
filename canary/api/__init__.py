"""The Python API. Only what `canary` itself exports is public."""
