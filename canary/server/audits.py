"""Reading stored traces together with what their runs said of them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from canary.results.trace import TraceReport
from canary.server.errors import NotFoundError
from canary.server.policy_text import rebuilt_text
from canary.server.store import Store
from canary.server.store.runs import Run, RunFilter
from canary.server.store.traces import StoredTrace
from canary.server.trial import Audited, AuditedRun

RUNS_TRIED = 100
TRACES_TRIED = 20_000
BYTES_TRIED = 64 * 2**20


class Selection(Struct):
    """The traces of a trial, and an account of the others in their runs."""

    runs: list[AuditedRun] = []
    repeated: int = 0
    not_kept: int = 0
    over_limit: int = 0
    has_older_runs: bool = False


def report_of(store: Store, run_id: int) -> TraceReport:
    if not isinstance(report := store.runs.result(run_id), TraceReport):
        raise NotFoundError(f"run {run_id} is not a result of `trace`")
    return report


def audited_run(store: Store, run_id: int, traces: Sequence[StoredTrace] = ()) -> AuditedRun:
    report, policy = report_of(store, run_id), store.traces.policy(run_id)
    audited = [Audited(each, report.traces[each.number], store.traces.steps(each.id)) for each in traces]
    return AuditedRun(policy or rebuilt_text(report), policy is None, report.rules, audited)


def not_kept(store: Store, run: Run) -> int:
    """How many of its passing traces."""
    return (run.total or 0) - store.traces.count(run.id) if run.kind == "trace" else 0


def select_traces(store: Store, run_id: int | None, policy: str | None) -> Selection:
    """Of one run, of one policy, or of all. A trace that was uploaded again counts once, with its latest verdict."""
    runs = [store.runs.get(run_id)] if run_id else store.runs.page(RunFilter("trace", policy), limit=RUNS_TRIED + 1)
    selection = Selection(has_older_runs=len(runs) > RUNS_TRIED)
    stored = {run: store.traces.of_run(run.id) for run in runs[:RUNS_TRIED]}
    # An outline, such as `merge` uploads, gives way to the whole steps of the same trace in any run.
    seen: set[object] = {_name_of(trace) for kept in stored.values() for trace in kept if trace.has_steps}
    count = size = 0
    for run, kept in stored.items():
        fresh = list(_unseen(kept, seen))
        selection.repeated += len(kept) - len(fresh)
        selection.not_kept += not_kept(store, run) if fresh else 0
        chosen = []
        for trace in fresh:
            if count < TRACES_TRIED and size < BYTES_TRIED:
                chosen.append(trace)
                count, size = count + 1, size + store.traces.size(trace.id)
        selection.over_limit += len(fresh) - len(chosen)
        if chosen:
            selection.runs.append(_without_timelines(audited_run(store, run.id, chosen)))
    return selection


def _unseen(traces: Sequence[StoredTrace], seen: set[object]) -> Iterator[StoredTrace]:
    """Equal traces within one run are different conversations."""
    alike = Counter[bytes]()
    for trace in traces:
        alike[trace.digest] += 1
        content = trace.digest, alike[trace.digest]
        if content not in seen and (trace.has_steps or _name_of(trace) not in seen):
            yield trace
        seen.add(content)


def _name_of(trace: StoredTrace) -> tuple[str, str, int]:
    return trace.source, trace.trace_id, trace.step_count


def _without_timelines(run: AuditedRun) -> AuditedRun:
    traces = [each._replace(result=structs.replace(each.result, timeline=[])) for each in run.traces]
    return structs.replace(run, traces=traces)
