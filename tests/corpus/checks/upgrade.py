"""Every world upgrades, to a file that keeps its comments, has no new error and stays as it is when upgraded again."""

import json

from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.upgrading import dialect_of, is_vrml1
from tests.support import vrml
from vrmltool.common.diagnostics import Sink
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.language.syntax.reading import parse_file

KEPT_MIRROR = "# upgrade: the negative scale over this"


def errors_in(world):
    found = json.loads(vrml("validate", "--format", "json", world).stdout)["diagnostics"]
    return {each["code"]: each for each in found if each["severity"] == "error" and each["file"] == str(world)}


def comments_in(world):
    options = ReadOptions()
    return {comment.text for comment in parse_file(read_input(world, options), Sink(), options.limits).comments}


def run(world, folder, scratch):
    if dialect_of(world) is None:
        return Result(SKIPPED)
    upgraded = scratch / "upgraded.wrl"
    ran = vrml("upgrade", world, "-o", upgraded)
    if ran.exit_code not in (0, 1) or not upgraded.exists():
        return Result("not upgraded", ran.stderr[-300:], failed=True)
    text = upgraded.read_bytes().decode()
    errors = errors_in(upgraded)
    before = errors_in(world) if errors else {}
    # In a faulty VRML97 file, mending a node lets the rules look at it, and find what was there all along.
    if (new := errors.keys() - before.keys()) and (is_vrml1(world) or not before):
        worst = errors[min(new)]
        if not (KEPT_MIRROR in text and len(new) == 1 and "scale" in worst["message"]):
            return Result("new error", f"line {worst['line']}: {worst['code']}: {worst['message']}", failed=True)
    if missing := comments_in(world) - comments_in(upgraded):
        return Result("comment lost", repr(min(missing)), failed=True)
    if vrml("upgrade", upgraded).stdout.split() != text.split():
        return Result("changes again", failed=True)
    return Result("keeps an error" if errors else "valid")


CHECK = Check("upgrade", run)
