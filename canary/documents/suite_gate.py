"""The `gate` of a suite."""

from collections.abc import Sequence

from canary.diagnostics import nearest
from canary.documents.sentences import sentence_at
from canary.documents.suite import Case
from canary.documents.suite_source import SuiteSource
from canary.language.ir import Gate
from canary.language.spelling import folded
from canary.support.redaction import excerpt


def read_gate(source: SuiteSource, cases: Sequence[Case]) -> tuple[Gate, ...]:
    gates = []
    for path, _ in source.valid_items(("gate",)):
        from canary.language.syntax import parse_gate

        with source.problems.collecting():
            gates.append(parse_gate(sentence_at(source.document, path)))
    # A case that could not be read may be the one with the tag.
    for gate in () if source.problems.has_errors else gates:
        _check_cases(gate, cases, source)
    return tuple(gates)


def _check_cases(gate: Gate, cases: Sequence[Case], source: SuiteSource) -> None:
    covered = [case for case in cases if gate.tag is None or folded(gate.tag) in map(folded, case.tags)]
    if gate.tag is not None and not covered:
        known = {tag for case in cases for tag in case.tags}
        close = nearest(gate.tag, known)
        listed = f"the tags are {', '.join(sorted(known))}" if known else "add `tags: [name]` to a case"
        hint = f'did you mean "{close}"?' if close else listed
        source.problems.error(f'no case has the tag "{excerpt(gate.tag, 80)}"', gate.place, hint)
    elif all(case.skip is not None or (case.xfail is not None and gate.figure == "pass rate") for case in covered):
        message = "every case that this gate is about is skipped or expected to fail, so it checks nothing"
        source.problems.warn(message, gate.place, "remove `skip` or `xfail` from a case")
