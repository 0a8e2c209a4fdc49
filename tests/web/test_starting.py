"""A player that cannot start says why."""

import pytest

from tests.chromium import web_server
from tests.support import write_world
from tests.web.support import Visit, publish

pytestmark = pytest.mark.thorough

# Each script spoils the browser in one way, before the player starts.
CAUSES = {
    "delete Promise.withResolvers": "This browser is too old",
    "delete window.WebAssembly": "The player needs WebAssembly",
    "HTMLCanvasElement.prototype.getContext = () => null": "The player needs WebGL 2",
    "Intl.NumberFormat = function () { throw Error('no numbers'); }": "The player cannot start: no numbers",
}


@pytest.mark.parametrize(("script", "cause"), CAUSES.items())
def test_a_failure_to_start_names_its_cause(browser, tmp_path, script, cause):
    publish(write_world(tmp_path / "a.wrl", "Viewpoint { }"), tmp_path / "site")
    with web_server(tmp_path / "site") as server, Visit(browser, f"{server.url}/index.html") as visit:
        visit.page.add_init_script(script)
        visit.page.goto(f"{server.url}/a.wrl.html")
        assert visit.state == "failed"
        assert visit.page.text_content("#reason").startswith(cause)
