"""X3D and Inventor files in a published site."""

from pathlib import Path

import pytest

from tests.support import write_world
from tests.web.support import listed, names_in, publish, stored, stored_text, unpacked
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
