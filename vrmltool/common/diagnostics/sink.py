"""Collecting diagnostics: each fault once, and at most a fixed number with one code in one file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from vrmltool.common.diagnostics.codes import Code, Severity
from vrmltool.common.diagnostics.diagnostic import Diagnostic, Edit, Locatable, Place
from vrmltool.common.diagnostics.wording import hint_for

MOST_OF_A_KIND = 200


class Finding(NamedTuple):
    """A fault as it is reported, before its lines and columns have been worked out."""

    code: Code
    place: Place[Locatable]
    message: str
    hint: str | None = None
    related: tuple[Place[Locatable], str] | None = None
    fix: tuple[Edit, ...] = ()
    lost: bool = False
    suggestion: str | None = None


class Sink:
    def __init__(self, most_of_a_kind: int = MOST_OF_A_KIND) -> None:
        self._most_of_a_kind = most_of_a_kind
        self._kept: list[Diagnostic] = []
        self._seen: dict[tuple[str, Locatable, int], tuple[int, bool]] = {}  # The index in `_kept`, and `lost`.
        self._counts: Counter[tuple[str, Locatable]] = Counter()
        self._last_kept: dict[tuple[str, Locatable], int] = {}
        self.losses: list[Finding] = []  # These are all kept, even past the bound on diagnostics.
        self.has_errors = False

    def report(
        self,
        code: Code,
        place: Place[Locatable],
        message: str,
        *,
        hint: str | None = None,
        related: tuple[Place[Locatable], str] | None = None,
        fix: Iterable[Edit] = (),
        lost: bool = False,
        suggestion: str | None = None,
    ) -> None:
        """Record a fault. The same code at the same place, as in each copy of a PROTO, counts once.

        A `suggestion` is a word to put in place of the marked text. It also gives the hint, if there is no other.
        """
        if suggestion and not hint:
            hint = hint_for(suggestion)
        self.record(Finding(code, place, message, hint, related, tuple(fix), lost, suggestion))

    def record(self, finding: Finding) -> None:
        """Record a fault that is already a Finding. A subclass overrides this to filter what is reported."""
        code, place, message, hint, related, fix, lost, suggestion = finding
        self.has_errors |= code.severity is Severity.ERROR
        identity = (code.name, place.file, place.start)
        kind = (code.name, place.file)
        if identity not in self._seen:
            self._counts[kind] += 1
            if self._counts[kind] <= self._most_of_a_kind:
                second = (related[0].locate(), related[1]) if related else None
                self._last_kept[kind] = len(self._kept)
                diagnostic = Diagnostic(
                    code.name, code.severity, message, place.locate(), hint, second, fix, suggestion=suggestion
                )
                self._kept.append(diagnostic)
            self._seen[identity] = self._last_kept[kind], False
        index, was_lost = self._seen[identity]
        if lost and not was_lost:
            self._seen[identity] = index, True
            self.losses.append(finding)
            if not self._kept[index].lost:
                self._kept[index] = replace(self._kept[index], lost=True)

    def mark_lost(self, place: Place[Locatable]) -> bool:
        """Mark the fault that was already reported at a place as a loss. Returns False if there is none."""
        for code in {name for name, file in self._counts if file is place.file}:
            if known := self._seen.get((code, place.file, place.start)):
                self._kept[known[0]] = replace(self._kept[known[0]], lost=True)
                return True
        return False

    def add(self, diagnostic: Diagnostic) -> None:
        """Record a finished diagnostic, such as that of a `WorldError`."""
        self.has_errors |= diagnostic.severity is Severity.ERROR
        if diagnostic not in self._kept:
            self._kept.append(diagnostic)

    @property
    def lost(self) -> bool:
        """Whether geometry or behaviour is missing from the result."""
        return any(diagnostic.lost for diagnostic in self._kept)

    def is_full(self, code: Code, file: Locatable) -> bool:
        """Whether further faults of this kind are only counted, so that a costly hint can be skipped."""
        return self._counts[code.name, file] >= self._most_of_a_kind

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The diagnostics in order of file and position. The last one kept of a kind says how many more there are."""
        found = list(self._kept)
        for kind, index in self._last_kept.items():
            more = self._counts[kind] - self._most_of_a_kind
            if more > 0:
                message = f"{found[index].message} (and {more:,} more of this kind in the file)"
                found[index] = replace(found[index], message=message)
        return sorted(found, key=attrgetter("location.file", "location.line", "location.column"))
