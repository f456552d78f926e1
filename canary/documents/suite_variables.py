"""Finding the `{name}`s of a case, checking them, and putting values in."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import islice
from typing import Any

from msgspec.structs import asdict, replace

from canary.diagnostics import Diagnostic, Fix, Place, nearest, warning
from canary.documents.suite import Case, MockAnswer, MockTool, Turn
from canary.documents.suite_cases import WrittenCase
from canary.documents.yaml_document import Document
from canary.language.ir import Rule
from canary.language.values import PLACEHOLDER
from canary.language.variables import bind

# Wider than PLACEHOLDER: a spreadsheet's column may be called anything.
_BRACED = re.compile(r"\{([^{}\n]+)\}")
_WIDE_BRACED = re.compile(r"｛[^{}｛｝\n]{1,100}[}｝]|\{[^{}｛｝\n]{1,100}｝")
_ESCAPED = re.compile(r"\{\{[^{}\n]+\}\}")
# What keeping one costs, counted as characters.
_RULE_WEIGHT, _VARIABLE_WEIGHT = 200, 20
_MAX_UNKNOWN_NAMES = 50


class CaseTemplate:
    def __init__(self, written: WrittenCase, document: Document) -> None:
        self.written, self._document = written, document
        case = written.case
        self._rules = [*case.assertions, *(rule for turn in case.turns for rule in turn.assertions)]
        self._tool_texts = ["\n".join(_texts(tool)) for tool in case.tools]
        texts = [*(turn.user for turn in case.turns), *self._tool_texts, *(rule.text for rule in self._rules)]
        self.uses = Counter(name for text in texts if "{" in text for name in _BRACED.findall(text))
        """How often each name stands in braces, those of the prompt first."""
        self._misbraced = [found for text in texts if not text.isascii() for found in _WIDE_BRACED.finditer(text)]
        self.checked_names = {name for rule in self._rules if "{" in rule.text for name in _BRACED.findall(rule.text)}
        self.least_size = sum(map(len, texts)) + _RULE_WEIGHT * len(self._rules)

    def added_size(self, variables: Mapping[str, str]) -> int:
        """About how many characters these values add to `least_size`."""
        put_in = sum(len(variables.get(name, "")) * count for name, count in self.uses.items())
        return put_in + _VARIABLE_WEIGHT * len(variables)

    def unknown_names(self, known: Collection[str], used_elsewhere: Collection[str]) -> Iterator[Diagnostic]:
        unused = [name for name in known if name not in self.uses and name not in used_elsewhere]
        unknown = self.uses.keys() - set(known)
        missing = {name for name in unknown if PLACEHOLDER.fullmatch(f"{{{name}}}")}
        # Other text in braces is taken for a variable only when it is close to one, as `{order nmber}` is.
        missing.update(name for name in sorted(unknown - missing)[:_MAX_UNKNOWN_NAMES] if nearest(name, unused, 0.9))
        for name, place in islice(self._places_of(missing), _MAX_UNKNOWN_NAMES):
            if close := nearest(name, unused):
                spelt = place.source_line[place.column - 1 :].startswith(f"{{{name}}}")
                fixes = (Fix(place, f"{{{close}}}"),) if spelt else ()
                yield Diagnostic(f"there is no variable `{name}`", place, f"did you mean {{{close}}}?", fixes=fixes)
            else:
                hint = f"use one of {', '.join(unused[:10])}, or " if unused else ""
                hint += f"give it a value in `vars`; `{name}: '{{{name}}}'` there keeps the braces"
                yield warning(f"there is no variable `{name}`, so {{{name}}} stays as it is typed", place, hint)

    def wide_braces(self, known: Collection[str]) -> Iterator[Diagnostic]:
        for typed, name in {found[0]: found[0][1:-1] for found in self._misbraced}.items():
            if name in known:
                place = self._document.place(self.written.path)
                message = f"{typed} in this case has a full-width brace, so the variable is not put in"
                yield Diagnostic(message, self._place_of_text(typed) or place, f"write {{{name}}}")

    def _place_of_text(self, typed: str) -> Place | None:
        places = [*map(self._document.place, self.written.prompt_paths), *(rule.place for rule in self._rules)]
        return next((_narrowed(place, typed) for place in places if place and typed in place.source_line), None)

    def _places_of(self, missing: set[str]) -> Iterator[tuple[str, Place]]:
        if not missing:
            return
        for path, turn in zip(self.written.prompt_paths, self.written.case.turns, strict=True):
            source = self._document.source_text(path)
            for name, offset in _first_uses(turn.user, missing).items():
                yield name, source.locate(offset, len(name) + 2)
        for path, text in zip(self.written.tool_paths, self._tool_texts, strict=True):
            for name in _first_uses(text, missing):
                yield name, self._document.place(path)
        for rule in self._rules:
            for name in _first_uses(_ESCAPED.sub("", rule.text), missing):
                yield name, _narrowed(rule.place or self._document.place(self.written.path), f"{{{name}}}")

    def fill(self, name: str, variables: Mapping[str, str], row: Place | None) -> Case:
        """Raises InputError where a value leaves an assertion unusable."""
        case = self.written.case
        if not self.uses:
            return replace(case, name=name, variables=variables, row=row)
        turns = tuple(Turn(_fill(turn.user, variables), _bind(turn.assertions, variables)) for turn in case.turns)
        tools = tuple(_fill_tool(tool, variables) for tool in case.tools)
        assertions = _bind(case.assertions, variables)
        return replace(case, name=name, variables=variables, row=row, turns=turns, tools=tools, assertions=assertions)


def _first_uses(text: str, names: Collection[str]) -> dict[str, int]:
    return {found[1]: found.start() for found in reversed(list(_BRACED.finditer(text))) if found[1] in names}


def _narrowed(place: Place, word: str) -> Place:
    start = place.source_line.find(word, max(place.column - 1, 0))
    return place if start < 0 else Place(place.file, place.line, start + 1, len(word), place.source_line)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, MockTool | MockAnswer):
        yield from _texts(asdict(value))
    elif isinstance(value, dict | list | tuple):
        yield " " * len(value)
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _bind(rules: tuple[Rule, ...], variables: Mapping[str, str]) -> tuple[Rule, ...]:
    return tuple(bind(rule, variables) if "{" in rule.text else rule for rule in rules)


def _fill(value: Any, variables: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        return _BRACED.sub(lambda found: variables.get(found[1], found[0]), value)
    if isinstance(value, list):
        return [_fill(item, variables) for item in value]
    if isinstance(value, dict):
        return {key: _fill(item, variables) for key, item in value.items()}
    return value


def _fill_tool(tool: MockTool, variables: Mapping[str, str]) -> MockTool:
    answers = tuple(MockAnswer(**_fill(asdict(answer), variables)) for answer in tool.answers)
    return MockTool(tool.name, _fill(tool.description, variables), _fill(tool.parameters, variables), answers)
