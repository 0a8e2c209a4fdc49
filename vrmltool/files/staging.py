"""The end of a folder run that made its files in a hidden folder: they take their places together, or not at all."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from vrmltool.files.outputs import Output, Writer
from vrmltool.files.planning import OutputPlan
from vrmltool.files.record import ChecksumRecord, checksum


def move_into_place(
    made: list[tuple[Path, Output]], writer: Writer, record: ChecksumRecord, origins: Mapping[Path, str | None]
) -> None:
    """Move each file to its output. Jobs may share an output, such as a texture, if they made the same bytes."""
    staged: dict[Output, Path] = {}
    plan = OutputPlan(writer)
    for file, output in made:
        if output not in staged:
            staged[output] = file
            plan.add(output, partial(_are_identical, file, output.path))
        elif not _are_identical(staged[output], file):
            plan.add_clash(output)
    plan.check()
    try:
        for output, file in staged.items():
            record.move_into_place(file, output, origins.get(output.path))
    finally:
        record.save()


def _are_identical(first: Path, second: Path) -> bool:
    return checksum(first) == checksum(second)
