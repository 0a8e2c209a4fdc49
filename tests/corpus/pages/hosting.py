"""One browser, one tab and one server for each worker, on which any page of the corpus can be opened.

The server makes each file of a site when it is asked for, by the job that `publish` would run. So a page costs no
copying and no still picture, and one page of a large site can be checked alone.
"""

import http.server
import mimetypes
import os
import signal
import threading
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Error

from tests.chromium import chromium
from tests.web.controlled import ControlledVisit
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.files.options import ReadOptions
from vrmltool.web.pages import OURS, url_of
from vrmltool.web.player import find_player
from vrmltool.web.selection import Selection
from vrmltool.web.site import Site

SECONDS_FOR_A_PAGE = 240  # The machine may be busy. Only a page that hangs takes this long.
PAGES_FOR_A_BROWSER = 100  # A tab does not give back all the memory of its pages.


def planned_site(path):
    """What `vrml publish PATH` would write."""
    return _plan_once(path) if path.is_dir() else _plan(path)


def _plan(path):
    return Site(Selection(path, ReadOptions(), processes=1), find_player(None))


_plan_once = cache(_plan)


def _content(site, name):
    job = site.jobs.get(name)
    if job is None:
        return None
    has_still = any(page.still in job.names for page in site.pages.values())
    if has_still and name.endswith(".jpg"):
        return None
    try:
        contents = job.make(Sink(), with_still=False) if has_still else job.make(Sink())
    except WorldError:
        return None
    content = contents[job.names.index(name)]
    return content.read_bytes() if isinstance(content, Path) else content


class _SiteFiles(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        name = unquote(urlsplit(self.path).path[1:], errors="surrogateescape")
        with self.server.lock:
            content = _content(self.server.site, name)
        if content is None:
            self.send_error(404)
            return
        is_in_every_site = name.startswith((f"{OURS}/code.", f"{OURS}/player."))
        self.send_response(200)
        self.send_header("Content-Type", mimetypes.types_map.get(Path(name).suffix) or "application/octet-stream")
        self.send_header("Content-Length", len(content))
        self.send_header("Cache-Control", "max-age=86400" if is_in_every_site else "no-store")
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(content)


class Host:
    """It starts on first use, and again after a page has hung or crashed."""

    def __init__(self, step):
        self._step = step
        self._running = ExitStack()
        self._visit = None

    def close(self):
        with suppress(Error):
            self._running.close()
        self._visit = None

    def _start(self):
        self._server = self._running.enter_context(http.server.ThreadingHTTPServer(("127.0.0.1", 0), _SiteFiles))
        self._server.lock = threading.Lock()
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        self._running.callback(self._server.shutdown)
        browser = self._running.enter_context(chromium(shell=True))
        processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
        self._browser_id = next(process["id"] for process in processes if process["type"] == "browser")
        self._visit = ControlledVisit(browser, "about:blank", seconds=SECONDS_FOR_A_PAGE, step=self._step)
        self._pages_opened = 0

    @contextmanager
    def visiting(self, site, world):
        """Yields the visit to the page of a world. A page that hangs or crashes raises Playwright's Error."""
        if self._visit and self._pages_opened >= PAGES_FOR_A_BROWSER:
            self.close()
        if not self._visit:
            self._start()
        self._pages_opened += 1
        self._server.site = site
        # Playwright waits for an evaluation without end.
        watchdog = threading.Timer(SECONDS_FOR_A_PAGE, os.kill, [self._browser_id, signal.SIGKILL])
        watchdog.daemon = True
        watchdog.start()
        try:
            yield self._visit.open(f"http://127.0.0.1:{self._server.server_port}/{url_of(site.pages[world].name)}")
        except Error:
            self.close()
            raise
        finally:
            watchdog.cancel()
