"""Colour swatches, and the text that a colour picker writes back."""

import re
from collections.abc import Iterator
from itertools import islice

from lsprotocol import types

from vrmltool.language.scene.literals import spell_numbers
from vrmltool.language.scene.symbols import Symbols
from vrmltool.language.schema.fields import UNIT, MFColor, SFColor
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.numbers import spellings
from vrmltool.lsp.analysis import analysed
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.workspace import Workspace

MOST_SWATCHES = 1000
MOST_IN_A_LIST = 64  # A colour for each vertex of a mesh is data, which nobody picks by hand.
DECIMALS = 3  # Three decimals tell 256 levels apart.


def swatches(workspace: Workspace, buffer: Buffer, _params: object) -> list[types.ColorInformation]:
    analysis = analysed(workspace, buffer)
    if analysis.document.is_xml:  # The numbers of its tree are not those of its text, which a picker would edit.
        return []
    found = []
    for value in _colour_values(analysis.symbols):
        for start, end, (red, green, blue) in _colours_in(value):
            found.append(types.ColorInformation(buffer.range(start, end), types.Color(red, green, blue, 1.0)))
            if len(found) == MOST_SWATCHES:
                return found
    return found


def presentations(params: types.ColorPresentationParams) -> list[types.ColorPresentation]:
    colour = params.color
    text = spell_numbers([round(float(part), DECIMALS) for part in (colour.red, colour.green, colour.blue)])
    return [types.ColorPresentation(text, types.TextEdit(params.range, text))]


def _colour_values(symbols: Symbols) -> Iterator[tree.Value]:
    """The value of each SFColor and MFColor field, in the order of the text."""
    waiting: list[tuple[tree.Item, tree.Item | None]] = [(item, None) for item in reversed(symbols.document.items)]
    while waiting:
        item, holder = waiting.pop()
        is_colour = _field_type_of(symbols, item, holder) in (SFColor.name, MFColor.name)
        if is_colour and isinstance(item, tree.LABELLED) and item.value:
            yield item.value
        waiting += [(part, item) for part in reversed(tree.parts(item))]


def _field_type_of(symbols: Symbols, item: tree.Item, holder: tree.Item | None) -> str | None:
    """The name of the type of a declaration, or of a node's field. Other items have none."""
    if isinstance(item, tree.Declaration):
        return item.type
    if isinstance(item, tree.Field) and isinstance(holder, tree.Node):
        kind = symbols.kind_of(holder)
        if kind and item.name in kind.fields:
            return kind.fields[item.name].type.name
    return None


def _numbers_in(value: tree.Value) -> Iterator[re.Match[str]]:
    items = value.items if isinstance(value, tree.List) else [value]
    for item in items:
        if isinstance(item, tree.Numbers):
            yield from spellings(item)


def _colours_in(value: tree.Value) -> Iterator[tuple[int, int, list[float]]]:
    """The start, the end and the three components of each colour in a field's value."""
    numbers = list(islice(_numbers_in(value), 3 * MOST_IN_A_LIST))
    for red, green, blue in zip(numbers[::3], numbers[1::3], numbers[2::3], strict=False):
        try:
            components = [float(number[0]) for number in (red, green, blue)]
        except ValueError:
            return
        start, end = red.start(), blue.end()
        # A picker replaces the whole range, which would delete a comment between the numbers.
        has_comment = "#" in red.string[start:end]
        if all(map(UNIT.holds, components)) and not has_comment:
            yield start, end, components
