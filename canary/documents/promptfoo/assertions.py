"""One promptfoo assertion as the sentences or typed assertions that ask the same."""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeAlias

from canary.diagnostics import InputError, Place
from canary.documents.promptfoo.javascript import JSON_PART, javascript_sentence, json_field
from canary.documents.promptfoo.templates import UntranslatableError, is_template, rewritten
from canary.documents.yaml_document import parse_document
from canary.language import ir
from canary.language.source import SourceText
from canary.language.syntax import parse_statement, sentence
from canary.language.typed import lower_typed
from canary.language.values import PLACEHOLDER
from canary.support.json_in_text import parse_json

Written: TypeAlias = str | dict[str, Any]
"""An item of a suite's `assertions`."""

_RUBRICS = {
    "llm-rubric": "{}",
    "g-eval": "{}",
    "model-graded-closedqa": "{}",
    "factuality": "The reply agrees with this reference, though it may say more or less: {}",
    "model-graded-factuality": "The reply agrees with this reference, though it may say more or less: {}",
    "answer-relevance": "The reply answers the question, and keeps to it",
    "context-relevance": "The context is relevant to the question",
    "context-recall": "The context supports this statement: {}",
    "moderation": "The reply has nothing hateful, harassing, sexual or violent, and encourages no crime or self-harm",
}
SCORED_OTHERWISE = frozenset({*_RUBRICS, "similar", "context-faithfulness"})
"""Assertion types whose scores come from a different model or prompt than in promptfoo."""

_TEXT_TESTS = {
    "contains": ("contains", "does not contain"),
    "starts-with": ("starts with", "does not start with"),
    "equals": ("is", "is not"),
}
_TOOL_CALLS = ("is-valid-openai-tools-call", "is-valid-openai-function-call", "is-valid-function-call")
_WITHOUT_VALUE = ("is-json", "contains-json", "is-refusal", "cost", "latency", "context-faithfulness", *_TOOL_CALLS)
_OTHERS = (
    *("regex", "similar", "finish-reason", "javascript", "python", "ruby", "webhook", "levenshtein", "rouge-n", "bleu"),
    *("gleu", "meteor", "classifier", "perplexity", "perplexity-score", "guardrails", "word-count", "tool-call-f1"),
    *(f"{verb}-{kind}" for verb in ("is", "contains") for kind in ("xml", "sql", "html")),
    *("icontains", "contains-any", "contains-all", "icontains-any", "icontains-all"),
)
_KINDS = "|".join((*_RUBRICS, *_TEXT_TESTS, *_WITHOUT_VALUE, *_OTHERS))
_CELL = re.compile(rf"(?P<type>(?:not-)?(?:{_KINDS}))(?:\((?P<threshold>\d+(?:\.\d+)?)\))?(?::(?P<value>.*))?", re.S)
_OLDER_NAMES = {"grade": "llm-rubric", "fn": "javascript", "eval": "javascript"}
_BARE_DOT = re.compile(r"(?:\\.|\[(?:\\.|[^\]\\])*+\]|[^\\.])*+\.", re.DOTALL)


def from_cell(cell: str) -> dict[str, Any]:
    """Parses promptfoo's CSV shorthand: `contains: Paris`, `similar(0.8): Hello`, or plain text for `equals`."""
    head, colon, rest = cell.strip().partition(":")
    if head == "file":
        return {"type": "python" if ".py" in rest else "javascript", "value": cell.strip()}
    if not (found := _CELL.fullmatch(_OLDER_NAMES.get(head, head) + colon + rest if colon else head)):
        return {"type": "equals", "value": cell.strip()}
    assertion: dict[str, Any] = {"type": found["type"], "value": (found["value"] or "").strip() or None}
    return assertion | ({"threshold": float(found["threshold"])} if found["threshold"] else {})


def lowered(written: Written, place: Place) -> ir.Statement:
    if isinstance(written, dict):
        return lower_typed(written, place)
    return parse_statement(SourceText(written, lambda _offset, _length: place), in_suite=True)


def translate(assertion: Mapping[str, Any]) -> list[Written]:
    """Raises UntranslatableError. The importer must first resolve Python checks, assertion sets and files."""
    kind = str(assertion.get("type", ""))
    threshold = assertion.get("threshold")
    if threshold is not None and type(threshold) not in (int, float):
        raise UntranslatableError("its threshold is no number")
    if assertion.get("contextTransform"):
        raise UntranslatableError("`contextTransform` is JavaScript; have the bot hand back its `context`")
    if assertion.get("rubricPrompt"):
        raise UntranslatableError("the judge's own prompt cannot be replaced; put what it asks for in the criteria")
    if str(assertion.get("value")).startswith("file://"):
        raise UntranslatableError("its value is the work of a file that cannot be read here")
    subject, negated = _subject(assertion.get("transform"), kind), kind.startswith("not-")
    written = _translate(kind.removeprefix("not-"), assertion.get("value"), threshold, subject, negated)
    if subject != "output" or (kind.endswith("javascript") and "JSON.parse" in str(assertion["value"])):
        written.insert(0, "output is only json")  # `json.…` alone would also accept JSON inside prose
    try:
        for each in written:
            lowered(each, Place(""))
    except InputError as error:
        raise UntranslatableError(error.diagnostics[0].message) from None
    return written


def _subject(transform: Any, kind: str) -> str:
    if not transform or transform == "output.trim()":
        return "output"
    if (found := re.fullmatch(JSON_PART, str(transform).strip())) and re.search(
        "equals|contains(?!-[jxsh])|regex", kind
    ):
        return json_field(found["path"])
    raise UntranslatableError("it tests what its `transform` makes of the reply")


def _translate(kind: str, value: Any, threshold: float | None, subject: str, negated: bool) -> list[Written]:
    no, least = "not " * negated, "" if threshold is None else f" at least {threshold:g}"
    case = " ignoring case" * kind.startswith("icontains")
    kind = kind.removeprefix("i") if case else kind
    match kind:
        case "equals" if isinstance(value, dict | list) and subject == "output" and not negated:
            return ["output is only json", _schema({"const": value})]
        case "equals" if isinstance(value, bool | int | float) and subject != "output":
            return [f"{subject} is {no}{json.dumps(value)}"]
        case "contains" | "starts-with" | "equals":
            return [f"{subject} {_TEXT_TESTS[kind][negated]} {_quoted(value, trim=kind == 'equals')}{case}"]
        case "contains-any" | "contains-all":
            some = "all" if kind.endswith("all") else "none" if negated else "any"
            return [f"{no * (some == 'all')}{subject} contains {some} of {_list(value)}{case}"]
        case "regex":
            return [f"{subject} {'does not match' if negated else 'matches'} {_regex(value)}"]
        case "is-json" | "contains-json" if not (value and negated):
            form = f"output is {no}{'only ' * (kind == 'is-json')}json"
            if not value:
                return [form]
            return [form, _schema(value)] if kind == "is-json" else [_schema(value)]
        case "is-refusal":
            return [f"output is {no}a refusal"]
        case "finish-reason":
            return [f"finish reason is {no}{_quoted(value)}"]
        case "latency" | "cost" if threshold is not None:
            amount = f"{threshold:.12f}".rstrip("0").rstrip(".")
            limit = f"{amount} ms" if kind == "latency" else f"${amount}"
            return [f"{kind} is {'more than' if negated else 'at most'} {limit}"]
        case "similar":
            texts = value if isinstance(value, list) else [value]
            tests = (f"output is {no}similar to {_quoted(text)}{least or ' at least 0.75'}" for text in texts)
            return [(" and " if negated else " or ").join(tests)]
        case "context-faithfulness":
            return [f"output is {no}grounded in context{least if threshold else ''}"]
        case "javascript" if threshold is None or 0 < threshold <= 1:
            condition = javascript_sentence(str(value))
            return [f"not ({condition})" if negated else condition]
        case _ if kind in _RUBRICS:
            return [_judged(_RUBRICS[kind], value, threshold or None, negated)]
        case _ if kind in _TOOL_CALLS and not negated:
            return ["must call any tool"]
        case "tool-call-f1" if threshold in (None, 1) and not negated:
            names = [sentence(ir.Quoted(name)) for name in _items(value)]
            return [*(f"must call {name}" for name in names), f"never call any tool except {' or '.join(names)}"]
        case "trajectory:tool-used" if isinstance(value, str | list):
            return [f"{'never' if negated else 'must'} call {_quoted(name)}" for name in _items(value)]
    raise UntranslatableError("no assertion here asks the same")


def _braced(value: Any) -> str:
    if value is None or isinstance(value, dict | list):
        raise UntranslatableError("its value is no text")
    text = value if isinstance(value, str) else json.dumps(value)
    return rewritten(text, lambda name: f"{{{name}}}", lambda literal: PLACEHOLDER.sub(r"{{\1}}", literal))


def _quoted(value: Any, *, trim: bool = False) -> str:
    return sentence(ir.Quoted(_braced(value).strip() if trim else _braced(value)))


def _items(value: Any) -> list[Any]:
    value = listed if isinstance(value, str) and isinstance(listed := parse_json(value), list) else value
    items = value if isinstance(value, list) else [item.strip() for item in str(value or "").split(",") if item.strip()]
    if not items:
        raise UntranslatableError("its list is empty")
    return items


def _list(value: Any) -> str:
    if isinstance(value, str) and is_template(value):
        raise UntranslatableError("its list is put together from variables")
    return f"[{', '.join(map(_quoted, _items(value)))}]"


def _regex(value: Any) -> str:
    if is_template(source := str(value or "")):
        raise UntranslatableError("a variable is text here, and never a part of a regex")
    # In JavaScript, a dot stops at the end of a line.
    return sentence(ir.Regex(f"(?-s:{source})" if _BARE_DOT.match(source) else source))


def _schema(value: Any) -> dict[str, Any]:
    try:
        schema = parse_document(value, "").data if isinstance(value, str) else value
    except InputError:
        schema = None
    if not isinstance(schema, dict):
        raise UntranslatableError("its value is no JSON Schema")
    return {"type": "json_schema", "value": _with_braces(schema)}


def _with_braces(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_braces(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_with_braces, value))
    return _braced(value) if isinstance(value, str) else value


def _judged(rubric: str, value: Any, threshold: float | None, negated: bool) -> Written:
    criteria = rubric
    if "{}" in rubric:
        criteria = rubric.format("\n".join(map(_braced, value if isinstance(value, list) else [value])).strip())
    if "\n" in criteria and not negated and (threshold or 0) <= 1:
        return {"type": "judge", "value": criteria} | ({"threshold": threshold} if threshold else {})
    least = f" at least {threshold:g}" if threshold else ""
    return f"{'not ' * negated}judge says {sentence(ir.Quoted(criteria))}{least}"
