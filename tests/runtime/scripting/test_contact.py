"""blaxxun Contact's additions: the shared cases, and what only a simulation can show of them."""

import pytest

from tests.runtime.scripting.contact_cases import CASES, SECONDS, SIZE
from tests.runtime.scripting.support import initializing, run, script
from tests.support import load
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions, Visitor, Waypoint
from vrmltool.runtime.simulation.events.listening import RoomEvent

FOLLOWING = script(
    "function initialize() { Browser.addRoute(Browser, 'viewpointPosition', t, 'translation'); }",
    "field SFNode t DEF T Transform { }",
)


def vrmlscript(code, interface="", before=""):
    return run(before + script(f"function initialize() {{ {code} }}", interface).replace("javascript:", "vrmlscript:"))


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    text, lines = CASES[name]
    ran = run(text.removeprefix("#VRML V2.0 utf8\n"), SECONDS, size=SIZE)
    assert ran.printed == lines
    assert set(ran.codes) <= {"unassigned-variable"}


def test_an_unknown_property_is_reported_where_it_is_used_and_is_undefined():
    ran = initializing("print(1);\n  print(Browser.viewpointPositon);")
    (fault,) = ran.diagnostics
    assert (fault.code, fault.location.line, fault.location.column) == ("unknown-browser-property", 4, 17)
    assert "'viewpointPosition'" in fault.hint
    assert ran.printed == ["1", "undefined"]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("Browser.colour = 1;", ["the Browser has no property 'colour'"]),
        ("Browser.fly(new SFVec3f());", ["TypeError: 'Browser.fly' is not a function"]),
        ("if (typeof Browser.fly == 'function' || 'fly' in Browser) Browser.fly();", []),
        ("if (never) print(never);", ["'never' is read before it has a value"]),
        ("if (typeof never == 'undefined') never = 1; print(never);", []),
        ("never(1);", ["TypeError: 'never' is not a function"]),
    ],
)
def test_one_missing_name_gives_one_diagnostic_and_a_test_for_it_none(code, said):
    assert [diagnostic.message for diagnostic in vrmlscript(code).diagnostics] == said


def test_ecmascript_forgives_neither_an_unassigned_variable_nor_an_assignment_to_a_plain_field():
    for code in ("Browser.getName(); if (never) print(1);", "box.size = new SFVec3f(1, 1, 1);"):
        assert initializing(code, "field SFNode box Box { }").codes == ["script-error"]


@pytest.mark.parametrize("sign", ["Browser.getCap(2);", "x = Browser.viewpointPosition;", "x = 'blaxxunCC3D';"])
def test_ecmascript_that_was_written_for_contact_is_forgiven_too(sign):
    ran = initializing(f"{sign} if (!never) print('went on');")
    assert (ran.printed, ran.codes) == (["went on"], ["unassigned-variable"])


def test_a_plain_field_that_vrmlscript_assigns_changes_the_picture():
    ran = vrmlscript("b.size = new SFVec3f(2, 4, 6);", "field SFNode b USE B", "Shape { geometry DEF B Box { } }")
    assert ran.simulation.view().draws.bounds[1].tolist() == [1, 2, 3]


def test_a_route_from_the_browser_follows_a_walking_viewer_and_a_moving_viewpoint():
    walk = Waypoint(0, (0, 0, 0)), Waypoint(2, (8, 0, 0))
    assert run(FOLLOWING, 0.505, inputs=walk)["T.translation"] == pytest.approx((2.02, 0, 0))
    ride = """DEF Car Transform { children Viewpoint { position 0 1 0 } }  DEF Clock TimeSensor { loop TRUE }
        DEF Road PositionInterpolator { key [0 1] keyValue [0 0 0, 10 0 0] }
        ROUTE Clock.fraction_changed TO Road.set_fraction  ROUTE Road.value_changed TO Car.translation """
    ran = run(ride + FOLLOWING, 0.5)
    assert ran["T.translation"] == pytest.approx((5, 1, 0))
    assert len(ran.sent("viewpointPosition_changed")) == 31


def test_time_changed_ticks_in_a_world_with_no_timer():
    code = """function initialize() { Browser.addRoute(Browser, 'time_changed', Browser.getScript(), 'tick'); }
        function tick() { ticks++; }"""
    assert run(script(code, "eventIn SFTime tick field SFInt32 ticks 0"), 1, step=0.1)["S.ticks"] == 11


def test_the_visitor_names_the_avatar_and_hears_every_gesture():
    code = "function tick() { greeting = Browser.myAvatarName; Browser.set_myAvatarGesture = 2; }"
    text = script(code, "eventIn SFTime tick eventOut SFString greeting")
    text += "DEF C TimeSensor { loop TRUE } ROUTE C.cycleTime TO S.tick"
    heard = []
    with simulate(load(text), RunOptions(visitors=(Visitor("ann"),)), heard.append) as world:
        assert world.value("S.greeting") == "ann"
        world.advance(1.5)
    assert [event.value for event in heard if isinstance(event, RoomEvent) and event.kind == "gesture"] == [2, 2]


def test_a_setting_holds_in_the_picture_until_another_navigation_info_is_bound():
    code = "function initialize() { Browser.setHeadlight(false); Browser.setVisibilityLimit(9); }"
    with simulate(load("NavigationInfo { speed 2 } DEF Next NavigationInfo { }" + script(code))) as simulation:
        assert simulation.view().navigation == (False, 9, 0.25, 2)
        simulation.send("Next", "set_bind", True)
        assert simulation.view().navigation == (True, 0, 0.25, 1)


@pytest.mark.parametrize(("detects", "collisions"), [("true", 1), ("false", 0)])
def test_collision_detection_can_be_turned_off(detects, collisions):
    wall = "Collision { children Shape { geometry Box { } } }"
    walk = Waypoint(0, (0, 0, 5)), Waypoint(1, (0, 0, 0.9))
    code = f"function initialize() {{ Browser.setCollisionDetection({detects}); }}"
    assert len(run(wall + script(code), 1, inputs=walk).sent("collideTime")) == collisions


def test_nodes_added_to_the_root_are_drawn():
    ran = initializing("Browser.getWorld().addChildren = Browser.createVrmlFromString('Shape { geometry Box { } }');")
    assert len(ran.simulation.view().draws) == 1


def test_ray_hits_that_are_dropped_do_not_count_against_the_limit():
    code = "function tick() { z = Browser.computeRayHit(new SFVec3f(0, 0, 5), new SFVec3f(0, 0, -5)).hitPoint.z; }"
    text = "Shape { geometry Box { } } DEF C TimeSensor { loop TRUE }" + script(
        code, "eventIn SFTime tick field SFFloat z 0"
    )
    ran = run(text + "ROUTE C.time TO S.tick", 2, limits={"copies": 50})
    assert (ran["S.z"], ran.codes) == (1, [])


def test_a_copy_of_an_instance_has_a_body_of_its_own():
    proto = """PROTO P [ exposedField SFVec3f at 1 0 0 ] {
        Transform { translation IS at children Shape { geometry Box { } } } }"""
    code = "var twin = p.copy(); twin.at = new SFVec3f(5, 0, 0); Browser.getWorld().addChildren = twin;"
    ran = initializing(code, "field SFNode p USE First", proto + " DEF First P { }")
    assert [draw.matrix[0, 3] for draw in ran.simulation.view().draws] == [1, 5]


def test_the_base_url_is_the_scripts_folder_from_the_world(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/a.wrl").write_text(
        "#VRML V2.0 utf8\n" + script("function initialize() { print(Browser.getBaseURL()); }")
    )
    (tmp_path / "w.wrl").write_text('#VRML V2.0 utf8\nInline { url "parts/a.wrl" }')
    assert run(tmp_path / "w.wrl").printed == ["parts/"]
