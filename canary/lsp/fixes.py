"""Quick fixes, quoted and escaped as the surrounding YAML needs."""

from collections.abc import Iterator

from lsprotocol import types

from canary.authoring.outline import Slot
from canary.diagnostics import Diagnostic, Fix, InputError
from canary.language.source import SourceText
from canary.language.syntax import parse_statement
from canary.lsp.buffer import Buffer
from canary.lsp.diagnostics import ShownProblem, is_here
from canary.support.redaction import excerpt
from canary.wording import phrase, say


def quick_fixes(buffer: Buffer, found: list[ShownProblem], asked: types.Range) -> list[types.CodeAction]:
    """Covers every problem on the requested lines, since the cursor is seldom on the exact word."""
    actions = []
    for problem, shown in found:
        if asked.start.line <= shown.range.start.line <= asked.end.line and is_here(problem.place, buffer):
            edits = list(_edits(buffer, problem))
            actions += [
                types.CodeAction(
                    title,
                    types.CodeActionKind.QuickFix,
                    diagnostics=[shown],
                    # Prefer neither of two fixes: only the author knows which was meant.
                    is_preferred=len(edits) == 1,
                    edit=types.WorkspaceEdit(changes={buffer.uri: [edit]}),
                )
                for title, edit in edits
            ]
    return actions


def _edits(buffer: Buffer, problem: Diagnostic) -> Iterator[tuple[str, types.TextEdit]]:
    outline = buffer.outline
    is_whole = outline.is_text or (outline.document is not None and outline.document.lines.text == buffer.text)
    slot = outline.slot_at(problem.place) if problem.place and is_whole else None
    if slot and slot.role == "sentence" and (sentences := _corrected(slot, problem, outline.kind == "suite")):
        for sentence in sentences:
            yield _title(sentence), types.TextEdit(buffer.range(*slot.ends), slot.spelt(sentence))
        return
    for fix in problem.fixes:
        if is_here(fix.place, buffer):
            yield _title(fix.text), types.TextEdit(buffer.range(fix.place), fix.text)


def _title(text: str) -> str:
    if text.strip():
        return say(phrase("report.fix.write", text=excerpt(text.strip(), 200)))
    return say(phrase("report.fix.spaces") if text else phrase("report.fix.delete"))


def _corrected(slot: Slot, problem: Diagnostic, in_suite: bool) -> list[str]:
    """The whole sentence after each fix."""
    if sentences := _all_applied(problem.fixes, slot.source):
        return sentences
    # A sentence that YAML folded or escaped has no fixes, so parse it again on its own to get them.
    try:
        parse_statement(alone := SourceText.standalone(slot.source.text), in_suite=in_suite)
    except InputError as error:
        if error.diagnostics[0].code == problem.code:
            return _all_applied(error.diagnostics[0].fixes, alone)
    return []


def _all_applied(fixes: tuple[Fix, ...], source: SourceText) -> list[str]:
    sentences = [sentence for fix in fixes if (sentence := _applied(fix, source))]
    return sentences if len(sentences) == len(fixes) else []


def _applied(fix: Fix, source: SourceText) -> str | None:
    """None if the fix reaches beyond the sentence."""
    spots = (source.locate(offset, 1) for offset in range(len(source.text)))
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    for offset, spot in enumerate(spots):
        if spot.line == fix.place.line:
            starts[spot.column] = offset
            ends.setdefault(spot.column + spot.length, offset + 1)
    start, end = starts.get(fix.place.column), ends.get(fix.place.column + fix.place.length)
    return None if start is None or end is None else source.text[:start] + fix.text + source.text[end:]
