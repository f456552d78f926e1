"""Random rules, and the real engine's verdict on many short traces, to hold the linter's claims against."""

import itertools
import random
from collections import Counter
from functools import reduce
from operator import and_

from msgspec.structs import replace

from canary.authoring.consistency import find_flaws
from canary.diagnostics import InputError, Place
from canary.engine.checker import Checker
from canary.engine.monitors.provenance import SeenValues
from canary.language import ir
from canary.language.source import SourceText
from canary.language.syntax import parse_statement
from canary.traces.native import make_step

TOOLS = ["a", "a", "a", "b", "b", "b", "ab", "a or b", '"a*"', "any tool", "any tool except a"]
WHERE = ["k is 1", "k > 1", "k <= 1", "k exists", "k is not 2", "k is one of [1, 2]", "k >= 2 or k is missing"]
FAILURE = "define failure of a as k > 1"


def parse(text):
    return parse_statement(SourceText.standalone(text), in_suite=True)


def random_sentence(rng):
    def maybe(chance, *texts):
        return " " + rng.choice(texts) if rng.random() < chance else ""

    def tools():
        return rng.choice(TOOLS)

    def where():
        return maybe(0.2, *(f"where {condition}" for condition in WHERE))

    def act():
        return 'say "ok"' if rng.random() < 0.08 else f"call {tools()}{maybe(0.15, 'successfully')}{where()}"

    def event():
        if rng.random() < 0.12:
            return rng.choice(['user says "yes"', 'assistant says "ok"'])
        return f"{maybe(0.25, 'a successful', 'a failed', 'an attempted')} {tools()}{where()}".strip()

    same = maybe(0.3, "with the same k", "with the same k", "with the same arguments")
    window = maybe(0.3, "within 1 step", "within 2 steps", "in the same turn", "within 1 second", "within 3 seconds")
    scope = maybe(0.4, "in a row", "per turn", "per second", "within 3 seconds")
    number = rng.randint(1, 2)
    return rng.choice([
        f"never {act()}",
        f"must {act()}",
        f"must {act()}",
        f"call {tools()} only where {rng.choice(WHERE)}",
        f"call {tools()} only with k from {rng.choice(['a', 'b', 'user', 'a or user'])}",
        f"{act()} only after {event()}{same}{window}{maybe(0.2, 'each time')}",
        f"{act()} only after {event()}{same}{window}{maybe(0.2, 'each time')}",
        f"never {act()} after {event()}{same}{window}{maybe(0.3, f'unless {event()} in between')}",
        f"never {act()} after {event()}{same}{window}",
        f"after {event()}, must {act()}{same}{window}",
        f"must call {tools()} then {tools()}",
        f"{act()} at most {number} times{scope}{same}",
        f"call each tool at most {number} times{scope}{same}",
        f"{act()} {rng.choice(['at least', 'exactly'])} {number} times",
        f"total {rng.choice(['steps', 'tool calls', 'failed calls', 'k of a'])} is at most {rng.randint(0, 3)}"
        + maybe(0.3, "per turn"),
    ])  # fmt: skip


def random_rules(rng, count):
    rules = {}
    while len(rules) < count:
        try:
            rule = parse(random_sentence(rng))
        except InputError:
            continue
        rules.setdefault(rule.body, rule)
    return list(rules.values())


def _steps(more=()):
    messages = [("user", "yes 1 2 3 x"), ("user", "hm"), ("assistant", "ok"), ("assistant", "hm")]
    calls = itertools.product(["a", "b", "ab", "c"], [{}, {"k": 1}, {"k": 2}, {"k": "x"}, *more], [False, True])
    return [
        *({"type": "message", "role": role, "content": text} for role, text in messages),
        *(
            {"type": "tool_call", "tool": tool, "args": args, "result": [1, 2, 3] if more else 1, "error": bad}
            for tool, args, bad in calls
        ),
    ]


def short_traces(rng, longer):
    """Every trace of up to two steps, and `longer` random ones of up to six, which reuse their steps."""
    steps = _steps()
    traces = [list(trace) for length in range(3) for trace in itertools.product(steps, repeat=length)]
    weights = [4 if "role" in step else (1 if step["error"] else 4) * (1 + (step["tool"] in "a b")) for step in steps]
    for _ in range(longer):
        traces.append(rng.choices(rng.choices(steps, weights, k=rng.randint(2, 5)), k=rng.randint(3, 6)))
    return [
        [step | {"timestamp": rng.randint(0, 2) + position} for position, step in enumerate(each)] for each in traces
    ]


class Oracle:
    """Sets of traces are the bits of an integer."""

    def __init__(self, seed, rules, longer, defines_failures=False):
        self.rng = random.Random(seed)
        self.rules = random_rules(self.rng, rules)
        self.failures = (parse(FAILURE),) if defines_failures else ()
        self.traces = short_traces(self.rng, longer)
        self.everything = (1 << len(self.traces)) - 1
        steps = {step for rule in self.rules for step in ir.find(rule, ir.Call | ir.Message)}
        steps |= {replace(step, where=None) for step in steps if isinstance(step, ir.Call)}
        steps |= {ir.Call(tools) for rule in self.rules for tools in ir.find(rule, ir.Tools)}
        bodies = list({*(rule.body for rule in self.rules), *(ir.Count(step, minimum=1) for step in steps)})
        self._passing = dict(zip(bodies, self._run(bodies), strict=True))

    def _run(self, bodies):
        checker = Checker(ir.RuleSet(tuple(map(ir.Rule, bodies)), self.failures))
        checker.allowance.detailed = 0
        passing = [self.everything] * len(bodies)
        for position, trace in enumerate(self.traces):
            run = checker.start()
            run.feed([make_step(step, Place("trace")) for step in trace])
            run.finish()
            for number in run.broken_rules():
                passing[number] ^= 1 << position
        return passing

    def keeping(self, rules):
        return reduce(and_, (self._passing[rule.body] for rule in rules), self.everything)

    def counterexamples(self, flaw):
        traces = self.keeping(flaw.causes)
        if flaw.kind == "ruled out":
            return traces & self._passing[ir.Count(flaw.step, minimum=1)]
        return traces if flaw.kind == "contradiction" else traces & ~self.keeping([flaw.rule])

    def compare(self, policies, count_misses=False):
        """Raises on a wrong claim."""
        tally = Counter()
        for _ in range(policies):
            rules = self.rng.sample(self.rules, self.rng.randint(2, 4))
            flaws = find_flaws(rules, bool(self.failures))
            for flaw in flaws:
                wrong = self.counterexamples(flaw)
                claim = flaw.kind, flaw.rule.text, [cause.text for cause in flaw.causes]
                assert not wrong, (claim, self.traces[(wrong & -wrong).bit_length() - 1])
                tally[flaw.kind] += 1
            if count_misses:
                tally += self._misses(rules, flaws)
        return tally

    def _misses(self, rules, flaws):
        """What no trace at hand refutes is searched for further, if the linter did not prove it."""
        sizes = [len(flaw.causes) for flaw in flaws if flaw.kind == "contradiction"]
        if sizes:
            fewer = (some for some in itertools.combinations(rules, sizes[0] - 1) if not self.keeping(some))
            return Counter({"contradictions found": 1, "not smallest": any(not self._search(s) for s in fewer)})
        if not self.keeping(rules) and not self._search(rules):
            return Counter({"contradictions missed": 1})
        pairs = [(a, b) for a, b in itertools.permutations(rules, 2) if not self.keeping([a]) & ~self.keeping([b])]
        if pairs and not flaws:
            return Counter({"implications missed": any(not self._search([a], b) for a, b in pairs)})
        return Counter({"implications found": bool(pairs)})

    def _search(self, kept, broken=None, breadth=60):
        """Whether a trace of up to five steps keeps some rules and breaks another. Follows one trace per state."""
        checker = Checker(ir.RuleSet((*kept, *filter(None, [broken])), self.failures))
        checker.allowance.detailed = 0
        timed = any(window.unit == "seconds" for window in ir.find((*kept, broken), ir.Window))
        steps = list(itertools.product(_steps(more=[{"k": 3}]), (0, 10) if timed else (0,)))
        level, seen = [[]], set()
        for _ in range(5):
            following = []
            for trace, (step, gap) in itertools.product(level, steps):
                longer = [*trace, step | {"timestamp": (trace[-1]["timestamp"] if trace else 0) + gap}]
                run = checker.start()
                run.feed([make_step(each, Place("trace")) for each in longer])
                if any(number < len(kept) for number in run.broken_rules()):
                    continue
                if (state := (len(longer), run.turn, *map(_plain, run.state), *run.broken_rules())) not in seen:
                    seen.add(state)
                    following.append(longer)
                run.finish()
                if run.broken_rules() == ([len(kept)] if broken else []):
                    return True
            level = self.rng.sample(following, min(breadth, len(following)))
        return False


def _plain(state):
    return str([state.has(value) for value in (1, 2, 3, "x")]) if isinstance(state, SeenValues) else repr(state)
