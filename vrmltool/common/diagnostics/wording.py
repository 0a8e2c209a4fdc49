"""Phrases that messages share."""

import difflib
import itertools
from collections.abc import Iterable

from vrmltool.common.unpacked import with_known_paths

LONGEST_QUOTE = 80
MOST_CANDIDATES = 300  # Fuzzy matching is slow, and a world may have 100,000 names.


def printable(text: str) -> str:
    """Spell out control characters, so that a world's text cannot drive a terminal or start a line.

    A file that has been unpacked from an archive gets the name that the user knows it by.
    """
    text = with_known_paths(text)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def printable_lines(text: str) -> str:
    """Spell out control characters as `printable` does, but keep line ends and tabs."""
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in text.split("\n"))


def quoted(text: str) -> str:
    """A piece of a world's text, made short and safe for a message."""
    shown = text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 3] + "..."
    return f"'{printable(shown)}'"


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {nouns or noun + 's'}"


def closest(word: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `word` is probably a misspelling of, if any."""
    by_folded = {name.casefold(): name for name in itertools.islice(candidates, MOST_CANDIDATES)}
    matches = difflib.get_close_matches(word[:LONGEST_QUOTE].casefold(), by_folded, n=1, cutoff=0.7)
    return by_folded[matches[0]] if matches else None


def did_you_mean(word: str, candidates: Iterable[str]) -> str | None:
    match = closest(word, candidates)
    return hint_for(match) if match else None


def hint_for(suggestion: str) -> str:
    return f"did you mean {quoted(suggestion)}?"
