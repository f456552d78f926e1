"""Proving things about rules: that they contradict each other, that one implies another, that a step cannot occur.

Each rule becomes small automata over abstract steps, and a search looks for a trace that all of them accept. Every real
trace has an abstract counterpart, so if the search finds none, no real one exists. If the search runs out of effort,
nothing is claimed. Logs are assumed to be well formed: arguments are JSON, and steps have the timestamps that rules
need.

A new test or operator needs no change here: the prover skips whatever `authoring/supported.py` does not list.
"""
