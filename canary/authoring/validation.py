"""Everything that is wrong with one suite, policy or file of waivers. Needs no key, variable or network."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from canary.authoring.file_kinds import Kind, kind_of, kind_of_broken
from canary.authoring.lint import lint_policy
from canary.authoring.sample_checks import check_against_logs
from canary.authoring.sample_logs import SampleLogs
from canary.authoring.suite_lint import lint_suite
from canary.diagnostics import Diagnostic, Place, Problems
from canary.documents.policy import Policy
from canary.documents.policy_loader import TEXT_SUFFIXES, load_policy, parse_policy
from canary.documents.references import find_file
from canary.documents.suite import Suite
from canary.documents.suite_includes import including_suite
from canary.documents.suite_loader import read_suite
from canary.documents.waivers import Waiver, read_waivers
from canary.documents.yaml_document import DataPath, Document, collector_paused, parse_document
from canary.documents.yaml_errors import punctuation_typo
from canary.support.access import TRUSTED, Access
from canary.wording import phrase


@dataclass
class Validation:
    kind: Kind | None = None
    """None if the text is not a suite, a policy or waivers."""
    diagnostics: tuple[Diagnostic, ...] = ()
    """Includes problems in the files that this one refers to."""
    notes: tuple[Diagnostic, ...] = ()
    """Empty while there are errors."""
    policy: Policy | None = None
    """`policy`, `suite` or `waivers` is set if the file loaded, even when the linter reports problems."""
    suite: Suite | None = None
    waivers: list[Waiver] | None = None


def validate_text(text: str, file: str, access: Access = TRUSTED, sample: SampleLogs | None = None) -> Validation:
    """`file` tells `*.policy` text from YAML, and is where relative paths start. It need not exist.

    A policy is also tried on `sample`.
    """
    found, problems = Validation(), Problems()
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    with problems.collecting(), collector_paused():
        if file.lower().endswith(TEXT_SUFFIXES):
            found.kind = "policy"
        else:
            document = _parse(text, file, found, problems)
        if found.kind == "policy":
            found.policy = parse_policy(text, file, access, needs_rules=False)
            problems.add(*found.policy.warnings, *lint_policy(found.policy))
            problems.add(*(check_against_logs(found.policy, sample) if sample else ()))
        elif found.kind == "suite":
            _validate_suite(document, access, found, problems, sample)
        elif found.kind == "waivers":
            found.waivers = read_waivers(document)
    found.diagnostics = tuple(each for each in problems.all if each.severity != "note")
    found.notes = () if problems.has_errors else tuple(each for each in problems.all if each.severity == "note")
    return found


def _parse(text: str, file: str, found: Validation, problems: Problems) -> Document:
    found.kind = kind_of_broken(text)
    document = parse_document(text, file)
    found.kind = kind_of(document.data)
    if document.data is None:
        problems.error(phrase("file.empty"), Place(file))
    elif found.kind is None and (typo := punctuation_typo(document.place(()))):
        problems.add(typo)
    elif found.kind is None:
        problems.error(phrase("file.unknown_kind"), document.place(()))
    return document


def _validate_suite(
    document: Document, access: Access, found: Validation, problems: Problems, sample: SampleLogs | None
) -> None:
    with problems.collecting():
        # A file of cases can only be checked with the providers and defaults of the suite that includes it.
        whole = including_suite(document) if access.files else None
        found.suite = read_suite(whole or document, access, edited=document)
        problems.add(*found.suite.warnings)
    # The suite's loader has already reported any policy that fails to load, so those errors are dropped.
    said = Problems()
    policies = []
    files = (find_file(written, document, path, access, said) for path, written in _named_policies(document.data))
    for file in dict.fromkeys(filter(None, files)):
        with said.collecting():
            policies.append(load_policy(file, access))
    for policy in policies:
        problems.add(*lint_policy(policy), *(check_against_logs(policy, sample) if sample else ()))
    if found.suite:
        problems.add(*lint_suite(found.suite, policies))


def _named_policies(data: Any) -> Iterator[tuple[DataPath, str]]:
    if not isinstance(data, dict):
        return
    cases = enumerate(data["cases"] if isinstance(data.get("cases"), list) else ())
    holders: list[tuple[DataPath, Any]] = [(("defaults",), data.get("defaults"))]
    holders += [(("cases", position), case) for position, case in cases]
    first_named: dict[str, DataPath] = {}
    for path, holder in holders:
        named = holder.get("policy") if isinstance(holder, dict) else None
        for written in named if isinstance(named, list) else [named]:
            if isinstance(written, str):
                first_named.setdefault(written, (*path, "policy"))
    yield from ((path, written) for written, path in first_named.items())
