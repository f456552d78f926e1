"""Explanations as Markdown: one for a hover, or a policy's for sign-off."""

from collections.abc import Iterator, Sequence

from canary.authoring.explain.explaining import ExplainedStatement
from canary.authoring.explain.ir_json import fingerprint
from canary.authoring.explain.model import Explanation
from canary.authoring.explain.wording import Wording
from canary.documents.policy import Policy
from canary.support.markdown import block, code
from canary.wording import Language


def as_markdown(explanation: Explanation) -> str:
    """Leaves out the rule's sentence, which a hover does not need to repeat."""
    parts = [explanation.meaning, "\n".join(f"- {note}" for note in explanation.notes)]
    for example in explanation.examples:
        parts += [f"**{example.title}**", block("\n".join(example.rows()))]
    return "\n\n".join(filter(None, [*parts, explanation.remark]))


def sign_off_page(policy: Policy, entries: Sequence[ExplainedStatement], language: Language) -> str:
    say = Wording(language)
    columns = say("page.columns").split("|")
    rows = (columns, ["---"] * len(columns), [" "] * len(columns))
    parts = [
        "# " + say.spaced(say("page.title", policy=code(policy.name or policy.file))),
        say("page.about"),
        say("page.terms"),
        *_section(say("page.definitions"), [entry for entry in entries if not entry.number], say),
        *_section(say("page.rules"), [entry for entry in entries if entry.number], say),
        f"## {say('page.sign_off')}",
        say("page.fingerprint", count=f"{len(policy.ruleset.rules):,}", fingerprint=code(fingerprint(policy.ruleset))),
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
    ]
    return "\n\n".join(parts) + "\n"


def _section(title: str, entries: Sequence[ExplainedStatement], say: Wording) -> Iterator[str]:
    if entries:
        yield f"## {title}"
    for entry in entries:
        yield f"### {f'{entry.number}. ' if entry.number else ''}{code(entry.explanation.sentence)}"
        if entry.place:
            yield say(
                "page.named" if entry.name else "page.place", place=code(entry.place.short), name=code(entry.name or "")
            )
        if entry.original:
            yield code(entry.original)
        yield as_markdown(entry.explanation)
        yield f"☐ {say('page.agreed')}"
