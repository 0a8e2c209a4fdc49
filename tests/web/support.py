"""Publishing small sites, and visiting them in Chromium."""

import asyncio
import gzip
import http.client
import io
import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from PIL import Image

from tests.chromium import only_loopback
from tests.support import vrml
from vrmltool.web.stamps import without_stamp

JOIN = {"type": "join", "version": 1, "name": "ann", "position": [0, 0, 0], "heading": 0}
SIZE = (400, 300)
SECONDS = 120  # Software WebGL on a busy machine is slow. No test waits this long unless it fails.


def publish(source, site, *options):
    ran = vrml("publish", source, "-o", site, "--jobs", 1, *options)
    assert ran.exit_code in (0, 1), ran.stderr
    return ran


def textured(*urls):
    return "".join(f'Shape {{ appearance Appearance {{ texture ImageTexture {{ url "{url}" }} }} }}\n' for url in urls)


def image(path, form="PNG", colour="red"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (2, 2), colour).save(path, form)


def setup_in(html):
    return json.loads(re.search(r'id="setup">(.*?)</script>', html)[1])


def listed(page):
    return setup_in(Path("site", page).read_text())


def unpacked(path):
    data = path.read_bytes()
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def _plain_name(path):
    return without_stamp(path.name).removesuffix(".gz")


def stored_names(folder="files", site="site"):
    """The names in one of our folders, without their stamps and without `.gz`."""
    return {_plain_name(path) for path in Path(site, "vrmltool", folder).glob("*")}


def stored(name, folder="files", site="site"):
    """The one file for which `stored_names` gives this name."""
    [path] = [path for path in Path(site, "vrmltool", folder).glob("*") if _plain_name(path) == name]
    return path


def stored_text(name):
    return unpacked(stored(name)).decode()


def names_in(site):
    """The files of a site other than our own."""
    found = (path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file())
    return {name for name in found if not name.startswith(("vrmltool/", "."))}


@contextmanager
def running(*arguments):
    """A command that serves, in a process of its own. Yields the address that it prints."""
    command = [sys.executable, "-m", "vrmltool", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().strip()
            assert address, process.stderr.read()
            yield address
        finally:
            process.terminate()
            errors = process.stderr.read()
            assert "Traceback" not in errors, errors


def get(address, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read()


def get_played(address, page, file):
    """What a server has for a file that a page lists."""
    setup = setup_in(get(address, f"/{page}")[1].decode())
    status, data = get(address, f"/{setup['files'][file]}")
    assert status == 200
    return data


def in_a_thread(coroutine):
    """Playwright may have an event loop in this thread."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, asyncio.wait_for(coroutine, SECONDS)).result()


def eventually(condition, what="the condition"):
    deadline = time.monotonic() + SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{what} never came about"
        time.sleep(0.05)
    return result


class Visit:
    """One tab. `printed` has what it wrote to the console, and `blocked` its requests for other hosts.

    On a world's page, `size` is that of the stage, and the window is as much larger as the page's own rows need.
    """

    def __init__(self, browser, url, size=SIZE, seconds=SECONDS):
        self.size = size
        self.context = browser.new_context(viewport={"width": size[0], "height": size[1]})
        self.context.set_default_timeout(seconds * 1000)
        self.page, self.printed, self.errors = self.context.new_page(), [], []
        self.page.on("console", lambda message: self.printed.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self._prepare()
        self.open(url)

    def _prepare(self):
        self.blocked = only_loopback(self.context)

    def open(self, url):
        self.page.goto(url)
        if self.page.locator("#stage").count():
            self._fit_stage(*self.size)
        return self

    def _fit_stage(self, width, height):
        for _ in range(2):  # The first change may bring another layout.
            window, stage = dict(self.page.viewport_size), self.stage
            window["width"] += round(width - stage["width"])
            window["height"] += round(height - stage["height"])
            self.page.set_viewport_size(window)

    @property
    def stage(self):
        """The box in the window in which the world is drawn."""
        return self.page.locator("#stage").bounding_box()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()

    @property
    def state(self):
        """The state in which the loading ends."""
        return self.page.wait_for_selector("body:not([data-state=loading])", state="attached").get_attribute(
            "data-state"
        )

    def ready(self):
        assert self.state == "ready", self.page.text_content("#reason")
        return self

    def ask(self, expression):
        """Evaluate in the player's frame, where `browser` is X_ITE's and `node(name)` a node of the world."""
        prelude = "const browser = document.getElementById('player').browser"
        return self.page.frames[1].evaluate(
            f"{{ {prelude}, node = name => browser.currentScene.getNamedNode(name); {expression} }}"
        )

    @property
    def position(self):
        return np.array(self.ask("[...browser.getActiveLayer().getViewpoint().getCameraSpaceMatrix().origin]"))

    def has_printed(self, line):
        self.page.wait_for_timeout(1)  # Playwright delivers events only during its own calls.
        return line in self.printed

    def picture(self):
        """What the player draws, without the page's controls."""
        shot = self.page.screenshot(clip=self.stage, style=".world > :not(main) { visibility: hidden !important }")
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), int)

    def click(self, x=None, y=None):
        """Click a point of the stage, by default its middle. The stage shrinks when a room's chat appears."""
        stage = self.stage
        if x is None:
            x, y = stage["width"] / 2, stage["height"] / 2
        y += stage["y"]
        self.page.mouse.move(x, y)
        self.page.mouse.click(x, y)
