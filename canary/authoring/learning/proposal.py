"""A rule that the traces suggest."""

from typing import Literal

from msgspec import Struct

from canary.language import ir

MIN_SUPPORT = 3
"""The number of traces that must exercise a rule before it is proposed."""

Section = Literal["tools", "order", "repeats", "budgets"]


class Proposal(Struct, frozen=True):
    section: Section
    rule: ir.Rule
    note: str = ""
    topic: object = None
    """Of the proposals on one topic, only the first that is confirmed is kept."""
    support: int = 0
