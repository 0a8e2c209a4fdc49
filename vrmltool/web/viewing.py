"""Serving a site that is made on demand, and made again when a file is saved."""

import asyncio
import hashlib
import multiprocessing
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import watchfiles
from aiohttp import web

from vrmltool.common.diagnostics import CallError, Diagnostic, Sink, WorldError
from vrmltool.common.part_options import PartOptions
from vrmltool.files.folders import file_states
from vrmltool.files.options import ReadOptions
from vrmltool.files.parallel import start_worker
from vrmltool.files.settings import SettingsFinder
from vrmltool.tools.inventory.inventory import ContentsCache
from vrmltool.tools.lint.run import ValidateOptions, validate_paths
from vrmltool.web.jobs import Content, Job
from vrmltool.web.pages import OURS, url_of
from vrmltool.web.requests import RunCache
from vrmltool.web.selection import Selection
from vrmltool.web.server import name_in, response
from vrmltool.web.site import Site

Result = TypeVar("Result")

QUIET_MILLISECONDS = 40  # An editor may save in several steps, so changes count once they have paused for this long.
MOST_DIAGNOSTICS = 500


class _CachedFile(NamedTuple):
    inputs: object  # The state of all that the content was made from.
    content: Content


class Viewing:
    def __init__(self, path: Path, options: ReadOptions, player: Path, parts: PartOptions | None = None) -> None:
        """Raises CallError if a folder has no world."""
        self._path = path
        self._options = options
        self._player = player
        self._parts = parts
        self._contents: ContentsCache = {}
        self._runs: RunCache = {}
        self._site = self._plan(None)
        self._trouble: str | None = None  # Why the last change could not be read at all.
        self._cached: dict[str, _CachedFile] = {}  # The files that have been asked for, by their names.
        self._changed = asyncio.Event()
        # Pictures are drawn in a process of their own, so that a saved edit never waits for a gallery.
        self._worker = ThreadPoolExecutor(1)
        self._renderer: ProcessPoolExecutor | None = None

    def application(self) -> web.Application:
        application = web.Application()
        application.add_routes([web.get(f"/{OURS}/live", self._live), web.get("/{name:.*}", self._file)])
        application.cleanup_ctx.append(self._watching)
        return application

    def _plan(self, processes: int | None) -> Site:
        selection = Selection(
            self._path, self._options, processes=processes, cache=self._contents, parts=self._parts, runs=self._runs
        )
        return Site(selection, self._player, live=True)

    async def _in_worker(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work)

    async def _file(self, request: web.Request) -> web.StreamResponse:
        site = self._site
        name = name_in(request)
        if request.path == "/" and not site.inventory.is_folder:
            page = url_of(site.pages[site.inventory.named[0]].name)
            raise web.HTTPFound(request.rel_url.with_path(f"/{page}", encoded=True).with_query(request.query))
        job = site.jobs.get(name)
        if job is None:
            raise web.HTTPNotFound
        inputs = job.parameters, file_states(job.sources)
        if name not in self._cached or self._cached[name].inputs != inputs:
            self._cached[name] = _CachedFile(inputs, await self._make(job, name))
        content = self._cached[name].content
        if content is not None:
            with suppress(OSError):
                return response(name, content)
        raise web.HTTPNotFound

    async def _make(self, job: Job, name: str) -> Content:
        pages = self._site.pages.values()
        try:
            if any(page.still == name for page in pages):
                if self._renderer is None:
                    self._renderer = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), start_worker)
                contents = await asyncio.wrap_future(self._renderer.submit(job.make, Sink()))
            else:
                # The camera's start comes from the same job as the still, and must not wait for a picture.
                options = {"with_still": False} if any(page.start == name for page in pages) else {}
                contents = await self._in_worker(partial(job.make, Sink(), **options))
            return contents[job.names.index(name)]
        except BrokenProcessPool:
            self._renderer = None
        except (WorldError, CallError, OSError):
            pass  # The page's diagnostics say what is wrong.
        return None

    async def _watching(self, _application: web.Application) -> AsyncIterator[None]:
        task = asyncio.create_task(self._watch())
        yield
        task.cancel()
        self._worker.shutdown(wait=False, cancel_futures=True)
        if self._renderer:
            self._renderer.shutdown(wait=False, cancel_futures=True)

    async def _watch(self) -> None:
        while True:
            folders = self._folders()
            is_folder = self._site.inventory.is_folder
            changes = watchfiles.awatch(
                *folders,
                watch_filter=None,
                step=QUIET_MILLISECONDS,
                debounce=300,
                recursive=is_folder,
                ignore_permission_denied=True,
            )
            async for _ in changes:
                await self._read_again()
                if self._folders() != folders:
                    break

    def _folders(self) -> set[Path]:
        """Folders are watched, not files, because editors replace a file and because a missing one may turn up."""
        inventory = self._site.selection.full_inventory
        folders = {file.resolve().parent for file in (*inventory.named, *inventory.uses)}
        for world in inventory.worlds:
            for missing in inventory.missing_in(world):
                folder = (world.parent / missing.url).parent
                with suppress(OSError, ValueError):
                    if inventory.resolver.may_read(folder) and folder.is_dir():
                        folders.add(folder.resolve())
        if inventory.is_folder:  # The folder that the user named is watched at any depth.
            folders = {folder for folder in folders if not folder.is_relative_to(inventory.folder)}
        return set(filter(Path.is_dir, {inventory.folder, *folders}))

    async def _read_again(self) -> None:
        try:
            self._site = await self._in_worker(partial(self._plan, 1))
            self._trouble = None
        except (CallError, OSError) as error:
            self._trouble = str(error)
        self._changed.set()
        self._changed = asyncio.Event()

    async def _live(self, request: web.Request) -> web.StreamResponse:
        """Tell one page, now and after each change, which version of its world is current and what is wrong with it."""
        socket = web.WebSocketResponse(max_msg_size=1024)
        await socket.prepare(request)
        task = asyncio.create_task(self._report(request.query.get("page", ""), socket))
        async for _ in socket:
            pass
        task.cancel()
        return socket

    async def _report(self, page_url: str, socket: web.WebSocketResponse) -> None:
        last_status = None
        with suppress(ConnectionError):
            while True:
                changed = self._changed
                site = self._site
                world = _world_of(site, page_url)
                status = self._status(site, world)
                if status != last_status:
                    last_status = status
                    await socket.send_json(status)
                    if world and not self._trouble:
                        diagnostics = await self._in_worker(partial(_diagnostics, site, world))
                        await socket.send_json({"diagnostics": diagnostics})
                await changed.wait()

    def _status(self, site: Site, world: Path | None) -> dict[str, Any]:
        if self._trouble or not world:
            return {"trouble": self._trouble or "The world is no longer an entry of this folder."}
        files = site.files_of(world)
        inventory = site.inventory
        return {
            "version": hashlib.sha256(repr(file_states(files)).encode()).hexdigest(),
            "syntaxErrors": sum(inventory.worlds[file].syntax_errors for file in files if file in inventory.worlds),
            "unreadable": sum(file in inventory.refused for file in files),
            "playable": world in inventory.worlds,
        }


def _world_of(site: Site, page_url: str) -> Path | None:
    for world, page in site.pages.items():
        if url_of(page.name) == page_url:
            return world
    return None


def _diagnostics(site: Site, world: Path) -> list[dict[str, Any]]:
    inventory = site.inventory
    root = inventory.options.root or inventory.options.folder
    reading = replace(inventory.options, root=root, self_contained=False, only_files=None, texts={})
    try:
        found = validate_paths([inventory.shown(world)], SettingsFinder(), reading, ValidateOptions(processes=1))
    except (CallError, OSError) as error:
        return [{"severity": "error", "message": str(error)}]
    ordered = sorted(found.diagnostics, key=lambda diagnostic: diagnostic.severity != "error")
    return list(map(_entry, ordered[:MOST_DIAGNOSTICS]))


def _entry(diagnostic: Diagnostic) -> dict[str, Any]:
    where = diagnostic.location
    start = where.column - where.excerpt_column
    return {
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
        "hint": diagnostic.hint,
        "place": where.position,
        "source": where.excerpt,
        "span": [start, start + where.width],
    }
