"""The JSON that the API takes and gives, where it is not a suite or a result."""

import json
import re
from collections import Counter
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from canary.diagnostics import Diagnostic, InputError, Place, nearest
from canary.results.stored import decode_json
from canary.server.origin import Origin
from canary.server.settings import MAX_BODY_BYTES, MAX_BODY_DEPTH
from canary.support.files import decode_text
from canary.support.redaction import excerpt
from canary.traces.limits import is_too_deep

BODY = "<body>"

B = TypeVar("B", bound=Struct)


def _published(name: str) -> Meta:
    return Meta(extra_json_schema={"$ref": f"#/components/schemas/{name}"})


class _Body(Struct, forbid_unknown_fields=True):
    pass


class CheckBody(_Body):
    suite: Annotated[Any, _published("Suite")]
    similarity_threshold: Annotated[float, Meta(ge=0, le=1)] | None = None
    cost_drift_ratio: Annotated[float, Meta(ge=0, le=1e9)] | None = None


class TraceBody(_Body):
    steps: Annotated[list[Any], Meta(description="Steps in the native format, or a log in any other that is read.")]
    policy: Annotated[Any, _published("Policy")]


class UploadBody(_Body):
    result: Annotated[Any, _published("Result")]
    origin: Origin = Origin()
    upload_id: Annotated[str, Meta(min_length=1, max_length=200, description="Each is stored once.")] | None = None


class VersionBody(_Body):
    baseline: Annotated[Any, _published("Baseline")]
    base_version: Annotated[int, Meta(ge=0, description="The version that was changed; 0 for a new baseline.")]
    note: Annotated[str, Meta(max_length=1000)] = ""
    origin: Origin = Origin()


class AcceptBody(_Body):
    key: Annotated[str, Meta(description="PROVIDER/CASE")] | None = None
    all: Annotated[bool, Meta(description="In place of `key`: every case that can be accepted.")] = False


class PackedSteps(_Body):
    trace: Annotated[int, Meta(ge=0, description="Its index in the result's `traces`.")]
    steps: Annotated[bytes, Meta(description="As `trace --server` packs them.")]


class StepsBody(_Body):
    traces: list[PackedSteps] = []
    policy: Annotated[str, Meta(max_length=MAX_BODY_BYTES, description="Its text, which must need no file.")] | None = (
        None
    )


class Refusal(Struct):
    detail: str
    diagnostics: list[Diagnostic]


def decode_body(body: bytes, shape: type[B]) -> B:
    fields = f"send a JSON object with the keys {', '.join(shape.__struct_fields__)}"
    try:
        text = decode_text(body, BODY)
        value = decode_json(text)
        # What only just fits Python's stack here would overflow it when it is read back.
        if is_too_deep(value, MAX_BODY_DEPTH):
            raise RecursionError
        if shape in (CheckBody, TraceBody):
            json.loads(text, object_pairs_hook=_refuse_repeated_keys)
        return msgspec.convert(value, shape)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not JSON: {error.msg}", Place(BODY, error.lineno, error.colno), fields) from None
    except RecursionError:
        raise InputError(f"this is nested deeper than {MAX_BODY_DEPTH} levels", Place(BODY), fields) from None
    except ValueError as error:
        unknown = re.search(r"unknown field `(.*)`$", str(error))
        close = unknown and nearest(unknown[1], shape.__struct_fields__)
        raise InputError(excerpt(str(error)), Place(BODY), f"did you mean {close!r}?" if close else fields) from None


def _refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> None:
    """The last would win, and the rules under the first would go unchecked."""
    if len(dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key `{excerpt(key)}` stands twice in one object", Place(BODY), "merge the two")
