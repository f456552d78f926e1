"""Finding a model's files: in a folder, else in the hub's cache, else by downloading them once."""

import os
import re
import sys
from contextlib import suppress
from logging import ERROR
from pathlib import Path

from canary.diagnostics import UnavailableError
from canary.models.catalogue import KNOWN, Defaults

FOLDER_VARIABLE = "LLM_CANARY_MODELS"
WEIGHTS = ("onnx/model.onnx", "model.onnx")
SETTINGS = ("config.json", "tokenizer.json", "tokenizer_config.json")
POOLING = "1_Pooling/config.json"
HUB_TIMEOUT_SECONDS = 10

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def switch_telemetry_off() -> None:
    """The hub's client and ONNX Runtime read these when they are imported."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def weights_in(folder: Path) -> str | None:
    return next((file for file in WEIGHTS if os.path.isfile(folder / file)), None)


def find_model(name: str) -> Path:
    """The folder of a model, which `name` gives as `owner/name` or as a path."""
    switch_telemetry_off()
    if os.path.isdir(name):
        return _complete(name, Path(name))
    if not _HUB_NAME.fullmatch(name):
        raise UnavailableError(
            f"the model {name} is neither a folder nor a name on the hub", hint="write owner/name, or a folder's path"
        )
    if folder := _in_folder(name):
        return _complete(name, folder)
    # A copy from before the revisions were pinned still serves.
    return _cached(name, _revision(name)) or _cached(name, None) or _download(name)


def default_names(job: Defaults, *, english: bool) -> list[str]:
    """The models that can read a text, best suited first. One that the user put in the folder is their choice."""
    own = sorted((model.name for model in job.english), key=lambda name: not _in_folder(name)) if english else []
    return [*own, job.multilingual.name]


def _in_folder(name: str) -> Path | None:
    root = os.environ.get(FOLDER_VARIABLE)
    return folder if root and os.path.isdir(folder := Path(root, name).expanduser()) else None


def _revision(name: str) -> str | None:
    return KNOWN[name].revision if name in KNOWN else None


def _missing_files(folder: Path) -> list[str]:
    missing = [file for file in SETTINGS if not os.path.isfile(folder / file)]
    return missing if weights_in(folder) else [WEIGHTS[0], *missing]


def _complete(name: str, folder: Path) -> Path:
    if missing := _missing_files(folder):
        raise UnavailableError(
            f"the model {name} is incomplete: {folder} has no {', '.join(missing)}",
            hint="copy the missing files there",
        )
    return folder


def _cached(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(OSError, ValueError):
        config = try_to_load_from_cache(name, SETTINGS[0], revision=revision)
        if isinstance(config, str) and not _missing_files(folder := Path(config).parent):
            return folder
    return None


def _download(name: str) -> Path:
    if os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE"):
        hint = f"run `llm-canary models pull` without HF_HUB_OFFLINE where the hub can be reached, or {_by_hand(name)}"
        raise _not_here(name, "HF_HUB_OFFLINE forbids a download", hint)
    try:
        return _fetch(name)
    except LookupError:
        hint = f"check the name, or export the model to ONNX and {_by_hand(name)}"
        raise _not_here(name, "the hub offers no ONNX file under that name", hint) from None
    except Exception as error:  # The client raises its own errors, its HTTP library's and the system's.
        hint = f"check the network and HF_ENDPOINT, or {_by_hand(name)}"
        raise _not_here(name, f"its download failed: {first_line(error)}", hint) from None


def _fetch(name: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import logging

    logging.set_verbosity(ERROR)
    weights, size = _published_weights(name)
    licence = f", licence {KNOWN[name].licence}" if name in KNOWN else ""
    print(f"Downloading the model {name} ({size / 1e6:,.0f} MB{licence}). This happens once.", file=sys.stderr)
    extras = [] if name in KNOWN else [file for file in (POOLING, f"{weights}_data") if _size(name, file)]
    # The weights come last, so a model that has them is whole.
    paths = [
        hf_hub_download(name, file, revision=_revision(name), etag_timeout=HUB_TIMEOUT_SECONDS)
        for file in (*SETTINGS, *extras, weights)
    ]
    return Path(paths[0]).parent


def _published_weights(name: str) -> tuple[str, int]:
    for file in WEIGHTS:
        if size := _size(name, file):
            return file, size
    raise LookupError


def _size(name: str, file: str) -> int | None:
    """None if the hub does not offer the file. Unlike a download, this gives up on a dead network at once."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        return (
            get_hf_file_metadata(hf_hub_url(name, file, revision=_revision(name)), timeout=HUB_TIMEOUT_SECONDS).size
            or 1
        )
    except HfHubHTTPError as error:
        if error.response.status_code in (401, 403, 404):
            return None
        raise


def _by_hand(name: str) -> str:
    files = f"{', '.join((WEIGHTS[0], *SETTINGS[:-1]))} and {SETTINGS[-1]}"
    if root := os.environ.get(FOLDER_VARIABLE):
        return f"put {files} in {Path(root, name)}"
    return f"put {files} in FOLDER/{name}, and set {FOLDER_VARIABLE} to FOLDER"


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _not_here(name: str, reason: str, hint: str) -> UnavailableError:
    root = os.environ.get(FOLDER_VARIABLE)
    where = f"in {root} or in the cache" if root else "in the cache"
    return UnavailableError(f"the model {name} is not {where}, and {reason}", hint=hint)
