"""Collects diagnostics: once each, and a bounded number of a kind."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from vrmltool.diagnostics.codes import Code, Severity
from vrmltool.diagnostics.diagnostic import Diagnostic, Edit, Locatable, Place

MOST_OF_A_KIND = 200


class Sink:
    def __init__(self, most_of_a_kind: int = MOST_OF_A_KIND) -> None:
        self._most_of_a_kind = most_of_a_kind
        self._kept: list[Diagnostic] = []
        self._seen: set[tuple[str, Locatable, int]] = set()
        self._counts: Counter[tuple[str, Locatable]] = Counter()
        self._last_kept: dict[tuple[str, Locatable], int] = {}
        self.lost = False  # whether geometry or behaviour is missing from the result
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
    ) -> None:
        """Record a fault. The same code at the same place, as in each copy of a PROTO, counts once."""
        self.lost |= lost
        self.has_errors |= code.severity is Severity.ERROR
        if (identity := (code.name, place.file, place.start)) in self._seen:
            return
        self._seen.add(identity)
        kind = (code.name, place.file)
        self._counts[kind] += 1
        if self._counts[kind] <= self._most_of_a_kind:
            second = (related[0].locate(), related[1]) if related else None
            self._last_kept[kind] = len(self._kept)
            self._kept.append(
                Diagnostic(code.name, code.severity, message, place.locate(), hint, second, tuple(fix), lost)
            )

    def add(self, diagnostic: Diagnostic) -> None:
        """Record a finished diagnostic, such as that of a `WorldError`."""
        self.lost |= diagnostic.lost
        self.has_errors |= diagnostic.severity is Severity.ERROR
        if diagnostic not in self._kept:
            self._kept.append(diagnostic)

    def is_full(self, code: Code, file: Locatable) -> bool:
        """Whether further faults of this kind are only counted, so that a costly hint can be skipped."""
        return self._counts[code.name, file] >= self._most_of_a_kind

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """By file and position. The last one kept of a kind says how many more there are."""
        found = list(self._kept)
        for kind, index in self._last_kept.items():
            if (more := self._counts[kind] - self._most_of_a_kind) > 0:
                message = f"{found[index].message} (and {more:,} more of this kind in the file)"
                found[index] = replace(found[index], message=message)
        return sorted(found, key=lambda each: (each.location.file, each.location.line, each.location.column))
