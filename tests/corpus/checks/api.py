"""Every world can be loaded, copied, saved, read back and run from Python."""

import warnings

import vrmltool
from tests.corpus.check import SKIPPED, Check, Result
from vrmltool.nodes import Shape


def run(path, folder, scratch):
    with warnings.catch_warnings(action="ignore", category=vrmltool.LossWarning):
        try:
            world = vrmltool.load(path, root=folder)
        except vrmltool.WorldError:
            return Result(SKIPPED)
        shapes = world.find(Shape)
        for shape in shapes[:20]:
            shape.set_color((1, 0, 0))
        again = vrmltool.loads(world.copy().dumps())
        with vrmltool.simulate(world, camera="world") as simulation:
            simulation.step(0.1)
    if (found := len(again.find(Shape))) != len(shapes):
        return Result("differs", f"{len(shapes)} shapes were saved, and {found} read back", failed=True)
    return Result("same shapes")


CHECK = Check("api", run)
