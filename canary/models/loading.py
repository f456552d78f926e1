"""Loading each model once for the whole process, whichever thread asks."""

import os
import threading
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Generic, TypeVar

from canary.diagnostics import UnavailableError
from canary.models.catalogue import Defaults
from canary.models.store import FOLDER_VARIABLE, default_names, find_model, first_line

# A run must not wait for a dead hub once per case, and a server must not give up for ever.
RETRY_AFTER_SECONDS = 300

Model = TypeVar("Model")
_Key = tuple[str | None, ...]


class Loader(Generic[Model]):
    def __init__(self, build: Callable[[str, Path], Model], defaults: Defaults) -> None:
        self._build = build
        self._defaults = defaults
        self._lock = threading.Lock()
        self._loaded: dict[_Key, Model] = {}
        self._failed: dict[_Key, tuple[float, UnavailableError]] = {}

    def load(self, named: str | None, *, english: bool) -> Model:
        """The named model, else the first default that loads. If none does, raises the first one's UnavailableError."""
        errors = []
        for name in [named] if named else default_names(self._defaults, english=english):
            try:
                return self._load_once(name)
            except UnavailableError as error:
                errors.append(error)
        raise UnavailableError(errors[0].diagnostics)

    def _load_once(self, name: str) -> Model:
        key = (name, os.environ.get(FOLDER_VARIABLE), os.environ.get("HF_HUB_OFFLINE"))
        with self._lock:
            if key in self._failed and time.monotonic() < self._failed[key][0]:
                raise UnavailableError(self._failed[key][1].diagnostics)
            if key not in self._loaded:
                try:
                    self._loaded[key] = self._load(name)
                except UnavailableError as error:
                    self._failed[key] = (time.monotonic() + RETRY_AFTER_SECONDS, error)
                    raise
            return self._loaded[key]

    def _load(self, name: str) -> Model:
        if not find_spec("onnxruntime"):
            raise UnavailableError(
                f"the model {name} needs ONNX Runtime, which had no build for this Python when llm-canary was released",
                hint="try `pip install onnxruntime`, or install llm-canary with Python 3.13",
            )
        folder = find_model(name)
        try:
            return self._build(name, folder)
        except Exception as error:  # ONNX Runtime and the tokenizers raise plain Exceptions for a damaged file.
            raise UnavailableError(
                f"the model {name} cannot be used: {first_line(error)}",
                hint=f"if its files are damaged, delete {_download_folder(folder)} and fetch it again",
            ) from None


def _download_folder(folder: Path) -> Path:
    """In the hub's cache, a snapshot holds only links to the files."""
    return folder.parent.parent if folder.parent.name == "snapshots" else folder
