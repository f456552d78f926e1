"""Proving things about rules: that they contradict each other, that one implies another, that a step cannot occur.

Each rule becomes small automata over abstract steps, and a search looks for a trace that all of them accept. Every
real trace has an abstract one, so where the search runs dry there is none. Where it runs out of effort, nothing is
claimed. Logs are taken to be well formed: arguments are JSON, and steps have the timestamps that rules need.

A new test or operator needs no change here: `authoring/known.py` keeps the prover from saying anything of it.
"""
