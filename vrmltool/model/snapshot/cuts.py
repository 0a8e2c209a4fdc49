"""The half-spaces that --cut takes away from a picture."""

import math
import re
from typing import NamedTuple

from vrmltool.common.diagnostics import CallError, quoted

AXES = "xyz"
CUT = re.compile(r"\s*([xyz])\s*([<>])=?\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*", re.IGNORECASE)


class Cut(NamedTuple):
    """All that lies on one side of a plane across an axis, in the file's coordinates."""

    axis: int  # 0, 1 or 2 for X, Y or Z.
    side: int  # 1 if greater coordinates are taken away, and -1 if lesser ones are.
    position: float

    @property
    def plane(self) -> tuple[float, ...]:
        """The row (a, b, c, d), with ax + by + cz + d > 0 for what is taken away."""
        normal = [0.0, 0.0, 0.0]
        normal[self.axis] = self.side
        return (*normal, -self.side * self.position)


def parse_cut(text: object) -> Cut:
    """Read a cut such as `z>1`. Raises CallError."""
    match = CUT.fullmatch(text) if isinstance(text, str) else None
    if not (match and math.isfinite(float(match[3]))):
        raise CallError(f"{quoted(str(text))} is not a cut; write x, y or z, then < or >, then a number, as in 'z>1'")
    return Cut(AXES.index(match[1].lower()), 1 if match[2] == ">" else -1, float(match[3]))
