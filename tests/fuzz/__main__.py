"""Fuzz by mutating our own worlds. The first input of each kind of failure is kept in build/fuzz.

The target `commands` goes through the parser, the printer, lint, upgrade and geometry, and `lsp` through the language
server's handlers. `x3d` does as `commands` for both encodings of X3D, and `inventor` for Open Inventor. `typing` gives
the handlers each sample as it grows, character by character. `meshes` mutates mesh files for `import`, and `room` the
messages that visitors send.
"""

import sys
from pathlib import Path

import click

from tests.fuzz import editing, inventor_files, meshes, mutations, rooms, x3d_files
from vrmltool.files.outputs import Output, Writer
from vrmltool.files.parallel import each_in_parallel

TARGETS = ("commands", "x3d", "inventor", "lsp", "typing", "meshes", "room")


@click.command(help=__doc__)
@click.argument("targets", nargs=-1, type=click.Choice(TARGETS))
@click.option("--runs", default=100_000, help="For `commands` and `room`. Most others get a fifth.")
@click.option("--first", default=0, help="The first seed.")
@click.option("--jobs", type=int)
def main(targets, runs, first, jobs):
    work = {
        "commands": (mutations.failure, range(first, first + runs), mutations.mutated),
        "x3d": (x3d_files.failure, range(first, first + runs // 5), x3d_files.mutated),
        "inventor": (inventor_files.failure, range(first, first + runs // 5), inventor_files.mutated),
        "lsp": (editing.failure, range(first, first + runs // 5), editing.text_of),
        "typing": (editing.typing_failure, editing.keystrokes(), lambda key: key[0].read_text()[: key[1]]),
        "meshes": (meshes.failure, range(first, first + runs // 5), meshes.text_of),
        "room": (rooms.failure, range(first, first + runs), rooms.text_of),
    }
    sys.exit(sum(fuzz(target, *work[target], jobs) for target in targets or TARGETS) > 0)


def fuzz(target, failure, cases, text_of, jobs):
    """Returns the number of failures."""
    places, failures = set(), 0
    for number, (case, found) in enumerate(zip(cases, each_in_parallel(failure, cases, jobs), strict=True)):
        if found:
            failures += 1
            place = found.rpartition('File "')[2].partition("\n")[0]
            if place not in places:
                places.add(place)
                path = Path(f"build/fuzz/{target}-{case if isinstance(case, int) else number}.wrl")
                Writer().write(Output(path), text_of(case).encode(errors="surrogatepass"))
                print(f"{path}\n{found}", flush=True)
    print(f"{target}: {len(cases):,} runs: {failures:,} failures at {len(places)} places")
    return failures


if __name__ == "__main__":
    main()
