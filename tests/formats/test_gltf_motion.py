from math import cos, pi, sin

import numpy as np
import pytest

from tests.formats.gltf_reader import Glb
from tests.support import load
from vrmltool.common.diagnostics import WorldError
from vrmltool.common.limits import Limits
from vrmltool.files.options import ReadOptions
from vrmltool.runtime.simulation import Click, RunOptions, Send
from vrmltool.tools.export.exporter import exported

BOX = "Shape { geometry Box {} }"
TRIANGLE = "coord DEF T Coordinate { point [0 0 0, 1 0 0, 0 1 0] } coordIndex [0 1 2]"


def driven(kind, values, field, timer="loop TRUE"):
    """A timer of two seconds that drives a field of the node T."""
    keys = np.linspace(0, 1, len(values)).tolist()
    return f"""DEF Clock TimeSensor {{ cycleInterval 2 {timer} }}
        DEF Path {kind}Interpolator {{ key {keys} keyValue [{", ".join(values)}] }}
        ROUTE Clock.fraction_changed TO Path.set_fraction ROUTE Path.value_changed TO T.{field}"""


def baked(world, *inputs, start=0, fps=4):
    """From `start` until time 2."""
    times = tuple(np.arange(start * fps, 2 * fps) / fps)
    return Glb(exported(load(world) if isinstance(world, str) else world, "glb", RunOptions(times, fps, inputs=inputs)))


def paths(file):
    return [channel["target"]["path"] for channel in file["animations"][0]["channels"]]


def test_a_slide_runs_from_the_start_to_the_stop_of_the_span():
    file = baked(
        f"DEF T Transform {{ children {BOX} }}" + driven("Position", ["0 0 0", "8 0 0"], "translation"), start=1
    )
    assert paths(file) == ["translation"]
    assert [file.measures(time)[1][0] for time in (None, 0, 0.6, 1)] == pytest.approx([3, 3, 5.4, 7])


def test_a_turn_about_a_center_keeps_its_arc_between_keys():
    turns = [f"0 0 1 {angle}" for angle in np.linspace(0, 2 * pi, 5)]
    world = "DEF T Transform { center 3 0 0 children DEF Tip Transform {} }" + driven("Orientation", turns, "rotation")
    file = baked(world, fps=2)
    for time in (0.25, 1, 1.25, 1.75):
        (matrix,) = (matrix for node, matrix in file.placed(time) if node.get("name") == "Tip")
        assert matrix[:2, 3] == pytest.approx((3 - 3 * cos(pi * time), -3 * sin(pi * time)), abs=1e-5)


def test_a_growing_shear():
    world = f"DEF T Transform {{ scaleOrientation 0 0 1 {pi / 4} children {BOX} }}"
    file = baked(world + driven("Position", ["1 1 1", "5 1 1"], "scale"))
    assert file.measures(1)[1] == pytest.approx([-3, -3, -1, 3, 3, 1])


def test_a_small_motion_far_away():
    world = f"DEF T Transform {{ children {BOX} }}" + driven("Position", ["5e6 0 0", "5000000.02 0 0"], "translation")
    assert baked(world).measures(1)[1][0] == pytest.approx(5e6 - 0.99, abs=1e-6)


def test_motion_waits_for_a_click():
    world = f"DEF T Transform {{ children [ DEF Touch TouchSensor {{}} {BOX} ] }}"
    world += driven("Position", ["0 0 0", "8 0 0"], "translation", "") + " ROUTE Touch.touchTime TO Clock.startTime"
    assert not baked(world)["animations"]
    file = baked(world, Click(1, "Touch"))
    assert [file.measures(time)[1][0] for time in (0.5, 1, 1.5)] == pytest.approx([-1, -1, 1], abs=1e-4)


@pytest.mark.parametrize("crease_angle", [0, 1])
def test_moving_coordinates_need_a_morph_target_only_where_they_change_course(crease_angle):
    shapes = ["0 0 0, 1 0 0, 0 1 0", "0 0 0, 3 0 0, 0 1 0", "0 0 0, 3 0 0, 0 0 5"]
    geometry = f"IndexedFaceSet {{ {TRIANGLE} creaseAngle {crease_angle} }}"
    world = f"Shape {{ appearance Appearance {{ material Material {{}} }} geometry {geometry} }}"
    file = baked(world + driven("Coordinate", shapes, "point"), fps=30)
    targets = file["meshes"][0]["primitives"][0]["targets"]
    assert (paths(file), len(targets)) == (["weights"], 2)
    assert [file.measures(time)[0] for time in (0, 0.5, 1, 2)] == pytest.approx([0.5, 1, 1.5, 7.5])
    np.testing.assert_allclose(file.attribute("NORMAL") + file.array(targets[1]["NORMAL"]), [(0, -1, 0)] * 3)


def test_a_switch_shows_each_choice_in_its_time():
    world = f"DEF S Switch {{ whichChoice 0 choice [ {BOX} Shape {{ geometry Box {{ size 1 1 1 }} }} ] }}"
    file = baked(
        world, Send(0.5, "S.whichChoice", "1"), Send(1, "S.whichChoice", "-1"), Send(1.5, "S.whichChoice", "0")
    )
    assert [file.measures(time)[0] for time in (None, 0.4, 0.5, 0.9, 1, 1.5, 2)] == [24, 24, 6, 6, 0, 24, 24]


def test_a_shape_with_new_triangles_is_swapped():
    file = baked('Shape { geometry DEF T Text { string "l" } }', Send(1, "T.string", '"ll"'))
    assert file.measures(1)[0] == pytest.approx(2 * file.measures(0.9)[0])


def test_a_viewpoint_moves():
    file = baked(f"DEF T Viewpoint {{}} {BOX}" + driven("Position", ["0 0 9", "0 4 9"], "position"))
    assert [matrix[1, 3] for node, matrix in file.placed(1) if "camera" in node] == [2]


def test_a_change_of_colour_is_reported():
    shape = "Shape { appearance Appearance { material DEF T Material {} } geometry Box {} }"
    world = load(shape + driven("Color", ["1 0 0", "0 0 1"], "diffuseColor"))
    assert baked(world)["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0, 0, 1]
    assert ["colours" in each.message for each in world.sink.diagnostics] == [True]


def test_too_many_keys_are_refused():
    text = f"DEF T Transform {{ children {BOX} }}" + driven("Position", ["0 0 0", "8 0 0"], "translation")
    with pytest.raises(WorldError, match="keys of animation"):
        baked(load(text, ReadOptions(limits=Limits(instances=20))), fps=30)
