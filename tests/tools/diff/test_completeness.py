"""Changes that the drawn shapes at load do not show, the files of a world, and the report for people."""

import json

import pytest

import vrmltool
from tests.support import vrml, write_world
from tests.tools.diff.test_diff import BALL, BOX, at, changes, shape, square

TURNING = """DEF T TimeSensor { } DEF O OrientationInterpolator { key [0 1] keyValue [0 1 0 0, 0 1 0 3] }
ROUTE T.fraction_changed TO O.set_fraction ROUTE O.value_changed TO Door.rotation\n"""
GRID = ", ".join(f"{x} {y} 0" for y in range(7) for x in range(7))


def door(fields="", children=BOX):
    return f"DEF Door Transform {{ {fields} children [ {children} ] }} {TURNING}"


def grid(holes=(), more=""):
    corners = [7 * y + x for y in range(6) for x in range(6) if (x, y) not in holes]
    index = " ".join(f"{corner} {corner + 1} {corner + 8} {corner + 7} -1" for corner in corners)
    return shape(f"IndexedFaceSet {{ coord Coordinate {{ point [{GRID}] }} coordIndex [{index}] {more} }}")


def chequered(first):
    index = " ".join(str((x + y + first) % 2) for y in range(6) for x in range(6))
    return grid(more=f"colorPerVertex FALSE color Color {{ color [0 0 0, 1 1 1] }} colorIndex [{index}]")


def tiled(scale):
    texture = f"texture PixelTexture {{ image 2 1 1 0 255 }} textureTransform TextureTransform {{ scale {scale} 1 }}"
    points = "coord Coordinate { point [0 0 0, 1 0 0, 0 1 0] } coordIndex [0 1 2]"
    mapping = "texCoord TextureCoordinate { point [0 0, 10000 0, 0 1] }"
    return f"Shape {{ appearance Appearance {{ {texture} }} geometry IndexedFaceSet {{ {points} {mapping} }} }}"


def chain(timer, interpolator, x):
    return f"""DEF {timer} TimeSensor {{ }} DEF {interpolator} PositionInterpolator {{ }}
    DEF {timer}Part Transform {{ children {at(x, BOX)} }} ROUTE {timer}.fraction_changed TO {interpolator}.set_fraction
    ROUTE {interpolator}.value_changed TO {timer}Part.translation\n"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (door("center -1 0 0"), door("center 1 0 0"), "changed Door: center from -1 0 0 to 1 0 0"),
        (door() + BALL, door(children=BOX + BALL), "changed Door: it now holds Ball"),
        (door("scale 0 0 0"), door("scale 0 0 0", at(1, BOX)), "moved Door: by 1 0 0, in a choice or a level"),
        (
            f"Group {{ children [ DEF K TouchSensor {{ }} {BOX} ] }} {BALL}",
            f"{BOX} Group {{ children [ DEF K TouchSensor {{ }} {BALL} ] }}",
            "changed K: it no longer applies to Shape#1, it now applies to Ball",
        ),
        (
            f"Group {{ children [ DEF Sun DirectionalLight {{ }} {BOX} ] }} {BALL}",
            f"DEF Sun DirectionalLight {{ }} {BOX} {BALL}",
            "changed Sun: it now applies to Ball",
        ),
        (at(0, BOX), at(0, "DEF K TouchSensor { }", BOX), "added K: "),
        (at(0, "Sound { }"), at(100, "Sound { }"), "changed Sound#1: location from 0 0 0 to 100 0 0"),
        (
            at(0, "PlaneSensor { }"),
            at(2, "PlaneSensor { }"),
            "changed PlaneSensor#1: its coordinate system is moved by 2",
        ),
        (
            "DEF A Viewpoint { } DEF Z Viewpoint { position 0 0 30 }",
            "DEF Z Viewpoint { position 0 0 30 } DEF A Viewpoint { }",
            "changed Z: it now comes first and is bound at load, in place of A",
        ),
        (
            "TimeSensor { startTime 1000000005 }",
            "TimeSensor { startTime 1000000006 }",
            "changed TimeSensor#1: startTime from 1000000005 to 1000000006",
        ),
        ('Anchor { url "a/x.wrl" }', 'Anchor { url "b/x.wrl" }', "changed Anchor#1: url from a/x.wrl to b/x.wrl"),
        (grid([(1, 1), (4, 4)]), grid([(1, 4), (4, 1)]), "reshaped Shape#1: other points or faces"),
        (chequered(0), chequered(1), "recoloured Shape#1: other values in its Color"),
        (
            "PROTO P [ ] { Sphere { } }",
            "PROTO P [ ] { Sphere { radius 2 } }",
            "changed PROTO P: Sphere#1.radius from 1 to 2",
        ),
        (
            "PROTO P [ field SFNode g Sphere { } ] { Shape { geometry IS g } } P { g Box { } }",
            "PROTO P [ field SFNode g Sphere { radius 2 } ] { Shape { geometry IS g } } P { g Box { } }",
            "changed PROTO P: g/Sphere#1.radius from 1 to 2",
        ),
        (
            "PROTO P [ ] { Script { eventIn SFBool a } }",
            "PROTO P [ ] { Script { eventIn SFTime a } }",
            "changed PROTO P: Script#1.a's declaration from",
        ),
        ("Script { field SFInt32 a 1 }", "Script { field SFFloat a 1 }", "changed Script#1: a's declaration from"),
        ('Anchor { url "p.cgi?id=A" }', 'Anchor { url "p.cgi?id=a" }', "changed Anchor#1: url from p.cgi?id=A"),
        ('Anchor { url "p.html#1.2" }', 'Anchor { url "p.html#1_2" }', "changed Anchor#1: url from p.html#1.2"),
        (tiled(0.0001), tiled(0.0005), "recoloured Shape#1: the texture is mapped differently"),
        ("Teapot { size 1 }", "Teapot { size 2 }", "changed Teapot#1: other fields"),
        (
            "Script { url \"javascript: a = 'x y';\" }",
            "Script { url \"javascript: a = 'x  y';\" }",
            "changed Script#1: its program has changed",
        ),
    ],
    ids=lambda value: value[:24],
)
@pytest.mark.filterwarnings("ignore::vrmltool.LossWarning")
def test_one_change_is_named(old, new, expected):
    (found,) = changes(old, new)
    assert found.startswith(expected)


def test_a_dropped_is():
    def world(join):
        proto = f"PROTO W [ eventIn SFRotation rotation ] {{ Transform {{ {join} children {BOX} }} }}"
        return f"{proto} DEF Door W {{ }} {TURNING}"

    assert changes(world("set_rotation IS rotation"), door()) == []
    assert "changed O.value_changed TO Door.rotation: it now joins other nodes or fields" in changes(
        world("set_rotation IS rotation"), world("")
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (chain("A", "B", 1) + chain("C", "D", 5), chain("E", "F", 5) + chain("G", "H", 1)),
        ('DEF V Viewpoint { } Anchor { url "#V" }', 'DEF W Viewpoint { } Anchor { url "#W" }'),
        ('Script { url "javascript: a = [1, 2];" }', 'Script { url "vrmlscript:\n// Two.\na=[ 1,/**/2 ];" }'),
        (f"DirectionalLight {{ }} {BOX} Fog {{ }}", f"Fog {{ }} {at(0, BOX, 'DirectionalLight { }')}"),
        ("Background { skyColor 0.627451 0 0 }", "Background { skyColor 0.6274 0 0 }"),
    ],
    ids=["chains", "viewpoint", "script", "light", "colour"],
)
def test_names_order_and_comments_make_no_difference(old, new):
    assert changes(old, new) == []


def compare_folders(tmp_path, text, name, old_content, new_content):
    for side, content in (("old", old_content), ("new", new_content)):
        path = write_world(tmp_path / side / "w.wrl", text)
        if content is not None:
            path.with_name(name).write_text(content)
    return vrml("diff", tmp_path / "old" / "w.wrl", tmp_path / "new" / "w.wrl")


TEXTURED = 'Shape { appearance Appearance { texture ImageTexture { url "a.png" } } geometry Box { } }'
LIBRARY = "#VRML V2.0 utf8\nPROTO E [ ] { Shape { geometry Box { } } }"
USES_LIBRARY = 'EXTERNPROTO E [ ] "a.wrl" PROTO P [ ] { E { } }'


@pytest.mark.parametrize(
    ("text", "name", "old", "new", "status", "words"),
    [
        ('Script { url "s.js" }', "s.js", "a = 1;", "a = 2;", 1, "s.js has changed"),
        ('Script { url "s.js" }', "s.js", "a = 1;", None, 1, "s.js is now missing"),
        ('Inline { url "a.wrl" }', "a.wrl", None, None, 0, "no changes"),
        ('Inline { url "a.wrl" }', "a.wrl", "solid a", "solid a", 2, "so it cannot be compared"),
        ('PROTO P [ ] { Inline { url "a.wrl" } }', "a.wrl", LIBRARY, LIBRARY + "Fog { }", 1, "a.wrl has changed"),
        (USES_LIBRARY, "a.wrl", LIBRARY, LIBRARY.replace("Box", "Cone"), 1, "a.wrl has changed"),
        (USES_LIBRARY, "a.wrl", LIBRARY, LIBRARY, 0, "no changes"),
        (TEXTURED, "a.png", "one", "two", 2, "so it cannot be compared"),
        (TEXTURED, "a.png", "one", "one", 0, "no changes"),
    ],
)
def test_linked_files(tmp_path, text, name, old, new, status, words):
    ran = compare_folders(tmp_path, text, name, old, new)
    assert (ran.exit_code, "no changes" in ran.stdout) == (status, status == 0)
    assert words in ran.stdout + ran.stderr


@pytest.mark.filterwarnings("ignore::vrmltool.LossWarning")
def test_files_outside_the_root_are_not_passed_over(tmp_path):
    old, new = (write_world(tmp_path / side / "in" / "w.wrl", 'Inline { url "../a.wrl" }') for side in ("old", "new"))
    assert vrml("diff", old, old).exit_code == 0
    with pytest.raises(vrmltool.WorldError, match="cannot be compared"):
        vrmltool.diff(old, new)


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("Transform { translation 1 2 }", "Transform { translation 5 6 }", 2),
        ("USE A", "USE B", 2),
        ("", "Shape { geometry PointSet { coord Coordinate { point [ 0 0", 2),
        ("Transform { translation 1 2 }", "Transform{ # Two.\n  translation 1, 2}", 0),
        ('USE A WorldInfo { title "a\r\nb" }', 'USE A WorldInfo { title "a\nb" }', 0),
        ("USE A", "", 0),
        ("USE A", "USE A Fog { }", 1),
    ],
)
def test_a_change_in_text_that_cannot_be_read(tmp_path, old, new, status):
    ran = vrml("diff", write_world(tmp_path / "old.wrl", BOX + old), write_world(tmp_path / "new.wrl", BOX + new))
    assert (ran.exit_code, "no changes" in ran.stdout) == (status, status == 0)
    assert ("the change may be in text that could not be read" in ran.stderr) == (status == 2)


def test_the_query_of_an_anchor_to_a_page_that_is_there(tmp_path):
    (tmp_path / "p.html").touch()
    old, new = (write_world(tmp_path / f"{page}.wrl", f'Anchor {{ url "p.html?id={page}" }}') for page in (1, 2))
    assert [change.detail for change in vrmltool.diff(old, new)] == ["url from p.html?id=1 to p.html?id=2"]


def test_the_tolerance():
    old, new = square(), square("0 0 0, 2.004 0 0, 2 1 0.003, 0 1 0")
    assert changes(old, new, tolerance=0.005) == changes(old, new, tolerance="5mm") == []
    assert changes(old, new, tolerance="0.05mm", unit="1cm") == []
    assert changes(old, new, tolerance=0.003) != []
    assert changes(door(), door("translation 0.004 0 0"), tolerance=0.005) == []
    with pytest.raises(vrmltool.CallError, match="the tolerance must be"):
        changes(old, new, tolerance="-1")


def report(tmp_path, old, new, *options):
    ran = vrml("diff", write_world(tmp_path / "old.wrl", old), write_world(tmp_path / "new.wrl", new), *options)
    return [line.partition("  (")[0].replace("\N{MULTIPLICATION SIGN}", "x") for line in ran.stdout.splitlines()]


def test_a_moved_group_is_one_line_and_json_has_its_parts(tmp_path):
    pins = [at(3 * number, shape(name=f"Pin{number}")) for number in range(12)]
    old, new = (f"{BALL} DEF Socket {at(x, *pins)}" for x in (0, 1))
    assert report(tmp_path, old, new) == [
        "size        from 35 x 2 x 2 to 36 x 2 x 2",
        "moved       Socket: by 1 0 0",
        "1 change",
    ]
    detail = json.loads(report(tmp_path, old, new, "--format", "json")[0])
    assert (len(detail["changes"]), detail["old_size"], detail["new_size"]) == (12, [35, 2, 2], [36, 2, 2])


def test_a_group_whose_parts_have_changed_in_many_ways_is_one_line(tmp_path):
    def wing(step):
        ribs = [at(step * number, shape(name=f"Rib{number}")) for number in range(22)]
        return f"{at(-9, BALL)} DEF Wing {at(0, *ribs)}"

    assert report(tmp_path, wing(3), wing(4))[1:] == [
        "resized     Wing: from 65 x 2 x 2 to 86 x 2 x 2; 21 parts moved",
        "1 change",
    ]


def test_a_part_that_use_repeats_is_one_line(tmp_path):
    old, new = (shape(geometry, name="Pin") + at(5, "USE Pin") for geometry in ("Cone { }", "Cone { bottom FALSE }"))
    (line,) = report(tmp_path, old, new)[1:-1]
    assert line.startswith("reshaped    Pin: from ")
    assert line.endswith(" triangles, in 2 places")


def test_a_moved_inline_goes_by_its_file(tmp_path):
    write_world(tmp_path / "chip.wrl", f"DEF Body {at(0, BOX, BALL)}")
    old, new = (at(x, 'Inline { url "chip.wrl" }') for x in (0, 2))
    assert report(tmp_path, old, new)[1] == "moved       chip.wrl: by 2 0 0"
