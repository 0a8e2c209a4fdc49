"""vrml validate"""

from functools import partial
from pathlib import Path

import click

from vrmltool.cli.options import WORLD_OR_FOLDER, jobs_option, read_options
from vrmltool.diagnostics import Severity
from vrmltool.source.options import ReadOptions


@click.command("validate")
@click.argument("paths", nargs=-1, required=True, type=WORLD_OR_FOLDER, metavar="PATH...")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
@jobs_option
@read_options
def command(paths: tuple[Path, ...], form: str, jobs: int | None, reading: ReadOptions) -> None:
    """Report every fault in worlds and in folders of worlds."""
    from vrmltool.lint.run import validate
    from vrmltool.reports.json import as_json
    from vrmltool.reports.text import as_text
    from vrmltool.source.folders import find_worlds
    from vrmltool.source.parallel import each_in_parallel

    results = each_in_parallel(partial(validate, reading=reading), find_worlds(paths), jobs)
    found = [each for result in results for each in result]
    for text in [as_json(found)] if form == "json" else map(as_text, found):
        click.echo(text)
    if any(each.severity is Severity.ERROR for each in found):
        raise click.exceptions.Exit(1)
