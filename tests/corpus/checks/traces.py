"""Every world sends the same events as when they were recorded. It guards a change that should only make runs faster.

`TRACES=DIR` names the folder of records, and the check is skipped without it. A world without a record gets one, so run
the check before the change and again after it. A record is a checksum of what `vrml trace` prints, as text with
no input and as JSON with the world's sensors clicked.
"""

import hashlib
import os
from pathlib import Path

from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.sites import site_of
from tests.support import vrml
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.model.loading import ReadOptions, load_world
from vrmltool.runtime.simulation import Simulation

SECONDS, MOST_CLICKS = 1, 8


def clicks(path, root):
    try:
        simulation = Simulation(load_world(path, Sink(), ReadOptions(root=root)))
    except WorldError:
        return []
    names = [simulation.names.label(node) for node in simulation.clickable()[:MOST_CLICKS]]
    return [f"--click={name}@{index / 20}" for index, name in enumerate(names, 1)]


def run(path, folder, scratch):
    if not (records := os.environ.get("TRACES")):
        return Result(SKIPPED)
    root = site_of(path, folder) or folder
    trace = "trace", path, "--root", root, "--time", SECONDS
    runs = vrml(*trace), vrml(*trace, "--every-tick", "--format", "json", *clicks(path, root))
    checksum = hashlib.sha256("".join(each.stdout for each in runs).encode()).hexdigest()
    lines = sum(each.stdout.count("\n") for each in runs)
    found = f"{checksum} {lines} lines, exit {runs[0].exit_code} and {runs[1].exit_code}"
    record = Path(records, f"{path.relative_to(folder)}.txt")
    if not record.exists():
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(found)
        return Result("recorded")
    if (before := record.read_text()) != found:
        return Result("different", f"{before[65:]} before; {found[65:]} now", failed=True)
    return Result("the same" if lines else "the same, with no events")


CHECK = Check("traces", run, quick=False)
