"""Parses the statements of an OBJ file.

Vertices and faces, of which there may be millions, are read with numpy from a piece of the text at a time. The other
statements are read one by one.
"""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.diagnostics import quoted
from vrmltool.common.maths import Floats, Indices, starts_of
from vrmltool.common.source import LINE_END, Source
from vrmltool.formats.obj.materials import Materials
from vrmltool.formats.obj.names import name_in
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.words import Words, integers, key_of, numbers, pieces

# The lists are in the order of a corner's indices. Each has the number of values that are kept of an entry.
LIST_WIDTHS = {"v": 7, "vt": 3, "vn": 3}
FEWEST_CORNERS = {"f": 3, "l": 2, "p": 1}
BULK_KEYS = [key_of(keyword) for keyword in (*LIST_WIDTHS, *FEWEST_CORNERS)]
ABSENT = -1  # The index of a texture coordinate or a normal that a corner does not give.
UNDEFINED = -2  # A relative index that reaches back past the start of its list.
FLAT = 0  # The smoothing group of `s off`.
UNSTATED = -1  # The smoothing group before any `s`.
# These statements set how to draw, or prepare a free-form surface. Any other that is left out may be geometry.
WITHOUT_GEOMETRY = (
    *("bevel", "c_interp", "d_interp", "lod", "maplib", "usemap", "shadow_obj", "trace_obj", "ctech", "stech", "mg"),
    *("vp", "cstype", "deg", "bmat", "step", "parm", "trim", "hole", "scrv", "sp", "end", "con"),
)
FREE_FORM = ("curv", "curv2", "surf")

COMMENT = re.compile(rb"#(?<!\d\.#)[^\r\n]*")  # Old C libraries write NaN as 1.#QNAN, which is no comment.
COMMENT_OR_CONTINUATION = re.compile(r"#[^\r\n]*|\\(?:\r\n?|\n)")
CORNER = re.compile(r"[-+]?\d+(?:/(?:[-+]?\d+)?){0,2}")
POLYPAINT = re.compile(r"#MRGB[ \t]+((?:[0-9a-fA-F]{8})+)")


class Context(NamedTuple):
    """What the statements before an element say about it."""

    object: str = ""
    group: str = ""
    material: str | None = None  # The rest of the `usemtl` line.


class Entries(NamedTuple):
    """The `v`, `vt` or `vn` statements."""

    values: Floats  # A row for each. A value that is not given is 0, and one that is not a number is NaN.
    sizes: Indices  # How many values each has.
    offsets: Indices  # Where each is in the text.


class Elements(NamedTuple):
    """The `f`, `l` or `p` statements."""

    corners: Indices  # For each corner, its vertex, texture coordinate and normal, counted from 0.
    sizes: Indices  # How many corners each element has.
    offsets: Indices  # Where each element is in the text.


class Statements:
    """The contents of an OBJ file."""

    def __init__(self, mesh_file: MeshInput, source: Source, materials: Materials) -> None:
        self._mesh_file = mesh_file
        self._source = source
        self._materials = materials
        self._text = source.text
        mesh_file.expect(self._text.count("\nf "))  # This quick count refuses most large files before any parsing.
        if "\\" in self._text:
            self._text = COMMENT_OR_CONTINUATION.sub(_without_continuation, self._text)
        self._entries: dict[str, list[Entries]] = {keyword: [] for keyword in LIST_WIDTHS}
        self._entry_counts = dict.fromkeys(LIST_WIDTHS, 0)
        self._elements: dict[str, list[Elements]] = {keyword: [] for keyword in FEWEST_CORNERS}
        self._drawn_count = 0
        self._context = Context()
        self._smoothing_group = UNSTATED
        self.contexts = {self._context: 0}  # The number of each.
        self._changes = [(-1, 0, UNSTATED)]  # Each has an offset, and the context and the smoothing group from there.
        for offset, piece in pieces(self._text, 0, len(self._text)):
            self._read_piece(offset, piece)

    def entries(self, keyword: str) -> Entries:
        parts = self._entries[keyword]
        if not parts:
            return Entries(np.empty((0, 3)), np.empty(0, np.int64), np.empty(0, np.int64))
        values = np.zeros((self._entry_counts[keyword], max(part.values.shape[1] for part in parts)))
        row = 0
        for part in parts:
            values[row : row + len(part.values), : part.values.shape[1]] = part.values
            row += len(part.values)
        sizes = np.concatenate([part.sizes for part in parts])
        return Entries(values, sizes, np.concatenate([part.offsets for part in parts]))

    def elements(self, keyword: str) -> Elements | None:
        parts = self._elements[keyword]
        return Elements(*map(np.concatenate, zip(*parts, strict=True))) if parts else None

    def state_at(self, offsets: Indices) -> tuple[Indices, Indices]:
        """The number of the context, and the smoothing group, at each offset."""
        change_offsets, contexts, smoothing_groups = np.array(self._changes).T
        latest = change_offsets.searchsorted(offsets) - 1
        return contexts[latest], smoothing_groups[latest]

    def polypaint(self) -> Floats:
        """The vertex colours that ZBrush writes in comments, as a mask, red, green and blue in hexadecimal."""
        digits = "".join(POLYPAINT.findall(self._text))
        return np.frombuffer(bytes.fromhex(digits), np.uint8).reshape(-1, 4)[:, 1:] / 255

    def _read_piece(self, offset: int, piece: bytes) -> None:
        if b"#" in piece:
            piece = COMMENT.sub(lambda comment: b" " * len(comment[0]), piece)
        words = Words(piece)
        firsts, word_counts = words.lines
        keys = words.keys(firsts)
        offsets = offset + words.starts[firsts]

        # 1. The elements. A relative index counts back from the length that its list has on the element's line.
        for keyword, fewest in FEWEST_CORNERS.items():
            is_element = keys == key_of(keyword)
            is_whole = word_counts > fewest
            if (is_element & ~is_whole).any():
                self._mesh_file.omit("a face or a line has too few corners, and is left out")
            lines = (is_element & is_whole).nonzero()[0]
            if len(lines):
                sizes = word_counts[lines] - 1
                self._drawn_count += int((sizes - fewest + 1).sum())
                self._mesh_file.expect(self._drawn_count)
                written = self._written_corners(words, firsts[lines] + 1, sizes, offset)
                corners = self._from_zero(written, keys, lines, sizes)
                self._elements[keyword].append(Elements(corners, sizes, offsets[lines]))

        # 2. The entries of the lists.
        for keyword, most in LIST_WIDTHS.items():
            lines = (keys == key_of(keyword)).nonzero()[0]
            if len(lines):
                sizes = word_counts[lines] - 1
                values = numbers(words.joined(firsts[lines] + 1, sizes), int(sizes.sum()))
                width = int(np.clip(sizes.max(), 3, most))
                self._entries[keyword].append(Entries(_rows(values, sizes, width), sizes, offsets[lines]))
                self._entry_counts[keyword] += len(lines)

        # 3. The other statements, from the text itself, as names keep their case and may hold a #.
        for start in offsets[~np.isin(keys, BULK_KEYS)].tolist():
            line_end = LINE_END.search(self._text, start)
            self._read_statement(start, self._text[start : line_end.start() if line_end else None])

    def _written_corners(self, words: Words, firsts: Indices, sizes: Indices, offset: int) -> Indices:
        """The three indices of each corner, which is spelt as 7, 7/2, 7//5 or 7/2/5. One that is not given is 0."""
        text = words.joined(firsts, sizes)
        index_counts = np.ones(sizes.sum(), np.int64)
        if b"/" in text:
            text = text.replace(b"//", b"/0/").replace(b"/ ", b"/0 ")
            corners = Words(text)
            slashes = (corners.characters == ord("/")).nonzero()[0]
            index_counts += np.diff(slashes.searchsorted(corners.ends), prepend=0)
            text = text.replace(b"/", b" ")
        indices = integers(text, int(index_counts.sum()))
        if indices is not None and index_counts.max() <= 3:
            return _rows(indices, index_counts, 3)

        for first, size in zip(firsts.tolist(), sizes.tolist(), strict=True):
            for number in range(first, first + size):
                if not CORNER.fullmatch(words.word(number)):
                    place = self._source.place(offset + int(words.starts[number]), offset + int(words.ends[number]))
                    raise self._mesh_file.damaged(f"{quoted(words.word(number))} is not a corner", place)
        raise self._mesh_file.damaged("a corner cannot be read", self._source.place(offset))

    def _from_zero(self, written: Indices, keys: NDArray[np.uint64], lines: Indices, sizes: Indices) -> Indices:
        """Count the corners' indices from 0. `keys` has the keyword of each line of the piece."""
        corners = written - 1
        if written.min() >= 0:
            return corners
        for column, keyword in enumerate(LIST_WIDTHS):
            list_lengths = self._entry_counts[keyword] + (keys == key_of(keyword)).cumsum()
            absolute = written[:, column] + list_lengths[lines].repeat(sizes)
            is_relative = written[:, column] < 0
            corners[is_relative, column] = np.where(absolute < 0, UNDEFINED, absolute)[is_relative]
        return corners

    def _read_statement(self, offset: int, line: str) -> None:
        keyword, _, rest = line.replace("\t", " ").partition(" ")
        rest = rest.strip()
        match keyword.lower():
            case "o":
                self._context = self._context._replace(object=name_in(rest), group="")
            case "g":
                self._context = self._context._replace(group=name_in(rest))
            case "usemtl":
                self._context = self._context._replace(material=rest)
            case "s":
                self._smoothing_group = _smoothing_group(name_in(rest))
            case "mtllib":
                self._materials.load(rest)
                return
            case other:
                if other in FREE_FORM:
                    self._mesh_file.omit("free-form curves and surfaces are left out", lost=True)
                elif not self._materials.take_inline(other, rest):
                    self._mesh_file.omit_named("statements", keyword, lost=other not in WITHOUT_GEOMETRY)
                return
        number = self.contexts.setdefault(self._context, len(self.contexts))
        self._changes.append((offset, number, self._smoothing_group))


def _without_continuation(found: re.Match[str]) -> str:
    """A backslash joins its line to the next, except in a comment. Blanks take its place, so that offsets stay."""
    return found[0] if found[0].startswith("#") else " " * len(found[0])


def _smoothing_group(name: str) -> int:
    if name.isdecimal():
        return int(name) % 2**62
    return FLAT if name.lower() in ("off", "null", "") else 1


def _rows(values: NDArray[Any], sizes: Indices, width: int) -> NDArray[Any]:
    """Runs of values that lie end to end, as rows that are cut or filled with zeros to one width."""
    if (sizes == width).all():
        return values.reshape(-1, width)
    rows = np.zeros((len(sizes), width), values.dtype)
    if sizes[0] < width and (sizes == sizes[0]).all():
        rows[:, : sizes[0]] = values.reshape(len(sizes), sizes[0])
        return rows
    starts = starts_of(sizes)
    for column in range(min(width, sizes.max())):
        has_value = sizes > column
        rows[has_value, column] = values[starts[has_value] + column]
    return rows
