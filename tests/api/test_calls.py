"""What a new user tries first, rightly or wrongly."""

import numpy as np
import pytest

import vrmltool
from tests.support import SAMPLES, VRML97, write_world
from vrmltool import CallError, Drag, Send, Waypoint, World
from vrmltool.nodes import Appearance, Box, Coordinate, Material, PlaneSensor, PointSet, Shape, TimeSensor, Transform


def box():
    return World(Transform("T", children=[Shape(geometry=Box()), PlaneSensor("Slide")]))


def test_a_path_is_run_with_the_options_for_reading(tmp_path):
    write_world(tmp_path / "part.wrl", "DEF Part Transform { translation 1 2 3 }")
    path = write_world(tmp_path / "inner/world.wrl", 'Inline { url "http://site.invalid/part.wrl" }')
    with vrmltool.simulate(path, url_map={"http://site.invalid/": tmp_path}) as simulation:
        assert simulation.value("Part.translation") == (1, 2, 3)
    with pytest.raises(TypeError, match="give it to load"):
        vrmltool.simulate(box(), root=tmp_path)


def test_inputs_take_python_values():
    inputs = [Send(1, "T.scale", (2, 2, 2)), Drag(2, "Slide", move=np.array([1, 2])), vrmltool.Click(3, [320, 240])]
    with vrmltool.simulate(box(), inputs=inputs) as simulation:
        simulation.advance(3)
        assert (simulation.value("T.scale"), simulation.value("Slide.offset")) == ((2, 2, 2), (1, 2, 0))
    with pytest.raises(CallError, match="closed"):
        simulation.advance(4)


def test_a_background_may_be_three_numbers():
    assert vrmltool.render(World(), size=(4, 4), background=(1, 0.2, 0)).getpixel((0, 0))[:3] == (255, 51, 0)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: vrmltool.simulate(box(), camera="best"), CallError, "'fit'"),
        (lambda: vrmltool.simulate(box(), size="64x64"), CallError, "width, height"),
        (lambda: vrmltool.simulate(box(), fsp=3), TypeError, "the options are"),
        (lambda: vrmltool.simulate(Shape()), TypeError, "World"),
        (lambda: Waypoint(1, (1, 2)), CallError, "position must be 3"),
        (lambda: Drag(1, "Slide"), CallError, "one of to, move and turn"),
        (lambda: Transform().translate(1), TypeError, "3 numbers"),
    ],
)
def test_a_wrong_call_says_what_is_right(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize("stray", [5, None, Box()])
def test_what_is_put_into_a_list_in_place_is_checked(stray):
    world = box()
    world["T"].children.append(stray)
    with pytest.raises(TypeError, match="children"):
        world.dumps()


def test_a_number_spoilt_in_place_is_not_saved():
    points = Coordinate(point=[(0, 0, 0)])
    world = World(Shape(geometry=PointSet(coord=points)))
    points.point[0, 0] = np.nan
    with pytest.raises(ValueError, match="finite"):
        world.dumps()


def test_worlds_are_joined_with_their_routes_and_routes_can_be_removed():
    world = vrmltool.load(SAMPLES / "toggle.wrl")
    world.add(vrmltool.load(SAMPLES / "door.wrl"))
    with vrmltool.simulate(vrmltool.loads(world.dumps())) as simulation:
        simulation.click("Handle")
        simulation.advance(2)
        assert simulation.value("Door.rotation")[3] == pytest.approx(1.7)
    world.routes.clear()
    assert "\nROUTE " not in world.dumps()


def test_a_running_script_sees_its_fields_changed():
    code = "function go() { n++; out = n + list[0]; }"
    interface = "field SFInt32 n 0 field MFInt32 list 0 eventIn SFBool go eventOut SFInt32 out"
    world = vrmltool.loads(f'{VRML97}DEF S Script {{ {interface} url "javascript: {code}" }}')
    with vrmltool.simulate(world) as simulation:
        simulation.send("S", "go", True)
        world["S"].n += 10
        world["S"].list[0] = 100
        simulation.send("S", "go", True)
        assert simulation.value("S.out") == 112


def test_a_helper_leaves_alone_the_shapes_that_a_program_has_given_the_same_look():
    material = Material()
    first, second = (Shape(appearance=Appearance(material=material)) for _ in range(2))
    third = Shape(appearance=second.appearance)
    first.set_color((1, 0, 0))
    third.set_color((0, 0, 1))
    assert [shape.get_color() for shape in (first, second, third)] == [(1, 0, 0), (0.8, 0.8, 0.8), (0, 0, 1)]
    own = Material()
    Shape(appearance=Appearance(material=own)).set_color((0, 1, 0))
    assert own.diffuseColor == (0, 1, 0)


def test_each_copy_has_the_limits_to_itself():
    code = "for (i = 0; i < 30; i++) Browser.createVrmlFromString('Group { }');"
    world = vrmltool.loads(f'{VRML97}Script {{ url "javascript: {code}" }}', limits=vrmltool.Limits(copies=500))
    for _ in range(2):
        vrmltool.simulate(world.copy()).close()
    assert world.diagnostics == []


def test_the_timestamp_starts_a_timer():
    with vrmltool.simulate(World(TimeSensor("Clock", cycleInterval=2))) as simulation:
        simulation.advance(1)
        simulation.send("Clock", "startTime", simulation.timestamp)
        simulation.advance(1.5)
        assert simulation.value("Clock.fraction_changed") == 0.25


def test_a_file_with_misplaced_nodes_is_loaded_and_saved():
    with pytest.warns(vrmltool.LossWarning) as warned:
        world = vrmltool.loads(VRML97 + "AudioClip { } Group { children Box { } }")
    assert {warning.filename for warning in warned} == {__file__}
    assert [word in world.copy().dumps() for word in ("AudioClip", "Box")] == [True, True]
