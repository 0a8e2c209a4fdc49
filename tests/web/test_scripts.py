"""What a page does with Scripts that go wrong, and with the files that they ask for."""

import re

import pytest

from tests.chromium import web_server
from tests.support import vrml, write_world
from tests.web.support import Visit, eventually, publish

WORLD = """
EXTERNPROTO Maker [ field SFString file ] "lib/maker.wrl"
DEF Dice Script { url "javascript: function initialize() { print('dice ' + Math.random()); }" }
DEF Endless Script { eventIn SFTime go  url "javascript: function go() { try { for (;;); } catch (error) { go(); } }" }
DEF Greedy Script { eventIn SFTime go  url "javascript: var all = [];
  function go() { for (;;) all.push(new ArrayBuffer(1e7)); }" }
DEF Faulty Script { eventIn SFTime go  url "javascript: function go() {
  null.x; }" }
DEF Sound Script { eventIn SFTime go  url [ "Missing.class" "missing.js" "sound.js" ] }
Maker { file "lib/part.wrl" }
DEF Curious Script { eventIn SFTime go  eventIn MFNode loaded  field SFNode group Group { }  directOutput TRUE
  url "javascript: function go() {
    group.$found['out visible'] = { name: 'visible', access: 'exposedField', type: 'SFBool' };
    try { print('visible is ' + group.visible); } catch (error) { print(error.message); }
    var x3d = '#X3D V4.0 utf8\\\\nPROFILE Full StaticGroup { } Group { }';
    Browser.createVrmlFromURL(new MFString('data:,' + escape(x3d)), Browser.getScript(), 'loaded'); }
  function loaded(nodes) { print('loaded ' + nodes[0].getType() + ' of ' + nodes.length); }" }
DEF Breeder Script { eventIn SFTime go  url "javascript: function go() {
  var text = 'PROTO P0 [ ] { Group { } }';
  for (var i = 0; i < 40; i++) text += ' PROTO P' + (i + 1) + ' [ ] { P' + i + ' { } P' + i + ' { } }';
  Browser.createVrmlFromString(text + ' P40 { }'); }" }
"""
MAKER = """PROTO Maker [ field SFString file "" ] { DEF Holder Group { }
  Script { field SFString file IS file  field SFNode holder USE Holder  directOutput TRUE
    url "javascript: function initialize() {
      Browser.createVrmlFromURL(new MFString(file), holder, 'children'); }" } }"""
# The page's player dispatches each message of the frame as an event.
LISTEN = """async () => {
  const { Player } = await import(new URL("player.js", document.querySelector("script[type=module]").src));
  window.scriptErrors = [];
  Player.prototype.dispatchEvent = function (event) {
    if (event.type === "script-error") scriptErrors.push(event.detail);
    return EventTarget.prototype.dispatchEvent.call(this, event);
  };
}"""


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    top = tmp_path_factory.mktemp("scripts")
    write_world(top / "worlds" / "a.wrl", WORLD)
    write_world(top / "worlds" / "lib" / "maker.wrl", MAKER)
    write_world(top / "worlds" / "lib" / "part.wrl", "Script { url \"javascript: print('part')\" }")
    (top / "worlds" / "sound.js").write_text(
        "# An old comment\nfunction go() { print('' + new ArrayBuffer(1e8).byteLength); }"
    )
    publish(top / "worlds", top / "site", "--include", "lib")
    return top


@pytest.fixture(scope="module")
def visit(browser, top):
    with web_server(top / "site") as server, Visit(browser, f"{server.url}/a.wrl.html").ready() as visit:
        yield visit


def test_random_numbers_are_those_of_a_trace(visit, top):
    [traced] = re.findall(r"dice 0\.\d+", vrml("trace", top / "worlds" / "a.wrl").stdout)
    eventually(lambda: visit.has_printed(traced))


def test_a_url_is_also_tried_from_the_file_of_the_instance(visit):
    eventually(lambda: visit.has_printed("part"))


def test_a_script_reaches_no_field_or_node_of_x3d(visit):
    visit.ask("node('Curious').go = 1")
    eventually(lambda: visit.has_printed("loaded Group of 1"))
    assert visit.has_printed("'Group' has no field 'visible'")


def test_a_script_that_goes_past_a_limit_is_stopped_alone_and_each_error_is_posted(visit):
    visit.page.evaluate(LISTEN)
    visit.ask("for (const name of ['Greedy', 'Endless', 'Faulty', 'Sound']) node(name).go = 1")
    eventually(lambda: visit.has_printed("100000000"))
    eventually(lambda: visit.page.evaluate("scriptErrors.length") == 3)
    greedy, endless, faulty = visit.page.evaluate("scriptErrors")
    assert (greedy["script"], greedy["stopped"]) == ("Greedy", True)
    assert "too much memory" in greedy["message"]
    assert (endless["script"], endless["stopped"]) == ("Endless", True)
    assert "ran for more than" in endless["message"]
    assert (faulty["file"], faulty["handler"], faulty["line"], faulty["stopped"]) == ("a.wrl", "go", 2, False)
    assert visit.state == "ready"


def test_text_with_billions_of_nodes_is_given_up(visit):
    visit.ask("node('Breeder').go = 1")
    why = "createVrmlFromString: its nodes take too long to make"
    eventually(lambda: visit.has_printed(f"Script Breeder in a.wrl, program, line ?: {why}"))
