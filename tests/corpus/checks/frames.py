"""A frame is the same bytes alone as at the end of a sequence, where only what has changed is painted again."""

from tests.corpus.check import SKIPPED, Check, Result
from tests.support import load
from vrmltool.common.diagnostics import WorldError
from vrmltool.model.loading import ReadOptions
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.render.pictures import picture_of

TIMES = (0, 0.3, 0.34, 1.2, 1.25)


def pictures(world, times):
    with simulate(world, RunOptions(times=times, size=(160, 120))) as simulation:
        return [simulation.advance(time) or picture_of(simulation).tobytes() for time in times]


def run(world, folder, scratch):
    try:
        loaded = load(world, ReadOptions(root=folder))
        if not any(scope.routes for scope in loaded.scene.scopes()):
            return Result(SKIPPED)
        sequence = pictures(loaded, TIMES)
        (alone,) = pictures(load(world, ReadOptions(root=folder)), TIMES[-1:])
    except WorldError:
        return Result(SKIPPED)
    if alone != sequence[-1]:
        return Result("differs", f"the frame at {TIMES[-1]} s depends on those before it", failed=True)
    return Result("same, and moves" if len(set(sequence)) > 1 else "same, and rests")


CHECK = Check("frames", run, quick=False)
