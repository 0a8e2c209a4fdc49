"""Shapes one string into a row or a column of glyphs."""

import itertools
import unicodedata
from typing import NamedTuple

import uharfbuzz

from vrmltool.model.geometry.text.fonts import Font, Typeface

ASCENT = 0.8  # This fraction of a line's height is above the baseline.
LANGUAGES = {"jp": "ja"}  # 6.20.4 gives this code for Japanese.


class Placed(NamedTuple):
    font: Font
    glyph: int
    x: float
    y: float


class ShapedLine(NamedTuple):
    """Glyphs in units of `size`. A row runs from x = 0 on its baseline, and a column fills 0 <= x <= 1 from y = 0."""

    glyphs: list[Placed]
    extent: float


class Shaper:
    """Sets characters in the order in which they are stored, at their natural advances (6.20.3)."""

    def __init__(self, typeface: Typeface, language: str, *, horizontal: bool, ascending: bool) -> None:
        """`ascending` is whether characters advance towards +X, or +Y."""
        self._typeface = typeface
        self._language = LANGUAGES.get(language, language) if language.isascii() and language.isprintable() else ""
        self._horizontal = horizontal
        self._ascending = ascending
        self._fonts: dict[str, Font] = {}
        self.missing: list[str] = []  # The characters that no font has.

    def line(self, string: str) -> ShapedLine:
        if not string.isprintable():
            string = "".join(map(_printable, string))
        runs = [self._shaped(font, "".join(run)) for font, run in itertools.groupby(string, self._font_for)]
        if self._horizontal and not self._ascending:
            runs.reverse()
        glyphs = list(itertools.chain.from_iterable(runs))
        return _row(glyphs) if self._horizontal else _column(glyphs, self._ascending)

    def _font_for(self, character: str) -> Font:
        if character not in self._fonts:
            font = self._typeface.font_for(character)
            if not font and unicodedata.category(character) != "Cf":
                self.missing.append(character)
            self._fonts[character] = font or self._typeface.own_font()
        return self._fonts[character]

    def _shaped(self, font: Font, run: str) -> list[tuple[Placed, float]]:
        """Return each glyph at its offset from the pen, and how far it advances the pen."""
        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints([ord(character) for character in run])
        buffer.direction = "rtl" if self._horizontal and not self._ascending else "ltr"
        buffer.language = self._language or "und"  # Left unset, it would be the machine's language.
        buffer.guess_segment_properties()
        uharfbuzz.shape(font.shaper, buffer, {"kern": False, "liga": False, "vert": not self._horizontal})
        unit = font.unit
        return [
            (Placed(font, info.codepoint, place.x_offset * unit, place.y_offset * unit), place.x_advance * unit)
            for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
        ]


def _printable(character: str) -> str:
    """Return a space for any white space, nothing for a control character or a surrogate, and else the character."""
    if character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cs"):
        return ""
    return character


def _row(shaped: list[tuple[Placed, float]]) -> ShapedLine:
    glyphs = []
    pen = 0.0
    for (font, glyph, x, y), advance in shaped:
        glyphs.append(Placed(font, glyph, pen + x, y))
        pen += advance
    return ShapedLine(glyphs, pen)


def _column(shaped: list[tuple[Placed, float]], ascending: bool) -> ShapedLine:
    """Each character is centred in a square. An accent, which does not advance, stays with its letter."""
    count = sum(advance > 0 for _, advance in shaped)
    glyphs = []
    square = -1
    pen = 0.5
    for (font, glyph, x, y), advance in shaped:
        if advance > 0:
            square += 1
            pen = 0.5 - advance / 2
        from_bottom = square if ascending else count - 1 - square
        glyphs.append(Placed(font, glyph, pen + x, from_bottom + 1 - ASCENT + y))
        pen += advance
    return ShapedLine(glyphs, count)
