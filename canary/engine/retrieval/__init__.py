"""Holding a reply to what was retrieved for it."""
