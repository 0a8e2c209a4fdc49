"""Worlds within a site's own pages: their links, their frames, and when they start."""

from pathlib import Path

import pytest

from tests.chromium import web_server
from tests.web.support import Visit, eventually, listed, publish, running

HEADER = '#VRML V2.0 utf8\nViewpoint { position 0 0 6 } DEF Far Viewpoint { description "Far" position 0 0 20 }\n'
BOX = "children Shape { geometry Box {} }"
ROOM = f"""{HEADER}DEF A Anchor {{ url "kettle.html" parameter " TARGET = 'Notes'" {BOX} }}
Anchor {{ url "hall.wrl" }} Anchor {{ url "javascript:parent.notes.location='stove.html'" }}
DEF S Script {{
  eventIn SFString note  eventIn SFString flood
  url "javascript:
    function note(name) {{
      Browser.loadURL(new MFString('javascript:window.open(\\"' + name + '.html\\", \\"notes\\")'), new MFString());
    }}
    function flood(target) {{
      for (var i = 0; i < 20; i++) Browser.loadURL(new MFString('stove.html'), new MFString('target=' + target));
    }}"
}}"""
FILES = {
    "room.wrl": ROOM,
    "hall.wrl": f"{HEADER}Group {{ {BOX} }}",
    "index.html": '<frameset rows="*,60"><frame name=main src=main.html><frame name=notes src=blank.html></frameset>',
    "main.html": '<embed src="room.wrl" width=300 height=200><p style="height: 2000px">',
    "tiny.html": '<embed src="room.wrl" width=100 height=80>',
    "many.html": '<embed src="hall.wrl" width=300 height=280><p style="height: 400px"></p>' * 30,
    "crowd.html": '<embed src="hall.wrl" width=100 height=80>' * 9,
    **{f"{name}.html": f"<p>{name}" for name in ("blank", "kettle", "stove")},
}


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    top = tmp_path_factory.mktemp("embedded")
    write(top / "old", FILES)
    publish(top / "old", top / "www" / "site")
    return top / "www" / "site"


@pytest.fixture(scope="module")
def site(published):
    with web_server(published.parent) as server:
        yield f"{server.url}/site"


def frame_with(visit, ending):
    def find():
        visit.page.wait_for_timeout(1)
        return next((frame for frame in visit.page.frames if frame.url.partition("#")[0].endswith(ending)), None)

    return eventually(find, ending)


class Embedded:
    """A world's page in any frame of a visit, once it is ready."""

    def __init__(self, visit, name="room.wrl.html"):
        self.frame = frame_with(visit, name)
        self.frame.wait_for_selector("body[data-state=ready]", state="attached")
        self._mouse = visit.page.mouse

    def ask(self, expression):
        prelude = "const node = name => document.getElementById('player').browser.currentScene.getNamedNode(name)"
        return self.frame.child_frames[0].evaluate(f"{{ {prelude}; {expression}; }}")

    def box(self, selector):
        return self.frame.locator(selector).bounding_box()

    def click(self, url=None, target=""):
        """Click the Anchor in the middle, which may be given another URL first."""
        if url:
            self.ask(f"node('A').url[0] = {url!r}; node('A').parameter[0] = 'target={target}'; 0")
        stage = self.box("#stage")
        middle = (stage["x"] + stage["width"] / 2, stage["y"] + stage["height"] / 2)
        self._mouse.move(*middle)
        self._mouse.click(*middle)


def test_a_script_url_is_published_as_a_link_or_as_a_note(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    anchors = """
        Anchor { url "javascript:window.open('notes/a.html', 'notes')" } Anchor { url "javascript:showNote(1)" }
        Anchor { url "javascript:location='hall.wrl'" } Anchor { url [ "javascript:spare()" "hall.wrl" ] }"""
    files = {"index.html": "<embed src=vrml/room.wrl>", "notes/a.html": "<p>a", "vrml/hall.wrl": HEADER}
    write("old", {**files, "vrml/room.wrl": HEADER + anchors})
    publish("old", "site")
    # The program ran in the page, so its URL is relative to that.
    assert Path("site/notes/a.html").exists()
    setup = listed("vrml/room.wrl.html")
    assert setup["links"][setup["aliases"]["vrml/notes/a.html"]] == "notes/a.html"
    page = Path("site/vrml/room.wrl.html").read_text()
    assert page.count("needed the old page") == 1
    assert "javascript:showNote(1) needed the old page" in page


def test_a_world_in_a_page_opens_notes_in_a_named_frame(browser, site):
    with Visit(browser, f"{site}/index.html") as visit:
        world, notes = Embedded(visit), visit.page.frame("notes")
        assert world.box("#stage")["width"] == 300
        assert world.box("#stage")["height"] >= 170
        assert not world.frame.evaluate("document.hasFocus()")
        world.click()
        notes.wait_for_url("**/kettle.html")
        world.click("javascript:parent.notes.location='stove.html'")
        notes.wait_for_url("**/stove.html")

        # What a Script opens, and a change of viewpoint, add nothing to the history.
        length = visit.page.evaluate("history.length")
        world.ask("void (node('S').note = 'kettle')")
        notes.wait_for_url("**/kettle.html")
        world.frame.select_option("#viewpoints", label="Far")
        world.frame.wait_for_url("**#Far")
        assert visit.page.evaluate("history.length") == length
        assert visit.errors == visit.blocked == []


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("url", "target", "depth"),
    [
        ("hall.wrl", "", 2),
        ("kettle.html", "", 1),
        ("kettle.html", "_SELF", 1),
        ("kettle.html", "_parent", 0),
        ("hall.wrl", "_top", 0),
    ],
)
def test_a_target_means_what_it_meant_to_a_plug_in(browser, site, url, target, depth):
    with Visit(browser, f"{site}/index.html") as visit:
        Embedded(visit).click(url, target)
        frame = frame_with(visit, url.replace(".wrl", ".wrl.html"))
        for _ in range(depth):
            frame = frame.parent_frame
        assert frame is visit.page.main_frame


@pytest.mark.thorough
def test_without_the_frame_a_click_opens_one_window_and_a_script_floods_none(browser, site):
    with Visit(browser, f"{site}/room.wrl.html") as visit:
        world = Embedded(visit)
        world.ask("window.name = 'Notes'")  # The sandboxed frame must not become the target.
        world.ask("void (node('S').flood = 'Notes')")
        assert "another page" in world.frame.wait_for_selector("#notice").text_content()
        assert len(visit.context.pages) == 1
        visit.page.keyboard.press("Escape")
        with visit.context.expect_page() as opened:
            world.click()
        opened.value.wait_for_url("**/kettle.html")
        opened.value.close()
        world.ask("void (node('S').flood = '_blank')")
        visit.page.wait_for_timeout(1000)
        assert len(visit.context.pages) <= 2
        assert (visit.state, visit.page.url) == ("ready", f"{site}/room.wrl.html")


@pytest.mark.thorough
def test_a_notice_does_not_cover_a_tiny_world(browser, site):
    with Visit(browser, f"{site}/tiny.html") as visit:
        world = Embedded(visit)
        stage, link = world.box("#stage"), world.box("#full-page")
        assert stage["height"] >= 56
        assert link["x"] + link["width"] <= stage["x"] + 100
        world.click("javascript:document.title='ran'")
        assert "needed the old page's script" in world.frame.wait_for_selector("#notice").text_content()
        stage = world.box("#stage")
        assert stage["height"] >= 45
        assert world.box("#notice")["y"] >= stage["y"] + stage["height"]
        close = world.box("#notice button")
        assert close["y"] + close["height"] <= stage["y"] + 80
        assert "ran" not in [frame.title() for frame in visit.page.frames]
        world.frame.click("#notice button")
        world.frame.click("#full-page")
        visit.page.wait_for_url(f"{site}/room.wrl.html")


@pytest.mark.thorough
def test_a_served_world_takes_keys_and_the_wheel_only_after_a_click(browser, published):
    with (
        running("serve", published, "--port", 0) as address,
        Visit(browser, f"{address.rstrip('/')}/main.html") as visit,
    ):
        page, world = visit.page, Embedded(visit)
        assert not world.frame.is_visible("#join")
        page.mouse.move(30, 30)
        page.mouse.wheel(0, 10)
        eventually(lambda: page.evaluate("scrollY") == 10)
        page.mouse.click(30, 30)
        eventually(lambda: world.ask("document.hasFocus()"))
        for key in ("Space", "ArrowDown", "PageDown"):
            page.keyboard.press(key)
        world.frame.wait_for_url("**#Far")
        page.mouse.wheel(0, 10)
        page.wait_for_timeout(300)
        assert page.evaluate("scrollY") == 10


STATES = "[...document.querySelectorAll('iframe')].map(frame => frame.contentDocument.body?.dataset.state)"
PLAYERS = "[...document.querySelectorAll('iframe')].filter(frame => frame.contentWindow.length).length"


@pytest.mark.thorough
def test_only_worlds_in_view_start_and_at_most_eight_play(browser, site):
    with Visit(browser, f"{site}/many.html") as visit:
        page = visit.page
        for count, index in enumerate([*range(9), 0], 1):
            page.evaluate(f"document.querySelectorAll('iframe')[{index}].scrollIntoView()")
            eventually(lambda index=index: page.evaluate(STATES)[index] == "ready")
            assert page.evaluate(PLAYERS) == min(count, 8)
        assert not [line for line in visit.printed if "WebGL contexts" in line]


@pytest.mark.thorough
def test_a_ninth_world_in_view_starts_on_a_click(browser, site):
    with Visit(browser, f"{site}/crowd.html") as visit:
        page = visit.page
        eventually(lambda: page.evaluate(STATES).count("ready") == 8)
        [waiting] = [frame for frame in page.main_frame.child_frames if frame.is_visible("#play")]
        waiting.click("#play")
        waiting.wait_for_selector("body[data-state=ready]", state="attached")
        assert page.evaluate(PLAYERS) == 8
