"""XML's rules for names, attributes and comments, by which a world's text stays text."""

import re
from functools import cache
from xml.parsers import expat

from vrmltool.common.diagnostics import printable

# XML 1.0 has no way to write these characters, not even as references.
FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")
# A reader turns a literal tab or line end in an attribute into a space.
REFERENCES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&apos;", "\n": "&#10;", "\t": "&#9;"})
HYPHEN_BEFORE_HYPHEN = re.compile(r"-(?=-)")


def xml_name(name: str) -> str:
    """The name as an xs:ID, with each character that may not stand there spelt as in `a_x0024_b` for `a$b`.

    The result depends on nothing but the name, so files that refer to each other's names agree.
    """
    if PLAIN_NAME.fullmatch(name):
        return name
    return "".join(
        character if _may_stand_in_name(character, not position) else f"_x{ord(character):04X}_"
        for position, character in enumerate(name or "_")
    )


@cache
def _may_stand_in_name(character: str, is_first: bool) -> bool:
    """Ask expat, which has the same tables of letters as XML Schema 1.0. X3D itself forbids `:` and `.`."""
    if character in ":. \t\r\n" or FORBIDDEN.match(character):
        return False
    try:
        expat.ParserCreate().Parse(f"<{'' if is_first else 'a'}{character}a/>", True)
    except expat.ExpatError:
        return False
    return True


def escaped(text: str) -> str:
    """Text for an attribute in single quotes. A forbidden character becomes U+FFFD."""
    return FORBIDDEN.sub("\ufffd", text).translate(REFERENCES)


def comment(text: str) -> str:
    """A comment of one line. XML allows no `--` in it, so a space goes between such hyphens."""
    return f"<!-- {HYPHEN_BEFORE_HYPHEN.sub('- ', printable(text.expandtabs().strip()))} -->"


class XmlLines:
    """An XML document that is written element by element. Attribute values have to be escaped already."""

    STEP = "  "
    DEEPEST_INDENT = 40  # Without this bound, the size of the output would grow with the square of the depth.

    def __init__(self) -> None:
        self._lines = ["<?xml version='1.0' encoding='UTF-8'?>"]
        self._open: list[tuple[str, int]] = []  # The tag of each open element, and the number of lines up to it.

    @property
    def indent(self) -> str:
        return self.STEP * min(len(self._open), self.DEEPEST_INDENT)

    def open(self, tag: str, attributes: dict[str, str] | None = None) -> None:
        spelt = "".join([f" {name}='{value}'" for name, value in (attributes or {}).items()])
        self.line(f"<{tag}{spelt}>")
        self._open.append((tag, len(self._lines)))

    def close(self) -> None:
        tag, count = self._open.pop()
        if count == len(self._lines):
            self._lines[-1] = f"{self._lines[-1][:-1]}/>"
        else:
            self.line(f"</{tag}>")

    def empty(self, tag: str, attributes: dict[str, str]) -> None:
        self.open(tag, attributes)
        self.close()

    def line(self, markup: str) -> None:
        self._lines.append(self.indent + markup)

    def encoded(self) -> bytes:
        return "\n".join([*self._lines, ""]).encode()
