"""What leaks, what is kept in, and the shape of the result."""

import numpy as np
import pytest

from tests.language.dialects.support import TRIANGLE, TWO_FACES, Upgrade
from tests.support import VRML1, as_written, load
from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.language.dialects.vrml1.state import INITIAL, shapes_with_state

RED, GREY = (1, 0, 0), (0.8, 0.8, 0.8)
CHANGES = "Translation { translation 1 0 0 } Material { diffuseColor 1 0 0 }"
PLAIN = "Appearance { material Material { } }"


@pytest.mark.parametrize(
    ("group", "x", "colour"),
    [
        ("Separator { %s }", 0, GREY),
        ('WWWAnchor { name "a" %s }', 0, GREY),
        ("Group { %s }", 1, RED),
        ("DEF Named Group { %s }", 1, RED),
        ("TransformSeparator { %s }", 0, RED),
        ("Switch { whichChild -3 %s }", 1, RED),
        ("Switch { whichChild 0 %s }", 1, GREY),
        ("Switch { whichChild 1 %s }", 0, RED),
        ("Switch { %s }", 0, GREY),
        ("Switch { whichChild 7 %s }", 0, GREY),
        ("LOD { range 5 %s }", 1, GREY),
        ("Switch { whichChild 1 Group { } Switch { whichChild -2 %s } }", 0, RED),
    ],
)
def test_what_leaks_out_of_a_group(group, x, colour):
    (sphere,) = Upgrade(group % CHANGES + " Sphere { }").drawn
    assert (sphere.position, sphere.material["diffuseColor"]) == ((x, 0, 0), colour)


def test_separators_and_their_state_become_nested_transforms():
    upgrade = Upgrade(
        "Transform { translation 0 3 0 } Cube { } Separator { Scale { scaleFactor 4 4 4 } Material { shininess .50 }"
        " Cone { } Translation { translation 5 0 0 } Material { } Sphere { } }"
    )
    assert upgrade.words == (
        f"Transform {{ translation 0 3 0 children [ Shape {{ appearance {PLAIN} geometry Box {{ }} }} "
        "Transform { scale 4 4 4 children [ "
        "Shape { appearance Appearance { material Material { shininess .50 } } geometry Cone { } } "
        f"Transform {{ translation 5 0 0 children [ Shape {{ appearance {PLAIN} geometry Sphere {{ }} }} ] }} ] }} ] }}"
    )


def test_steps_in_a_transforms_own_order_share_one():
    steps = ["Translation { translation 1 0 0 }", "Rotation { rotation 0 0 1 1 }", "Scale { scaleFactor 2 2 2 }"]
    assert len(Upgrade(" ".join(steps) + " Cube { }").all("Transform")) == 1
    assert len(Upgrade(" ".join(reversed(steps)) + " Cube { }").all("Transform")) == 3


def test_nothing_empty_is_written():
    upgrade = Upgrade("Separator { Group { } Translation { translation 1 0 0 } } Switch { Info2 { fields [ ] } }")
    assert [node.kind.name for node in upgrade.scene.nodes] == ["WorldInfo"]  # which carries the comment
    assert Upgrade("Separator { Separator { Transform { } Cube { } } }").words.startswith("Shape")


def test_names_and_comments_stay_with_their_nodes():
    upgrade = Upgrade(
        "# the lamp\nDEF Lamp Separator {\nTranslation { translation 0 1.50 0 # up\n }\n"
        "DEF Brass Material { diffuseColor 1 .8 0 # gold\n } DEF Shade Cone { } }"
    )
    assert {name: node.kind.name for name, node in upgrade.scene.names.items()} == {
        "Lamp": "Transform",
        "Brass": "Material",
        "Shade": "Shape",
    }
    assert "# the lamp DEF Lamp Transform { translation 0 1.50 0 # up" in upgrade.words
    assert "diffuseColor 1 .8 0 # gold" in upgrade.words


def test_the_comments_that_open_a_file_stay_at_its_top():
    upgrade = Upgrade(f"{VRML1}# Copyright\n\n# 1996\nSeparator {{ Material {{ shininess 1 }} Cube {{ }} }}")
    assert upgrade.text.startswith("#VRML V2.0 utf8\n\n# Copyright\n\n# 1996\n\nShape {")
    assert upgrade.text.count("1996") == 1


def test_use_stays_use_unless_the_state_that_it_reads_differs():
    upgrade = Upgrade(
        "DEF Part Separator { Sphere { } } ShapeHints { creaseAngle 1 } USE Part "
        "Material { diffuseColor 1 0 0 } USE Part"
    )
    assert [shape.material["diffuseColor"] for shape in upgrade.drawn] == [GREY, GREY, RED]
    assert upgrade.words.count("USE Part") == 1


def test_a_face_set_used_in_two_colours_is_written_once():
    upgrade = Upgrade(f"{TRIANGLE} DEF Tile {TWO_FACES} Material {{ diffuseColor 1 0 0 }} USE Tile")
    assert len(upgrade.drawn) == 2
    assert len(upgrade.all("IndexedFaceSet")) == 1


def test_a_shape_parked_in_a_switch_apart_from_its_coordinates():
    upgrade = Upgrade(f"Switch {{ DEF Points {TRIANGLE} DEF Tile {TWO_FACES} }} USE Points USE Tile")
    assert ([root.name for root in upgrade.scene.roots], upgrade.sink.diagnostics) == (["Tile"], [])


def test_a_name_defined_twice_and_names_that_vrml97_forbids():
    upgrade = Upgrade(
        "DEF A Sphere { radius 1 } DEF A Sphere { radius 2 } USE A "
        "DEF -x Sphere { radius 3 } DEF _-x Sphere { radius 4 } DEF TO Sphere { radius 5 } USE -x"
    )
    assert [shape.geometry["radius"] for shape in upgrade.drawn] == [1, 2, 2, 3, 4, 5, 3]
    assert len({shape.name for shape in upgrade.all("Shape")}) == 5


def test_several_roots_share_their_state():
    (cube,) = Upgrade(f"{VRML1}{CHANGES} Cube {{ }}").drawn
    assert (cube.position, cube.material["diffuseColor"]) == ((1, 0, 0), RED)


def test_a_sheared_matrix_is_exact():
    (cube,) = Upgrade("MatrixTransform { matrix 1 0 0 0  .5 1 0 0  0 0 2 0  7.3 0 0 1 } Cube { }").drawn
    assert np.allclose(cube.matrix, [[1, 0.5, 0, 7.3], [0, 1, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]], atol=1e-6)


def test_a_mirroring_is_baked_into_coordinates_and_normals():
    upgrade = Upgrade(
        f"Scale {{ scaleFactor -1 1 1 }} {TRIANGLE} ShapeHints {{ vertexOrdering COUNTERCLOCKWISE }}"
        f"Normal {{ vector .6 0 .8 }} NormalBinding {{ value OVERALL }} {TWO_FACES}"
    )
    faces = upgrade.one("IndexedFaceSet")
    assert not upgrade.all("Transform")
    assert faces["coord"]["point"][1].tolist() == [-1, 0, 0]
    assert faces["normal"]["vector"].tolist() == [[-0.6, 0, 0.8]]
    assert not faces["ccw"]


def test_a_cone_mirrored_in_y_points_down():
    (cone,) = Upgrade("Scale { scaleFactor 1 -2 1 } Cone { }").drawn
    assert np.allclose(cone.matrix @ (0, 1, 0, 1), (0, -2, 0, 1), atol=1e-6)
    assert np.linalg.det(cone.matrix) > 0


@pytest.mark.parametrize("node", ['AsciiText { string "a" }', 'WWWInline { name "a.wrl" }'])
def test_a_negative_scale_is_kept_only_where_it_cannot_be_baked(node):
    upgrade = Upgrade(f"Scale {{ scaleFactor -1 1 1 }} {node}")
    assert upgrade.one("Transform")["scale"] == (-1, 1, 1)
    assert upgrade.says("negative scale")


@pytest.mark.parametrize(
    "flat", ["Scale { scaleFactor 1 0 1 }", "MatrixTransform { matrix 1 0 0 0 0 0 0 0 0 0 1 0 0 0 0 1 }"]
)
def test_a_scale_of_zero_becomes_a_small_one(flat):
    upgrade = Upgrade(flat + " Cube { }")
    assert np.allclose(upgrade.drawn[0].matrix, np.diag([1, 0, 1, 1]), atol=1e-5)
    assert min(upgrade.one("Transform")["scale"]) > 0
    assert upgrade.says("scale of 0")


def test_thousands_of_sibling_translations_do_not_nest():
    upgrade = Upgrade("Translation { translation .1 0 0 } Sphere { } " * 4000)
    assert upgrade.drawn[-1].position == (400, 0, 0)
    assert max(len(line) - len(line.lstrip()) for line in upgrade.text.splitlines()) < 20


def test_a_thousand_levels_stay_within_the_limit_on_depth():
    level = "Separator { " + "Translation { translation 1 0 0 } Cube { } " * 4
    assert len(Upgrade(level * 1000 + "}" * 1000).all("Shape")) == 4000


def test_coordinates_that_many_face_sets_use_are_written_once():
    upgrade = Upgrade(TRIANGLE + TWO_FACES * 300)
    assert (len(upgrade.all("Coordinate")), len(upgrade.drawn)) == (1, 300)


def doubling(times, body):
    pairs = "".join(f"DEF G{level + 1} Group {{ USE G{level} USE G{level} }} " for level in range(times))
    return f"DEF G0 Group {{ {body} }} {pairs}"


def test_doubling_groups_that_leak_stay_shared():
    upgrade = Upgrade(doubling(16, "Cube { } Translation { translation 1 0 0 }") + " DEF Last Sphere { }")
    assert len(upgrade.scene.nodes) < 200


def test_doubling_lights_is_refused():
    with pytest.raises(WorldError, match="copied"):
        Upgrade(doubling(16, "DirectionalLight { }"), Limits(copies=1000))


def test_the_walk_gives_each_shape_once_for_each_state():
    text = f"{VRML1}DEF S Sphere {{ }} USE S Separator {{ DEF M Material {{ }} USE S }} Switch {{ Cube {{ }} }} USE S"
    sink = Sink()
    scene = as_written(Source("test.wrl", text), sink)
    found = [(shape.kind.name, state["Material"]) for shape, state in shapes_with_state(scene, Budget(Limits()))]
    assert found == [("Sphere", INITIAL["Material"]), ("Sphere", scene.names["M"]), ("Cube", INITIAL["Material"])]


def test_a_loaded_world_points_back_into_its_own_text():
    world = load(f"{VRML1}Separator {{\n  DEF Ball Sphere {{ radius 2 }}\n}}")
    assert world.scene.names["Ball"]["geometry"].place("radius").locate().line == 3


@pytest.mark.parametrize(
    ("shape", "state"),
    [
        ("IndexedFaceSet { coordIndex [ %s ] }" % ("0, 1, 2, -1, " * 100), TRIANGLE),
        ("IndexedLineSet { coordIndex [ %s ] }" % ("0, 1, 2, -1, " * 100), TRIANGLE),
        ('AsciiText { string "%s" }' % ("x" * 1000), "FontStyle { size 2 }"),
    ],
    ids=["faces", "lines", "text"],
)
def test_a_long_list_counts_for_each_state_after_the_first(shape, state):
    twice = f"{state} DEF S {shape} USE S {state} USE S "
    assert len(Upgrade(twice, Limits(triangles=100)).drawn) == 3
    with pytest.raises(WorldError, match="upgrading copies"):
        Upgrade(f"{twice} {state} USE S", Limits(triangles=100))
