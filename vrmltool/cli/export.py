"""The `vrml export` command."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from vrmltool.cli.look_options import figure_options
from vrmltool.cli.options import STDOUT, WORLD_OR_FOLDER, force_option, jobs_option, player_option, read_options
from vrmltool.cli.output import Console, reporting, say, say_passed_over, with_progress
from vrmltool.cli.part_options import part_options
from vrmltool.cli.run_options import run_options
from vrmltool.common.diagnostics import plural
from vrmltool.common.part_options import PartOptions
from vrmltool.files.folders import STDIN, names_a_folder
from vrmltool.files.options import ReadOptions
from vrmltool.files.outputs import write_stream
from vrmltool.formats.table import FORMATS, KINDS, PAGE, format_for, has_format_suffix

if TYPE_CHECKING:
    from vrmltool.files.batch import Outcome
    from vrmltool.model.snapshot.options import LookOptions
    from vrmltool.runtime.simulation import RunOptions
    from vrmltool.tools.export.folders import FolderExport

# The other parameters say how a world is run, and X3D is written without running it.
FOR_TRANSLATIONS = {"path", "output", "kind", "force", "jobs", "root", "url_map", "encoding", "limit", "quiet"}
# Only a page stores a view and its style. It starts the world at time 0, so it takes no times and no inputs.
ONLY_FOR_PAGES = {"style", "side", "orbit", "zoom", "ortho", "focus", "cuts", "paints", "edges", "player"}
FOR_PAGES = FOR_TRANSLATIONS | ONLY_FOR_PAGES | {"up", "unit", "only", "hide", "viewpoint", "camera"}


@click.command("export")
@click.argument("path", type=WORLD_OR_FOLDER)
@click.option("--output", "-o", required=True, metavar="OUT", help="A file, a folder, or - for stdout.")
@click.option("--format", "kind", type=click.Choice(KINDS), help="[default: OUT's suffix; glb for a folder or stdout]")
@click.option("--split", is_flag=True, help="Write a file for each named part, into the folder OUT.")
@figure_options
@part_options
@player_option
@force_option
@jobs_option
@read_options
@run_options
def command(
    path: Path,
    output: str,
    kind: str | None,
    split: bool,
    look: "LookOptions",
    parts: PartOptions,
    player: Path | None,
    force: bool,
    jobs: int | None,
    reading: ReadOptions,
    run: "RunOptions",
) -> None:
    """Write a world, or a folder of worlds, as X3D, glTF 2.0, a mesh or URDF.

    X3D keeps the whole world, with its PROTOs, Scripts, ROUTEs and comments. glTF keeps the hierarchy, materials,
    textures, cameras and lights, and the motion over a span of time. What a format cannot hold is reported.

    HTML is one page with the player, the world and its files inside, which opens from disk or from an e-mail. The
    options for the look are for it alone.

    \b
    Examples:
      vrml export world.wrl -o world.x3d
      vrml export world.wrl -o world.glb
      vrml export door.wrl --click Handle@0 --time 0:6 -o door.glb
      vrml export part.wrl -o part.stl
      vrml export board.wrl --up z --view iso --hide 'U*' -o board.html
      vrml export robot.wrl --unit m -o robot.urdf
      vrml export robot.wrl --unit m --split --format stl -o links/
      vrml export library/ --format stl -o meshes/
    """
    run = replace(run, look=look, parts=parts)

    # 1. Work out whether the output is a file, a folder or stdout, and its format.
    target = None if output == STDOUT else Path(output)
    into_folder = target is not None and names_a_folder(output)
    if path != STDIN and path.is_dir():
        if target is None or (not into_folder and has_format_suffix(target)):
            raise click.UsageError("a folder of worlds needs a folder after -o, and --format for the format")
        into_folder = True
    prefix = ""
    if split and not into_folder:
        if target is None:
            raise click.UsageError("--split writes several files, so it needs a folder after -o")
        if has_format_suffix(target):  # For links/leg.stl, the files are links/leg-NAME.stl.
            kind = format_for(target, kind)
            prefix = f"{target.stem}-"
            target = target.parent
        into_folder = True
    kind = format_for(None if into_folder else target, kind)
    if kind == PAGE:
        _export_page(path, target, into_folder, force, jobs, reading, run, player)
        return
    _refuse_options(lambda name: name in ONLY_FOR_PAGES, f"{kind.upper()} is not a page")
    if target is None and not FORMATS[kind].is_text and sys.stdout.isatty():
        raise click.UsageError(f"{kind.upper()} is binary, and stdout is a terminal")

    # 2. Export.
    if FORMATS[kind].is_translation:
        _export_translation(kind, path, target, into_folder, force, jobs, reading)
    elif target and into_folder:
        from vrmltool.tools.export.folders import FolderExport

        _export_into_folder(path, target, FolderExport(kind, reading, run, force, split, prefix), jobs)
    else:
        from vrmltool.model.loading import load_world
        from vrmltool.tools.export.exporter import export, exported

        with reporting() as sink:
            world = load_world(path, sink, reading)
            if target:
                export(world, target, run, kind, with_progress, force=force)
            else:
                write_stream(sys.stdout.buffer, exported(world, kind, run), is_text=FORMATS[kind].is_text)


def _refuse_options(is_refused: Callable[[str], bool], why: str) -> None:
    """`is_refused` takes the name of a parameter that is on the command line."""
    context = click.get_current_context()
    for option in context.command.params:
        name = option.name or ""
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE and is_refused(name):
            raise click.UsageError(f"{why}, so {option.opts[0]} does not apply")


def _export_page(
    path: Path,
    output: Path | None,
    into_folder: bool,
    force: bool,
    jobs: int | None,
    reading: ReadOptions,
    run: "RunOptions",
    own_player: Path | None,
) -> None:
    from vrmltool.tools.export.folders import FolderExport
    from vrmltool.web.one_file import check_look, export_page, exported_page
    from vrmltool.web.player import find_player

    _refuse_options(lambda name: name not in FOR_PAGES, "a page plays the whole world from its start")
    check_look(run.look)
    player = find_player(own_player, say)
    if output and into_folder:
        call = FolderExport(PAGE, reading, run, force, write=partial(export_page, player=player))
        _export_into_folder(path, output, call, jobs)
        return
    with reporting() as sink:
        if output:
            export_page(path, output, sink, reading, run, player)
        else:
            write_stream(sys.stdout.buffer, exported_page(path, sink, reading, run, player), is_text=True)


def _export_into_folder(path: Path, output: Path, call: "FolderExport", jobs: int | None) -> None:
    from vrmltool.language.links.linked_worlds import linked_worlds
    from vrmltool.tools.export.folders import export_into_folder

    console = Console()
    done = []

    def report(outcome: "Outcome[Any]") -> None:
        console.report(outcome)
        done.append(outcome.result is not None)

    for line in export_into_folder(path, output, call, jobs, with_progress, report):
        click.echo(line, err=True)
    say_passed_over([path], linked_worlds([path], call.reading))
    click.echo(f"{sum(done):,} of {plural(len(done), 'world')} exported", err=True)
    console.finish()


def _export_translation(
    kind: str, path: Path, output: Path | None, into_folder: bool, force: bool, jobs: int | None, reading: ReadOptions
) -> None:
    from vrmltool.cli.upgrade import convert_folder
    from vrmltool.files.reading import read_input
    from vrmltool.tools.export.translations import encoding_for
    from vrmltool.tools.upgrade.archive import Archive, upgrade_file, upgraded_bytes

    encoding = encoding_for(kind)
    _refuse_options(lambda name: name not in FOR_TRANSLATIONS, f"{kind.upper()} holds the whole world as it is written")
    if output and path != STDIN and path.is_dir():
        convert_folder(Archive(path, output, reading, force=force, encoding=encoding, processes=jobs), jobs, "exported")
        return
    with reporting() as sink:
        if output is None:
            translated = upgraded_bytes(read_input(path, reading), sink, reading, encoding)
            write_stream(sys.stdout.buffer, translated, is_text=True)
            return
        if into_folder:
            output.mkdir(parents=True, exist_ok=True)
        upgrade_file(path, output, sink, reading, force=force, encoding=encoding)
