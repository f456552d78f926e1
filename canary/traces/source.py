"""The bytes of a log as chunks of UTF-8, however it was packed and encoded."""

import codecs
import importlib
import io
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO

from canary.diagnostics import InputError, Place, UnreadableFileError
from canary.support.files import encoding_error, sniff_encoding
from canary.traces.limits import (
    MAX_PACKING_RATIO,
    UNPACKED_ALLOWANCE_BYTES,
)

CHUNK_BYTES = 2**18

PACKINGS = {
    ".gz": (b"\x1f\x8b", "gzip"),
    ".zst": (b"\x28\xb5\x2f\xfd", "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"),
    ".xz": (b"\xfd7zXZ", "lzma"),
    ".bz2": (b"BZh", "bz2"),
}
"""By suffix: how such a file starts, and the module that opens it."""
ZIP_MARK = b"PK\x03\x04"


def read_chunks(file: BinaryIO, name: str, progress: Callable[[int], None] | None) -> Iterator[bytes]:
    head, chunks = _peek(_raw(file, progress))
    if module := next((module for mark, module in PACKINGS.values() if head.startswith(mark)), None):
        head, chunks = _peek(_unpacked(chunks, module, name))
    if head.startswith(ZIP_MARK) or head[257:263] in (b"ustar\0", b"ustar "):
        hint = "unpack it; Inspect's .eval files become JSON with `inspect log dump`"
        raise UnreadableFileError("this is a zip or tar archive", Place(name), hint)
    if (encoding := sniff_encoding(head)) != "utf-8-sig":
        head, chunks = _peek(_recoded(chunks, encoding, name))
    if b"\0" in head[:400]:
        raise encoding_error(head, Place(name))
    if b"\r" in head[:-1] and b"\n" not in head:
        chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)
    yield next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    yield from chunks


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    head = b""
    while len(head) < CHUNK_BYTES and (chunk := next(chunks, None)) is not None:
        head += chunk
    return head, chain([head], chunks)


def _raw(file: BinaryIO, progress: Callable[[int], None] | None) -> Iterator[bytes]:
    done = 0
    while chunk := file.read(CHUNK_BYTES):
        done += len(chunk)
        if progress:
            progress(done)
        yield chunk


class _Chunks(io.RawIOBase):
    """Chunks as a file, which counts the bytes taken from it."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")
        self.taken = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        self.taken += size
        return size


def _unpacked(chunks: Iterator[bytes], module: str, name: str) -> Iterator[bytes]:
    packed, size = _Chunks(chunks), 0
    with importlib.import_module(module).open(packed) as file:
        while True:
            try:
                chunk = file.read(CHUNK_BYTES)
            except Exception as error:  # Each module has errors of its own.
                fault = "cut off" if isinstance(error, EOFError) else "damaged"
                hint = "copy or pack it again"
                raise UnreadableFileError(f"this compressed file is {fault}", Place(name), hint) from None
            if not chunk:
                return
            if (size := size + len(chunk)) > max(UNPACKED_ALLOWANCE_BYTES, packed.taken * MAX_PACKING_RATIO):
                message = f"this file unpacks to more than the limit of {MAX_PACKING_RATIO} times its size"
                raise InputError(message, Place(name), "if it is a real log, unpack it first")
            yield chunk


def _recoded(chunks: Iterable[bytes], encoding: str, name: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(chunks, encoding):
            yield text.encode()
    except UnicodeError:
        raise UnreadableFileError(
            f"this file starts as {encoding.upper()}, but does not go on that way",
            Place(name),
            "save all of it with the encoding UTF-8",
        ) from None
