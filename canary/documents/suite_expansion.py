"""From each written case to one case for every dataset row and matrix combination."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from math import prod
from pathlib import Path

from canary.diagnostics import Diagnostic, InputError, Place, Problems, doubt
from canary.documents.case_names import case_name, row_labels
from canary.documents.datasets import Dataset, Layout, read_dataset
from canary.documents.datasets.invisible_characters import invisible_character_warnings
from canary.documents.placeholders import names_in, root_of
from canary.documents.references import find_file
from canary.documents.suite import Case, ProviderSpec
from canary.documents.suite_cases import WrittenCase
from canary.documents.suite_files import CaseFiles, FoundFiles, file_refs
from canary.documents.suite_rules import RuleReader
from canary.documents.suite_source import SuiteSource
from canary.documents.suite_variables import CaseTemplate
from canary.language.ir import PythonCheck, find
from canary.support.redaction import Redactor
from canary.wording import phrase

MAX_EXPANDED_CHARACTERS = 300_000_000
MAX_ROW_PROBLEMS = 20


class _Templates:
    """The templates of one written case: one for each choice of files that its variables make."""

    def __init__(self, written: WrittenCase, files: CaseFiles) -> None:
        self.written, self._files = written, files
        self._refs = list(file_refs(written))
        self._made: dict[tuple[Path, ...], CaseTemplate] = {}

    def before_rows(self) -> list[CaseTemplate]:
        """The templates without any files that a row chooses. Their variable names are needed to read the dataset."""
        written = self.written
        if not self._refs:
            return [self._template({})]
        needs = {ref: {root_of(name) or name for name in names_in(ref.value)} for ref in self._refs}
        has_rows = written.ref.at("dataset").value is not None
        settled = written.matrix.keys() | (() if has_rows else written.case.variables.keys())
        refs = [ref for ref, names in needs.items() if names <= settled]
        varied = {name: values for name, values in written.matrix.items() if any(name in needs[ref] for ref in refs)}
        templates = []
        for values in islice(product(*varied.values()), written.ref.source.access.max_cases):
            variables = {**written.case.variables, **dict(zip(varied, values, strict=True))}
            templates.append(self._template({ref: self._files.find(ref, variables) for ref in refs}))
        return list(dict.fromkeys(templates))

    def chosen_by(self, variables: Mapping[str, str]) -> CaseTemplate:
        return self._template({ref: self._files.find(ref, variables) for ref in self._refs})

    def _template(self, found: FoundFiles) -> CaseTemplate:
        if (key := tuple(found.values())) not in self._made:
            self._made[key] = CaseTemplate(self.written, self._files.contents(self.written, found))
        return self._made[key]


class Expander:
    def __init__(
        self, source: SuiteSource, providers: Sequence[ProviderSpec], redactor: Redactor, rules: RuleReader
    ) -> None:
        self._source, self._rules = source, rules
        self._redactor = redactor
        self._provider_variables = set(re.findall(r"\{vars\.([\w-]+)\}", repr([spec.options for spec in providers])))
        # A user's own code is handed every variable.
        self._hands_over_variables = any(spec.name in ("python", "command") for spec in providers)
        self._files = CaseFiles()
        self._count = self._characters = 0
        self._cases: dict[str, Case] = {}
        self._checked: set[CaseTemplate] = set()

    def expand(self, written_cases: Sequence[WrittenCase]) -> tuple[Case, ...]:
        for written in written_cases:
            try:
                self._expand(_Templates(written, self._files))
            except InputError as error:
                self._source.problems.add(*error.diagnostics)
            if self._passed_limit():
                break
        return tuple(self._cases.values())

    def _expand(self, templates: _Templates) -> None:
        written, first = templates.written, templates.before_rows()
        reads = dict.fromkeys(name for template in first for name in template.reads)
        dataset = self._read_dataset(written, reads) if written.ref.at("dataset").value else None
        self._checked.clear()
        for template in first:
            self._check_variables(template, dataset)
        if written.matrix:
            self._source.problems.add(*self._unused_in_matrix(written, first))
        count = prod(map(len, written.matrix.values())) * (len(dataset.rows) if dataset else 1)
        self._reserve(written, count, count * min(template.least_size for template in first))
        if dataset:
            self._source.problems.add(
                *invisible_character_warnings(dataset, first[0].checked_names - written.matrix.keys())
            )
            self._expand_rows(templates, dataset, list(reads), first)
        else:
            self._expand_matrix(templates, None, {}, [], None)

    def _unused_in_matrix(self, written: WrittenCase, templates: Sequence[CaseTemplate]) -> Iterator[Diagnostic]:
        """Warns of a matrix variable that nothing uses, which would run the same case under several names."""
        if not written.is_valid or self._hands_over_variables:
            return
        if any(find(written.case.own_rules, PythonCheck)):
            return
        used = {root_of(name) or name for template in templates for name in (*template.reads, *template.uses)}
        # The names of files take variables too.
        used |= {root_of(name) or name for name in names_in(repr(written.ref.value))} | self._provider_variables
        for name, values in written.matrix.items():
            if (ref := written.ref.at("matrix", name)).value and len(values) > 1 and name not in used:
                yield doubt(phrase("doubt.unused_matrix", name=name), ref.place)

    def _read_dataset(self, written: WrittenCase, reads: Iterable[str]) -> Dataset:
        ref, source, problems = written.ref.at("dataset"), written.ref.source, Problems()
        expected = written.ref.at("expected_columns")
        wanted = {*reads, *self._provider_variables, *(expected.value or ())}
        file = find_file(ref.value, source.document, ref.path, source.access, problems)
        source.problems.add(*problems.all)
        if file is None:
            raise InputError(problems.all)
        layout = Layout(tuple(written.ref.at("columns").value or ()), written.ref.at("sheet").value)
        dataset = read_dataset(file, wanted, source.access.max_cases, layout)
        source.problems.add(*dataset.warnings)
        if lacking := [column for column in expected.value or () if column not in dataset.columns]:
            hint = self._redactor.text(f"its columns are: {', '.join(dataset.columns[:20])}")
            raise InputError(f"the dataset has no column `{lacking[0]}`", expected.place, hint)
        return dataset

    def _check_variables(self, template: CaseTemplate, dataset: Dataset | None) -> None:
        self._checked.add(template)
        written, columns = template.written, dataset.columns if dataset else ()
        known = [*written.case.variables, *written.var_files, *written.matrix, *columns]
        self._source.problems.add(*template.wide_braces(known))
        if not template.uses:
            return
        unknown = list(template.unknown_names(known, self._provider_variables))
        misspelt = [problem for problem in unknown if problem.severity == "error"]
        if dataset and unknown and not misspelt and template.reads.keys().isdisjoint(columns):
            message = f"this case uses none of the dataset's columns, which are: {', '.join(columns[:20])}"
            file = dataset.rows[0].place.file
            hint = f"name a column in the braces; if {file} has no header row, name them all in `columns`"
            raise InputError(self._redactor.text(message), unknown[0].place, hint)
        # If part of the case failed to load, it may define these names, so report only the likely typos.
        self._source.problems.add(*(unknown if written.is_valid else misspelt))

    def _expand_rows(
        self, templates: _Templates, dataset: Dataset, reads: Sequence[str], first: Sequence[CaseTemplate]
    ) -> None:
        written, problems, refused = templates.written, self._source.problems, 0
        braced = {root for template in first for name in template.uses for root in (name, root_of(name))}
        given = {*written.matrix, *written.case.variables, *written.var_files}
        needed = [column for column in dataset.columns if column in braced and column not in given]
        for label, row in zip(row_labels(dataset, reads, self._redactor, problems), dataset.rows, strict=True):
            try:
                if lacking := [column for column in needed if column not in row.cells]:
                    raise InputError(f"this row has no `{lacking[0]}`", hint="add it, or give it a default in `vars`")
                self._expand_matrix(templates, dataset, row.cells, [label], row.place)
            except InputError as error:
                problems.add(*(_at_row(problem, row.place) for problem in error.diagnostics))
                if (refused := refused + 1) >= MAX_ROW_PROBLEMS or self._passed_limit():
                    return

    def _expand_matrix(
        self,
        templates: _Templates,
        dataset: Dataset | None,
        cells: Mapping[str, str],
        label: list[str],
        row: Place | None,
    ) -> None:
        written = templates.written
        for values in product(*written.matrix.values()):
            own = {**cells, **dict(zip(written.matrix, values, strict=True))}
            variables = self._files.variables(written, written.case.variables, own)
            template = templates.chosen_by(variables)
            if template not in self._checked:
                self._check_variables(template, dataset)
            self._reserve(written, 0, template.added_size(variables) + sum(map(len, values)))
            name = case_name(written.case.name, [*label, *values], self._redactor)
            case = template.fill(name, variables, row)
            if row and (columns := written.ref.at("expected_columns").value):
                case = self._rules.with_expected(case, [cells.get(column, "") for column in columns], row)
            self._add(case, written)

    def _reserve(self, written: WrittenCase, cases: int, characters: int) -> None:
        self._count += cases
        self._characters += characters
        if limit := self._passed_limit():
            hint = "shorten its matrix or dataset, or split the suite"
            raise InputError(f"this case takes the suite past the limit of {limit}", written.case.place, hint)

    def _passed_limit(self) -> str | None:
        if self._count > self._source.access.max_cases:
            return f"{self._source.access.max_cases:,} cases"
        return f"{MAX_EXPANDED_CHARACTERS:,} characters" if self._characters > MAX_EXPANDED_CHARACTERS else None

    def _add(self, case: Case, written: WrittenCase) -> None:
        if not written.case.name:
            return  # the missing name is already a schema error
        if (first := self._cases.setdefault(case.name, case)) is not case:
            place = written.ref.at("name").place
            if first.place is case.place:
                raise InputError(f"the matrix gives the name `{case.name}` twice", place, "remove the repeated value")
            where = f"; the first is on line {first.place.line}" if first.place else ""
            where += f" of {first.place.file}" if first.place and first.place.file != place.file else ""
            raise InputError(f"two cases are named `{case.name}`{where}", place, "rename one of them")


def _at_row(problem: Diagnostic, row: Place) -> Diagnostic:
    if problem.place is None:
        return Diagnostic(problem.message, row, problem.hint)
    return Diagnostic(f"with this row, {problem.message} ({problem.place.short})", row, problem.hint)
