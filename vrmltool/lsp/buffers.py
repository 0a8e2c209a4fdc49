"""The text of a document, and its offsets as the protocol's lines and characters.

pygls has a document class, but it also ends lines at form feeds and at U+0085, which editors do not, and each of
its conversions goes through the whole text.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from lsprotocol import types
from numpy.typing import NDArray
from pygls.uris import to_fs_path

from vrmltool.common.diagnostics import Location
from vrmltool.common.source import Source
from vrmltool.files.reading import BOM

# From each of these code points on, a character takes one more code unit.
WIDER_FROM = {"utf-8": (0x80, 0x800, 0x10000), "utf-16": (0x10000,), "utf-32": ()}
LINE_FEED, CARRIAGE_RETURN = b"\n\r"


@dataclass(frozen=True, eq=False)
class Buffer:
    """One version of a document. Offsets count the characters of `text`, as everywhere else in vrmltool."""

    uri: str
    content: str  # The text as the editor has it, which may start with a byte order mark.
    encoding: str = "utf-16"  # The encoding whose code units positions count, as the client has negotiated it.
    version: int | None = None  # None for a file that is not open
    is_editable: bool = True  # False for a file that an editor would not read as this text, such as a gzipped one

    @cached_property
    def text(self) -> str:
        return self.content.removeprefix(BOM)

    @cached_property
    def path(self) -> Path | None:
        """None for a document that is no file, such as one that has never been saved."""
        name = to_fs_path(self.uri)
        return Path(name) if name and "\0" not in name else None

    @cached_property
    def source(self) -> Source:
        return Source(str(self.path or self.uri), self.text, self.path)

    def changed(self, change: types.TextDocumentContentChangeEvent, version: int) -> "Buffer":
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            return replace(self, content=change.text, version=version)
        start, end = sorted(map(self._index, (change.range.start, change.range.end)))
        return replace(self, content=self.content[:start] + change.text + self.content[end:], version=version)

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line stands for the end of that line."""
        return max(0, self._index(position) - self._bom_length)

    def position(self, offset: int) -> types.Position:
        index = min(max(0, offset) + self._bom_length, len(self.content))
        line = self._line_of(index)
        return types.Position(line, self._units(index) - self._units(int(self._line_starts[line])))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def span_of(self, location: Location) -> tuple[int, int]:
        """The offsets of a diagnostic's place in this text, which end with the line at the latest."""
        line = min(location.line, len(self._line_starts)) - 1
        line_start = max(0, int(self._line_starts[line]) - self._bom_length)
        line_end = self._line_end(line) - self._bom_length
        start = min(line_start + location.column - 1, line_end)
        return start, min(start + location.width, line_end)

    def edit(self, start: int, end: int, text: str) -> types.TextEdit:
        return types.TextEdit(self.range(start, end), text)

    @property
    def _bom_length(self) -> int:
        return len(self.content) - len(self.text)

    @cached_property
    def _line_starts(self) -> NDArray[Any]:
        codes = np.frombuffer(self.content.encode("ascii", "replace") + b" ", np.uint8)
        is_end = codes[:-1] == LINE_FEED
        if "\r" in self.content:
            is_end |= (codes[:-1] == CARRIAGE_RETURN) & (codes[1:] != LINE_FEED)
        return np.concatenate([[0], np.flatnonzero(is_end) + 1])

    @cached_property
    def _wide_characters(self) -> NDArray[Any]:
        """The index of each character, once for every code unit that it takes beyond the first."""
        if self.content.isascii():
            return np.zeros(0, int)
        codes = np.frombuffer(self.content.encode("utf-32-le", "surrogatepass"), np.uint32)
        non_ascii = np.flatnonzero(codes > 0x7F)
        return np.repeat(non_ascii, np.searchsorted(WIDER_FROM[self.encoding], codes[non_ascii], side="right"))

    def _units(self, index: int) -> int:
        """The code units before a character of `content`."""
        if len(self._wide_characters) == 0:
            return index
        return index + int(self._wide_characters.searchsorted(index))

    def _line_of(self, index: int) -> int:
        return int(self._line_starts.searchsorted(index, "right")) - 1

    def _line_end(self, line: int) -> int:
        if line + 1 >= len(self._line_starts):
            return len(self.content)
        following = int(self._line_starts[line + 1])
        return following - (2 if self.content.endswith("\r\n", 0, following) else 1)

    def _index(self, position: types.Position) -> int:
        """The index in `content` of the character at a position."""
        if position.line >= len(self._line_starts):
            return len(self.content)
        start, end = int(self._line_starts[position.line]), self._line_end(position.line)
        return start + bisect_left(range(start, end), self._units(start) + position.character, key=self._units)
