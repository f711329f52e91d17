"""Limits of rate."""

from collections import Counter
from collections.abc import Hashable

from aiohttp import web

from polygrade.web.plumbing.requests import Refusal


class Throttle:
    """Counts each caller's requests in the current minute."""

    def __init__(self) -> None:
        self._minute = 0
        self._requests: Counter[Hashable] = Counter()

    def admit(self, caller: Hashable, most: int, now: float) -> None:
        if (minute := int(now // 60)) != self._minute:
            self._minute = minute
            self._requests.clear()
        self._requests[caller] += 1
        if self._requests[caller] > most:
            raise Refusal(429, f"That is more than {most:,} requests in a minute. Wait a moment.")


THROTTLE = web.AppKey("throttle", Throttle)
