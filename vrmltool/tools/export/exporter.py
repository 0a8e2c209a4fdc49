"""Runs a world and hands it to the writer of a format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from vrmltool.common.diagnostics import CallError
from vrmltool.common.diagnostics.catalogue.output import NOT_EXPORTED
from vrmltool.common.progress import Progress, no_progress
from vrmltool.files.outputs import Output, Writer
from vrmltool.files.writing import is_stream
from vrmltool.formats.obj.writer import is_our_library
from vrmltool.formats.table import FORMATS, format_for
from vrmltool.formats.urdf.mesh_folder import is_our_mesh
from vrmltool.formats.writing.job import ExportJob
from vrmltool.model.loading import World
from vrmltool.model.loading.inputs import inputs_of
from vrmltool.model.snapshot.parts import instance_names
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.export.old_meshes import remove_old_meshes


def export(
    world: World,
    output: Path,
    run: RunOptions | None = None,
    kind: str | None = None,
    progress: Progress = no_progress,
    *,
    force: bool = False,
    final_folder: Path | None = None,
) -> None:
    """Run a world and write it to a file, in the format of its suffix. Diagnostics go to the world's sink.

    A caller that will move the file and its side files names their `final_folder`.
    """
    kind = format_for(output, kind)
    inputs = inputs_of(world)
    writer = Writer(inputs, force=force, is_ours=lambda path: is_our_library(path) or is_our_mesh(path))
    if not is_stream(output):
        writer.check([Output(output)])
    file_name = None if is_stream(output) else output.name
    data, side_files = _encode(world, kind, run or RunOptions(), progress, file_name, final_folder or output.parent)
    writer.write_all({Output(output.parent / name, output.parent): content for name, content in side_files.items()})
    writer.write(Output(output), data, is_text=FORMATS[kind].is_text)
    if kind == "urdf":
        remove_old_meshes(output, [output.parent / name for name in side_files], inputs)


def exported(world: World, kind: str = "glb", run: RunOptions | None = None) -> bytes:
    """Run a world and return the file's bytes, with no file of materials. Running a world changes its nodes."""
    return _encode(world, format_for(None, kind), run or RunOptions(), no_progress, None)[0]


def _encode(
    world: World, kind: str, run: RunOptions, progress: Progress, name: str | None, folder: Path | None = None
) -> tuple[bytes, dict[str, bytes]]:
    """Return the format's file, and any files that go beside it."""
    with job_for(world, kind, run, progress, name) as job:
        job.folder = folder
        return encode(job), job.side_files


@contextmanager
def job_for(
    world: World, kind: str, run: RunOptions, progress: Progress = no_progress, name: str | None = None
) -> Iterator[ExportJob]:
    """Run the world to the first time, and yield what the writer of a format needs."""
    if not FORMATS[kind].holds_motion and len(run.times) > 1:
        raise CallError(f"{kind.upper()} holds one moment: give one --time, or export the motion to .glb")
    times = _with_stop(run.times, run.fps)
    with simulate(world, replace(run, times=times)) as simulation:
        simulation.advance(times[0])
        camera = simulation.camera()
        if len(times) == 1:
            camera = simulation.views.for_measuring(camera)
        view = simulation.view(camera)
        job = ExportJob(kind, simulation, times, view, progress, name, instance_names(world.scene))
        if not job.view.draws and len(times) == 1:
            world.sink.report(NOT_EXPORTED, world.source.place(), "the world draws nothing at this time")
        if not FORMATS[kind].holds_motion:
            simulation.close()
        yield job


def encode(job: ExportJob) -> bytes:
    data: bytes = FORMATS[job.kind].writer_module().encode(job)
    return data


def _with_stop(times: tuple[float, ...], fps: float) -> tuple[float, ...]:
    """Add a span's STOP to its frame times, because the motion of the last frame needs a key to lead to."""
    if len(times) > 1 and abs((times[-1] - times[-2]) * fps - 1) < 1e-4:
        return (*times, round(times[-1] + 1 / fps, 8))
    return times
