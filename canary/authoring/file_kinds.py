"""Telling suites, policies and waivers from each other, and from the files of other tools."""

import re
from collections.abc import Collection, Iterable
from typing import Any, Literal, TypeAlias

from canary.diagnostics import nearest
from canary.documents.schema import load_schema
from canary.language.syntax import syntax_of
from canary.language.typed import POLICY_KEYS

Kind: TypeAlias = Literal["suite", "policy", "waivers"]

# The top-level keys that identify each kind, the most reliable first.
_SIGNS: tuple[tuple[Kind, tuple[str, ...]], ...] = (
    ("suite", ("cases",)),
    ("waivers", ("waivers",)),
    ("policy", ("rules", *POLICY_KEYS)),
    ("suite", ("providers", "judge", "defaults", "drift")),
    ("policy", ("include", "tools")),
)
_ONLY_OURS = ("forbidden_tools", "required_tools", "required_order", "max_tool_repeats")
_CASE_KEYS = ("prompt", "turns", "assertions")
_TOP_KEY = re.compile(r"""^(?:\{\s*)?["']?([\w$-]+)["']?\s*[:：]""", re.MULTILINE)
_LINE_TEXT = re.compile(r"""^[ \t\u3000-]*(?:rules?[:：][ \t]*)?["'\[]*(.+)""", re.MULTILINE)
# Helm and Jinja template actions. A suite's own `{{ name }}` does not match.
_TEMPLATE_ACTION = re.compile(r"\{\{-|\{\{ *(?:\$?\.[A-Z]|(?:include|template|toYaml|range) )|^\{%", re.MULTILINE)
# Many tools have a `rules:` key, so a sentence that does not start like our rules must mention calls or replies.
_OUR_SUBJECT = re.compile(
    r"(?i)\bcalls? (?:\S+_\S+|\S+$|\S+ (?:only|after|before|at|where|with)\b)|\btool calls\b|^output |\bsays? [\"'“「]"
)
MAX_KEYS = 100


def kind_of(data: Any) -> Kind | None:
    """The kind whose schema fits `data` best, and so will give the most useful errors."""
    if isinstance(data, dict):
        if data.keys() - {"$schema"} == {"judge"}:
            return "policy"
        return _kind_by_keys(data) or _kind_by_items(data.values())
    return _kind_by_items([data])


def kind_of_broken(text: str) -> Kind | None:
    """Guesses the kind of a file that does not parse, from what look like its top-level keys."""
    keys = set(_TOP_KEY.findall(text))
    kind = _kind_by_keys(keys)
    return kind if kind and _mostly_known(keys, kind) else None


def broken_text_is_ours(text: str, *, named_as_ours: bool) -> bool:
    if _TEMPLATE_ACTION.search(text) or not (kind := kind_of_broken(text)):
        return False
    if kind != "policy" or named_as_ours or _spelt_like(_TOP_KEY.findall(text), POLICY_KEYS):
        return True
    return any(map(_reads_like_a_rule, _LINE_TEXT.findall(text)))


def is_ours(data: Any, *, named_as_ours: bool) -> bool:
    """Whether a file found in a folder is a suite, a policy or waivers, allowing for misspelt keys."""
    # Results and baselines quote rules and cases, and all have a `format_version`.
    if not isinstance(data, dict) or "format_version" in data or not (kind := kind_of(data)):
        return False
    if kind == "waivers":
        return any(_has_key(item, ("rule", "trace")) for item in _items(data.values())) or _is_bare(data, "waivers")
    if kind == "suite":
        return _is_suite(data)
    return _has_key(data, _ONLY_OURS) or _is_policy(data, named_as_ours)


def _is_suite(data: dict[str, Any]) -> bool:
    cases = _values(data, ("cases",))
    if any(_has_key(item, ("assertions",)) and _has_key(item, ("prompt", "turns")) for item in _items(cases)):
        return "results" not in data
    if not _mostly_known(data, "suite"):
        return False
    if "include" in data and "providers" in data:
        return True
    if cases:
        return any(_has_key(item, _CASE_KEYS) for item in _items(cases)) or _is_bare(data, "cases")
    return any(_has_key(item, ("assertions",)) for item in _items(data.values()))


def _is_policy(data: dict[str, Any], named_as_ours: bool) -> bool:
    rules = _values(data, ("rules",))
    texts = [line for item in _items(rules) for text in _texts_of(item) for line in text.split("\n")]
    if any(map(_reads_like_a_rule, texts)):
        return True
    if not _mostly_known(data, "policy"):
        return False
    if rules and not _has_key(data, POLICY_KEYS):
        return named_as_ours and (_is_bare(data, "rules") or any(" " in text or not text.isascii() for text in texts))
    if _has_key(data, POLICY_KEYS) or _kind_by_items(data.values()):
        return True
    included = [item for item in _items(_values(data, ("include",))) if isinstance(item, str)]
    return any("policy" in name or "policies" in name for name in included)


def _reads_like_a_rule(text: str) -> bool:
    return syntax_of(text).starts_like_a_rule(text) or bool(_OUR_SUBJECT.search(text))


def _is_bare(data: dict[str, Any], key: str) -> bool:
    return not any(_values(data, (key,)))


def _kind_by_keys(keys: Collection[str]) -> Kind | None:
    # A misspelt `cases` or `rules` is better evidence than a rightly spelt key that several kinds have.
    for signs in (_SIGNS[:3], _SIGNS[3:]):
        exact = (kind for kind, names in signs if any(name in keys for name in names))
        near = (kind for kind, names in signs if _spelt_like(keys, names))
        if kind := next(exact, None) or next(near, None):
            return kind
    return None


def _kind_by_items(values: Iterable[Any]) -> Kind | None:
    for item in _items(values):
        if _has_key(item, _CASE_KEYS):
            return "suite"
        if any(syntax_of(line).starts_like_a_rule(line) for text in _texts_of(item) for line in text.split("\n")):
            return "policy"
    return None


def _texts_of(item: Any) -> list[str]:
    """The strings of `item` that may be a rule's sentence. A sentence with `: ` in it parses as a YAML key."""
    texts = [item]
    if isinstance(item, dict) and "steps" not in item:  # Rasa's rules have a `rule` too.
        texts = [item.get("rule"), item.get("warn"), *(item if len(item) == 1 else ())]
    return [text for text in texts if isinstance(text, str)]


def _mostly_known(keys: Collection[str], kind: Kind) -> bool:
    counted = [key for key in keys if not key.startswith("x-")][:MAX_KEYS]
    return 2 * len(_spelt_like(counted, load_schema(kind)["properties"])) >= len(counted)


def _spelt_like(keys: Collection[str], names: Collection[str]) -> list[str]:
    return [key for key in list(keys)[:MAX_KEYS] if key in names or nearest(key, names, 0.79)]


def _has_key(item: Any, names: Collection[str]) -> bool:
    return isinstance(item, dict) and bool(_spelt_like(item, names))


def _values(data: dict[str, Any], names: Collection[str]) -> list[Any]:
    return [data[key] for key in _spelt_like(data, names)]


def _items(values: Iterable[Any]) -> list[Any]:
    """The first items of each list. A string counts as a list of one."""
    lists = (value if isinstance(value, list) else [value] for value in values if isinstance(value, list | str))
    return [item for items in lists for item in items[:20]]
