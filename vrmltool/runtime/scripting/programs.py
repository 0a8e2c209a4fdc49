"""Reads the text of a Script's program, and maps offsets in it back to the file that the user has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Location, Place
from vrmltool.common.source import LINE_END, Source
from vrmltool.files.folders import relative_path
from vrmltool.files.reading import read_file
from vrmltool.files.urls import Target
from vrmltool.language.links.scripts import SCRIPT_SUFFIXES
from vrmltool.language.scene import Node
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.ecmascript import INLINE_SCHEME
from vrmltool.language.syntax.script_schemes import OUR_LANGUAGES
from vrmltool.model.loading.data_urls import DataUrl

MEDIA_TYPE = re.compile(rf"(?:text|application)/(?:x-)?{OUR_LANGUAGES}|text/plain|")
JAVA_SUFFIX = re.compile(r"\.(?:class|java)\s*$", re.IGNORECASE)
LANGUAGE_SCHEME = re.compile(r"\s*(?!https?:|ftp:|file:|data:)([A-Za-z][\w+.-]+):", re.IGNORECASE)
MAKES_NODES = re.compile(r"createVrmlFrom|new\s+SFNode\s*\(\s*[^\s)]")  # Code that has this may add to the world.
# These match two characters in a VRML string, or in a file, that become one in the program.
PAIR_IN_STRING = re.compile(r'\\["\\]|\r\n')
PAIR_IN_FILE = re.compile(r"\r\n")


class CannotRun(Exception):
    """One URL of a Script gives no engine. `why` and `hint` are for the user."""

    def __init__(self, why: str, hint: str | None = None) -> None:
        self.why, self.hint = why, hint


class UnquotedSource(Source):
    """A file that is not VRML: diagnostics give its lines by number, and never show them."""

    def __init__(self, read: Source) -> None:
        super().__init__(read.name, read.text, read.path)
        self._read = read  # The text counts against the world's budget for as long as this exists.

    def locate(self, start: int, end: int) -> Location:
        return replace(super().locate(start, end), excerpt="", excerpt_column=1)


@dataclass(frozen=True)
class Program:
    """ECMAScript with `\\n` for line ends."""

    text: str
    origin: Place[Source]  # Where the text is written, escapes included.
    pairs: re.Pattern[str] | None  # A text that came as an event, or is encoded, has no offsets and no pairs.
    is_vrmlscript: bool = False  # Whether the program is named as VRMLScript, which forgives more than ECMAScript does.
    offsets: Sequence[int] | None = None  # In XML, the offset of each character, and then of the end.

    def place(self, offset: int, length: int = 1) -> Place[Source]:
        """Return the place in the file of `text[offset : offset + length]`."""
        if self.offsets:
            last = len(self.offsets) - 1
            return Place(self.origin.file, self.offsets[min(offset, last)], self.offsets[min(offset + length, last)])
        if self.pairs is None:
            return self.origin
        file, start, end = self.origin
        position = start + offset
        for pair in self.pairs.finditer(file.text, start, end):
            if pair.start() >= position:
                break
            position += 1
        return Place(file, position, position + length)


def offset_of(text: str, line: int, column: int) -> int:
    """Convert a position as QuickJS gives it, counted from 1 and with columns in bytes, to an offset."""
    lines = text.split("\n")
    line = max(1, min(line, len(lines)))
    before = lines[line - 1].encode(errors="replace")[: max(0, column - 1)].decode(errors="ignore")
    return sum(len(earlier) + 1 for earlier in lines[: line - 1]) + len(before)


def is_inline(url: str) -> bool:
    """Whether the URL is itself ECMAScript."""
    return INLINE_SCHEME.match(url) is not None


def is_java(url: str) -> bool:
    return JAVA_SUFFIX.search(url) is not None


def language_of(url: str) -> str | None:
    """The language that a URL names as its scheme, as `castlescript:` does."""
    scheme = LANGUAGE_SCHEME.match(url)
    return scheme[1] if scheme else None


def inline_program(node: Node, url: str) -> Program:
    """Return the program in one of a Script's URLs, for which `is_inline` holds."""
    scheme = INLINE_SCHEME.match(url)
    assert scheme
    text = url[scheme.end() :]
    is_vrmlscript = scheme[1].lower() == "vrml"
    if origin := node.origin("url"):
        for item in tree.walk([origin.syntax]):
            if not isinstance(item, tree.String) or item.value != url or item.start == tree.NOWHERE:
                continue
            if item.offsets:
                offsets = item.offsets[scheme.end() :] or item.offsets
                return Program(text, origin.file.place(offsets[0], offsets[-1]), None, is_vrmlscript, offsets)
            if written := INLINE_SCHEME.match(item.spelling, 1):
                place = origin.file.place(item.start + written.end(), item.end - 1)
                return Program(text, place, PAIR_IN_STRING, is_vrmlscript)
    return Program(text, node.place("url"), None, is_vrmlscript)


def data_program(node: Node, data: DataUrl) -> Program | None:
    """Return the program in a data: URL, or None if the URL is damaged or says that it holds something else."""
    if not MEDIA_TYPE.fullmatch(data.media_type):
        return None
    try:
        text = data.open().read().decode("utf-8-sig", errors="replace")
    except OSError:
        return None
    return Program(LINE_END.sub("\n", text), node.place("url"), None)


def read_program_file(path: Path, budget: Budget, name: str | None = None) -> Source:
    """Read a program's file within the limits. Raises WorldError."""
    name = name or str(relative_path(path))
    read = read_file(path, name, budget)
    budget.limits.check("script_bytes", len(read.text), Source(name).place(), "the size of the program")
    return UnquotedSource(read)


def file_program(target: Target, name: str, budget: Budget) -> Program | None:
    """Return the program in a file that was found, or None if it is not named as ECMAScript. Raises WorldError."""
    if target.path is None or target.path.resolve().suffix.lower() not in SCRIPT_SUFFIXES:
        return None
    source = read_program_file(target.path, budget, name)
    scheme = INLINE_SCHEME.match(source.text)
    start = scheme.end() if scheme else 0
    is_vrmlscript = scheme[1].lower() == "vrml" if scheme else target.path.suffix.lower() == ".vs"
    text = LINE_END.sub("\n", source.text[start:])
    return Program(text, source.place(start, len(source.text)), PAIR_IN_FILE, is_vrmlscript)
