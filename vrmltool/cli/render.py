"""The `vrml render` command."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from vrmltool.cli.look_options import figure_options
from vrmltool.cli.options import WORLD_OR_FOLDER, force_option, jobs_option, read_options
from vrmltool.cli.output import Console, reporting, say_passed_over, with_progress
from vrmltool.cli.part_options import part_options
from vrmltool.cli.run_options import run_options
from vrmltool.common.diagnostics import plural
from vrmltool.common.part_options import PartOptions
from vrmltool.files.folders import names_a_folder, stem_of
from vrmltool.files.options import ReadOptions

if TYPE_CHECKING:
    from vrmltool.files.batch import Outcome
    from vrmltool.model.snapshot.options import LookOptions
    from vrmltool.runtime.simulation import RunOptions
    from vrmltool.tools.render.jobs import Job

FORMATS = ("png", "jpg", "jpeg", "webp", "gif", "apng", "mp4")
CELL_SIZE = (320, 240)


@click.command("render")
@click.argument("path", type=WORLD_OR_FOLDER)
@click.option("--output", "-o", metavar="OUT", help="A file, a folder, or - for stdout.  [default: NAME.png]")
@click.option("--format", "form", type=click.Choice(FORMATS), help="Where OUT has no suffix to say so.")
@click.option("--background", metavar="COLOUR", help="In place of the world's: a name, #rrggbb or transparent.")
@click.option("--turntable", is_flag=True, help="Go once round the scene: over the times, or in 4 seconds.")
@click.option("--sheet", is_flag=True, help="One labelled contact sheet of the times, viewpoints or worlds.")
@figure_options
@part_options
@force_option
@jobs_option
@read_options
@run_options
def command(
    path: Path,
    output: str | None,
    form: str | None,
    background: str | None,
    turntable: bool,
    sheet: bool,
    look: "LookOptions",
    parts: PartOptions,
    force: bool,
    jobs: int | None,
    reading: ReadOptions,
    run: "RunOptions",
) -> None:
    """Draw a world as it is at a time, with no display.

    Several times give an animation in a .gif, .webp, .apng or .mp4 file, and
    numbered frames in .png or .jpg files: NAME-0000.png, or as %03d in OUT says.
    --viewpoint all gives a picture from each viewpoint, numbered from 1.

    \b
    Examples:
      vrml render room.wrl
      vrml render door.wrl --click Handle@0 --time 1.5 -o open.png
      vrml render orrery.wrl --time 0:10 --fps 25 -o orrery.gif
      vrml render part.wrl --up z --orbit 30,20 --turntable -o part.webp
      vrml render mall.wrl --viewpoint all --sheet
      vrml render worlds/ --size 320x240 -o thumbs/
      vrml render worlds/ --sheet -o catalogue.jpg
    """
    from vrmltool.tools.render.opengl import context
    from vrmltool.tools.render.options import RenderOptions

    has_size = click.get_current_context().get_parameter_source("size") is not ParameterSource.DEFAULT
    if sheet and not has_size:
        run = replace(run, size=CELL_SIZE)
    run = replace(run, look=look, parts=replace(parts, must_match=not path.is_dir()))
    into_folder = output is not None and output != "-" and names_a_folder(output)
    target = None if output is None else Path(output)
    options = RenderOptions(target, into_folder, form, background, turntable, sheet, force)
    # The driver loads while the rest is imported and the world is read. A folder's workers each load their own.
    with nullcontext() if path.is_dir() else context.starting():
        from vrmltool.tools.render.jobs import Job

        job = Job(reading, run, options)
        if path.is_dir():
            _render_folder(path, job, jobs)
            return
        with reporting() as sink:
            job.render(path, job.destination(stem_of(path)), sink, with_progress)


def _render_folder(folder: Path, job: "Job", jobs: int | None) -> None:
    from vrmltool.language.links.linked_worlds import linked_worlds
    from vrmltool.tools.render.folders import render_folder

    console = Console()
    drawn = []

    def report(outcome: "Outcome[Any]") -> None:
        console.report(outcome)
        drawn.append(not (outcome.refusal or outcome.failure))

    render_folder(folder, job, jobs, with_progress, report)
    say_passed_over([folder], linked_worlds([folder], job.reading))
    click.echo(f"drew {sum(drawn):,} of {plural(len(drawn), 'world')}", err=True)
    console.finish()
