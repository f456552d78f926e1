"""What a baseline holds, and its JSON form (schemas/baseline.schema.json)."""

import json
from collections.abc import Collection, Sequence
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from canary.diagnostics import InputError, Place, UnavailableError
from canary.results.run import Sample, ToolCall
from canary.results.stored import decode_json, encode_json
from canary.support.redaction import WITHHELD

BASELINE_VERSION = 1
DEFAULT_SUITE_NAME = "canary"

Cost = Annotated[float, Meta(ge=0, le=1e12)]
Count = Annotated[int, Meta(ge=0)]

_RESTORE = "restore it from version control, or delete it and run `llm-canary record` again"


class _Stored(Struct, kw_only=True, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Refuses unknown keys, which would be ignored by the comparison and lost at the next `record`."""


class RecordedSample(_Stored, kw_only=True, frozen=True):
    earlier_replies: list[str] = []
    text: str
    tool_calls: list[ToolCall] | None = None
    cost_usd: Cost | None = None
    input_tokens: Count | None = None
    output_tokens: Count | None = None

    @property
    def replies(self) -> list[str]:
        return [*self.earlier_replies, self.text]


class RecordedCase(_Stored, kw_only=True, frozen=True):
    imported: bool = False
    """Read from a 0.4 baseline, whose costs came from another price table."""
    samples: Annotated[list[RecordedSample], Meta(min_length=1)]


class RecordedSuite(_Stored, kw_only=True, frozen=True):
    name: str
    file: str | None = None
    """Tells apart suites of one name. None for a suite posted to the server or read from a 0.4 baseline."""
    cases: dict[str, RecordedCase]


class Baseline(_Stored, kw_only=True, frozen=True):
    format_version: Annotated[int, Meta(ge=1)]
    suites: list[RecordedSuite]

    @property
    def case_count(self) -> int:
        return sum(len(suite.cases) for suite in self.suites)

    def find(
        self, name: str, file: str | None, keys: Collection[str], taken: Collection[str] = ()
    ) -> RecordedSuite | None:
        """The recording to compare a suite with: its own, else the best match of the same name.

        Failing that, one with no file is used, since 0.4 compared cases whatever their suite was called. `taken` holds
        the files of other suites that still exist.
        """

        def likeness(suite: RecordedSuite) -> tuple[int, ...]:
            shared = sum(key in suite.cases for key in keys)
            return suite.name == name, suite.file == file, shared > 0, suite.file not in taken, shared

        return max((suite for suite in self.suites if suite.name == name or not suite.file), key=likeness, default=None)


EMPTY = Baseline(format_version=BASELINE_VERSION, suites=[])


def is_answered(sample: Sample) -> bool:
    """Whether the bot gave a complete answer. It has, if the only error is in evaluating an assertion."""
    if not sample.error or sample.not_compared:
        return True
    return any(each.message == sample.error for each in sample.assertions)


def withheld(sample: Sample) -> UnavailableError | None:
    """The error for an answer that was masked whole. Two such answers would wrongly compare as equal."""
    if any(WITHHELD in text for text in (sample.output, *sample.replies, repr(sample.tool_calls))):
        hint = "simplify the suite's `redact` patterns; nested repeats such as (a+)+ are the usual cause"
        return UnavailableError("a `redact` pattern took too long on this answer, so all of it was masked", hint=hint)
    return None


def recorded_sample(sample: Sample) -> RecordedSample:
    # Round-trip through JSON, so that the calls equal those read back from the file.
    calls = msgspec.convert(decode_json(encode_json(sample.tool_calls)), list[ToolCall] | None)
    return RecordedSample(
        earlier_replies=sample.replies[:-1],
        text=sample.output,
        tool_calls=calls,
        cost_usd=None if sample.cost_usd is None else round(float(sample.cost_usd), 12),
        input_tokens=sample.input_tokens,
        output_tokens=sample.output_tokens,
    )


def recorded_case(answers: Sequence[Sample]) -> RecordedCase:
    """Sorts the samples, so that the baseline does not depend on the order in which they arrived."""
    samples = map(recorded_sample, answers)
    return RecordedCase(samples=sorted(samples, key=lambda sample: (sample.replies, repr(sample))))


def encode_baseline(baseline: Baseline) -> bytes:
    data = msgspec.to_builtins(baseline)
    suites = sorted(data["suites"], key=lambda suite: (suite["name"], suite.get("file", "")))
    data["suites"] = [suite | {"cases": dict(sorted(suite["cases"].items()))} for suite in suites]
    for suite in suites:
        for case in suite["cases"].values():
            for call in (call for sample in case["samples"] for call in sample.get("tool_calls", ())):
                call["args"] = json.loads(json.dumps(call["args"], sort_keys=True))
    return (json.dumps(data, ensure_ascii=False, indent=2) + "\n").encode("utf-8", "backslashreplace")


def decode_baseline(text: str, name: str) -> Baseline:
    if not text.strip():
        raise InputError("this baseline is empty", Place(name), _RESTORE)
    try:
        return baseline_from_data(json.loads(text, object_pairs_hook=_without_doubles), name)
    except json.JSONDecodeError as error:
        if "\n<<<<<<< " in text:
            line = text.count("\n", 0, text.index("\n<<<<<<< ")) + 2
            hint = "keep either side, then run `llm-canary record` again"
            raise InputError("this baseline has an unresolved merge conflict", Place(name, line), hint) from None
        place = Place(name, error.lineno, error.colno)
        raise InputError(f"this baseline is not valid JSON: {error.msg}", place, _RESTORE) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"this baseline is damaged: {error}", Place(name), _RESTORE) from None


def baseline_from_data(data: Any, name: str) -> Baseline:
    fields = data if isinstance(data, dict) else {}
    version = fields.get("format_version")
    if type(version) is int and version > BASELINE_VERSION:
        raise InputError(
            f"this baseline has format {version}, and this llm-canary reads up to {BASELINE_VERSION}",
            Place(name),
            "upgrade llm-canary to the version that recorded it",
        )
    if "suites" not in fields and not isinstance(fields.get("cases"), dict):
        raise InputError("this is not a baseline", Place(name), "name the file that `llm-canary record` wrote")
    try:
        baseline = msgspec.convert(data, Baseline) if "suites" in fields or version else _from_0_4(data)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"this baseline is damaged: {error}", Place(name), _RESTORE) from None
    if len({(suite.name, suite.file) for suite in baseline.suites}) < len(baseline.suites):
        raise InputError("this baseline holds one suite twice", Place(name), _RESTORE)
    return baseline


def _without_doubles(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key '{key}' stands twice")
        mapping[key] = value
    return mapping


class _OldCase(Struct):
    text: str
    cost_usd: Cost | None = None


class _OldBaseline(Struct):
    cases: dict[str, _OldCase]
    suite: str = DEFAULT_SUITE_NAME


def _from_0_4(data: Any) -> Baseline:
    old = msgspec.convert(data, _OldBaseline)
    cases = {
        key: RecordedCase(imported=True, samples=[RecordedSample(text=case.text, cost_usd=case.cost_usd)])
        for key, case in old.cases.items()
    }
    return Baseline(format_version=BASELINE_VERSION, suites=[RecordedSuite(name=old.suite, cases=cases)])
