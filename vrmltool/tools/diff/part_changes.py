"""Names what has happened to each drawn shape."""

import math
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats
from vrmltool.tools.diff.changes import Verb
from vrmltool.tools.diff.shape_differences import Difference, difference
from vrmltool.tools.diff.shape_pairing import ShapePairing
from vrmltool.tools.diff.shapes import Shape

# Shapes have moved together if their turns and their shifts agree to this many digits.
TURN_DIGITS = 3
SHIFT_DIGITS = 4


class ShapeChange(NamedTuple):
    verb: Verb
    old: Shape | None
    new: Shape | None
    difference: Difference = Difference()
    # For a shape that has moved, its own motion, or the shift of its part's origin if it was also resized or reshaped.
    motion: Floats | None = None

    @property
    def shape(self) -> Shape:
        """The new shape, or the old one if it was removed."""
        shape = self.old if self.verb == "removed" else self.new
        assert shape
        return shape

    @property
    def manner(self) -> Hashable:
        """A key that is equal for shapes that have changed in the same way. It is empty if nothing tells the way."""
        if self.verb == "moved" and self.motion is not None:
            return _motion_key(self.motion, self.shape.tolerance)
        if self.verb == "recoloured":
            return self.difference.surface
        if self.verb == "reshaped":
            return self.difference.form
        if self.verb == "resized" and self.difference.motion is not None:
            return (self.difference.motion[:3, :3].round(TURN_DIGITS) + 0.0).tobytes()
        if self.verb in ("added", "removed"):
            return "shown or hidden" if self.old and self.new else "come or gone"
        return None


def shape_changes(pairing: ShapePairing) -> list[ShapeChange]:
    """Return what has happened to each shape that is not the same. One shape may have several changes."""
    changes = [ShapeChange("removed", shape, None) for shape in pairing.removed]
    changes += [ShapeChange("added", None, shape) for shape in pairing.added]
    for old, new in sorted(pairing.changed, key=lambda pair: pair[1].number):
        changes += _changes_of(old, new)
    return changes


def _changes_of(old: Shape, new: Shape) -> Iterator[ShapeChange]:
    found = difference(old, new)
    if old.is_shown != new.is_shown:
        yield ShapeChange("added" if new.is_shown else "removed", old, new, found)
    if found.is_rigid(old):
        yield ShapeChange("moved", old, new, found, found.motion)
    elif found.motion is not None or found.is_reshaped:
        # Growing shifts a shape's middle too, so it has moved only if the origin of its part has.
        shift = np.eye(4)
        shift[:3, 3] = new.part.placement.matrix[:3, 3] - old.part.placement.matrix[:3, 3]
        if np.abs(shift[:3, 3]).max() > new.tolerance:
            yield ShapeChange("moved", old, new, found, shift)
        growth = np.abs(np.ptp(old.box, axis=0) - np.ptp(new.box, axis=0)).max()
        if found.motion is not None or growth > new.tolerance:
            yield ShapeChange("resized", old, new, found)
    if found.is_reshaped or found.form:
        yield ShapeChange("reshaped", old, new, found)
    if found.surface:
        yield ShapeChange("recoloured", old, new, found)


def _motion_key(motion: Floats, tolerance: float) -> Hashable:
    linear, shift = motion[:3, :3], motion[:3, 3]
    largest = float(np.abs(shift).max())
    if not tolerance < largest < math.inf:
        return (linear.round(TURN_DIGITS) + 0.0).tobytes()
    # The step is no round number, so that the round numbers which people type do not lie between two steps.
    step = 2.0 ** math.ceil(math.log2(largest) + 1 / math.pi) / (math.e * 10**SHIFT_DIGITS)
    return (linear.round(TURN_DIGITS) + 0.0).tobytes(), step, (np.round(shift / step) + 0.0).tobytes()
