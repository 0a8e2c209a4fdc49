"""Lays out contact sheets: small pictures in rows, each with a label."""

import io
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image

from vrmltool.common.diagnostics import printable
from vrmltool.tools.render.files.labels import shortened

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

    from vrmltool.model.geometry.text.fonts import Font

MOST_CELLS = 100  # One sheet holds this many.
GAP = 4
LINE_HEIGHT = 14
LABEL_MARGIN = 4
FONT_SIZE = 11
PAPER, INK, NO_PICTURE = "#e8e8e8", "#202020", "#c04040"


class Cell(NamedTuple):
    label: tuple[str, ...]  # The label's lines.
    image: Image.Image | None  # The image is None for a world that could not be drawn.


class _Line(NamedTuple):
    text: str
    corner: tuple[int, int]


@dataclass(frozen=True)
class Sheets:
    cells: int
    cell_size: tuple[int, int]
    label_lines: int = 1

    @property
    def count(self) -> int:
        return math.ceil(self.cells / MOST_CELLS)

    @property
    def size(self) -> tuple[int, int]:
        """The size in pixels of each sheet."""
        rows = math.ceil(min(self.cells, MOST_CELLS) / self._columns)
        return GAP + self._columns * self._pitch[0], GAP + rows * self._pitch[1]

    @property
    def _columns(self) -> int:
        return math.ceil(math.sqrt(min(self.cells, MOST_CELLS)))

    @property
    def _pitch(self) -> tuple[int, int]:
        return self.cell_size[0] + GAP, self.cell_size[1] + LABEL_MARGIN + self.label_lines * LINE_HEIGHT + GAP

    def of(self, cells: Iterable[Cell]) -> Iterator[Image.Image]:
        width, height = self.cell_size
        for _, group in itertools.groupby(enumerate(cells), lambda numbered: numbered[0] // MOST_CELLS):
            sheet = Image.new("RGB", self.size, PAPER)
            lines: dict[int, list[_Line]] = defaultdict(list)  # The first lines of all labels, the second, and so on.
            for number, (label, image) in group:
                row, column = divmod(number % MOST_CELLS, self._columns)
                x, y = GAP + column * self._pitch[0], GAP + row * self._pitch[1]
                if image is None:
                    sheet.paste(NO_PICTURE, (x, y, x + width, y + height))
                else:
                    sheet.paste(image, (x, y), image if image.mode == "RGBA" else None)
                printable_lines = [line for line in map(printable, label) if line]
                for index, line in enumerate(printable_lines):
                    lines[index].append(_Line(line, (x, y + height + LABEL_MARGIN // 2 + index * LINE_HEIGHT)))
            for alike in lines.values():
                _write(sheet, alike, width)
            yield sheet


def _write(sheet: Image.Image, lines: list[_Line], width: int) -> None:
    """Write the same line of every label, each shortened with regard to the others."""
    from PIL import ImageDraw

    pen = ImageDraw.Draw(sheet)
    texts = {line.text for line in lines}
    for text, corner in lines:
        font = _font_for(text)
        pen.text(corner, shortened(text, texts, partial(_fits, font, width)), INK, font)


def _font_for(label: str) -> "FreeTypeFont":
    """Choose one of the fonts of Text nodes for a label, since Pillow's own has only ASCII."""
    from vrmltool.model.geometry.text.fonts import Typeface

    sans = Typeface("SANS", "PLAIN")
    return _loaded(sans.font_for(max(label)) or sans.own_font())


@cache
def _loaded(font: "Font") -> "FreeTypeFont":
    from PIL import ImageFont

    return ImageFont.truetype(io.BytesIO(font.shaper.face.blob.data), FONT_SIZE)


def _fits(font: "FreeTypeFont", width: int, label: str) -> bool:
    return font.getlength(label) <= width
