from math import asin, atan, pi, tan

import pytest
from pytest import approx

from tests.runtime.simulation.support import BOX, Run, stamp
from tests.support import codes
from vrmltool.common.diagnostics import CallError
from vrmltool.common.maths import rotation_matrix
from vrmltool.runtime.simulation import Click, Drag, Hover, Send

SIZE = (101, 101)
MIDDLE = (50, 50)
PIXEL = 2 * tan(0.785398 / 2) / 101  # its width at a distance of 1


def touching(text, *inputs):
    return Run(text, *inputs, size=SIZE, camera="world")


def at(x, nodes):
    return f"Transform {{ translation {x} 0 0 children [ {nodes} ] }}"


TWO = (
    at(0, f"DEF S TouchSensor {{ }} DEF Left {BOX}")
    + at(3, f"DEF R TouchSensor {{ }} {BOX}")
    + f"DEF Bare {at(-3, BOX)}"
)


@pytest.mark.parametrize("target", ["S", "Left", "TouchSensor#1", MIDDLE])
def test_a_click_is_hover_press_and_release(target):
    run = touching(TWO, Click(1, target))
    run.advance(1)
    hits = ["hitPoint_changed", "hitNormal_changed", "hitTexCoord_changed"]
    assert run.order("S") == ["isOver", *hits, "isActive", "isActive", "touchTime"]
    assert [event.value for event in run.events] == [
        *(True, approx((0, 0, 1)), approx((0, 0, 1)), approx((0.5, 0.5))),
        *(True, False, stamp(1)),
    ]
    over, press, release = sorted({event.timestamp for event in run.events})
    assert (press - over, release - press) == approx((1e-6, 1e-6), abs=2e-7)


def test_hits_are_in_the_sensors_coordinates():
    run = touching(f"Transform {{ rotation 0 1 0 {pi / 2} scale 2 2 2 children [ DEF S TouchSensor {{ }} {BOX} ] }}")
    run.click((60, 50))
    assert run.value("S.hitPoint_changed") == approx((-1, 0, 10 * PIXEL * 8 / 2))
    assert run.value("S.hitNormal_changed") == approx((-1, 0, 0))


def test_the_pointer_stays_until_it_is_moved():
    run = touching(TWO, Click(1, "S"), Click(2, "S"), Hover(3, "R"), Hover(4, None))
    assert run.sent("S.isOver", until=5) == [(1, True), (3, False)]
    assert (run.sent("R.isOver"), len(run.sent("S.touchTime")), run.sent("R.isActive")) == (
        [(3, True), (4, False)],
        2,
        [],
    )


def test_the_lowest_enabled_sensors_get_the_click():
    text = f"""DEF Top TouchSensor {{ }} DEF A Anchor {{ url "x.wrl" children [ DEF Beside TouchSensor {{ }}
        Group {{ children [ DEF Low TouchSensor {{ }} DEF Tied PlaneSensor {{ }} {BOX} ] }} ] }}"""
    off = Send(2, "Low.enabled", "FALSE"), Send(2, "Tied.enabled", "FALSE")
    run = touching(text, Click(1, MIDDLE), *off, Click(3, MIDDLE))
    run.advance(4)
    pressed = [(event.time, event.node.name) for event in run.events if event.name == "isActive" and event.value]
    assert pressed == [(1, "Low"), (1, "Tied"), (3, "Beside")]
    assert run.sent("A.loadURL") == [(3, ("x.wrl",))]


def test_a_shape_in_front_hides_a_sensor_from_a_pixel_but_not_from_its_name():
    run = touching(TWO + f"Transform {{ translation 0 0 4 children {BOX} }}", Click(1, MIDDLE), Click(2, "S"))
    assert (run.sent("S.touchTime", until=3), codes(run.world)) == ([(2, stamp(2))], ["idle-input"])


def test_a_disabled_sensor_sends_nothing_and_that_is_said():
    run = touching(f"DEF S TouchSensor {{ enabled FALSE }} {BOX}", Click(0, "S"))
    assert (run.events, codes(run.world)) == ([], ["idle-input"])


def test_an_instance_is_clicked_by_its_name():
    proto = (
        f"PROTO Button [ eventOut SFTime hit ] {{ Group {{ children [ TouchSensor {{ touchTime IS hit }} {BOX} ] }} }}"
    )
    run = touching(proto + "DEF A Button { } DEF B Button { }", Click(0, "B"))
    assert (run.sent("A.hit"), run.sent("B.hit")) == ([], [(0, stamp(0))])


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("s", "no node is named 's'\ndid you mean 'S'.\nwhat can be clicked: S, R"),
        ("Bare", "no sensor watches 'Bare'\nwhat can be clicked: S, R"),
        ((101, 0), "outside the picture of 101x101"),
    ],
)
def test_a_wrong_target_is_refused_before_the_run(target, message):
    with pytest.raises(CallError, match=message):
        touching(TWO, Click(5, target))


def test_dragging_off_a_touch_sensor_is_no_touch_and_wakes_no_other():
    run = touching(TWO, Drag(0, "S", duration=1, to=(90, 50)))
    assert run.sent("S.isActive", until=2) == [(0, True), (1, False)]
    assert ([value for _, value in run.sent("S.isOver")], run.sent("S.touchTime"), run.order("R")) == (
        [True, False],
        [],
        [],
    )


def dragged(sensor, *drags, shape=BOX, frame=""):
    run = touching(f"Transform {{ {frame} children [ DEF D {sensor} {shape} ] }}", *drags)
    run.advance(9)
    return run


def test_a_plane_sensor_clamps_and_keeps_its_offset():
    sensor = "PlaneSensor { minPosition 0 0 maxPosition 3 -1 }"
    run = dragged(sensor, Drag(0, "D", duration=1, move=(2, -1)), Drag(2, "D", move=(2, -1)))
    moves = dict(run.sent("D.translation_changed"))
    assert (len(moves), moves[0.5], moves[1], moves[2]) == (61, (1, -0.5, 0), (2, -1, 0), (3, -2, 0))
    assert run.sent("D.offset_changed") == [(1, (2, -1, 0)), (2, (3, -2, 0))]
    assert run.value("D.trackPoint_changed") == approx((2, -1, 1))


def test_without_auto_offset_each_drag_starts_afresh():
    run = dragged("PlaneSensor { autoOffset FALSE offset 1 0 0 }", *[Drag(time, "D", move=(2, 0)) for time in (0, 1)])
    assert (run.value("D.translation_changed"), run.value("D.offset")) == ((3, 0, 0), (1, 0, 0))


@pytest.mark.parametrize("target", ["D", MIDDLE])
def test_a_drag_in_pixels_follows_the_plane_as_it_was_at_the_press(target):
    text = f"""DEF X Transform {{ children [ DEF D PlaneSensor {{ }} {BOX} ] }}
        ROUTE D.translation_changed TO X.translation"""
    run = touching(text, Drag(0, target, duration=1, to=(70, 40)))
    assert run.at(2, "X.translation") == approx((20 * PIXEL * 9, 10 * PIXEL * 9, 0))


def test_a_cylinder_sensor_turns_past_a_half_turn_and_clamps():
    run = dragged("CylinderSensor { maxAngle 6 }", Drag(0, "D", duration=1, turn=4.0), Drag(2, "D", turn=4.0))
    assert (run.sent("D.offset_changed"), run.value("D.rotation_changed")) == ([(1, 4), (2, 6)], (0, 1, 0, 6))


@pytest.mark.parametrize("sensor", ["CylinderSensor", "SphereSensor"])
def test_a_drag_in_pixels_turns_the_side_that_was_hit(sensor):
    bearing = atan(8 * PIXEL)
    expected = asin(10 * tan(bearing) / (1 + tan(bearing) ** 2) ** 0.5) - bearing  # the law of sines, with radius 1
    run = dragged(sensor + " { }", Drag(0, MIDDLE, to=(58, 50)))
    assert run.value("D.rotation_changed") == approx((0, 1, 0, expected))


def test_seen_along_its_axis_a_cylinder_sensor_is_a_disk():
    run = dragged("CylinderSensor { }", Drag(0, (60, 50), to=(50, 40)), frame=f"rotation 1 0 0 {pi / 2}")
    assert run.value("D.rotation_changed") == approx((0, 1, 0, pi / 2))


def test_a_sphere_sensor_adds_its_turn_to_its_offset():
    run = dragged("SphereSensor { offset 0 1 0 1 }", Drag(0, "D", turn=(1, 0, 0, 0.5)))
    assert rotation_matrix(run.value("D.offset")) == approx(
        rotation_matrix((1, 0, 0, 0.5)) @ rotation_matrix((0, 1, 0, 1))
    )


def test_disabling_a_sensor_ends_its_drag():
    run = dragged("PlaneSensor { }", Drag(0, "D", duration=2, move=(2, 0)), Send(1.01, "D.enabled", "FALSE"))
    assert (run.sent("D.isActive"), run.value("D.translation_changed")) == ([(0, True), (1.01, False)], (1, 0, 0))


def test_a_drag_of_the_wrong_kind_is_refused():
    with pytest.raises(CallError, match="does not suit its sensor: PlaneSensor"):
        dragged("PlaneSensor { }", Drag(0, "D", turn=1.0))


def test_a_sensor_in_a_flat_coordinate_system_sends_only_finite_numbers():
    run = dragged("SphereSensor { }", Drag(0, "D", to=(0, 0)), Drag(1, MIDDLE, to=(9, 9)), frame="scale 1 1 0")
    assert all(abs(part) < 1e9 for event in run.events if isinstance(event.value, tuple) for part in event.value)
    assert run.sent("D.isActive")[:2] == [(0, True), (0, False)]
