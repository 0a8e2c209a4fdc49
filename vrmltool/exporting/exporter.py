"""From a world, or a simulation that is under way, to a file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from vrmltool.diagnostics import CallError
from vrmltool.exporting.codes import NOT_EXPORTED, Omissions
from vrmltool.exporting.formats import format_for
from vrmltool.exporting.gltf.writer import Progress, glb
from vrmltool.loading import World
from vrmltool.scripting import simulate
from vrmltool.simulation import RunOptions, Simulation
from vrmltool.source.writing import refuse_overwriting, write_bytes


def export(
    world: World, output: Path, run: RunOptions | None = None, kind: str | None = None, progress: Progress = iter
) -> None:
    """Run a world and write it to a file, in the format of its suffix. Diagnostics go to the world's sink."""
    kind = format_for(output, kind)
    refuse_overwriting(output, world.source.path)
    write_bytes(output, exported(world, kind, run, progress))


def exported(world: World, kind: str = "glb", run: RunOptions | None = None, progress: Progress = iter) -> bytes:
    """The same, as bytes. Running a world changes its nodes."""
    run = run or RunOptions()
    kind = _checked(kind, run.times)
    run = replace(run, times=_with_stop(run.times, run.fps))
    with simulate(world, run) as simulation:
        return captured(simulation, kind, run.times, progress)


def captured(
    simulation: Simulation, kind: str = "glb", times: Sequence[float] = (), progress: Progress = iter
) -> bytes:
    """A file of a simulation as it is now, or as it goes on through rising `times`."""
    kind, times = _checked(kind, times), sorted(set(times)) or [simulation.time]
    loader = simulation.world.loader
    omissions = Omissions(loader.sink)
    simulation.advance(times[0])
    view = simulation.view()
    if not view.draws and len(times) == 1:
        loader.sink.report(NOT_EXPORTED, simulation.world.source.place(), "the world draws nothing at this time")
    if kind == "glb":
        return glb(simulation, times, view, omissions, progress)
    from vrmltool.exporting.mesh_files import mesh_file  # trimesh takes half a second to import

    return mesh_file(view.draws, kind, omissions, loader.limits)


def _checked(kind: str, times: Sequence[float]) -> str:
    kind = format_for(None, kind)
    if kind != "glb" and len(times) > 1:
        raise CallError(f"{kind.upper()} holds one moment: give one --time, or export the motion to .glb")
    return kind


def _with_stop(times: tuple[float, ...], fps: float) -> tuple[float, ...]:
    """Frames leave out a span's STOP, but keys need it: the motion of the last frame has to lead somewhere."""
    if len(times) > 1 and abs((times[-1] - times[-2]) * fps - 1) < 1e-4:
        return (*times, round(times[-1] + 1 / fps, 8))
    return times
