"""The room's limits of size and rate. A full room behind one address stays well below them."""

from collections import Counter
from collections.abc import Hashable

PARTICIPANTS = 1_000
NAME_CHARACTERS = 40
BODY_BYTES = 32 * 1024
BODY_SECONDS = 10
REPORTS_PER_REQUEST = 100
# Those who have joined are counted one by one, so a runaway loop slows nobody else.
PARTICIPANT_REQUESTS_PER_MINUTE = 1_200
ADDRESS_REQUESTS_PER_MINUTE = 20_000


class Throttle:
    """Counts each caller's requests in the current minute."""

    def __init__(self) -> None:
        self._minute = 0
        self._requests: Counter[Hashable] = Counter()

    def count(self, caller: Hashable, now: float) -> int:
        if (minute := int(now // 60)) != self._minute:
            self._minute = minute
            self._requests.clear()
        self._requests[caller] += 1
        return self._requests[caller]
