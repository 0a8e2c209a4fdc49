"""Text that remembers where it is written, through any number of layers of escapes."""

import re
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Passage:
    """A part of a larger text, with its escapes resolved.

    A URL may stand in a script's string, which stands in an HTML attribute. Each has escapes of its own, and an edit
    of the URL still has to find its characters in the file.
    """

    text: str
    offsets: Sequence[int]  # Where each character starts in the larger text, and then where the last one ends.

    @classmethod
    def whole(cls, text: str) -> "Passage":
        return cls(text, range(len(text) + 1))

    @classmethod
    def cut(cls, text: str, start: int, end: int) -> "Passage":
        return cls(text[start:end], range(start, end + 1))

    @classmethod
    def joined(cls, passages: "Sequence[Passage]") -> "Passage":
        """One or more passages of the same text, one after another."""
        offsets = array("q")
        for passage in passages:
            offsets.extend(passage.offsets[:-1])
        offsets.append(passages[-1].offsets[-1])
        return cls("".join(passage.text for passage in passages), offsets)

    @property
    def span(self) -> tuple[int, int]:
        return self.offsets[0], self.offsets[-1]

    def part(self, start: int, end: int) -> "Passage":
        return Passage(self.text[start:end], self.offsets[start : end + 1])

    def within(self, outer: "Passage") -> "Passage":
        """This passage of the text of `outer`, as a passage of the text that `outer` is a part of."""
        return Passage(self.text, [outer.offsets[offset] for offset in self.offsets])

    def stripped(self) -> "Passage":
        start = len(self.text) - len(self.text.lstrip())
        return self.part(start, max(start, len(self.text.rstrip())))

    def unescaped(self, escape: re.Pattern[str], meaning: Callable[[re.Match[str]], str]) -> "Passage":
        """The passage with each match of `escape` replaced by its meaning."""
        pieces: list[str] = []
        offsets = array("q")
        position = 0
        for found in escape.finditer(self.text):
            characters = meaning(found)
            pieces += [self.text[position : found.start()], characters]
            offsets.extend(self.offsets[position : found.start()])
            offsets.extend([self.offsets[found.start()]] * len(characters))
            position = found.end()
        if not pieces:
            return self
        pieces.append(self.text[position:])
        offsets.extend(self.offsets[position:])
        return Passage("".join(pieces), offsets)
