"""The regions that `--cut` takes away, and how a user writes them."""

import math
import re
from itertools import product
from typing import NamedTuple

from vrmltool.common.diagnostics import CallError, quoted
from vrmltool.common.part_options import MILLIMETRES, millimetres

AXIS_NAMES = "xyz"
CONDITION = re.compile(r"\s*([xyz])\s*([<>])=?\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*([^\W\d]*)\s*")


class HalfSpace(NamedTuple):
    """The points beyond a plane that is square to one of the file's axes."""

    axis: int
    sign: int  # This is 1 for the points above `position`, and -1 for those below.
    position: float


Region = tuple[HalfSpace, ...]  # The points that lie in all of these.


class Cut(NamedTuple):
    """What one `--cut` says."""

    text: str
    # Each condition has the length of its unit in millimetres, or None if its number is in the file's own unit.
    conditions: tuple[tuple[HalfSpace, float | None], ...]

    def region(self, unit: float | None) -> Region:
        """Return the region in a file whose unit is so many millimetres. Raises CallError."""
        region = []
        for half, length in self.conditions:
            if length and not unit:
                raise CallError(f"the cut {quoted(self.text)} has a unit, so --unit must say what the file's unit is")
            region.append(half._replace(position=half.position * length / unit) if length and unit else half)
        for above, below in product(region, region):
            if above.axis == below.axis and above.sign > below.sign and above.position >= below.position:
                message = f"no point satisfies all of the cut {quoted(self.text)}"
                raise CallError(f"{message}; to take away both sides, give each a --cut of its own")
        return tuple(region)


def parse_cut(text: object) -> Cut:
    """Read a cut such as `z>1` or `x>0,z<5mm`. Raises CallError."""
    if not isinstance(text, str):
        raise CallError(f"a cut must be a text, such as 'z>1', not {text!r}")
    return Cut(text, tuple(_condition(condition, text) for condition in text.casefold().split(",")))


def _condition(condition: str, text: str) -> tuple[HalfSpace, float | None]:
    if condition.strip() in tuple(AXIS_NAMES):
        message = f"{quoted(text)} is not a cut, and a shell may have taken its < or > for a redirection"
        raise CallError(f"{message}; put it in quotes, as in --cut '{condition.strip()}>1'")
    match = CONDITION.fullmatch(condition)
    if not (match and math.isfinite(float(match[3]))):
        form = "x, y or z, then < or >, then a number, as in 'z>1' or 'x>0,z<5mm'"
        raise CallError(f"{quoted(text)} is not a cut; write {form}")
    axis, comparison, number, suffix = match.groups()
    try:
        length = millimetres(suffix) if suffix else None
    except ValueError:
        raise CallError(f"{quoted(text)} is not a cut; the units are {', '.join(MILLIMETRES)}") from None
    return HalfSpace(AXIS_NAMES.index(axis), 1 if comparison == ">" else -1, float(number)), length
