"""`check` of a bot whose answers vary: how long it takes, and how often it is red.

usage: python benchmarks/varying_drift.py [--earlier COMMAND] [--engine E] [--builds N] [SAMPLES.json ...]

SAMPLES is a list of {"same": [answers of one model], "weak": [answers of a weaker one]}. By default 50 cases are made
from the development pairs. Each build records three of a case's answers, and is then answered from the others; when
those run out, the last repeats. With --earlier, that command is timed too, and taking twice as long as it is exit 1.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
COMMAND = str(Path(sys.executable).with_name("llm-canary"))
RECORDED = 3
BOT = """
import collections, json
ANSWERS, asked = json.load(open("answers.json", encoding="utf-8")), collections.Counter()
def answer(prompt):
    asked[prompt] += 1
    return ANSWERS[int(prompt)][min(asked[prompt], len(ANSWERS[int(prompt)])) - 1]
"""

Cases = list[dict[str, list[str]]]


def made_up_cases() -> Cases:
    lines = (ROOT / "tests/drift/pairs/development/reworded.jsonl").read_text(encoding="utf-8").splitlines()
    pairs = [pair for pair in map(json.loads, lines) if pair["label"] == "same" and pair["a"].isascii()]
    groups = (pairs[start : start + 3] for start in range(0, 150, 3))
    return [
        {"same": [" ".join(pair["ab"[n >> at & 1]] for at, pair in enumerate(group)) for n in range(8)], "weak": []}
        for group in groups
    ]


def build(command: str, flags: list[str], cases: Cases, seed: int, weak_share: float = 0) -> tuple[bool, float]:
    """Whether it was red, and the processor time of its `check`."""
    chance = random.Random(seed)
    samples = [chance.sample(case["same"], len(case["same"])) for case in cases]
    later = [each[RECORDED:] for each in samples]
    for weaker in chance.sample(range(len(cases)), round(weak_share * len(cases))):
        later[weaker] = chance.sample(cases[weaker]["weak"], len(cases[weaker]["weak"]))
    suite = {
        "providers": [{"name": "python", "options": {"function": "bot.py:answer"}}],
        "cases": [{"name": f"case {n}", "prompt": str(n)} for n in range(len(cases))],
    }
    with tempfile.TemporaryDirectory() as folder:

        def run(answers: list[list[str]], *arguments: str) -> int:
            Path(folder, "answers.json").write_text(json.dumps(answers))
            done = subprocess.run([command, *arguments], cwd=folder, capture_output=True, text=True)
            if done.returncode > 1:
                sys.exit(done.stdout + done.stderr)
            return done.returncode

        Path(folder, "bot.py").write_text(BOT)
        Path(folder, "s.json").write_text(json.dumps(suite))
        run(samples, "record", "s.json", "--repeat", str(RECORDED))
        started = sum(os.times()[2:4])
        return bool(run(later, "check", "s.json", *flags)), sum(os.times()[2:4]) - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--earlier")
    parser.add_argument("--engine", default="semantic")
    parser.add_argument("--builds", type=int, default=3)
    options = parser.parse_args()
    flags, seeds, too_slow = ["--engine", options.engine], range(options.builds), False
    sets = {file.stem: json.loads(file.read_text(encoding="utf-8")) for file in options.files}
    for name, cases in (sets or {"made up": made_up_cases()}).items():
        seconds = []
        for command in filter(None, (COMMAND, options.earlier)):
            red, times = zip(*(build(command, flags, cases, seed) for seed in seeds), strict=True)
            seconds.append(median(times))
            print(f"{name}, {len(cases)} cases, {command}: {sum(red)} of {len(red)} red, {seconds[-1]:.1f} s each")
        too_slow |= seconds[0] > 2 * seconds[-1]
        for share in (0.2, 0.5) if cases[0]["weak"] and not options.earlier else ():
            caught = sum(build(COMMAND, flags, cases, seed, share)[0] for seed in seeds)
            print(f"  with a weaker model on {share:.0%} of them: {caught} of {len(seeds)} red")
    return int(too_slow)


if __name__ == "__main__":
    sys.exit(main())
