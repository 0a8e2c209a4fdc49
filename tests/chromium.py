"""Debian's Chromium under Playwright, and a plain web server on loopback."""

import functools
import http.server
import os
import shutil
import threading
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# Mesa, which `render` needs too, draws in a third of the time that Chromium's own SwiftShader takes, and keeps its
# compiled shaders on disk. The page itself is put together without OpenGL, which would need shaders of its own.
SOFTWARE_WEBGL = ["--use-gl=angle", "--use-angle=gl-egl", "--ignore-gpu-blocklist", "--disable-gpu-compositing"]
MESA_WITHOUT_DISPLAY = {"EGL_PLATFORM": "surfaceless", "LP_NUM_THREADS": "0"}
# No name but loopback's leads anywhere, so a world can reach no other host even if a guard fails.
NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--disable-quic",
]


def launch_options(*, shell=False):
    """The headless `shell`, where it is installed, has no browser's windows and services, and opens a page sooner."""
    program = (shell and shutil.which("chromium-headless-shell")) or shutil.which("chromium")
    program = program or shutil.which("chromium-browser")
    assert program, "these tests need Chromium: `make test` installs it"
    environment = {**os.environ, **MESA_WITHOUT_DISPLAY}
    return {"executable_path": program, "args": [*SOFTWARE_WEBGL, *NO_NETWORK], "env": environment}


@contextmanager
def chromium(*, shell=False):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(**launch_options(shell=shell))
        try:
            yield browser
        finally:
            browser.close()


class _Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.asked.append(self.path)
        super().do_GET()


@contextmanager
def web_server(folder):
    """Serve a folder as any static host would. The server has its `url`, and the paths that it was `asked` for."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Files, directory=folder)) as server:
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}", []
        server.handle_error = lambda *_: None  # A page that closes leaves broken pipes.
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def is_for_another_host(url):
    return url.startswith(("http", "ws")) and "://127.0.0.1:" not in url[:20]


def only_loopback(page):
    """Block every request that is not for loopback. Returns the list to which they are added."""
    blocked = []

    def block(route):
        blocked.append(route.request.url)
        route.abort()

    page.route(is_for_another_host, block)
    return blocked
