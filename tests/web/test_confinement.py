"""Hostile worlds of our own, against a second server that the test runs on loopback."""

import json
import socketserver
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from tests.chromium import launch_options, web_server
from tests.support import vrml, write_world
from tests.web.support import Visit, eventually, image, publish
from vrmltool.language.schema.vrml97 import VRML97

ATTEMPTS = Path(__file__).with_name("attempts.js").read_text()
# Where each type of node that has a URL stands, so that it is loaded. The others are children.
PLACES = {
    "AudioClip": "Sound { source %s }",
    "ImageTexture": "Shape { appearance Appearance { texture %s } geometry Box { } }",
    "MovieTexture": "Shape { appearance Appearance { texture %s } geometry Box { } }",
}

HOSTILE_SCRIPT = """
function attack() {
  attemptEverything([other], print);
  // These would lead to the frame's window if an object of the interface were one of the frame's own.
  for (const object of [globalThis, Browser, Browser.getName, print, self, new SFVec3f(), new MFString()]) {
    try {
      const found = object.constructor.constructor('return this')();
      if (found.document) print('GOT the window');
      found.location = other;
    } catch (error) { }
  }
  Browser.createVrmlFromURL(new MFString(other), self, 'loaded');
  group.addChildren = Browser.createVrmlFromString(nodes);
  texture.url = new MFString(other, 'secret.png');
  Browser.setDescription(markup);
  print(markup);
}
function leave() {
  Browser.loadURL(new MFString('javascript:location=' + JSON.stringify(other)), new MFString());
  Browser.loadURL(new MFString(other), new MFString('target=_top'));
}
"""

# With the frame's port, code could ask the page for anything. So the page has to check what it is asked for.
FORGE_MESSAGES = """
const send = MessagePort.prototype.postMessage;
MessagePort.prototype.postMessage = function (message) {
  for (const name of ['secret.png', '../secret.png', '../../secret.png', 'assets/lib/../../../../secret.png',
      other, '__proto__']) {
    send.call(this, { type: 'file', id: 0, address: name, asset: name });
    send.call(this, { type: 'link', address: name, url: 'javascript:alert(1)' });
  }
  MessagePort.prototype.postMessage = send;
  send.call(this, message);
  setTimeout(() => console.log('tried'), 500);
};
"""


@pytest.fixture
def browser_with_hints(browser, tmp_path):
    """Chromium ignores `preconnect` in Playwright's usual contexts, which are private windows, but not in a profile."""

    def new_context(viewport):
        options = launch_options()
        return browser.browser_type.launch_persistent_context(tmp_path / "profile", viewport=viewport, **options)

    return SimpleNamespace(new_context=new_context)


class _NoteConnection(socketserver.BaseRequestHandler):
    def handle(self):
        self.server.connections += 1
        if received := self.request.recv(200):
            self.server.requests.append(received)


@contextmanager
def second_server():
    """A server that counts bare TCP `connections`, and keeps the start of whatever `requests` come over them."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _NoteConnection) as server:
        server.url = f"http://127.0.0.1:{server.server_address[1]}/leak"
        server.connections, server.requests, server.daemon_threads = 0, [], True
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def quoted(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def markup_for(url):
    return f"<link rel=preconnect href={url}><img src={url}><meta http-equiv=refresh content=0;url={url}>"


def nodes_that_load(url):
    """A node for each field of the standard that has URLs, and for the other places where a player may find one."""
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"><image href="{url}"/></svg>'
    markup = markup_for(url)
    spellings = [url, url.removeprefix("http:"), f"data:image/svg+xml,{quote(svg)}", f"data:text/html,{quote(markup)}"]
    nodes = []
    for spelling in spellings:
        for name, node_type in VRML97.items():
            fields = [f'{spec.name} "{spelling}"' for spec in node_type.fields.values() if spec.resource]
            if fields:
                nodes.append(PLACES.get(name, "%s") % f"{name} {{ {' '.join(fields)} }}")
    return f"""EXTERNPROTO Far [ ] "{url}#Far" Far {{ }} {" ".join(nodes)}
        Shape {{ geometry Text {{ string "{markup}" fontStyle FontStyle {{ family "{url}.ttf" }} }} }}
        WorldInfo {{ title "{markup}" info "{markup}" }} Viewpoint {{ description "{markup}" }}"""


@pytest.fixture(params=["site", pytest.param("one file", marks=pytest.mark.thorough)])
def page_beside_a_secret(request, tmp_path):
    """A function that takes a world's text and the server of the folder `site`, and returns the URL of its page.

    The folder also has a picture that the world may not load. The one file is opened from disk.
    """

    def make(text, server):
        world = write_world(tmp_path / "archive" / "a.wrl", text)
        image(tmp_path / "archive" / "named.png")
        page = tmp_path / "site" / "a.wrl.html"
        if request.param == "site":
            publish(world.parent, page.parent)
            url = f"{server.url}/{page.name}"
        else:
            page.parent.mkdir(exist_ok=True)
            ran = vrml("export", world, "-o", page)
            assert page.exists(), ran.stderr
            url = page.as_uri()
        image(page.with_name("secret.png"))
        return url

    return make


def successes(visit):
    return [line for line in visit.printed if line.startswith("GOT")]


def test_a_hostile_world_opens_no_connection_to_another_server(browser_with_hints, page_beside_a_secret, tmp_path):
    with second_server() as other, web_server(tmp_path / "site") as server:
        # `publish` sees the first copy of these nodes, and only the player sees the copy that the Script makes.
        nodes = nodes_that_load(other.url)
        url = page_beside_a_secret(
            f"""{nodes} DEF G Group {{ }}
            Shape {{ appearance Appearance {{ texture DEF T ImageTexture {{ url "named.png" }} }} geometry Box {{ }} }}
            DEF S Script {{ directOutput TRUE eventIn MFNode loaded eventIn SFTime attack eventIn SFTime leave
              field SFNode self USE S field SFNode group USE G field SFNode texture USE T
              field SFString other "{other.url}" field SFString markup "{markup_for(other.url)}"
              field SFString nodes {quoted(nodes)}
              url {quoted("javascript:" + ATTEMPTS + HOSTILE_SCRIPT)} }}""",
            server,
        )
        with Visit(browser_with_hints, url).ready() as visit:
            windows = len(visit.context.pages)
            visit.ask("void (node('S').attack = 1)")
            eventually(lambda: visit.has_printed(markup_for(other.url)) or "stopped" in str(visit.printed))
            assert markup_for(other.url) in visit.printed, visit.printed
            assert visit.ask("node('G').children.length") > 20
            visit.ask("void (node('S').leave = 1)")
            visit.page.wait_for_selector(f'#notice a[href="{other.url}"]')
            visit.page.wait_for_timeout(500)
            assert (visit.state, visit.page.url) == ("ready", url)
            assert len(visit.context.pages) == windows
            assert (successes(visit), other.connections) == ([], 0)
            # The test would have noticed a connection with no request, for the page's own hint makes one.
            hint = json.dumps({"rel": "preconnect", "href": other.url})
            visit.page.evaluate(f"void document.head.append(Object.assign(document.createElement('link'), {hint}))")
            eventually(lambda: other.connections, "the connection of the control")
    assert other.requests == []
    assert [path for path in server.asked if "secret" in path] == []


@pytest.mark.thorough
def test_code_in_the_frame_itself_sends_no_request_and_gets_no_other_file(browser, page_beside_a_secret, tmp_path):
    """This is the second barrier, which would hold if a script broke out of its engine."""
    with second_server() as other, web_server(tmp_path / "site") as server:
        url = page_beside_a_secret('Background { frontUrl "named.png" }', server)
        on_disk = (tmp_path / "site" / "secret.png").as_uri()
        targets = json.dumps([other.url, f"{server.url}/secret.png", on_disk, "https://site.invalid/secret.png"])
        with Visit(browser, url).ready() as visit:
            has_cookie = visit.page.evaluate("document.cookie = 'secret=1'; document.cookie")
            assert has_cookie or url.startswith("file:")  # Chromium keeps no cookie for a file.
            visit.ask(f"{ATTEMPTS}; attemptEverything({targets}, console.log)")
            visit.ask(f"const other = '{other.url}'; {FORGE_MESSAGES}; 0")
            assert visit.ask("fetch('https://site.invalid/named.png').then((response) => response.ok)")
            eventually(lambda: visit.has_printed("tried"))
            assert successes(visit) == []
            visit.ask(f"setTimeout(() => {{ location = '{other.url}'; }}, 200)")
            time.sleep(2)  # Only some browsers tell the page that they have refused.
            assert (visit.page.url, len(visit.context.pages)) == (url, 1)
    assert other.requests == []
    assert [path for path in server.asked if "secret" in path] == []


def test_a_frame_that_is_blocked_is_stopped(browser, tmp_path):
    """The loop stands for a built-in function that QuickJS cannot interrupt. A Script's own loop is stopped alone."""
    publish(write_world(tmp_path / "a.wrl", "Shape { geometry Box { } }"), tmp_path / "site")
    with web_server(tmp_path / "site") as server, Visit(browser, f"{server.url}/index.html") as visit:
        # The test takes the place of the page's timers of one second, so that it need not wait.
        visit.page.add_init_script(
            "if (window === top) { const timers = []; window.second = () => timers.forEach((work) => work());"
            "setInterval = (work, ms) => { if (ms === 1000) timers.push(work); } }"
        )
        visit.page.goto(f"{server.url}/a.wrl.html")
        visit.ready().ask("setTimeout(() => { for (;;); })")
        eventually(
            lambda: (
                visit.page.evaluate("for (let n = 0; n < 10; n++) second(); document.body.dataset.state") == "failed"
            )
        )
        assert "did not end" in visit.page.text_content("#reason")
