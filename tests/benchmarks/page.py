"""How long the page of a large world takes to its first frame, and what it fetches, beside X_ITE alone."""

import gzip
import shutil
import time
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from tests.benchmarks.measure import VRML, heading, row, verdict
from tests.benchmarks.peers import SIZES
from tests.benchmarks.release import finished
from tests.benchmarks.worlds import make_world
from tests.chromium import chromium, web_server
from vrmltool.web.player import find_player

NAME = "the page of cad"
MOST_TIME = 0.8
PLAYER_BYTES = 2_000_000
WINDOW = {"width": 640, "height": 480}
LONGEST_WAIT = 600_000  # milliseconds

# The peer's page says that it is ready in the way that ours does.
X_ITE_ALONE = """<!doctype html>
<script src="x_ite/x_ite.min.js"></script>
<body data-state="loading" style="margin: 0">
<x3d-canvas splashScreen="false" style="width: 100vw; height: 100vh"></x3d-canvas>
<script type="module">
  const { browser } = document.querySelector("x3d-canvas");
  try {
    await browser.loadURL(new X3D.MFString("original.wrl"));
    await browser.nextFrame();
    document.body.dataset.state = "ready";
  } catch {
    document.body.dataset.state = "failed";
  }
</script>
"""
# OpenGL draws in another process, and reading a pixel waits for that.
FINISH_DRAWING = """{
  const gl = document.querySelector("#player, x3d-canvas").browser.getContext();
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
}"""


class Load(NamedTuple):
    processor_seconds: float
    seconds: float
    fetched_bytes: int


def processor_seconds(browser):
    """The time that all of the browser's processes have used."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return sum(process["cpuTime"] for process in processes)


def load(site, page_name):
    """Open a page in a new browser, whose cache is empty."""
    with chromium(shell=True) as browser, web_server(site) as server:
        page = browser.new_page(viewport=WINDOW)
        page.set_default_timeout(LONGEST_WAIT)
        used_before = processor_seconds(browser)
        started = time.perf_counter()
        page.goto(f"{server.url}/{page_name}")
        body = page.wait_for_selector("body:not([data-state=loading])", state="attached")
        assert body.get_attribute("data-state") == "ready", page_name
        page.frames[-1].evaluate(FINISH_DRAWING)
        seconds = time.perf_counter() - started
        used = processor_seconds(browser) - used_before
    files = [site / unquote(urlsplit(path).path).lstrip("/") for path in server.asked]
    return Load(used, seconds, sum(file.stat().st_size for file in files if file.is_file()))


def make_peer_site(site, world):
    shutil.copytree(find_player(None), site / "x_ite", dirs_exist_ok=True)
    shutil.copyfile(world, site / "original.wrl")
    (site / "index.html").write_text(X_ITE_ALONE)


def main(folder, runs, match):
    if match not in NAME:
        return
    world = make_world(folder, "cad", SIZES["cad"])
    site, peer_site = folder / "page", folder / "x_ite-alone"
    finished([*VRML, "publish", world, "-o", site, "--quiet"], runs=1)
    make_peer_site(peer_site, world)
    pairs = [(load(site, f"{world.name}.html"), load(peer_site, "index.html")) for _ in range(runs)]
    ours, theirs = (Load(*map(min, zip(*loads, strict=True))) for loads in zip(*pairs, strict=True))

    heading(NAME.capitalize(), "Against", "Ours", "Peer", "Ratio", "Target", "")
    allowed_bytes = len(gzip.compress(world.read_bytes())) + PLAYER_BYTES
    for work, peer, our_figure, their_figure, target in (
        ("First frame, s", "X_ITE alone", ours.seconds, theirs.seconds, MOST_TIME),
        ("First frame, processor s", "X_ITE alone", ours.processor_seconds, theirs.processor_seconds, MOST_TIME),
        ("Fetched, MB", "the gzipped original and 2 MB", ours.fetched_bytes / 1e6, allowed_bytes / 1e6, 1),
    ):
        ratio = our_figure / their_figure
        row(work, peer, f"{our_figure:.2f}", f"{their_figure:.2f}", f"{ratio:.2f}", target, verdict(ratio <= target))
