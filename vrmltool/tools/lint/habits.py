"""One diagnostic with a count, where an exporter has made the same mistake all through a file."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import lru_cache

from vrmltool.common.diagnostics import Diagnostic
from vrmltool.common.diagnostics.sink import MOST_OF_A_KIND

FEWEST_REPEATS = 4  # Fewer are more likely separate slips, which each deserve their line.

# Two faults show the same habit if their messages are the same without these parts.
NUMBERS = re.compile(r"('[^']*')| \(the first of .*|\bis\b|\bare\b|(?<=point)s|-?\d[-+.,\de]*")
LEADING_NAME = re.compile(r"()(?<=^the name )'.*'(?= may not| is a)")
NAMES = re.compile(r"()'[^']*'")
HABITS = {
    "axis-not-unit": NUMBERS,
    "bad-choice": NUMBERS,
    "bad-declaration": NUMBERS,
    "bad-is": re.compile(r"()'[^']*'(?= cannot be joined)|(?<=exposedField )'[^']*'\Z"),
    "concave-face": NUMBERS,
    "degenerate-face": NUMBERS,
    "draft-spelling": NUMBERS,
    "empty-geometry": NUMBERS,
    "extension-node": NUMBERS,
    "idle-interpolator": NAMES,
    "illegal-name": LEADING_NAME,
    "inner-comma": NAMES,
    "kicad-differs": NUMBERS,
    "kicad-skips": NUMBERS,
    "kicad-unreadable": NUMBERS,
    "misplaced-node": NUMBERS,
    "misplaced-statement": NUMBERS,
    "missing-comma": NAMES,
    "non-planar-face": NUMBERS,
    "normal-not-unit": NUMBERS,
    "out-of-range": NUMBERS,
    "redefined-type": NAMES,
    "undrawn-node": NUMBERS,
}


@lru_cache(maxsize=4096)
def habit_of(code: str, message: str, is_fixable: bool) -> Hashable:
    """Equal for faults that one diagnostic may stand for. None for a code whose faults each have their own cause."""
    varying = HABITS.get(code)
    if varying is None:
        return None
    return code, varying.sub(r"\1", message), is_fixable


def grouped(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """One file's diagnostics, in the same order, with each habit's repeats counted by its first."""
    groups: dict[Hashable, list[Diagnostic]] = {}
    for index, diagnostic in enumerate(diagnostics):
        habit = habit_of(diagnostic.code, diagnostic.message, bool(diagnostic.fix))
        groups.setdefault(habit or index, []).append(diagnostic)
    found = []
    for group in groups.values():
        if len(group) >= FEWEST_REPEATS:
            found.append(_standing_for(group))
        else:
            found += group
    return sorted(found, key=lambda diagnostic: (diagnostic.location.line, diagnostic.location.column, diagnostic.code))


def capped(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """One file's diagnostics, with a bounded number of each code, and with each count spelt out in its message."""
    kept: list[list[Diagnostic]] = []
    by_code: dict[str, list[list[Diagnostic]]] = {}
    for diagnostic in diagnostics:
        groups = by_code.setdefault(diagnostic.code, [])
        if len(groups) < MOST_OF_A_KIND:
            groups.append([diagnostic])
            kept.append(groups[-1])
        else:
            groups[-1].append(diagnostic)
    return [_with_count(_standing_for(group) if len(group) > 1 else group[0]) for group in kept]


def _standing_for(group: list[Diagnostic]) -> Diagnostic:
    repeats = tuple(diagnostic.location for diagnostic in group[1:MOST_OF_A_KIND])
    return replace(group[0], count=sum(diagnostic.count for diagnostic in group), repeats=repeats)


def _with_count(diagnostic: Diagnostic) -> Diagnostic:
    if diagnostic.count == 1:
        return diagnostic
    return replace(
        diagnostic, message=f"{diagnostic.message} (and {diagnostic.count - 1:,} more of this kind in the file)"
    )
