"""The LOOK options, as plain data: from where a scene is seen, and in what light."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from vrmltool.common.diagnostics import CallError
from vrmltool.model.snapshot.colours import Paint
from vrmltool.model.snapshot.cuts import Cut

Style = Literal["auto", "world", "studio"]
STYLES: tuple[Style, ...] = ("auto", "world", "studio")
Angles = tuple[float, float]  # In degrees: the azimuth, from the front towards the right, and the elevation.
SIDES: dict[str, Angles] = {
    "front": (0, 0),
    "back": (180, 0),
    "left": (-90, 0),
    "right": (90, 0),
    "top": (0, 90),
    "bottom": (0, -90),
    "iso": (45, math.degrees(math.atan(math.sqrt(0.5)))),
}
LEAST_ZOOM, GREATEST_ZOOM = 0.01, 10_000


@dataclass(frozen=True)
class LookOptions:
    """What the LOOK options say, with those that aim and style a figure. Raises CallError for a wrong value."""

    style: Style = "auto"
    side: str | None = None
    orbit: Angles | None = None
    zoom: float = 1.0  # The magnification, about the middle of the picture.
    ortho: bool = False
    focus: tuple[str, ...] = ()  # The names or patterns of the parts that are framed. The rest is still drawn.
    cuts: tuple[Cut, ...] = ()  # Each takes away what satisfies it.
    paints: tuple[Paint, ...] = ()  # A later one wins over an earlier one.
    edges: bool = False  # Whether creases and outlines are drawn.

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise CallError(f"the look must be 'auto', 'world' or 'studio', not {self.style!r}")
        if self.side is not None and self.side not in SIDES:
            raise CallError(f"the view must be one of {', '.join(SIDES)}, not {self.side!r}")
        if not (isinstance(self.zoom, Real) and LEAST_ZOOM <= self.zoom <= GREATEST_ZOOM):
            raise CallError(f"the zoom must be from {LEAST_ZOOM} to {GREATEST_ZOOM:,}, not {self.zoom!r}")
        if self.orbit is not None:
            object.__setattr__(self, "orbit", _checked_angles(self.orbit))
            if self.side is not None:
                raise CallError("give --view or --orbit, not both")

    @property
    def angles(self) -> Angles | None:
        """The direction from which the user wants the scene framed, if any."""
        return SIDES[self.side] if self.side else self.orbit

    @property
    def is_oblique(self) -> bool:
        """Whether the view is from a corner, where a headlight would give all faces of a block much the same shade."""
        return self.side == "iso" or self.orbit is not None


def _checked_angles(orbit: object) -> Angles:
    angles = tuple(orbit) if isinstance(orbit, Iterable) else ()
    if len(angles) != 2 or not all(isinstance(angle, Real) and math.isfinite(angle) for angle in angles):
        raise CallError(f"the orbit must be an azimuth and an elevation in degrees, not {orbit!r}")
    if abs(angles[1]) > 90:
        raise CallError(f"the elevation must be from -90 to 90 degrees, not {angles[1]:g}")
    return float(angles[0]), float(angles[1])
