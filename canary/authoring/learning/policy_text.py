"""What was learned, as a commented `*.policy`."""

import textwrap

from canary.authoring.learning.habits import MAX_TOOLS
from canary.authoring.learning.learner import Learned
from canary.authoring.learning.proposal import MIN_SUPPORT, Section
from canary.diagnostics import counted
from canary.language.syntax import sentence

WIDTH = 100

_HEADINGS: dict[Section, str] = {
    "tools": "Tools in use. Only a warning, since a sample misses some.",
    "order": "Order of calls",
    "repeats": "Repeats, with room to spare",
    "budgets": "Budgets, with room to spare",
}


def policy_text(learned: Learned) -> str:
    lines = _comment(
        f"Proposed by `llm-canary learn` from {counted(learned.traces, 'trace')}. Every rule holds on them all. "
        "Its support is the number of traces that put it to the test. A habit is not always a rule: "
        "delete what you do not require, and tighten the rest."
    )
    for section, heading in _HEADINGS.items():
        if proposals := [proposal for proposal in learned.proposals if proposal.section == section]:
            lines += ["", f"# --- {heading}"]
        for proposal in proposals:
            support = f"Support: {proposal.support:,} of {counted(learned.traces, 'trace')}"
            lines += ["", *_comment("; ".join(filter(None, (support, proposal.note))) + "."), sentence(proposal.rule)]
    for remark in _remarks(learned):
        lines += ["", *_comment(remark)]
    return "\n".join(lines) + "\n"


def _remarks(learned: Learned) -> list[str]:
    remarks = []
    if learned.traces < MIN_SUPPORT:
        remarks.append(f"Orderings and limits need the support of at least {MIN_SUPPORT} traces. Give it more logs.")
    if learned.left_out:
        remarks.append(f"Left out to keep this short: {counted(learned.left_out, 'ordering')} with the least support.")
    if learned.has_more_tools:
        remarks.append(
            f"The logs name more than {MAX_TOOLS} tools, so they are not listed. Only the first were studied."
        )
    return remarks


def _comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(text, WIDTH - 2, break_long_words=False, break_on_hyphens=False)]
