"""Inlines across the files of a run: which file each one leads to, and which of them close a cycle."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from vrmltool.common.diagnostics import Code, Diagnostic, Fingerprint, Location, quoted
from vrmltool.common.diagnostics.catalogue.scene import RECURSION
from vrmltool.tools.lint.fingerprints import checksum


@dataclass(frozen=True)
class LinkedFile:
    """A file that a world names."""

    url: str
    name: str  # the file's name as diagnostics show it
    path: Path  # the path as the URL reaches it, with symbolic links unresolved
    real: Path


@dataclass(frozen=True)
class InlineReference:
    """An Inline's reference to other files. It is plain data, because files are checked in other processes."""

    choices: tuple[LinkedFile, ...]  # The files in order of preference. The first that is VRML is used.
    location: Location
    subject: str
    wanted: frozenset[str]  # the codes that may be reported there
    drawn: bool  # False in a PROTO's definition

    def fault(self, code: Code, message: str) -> list[Diagnostic]:
        if code.name not in self.wanted:
            return []
        nowhere = checksum([])  # The Inlines of one file are reported once, so their URL is all that tells them apart.
        fingerprint = Fingerprint(nowhere, nowhere, (checksum([self.choices[0].url]),))
        diagnostic = Diagnostic(code.name, code.severity, message, self.location, lost=True)
        return [replace(diagnostic, subject=self.subject, fingerprint=fingerprint)]


def cycles(inlined: Mapping[Path, list[tuple[InlineReference, LinkedFile]]]) -> Iterator[Diagnostic]:
    """A diagnostic at each Inline that leads back to a file which inlines it, directly or not."""
    finished: set[Path] = set()
    for start in inlined:
        if start in finished:
            continue
        # The search goes depth first. `open_files` is its stack, with the Inlines that are left in each file.
        open_files = {start: iter(inlined[start])}
        while open_files:
            current = next(reversed(open_files))
            for inline, linked in open_files[current]:
                if inline.drawn and linked.real in open_files:
                    yield from inline.fault(RECURSION, f"{quoted(linked.url)} contains itself")
                elif inline.drawn and linked.real not in finished:
                    open_files[linked.real] = iter(inlined.get(linked.real, ()))
                    break
            else:
                finished.add(open_files.popitem()[0])
