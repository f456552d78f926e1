"""Loading a suite. It reads no environment variable, reaches no network and imports none of the user's code."""

import shlex
from pathlib import Path
from typing import Any

from msgspec import structs

from canary.diagnostics import Diagnostic, InputError, Place, Problems
from canary.documents.suite import DriftSettings, Suite
from canary.documents.suite_cases import CaseReader
from canary.documents.suite_drift import read_drift
from canary.documents.suite_expansion import Expander
from canary.documents.suite_gate import read_gate
from canary.documents.suite_includes import Includes, including_suite
from canary.documents.suite_providers import read_judge, read_providers
from canary.documents.suite_rules import RuleReader
from canary.documents.suite_source import SuiteSource
from canary.documents.suspect_cases import suspect_cases
from canary.documents.yaml_document import Document, collector_paused, load_document
from canary.support.access import TRUSTED, Access
from canary.support.redaction import Redactor


def load_suite(path: Path, access: Access = TRUSTED) -> Suite:
    with collector_paused():
        document = load_document(path)
        if access.files and (suite := including_suite(document)):
            hint = f"run {suite.file}, and choose among its cases with -k or --tag"
            raise InputError(f"this is a case file of {suite.file}, which says what it tests", Place(str(path)), hint)
        return read_suite(document, access)


def read_suite(document: Document, access: Access = TRUSTED, edited: Document | None = None) -> Suite:
    """Raises InputError with all the suite's problems. `edited` is an unsaved version of an included file."""
    if document.data is None:
        raise InputError("this suite is empty", Place(document.file), "`llm-canary init` writes one to start from")
    if _is_promptfoo(document.data):
        hint = f"make a suite of it: llm-canary import {shlex.quote(document.file)} --output canary.yaml"
        raise InputError("this is a promptfoo configuration, not a suite", Place(document.file), hint)
    source = SuiteSource(document, access, Problems())
    rules, includes = RuleReader(source.problems), Includes(source, edited)
    providers = read_providers(source)
    drift = read_drift(source, ("drift",), DriftSettings())
    written = CaseReader(rules, includes).read(source, drift)
    own_patterns = [
        pattern for each in includes.sources for path, _ in each.items(("redact",)) if (pattern := each.regex(path))
    ]
    redact = tuple(dict.fromkeys([*own_patterns, *rules.redact]))
    redactor = Redactor(patterns=redact)
    cases = Expander(source, providers, redactor, rules).expand(written)
    source.problems.add(*suspect_cases(cases, providers))
    judged_drift = document.place(("drift", "engine")) if drift.engine == "judge" else None
    judge = read_judge(source, providers, rules.judge_needed_at or judged_drift, rules.judges)
    gate = read_gate(source, cases)
    own_files = frozenset(each.document.file for each in includes.sources)
    found = tuple(_masked(problem, redactor, own_files) for problem in source.problems.all)
    if source.problems.has_errors:
        raise InputError(found)
    name = source.get(("name",), "canary")
    return Suite(name, document.file, providers, cases, judge, drift, redact, found, access, gate, own_files)


def _is_promptfoo(data: Any) -> bool:
    if not isinstance(data, dict) or "cases" in data or "include" in data:
        return False
    tests = data.get("tests")
    has_its_tests = isinstance(tests, list) and any(isinstance(test, dict) and "assert" in test for test in tests)
    return has_its_tests or isinstance(tests, str) or any(key in data for key in ("prompts", "defaultTest", "redteam"))


def _masked(problem: Diagnostic, redactor: Redactor, own_files: frozenset[str]) -> Diagnostic:
    """Masks the dataset rows that a problem quotes. The suite's own lines are kept, so that columns stay right."""
    place = problem.place
    if place and place.file not in own_files:
        place = redactor.apply(place)
    message, hint = redactor.apply((problem.message, problem.hint))
    return structs.replace(problem, message=message, hint=hint, place=place)
