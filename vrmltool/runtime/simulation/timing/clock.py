"""Keeps the time since load exactly, and makes the timestamps that a world sees."""

SECOND = 1_000_000_000  # The clock counts whole nanoseconds.
MICROSECOND = 1_000
MILLISECOND = 1_000_000
FAR = 1e40  # Times are clamped to this many seconds, so that their sums stay finite.


def nanoseconds(seconds: float) -> int:
    return round(max(-FAR, min(seconds, FAR)) * SECOND)


def _to_the_microsecond(seconds: float) -> int:
    """Convert to nanoseconds, rounded to microseconds. A timestamp is near 1e9, so its later digits are noise."""
    return round(max(-FAR, min(seconds, FAR)) * 1e6) * MICROSECOND


class Clock:
    """`now` is the current moment. Cascades of one moment share it, while their timestamps lie a microsecond apart."""

    def __init__(self, epoch: float, step: float, start: int = 0) -> None:
        self.epoch = epoch
        self.step = step
        self.start = self.now = start  # A visitor who comes late loads the world late.
        self.timestamp = self.absolute(start)

    def absolute(self, moment: int) -> float:
        return self.epoch + moment / SECOND

    def moment_of(self, time: float) -> int:
        """Convert an SFTime to a moment. A time that was computed from this cascade's timestamp counts from now."""
        since_load = _to_the_microsecond(time - self.epoch)
        if since_load % MILLISECOND == 0 and time != self.timestamp:
            return since_load
        return self.now + _to_the_microsecond(time - self.timestamp)

    def is_long_ago(self, time: float) -> bool:
        """Whether a time was written with no real date in mind, as `startTime 0` is."""
        return time < self.epoch / 2

    def tick_after(self, moment: int) -> int:
        number = int(moment / SECOND / self.step)
        tick = nanoseconds(number * self.step)
        while tick <= moment:
            number += 1
            tick = nanoseconds(number * self.step)
        return tick
