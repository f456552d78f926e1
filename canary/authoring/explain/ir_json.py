"""A policy's IR as JSON. A change to what this writes needs a new FORMAT_VERSION, unless it only adds fields."""

import hashlib
import json
import re
from decimal import Decimal
from typing import Any

from msgspec.structs import asdict

from canary.authoring.explain.value_search import plain_number
from canary.diagnostics import Place
from canary.language import ir
from canary.language.syntax import sentence

FORMAT_VERSION = 1

_HOW_WRITTEN = ("place", "written_as")
_WRITTEN_IF_SET: dict[type, tuple[str, ...]] = {
    ir.Same: ("earlier",),
    ir.Test: ("clock",),
    ir.Message: ("where", "agrees"),
    ir.Budget: ("window", "same"),
}


def ir_document(ruleset: ir.RuleSet) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "kind": "policy_ir",
        "groups": [{"name": group.name.text, "tools": _plain(group.tools)} for group in ruleset.groups],
        "failures": [{"tools": _plain(it.tools), "condition": _plain(it.condition)} for it in ruleset.failures],
        "rules": list(map(_rule, ruleset.rules)),
    }


def fingerprint(ruleset: ir.RuleSet) -> str:
    """A hash of the policy's meaning, which ignores layout, comments, rule names and rule order."""
    sentences = sorted(map(sentence, (*ruleset.groups, *ruleset.clocks, *ruleset.failures, *ruleset.rules)))
    return hashlib.sha256(json.dumps(sentences).encode()).hexdigest()[:12]


def _rule(rule: ir.Rule) -> dict[str, Any]:
    place = rule.place or Place("")
    return {
        "name": rule.name,
        "sentence": rule.text,
        "file": place.file,
        "line": place.line,
        "severity": rule.severity,
        "reason": rule.reason,
        "body": _plain(rule.body),
    }


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, ir.ToolName):
        return value.text
    if isinstance(value, Decimal):
        return plain_number(value)
    if not isinstance(value, ir.Node):
        return value.value if isinstance(value, ir.Truth) else value
    kind = re.sub(r"(?<=.)(?=[A-Z])", "_", type(value).__name__).lower()
    return {"kind": kind} | {name: _plain(part) for name, part in _parts(value).items() if name not in _HOW_WRITTEN}


def _parts(node: ir.Node) -> dict[str, Any]:
    if isinstance(node, ir.Personal):
        return {"name": node.kind}  # the `kind` key is taken by the node's type
    optional = _WRITTEN_IF_SET.get(type(node), ())
    parts = {name: part for name, part in asdict(node).items() if part or name not in optional}
    if isinstance(node, ir.Test):
        # In format 1, `length of` is a flag on the test.
        parts |= {"subject": node.source if node.of_length else node.subject, "of_length": node.of_length}
        parts["ignore_case"] = parts.pop("ignore_case")
    return parts
