"""`python -m benchmarks.server_history`: the list and the dashboard with 100,000 stored runs, against 1,000.

Two real servers are asked in turn. Their CPU time is compared too, since on a busy machine waiting hides the work.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median

import click
import httpx2
import psutil

from canary.drift.baseline import baseline_from_data
from canary.results.check import CheckResult
from canary.results.common import StepView
from canary.results.run import CaseResult, RunResult
from canary.results.stored import AnyResult
from canary.results.summaries import summarize
from canary.results.trace import TraceReport, TraceResult
from canary.server.origin import Origin
from canary.server.store import Store

FEW = 1_000
MAX_RATIO = 2
SUITES, CASES, BRANCHES = 4, 10, 50
RUNS_PER_VERSION = 100

# {last} is the latest run of `suite-0`. The branch `old` has only the first runs, and no run has the verdict `error`.
PATHS = (
    "/api/runs",
    "/api/runs?limit=1000",
    "/api/runs?before=500",
    "/api/runs?name=suite-0&branch=main",
    "/api/runs?branch=old",
    "/api/runs?verdict=error",
    "/",
    "/?before=500",
    "/?name=suite-0&branch=main&verdict=fail",
    "/?branch=old",
    "/runs/{last}",
    "/compare?run=1&run={last}",
    "/cases",
    "/cases/history?suite=suite-0&key=bot/case-1",
    "/traces",
    "/baselines",
    "/playground",
)


def suite_run(name: str, chance: random.Random) -> RunResult:
    def case(number: int) -> CaseResult:
        passed = chance.random() > 0.1
        return CaseResult(
            provider="bot",
            case=f"case-{number}",
            suite=name,
            passed=passed,
            status="pass" if passed else "fail",
            output="Refunds are possible within 30 days of delivery.",
            cost_usd=chance.uniform(0.001, 0.002),
            latency_ms=chance.uniform(300, 900),
        )

    return summarize(name, [case(number) for number in range(CASES)])


def result_number(number: int, chance: random.Random) -> AnyResult:
    """Of every five, three are runs, one is a check and one a trace."""
    if number % 5 == 4:
        timeline = [StepView(step=step, kind="tool_call", tool="get_order", text="{}") for step in range(1, 6)]
        trace = TraceResult(source="agent.jsonl", id=str(number), steps=5, passed=True, timeline=timeline)
        return TraceReport(passed=True, exit_code=0, policy="agent.policy", traces=[trace])
    run = suite_run(f"suite-{number % SUITES}", chance)
    if number % 5 < 3:
        return run
    return CheckResult(
        passed=run.passed,
        exit_code=run.exit_code,
        suite=run.suite,
        engine="lexical",
        baseline="main",
        compared=CASES,
        drifts=[],
        run=run,
    )


def fill(database: Path, runs: int) -> None:
    chance = random.Random(0)
    with closing(Store(database)) as store:
        store.database.rows("PRAGMA synchronous = OFF")
        for number in range(runs):
            branch = "old" if number < 200 else chance.choice(["main", f"topic-{chance.randrange(BRANCHES)}"])
            store.runs.add(result_number(number, chance), Origin(commit=f"{number:040x}", branch=branch))
            if number % RUNS_PER_VERSION == 0:
                baseline = baseline_from_data({"cases": {"bot/case-1": {"text": str(number)}}}, "main")
                store.baselines.replace("main", baseline, number // RUNS_PER_VERSION, "recorded")


class Served:
    def __init__(self, client: httpx2.Client, pid: int) -> None:
        self._client, self._process = client, psutil.Process(pid)
        self._last = client.get("/api/runs?name=suite-0&kind=run").json()[0]["id"]

    def milliseconds(self, path: str) -> float:
        started = time.perf_counter()
        self._client.get(path.format(last=self._last)).raise_for_status()
        return (time.perf_counter() - started) * 1000

    def cpu_milliseconds(self) -> float:
        return sum(self._process.cpu_times()[:2]) * 1000


@contextmanager
def serving(database: Path) -> Iterator[Served]:
    command = [sys.executable, "-m", "canary", "serve", "--port", "0", "--db", str(database), "--token", "benchmark"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            (url,) = re.findall(r"http://\S+", process.stdout.readline())
            headers = {"Authorization": "Bearer benchmark"}
            with httpx2.Client(base_url=url, headers=headers, timeout=60, trust_env=False) as client:
                yield Served(client, process.pid)
        finally:
            process.terminate()


def compare(servers: list[Served], rounds: int) -> float:
    """Prints the table, and returns its worst ratio."""
    print(f"\n{'ms with few runs, with many, and their ratio':<46}{'median time':>21}{'CPU time':>21}")
    ratios: list[float] = []
    for path in PATHS:
        for server in servers:
            server.milliseconds(path)  # The first request compiles the page's template.
        before = [server.cpu_milliseconds() for server in servers]
        times = [[server.milliseconds(path) for server in servers] for _ in range(rounds)]
        cpu = [(server.cpu_milliseconds() - start) / rounds for server, start in zip(servers, before, strict=True)]
        pairs = [list(map(median, zip(*times, strict=True))), cpu]
        ratios += [many / few for few, many in pairs]
        print(f"{path:<46}" + "".join(f"{few:8.1f}{many:7.1f}{many / few:6.2f}" for few, many in pairs), flush=True)
    return max(ratios)


@click.command()
@click.option("--runs", type=click.IntRange(FEW), default=100_000, show_default=True)
@click.option("--rounds", type=click.IntRange(50), default=100, show_default=True)
def main(runs: int, rounds: int) -> None:
    """Exits 1 if any address takes more than twice as long with many runs as with 1,000."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        servers = []
        for number, count in enumerate((FEW, runs)):
            fill(database := Path(folder, f"{number}.db"), count)
            print(f"{count:,} runs take {database.stat().st_size / 2**20:,.0f} MiB", flush=True)
            servers.append(stack.enter_context(serving(database)))
        sys.exit(int(compare(servers, rounds) > MAX_RATIO))


if __name__ == "__main__":
    main()
