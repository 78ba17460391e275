"""Running many coroutines, a few at a time, and work on a thread that must not be left behind."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable


async def for_each[T](items: Iterable[T], work: Callable[[T], Awaitable[object]], *, at_once: int) -> None:
    """Works through the items in order. If one fails, the others are cancelled."""
    remaining = iter(items)

    async def take_turns() -> None:
        for item in remaining:
            await work(item)

    async with asyncio.TaskGroup() as tasks:
        for _ in range(at_once):
            tasks.create_task(take_turns())


async def to_completion[**P, T](work: Callable[P, T], *args: P.args, **kw: P.kwargs) -> T:
    """As `asyncio.to_thread`, but a caller that is cancelled waits, so that it can clear up after the thread."""
    thread = asyncio.ensure_future(asyncio.to_thread(work, *args, **kw))
    try:
        return await asyncio.shield(thread)
    finally:
        await asyncio.wait([thread])
