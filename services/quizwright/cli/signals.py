"""Stopping in good order. A container's first process ignores any signal that it has no handler for."""

import asyncio
import signal
from collections.abc import Awaitable

STOPPED = 130
"""The exit status of a command that was stopped before it had finished."""


async def stoppable[T](command: Awaitable[T]) -> T:
    """Turns SIGTERM and Ctrl-C into a cancellation."""
    task = asyncio.ensure_future(command)
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    return await task
