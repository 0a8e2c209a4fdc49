"""The values of a PLY file's elements. Both forms find where each row starts, and then read a property at a time."""

import struct
from array import array
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.diagnostics import WorldError, plural
from vrmltool.common.maths import Floats, Indices, ranges, starts_of
from vrmltool.common.source import Source
from vrmltool.formats.ply.header import Element, Header
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.words import Words, numbers, pieces


class Column(NamedTuple):
    """One property of all the rows of an element."""

    values: NDArray[Any]  # The lists of a list property lie end to end.
    sizes: Indices | None  # The length of each list, or None if the property is not a list.
    is_float: bool


class Table:
    """The rows of one element. Taking a column removes it, so the columns that remain are those that nothing used."""

    def __init__(self, name: str, length: int) -> None:
        self.name = name
        self.length = length
        self.columns: dict[str, Column] = {}

    def take(self, *spellings: tuple[str, ...]) -> Column | None:
        """The first of the sets of properties that the element has, with one row of values for each of its rows."""
        for names in spellings:
            if all(name in self.columns and self.columns[name].sizes is None for name in names):
                taken = [self.columns.pop(name) for name in names]
                return Column(np.column_stack([column.values for column in taken]), None, taken[0].is_float)
        return None

    def take_list(self, *names: str) -> tuple[NDArray[Any], Indices] | None:
        """The values and the sizes of the first of the list properties that the element has."""
        for name in names:
            column = self.columns.get(name)
            if column and column.sizes is not None:
                del self.columns[name]
                return column.values, column.sizes
        return None


def read_tables(mesh_file: MeshInput, header: Header, data: bytes) -> list[Table]:
    """A table for each element that has any values."""
    elements = [element for element in header.elements if element.length and element.properties]
    body = memoryview(data)[header.size :]
    if header.byte_order:
        return _binary_tables(mesh_file, elements, _BinaryBody(body, header.byte_order))
    comma = data.find(b",", header.size)
    if comma >= 0:
        place = Source(mesh_file.source.name, str(data[: comma + 1], "latin-1")).place(comma)
        raise mesh_file.damaged("PLY has no commas", place, "put a point before decimals, and blanks between numbers")
    return _text_tables(mesh_file, elements, _TextBody(body))


class _BinaryBody:
    """The data of a binary file. Its positions count bytes."""

    def __init__(self, data: memoryview, byte_order: str) -> None:
        self.data = data
        self.byte_order = byte_order

    def width(self, value_type: str) -> int:
        return struct.calcsize(self.byte_order + value_type)

    def values(self, value_type: str, positions: Indices) -> NDArray[Any]:
        count = max(len(self.data) - self.width(value_type) + 1, 0)
        at_each_byte = np.ndarray((count,), self.byte_order + value_type, self.data, strides=(1,))
        return at_each_byte[positions].astype(value_type, copy=False)


class _TextBody:
    """The data of a text file, which has a row on each line. Its positions count numbers."""

    def __init__(self, data: memoryview) -> None:
        text = str(data, "latin-1")
        number_arrays: list[Floats] = [np.empty(0)]
        size_arrays: list[Indices] = [np.empty(0, np.int64)]
        for _, piece in pieces(text, 0, len(text)):
            words = Words(piece)
            firsts, sizes = words.lines
            number_arrays.append(numbers(words.joined(firsts, sizes), len(words)))
            size_arrays.append(sizes)
        self._numbers = np.concatenate(number_arrays)
        self.row_sizes: Indices = np.concatenate(size_arrays)

    def width(self, value_type: str) -> int:
        return 1

    def values(self, value_type: str, positions: Indices) -> NDArray[Any]:
        return self._numbers[positions]


def _table(
    mesh_file: MeshInput, element: Element, body: _BinaryBody | _TextBody, starts: Indices, ends: Indices
) -> Table:
    """Read the rows that lie between these positions."""

    def check_room(positions: NDArray[Any]) -> None:
        fits = (positions >= starts) & (positions <= ends)
        if not fits.all():
            raise mesh_file.damaged(f"{element.name} {fits.argmin():,} has fewer values than the header declares")

    table = Table(element.name, element.length)
    positions = starts
    for name, value_type, length_type in element.properties:
        width = body.width(value_type)
        if length_type:
            list_starts = positions + body.width(length_type)
            check_room(list_starts)
            lengths = body.values(length_type, positions).astype(float)
            check_room(np.where(lengths >= 0, list_starts + lengths * width, -1))
            sizes = lengths.astype(np.int64)
            value_positions = list_starts.repeat(sizes) + ranges(np.zeros_like(sizes), sizes) * width
            column = Column(body.values(value_type, value_positions), sizes, value_type in "fd")
            positions = list_starts + sizes * width
        else:
            check_room(positions + width)
            column = Column(body.values(value_type, positions), None, value_type in "fd")
            positions = positions + width
        # A property whose name came before gets one that nothing takes, so that it is reported.
        table.columns[f"{name} (again)" if name in table.columns else name] = column
    if (positions < ends).any():
        mesh_file.omit_named("elements' values beyond those that the header declares", element.name, lost=True)
    return table


def _text_tables(mesh_file: MeshInput, elements: list[Element], body: _TextBody) -> list[Table]:
    promised = sum(element.length for element in elements)
    present = len(body.row_sizes)
    if present < promised:
        raise mesh_file.damaged(f"the file is cut short: its header promises {promised:,} rows, and it has {present:,}")
    if present > promised:
        extra = plural(present - promised, "row")
        mesh_file.omit(f"the file has {extra} more than its header declares, which cannot be read", lost=True)
    starts = starts_of(body.row_sizes)
    ends = starts + body.row_sizes
    tables = []
    first_row = 0
    for element in elements:
        rows = slice(first_row, first_row + element.length)
        tables.append(_table(mesh_file, element, body, starts[rows], ends[rows]))
        first_row = rows.stop
    return tables


def _binary_tables(mesh_file: MeshInput, elements: list[Element], body: _BinaryBody) -> list[Table]:
    tables = []
    position = 0
    for element in elements:
        bounds = _row_bounds(mesh_file, element, body, position)
        tables.append(_table(mesh_file, element, body, bounds[:-1], bounds[1:]))
        position = int(bounds[-1])
    mesh_file.omit_tail(body.data[position:], "the elements that its header declares")
    return tables


class _ListLayout(NamedTuple):
    gap: int  # The bytes of plain properties between the list before it, or the start of the row, and this list.
    length: struct.Struct
    length_type: str
    value_width: int


def _row_bounds(mesh_file: MeshInput, element: Element, body: _BinaryBody, start: int) -> Indices:
    """Where each row of a binary element starts, and where the last one ends."""

    def cut_short(row: int) -> WorldError:
        return mesh_file.damaged(f"the file is cut short, at {element.name} {row:,}")

    # 1. Lay out a row as its lists, with the gaps before and after them.
    layouts = []
    gap = 0
    for _, value_type, length_type in element.properties:
        if length_type:
            length = struct.Struct(body.byte_order + length_type)
            layouts.append(_ListLayout(gap, length, length_type, body.width(value_type)))
            gap = 0
        else:
            gap += body.width(value_type)

    # 2. Walk the rows, since the lengths of a row's lists say where the next row starts.
    bounds = array("q", [start])
    position = start
    for row in range(element.length):
        length_positions = []
        for layout in layouts:
            position += layout.gap
            if position + layout.length.size > len(body.data):
                raise cut_short(row)
            length_positions.append(position)
            size = int(layout.length.unpack_from(body.data, position)[0])
            position += layout.length.size + max(size, 0) * layout.value_width
        position += gap
        if position > len(body.data):
            raise cut_short(row)
        bounds.append(position)
        if row > 0:
            continue

        # 3. In most files every row is like the first, which numpy can confirm without the walk.
        row_size = position - start
        rows_with_room = (len(body.data) - start) // row_size
        if rows_with_room >= element.length:
            shifts = np.arange(element.length + 1) * row_size
            if _lengths_repeat(body, layouts, length_positions, shifts[:-1]):
                return start + shifts
        elif not layouts:
            raise cut_short(rows_with_room)
    return np.array(bounds)


def _lengths_repeat(body: _BinaryBody, layouts: list[_ListLayout], positions: list[int], shifts: Indices) -> bool:
    """Whether the length of each list, which the first row has at `positions`, is the same after every shift."""
    for layout, position in zip(layouts, positions, strict=True):
        lengths = body.values(layout.length_type, position + shifts)
        if (lengths != lengths[0]).any():
            return False
    return True
