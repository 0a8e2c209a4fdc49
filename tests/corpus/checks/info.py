"""`vrml info` runs on every world, and gives the figures of the `expected.tsv` that lies beside one."""

import json
import re

from pytest import approx

from tests.corpus.check import Check, Result
from tests.corpus.checks.validate_reports import table_in
from tests.support import vrml

FIGURE = re.compile(r"(?:^|; )(triangles|area|box) \(?([-\d., ]*\d)")


def run(world, folder, scratch):
    ran = vrml("info", world, "--root", folder, "--format", "json")
    if ran.exit_code not in (0, 1):
        return Result(f"exit {ran.exit_code}", ran.stderr.strip()[-300:], failed=True)
    figures = FIGURE.findall(table_in(world.parent).get(world.name, ""))
    if not ran.stdout and not figures:
        return Result("refused")
    found = json.loads(ran.stdout, parse_constant=_not_json)
    for name, numbers in figures:
        expected = [float(each) for each in numbers.split(",")]
        if found[name] != approx(expected if name == "box" else expected[0], abs=1e-4):
            return Result("differs", f"{name} is {found[name]}, and the table has {numbers}", failed=True)
    return Result("as the table says" if figures else f"exit {ran.exit_code}")


def _not_json(word):
    raise ValueError(f"{word} is not JSON")


CHECK = Check("info", run)
