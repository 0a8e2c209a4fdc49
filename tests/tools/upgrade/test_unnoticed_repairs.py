"""A repair is made only where no Script, ROUTE or IS can tell; otherwise the fault stays, and the command says so."""

import numpy as np
import pytest

from tests.language.dialects.both import Both
from tests.support import load, vrml, write_world
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.render.pictures import picture_of

BOX = "Shape { geometry Box { } }"
MOVED = "DEF X Transform { } "


def script(declarations, code, name="S"):
    return f'DEF {name} Script {{ {declarations} url "javascript: {code}" }} '


def at_start(statements):
    return f"function initialize() {{ {statements} }}"


def routed_field(kind, value, code, target):
    return script(f"exposedField {kind} n {value}", code) + f"DEF X {target[0]} {{ }} ROUTE S.n TO X.{target[1]}"


@pytest.mark.parametrize(
    ("code", "radius"),
    [
        ("function half(n) { n = n / 2; return n; } " + at_start("half(10);"), 100),
        (at_start("var a = 2, n = 7; n++;"), 100),
        (at_start("try { throw 1; } catch (n) { n = 5; }"), 100),
        (at_start("var o = { n: 1 }; o.n = 3; /* n = 4 */ var r = /n = 5/;"), 100),
        (at_start("n++;"), 2),
        ("'use strict'; " + at_start("n++;"), 2),
        (at_start("if (false) ; else++n;"), 2),
        (at_start("var old = n++; n += 10 * old;"), 12),
        (at_start("(n) = 3;"), 3),
        ("function other(n_changed) { n = 4; } " + at_start("other();"), 4),
    ],
)
def test_only_a_change_of_the_field_itself_sends_it(tmp_path, code, radius):
    both = Both(tmp_path, routed_field("SFFloat", 1, code, ("PointLight", "radius")))
    assert both.value("X.radius") == radius


@pytest.mark.parametrize("statements", ["n.y = 5;", "n[1] += 5;", "var v = new SFVec3f(); v.y = 5 + n.y; n = v;"])
def test_a_change_of_a_part_sends_the_field(tmp_path, statements):
    both = Both(tmp_path, routed_field("SFVec3f", "0 0 0", at_start(statements), ("Transform", "translation")))
    assert both.value("X.translation") == [0, 5, 0]


@pytest.mark.parametrize("name", ["result", "_time"])
def test_the_added_code_does_not_hide_the_field(tmp_path, name):
    code = f"function set_{name}() {{ {name}++; }}"
    text = script(
        f"exposedField SFFloat {name} 1 eventOut SFFloat out", code + f" function eventsProcessed() {{ out = {name}; }}"
    )
    assert Both(tmp_path, text).value("S.out", "--send", f"S.{name}=4@0.5") == 5
    text = script(f"exposedField SFFloat {name} 1", at_start(f"{name}++;"))
    assert Both(tmp_path, f"{text} DEF X PointLight {{ }} ROUTE S.{name} TO X.radius").value("X.radius") == 2


def test_a_value_that_a_script_unpacks_stays(tmp_path):
    reader = script("field SFNode m USE M eventOut SFFloat out", at_start("var { shininess } = m; out = shininess;"))
    text = "Shape { appearance Appearance { material DEF M Material { shininess 4 } } } " + reader
    assert Both(tmp_path, text, left="a Script may use it").value("S.out") == 4


def test_a_method_that_changes_the_field_sends_it(tmp_path):
    code = at_start("n.setAxis(new SFVec3f(1, 0, 0));")
    both = Both(tmp_path, routed_field("SFRotation", "0 1 0 2", code, ("Transform", "rotation")))
    assert both.value("X.rotation") == [1, 0, 0, 2]


@pytest.mark.parametrize(
    ("code", "left"),
    [
        (at_start("var v = n; v.y = 5;"), "another name"),
        ("function lift(v) { v.y = 5; } " + at_start("lift(n);"), "another name"),
        (at_start("with (n) { y = 5; } with (Math) n = n;"), "another name"),
        ("var n = new SFVec3f(0, 5, 0);", "another name"),
        (at_start("with (n) { y = 5; }"), "another name"),
        (at_start("var me = this; me.n = new SFVec3f(0, 5, 0);"), "another name"),
        ("function lift(v) { v.y = 5; } var o = { lift: lift }; " + at_start("o.lift(n);"), "another name"),
        (at_start("eval('n.y = 5');"), "from strings"),
        (at_start("n.y = 5; n_changed = 1;"), "n_changed is in use"),
    ],
)
def test_a_field_whose_changes_cannot_be_followed_stays(tmp_path, code, left):
    both = Both(tmp_path, routed_field("SFVec3f", "0 0 0", code, ("Transform", "translation")), left=left)
    assert (both.value("X.translation"), both.upgrade.exit_code) == ([0, 5, 0], 0)


@pytest.mark.parametrize("reading", ["s.p", "s.p_changed", "s['p']", "s[word]"])
def test_a_field_that_another_script_reads_stays(tmp_path, reading):
    word = 'field SFString word "p"' if "word" in reading else ""
    reader = script(f"field SFNode s USE S eventOut SFVec3f o {word}", at_start(f"o = {reading};"), "R")
    text = script("exposedField SFVec3f p 2 0 0", "") + reader + MOVED + "ROUTE R.o TO X.translation"
    assert Both(tmp_path, text, left="through the node").value("X.translation") == [2, 0, 0]


def test_a_function_that_corrects_its_field_through_is_stays(tmp_path):
    body = script("exposedField SFInt32 n IS n", "function set_n(v) { n = Math.min(v, 3); }")
    text = f"PROTO T [ exposedField SFInt32 n 0 ] {{ {body} }} DEF P T {{ }} DEF W Switch {{ }} "
    both = Both(tmp_path, text + "ROUTE P.n TO W.whichChoice", left="both answers")
    assert both.value("W.whichChoice", "--send", "P.n=9@0.5") == 3


def test_what_a_body_sends_through_is_does_not_come_back(tmp_path):
    declarations = "eventOut SFInt32 sent IS n eventIn SFInt32 got IS n eventOut SFInt32 out IS out"
    body = script(declarations, at_start("sent = 4;") + " function got(v) { out = v; }")
    both = Both(tmp_path, f"PROTO T [ exposedField SFInt32 n 0 eventOut SFInt32 out ] {{ {body} }} DEF P T {{ }}")
    assert (both.value("P.n"), both.value("P.out")) == (4, 0)


@pytest.mark.parametrize(
    "setter",
    [
        script("eventOut MFFloat k", at_start("k = new MFFloat(0, 0.5, 1);")) + "ROUTE S.k TO I.key",
        script("field SFNode i USE I directOutput TRUE", at_start("i.set_key = new MFFloat(0, 0.5, 1);")),
    ],
)
def test_key_values_that_new_keys_bring_into_use_stay(tmp_path, setter):
    text = "DEF I ScalarInterpolator { key [ 0 1 ] keyValue [ 0 1 9 ] } " + setter
    both = Both(tmp_path, text, left="events may change 'key'")
    assert both.value("I.value_changed", "--send", "I.set_fraction=0.75@0.5") == 5


BRIGHT = "PointLight { intensity 2 }"


@pytest.mark.parametrize(
    "holder",
    [
        script("field SFNode g USE G eventOut SFInt32 out", at_start("out = g.children.length;")),
        script("field SFNode top USE Top eventOut SFInt32 out", at_start("out = top.children[0].children.length;")),
        script("eventOut SFInt32 out", at_start("out = Browser.getWorld().children[0].children[0].children.length;")),
        "PROTO C [ field SFNode g NULL eventOut SFInt32 out ] { "
        + script("field SFNode g IS g eventOut SFInt32 out IS out", at_start("out = g.children.length;"))
        + "} DEF S C { g USE G }",
    ],
)
def test_a_light_is_not_copied_where_a_script_may_count_the_children(tmp_path, holder):
    text = f"DEF Top Group {{ children DEF G Group {{ children [ {BRIGHT} {BOX} ] }} }} {holder}"
    assert Both(tmp_path, text, left="keeps its intensity").value("S.out") == 2


def test_a_light_is_not_copied_among_the_choices_of_a_switch(tmp_path):
    both = Both(tmp_path, f"Switch {{ whichChoice 1 choice [ {BRIGHT} {BOX} ] }}", left="just one group")
    assert both.measures("triangles") == [12]


def test_a_misplaced_node_stays_where_a_script_takes_it_from(tmp_path):
    reader = script("field SFNode t USE T eventOut SFFloat out", at_start("out = t.children[0].children[0].shininess;"))
    text = "DEF T Group { children Group { children Material { shininess 0.5 } } } " + reader
    assert Both(tmp_path, text, left="may take it").value("S.out") == 0.5


def test_a_value_that_a_script_reads_is_neither_clamped_nor_fixed(tmp_path):
    nodes = "DEF T Transform { rotation 0 2 0 1 children Shape { appearance Appearance { material DEF M Material {"
    code = at_start("out = m.shininess + t.rotation.y;")
    text = f"{nodes} shininess 4 transparency -1 }} }} }} }} "
    text += script("field SFNode m USE M field SFNode t USE T eventOut SFFloat out", code)
    both = Both(tmp_path, text, left="a Script may use it")
    assert both.value("S.out") == 6
    vrml("validate", "--fix", both.original)
    assert both.value("S.out") == 6
    assert "transparency 0" in both.text and "transparency 0" in both.original.read_text()


@pytest.mark.parametrize(("field", "argument"), [("", "'a.b { }'"), ("", "'Group{}a.b{}'"), ("a.b { }", "text")])
def test_a_proto_that_a_script_creates_keeps_its_illegal_name(tmp_path, field, argument):
    code = at_start(f"out = Browser.createVrmlFromString({argument})[{int('Group' in argument)}].size;")
    text = "PROTO a.b [ exposedField SFFloat size 7 ] { Group { } } "
    text += script(f'field SFString text "{field}" eventOut SFFloat out', code)
    both = Both(tmp_path, text, left="may create")
    vrml("validate", "--fix", both.original)
    assert both.value("S.out") == 7


def test_a_route_stays_in_a_list_in_which_its_name_is_defined_again(tmp_path):
    text = "DEF A Switch { } DEF B Switch { } DEF Watch Switch { } ROUTE B.whichChoice TO Watch.whichChoice "
    text += "Group { children [ ROUTE A.whichChoice TO B.whichChoice DEF B Switch { } ] }"
    both = Both(tmp_path, text, left="stays in its list")
    assert both.value("Watch.whichChoice", "--send", "A.whichChoice=2@0") == 2


def test_an_event_that_does_something_else_than_its_exposed_field_stays(tmp_path):
    body = "DEF A Switch { whichChoice IS n } DEF B Switch { set_whichChoice IS set_n }"
    text = f"PROTO T [ exposedField SFInt32 n 1 eventIn SFInt32 set_n ] {{ {body} }} DEF P T {{ }}"
    both = Both(tmp_path, text, left="something else")
    assert [both.value(f"P/{name}.whichChoice", "--send", "P.set_n=5@0") for name in "AB"] == [1, 5]


def test_a_protos_field_is_split_unless_a_script_may_change_a_part_of_it(tmp_path):
    body = "DEF X Transform { translation IS p bboxCenter IS p }"
    text = f"PROTO T [ exposedField SFVec3f p 0 0 0 ] {{ {body} }} DEF P T {{ }} "
    whole = Both(tmp_path, text + script("field SFNode t USE P", at_start("t.p = new SFVec3f(0, 5, 0);")))
    assert whole.value("P/X.translation") == [0, 5, 0]
    part = Both(tmp_path, text + script("field SFNode t USE P", at_start("t.p.y = 5;")), left="through an instance")
    assert part.value("P/X.translation") == [0, 5, 0]


def test_a_split_field_of_a_library_still_gets_the_events_of_another_file(tmp_path):
    (tmp_path / "in").mkdir()
    body = "DEF L PointLight { radius IS r } Shape { geometry Cylinder { height IS r } }"
    write_world(tmp_path / "in" / "lib.wrl", f"PROTO T [ exposedField SFFloat r 1 ] {{ {body} }}")
    write_world(tmp_path / "in" / "w.wrl", 'EXTERNPROTO T [ exposedField SFFloat r ] "lib.wrl" DEF P T { }')
    assert vrml("upgrade", tmp_path / "in", "-o", tmp_path / "out", "--jobs", 1).exit_code == 0
    traced = vrml("trace", tmp_path / "out" / "w.wrl", "--send", "P.r=4@0", "--watch", "P/L.radius", "--time", 1)
    assert traced.stdout.split()[-1] == "4"


@pytest.mark.parametrize(
    "text",
    [
        "SpotLight { location 0 0 1.5 cutOffAngle 3 beamWidth 0.1 } "
        "Shape { appearance Appearance { material Material { } } geometry Sphere { } }",
        "Background { skyColor [ 1 0 0, 0 0 0 ] skyAngle 6 groundColor [ 0 1 0, 0 0 0 ] groundAngle 2 }",
        'Shape { geometry Text { string "ab" fontStyle FontStyle { justify "right" style "bold" family "sans" } } }',
    ],
)
def test_a_corrected_value_is_drawn_as_the_faulty_one_was(tmp_path, text):
    def picture(path):
        with simulate(load(path), RunOptions(size=(64, 48), camera="world")) as simulation:
            return np.asarray(picture_of(simulation)).astype(int)

    world = write_world(tmp_path / "a.wrl", text)
    before = picture(world)
    vrml("upgrade", world, "-o", tmp_path / "b.wrl")
    vrml("validate", "--fix", world)
    assert np.abs(picture(tmp_path / "b.wrl") - before).max() <= 1
    assert np.abs(picture(world) - before).max() <= 1


@pytest.mark.parametrize("kind", ["Inline", "InlineLoadControl"])
def test_an_inline_shows_its_world_only_while_load_is_true(tmp_path, kind):
    write_world(tmp_path / "box.wrl", BOX)
    assert Both(tmp_path, f'{kind} {{ load TRUE url "box.wrl" }}').measures("shapes") == [1]
    assert Both(tmp_path, f'{kind} {{ load FALSE url "box.wrl" }}').measures("shapes") == [0]
    for start, sent, children in (("FALSE", "TRUE", 1), ("TRUE", "FALSE", 0)):
        text = f'DEF I {kind} {{ load {start} url "box.wrl" }} DEF C Collision {{ }} ROUTE C.collide TO I.load'
        assert len(Both(tmp_path, text).value("I.children", "--send", f"C.collide={sent}@0.5")) == children


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Fog2 { visibilityStart 5 }", 1),
        (f"StaticGroup {{ visible FALSE children {BOX} }}", 1),
        ("DirectionalLight { global TRUE }", 1),
        ("DirectionalLight { global FALSE } PointLight { global TRUE }", 0),
        ("Shape { geometry Text { solid TRUE } }", 1),
        (f"StaticGroup {{ visible TRUE bboxSize 2 2 2 children {BOX} }}", 0),
        ("Shape { geometry Box { solid TRUE } }", 0),
    ],
)
def test_a_dropped_field_is_missed_only_if_it_has_an_effect(tmp_path, text, status):
    assert Both(tmp_path, text).upgrade.exit_code == status


@pytest.mark.parametrize(
    ("numbers", "translation"),
    [("2.0000000.000000 0", (2, 0, 0)), ("1.2500.5000.750", (1.25, 0.5, 0.75)), ("1.0001.000 0", None)],
)
def test_numbers_with_two_points_are_parted_if_every_reading_agrees(tmp_path, numbers, translation):
    both = Both(tmp_path, f"DEF X Transform {{ translation {numbers} }}")
    assert both.upgrade.exit_code == (translation is None)
    assert load(both.upgraded).scene.names["X"]["translation"] == (translation or (0, 0, 0))
