"""Bindable stacks, the viewer's place, and the sensors that watch it."""

from math import pi

import pytest
from pytest import approx

from tests.runtime.simulation.support import BOX, Run, stamp
from tests.support import codes, write_world
from vrmltool.common.diagnostics import CallError
from vrmltool.runtime.simulation import Click, Send, Waypoint

VIEWS = """DEF A Viewpoint { position 1 0 0 } DEF B Viewpoint { position 2 0 0 description "The Hall" }
DEF Stay Viewpoint { position 3 0 0 jump FALSE }"""


def place(run, time=None):
    run.advance(run.time if time is None else time)
    return approx(tuple(run.camera().position), abs=1e-9)


@pytest.mark.parametrize("kind", ["Viewpoint", "Background", "Fog", "NavigationInfo"])
def test_the_stack(kind):
    steps = [("B", True), ("B", True), ("C", True), ("B", False), ("B", False), ("C", False), ("A", False)]
    sends = [Send(time, f"{name}.set_bind", str(value)) for time, (name, value) in enumerate(steps, 1)]
    run = Run(" ".join(f"DEF {name} {kind} {{ }}" for name in "ABC"), *sends)
    assert run.sent("A.isBound", until=9) == [(0, True), (1, False), (6, True), (7, False)]
    assert run.sent("B.isBound") == [(1, True), (3, False)]
    assert run.sent("C.isBound") == [(3, True), (6, False)]
    assert not any(run.bound)
    if kind == "Viewpoint":
        assert run.sent("B.bindTime") == [(1, stamp(1)), (3, stamp(3))]


def test_the_first_is_bound_if_it_is_in_an_instance_but_not_in_an_inline(tmp_path):
    write_world(tmp_path / "in.wrl", "Viewpoint { position 9 9 9 }")
    text = """PROTO Hidden [ ] { Group { } Viewpoint { position 8 8 8 } }
        PROTO Eye [ ] { Transform { translation 0 1 0 children Viewpoint { } } }
        Inline { url "in.wrl" } Hidden { } Eye { } Viewpoint { position 7 7 7 }"""
    assert place(Run(write_world(tmp_path / "w.wrl", text))) == (0, 1, 10)


@pytest.mark.parametrize("name", ["B", "The Hall", "the hall", "2"])
def test_choosing_the_first_viewpoint(name):
    run = Run(VIEWS, viewpoint=name)
    assert (place(run), run.sent("A.isBound"), run.sent("B.isBound")) == ((2, 0, 0), [], [(0, True)])


def test_a_wrong_viewpoint_lists_the_right_ones():
    with pytest.raises(CallError, match="the viewpoints are: A, B, Stay"):
        Run(VIEWS, viewpoint="4")


def test_without_jump_the_view_stays_and_then_follows_the_new_viewpoint():
    run = Run(VIEWS, Send(1, "Stay.set_bind", "TRUE"), Send(2, "Stay.position", "3 5 0"))
    assert (place(run, 1), place(run, 2)) == ((1, 0, 0), (1, 5, 0))


def test_a_pop_goes_back_to_where_the_viewer_had_walked():
    run = Run(VIEWS, Waypoint(1, (0, 0, 7)), Send(2, "B.set_bind", "TRUE"), Send(3, "B.set_bind", "FALSE"))
    assert [place(run, time) for time in (1, 2, 3)] == [(0, 0, 7), (2, 0, 0), (0, 0, 7)]


def test_an_anchor_binds_a_viewpoint_and_always_jumps():
    anchors = f'DEF In Anchor {{ url "#Stay" children {BOX} }} DEF Out Anchor {{ url "next.wrl" children {BOX} }}'
    run = Run(VIEWS + anchors, Click(1, "In"), Click(2, "Out"))
    assert (place(run, 2), run.sent("Out.loadURL"), codes(run.world)) == ((3, 0, 0), [(2, ("next.wrl",))], [])


RIDE = """DEF Car Transform { children Viewpoint { position 0 0 0 } }
DEF T TimeSensor { cycleInterval 10 loop TRUE } DEF I PositionInterpolator { key [ 0 1 ] keyValue [ 0 0 0, 10 0 0 ] }
ROUTE T.fraction_changed TO I.set_fraction  ROUTE I.value_changed TO Car.translation
"""


def test_an_animated_transform_carries_the_viewer_through_a_sensor():
    run = Run(RIDE + "DEF P ProximitySensor { center 5 0 0 size 2 2 2 }", listening=False)
    assert (place(run, 4.504), run.value("P.position_changed")) == ((4.504, 0, 0), approx((4.504, 0, 0)))
    run.advance(9)
    assert (run.value("P.enterTime"), run.value("P.exitTime")) == (stamp(4), stamp(6 + 1 / 60))


def test_a_ride_that_unbinds_without_a_jump_leaves_the_viewer_at_its_very_end():
    text = RIDE.replace("loop TRUE", "").replace("Viewpoint {", "DEF V Viewpoint { jump FALSE")
    assert place(Run(text + "ROUTE T.isActive TO V.set_bind", Send(0, "T.startTime", "now")), 11) == (10, 0, 0)


def test_a_proximity_sensor_fires_at_load_in_its_own_coordinates():
    run = Run("""Transform { translation 0 0 4 rotation 0 1 0 1.5707963268 scale 2 2 2
        children DEF P ProximitySensor { size 7 7 7 } }
        DEF Far ProximitySensor { size 7 7 7 } DEF Flat ProximitySensor { size 99 0 99 }
        DEF Off ProximitySensor { size 99 99 99 enabled FALSE }""")
    assert run.order("P") == ["isActive", "enterTime", "position_changed", "orientation_changed"]
    assert run.value("P.position_changed") == approx((-3, 0, 0), abs=1e-9)
    assert run.value("P.orientation_changed") == approx((0, -1, 0, pi / 2))
    assert run.order("Far") == run.order("Flat") == run.order("Off") == []


def test_a_path_crosses_a_thin_box_at_the_exact_time():
    run = Run(
        "DEF P ProximitySensor { center 0 0 -0.5 size 1 1 0.1 }", Waypoint(1, (0, 0, 50)), Waypoint(2, (0, 0, -50))
    )
    assert run.sent("P.isActive", until=3) == [(approx(1.5045, abs=2e-6), True), (approx(1.5055, abs=2e-6), False)]


def test_a_jump_leaves_and_enters_with_the_timestamp_of_the_bind():
    sensors = "".join(f"DEF P{x} ProximitySensor {{ center {x} 0 0 size 0.2 1 1 }}" for x in (1, 1.5, 2))
    run = Run(VIEWS + sensors.replace("P1.5", "Between"), Send(1, "B.set_bind", "TRUE"))
    assert run.at(1, "P1.exitTime") == run.value("P2.enterTime") == run.value("B.bindTime")
    assert run.order("Between") == []


def test_a_sensor_that_is_removed_sends_its_final_events():
    run = Run("DEF G Group { children DEF P ProximitySensor { size 99 99 99 } }", Send(1, "G.removeChildren", "P"))
    assert run.sent("P.isActive", until=2) == [(0, True), (1, False)]


def test_two_sensors_that_throw_the_viewer_back_and_forth_do_not_hang():
    run = Run(
        VIEWS
        + """DEF P ProximitySensor { center 1 0 0 size 0.5 1 1 } DEF Q ProximitySensor { center 2 0 0 size 0.5 1 1 }
        ROUTE P.isActive TO B.set_bind"""
    )
    assert len(run.sent("Q.isActive", until=0.05)) > 4


def test_visibility_follows_where_the_viewer_looks():
    turns = Waypoint(1, (0, 0, 10), look_at=(0, 0, 20)), Waypoint(1.001, (0, 0, 10), look_at=(0, 0, 0))
    run = Run("NavigationInfo { visibilityLimit 50 } DEF V VisibilitySensor { size 1 1 1 }", *turns)
    assert run.sent("V.isActive", until=2) == [(0, True), (1, False), (1.001, True)]
    run.perform(Waypoint(2, (0, 0, 51)))
    assert run.value("V.exitTime") == stamp(2)


@pytest.mark.parametrize(
    ("inner", "times"),
    [
        (f"children {BOX}", [8.75]),
        (f"children {BOX} collide FALSE", []),
        ("proxy Shape { geometry Box { size 8 8 8 } } children " + BOX, [5.75]),
    ],
)
def test_collision_on_a_path(inner, times):
    text = f"DEF Outer Collision {{ children DEF C Collision {{ {inner} }} }}"
    run = Run(text, Waypoint(0, (0, 0, 10)), Waypoint(9, (0, 0, 1)))
    if "proxy" in inner:
        run.advance(6)
    else:
        run.advance(10)
    assert [time for time, _ in run.sent("C.collideTime")] == approx(times, abs=0.02)
    assert run.sent("Outer.collideTime") == run.sent("C.collideTime")


def test_the_path_chooses_the_level_and_turns_billboards():
    text = f"Billboard {{ children LOD {{ range 15 level [ Shape {{ geometry Box {{ size 4 2 1 }} }} {BOX} ] }} }}"
    run = Run(text, Waypoint(0, (10, 0, 0)), Waypoint(1, (20, 0, 0)))
    assert run.view().draws.bounds[1] == approx([0.5, 1, 2])
    run.advance(0.6)
    assert run.view().draws.bounds[1] == approx([1, 1, 1])


def test_a_sensor_in_many_places_is_the_union_of_them():
    """Each level adds a copy 2**level further along X, so the boxes stand at every whole number below 4,096."""
    text = "DEF G0 Group { children [ DEF Near ProximitySensor { size 0.5 1 1 } DEF Touch TouchSensor { } ] }"
    for level in range(12):
        copies = f"USE G{level} Transform {{ translation {2**level} 0 0 children USE G{level} }}"
        text += f" DEF G{level + 1} Group {{ children [ {copies} ] }}"
    run = Run(text, Waypoint(0, (4093.5, 0, 0)), Waypoint(3, (4096.5, 0, 0)), step=1)
    assert [time for time, _ in run.sent("Near.enterTime", 3)] == approx([0.25, 1.25], abs=1e-4)
    assert [node.name for node in run.clickable()] == ["Touch"]


@pytest.mark.parametrize(("z", "active"), [(0, True), (20, False)])
def test_a_visibility_sensor_of_size_0_watches_a_point(z, active):
    assert Run(f"DEF V VisibilitySensor {{ center 0 0 {z} }}").at(0, "V.isActive") is active
