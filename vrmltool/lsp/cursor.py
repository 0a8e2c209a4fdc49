"""What surrounds the cursor, found without parsing.

Completion is asked for in half-written text, just after a keystroke, and parsing 5 MB takes about a second. So strings
and comments are blanked out, the braces and brackets are paired with numpy, and only the words that matter are read.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vrmltool.language.syntax.patterns import COMMENT, NAME_CHAR, STRING

LOOKAHEAD = 4000  # characters after the cursor that are read too, for the rest of its node
LOOKBACK = 600  # characters in which the words before a mark are looked for
STRING_OR_COMMENT = re.compile(rf'({STRING}|"[\s\S]*+)|{COMMENT}')
TOKEN = re.compile(rf'{NAME_CHAR}++|[\[\]{{}}"]'.encode())
PARTIAL_WORD = re.compile(f"{NAME_CHAR}*+")
MARKS = frozenset('[]{}"')


class Token(NamedTuple):
    """A word, a brace, a bracket, or the opening quote that stands for a whole string."""

    text: str
    start: int


class Pairs:
    """The braces of a text, or its brackets. An opener that is never closed ends at the end of the text."""

    def __init__(self, code: bytearray, opener: str, closer: str) -> None:
        codes = np.frombuffer(code, np.uint8)
        offsets = np.flatnonzero((codes == ord(opener)) | (codes == ord(closer)))
        opens = codes[offsets] == ord(opener)
        # Partners have the same level and no other mark of that level between them, so sorting puts them side by side.
        levels = np.cumsum(np.where(opens, 1, -1)) + ~opens
        order = np.argsort(levels.astype(np.int16), kind="stable")
        is_pair = opens[order[:-1]] & (levels[order[:-1]] == levels[order[1:]])
        ends = np.full(len(offsets), len(code))
        ends[order[:-1][is_pair]] = offsets[order[1:][is_pair]]
        self._starts, self._ends = offsets[opens], ends[opens]

    def around(self, offset: int) -> list[int]:
        """The openers that are still open at the offset, outermost first."""
        found: list[int] = self._starts[(self._starts < offset) & (self._ends >= offset)].tolist()
        return found

    def next_pair(self, offset: int) -> tuple[int, int] | None:
        """The first opener at or after the offset, and its closer."""
        index = self._starts.searchsorted(offset)
        return (int(self._starts[index]), int(self._ends[index])) if index < len(self._starts) else None


class Cursor:
    def __init__(self, text: str, offset: int) -> None:
        self.text = text
        self.offset = offset
        self.string_start: int | None = None  # of the string that holds the cursor
        self.comment_start: int | None = None
        # One byte for each character, so that offsets stay the same. Of a string, only the opening quote is left.
        self.code = bytearray(text[: offset + LOOKAHEAD].encode("ascii", "replace"))
        self._blank_out()

    def _blank_out(self) -> None:
        text, code, size = self.text, self.code, len(self.code)
        position, quote, mark = 0, -1, -1
        while True:
            # `find` passes over megabytes of numbers many times as fast as a pattern does.
            if quote < position and (quote := text.find('"', position, size)) < 0:
                quote = size
            if mark < position and (mark := text.find("#", position, size)) < 0:
                mark = size
            if (start := quote if quote < mark else mark) >= size:
                return
            found = STRING_OR_COMMENT.match(text, start, size)
            position = found.end() if found else start + 1
            first = start + (start == quote)
            code[first:position] = b" " * (position - first)
            if found and start < self.offset <= position:
                if start == mark:
                    self.comment_start = start
                elif self.offset < position or not re.fullmatch(STRING, found[0]):
                    self.string_start = start

    @cached_property
    def braces(self) -> Pairs:
        return Pairs(self.code, "{", "}")

    @cached_property
    def brackets(self) -> Pairs:
        return Pairs(self.code, "[", "]")

    @cached_property
    def word_start(self) -> int:
        """Where the word or the string that is being typed starts."""
        if self.string_start is not None:
            return self.string_start
        partial = PARTIAL_WORD.match(self.text[max(0, self.offset - LOOKBACK) : self.offset][::-1])
        return self.offset - (partial.end() if partial else 0)

    def words_before(self, offset: int) -> list[str]:
        """The words between the last brace, bracket or string and the offset."""
        start = offset
        # Long comments and deep indentation are passed over, so that they do not use up the reach.
        while start > 0 and len(self.code[start:offset].split()) < 20 and offset - start < 100 * LOOKBACK:
            start = max(0, start - LOOKBACK)
        words = [token.text for token in self.tokens(start, offset)]
        return words[max((index + 1 for index, word in enumerate(words) if word in MARKS), default=start > 0) :]

    def tokens(self, start: int, end: int) -> Iterator[Token]:
        for found in TOKEN.finditer(self.code, start, end):
            yield Token(self.text[found.start() : found.end()], found.start())

    def own_tokens(self, start: int, end: int) -> Iterator[Token]:
        """The tokens of a body or an interface. Of a node or a list inside it, only the opener is given."""
        while True:
            for token in self.tokens(start, end):
                yield token
                pairs = self.braces if token.text == "{" else self.brackets if token.text == "[" else None
                if pairs and (pair := pairs.next_pair(token.start)):
                    start = pair[1] + 1
                    break
            else:
                return

    def next_character(self) -> str:
        """The first one after the word at the cursor and any blank space."""
        rest = PARTIAL_WORD.match(self.text, self.offset)
        return self.code[rest.end() if rest else self.offset :].lstrip()[:1].decode()
