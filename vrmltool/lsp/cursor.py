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

LOOKAHEAD = 4000  # This many characters after the cursor are read too, for the rest of its node.
LOOKBACK = 600  # The words before an offset are looked for in steps of this many characters.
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
        # 1. Find the openers and the closers.
        offsets = np.flatnonzero((codes == ord(opener)) | (codes == ord(closer)))
        opens = codes[offsets] == ord(opener)

        # 2. Give each mark its depth of nesting. A closer gets the depth of its opener.
        depths = np.cumsum(np.where(opens, 1, -1)) + ~opens

        # 3. Partners have no other mark of their depth between them, so a stable sort puts them side by side.
        order = np.argsort(depths.astype(np.int16), kind="stable")
        is_pair = opens[order[:-1]] & (depths[order[:-1]] == depths[order[1:]])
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
        if index == len(self._starts):
            return None
        return int(self._starts[index]), int(self._ends[index])


class Cursor:
    def __init__(self, text: str, offset: int) -> None:
        self.text = text
        self.offset = offset
        self.string_start: int | None = None  # Where the string that holds the cursor starts.
        self.comment_start: int | None = None
        # One byte for each character, so that offsets stay the same. Of a string, only the opening quote is left.
        self.code = bytearray(text[: offset + LOOKAHEAD].encode("ascii", "replace"))
        self._blank_out()

    def _blank_out(self) -> None:
        """Replace the strings and comments in `code` by spaces, and note whether one of them holds the cursor."""
        text, code = self.text, self.code
        size = len(code)
        position = 0
        next_quote = next_hash = -1
        while True:
            # 1. Find the next string or comment. `find` passes over numbers many times as fast as a pattern does.
            if next_quote < position:
                next_quote = text.find('"', position, size)
                if next_quote < 0:
                    next_quote = size
            if next_hash < position:
                next_hash = text.find("#", position, size)
                if next_hash < 0:
                    next_hash = size
            is_string = next_quote < next_hash
            start = next_quote if is_string else next_hash
            if start >= size:
                return

            # 2. Blank it out, all but the opening quote of a string.
            found = STRING_OR_COMMENT.match(text, start, size)
            position = found.end() if found else start + 1
            first_blank = start + 1 if is_string else start
            code[first_blank:position] = b" " * (position - first_blank)

            # 3. A cursor at the very end is still inside a comment or an unclosed string, but outside a closed one.
            if found and start < self.offset <= position:
                if not is_string:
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
        before = self.text[max(0, self.offset - LOOKBACK) : self.offset]
        partial = PARTIAL_WORD.match(before[::-1])  # A pattern can only match forwards, so the text is reversed.
        return self.offset - (partial.end() if partial else 0)

    def words_before(self, offset: int) -> list[str]:
        """The words between the last brace, bracket or string and the offset."""
        start = offset
        # Long comments and deep indentation are passed over, so that they do not use up the reach.
        while start > 0 and len(self.code[start:offset].split()) < 20 and offset - start < 100 * LOOKBACK:
            start = max(0, start - LOOKBACK)
        words = [token.text for token in self.tokens(start, offset)]
        for index in reversed(range(len(words))):
            if words[index] in MARKS:
                return words[index + 1 :]
        # Unless the search has reached the top of the text, its first word may have been cut in two.
        return words[1:] if start > 0 else words

    def tokens(self, start: int, end: int) -> Iterator[Token]:
        for found in TOKEN.finditer(self.code, start, end):
            yield Token(self.text[found.start() : found.end()], found.start())

    def own_tokens(self, start: int, end: int) -> Iterator[Token]:
        """The tokens of a body or an interface. Of a node or a list inside it, only the opener is yielded."""
        while True:
            for token in self.tokens(start, end):
                yield token
                if token.text not in ("{", "["):
                    continue
                pairs = self.braces if token.text == "{" else self.brackets
                if pair := pairs.next_pair(token.start):
                    start = pair[1] + 1
                    break
            else:
                return

    def next_character(self) -> str:
        """The first character after the word at the cursor and any blank space."""
        rest = PARTIAL_WORD.match(self.text, self.offset)
        word_end = rest.end() if rest else self.offset
        return self.code[word_end:].lstrip()[:1].decode()
