"""Applying the fixes that come with diagnostics."""

from bisect import bisect_left, insort
from collections.abc import Iterable
from typing import NamedTuple

from vrmltool.common.diagnostics import Change, Edit, Place, quoted
from vrmltool.common.diagnostics.diagnostic import Locatable
from vrmltool.common.diagnostics.sink import Finding
from vrmltool.common.source import edited
from vrmltool.language.links.following import NewName
from vrmltool.tools.lint.renaming import Renamed

LONGEST_SHOWN = 200


class Fix(NamedTuple):
    """Edits that are made together or not at all."""

    code: str
    place: Place[Locatable]
    edits: tuple[Edit, ...]
    description: str = ""  # If this is empty, the text before and after the edits is shown.
    renamed: Renamed | None = None  # the names that links from other files have to follow
    new_name: NewName | None = None  # The change of name, if the fix makes one, even where nothing links to it.

    @classmethod
    def of(cls, finding: Finding) -> "Fix":
        return cls(finding.code.name, finding.place, finding.fix)

    def as_change(self, text: str) -> Change:
        if self.description:
            return Change(self.code, self.place.locate(), self.description)
        start = min(edit.start for edit in self.edits)
        end = max(edit.end for edit in self.edits)
        old = text[start:end]
        new = edited(text, sorted(self.edits), start, end)
        return Change(
            self.code, self.place.locate(), f"{quoted(old[:LONGEST_SHOWN])} is now {quoted(new[:LONGEST_SHOWN])}"
        )


def apply_fixes(text: str, fixes: Iterable[Fix]) -> tuple[str, list[Fix]]:
    """The new text, and the fixes that went into it. A fix that clashes with an earlier fix is left out."""
    taken: list[tuple[int, int, int, str, str]] = []  # The rank keeps insertions at one offset in their order.
    applied: list[Fix] = []
    for fix in sorted(fixes, key=lambda fix: fix.place.start):
        if not any(_clashes(edit, fix.code, taken) for edit in fix.edits):
            for start, end, new in fix.edits:
                insort(taken, (start, end, len(taken), new, fix.code))
            applied.append(fix)
    return edited(text, [Edit(start, end, new) for start, end, _, new, _ in taken]), applied


def _clashes(edit: Edit, code: str, taken: list[tuple[int, int, int, str, str]]) -> bool:
    """Edits may not overlap. They may touch if they mend the same kind of fault, as for two ROUTEs in a row."""
    index = bisect_left(taken, (edit.start, edit.end))
    for start, end, _, _, other_code in taken[max(0, index - 1) : index + 1]:
        overlaps = start < edit.end and edit.start < end
        touches = start <= edit.end and edit.start <= end
        if overlaps or (touches and other_code != code):
            return True
    return False
