"""The files whose names a script puts together: what is published of them, and what the pages are told."""

import json
from pathlib import Path

import pytest
from PIL import Image

from tests.support import write_world
from tests.web.support import image, listed, publish, stored, stored_names, unpacked
from tests.web.test_republishing import contents
from vrmltool.files.options import ReadOptions
from vrmltool.web import jobs, requests
from vrmltool.web.player import CORE
from vrmltool.web.selection import Selection

BALL = (
    "Shape { appearance Appearance { material Material { emissiveColor %s diffuseColor 0 0 0 } } geometry Sphere {} }"
)


@pytest.fixture(autouse=True)
def _quickly_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(jobs, "STILL_SIZE", (64, 48))
    Path("player").mkdir()
    Path("player", CORE).touch()


def stage(part, picture="none"):
    """A world that asks for part.wrl and picture.png, whose names stand nowhere in its text."""
    write_world(
        Path("archive/stage.wrl"),
        f"""Viewpoint {{ position 0 0 4 }} DEF G Group {{ }}
        Switch {{ choice Shape {{ appearance Appearance {{ texture DEF T ImageTexture {{ }} }} }} }}
        Script {{ field SFNode group USE G field SFNode texture USE T directOutput TRUE url "javascript:
          function initialize() {{
            Browser.createVrmlFromURL(new MFString('{part}.' + 'wrl'), group, 'addChildren');
            texture.url = new MFString('{picture}.' + 'png');
          }}" }}""",
    )


def strongest_colour_of_still(site="site"):
    with Image.open(stored("stage.jpg", "previews", site)) as still:
        middle = still.getpixel((32, 24))
    return max(middle) > 200 and "RGB"[middle.index(max(middle))]


@pytest.mark.parametrize("source", ["archive", "archive/stage.wrl"])
def test_what_a_run_asks_for_is_published_and_drawn(source):
    stage("parts/ball", "art/1")
    image("archive/art/1.png")
    image("archive/art/2.png")
    for colour, strongest in (("0 1 0", "G"), ("0 0 1", "B")):
        write_world(Path("archive/parts/ball.wrl"), BALL % colour)
        publish(source, "site", "--player", "player")
        assert strongest_colour_of_still() == strongest
    assert stored_names() == {"stage.wrl", "ball.wrl", "1.png"}
    assert listed("stage.wrl.html")["files"].keys() == {"stage.wrl", "parts/ball.wrl", "art/1.png"}

    Path("archive/art/1.png").unlink()
    publish(source, "site", "--player", "player")
    publish(source, "fresh", "--player", "player")
    assert contents("site") == contents("fresh")


@pytest.mark.parametrize("folder", ["../private", "link", ".drafts"])
def test_a_run_takes_nothing_that_is_outside_the_folder_or_hidden(folder):
    stage(f"{folder}/ball", f"{folder}/scan")
    for real in ("private", "archive/.drafts"):
        write_world(Path(real, "ball.wrl"), BALL % "0 1 0")
        image(f"{real}/scan.png")
    Path("archive/link").symlink_to("../private")
    publish("archive/stage.wrl", "site", "--player", "player")
    assert not [path for path in Path("site").rglob("*") if path.name.startswith(("ball.", "scan."))]
    assert not strongest_colour_of_still()


def test_the_sites_list_is_in_no_page():
    stage("none")
    write_world(Path("archive/other.wrl"), "")
    image("archive/labels/1.png")
    publish("archive", "site", "--player", "player", "--include", "labels/")
    page = listed("stage.wrl.html")
    assert page["files"].keys() == page["links"].keys() == {"stage.wrl"}
    whole = json.loads(unpacked(Path("site", page["siteList"])))
    assert whole["files"].keys() == {"stage.wrl", "other.wrl", "labels/1.png"}
    assert whole["links"]["other.wrl"] == "other.wrl.html"


def test_a_view_runs_a_world_again_only_when_something_that_it_looked_for_has_changed(monkeypatch):
    def select():
        return Selection(Path("archive/stage.wrl"), ReadOptions(), processes=1, runs=cache).inventory

    cache, runs, run = {}, [], requests._run
    monkeypatch.setattr(requests, "_run", lambda *arguments: runs.append(1) or run(*arguments))
    stage("ball")
    assert (len(select().worlds), len(select().worlds), len(runs)) == (1, 1, 1)
    write_world(Path("archive/ball.wrl"), "")
    assert (len(select().worlds), len(runs)) == (2, 2)


@pytest.mark.parametrize(
    ("url", "is_run"),
    [
        ("javascript: function initialize() { words = new MFString('a' + 'b'); }", False),
        ("javascript: function initialize() { Browser.loadURL(new MFString('a' + 'b'), new MFString()); }", False),
        ("javascript: function initialize() { part = new SFNode('Inline { ' + rest); }", True),
        ("javascript: function initialize() { Browser.addRoute(self, 'names', picture, 'url'); }", True),
        ("createVrmlFromURL.class", False),
    ],
)
def test_a_world_is_run_only_if_a_page_could_ask_for_a_file(url, is_run):
    runs = {}
    Selection(write_world(Path("a.wrl"), f'Script {{ url "{url}" }}'), ReadOptions(), processes=1, runs=runs)
    assert bool(runs) == is_run
