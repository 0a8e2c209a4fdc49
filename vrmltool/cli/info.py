"""The `vrml info` command."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from vrmltool.cli.options import WORLD_OR_FOLDER, jobs_option, read_options
from vrmltool.cli.output import Console, reporting, say_passed_over, with_progress
from vrmltool.cli.part_options import part_options
from vrmltool.cli.run_options import send_option
from vrmltool.common.part_options import PartOptions
from vrmltool.files.folders import STDIN
from vrmltool.files.options import ReadOptions
from vrmltool.files.outputs import write_stream


@click.command("info", short_help="Measure a world, or list what a folder holds.")
@click.argument("path", type=WORLD_OR_FOLDER)
@click.option("--format", "form", type=click.Choice(["text", "json", "csv"]), default="text", show_default=True)
@click.option("--allow-java", is_flag=True, help="Run Java Scripts, which can do all that you can.")
@send_option
@part_options
@jobs_option
@read_options
def command(
    path: Path,
    form: str,
    allow_java: bool,
    sends: list[Any],
    parts: PartOptions,
    jobs: int | None,
    reading: ReadOptions,
) -> None:
    """Measure what a world draws at load, and list its viewpoints and what can be clicked.

    With --send, the world is measured at the time of the last event.

    For a folder, list its entry worlds, parts and PROTO libraries, what they use, the files that
    are missing or that nothing names, and the outside hosts. With --format csv, give a row for
    each world instead, with its size, triangles, volume and faults.

    \b
    Examples:
      vrml info door.wrl
      vrml info part.wrl --format json
      vrml info arm.wrl --send 'ELBOW.rotation=0 1 0 1.57@0'
      vrml info archive/
      vrml info library/ --unit 2.54mm --format csv > library.csv
    """
    if form == "csv":
        if sends:
            raise click.UsageError("--send is for one world's own report, not for --format csv")
        _write_table(path, allow_java, parts, jobs, reading)
        return
    if path != STDIN and path.is_dir():
        if sends or parts != PartOptions():
            raise click.UsageError(
                "--up, --unit, --only, --hide and --send are for one world, not for a folder's inventory;"
                " --format csv measures each world of a folder"
            )
        from vrmltool.tools.inventory.inventory import Inventory
        from vrmltool.tools.inventory.summary import site_lines, summarise_site

        summary = summarise_site(Inventory(path, reading, jobs, with_progress))
        click.echo(json.dumps(summary) if form == "json" else "\n".join(site_lines(summary)))
        return

    from vrmltool.model.loading import load_world
    from vrmltool.runtime.scripting import simulate
    from vrmltool.runtime.simulation import RunOptions
    from vrmltool.runtime.simulation.options import Send
    from vrmltool.runtime.simulation.output.summary import summarise, summary_lines

    run = RunOptions(allow_java=allow_java, parts=parts, inputs=tuple(Send(*arguments) for arguments in sends))
    with reporting() as sink:
        world = load_world(path, sink, reading)
        with simulate(world, replace(run, times=(run.end,))) as simulation:
            simulation.advance(run.end)
            summary = summarise(simulation)
        click.echo(json.dumps(summary) if form == "json" else "\n".join(summary_lines(summary)))


def _write_table(path: Path, allow_java: bool, parts: PartOptions, jobs: int | None, reading: ReadOptions) -> None:
    from vrmltool.language.links.linked_worlds import linked_worlds
    from vrmltool.runtime.simulation import RunOptions
    from vrmltool.tools.measure.rows import measure_worlds
    from vrmltool.tools.measure.spreadsheet import as_csv

    if path == STDIN:
        raise click.UsageError("--format csv needs a file or a folder, not standard input")
    console = Console()
    run = RunOptions(allow_java=allow_java, parts=parts)
    rows = measure_worlds(path, reading, run, jobs, with_progress, console.report)
    write_stream(sys.stdout.buffer, as_csv(rows, for_terminal=sys.stdout.isatty()), is_text=True)
    say_passed_over([path], linked_worlds([path], reading))
    console.finish()
