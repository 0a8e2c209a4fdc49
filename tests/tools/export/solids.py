"""Small closed worlds for the tests of measuring and exporting."""

CORNERS = "coord Coordinate { point [0 0 0, 1 0 0, 0 1 0, 0 0 1] }"
FACES = ("0 2 1", "0 1 3", "0 3 2", "1 2 3")  # A tetrahedron with a volume of 1/6, counterclockwise from outside.
COLOURS = ("1 0 0", "0 1 0", "0 0 1", "1 1 0")
BY_FACE = f"colorPerVertex FALSE color Color {{ color [{', '.join(COLOURS)}] }}"


def faces(chosen=FACES, more="", colour="0.8 0.8 0.8"):
    look = f"appearance Appearance {{ material Material {{ diffuseColor {colour} }} }}"
    return f"Shape {{ {look} geometry IndexedFaceSet {{ {CORNERS} coordIndex [{' -1 '.join(chosen)}] {more} }} }}"


def placed(fields, *children):
    return f"Transform {{ {fields} children [ {' '.join(children)} ] }}"


SHAPE_FOR_EACH_FACE = " ".join(faces([face], colour=colour) for face, colour in zip(FACES, COLOURS, strict=True))
