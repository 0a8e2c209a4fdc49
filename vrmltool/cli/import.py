"""The `vrml import` command."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vrmltool.cli.options import PATH_ON_DISK, STDOUT, force_option, jobs_option, read_options
from vrmltool.cli.output import Console, reporting, say, with_progress
from vrmltool.cli.part_options import source_options, unit_and_up_options
from vrmltool.common.diagnostics import plural
from vrmltool.common.part_options import PartOptions
from vrmltool.files.folders import is_world_name, names_a_folder
from vrmltool.files.options import ReadOptions
from vrmltool.files.outputs import write_stream
from vrmltool.files.passed_over import listed_as_passed_over
from vrmltool.formats.table import has_format_suffix

if TYPE_CHECKING:
    from vrmltool.files.batch import Outcome
    from vrmltool.tools.import_mesh.importer import ImportOptions


@click.command("import")
@click.argument("path", type=PATH_ON_DISK)
@click.option("--output", "-o", required=True, metavar="OUT", help="A .wrl file, a folder, or - for stdout.")
@unit_and_up_options
@source_options
@force_option
@jobs_option
@read_options
def command(
    path: Path,
    output: str,
    parts: PartOptions,
    source: PartOptions,
    force: bool,
    jobs: int | None,
    reading: ReadOptions,
) -> None:
    """Convert an STL, OBJ, PLY or glTF file, or a folder of them, to VRML97.

    The hierarchy, the colours and the textures are kept. --unit and --up describe the file to be written, and
    --from-unit and --from-up the source. Without those, glTF is taken as metres with Y up. The others are taken as
    millimetres, and keep their axes.

    \b
    Examples:
      vrml import part.stl -o part.wrl
      vrml import switch.glb --unit 2.54mm --up z -o switch.wrl
      vrml import meshes/ --from-unit mm --from-up z -o models/
    """
    from vrmltool.tools.import_mesh.importer import ImportOptions, import_file, imported

    options = ImportOptions(reading, parts, source, force)
    into_folder = output != STDOUT and names_a_folder(output)
    names_a_file = is_world_name(output) or has_format_suffix(Path(output))
    if path.is_dir() and not into_folder and (output == STDOUT or names_a_file):
        raise click.UsageError("a folder of meshes needs a folder after -o")
    if path.is_dir() or into_folder:
        _import_into_folder(path, Path(output), options, jobs)
        return
    with reporting() as sink:
        if output == STDOUT:
            write_stream(sys.stdout.buffer, imported(path, sink, options), is_text=True)
        else:
            import_file(path, Path(output), sink, options)


def _import_into_folder(path: Path, output: Path, options: "ImportOptions", jobs: int | None) -> None:
    from vrmltool.tools.import_mesh.folders import import_into_folder, passed_over_models

    console = Console()
    done = []

    def report(outcome: "Outcome[Any]") -> None:
        console.report(outcome)
        done.append(outcome.result is not None)

    import_into_folder(path, output, options, jobs, with_progress, report)
    if unread := passed_over_models(path):
        for line in listed_as_passed_over(unread, "model"):
            say(line)
    say(f"{sum(done):,} of {plural(len(done), 'file')} imported")
    console.finish()
