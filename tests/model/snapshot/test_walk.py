import math

import pytest

from tests.support import codes, load
from vrmltool.common.diagnostics import WorldError
from vrmltool.common.limits import Limits
from vrmltool.language.scene import new_node
from vrmltool.language.schema import VRML97
from vrmltool.model.loading import ReadOptions
from vrmltool.model.snapshot import BoundNodes, CameraRequest, ViewBuilder

BOX = "Shape { geometry Box { } }"


def view_of(world):
    return ViewBuilder(world, CameraRequest(mode="world")).view(BoundNodes(world.scene.names.get("Eye")))


def drawn(text):
    return [draw.shape.name for draw in view_of(load(text)).draws]


def test_measures_count_each_use_in_world_coordinates():
    view = view_of(load(f"DEF B {BOX} Transform {{ translation 5 0 0 scale 1 2 3 children USE B }}"))
    assert view.draws.triangles == 24
    assert view.draws.area == pytest.approx(24 + 2 * (2 * 4 + 4 * 6 + 2 * 6))
    assert view.draws.bounds.ravel() == pytest.approx([-1, -2, -3, 6, 2, 3])


def test_bounds_are_those_of_the_points_and_not_of_turned_boxes():
    line = "Shape { geometry IndexedLineSet { coord Coordinate { point [0 0 0, 1 1 0] } coordIndex [0 1] } }"
    view = view_of(load(f"Transform {{ rotation 0 0 1 {math.pi / 4} children {line} }}"))
    assert view.draws.bounds.ravel() == pytest.approx([0, 0, 0, 0, math.sqrt(2), 0], abs=1e-6)


def test_an_empty_world_has_no_bounds():
    view = view_of(load("Group { }"))
    assert (view.draws.bounds, view.draws.triangles, view.draws.area) == (None, 0, 0)


@pytest.mark.parametrize(("choice", "names"), [(-2, []), (-1, []), (0, ["A"]), (1, ["B"]), (2, [])])
def test_switch(choice, names):
    assert drawn(f"Switch {{ whichChoice {choice} choice [ DEF A {BOX} DEF B {BOX} ] }}") == names


@pytest.mark.parametrize(
    ("scale", "fields", "name"),
    [
        (1, "range 11", "A"),
        (1, "range 10", "B"),
        (1, "range [1 2 3]", "B"),
        (1, "", "A"),
        (2, "range 6", "A"),
        (1, "range 6 center 0 0 5", "A"),
    ],
)
def test_lod_measures_in_its_own_coordinates(scale, fields, name):
    lod = f"LOD {{ {fields} level [ DEF A {BOX} DEF B {BOX} ] }}"
    assert drawn(f"Transform {{ scale {scale} {scale} {scale} children {lod} }}") == [name]


@pytest.mark.parametrize(("axis", "z"), [("0 1 0", (1, 0, 0)), ("0 0 0", (0.6, 0.8, 0)), ("1 0 0", (0, 1, 0))])
def test_a_billboard_turns_its_z_to_the_viewer(axis, z):
    world = load(f"DEF Eye Viewpoint {{ position 3 4 0 }} Billboard {{ axisOfRotation {axis} children {BOX} }}")
    assert view_of(world).draws[0].matrix[:3, 2] == pytest.approx(z)


def test_a_directional_light_keeps_to_its_group_and_a_point_light_does_not():
    view = view_of(
        load(f"""
        Group {{ children [ Group {{ children {BOX} }} DEF Sun DirectionalLight {{ }} DEF Bulb PointLight {{ }} ] }}
        {BOX} Switch {{ choice PointLight {{ }} }} SpotLight {{ on FALSE }}""")
    )
    assert [[light.node.name for light in draw.lights] for draw in view.draws] == [["Sun"], []]
    assert [light.node.name for light in view.lights] == ["Bulb"]


def test_a_cycle_made_after_loading_is_cut_and_reported():
    world = load(f"DEF G Group {{ children DEF B {BOX} }}")
    group, shape = world.scene.names["G"], world.scene.names["B"]
    group.store("children", [shape, group, group])
    assert len(view_of(world).draws) == 1
    assert [place.node for place in ViewBuilder(world).hierarchy.first_placement(shape).path()] == [None, group, shape]
    assert codes(world) == ["recursion"]


@pytest.mark.parametrize(("levels", "copies"), [(4000, 1), (40, 2)])
def test_depth_and_doubling_made_after_loading_are_refused(levels, copies):
    world = load(BOX, ReadOptions(limits=Limits(instances=10_000)))
    for _ in range(levels):
        world.scene.roots = [new_node(VRML97["Group"], {"children": world.scene.roots * copies})]
    with pytest.raises(WorldError, match="past the limit"):
        view_of(world)


def test_a_thousand_levels_are_drawn():
    view = view_of(load("Transform { translation 1 0 0 children " * 1000 + BOX + "}" * 1000))
    assert view.draws.bounds[0, 0] == 999


def test_drawn_triangles_are_limited():
    with pytest.raises(WorldError, match="number of triangles"):
        view_of(load(f"DEF B {BOX} USE B", ReadOptions(limits=Limits(drawn_triangles=23))))


def test_a_shape_carried_out_of_range_is_reported():
    world = load("Transform { scale 1e30 1e30 1e30 children " * 12 + BOX + "}" * 12 + BOX)
    assert len(view_of(world).draws) == 1
    assert codes(world) == ["missing-geometry"]


def test_the_hierarchy_finds_the_first_place_and_follows_changes():
    world = load("""
        DEF T Transform { translation 1 0 0 children DEF P ProximitySensor { } }
        Switch { choice Transform { translation 2 0 0 children USE P } }""")
    hierarchy, names = ViewBuilder(world).hierarchy, world.scene.names

    def first_x():
        return hierarchy.first_placement(names["P"]).matrix[0, 3]

    assert first_x() == 1
    names["T"].store("translation", (5.0, 0.0, 0.0))
    assert first_x() == 5
    names["T"].store("children", [])
    assert first_x() == 2
    del world.scene.roots[1]
    assert hierarchy.first_placement(names["P"]) is None
