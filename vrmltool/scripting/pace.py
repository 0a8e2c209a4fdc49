"""The time of all the calls into Scripts, which the limit on one call does not bound."""

from vrmltool.diagnostics import WorldError
from vrmltool.scene import Node
from vrmltool.simulation.scripts import Browser
from vrmltool.source.limits import LIMIT

# As shares of the limit on one call:
FIRST_CALL = 1 / 400  # is free for each function in each cascade, since a world may have any number of Scripts
EACH_TICK = 1 / 20  # is free beyond that
MOST_BEHIND = 1.5  # may be owed at any time


class Pace:
    """Refuses Scripts that feed each other slowly, or that stay just under the limit on every tick."""

    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._timestamp = browser.timestamp
        self._called: set[tuple[Node, str]] = set()  # at that timestamp
        self._behind = 0.0

    def spend(self, script: Node, function: str, seconds: float) -> None:
        """Count a call that has ended. Raises WorldError."""
        browser = self._browser
        limit = browser.world.loader.limits.script_milliseconds
        if browser.timestamp > self._timestamp:
            ticks = (browser.timestamp - self._timestamp) * browser.frame_rate
            self._behind = max(0.0, self._behind - ticks * EACH_TICK * limit)
            self._timestamp, self._called = browser.timestamp, set()
        free = 0 if (script, function) in self._called else FIRST_CALL * limit
        self._called.add((script, function))
        self._behind += max(0.0, seconds * 1000 - free)
        if self._behind > MOST_BEHIND * limit:
            message = (
                f"the Scripts together are {MOST_BEHIND * limit:,.0f} milliseconds past "
                f"the limit of {EACH_TICK * limit:,.0f} for each tick"
            )
            raise WorldError.at(LIMIT, script.place(), message, "--limit script-milliseconds=N raises both")
