"""X3D and Inventor files in a published site."""

from pathlib import Path

import pytest

from tests.support import write_world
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
