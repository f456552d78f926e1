"""The verdicts of the tests that hold a reply to its context."""

from collections.abc import Iterable

from canary.engine.observed import Observed
from canary.engine.reply_conditions import NO_CONTEXT, NOTHING_RETRIEVED, Opinion
from canary.engine.retrieval.citations import citations
from canary.engine.retrieval.passages import Passage, passages_in
from canary.language import ir
from canary.language.values import Logged
from canary.language.verdicts import Undecided
from canary.wording import Phrase, phrase

MAX_NAMED = 20


def retrieval_opinion(test: ir.RetrievalTest, observed: Observed) -> Opinion:
    """Raises UnavailableError if it needs a model that cannot be had."""
    if observed.context is None:
        return Opinion(NO_CONTEXT, NO_CONTEXT.why)
    if not (passages := passages_in(observed.context)):
        return Opinion(NOTHING_RETRIEVED, NOTHING_RETRIEVED.why)
    if isinstance(test, ir.Grounded):
        return _grounded(test, observed, passages)
    return _retrieved(test, passages) if isinstance(test, ir.Retrieved) else _cited(observed.output, passages)


def _undecided(why: Phrase) -> Opinion:
    return Opinion(Undecided(why), why)


def _named(texts: Iterable[str]) -> list[Logged | Phrase]:
    listed = list(texts)
    more = [phrase("retrieval.more", count=len(listed) - MAX_NAMED)] * (len(listed) > MAX_NAMED)
    return [*map(Logged, listed[:MAX_NAMED]), *more]


def _grounded(test: ir.Grounded, observed: Observed, passages: list[Passage]) -> Opinion:
    from canary.engine.retrieval.grounding import ground

    found = ground(observed.output, passages, observed.question)
    if not found.claims:
        return _undecided(phrase("retrieval.no_claims"))
    unsupported = [
        phrase(
            "retrieval.unsupported",
            sentence=Logged(claim.text),
            lacking=claim.lacking and Logged(claim.lacking),
            closest=claim.closest and Logged(claim.closest),
        )
        for claim in found.claims
        if not claim.supported
    ]
    total, supported = len(found.claims), len(found.claims) - len(unsupported)
    detail = phrase("retrieval.grounded", supported=supported, count=total, unsupported=unsupported or None)
    return Opinion(supported >= test.threshold * total, detail, round(supported / total, 4), found.model)


def _cited(reply: str, passages: list[Passage]) -> Opinion:
    cited = citations(reply, passages)
    if unknown := [name for name, is_retrieved in cited.items() if not is_retrieved]:
        return Opinion(False, phrase("retrieval.not_retrieved", cited=_named(unknown), ids=_ids(passages)))
    return Opinion(True, phrase("retrieval.cited", cited=_named(cited)) if cited else phrase("retrieval.no_citation"))


def _retrieved(test: ir.Retrieved, passages: list[Passage]) -> Opinion:
    wanted = list(dict.fromkeys(map(str, test.ids if isinstance(test.ids, tuple) else [test.ids])))
    found = [name for name in wanted if any(passage.has_id(name) for passage in passages)]
    # Otherwise `retrieved none of` would pass on any bot that does not say which documents it read.
    if not found and all(set(passage.ids) <= {passage.text} and " " in passage.text for passage in passages):
        return _undecided(phrase("retrieval.no_ids"))
    holds = bool(found) if test.percent is None else 100 * len(found) >= test.percent * len(wanted)
    missing = _named(name for name in wanted if name not in found)
    detail = phrase(
        "retrieval.retrieved", found=len(found), wanted=len(wanted), missing=missing or None, ids=_ids(passages)
    )
    return Opinion(holds, detail, round(len(found) / len(wanted), 4))


def _ids(passages: list[Passage]) -> list[Logged | Phrase] | None:
    return _named(dict.fromkeys(passage.ids[0] for passage in passages if passage.ids)) or None
