"""The PART options, as plain data that can be sent to worker processes: a file's unit and axes, and which parts count.

VRML says metres with Y up, but CAD programs write whatever suits them. So both are stated by the user, never guessed.
"""

import re
from dataclasses import dataclass
from typing import Literal

from vrmltool.common.diagnostics import CallError, quoted

Axis = Literal["y", "z"]
AXES: tuple[Axis, ...] = ("y", "z")
MILLIMETRES = {
    "nm": 1e-6,
    "um": 1e-3,
    "mm": 1.0,
    "cm": 10.0,
    "m": 1e3,
    "km": 1e6,
    "mil": 0.0254,
    "in": 25.4,
    "ft": 304.8,
}
OTHER_SPELLINGS = {"\N{GREEK SMALL LETTER MU}m": "um", "inch": "in"}
LENGTH = re.compile(r"\s*((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)?\s*([^\W\d]+)\s*")
SMALLEST_UNIT, LARGEST_UNIT = 1e-12, 1e15  # In millimetres.
LENGTH_FORM = f"a length, such as 2.54mm, 0.1in or m; the units are {', '.join(MILLIMETRES)}"


@dataclass(frozen=True)
class PartOptions:
    """`up` and `unit` are None where they are not stated. Numbers and axes then stay as they are."""

    up: Axis | None = None
    unit: float | None = None  # The length of one unit of the file, in millimetres.
    only: tuple[str, ...] = ()  # Names or patterns. If there are any, all other parts are left out.
    hide: tuple[str, ...] = ()  # Names or patterns. A part that is hidden stays so, whatever `only` says.
    must_match: bool = True  # Whether a name that the world lacks is an error. It is not in a run of many worlds.

    def __post_init__(self) -> None:
        if self.up is not None and self.up not in AXES:
            raise CallError(f"up must be 'y' or 'z', not {self.up!r}")

    @property
    def is_z_up(self) -> bool:
        return self.up == "z"

    @property
    def scale(self) -> float:
        """The factor that takes the file's lengths to millimetres, or 1 if no unit is stated."""
        return self.unit or 1.0

    @property
    def metres(self) -> float:
        """The factor that takes the file's lengths to metres, or 1 if no unit is stated."""
        return self.unit / MILLIMETRES["m"] if self.unit else 1.0


def millimetres(length: object) -> float:
    """Return a length such as "2.54mm" or "m" in millimetres. Raises ValueError with the form that it should have."""
    match = LENGTH.fullmatch(length.casefold()) if isinstance(length, str) else None
    if match:
        number, unit = match.groups()
        unit = OTHER_SPELLINGS.get(unit, unit)
        size = float(number or 1) * MILLIMETRES.get(unit, 0)
        if SMALLEST_UNIT <= size <= LARGEST_UNIT:
            return float(f"{size:.15g}")  # So 0.1in is exactly the same as 2.54mm.
    raise ValueError(LENGTH_FORM)


def parse_unit(length: object) -> float:
    """Return the length that a user gave as a unit, in millimetres. Raises CallError."""
    try:
        return millimetres(length)
    except ValueError as error:
        raise CallError(f"the unit must be {error}; {quoted(str(length))} is not") from None
