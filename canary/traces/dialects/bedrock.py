"""Amazon Bedrock's Converse API, which Strands writes too: a block has one key, and no type."""

from typing import Any

from canary.traces.events import Message, call, result
from canary.traces.failure import logged_error
from canary.traces.format import Dialect
from canary.traces.nodes import Node, first_of


def read_block(block: Node, kind: str) -> Message | None:
    if (used := block.value.get("toolUse")) is not None:
        return [call(block, first_of(used, ("name",)), first_of(used, ("input",)), first_of(used, ("toolUseId",)))]
    if (given := block.value.get("toolResult")) is not None:
        content = plain_content(first_of(given, ("content",)))
        return [result(block, first_of(given, ("toolUseId",)), content, logged_error(given))]
    return None


def plain_content(blocks: Any) -> Any:
    if not isinstance(blocks, list) or not blocks:
        return blocks
    if all(isinstance(first_of(block, ("text",)), str) for block in blocks):
        return "\n".join(block["text"] for block in blocks)
    return blocks[0]["json"] if len(blocks) == 1 and first_of(blocks[0], ("json",)) is not None else blocks


DIALECT = Dialect("bedrock", read_block=read_block)
