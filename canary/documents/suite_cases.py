"""A suite's cases as they are written: defaults merged in, files not yet read, variables not yet put in."""

import json
import re
from collections.abc import Mapping
from itertools import chain
from typing import Any

from msgspec import Struct, field

from canary.documents.suite import Case, DriftSettings, Todo, Turn
from canary.documents.suite_drift import read_drift
from canary.documents.suite_includes import Includes
from canary.documents.suite_rules import Binder, RuleReader
from canary.documents.suite_source import SuiteSource, ValueRef
from canary.documents.suite_tools import ToolEntry, tool_entries
from canary.documents.yaml_document import DataPath
from canary.language.ir import RuleSet, Statement
from canary.wording import phrase

MAX_DEFAULTED_VALUES = 5_000_000

_REPLACED = {
    "prompt": "prompt",
    "prompt_file": "prompt",
    "system_prompt": "system_prompt",
    "system_prompt_file": "system_prompt",
    "history": "history",
    "context": "context",
}
"""Keys whose value in a case replaces the default, each mapped to the part of the case that it sets."""


class WrittenCase(Struct, frozen=True):
    case: Case
    ref: ValueRef
    prompts: tuple[ValueRef | None, ...]
    """One for each turn. None if the last message of the history is the prompt."""
    parts: Mapping[str, ValueRef]
    """The case's `system_prompt`, `history` and `context`."""
    var_files: Mapping[str, ValueRef]
    tools: tuple[ToolEntry, ...]
    matrix: Mapping[str, list[str]]
    is_jinja: bool
    is_valid: bool
    """Whether the case and its defaults passed schema validation."""
    bind: Binder


class _Settings(Struct, frozen=True):
    """What `defaults` and a case may both say."""

    drift: DriftSettings
    variables: Mapping[str, str] = field(default_factory=dict)
    var_files: Mapping[str, ValueRef] = field(default_factory=dict)
    matrix: Mapping[str, list[str]] = field(default_factory=dict)
    parts: Mapping[str, ValueRef] = field(default_factory=dict)
    statements: tuple[Statement, ...] = ()
    policies: tuple[RuleSet, ...] = ()
    tools: tuple[ToolEntry, ...] = ()
    tags: tuple[str, ...] = ()
    todo: tuple[Todo, ...] = ()
    repeat: int = 1
    min_pass_rate: float = 1.0
    prompt_syntax: str = "braces"
    stop_at_tool_call: bool = False
    is_valid: bool = True


class CaseReader:
    def __init__(self, rules: RuleReader, includes: Includes) -> None:
        self._rules, self._includes = rules, includes
        self._cases: list[WrittenCase] = []
        self._default_values = 0

    def read(self, source: SuiteSource, drift: DriftSettings) -> list[WrittenCase]:
        self._read_file(source, _Settings(drift), 0, 0)
        return self._cases

    def _read_file(self, source: SuiteSource, inherited: _Settings, values: int, depth: int) -> None:
        """Reads the file's own cases, then its includes. `values` is the size of the inherited defaults."""
        cases = source.items(("cases",))
        values += source.document.node(("defaults",)).values if source.get(("defaults",)) else 0
        self._default_values += values * len(cases)
        if self._default_values > MAX_DEFAULTED_VALUES:
            message = f"copied into every case, these defaults pass the limit of {MAX_DEFAULTED_VALUES:,} values"
            source.error(message, ("defaults",), "shorten them, or split the suite")
            return
        defaults = self._read_settings(source, ("defaults",), inherited)
        # One past the limit is enough for the expansion to refuse the suite.
        room = max(source.access.max_cases + 1 - len(self._cases), 0)
        self._cases += [self._read_case(source, path, defaults) for path, _ in cases[:room]]
        for included in self._includes.of(source, depth):
            self._read_file(included, defaults, values, depth + 1)

    def _read_settings(self, source: SuiteSource, path: DataPath, inherited: _Settings) -> _Settings:
        here, rules = ValueRef(source, path), self._rules
        given = {key: value for key in here.value or () if (value := source.get((*path, key))) is not None}
        variables = {name: _as_text(value) for name, value in given.get("vars", {}).items()}
        files = {name: ref for name in given.get("var_files", ()) if (ref := here.at("var_files", name)).value}
        for name in files.keys() & variables.keys():
            source.error(f"`{name}` is in both `vars` and `var_files`", files[name].path, "keep one of them")
        own_parts = {_REPLACED[key]: here.at(key) for key in given if key in _REPLACED}
        for part in own_parts:
            if part in given and (key := f"{part}_file") in given:
                source.error(f"`{key}` cannot stand beside `{part}`", (*path, key), "keep one of them")
        # A case's own value for a name takes it out of the defaults' matrix.
        matrix = {name: values for name, values in inherited.matrix.items() if name not in variables}
        todo = source.items((*path, "todo")) if "todo" in given else ()
        tags = source.items((*path, "tags")) if "tags" in given else ()
        return _Settings(
            read_drift(source, (*path, "drift"), inherited.drift) if "drift" in given else inherited.drift,
            {**inherited.variables, **variables},
            {**{name: ref for name, ref in inherited.var_files.items() if name not in variables}, **files},
            {**matrix, **{name: _matrix_values(here.at("matrix", name)) for name in given.get("matrix", ())}},
            {**inherited.parts, **own_parts},
            (*inherited.statements, *rules.assertions(source, (*path, "assertions"))),
            (*inherited.policies, *(rules.policies(source, (*path, "policy")) if "policy" in given else ())),
            (*inherited.tools, *(tool_entries(source, (*path, "tools")) if "tools" in given else ())),
            tuple(dict.fromkeys([*inherited.tags, *(tag for _, tag in tags)])),
            (*inherited.todo, *(Todo(text, source.document.place(at)) for at, text in todo)),
            given.get("repeat", inherited.repeat),
            float(given.get("min_pass_rate", inherited.min_pass_rate)),
            given.get("prompt_syntax", inherited.prompt_syntax),
            given.get("stop_at_tool_call", inherited.stop_at_tool_call),
            inherited.is_valid and source.is_valid(path),
        )

    def _read_case(self, source: SuiteSource, path: DataPath, defaults: _Settings) -> WrittenCase:
        settings, here = self._read_settings(source, path, defaults), ValueRef(source, path)
        parts = dict(settings.parts)
        prompt = parts.pop("prompt", None)
        turns = [at for at, _ in source.items((*path, "turns"))]
        prompts = tuple(ValueRef(source, (*turn, "user")) for turn in turns) or (prompt,)
        if prompts == (None,) and "history" not in parts and settings.is_valid:
            subject = phrase("schema.subject.item", number=int(path[-1]) + 1, subject="`cases`")
            missing = phrase("schema.missing_key", subject=subject, name="prompt", example='"Can I return {item}?"')
            source.problems.error(missing, here.place)
        per_turn = [self._rules.assertions(source, (*turn, "assertions")) for turn in turns] or [[]]
        policy, (assertions, *turn_rules) = self._rules.resolve([settings.statements, *per_turn], settings.policies)
        for ref in filter(None, prompts):
            ref.source.warn_if_cut(ref.path)
        case = Case(
            name=source.get((*path, "name"), ""),
            turns=tuple(Turn("", own) for own in turn_rules),
            assertions=assertions,
            policy_rules=policy.rules,
            failures=policy.failures,
            variables=settings.variables,
            tags=settings.tags,
            repeat=settings.repeat,
            min_pass_rate=settings.min_pass_rate,
            skip=_reason(source.get((*path, "skip"))),
            xfail=_reason(source.get((*path, "xfail"))),
            drift=settings.drift,
            place=here.place,
            stop_at_tool_call=settings.stop_at_tool_call,
            todo=settings.todo,
        )
        is_jinja = settings.prompt_syntax == "jinja"
        bind = self._rules.binder([*settings.statements, *chain(*per_turn)], settings.policies)
        return WrittenCase(
            case,
            here,
            prompts,
            parts,
            settings.var_files,
            settings.tools,
            settings.matrix,
            is_jinja,
            settings.is_valid,
            bind,
        )


def _matrix_values(ref: ValueRef) -> list[str]:
    values = [_as_text(value) for value in ref.value or ref.path[-1:]]
    if len(values) == 1 and re.fullmatch(r"[^。？！]+[、，][^。？！]+", values[0]):
        hint = "divide the values with a half-width comma; if it is one value, move it to `vars`"
        ref.source.problems.warn("this list has only one value", ref.place, hint)
    return values


def _reason(written: str | bool | None) -> str | None:
    return "no reason given" if written is True else written or None


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
