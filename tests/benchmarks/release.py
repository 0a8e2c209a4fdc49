"""Real work, as ratios to the first release in the same run, and a site's entry worlds against real time."""

import compileall
import io
import subprocess
import sys
import tarfile
from pathlib import Path

from tests.benchmarks.measure import VRML, heading, measure, row, verdict
from tests.benchmarks.worlds import make_world
from tests.corpus.sites import entry_worlds
from tests.support import SAMPLES

RELEASE = "7e9f30d"
REPOSITORY = SAMPLES.parent
SITES = (REPOSITORY.parent / "shared/sites").resolve()
BUSIEST = "nightclub.wrl"
MOST_FOR_BUSIEST = 1.3  # The busiest entry world may take this many times real time, and the others real time.
TRACED_SECONDS = 10
STILL_SHAPES = 2000
MOST_GROWTH = 2  # Ten times the shapes may make a step this much slower, which is the noise of so short a time.


def check_out(folder, commit=RELEASE):
    """Return the command for a Python that imports a release, or None if git does not have that commit."""
    checkout = folder / f"release-{commit}"
    if not checkout.exists():
        archive = subprocess.run(["git", "-C", REPOSITORY, "archive", commit, "vrmltool"], capture_output=True)
        if archive.returncode:
            return None
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(checkout, filter="data")
        compileall.compile_dir(checkout, quiet=1)
    python = ["env", f"PYTHONPATH={checkout}", sys.executable, "-P"]
    found = subprocess.check_output([*python, "-c", "import vrmltool; print(vrmltool.__file__)"], text=True)
    assert Path(found.strip()).is_relative_to(checkout), found
    return python


def finished(command, runs, **options):
    """Exit 1 only says that a world has a fault or names a file that is missing."""
    cost = measure(command, runs=runs, **options)
    if cost.status > 1 or "Traceback" in cost.output:
        sys.exit(f"{command} failed:\n{cost.output}")
    return cost


def compare(name, ours, theirs, most):
    row(name, f"{ours:.3g}", f"{theirs:.3g}", f"{ours / theirs:.3f}", most, verdict(ours / theirs <= most))


def tracing(world, site):
    return "trace", world, "--root", site, "--time", TRACED_SECONDS


def step_milliseconds(python, shapes, runs):
    command = [*python, Path(__file__).with_name("stepping.py"), shapes]
    return min(float(finished(command, 1, keep_stdout=True).output.split()[0]) for _ in range(runs))


def main(folder, runs, match):
    if not (released := check_out(folder)):
        print(f"\nThe rows beside the release are skipped: this clone does not have commit {RELEASE}.")
        return
    entries = entry_worlds(SITES) if SITES.is_dir() else {}
    if not entries:
        print(f"\nThe rows for a site's entry worlds are skipped: there is no site in {SITES}.")

    def both(arguments, runs=runs):
        return finished([*VRML, *arguments], runs), finished([*released, "-m", "vrmltool", *arguments], runs)

    heading("Work", "Ours", f"At {RELEASE}", "Ratio", "At most", "")
    if match in (name := f"step beside {STILL_SHAPES:,} still shapes"):
        ours = step_milliseconds([sys.executable], STILL_SHAPES, runs)
        compare(f"{name}, ms", ours, step_milliseconds(released, STILL_SHAPES, runs), 0.1)
        growth = step_milliseconds([sys.executable], 10 * STILL_SHAPES, runs) / ours
        row("ten times the shapes, against that", "", "", f"{growth:.3f}", MOST_GROWTH, verdict(growth <= MOST_GROWTH))
    if match in (name := "export a small world to STL"):
        ours, theirs = both(("export", SAMPLES / "door.wrl", "-o", folder / "door.stl"))
        compare(f"{name}, s", ours.seconds, theirs.seconds, 0.5)
    if match in (name := "upgrade 50,000 VRML 1.0 nodes"):
        ours, theirs = both(("upgrade", make_world(folder, "nodes", 50_000, vrml=1)))
        compare(f"{name}, s", ours.seconds, theirs.seconds, 0.8)
        compare(f"{name}, MB", ours.megabytes, theirs.megabytes, 0.67)

    if matching := [world for world in entries if match in f"trace entry world {world.name}"]:
        heading("Entry world, traced", "s", "Real time, s", "Ratio", "At most", "")
        for world in matching:
            is_busiest = world.name == BUSIEST
            seconds = finished([*VRML, *tracing(world, entries[world])], runs if is_busiest else 1).seconds
            compare(world.name, seconds, TRACED_SECONDS, MOST_FOR_BUSIEST if is_busiest else 1)
