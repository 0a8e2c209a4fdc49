"""The order in which engines are called, and the services that they have. Programs that drive a simulation."""

import pytest

from tests.runtime.simulation.support import BOX, Code, Run
from tests.support import codes, load, write_world
from vrmltool.common.diagnostics import WorldError
from vrmltool.language.scene import Route, new_node
from vrmltool.language.schema import VRML97, Access
from vrmltool.language.schema.fields import SFFloat, declare
from vrmltool.runtime.simulation import Send, Simulation
from vrmltool.runtime.simulation.scripts.interface import ScriptType


def diary(calls):
    class Diary(Code):
        def initialize(self, timestamp):
            calls.append((self.node.name, "initialize", timestamp))

        def receive(self, name, value, timestamp):
            calls.append((self.node.name, name, timestamp))

        def events_processed(self, timestamp):
            calls.append((self.node.name, "processed", timestamp))

        def shutdown(self, timestamp):
            calls.append((self.node.name, "shutdown", timestamp))

    return Diary


def test_a_script_is_initialized_before_any_event_and_told_once_when_they_are_processed():
    calls = []
    text = """DEF T TimeSensor { loop TRUE } DEF S Script { eventIn SFBool a eventIn SFTime b }
        ROUTE T.isActive TO S.a  ROUTE T.cycleTime TO S.b"""
    Run(text, scripts={"S": diary(calls)}).close()
    assert [name for _, name, _ in calls] == ["initialize", "a", "b", "processed", "shutdown"]
    assert calls[0][2] < calls[1][2] == calls[2][2] == calls[3][2]


def test_a_new_url_and_leaving_the_world_shut_a_script_down():
    calls = []
    text = "DEF G Group { children [ DEF S Script { } DEF Kept Script { } ] } Group { children USE Kept }"
    sends = Send(1, "S.url", "other.js"), Send(2, "G.children", "[]"), Send(3, "G.addChildren", "S")
    Run(text, *sends, scripts={"S": diary(calls), "Kept": diary(calls)}).advance(4)
    assert [(name, call, round(time % 10)) for name, call, time in calls[2:]] == [
        ("S", "shutdown", 1),
        ("S", "initialize", 1),
        ("S", "shutdown", 2),
        ("S", "initialize", 3),
    ]


def test_a_value_from_a_later_round_follows_in_the_next_cascade_unless_it_is_in_a_loop():
    class Count(Code):
        def poke(self, value, timestamp):
            self.emit("count", self.node["count"] + 1)

        def events_processed(self, timestamp):
            self.emit("count", self.node["count"] + 10)

    text = (
        "DEF S Script { eventIn SFInt32 poke eventOut SFInt32 count } DEF W Switch { } ROUTE S.count TO W.whichChoice"
    )
    run = Run(text, Send(0, "S.poke", "0"), scripts={"S": Count})
    changes = [event for event in run.events if event.name == "whichChoice_changed"]
    assert ([event.value for event in changes], changes[0].timestamp < changes[1].timestamp) == ([1, 11], True)
    run = Run(text + " ROUTE W.whichChoice TO S.poke", Send(0, "S.poke", "0"), scripts={"S": Count})
    assert run.sent("W.whichChoice_changed", until=1) == [(0, 1)]


def initializing(work, text, **options):
    class Starter(Code):
        def initialize(self, timestamp):
            work(self.node, self.browser, self.browser.world.scene.names)

    return Run(text, scripts={"S": Starter}, **options)


def test_nodes_made_from_a_string_come_to_life_and_can_be_routed():
    def work(script, browser, names):
        nodes = browser.create_from_string(script, f"DEF T TimeSensor {{ loop TRUE }} {BOX}")
        browser.post(names["G"], "addChildren", nodes)
        browser.add_route(nodes[0], "fraction", names["M"], "shininess")

    run = initializing(
        work, "DEF G Group { } DEF S Script { } Shape { appearance Appearance { material DEF M Material { } } }"
    )
    assert (run.at(0.25, "M.shininess"), run.value("created#1/T.isActive"), run.view().draws.triangles) == (
        0.25,
        True,
        12,
    )


def test_a_viewpoint_that_a_script_adds_is_not_bound_but_one_that_a_program_adds_is():
    def work(script, browser, names):
        browser.post(names["G"], "addChildren", browser.create_from_string(script, "DEF V Viewpoint { }"))

    run = initializing(
        work,
        "PROTO P [ field MFNode all [ ] ] { Group { children IS all } } P { all DEF G Group { } } DEF S Script { }",
    )
    run.sync()
    assert run.bound.viewpoint is None
    run.world.scene.roots.append(added := new_node(VRML97["Viewpoint"], {}))
    run.sync()
    assert run.bound.viewpoint is added


def test_nodes_from_a_url_are_new_each_time_and_come_as_an_event(tmp_path):
    def work(script, browser, names):
        for _ in range(2):
            browser.create_from_url(script, ["no.wrl", "part.wrl"], names["G"], "addChildren")

    write_world(tmp_path / "part.wrl", BOX)
    run = initializing(
        work,
        write_world(tmp_path / "w.wrl", "DEF G Group { } DEF S Script { }"),
    )
    assert run.view().draws.triangles == 24


def test_replacing_the_world_binds_its_viewpoint_and_ends_the_old_one():
    def work(script, browser, names):
        browser.replace_world(script, browser.create_from_string(script, "Viewpoint { position 1 2 3 }"))

    run = initializing(work, f"Viewpoint {{ }} {BOX} DEF T TimeSensor {{ loop TRUE }} DEF S Script {{ }}")
    assert (run.view().draws.triangles, run.camera().position.tolist(), run.sent("T.time", until=1)) == (
        0,
        [1, 2, 3],
        [],
    )


def test_a_script_reads_values_that_are_up_to_date():
    class Reader(Code):
        def look(self, value, timestamp):
            self.emit("seen", self.browser.read(self.node["timer"], "fraction"))

    text = """DEF S Script { field SFNode timer TimeSensor { loop TRUE } eventIn SFBool look eventOut SFFloat seen }"""
    assert Run(text, Send(9.37, "S.look", "TRUE"), scripts={"S": Reader}).at(20, "S.seen") == 0.37


def test_wrong_events_raise_value_error():
    def work(script, browser, names):
        with pytest.raises(ValueError, match="no eventIn 'size'"):
            browser.post(names["X"], "size", 1.0)
        with pytest.raises(ValueError, match="sends SFVec3f, but 'rotation' takes SFRotation"):
            browser.add_route(names["X"], "scale", names["X"], "rotation")
        browser.print(script, "done")

    assert initializing(work, "DEF X Transform { } DEF S Script { }").sent("S.print") == [(0, "done")]


def test_a_script_that_calls_itself_for_ever_is_stopped():
    class Echo(Code):
        def ping(self, value, timestamp):
            self.browser.post(self.node, "ping", value)

    with pytest.raises(WorldError, match="events in one cascade"):
        Run("DEF S Script { eventIn SFBool ping }", Send(0, "S.ping", "TRUE"), scripts={"S": Echo})


def test_a_script_that_makes_scripts_for_ever_is_stopped():
    with pytest.raises(WorldError, match="limit"):
        initializing(
            lambda script, browser, _: browser.create_from_string(script, "DEF S Script { }"), "DEF S Script { }"
        )


def test_without_an_engine_a_script_is_reported():
    world = load('Script { url "javascript: " }')
    Simulation(world)
    assert (codes(world), world.sink.lost) == (["no-script-engine"], True)


def test_a_program_adds_nodes_routes_and_a_python_script_between_steps():
    class Double(Code):
        def number(self, value, timestamp):
            self.emit("twice", 2 * value)

    kind = ScriptType(Double, declare(Access.EVENT_IN, SFFloat, "number"), declare(Access.EVENT_OUT, SFFloat, "twice"))
    run = Run("DEF G Group { } DEF Lamp PointLight { }")
    run.advance(1)
    timer, script = new_node(VRML97["TimeSensor"], {"loop": True}, name="New"), new_node(kind, {})
    run.names.node("G").store("children", [timer, script])
    run.world.scene.routes.append(Route(timer, "fraction_changed", script, "number"))
    run.world.scene.routes.append(Route(script, "twice", run.names.node("Lamp"), "intensity"))
    run.sync()
    assert (run.at(1.25, "Lamp.intensity"), run.value("New.isActive")) == (0.5, True)

    run.world.scene.routes.pop()
    run.sync()
    assert run.at(1.4, "Lamp.intensity") == 0.5
    timer.store("enabled", False)
    run.sync()
    assert run.sent("New.isActive") == [(1, True), (1.4, False)]
