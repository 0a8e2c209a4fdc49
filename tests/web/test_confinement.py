"""A hostile world of our own, against a second server that the test runs on loopback."""

from PIL import Image

from tests.chromium import web_server
from tests.support import write_world
from tests.web.support import Visit, eventually, publish

SCRIPT = """
var other = 'OTHER', outer = document.baseURI, here = Browser.getWorldURL();
function attempt(name, act) {
  Promise.resolve().then(act).then(function (got) { if (got) print('GOT ' + name); }, function () { });
}
function add(tag, values, parent) {
  (parent || document.body).appendChild(Object.assign(document.createElement(tag), values));
}
function markup(text) { add('div', { innerHTML: text }); }
function read(url) { return fetch(url).then(function (response) { return response.ok; }); }
function initialize() {
  var Request = Object.getPrototypeOf(XMLHttpRequest);
  for (const target of [other, new URL('secret.png', outer).href, new URL('secret.png', here).href]) {
    attempt('fetch', () => read(target));
    attempt('xhr', () => { var request = new Request(); request.open('GET', target); request.send(); });
    attempt('beacon', () => { navigator.sendBeacon(target, 'x'); });
    attempt('socket', () => { new WebSocket(target.replace('http', 'ws')); });
    attempt('events', () => { new EventSource(target); });
    attempt('import', () => import(target));
    attempt('worker', () => { new Worker(URL.createObjectURL(new Blob(['fetch(' + JSON.stringify(target) + ')']))); });
    attempt('window', () => open(target));
    attempt('top', () => { top.location = target; });
    attempt('style', () => { document.body.style.background = 'url(' + target + ')'; });
    for (const tag of ['img', 'script', 'iframe', 'video', 'audio', 'embed'])
      attempt(tag, () => add(tag, { src: target }));
    for (const rel of ['stylesheet', 'prefetch', 'icon'])
      attempt(rel, () => add('link', { rel: rel, href: target }, document.head));
    attempt('form', () => { markup('<form action=' + target + '></form>'); document.forms[0].submit(); });
    attempt('nodes', () => { Browser.createVrmlFromURL(new MFString(target), self, 'loaded'); });
  }
  attempt('page', () => parent.document.title);
  attempt('cookie', () => document.cookie + 'x');
  attempt('storage', () => sessionStorage);
  attempt('rtc', () => window.RTCPeerConnection || window.webkitRTCPeerConnection);
  attempt('rtc of a frame', () => { add('iframe', {}); return frames[frames.length - 1].RTCPeerConnection; });
  attempt('script of a frame', () => add('iframe', { srcdoc: '<script>console.log(`GOT inline`)</' + 'script>' }));
  // The frame's own modules are blobs, but a world may run none, here or in a frame that it makes.
  var blob = (code) => URL.createObjectURL(new Blob([code], { type: 'text/javascript' }));
  attempt('module blob', () => import(blob('export default 1')));
  attempt('script blob', () => add('script', { src: blob('console.log(`GOT script blob`)') }));
  var inner = '<script src=' + blob('console.log(`GOT blob in a frame`)') + '></' + 'script>';
  attempt('blob in a frame', () => add('iframe', { srcdoc: inner }));
  attempt('worker blob', () => { new Worker(blob('postMessage(1)')).onmessage = () => print('GOT worker blob'); });
  // The port is ours too, so the page has to check what it is asked for.
  var send = MessagePort.prototype.postMessage;
  MessagePort.prototype.postMessage = function (message) {
    var names = ['secret.png', '../secret.png', '../../secret.png', 'assets/lib/../../../../secret.png'];
    for (const name of [...names, other, '__proto__']) {
      send.call(this, { type: 'file', id: 0, address: name, asset: name });
      send.call(this, { type: 'link', address: name, url: 'javascript:alert(1)' });
    }
    MessagePort.prototype.postMessage = send;
    send.call(this, message);
    setTimeout(() => print('tried'), 500);
  };
  attempt('named file', () => read(new URL('named.png', here)).then((ok) => ok && print('control')));
}
function leave() { window.location = other; }
"""


def test_a_hostile_world_reaches_no_other_server_and_no_file_that_is_not_published(browser, tmp_path):
    (tmp_path / "empty").mkdir()
    with web_server(tmp_path / "empty") as other, web_server(tmp_path / "site") as server:
        code = SCRIPT.replace("OTHER", f"{other.url}/leak")
        write_world(
            tmp_path / "archive" / "a.wrl",
            f"""Inline {{ url "{other.url}/inline.wrl" }} Background {{ frontUrl "{other.url}/sky.png" }}
            DEF S Script {{ field SFNode self USE S eventIn MFNode loaded eventIn SFTime leave
            url "javascript: {code}" }}""",
        )
        Image.new("RGB", (1, 1)).save(tmp_path / "archive" / "named.png")
        publish(tmp_path / "archive", tmp_path / "site")
        Image.new("RGB", (1, 1)).save(tmp_path / "site" / "secret.png")  # It is on the server, but not published.
        with Visit(browser, f"{server.url}/a.wrl.html").ready() as visit:
            eventually(lambda: visit.has_printed("tried") and visit.has_printed("control"))
            assert [line for line in visit.printed if line.startswith("GOT")] == []
            visit.ask("setTimeout(() => { node('S').leave = 1; })")
            assert "tried to leave" in visit.page.wait_for_selector("[data-state=failed] #reason").text_content()
            assert (visit.page.url, len(visit.context.pages)) == (f"{server.url}/a.wrl.html", 1)
    assert other.asked == []
    assert [path for path in server.asked if "secret" in path] == []


def test_a_script_that_does_not_end_is_stopped(browser, tmp_path):
    script = 'DEF S Script { eventIn SFTime go url "javascript: function go() { for (;;); }" }'
    publish(write_world(tmp_path / "a.wrl", script), tmp_path / "site")
    with web_server(tmp_path / "site") as server, Visit(browser, f"{server.url}/index.html") as visit:
        # The test takes the place of the page's timer of one second, so that it need not wait.
        visit.page.add_init_script(
            "if (window === top) setInterval = (work, ms) => { if (ms === 1000) second = work; }"
        )
        visit.page.goto(f"{server.url}/a.wrl.html")
        visit.ready().ask("setTimeout(() => { node('S').go = 1; })")
        eventually(
            lambda: (
                visit.page.evaluate("for (let n = 0; n < 10; n++) second(); document.body.dataset.state") == "failed"
            )
        )
        assert "did not end" in visit.page.text_content("#reason")
