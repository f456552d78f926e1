"""The front for coding agents: one process for each event of a session, and the history that joins them."""
