"""Imports mesh files into a folder: each on its own, over all cores, going on past a file that fails."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from vrmltool.common.diagnostics import CallError, Sink, printable
from vrmltool.common.progress import Progress
from vrmltool.files.batch import Outcome, run_each
from vrmltool.files.folders import converted_names, files_under, listed_under
from vrmltool.files.outputs import Output, Writer
from vrmltool.files.planning import check_output_folder
from vrmltool.files.record import ChecksumRecord
from vrmltool.files.staging import move_into_place
from vrmltool.files.writing import scratch_folder
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.tools.import_mesh.importer import READERS, ImportOptions, suffix_of, world_and_textures

# A keeper of a library may expect files of these formats to be imported too, so a run names them.
OTHER_FORMATS = ("3ds", "3mf", "amf", "blend", "dae", "fbx", "iges", "igs", "off", "step", "stp", "usdz", "zip")


class Task(NamedTuple):
    mesh: Path
    world: Path  # The VRML file's place in the end.
    staging: Path  # The folder in which it is made, with its textures.


def meshes_under(folder: Path) -> list[Path]:
    return [file for file in files_under(folder) if suffix_of(file) in READERS]


def passed_over_models(folder: Path) -> list[Path]:
    """The files that a run does not read, though they may hold models: other formats, and links that lead out."""
    meshes = set(meshes_under(folder))
    candidates = [path for path in listed_under(folder) if suffix_of(path) in (*READERS, *OTHER_FORMATS)]
    return [path for path in candidates if path not in meshes and not path.is_dir()]


def import_into_folder(
    path: Path,
    output: Path,
    options: ImportOptions,
    processes: int | None,
    progress: Progress,
    report: Callable[[Outcome[Any]], None],
) -> None:
    """Write a tree of worlds like the tree of mesh files at `path`. `report` gets each file's outcome, in order.

    The files are first made in a hidden folder, and take their places only if none is in conflict. Raises CallError
    otherwise.
    """
    check_output_folder(output)
    if path.is_dir():
        top, meshes = path, meshes_under(path)
        options = replace(options, reading=replace(options.reading, folder=path))
    else:
        top, meshes = path.parent, [path]
    if not meshes:
        raise CallError(f"there is no STL, OBJ, PLY or glTF file under {printable(str(path))}")
    record = ChecksumRecord(output, force=options.force)
    names = converted_names([mesh.relative_to(top) for mesh in meshes], ".wrl")
    with scratch_folder(output) as staging:
        tasks = [
            Task(top / mesh, output / mesh.with_name(name), staging / str(number))
            for number, (mesh, name) in enumerate(names.items())
        ]
        made: list[tuple[Path, Output]] = []
        inputs = set(meshes)
        for task, outcome in run_each(partial(_import, options), tasks, processes, progress, "Importing"):
            report(outcome.naming(task.mesh))
            if outcome.result is not None:
                inputs.update(outcome.result)
                made += [(file, Output(task.world.with_name(file.name), output)) for file in _files_of(task)]
        move_into_place(made, Writer(lambda: inputs, force=options.force, is_ours=record.is_ours), record, {})


def _files_of(task: Task) -> list[Path]:
    return sorted(task.staging.iterdir())


def _import(options: ImportOptions, task: Task, sink: Sink) -> list[Path]:
    """Import one mesh file, and return the other files that it reads."""
    mesh_file = MeshInput(task.mesh, options.reading, sink)
    text, textures = world_and_textures(mesh_file, task.world, options)
    files = {task.world.name: text, **textures}
    Writer().write_all({Output(task.staging / name): data for name, data in files.items()})
    return list(mesh_file.files.resolver.found)
