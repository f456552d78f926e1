"""Waivers, which excuse one rule on one trace, with a reason and an expiry date."""

from collections.abc import Collection
from datetime import date
from pathlib import Path

from msgspec import Struct

from canary.diagnostics import Place, Problems, nearest
from canary.documents.schema import check_schema
from canary.documents.yaml_document import Document, load_document
from canary.wording import phrase


class Waiver(Struct, frozen=True):
    rule: str
    trace: str
    source: str | None
    reason: str
    expires: date
    place: Place


def load_waivers(path: Path, rule_labels: Collection[str]) -> list[Waiver]:
    return read_waivers(load_document(path), rule_labels)


def read_waivers(document: Document, rule_labels: Collection[str] | None = None) -> list[Waiver]:
    """With `rule_labels`, a waiver for any other rule is an error."""
    problems = Problems()
    problems.add(*check_schema(document, "waivers"))
    problems.raise_errors()
    waivers = []
    for position, item in enumerate(document.data["waivers"]):
        path = ("waivers", position)
        if rule_labels is not None and item["rule"] not in rule_labels:
            close = nearest(item["rule"], rule_labels, 0.6)
            unknown = phrase("policy.waived_rule", rule=item["rule"])
            hint = phrase("common.did_you_mean", close=f"`{close}`") if close else None
            problems.error(unknown, document.place((*path, "rule")), hint)
        try:
            expires = date(*map(int, item["expires"].replace("/", "-").split("-")))
        except (ValueError, TypeError, OverflowError):
            expires = date.min
        if expires.year < 1000:
            problems.error(phrase("policy.waiver_date"), document.place((*path, "expires")))
        source = item.get("source")
        waivers.append(Waiver(item["rule"], item["trace"], source, item["reason"], expires, document.place(path)))
    problems.raise_errors()
    return waivers
