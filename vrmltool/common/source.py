"""The text of one file."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from vrmltool.common.diagnostics import Edit, Location, Place

LINE_END = re.compile(r"\r\n?|\n")
LEGACY_ENCODINGS = ("cp1252", "cp1251", "cp932", "gb18030")  # Authors used these before UTF-8. The likeliest is first.
EXCERPT_REACH = 100  # characters shown on each side of a fault in a long line


@dataclass(eq=False)
class Source:
    """Decoded text with its line ends untouched, and how it was stored."""

    name: str  # the file's name as diagnostics show it
    text: str = ""
    path: Path | None = None  # URLs are relative to its folder
    encoding: str = "utf-8"
    bom: bool = False
    gzipped: bool = False
    damage: str | None = None  # what is wrong with the gzip stream
    lossless: bool = True  # False if bytes were lost or replaced on reading. Such a text is never written back.
    bases: tuple["Source", ...] = ()  # For a text that a Script has made, the files that its URLs are tried from.
    original_names: dict[str, str] = field(default_factory=dict)  # The DEF names that our X3D export has changed.
    has_x3d_scripts: bool = False  # Whether its Scripts were written for X3D's scripting interface.
    tints_textures: bool = False  # In X3D 4 a texture multiplies the colour and the alpha that it replaces in VRML97.

    def __repr__(self) -> str:
        return f"Source({self.name!r})"

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.text))]

    def place(self, start: int = 0, end: int | None = None) -> Place["Source"]:
        return Place(self, start, start if end is None else end)

    def line_number(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def line_start(self, offset: int) -> int:
        return self._line_starts[self.line_number(offset) - 1]

    def locate(self, start: int, end: int) -> Location:
        start = max(0, min(start, len(self.text)))
        line = self.line_number(start)
        line_start = self._line_starts[line - 1]
        first = max(line_start, start - EXCERPT_REACH)
        excerpt = LINE_END.split(self.text[first : start + EXCERPT_REACH], maxsplit=1)[0]
        width = max(1, min(end, first + len(excerpt)) - start)
        return Location(self.name, line, start - line_start + 1, width, excerpt, first - line_start + 1)


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """`text[start:end]` with the edits made, which are in the order of the text."""
    pieces, position = [], start
    for edit in edits:
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:end]])
