"""Keeping the editor's diagnostics up to date.

The open documents are the named files of one run of `validate`. After each edit that run is made again, but a file is
checked anew only if it, a library of its or its settings have changed.
"""

import asyncio
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from vrmltool.common.diagnostics import CallError, Diagnostic, Location, Severity
from vrmltool.files.settings import Settings, SettingsFinder
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.worker import Worker, WorkerError
from vrmltool.lsp.workspace import Workspace
from vrmltool.tools.lint.baseline import Baseline
from vrmltool.tools.lint.catalogue import with_known_codes
from vrmltool.tools.lint.habits import capped
from vrmltool.tools.lint.one_file import CheckRequest, CheckResult, check_file
from vrmltool.tools.lint.worklist import Worklist

SEVERITIES = {Severity.ERROR: types.DiagnosticSeverity.Error, Severity.WARNING: types.DiagnosticSeverity.Warning}
# A check waits for a pause in the typing, in proportion to what it will cost.
PAUSE_PER_CHARACTER = 5e-8
LONGEST_PAUSE = 0.5

Stamp = tuple[int, int] | Buffer | None  # A file's time and size, or its open text. A stamp changes with the file.


class _Checked(NamedTuple):
    result: CheckResult
    settings: Settings
    stamps: dict[Path, Stamp]  # The stamps of the file and of its libraries, when it was checked.


def check(workspace: Workspace, buffer: Buffer | None, request: CheckRequest) -> CheckResult:
    """A job for the worker. The request of an open document comes without its text, which the worker already has."""
    return check_file(replace(request, file=buffer.source if buffer else request.file, texts=workspace.texts))


def settings_for(path: Path, finder: SettingsFinder, complain: Callable[[str], None]) -> Settings:
    """Faulty settings are complained of and passed over, so that the author still gets diagnostics."""
    try:
        return with_known_codes(finder.of(path))
    except (CallError, OSError) as error:
        complain(str(error))
        return Settings()


class Checker:
    """`publish` sends a file's diagnostics to the editor, and `complain` shows a message there."""

    def __init__(
        self, worker: Worker, publish: Callable[[types.PublishDiagnosticsParams], None], complain: Callable[[str], None]
    ) -> None:
        self._worker = worker
        self._publish = publish
        self._complain = complain
        self._task: asyncio.Task[None] | None = None
        self._checked: dict[Path, _Checked] = {}
        self._baselines: dict[Path, tuple[Stamp, Baseline]] = {}
        self._published: dict[str, tuple[Buffer | None, list[Diagnostic]]] = {}  # by URI
        self._has_published = asyncio.Event()

    def restart(self, workspace: Workspace, edited: Buffer | None = None) -> None:
        """Give up the run that is under way, and start one on the new state. `edited` is checked first."""
        self.stop()
        self._task = asyncio.create_task(self._run(workspace, edited))
        self._task.add_done_callback(self._finished)

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    def forget(self, *, only_open: bool = False) -> None:
        """Make the next run check files again, as a file that they lack may have come to exist."""
        for real, checked in list(self._checked.items()):
            was_open = isinstance(checked.stamps[real], Buffer)
            if was_open or not only_open:
                del self._checked[real]

    async def diagnostics_of(self, buffer: Buffer) -> list[Diagnostic]:
        """Wait until this version of a document has been checked. There are no diagnostics if the run ends first."""
        while True:
            checked_version, diagnostics = self._published.get(buffer.uri, (None, []))
            if checked_version is buffer:
                return diagnostics
            if self._task is None or self._task.done():
                return []
            self._has_published.clear()
            await self._has_published.wait()

    def _finished(self, task: "asyncio.Task[None]") -> None:
        self._has_published.set()
        if task.cancelled():
            return
        if error := task.exception():
            self._complain(f"the worlds could not be checked: {error!r}")

    async def _run(self, workspace: Workspace, edited: Buffer | None) -> None:
        # 1. Wait for a pause in the typing. The next edit cancels this run.
        if edited:
            await asyncio.sleep(min(LONGEST_PAUSE, len(edited.text) * PAUSE_PER_CHARACTER))

        # 2. List the open documents by their real paths. If a file is open under several URIs, the last one counts.
        finder = SettingsFinder()
        worklist = Worklist(lambda path: settings_for(path, finder, self._complain))
        opened: dict[Path, Buffer] = {}
        for buffer in sorted(workspace.buffers.values(), key=lambda buffer: buffer is edited):
            real = worklist.add_text(buffer.source, workspace.options_for(buffer))
            opened[real] = buffer
        stamp_of = cache(lambda path: opened.get(path) or _stamp_on_disk(path))

        has_unpublished = False
        while pending := worklist.pending():
            # 3. Take over the results of the files that have not changed. They may lead to further files.
            if unchanged := self._unchanged_results(pending, stamp_of):
                worklist.record(unchanged)
                continue

            # 4. Publish what has been found so far, and check one more file.
            if has_unpublished:
                self._publish_all(workspace, worklist, opened, is_final=False)
            real = _next_to_check(pending, opened, edited)
            result = await self._check(workspace, opened.get(real), pending[real])
            libraries = [library.real for library in result.libraries]
            stamps = {path: stamp_of(path) for path in (real, *libraries)}
            self._checked[real] = _Checked(result, pending[real].settings, stamps)
            worklist.record({real: result})
            has_unpublished = real in opened or bool(result.diagnostics)

        # 5. Drop the results of the files that nothing leads to any more, and publish the rest.
        self._checked = {real: checked for real, checked in self._checked.items() if real in worklist.requests}
        self._publish_all(workspace, worklist, opened, is_final=True)

    def _unchanged_results(
        self, pending: Mapping[Path, CheckRequest], stamp_of: Callable[[Path], Stamp]
    ) -> dict[Path, CheckResult]:
        """The earlier results of the pending files whose text, libraries and settings are still the same."""
        results = {}
        for real, request in pending.items():
            checked = self._checked.get(real)
            if checked is None or checked.settings != request.settings:
                continue
            if all(stamp_of(path) == old_stamp for path, old_stamp in checked.stamps.items()):
                results[real] = checked.result
        return results

    async def _check(self, workspace: Workspace, buffer: Buffer | None, request: CheckRequest) -> CheckResult:
        if buffer:
            request = replace(request, file=Path())  # The worker has the text, so it is not sent again.
        try:
            return await self._worker.run(check, workspace, buffer, request)
        except (CallError, WorkerError) as error:
            self._complain(f"{request.name} could not be checked: {error}")
            return CheckResult()

    def _publish_all(
        self, workspace: Workspace, worklist: Worklist, opened: dict[Path, Buffer], *, is_final: bool
    ) -> None:
        """Send what has changed. A file that has yet to be checked keeps its old diagnostics until the run ends."""
        # 1. Work out what the editor should show for each file.
        current: dict[str, tuple[Buffer | None, list[Diagnostic]]] = {}
        for real, found in worklist.found().items():
            if real in worklist.requests and real not in worklist.results:
                continue
            shown = self._shown_among(real, found, worklist.settings_of(real), quiet=workspace.quiet)
            if buffer := opened.get(real):
                current[buffer.uri] = buffer, shown
            elif shown:
                current[_uri(workspace, shown[0].location)] = None, shown

        # 2. At the end of the run, clear the files that have nothing to show any more.
        if is_final:
            for uri in self._published.keys() - current.keys():
                self._publish(types.PublishDiagnosticsParams(uri, []))
                del self._published[uri]

        # 3. Send the diagnostics that differ from the last ones sent.
        for uri, (buffer, shown) in current.items():
            if self._published.get(uri) != (buffer, shown):
                self._published[uri] = buffer, shown
                converted = [as_lsp(workspace, buffer, diagnostic) for diagnostic in shown]
                version = buffer.version if buffer else None
                self._publish(types.PublishDiagnosticsParams(uri, converted, version))
        self._has_published.set()

    def _shown_among(self, real: Path, found: list[Diagnostic], settings: Settings, *, quiet: bool) -> list[Diagnostic]:
        """A file's diagnostics, less the ones that its baseline, --quiet or the cap on each kind leaves out."""
        if baseline := self._baseline(settings.baseline):
            found = baseline.new_among(real, found)
        if quiet:
            found = [diagnostic for diagnostic in found if settings.fails_on(diagnostic.severity)]
        return capped(found)

    def _baseline(self, path: Path | None) -> Baseline | None:
        if path is None:
            return None
        if path not in self._baselines or self._baselines[path][0] != _stamp_on_disk(path):
            try:
                self._baselines[path] = _stamp_on_disk(path), Baseline.read(path)
            except (CallError, OSError) as error:
                self._complain(str(error))
                return None
        return self._baselines[path][1]


def _next_to_check(pending: Mapping[Path, CheckRequest], opened: dict[Path, Buffer], edited: Buffer | None) -> Path:
    """The edited document if it is pending, or else the first pending file."""
    if edited:
        for real in pending:
            if opened.get(real) is edited:
                return real
    return next(iter(pending))


def _stamp_on_disk(path: Path) -> Stamp:
    try:
        details = path.stat()
    except OSError:
        return None
    return details.st_mtime_ns, details.st_size


def as_lsp(workspace: Workspace, buffer: Buffer | None, diagnostic: Diagnostic) -> types.Diagnostic:
    """`buffer` is the diagnostic's own file, if that is open."""
    related = None
    if diagnostic.related:
        location, what = diagnostic.related
        holder = buffer if location.file == diagnostic.location.file else _open_buffer(workspace, location)
        uri = holder.uri if holder else _uri(workspace, location)
        where = types.Location(uri, _range(workspace, holder, location))
        related = [types.DiagnosticRelatedInformation(where, what)]
    return types.Diagnostic(
        _range(workspace, buffer, diagnostic.location),
        f"{diagnostic.message}\nhint: {diagnostic.hint}" if diagnostic.hint else diagnostic.message,
        severity=SEVERITIES[diagnostic.severity],
        code=diagnostic.code,
        source="vrml",
        related_information=related,
    )


def _open_buffer(workspace: Workspace, location: Location) -> Buffer | None:
    return workspace.by_path.get(Path(os.path.realpath(location.file)))


def _uri(workspace: Workspace, location: Location) -> str:
    return workspace.uri_of(Path(location.file).absolute())


def _range(workspace: Workspace, buffer: Buffer | None, location: Location) -> types.Range:
    if buffer:
        return buffer.range(*buffer.span_of(location))
    # A file that is not open is not read again. What precedes the excerpt of a long line counts as ASCII.
    excerpt = Buffer("", location.excerpt, workspace.encoding)
    skipped = location.excerpt_column - 1
    start = location.column - location.excerpt_column
    first = skipped + excerpt.position(start).character
    last = skipped + excerpt.position(start + location.width).character
    return types.Range(types.Position(location.line - 1, first), types.Position(location.line - 1, last))
