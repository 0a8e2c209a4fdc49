"""Extensions of browsers and of X3D, as the loader runs them and as `upgrade` writes them."""

import math

import numpy as np
import pytest
from PIL import Image

from tests.language.dialects.both import Both
from tests.support import codes, load, vrml, write_world

BOX = "Shape { geometry Box { } }"
URN = '"urn:inet:blaxxun.com:node:%s"'
SQUARE = "coord Coordinate { point [ 0 0 0, 2 0 0, 2 3 0, 0 3 0 ] }"
STRIP = "coord Coordinate { point [ 0 0 0, 2 0 0, 0 3 0, 2 3 0 ] }"
POLYGON = 64 / 2 * math.sin(math.tau / 64)  # the area of the unit circle's 64-gon


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{name} {{ children {BOX} }}"
            for name in ("Inclusion", "BspGroup", "Selection", "DrawGroup", "Layer3D", "ZGroup")
        ),
        f"Occlusion {{ enabled TRUE proxy Box {{ size 9 9 9 }} children {BOX} }}",
        f"BspTree {{ plane 1 0 0 0 front Group {{ }} back {BOX} }}",
        f"EXTERNPROTO Hide [ exposedField MFNode children field SFEnum mode ] {URN % 'Occlusion'} "
        f"Hide {{ children {BOX} }}",
        f'EXTERNPROTO Joint [ exposedField MFNode children ] "absent.wrl" Joint {{ name "hip" children {BOX} }}',
        f"HAnimHumanoid {{ skeleton DEF J HAnimJoint {{ children HAnimSegment {{ mass 1 children {BOX} }} }} "
        "joints USE J }",
        f"PROFILE Full COMPONENT H-Anim : 1 Switch {{ whichChoice 0 children {BOX} metadata MetadataString {{ }} }}",
        f"LOD {{ children {BOX} forceTransitions TRUE }}",
    ],
)
def test_a_grouping_node_draws_its_children(tmp_path, text):
    both = Both(tmp_path, text)
    assert (both.measures("triangles", "area"), both.upgrade.exit_code) == ([12, 24], 0)


def test_a_hud_follows_the_viewer(tmp_path):
    both = Both(
        tmp_path,
        f"Viewpoint {{ position 5 0 0 orientation 0 1 0 {math.pi / 2} }} "
        f"HUD {{ children Transform {{ translation 0 0 -3 children {BOX} }} }}",
    )
    assert both.measures("box")[0] == pytest.approx([1, -1, -1, 3, 1, 1], abs=1e-6)


def test_a_joint_turns_about_its_centre(tmp_path):
    both = Both(
        tmp_path, f"Humanoid {{ humanoidBody Joint {{ center 1 0 0 rotation 0 0 1 {math.pi} children {BOX} }} }}"
    )
    assert both.measures("box")[0] == pytest.approx([1, -1, -1, 3, 1, 1], abs=1e-6)


def test_a_worlds_own_definition_wins_and_validate_sees_the_file_as_written(tmp_path):
    write_world(tmp_path / "lib.wrl", "PROTO HUD [ exposedField MFNode children [] ] { Group { } }")
    declared = f'EXTERNPROTO HUD [ exposedField MFNode children ] [ {URN % "HUD"} "lib.wrl" ]'
    assert Both(tmp_path, f"{declared} HUD {{ children {BOX} }}").measures("triangles") == [0]
    assert "[extension-node]" in vrml("validate", write_world(tmp_path / "c.wrl", "HUD { }")).stdout
    assert codes(load('EXTERNPROTO Rectangle [ ] "mine.wrl" Rectangle { }')) == ["missing-file"]


def test_the_first_proto_of_a_library_stays_the_first(tmp_path):
    Both(tmp_path, f"EXTERNPROTO HUD [ ] {URN % 'HUD'} PROTO Sign [ ] {{ HUD {{ children {BOX} }} }}")
    assert "triangles   12" in vrml("info", write_world(tmp_path / "c.wrl", 'EXTERNPROTO S [ ] "b.wrl" S { }')).stdout


@pytest.mark.parametrize(
    ("geometry", "area"),
    [
        (f"IndexedTriangleSet {{ {SQUARE} index [ 0 1 2 0 2 3 ] }}", 6),
        (f"TriangleSet {{ {SQUARE} }}", 3),
        (f"QuadSet {{ {SQUARE} }}", 6),
        (f"IndexedTriangleFanSet {{ {SQUARE} index [ 0 1 2 3 -1 ] }}", 6),
        (f"TriangleFanSet {{ {SQUARE} fanCount 4 }}", 6),
        (f"IndexedTriangleStripSet {{ {STRIP} index [ 0 1 2 3 -1 0 1 2 ] }}", 9),
        (f"TriangleStripSet {{ {STRIP} stripCount 4 color ColorRGBA {{ color [ {'1 0 0 1 ' * 4}] }} }}", 6),
        ("Rectangle2D { size 2 3 }", 6),
        ("TriangleSet2D { vertices [ 0 0, 2 0, 0 3 ] }", 3),
        ("Disk2D { outerRadius 2 }", 4 * POLYGON),
        ("Disk2D { innerRadius 1 outerRadius 2 }", 3 * POLYGON),
        ("ArcClose2D { }", POLYGON / 4),
        ('ArcClose2D { closureType "CHORD" }', POLYGON / 4 - 0.5),
        ("NurbsSurface { uDimension 2 vDimension 2 uOrder 2 vOrder 2 controlPoint [ 0 0 0, 2 0 0, 0 3 0, 2 3 0 ] }", 6),
    ],
)
def test_geometry_has_its_area_and_faces_forwards(tmp_path, geometry, area):
    both = Both(tmp_path, f"Shape {{ geometry DEF G {geometry} }}")
    assert both.measures("area")[0] == pytest.approx(area, rel=1e-5)
    faces = load(both.upgraded).scene.names["G"]
    index, points = faces["coordIndex"], faces["coord"]["point"]
    corners = [points[face[face >= 0][:3]] for face in np.split(index, np.flatnonzero(index < 0))[:-1]]
    assert all(np.cross(b - a, c - a)[2] > 0 for a, b, c in corners)


@pytest.mark.parametrize(
    ("geometry", "lines", "points"),
    [
        ("Circle2D { }", 64, 0),
        ("Polyline2D { lineSegments [ 0 0, 1 0, 1 1 ] }", 2, 0),
        ("Polypoint2D { point [ 0 0, 1 0 ] }", 0, 2),
        (f"LineSet {{ {SQUARE} vertexCount [ 2 2 ] }}", 2, 0),
    ],
)
def test_lines_and_points(tmp_path, geometry, lines, points):
    assert Both(tmp_path, f"Shape {{ geometry {geometry} }}").measures("lines", "points") == [lines, points]


def test_a_rational_curve_of_order_3_is_a_half_circle():
    control = "controlPoint [ 1 0 0, 1 1 0, 0 1 0, -1 1 0, -1 0 0 ] knot [ 0 0 0 1 1 2 2 2 ]"
    world = load(
        f"Shape {{ geometry DEF G NurbsCurve {{ {control} weight [ 1 .70710678 1 .70710678 1 ] tessellation 10 }} }}"
    )
    points = world.scene.names["G"]["coord"]["point"]
    assert np.linalg.norm(points, axis=1) == pytest.approx([1] * 11, abs=1e-6)
    assert points[[0, 5, 10], :2].ravel() == pytest.approx([1, 0, 0, 1, -1, 0])


def test_a_nurbs_surface_is_bounded_and_checked():
    surface = "Shape { geometry NurbsSurface { uDimension 3 vDimension 3 %s } }"
    assert vrml(
        "info", "-", stdin="#VRML V2.0 utf8\n" + surface % "uTessellation 99999 vTessellation 99999"
    ).stderr.count("[limit]")
    assert "needs 9 control points" in load(surface % "").sink.diagnostics[0].message


def test_a_multitexture_shows_its_first_texture_and_the_others_can_still_be_used(tmp_path):
    textures = "texture [ PixelTexture { image 1 1 1 10 } DEF Second PixelTexture { image 1 1 1 20 } ]"
    shapes = (f"DEF M MultiTexture {{ {textures} }}", "USE M", "USE Second")
    both = Both(tmp_path, "".join(f"Shape {{ appearance Appearance {{ texture {texture} }} }}" for texture in shapes))
    assert [shape["appearance"]["texture"]["image"].pixels[0] for shape in load(both.upgraded).scene.roots] == [
        10,
        10,
        20,
    ]
    assert "only its first texture" in both.upgrade.stderr


@pytest.mark.parametrize(
    ("node", "sent", "event", "expected"),
    [
        ("BooleanFilter { }", "set_boolean=FALSE", "inputNegate", True),
        ("BooleanToggle { toggle FALSE }", "set_boolean=TRUE", "toggle", True),
        ("BooleanTrigger { }", "set_triggerTime=1", "triggerTrue", True),
        ("IntegerTrigger { integerKey 7 }", "set_boolean=TRUE", "triggerValue", 7),
        ("IntegerSequencer { key [ 0 .5 .8 ] keyValue [ 3 4 5 ] }", "set_fraction=0.6", "value_changed", 4),
        ("BooleanSequencer { key [ 0 .5 ] keyValue [ FALSE TRUE ] }", "set_fraction=0.6", "value_changed", True),
    ],
)
def test_event_utilities(tmp_path, node, sent, event, expected):
    assert Both(tmp_path, f"DEF N {node}").value(f"N.{event}", "--send", f"N.{sent}@0.5") == expected


def test_an_inline_sends_its_children(tmp_path):
    write_world(tmp_path / "part.wrl", BOX)
    both = Both(tmp_path, 'DEF I Inline { url "part.wrl" } DEF G Group { } ROUTE I.children_changed TO G.set_children')
    assert both.measures("triangles") == [24]


def test_a_movie_sends_its_position(tmp_path):
    frames = [Image.new("RGB", (1, 1), colour) for colour in ("red", "blue")]
    frames[0].save(tmp_path / "m.gif", save_all=True, append_images=frames[1:], duration=1000)
    movie = 'Shape { appearance Appearance { texture DEF M MovieTexture { url "m.gif" } } geometry Box { } }'
    both = Both(tmp_path, f"{movie} DEF T TimeSensor {{ }} ROUTE M.mediaTime TO T.stopTime")
    assert both.value("T.stopTime", "--send", "M.startTime=now@0.25") == pytest.approx(0.75, abs=0.02)


@pytest.mark.parametrize(
    "layout", ["Shape { appearance %s geometry Box { } }", "%s Shape { appearance USE S geometry Box { } }"]
)
def test_a_switch_chooses_among_appearances(tmp_path, layout):
    looks = " ".join(
        f"Appearance {{ material Material {{ diffuseColor 0 0 0 emissiveColor {colour} }} }}"
        for colour in ("1 0 0", "0 0 1")
    )
    both = Both(tmp_path, layout % f"DEF S Switch {{ whichChoice 0 choice [ {looks} ] }}")
    for world in (both.original, both.upgraded):
        vrml(
            "render",
            world,
            "--size",
            "9x9",
            "--send",
            "S.whichChoice=1@1",
            "--time",
            0,
            "--time",
            1,
            "-o",
            tmp_path / "%d.png",
        )
        assert [Image.open(tmp_path / f"{n}.png").getpixel((4, 4)) for n in (0, 1)] == [(255, 0, 0), (0, 0, 255)]


def test_what_has_no_standard_form_is_declared_and_reported(tmp_path):
    both = Both(tmp_path, "DEF K KbdSensor { enabled TRUE } DEF S Switch { } ROUTE K.keyDown TO S.whichChoice")
    assert (both.upgrade.exit_code, "EXTERNPROTO KbdSensor" in both.text, "#   ROUTE K.keyDown" in both.text) == (
        1,
        True,
        True,
    )


def test_a_script_creates_nodes_of_the_worlds_protos_and_of_extensions(tmp_path):
    script = """Script { eventOut MFNode made url "javascript:
        function initialize() { made = Browser.createVrmlFromString('Peg {} Occlusion { children Peg {} }'); }" }"""
    world = write_world(
        tmp_path / "a.wrl", f"PROTO Peg [ ] {{ {BOX} }} DEF G Group {{ }} DEF S {script} ROUTE S.made TO G.addChildren"
    )
    assert "triangles   24" in vrml("info", world).stdout


def test_a_proto_file_outside_the_root_keeps_its_link(tmp_path):
    text = 'EXTERNPROTO HUD [ field MFNode children ] "../protos/hud.wrl" HUD { }'
    assert '"../protos/hud.wrl"' in vrml("upgrade", write_world(tmp_path / "site" / "a.wrl", text)).stdout


def test_a_renamed_texture_may_use_contacts_events(tmp_path):
    texture = "Shape { appearance Appearance { texture DEF T ImageTextureLOD { } } }"
    both = Both(tmp_path, f"{texture} DEF L PointLight {{ on FALSE }} ROUTE T.isLoaded TO L.on")
    assert both.value("L.on") is True


@pytest.mark.parametrize(
    "text",
    [
        "DEF K KeySensor { } DEF S Switch { } ROUTE K.actionKeyPress TO S.whichChoice",
        f"EXTERNPROTO KeySensor [ eventOut SFInt32 keyPress ] {URN % 'KeySensor'} "
        "DEF K KeySensor { } DEF S Switch { } ROUTE K.keyPress TO S.whichChoice",
    ],
)
def test_a_key_sensor_keeps_its_routes_and_sends_nothing_offline(tmp_path, text):
    world = write_world(tmp_path / "keys.wrl", text)
    traced = vrml("trace", world)
    assert (traced.exit_code, traced.stderr) == (0, "")
    assert "whichChoice" not in traced.stdout
    upgraded = vrml("upgrade", world, "-o", "-")
    assert upgraded.exit_code == 0
    assert "\nROUTE K." in upgraded.stdout
    assert "works only in `vrml view`" in upgraded.stderr
