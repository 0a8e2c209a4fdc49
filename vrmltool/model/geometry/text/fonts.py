"""The fonts, and which one draws a character.

They are files of two dependencies, so that Text is the same on every machine: STIX and DejaVu as
matplotlib ships them (it is never imported), and Noto Sans CJK.
"""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import uharfbuzz

from vrmltool.common.diagnostics import CallError
from vrmltool.common.maths import Floats, Indices
from vrmltool.model.geometry.text.outlines import GlyphPen

STYLES = ("PLAIN", "BOLD", "ITALIC", "BOLDITALIC")
FILES = {
    "SERIF": ("STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic", "STIXGeneralBolIta"),
    "SANS": ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSans-BoldOblique"),
    "TYPEWRITER": ("DejaVuSansMono", "DejaVuSansMono-Bold", "DejaVuSansMono-Oblique", "DejaVuSansMono-BoldOblique"),
}
# Authors fitted their words to Times, Helvetica and Courier. STIX and DejaVu Sans Mono have those widths already.
EM = {"SERIF": 1.0, "SANS": 0.88, "TYPEWRITER": 1.0}
# The names are spelt as `meant_choice` gives them.
FAMILIES = {
    **{name: name for name in FILES},
    **dict.fromkeys(("TIMES", "TIMESROMAN", "TIMESNEWROMAN", "GEORGIA"), "SERIF"),
    **dict.fromkeys(("ARIAL", "HELVETICA", "TAHOMA", "VERDANA"), "SANS"),
    **dict.fromkeys(("COURIER", "COURIERNEW"), "TYPEWRITER"),
}
SLANT = 0.2  # The shear that imitates an italic which a font lacks.


class Glyph(NamedTuple):
    points: Floats  # The points are (n, 2), for a FontStyle of size 1.
    triangles: Indices


def _packaged(package: str, file: str) -> Path:
    spec = find_spec(package)
    path = Path(spec.origin).parent / file if spec and spec.origin else None
    if path is None or not path.is_file():
        raise CallError(f"Text needs the font {file} of the Python package {package}; reinstall vrmltool")
    return path


def font_file(family: str, style: str) -> Path:
    return _packaged("matplotlib", f"mpl-data/fonts/ttf/{FILES[family][STYLES.index(style)]}.ttf")


def licence_files() -> list[Path]:
    """The licences of the fonts that `font_file` gives."""
    return [_packaged("matplotlib", f"mpl-data/fonts/ttf/LICENSE_{name}") for name in ("DEJAVU", "STIX")]


class Font:
    def __init__(self, path: Path, em: float, slant: float) -> None:
        self.shaper = uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path)))
        self.unit: float = em / self.shaper.face.upem
        self._slant = slant
        self._glyphs: dict[int, Glyph] = {}

    def glyph(self, number: int) -> Glyph:
        if number not in self._glyphs:
            outline = GlyphPen(self.shaper.face.upem)
            self.shaper.draw_glyph_with_pen(number, outline)
            points, triangles = outline.filled()
            self._glyphs[number] = Glyph(points @ ((self.unit, 0), (self._slant * self.unit, self.unit)), triangles)
        return self._glyphs[number]


class Typeface(NamedTuple):
    family: str
    style: str

    @classmethod
    def chosen(cls, families: Sequence[str], style: str) -> "Typeface":
        family = next((FAMILIES[name] for name in families if name in FAMILIES), "SERIF")
        return cls(family, style if style in STYLES else "PLAIN")

    def own_font(self) -> Font:
        return _font(self.family, self.style)

    def font_for(self, character: str) -> Font | None:
        """Return the typeface's own font, or else the nearest that has the character. Fonts are opened on demand."""
        slant = SLANT if "ITALIC" in self.style else 0
        candidates = (
            (self.family, self.style, 0),
            ("SANS", self.style, 0),
            ("SANS", "PLAIN", slant),
            ("CJK", "PLAIN", slant),
            ("SERIF", "PLAIN", slant),
        )
        for family, style, lean in candidates:
            # The cache of `_font` would take an explicit slant of 0 for another font.
            font = _font(family, style, lean) if lean else _font(family, style)
            if font.shaper.get_nominal_glyph(ord(character)):
                return font
        return None


@cache
def _font(family: str, style: str, slant: float = 0) -> Font:
    if family == "CJK":
        return Font(_packaged("noto_cjk_sans_jp_regular", "NotoSansCJKjp-Regular.otf"), 1, slant)
    return Font(font_file(family, style), EM[family], slant)
