"""The layout of a long run of numbers: a vector or a face to a line, each number as it was spelt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from vrmltool.language.schema import Element, FieldType
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.numbers import COMMENT, TO_SPACES, chunks
from vrmltool.language.syntax.printing.comments import trails_code

SCALARS_PER_ROW = 8
LONGEST_FACE_ROW = 16
BLANKS = " \t"  # Other Unicode blanks stay, because they may be letters that were read in the wrong encoding.


@dataclass(frozen=True)
class RowStyle:
    width: int = SCALARS_PER_ROW
    between: str = " "  # This separates the numbers of a row.
    ending: str = ""  # This follows each row but the last.
    faces: bool = False  # If set, a row also ends at -1.

    @classmethod
    def of(cls, kind: FieldType | None, vrml1: bool) -> "RowStyle":
        """The style for a field type. VRML 1.0 requires commas between values, and allows none inside one."""
        if kind is None:
            return cls()
        if not kind.many:
            return cls(4 if kind.width > 1 else SCALARS_PER_ROW)
        if kind.width > 1:
            return cls(kind.width, " ", ",")
        if kind.element is Element.INT:
            return cls(LONGEST_FACE_ROW, ", " if vrml1 else " ", ",", faces=True)
        return cls(SCALARS_PER_ROW, ", ", ",")

    def on_one_line(self, numbers: list[str]) -> str:
        rows, rest = self.rows(" ".join(numbers))
        if rest:
            rows.append(self.between.join(rest))
        return f"{self.ending} ".join(rows)

    def rows(self, spelling: str) -> tuple[list[str], list[str]]:
        """The full rows of a text without comments, and the numbers left over."""
        faces: list[str] = []
        if self.faces:
            faces, spelling = self._faces(spelling)
        numbers = split(spelling)
        whole = len(numbers) - len(numbers) % self.width
        # Zipping one iterator with itself cuts the numbers into rows, much faster than slicing would.
        groups = zip(*[iter(numbers)] * self.width, strict=False)
        return [*faces, *map(self.between.join, groups)], numbers[whole:]

    def _faces(self, spelling: str) -> tuple[list[str], str]:
        """The rows up to the last -1, and the text after it. Bytes are used, as a string for each index is slow."""
        characters = np.frombuffer(f" {spelling} ".encode().translate(TO_SPACES), np.uint8)
        kept = characters != ord(" ")
        kept[:-1] |= kept[1:].copy()  # One space before each number is kept too.
        text = characters[kept].tobytes().decode() + " "
        text = text.replace(" -1 ", " -1\n").replace("\n-1 ", "\n-1\n")  # The second call catches a -1 after a -1.
        *faces, rest = text[1:].replace(" ", self.between).split("\n")
        if faces and max(map(len, faces)) > 2 * self.width:
            faces = list(chain.from_iterable(map(self._wrapped, faces)))
        return faces, rest

    def _wrapped(self, face: str) -> list[str]:
        if face.count(" ") < self.width:
            return [face]
        numbers = face.split(self.between)
        return [self.between.join(numbers[at : at + self.width]) for at in range(0, len(numbers), self.width)]


def split(spelling: str) -> list[str]:
    return spelling.replace(",", " ").split()


def _segments(run: tree.Numbers) -> Iterator[tuple[str, re.Match[str] | None]]:
    """The run's text in parts of bounded length, each with the comment that ends it, if any."""
    for chunk in chunks(run):
        start = chunk.start
        for comment in COMMENT.finditer(run.text, chunk.start, chunk.end):
            yield run.text[start : comment.start()], comment
            start = comment.end()
        yield run.text[start : chunk.end], None


def lay_out(run: tree.Numbers, style: RowStyle, indent: str) -> str:
    """The run as indented lines, with its comments and without the last line end."""
    blocks: list[str] = []
    waiting: list[str] = []
    shown = 0  # This counts the numbers of the unfinished row that were printed before a comment.
    separator = f"{style.ending}\n{indent}"
    for spelling, comment in _segments(run):
        rows, waiting = style.rows(" ".join([*waiting, spelling]))
        if rows:
            rows[0] = style.between.join(rows[0].split(style.between)[shown:])
            shown = 0
            blocks.append(f"{indent}{separator.join(rows)}{style.ending}")
        if comment:
            if len(waiting) > shown:
                blocks.append(indent + style.between.join(waiting[shown:]) + style.between.strip())
                shown = len(waiting)
            if blocks and trails_code(run.text, comment.start()):
                blocks[-1] += f"  {comment.group().rstrip(BLANKS)}"
            else:
                blocks.append(indent + comment.group().rstrip(BLANKS))
    if len(waiting) > shown:
        blocks.append(indent + style.between.join(waiting[shown:]))
    else:
        blocks[-1] = blocks[-1].removesuffix(style.ending)
    return "\n".join(blocks)
