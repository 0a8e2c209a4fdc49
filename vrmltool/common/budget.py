"""What one world has in use, counted over all its files. docs/limits.md explains each limit."""

import gc
import weakref
from enum import Enum

from vrmltool.common.diagnostics import Place, WorldError
from vrmltool.common.diagnostics.catalogue.reading import LIMIT
from vrmltool.common.limits import Limits, how_to_raise
from vrmltool.common.source import Source


class Quantity(Enum):
    """What a budget counts. Each has the name of its limit, the multiple of it that it may reach, and a phrase."""

    TEXT = "file_bytes", 1, "the size in bytes of the world's files, unpacked,"
    GZIP_EXCESS = "file_bytes", 1 / 8, "the number of bytes that gzip streams unpack beyond 200 times their size"
    COPIES = "copies", 1, "the number of nodes that PROTOs, Inlines and Scripts have made or upgrading has copied"
    TRIANGLES = "triangles", 1, "the number of triangles that are generated, or made again from the same lists,"
    UPGRADED_VALUES = "triangles", 1, "the number of vectors and faces that upgrading copies"
    PIXELS = "pixels", 2, "the number of pixels in all the world's images"
    SCRIPT_TIME = "script_milliseconds", 10, "the time in milliseconds that the Scripts together are behind the clock"

    def __init__(self, limit: str, multiple: float, phrase: str) -> None:
        self.limit, self.multiple, self.phrase = limit, multiple, phrase


class Budget:
    """One counter for each Quantity. It counts what exists, and never predicts what a world will do."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._spent = dict.fromkeys(Quantity, 0.0)

    def copy(self) -> "Budget":
        """A budget that starts from the same counts, for a copy of the world."""
        duplicate = Budget(self.limits)
        duplicate._spent.update(self._spent)
        return duplicate

    def allowed(self, quantity: Quantity) -> float:
        return float(getattr(self.limits, quantity.limit) * quantity.multiple)

    def remaining(self, quantity: Quantity) -> float:
        """How much more may be spent."""
        return self.allowed(quantity) - self._spent[quantity]

    def check(self, quantity: Quantity, amount: float, place: Place[Source]) -> None:
        """Raise WorldError at `place` if `amount` would exceed the limit. Nothing is counted."""
        if self.remaining(quantity) < amount <= self.allowed(quantity):
            gc.collect()  # An owner that only a reference cycle holds is not in use.
        if amount > self.remaining(quantity):
            message = f"{quantity.phrase} is past the limit of {self.allowed(quantity):,.0f}"
            raise WorldError.at(LIMIT, place, message, how_to_raise(quantity.limit))

    def spend(self, quantity: Quantity, amount: float, place: Place[Source], owner: object = None) -> None:
        """Check `amount` and count it. If an `owner` is given, it counts only for as long as that object exists."""
        if amount > 0:
            self.check(quantity, amount, place)
            self._spent[quantity] += amount
            if owner is not None:
                weakref.finalize(owner, self.refund, quantity, amount)

    def refund(self, quantity: Quantity, amount: float) -> None:
        """Subtract `amount` from the count, down to zero at most."""
        self._spent[quantity] = max(self._spent[quantity] - amount, 0.0)
