"""Checks of indices against the lists that they point into, and of the lengths of those lists, for both dialects."""

from typing import NamedTuple

import numpy as np

from vrmltool.common.diagnostics import Code, Place, Severity, plural, quoted
from vrmltool.common.source import Source
from vrmltool.language.scene import Node
from vrmltool.tools.lint.rules.columns import Array
from vrmltool.tools.lint.rules.examples import SQUARE, face_set
from vrmltool.tools.lint.survey import Survey, and_others, number_place

_TWO_FACES = "coordIndex [ 0 1 2 -1  0 2 3 -1 ]"

BAD_INDEX = Code(
    "bad-index",
    Severity.ERROR,
    "An index points at no value",
    """Indices count from 0, and the greatest shall be less than the number of points, colours, normals or texture
    coordinates (6.23, 6.24). A list with one index for each face has no -1. In VRML 1.0 they point into the nodes
    that come last before the shape.""",
    wrong=face_set(SQUARE, "coordIndex [ 1 2 3 4 -1 ]"),
    right=face_set(SQUARE, "coordIndex [ 0 1 2 3 -1 ]"),
)
WRONG_COUNT = Code(
    "wrong-count",
    Severity.ERROR,
    "A list has too few or too many values for another",
    """A shape needs a colour, a normal or an index for each of its faces or vertices (6.17, 6.23, 6.24), an
    ElevationGrid a height for each point, an interpolator a value or a set of values for each key (4.6.8), and a
    Background one colour more than it has angles (6.5).""",
    wrong=face_set(SQUARE, _TWO_FACES, "colorPerVertex FALSE", "color Color { color [ 1 0 0 ] }"),
    right=face_set(SQUARE, _TWO_FACES, "colorPerVertex FALSE", "color Color { color [ 1 0 0, 0 0 1 ] }"),
)
INDEX_MARKERS = Code(
    "index-markers",
    Severity.ERROR,
    "Two index lists end their faces in different places",
    """A colorIndex, normalIndex or texCoordIndex with an index for each vertex shall have -1 in exactly the same
    places as coordIndex (6.23, 6.24).""",
    wrong=face_set(SQUARE, _TWO_FACES, "color Color { color [ 1 0 0, 0 0 1 ] }", "colorIndex [ 0 0 0 0  1 1 1 1 ]"),
    right=face_set(SQUARE, _TWO_FACES, "color Color { color [ 1 0 0, 0 0 1 ] }", "colorIndex [ 0 0 0 -1  1 1 1 -1 ]"),
)


class ValueList(NamedTuple):
    """The list that indices point into."""

    node: Node
    field: str
    noun: str

    @property
    def size(self) -> int:
        return len(self.node[self.field])

    @property
    def related(self) -> tuple[Place[Source], str] | None:
        """The list's place, for a diagnostic. None for a default of VRML 1.0, which is not in the file."""
        return (self.node.place(self.field), f"the {self.noun}s") if self.node.syntax else None


class FaceCounts(NamedTuple):
    """The numbers of faces and vertices that a coordIndex describes."""

    faces: int
    vertices: int
    length: int  # the length of the list, without the markers at its end


class Indices:
    """Each check reports what it finds, and returns whether it passed. Results are cached, as shapes share arrays."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._highest: dict[int, int] = {}
        self._counts: dict[int, FaceCounts] = {}
        self._unmarked: dict[tuple[int, int], bool] = {}
        self._parallel: dict[tuple[int, int], bool] = {}

    def highest(self, index: Array) -> int:
        if id(index) not in self._highest:
            self._highest[id(index)] = int(index.max()) if len(index) else -1
        return self._highest[id(index)]

    def counts(self, node: Node) -> FaceCounts:
        index = node["coordIndex"]
        if id(index) not in self._counts:
            used = index >= 0
            vertices = int(np.count_nonzero(used))
            # A face starts at each index that follows a marker, and at the start of the list.
            faces = int(np.count_nonzero(used[1:] > used[:-1]))
            if vertices and used[0]:
                faces += 1
            length = len(index) - int(used[::-1].argmax()) if vertices else 0
            self._counts[id(index)] = FaceCounts(faces, vertices, length)
        return self._counts[id(index)]

    def check_range(self, node: Node, field: str, values: ValueList) -> bool:
        """Whether every index in the field points at one of the values."""
        index = node[field]
        size = values.size
        if self.highest(index) < size:
            return True
        if not self._survey.is_invalid(node, field):
            wrong = np.flatnonzero(index >= size)
            message = f"{quoted(field)} holds {index[wrong[0]]}, but there {_are(size, values.noun)}"
            hint = "indices count from 0" if self.highest(index) == size else None
            related = values.related
            if not related:
                hint = f"no {values.node.kind.name} comes before this shape"
            place = number_place(node, field, wrong[0])
            message += and_others(len(wrong))
            self._survey.report(BAD_INDEX, place, message, hint=hint, related=related, values=index[wrong])
            self._survey.mark_invalid(node, field)
        return False

    def check_count(
        self, node: Node, values: ValueList, needed: int, reason: str, hint: str | None = None, code: Code = WRONG_COUNT
    ) -> bool:
        """Whether there are at least `needed` values. `reason` ends the phrase "... are needed" in the message."""
        if values.size < needed:
            message = f"there {_are(values.size, values.noun)}, but {needed:,} are needed {reason}"
            place = values.node.place(values.field)
            self._survey.report(code, place, message, hint=hint, related=(node.place(), "the shape"))
        return values.size >= needed

    def check_one_per(self, node: Node, field: str, needed: int, noun: str) -> bool:
        """Whether the field has an index for each face, line or segment."""
        index = node[field]
        # VRML 1.0 does not forbid a marker after the last one.
        looked_at = index[:needed] if self._survey.vrml1 else index
        if len(index) < needed:
            message = f"{quoted(field)} has {plural(len(index), 'index', 'indices')} for {plural(needed, noun)}"
            self._survey.report(WRONG_COUNT, node.place(field), message)
            return False
        key = (id(index), len(looked_at))
        if key not in self._unmarked:
            wrong = np.flatnonzero(looked_at < 0)
            self._unmarked[key] = not len(wrong)
            if len(wrong):
                message = f"{quoted(field)} has one index for each {noun}, so it may not hold -1"
                place = number_place(node, field, wrong[0])
                # The values are all the same, so their positions tell them apart.
                self._survey.report(BAD_INDEX, place, message + and_others(len(wrong)), values=wrong)
        return self._unmarked[key]

    def check_parallel(self, node: Node, field: str, per_face_hint: str | None) -> bool:
        """Whether the field has an index wherever coordIndex has one. The last -1 may be missing."""
        index = node[field]
        counts = self.counts(node)
        if len(index) < counts.length:
            related = (node.place("coordIndex"), "coordIndex")
            message = f"{quoted(field)} has {plural(len(index), 'entry', 'entries')}, "
            message += f"but needs one for each of the {counts.length:,} in 'coordIndex'"
            hint = per_face_hint if len(index) == counts.faces else None
            self._survey.report(WRONG_COUNT, node.place(field), message, hint=hint, related=related)
            return False
        key = (id(index), id(node["coordIndex"]))
        if key not in self._parallel:
            self._parallel[key] = self._markers_agree(node, field)
        return self._parallel[key]

    def _markers_agree(self, node: Node, field: str) -> bool:
        index = node[field]
        coordinates = node["coordIndex"]
        ends = coordinates[: len(index)] < 0
        other_ends = index[: len(coordinates)] < 0
        # Inventor ignores an entry that stands where coordIndex has -1.
        wrong = other_ends > ends if self._survey.vrml1 else other_ends != ends
        if not wrong.any():
            return True
        position = int(wrong.argmax())
        marker, other = (field, "coordIndex") if index[position] < 0 else ("coordIndex", field)
        message = f"{quoted(marker)} has -1 as its entry {position + 1:,}, where {quoted(other)} has none"
        related = (number_place(node, "coordIndex", position), "the same entry of coordIndex")
        self._survey.report(INDEX_MARKERS, number_place(node, field, position), message, related=related)
        return False


def _are(count: int, noun: str) -> str:
    if not count:
        return f"are no {noun}s"
    verb = "is" if count == 1 else "are"
    return f"{verb} only {plural(count, noun)}"
