"""Serving a site that is made on demand, and made again when a file is saved."""

import asyncio
import multiprocessing
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote

from aiohttp import web

from vrmltool.common.diagnostics import CallError, Sink, WorldError
from vrmltool.common.part_options import PartOptions
from vrmltool.common.unpacked import open_archives
from vrmltool.files.folders import is_world_name
from vrmltool.files.options import ReadOptions
from vrmltool.files.parallel import start_worker
from vrmltool.web.jobs import Content, Job
from vrmltool.web.live import reports
from vrmltool.web.live.planning import Planner, gone
from vrmltool.web.live.watching import state_of
from vrmltool.web.pages import GALLERY, INDEX, OURS, WorldPage, url_of, world_page
from vrmltool.web.server import name_in, response
from vrmltool.web.site import Site

Result = TypeVar("Result")

SECONDS_BETWEEN_LOOKS = 0.05
QUIET_SECONDS = 0.04  # An editor may save in several steps, so changes count once they have paused for this long.
MOST_WAITS = 8  # Changes that never pause count after so many waits.
REST_PER_LOOK = 10  # In a large folder, the pause between two looks is this many times as long as a look.


class _CachedFile(NamedTuple):
    inputs: object  # The state of all that the content was made from.
    content: Content


class Viewing:
    def __init__(self, path: Path, options: ReadOptions, player: Path, parts: PartOptions | None = None) -> None:
        """Raises CallError if a folder has no world."""
        self._planner = Planner(path, options, player, parts)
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

    async def _in_worker(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work)

    async def _file(self, request: web.Request) -> web.StreamResponse:
        name = name_in(request)
        await self._keep_if_page(name)
        site = self._planner.site
        if request.path == "/" and not site.inventory.is_folder:
            page = url_of(site.pages[site.inventory.named[0]].name)
            raise web.HTTPFound(request.rel_url.with_path(f"/{page}", encoded=True).with_query(request.query))
        job = site.jobs.get(name)
        if job is None:
            return _not_found(site, name)
        inputs = job.parameters, [state_of(source) for source in job.sources]
        if name not in self._cached or self._cached[name].inputs != inputs:
            self._cached[name] = _CachedFile(inputs, await self._make(job, name))
        content = self._cached[name].content
        if content is not None:
            with suppress(OSError):
                return response(name, content)
        raise web.HTTPNotFound

    async def _make(self, job: Job, name: str) -> Content:
        pages = self._planner.site.pages.values()
        try:
            if any(page.still == name for page in pages):
                if self._renderer is None:
                    spawn = multiprocessing.get_context("spawn")
                    self._renderer = ProcessPoolExecutor(1, spawn, start_worker, (open_archives(),))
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
            has_changes, seconds = await self._in_worker(self._look)
            if not has_changes:
                await asyncio.sleep(max(SECONDS_BETWEEN_LOOKS, REST_PER_LOOK * seconds))
                continue
            for _ in range(MOST_WAITS):
                await asyncio.sleep(QUIET_SECONDS)
                if not await self._in_worker(self._planner.notice_changes):
                    break
            await self._plan_again()

    def _look(self) -> tuple[bool, float]:
        """Whether a file has changed, and the seconds of processor time that it took to find out."""
        started = time.thread_time()
        has_changes = self._planner.notice_changes()
        return has_changes, time.thread_time() - started

    async def _plan_again(self) -> None:
        await self._in_worker(self._planner.plan_again)
        jobs = self._planner.site.jobs
        self._cached = {name: file for name, file in self._cached.items() if name in jobs}
        self._changed.set()
        self._changed = asyncio.Event()

    async def _keep_if_page(self, name: str) -> None:
        if _is_world_page(name) and await self._in_worker(partial(self._planner.keep_page, name)):
            await self._plan_again()

    async def _live(self, request: web.Request) -> web.StreamResponse:
        """Tell one page, now and after each change, which version of its world is current and what is wrong with it."""
        socket = web.WebSocketResponse(max_msg_size=1024)
        await socket.prepare(request)
        name = unquote(request.query.get("page", ""), errors="surrogateescape") or INDEX
        task = asyncio.create_task(self._report(name, socket))
        async for _ in socket:
            pass
        task.cancel()
        return socket

    async def _report(self, name: str, socket: web.WebSocketResponse) -> None:
        await self._keep_if_page(name)
        last_status = last_diagnostics = None
        with suppress(ConnectionError):
            while True:
                changed = self._changed
                site = self._planner.site
                world = _world_of(site, name)
                status = self._status(site, name, world)
                if status != last_status:
                    last_status, last_diagnostics = status, None
                    await socket.send_json(status)
                # The diagnostics also depend on files that are no part of the version, such as the targets of links.
                if world and "version" in status:
                    diagnostics = await self._in_worker(partial(reports.diagnostics_of, site, world))
                    if diagnostics != last_diagnostics:
                        last_diagnostics = diagnostics
                        await socket.send_json({"diagnostics": diagnostics})
                await changed.wait()

    def _status(self, site: Site, name: str, world: Path | None) -> dict[str, Any]:
        if self._planner.trouble:
            return {"trouble": self._planner.trouble}
        if world:
            return reports.world_status(site, world)
        if name in (GALLERY, INDEX):
            return reports.gallery_status(site, name)
        return {"trouble": gone(name.removesuffix(".html"))}


def _world_of(site: Site, page_name: str) -> Path | None:
    for world, page in site.pages.items():
        if page.name == page_name:
            return world
    return None


def _is_world_page(name: str) -> bool:
    return name.endswith(".html") and is_world_name(name.removesuffix(".html"))


def _not_found(site: Site, name: str) -> web.StreamResponse:
    """The address of a world that is not there gets a page that waits for it."""
    if not _is_world_page(name):
        raise web.HTTPNotFound
    file = name.removesuffix(".html")
    page = WorldPage(name, file, None, refusal=gone(file))
    answer = response(name, world_page(page, site.player_folder, live=True))
    answer.set_status(web.HTTPNotFound.status_code)
    return answer
