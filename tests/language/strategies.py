"""Generated rules and traces, over a vocabulary so small that they keep meeting."""

from decimal import Decimal

from hypothesis import strategies as st

from canary.language import ir

TOOLS = ("get_a", "get_b", "put")
WORDS = ("yes", "done", "はい")


def tuples(items, least=1, most=2):
    return st.lists(items, min_size=least, max_size=most).map(tuple)


def maybe(strategy):
    return st.none() | strategy


def rule_bodies(names=None, fields=None, texts=None, numbers=None):
    """The bodies of trace rules, each as the parser would give it."""
    names = (names if names is not None else st.sampled_from([*TOOLS, "get_*"])).map(ir.ToolName)
    fields = fields if fields is not None else st.sampled_from("kn").map(lambda key: ir.Field("args", (key,)))
    texts = texts if texts is not None else st.sampled_from(["x", "y", "1"])
    numbers = numbers if numbers is not None else st.integers(0, 3).map(Decimal)

    listed = st.builds(ir.Tools, tuples(names))
    all_but = st.builds(ir.Tools, tuples(names, 0, 1), st.just(True))
    tools = listed | listed | all_but
    keyed = st.builds(ir.Same, tuples(fields, 0, 2))
    conditions = _conditions(fields | st.just(ir.Field("result", ("n",))), texts, numbers)
    latest = st.builds(
        ir.Latest, st.just(ir.Field("result", ("n",))), st.builds(ir.Tools, tuples(names, 1, 1)), maybe(keyed)
    )
    recalling = st.builds(ir.Test, fields, st.sampled_from(["is", "<="]), latest) | st.builds(
        ir.Test, latest, st.just(">"), numbers
    )

    def calls(*outcomes, of=tools):
        return st.builds(ir.Call, of, st.sampled_from(outcomes), st.none() | maybe(conditions))

    def messages(*roles):
        said = st.sampled_from(WORDS) | st.builds(ir.Regex, st.sampled_from(["^y", "o/?ne"]), st.booleans())
        return st.builds(ir.Message, st.sampled_from(roles), tuples(said))

    call_acts, call_events = calls("attempted", "successful"), calls("attempted", "successful", "failed")
    acts, events = call_acts | messages("assistant"), call_events | messages("user", "assistant")
    seconds = st.builds(ir.Window, st.just("seconds"), st.sampled_from(["0.5", "1", "2", "60"]).map(Decimal))
    steps = st.builds(ir.Window, st.just("steps"), st.integers(1, 3).map(Decimal))
    windows = maybe(steps | seconds | st.just(ir.Window("turn")))
    scopes = maybe(seconds | st.sampled_from([ir.Window("turn"), ir.Window("row")]))
    few, zero = st.integers(1, 3), st.just(0)
    measures = st.sampled_from(ir.Measure.__args__)
    return st.one_of(
        st.builds(ir.Never, acts),
        st.builds(ir.Never, st.builds(ir.Call, tools, st.just("attempted"), st.builds(ir.Not, recalling))),
        st.builds(ir.Precedence, acts, events, st.none(), windows, st.booleans()),
        st.builds(ir.Precedence, call_acts, call_events, keyed, windows, st.booleans()),
        st.builds(ir.Ban, acts, events, st.none(), windows, maybe(events)),
        st.builds(ir.Ban, call_acts, call_events, keyed, windows, maybe(events)),
        st.builds(ir.Response, events, acts, st.none(), windows),
        st.builds(ir.Response, call_events, call_acts, keyed, windows),
        st.builds(ir.Order, tuples(listed, 2, 4)),
        st.builds(ir.Provenance, tools, fields, listed, st.booleans()),
        st.builds(ir.Provenance, tools, fields, st.just(ir.Tools()), st.just(True)),
        st.builds(ir.Count, acts, st.just(1)),
        st.builds(ir.Count, call_acts, few),
        few.flatmap(lambda times: st.builds(ir.Count, calls("attempted", of=listed), st.just(times), st.just(times))),
        st.builds(
            ir.Count, calls("attempted", "successful", of=listed), zero, few, st.just(False), scopes, maybe(keyed)
        ),
        st.builds(ir.Count, calls("attempted", of=all_but), zero, few, st.just(True), scopes, maybe(keyed)),
        st.builds(ir.Budget, measures, numbers, st.booleans()),
        st.builds(ir.Budget, st.builds(ir.ArgumentSum, fields, calls("successful")), numbers, st.booleans()),
    )


def _conditions(fields, texts, numbers):
    constants = texts | numbers | st.sampled_from(ir.Truth)
    items = st.none() | st.sampled_from([None, "every", "any"])
    lengths = fields.map(lambda field: ir.Computed("length", (field,)))
    tests = st.one_of(
        st.builds(ir.Test, fields, st.just("is"), constants, items),
        st.builds(ir.Test, fields, st.just("one of"), tuples(constants), items),
        st.builds(ir.Test, fields | lengths, st.sampled_from([">", "<", ">=", "<="]), numbers, items),
        st.builds(
            ir.Test, fields, st.sampled_from(["contains", "starts with", "ends with"]), texts, ignore_case=st.booleans()
        ),
        st.builds(ir.Test, fields, st.just("matches"), st.builds(ir.Regex, st.just("^x|1$"), st.booleans())),
        st.builds(ir.Test, fields, st.just("exists")),
    )
    return st.recursive(
        tests,
        lambda inner: (
            st.builds(ir.Not, inner) | st.builds(ir.And, tuples(inner, 2, 2)) | st.builds(ir.Or, tuples(inner, 2, 2))
        ),
        max_leaves=3,
    )


rules = st.builds(ir.Rule, rule_bodies())


def random_trace(random):
    """Native steps. Drawn from a plain generator, since many cheap traces find more than a few shrinkable ones."""
    clock, lines = 1_700_000_000, []
    for _ in range(random.randint(1, 9)):
        line = _message(random) if random.random() < 0.25 else _call(random)
        clock += random.choice([0, 0.5, 1, 2])
        if random.random() < 0.97:
            line["timestamp"] = clock
        for name, values in [
            ("cost_usd", [0.1, 0.2, 0.7]),
            ("duration_ms", [0.5, 1]),
            ("input_tokens", [0, 1]),
            ("output_tokens", [1, 2]),
        ]:
            if random.random() < 0.5:
                line[name] = random.choice(values)
        lines.append(line)
    return lines


def _message(random):
    content = random.choice(["Yes, x", "yesterday", "done: 1", "はいそうです", "y or 2.1", "xy"])
    return {"type": "message", "role": random.choice(["user", "user", "assistant"]), "content": content}


def _call(random):
    values = [1, 1, 2, 2, "x", "x", "y", 1.0, "1", "X", True, None, [], [1, "x"], {"n": 1}]
    line = {"type": "tool_call", "tool": random.choice(TOOLS)}
    line["args"] = {key: random.choice(values) for key in random.sample("kn", 2) if random.random() < 0.8}
    if random.random() < 0.02:
        line["args"] = '{"k": '
    line["result"] = random.choice([{"n": 1}, '{"n": 2, "y": 0}', {"n": "x"}, "got x 2", None, "ERROR: no"])
    if random.random() < 0.15:
        line["error"] = random.choice([True, "denied", False])
    return line
