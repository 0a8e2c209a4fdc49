"""A sink that keeps every fault, so that ignoring, fixing and counting come before the cap on each kind."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from vrmltool.common.diagnostics import Code, Diagnostic, Edit, Place, Sink
from vrmltool.common.diagnostics.catalogue.reading import LIMIT, UNREADABLE_FILE
from vrmltool.common.diagnostics.catalogue.scene import UNDEFINED_NAME
from vrmltool.common.diagnostics.catalogue.syntax import NOT_VRML
from vrmltool.common.diagnostics.diagnostic import Locatable
from vrmltool.common.diagnostics.sink import MOST_OF_A_KIND, Finding
from vrmltool.files.settings import Settings
from vrmltool.language.syntax import tree
from vrmltool.tools.lint.fingerprints import Fingerprinter
from vrmltool.tools.lint.habits import habit_of
from vrmltool.tools.lint.ignoring import Ignores
from vrmltool.tools.lint.subjects import subject_at
from vrmltool.tools.lint.x3d_wording import in_x3d_words

# These codes say that a file was not checked to its end. No setting, comment or baseline lets one pass.
UNCHECKED = frozenset({LIMIT.name, NOT_VRML.name, UNREADABLE_FILE.name})


class Findings(Sink):
    """The faults of one check. An ignore comment may name any of the `known_codes`.

    If `exhaustive`, every fault gets a diagnostic of its own, with the subject and fingerprint for a baseline.
    """

    def __init__(
        self, settings: Settings, known_codes: Mapping[str, Code], *, fixing: bool = False, exhaustive: bool = False
    ) -> None:
        super().__init__()
        self.all: dict[tuple[str, Locatable, int], Finding] = {}  # This includes the faults that are ignored.
        self._settings = settings
        self._known_codes = known_codes
        self._fixing = fixing
        self._exhaustive = exhaustive
        self._documents: dict[Locatable, tree.Document] = {}
        self._fingerprinters: dict[Locatable, Fingerprinter] = {}
        self._values: dict[tuple[str, Locatable, int], NDArray[Any]] = {}
        self._ignores: dict[Locatable, Ignores] = {}
        self._shown: Counter[tuple[str, Locatable]] = Counter()

    def add_document(self, document: tree.Document) -> None:
        """Take note of a file in which faults may be found, and of its ignore comments."""
        self._documents[document.source] = document
        if self._exhaustive:
            self._fingerprinters[document.source] = Fingerprinter(document)
        if ignores := Ignores.of(document, self, self._known_codes):
            self._ignores[document.source] = ignores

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
        values: NDArray[Any] | None = None,
    ) -> None:
        """Record a fault. A fault in several values of a list comes with those `values`, for its fingerprint."""
        if values is not None and self._exhaustive:
            self._values.setdefault((code.name, place.file, place.start), values)
        super().report(code, place, message, hint=hint, related=related, fix=fix, lost=lost, suggestion=suggestion)

    def record(self, finding: Finding) -> None:
        code = finding.code
        place = finding.place
        identity = (code.name, place.file, place.start)
        if identity not in self.all:
            self.all[identity] = finding
            if not self.is_ignored(code, place):
                self._shown[code.name, place.file] += 1

    def mark_lost(self, place: Place[Locatable]) -> bool:
        return True  # The linter has reported the cause, and makes no result that could lack anything.

    def is_full(self, code: Code, file: Locatable) -> bool:
        # Finding a hint also finds the fix, so --fix needs them all. Hints for names have no fix, and are costly.
        return (not self._fixing or code is UNDEFINED_NAME) and self._shown[code.name, file] >= MOST_OF_A_KIND

    def is_ignored(self, code: Code, place: Place[Locatable]) -> bool:
        ignores = self._ignores.get(place.file)
        return ignores is not None and ignores.cover(code.name, place.start)

    def is_wanted(self, code: Code, place: Place[Locatable]) -> bool:
        if code.name in UNCHECKED:
            return True
        return self._settings.wants(code.name) and not self.is_ignored(code, place)

    def wanted(self) -> Iterator[Finding]:
        """The faults that neither the settings nor an ignore comment leave out."""
        return (finding for finding in self.all.values() if self.is_wanted(finding.code, finding.place))

    def subject_of(self, place: Place[Locatable]) -> str:
        document = self._documents.get(place.file) if self._exhaustive else None
        return subject_at(document, place.start, place.end) if document else ""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Past the cap, a fault is only counted, by the last diagnostic of its code and its habit."""
        kinds: dict[object, list[Finding]] = {}
        for finding in sorted(self.wanted(), key=lambda finding: finding.place.start):
            habit = habit_of(finding.code.name, finding.message, bool(finding.fix))
            kinds.setdefault((finding.code.name, finding.place.file, habit), []).append(finding)
        found: list[Diagnostic] = []
        for findings in kinds.values():
            kept = findings if self._exhaustive else findings[:MOST_OF_A_KIND]
            found += map(self._diagnostic, kept)
            if more := len(findings) - len(kept):
                found[-1] = replace(found[-1], count=1 + more)
        return found + super().diagnostics

    def _diagnostic(self, finding: Finding) -> Diagnostic:
        code, place, message, hint, related, fix, lost, suggestion = finding
        document = self._documents.get(place.file)
        if document and document.x3d:
            message = in_x3d_words(message, is_xml=document.is_xml)
            hint = hint and in_x3d_words(hint, is_xml=document.is_xml)
        related_location = (related[0].locate(), related[1]) if related else None
        subject = self.subject_of(place)
        diagnostic = Diagnostic(
            code.name,
            code.severity,
            message,
            place.locate(),
            hint,
            related_location,
            fix,
            lost,
            subject=subject,
            suggestion=suggestion,
        )
        if fingerprinter := self._fingerprinters.get(place.file):
            values = self._values.get((code.name, place.file, place.start))
            return replace(
                diagnostic,
                long_subject=fingerprinter.long_subject(place.start, place.end),
                fingerprint=fingerprinter.at(place.start, place.end, values),
            )
        return diagnostic
