"""Finds the words and numbers of a large text with numpy, as a Python string for each would be far too slow."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vrmltool.common.maths import Floats, Indices
from vrmltool.common.source import LINE_END
from vrmltool.formats.reading.arrays import distinct_rows

Mask = NDArray[np.bool_]

PIECE_LENGTH = 1 << 19  # The arrays for a piece of this many characters fit in a processor's cache.
SPACE = ord(" ")
KEY_LENGTH = 8  # The first eight characters of a word are compared as one integer.
LONGEST_COMPARED = 120  # Runs of words are compared as text up to this many characters.
KEY_MASKS = np.array([(1 << 8 * length) - 1 for length in range(KEY_LENGTH + 1)], np.uint64)


def spans(text: str, start: int, end: int, boundary: re.Pattern[str] = LINE_END) -> Iterator[tuple[int, int]]:
    """Cut a span of text after matches of `boundary`, and yield the start and the end of each piece."""
    while start < end:
        found = boundary.search(text, min(start + PIECE_LENGTH, end), end)
        stop = found.end() if found else end
        yield start, stop
        start = stop


def piece_of(text: str, start: int, end: int) -> bytes:
    """A span in lower case, with one byte for each character, so that its offsets are those of the text."""
    return text[start:end].encode("ascii", "replace").lower()


def pieces(text: str, start: int, end: int, boundary: re.Pattern[str] = LINE_END) -> Iterator[tuple[int, bytes]]:
    """The offset and the characters of each piece of a span."""
    for offset, stop in spans(text, start, end, boundary):
        yield offset, piece_of(text, offset, stop)


class Words:
    """The words of a piece of text. Blanks and control characters separate them."""

    def __init__(self, piece: bytes) -> None:
        self._length = len(piece)
        self._padded = piece + b" " * KEY_LENGTH
        self.characters = np.frombuffer(self._padded, np.uint8)
        is_in_word = np.zeros(len(self.characters) + 1, bool)  # The first entry is for a blank before the piece.
        np.greater(self.characters, SPACE, out=is_in_word[1:])
        edges = (is_in_word[1:] ^ is_in_word[:-1]).nonzero()[0]
        self.starts: Indices = edges[0::2]
        self.ends: Indices = edges[1::2]

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def lines(self) -> tuple[Indices, Indices]:
        """For each line that is not empty, the number of its first word, and how many words it has."""
        line_ends = ((self.characters == ord("\n")) | (self.characters == ord("\r"))).nonzero()[0]
        bounds = np.concatenate(([0], self.starts.searchsorted(line_ends), [len(self)]))
        sizes = np.diff(bounds)
        return bounds[:-1][sizes > 0], sizes[sizes > 0]

    def keys(self, chosen: Indices | slice) -> NDArray[np.uint64]:
        """An integer for each chosen word, which equals `key_of` a keyword if the word is that keyword."""
        starts = self.starts[chosen]
        lengths = self.ends[chosen] - starts
        at_each_offset = np.ndarray((self._length,), "<u8", self._padded, strides=(1,))
        keys: NDArray[np.uint64] = at_each_offset[starts] & KEY_MASKS[lengths.clip(max=KEY_LENGTH)]
        keys[lengths > KEY_LENGTH] = 0
        return keys

    def word(self, number: int) -> str:
        return self._padded[self.starts[number] : self.ends[number]].decode("ascii", "replace")

    def joined(self, firsts: Indices, counts: Indices) -> bytes:
        """Runs of words, in order, as one text with a space after each run. Each run has its first word and a count."""
        firsts, counts = firsts[counts > 0], counts[counts > 0]
        bounds = np.column_stack((self.starts[firsts], self.ends[firsts + counts - 1] + 1)).ravel()
        # The stretches between the bounds are in turn outside a run and inside one.
        lengths = np.diff(bounds, prepend=0, append=len(self.characters))
        is_inside = np.arange(len(lengths)) % 2 == 1
        return bytes(np.maximum(self.characters[is_inside.repeat(lengths)], SPACE))

    def distinct_vectors(self, firsts: Indices, size: int) -> tuple[Floats, Indices]:
        """The values of runs of `size` words, with a row for each spelling, and the row of every run.

        To compare the text is several times quicker than to convert each repeat of it.
        """
        starts = self.starts[firsts]
        lengths = self.ends[firsts + size - 1] - starts
        if not len(firsts) or lengths.max() > LONGEST_COMPARED:
            text = self.joined(firsts, np.full(len(firsts), size))
            return numbers(text, size * len(firsts)).reshape(-1, size), np.arange(len(firsts))
        # Each run becomes a row of whole integers, in which at least one zero byte follows it.
        width = KEY_LENGTH * (int(lengths.max()) // KEY_LENGTH + 1)
        rows = sliding_window_view(np.frombuffer(self._padded + bytes(width), np.uint8), width)[starts]
        rows *= np.tri(width, k=-1, dtype=np.uint8).take(lengths, axis=0)
        spellings, row_numbers = distinct_rows(rows.view(np.uint64))
        text = np.maximum(spellings.view(np.uint8), SPACE).tobytes()
        return numbers(text, size * len(spellings)).reshape(-1, size), row_numbers


def key_of(keyword: str) -> int:
    return int.from_bytes(keyword.encode(), "little")


def integers(text: bytes, count: int) -> Indices | None:
    """The `count` integers of a text, or None if it holds anything else."""
    try:
        values = np.fromstring(text, np.int64, sep=" ") if count else np.empty(0, np.int64)
    except (ValueError, DeprecationWarning):  # Before numpy 2.3, bad text gave the warning.
        return None
    return values if len(values) == count else None


def numbers(text: bytes, count: int) -> Floats:
    """The values of a text of `count` words between spaces. A word that is not a number gives NaN."""
    try:
        values = np.fromstring(text, np.float64, sep=" ") if count else np.empty(0)
    except (ValueError, DeprecationWarning):
        values = np.empty(0)
    if len(values) == count:
        return values
    return np.array([_number(word) for word in text.split()])


def _number(word: bytes) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan
