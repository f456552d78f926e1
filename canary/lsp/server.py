"""The session with an editor."""

import asyncio
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from canary.authoring.explain import Language
from canary.authoring.sample_logs import SampleLogs, read_sample_logs
from canary.diagnostics import InputError
from canary.lsp.buffer import Buffer
from canary.lsp.completion import complete
from canary.lsp.diagnostics import ShownProblem, problems_in
from canary.lsp.fixes import quick_fixes
from canary.lsp.hover import hover
from canary.traces.log import Options
from canary.version import __version__
from canary.wording import chosen_language, spoken

POLICY_LANGUAGE_ID = "llm-canary-policy"
PAUSE_SECONDS = 0.2
"""How long typing must pause before the text is checked."""


class EditorSession(LanguageServer):
    def __init__(self, language: Language | None, logs: Sequence[Path] = ()) -> None:
        super().__init__("llm-canary", __version__, types.TextDocumentSyncKind.Full)
        self.language = language or chosen_language()
        self._logs = logs
        self.sample: SampleLogs | None = None
        self.was_shut_down = False
        self.buffers: dict[str, Buffer] = {}
        self.checks: dict[str, asyncio.Task[list[ShownProblem]]] = {}
        # Check in a thread, so that completion still answers while a large suite is checked.
        self._checker = ThreadPoolExecutor(1)

    def read_logs(self) -> None:
        try:
            self.sample = read_sample_logs(self._logs, Options()) if self._logs else None
        except InputError as error:
            self.sample = None
            message = f"policies are not tried on the sample logs: {error}"
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def update(self, uri: str, pause: float) -> None:
        document = self.workspace.get_text_document(uri)
        is_unnamed_policy = document.language_id == POLICY_LANGUAGE_ID and not document.path.lower().endswith(
            (".policy", ".txt")
        )
        file = document.path + ".policy" * is_unnamed_policy
        self.buffers[uri] = Buffer(uri, file, document.source, document.version, self.workspace.position_codec)
        self.check(uri, pause)

    def close(self, uri: str) -> None:
        if self.buffers.pop(uri, None):
            self.checks.pop(uri).cancel()
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def check(self, uri: str, pause: float) -> None:
        if earlier := self.checks.get(uri):
            earlier.cancel()
        self.checks[uri] = asyncio.create_task(self._check(self.buffers[uri], pause))

    async def _check(self, buffer: Buffer, pause: float) -> list[ShownProblem]:
        await asyncio.sleep(pause)
        try:
            job = partial(spoken, self.language, problems_in, buffer, self.sample)
            found = await asyncio.get_running_loop().run_in_executor(self._checker, job)
            shown = [finding.shown for finding in found]
        except Exception as error:
            # Show the failure, since no diagnostics would look like a valid file.
            logging.getLogger(__name__).exception("could not check %s", buffer.file)
            start = types.Position(0, 0)
            message = f"this file could not be checked, through a fault in llm-canary: {error!r}"
            found, shown = [], [types.Diagnostic(types.Range(start, start), message, source="llm-canary")]
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(buffer.uri, shown, buffer.version))
        return found


def _follow_documents(session: EditorSession) -> None:
    @session.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        if session.language is None and (params.locale or "").lower().startswith("ja"):
            session.language = "ja"

    @session.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        session.read_logs()

    @session.feature(types.SHUTDOWN)
    def shut_down(_: None) -> None:
        session.was_shut_down = True
        for check in session.checks.values():
            check.cancel()

    @session.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        session.update(params.text_document.uri, 0)

    @session.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        session.update(params.text_document.uri, PAUSE_SECONDS)

    @session.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        session.close(params.text_document.uri)

    @session.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(_: types.DidSaveTextDocumentParams) -> None:
        check_all()

    @session.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def changed_on_disk(_: types.DidChangeWatchedFilesParams) -> None:
        check_all()

    def check_all() -> None:
        # Any open file may include the one that changed.
        for uri in session.buffers:
            session.check(uri, PAUSE_SECONDS)


def _answer_requests(session: EditorSession) -> None:
    @session.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[" ", "、"]))
    def completion(params: types.CompletionParams) -> list[types.CompletionItem]:
        buffer = session.buffers.get(params.text_document.uri)
        return complete(buffer, params.position) if buffer else []

    @session.feature(types.TEXT_DOCUMENT_HOVER)
    def hovering(params: types.HoverParams) -> types.Hover | None:
        buffer = session.buffers.get(params.text_document.uri)
        return hover(buffer, params.position, session.language) if buffer else None

    @session.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
    async def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
        uri = params.text_document.uri
        buffer = session.buffers.get(uri)
        # Give up if the text changes meanwhile, since the edits would no longer fit.
        while buffer and session.buffers.get(uri) is buffer and not session.was_shut_down:
            await asyncio.wait([check := session.checks[uri]])
            if not check.cancelled():
                return spoken(session.language, quick_fixes, buffer, check.result(), params.range)
        return []


def serve(language: Language | None = None, logs: Sequence[Path] = ()) -> bool:
    """Runs until the editor disconnects. Returns whether it sent `shutdown` first."""
    session = EditorSession(language, logs)
    _follow_documents(session)
    _answer_requests(session)
    session.start_io()
    return session.was_shut_down
