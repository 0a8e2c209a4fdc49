"""Plain X_ITE, with none of our page round it, loads the upgrade of each entry world of a site."""

import shutil
from urllib.parse import quote

from tests.chromium import chromium, only_loopback, web_server
from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.sites import entry_worlds, upgrade_sites, upgraded
from tests.corpus.upgrading import lacking
from vrmltool.web.player import find_player

PAGE = """<!doctype html><script src=x_ite/x_ite.min.js></script>
<x3d-canvas splashScreen=false style="width: 200px; height: 150px"></x3d-canvas>"""
LOAD = """async url => {
  await X3D();
  const browser = X3D.getBrowser();
  browser.setBrowserOption("MaximumFrameRate", 2);
  const scene = await browser.createX3DFromURL(new X3D.MFString(url)).catch(error => String(error));
  return typeof scene === "string" ? scene : scene.rootNodes.length;
}"""


def prepare(folder, report):
    if not upgrade_sites(folder, report):
        return False
    shutil.copytree(find_player(None), report / "sites" / "x_ite", dirs_exist_ok=True)
    (report / "sites" / "x_ite.html").write_text(PAGE)
    return True


def run(world, folder, scratch, report):
    if not (site := entry_worlds(folder).get(world)):
        return Result(SKIPPED)
    top, complaints = report.resolve() / "sites", []
    with web_server(top) as server, chromium(shell=True) as browser:
        page = browser.new_page()
        only_loopback(page)
        page.on("console", lambda message: complaints.append(message.text) if "Parser error" in message.text else None)
        page.goto(f"{server.url}/x_ite.html")
        loaded = page.evaluate(LOAD, f"{server.url}/{quote(upgraded(world, site, report).relative_to(top).as_posix())}")
    if isinstance(loaded, str) or not loaded:
        return Result("refused", " ".join(f"{complaints[-1:]} {loaded}".split())[:600], failed=True)
    return Result("loads", " ".join(complaints[0].split())[:300] if complaints else "")


CHECK = Check("site, in X_ITE", run, quick=False, needs=lambda: lacking("chromium", "npm"), prepare=prepare)
