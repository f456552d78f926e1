"""The parts of the IR that the prover and the example maker support.

The prover skips a rule with an unsupported part, and assumes nothing about an unsupported test. The example maker still
tries, since the engine confirms its examples, but adds no remark if it finds none.
"""

from msgspec.structs import replace

from canary.language import ir

_FIELDS: dict[type, tuple[str, ...]] = {
    ir.Never: ("act",),
    ir.Precedence: ("act", "event", "same", "window", "each_time"),
    ir.Ban: ("act", "event", "same", "window", "unless"),
    ir.Response: ("event", "act", "same", "window"),
    ir.Order: ("stages",),
    ir.Provenance: ("tools", "key", "sources", "from_user"),
    ir.Count: ("act", "minimum", "maximum", "per_tool", "window", "same"),
    ir.Budget: ("quantity", "limit", "per_turn"),
    ir.ArgumentSum: ("key", "calls"),
    ir.Call: ("tools", "outcome"),
    ir.Message: ("role", "texts"),
    ir.Tools: ("names", "inverted"),
    ir.ToolName: ("text",),
    ir.Field: ("root", "path"),
    ir.Same: ("keys",),
    ir.Window: ("unit", "size"),
    ir.Regex: ("source", "ignore_case"),
}
"""The supported fields of each node. Any other field must have its default value."""

ORDERINGS = (">", "<", ">=", "<=")
SUPPORTED_TESTS = (*ORDERINGS, "is", "one of", "contains", "starts with", "ends with", "matches", "exists")


def is_supported_rule(body: ir.TraceBody) -> bool:
    outline = ir.transform(body, lambda node: replace(node, where=None) if isinstance(node, ir.Call) else node)
    return all(map(_is_supported, ir.find(outline, ir.Node)))


def _is_supported(node: ir.Node) -> bool:
    if type(node) not in _FIELDS or (
        isinstance(node, ir.Window) and node.unit not in ("steps", "seconds", "turn", "row")
    ):
        return False
    if isinstance(node, ir.Message) and not node.texts:
        return False
    return node == type(node)(**{name: getattr(node, name) for name in _FIELDS[type(node)]})


def is_supported_test(test: ir.Condition) -> bool:
    if not isinstance(test, ir.Test):
        return False
    of_one_field = isinstance(test.source, ir.Field | ir.Latest) and (test.subject is test.source or test.of_length)
    fixed = test.value is None or isinstance(test.value, ir.Constant | tuple | ir.Regex)
    return test.operator in SUPPORTED_TESTS and of_one_field and (fixed or _is_supported_lookup(test))


def _is_supported_lookup(test: ir.Test) -> bool:
    return isinstance(test.value, ir.Latest) and test.operator != "one of"
