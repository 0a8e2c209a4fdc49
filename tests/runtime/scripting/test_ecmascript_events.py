"""Annex C.4 and C.5, and the Browser object."""

import pytest

from tests.runtime.scripting.support import initializing, run, script
from tests.support import write_world
from vrmltool.runtime.simulation import Send

CLOCK = "DEF CLOCK TimeSensor { loop TRUE }\n"
EACH_SECOND = "ROUTE CLOCK.cycleTime TO S.tick\n"


def ticking(code, interface="", before="", until=2.5, **options):
    return run(CLOCK + before + script(code, f"eventIn SFTime tick {interface}") + EACH_SECOND, until, **options)


def test_the_functions_are_called_in_order():
    code = """function initialize() { print('first'); } function shutdown() { print('last'); }
        function tick(value, time) { print(Math.round(value - 1e9), Math.abs(time - value) < 1e-3); }
        function eventsProcessed() { print('done'); }"""
    assert ticking(code, until=1).printed == ["first", "0 true", "done", "1 true", "done", "last"]


def test_components_of_an_eventout_make_one_event():
    ran = initializing("a = out; a.x = 5; a.z = 1; b = out; b.x = 4; c = a; c.y = 3;", "eventOut SFVec3f out")
    assert ran.sent("out") == [(4, 3, 1)]


def test_an_unchanged_value_is_sent_and_reading_sends_nothing():
    ran = ticking("function tick() { same.x = 0; var y = idle.y; }", "eventOut SFVec3f same eventOut SFVec3f idle")
    assert (len(ran.sent("same")), ran.sent("idle")) == (3, [])


def test_fields_copy_and_variables_refer():
    code = "v = new SFVec3f(0, 1, 2); out = v; v.x = 9; list[1] = out; c = list[1]; list[1].y = 4; print(c, out);"
    ran = initializing(code, "eventOut SFVec3f out field MFVec3f list []")
    assert ran.printed == ["0 4 2 0 1 2"]
    assert ran["S.list"].tolist() == [[0, 0, 0], [0, 4, 2]]


def test_a_kept_reference_to_an_element_sends_later():
    code = "function initialize() { out.length = 1; kept = out[0]; } function tick() { kept.r += 0.25; }"
    assert ticking(code, "eventOut MFColor out")["S.out"].tolist() == [[0.75, 0, 0]]


def test_assignment_converts_to_the_type():
    interface = "eventOut SFInt32 i eventOut SFBool b eventOut SFString s eventOut MFString m eventOut SFImage p"
    code = "i = 2.9; b = 1; s = 5; m = 'a'; p = new SFImage(1, 1, 4, new MFInt32(0)); p.array[0] = 0xFF0000FF;"
    ran = initializing(code, interface)
    assert [ran[f"S.{name}"] for name in "ibsm"] == [2, True, "5", ("a",)]
    assert ran["S.p"].pixels.tolist() == [0xFF0000FF]


def test_what_is_not_finite_never_reaches_the_world():
    ran = initializing("one = 0 / 0; many = new MFFloat(1, 1 / 0);", "eventOut SFFloat one eventOut MFFloat many")
    assert (ran.sent("one"), ran["S.many"].tolist(), ran.codes) == ([], [1, 0], ["script-value"] * 2)


def test_each_instance_has_its_own_variables():
    counter = script("var n = 0; function tick() { n += step; last = n; out = last; }", "INTERFACE")
    interface = "eventIn SFTime tick IS tick field SFInt32 step IS step eventOut SFInt32 out IS out"
    world = f"""PROTO P [ eventIn SFTime tick field SFInt32 step 1 eventOut SFInt32 out ] {{
          {counter.replace("INTERFACE", interface)} }}
        {CLOCK} DEF A P {{ }} DEF B P {{ step 10 }} ROUTE CLOCK.cycleTime TO A.tick ROUTE CLOCK.cycleTime TO B.tick
        {script("function tick() { print(typeof n, typeof last, typeof step); }", "eventIn SFTime tick")}
        {EACH_SECOND}"""
    ran = run(world, 2.5)
    assert (ran["A.out"], ran["B.out"], set(ran.printed)) == (3, 30, {"undefined undefined undefined"})


def test_a_var_does_not_hide_a_field():
    ran = ticking("var n; var out = 7; function tick() { n++; }", "field SFInt32 n 1 eventOut SFInt32 out")
    assert (ran["S.n"], ran.sent("out")) == (4, [7])


def test_direct_output():
    code = """node.set_translation = new SFVec3f(9, 9, 9); node.translation = node.scale_changed.multiply(2);
        node.children[0].geometry.coord.point[1].y = 5; node.center_changed.x = 1;
        print(node.translation, node == other[0], node.absent);"""
    shape = "Shape { geometry PointSet { coord DEF C Coordinate { point [ 0 0 0, 1 1 1 ] } } }"
    interface = "field SFNode node USE T field MFNode other USE T directOutput TRUE"
    ran = initializing(code, interface, f"DEF T Transform {{ scale 1 2 3 children {shape} }}")
    assert (ran.sent("set_translation"), ran["T.center"]) == ([(2, 4, 6)], (0, 0, 0))
    assert ran["C.point"].tolist() == [[0, 0, 0], [1, 5, 1]]
    assert ran.printed == ["2 4 6 true undefined"]


def test_created_nodes_run_and_can_be_routed():
    code = """for (i = 0; i < 2; i++) group.addChildren = made = Browser.createVrmlFromString(
          'ScalarInterpolator { key [ 0 1 ] keyValue [ 0 10 ] } PointLight { }');
        Browser.addRoute(clock, 'fraction_changed', made[0], 'set_fraction');
        Browser.addRoute(made[0], 'value_changed', made[1], 'radius');"""
    interface = "field SFNode group USE G field SFNode clock USE CLOCK"
    children = initializing(code, interface, CLOCK + "DEF G Group { }", until=0.5)["G.children"]
    assert [children[1]["radius"], children[3]["radius"]] == [100, pytest.approx(5)]


def test_delete_route():
    code = "function tick() { print('once'); Browser.deleteRoute(clock, 'cycleTime', self, 'tick'); }"
    assert ticking(code, "field SFNode clock USE CLOCK field SFNode self USE S").printed == ["once"]


def test_create_from_url_stays_under_the_root(tmp_path):
    write_world(tmp_path / "outside.wrl", "Fog { }")
    write_world(tmp_path / "root/part.wrl", "Group { } Shape { }")
    code = """function initialize() {
          Browser.createVrmlFromURL(new MFString('../outside.wrl', 'part.wrl'), self, 'loaded'); }
        function loaded(nodes) { print(nodes.length); }"""
    world = script(code, "eventIn MFNode loaded field SFNode self USE S")
    assert run(write_world(tmp_path / "root/world.wrl", world)).printed == ["2"]


def test_the_browser_is_told():
    code = "Browser.setDescription('hi'); Browser.loadURL('next.wrl'); Browser.replaceWorld(new SFNode('Fog {}'));"
    ran = initializing(code)
    assert (ran.sent("setDescription"), ran.sent("loadURL")) == (["hi"], [("next.wrl",)])
    assert [node.kind.name for node in ran.simulation.world.scene.roots] == ["Fog"]


def test_a_new_url_replaces_the_program():
    new = '"javascript: function initialize() { print(typeof old, kept); }"'
    world = script("old = kept = 1; function shutdown() { print('bye'); }", "field SFInt32 kept 0")
    assert run(world, 2, inputs=[Send(1, "S.url", new)]).printed == ["bye", "undefined 1"]


def test_dice_and_clock_are_simulated(monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    code = "function tick() { print(Math.random(), Date.now(), new Date().getHours(), new Date(5).getTime()); }"
    printed = ticking(code).printed
    dice = {float(line.split()[0]) for line in printed}
    assert printed == ticking(code).printed
    assert len(dice) == 3
    assert all(0 <= roll < 1 for roll in dice)
    assert printed[2].split()[1:] == ["1000000002000", "1", "5"]  # 1e9 is 01:46:40 UTC


REPLIER = script(
    "function initialize() { out = 1; } function put(value) { out = value; }",
    "eventIn SFInt32 put eventOut SFInt32 out",
    "A",
)
SENDER = script("function initialize() { given = 2; }", "eventOut SFInt32 given", "B")


@pytest.mark.parametrize("scripts", [REPLIER + SENDER, SENDER + REPLIER], ids=["replier first", "sender first"])
def test_a_reply_follows_the_events_of_initialize_with_a_later_timestamp(scripts):
    first, second = (event for event in run(scripts + "ROUTE B.given TO A.put").events if event.name == "out")
    assert (first.value, second.value) == (1, 2)
    assert first.timestamp < second.timestamp


def test_a_reply_to_initialize_is_passed_on_by_a_node_that_initialize_has_set():
    code = "function initialize() { t.whichChoice = 1; } function put(value) { t.whichChoice = value; }"
    world = "DEF T Switch { } DEF U Switch { }" + script(code, "eventIn SFInt32 put field SFNode t USE T", "A") + SENDER
    assert run(world + "ROUTE B.given TO A.put ROUTE T.whichChoice TO U.whichChoice")["U.whichChoice"] == 2


@pytest.mark.parametrize("function", ["initialize", "eventsProcessed"])
def test_a_route_that_is_added_after_the_cascade_carries_the_events_of_that_call(function):
    code = f"function {function}() {{ Browser.addRoute(me, 'out', t, 'whichChoice'); out = 7; }}"
    interface = "eventIn SFInt32 put eventOut SFInt32 out field SFNode me USE S field SFNode t USE T"
    assert run("DEF T Switch { }" + script(code, interface) + SENDER + "ROUTE B.given TO S.put")["T.whichChoice"] == 7


@pytest.mark.parametrize(
    ("code", "field", "value"),
    [
        ("t.translation.x = 5", "translation", (5, 0, 0)),
        ("t.scale[1] = 2", "scale", (1, 2, 1)),
        ("t.rotation.setAxis(new SFVec3f(1, 0, 0))", "rotation", (1, 0, 0, 0)),
        ("t.children.length = 0", "children", []),
        ("t.translation_changed.x = 5", "translation", (0, 0, 0)),
    ],
)
def test_assigning_to_a_part_of_an_exposed_field_needs_no_direct_output(code, field, value):
    assert initializing(code, "field SFNode t DEF T Transform { children Group { } }")[f"T.{field}"] == value


def test_a_list_that_is_given_to_a_node_is_copied_and_can_be_read_back():
    code = "c.point = own; own[0].x = 9; print(c.point[0]); c.point[1].y = 0.1; own[1] = own[0];"
    ran = initializing(code, "field SFNode c DEF C Coordinate { } field MFVec3f own [ 1 2 3, 4 5 6 ]")
    assert ran.printed == ["1 2 3"]
    assert ran["C.point"].tolist() == [[1, 2, 3], [4, 0.1, 6]]
    assert ran["S.own"].tolist() == [[9, 2, 3], [9, 2, 3]]


def test_a_scripts_dice_do_not_depend_on_which_other_scripts_start_first():
    code = "function initialize() { print(Math.random()); }"
    first, other = script(code, "field SFInt32 a 0", "A"), script(code, "field SFInt32 b 0", "B")
    twin = script(code, "field SFInt32 a 0", "C")
    printed = run(first + other + twin).printed
    assert len(set(printed)) == 3
    assert run(other + first).printed == [printed[1], printed[0]]


@pytest.mark.parametrize("replacement", ["list", "[new SFVec3f(1, 2, 3)]"])
def test_a_list_that_was_replaced_can_be_changed_in_a_later_call(replacement):
    code = f"""function initialize() {{ old = points.point; points.point = {replacement}; }}
        function tick() {{ old[0].x = 9; print(old); }}"""
    interface = "directOutput TRUE  eventIn SFTime tick  field MFVec3f list 1 2 3  field SFNode points USE P"
    scene = "DEF C TimeSensor { loop TRUE } Shape { geometry PointSet { coord DEF P Coordinate { point 0 0 0 } } }"
    ran = run(f"{scene} {script(code, interface)} ROUTE C.cycleTime TO S.tick", 1.5)
    assert not ran.diagnostics
    assert ran.printed[-1] == "[9 0 0]"
    assert [points.tolist() for points in ran.sent("set_point")] == [[[1, 2, 3]]]
