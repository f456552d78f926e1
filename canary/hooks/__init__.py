"""The hook for coding agents: one process for each event of a session, with a shared history on disk."""
