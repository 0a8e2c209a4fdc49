import json

import pytest

from tests.support import vrml, with_header
from tests.tools.export.solids import BY_FACE, FACES, SHAPE_FOR_EACH_FACE, faces, placed

BOX = "Shape { geometry Box { } }"
INVERTED = faces(more="ccw FALSE")
TURNED = "translation 1e4 7 0.1 rotation 1 2 3 0.7 scale 2 3 4"
LOOSE_TRIANGLES = """Shape { geometry IndexedFaceSet {
  coordIndex [0 1 2 -1 3 4 5 -1 6 7 8 -1 9 10 11] coord Coordinate {
  point [0 0 0, 0 1 0, 1 0 0,  -0 1e-17 0, 1 0 0, 0 0 1,  0 0 0, 0 0 1, 0 1 0,  1 0 0, 0 1 -4e-8, 0 0 1] } } }"""
LINE = "Shape { geometry IndexedLineSet { coord Coordinate { point [0 0 0, 9 0 0] } coordIndex [0 1] } }"


def info(text, *options):
    return json.loads(vrml("info", "-", "--format", "json", *options, stdin=with_header(text)).stdout)


@pytest.mark.parametrize(
    ("text", "volume", "inside_out"),
    [
        (faces() + LINE, 1 / 6, False),
        (INVERTED, 1 / 6, True),
        (LOOSE_TRIANGLES, 1 / 6, False),
        (placed("scale -1 1 1", faces()), 1 / 6, False),
        (placed(TURNED, SHAPE_FOR_EACH_FACE), 4, False),
        (placed("scale 1 -6 1", SHAPE_FOR_EACH_FACE), 1, False),
        # A face's mirror image in the plane x = y is its neighbour.
        (
            faces(FACES[:2] + FACES[3:]) + placed("rotation 0 0 1 1.570796327 scale 1 -1 1", faces(FACES[1:2])),
            1 / 6,
            False,
        ),
        (faces(FACES[:2]) + BOX + faces(FACES[2:]), 8 + 1 / 6, False),
        (faces() + placed("translation 5 0 0", INVERTED), 1 / 3, True),
        (placed("scale 2 2 2", BOX) + INVERTED, 64 - 1 / 6, False),  # A cavity.
        ("Shape { geometry Extrusion { } }", 4, False),
    ],
)
def test_closed_models(text, volume, inside_out):
    found = info(text)
    assert (found["closed"], found["volume"], found["inside_out"]) == (True, pytest.approx(volume), inside_out)


@pytest.mark.parametrize(
    "text",
    [
        "",
        LINE,
        faces(FACES[1:]),
        faces(("0 1 2", *FACES[1:])),  # One face is turned over.
        faces(("0 1 2", "2 1 0")),
        BOX + faces(FACES[:1]),
        faces(FACES[:2]) + placed("translation 0 0 0.001", faces(FACES[2:])),
        "Shape { geometry Cylinder { top FALSE bottom FALSE } }",
    ],
)
def test_open_models(text):
    found = info(text)
    assert (found["closed"], found["volume"]) == (False, None)


def test_parts_with_their_colours_and_boxes_in_millimetres():
    cone = placed("rotation 0 0 1 0.785398163397", faces(colour="1 0.2 0"))
    text = f"DEF Tip {cone} DEF Dice {faces(more=BY_FACE)} {faces(FACES[:1])} Viewpoint {{ position 0 0 3 }}"
    found = info(text, "--unit", "1cm")
    assert [(part["name"], part["triangles"], part["closed"], part["colours"]) for part in found["parts"]] == [
        ("Tip", 4, True, ["#ff3300"]),
        ("Dice", 4, True, ["#0000ff", "#00ff00", "#ff0000", "#ffff00"]),
        ("Shape#3", 1, False, ["#cccccc"]),
    ]
    assert found["parts"][0]["box"] == pytest.approx([-(50**0.5), 0, 0, 50**0.5, 50**0.5, 10])
    assert found["parts"][0]["volume"] == pytest.approx(1000 / 6)
    assert (found["unit"], found["box"][3:], found["viewpoints"][0]["position"]) == ("mm", [10, 10, 10], [0, 0, 30])
    assert info(BOX, "--unit", "2mm")["area"] == 96


def test_text_says_inside_out_and_the_unit():
    lines = vrml("info", "-", "--unit", "6mm", stdin=with_header(INVERTED)).stdout.splitlines()
    assert {"closed      yes, but inside out", "volume      36 mm³", "size        6 6 6 mm"} <= set(lines)
