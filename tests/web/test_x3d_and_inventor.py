"""X3D and Inventor files in a published site."""

from pathlib import Path

import pytest

from tests.chromium import web_server
from tests.support import vrml, write_world
from tests.web.controlled import ControlledVisit, rendered
from tests.web.support import listed, names_in, publish, stored, stored_names, stored_text, unpacked
from vrmltool.web.server import response

WORLDS = {
    "a.x3d": """<X3D version='3.3'><Scene><Transform DEF='Secret'><Shape><Sphere radius='777'/></Shape></Transform>
        <Shape><Box/></Shape></Scene></X3D>""",
    "a.x3dv": """#X3D V3.3 utf8\nPROFILE Immersive
        DEF Secret Transform { children Shape { geometry Sphere { radius 777 } } } Shape { geometry Box { } }""",
    "a.iv": "#Inventor V2.1 ascii\nSeparator { DEF Secret Separator { Sphere { radius 777 } } Cube { } }",
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("archive").mkdir()


def test_a_world_gets_a_page_and_its_original_is_only_a_download():
    Path("archive/a.x3d").write_text(WORLDS["a.x3d"])
    Path("archive/b.x3d").write_text(WORLDS["a.x3d"])
    write_world(Path("archive/b.wrl"), "Shape { geometry Box { } }")
    publish("archive", "site")
    assert {name for name in names_in(Path("site")) if name[0] in "ab"} == {"a.x3d.html", "b.wrl.html"}
    assert unpacked(Path("site", listed("a.x3d.html")["files"]["a.x3d"])).startswith(b"#VRML V2.0 utf8")
    original = stored("a.x3d", "originals")
    assert original.read_text() == WORLDS["a.x3d"]
    assert response(original.name, b"").content_type == "application/octet-stream"


@pytest.mark.parametrize("name", WORLDS)
def test_a_hidden_part_does_not_go_online(name):
    Path("archive", name).write_text(WORLDS[name])
    publish("archive", "site", "--hide", "Secret")
    played = stored_text("a.wrl")
    assert "Box" in played and "777" not in played and "Secret" not in played
    assert not Path("site/vrmltool/originals").exists()


def test_the_twin_of_a_world_that_is_left_out_stays_behind_too():
    Path("archive/a.x3d").write_text(WORLDS["a.x3d"])
    write_world(Path("archive/a.wrl"), "Shape { geometry Box { } }")
    write_world(Path("archive/b.wrl"), 'Anchor { url "a.x3d" children Shape { geometry Box { } } }')
    Path("archive/vrml.toml").write_text('[worlds."a.wrl"]\npublish = false\n')
    publish("archive", "site")
    assert stored_names() == {"b.wrl"}


def test_an_old_page_embeds_the_page_of_its_x3d_file():
    Path("archive/a.x3d").write_text(WORLDS["a.x3d"])
    write_world(Path("archive/a.wrl"), "Shape { geometry Box { } }")
    Path("archive/index.html").write_text('<embed src="a.x3d" type="model/x3d+xml">')
    publish("archive", "site")
    assert 'src="a.x3d.html"' in Path("site/index.html").read_text()
    assert Path("site/a.x3d.html").is_file()


def write_x3d(name, text):
    Path("archive", name).write_text(f"#X3D V4.0 utf8\nPROFILE Full\n{text}\n")


def test_a_texture_multiplies_the_colour_only_in_what_x3d_4_defines(browser):
    square = """Shape { geometry Box { size 2 2 0.1 } appearance Appearance {
        material Material { diffuseColor 0.4 1 1 } texture PixelTexture { image 1 1 3 0xFF0000 } } }"""
    write_world(Path("archive/old.wrl"), f"PROTO Old [ ] {{ {square} }}")
    write_x3d(
        "a.x3dv",
        f"""EXTERNPROTO Old [ ] "old.wrl" PROTO New [ ] {{ {square} }} Viewpoint {{ }} {square}
        Transform {{ translation -2 0 0 children Old {{ }} }} Transform {{ translation 2 0 0 children New {{ }} }}""",
    )
    assert "multiplies" not in publish("archive", "site").stderr
    with web_server(Path("site")) as server, ControlledVisit(browser, f"{server.url}/a.x3dv.html") as visit:
        for picture in (visit.ready().advance(0.1).picture(), rendered("archive/a.x3dv")):
            assert picture[90, [76, 120, 164], 0] == pytest.approx([255, 102, 102], abs=3)
        assert visit.errors == []


@pytest.mark.thorough
def test_imported_routes_hiding_and_pauses_work_on_a_page(browser):
    write_x3d("part.x3dv", "DEF Inner Transform { } EXPORT Inner AS Mover")
    write_x3d(
        "a.x3dv",
        """DEF One Inline { url "part.x3dv" } IMPORT One.Mover AS M IMPORT One.Missing
        DEF Clock TimeSensor { cycleInterval 10 startTime 1e9 pauseTime 1000000002 }
        DEF Cue TimeSensor { startTime 1000000004 }
        DEF P PositionInterpolator { key [ 0 1 ] keyValue [ 0 0 0, 10 0 0 ] } DEF Echo Transform { }
        Viewpoint { } DEF Sign Shape { visible FALSE geometry Box { } }
        ROUTE P.value_changed TO Missing.translation ROUTE Cue.cycleTime TO Clock.resumeTime
        ROUTE Clock.fraction_changed TO P.set_fraction ROUTE Clock.isPaused TO Sign.visible
        ROUTE P.value_changed TO M.translation ROUTE M.translation_changed TO Echo.translation""",
    )
    publish("archive", "site")
    with web_server(Path("site")) as server, ControlledVisit(browser, f"{server.url}/a.x3dv.html") as visit:
        visit.ready()
        for time, x, brightness in ((1, 1, 0), (3, 2, 255), (5, 3, 0)):
            assert visit.advance(time).ask("node('Echo').translation.x") == pytest.approx(x, abs=0.1)
            assert visit.picture()[90, 120, 0] == brightness
        assert visit.errors == []


def test_a_file_that_loses_a_hidden_part_keeps_what_only_x3d_says():
    box = "Transform { children Shape { geometry Box { } } }"
    write_x3d("a.x3dv", f"DEF Secret {box} DEF Open {box} EXPORT Secret EXPORT Open")
    publish("archive", "site", "--hide", "Secret")
    played = stored_text("a.wrl")
    assert '"tintsTextures": true, "exports": [["Open", "Open"]]' in played
    assert "Secret" not in played


def test_a_file_that_loses_a_hidden_part_still_tells_of_its_losses():
    secret = "DEF Secret Transform { children Shape { geometry Box { } } }"
    route = "DEF Fade ScalarInterpolator { } ROUTE Fade.value_changed TO Style.size"
    write_x3d(
        "a.x3dv", f'{secret} Shape {{ geometry Text {{ string "a" fontStyle DEF Style FontStyle {{ }} }} }} {route}'
    )
    vrml("publish", "archive", "-o", "site", "--hide", "Secret")
    assert "has 1 loss" in stored_text("a.wrl").partition("# vrmltool losses")[2]


@pytest.mark.thorough
def test_a_script_that_tests_for_x3d_finds_it_on_a_page(browser):
    code = "function initialize() { if (Browser.currentScene) mark.translation = new SFVec3f(1, 0, 0); }"
    script = f'Script {{ directOutput TRUE initializeOnly SFNode mark USE Mark url "ecmascript: {code}" }}'
    write_x3d("a.x3dv", f"DEF Mark Transform {{ children Shape {{ geometry Box {{ }} }} }} {script}")
    publish("archive", "site")
    with web_server(Path("site")) as server, ControlledVisit(browser, f"{server.url}/a.x3dv.html") as visit:
        assert visit.ready().advance(0.5).ask("node('Mark').translation.x") == 1


@pytest.mark.parametrize(("name", "exit_code"), [("Mover", 0), ("Inner", 1)])
def test_an_import_of_what_is_not_exported_is_a_loss(name, exit_code):
    write_x3d("part.x3dv", "DEF Inner Transform { } EXPORT Inner AS Mover")
    route = "DEF Echo Transform { } ROUTE M.translation TO Echo.translation"
    write_x3d("a.x3dv", f'DEF One Inline {{ url "part.x3dv" }} IMPORT One.{name} AS M {route}')
    result = publish("archive", "site", "--report", "report.json")
    assert result.exit_code == exit_code
    for text in (result.stderr, Path("report.json").read_text()):
        assert ("does not export 'Inner'" in text) == bool(exit_code)
