"""A fixed set of workers for each provider."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from time import monotonic
from typing import TypeVar

MAX_BUSY_SECONDS = 0.002

Item = TypeVar("Item")
Answer = TypeVar("Answer")


async def work_through(
    items: Iterable[Item],
    slots: int,
    ask: Callable[[Item], Awaitable[Answer]],
    check: Callable[[Item, Answer], Awaitable[None]],
) -> None:
    """Asks in order, `slots` at once, and checks each answer without holding a slot.

    One slot means a bot that may hold state, so there each check ends before the next question.
    """
    waiting = deque(items)
    free = asyncio.Semaphore(slots)

    async def work() -> None:
        paused_at = monotonic()
        while True:
            async with free:
                if not waiting:
                    return
                item = waiting.popleft()
                answer = await ask(item)
            await check(item, answer)
            # A provider that never waits would otherwise keep Ctrl-C and time limits from being heard.
            if monotonic() - paused_at > MAX_BUSY_SECONDS:
                await asyncio.sleep(0)
                paused_at = monotonic()

    async with asyncio.TaskGroup() as workers:
        for _ in range(min(len(waiting), 1 if slots == 1 else 2 * slots)):
            workers.create_task(work())
