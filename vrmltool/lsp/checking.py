"""Keeping the editor's diagnostics up to date.

The open documents are the named files of one run of `validate`. After each edit that run is made again, but a file is
checked anew only if it, a library of its or its settings have changed.
"""

import asyncio
import os
from collections.abc import Callable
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

Stamp = tuple[int, int] | Buffer | None  # It changes when a file does.


class _Checked(NamedTuple):
    result: CheckResult
    settings: Settings
    stamps: dict[Path, Stamp]  # of the file and of its libraries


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
        kept = (each for each in self._checked.items() if not isinstance(each[1].stamps[each[0]], Buffer))
        self._checked = dict(kept) if only_open else {}

    async def diagnostics_of(self, buffer: Buffer) -> list[Diagnostic]:
        """Waits until that version has been checked."""
        while (published := self._published.get(buffer.uri, (None, [])))[0] is not buffer:
            if self._task is None or self._task.done():
                return []
            self._has_published.clear()
            await self._has_published.wait()
        return published[1]

    def _finished(self, task: "asyncio.Task[None]") -> None:
        self._has_published.set()
        if not task.cancelled() and (error := task.exception()):
            self._complain(f"the worlds could not be checked: {error!r}")

    async def _run(self, workspace: Workspace, edited: Buffer | None) -> None:
        if edited:
            await asyncio.sleep(min(LONGEST_PAUSE, len(edited.text) * PAUSE_PER_CHARACTER))
        finder = SettingsFinder()
        worklist = Worklist(lambda path: settings_for(path, finder, self._complain))
        ordered = sorted(
            workspace.buffers.values(), key=lambda each: each is edited
        )  # The last of a file's URIs counts.
        opened = {worklist.add_text(each.source, workspace.options_for(each)): each for each in ordered}
        stamp = cache(lambda path: opened.get(path) or _stamp_on_disk(path))

        has_news = False
        while pending := worklist.pending():
            if known := {real: found for real, each in pending.items() if (found := self._known(real, each, stamp))}:
                worklist.record(known)
                continue
            if has_news:
                self._publish_all(workspace, worklist, opened, is_final=False)
            real = next((each for each in pending if edited and opened.get(each) is edited), next(iter(pending)))
            result = await self._check(workspace, opened.get(real), pending[real])
            stamps = {path: stamp(path) for path in (real, *(each.real for each in result.libraries))}
            self._checked[real] = _Checked(result, pending[real].settings, stamps)
            worklist.record({real: result})
            has_news = real in opened or bool(result.diagnostics)
        self._checked = {real: each for real, each in self._checked.items() if real in worklist.requests}
        self._publish_all(workspace, worklist, opened, is_final=True)

    def _known(self, real: Path, request: CheckRequest, stamp: Callable[[Path], Stamp]) -> CheckResult | None:
        checked = self._checked.get(real)
        if (
            checked
            and checked.settings == request.settings
            and all(stamp(path) == old for path, old in checked.stamps.items())
        ):
            return checked.result
        return None

    async def _check(self, workspace: Workspace, buffer: Buffer | None, request: CheckRequest) -> CheckResult:
        try:
            return await self._worker.run(
                check, workspace, buffer, replace(request, file=Path()) if buffer else request
            )
        except (CallError, WorkerError) as error:
            self._complain(f"{request.name} could not be checked: {error}")
            return CheckResult()

    def _publish_all(
        self, workspace: Workspace, worklist: Worklist, opened: dict[Path, Buffer], *, is_final: bool
    ) -> None:
        """Only what has changed is sent. A file that has yet to be checked keeps what it has until the run ends."""
        current: dict[str, tuple[Buffer | None, list[Diagnostic]]] = {}
        for real, found in worklist.found().items():
            if real in worklist.results or real not in worklist.requests:
                settings = worklist.settings_of(real)
                new = baseline.new_among(real, found) if (baseline := self._baseline(settings.baseline)) else found
                shown = capped([each for each in new if not workspace.quiet or settings.fails_on(each.severity)])
                buffer = opened.get(real)
                if buffer or shown:
                    current[buffer.uri if buffer else _uri(workspace, shown[0].location)] = buffer, shown
        for uri in self._published.keys() - current.keys() if is_final else ():
            self._publish(types.PublishDiagnosticsParams(uri, []))
            del self._published[uri]
        for uri, (buffer, shown) in current.items():
            if self._published.get(uri) != (buffer, shown):
                self._published[uri] = buffer, shown
                converted = [as_lsp(workspace, buffer, each) for each in shown]
                self._publish(types.PublishDiagnosticsParams(uri, converted, buffer.version if buffer else None))
        self._has_published.set()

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
        where = types.Location(holder.uri if holder else _uri(workspace, location), _range(workspace, holder, location))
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
    excerpt, skipped = Buffer("", location.excerpt, workspace.encoding), location.excerpt_column - 1
    start = location.column - location.excerpt_column
    first, last = (excerpt.position(each).character + skipped for each in (start, start + location.width))
    return types.Range(types.Position(location.line - 1, first), types.Position(location.line - 1, last))
