"""A bot that is a command: the prompt goes in, and standard output is the reply."""

import errno
import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from canary.diagnostics import InputError, UnavailableError
from canary.providers.bot import TRACE_NAME, BotAnswer, BotProvider, Slots
from canary.providers.credentials import inherited_secrets, secrets_in_command
from canary.providers.process import Finished, last_words, run_process
from canary.providers.replies import MAX_REPLY_BYTES
from canary.providers.settings import Settings
from canary.providers.template import REFERENCE, Template, as_text
from canary.support.commands import local_spelling, split_command
from canary.support.files import decode_text, read_bytes
from canary.support.json_in_text import parse_json
from canary.support.paths import MISSING
from canary.support.redaction import excerpt
from canary.traces.step import TRACE_VARIABLE

CONTEXT_VARIABLE = "LLM_CANARY_CONTEXT"

_HIDDEN_REFERENCE = re.compile(r"\uffff(\d+)\uffff")


class CommandProvider(BotProvider):
    empty_hint = "print the reply on standard output"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._argv = [_template(settings, "cmd", argument) for argument in _arguments(settings)]
        self._env = {name: _template(settings, "env", value) for name, value in settings.tree("env", {}).items()}
        self._prompt_in_argv = any("prompt" in argument.slots for argument in self._argv)
        self.takes = {slot for template in (*self._argv, *self._env.values()) for slot in template.slots}
        folder = settings.text("cwd")
        self._cwd = None if folder is None else settings.spec.folder / folder
        if self._cwd and not os.path.isdir(self._cwd):
            written = settings.spec.options["cwd"]
            raise settings.error("cwd", f"there is no folder {written}", "`cwd` starts from the suite's own folder")
        if sys.platform == "win32" and self._argv[0].text().lower().endswith((".bat", ".cmd")):
            self._refuse_slots(settings)
        self._suite_folder = settings.spec.folder
        settings.secrets.update(inherited_secrets(), secrets_in_command(argument.text() for argument in self._argv))

    def _refuse_slots(self, settings: Settings) -> None:
        if any(argument.slots for argument in self._argv):
            problem = "Windows hands the arguments of a batch file to a shell, which would run a prompt as commands"
            raise settings.error("cmd", problem, "read the prompt from standard input, and pass the rest in `env`")

    async def ask(self, slots: Slots, session: dict[str, Any]) -> BotAnswer:
        with tempfile.TemporaryDirectory(prefix="llm-canary-", ignore_cleanup_errors=True) as folder:
            trace_file, context_file = Path(folder, "trace.jsonl"), Path(folder, "context.json")
            done = await self._run(slots, trace_file, context_file)
            if done.exit_code:
                raise _failure(done, self._folder_hint())
            trace, context = _handed_back(trace_file, TRACE_NAME), _context(context_file)
            return BotAnswer(_reply(done), latency_ms=done.latency_ms, trace=trace, context=context)

    async def _run(self, slots: Slots, trace_file: Path, context_file: Path) -> Finished:
        argv = [part.text(slots) if part.slots else local_spelling(part.text(), self._cwd) for part in self._argv]
        # The pipes carry UTF-8, where a bot in Python would expect the system's code page.
        env = {**os.environ, "PYTHONIOENCODING": "utf-8"}
        env |= {name: value.text(slots) for name, value in self._env.items()}
        env[TRACE_VARIABLE], env[CONTEXT_VARIABLE] = str(trace_file), str(context_file)
        stdin = b"" if self._prompt_in_argv else slots["prompt"].encode(errors="replace")
        try:
            return await run_process(argv, stdin, self._cwd, env, self.timeout, trace_file)
        except (OSError, ValueError) as error:
            hint = "check `cmd`: it runs without a shell, in the working directory unless `cwd` is set"
            hint = self._folder_hint() or hint
            if isinstance(error, ValueError) or error.errno == errno.E2BIG:
                hint = "this text cannot be an argument: leave {prompt} out of `cmd`, and read standard input"
            cause = getattr(error, "strerror", None) or error
            raise UnavailableError(f"cannot start {excerpt(argv[0])!r}: {cause}", hint=hint) from None

    def _folder_hint(self) -> str | None:
        """Other paths in a suite start from its folder, so people expect these to."""
        for argument in () if self._cwd else self._argv:
            path = local_spelling(argument.text().rpartition("=")[2], self._suite_folder)
            if os.path.isfile(self._suite_folder / path) and not os.path.exists(path):
                return (
                    f"{excerpt(path)} is beside the suite, but the command runs in the working directory: "
                    "add `cwd: .` to the provider's options"
                )
        return None


def _arguments(settings: Settings) -> list[Any]:
    written = settings.spec.options.get("cmd")
    try:
        arguments = _split(written) if isinstance(written, str) else settings.tree("cmd")
    except ValueError as error:
        message = f"`cmd` cannot be split into arguments: {str(error).lower()}"
        raise settings.error("cmd", message, "close each quote, or write `cmd` as a list") from None
    if not arguments:
        raise settings.error("cmd", "the command provider needs `cmd`", "write the command, such as python bot.py")
    return list(arguments)


def _split(command: str) -> list[str]:
    """Splits as a shell would, keeping each `${NAME:-a default}` whole."""
    if "\uffff" in command:
        raise ValueError("it holds U+FFFF, which is no character")
    references: list[str] = []

    def hide(match: re.Match[str]) -> str:
        references.append(match[0])
        return f"\uffff{len(references) - 1}\uffff"

    words = split_command(REFERENCE.sub(hide, command))
    return [_HIDDEN_REFERENCE.sub(lambda match: references[int(match[1])], word) for word in words]


def _template(settings: Settings, option: str, value: Any) -> Template:
    template: Template = value if isinstance(value, Template) else settings.parse(option, as_text(value))
    return template


def _failure(done: Finished, hint: str | None) -> UnavailableError:
    how = f"was killed by signal {-done.exit_code}" if done.exit_code < 0 else f"exited with code {done.exit_code}"
    said = last_words(done.stderr) or last_words(done.stdout)
    return UnavailableError(f"the command {how}{said}", hint=hint or "run the command by hand with this prompt")


def _reply(done: Finished) -> str:
    try:
        return decode_text(done.stdout, "").strip()
    except InputError:
        raise UnavailableError(
            f"the command's output is not UTF-8 text: {excerpt(done.stdout.decode(errors='replace'), 80)!r}",
            hint="have it print UTF-8",
        ) from None


def _handed_back(file: Path, name: str) -> bytes | None:
    try:
        return read_bytes(file, MAX_REPLY_BYTES) if file.is_file() else None
    except InputError as error:
        raise UnavailableError(f"{name}: {error.diagnostics[0].message}", hint="have the bot log less") from None


def _context(file: Path) -> Any:
    """JSON, JSON Lines with a passage on each, or plain text."""
    if (data := _handed_back(file, "the bot's context")) is None:
        return None
    try:
        text = decode_text(data, "").strip()
    except InputError:
        raise UnavailableError("the bot's context is not UTF-8 text", hint="have the bot write UTF-8") from None
    if isinstance(whole := parse_json(text), list | str):
        return whole
    passages = [whole] if whole is not MISSING else [parse_json(line) for line in text.split("\n") if line.strip()]
    return text if MISSING in passages else passages
