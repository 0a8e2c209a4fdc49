"""A baked .glb, played by the tests' own reader, shows what the simulation does; an STL holds every triangle."""

from tests.corpus.check import Check, Result
from tests.formats.gltf_reader import Glb
from tests.support import load, vrml
from tests.tools.export.measures import difference
from vrmltool.files.options import ReadOptions
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions

TIMES = (0.0, 0.5, 1.0)


def run(world, folder, scratch):
    ran = vrml("export", world, "-o", scratch / "out.glb", "--time", "0:1", "--fps", 2, "--root", folder)
    if ran.exit_code not in (0, 1):
        return Result(f"exit {ran.exit_code}", ran.stderr.strip()[-300:], failed=True)
    if not (scratch / "out.glb").exists():
        return Result("refused")
    file = Glb((scratch / "out.glb").read_bytes())
    with simulate(load(world, ReadOptions(folder)), RunOptions(TIMES)) as simulation:
        for time in TIMES:
            simulation.advance(time)
            view = simulation.view()
            if wrong := difference(file.measures(time), (view.draws.area, view.draws.bounds)):
                return Result("differs", f"at time {time}: {wrong}", failed=True)
        view = simulation.view(simulation.views.for_measuring(simulation.camera()))
    vrml("export", world, "-o", scratch / "out.stl", "--time", TIMES[-1], "--root", folder)
    if (size := (scratch / "out.stl").stat().st_size) != 84 + 50 * view.draws.triangles:
        return Result("wrong STL", f"{size} bytes for {view.draws.triangles} triangles", failed=True)
    return Result("moving" if file["animations"] else "still")


CHECK = Check("export", run)
