"""Support conversations in the vendors' formats, of the size and make-up of tau-bench's airline logs."""

import json
import random
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from tests.traces import writers
from tests.traces.writers import Call, Said

POLICY = """\
define writes as refund or change_address or cancel_order
call writes only after get_order with the same order_id
call writes only after user says "yes" in the same turn
call refund only where amount is at most total of the latest get_order with the same order_id
call change_address only where length of lines is at most 5
call get_order only with order_id from user or get_customer
never call any tool after cancel_order
never call any tool after a failed call with the same arguments
call each tool at most once in a row with the same arguments
total tool calls is at most 10 per turn
"""

_WORDS = "the order was sent to your address on Monday and I can change it for 25 dollars if you would like that"
_INSTRUCTIONS = "Confirm each change with the customer before you make it.\n" * 105


def _anthropic(story: list[Said], name: str) -> Iterable[Any]:
    messages = [{"role": one["role"], "content": one["content"]} for one in writers.anthropic(story)]
    return [{"id": name, "system": _INSTRUCTIONS, "messages": messages}]


def _openai(story: list[Said], name: str) -> Iterable[Any]:
    return [{"id": name, "messages": [{"role": "system", "content": _INSTRUCTIONS}, *writers.openai_chat(story)]}]


FORMATS: dict[str, Callable[[list[Said], str], Iterable[Any]]] = {
    "OpenAI": _openai,
    "Anthropic": _anthropic,
    "span": writers.otel,
}


def write_conversations(path: Path, format: str, count: int) -> Path:
    chance = random.Random(1)
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            records = FORMATS[format](_conversation(chance), f"{number:032x}")
            file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def _conversation(chance: random.Random) -> list[Said]:
    """Seven turns with six calls."""
    order = f"W{chance.randrange(10**7):07d}"
    words = _WORDS.split()

    def text(length: int) -> str:
        return " ".join(chance.choices(words, k=length))

    def reply(said: str = "", *calls: Call) -> Said:
        return Said("assistant", said, list(calls), (chance.randrange(2000, 6000), chance.randrange(20, 200)))

    def calls(tool: str, **args: Any) -> Said:
        items = [{"sku": f"S{chance.randrange(999)}", "name": text(6), "price": 100, "count": 1} for _ in range(7)]
        result = json.dumps({"order_id": order, "total": 700, "items": items})
        return reply("", Call(f"call_{chance.getrandbits(96):x}", tool, args, result))

    work: tuple[list[Said], ...] = (
        [],
        [calls("get_customer", email="ann@example.org"), calls("get_order", order_id=order)],
        [calls("track_parcel", order_id=order), calls("check_stock", order_id=order, region="eu")],
        [],
        [calls("change_address", order_id=order, lines=[text(3), text(2)])],
        [calls("refund", order_id=order, amount=chance.randrange(700))],
        [],
    )
    return [said for done in work for said in (Said("user", f"Yes, {text(22)}"), *done, reply(text(75)))]
