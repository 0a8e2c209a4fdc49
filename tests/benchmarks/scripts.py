"""The time that Scripts take in one frame of a page, for each entry world of a site, beside X_ITE's own engine."""

import os
from pathlib import Path

from tests.benchmarks.measure import VRML, heading, row, verdict
from tests.benchmarks.release import BUSIEST, SITES, check_out, finished
from tests.chromium import chromium, web_server
from tests.corpus.sites import entry_worlds
from tests.web.controlled import ControlledVisit

BEFORE = "3feaf69"  # This release ran Scripts in X_ITE's engine, which the web browser compiles.
TIMER = Path(__file__).with_name("scripts.js").read_text()
STEP = 1 / 60
WARM_UP_FRAMES = 30
FRAMES = 60
MOST_MILLISECONDS = 8
MOST_IN_BUSIEST = 30


class TimedVisit(ControlledVisit):
    def _prepare(self):
        super()._prepare()
        self.context.add_init_script(f"{{ {TIMER} }}")

    def milliseconds_per_frame(self):
        """The mean time of Scripts, by the clock on the wall and as processor time."""
        self.advance(WARM_UP_FRAMES * STEP)
        frame = self.page.frames[1]
        session = self.context.new_cdp_session(frame)
        session.send("Performance.enable")
        started = thread_milliseconds(session)
        in_scripts, in_all = frame.evaluate(f"timeScripts({(WARM_UP_FRAMES + FRAMES) * STEP}, {STEP})")
        # A page cannot read its processor time, so Scripts are taken to have waited as much as the rest of the run.
        share_running = min((thread_milliseconds(session) - started) / in_all, 1)
        return in_scripts / FRAMES, in_scripts * share_running / FRAMES


def thread_milliseconds(session):
    metrics = session.send("Performance.getMetrics")["metrics"]
    return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")


def time_page(visit, server, command, world, root, site):
    finished([*command, "publish", world, "--root", root, "-o", site, "--jobs", 1, "--quiet"], runs=1)
    page = next(site.rglob(f"{world.name}.html")).relative_to(site.parent)
    return visit.open(f"{server.url}/{page.as_posix()}").ready().milliseconds_per_frame()


def main(folder, runs, match):
    released = check_out(folder, BEFORE)
    entries = entry_worlds(SITES) if SITES.is_dir() else {}
    if not (released and entries):
        print(f"\nThe Scripts of pages are skipped: they need commit {BEFORE}, and a site in {SITES}.")
        return
    sites = folder / "sites"
    sites.mkdir(exist_ok=True)
    heading("Scripts in a frame of", f"At {BEFORE}, ms", "Now, ms", "Now by the wall, ms", "At most", "", "Load")
    with (
        chromium() as browser,
        web_server(sites) as server,
        TimedVisit(browser, "about:blank", size=(64, 48), step=STEP) as visit,
    ):
        for world, root in entries.items():
            if match not in world.name:
                continue
            old_command = [*released, "-m", "vrmltool"]
            _, before = time_page(visit, server, old_command, world, root, sites / f"{world.stem}-before")
            wall, now = time_page(visit, server, VRML, world, root, sites / world.stem)
            most = MOST_IN_BUSIEST if world.name == BUSIEST else MOST_MILLISECONDS
            figures = [f"{milliseconds:.2f}" for milliseconds in (before, now, wall)]
            row(world.name, *figures, most, verdict(now < most), f"{os.getloadavg()[0]:.1f}")
