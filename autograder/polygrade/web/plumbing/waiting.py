"""Wait, but not for ever."""

import asyncio
from collections.abc import Awaitable


async def ends_within(seconds: float | None, waiting: Awaitable[object]) -> bool:
    try:
        async with asyncio.timeout(seconds):
            await waiting
    except TimeoutError:
        return False
    return True
