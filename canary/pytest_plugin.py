"""Collects suites as pytest tests, one for each provider and case.

pytest loads this in every project of the environment, so nothing else of ours is imported until a suite is found.
"""

import os
import re
import warnings
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from canary.diagnostics import Diagnostic
    from canary.running.selection import Job

_DEFAULT_FILES = ["canary.yaml", "canary.yml", "*.canary.yaml", "*.canary.yml"]


class SuiteWarning(UserWarning):
    """What the command line shows as a warning. `-W error::canary.pytest_plugin.SuiteWarning` is `--strict`."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("canary_files", "Glob patterns of llm-canary suites to collect", type="args", default=_DEFAULT_FILES)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "canary: a case of an llm-canary suite")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> "SuiteFile | None":
    if file_path.suffix not in (".yaml", ".yml", ".json"):
        return None
    listed = any(fnmatch(file_path.as_posix(), f"*/{pattern}") for pattern in parent.config.getini("canary_files"))
    if listed or (parent.session.isinitpath(file_path) and _has_cases(file_path)):
        return SuiteFile.from_parent(parent, path=file_path)
    return None


def _has_cases(path: Path) -> bool:
    """Other plugins collect YAML too, and their files are left to them."""
    try:
        # Without its zero bytes, a key in UTF-16 reads as ASCII.
        return bool(
            re.search(
                rb"\bcases['\"]?\s*:|(?s:\A(?=.*\bproviders:).*\binclude:)", path.read_bytes().replace(b"\0", b"")
            )
        )
    except OSError:
        return False


class SuiteFile(pytest.File):
    def collect(self) -> Iterator["CaseTest"]:
        from canary.diagnostics import InputError
        from canary.documents.suite_loader import load_suite
        from canary.running.selection import jobs_of

        here = Path(os.getcwd())
        try:
            suite = load_suite(self.path.relative_to(here) if self.path.is_relative_to(here) else self.path)
        except InputError as error:
            raise self.CollectError(_format(error.diagnostics)) from None
        _warn(self, suite.warnings)
        for job in jobs_of(suite):
            yield CaseTest.from_parent(self, name=job.key, job=job)


class CaseTest(pytest.Item):
    def __init__(self, *, job: "Job", **arguments: Any) -> None:
        super().__init__(**arguments)
        self.job = job
        self.add_marker("canary")
        self.extra_keyword_matches.update(job.case.tags)
        if job.case.skip is not None:
            self.add_marker(pytest.mark.skip(reason=job.case.skip))

    def runtest(self) -> None:
        from msgspec.structs import replace

        from canary.diagnostics import CanaryError
        from canary.reports import terminal
        from canary.reports.strict import all_warnings
        from canary.running.options import RunOptions
        from canary.running.runner import run_suites

        alone = replace(self.job.suite, providers=(self.job.provider,), cases=(self.job.case,), warnings=(), gate=())
        try:
            result = run_suites([alone], RunOptions())
        except CanaryError as error:
            raise pytest.fail.Exception(_format(error.diagnostics), pytrace=False) from None
        if result.stopped == "interrupted":
            raise KeyboardInterrupt
        (case,) = result.results
        case.rerun = self.job.rerun
        if not result.passed:
            pytest.fail(terminal.render(result), pytrace=False)
        _warn(self, all_warnings(result))
        if case.status == "xfail":
            pytest.xfail(case.reason or "")

    def reportinfo(self) -> tuple[Path, int, str]:
        place = self.job.case.place
        return self.path, max(place.line - 1, 0) if place else 0, self.name


def _format(diagnostics: Iterable["Diagnostic"]) -> str:
    from canary.reports.diagnostics import format_diagnostics

    return format_diagnostics(diagnostics)


def _warn(node: SuiteFile | CaseTest, diagnostics: Iterable["Diagnostic"]) -> None:
    for found in diagnostics:
        file, line = (found.place.file, found.place.line) if found.place else (str(node.path), 0)
        message = f"{found.message} ({found.hint})" if found.hint else found.message
        warnings.warn_explicit(message, SuiteWarning, file, line)
