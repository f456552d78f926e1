"""Warnings about a run that could pass while checking less than it seems to."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby

from canary.diagnostics import Diagnostic, doubt, warning
from canary.language.ir import ReplyCheck
from canary.providers.base import Provider
from canary.results.common import exact
from canary.running.selection import Job
from canary.wording import phrase

PRICE_HINT = "set `price` in the provider's options, or drop --budget"


def all_skipped(jobs: Sequence[Job]) -> Iterator[Diagnostic]:
    if all(job.case.skip is not None for job in jobs):
        yield warning(
            "every selected case is skipped, so nothing was tested", jobs[0].case.place, "remove `skip` from a case"
        )


def unchecked_cases(jobs: Sequence[Job]) -> Iterator[Diagnostic]:
    bare = (job for job in jobs if job.case.skip is None and not (job.rules or job.case.todo))
    for _, of_suite in groupby(bare, key=lambda job: id(job.suite)):
        first, *others = {job.case.name: job.case for job in of_suite}.values()
        subject = f"and {len(others)} more have" if others else "has"
        yield warning(
            f"case {first.name!r} {subject} no assertions, so any reply passes",
            first.place,
            'add `assertions`, such as: output contains "30 days"',
        )


def idle_pass_rates(jobs: Sequence[Job]) -> Iterator[Diagnostic]:
    """`min_pass_rate` is easily taken for the pass rate of the suite."""
    for _, of_suite in groupby(jobs, key=lambda job: id(job.suite)):
        lenient = [job for job in of_suite if job.case.min_pass_rate < 1 and job.case.skip is None]
        idle = [job for job in lenient if exact(job.case.min_pass_rate) * job.repeat > job.repeat - 1]
        # One value in `defaults` may be meant for just the cases that are repeated.
        in_use = {job.case.min_pass_rate for job in set(lenient).difference(idle)}
        for rate, job in {job.case.min_pass_rate: job for job in reversed(idle)}.items():
            if rate not in in_use:
                tries = "its only try" if job.repeat == 1 else f"all its {job.repeat} tries"
                yield warning(
                    f"min_pass_rate {rate:g} has no effect: case {job.case.name!r} must still pass {tries}",
                    job.case.place,
                    f"set `repeat` to {math.ceil(1 / (1 - exact(rate)))} or more; for a share of all cases, "
                    f"write in the suite: gate: [pass rate is at least {rate * 100:g}%]",
                )


def unused_mocks(jobs: Sequence[Job], providers: Mapping[str, Provider]) -> list[Diagnostic]:
    """One warning for each bot. A case may also list tools without results, just to have its rules checked."""
    first: dict[str, Diagnostic] = {}
    for job in jobs:
        key, mocked = job.provider.key, [tool.name for tool in job.case.tools if tool.answers]
        if mocked and key not in first and providers[key].runs_own_tools:
            first[key] = doubt(phrase("doubt.unused_mocks", provider=key, tools=mocked[:5]), job.provider.place)
    return [found for found in first.values() if not found.is_intended]


def trace_gaps(job: Job) -> Iterator[Diagnostic]:
    if any(not isinstance(rule.body, ReplyCheck) for rule in job.rules):
        yield warning(
            f"{job.provider.key} handed back a trace on some turns only; the others count as calling no tool",
            job.provider.place,
            "have the bot hand back an empty list of steps when it calls nothing",
        )


def unpriced(keys: Collection[str], model_keys: Collection[str]) -> Iterator[Diagnostic]:
    for key in sorted(keys):
        if key in model_keys:
            yield warning(f"--budget cannot be enforced: the price of {key} is unknown", hint=PRICE_HINT)
        else:
            yield warning(f"--budget does not cover {key}, which reports no cost", hint="have the bot report its cost")
