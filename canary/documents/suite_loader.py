"""Loading a suite. It reads no environment variable, reaches no network and imports none of the user's code."""

from pathlib import Path

from msgspec import structs

from canary.diagnostics import Diagnostic, InputError, Place
from canary.documents.suite import DriftSettings, Suite
from canary.documents.suite_cases import read_cases
from canary.documents.suite_drift import read_drift
from canary.documents.suite_expansion import Expander
from canary.documents.suite_gate import read_gate
from canary.documents.suite_providers import read_judge, read_providers
from canary.documents.suite_rules import RuleReader
from canary.documents.suite_source import SuiteSource
from canary.documents.yaml_document import Document, collector_paused, load_document
from canary.support.access import TRUSTED, Access
from canary.support.redaction import Redactor


def load_suite(path: Path, access: Access = TRUSTED) -> Suite:
    with collector_paused():
        return read_suite(load_document(path), access)


def read_suite(document: Document, access: Access = TRUSTED) -> Suite:
    """Raises InputError with every problem that the suite has."""
    if document.data is None:
        raise InputError("this suite is empty", Place(document.file), "`llm-canary init` writes one to start from")
    source = SuiteSource(document, access)
    rules = RuleReader(source)
    providers = read_providers(source)
    drift = read_drift(source, ("drift",), DriftSettings())
    written = read_cases(source, rules, drift)
    own_patterns = [pattern for path, _ in source.items(("redact",)) if (pattern := source.regex(path))]
    redact = tuple(dict.fromkeys([*own_patterns, *rules.redact]))
    redactor = Redactor(patterns=redact)
    cases = Expander(source, providers, redactor).expand(written)
    judged_drift = document.place(("drift", "engine")) if drift.engine == "judge" else None
    judge = read_judge(source, providers, rules.judge_needed_at or judged_drift)
    gate = read_gate(source, cases)
    found = tuple(_masked(problem, redactor, document.file) for problem in source.problems.all)
    if source.problems.has_errors:
        raise InputError(found)
    name = source.get(("name",), "canary")
    return Suite(name, document.file, providers, cases, judge, drift, redact, found, access, gate)


def _masked(problem: Diagnostic, redactor: Redactor, suite_file: str) -> Diagnostic:
    """Problems quote a dataset's rows. The suite's own lines stay as they are, for the caret and for editors."""
    place = problem.place
    if place and place.file != suite_file:
        place = redactor.apply(place)
    message, hint = redactor.apply((problem.message, problem.hint))
    return structs.replace(problem, message=message, hint=hint, place=place)
