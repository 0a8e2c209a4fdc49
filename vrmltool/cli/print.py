"""The `vrml print` command."""

from functools import partial
from pathlib import Path

import click

from vrmltool.cli.options import WORLD_OR_FOLDER, Paths, force_option, jobs_option, read_options
from vrmltool.cli.output import Console, emit, say_passed_over, with_progress
from vrmltool.common.diagnostics import plural, printable
from vrmltool.common.progress import no_progress
from vrmltool.files.batch import run_each
from vrmltool.files.folders import STDIN, find_worlds
from vrmltool.files.options import ReadOptions


@click.command("print", short_help="Print worlds in the canonical layout.")
@click.argument("paths", cls=Paths, nargs=-1, required=True, type=WORLD_OR_FOLDER, metavar="PATH...")
@click.option("--check", is_flag=True, help="List the files that are laid out otherwise, and exit 1 if any.")
@click.option("--diff", is_flag=True, help="Show what would change, and exit 1 if anything.")
@click.option("--write", is_flag=True, help="Rewrite the files, keeping gzip, encoding, line ends and permissions.")
@click.option("--tree", is_flag=True, help="Print an outline.")
@click.option("--json", is_flag=True, help="Print the tree as JSON, a line for each file.")
@force_option
@jobs_option
@read_options
def command(paths: tuple[Path, ...], force: bool, jobs: int | None, reading: ReadOptions, **modes: bool) -> None:
    """Print worlds in the canonical layout, with every comment and every number's spelling kept.

    An X3D or Inventor file is taken only if it is named. Of X3D in XML there is only --tree and --json.

    \b
    Examples:
      vrml print part.wrl
      vrml print --check models/
      vrml print --write models/
      vrml print --tree world.wrl
    """
    from vrmltool.language.syntax.printing.reformat import Action, reformat

    chosen = [name for name, is_set in modes.items() if is_set]
    if len(chosen) > 1:
        raise click.UsageError(f"--{chosen[0]} and --{chosen[1]} do not go together")
    action = Action[chosen[0].upper()] if chosen else Action.PRINT
    if action is Action.WRITE and STDIN in paths:
        raise click.UsageError("--write needs files, not standard input")
    worlds = find_worlds(paths, distinct=action is Action.WRITE, only_vrml=True)

    work = partial(reformat, action, reading, force=force)
    progress = with_progress if action is Action.WRITE else no_progress
    processes = 1 if STDIN in paths else jobs
    console = Console()
    differing = unread = 0
    for path, outcome in run_each(work, worlds, processes, progress, "Printing"):
        console.report(outcome)
        if printed := outcome.result:
            if printed.differs and action is Action.CHECK:
                emit(f"{printable(str(path))}\n")
            else:
                emit(printed.output)
            if printed.differs:
                differing += 1
        if outcome.is_incomplete:
            unread += 1
    say_passed_over(paths, worlds, only_vrml=True)
    if action in (Action.CHECK, Action.DIFF, Action.WRITE):
        verb = "rewritten" if action is Action.WRITE else "would change"
        left = f"; {unread:,} could not be read whole" if unread else ""
        click.echo(f"{differing:,} of {plural(len(worlds), 'file')} {verb}{left}", err=True)
    console.finish("not read as written")
    if differing and action is not Action.WRITE:
        raise click.exceptions.Exit(1)
