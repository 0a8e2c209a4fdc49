"""The pages of a mirror that wget has made."""

from pathlib import Path

import numpy as np
import pytest

from tests.chromium import web_server
from tests.support import write_world
from tests.web.support import Visit, eventually, image, publish
from tests.web.test_pages import quad
from vrmltool.web.names import servable

SCRIPT = """function initialize() {
    var site = 'http://www.old.example/';
    whole = new MFString('http://art.example:8080/a.cgi?n=1');
    joined = new MFString(site + 'tex/' + 'b' + '.png');
    fromTop = new MFString('/tex/' + 'c' + '.png');
    onDisk = new MFString('C:\\\\Ann\\\\maps\\\\d.png');
}"""
COLOURS = {
    "art.example+8080/a.cgi@n=1": (255, 0, 0),
    "old.example/tex/b.png": (0, 255, 0),
    "old.example/tex/c.png": (0, 0, 255),
    "old.example/w/maps/d.png": (0, 255, 255),
}


@pytest.mark.parametrize(
    ("name", "served"),
    [("d/show.cgi?id=2", "d/show.cgi@id=2"), ("show.php", "show_php"), ("s@t=1%3A2", "s@t=1_3A2"), ("a.txt", "a.txt")],
)
def test_a_static_host_neither_runs_nor_refuses_the_name_of_a_page(name, served):
    assert servable(name) == served


@pytest.mark.thorough
def test_absolute_urls_work_in_a_world_and_in_its_script(browser, tmp_path):
    mirror = tmp_path / "mirror"
    for name, colour in COLOURS.items():
        image(mirror / name, colour=colour)
    events = ["whole", "joined", "fromTop", "onDisk"]
    places = [-3, -1, 1, 3]
    quads = "".join(quad(x, f"DEF {event} ImageTexture {{ }}") for x, event in zip(places, events, strict=True))
    text = f'Viewpoint {{ }} Anchor {{ url "http://old.example/w/show.cgi?id=2" children [ {quads} ] }}'
    text += f'DEF S Script {{ url "s.js" {" ".join(f"eventOut MFString {event}" for event in events)} }}'
    text += "".join(f"\nROUTE S.{event} TO {event}.url" for event in events)
    write_world(mirror / "old.example/w/room.wrl", text)
    Path(mirror, "old.example/w/s.js").write_text(SCRIPT)
    write_world(mirror / "old.example/w/show.cgi@id=2", "Shape { geometry Cone { } }")
    publish(mirror, tmp_path / "site")

    with web_server(tmp_path / "site") as server:
        folder = f"{server.url}/old.example/w"
        with Visit(browser, f"{folder}/room.wrl.html").ready() as visit:
            columns = [round(200 + 36.2 * x) for x in places]
            eventually(lambda: np.abs(visit.picture()[150, columns] - list(COLOURS.values())).max() < 25)
            visit.click(columns[1], 150)
            visit.page.wait_for_url(f"{folder}/show.cgi%40id%3D2.html")
            assert visit.ready().blocked == []
