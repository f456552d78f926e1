"""`python -m benchmarks.speed --peer COMMAND [WORK…]`; `make bench` sets it up."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.speed import conversations, inputs, sessions, slow_api
from benchmarks.speed.timing import Figure, Process, side_by_side

OURS = Path(sys.executable).with_name("llm-canary")
FLOORS = (sys.executable, Path(__file__).with_name("floors.py"))
MILLION = 1_000_000
MEMORY_MIB = 120


@dataclass(frozen=True)
class Target:
    name: str
    measured: float
    limit: float
    is_minimum: bool = False

    @property
    def met(self) -> bool:
        return self.measured >= self.limit if self.is_minimum else self.measured <= self.limit


class Bench:
    def __init__(self, folder: Path, peer: Path, rounds: int) -> None:
        self.folder, self.peer, self.rounds = folder, peer, rounds
        (folder / "six.yaml").write_text(inputs.SIX_KEYS)
        (folder / "thirty.policy").write_text(inputs.KEYED_SENTENCES + inputs.OTHER_SENTENCES)

    def time(self, title: str, processes: dict[str, Process], rounds: int = 0) -> list[Figure]:
        print(f"\n{title}", flush=True)
        figures = side_by_side(processes, rounds or self.rounds, self.folder)
        for name, figure in figures.items():
            print(f"  {name:<44}{figure.seconds:8.2f} s {figure.cpu_seconds:8.2f} s of CPU {figure.peak_mib:8,.0f} MiB")
        return list(figures.values())

    def trace(self, log: Path, steps: int, policy: str, *flags: str | int) -> Process:
        return Process([OURS, "trace", log, "--policy", policy, "--strict", *flags], f"{steps:,} steps")

    def run(self, suite: Path, cases: int, *flags: str | int) -> tuple[Process, Process]:
        ours = Process([OURS, "run", suite, *flags], f" {cases:,} passed")
        return ours, Process([self.peer, "run", suite, *flags], f"{cases} passed", 1 if flags else None)


def trace(bench: Bench) -> Iterator[Target]:
    log = inputs.write_log(bench.folder / "long.jsonl", MILLION)
    six, thirty, _, peer, floor = bench.time(
        f"trace, {MILLION:,} steps ({log.stat().st_size / 1e6:.0f} MB)",
        {
            "the six keys": bench.trace(log, MILLION, "six.yaml"),
            "30 sentences, half of them keyed": bench.trace(log, MILLION, "thirty.policy"),
            "the same, on one core": bench.trace(log, MILLION, "thirty.policy", "--max-workers", 1),
            "0.4.0, the six keys": Process([bench.peer, "trace", log, "--policy", "six.yaml"], "trace OK"),
            "only parsing the lines": Process([*FLOORS, "parse", log], f"{MILLION} lines"),
        },
    )
    yield Target("times as fast as 0.4.0", peer.seconds / six.seconds, 3, is_minimum=True)
    yield Target("times the parsing, for the six keys", six.seconds / floor.seconds, 2.5)
    yield Target("times the parsing, for 30 sentences", thirty.seconds / floor.seconds, 4.5)
    yield Target("MiB", max(six.peak_mib, thirty.peak_mib), MEMORY_MIB)


def logs(bench: Bench) -> Iterator[Target]:
    (bench.folder / "nine.policy").write_text(conversations.POLICY)
    for format, count in zip(conversations.FORMATS, (8000, 8000, 2000), strict=True):
        log = conversations.write_conversations(bench.folder / "conversations.jsonl", format, count)
        ours, floor = bench.time(
            f"trace, {count:,} conversations as {format} lines ({log.stat().st_size / 1e6:.0f} MB)",
            {
                "nine rules": bench.trace(log, 20 * count, "nine.policy"),
                "only parsing the lines": Process([*FLOORS, "parse", log], " lines"),
            },
        )
        # Spans hold their messages as JSON text, which is parsed once more than the floor parses.
        yield Target(
            "times the CPU time of parsing", ours.cpu_seconds / floor.cpu_seconds, 15 if format == "span" else 10
        )
        yield Target("MiB", ours.peak_mib, MEMORY_MIB)


def files(bench: Bench) -> Iterator[Target]:
    logs = bench.folder / "logs"
    logs.mkdir()
    for number in range(200):
        inputs.write_log(logs / f"{number}.jsonl", MILLION // 200, number)
    one, two = bench.time(
        f"trace, 200 files of {MILLION // 200:,} steps, 30 sentences",
        {
            f"--max-workers {cores}": bench.trace(logs, MILLION, "thirty.policy", "--max-workers", cores)
            for cores in (1, 2)
        },
    )
    yield Target("times as fast on 2 cores", one.seconds / two.seconds, 1.6, is_minimum=True)


def echo(bench: Bench) -> Iterator[Target]:
    for cases, limit in ((1, 0.8), (2000, 0.5)):
        ours, peer = bench.run(inputs.write_suite(bench.folder / "echo.yaml", cases), cases)
        title = f"run, {cases:,} echo case{'s' * (cases > 1)} of 3 assertions"
        now, before = bench.time(title, {"ours": ours, "0.4.0": peer}, 3 * bench.rounds)
        yield Target("of 0.4.0's time", now.seconds / before.seconds, limit)


def openai(bench: Bench) -> Iterator[Target]:
    url, calls, at_once = slow_api.start(), 2000, 32
    provider = f"{{name: openai, model: gpt-4o-mini, options: {{base_url: '{url}'}}}}"
    ours, peer = bench.run(
        inputs.write_suite(bench.folder / "api.yaml", calls, provider), calls, "--max-workers", at_once
    )
    floor = Process([*FLOORS, "ask", url, calls, at_once], f"{calls} calls")
    now, _, bare = bench.time(
        f"run, {calls:,} openai calls of 200 ms, {at_once} at once",
        {"ours": ours, "0.4.0 (once)": peer, "a bare AsyncOpenAI loop": floor},
    )
    yield Target("times the bare loop", now.seconds / bare.seconds, 1.15)


def hook(bench: Bench) -> Iterator[Target]:
    policy = Path(__file__).parents[2] / "canary/hooks/starter.policy"
    for agent in ("claude-code", "codex", "gemini"):
        command: list[str | Path] = [OURS, "hook", agent, "--policy", policy]
        processes: dict[str, Process] = {}
        for steps in (10, 2000):
            transcript, prompt, push = sessions.write_session(bench.folder, agent, steps)
            side_by_side({"catching up": Process(command, "", reads=prompt)}, 1, bench.folder)
            processes.setdefault("trace, 10 steps", Process([OURS, "trace", transcript, "-p", policy], "10 steps"))
            processes[f"a decision after {steps:,} steps"] = Process(command, "run the tests first", reads=push)
        traced, early, late = bench.time(f"hook {agent}, with the starter policy", processes, 3 * bench.rounds)
        yield Target("times the trace, after 10 steps", early.seconds / traced.seconds, 1.5)
        yield Target("times the trace, after 2,000 steps", late.seconds / traced.seconds, 2)


def growth(bench: Bench) -> Iterator[Target]:
    """Ten times the work may take ten times as long, and a tenth more for noise."""
    logs = {steps: inputs.write_log(bench.folder / f"{steps}.jsonl", steps) for steps in (MILLION, 10 * MILLION)}
    for policy in ("six.yaml", "thirty.policy"):
        sizes = {f"{steps:,} steps": bench.trace(log, steps, policy) for steps, log in logs.items()}
        small, large = bench.time(f"trace with {policy}, at ten times the size", sizes, 3)
        yield Target("times the time", large.seconds / small.seconds, 11)
        yield Target("times the memory", large.peak_mib / small.peak_mib, 1.1)
    suites = {cases: inputs.write_suite(bench.folder / f"{cases}.yaml", cases) for cases in (2000, 20_000)}
    sizes = {f"{cases:,} echo cases": bench.run(suite, cases)[0] for cases, suite in suites.items()}
    small, large = bench.time("run, at ten times the size", sizes)
    yield Target("times the time", large.seconds / small.seconds, 11)


WORKS: dict[str, Callable[[Bench], Iterator[Target]]] = {
    work.__name__: work for work in (trace, logs, files, echo, openai, hook, growth)
}


@click.command()
@click.argument("works", nargs=-1, type=click.Choice(list(WORKS)))
@click.option("--peer", required=True, type=click.Path(exists=True, path_type=Path), help="The command of 0.4.0.")
@click.option("--rounds", default=5, type=click.IntRange(1), help="Runs to take the median of.")
def main(works: list[str], peer: Path, rounds: int) -> None:
    """Exits 1 if a target is missed."""
    missed = 0
    for name in works or WORKS:
        with tempfile.TemporaryDirectory() as folder:
            for target in WORKS[name](Bench(Path(folder), peer.absolute(), rounds)):
                bound = f"at {'least' if target.is_minimum else 'most'} {target.limit:g}"
                print(f"  {'met   ' if target.met else 'MISSED'} {target.measured:.2f} {target.name} ({bound})")
                missed += not target.met
    sys.exit(bool(missed))


main()
