"""Scripts on a page, by the cases that they pass offline."""

import pytest

from tests.chromium import web_server
from tests.runtime.scripting import contact_cases, x3d_cases
from tests.runtime.scripting.contact_cases import SIZE
from tests.support import write_world
from tests.web.support import Visit, eventually, publish

CASES = contact_cases.CASES | x3d_cases.CASES

# Starting the player takes seconds, so one page is made to load each case in turn, as it does under `vrml view`.
LOAD = """async name => {
  const { Player } = await import(new URL("player.js", document.querySelector("script[type=module]").src));
  const page = new DOMParser().parseFromString(await (await fetch(name + ".html")).text(), "text/html");
  const setup = JSON.parse(page.getElementById("setup").textContent);
  const start = await (await fetch(setup.start)).json();
  if (!window.player) {
    window.player = new Player();
    await player.start(setup.player);
    document.getElementById("cover").remove();
  }
  const ended = new Promise(resolve => { player.on("ready", () => resolve()); player.on("failed", resolve); });
  setup.site = { aliases: {}, files: {}, links: {} };
  player.load(setup, { start, shared: { fields: [], kinds: [], avatars: [] } });
  return ended;
}"""


@pytest.fixture(scope="module")
def visit(browser, tmp_path_factory):
    top = tmp_path_factory.mktemp("contact")
    for number, (text, _) in enumerate(CASES.values()):
        write_world(top / "worlds" / f"{number}.wrl", text)
    (top / "worlds" / "blank.wrl").touch()  # Its page starts no player of its own.
    publish(top / "worlds", top / "site")
    with web_server(top / "site") as server, Visit(browser, f"{server.url}/blank.wrl.html", SIZE) as visit:
        yield visit


def test_each_case_prints_what_it_should(visit):
    printed = {}
    for number, (name, (_, expected)) in enumerate(CASES.items()):
        visit.printed.clear()
        assert visit.page.evaluate(LOAD, f"{number}.wrl") is None, name
        eventually(lambda: visit.ask("node('Steps').done") == 3, name)
        visit.ask("browser.nextFrame().then(() => browser.nextFrame())")
        printed[name] = list(visit.printed), expected
    assert {name: lines for name, lines in printed.items() if lines[0] != lines[1]} == {}
