"""The `vrml trace` command."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from vrmltool.cli.options import WORLD, read_options
from vrmltool.cli.output import reporting
from vrmltool.cli.run_options import run_options
from vrmltool.files.options import ReadOptions

if TYPE_CHECKING:
    from vrmltool.runtime.simulation import RunOptions


@click.command("trace")
@click.argument("file", type=WORLD)
@click.option("--watch", multiple=True, metavar="NAME.field", help="Print this value at each time, and no events.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--every-tick", is_flag=True, help="List a running timer's events at each tick.")
@run_options
@read_options
def command(
    file: Path, watch: tuple[str, ...], form: str, every_tick: bool, run: "RunOptions", reading: ReadOptions
) -> None:
    """Run a world, and print its events or the values that you watch.

    Without --time, events are listed until 10 seconds after the last input, and values are those at that input.
    JSON is one object to a line.

    \b
    Examples:
      vrml trace bell.wrl --click Pull@1
      vrml trace toggle.wrl --click Touch@0 --time 0:2 --fps 4 --watch Ball.translation
      vrml trace world.wrl --input walk.toml --time 20 --format json
    """
    from vrmltool.model.loading import load_world
    from vrmltool.runtime.scripting import simulate
    from vrmltool.runtime.simulation.output.tracing import Trace, for_trace

    open_ended = not watch and not click.get_current_context().params["spans"]
    run = for_trace(run, every_tick=every_tick, open_ended=open_ended)
    # A busy world sends 20,000 events in a second, which is too many to flush one by one as click.echo does.
    trace = Trace(watch, lambda line: sys.stdout.write(f"{line}\n"), as_json=form == "json")
    with reporting() as sink:
        try:
            trace.run(lambda listener: simulate(load_world(file, sink, reading), run, listener))
        finally:
            sys.stdout.flush()
