"""The X3D export of each world without errors reads back with no change by `vrml diff`, and with the same trace.

The export is read in the place of the world, so its URLs lead to the same files. Two kinds of difference are listed
apart: one that the upgrade has already made, as in a URL from a server's root, and one in an export that warns of it.
"""

import re

from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.checks.traces import MOST_CLICKS, SECONDS
from tests.corpus.checks.upgrade import errors_in
from tests.corpus.sites import site_of
from tests.corpus.upgrading import dialect_of
from tests.support import vrml
from vrmltool.common.diagnostics import CallError, Sink, WorldError
from vrmltool.model.loading import ReadOptions, load_world
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import Click, RunOptions, Simulation
from vrmltool.runtime.simulation.output.tracing import Trace, for_trace

SAYS_IT_CHANGED = re.compile(r"warning: (.*\[not-exported\])")


def clicks_in(world, options):
    simulation = Simulation(load_world(world, Sink(), options))
    names = [simulation.names.label(node) for node in simulation.clickable()[:MOST_CLICKS]]
    return tuple(Click(index / 20, name) for index, name in enumerate(names, 1))


def trace_of(world, options):
    """The lines of `vrml trace`, with the world's first sensors clicked."""
    lines = []
    try:
        run = RunOptions(times=(SECONDS,), inputs=clicks_in(world, options))
        run = for_trace(run, every_tick=False, open_ended=False)
        trace = Trace((), lines.append, as_json=False)
        trace.run(lambda listener: simulate(load_world(world, Sink(), options), run, listener))
    except (CallError, WorldError) as error:
        lines.append(type(error).__name__)
    return lines


def in_place_of(world, root, other):
    return ReadOptions(root=root, texts={world.resolve(): other.read_text(encoding="utf-8")} if other else {})


def first_difference(world, root, exported, original=None):
    """What `diff` or the trace finds between the world, or an `original` in its place, and its export, or None."""
    ran = vrml("diff", original or world, exported, "--path", world, "--root", root)
    if ran.exit_code:
        lines = [line for line in ran.stdout.splitlines() if not line.startswith("size")]
        return f"diff: {lines[0][:300] if lines else ran.stderr[-300:]}"
    before = trace_of(world, in_place_of(world, root, original))
    after = trace_of(world, in_place_of(world, root, exported))
    for old, new in zip([*before, "the end"], [*after, "the end"], strict=False):
        if old != new:
            return f"trace: {old[:150]} became {new[:150]}"
    return None


def run(world, folder, scratch):
    if dialect_of(world) is None or errors_in(world):
        return Result(SKIPPED)
    root = site_of(world, folder) or folder
    written = vrml("export", world, "--format", "x3d", "-o", "-", "--root", root)
    if written.exit_code not in (0, 1) or not written.stdout_bytes:
        return Result("not exported", written.stderr[-300:], failed=True)
    (exported := scratch / "exported.x3d").write_bytes(written.stdout_bytes)
    difference = first_difference(world, root, exported)
    if difference is None:
        return Result("no change")
    if vrml("diff", world, world, "--root", root).exit_code == 2:
        return Result("cannot be compared with itself", difference)
    (upgraded := scratch / "upgraded.wrl").write_bytes(vrml("upgrade", world, "--root", root).stdout_bytes)
    if first_difference(world, root, exported, upgraded) is None:
        return Result("differs, but equals its upgrade", difference)
    if warning := SAYS_IT_CHANGED.search(written.stderr):
        return Result("differs, with a warning", f"{difference}; {warning[1][:200]}")
    return Result("differs", difference, failed=True)


CHECK = Check("export, X3D read back", run, quick=False)
