"""How many unsupported texts `is grounded in context` catches, and how many supported ones it flags.

usage: python benchmarks/groundedness.py FILE SIZE

FILE is a .tsv of BEGIN (github.com/google/BEGIN-dataset) or a mturk_*.jsonl of QAGS (github.com/W4ngatang/qags).
SIZE texts are drawn from it with the seed 0.
"""

import csv
import json
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from canary.engine.retrieval.grounding import ground
from canary.engine.retrieval.passages import passages_in


class Example(NamedTuple):
    context: str
    question: str
    text: str
    supported: bool


def begin(lines: list[str]) -> Iterator[Example]:
    """Replies that are labelled generic make no claim, and are left out."""
    for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        if row["begin_label"] != "Generic":
            yield Example(row["knowledge"], row["message"], row["response"], row["begin_label"] == "Fully attributable")


def qags(lines: list[str]) -> Iterator[Example]:
    """A sentence is supported if most of its three labels say so."""
    for record in map(json.loads, lines):
        for sentence in record["summary_sentences"]:
            votes = [response["response"] == "yes" for response in sentence["responses"]]
            yield Example(record["article"], "", sentence["sentence"], 2 * sum(votes) > len(votes))


def main(file: Path, size: int) -> None:
    lines = file.read_text(encoding="utf-8").strip().split("\n")
    sample = random.Random(0).sample(list((begin if file.suffix == ".tsv" else qags)(lines)), size)
    counts, flagged, models = Counter[bool](), Counter[bool](), set()
    started = time.process_time()
    for example in sample:
        found = ground(example.text, passages_in([example.context]), example.question)
        counts[example.supported] += 1
        flagged[example.supported] += not (found.claims and all(claim.supported for claim in found.claims))
        models.add(found.model)
    print(f"{file.name}, {size} texts, by {', '.join(filter(None, models))}")
    for label, supported in (("unsupported, caught", False), ("supported, flagged", True)):
        print(f"  {label}: {flagged[supported]} of {counts[supported]} ({flagged[supported] / counts[supported]:.0%})")
    print(f"  {(time.process_time() - started) / size:.2f} s of processor time a text")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
