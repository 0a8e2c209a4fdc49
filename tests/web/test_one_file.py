"""`vrml export -o world.html`: what the file holds, and that it plays from disk."""

import base64
import gzip
import io
import json
import re
import wave
from pathlib import Path

import numpy as np
import pytest
import uharfbuzz
from pytest import approx
from selectolax.lexbor import LexborHTMLParser

import vrmltool
from tests.support import vrml, write_world
from tests.web.support import Visit, eventually, image
from tests.web.test_sounds import LISTEN

thorough = pytest.mark.thorough
PITCH = 500
TITLE = "</title></script><script>alert(1)</script><!--"
WORLD = f"""
WorldInfo {{ title "{TITLE}" }}
Viewpoint {{ }}
Anchor {{ url "other.wrl" children Inline {{ url "parts/box.wrl" }} }}
Anchor {{ url "notes.html" }}
DEF Secret Transform {{
  translation 3 0 0
  children Shape {{ appearance Appearance {{ texture ImageTexture {{ url "secret.png" }} }} geometry Cone {{ }} }}
}}
Transform {{
  translation -4 2 0
  children Shape {{ geometry DEF Label Text {{ fontStyle FontStyle {{ family "SANS" }} }} }}
}}
Sound {{ maxFront 99 maxBack 99 source DEF Clip AudioClip {{ url "tone.wav" loop TRUE }} }}
DEF Logic Script {{ eventOut MFString words url "logic.js" }}
ROUTE Logic.words TO Label.string
"""
BOX = 'Shape { appearance Appearance { texture ImageTexture { url "green.png" } } geometry Box { } }'


@pytest.fixture
def world(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    image("parts/green.png", colour="#00ff00")
    image("secret.png")
    write_world(tmp_path / "parts/box.wrl", BOX)
    write_world(tmp_path / "other.wrl", "DEF Private Shape { geometry Sphere { } }")
    Path("notes.html").write_text("<p>Private</p>")
    Path("logic.js").write_text("function initialize() { words = new MFString('\\u03a9 ' + 6 * 7); }")
    with wave.open("tone.wav", "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes((16000 * np.sin(np.arange(8000) * 2 * np.pi * PITCH / 8000)).astype("<i2").tobytes())
    write_world(tmp_path / "world.wrl", WORLD)
    return tmp_path / "world.wrl"


def exported(world, *options, status=0):
    page = world.with_suffix(".html")
    ran = vrml("export", world, "-o", page, *options)
    assert ran.exit_code == status, ran.stderr
    return page


def held_in(page):
    """The unpacked files of a page, by their names without folders or stamps."""
    held = {}
    for element in LexborHTMLParser(page.read_text()).css("script[data-file]"):
        name = re.sub(r"\.[0-9a-f]{16}\b", "", element.attributes["data-file"].rpartition("/")[2])
        data = base64.b64decode(element.text())
        held[name.removesuffix(".gz")] = gzip.decompress(data) if name.endswith(".gz") else data
    return held


def test_the_page_holds_what_the_world_loads_and_nothing_else(world):
    page = exported(world, "--hide", "Secret")
    held = held_in(page)
    assert page.stat().st_size < 2_000_000
    assert held["green.png"] == Path("parts/green.png").read_bytes()
    assert held["tone.wav"] == Path("tone.wav").read_bytes()
    assert {name for name in held if name.endswith(".wrl")} == {"world.wrl", "box.wrl", "figure.wrl", "other.wrl"}
    assert {name for name in held if name.endswith(".ttf")} == {"SERIF-PLAIN.ttf", "SANS-PLAIN.ttf"}
    assert uharfbuzz.Font(uharfbuzz.Face(held["SANS-PLAIN.ttf"])).get_nominal_glyph(0x3A9)
    assert {"logic.js", "quickjs.wasm"} <= held.keys()

    readable = LexborHTMLParser(page.read_text())
    assert readable.css_first("title").text() == TITLE
    assert len(readable.css("script:not([type])")) == 1
    assert len(readable.css("#about > details")) == 4  # The licences of X_ITE, QuickJS, DejaVu and STIX.
    assert "'self'" not in readable.css_first("meta[http-equiv=Content-Security-Policy]").attributes["content"]
    for element in readable.css("script[data-file]"):
        element.inner_html = ""
    own_files = [held[name].decode() for name in ("world.wrl", "box.wrl", "other.wrl", "world.json", "rooms.json")]
    everything = "\n".join([readable.html, *own_files])
    for private in ("Secret", "secret", "Cone", "Private", world.parent.name):
        assert private not in everything


@thorough
def test_python_and_a_second_run_give_the_same_bytes(world):
    page = exported(world, "--view", "top")
    again = io.BytesIO()
    vrmltool.export(world, again, format="html", view="top")
    assert again.getvalue() == page.read_bytes()


@thorough
def test_a_plain_world_gets_no_script_engine_and_no_font(world):
    held = held_in(exported(world.parent / "other.wrl"))
    assert not [name for name in held if name.endswith((".ttf", ".wasm"))]


@thorough
def test_a_world_that_a_script_only_leads_to_stays_out(world):
    write_world(world.with_name("next.wrl"), "Viewpoint { } Shape { geometry Box { } }")
    program = "function go() { Browser.loadURL(new MFString('next.wrl'), new MFString()); }"
    write_world(world, f'Shape {{ geometry Box {{ }} }} Script {{ eventIn SFTime go url "javascript: {program}" }}')
    assert "next.wrl" not in held_in(exported(world))


@thorough
def test_a_script_that_composes_names_brings_no_file_that_is_only_linked_to(world):
    program = "function initialize() { texture.url = new MFString('parts/' + 'gre' + 'en.png'); }"
    write_world(
        world,
        f"""Anchor {{ url "other.wrl" }} Anchor {{ url "secret.png" }}
        Shape {{ appearance Appearance {{ texture DEF T ImageTexture {{ }} }} geometry Box {{ }} }}
        Script {{ directOutput TRUE field SFNode texture USE T url "javascript: {program}" }}""",
    )
    held = held_in(exported(world))
    assert "green.png" in held
    assert "secret.png" not in held
    assert not [name for name, data in held.items() if b"Private" in data and name.endswith(".wrl")]


@thorough
def test_a_file_that_is_linked_to_stays_in_if_a_script_loads_it(world):
    program = "function initialize() { room.url = new MFString('parts/' + 'bo' + 'x.wrl'); }"
    write_world(
        world,
        f"""Anchor {{ url "parts/box.wrl" }} DEF Room Inline {{ }}
        Script {{ directOutput TRUE field SFNode room USE Room url "javascript: {program}" }}""",
    )
    assert {"box.wrl", "green.png"} <= held_in(exported(world)).keys()


@thorough
def test_a_link_to_a_hidden_part_does_not_bring_it_back(world):
    hidden = 'DEF Secret Transform { children Inline { url "parts/box.wrl" } }'
    write_world(world, f'{hidden} Anchor {{ url "parts/box.wrl" children Shape {{ geometry Box {{ }} }} }}')
    assert not {"box.wrl", "green.png"} & held_in(exported(world, "--hide", "Secret")).keys()


@thorough
def test_a_page_past_the_limit_is_refused(world):
    ran = vrml("export", world, "-o", "world.html", "--limit", f"page-bytes={Path('tone.wav').stat().st_size}")
    assert ran.exit_code != 0
    assert "--limit page-bytes=N" in ran.stderr
    assert not Path("world.html").exists()


@thorough
@pytest.mark.parametrize("file", ["tone.wav", "parts/green.png", "parts/box.wrl", "logic.js"])
def test_a_missing_file_is_one_loss(world, file):
    Path(file).unlink()
    ran = vrml("export", world, "-o", "world.html")
    assert ran.exit_code == 1
    assert len([line for line in ran.stderr.splitlines() if "warning[" in line and Path(file).name in line]) == 1


@thorough
@pytest.mark.parametrize(
    "options",
    [["--cut", "z>0"], ["--paint", "Secret=red"], ["--edges"], ["--ortho"], ["--time", "1"], ["--zoom", "2"]],
    ids=lambda options: options[0],
)
def test_what_a_page_cannot_show_is_refused(world, options):
    ran = vrml("export", world, "-o", "world.html", *options)
    assert (ran.exit_code, Path("world.html").exists()) == (2, False)
    assert options[0].removeprefix("--") in ran.stderr


@thorough
def test_a_page_that_the_world_links_to_is_not_overwritten(world):
    assert vrml("export", world, "-o", "notes.html").exit_code == 2
    assert Path("notes.html").read_text() == "<p>Private</p>"


@thorough
def test_each_world_of_a_folder_gets_a_page(world, tmp_path_factory):
    output = tmp_path_factory.mktemp("pages")
    assert vrml("export", world.parent, "--format", "html", "-o", output, "--jobs", 1).exit_code == 0
    assert "green.png" in held_in(output / "parts/box.html")
    assert "green.png" not in held_in(output / "other.html")


@thorough
def test_one_file_plays_from_disk_with_a_texture_a_sound_and_a_script(browser, world, tmp_path_factory):
    page = exported(world).rename(tmp_path_factory.mktemp("inbox") / "sent.html")
    with Visit(browser, page.as_uri()).ready() as visit:
        assert visit.ask("node('Label').string[0]") == "\N{GREEK CAPITAL LETTER OMEGA} 42"
        picture = visit.picture()
        height, width, _ = picture.shape
        assert picture[height // 2, width // 2] == approx([0, 255, 0], abs=3)
        assert (picture[: height // 3].min(axis=2) > 200).sum() > 50, "the white Text is not drawn"
        visit.click(10, 10)

        def is_heard():
            peak, pitch = visit.ask(LISTEN)
            return peak > 0.05 and pitch == approx(PITCH, abs=8)

        eventually(is_heard, "the tone")
        loaded = visit.page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
        assert [url for url in loaded if not url.startswith(("blob:", "data:"))] == []
        assert visit.ask("origin") == "null"
        assert not visit.errors


@thorough
def test_the_page_asks_for_nothing_but_itself(browser, world):
    page = exported(world)
    with browser.new_context(offline=True) as context:
        asked = []
        context.on("request", lambda request: asked.append(request.url))
        tab = context.new_page()
        tab.goto(page.as_uri())
        tab.wait_for_selector("body[data-state=ready]", timeout=120_000)
    assert [url for url in asked if not url.startswith(("blob:", "data:"))] == [page.as_uri()]


@thorough
def test_without_scripts_the_page_shows_its_still_and_says_what_it_needs(browser, world):
    with browser.new_context(offline=True, java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(exported(world).as_uri())
        assert tab.is_visible("#still")
        assert "JavaScript" in tab.inner_text("#stage")
        assert "Loading" not in tab.inner_text("#stage")


@thorough
def test_a_small_part_in_focus_is_seen_and_is_the_centre_of_turning(browser, world):
    part = "Shape { appearance Appearance { material Material { diffuseColor 0 1 0 } } geometry Box { } }"
    track = "Shape { geometry IndexedLineSet { coord Coordinate { point [ 0 5 0, 90000 5 0 ] } coordIndex [ 0 1 ] } }"
    write_world(world, f"DEF Part Transform {{ translation 7 0 0 children {part} }} {track}")
    page = exported(world, "--focus", "Part", "--view", "front")
    assert json.loads(held_in(page)["world.json"])["focus"] == approx([7, 0, 0], abs=1e-3)
    with Visit(browser, page.as_uri()).ready() as visit:
        red, green, _ = visit.picture().transpose(2, 0, 1)
        assert (green > red + 60).mean() > 0.2
        centre = visit.ask("[...browser.getActiveLayer().getViewpoint().getUserCenterOfRotation()]")
        assert centre == approx([7, 0, 0], abs=1e-3)
        assert not visit.page.is_visible("#badge")
