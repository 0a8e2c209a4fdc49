import json
from pathlib import Path

from tests.support import VRML1, vrml, with_header, write_world
from vrmltool.tools.lint.run import validate

BOX = "Shape { geometry Box { } }"
SQUARE = "0 0 0, 1 0 0, 1 1 0, 0 1 0"


def found(text, **options):
    return validate(text=with_header(text), **options)


def codes(text, **options):
    return [each.code for each in found(text, **options)]


def marked(diagnostic):
    """The text that the carets stand under."""
    location = diagnostic.location
    return location.excerpt[location.column - location.excerpt_column :][: location.width]


def shape(geometry):
    return f"Shape {{ geometry {geometry} }}"


def faces(fields, points=SQUARE, kind="IndexedFaceSet"):
    return shape(f"{kind} {{ coord Coordinate {{ point [ {points} ] }} {fields} }}")


def old(body):
    return f"{VRML1}Separator {{\n{body}\n}}"


def world(text, name="a.wrl"):
    return write_world(Path(name), text)


def reported(*arguments):
    """The exit status of `vrml validate`, and its diagnostics as JSON gives them."""
    ran = vrml("validate", *arguments, "--format", "json")
    return ran.exit_code, json.loads(ran.stdout)["diagnostics"]


def outcome(*arguments):
    status, diagnostics = reported(*arguments)
    return status, [each["code"] for each in diagnostics]
