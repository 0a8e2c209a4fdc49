"""The `vrml validate` command."""

import sys
from pathlib import Path

import click

from vrmltool.cli.archives import ARCHIVE_FAULTS
from vrmltool.cli.options import WORLD_OR_FOLDER, Paths, force_option, jobs_option, read_options
from vrmltool.cli.output import Console, emit, is_quiet, with_progress
from vrmltool.files.options import ReadOptions
from vrmltool.files.passed_over import passed_over_lines
from vrmltool.files.settings import PROFILES, Settings, SettingsFinder, split_codes
from vrmltool.tools.lint.reports.text import as_change

FORMATS = ("text", "json", "github", "sarif", "gitlab")
FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("validate")
@click.argument("paths", cls=Paths, nargs=-1, required=True, type=WORLD_OR_FOLDER, metavar="PATH...")
@click.option("--format", "form", type=click.Choice(FORMATS), default="text", help="Of the report.  [default: text]")
@click.option("--strict/--no-strict", default=None, help="Fail on warnings too.")
@click.option("--select", multiple=True, metavar="CODE", help="Report only these codes; repeat it, or use commas.")
@click.option("--ignore", multiple=True, metavar="CODE", help="Do not report these codes.")
@click.option("--profile", type=click.Choice(PROFILES), help="Also warn of what this program reads differently.")
@click.option("--statistics", is_flag=True, help="Give a table by code, in place of the diagnostics.")
@click.option("--baseline", type=FILE, help="Report only the faults that this file does not list.")
@click.option("--no-baseline", is_flag=True, help="Report every fault, even if the settings name a baseline.")
@click.option("--write-baseline", type=FILE, help="Record the faults in this file, in place of reporting them.")
@click.option("--fix", is_flag=True, help="Mend, in place, the faults that have one evident meaning.")
@click.option("--diff", is_flag=True, help="With --fix: show the changes, and write nothing.")
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Settings, in place of the nearest vrml.toml or pyproject.toml.",
)
@force_option
@jobs_option
@read_options
def command(
    paths: tuple[Path, ...],
    form: str,
    strict: bool | None,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    profile: str | None,
    statistics: bool,
    baseline: Path | None,
    no_baseline: bool,
    write_baseline: Path | None,
    fix: bool,
    diff: bool,
    config: Path | None,
    force: bool,
    jobs: int | None,
    reading: ReadOptions,
) -> None:
    """Report every fault in worlds, in folders of worlds and in the files that they inline.

    An X3D or Inventor file is checked only if it is named or inlined, and --fix does not rewrite it.

    \b
    Examples:
      vrml validate robot.wrl
      vrml validate models/ --strict --ignore remote-url
      vrml validate models/ --format sarif > vrml.sarif
      vrml validate old.wrl --fix --diff
      vrml validate models/ --write-baseline vrml-baseline.json

    The exit status is 1 if there is an error, or under --strict a warning.
    """
    from vrmltool.tools.lint.one_file import Fixing
    from vrmltool.tools.lint.reports.validation import closing_notes, diff_summary, report, summary
    from vrmltool.tools.lint.run import ValidateOptions, validate_paths

    if diff and not fix:
        raise click.UsageError("--diff shows what --fix would do, so it needs --fix")
    if diff and (write_baseline or statistics or form != "text"):
        raise click.UsageError("--diff gives only the diff, so it takes no --write-baseline, --statistics or --format")
    if baseline and no_baseline:
        raise click.UsageError("--baseline and --no-baseline do not go together")
    call = Settings(
        select=split_codes(select), ignore=split_codes(ignore), strict=strict, baseline=baseline, profile=profile
    )
    fixing = None
    if diff:
        fixing = Fixing.DIFF
    elif fix:
        fixing = Fixing.FORCE if force else Fixing.WRITE
    options = ValidateOptions(
        fixing=fixing,
        new_baseline=write_baseline,
        use_baseline=not no_baseline,
        force=force,
        subjects=form == "gitlab",
        quiet=is_quiet(),
        processes=jobs,
        progress=with_progress,
        archive_faults=() if diff else click.get_current_context().meta.get(ARCHIVE_FAULTS, ()),
    )
    validation = validate_paths(paths, SettingsFinder(call, config), reading, options)

    console = Console()
    notes_to_stderr = diff or form != "text"  # A diff or a report for a program keeps stdout to itself.
    if diff:
        for text in validation.diffs:
            emit(text.replace("\r\n", "\n") if sys.stdout.isatty() else text)
    else:
        for change in validation.fixed:
            click.echo(as_change(change), err=notes_to_stderr)
        for text in report(validation.diagnostics, form, with_statistics=statistics):
            click.echo(text)
        for text in closing_notes(validation, form, with_statistics=statistics):
            click.echo(text, err=notes_to_stderr)
    for problem in validation.problems:
        console.fail(problem)
    for line in passed_over_lines(validation.passed_over):
        click.echo(line, err=notes_to_stderr)
    click.echo(diff_summary(validation) if diff else summary(validation, options.quiet), err=notes_to_stderr)
    console.finish()
    has_failed = bool(validation.diffs) if diff else validation.failed
    if has_failed:
        raise click.exceptions.Exit(1)
