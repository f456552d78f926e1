"""Accepting the drifts of a stored check, and where each of them stands."""

from typing import Literal

from msgspec import Struct

from canary.diagnostics import Diagnostic, InputError, counted
from canary.drift.accepting import AcceptableAnswers, acceptable_answers
from canary.results.check import CheckResult
from canary.results.stored import AnyResult
from canary.server.errors import NotFoundError
from canary.server.origin import Origin
from canary.server.store import Store
from canary.server.store.baselines import BaselineVersion


class Standing(Struct, frozen=True):
    state: Literal["open", "blocked", "accepted", "superseded"]
    """`superseded`: the case was recorded, removed or moved in another way since the check."""
    accepted_in: int | None = None
    """The version that accepting it last made, even if a later one undid that."""
    obstacle: Diagnostic | None = None


def standings(store: Store, run_id: int, check: CheckResult) -> dict[str, Standing]:
    """By key. Raises InputError if nothing of this check can be accepted."""
    return _standings(store, run_id, _offers(store, run_id, check))


def accept_drifts(store: Store, run_id: int, key: str | None) -> BaselineVersion:
    """Records one case, or with no key every open one, in one version. Accepting twice changes nothing.

    Raises ConflictError if the case has changed in the baseline since the check.
    """
    run, offers = store.runs.get(run_id), _offers(store, run_id, store.runs.result(run_id))
    if key is None:
        keys = [key for key, standing in _standings(store, run_id, offers).items() if standing.state == "open"]
    else:
        keys = [key] if key in offers.answers else []
    if not keys:
        if obstacles := [found for each, found in offers.obstacles.items() if key in (None, each)]:
            raise InputError(obstacles[:10])
        if key is not None:
            raise NotFoundError(f"run {run_id} has no drift in {key}")
        return store.baselines.get(offers.check.baseline)[0]
    note = f"accepted {keys[0] if len(keys) == 1 else counted(len(keys), 'case')} from run {run_id}"
    origin = Origin(commit=run.commit, branch=run.branch, ci_url=run.ci_url)
    return store.baselines.accept(offers.check.baseline, offers.update(keys), note, origin, run_id=run_id, keys=keys)


def _offers(store: Store, run_id: int, check: AnyResult) -> AcceptableAnswers:
    if not isinstance(check, CheckResult) or check.baseline_version is None:
        raise InputError(
            f"run {run_id} is not a check against a baseline of this server",
            hint="accept the change with `llm-canary record`",
        )
    return acceptable_answers(check, store.baselines.get(check.baseline, check.baseline_version)[1])


def _standings(store: Store, run_id: int, offers: AcceptableAnswers) -> dict[str, Standing]:
    update, accepted = offers.update([]), store.baselines.accepted(run_id)
    target = update.target(store.baselines.get(offers.check.baseline)[1])

    def standing(key: str) -> Standing:
        version = accepted(key)
        if target:
            now = target.cases.get(key, update.inherited.get(key))
            if version and key in offers.answers and now == offers.answers[key]:
                return Standing("accepted", version)
            is_superseded = now != update.seen.get(key) or (now is None and offers.answers.get(key, key) is None)
        else:
            is_superseded = update.before is not None
        if is_superseded:
            return Standing("superseded", version)
        return Standing("open" if key in offers.answers else "blocked", version, offers.obstacles.get(key))

    return {key: standing(key) for key in (*offers.answers, *offers.obstacles)}
