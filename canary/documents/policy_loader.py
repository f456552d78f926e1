"""Loading a policy: YAML, or `*.policy` text with a sentence a line."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from canary.diagnostics import InputError, Place, Problems
from canary.documents.policy import Policy, RuleExample, ToolDefinition, personal_kinds_in
from canary.documents.policy_examples import native_step
from canary.documents.references import find_file
from canary.documents.schema import find_faults
from canary.documents.sentences import is_sentence, listed_sentences, sentence_at
from canary.documents.stray_syntax import lost_escapes
from canary.documents.suite import ProviderSpec
from canary.documents.suspect_rules import suspect_rule
from canary.documents.tool_definitions import read_tools
from canary.documents.yaml_document import DataPath, Document, load_document, parse_document
from canary.language import ir
from canary.language.names import resolve
from canary.language.source import SourceText
from canary.language.spelling import nfc
from canary.language.syntax import defined_names, parse_statement
from canary.language.typed import POLICY_KEYS, lower_policy_key
from canary.support.access import TRUSTED, Access
from canary.support.files import read_text
from canary.support.patterns import compile_pattern
from canary.support.redaction import ToMask
from canary.wording import phrase

MAX_RULES = 5000
MAX_INCLUDE_DEPTH = 20

# Notepad adds `.txt` to whatever name it is given.
TEXT_SUFFIXES = (".policy", ".txt")


def load_policy(path: Path, access: Access = TRUSTED, *, needs_rules: bool = True) -> Policy:
    """Pass `needs_rules=False` to accept a file that has only definitions, for other policies to include."""
    return parse_policy(read_text(path), str(path), access, needs_rules=needs_rules)


def parse_policy(text: str, file: str, access: Access = TRUSTED, *, needs_rules: bool = True) -> Policy:
    """The suffix of `file` decides whether `text` is a list of sentences or YAML."""
    reader = _PolicyReader(access)
    reader.read(text, file)
    return reader.policy(file, needs_rules)


def read_policy(document: Document, access: Access = TRUSTED) -> Policy:
    reader = _PolicyReader(access)
    reader.read_document(document)
    return reader.policy(document.file, needs_rules=True)


class _PolicyReader:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._problems = Problems()
        self._statements: list[ir.Statement] = []
        self._examples: list[RuleExample] = []
        self._tools: dict[str, ToolDefinition] = {}
        self._declared: frozenset[str] = frozenset()
        self._redact: list[str] = []
        self._names: dict[str, Place] = {}
        self._title: str | None = None
        self._judges: list[ProviderSpec] = []
        self._sentences = 0
        self._read: set[str] = set()
        self._open: list[str] = []

    def policy(self, file: str, needs_rules: bool) -> Policy:
        written = [statement for statement in self._statements if isinstance(statement, ir.Rule)]
        has_content = written if needs_rules else self._statements or self._tools or self._judges
        if not self._problems.has_errors and not has_content:
            self._problems.error(phrase("policy.no_rules"), Place(file))
        for statement in self._statements:
            self._problems.add(*suspect_rule(statement, {}, self._tools))
        with self._problems.collecting():
            ruleset = resolve(self._statements)
        if len(self._judges) > 1:
            from canary.documents.suite_providers import sole_judge

            sole_judge(self._judges, self._problems)
        self._problems.raise_errors()
        spelled_out = dict(zip(map(id, written), ruleset.rules, strict=True))
        examples = tuple(replace(example, rule=spelled_out[id(example.rule)]) for example in self._examples)
        warnings = tuple(self._problems.all)
        redact: tuple[ToMask, ...] = (*self._redact, *personal_kinds_in(ruleset))
        tools, judge = self._tools or None, next(iter(self._judges), None)
        return Policy(
            file, ruleset, self._title, tools, examples, redact, warnings, judge, self._access, self._declared
        )

    def read(self, text: str, file: str) -> None:
        self._read.add(os.path.realpath(file))
        self._open.append(os.path.realpath(file))
        with self._problems.collecting():
            if text.startswith("{\\rtf"):
                raise InputError(phrase("policy.rich_text"), Place(file))
            if file.lower().endswith(TEXT_SUFFIXES):
                self._lines(SourceText.standalone(text, file))
            else:
                self.read_document(parse_document(text, file))
        self._open.pop()

    def _lines(self, block: SourceText) -> None:
        lines = listed_sentences(block)
        self._declare(defined_names(line.text for line in lines[:MAX_RULES]))
        for line in lines:
            with self._problems.collecting():
                self._statements.append(self._parse(line))
            if self._sentences > MAX_RULES:
                break

    def _parse(self, sentence: SourceText) -> ir.Statement:
        self._sentences += 1
        if self._sentences > MAX_RULES:
            raise InputError(phrase("policy.too_many_rules", limit=MAX_RULES), sentence.place)
        return parse_statement(replace(sentence, declared=self._declared))

    def _declare(self, names: Iterable[str]) -> None:
        self._declared |= frozenset(name for name in names if not name.isascii())

    # --- YAML

    def read_document(self, document: Document) -> None:
        if document.data is None:
            return
        if isinstance(document.data, str | list):
            raise InputError(phrase("policy.no_key"), document.place(()))
        if isinstance(document.data, dict) and "cases" in document.data and "rules" not in document.data:
            raise InputError(phrase("policy.is_suite"), document.place(("cases",)))
        faulty = self._check_schema(document)
        if () in faulty:
            return
        if len(self._open) <= 1 and ("name",) not in faulty:
            self._title = document.data.get("name")
        judges = len(self._judges)
        # Read `include` and `tools` first, wherever they are in the file.
        for key in sorted(document.data, key=lambda key: (key != "include", key != "tools")):
            if (key,) not in faulty and (key == "rules" or not any(path[0] == key for path in faulty)):
                with self._problems.collecting():
                    self._read_key(document, key, document.data[key], faulty)
        if "judge" in document.data:
            # A file's own judge replaces the judges of the files that it includes.
            del self._judges[judges:-1]

    def _check_schema(self, document: Document) -> set[DataPath]:
        listed = document.data.get("rules") if isinstance(document.data, dict) else None
        items = enumerate(listed if isinstance(listed, list) else ())
        sentences = {("rules", position) for position, item in items if item and is_sentence(item)}
        faults = [fault for fault in find_faults(document, "policy") if fault.path[:2] not in sentences]
        self._problems.add(*document.repeated_keys, *lost_escapes(document), *(fault.diagnostic for fault in faults))
        return {fault.path[:2] for fault in faults}

    def _read_key(self, document: Document, key: str, value: Any, faulty: set[DataPath]) -> None:
        if key in POLICY_KEYS:
            self._shorthand(document, key, value)
        elif key == "include":
            for path, written in _items(value, (key,)):
                self._include(document, path, written)
        elif key == "tools":
            self._declare_tools(document, value)
        elif key == "judge":
            from canary.documents.policy_judge import judge_at

            self._judges.append(judge_at(document, (key,), self._access))
        elif key == "redact":
            for path, pattern in _items(value, (key,)):
                with self._problems.collecting():
                    self._redact.append(compile_pattern(pattern, place=document.place(path)).source)
        elif key == "rules" and isinstance(value, str):
            self._lines(document.source_text((key,)))
        elif key == "rules":
            self._declare(defined_names(item for _, item in _items(value, (key,))[:MAX_RULES] if isinstance(item, str)))
            for path, item in _items(value, (key,)):
                if path not in faulty and self._sentences <= MAX_RULES:
                    with self._problems.collecting():
                        self._rule(document, path, item)

    def _shorthand(self, document: Document, key: str, value: Any) -> None:
        place = document.place((key,), key=True)
        if value is None:
            self._problems.warn(phrase("policy.no_limit", name=key), place)
            return
        if isinstance(value, list):
            value = tuple(ir.ToolName(nfc(name.strip()), document.place(path)) for path, name in _items(value, (key,)))
        self._statements += lower_policy_key(key, value, place)

    def _include(self, document: Document, path: DataPath, written: str) -> None:
        if not (file := find_file(written, document, path, self._access, self._problems)):
            return
        if os.path.realpath(file) in self._open:
            self._problems.error(phrase("policy.includes_itself", file=written), document.place(path))
        elif len(self._open) > MAX_INCLUDE_DEPTH:
            self._problems.error(phrase("policy.includes_too_deep", limit=MAX_INCLUDE_DEPTH), document.place(path))
        elif os.path.realpath(file) not in self._read:
            before = len(self._statements), len(self._tools), len(self._redact), len(self._judges), len(self._read) + 1
            with self._problems.collecting():
                self.read(read_text(file), str(file))
            after = len(self._statements), len(self._tools), len(self._redact), len(self._judges), len(self._read)
            if before == after and not self._problems.has_errors:
                self._problems.error(phrase("policy.empty_include", file=written), document.place(path))

    def _declare_tools(self, document: Document, value: Any) -> None:
        if not isinstance(value, str):
            tools = read_tools(document, value, ("tools",))
        elif file := find_file(value, document, ("tools",), self._access, self._problems):
            listing = load_document(file)
            tools = read_tools(listing, listing.data)
        else:
            return
        self._tools.update({nfc(tool.name): tool for tool in tools})
        self._declare(name for tool in tools for name in tool.names)

    def _rule(self, document: Document, path: DataPath, item: Any) -> None:
        if is_sentence(item):
            self._statements.append(self._parse(sentence_at(document, path)))
            return
        if "rule" in item and "warn" in item:
            place = document.place((*path, "warn"), key=True)
            raise InputError(phrase("policy.rule_and_warn"), place)
        rule = self._parse(sentence_at(document, (*path, "warn" if "warn" in item else "rule")))
        if not isinstance(rule, ir.Rule):
            raise InputError(phrase("policy.named_definition"), document.place(path))
        severity = "warning" if "warn" in item else rule.severity
        rule = replace(rule, name=item.get("name"), reason=item.get("because", rule.reason), severity=severity)
        self._statements.append(rule)
        if rule.name:
            self._claim_name(rule.name, document.place((*path, "name")))
        for key in ("allows", "rejects"):
            for at, trace in _items(item.get(key, []), (*path, key)):
                steps = tuple(native_step(step, document.place(step_at)) for step_at, step in _items(trace, at))
                self._examples.append(RuleExample(rule, key == "allows", steps, document.place(at)))

    def _claim_name(self, name: str, place: Place) -> None:
        if (first := self._names.setdefault(name, place)) != place:
            self._problems.error(phrase("policy.name_taken", name=name, first=first.short), place)


def _items(value: Any, path: DataPath) -> list[tuple[DataPath, Any]]:
    """The items of a list with their paths; a lone value is one item."""
    if isinstance(value, list):
        return [((*path, position), item) for position, item in enumerate(value)]
    return [(path, value)]
