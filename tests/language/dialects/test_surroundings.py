"""Cameras, lights, links, Info, and nodes from outside the standard."""

import math

import numpy as np
import pytest

from tests.language.dialects.support import TRIANGLE, Upgrade, turn
from tests.support import VRML1, codes, load

QUARTER_TURN = "Rotation { rotation 0 1 0 1.5707963 } "


def test_a_camera_is_placed_by_the_transform():
    view = Upgrade(
        f"TransformSeparator {{ Translation {{ translation 0 2 0 }} {QUARTER_TURN}"
        "PerspectiveCamera { heightAngle 1 } }"
    ).one("Viewpoint")
    assert np.allclose(view["position"], (1, 2, 0), atol=1e-6)
    assert np.allclose(turn(*view["orientation"]) @ (0, 0, -1, 0), (-1, 0, 0, 0), atol=1e-6)
    assert view["fieldOfView"] == 1


def test_the_camera_that_a_switch_chooses_comes_first():
    upgrade = Upgrade("DEF Cameras Switch { whichChild 1 DEF A PerspectiveCamera { } DEF B PerspectiveCamera { } }")
    assert [viewpoint["description"] for viewpoint in upgrade.scene.names["Cameras"]["children"]] == ["B", "A"]
    assert not upgrade.all("Switch")


def test_an_orthographic_camera_is_exact_in_memory_and_approximated_in_a_file():
    camera = "OrthographicCamera { height 10 focalDistance 5 }"
    upgrade = Upgrade(camera)
    assert upgrade.one("Viewpoint")["fieldOfView"] == pytest.approx(math.pi / 2, abs=1e-5)
    assert upgrade.says("orthographic")
    world = load(f"{VRML1}Separator {{ Scale {{ scaleFactor 2 2 2 }} {camera} }}")
    assert (world.scene.roots[0].notes.orthographic_height, codes(world)) == (20, [])


def test_a_directional_light_reaches_what_follows_it_in_its_separator():
    shapes = Upgrade("Separator { Cube { } DirectionalLight { } Cone { } } Sphere { }").drawn
    assert [len(shape.lights) for shape in shapes] == [0, 1, 0]


def test_a_directional_light_leaks_out_of_a_transform_separator_as_it_was_aimed():
    (cube,) = Upgrade(f"TransformSeparator {{ {QUARTER_TURN} DirectionalLight {{ }} }} Cube {{ }}").drawn
    assert np.allclose(cube.lights, [(-1, 0, 0)], atol=1e-6)


def test_a_point_light_is_reported_only_where_being_global_shows():
    everywhere = Upgrade("PointLight { } Cube { }")
    assert (everywhere.one("PointLight")["location"], everywhere.warnings) == ((0, 0, 1), [])
    assert everywhere.one("PointLight")["radius"] > 1e6
    assert Upgrade("Separator { PointLight { } Cube { } } Cone { }").says("outside its scope")
    assert Upgrade("Cone { } SpotLight { } Cube { }").says("outside its scope")


def test_a_light_brighter_than_one_becomes_several():
    assert [light["intensity"] for light in Upgrade("PointLight { intensity 1.5 }").all("PointLight")] == [0.75, 0.75]


def test_a_spot_is_half_as_bright_at_about_the_same_angle():
    even = Upgrade("SpotLight { cutOffAngle .5 }").one("SpotLight")
    assert even["beamWidth"] >= even["cutOffAngle"] == 0.5
    fading = Upgrade("SpotLight { dropOffRate .25 }").one("SpotLight")
    assert math.cos((fading["beamWidth"] + fading["cutOffAngle"]) / 2) ** 32 == pytest.approx(0.5, abs=0.06)


def test_anchors_and_inlines():
    upgrade = Upgrade(
        'WWWAnchor { name next.wrl#Door description "Go" map POINT WWWInline { name "part.wrl" bboxSize 1 2 3 } }'
    )
    anchor = upgrade.one("Anchor")
    assert (anchor["url"], anchor["description"]) == (("next.wrl#Door",), "Go")
    assert (anchor["children"][0]["url"], anchor["children"][0]["bboxSize"]) == (("part.wrl",), (1, 2, 3))
    assert upgrade.says("chosen point")
    assert Upgrade('Material { } WWWInline { name "part.wrl" }').says("inherits")


def test_levels_of_detail_keep_their_places():
    lod = Upgrade("LOD { range [ 5, 10, 20 ] center 1 0 0 Cube { } Separator { } Sphere { } }").one("LOD")
    assert (lod["range"].tolist(), lod["center"]) == ([5, 10], (1, 0, 0))
    assert [level.kind.name for level in lod["level"]] == ["Shape", "Group", "Shape"]


def test_ranges_that_fall_hide_a_level_as_in_inventor():
    upgrade = Upgrade("LOD { range [ 10, 5 ] Cube { } Cone { } Sphere { } }")
    assert [shape["geometry"].kind.name for shape in upgrade.one("LOD")["level"]] == ["Box", "Sphere"]
    assert upgrade.says("no distance")


def test_a_switch_keeps_the_choices_that_it_hides():
    switch = Upgrade("Switch { whichChild 2 Material { } Cube { } Cone { } }").one("Switch")
    assert [shape["geometry"].kind.name for shape in switch["choice"]] == ["Box", "Cone"]
    assert switch["whichChoice"] == 1


def test_the_names_that_browsers_gave_a_meaning():
    upgrade = Upgrade(
        'DEF Viewer Info { string "examiner" } DEF BackgroundColor Info { string "0 .5 1" } '
        'DEF Title Info { string "Hall" } DEF SceneInfo Info { string "by" string "us" }'
    )
    assert upgrade.one("NavigationInfo")["type"][0] == "EXAMINE"
    assert upgrade.one("Background")["skyColor"].tolist() == [[0, 0.5, 1]]
    assert (upgrade.scene.names["Title"]["title"], upgrade.scene.names["SceneInfo"]["info"]) == ("Hall", ("by", "us"))


def test_an_info_that_does_not_follow_the_convention_is_kept_as_text():
    assert Upgrade('DEF BackgroundColor Info { string "nan 0 0" }').one("WorldInfo")["info"] == ("nan 0 0",)


def test_nodes_that_describe_themselves():
    upgrade = Upgrade(
        'Glass { fields [ MFString isA, SFFloat bend, MFColor diffuseColor ] isA "Material" bend 2 diffuseColor 1 0 0 }'
        " Spin { fields [ SFFloat speed ] speed 2 Cube { } }"
    )
    assert upgrade.drawn[0].material["diffuseColor"] == (1, 0, 0)
    assert upgrade.says("'Spin' has no form")


def test_a_vrml97_node_among_vrml1_is_carried_over():
    assert Upgrade("Fog { visibilityRange 30 } Cube { }").one("Fog")["visibilityRange"] == 30


def test_an_unknown_field_leaves_a_comment_that_stays_a_comment():
    upgrade = Upgrade("Cube { shiny\u2028Sphere 1 }")
    assert "is not a field of Cube" in upgrade.text
    assert "\u2028" not in upgrade.text


def test_inventor_nodes():
    strip, faces = Upgrade(
        f"Complexity {{ value 1 }} BaseColor {{ rgb 0 1 0 }} RotationXYZ {{ axis Z angle 1 }} {TRIANGLE}"
        "IndexedTriangleStripSet { coordIndex [ 0, 1, 2, 3 ] } FaceSet { startIndex 1 numVertices 3 }"
    ).drawn
    assert strip.geometry["coordIndex"].tolist() == [0, 1, 2, -1, 2, 1, 3, -1]
    assert faces.geometry["coordIndex"].tolist() == [1, 2, 3, -1]
    assert faces.material["diffuseColor"] == (0, 1, 0)
    assert np.allclose(faces.matrix, turn(0, 0, 1, 1))
    assert Upgrade("DrawStyle { style LINES } Cube { }").says("DrawStyle")


def test_a_base_colour_keeps_the_rest_of_the_material():
    (cube,) = Upgrade("Material { transparency 0.5 } BaseColor { rgb 1 0 0 } Cube { }").drawn
    assert (cube.material["diffuseColor"], cube.material["transparency"]) == ((1, 0, 0), 0.5)


def test_an_inventor_node_that_would_differ_at_its_next_use_is_reported():
    text = "DEF Red BaseColor { rgb 1 0 0 } Cube { } Material { %s } USE Red Cone { }"
    assert Upgrade(text % "transparency 0.5").says("first use")
    assert not Upgrade(text % "diffuseColor 0 0 1").warnings


def test_inventor_shapes_that_take_their_points_in_turn():
    rest, quads = Upgrade(
        f"{TRIANGLE} LineSet {{ startIndex 1 }} QuadMesh {{ verticesPerRow 2 verticesPerColumn 2 }}"
    ).drawn
    assert rest.geometry["coordIndex"].tolist() == [1, 2, 3, -1]
    assert quads.geometry["coordIndex"].tolist() == [0, 2, 3, 1, -1]


def test_an_inventor_shape_in_an_unknown_field_is_passed_over():
    assert len(Upgrade("Material { geometry QuadMesh { } } Cube { }").drawn) == 1


def test_a_binding_to_each_strip_is_reported():
    strip = "IndexedTriangleStripSet { coordIndex [ 0, 1, 2, 3 ] }"
    assert Upgrade(f"{TRIANGLE} MaterialBinding {{ value PER_PART }} {strip}").says("each strip")


def test_an_inventor_shape_is_no_larger_than_its_points():
    for shape in ("QuadMesh { verticesPerRow 3000 verticesPerColumn 3000 }", "FaceSet { numVertices 9000000 }"):
        upgrade = Upgrade(TRIANGLE + shape)
        assert upgrade.says("too few points")
        assert upgrade.sink.lost
