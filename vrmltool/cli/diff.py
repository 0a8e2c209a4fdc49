"""The `vrml diff` command."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vrmltool.cli.look_options import look_options
from vrmltool.cli.options import WORLD, force_option, read_options
from vrmltool.cli.output import Console
from vrmltool.cli.part_options import part_options
from vrmltool.cli.run_options import size_option
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.part_options import PartOptions
from vrmltool.files.folders import STDIN
from vrmltool.files.options import ReadOptions

if TYPE_CHECKING:
    from vrmltool.model.loading import World
    from vrmltool.model.snapshot.options import LookOptions
    from vrmltool.tools.diff.differences import Comparison

SAME, DIFFERENT, TROUBLE = 0, 1, 2


@click.command("diff", short_help="Say what has changed in a model.")
@click.argument("old", type=WORLD)
@click.argument("new", type=WORLD)
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option(
    "--output", "-o", type=click.Path(dir_okay=False, path_type=Path), metavar="PICTURE", help="Also draw the changes."
)
@size_option
@click.option(
    "--tolerance",
    default="0",
    metavar="LENGTH",
    help="Pass over points that have moved no further than this, such as 0.01mm, or 0.002 in the file's own units.",
)
@click.option(
    "--path",
    "home",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Follow the URLs of both as if they were this file. It is for git's temporary copies.",
)
@look_options
@part_options
@force_option
@read_options
def command(
    old: Path,
    new: Path,
    form: str,
    output: Path | None,
    size: tuple[int, int],
    tolerance: str,
    home: Path | None,
    look: "LookOptions",
    parts: PartOptions,
    force: bool,
    reading: ReadOptions,
) -> None:
    """Say what has changed between two versions of a model, whatever their layout, order and dialect.

    It gives the overall size, the parts that were added, removed, moved, resized, reshaped or recoloured, and the
    changes to viewpoints, lights, routes and all other nodes. What has changed together gets one line; JSON has each
    part. Exit status: 0 the same; 1 different; 2 something could not be read.

    \b
    Examples:
      vrml diff old.wrl new.wrl
      vrml diff old.wrl new.wrl --unit 2.54mm --up z -o changes.png
      git show HEAD:part.wrl | vrml diff - part.wrl --path part.wrl
    """
    from vrmltool.runtime.simulation import RunOptions
    from vrmltool.tools.diff.differences import Comparison
    from vrmltool.tools.diff.summary import text_lines

    if old == new == STDIN:
        raise click.UsageError("only one of the two can be standard input")
    run = RunOptions(size=size, look=look, parts=parts)
    old_sink, new_sink = Sink(), Sink()
    try:
        try:
            old_world = _load(old, home, old_sink, reading)
            new_world = _load(new, home, new_sink, reading)
            comparison = Comparison(old_world, new_world, run, tolerance)
            if output:
                _draw(comparison, output, [old, new, home or new], force)
        finally:
            Console().show([*old_sink.diagnostics, *new_sink.diagnostics])
    except WorldError as error:
        Console().show([error.diagnostic])
        raise click.exceptions.Exit(TROUBLE) from None
    if form == "json":
        click.echo(json.dumps(comparison.as_json()))
    elif not (comparison.is_same and comparison.unread):  # Nobody may read "no changes" of what was not compared.
        click.echo("\n".join(text_lines(comparison)))
    if comparison.unread:
        Console().show([error.diagnostic for error in comparison.unread])
        raise click.exceptions.Exit(TROUBLE)
    raise click.exceptions.Exit(SAME if comparison.is_same else DIFFERENT)


def _load(path: Path, home: Path | None, sink: Sink, reading: ReadOptions) -> "World":
    """Load one side. Git names the null device for a file that is new or deleted, so that is an empty world."""
    from vrmltool.common.source import Source
    from vrmltool.files.reading import read_input
    from vrmltool.language.schema import Dialect
    from vrmltool.model.loading import load_world

    if path == Path(os.devnull):
        source = Source(str(path), Dialect.VRML97.header)
    elif home:
        source = read_input(path, reading)
    else:
        return load_world(path, sink, reading)
    if home:
        source.name = str(home)
        source.path = home.absolute()
    return load_world(source, sink, reading)


def _draw(comparison: "Comparison", output: Path, named_files: list[Path], force: bool) -> None:
    from vrmltool.files.outputs import Writer
    from vrmltool.model.loading.inputs import inputs_of
    from vrmltool.tools.diff.picture import picture_of
    from vrmltool.tools.render.files.animations import FrameSequence
    from vrmltool.tools.render.files.destination import Destination, check_format, format_of

    form = format_of(output)
    picture = picture_of(comparison)
    check_format(form, picture.size, transparent=False)
    of_old, of_new = inputs_of(comparison.old.world), inputs_of(comparison.new.world)
    writer = Writer(lambda: [*named_files, *of_old(), *of_new()], force=force)
    Destination(output, form).write(FrameSequence(iter([picture]), 1, picture.size, 1), writer)
