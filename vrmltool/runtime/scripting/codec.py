"""Field values as the JSON that both languages' processes read and write.

    SFBool, SFString, single numbers    themselves
    tuples, and MF fields of numbers    one flat list; null for what is not finite
    MFString                            a list
    SFNode, MFNode                      a node's number or null; a list of those
    SFImage                             [width, height, components, [pixels]]

ECMAScript sends an MF field of tuples as one string instead: the base64 of its 64-bit floats.
A script can tamper with what its side writes, so nothing that is read is trusted.
"""

from binascii import a2b_base64
from collections.abc import Container
from functools import lru_cache
from typing import Any

import numpy as np

from vrmltool.common.maths import Floats
from vrmltool.language.scene import Node
from vrmltool.language.schema import Element, FieldType, Image
from vrmltool.language.schema.fields import SFTime
from vrmltool.language.syntax.numbers import LARGEST_FLOAT

LATEST_TIME = 1e300


class BadValue(ValueError):
    """A script gave a value that its field cannot hold. `salvage` is what to go on with, if anything."""

    def __init__(self, message: str, salvage: Any = None) -> None:
        super().__init__(message)
        self.salvage = salvage


class Codec:
    """Converts values, and numbers the nodes that a world's Scripts have seen."""

    def __init__(self) -> None:
        self._issued = 0
        self._nodes: dict[int, Node] = {}
        self._numbers: dict[Node, int] = {}
        # A Script often sends one list twice running: as its own field, and to the node that it gave that field to.
        self._unpacked = lru_cache(maxsize=1)(_unpacked)

    def number(self, node: Node) -> int:
        if node not in self._numbers:
            self._numbers[node] = self._issued
            self._nodes[self._issued] = node
            self._issued += 1
        return self._numbers[node]

    def node(self, number: Any) -> Node:
        if type(number) is not int or number not in self._nodes:
            raise ValueError("a node is needed, not NULL")
        return self._nodes[number]

    def keep_only(self, nodes: Container[Node]) -> list[int]:
        """Forget all other nodes, and return their numbers, which are not issued again."""
        forgotten = [number for number, node in self._nodes.items() if node not in nodes]
        for number in forgotten:
            del self._numbers[self._nodes.pop(number)]
        return forgotten

    def encode(self, value: Any, kind: FieldType) -> Any:
        if kind.element is Element.NODE:
            if kind.many:
                return [self.number(node) for node in value]
            return self.number(value) if value else None
        if kind.element is Element.IMAGE:
            return [value.width, value.height, value.components, value.pixels.astype(np.int32).tolist()]
        return value.ravel().tolist() if isinstance(value, np.ndarray | np.generic) and kind.many else value

    def decode(self, encoded: Any, kind: FieldType) -> Any:
        """Convert JSON to a value. Raises BadValue for a script's mistake, and ValueError or TypeError for bad JSON."""
        match kind.element:
            case Element.FLOAT if kind.many and isinstance(encoded, str):
                return _floats(self._unpacked(encoded) + 0.0, kind)  # This copy has 0 for -0, as JSON has.
            case Element.FLOAT:
                return _floats(encoded, kind)
            case Element.INT:
                return kind.array(encoded) if kind.many else int(np.int32(encoded))
            case Element.NODE if kind.many:
                return [self.node(number) for number in encoded if number is not None]
            case Element.NODE:
                return None if encoded is None else self.node(encoded)
            case Element.STRING:
                return tuple(map(text_of, encoded)) if kind.many else text_of(encoded)
            case Element.IMAGE:
                return _image(*encoded)
        return bool(encoded)


def text_of(encoded: Any) -> str:
    """Convert to text without the lone surrogates that both languages allow and UTF-8 does not."""
    return str(encoded).encode(errors="replace").decode()


def _unpacked(text: str) -> Floats:
    return np.frombuffer(a2b_base64(text))


def _floats(encoded: Any, kind: FieldType) -> Any:
    largest = LATEST_TIME if kind.single is SFTime else LARGEST_FLOAT
    if not kind.many:
        numbers = encoded if kind.width > 1 else [encoded]
        if len(numbers) != kind.width or not all(number is not None and abs(number) <= largest for number in numbers):
            raise BadValue("is not finite")
        return tuple(map(float, numbers)) if kind.width > 1 else float(encoded)
    array = kind.array(encoded)
    if not np.abs(array).max(initial=0) <= largest:  # This is also true if any is NaN.
        raise BadValue("has numbers that are not finite", np.where(np.abs(array) <= largest, array, 0.0))
    return array


def _image(width: int, height: int, components: int, pixels: list[int]) -> Image:
    width, height, components = int(width), int(height), int(components)
    count = width * height
    fewest_components = 1 if count else 0
    if min(width, height) < 0 or not fewest_components <= components <= 4 or len(pixels) < count:
        raise BadValue(f"is no image: {width} by {height}, {components} components, {len(pixels):,} pixels")
    return Image(width, height, components, np.array(pixels[:count], np.int64).astype(np.uint32).reshape(count))
