"""Which format some records are in: that of the surest claim, whatever the order in which the formats are listed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from canary.traces.dialects import NAMED_DIALECTS
from canary.traces.format import Claim, Format
from canary.traces.formats import FORMATS, native_log
from canary.traces.log import Log
from canary.traces.messages import is_item, is_marked
from canary.traces.nodes import Node
from canary.traces.records import conversation_in

SAMPLE_SIZE = 200
FORMAT_NAMES = (FORMATS[0].name, *NAMED_DIALECTS, *(format.name for format in FORMATS[1:]))

_MAX_SEARCH_DEPTH = 6
_KEYS = frozenset().union(*(format.keys for format in FORMATS))


def take_sample(nodes: Iterator[Node]) -> list[Node]:
    """The first values. One record says enough, and many might fill the memory."""
    sample = []
    for node in islice(nodes, SAMPLE_SIZE):
        sample.append(node)
        if node.get("type") is None and (whole_format(node) or is_record(node)):
            break
    return sample


def format_of_run(sample: Sequence[Node], log: Log) -> Format | None:
    """The format that reads all of the records that start with these. None where each stands for itself."""
    values = [value for node in sample if type(value := node.value) is dict and not _KEYS.isdisjoint(value)]
    if not values and log.options.format != "native":
        return None
    claims = Counter((claim, format) for value in values for claim, format in _claims(value))
    if log.options.format == "native":
        claims[Claim.POSSIBLE, native_log.FORMAT] += any(type(node.value) is dict for node in sample)
    ranked = sorted(((claim, count, format) for (claim, format), count in claims.items() if count), key=lambda c: c[:2])
    if not ranked:
        return None
    claim, count, format = ranked.pop()
    if claim == Claim.WHOLE or (claim < Claim.WHOLE and claim < _claim_of_chat(sample, log)):
        return None
    if rivals := [other for *rank, other in ranked if rank == [claim, count]]:
        format = next((one for one in (format, *rivals) if one.name == log.options.format), format)
        if format.name != log.options.format:
            names = " or ".join(sorted(one.name for one in (format, *rivals)))
            raise sample[0].error(f"this log may be in the format {names}", "name it with --format")
    return accepted(format, sample[0], log)


def whole_format(record: Node) -> Format | None:
    """The format of a record that can be read by itself."""
    found = [format for claim, format in _claims(record.value) if claim == Claim.WHOLE]
    if len(found) > 1:
        names = " and of ".join(sorted(format.name for format in found))
        raise record.error(f"this record has the marks of {names}", "export it again, or name its messages with --at")
    return found[0] if found else None


def accepted(format: Format, record: Node, log: Log) -> Format:
    """Refuses a format that is not the one that the user named."""
    named = log.options.format
    if named not in (None, format.name) and not (format.holds_messages and named in NAMED_DIALECTS):
        raise record.error(f"this is the format {format.name}, not {named}", "leave out --format")
    log.account.readers[format.name] = None
    return format


def is_step(value: Any) -> bool:
    """Whether a value is one of those that make up a conversation, in any format."""
    return is_item(value) or any(claim in (Claim.LIKELY, Claim.OWN) for claim, _ in _claims(value))


def is_record(node: Node) -> bool:
    """A response is an item of a conversation, unless its request stands in it too."""
    found = conversation_in(node, is_step)
    return found is not None and (bool(found.asked) or not is_item(node.value))


def leads_to_steps(node: Node, depth: int = 0) -> bool:
    """Whether the general search, having come `depth` levels down, would find anything here."""
    if depth >= _MAX_SEARCH_DEPTH or not isinstance(node.value, dict | list):
        return False
    if whole_format(node) or conversation_in(node, is_step):
        return True
    if isinstance(node.value, list) and any(map(is_step, node.value)):
        return True
    return any(leads_to_steps(child, depth + 1) for child in node.children())


def _claims(value: Any) -> list[tuple[Claim, Format]]:
    if type(value) is not dict or not (keys := _KEYS.intersection(value)):
        return []
    return [(claim, one) for one in FORMATS if not one.keys.isdisjoint(keys) and (claim := one.claims(value))]


def _claim_of_chat(sample: Sequence[Node], log: Log) -> Claim:
    """That of plain messages and of the records that wrap them, which belong to no format."""
    objects = [node for node in sample if type(node.value) is dict]
    if log.options.format != "native":
        if any(is_marked(node.value) for node in objects):
            return Claim.MARKED
        if any(is_item(node.value) and node.get("tool") is None for node in objects):
            return Claim.SHARED
    return Claim.SHARED if any(map(is_record, objects)) or all(map(_is_cover, objects)) else Claim.NONE


def _is_cover(node: Node) -> bool:
    """Whether a value is only what an export puts around its lists."""
    return any(isinstance(child.value, list) and leads_to_steps(child) for child in node.children())
