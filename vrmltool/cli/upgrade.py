"""The `vrml upgrade` command."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vrmltool.cli.options import WORLD_OR_FOLDER, force_option, jobs_option, read_options
from vrmltool.cli.output import Console, emit, reporting, say_passed_over, with_progress
from vrmltool.common.diagnostics import plural, printable
from vrmltool.files.folders import STDIN, NoWorld, worlds_under
from vrmltool.files.options import ReadOptions

if TYPE_CHECKING:
    from vrmltool.tools.upgrade.archive import Archive


@click.command("upgrade", short_help="Convert VRML 1.0, the 1996 draft, X3D and Inventor to VRML97.")
@click.argument("path", type=WORLD_OR_FOLDER)
@click.option(
    "--output",
    "-o",
    type=click.Path(allow_dash=True, path_type=Path),
    metavar="OUT",
    help="A file, or a folder for a folder.  [default: standard output]",
)
@force_option
@jobs_option
@read_options
def command(path: Path, output: Path | None, force: bool, jobs: int | None, reading: ReadOptions) -> None:
    """Convert a world, or a folder of worlds with its other files, to VRML97.

    Names, comments and numbers are kept. What VRML97 cannot say gets the nearest form, a warning
    and a comment. A VRML97 world has its evident slips mended. The input is never overwritten.

    In a folder, an X3D or Inventor file becomes NAME.wrl beside a copy of itself, and the links to it follow.

    \b
    Examples:
      vrml upgrade old.wrl
      vrml upgrade old.wrl -o new.wrl
      vrml upgrade scene.x3d -o scene.wrl
      vrml upgrade archive/ -o converted/
    """
    from vrmltool.tools.upgrade.archive import Archive, upgrade_file
    from vrmltool.tools.upgrade.text import upgraded_text

    if path != STDIN and path.is_dir():
        if output is None or output == STDIN:
            raise click.UsageError("a folder needs -o FOLDER")
        convert_folder(Archive(path, output, reading, force=force), jobs, "upgraded")
        return
    with reporting() as sink:
        if output is None or output == STDIN:
            emit(upgraded_text(path, sink, reading))
        else:
            upgrade_file(path, output, sink, reading, force=force)


def convert_folder(archive: "Archive", jobs: int | None, done: str) -> None:
    """Convert a folder and sum up the run. `done` is the word for a world that has been converted."""
    if not (archive.worlds or worlds_under(archive.folder)):  # An export to X3D only copies the .x3d files.
        raise NoWorld([archive.folder])
    console = Console()
    outcomes = dict(archive.upgrade(jobs, with_progress))
    for outcome in outcomes.values():
        console.report(outcome)
    console.show(archive.link_faults.diagnostics)
    for problem in archive.problems:
        console.fail(problem)
    say_passed_over([archive.folder], outcomes)

    dialects = Counter(outcome.result.dialect.label for outcome in outcomes.values() if outcome.result)
    sources = ", ".join(f"{count:,} from {label}" for label, count in dialects.most_common())
    upgraded = f"{dialects.total():,} of {plural(len(outcomes), 'world')} {done}"
    if sources:
        upgraded += f" ({sources})"
    relinked = f", {archive.relinked:,} with links changed" if archive.relinked else ""
    click.echo(f"{upgraded}; {plural(archive.copied, 'other file')} copied{relinked}", err=True)
    for path, outcome in outcomes.items():
        if not outcome.result:
            click.echo(f"  not {done}: {printable(str(path))}", err=True)
        elif outcome.is_incomplete:
            click.echo(f"  incomplete: {printable(str(path))}", err=True)
    for file in dict.fromkeys(fault.location.file for fault in archive.link_faults.diagnostics):
        click.echo(f"  may use an old name: {printable(file)}", err=True)
    console.finish()
