"""A world that makes nodes at tick after tick is refused long before they fill memory."""

from collections import deque

from vrmltool.loading import World

SHARE_OF_LIMIT = 1 / 5  # a world that has made fewer since load may well stop by itself
SPURTS = 16  # the pace is taken over so many moments that made nodes, so that one burst is no pace


class Growth:
    def __init__(self, world: World) -> None:
        self._world = world
        self._at_load = world.loader.expander.copies
        self._spurts: deque[tuple[int, int]] = deque(maxlen=SPURTS)  # a moment, and the copies by its end

    def check(self, now: int, end: int) -> None:
        """After each moment. Raises WorldError if the run, at its latest pace, would pass the limit before `end`."""
        loader, spurts = self._world.loader, self._spurts
        copies = loader.expander.copies
        if copies == (spurts[-1][1] if spurts else self._at_load):
            return
        spurts.append((now, copies))
        if len(spurts) == SPURTS and copies - self._at_load > SHARE_OF_LIMIT * loader.limits.copies:
            since, earlier = spurts[0]
            foreseen = copies + (copies - earlier) * (end - now) / max(now - since, 1)
            what = "the number of nodes that events will make, at this pace,"
            loader.limits.check("copies", foreseen, self._world.source.place(), what)
