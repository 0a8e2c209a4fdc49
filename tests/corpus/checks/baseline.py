"""A world is green under its baseline, also after `--fix` and `print --write`, and red with one more fault."""

import json

from tests.corpus.check import SKIPPED, Check, Result
from tests.support import vrml
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input, stored_form

# One more fault of a code, in each dialect, for the worlds whose baseline lists that code.
PLANTED = {
    "out-of-range": ("PointLight { intensity 7 }", "PointLight { color 7 0 0 }"),
    "missing-file": ('Inline { url "planted.wrl" }', 'WWWInline { name "planted.wrl" }'),
    "degenerate-face": (
        "Shape { geometry IndexedFaceSet { coord Coordinate { point [ 0 0 0, 1 0 0, 2 0 0 ] } coordIndex [ 0 1 2 ] } }",
        "Separator { Coordinate3 { point [ 0 0 0, 1 0 0, 2 0 0 ] } IndexedFaceSet { coordIndex [ 0, 1, 2 ] } }",
    ),
}


def run(world, folder, scratch):
    copy, baseline = scratch / world.name, scratch / "baseline.json"
    copy.write_bytes(world.read_bytes())

    def new_faults():
        ran = vrml("validate", copy, "--strict", "--baseline", baseline, "--format", "json")
        return ran.exit_code, [(each["code"], each["message"]) for each in json.loads(ran.stdout)["diagnostics"]]

    vrml("validate", copy, "--fix", "--write-baseline", baseline)
    if not (listed := json.loads(baseline.read_text())["files"].get(copy.name)):
        return Result(SKIPPED)
    for step in ("--write-baseline", "print --write"):
        if (found := new_faults()) != (0, []):
            # `print` takes a decimal comma for the blank that it is, and so writes the misread numbers down.
            is_known = step == "print --write" and "decimal-comma" in listed
            return Result(f"red after {step}", str(found[1][:2]), failed=not is_known)
        vrml("print", "--write", copy)
    code = next((each for each in PLANTED if each in listed), None)
    if code is None or listed.keys() & {"syntax", "unbalanced", "unreadable-file"}:
        return Result("green")
    source = read_input(copy, ReadOptions())
    copy.write_bytes(stored_form(source, f"{source.text}\n{PLANTED[code]['V1.0' in source.text[:20]]}\n"))
    status, found = new_faults()
    if status != 1 or code not in dict(found):
        return Result(f"a new {code} is missed", failed=True)
    return Result("green, and red with a new fault")


CHECK = Check("validate: baseline", run)
