"""Finding the `{name}`s of a case, checking them, and putting values in."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from msgspec.structs import asdict, replace

from canary.diagnostics import Diagnostic, Fix, InputError, Place, nearest, warning
from canary.documents.history import Opening, is_chat, opening, read_messages
from canary.documents.placeholders import BRACED, fill, missing_part, names_in, root_of, structured, with_parts
from canary.documents.suite import Case, MockAnswer, MockTool, Turn
from canary.documents.suite_cases import WrittenCase
from canary.documents.suite_files import Contents, file_refs
from canary.documents.yaml_document import parse_document
from canary.language.ir import Rule
from canary.language.source import SourceText
from canary.language.values import PLACEHOLDER

_WIDE_BRACED = re.compile(r"｛[^{}｛｝\n]{1,100}[}｝]|\{[^{}｛｝\n]{1,100}｝")
_ESCAPED = re.compile(r"\{\{[^{}\n]+\}\}")
# The memory that one rule or variable takes, counted as characters towards the suite's size limit.
_RULE_WEIGHT, _VARIABLE_WEIGHT = 200, 20
_MAX_UNKNOWN_NAMES = 50
_CHAT_SUFFIXES = (".json", ".yaml", ".yml")


class CaseTemplate:
    """A written case with one choice of its files."""

    def __init__(self, written: WrittenCase, contents: Contents) -> None:
        self.written, self._contents = written, contents
        self._rules = written.case.own_rules
        prompts = list(filter(None, (*contents.prompts, contents.system_prompt)))
        self._prompts = [] if written.is_jinja else prompts
        refs = [*file_refs(written), *written.var_files.values()]
        refs += (written.parts[key] for key in ("history", "context") if key in written.parts)
        own_tools = {tool.name: (ref.place, tool) for ref, tool in written.tools if tool}
        tools: list[tuple[Place | None, MockTool]] = list(own_tools.values())
        if any(entry.tool is None for entry in written.tools):
            tools += ((None, tool) for tool in contents.tools)
        # `{args.name}` in a tool is its call's argument.
        self._others = [(place, "\n".join(_texts(tool)).replace("{args.", "")) for place, tool in tools]
        self._others += ((ref.place, "\n".join(_texts(ref.value))) for ref in refs)
        texts = [*(each.text for each in self._prompts), *(text for _, text in self._others)]
        texts += (rule.text for rule in self._rules)
        names = [name for text in texts for name in names_in(text)]
        self.uses: Mapping[str, int] = Counter(names) if names else {}
        """How often each name appears in braces. The prompt's names come first."""
        self._parts = {name: root for name in self.uses if (root := root_of(name))}
        in_templates = self._template_names(prompts) if written.is_jinja else []
        self.reads = dict.fromkeys([*in_templates, *self.uses, *self._parts.values()])
        """Every variable that the case may read."""
        self._misbraced = [found for text in texts if not text.isascii() for found in _WIDE_BRACED.finditer(text)]
        self.checked_names = {name for rule in self._rules if names for name in names_in(rule.text)}
        self.least_size = sum(map(len, texts)) + _RULE_WEIGHT * len(self._rules)
        self.least_size += sum(len(each.text) for each in prompts) if written.is_jinja else 0
        self._chat = self._read_chat()

    def _template_names(self, prompts: list[SourceText]) -> list[str]:
        from canary.documents.jinja_prompts import template_names

        if not self.written.ref.source.access.files:
            hint = "remove `prompt_syntax`, and write each variable as {name}"
            raise InputError("Jinja templates are not allowed here", self.written.case.place, hint)
        return [name for prompt in prompts for name in template_names(prompt)]

    def _read_chat(self) -> list[Any] | None:
        """The messages of a prompt file that holds a whole chat."""
        file, prompt = self._contents.prompt_file, self._contents.prompts[0]
        if file and prompt and file.suffix.lower() in _CHAT_SUFFIXES:
            with suppress(InputError):  # if not, the file is plain text or a template that produces a chat
                return data if is_chat(data := parse_document(prompt.text, str(file)).data) else None
        return None

    def added_size(self, variables: Mapping[str, str]) -> int:
        """About how many characters these values add to `least_size`."""
        counts = ((name, self.uses.get(name, 1)) for name in self.reads)
        put_in = sum(len(variables.get(self._parts.get(name, name), "")) * count for name, count in counts)
        return put_in + _VARIABLE_WEIGHT * len(variables)

    def unknown_names(self, known: Collection[str], used_elsewhere: Collection[str]) -> Iterator[Diagnostic]:
        unused = [name for name in known if name not in self.reads and name not in used_elsewhere]
        unknown = {name for name in self.uses.keys() - set(known) if self._parts.get(name) not in known}
        has_rows = self.written.ref.at("dataset").value is not None
        missing = {
            name for name in unknown if PLACEHOLDER.fullmatch(f"{{{name}}}") or (has_rows and name in self._parts)
        }
        # Other text in braces is taken for a variable only when it is close to one, as `{order nmber}` is.
        others = sorted(unknown - missing)[:_MAX_UNKNOWN_NAMES]
        missing.update(name for name in others if nearest(self._parts.get(name, name), unused, 0.9))
        for name, place in islice(self._places_of(missing), _MAX_UNKNOWN_NAMES):
            root = self._parts.get(name, name)
            if close := nearest(root, unused):
                close += name[len(root) :]
                spelt = place.source_line[place.column - 1 :].startswith(f"{{{name}}}")
                fixes = (Fix(place, f"{{{close}}}"),) if spelt else ()
                yield Diagnostic(f"there is no variable `{root}`", place, f"did you mean {{{close}}}?", fixes=fixes)
            else:
                hint = f"use one of {', '.join(unused[:10])}, or " if unused else ""
                hint += f"give it a value in `vars`; `{name}: '{{{name}}}'` there keeps the braces"
                yield warning(f"there is no variable `{root}`, so {{{name}}} stays as it is typed", place, hint)

    def wide_braces(self, known: Collection[str]) -> Iterator[Diagnostic]:
        for typed, name in {found[0]: found[0][1:-1] for found in self._misbraced}.items():
            if name in known or root_of(name) in known:
                message = f"{typed} in this case has a full-width brace, so the variable is not put in"
                yield Diagnostic(message, self._place_of_text(typed) or self.written.case.place, f"write {{{name}}}")

    def _place_of_text(self, typed: str) -> Place | None:
        for prompt in self._prompts:
            if typed in prompt.text:
                return prompt.locate(prompt.text.index(typed), len(typed))
        places = (rule.place for rule in self._rules)
        return next((_narrowed(place, typed) for place in places if place and typed in place.source_line), None)

    def _places_of(self, missing: set[str]) -> Iterator[tuple[str, Place]]:
        if not missing:
            return
        for prompt in self._prompts:
            for name, offset in _first_uses(prompt.text, missing).items():
                yield name, prompt.locate(offset, len(name) + 2)
        for place, text in self._others:
            # Braces in a tools file (no place) need not be variables, since the agent's own code uses that file too.
            yield from ((name, place) for name in _first_uses(text, missing) if place)
        for rule in self._rules:
            for name in _first_uses(_ESCAPED.sub("", rule.text), missing):
                yield name, _narrowed(rule.place or self.written.ref.place, f"{{{name}}}")

    def fill(self, name: str, variables: Mapping[str, str], row: Place | None) -> Case:
        """Raises InputError where a value is missing, or leaves a prompt or an assertion unusable."""
        case, contents, parts = self.written.case, self._contents, self.written.parts
        values = self._with_parts(variables) if self._parts else variables
        said: list[Any] = [prompt and self._prompt(prompt, values) for prompt in contents.prompts[bool(self._chat) :]]
        system_prompt = self._prompt(contents.system_prompt, values) if contents.system_prompt else None
        if opened := self._opening(said, values):
            system_prompt = system_prompt or opened.system_prompt
            said = [opened.prompt, *said[1:]]
        for text, ref in zip(said, self.written.prompts, strict=True):
            if text is not None and not text.strip():
                raise InputError("the prompt is blank", (ref or self.written.ref).place, "give it some text")
        return replace(
            case,
            name=name,
            variables=variables,
            row=row,
            turns=tuple(
                Turn(text or "", self._bind(turn.assertions, values))
                for text, turn in zip(said, case.turns, strict=True)
            ),
            tools=tuple(_fill_tool(tool, values) if self.uses else tool for tool in contents.tools),
            assertions=self._bind(case.assertions, values),
            system_prompt=system_prompt,
            history=opened.history if opened else (),
            context=_context(parts["context"].value, values) if "context" in parts else None,
        )

    def _bind(self, rules: tuple[Rule, ...], variables: Mapping[str, str]) -> tuple[Rule, ...]:
        return tuple(self.written.bind(rule, variables) if "{" in rule.text else rule for rule in rules)

    def _with_parts(self, variables: Mapping[str, str]) -> Mapping[str, str]:
        values = with_parts(variables, self._parts)
        lacking = {name for name, root in self._parts.items() if name not in values and root in variables}
        for name, place in self._places_of(lacking):
            if error := missing_part(name, variables):
                raise InputError([replace(error.diagnostics[0], place=place)])
            message = f"`{self._parts[name]}` is plain text, so {{{name}}} stays as it is typed"
            self.written.ref.source.problems.warn(message, place, "give it a list or a mapping, or correct the name")
        return values

    def _prompt(self, prompt: SourceText, values: Mapping[str, str], part: Any = None) -> Any:
        """Fills variables into the prompt, or into `part` of a prompt that was parsed as a chat."""
        part = prompt.text if part is None else part
        if not self.written.is_jinja:
            return fill(part, values)
        from canary.documents.jinja_prompts import render

        if isinstance(part, list):
            return [item and self._prompt(prompt, values, item) for item in part]
        if isinstance(part, dict):
            return {key: item and self._prompt(prompt, values, item) for key, item in part.items()}
        return render(part, values, prompt.locate(0, 1)) if isinstance(part, str) else part

    def _opening(self, said: list[Any], values: Mapping[str, str]) -> Opening | None:
        """The start of the conversation, if the case has `history` or its prompt file is a chat."""
        ref, first, chat = self.written.parts.get("history"), self._contents.prompts[0], None
        file = self._contents.prompt_file
        if first and self._chat:
            chat = self._prompt(first, values, self._chat)
        elif (
            file and file.suffix.lower() == ".json" and '"role"' in said[0] and not is_chat(chat := structured(said[0]))
        ):
            hint = "mend its JSON; in a template, write a text as {{ name | dump }}"
            raise InputError("this file is no list of chat messages", Place(str(file)), hint)
        steps = read_messages(fill(ref.value, values), ref.place) if ref else []
        if first and chat:
            own = read_messages(chat, place := first.locate(0, 1))
            # The history goes between the file's own examples and its question.
            return opening([*own[:-1], *steps, *own[-1:]], None, place)
        return opening(steps, said[0], ref.place) if ref else None


def _context(written: Any, values: Mapping[str, str]) -> Any:
    filled = fill(written, values)
    return value if isinstance(filled, str) and isinstance(value := structured(filled), list | dict) else filled


def _first_uses(text: str, names: Collection[str]) -> dict[str, int]:
    return {found[1]: found.start() for found in reversed(list(BRACED.finditer(text))) if found[1] in names}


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


def _fill_tool(tool: MockTool, variables: Mapping[str, str]) -> MockTool:
    answers = tuple(MockAnswer(**fill(asdict(answer), variables)) for answer in tool.answers)
    return MockTool(tool.name, fill(tool.description, variables), fill(tool.parameters, variables), answers)
