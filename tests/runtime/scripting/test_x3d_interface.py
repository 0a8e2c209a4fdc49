"""X3D's scripting interface: the shared cases, and what only a simulation can show of it."""

import pytest

from tests.runtime.scripting.contact_cases import SECONDS
from tests.runtime.scripting.support import initializing, run, script
from tests.runtime.scripting.x3d_cases import CASES
from tests.support import write_world
from vrmltool.common.diagnostics import WorldError


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    text, lines = CASES[name]
    ran = run(text.removeprefix("#VRML V2.0 utf8\n"), SECONDS)
    assert ran.printed == lines
    assert set(ran.codes) <= {"unknown-browser-property"}


def test_a_scene_from_a_file_replaces_the_world(tmp_path):
    write_world(tmp_path / "next.wrl", "DEF Next Group { }")
    code = "function initialize() { Browser.replaceWorld(Browser.createX3DFromURL(new MFString('next.wrl'))); }"
    write_world(tmp_path / "first.wrl", script(code))
    [holder] = run(tmp_path / "first.wrl").simulation.world.scene.roots
    assert [node.name for node in holder["children"]] == ["Next"]


def test_the_name_of_a_type_is_not_read_as_vrml():
    ran = initializing("Browser.currentScene.createNode('Group { } Shape');")
    assert "there is no node type" in ran.diagnostics[0].message


def test_faulty_xml_is_an_error_that_the_script_can_catch():
    ran = initializing("try { Browser.createX3DFromString('<X3D><Scene>'); } catch (error) { print('caught'); }")
    assert ran.printed == ["caught"]


def test_a_script_cannot_catch_a_limit():
    text = "'Group { children ['.repeat(50) + '] }'.repeat(50)"
    code = f"try {{ Browser.createX3DFromString({text}); }} catch (error) {{ print('caught'); }}"
    with pytest.raises(WorldError, match="limit"):
        initializing(code, limits={"depth": 20})
