"""Measure whole processes, and print Markdown tables. docs/performance.md has the method."""

import compileall
import importlib
import sys
from pathlib import Path

import click

import vrmltool
from tests.benchmarks.measure import VERDICTS

PARTS = ("peers", "release", "growth", "refusals", "simulation", "scripts", "page", "editor", "room")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--runs", default=3, help="Against the peers, the best of this many counts.")
@click.option("--match", default="", help="Only rows whose name holds this text.")
@click.option("--folder", type=click.Path(path_type=Path), default="build/bench", help="For the generated worlds.")
def main(parts, runs, match, folder):
    folder.mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(Path(vrmltool.__file__).parent, quiet=1)  # as an install does
    for part in parts or PARTS:
        importlib.import_module(f"tests.benchmarks.{part}").main(folder.resolve(), runs, match)
    print(f"\n{sum(VERDICTS)} of {len(VERDICTS)} targets hold")
    sys.exit(not (VERDICTS and all(VERDICTS)))


if __name__ == "__main__":
    main()
