"""Errors, limits, and the choice among a Script's URLs."""

from types import SimpleNamespace

import pytest

from tests.runtime.scripting.support import initializing, run, script
from tests.support import load, write_world
from vrmltool.common.diagnostics import WorldError
from vrmltool.runtime.scripting.ecmascript.syntax import analyse
from vrmltool.runtime.scripting.programs import inline_program
from vrmltool.runtime.scripting.remote import ScriptContext

CLOCK = "DEF CLOCK TimeSensor { loop TRUE }\n"


def each_second(code):
    return (
        script(f"var n = 0; function tick() {{ {code} }}", "eventIn SFTime tick") + "ROUTE CLOCK.cycleTime TO S.tick\n"
    )


def analysed(code):
    (node,) = load(script(code)).scene.roots
    program = inline_program(node, node["url"][0])
    return program, analyse(program)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_error_is_at_its_place_in_the_file(line_end):
    line = 'out = 1; print(\\"é\\\\n\\"); Browser.vanish(); out = 2;'
    world = script(f"\nfunction initialize() {{\n{line}\n}}", "eventOut SFInt32 out")
    ran = run(world.replace("\n", line_end))
    (fault,) = ran.diagnostics
    assert (fault.code, fault.location.line, fault.lost) == ("script-error", 4, True)
    assert line.index("Browser") < fault.location.column <= line.index("(); out")
    assert fault.message == "TypeError: 'Browser.vanish' is not a function"
    assert ran.sent("out") == [1]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("out = 'up';", "an SFVec3f is needed, not a string"),
        ("node.size = 1;", "Group has no eventIn 'size'"),
        ("Browser.addRoute(node, 'children', null, 'x');", "a node is needed"),
        ("(function again() { again(); })();", "stack"),
        ("throw new Error(String.fromCharCode(27, 10, 0xD800));", "\\x1b\\n?"),
    ],
)
def test_a_misuse_is_reported_on_the_scripts_own_line(code, said):
    (fault,) = initializing(f"\n{code}", "eventOut SFVec3f out field SFNode node Group { }").diagnostics
    assert fault.location.line == 4
    assert said in fault.message


def test_a_script_goes_on_after_an_error():
    ran = run(CLOCK + each_second("print(++n); absent();"), 2.5)
    assert (ran.printed, ran.codes) == (["1", "2", "3"], ["script-error"])


@pytest.mark.parametrize(
    ("code", "limits", "said"),
    [
        ("while (true) try { while (true); } catch (error) { }", {"script_milliseconds": 400}, "time"),
        ("new Array(4e9).join('');", {"script_milliseconds": 400}, "time"),
        ("while (true) Browser.getName();", {"script_milliseconds": 400}, "time"),
        ("for (a = []; ; ) a.push({});", {"script_bytes": 8_000_000}, "memory"),
        ("Array.prototype.toJSON = function () { return 1; };", {}, "stopped"),
    ],
)
def test_a_runaway_is_stopped_and_the_others_keep_their_state(code, limits, said):
    ran = run(CLOCK + each_second("print(++n);") + each_second(f"if (++n == 2) {{ {code} }}"), 3.5, limits=limits)
    (fault,) = ran.diagnostics
    assert (fault.location.line, fault.lost) == (5, True)
    assert said in fault.message
    assert ran.printed == ["1", "2", "3", "4"]


def test_many_runaways_are_not_each_waited_for():
    ran = run(script("while (true);") * 50, limits={"script_milliseconds": 100})
    assert (ran.codes.count("limit"), ran.codes.count("script-not-run")) == (4, 46)


def test_nodes_without_end_are_refused():
    with pytest.raises(WorldError, match="number of nodes"):
        initializing("while (true) Browser.createVrmlFromString('Group { }');", limits={"copies": 100})


def test_two_thousand_scripts_fit():
    ran = run(script("function initialize() { print(1); }") * 2000)
    assert (len(ran.printed), ran.diagnostics) == (2000, [])


def test_the_first_usable_url_is_run(tmp_path):
    (tmp_path / "outside.js").write_text("print('outside');")
    urls = '"http://example.invalid/a.js" "A.class" "../outside.js" "notes.txt" "good.js" "javascript: print(0)"'
    world = write_world(tmp_path / "root/world.wrl", f"Script {{ url [ {urls} ] }}")
    (tmp_path / "root/notes.txt").write_text("print('notes');")
    (tmp_path / "root/good.js").write_text("print('good');\r\nsecret.word;")
    ran = run(world)
    (fault,) = ran.diagnostics
    assert (ran.printed, fault.location.file[-7:], fault.location.line) == (["good"], "good.js", 2)
    assert fault.location.excerpt == ""


@pytest.mark.parametrize(("url", "said"), [("perl: print 1", "'perl'"), ("absent.js", "leads to no file")])
def test_a_script_that_is_not_run_is_lost(url, said):
    (fault,) = run(f'Script {{ url "{url}" }}').diagnostics
    assert (fault.code, fault.lost) == ("script-not-run", True)
    assert said in fault.message


def test_the_check_finds_a_syntax_error():
    program, analysis = analysed("\nfunction f() {\n  a = 1 +* 2; }")
    where = program.place(analysis.error.offset).locate()
    assert (where.line, where.column) == (4, 10)
    assert [(fault.code, fault.lost) for fault in run(script("a b")).diagnostics] == [("script-syntax", True)]


def test_the_check_runs_nothing_and_knows_the_functions():
    _, analysis = analysed("while (true); function a() { function inner() { } } b = function () { }; c == 1")
    assert [analysis.defines(name) for name in ("a", "b", "c", "inner")] == [True, True, False, False]
    assert analysed("}); while (true); (function () {")[1].error


def test_evident_slips_are_reported_and_run():
    ran = initializing("\n# a comment\nprint('one\ntwo');\nabsent;")
    assert ran.printed == ["one\ntwo"]
    found = [(fault.code, fault.location.line, fault.lost) for fault in ran.diagnostics]
    assert found == [("script-syntax", 4, False), ("script-syntax", 5, False), ("script-error", 7, True)]


def test_a_program_that_would_stall_the_parser_is_refused():
    _, analysis = analysed("var " + ",".join(f"v{number}" for number in range(40_000)))
    assert "different names" in analysis.error.message


BUSY = "for (var i = 0; i < 2e5; i++);"  # some milliseconds


@pytest.mark.parametrize(
    "world",
    [
        CLOCK + (script(f"function tick() {{ {BUSY} }}", "eventIn SFTime tick") + "ROUTE CLOCK.time TO S.tick\n") * 20,
        script(
            f"function initialize() {{ me.again = true; }} function again() {{ {BUSY} me.again = true; }}",
            "eventIn SFBool again field SFNode me USE S directOutput TRUE",
        ),
    ],
    ids=["on every tick", "in one cascade"],
)
def test_calls_that_are_each_under_the_limit_are_refused_together(world):
    with pytest.raises(WorldError, match="Scripts together"):
        run(world, 10, limits={"script_milliseconds": 100})


def test_the_time_of_scripts_counts_only_beyond_what_the_ticks_allow():
    world = load("Script { }")
    browser = SimpleNamespace(world=world, timestamp=0.0, frame_rate=60)
    shared, (node,) = ScriptContext(browser), world.scene.roots
    for tick in range(1000):
        browser.timestamp = tick / 60
        shared.count_time(node, 0.2)
    shared.count_time(node, 19)
    with pytest.raises(WorldError, match="Scripts together"):
        shared.count_time(node, 1)


def test_the_words_of_a_file_that_is_no_program_are_not_shown(tmp_path):
    (tmp_path / "notes.js").write_text("for secret (words)")
    (tmp_path / "more.js").write_text("x = {}; @secret")
    (tmp_path / "settings").write_text("KEY=secret")
    (tmp_path / "link.js").symlink_to("settings")
    world = "".join(f'Script {{ url "{name}.js" }}' for name in ("notes", "more", "link"))
    ran = run(write_world(tmp_path / "world.wrl", world))
    assert sorted(ran.codes) == ["script-not-run", "script-syntax", "script-syntax"]
    assert not any("secret" in diagnostic.message or "@" in diagnostic.message for diagnostic in ran.diagnostics)


def test_for_in_gives_the_indices_of_a_list():
    assert initializing("for (var i in new MFFloat(5, 6)) print(i);").printed == ["0", "1"]
