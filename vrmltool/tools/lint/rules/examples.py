"""Pieces of the small worlds in the rules' explanations."""

BOX = "Shape { geometry Box { } }"
SQUARE = "0 0 0, 1 0 0, 1 1 0, 0 1 0"


def face_set(points: str, *fields: str) -> str:
    lines = "".join(f"\n    {line}" for line in (f"coord Coordinate {{ point [ {points} ] }}", *fields))
    return f"Shape {{\n  geometry IndexedFaceSet {{{lines}\n  }}\n}}"


def textured(texture: str) -> str:
    return f"Shape {{\n  appearance Appearance {{ texture {texture} }}\n  geometry Box {{ }}\n}}"


def animated(kind: str, fields: str, target: str, clock: str = "loop TRUE") -> str:
    """A Transform whose field `target` an interpolator drives."""
    return (
        f"DEF Mover Transform {{ children {BOX} }}\n"
        f"DEF Clock TimeSensor {{ {clock} }}\n"
        f"DEF Path {kind}Interpolator {{ {fields} }}\n"
        f"ROUTE Path.value_changed TO Mover.set_{target}\n"
        "ROUTE Clock.fraction_changed TO Path.set_fraction"
    )


def vrml1(*lines: str) -> str:
    return "#VRML V1.0 ascii\nSeparator {\n" + "".join(f"  {line}\n" for line in lines) + "}"
