"""Routes, loops, IS, Inline, and events that change the scene."""

import pytest

from tests.runtime.simulation.support import BOX, Run
from tests.support import codes, write_world
from vrmltool.common.diagnostics import CallError
from vrmltool.language.scene import new_node
from vrmltool.language.schema import VRML97
from vrmltool.runtime.simulation import Click, Send

MOVER = """PROTO Mover [
  exposedField SFVec3f place 0 0 0  eventIn SFTime go  eventOut SFBool busy  field SFTime span 1
] {
  DEF X Transform { translation IS place }
  DEF T TimeSensor { set_startTime IS go  isActive IS busy  cycleInterval IS span }
  DEF I PositionInterpolator { key [ 0 1 ] keyValue [ 0 0 0, 8 0 0 ] }
  ROUTE T.fraction_changed TO I.set_fraction  ROUTE I.value_changed TO X.translation
}
"""


def test_fan_out_fan_in_and_one_timestamp():
    run = Run("""DEF A Material { } DEF B Material { } DEF C Material { } DEF D Material { }
        ROUTE A.shininess_changed TO B.set_shininess  ROUTE A.shininess TO C.shininess
        ROUTE B.shininess TO D.transparency  ROUTE C.shininess TO D.transparency""")
    run.send("A", "shininess", 0.5)
    assert run.sent("D.transparency_changed") == [(0, 0.5)]
    assert len(run.events) == 5
    assert len({event.timestamp for event in run.events}) == 1


def test_a_loop_is_broken_after_one_round():
    run = Run("""DEF A ScalarInterpolator { key [ 0 100 ] keyValue [ 1 101 ] } DEF M TextureTransform { }
        ROUTE A.value_changed TO M.rotation  ROUTE M.rotation TO A.set_fraction""")
    run.send("A", "set_fraction", 0)
    run.send("A", "set_fraction", 10)
    assert run.sent("M.rotation_changed") == [(0, 1), (0, 11)]


def test_a_chain_of_ten_thousand_routes():
    nodes = "".join(f"DEF N{n} Material {{ }}\n" for n in range(10_001))
    routes = "".join(f"ROUTE N{n}.shininess TO N{n + 1}.shininess\n" for n in range(10_000))
    assert Run(nodes + routes, Send(0, "N0.shininess", "0.75"), listening=False).value("N10000.shininess") == 0.75


def test_each_instance_has_its_own_state():
    run = Run(
        MOVER + "DEF A Mover { span 2 } DEF B Mover { span 4 } DEF F Transform { } ROUTE B.place TO F.translation",
        Send(0, "A.go", "now"),
        Send(1, "B.go", "now"),
    )
    run.advance(1.5)
    assert [run.value(name) for name in ("A.place", "B.place_changed", "F.translation", "A/X.translation")] == [
        (6, 0, 0),
        (1, 0, 0),
        (1, 0, 0),
        (6, 0, 0),
    ]
    assert run.sent("A.busy", until=9) == [(0, True), (2, False)]


def test_is_through_a_thousand_levels():
    text = "PROTO P0 [ exposedField SFVec3f at 0 0 0 ] { DEF Deepest Transform { translation IS at } }\n"
    text += "".join(
        f"PROTO P{n + 1} [ exposedField SFVec3f at 0 0 0 ] {{ P{n} {{ at IS at }} }}\n" for n in range(1000)
    )
    run = Run(text + "DEF Top P1000 { }", listening=False)
    run.send("Top", "set_at", (1, 2, 3))
    assert run.value("Deepest.translation") == (1, 2, 3)
    run.send("Deepest", "translation", (4, 5, 6))
    assert run.value("Top.at") == (4, 5, 6)


def test_an_instance_does_not_send_on_what_its_body_ignores():
    run = Run("PROTO P [ exposedField SFTime span 1 ] { TimeSensor { loop TRUE cycleInterval IS span } } DEF A P { }")
    run.send("A", "span", 5)
    assert (run.value("A.span"), run.sent("A.span_changed")) == (1, [])


def test_an_exposed_field_that_is_joined_to_nothing_still_passes_events():
    run = Run(
        "PROTO P [ exposedField SFInt32 n 0 ] { Group { } } DEF A P { } DEF S Switch { } ROUTE A.n TO S.whichChoice"
    )
    run.send("A", "n", 3)
    assert run.value("S.whichChoice") == 3


def test_externproto(tmp_path):
    write_world(tmp_path / "lib.wrl", MOVER.replace("place 0 0 0", "place 7 7 7"))
    text = 'EXTERNPROTO M [ exposedField SFVec3f place eventIn SFTime go ] "lib.wrl" DEF A M { }'
    run = Run(write_world(tmp_path / "w.wrl", text), Send(1, "A.go", "now"))
    assert run.value("A.place") == (7, 7, 7)
    assert run.at(1.5, "A.place") == (4, 0, 0)


def test_each_inline_runs_by_itself_and_can_be_named(tmp_path):
    write_world(tmp_path / "part.wrl", MOVER + "DEF M Mover { } DEF S TouchSensor { } ROUTE S.touchTime TO M.go")
    world = write_world(tmp_path / "w.wrl", 'DEF A Inline { url "part.wrl" } Inline { url "part.wrl" }')
    run = Run(world, Click(0, "Inline#2/S"))
    assert (run.at(0.5, "A/M.place"), run.value("Inline#2/M/X.translation")) == ((0, 0, 0), (4, 0, 0))
    with pytest.raises(CallError, match="'S' could be any of: A/S, Inline#2/S"):
        run.click("S")


def test_an_event_into_one_of_two_inlines_of_a_still_file_leaves_the_other_alone(tmp_path):
    write_world(tmp_path / "bolt.wrl", f"DEF X Transform {{ children {BOX} }}")
    write_world(tmp_path / "part.wrl", 'DEF Bolt Inline { url "bolt.wrl" }')
    world = write_world(tmp_path / "w.wrl", 'DEF A Inline { url "part.wrl" } DEF B Inline { url "part.wrl" }')
    run = Run(world, Send(1, "B/Bolt/X.translation", "5 0 0"))
    assert (run.at(1, "A/Bolt/X.translation"), run.value("B/Bolt/X.translation")) == ((0, 0, 0), (5, 0, 0))
    assert run.view().draws.bounds.tolist() == [[-1, -1, -1], [6, 1, 1]]


def test_a_new_url_replaces_an_inline_and_stops_its_timers(tmp_path):
    write_world(tmp_path / "a.wrl", "DEF T TimeSensor { loop TRUE }")
    write_world(tmp_path / "b.wrl", MOVER + BOX + " DEF M Mover { }")
    run = Run(write_world(tmp_path / "w.wrl", 'DEF I Inline { url "a.wrl" }'), Send(1.5, "I.url", "b.wrl"))
    timer = run.names.node("T")
    run.advance(3)
    assert (run.view().draws.triangles, timer["fraction_changed"]) == (12, 0.5)
    run.send("I/M", "go", run.timestamp)
    assert run.at(3.25, "I/M.place") == (2, 0, 0)


def test_adding_and_removing_children():
    run = Run(f"DEF G Group {{ children DEF A {BOX} }} Switch {{ choice DEF B {BOX} }}")
    a, b = run.names.node("A"), run.names.node("B")
    run.send("G", "addChildren", [b, a, b])
    assert (run.sent("G.children_changed"), run.view().draws.triangles) == ([(0, [a, b])], 24)
    run.send("G", "removeChildren", [a])
    assert (run.value("G.children"), run.view().draws.triangles) == ([b], 12)


def test_a_child_is_added_again_only_after_it_has_left():
    run = Run(f"DEF G Group {{ }} Switch {{ choice [ DEF A {BOX} DEF B {BOX} ] }}")
    a, b = run.names.node("A"), run.names.node("B")
    for event, nodes, children in [
        ("addChildren", [a], [a]),
        ("addChildren", [a, b], [a, b]),
        ("set_children", [b, b], [b, b]),
        ("addChildren", [a], [b, b, a]),
        ("removeChildren", [b], [a]),
        ("addChildren", [b], [a, b]),
    ]:
        run.send("G", event, nodes)
        assert run.value("G.children") == children


def test_a_sensor_that_is_added_to_an_added_group_has_its_place():
    run = Run("DEF T Transform { translation 0 0 9 } ProximitySensor { }")
    group, sensor = new_node(VRML97["Group"], {}), new_node(VRML97["ProximitySensor"], {"size": (4.0, 4.0, 4.0)})
    run.send("T", "addChildren", [group])
    run.send(group, "addChildren", [sensor])
    assert run.read(sensor, "position_changed") == (0, 0, 1)  # the viewer is at z = 10


def test_a_group_cannot_be_added_to_itself():
    run = Run("DEF A Group { children DEF B Group { } }", Send(0, "B.addChildren", "A"))
    assert (list(run.value("B.children")), codes(run.world)) == ([], ["recursion"])


def test_set_coord_index_changes_the_mesh():
    run = Run("""Shape { geometry DEF F IndexedFaceSet {
        coord Coordinate { point [ 0 0 0, 1 0 0, 1 1 0, 0 1 0 ] } coordIndex [ 0 1 2 ] } }""")
    assert run.view().draws.area == 0.5
    run.send("F", "set_coordIndex", [0, 1, 2, 3])
    assert run.view().draws.area == 1
