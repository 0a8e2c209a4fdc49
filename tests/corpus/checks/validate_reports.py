"""validate agrees with the `expected.tsv` that lies beside a world, as far as its wording speaks of faults."""

import csv
import re
from functools import cache

from tests.corpus.check import SKIPPED, Check, Result
from vrmltool.tools.lint.run import validate


@cache
def table_in(folder):
    if not (folder / "expected.tsv").is_file():
        return {}
    with (folder / "expected.tsv").open(encoding="utf-8") as stream:
        rows = csv.DictReader(stream, delimiter="\t")
        # A row that names a command speaks of that command's result.
        return {row["world"]: row["the right result"] for row in rows if "command" not in row}


def problem(expected, found):
    errors = [each for each in found if each.severity == "error"]
    said = " ".join(f"{each.message} {each.hint}" for each in found)
    if lines := re.search(r"one diagnostic on each of lines (\d+) to (\d+)", expected):
        return [each.location.line for each in found] != list(range(int(lines[1]), int(lines[2]) + 1))
    if any(word not in said for word in re.findall(r"(?:suggest|should name) (\w+)", expected)):
        return True
    if "warn" in expected or expected.startswith("strictly invalid"):
        return bool(errors) or len(found) != 1
    if expected.startswith(("invalid", "not VRML")):
        return len(errors) != 1
    return bool(found)


def run(world, folder, scratch):
    if (expected := table_in(world.parent).get(world.name)) is None:
        return Result(SKIPPED)
    found = validate(world)
    if problem(expected, found):
        return Result("differs", f"expected: {expected}; found: {[str(each) for each in found]}", failed=True)
    return Result("as the table says")


CHECK = Check("validate: reports", run)
