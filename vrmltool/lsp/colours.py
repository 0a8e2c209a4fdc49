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
DECIMALS = 3  # enough to tell 256 levels apart


def swatches(workspace: Workspace, buffer: Buffer, _params: object) -> list[types.ColorInformation]:
    colours = (
        types.ColorInformation(buffer.range(start, end), types.Color(red, green, blue, 1.0))
        for value in _colour_values(analysed(workspace, buffer).symbols)
        for start, end, (red, green, blue) in _colours_in(value)
    )
    return list(islice(colours, MOST_SWATCHES))


def presentations(params: types.ColorPresentationParams) -> list[types.ColorPresentation]:
    colour = params.color
    text = spell_numbers([round(float(part), DECIMALS) for part in (colour.red, colour.green, colour.blue)])
    return [types.ColorPresentation(text, types.TextEdit(params.range, text))]


def _colour_values(symbols: Symbols) -> Iterator[tree.Value]:
    """The value of each SFColor and MFColor field, in the order of the text."""
    waiting: list[tuple[tree.Item, tree.Item | None]] = [(item, None) for item in reversed(symbols.document.items)]
    while waiting:
        item, holder = waiting.pop()
        type_name = None
        if isinstance(item, tree.Declaration):
            type_name = item.type
        elif isinstance(item, tree.Field) and isinstance(holder, tree.Node) and (kind := symbols.kind_of(holder)):
            type_name = spec.type.name if (spec := kind.fields.get(item.name)) else None
        if type_name in (SFColor.name, MFColor.name) and isinstance(item, tree.LABELLED) and item.value:
            yield item.value
        waiting += [(part, item) for part in reversed(tree.parts(item))]


def _colours_in(value: tree.Value) -> Iterator[tuple[int, int, list[float]]]:
    runs = (
        each for each in (value.items if isinstance(value, tree.List) else [value]) if isinstance(each, tree.Numbers)
    )
    numbers: list[re.Match[str]] = list(islice((each for run in runs for each in spellings(run)), 3 * MOST_IN_A_LIST))
    for triple in zip(numbers[::3], numbers[1::3], numbers[2::3], strict=False):
        try:
            parts = [float(each[0]) for each in triple]
        except ValueError:
            return
        start, end = triple[0].start(), triple[2].end()
        # A picker replaces the whole range, which would delete a comment between the numbers.
        if all(map(UNIT.holds, parts)) and "#" not in triple[0].string[start:end]:
            yield start, end, parts
