"""How many changes of meaning an engine catches, how many rewordings it flags, and how long it takes.

usage: python benchmarks/drift_accuracy.py ENGINE [PAIRS ...]

PAIRS is JSON Lines of {"a": recorded, "b": new, "label": "same" or "changed"}, or YAML as in tests/drift/pairs, which
is the default.
"""

import json
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import yaml

from canary.documents.suite import DriftSettings
from canary.drift.compare import compare
from canary.drift.engines import Reviewer

PAIRS = Path(__file__).resolve().parent.parent / "tests/drift/pairs"


@dataclass(frozen=True)
class Pair:
    recorded: str
    current: str
    changed: bool


def read_pairs(path: Path) -> list[Pair]:
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".jsonl":
        rows = [json.loads(line) for line in text.split("\n") if line.strip()]
        return [Pair(row["a"], row["b"], row["label"] == "changed") for row in rows]
    return [
        Pair(group["recorded"], current, label == "changed")
        for group in yaml.safe_load(text)
        for label in ("same", "changed")
        for current in group[label]
    ]


def score(engine: str, pairs: list[Pair]) -> tuple[float, float]:
    """The shares of changes caught and of rewordings flagged. Raises UnavailableError if a model is missing."""
    settings, reviewer = DriftSettings(engine=engine), Reviewer()
    flagged: dict[bool, list[bool]] = {True: [], False: []}
    for pair in pairs:
        compared = compare([pair.recorded], pair.current, settings, reviewer)
        if compared.error:
            raise compared.error
        flagged[pair.changed].append(bool(compared.findings))
    return sum(flagged[True]) / len(flagged[True]), sum(flagged[False]) / len(flagged[False])


def main(engine: str, *files: str) -> None:
    paths = [Path(file) for file in files] or sorted(PAIRS.glob("*/*"))
    started = time.process_time()
    score(engine, read_pairs(PAIRS / "development/bot_answers.yaml")[::5])
    print(f"loading: {time.process_time() - started:.1f} s of processor time")
    for path in paths:
        pairs, started = read_pairs(path), time.process_time()
        caught, alarms = score(engine, pairs)
        each = (time.process_time() - started) / len(pairs) * 1000
        print(
            f"{path.parent.name}/{path.stem}: {len(pairs)} pairs, caught {caught:.0%}, false alarms {alarms:.0%}, "
            f"balanced {(caught + 1 - alarms) / 2:.0%}, {each:.0f} ms of processor time a pair",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
