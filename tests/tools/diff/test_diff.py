import json
import os

import numpy as np
import pytest
from PIL import Image

import vrmltool
from tests.support import SAMPLES, VRML1, vrml, with_header, write_world
from tests.tools.export.solids import BY_FACE, FACES, faces, placed


def shape(geometry="Box { }", material="", name=""):
    look = f"appearance Appearance {{ material Material {{ {material} }} }}"
    return f"{name and 'DEF ' + name} Shape {{ {look} geometry {geometry} }}"


def at(x, *children):
    return placed(f"translation {x} 0 0", *children)


def square(points="0 0 0, 2 0 0, 2 1 0, 0 1 0", index="0 1 2 3"):
    return shape(f"IndexedFaceSet {{ coord Coordinate {{ point [{points}] }} coordIndex [{index}] }}")


def changes(old, new, **options):
    found = vrmltool.diff(*(vrmltool.loads(with_header(text)) for text in (old, new)), **options)
    return [f"{each.change} {each.name}: {each.detail}".replace("\N{MULTIPLICATION SIGN}", "x") for each in found]


BOX, BALL = shape(), shape("Sphere { }", name="Ball")
CLOCK = "DEF T TimeSensor { } DEF A ScalarInterpolator { } DEF B ScalarInterpolator { } "
SHUFFLED = """IndexedFaceSet { coord Coordinate { point [0 0 1, 0 1 0, 1 0 0, 0 0 0] }
  coordIndex [1 0 2 -1 3 0 1 -1 3 2 0 -1 3 1 2]
  colorPerVertex FALSE color Color { color [1 1 0, 0 0 1, 0 1 0, 1 0 0] } }"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            at(1, BOX) + BALL + "PointLight { } Viewpoint { }",
            "Viewpoint { } # a comment\n" + BALL + "PointLight { }" + at(1, BOX),
        ),
        (at(3, BOX), at(1, at(2, "Group { children " + BOX + " }"))),
        (
            at(1, BOX) + at(2, BOX),
            f"PROTO B [ field SFVec3f t 1 0 0 ] {{ {placed('translation IS t', BOX)} }} B {{ t 2 0 0 }} B {{ }}",
        ),
        (shape(name="Old"), shape(name="New")),
        (placed("scale 1 2 3", BOX), shape("Box { size 2 4 6 }")),
        (placed("rotation 0 1 0 1.5708", square()), placed("rotation 0 2 0 1.570796", square())),
        (
            square(),
            square("3 0 0, 5 0 0, 5 1 0, 3 1 0").replace("Shape", "Transform { translation -3 0 0 children Shape")
            + "}",
        ),
        (square(), square(index="1 2 3 -1 3 0 1")),
        (faces(more=BY_FACE), shape(SHUFFLED)),
        (at(1, "Viewpoint { position 0 0 5 }"), "Viewpoint { position 1 0 5 orientation 1 0 0 0 }"),
        (
            VRML1 + "Separator { Material { diffuseColor 1 0 0 } Translation { translation 1 0 0 } Cube { } }",
            at(1, shape(material="diffuseColor 1 0 0")),
        ),
        (
            CLOCK + "ROUTE T.fraction_changed TO A.set_fraction",
            CLOCK.replace("T T", "U T") + "ROUTE U.fraction_changed TO A.set_fraction",
        ),
    ],
    ids=[
        "order",
        "nesting",
        "proto",
        "name",
        "scale",
        "digits",
        "baked",
        "diagonal",
        "points",
        "viewpoint",
        "dialect",
        "route",
    ],
)
def test_what_makes_no_difference(old, new):
    assert changes(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (BOX, BOX + at(5, BALL), ["added Ball: 2 x 2 x 2 at 5 0 0"]),
        (shape(name="A"), at(4, shape(name="B")), ["removed A: 2 x 2 x 2 at 0 0 0", "added B: 2 x 2 x 2 at 4 0 0"]),
        (BOX + at(3, BOX) + at(6, BOX), BOX + at(6, BOX) + at(3.5, BOX), ["moved Shape#3: by 0.5 0 0"]),
        (
            at(0, shape(name="A")) + at(2, shape(name="B")),
            at(2, shape(name="A")) + at(4, shape(name="B")),
            ["moved A: by 2 0 0", "moved B: by 2 0 0"],
        ),
        (f"DEF Arm {at(0, BALL)}", f"DEF Arm {at(-1, BALL)}", ["moved Ball: by -1 0 0, with Arm"]),
        (f"DEF Arm {at(0, BOX, at(3, BOX))}", f"DEF Arm {at(0, BOX, at(4, BOX))}", ["moved Arm: Shape#2, by 1 0 0"]),
        (
            square(),
            placed("rotation 0 0 1 1.5707963268", square()),
            ["moved Shape#1: by -1.5 0.5 0, turned 90° about 0 0 1"],
        ),
        (square(), square("0 0 7, 2 0 7, 2 1 7, 0 1 7"), ["moved Shape#1: by 0 0 7"]),
        (at(1e6, BOX), at(1e6 + 0.125, BOX), ["moved Shape#1: by 0.125 0 0"]),
        (
            BALL,
            BALL.replace("Sphere {", "Sphere { radius 1.001"),
            ["resized Ball: from 2 x 2 x 2 to 2.002 x 2.002 x 2.002"],
        ),
        (square(), square("0 0 0, 3 0 0, 3 1 0, 0 1 0"), ["resized Shape#1: from 2 x 1 x 0 to 3 x 1 x 0"]),
        (square(), square("0 0 0, 2 0 0, 1.9 1 0, 0 1 0"), ["reshaped Shape#1: other points or faces"]),
        (faces(), faces(FACES[1:]), ["reshaped Shape#1: from 4 to 3 triangles"]),
        (faces(), faces(more="ccw FALSE"), ["reshaped Shape#1: other points or faces"]),
        (faces(), faces(more="solid FALSE"), ["reshaped Shape#1: its back faces are now drawn"]),
        (BOX, shape(material="transparency 0.5"), ["recoloured Shape#1: transparency from 0 to 0.5"]),
        (
            faces(more=BY_FACE),
            faces(more=BY_FACE + " colorIndex [1 0 2 3]"),
            ["recoloured Shape#1: other values in its Color"],
        ),
        (
            f"Switch {{ whichChoice 0 choice [ {BOX} {BALL} ] }}",
            f"Switch {{ whichChoice 1 choice [ {BOX} {BALL} ] }}",
            ["removed Shape#1: it is no longer shown", "added Ball: it is now shown"],
        ),
        (
            f"LOD {{ range 9 level [ {BOX} {BALL} ] }}",
            f"LOD {{ range 9 level [ {BOX} {at(1, BALL)} ] }}",
            ["moved Ball: by 1 0 0, in a choice or a level that is not shown"],
        ),
        (
            f"LOD {{ range 9 level [ Group {{ }} {BALL} ] }}",
            f"LOD {{ range 9 level [ Group {{ }} {at(1, BALL)} ] }}",
            ["moved Ball: by 1 0 0"],
        ),
        ("DEF V Viewpoint { }", at(1, "DEF V Viewpoint { }"), ["changed V: position from 0 0 10 to 1 0 10"]),
        ("SpotLight { }", "SpotLight { color 1 0 0 }", ["changed SpotLight#1: color from 1 1 1 to 1 0 0"]),
        ("DEF T TimeSensor { }", "DEF T TimeSensor { cycleInterval 2 }", ["changed T: cycleInterval from 1 to 2"]),
        (
            "PROTO L [ field SFFloat mass 1 ] { Group { } } DEF Shin L { }",
            "PROTO L [ field SFFloat mass 1 ] { Group { } } DEF Shin L { mass 3 }",
            ["changed Shin: mass from 1 to 3"],
        ),
        (
            CLOCK + "ROUTE T.fraction_changed TO A.set_fraction",
            CLOCK + "ROUTE T.fraction_changed TO B.set_fraction",
            ["removed T.fraction_changed TO A.set_fraction: ", "added T.fraction_changed TO B.set_fraction: "],
        ),
    ],
)
def test_changes(old, new, expected):
    assert changes(old, new) == expected


def test_lights_in_one_place_add_up():
    assert (
        changes(VRML1 + "PointLight { intensity 2 }", vrmltool.loads(VRML1 + "PointLight { intensity 2 }").dumps())
        == []
    )
    assert changes("PointLight { }", "PointLight { } " * 2) == ["changed PointLight#1: intensity from 1 to 2"]


def test_a_name_that_was_used_twice_and_is_made_unique():
    old = at(1, shape(name="Lamp")) + at(5, shape(name="Lamp"))
    assert changes(old, at(1.000001, shape(name="Lamp_2")) + at(5.000001, shape(name="Lamp"))) == []


def test_a_part_that_has_moved_and_was_renamed_by_an_upgrade():
    assert changes(shape(name="pin.1"), at(3, shape(name="pin_1"))) == ["moved pin_1: by 3 0 0"]
    assert changes(shape(name="pin"), at(3, shape(name="pin_2"))) == ["moved pin_2: by 3 0 0"]
    assert [each.split(":")[0] for each in changes(shape(name="pin_1"), at(3, shape(name="pin_2")))] == [
        "removed pin_1",
        "added pin_2",
    ]


def test_one_point_among_many_that_are_in_another_order():
    def cloud(points):
        return shape(f"PointSet {{ coord Coordinate {{ point [{' '.join(map(str, points.flat))}] }} }}")

    points = np.random.default_rng(1).random((3000, 3)).round(6)
    shuffled = points[::-1].copy()
    assert changes(cloud(points), cloud(shuffled)) == []
    shuffled[1500, 0] += 0.0001
    assert changes(cloud(points), cloud(shuffled)) == ["reshaped Shape#1: other points or faces"]


def test_the_part_options():
    old, new = BOX + "PointLight { }", at(1, BOX) + BALL
    assert changes(old, new, only="Ball", unit="1cm") == ["added Ball: 20 x 20 x 20 mm at 0 0 0"]
    assert changes(old, new, hide="Ball") == ["moved Shape#1: by 1 0 0", "removed PointLight#1: "]
    with pytest.raises(vrmltool.CallError, match="did you mean 'Ball'"):
        changes(old, new, hide="Bal")


def test_textures_go_by_their_pixels(tmp_path):
    def world(folder, file, colour):
        text = f'Shape {{ appearance Appearance {{ texture ImageTexture {{ url "{file}" }} }} geometry Box {{ }} }}'
        path = write_world(tmp_path / folder / "a.wrl", text)
        Image.new("RGB", (2, 2), colour).save(path.with_name(file))
        return path

    red = world("red", "skin.png", "red")
    assert vrmltool.diff(red, world("converted", "skin.bmp", "red")) == []
    assert [each.detail for each in vrmltool.diff(red, world("blue", "skin.png", "blue"))] == [
        "texture skin.png has other pixels"
    ]


def test_exit_status_json_and_gits_files(tmp_path):
    write_world(tmp_path / "lib" / "ball.wrl", BALL)
    new = write_world(tmp_path / "lib" / "a.wrl", "DEF Arm " + at(2, 'Inline { url "ball.wrl" }'))
    old = write_world(tmp_path / "temporary" / "a.wrl", "DEF Arm " + at(0, 'Inline { url "ball.wrl" }'))
    assert (vrml("diff", new, new).exit_code, vrml("diff", new, new).stdout) == (0, "no changes\n")
    ran = vrml("diff", old, new, "--path", new, "--format", "json")
    (change,) = json.loads(ran.stdout)["changes"]
    assert (ran.exit_code, change["change"], change["name"], change["within"]) == (1, "moved", "Ball", ["Arm"])
    assert (change["old_box"], change["new_box"]) == ([-1, -1, -1, 1, 1, 1], [1, -1, -1, 3, 1, 1])
    assert vrml("diff", os.devnull, new).stdout.splitlines()[1].startswith("added       Ball")
    old.write_text("solid stl")
    assert vrml("diff", old, new).exit_code == 2


@pytest.mark.parametrize("command", ["print", "upgrade"])
@pytest.mark.parametrize("name", ["room.wrl", "door.wrl", "toggle.wrl"])
def test_a_world_and_its_print_or_upgrade(command, name):
    text = vrml(command, SAMPLES / name).stdout
    assert vrml("diff", SAMPLES / name, "-", "--path", SAMPLES / name, stdin=text).stdout == "no changes\n"


def test_the_picture_marks_the_changes_from_one_camera(tmp_path):
    kept = faces(more=BY_FACE)
    old = write_world(tmp_path / "old.wrl", kept + at(-3, shape(name="Gone")))
    new = write_world(tmp_path / "new.wrl", kept + at(3, shape("Sphere { }", name="Come")))
    assert vrml("diff", old, new, "-o", tmp_path / "a.png", "--size", "80x40", "--view", "front").exit_code == 1
    pixels = np.asarray(Image.open(tmp_path / "a.png"), int)
    marked = pixels[len(pixels) // 2 :]
    red, green, blue = marked.transpose(2, 0, 1)
    orange, bluish_green = (np.nonzero(each)[1] / marked.shape[1] for each in (red > blue + 60, green > red + 60))
    assert 0 < orange.min() < orange.max() < 0.25
    assert 0.75 < bluish_green.min() < bluish_green.max() < 1
    assert vrml("diff", old, new, "-o", old).exit_code == 2
