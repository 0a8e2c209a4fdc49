"""The difference between two texts, in the unified format that `patch` and `git apply` read."""

import re
from collections.abc import Iterator
from difflib import Match, SequenceMatcher

from vrmltool.common.diagnostics import printable

LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
CONTEXT = 3
MOST_LINES_COMPARED = 20_000  # difflib takes quadratic time, so longer texts are matched greedily.


def unified_diff(name: str, before: str, after: str) -> str:
    """Empty if the texts are the same. Each line keeps its own line end."""
    old, new = LINE.findall(before), LINE.findall(after)
    is_short = max(len(old), len(new)) <= MOST_LINES_COMPARED
    matcher = SequenceMatcher(None, old, new) if is_short else _GreedyMatcher(old, new)
    lines = []
    for group in matcher.get_grouped_opcodes(CONTEXT):
        _, old_start, _, new_start, _ = group[0]
        _, _, old_end, _, new_end = group[-1]
        lines.append(f"@@ -{_range(old_start, old_end)} +{_range(new_start, new_end)} @@\n")
        for tag, old_start, old_end, new_start, new_end in group:
            if tag == "equal":
                lines += _marked(" ", old[old_start:old_end])
            else:
                lines += _marked("-", old[old_start:old_end])
                lines += _marked("+", new[new_start:new_end])
    if not lines:
        return ""
    return f"--- {printable(name)}\n+++ {printable(name)}\n" + "".join(lines)


def _range(start: int, end: int) -> str:
    """A hunk's first line and length. A length of 1 is left out, and an empty hunk names the line before it."""
    length = end - start
    if length == 0:
        return f"{start},0"
    if length == 1:
        return str(start + 1)
    return f"{start + 1},{length}"


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        yield mark + line if line[-1] in "\r\n" else f"{mark}{line}\n\\ No newline at end of file\n"


class _GreedyMatcher(SequenceMatcher[str]):
    """A matcher that goes on, after each difference, at the nearest few lines that both texts have."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        old, new, blocks = self._old, self._new, []
        left = right = 0
        while left < len(old) and right < len(new):
            size = 0
            while left + size < len(old) and right + size < len(new) and old[left + size] == new[right + size]:
                size += 1
            blocks.append(Match(left, right, size))
            left, right = self._next_agreement(left + size, right + size)
        return [*blocks, Match(len(old), len(new), 0)]

    def _next_agreement(self, left: int, right: int) -> tuple[int, int]:
        in_old: dict[tuple[str, ...], int] = {}
        in_new: dict[tuple[str, ...], int] = {}
        for step in range(max(len(self._old) - left, len(self._new) - right)):
            old = tuple(self._old[left + step : left + step + CONTEXT])
            new = tuple(self._new[right + step : right + step + CONTEXT])
            in_old.setdefault(old, left + step)
            in_new.setdefault(new, right + step)
            for lines in (old, new):
                if lines and lines in in_old and lines in in_new:
                    return in_old[lines], in_new[lines]
        return len(self._old), len(self._new)
