"""The `vrml import` command."""

import sys
from pathlib import Path

import click

from vrmltool.cli.options import force_option, read_options
from vrmltool.cli.output import reporting
from vrmltool.cli.part_options import unit_and_up_options
from vrmltool.common.part_options import PartOptions
from vrmltool.files.options import ReadOptions
from vrmltool.files.outputs import write_stream


@click.command("import")
@click.argument("mesh", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    metavar="OUT",
    help="A .wrl file; - is stdout.",
)
@unit_and_up_options
@force_option
@read_options
def command(mesh: Path, output: Path, parts: PartOptions, force: bool, reading: ReadOptions) -> None:
    """Convert an STL, OBJ, PLY or glTF file to VRML97.

    The hierarchy, the colours and the textures are kept. --unit and --up describe the file to be written.
    glTF is taken as metres with Y up. The others are taken as millimetres, and keep their axes.

    \b
    Examples:
      vrml import part.stl -o part.wrl
      vrml import switch.glb --unit 2.54mm --up z -o switch.wrl
    """
    from vrmltool.tools.import_mesh.importer import import_file, imported

    with reporting() as sink:
        if output == Path("-"):
            write_stream(sys.stdout.buffer, imported(mesh, sink, reading, parts), is_text=True)
        else:
            import_file(mesh, output, sink, reading, parts, force=force)
