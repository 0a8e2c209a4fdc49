"""What is expected here was read in the source of KiCad's reader; the rules name its files."""

import gzip
from pathlib import Path

import pytest

from tests.support import vrml, with_header
from tests.tools.lint.worlds import SQUARE, codes, found, marked, old, outcome, world

LOOK = "appearance Appearance { material Material { } }"
POINTS = f"coord Coordinate {{ point [ {SQUARE} ] }}"
OLD_FACES = f"Coordinate3 {{ point [ {SQUARE} ] }} IndexedFaceSet {{ coordIndex [ 0, 1, 2 ] }}"


def part(geometry="Box { size 1 1 1 }", look=LOOK):
    return f"Shape {{ {look} geometry {geometry} }}"


def mesh(fields="", index="0 1 2"):
    return f"IndexedFaceSet {{ {POINTS} coordIndex [ {index} ] {fields} }}"


def of_kicad(text):
    return [
        (each.code.removeprefix("kicad-"), marked(each))
        for each in found(text, profile="kicad")
        if "kicad" in each.code
    ]


@pytest.mark.parametrize(
    ("text", "code", "word"),
    [
        (f"PROTO P [ ] {{ {part()} }}", "unreadable", "PROTO"),
        ('EXTERNPROTO P [ ] "p.wrl"', "unreadable", "EXTERNPROTO"),
        ("Transform { bboxCenter 0 0 0 }", "unreadable", "bboxCenter"),
        (part(mesh("texCoordIndex [ ]")), "unreadable", "texCoordIndex"),
        (part(mesh("normal NULL")), "unreadable", "NULL"),
        ("DEF G Transform { ROUTE G.scale TO G.center }", "unreadable", "ROUTE"),
        ("Inline { url [ ] }", "unreadable", "url"),
        (old("renderCulling OFF"), "unreadable", "renderCulling"),
        ("DEF pin.1 Group { }", "unreadable", "pin.1"),
        ("#VRML v2.0 utf8\nGroup { }", "unreadable", "#"),
        ("#VRML V2.0 utf8\rGroup { }", "unreadable", "#"),
        *[(part(f"{name} {{ }}"), "skips", "geometry") for name in ("Cone", "Sphere", "Extrusion", "Text", "PointSet")],
        (part(look=""), "skips", "Shape"),
        (
            part(mesh("color Color { color [ 1 0 0 ] } colorPerVertex FALSE"), "appearance Appearance { }"),
            "skips",
            "Shape",
        ),
        (f"Collision {{ children {part('Cone { }')} }}", "skips", "Collision"),
        (f"DEF S {part()} USE S", "skips", "USE S"),
        ("Sound { } LOD { level DEF G Group { } } Group { children USE G }", "skips", "USE G"),
        (f"Transform {{ scale 1 1 1.01 children {part()} }}", "differs", "scale"),
        (part("Box { }"), "differs", "Box"),
        (
            part(look="appearance Appearance { material Material { } texture PixelTexture { } }"),
            "differs",
            "PixelTexture",
        ),
        (part(mesh("convex FALSE", "0 1 2 3")), "differs", "convex"),
        ('Inline { url [ "absent.wrl" "other.wrl" ] }', "differs", "url"),
        (f"Switch {{ whichChoice 0 choice [ WorldInfo {{ }} {part()} ] }}", "differs", "whichChoice"),
        (f"DEF S {part()} DEF S {part(mesh())} Group {{ children USE S }}", "differs", "USE S"),
        (old("Material { } Cube { }"), "skips", "Cube"),
        (old(f"Separator {{ Material {{ }} }} {OLD_FACES}"), "skips", "IndexedFaceSet"),
        (old(f"Material {{ }} TransformSeparator {{ {OLD_FACES} }}"), "skips", "TransformSeparator"),
        (old("MatrixTransform { }"), "differs", "MatrixTransform"),
        ("#VRML V1.0 ascii\nScale { scaleFactor 2 2 2 } Separator { }", "differs", "Scale"),
    ],
)
def test_what_kicad_reads_differently(text, code, word):
    assert of_kicad(text) == [(code, word)]
    assert not any("kicad" in each for each in codes(text))


@pytest.mark.parametrize(
    "text",
    [
        f"Transform {{ scale 1 1 1.0005 children Transform {{ scale 2 2 2 children DEF a-b+c {part(mesh())} }} }}",
        part(mesh("color Color { color [ 1 0 0 ] } colorPerVertex FALSE"), look=""),
        part(mesh("convex FALSE")),
        "Viewpoint { } DEF T TimeSensor { } Collision { bboxSize 1 1 1 proxy NULL } ROUTE T.time TO T.stopTime",
        f"DEF S {part()} DEF S {part()} Group {{ children USE S }}",
        f"DEF S {part()} Group {{ children [ DEF S {part(mesh())} USE S ] }}",
        old(f"Group {{ Material {{ }} }} Separator {{ Scale {{ scaleFactor 2 2 2 }} {OLD_FACES} }}"),
    ],
)
def test_what_kicad_reads_as_the_standard_does(text):
    assert of_kicad(text) == []


@pytest.mark.parametrize(
    "text",
    [
        part(look=f"{LOOK}^,"),
        part("Box { size 1 1 1 } ^,"),
        part(look="appearance Appearance { material Material { } ^, }"),
        part(f"IndexedFaceSet {{ {POINTS}^, coordIndex [ 0 1 2 ] }}"),
        part(mesh("^, solid FALSE")),
        part(mesh("solid FALSE ^,")),
        part(mesh("solid^, FALSE")),
        part(mesh(index="^, 0 1 2")),
        part(mesh(index="0,, # one\n^, 1 2")),
        part(mesh(index="0 1^# one\n 2")),
        f"Group {{ children [ {part()} ]^, }}",
        f"Group {{ children [ {part()}, ^, {part()} ] }}",
        f"Group {{ ^, children {part()} }}",
        f"{part()}^, {part()}",
        f"{part()}^,",
        "Transform { rotation 0 1 0 1 ^, }",
        "Transform { translation 0 , ^, 1 0 }",
        'Inline { url [ "a.wrl" ]^, }',
        old("ShapeHints { shapeType SOLID^, faceType CONVEX }"),
        old("Material { diffuseColor [ 1 0 0 ]^, }"),
        old("Material { },^, Material { }"),
    ],
)
def test_a_comma_or_a_comment_that_kicad_refuses(text):
    """The caret stands before the mark at which the reader stops."""
    lines = with_header(text).splitlines()
    [expected] = [(number, line.index("^") + 1) for number, line in enumerate(lines, 1) if "^" in line]
    faults = found(text.replace("^", ""), select="kicad-unreadable")
    assert [(fault.location.line, fault.location.column) for fault in faults] == [expected]


@pytest.mark.parametrize(
    "text",
    [
        f"Group {{ children [ {part()}, {part()} , ] }} Group {{ children {part()}, }}",
        "Transform { translation 1 , 2,, 3 , rotation 0, 1, 0, 1, scale 1 1 1, # a, b\n }",
        part(mesh("solid FALSE, creaseAngle 1,", index="0 , 1,, 2,#,,,\n -1,")),
        'Viewpoint { , description "a,," , } Inline { url [ "a,.wrl", "b.wrl", ] }',
        "DEF T TimeSensor { } ROUTE T.time TO T.stopTime, # a, b",
        old("Material { diffuseColor [ 1 0 0 , , 0 1 0 ] shininess 1 , }, Switch { whichChild 0, Group { }, }"),
    ],
)
def test_commas_that_kicad_takes(text):
    assert found(text, select="kicad-unreadable") == []


@pytest.mark.usefixtures("work_tree")
def test_gzip_goes_by_the_name():
    for name in ("a.wrl", "b.WRZ"):
        Path(name).write_bytes(gzip.compress(with_header(part()).encode()))
    world(part(), "c.wrz")
    assert [outcome(name, "--profile", "kicad")[1] for name in ("a.wrl", "b.WRZ", "c.wrz")] == [
        ["kicad-unreadable"],
        [],
        ["kicad-unreadable"],
    ]


@pytest.mark.usefixtures("work_tree")
def test_the_profile_comes_from_the_call_the_settings_or_a_selected_code():
    path = world(part("Cone { }"))
    assert outcome(path) == (0, [])
    assert outcome(path, "--profile", "kicad") == outcome(path, "--select", "kicad-skips") == (0, ["kicad-skips"])
    Path("vrml.toml").write_text('profile = "kicad"\n[severity]\nkicad-skips = "error"')
    assert outcome(path) == (1, ["kicad-skips"])
    assert vrml("validate", path, "--profile", "other").exit_code == 2
