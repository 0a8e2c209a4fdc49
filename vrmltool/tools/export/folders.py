"""Exports worlds into a folder: each on its own, over all cores, going on past a world that fails."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from vrmltool.common.diagnostics import Sink
from vrmltool.common.progress import Progress
from vrmltool.files.batch import Outcome, run_each
from vrmltool.files.folders import converted_names, find_worlds
from vrmltool.files.outputs import Output, Writer, identity
from vrmltool.files.planning import check_output_folder
from vrmltool.files.record import ChecksumRecord
from vrmltool.files.staging import move_into_place
from vrmltool.files.writing import scratch_folder
from vrmltool.formats.writing.job import UnsuitableWorldError
from vrmltool.language.links.inputs import files_read_by
from vrmltool.language.links.linked_worlds import linked_worlds
from vrmltool.model.loading import ReadOptions, load_world
from vrmltool.model.loading.inputs import inputs_of
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.export.exporter import export
from vrmltool.tools.export.old_meshes import remove_old_meshes
from vrmltool.tools.export.old_parts import OldParts
from vrmltool.tools.export.splitting import export_parts


@dataclass(frozen=True)
class FolderExport:
    """The options of one call. They can be pickled for worker processes."""

    kind: str
    reading: ReadOptions
    run: RunOptions
    force: bool = False
    split: bool = False  # Whether each part gets a file. A folder of worlds then gives a folder for each world.
    prefix: str = ""  # The names of those files start with this.
    # This writes a format that the exporter does not know. It takes a world's path, the output, a sink and the options,
    # and returns the files that it has read.
    write: Callable[[Path, Path, Sink, ReadOptions, RunOptions], list[Path]] | None = None


def export_into_folder(
    path: Path,
    output: Path,
    call: FolderExport,
    processes: int | None,
    progress: Progress,
    report: Callable[[Outcome[Any]], None],
) -> list[str]:
    """Write a tree of files like the tree of worlds at `path`. `report` gets each world's outcome, in order.

    Which files go beside a world's own, such as its textures, shows only when it has run. So all are first made in a
    hidden folder, and take their places only if none is in conflict. Raises CallError otherwise.

    With `split`, it returns a line for each file of an earlier export that this one has removed or left.
    """
    check_output_folder(output)
    worlds = find_worlds([path, *linked_worlds([path], call.reading)])
    top = path if path.is_dir() else path.parent
    if path.is_dir():
        parts = replace(call.run.parts, must_match=False)
        call = replace(call, reading=replace(call.reading, folder=path), run=replace(call.run, parts=parts))
    record = ChecksumRecord(output, force=call.force)
    names = converted_names([world.relative_to(top) for world in worlds], f".{call.kind}")
    old_parts = OldParts(output, record, call.kind, call.prefix, call.run.parts)
    work = partial(_export, call, top, output, any(output.glob("*")))
    with scratch_folder(output) as staging:
        # 1. Export each world into a folder of its own, and note where each file is to go.
        tasks = [(top / world, Path(staging, str(number), names[world])) for number, world in enumerate(names)]
        made: list[tuple[Path, Output]] = []
        inputs = set(worlds)
        unread = []
        written: dict[Path, list[Path]] = {}  # For each world's own output, all the files that it has made.
        for (world, staged), outcome in run_each(work, tasks, processes, progress, "Exporting"):
            report(outcome.naming(world))
            if outcome.result is None:
                unread.append(world)
                continue
            inputs.update(outcome.result)
            folder = output / world.parent.relative_to(top)
            files = sorted(filter(Path.is_file, staged.parent.rglob("*")))
            places = {file: folder / file.relative_to(staged.parent) for file in files}
            made += [(file, Output(place, output)) for file, place in places.items()]
            if call.split:
                old_parts.add(world, list(places.values()), is_whole=not outcome.is_incomplete)
            else:
                written[folder / staged.name] = list(places.values())

        # 2. Move the files into place, if none is in conflict.
        all_inputs = cache(lambda: inputs | files_read_by(unread, call.reading))
        move_into_place(made, Writer(all_inputs, force=call.force, is_ours=record.is_ours), record, old_parts.origins)

    # 3. Remove the files of links and parts that the worlds no longer have.
    try:
        if call.kind == "urdf":
            for urdf, files in written.items():
                for mesh in remove_old_meshes(urdf, files, all_inputs):
                    record.forget(mesh.relative_to(output).as_posix())
        if not call.split:
            return []
        return old_parts.clear_up(cache(lambda: set(map(identity, all_inputs()))), at_any_depth=path.is_dir())
    finally:
        record.save()


def _export(
    call: FolderExport, top: Path, output: Path, lists_inputs: bool, task: tuple[Path, Path], sink: Sink
) -> list[Path] | None:
    """Export one world, and return the files that it reads if `lists_inputs`, or None if it is passed over."""
    path, staged = task
    if call.write:
        return call.write(path, staged, sink, call.reading, call.run)
    world = load_world(path, sink, call.reading)
    if call.split:
        folder = staged.with_suffix("") if call.reading.folder else staged.parent
        export_parts(world, folder, call.prefix, call.run, call.kind)
    else:
        try:
            export(world, staged, call.run, call.kind, final_folder=output / path.parent.relative_to(top))
        except UnsuitableWorldError as error:
            if not call.reading.folder:
                raise
            sink.add(replace(error.diagnostic, lost=False, hint=None))
            return None
    return inputs_of(world)() if lists_inputs else []
