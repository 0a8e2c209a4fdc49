"""Reads text STL, which is solids whose facets each have a loop of vertices."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, Indices
from vrmltool.common.source import Source
from vrmltool.formats.reading.arrays import distinct_rows
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.model import Group, Surface
from vrmltool.formats.reading.words import Words, key_of, piece_of, pieces, spans

# A name runs to the end of its line, or to the first facet if the file is all on one line.
SOLID = re.compile(rb"solid([^\r\n]*?)(?=facet\s+normal|[\r\n]|\Z)")
BEFORE_SOLID = re.compile(rb"(?:(?<!\S)(end ?)|(?<!\S))\Z")
LOOP_END = re.compile(r"(?i)end ?loop")
KEYWORDS = [key_of(word) for word in ("facet", "normal", "outer", "loop", "vertex", "endloop", "endfacet", "end")]


class _Mark(NamedTuple):
    """A `solid` or an `endsolid`, with the name after it."""

    start: int
    end: int
    is_end: bool
    name: str


def solids(mesh_file: MeshInput, source: Source) -> list[Group]:
    """A group for each name of a solid."""
    mesh_file.expect(source.text.count("endloop"))  # This quick count refuses most large files before any parsing.
    marks = list(_marks(source.text))
    if not marks:
        raise mesh_file.damaged("this is not an STL file: it is text with no 'solid'")
    mesh_file.check_shapes(len(marks) // 2)
    parts_by_name: dict[str, list[tuple[Floats, Indices]]] = {}
    for number, mark in enumerate(marks):
        following = marks[number + 1] if number + 1 < len(marks) else None
        end = following.start if following else len(source.text)
        if mark.is_end:
            _omit_outside(mesh_file, source, mark.end, end)
            continue
        if not following:
            message = "this solid has no 'endsolid'; the file may be cut short"
            raise mesh_file.damaged(message, source.place(mark.start, mark.end))
        for offset, piece in pieces(source.text, mark.end, end, LOOP_END):
            points, corners = _triangles(mesh_file, source, offset, Words(piece))
            if len(corners):
                parts_by_name.setdefault(mark.name, []).append((points, corners))
    _omit_outside(mesh_file, source, 0, marks[0].start)

    groups = []
    for name, parts in parts_by_name.items():
        points, indices = _merged(parts)
        groups.append(Group(name, [Surface(mesh_file.checked_points(points), indices.reshape(-1, 3))]))
    return groups


def _merged(parts: list[tuple[Floats, Indices]]) -> tuple[Floats, Indices]:
    """The distinct points of all the pieces of a solid, and the number of each corner's point."""
    points, new_numbers = distinct_rows(np.concatenate([own_points for own_points, _ in parts]))
    indices = []
    first = 0
    for own_points, own_indices in parts:
        indices.append(new_numbers[first + own_indices])
        first += len(own_points)
    return points, np.concatenate(indices)


def _marks(text: str) -> Iterator[_Mark]:
    for offset, end in spans(text, 0, len(text)):
        if text.find("s", offset, end) < 0 and text.find("S", offset, end) < 0:
            continue  # No word of a facet has this letter, and one letter is found very quickly.
        piece = piece_of(text, offset, end)
        for found in SOLID.finditer(piece):
            before = BEFORE_SOLID.search(piece, max(found.start() - len("end "), 0), found.start())
            if before:
                name = text[offset + found.start(1) : offset + found.end(1)].replace("\0", " ").strip()
                yield _Mark(offset + before.start(), offset + found.end(), bool(before[1]), name)


def _omit_outside(mesh_file: MeshInput, source: Source, start: int, end: int) -> None:
    """Report any text in a span that lies outside the solids."""
    outside = source.text[start:end].strip("\0\x1a \t\r\n")
    if outside:
        line = source.line_number(source.text.index(outside[0], start))
        mesh_file.omit(f"the text from line {line:,} lies outside any solid, and is left out", lost=True)


def _triangles(mesh_file: MeshInput, source: Source, offset: int, words: Words) -> tuple[Floats, Indices]:
    """The points in the order of first use, and each corner's point, for a piece of a solid that holds whole loops."""
    # 1. Find the vertices. Three words follow each, before the next keyword.
    lettered = (words.characters[words.starts] >= ord("a")).nonzero()[0]
    keys = words.keys(lettered)
    vertices = lettered[keys == key_of("vertex")]
    is_stop = np.zeros(len(words) + 3, bool)
    is_stop[lettered] = np.isin(keys, KEYWORDS)
    is_stop[-3:] = True
    is_short = is_stop[vertices + 1] | is_stop[vertices + 2] | is_stop[vertices + 3]
    if is_short.any():
        place = source.place(offset + int(words.starts[vertices[is_short][0]]))
        raise mesh_file.damaged("a vertex needs 3 numbers", place)

    # 2. Read their numbers.
    points, corners = words.distinct_vectors(vertices + 1, 3)
    is_unreadable = ~np.isfinite(points).all(axis=1).take(corners)
    if is_unreadable.any():
        place = source.place(offset + int(words.starts[vertices[is_unreadable][0]]))
        raise mesh_file.damaged("a coordinate of this vertex is not a number", place)

    # 3. Report the other words. A normal is not among them, as it only repeats what the order of the corners says.
    is_known = is_stop.copy()
    vectors = np.concatenate((vertices, lettered[keys == key_of("normal")]))
    for coordinate in (1, 2, 3):
        is_known[vectors + coordinate] = True
    starts_unknown_run = ~is_known & np.roll(is_known, 1)
    for number in starts_unknown_run.nonzero()[0].tolist():
        word = words.word(number)
        mesh_file.omit_named("words, with what follows them,", word, lost=word != "color")

    # 4. Vertices that follow each other directly are one loop. Some programs write loops of more than three.
    loop_starts = (np.diff(vertices, prepend=-5) != 4).nonzero()[0]
    sizes = np.diff(loop_starts, append=len(vertices))
    if (sizes < 3).any():
        place = source.place(offset + int(words.starts[vertices[loop_starts[sizes < 3][0]]]))
        raise mesh_file.damaged("this facet does not have three vertices of three numbers each", place)
    positions, _ = mesh_file.triangulated(points, corners, sizes)
    if (sizes == 3).all():
        return points, corners
    return distinct_rows(points[corners[positions.ravel()]])
