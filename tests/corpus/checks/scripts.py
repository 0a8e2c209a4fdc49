"""Every world with a Script runs with each of its sensors clicked, and what its scripts get wrong is listed.

The list is for reading: each line should be the world's own fault. The check fails where it is plainly ours.
"""

from tests.corpus.check import SKIPPED, Check, Result
from vrmltool.common.diagnostics import CallError, Sink, WorldError
from vrmltool.model.loading import ReadOptions, load_world
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions

SECONDS, MOST_CLICKS, MOST_LISTED = 5, 40, 6
OURS = "the Script is stopped: "  # its process died, or the two sides did not understand each other


def exercise(world):
    with simulate(world, RunOptions()) as simulation:
        targets = simulation.clickable()[:MOST_CLICKS]
        for index, target in enumerate(targets, 1):
            simulation.advance(SECONDS / 2 * index / len(targets))
            try:
                simulation.click(target)
            except CallError:  # an earlier click has removed it
                continue
        simulation.advance(SECONDS)


def run(path, folder, scratch):
    sink = Sink()
    try:
        world = load_world(path, sink, ReadOptions(root=folder))
    except WorldError:
        return Result(SKIPPED)
    if not any(node.kind.name == "Script" for scope in world.scene.scopes() for node in scope.nodes):
        return Result(SKIPPED)
    try:
        exercise(world)
    except WorldError as error:
        sink.add(error.diagnostic)
    found = [each for each in sink.diagnostics if each.code.startswith("script-") or each.code == "limit"]
    faults = [each for each in found if each.code != "script-not-run"]
    if not faults:
        return Result("has Java or a missing script" if found else "clean")
    lines = [
        f"\n    {each.location.line}: {each.code}: {each.message}\n        {each.location.excerpt.strip()[:120]!a}"
        for each in faults[:MOST_LISTED]
    ]
    return Result("script errors", "".join(lines), failed=any(each.message.startswith(OURS) for each in faults))


CHECK = Check("scripts", run)
