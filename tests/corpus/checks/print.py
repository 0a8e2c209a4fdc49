"""print keeps the tree and the comments, and a second run changes nothing."""

import json

from tests.corpus.check import Check, Result
from tests.support import vrml
from vrmltool.common.diagnostics import Sink
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.language.syntax.printing.reformat import fingerprint
from vrmltool.language.syntax.reading import parse_file


def tree_of(path):
    options = ReadOptions()
    return fingerprint(parse_file(read_input(path, options), Sink(), options.limits))


def run(world, folder, scratch):
    first = vrml("print", world)
    if not first.stdout_bytes:
        return Result("not VRML")
    vrml("print", "--tree", world)
    json.loads(vrml("print", "--json", world).stdout)
    if first.exit_code:
        return Result("recovered")
    printed = scratch / "printed.wrl"
    printed.write_bytes(first.stdout_bytes)
    if tree_of(printed) != tree_of(world):
        return Result("tree or comments changed", failed=True)
    if vrml("print", printed).stdout_bytes != first.stdout_bytes:
        return Result("not idempotent", failed=True)
    return Result("same tree and comments, idempotent")


CHECK = Check("print", run)
