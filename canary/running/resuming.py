"""Deciding which finished samples a later run may reuse."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from canary.documents.suite import ProviderSpec, Suite
from canary.language.ir import PythonCheck, find
from canary.results.run import Sample
from canary.running.journal import Entry, Journal
from canary.running.options import RunOptions
from canary.running.selection import Job, jobs_of
from canary.running.sharding import fingerprint
from canary.running.state import SuiteState
from canary.support.redaction import Redactor
from canary.version import __version__

_FREE_AND_INSTANT = ("echo", "fixture")
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")
_ENDPOINT_VARIABLES = ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "AZURE_OPENAI_ENDPOINT")


class Checkpoints:
    """The saved progress of one suite."""

    def __init__(self, suite: Suite, jobs: Sequence[Job], options: RunOptions, redactor: Redactor) -> None:
        self._suite = suite
        self._redactor = redactor
        self._checked = options.assertions
        self._journal = Journal(SuiteState(suite.file, options.command))
        self._other_keys = {job.key for job in jobs_of(suite)}.difference(job.key for job in jobs)
        self._definitions: dict[Job, str] = {}
        self._setups: dict[str, str] = {}
        self._saved = self._journal.read() if options.resume else {}
        if not options.resume:
            self.forget()

    def restore(self, job: Job, repeat: int) -> Sample | None:
        entry = self._saved.get((job.key, repeat)) if self._saved else None
        if entry is None or entry.definition != self._definition(job):
            return None
        for assertion, rule in zip(entry.sample.assertions, job.rules, strict=False):
            assertion.place = rule.place  # Lines may have moved.
        return entry.sample

    def save(self, job: Job, repeat: int, sample: Sample) -> None:
        if sample.error or (job.provider.name in _FREE_AND_INSTANT and not self._suite.judge):
            return
        masked = self._redactor.apply(sample)
        self._journal.add(Entry(key=job.key, repeat=repeat, definition=self._definition(job), sample=masked))

    def close(self) -> None:
        self._journal.close()

    def forget(self) -> None:
        """Drops what is saved for this run's cases. Rerunning one case costs a stopped run none of its others."""
        self._journal.keep_only(self._other_keys)

    def _definition(self, job: Job) -> str:
        if job not in self._definitions:
            case = job.case
            asked = (case.turns, case.assertions, case.policy_rules, case.failures, case.variables, case.tools)
            setting = (case.system_prompt, case.history, case.context, case.stop_at_tool_call, len(case.todo))
            code = [source for check in find(tuple(job.rules), PythonCheck) for source in _sources(check)]
            self._definitions[job] = fingerprint([self._setup(job.provider), repr(asked), repr(setting), *code])
        return self._definitions[job]

    def _setup(self, provider: ProviderSpec) -> str:
        if provider.key not in self._setups:
            settings = repr((__version__, self._checked, self._suite.redact))
            judge = _describe(self._suite.judge) if self._suite.judge else ""
            self._setups[provider.key] = fingerprint([settings, _describe(provider), judge])
        return self._setups[provider.key]


def _describe(spec: ProviderSpec) -> str:
    written = repr((spec.name, spec.model, spec.options))
    names = [*_VARIABLE.findall(written), *_ENDPOINT_VARIABLES]
    return written + repr([os.environ.get(name) for name in names])


def _sources(check: PythonCheck) -> Iterator[str]:
    module = check.function.rpartition(":")[0]
    stem = module.replace(".", "/")
    names = [module] if module.endswith(".py") else [f"{stem}.py", f"{stem}/__init__.py"]
    for path in (Path(folder, name) for folder in (check.folder, ".") for name in names):
        with suppress(OSError, ValueError):
            yield path.read_text(encoding="latin-1")
