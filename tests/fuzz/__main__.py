"""Fuzz by mutating our own worlds. The first input of each kind of failure is kept in build/fuzz."""

import sys
from pathlib import Path

import click

from tests.fuzz.mutations import failure, mutated
from vrmltool.source.parallel import each_in_parallel
from vrmltool.source.writing import write_bytes


@click.command(help=__doc__)
@click.option("--runs", default=100_000)
@click.option("--first", default=0, help="The first seed.")
@click.option("--jobs", type=int)
def main(runs, first, jobs):
    seeds = range(first, first + runs)
    places, failures = set(), 0
    for seed, found in zip(seeds, each_in_parallel(failure, seeds, jobs), strict=True):
        if found:
            failures += 1
            place = found.rpartition('File "')[2].partition("\n")[0]
            if place not in places:
                places.add(place)
                write_bytes(Path(f"build/fuzz/{seed}.wrl"), mutated(seed).encode())
                print(f"build/fuzz/{seed}.wrl\n{found}", flush=True)
    print(f"{runs:,} runs: {failures:,} failures at {len(places)} places")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
