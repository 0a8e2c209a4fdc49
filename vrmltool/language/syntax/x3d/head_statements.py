"""The checks on a version, a COMPONENT and a UNIT that both of X3D's encodings share."""

import math
import re

from vrmltool.common.diagnostics import Place, Sink, quoted
from vrmltool.common.diagnostics.catalogue.syntax import HEADER, WRONG_VALUE
from vrmltool.common.source import Source
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.x3d_head import UNIT_CATEGORIES, Component, Unit

LATEST_OF_X3D_3 = (3, 3)
VERSIONS = {"3.0": (3, 0), "3.1": (3, 1), "3.2": (3, 2), "3.3": LATEST_OF_X3D_3, "4.0": (4, 0), "4.1": (4, 1)}
LEVEL = re.compile("[0-9]{1,3}")


def version_of(written: tree.Word, source: Source, sink: Sink) -> tuple[int, int]:
    """The version as numbers. An unknown one is reported, and the nearest stands in."""
    if written.text in VERSIONS:
        return VERSIONS[written.text]
    nearest = "4.1" if "4" <= written.text[0] <= "9" else "3.3"
    message = f"{quoted(written.text)} is not a version of X3D from 3.0 to 4.1; the file is read as {nearest}"
    sink.report(HEADER, source.place(written.start, written.end), message)
    return VERSIONS[nearest]


def component_of(name: str, level: str, place: Place[Source], sink: Sink) -> list[Component]:
    """The component in a list, which is empty after a fault has been reported."""
    if LEVEL.fullmatch(level):
        return [Component(name, int(level), place.start, place.end)]
    sink.report(WRONG_VALUE, place, f"the level of a component is a small whole number, not {quoted(level)}")
    return []


def unit_of(category: str, name: str, factor: str, place: Place[Source], sink: Sink) -> list[Unit]:
    """The unit in a list, which is empty after a fault has been reported."""
    try:
        number = float(factor)
    except ValueError:
        number = math.nan
    if category not in UNIT_CATEGORIES:
        message = f"{quoted(category)} is not a category of unit"
        sink.report(WRONG_VALUE, place, message, hint=f"they are {', '.join(UNIT_CATEGORIES)}", lost=True)
    elif not 0 < number < math.inf:
        sink.report(WRONG_VALUE, place, f"the factor of a unit is a positive number, not {quoted(factor)}", lost=True)
    else:
        return [Unit(category, name, number, place.start, place.end, factor)]
    return []
