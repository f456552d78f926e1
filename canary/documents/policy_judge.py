"""The judge of a policy's judged clauses, from its `judge` key or from a file."""

from pathlib import Path

from canary.diagnostics import InputError, Place, Problems
from canary.documents.schema import find_faults_in_part
from canary.documents.suite import ProviderSpec
from canary.documents.suite_providers import read_provider
from canary.documents.suite_source import SuiteSource
from canary.documents.yaml_document import DataPath, Document, load_document
from canary.support.access import TRUSTED, Access
from canary.wording import phrase


def load_judge(path: Path) -> ProviderSpec:
    """From a file that is one provider, or from a suite or policy that has a `judge`."""
    document = load_document(path)
    keys = document.data if isinstance(document.data, dict) else {}
    if keys.get("judge") is None and ("name" not in keys or "cases" in keys or "rules" in keys):
        raise InputError(phrase("judge.not_in_file"), Place(str(path)))
    at = ("judge",) if "judge" in keys else ()
    if faults := [fault.diagnostic for fault in find_faults_in_part(document, "suite", "provider", at)]:
        raise InputError(faults)
    return judge_at(document, at, TRUSTED)


def judge_at(document: Document, path: DataPath, access: Access) -> ProviderSpec:
    """Reads the provider at `path`, which must already have passed schema validation."""
    problems = Problems()
    judge = read_provider(SuiteSource(document, access, problems, is_validated=True), path)
    problems.raise_errors()
    assert judge
    return judge
