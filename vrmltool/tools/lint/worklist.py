"""The files of one run: those that were named and those that they lead to, each checked once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from vrmltool.common.diagnostics import Diagnostic, WorldError, quoted
from vrmltool.common.diagnostics.catalogue.reading import LIMIT, UNUSABLE_FILE
from vrmltool.common.source import Source
from vrmltool.files.folders import STDIN, find_worlds
from vrmltool.files.reading import read_input
from vrmltool.files.settings import Settings
from vrmltool.language.links.linked_worlds import linked_worlds
from vrmltool.model.loading import ReadOptions
from vrmltool.tools.lint.catalogue import with_known_codes
from vrmltool.tools.lint.findings import UNCHECKED
from vrmltool.tools.lint.inlines import InlineReference, LinkedFile, cycles
from vrmltool.tools.lint.one_file import CheckRequest, CheckResult, Fixing
from vrmltool.tools.lint.rules import is_applied


class Worklist:
    """Says which files have yet to be checked, and puts their results together. The caller does the checking.

    Files are identified by their real paths. A file with a baseline is checked exhaustively, and so is every file if
    `exhaustive` is set.
    """

    def __init__(self, settings_of: Callable[[Path], Settings], *, exhaustive: bool = False) -> None:
        self.requests: dict[Path, CheckRequest] = {}
        self.results: dict[Path, CheckResult] = {}
        self._settings_of = cache(lambda path: with_known_codes(settings_of(path)))
        self._exhaustive = exhaustive
        self._named: set[Path] = set()
        self._unresolved: list[tuple[Path, InlineReference]] = []
        self._inlined: dict[Path, list[tuple[InlineReference, LinkedFile]]] = defaultdict(list)
        self._between_files: list[Diagnostic] = []

    def add_files(self, paths: Sequence[Path], reading: ReadOptions, fixing: Fixing | None = None) -> None:
        named_paths = set(paths)
        for path in find_worlds([*paths, *linked_worlds(paths, reading)], distinct=bool(fixing), only_vrml=True):
            if path == STDIN:
                self._add_stdin(reading)
            elif path in named_paths or not self._settings_of(path).excludes(path):
                real = path.resolve()
                self._named.add(real)
                folder = next((parent for parent in path.parents if parent in named_paths), None)
                within = replace(reading, folder=folder or reading.folder)
                self.requests.setdefault(real, self._request(path, str(path), path, path, within, fixing))

    def add_text(self, source: Source, reading: ReadOptions) -> Path:
        """Returns the path that stands for the text."""
        real = (source.path or Path(source.name)).resolve()
        self._named.add(real)
        self.requests[real] = self._request(source, source.name, Path(source.name), source.path, reading)
        return real

    def _add_stdin(self, reading: ReadOptions) -> None:
        try:
            self.add_text(read_input(STDIN, reading), reading)
        except WorldError as error:
            self._between_files.append(error.diagnostic)

    def _request(
        self,
        file: Path | Source,
        name: str,
        path: Path,
        world: Path | None,
        reading: ReadOptions,
        fixing: Fixing | None = None,
    ) -> CheckRequest:
        settings = self._settings_of(path)
        return CheckRequest(file, name, world, settings, reading, self._exhaustive or bool(settings.baseline), fixing)

    def settings_of(self, real: Path) -> Settings:
        return self.requests[real].settings if real in self.requests else self._settings_of(real)

    def pending(self) -> dict[Path, CheckRequest]:
        return {real: request for real, request in self.requests.items() if real not in self.results}

    def record(self, results: Mapping[Path, CheckResult]) -> None:
        """Take the results of some pending files. The files that those lead to become pending."""
        self.results |= results
        for real, result in results.items():
            self._unresolved += [(real, inline) for inline in result.inlines]
            for library in result.libraries:
                self._follow(real, library)
        self._unresolved = [reference for reference in self._unresolved if not self._resolve(*reference)]

    def _follow(self, holder: Path, linked: LinkedFile) -> bool:
        """Queue a linked file to be checked. Returns False if the settings exclude it."""
        if linked.real not in self.requests:
            if self._settings_of(linked.path).excludes(linked.path):
                return False
            leading = self.requests[holder]
            request = self._request(linked.path, linked.name, linked.path, leading.world, leading.reading)
            self.requests[linked.real] = request
        return True

    def _resolve(self, holder: Path, inline: InlineReference) -> bool:
        """Find the first of an Inline's files that is VRML. Returns False if one of them has yet to be checked."""
        problems = []
        for linked in inline.choices:
            if not self._follow(holder, linked):
                return True
            if linked.real not in self.results:
                return False
            refusal = self.results[linked.real].refusal
            if refusal is None or refusal.code == LIMIT.name:
                self._inlined[holder].append((inline, linked))
                return True
            problems.append(f"{quoted(linked.url)}: {refusal.message}")
        self._between_files += inline.fault(UNUSABLE_FILE, problems[0])
        return True

    def found(self) -> dict[Path, list[Diagnostic]]:
        """The wanted faults so far, with the severity that the settings give them, by file and then by position.

        Every file that has been checked has an entry, and the named ones come first.
        """
        real_of = cache(lambda name: Path(name).resolve())
        by_file: dict[Path, dict[tuple[int, int, str], Diagnostic]] = {
            real: {} for real in self.requests if real in self.results
        }
        for finder, diagnostic in self._all():
            location = diagnostic.location
            real = real_of(location.file)
            request = self.requests.get(real)
            settings = request.settings if request else self._settings_of(Path(location.file))
            is_refusal = finder is not None and self.results[finder].refusal is diagnostic
            is_unchecked = is_refusal or diagnostic.code in UNCHECKED
            if not (is_unchecked or settings.wants(diagnostic.code)):
                continue
            # An excluded library may keep its faults, unless they have stopped the check of a world that uses it.
            if not request and not is_refusal and settings.excludes(Path(location.file)):
                continue
            if request and request.name != location.file:
                diagnostic = replace(diagnostic, location=replace(location, file=request.name))
            severity = dict(settings.severity).get(diagnostic.code)
            if severity and not is_unchecked:
                diagnostic = replace(diagnostic, severity=severity)
            # A library's fault is also found by the worlds that use it, but only its own check knows the fix.
            found = by_file.setdefault(real, {})
            key = (location.line, location.column, diagnostic.code)
            if finder == real or key not in found:
                found[key] = diagnostic
        return {real: [found[key] for key in sorted(found)] for real, found in by_file.items()}

    def was_sought(self, real: Path, code: str) -> bool:
        """Whether a fault with this code would have been found in the file, if the file had one."""
        if code in UNCHECKED:
            return True
        if real in self.results and self.results[real].refusal:
            return False
        settings = self.settings_of(real)
        return is_applied(code, settings) and settings.wants(code)

    def _reported_refusal(self, real: Path) -> Diagnostic | None:
        """An inlined file that is not VRML is reported at the Inline instead."""
        refusal = self.results[real].refusal
        return refusal if refusal and (real in self._named or refusal.code == LIMIT.name) else None

    def _all(self) -> Iterator[tuple[Path | None, Diagnostic]]:
        """Each diagnostic, with the file whose check gave it."""
        for real, result in self.results.items():
            yield from ((real, diagnostic) for diagnostic in result.diagnostics)
            if refusal := self._reported_refusal(real):
                yield real, refusal
        yield from ((None, diagnostic) for diagnostic in (*self._between_files, *cycles(self._inlined)))
