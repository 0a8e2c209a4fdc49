"""How much may pass through a room. The server keeps to these limits, and the pages read them from rooms.json."""

import asyncio
import time
from typing import NamedTuple
from weakref import WeakValueDictionary

from vrmltool.runtime import room


class Rate(NamedTuple):
    per_second: float
    burst: float


VISITOR_MESSAGES = Rate(100, 500)
VISITOR_BYTES = Rate(50_000, 500_000)
VISITOR_LINES = Rate(2, 20)  # A change of avatar counts too, as the others then load a file.
# A new connection brings a new visitor's allowance, so the room as a whole has one too.
ROOM_BYTES = Rate(100_000, 500_000)
ROOM_LINES = Rate(5, 40)
ROOM_JOINS = Rate(5, room.MOST_VISITORS)

LARGEST_MESSAGE = 32_768  # bytes
# This many bytes may wait for one visitor. A welcome and the room's whole burst fit in together.
LARGEST_BACKLOG = 2_000_000

PAGE_LIMITS = {
    "largestValue": room.LARGEST_VALUE,
    "largestNumber": room.LARGEST_NUMBER,
    "longestLine": room.LONGEST_CHAT,
    "longestEventName": room.LONGEST_KEY,
    "lastGesture": room.MOST_GESTURES,
    "mostKept": room.MOST_KEPT,
    "messagesPerSecond": VISITOR_MESSAGES.per_second,
    "bytesPerSecond": VISITOR_BYTES.per_second,
    "linesPerSecond": VISITOR_LINES.per_second,
    "secondsBeforePing": 4,
    "secondsOfSilence": 12,
}


class Allowance:
    """A token bucket. Whoever finds it empty waits, and the addresses that wait take turns."""

    def __init__(self, rate: Rate) -> None:
        self._rate = rate
        self._left = rate.burst
        self._counted_at = time.monotonic()
        self._turn = asyncio.Lock()
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def spend(self, amount: float = 1, address: str = "") -> None:
        # However many connections an address has, only one of them at a time waits for the turn.
        queue = self._queues.setdefault(address, asyncio.Lock())
        async with queue, self._turn:
            self._refill()
            if self._left < amount:
                await asyncio.sleep((amount - self._left) / self._rate.per_second)
                self._refill()
            self._left -= amount

    def _refill(self) -> None:
        now = time.monotonic()
        earned = (now - self._counted_at) * self._rate.per_second
        self._left = min(self._left + earned, self._rate.burst)
        self._counted_at = now
