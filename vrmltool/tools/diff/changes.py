"""One change between two worlds, and the phrases that all descriptions of changes share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

Verb = Literal["added", "removed", "moved", "resized", "reshaped", "recoloured", "changed"]
Kind = Literal["part", "viewpoint", "light", "route", "node"]

TIMES = " \N{MULTIPLICATION SIGN} "
MOST_NAMES = 3  # A longer list of names ends in "and 12 more".
MOST_PHRASES = 6  # No more differences are spelt out for one node.


@dataclass(frozen=True)
class Change:
    """Names and places are those in the new world, or in the old one for what was removed."""

    change: Verb
    kind: Kind
    name: str  # The name that `vrml info` lists, or for a route `A.field TO B.field`.
    detail: str  # For people: how it changed.
    file: str
    line: int
    within: tuple[str, ...] = ()  # The names of the groups around a part, from the outside in.
    old_box: tuple[float, ...] | None = None  # For a part, the least and the greatest corner of what has changed.
    new_box: tuple[float, ...] | None = None


def numbers_text(numbers: Iterable[float], separator: str = " ", noise: float = 0.0) -> str:
    """Write numbers for people. Those no larger than `noise` are written as 0."""
    return separator.join(f"{number if abs(number) > noise else 0:.6g}" for number in numbers)


def names_text(names: Sequence[str]) -> str:
    """Write a list of names as "A", "A and B" or "A, B, C and 12 more"."""
    if len(names) == 1:
        return names[0]
    if len(names) <= MOST_NAMES + 1:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    return f"{', '.join(names[:MOST_NAMES])} and {len(names) - MOST_NAMES:,} more"


def phrases_text(phrases: Iterable[str]) -> str:
    """Write the distinct phrases about one node, and only the number of those that are too many."""
    distinct = list(dict.fromkeys(phrases))
    if len(distinct) <= MOST_PHRASES + 1:
        return joined(*distinct)
    return joined(*distinct[:MOST_PHRASES], f"and {len(distinct) - MOST_PHRASES:,} more")


def joined(*phrases: str) -> str:
    """Join the phrases that are not empty with commas."""
    return ", ".join(phrase for phrase in phrases if phrase)
