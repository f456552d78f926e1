"""Reading text as people save it, and writing without ever leaving half a file."""

import codecs
import json
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from canary.diagnostics import InputError, Place, UnreadableFileError, nearest
from canary.wording import Phrase, phrase

MAX_TEXT_BYTES = 64 * 2**20

_outputs: ContextVar[frozenset[str]] = ContextVar("outputs", default=frozenset())

# Kana, or two common kanji together. Western text in an older encoding gives neither by chance.
_SHIFT_JIS_TEXT = rb"\x82[\x9f-\xf1]|\x83[\x40-\x96]|(?:[\x88-\x98][\x40-\xfc]){2}"


def sniff_encoding(head: bytes) -> str:
    """The Unicode codec of a file that starts with `head`. It drops the byte order mark."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return json.detect_encoding(head)
    # Without a mark, `json` needs the first character to be ASCII, which in Japanese text it often is not.
    even, odd = head[:400:2].count(0), head[1:400:2].count(0)
    if max(even, odd) > len(head[:400]) / 8 and min(even, odd) < max(even, odd) / 4:
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8-sig"


def encoding_error(data: bytes, place: Place) -> UnreadableFileError:
    """Says what `data`, which is not Unicode text, seems to be instead."""
    problem = phrase("file.not_text") if b"\0" in data else phrase("file.encoding", encoding=_legacy_encoding(data))
    return UnreadableFileError(problem, place)


def _legacy_encoding(data: bytes) -> str | Phrase:
    for codec, name in (("euc_jp", "EUC-JP"), ("cp932", "Shift_JIS")):
        with suppress(UnicodeDecodeError):
            if any("ぁ" <= character <= "ヿ" for character in data.decode(codec)):
                return name
    return phrase("file.older_encoding")


def decode_text(data: bytes, file: str, *, or_shift_jis: bool = False) -> str:
    """Unicode text with `\\n` line ends. `or_shift_jis` is for tables, which Japanese Excel saves that way.

    Encoding detectors lose or misread short and mostly English texts. tests/support/test_files.py has the cases.
    """
    try:
        text = data.decode(sniff_encoding(data))
    except UnicodeDecodeError as error:
        if not (or_shift_jis and (text := _as_shift_jis(data))):
            raise encoding_error(data, Place(file, data.count(b"\n", 0, error.start) + 1)) from None
    if "\0" in text:
        raise encoding_error(data, Place(file))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _as_shift_jis(data: bytes) -> str:
    """Empty if it is not. Damaged UTF-8 can happen to decode as Shift_JIS too."""
    if re.search(_SHIFT_JIS_TEXT, data) and not re.search("[ぁ-ヿ]{2}", data.decode("utf-8", "replace")):
        with suppress(UnicodeDecodeError):
            return data.decode("cp932")
    return ""


def decode_loosely(data: bytes) -> str:
    """For a look at what may not be text."""
    return data.decode(sniff_encoding(data), "replace")


def unreadable(path: Path, error: OSError | ValueError) -> UnreadableFileError:
    place = Place(str(path))
    if isinstance(error, FileNotFoundError):
        if "\u3000" in str(path) and os.path.exists(str(path).partition("\u3000")[0]):
            return UnreadableFileError(phrase("file.missing"), place, phrase("file.joined_names"))
        close = None
        with suppress(OSError):
            close = nearest(path.name, os.listdir(path.parent))
        hint = phrase("common.did_you_mean", close=path.with_name(close)) if close else None
        return UnreadableFileError(phrase("file.missing"), place, hint)
    if isinstance(error, IsADirectoryError):
        return UnreadableFileError(phrase("file.is_a_folder"), place)
    cause = getattr(error, "strerror", None) or error
    return UnreadableFileError(phrase("file.unreadable", reason=cause), place)


@contextmanager
def reserved_for_output(paths: Iterable[Path]) -> Iterator[None]:
    """Refuses to read these files meanwhile: one that turns out to be an input must not be overwritten."""
    token = _outputs.set(frozenset(map(os.path.realpath, paths)))
    try:
        yield
    finally:
        _outputs.reset(token)


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    if _outputs.get() and os.path.isfile(path) and os.path.realpath(path) in _outputs.get():
        raise InputError(phrase("file.is_an_input"), Place(str(path)))
    chunks, size = [], 0
    try:
        with path.open("rb") as file:
            while size <= limit and (chunk := file.read(2**20)):
                chunks.append(chunk)
                size += len(chunk)
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from None
    if size > limit:
        raise UnreadableFileError(phrase("file.too_large", limit=limit // 2**20), Place(str(path)))
    return b"".join(chunks)


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    return decode_text(read_bytes(path, limit), str(path))


def write_atomically(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Replaces the file in one step, making its folder if need be. `private` keeps other users out."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():
            # A device or pipe, such as /dev/stdout, must not be replaced.
            path.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data, private)
    except OSError as error:
        raise InputError(phrase("file.unwritable", reason=error.strerror), Place(str(path))) from None


def _replace(target: Path, data: bytes, private: bool) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not private and target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def make_ignored_folder(folder: Path) -> None:
    """Each folder keeps itself out of git, so that the baseline beside them can be committed. Raises OSError."""
    folder.mkdir(parents=True, exist_ok=True)
    ignore = folder / ".gitignore"
    if not ignore.exists():
        ignore.write_text("*\n", encoding="utf-8")
