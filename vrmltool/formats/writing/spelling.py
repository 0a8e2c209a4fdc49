"""How the text formats spell numbers, and how names are made fit for files."""

import math
import re
import zlib

import numpy as np

from vrmltool.common.maths import BATCH, Floats, Indices, box_of
from vrmltool.common.numbering import Numbering

NOT_IN_A_NAME = re.compile(r"[^\w.+-]")  # A space would end a name, a backslash join lines, and # start a comment.
SIGNIFICANT_DIGITS = 9  # Coordinates keep this many digits of the model's size.


def coordinate_format(points: Floats) -> str:
    """Return the %-format for the coordinates of a model with these points."""
    size = float(np.ptp(box_of(points), axis=0).max())
    return f"%.{min(max(SIGNIFICANT_DIGITS - math.floor(math.log10(size or 1)), 6), 48)}f"


def rows_as_text(template: str, rows: Floats | Indices) -> str:
    """Format each row of numbers. One operation for many rows is several times faster than one for each."""
    batches = (rows[start : start + BATCH] for start in range(0, len(rows), BATCH))
    return "".join([template * len(batch) % tuple(batch.ravel().tolist()) for batch in batches])


def plain_name(name: str) -> str:
    """Return the name with `_` in place of each blank and mark that a format or a file system could misread."""
    return NOT_IN_A_NAME.sub("_", name)


def short_checksum(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


class UniqueNames:
    """Numbers the names that come again: `Arm`, `Arm.2`. Case makes no difference, as on Windows and macOS."""

    def __init__(self) -> None:
        self._numbering = Numbering(".", ignore_case=True)
        self._taken: set[str] = set()

    def of(self, name: str) -> str:
        unique = self._numbering.free_name(name, lambda candidate: candidate.casefold() in self._taken)
        self._taken.add(unique.casefold())
        return unique
