"""Writes a file for each named part of a world."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vrmltool.common.diagnostics import CallError
from vrmltool.files.outputs import Output, Writer
from vrmltool.formats.writing.spelling import UniqueNames, plain_name
from vrmltool.model.loading import World
from vrmltool.model.snapshot import Draws
from vrmltool.model.snapshot.parts import Part, parts_of
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.export.exporter import encode, job_for

UNNAMED = "unnamed"  # This file has all the shapes that belong to no named part.
LONGEST_NAME = 120  # In bytes, well within what file systems allow.
DEVICE_NAME = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")  # Windows has these in every folder.


def export_parts(world: World, folder: Path, prefix: str, run: RunOptions, kind: str) -> None:
    """Run a world, and write PREFIXNAME.KIND for each part into a new folder. The parts keep their places."""
    if len(run.times) > 1:
        raise CallError("--split writes the parts at one moment: give one --time")
    writer = Writer()
    with job_for(world, kind, run) as job:
        draws = job.view.draws
        for name, numbers in _files(parts_of(draws, job.names)):
            view = replace(job.view, draws=Draws(draws[number] for number in numbers))
            file_name = f"{prefix}{name}.{kind}"
            part_job = replace(job, view=view, name=file_name, side_files={}, is_one_part=True)
            writer.write(Output(folder / file_name), encode(part_job))
            for side_name, data in part_job.side_files.items():
                writer.write(Output(folder / side_name), data)


def _files(parts: list[Part]) -> Iterator[tuple[str, list[int]]]:
    """Yield the name of each file, without its suffix, and the numbers of its draws."""
    names = UniqueNames()
    unnamed_draws: list[int] = []
    for part in parts:
        if not part.name:
            unnamed_draws += part.draws
            continue
        # The end of a long name is kept, since Geant4's are paths.
        name = plain_name(part.name).encode()[-LONGEST_NAME:].decode(errors="ignore")
        if name[0] in ".-" or DEVICE_NAME.match(name):
            name = f"_{name}"
        yield names.of(name), part.draws
    if unnamed_draws:
        yield names.of(UNNAMED), unnamed_draws
