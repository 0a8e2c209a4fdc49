from tests.support import VRML1, with_header
from vrmltool.lint.run import validate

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
