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
    """The bodies of trace rules, each as the parser would give it. The prover and the example maker know these."""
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


def wider_bodies():
    """Rules with values, items, dates, paths, renamed keys, sliding totals, and the shape of a conversation."""
    listed = st.builds(ir.Tools, tuples(st.sampled_from([*TOOLS, "get_*"]).map(ir.ToolName)))
    tools = listed | st.just(ir.ANY_TOOL)
    k, n = ir.Field("args", ("k",)), ir.Field("args", ("n",))
    fields, numbers = st.sampled_from([k, n]), st.sampled_from(["0", "1", "2", "0.5"]).map(Decimal)
    own_keys = st.builds(ir.Same, tuples(fields, 0, 2))
    renamed = st.sampled_from([ir.Same((k,), (n,)), ir.Same((k, n), (n, k)), ir.Same((n, k), (n, n))])
    sliding = st.sampled_from([ir.Window("seconds", Decimal(1)), ir.Window("steps", Decimal(2))])
    windows, keys = maybe(sliding | st.just(ir.Window("turn"))), maybe(own_keys | renamed)
    one_tool = st.sampled_from(TOOLS).map(ir.Tools.named)
    latest = st.builds(ir.Latest, st.just(ir.Field("result", ("n",))), one_tool, keys)
    counts = st.builds(ir.CallCount, tools, windows, keys)

    def function(name, *operands):
        return st.builds(ir.Computed, st.just(name), st.tuples(*operands))

    def arithmetic(inner):
        operator = st.sampled_from(["plus", "minus", "times"])
        return operator.flatmap(lambda name: function(name, inner, inner | numbers)) | function(
            "percent", numbers, inner
        )

    simple = fields | latest | counts | function("sum", fields) | function("length", fields)
    values = st.recursive(simple, arithmetic, max_leaves=3)
    compared = st.builds(ir.Test, values, st.sampled_from(["is", "<=", ">"]), values | numbers)
    whole_item, of_item = ir.Field("item"), ir.Field("item", ("n",))
    on_item = st.builds(ir.Test, st.sampled_from([whole_item, of_item]), st.sampled_from(["is", ">"]), numbers | fields)
    bounds = st.sampled_from([(0, 0), (0, 1), (1, None), (2, None), (1, 1)])
    lists = fields | function("values", fields)
    items = st.builds(lambda of, test, bound: ir.Items(of, test, *bound), lists, on_item | on_item.map(ir.Not), bounds)
    day, path = ir.Field("args", ("day",)), ir.Field("args", ("path",))
    times = st.sampled_from(
        [ir.Now(), ir.Now(is_day=True), ir.Now(Decimal(-86_400)), ir.Now(Decimal(86_400)), "2023-11-14"]
    )
    relations = st.sampled_from(["is before", "is after", "is on", "is on or before", "is on or after"])
    plain = st.one_of(
        items,
        st.builds(ir.Test, st.just(day), relations, times),
        st.builds(ir.Test, st.just(path), st.just("is inside"), st.sampled_from(["/a", "/a/b/", "a"])),
        st.builds(ir.Test, fields, st.sampled_from(["contains any of", "contains all of"]), st.just(("x", "y"))),
        st.builds(ir.Test, fields, st.just("one of"), fields),
    )

    def calls(outcome, conditions=plain):
        return st.builds(ir.Call, tools, st.just(outcome), maybe(conditions | conditions.map(ir.Not)))

    acts, anything = calls("attempted"), ir.Message("assistant")
    events, agreement = calls("successful"), st.just(ir.Message("user", agrees=True))
    said = st.sampled_from([anything, ir.Message("assistant", ("done", ir.Personal("email address")))])
    sums = st.builds(ir.ArgumentSum, fields, calls("successful"))
    return st.one_of(
        st.builds(ir.Never, st.builds(ir.Call, tools, st.just("attempted"), compared | compared.map(ir.Not))),
        st.builds(ir.Never, st.builds(ir.Call, tools, st.just("attempted"), plain | plain.map(ir.Not))),
        st.builds(ir.Never, said | st.builds(ir.Message, st.just("assistant"), st.just(()), st.just(_FEW_CALLS))),
        st.builds(ir.Precedence, calls("attempted", compared), agreement, st.none(), windows, st.booleans()),
        st.builds(ir.Precedence, acts, events, renamed, windows, st.booleans()),
        st.builds(ir.Ban, acts, events, renamed, windows, maybe(agreement)),
        st.builds(ir.Response, events, acts, renamed, windows),
        st.builds(ir.Distinct, acts | events, fields, st.integers(1, 2)),
        st.builds(ir.Position, acts | events | said, st.sampled_from(["first", "last"])),
        st.builds(ir.Alone, st.sampled_from(["calls", "text"])),
        st.builds(ir.Budget, sums | st.just("tool calls"), numbers, st.just(False), maybe(sliding), own_keys),
        st.builds(ir.Budget, sums, numbers, st.just(True), st.none(), own_keys),
        st.builds(ir.Budget, st.sampled_from(ir.Measure.__args__), numbers, st.just(False), sliding),
    )


_FEW_CALLS = ir.Test(ir.CallCount(ir.ANY_TOOL), "<", Decimal(2))

rules = st.builds(ir.Rule, rule_bodies())
wider_rules = st.builds(ir.Rule, wider_bodies())


def random_trace(random):
    """Native steps. Drawn from a plain generator, since many cheap traces find more than a few shrinkable ones."""
    clock, lines = 1_700_000_000, []
    for _ in range(random.randint(1, 9)):
        line = _message(random) if random.random() < 0.25 else _call(random)
        clock += random.choice([0, 0.5, 1, 2])
        if random.random() < 0.97:
            line["timestamp"] = clock
        if line.get("role") != "user" and random.random() < 0.8:
            line["batch"] = random.choice([1, 1, 2])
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
    content = random.choice(
        ["Yes, x", "yesterday", "done: 1", "はいそうです", "y or 2.1", "xy", "Yes", "Yes", "a@b.jp"]
    )
    return {"type": "message", "role": random.choice(["user", "user", "assistant"]), "content": content}


def _call(random):
    values = [1, 1, 2, 2, "x", "x", "y", 1.0, "1", "X", True, None, [], [1, "x"], {"n": 1}]
    values += [[1, 2], [{"n": 2}, {"n": 1}], ["x", "y"]]
    line = {"type": "tool_call", "tool": random.choice(TOOLS)}
    line["args"] = {key: random.choice(values) for key in random.sample("kn", 2) if random.random() < 0.8}
    if random.random() < 0.5:
        days = ["2023-11-13", "2023-11-14", "2023-11-15T07:13:21+09:00", "2023-11-15T22:13:22Z", "03/04/2023"]
        paths = ["/a", "/a/b/c", "/ab", "/a/../b", "/a/./b/..", "a/c", "a/../../a", 1]
        line["args"] |= {"day": random.choice(days), "path": random.choice(paths)}
    if random.random() < 0.02:
        line["args"] = '{"k": '
    line["result"] = random.choice([{"n": 1}, '{"n": 2, "y": 0}', {"n": "x"}, "got x 2", None, "ERROR: no"])
    if random.random() < 0.15:
        line["error"] = random.choice([True, "denied", False])
    return line
