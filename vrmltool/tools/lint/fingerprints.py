"""Fingerprints, which tell a fault from others with the same code and subject, as in two Shapes without names.

A fault's position and its content each say which node it is in, and either may change while the fault stays: editing
the node keeps its position, and moving lines keeps its content. Layout and comments count for neither.

Baselines store fingerprints, so their form is part of that file format: change it only with `baseline.VERSION`.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

from numpy.typing import NDArray

from vrmltool.common.diagnostics import Fingerprint
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.patterns import COMMENT, NAME_CHAR, STRING
from vrmltool.language.syntax.positions import enclosing
from vrmltool.tools.lint.subjects import LONGEST_PART, subject_parts

MOST_WORDS = 300  # A Shape is known by its beginning, so that a large mesh is not read again.
MOST_VALUES = 1000  # A list with more faulty values gets one checksum for them all.
WORD = re.compile(rf"{COMMENT}|(?P<word>{STRING}|{NAME_CHAR}++)")


def checksum(words: Iterable[str]) -> str:
    return f"{zlib.crc32(' '.join(words).encode(errors='backslashreplace')):08x}"


class Fingerprinter:
    """Makes the fingerprints of one file's faults, and keeps what several of them share."""

    def __init__(self, document: tree.Document) -> None:
        self._document = document
        self._ranks: dict[tree.Item, int] = {}
        self._contents: dict[tree.Item, str] = {}
        self._own_fields: dict[tree.Node, str] = {}

    def at(self, start: int, end: int, values: NDArray[Any] | None) -> Fingerprint:
        """The fingerprint of the fault at a span. `values` are the faulty ones, if it is in a list of numbers."""
        path = enclosing(self._document.items, start)
        checksums = _value_checksums(values) if values is not None else []
        if long_subject := self.long_subject(start, end):
            checksums.append(long_subject)
        return Fingerprint(self._position(path), self._content(path), tuple(sorted(checksums)))

    def long_subject(self, start: int, end: int) -> str:
        """A checksum of the whole subject at a span, or nothing if the subject is short enough to say it all."""
        parts = subject_parts(self._document, enclosing(self._document.items, start), start, end)
        return checksum(parts) if any(len(part) > LONGEST_PART for part in parts) else ""

    def _position(self, path: list[tree.Item]) -> str:
        """The rank of each node on the path among its siblings of the same type, from the nearest name down."""
        ranks: list[str] = []
        for depth, item in enumerate(path):
            if _is_named(item):
                ranks.clear()
            elif isinstance(item, tree.Node):
                if item not in self._ranks:
                    self._rank(tree.parts(path[depth - 1]) if depth else self._document.items)
                ranks.append(f"{item.type} {self._ranks[item]}")
        return checksum(ranks)

    def _rank(self, siblings: list[tree.Item]) -> None:
        counts = Counter[str]()
        for sibling in siblings:
            if isinstance(sibling, tree.Node):
                self._ranks[sibling] = counts[sibling.type]
                counts[sibling.type] += 1

    def _content(self, path: list[tree.Item]) -> str:
        """The text of the fault's Shape, or else of its node, and the values of the groups up to the nearest name."""
        nodes = [item for item in path if isinstance(item, tree.Node)]
        if not nodes:
            return checksum([])
        shapes = [node for node in nodes if node.type == "Shape"]
        unit = (shapes or nodes)[-1]
        if unit not in self._contents:
            words = self._words(unit.type_start, unit.end)
            for outer in reversed(nodes[: nodes.index(unit)]):
                words.append(self._fields_of(outer))
                if outer.name:
                    break
            self._contents[unit] = checksum(words)
        return self._contents[unit]

    def _fields_of(self, group: tree.Node) -> str:
        """A checksum of the fields that hold single values, such as a translation."""
        if group not in self._own_fields:
            words = []
            for item in group.items:
                if isinstance(item, tree.Field) and isinstance(item.value, tree.Numbers | tree.String):
                    words += self._words(item.start, item.end)
            self._own_fields[group] = checksum(words)
        return self._own_fields[group]

    def _words(self, start: int, end: int) -> list[str]:
        """The first words of a span, without comments, commas and brackets, and with any line ends as blanks."""
        matches = WORD.finditer(self._document.source.text, start, end)
        words = (match["word"] for match in matches if match["word"])
        return [" ".join(word.split()) for word in islice(words, MOST_WORDS)]


def _is_named(item: tree.Item) -> bool:
    return isinstance(item, tree.PROTOTYPES) or (isinstance(item, tree.Node) and bool(item.name))


def _value_checksums(values: NDArray[Any]) -> list[str]:
    rows = values.astype("<f8") + 0.0  # Adding 0 turns -0 into 0.
    if len(rows) > MOST_VALUES:
        return [f"{zlib.crc32(rows.tobytes()):08x}"]
    return [f"{zlib.crc32(rows[number : number + 1].tobytes()):08x}" for number in range(len(rows))]
