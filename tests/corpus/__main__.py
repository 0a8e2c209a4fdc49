"""Run every check over a folder of worlds, and print a table of results and each failure."""

import importlib
import sys
import tempfile
import time
import traceback
from collections import Counter
from functools import cache, partial
from pathlib import Path

import click

from tests.corpus.check import SKIPPED, Result
from vrmltool.files.folders import files_under, is_world_name
from vrmltool.files.parallel import each_in_parallel


@cache
def module_check(module):
    return importlib.import_module(f"tests.corpus.checks.{module}").CHECK


def run_one(module, folder, report, world):
    check = module_check(module)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return check.run(world, folder, Path(scratch), *([report] if check.prepare else []))
        except Exception:
            return Result("traceback", traceback.format_exc(limit=-3), failed=True)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--quick", is_flag=True, help="Only the checks that need no other program.")
@click.option("--only", multiple=True, help="A module in tests/corpus/checks.")
@click.option("--match", default="", help="Only worlds whose path holds this text.")
@click.option("--every", default=1, help="Only every Nth world.")
@click.option("--jobs", type=int)
@click.option("--report", type=click.Path(path_type=Path), default="build/corpus", help="For galleries and lists.")
def main(folder, quick, only, match, every, jobs, report):
    folder = folder.resolve()
    if not any(match in str(file) for file in files_under(folder) if is_world_name(file.name)):
        raise click.UsageError(f"there is no world under {folder}")
    report.mkdir(parents=True, exist_ok=True)
    table, passed, checked = [], True, set()
    for module in only or sorted(path.stem for path in Path(__file__).with_name("checks").glob("*.py")):
        check = module_check(module)
        if quick and not check.quick:
            continue
        if lacking := check.needs():
            table.append(f"{check.name:<22} not run: it needs {lacking}")
            passed = False
            continue
        worlds = [world for world in check.files(folder) if match in str(world)][::every]
        checked.update(worlds)
        started = time.monotonic()
        passed &= check.prepare is None or check.prepare(folder, report)
        results = dict(
            zip(worlds, each_in_parallel(partial(run_one, module, folder, report), worlds, jobs), strict=True)
        )
        for world, result in results.items():
            if result.detail or result.failed:
                mark = "FAILED" if result.failed else "note"
                print(f"{mark} {check.name}: {world.relative_to(folder)}: {result.outcome}: {result.detail}")
        passed &= check.conclude(results, report) and not any(result.failed for result in results.values())
        counts = Counter(result.outcome for result in results.values() if result.outcome != SKIPPED)
        outcomes = ", ".join(f"{outcome}: {count}" for outcome, count in counts.most_common())
        table.append(f"{check.name:<22} {time.monotonic() - started:5.0f} s  {outcomes}")
    print(f"\n{len(checked)} worlds", *table, "the corpus passed" if passed else "THE CORPUS FAILED", sep="\n")
    sys.exit(not passed)


if __name__ == "__main__":
    main()
