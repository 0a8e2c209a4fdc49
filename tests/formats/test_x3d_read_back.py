"""An X3D export reads back as the world that it was made from."""

from tests.corpus.checks.export_x3d_read_back import first_difference, trace_of
from tests.runtime.scripting.support import run
from tests.support import vrml, write_world
from vrmltool.model.loading import ReadOptions

WORLD = """
PROTO Lamp [ ] { Group { children DEF Touch TouchSensor { } } DEF Timer TimeSensor { cycleInterval 0.25 }
  ROUTE Touch.touchTime TO Timer.startTime }
DEF Timer TimeSensor { loop TRUE }
DEF Lamp$1 Lamp { }
DEF Timer TimeSensor { loop TRUE cycleInterval 0.5 }
DEF S Script { field SFNode menu Switch { choice [ Group { } Group { } ] }
  url "vrmlscript: function initialize() { print(menu.choice.length, neverAssigned); }" }
"""
X3D = """<X3D version='3.3' profile='Immersive'><head><meta name='license' content='A &amp; B'/></head><Scene>
<Script DEF='S'><![CDATA[ecmascript: {}]]></Script></Scene></X3D>"""


def exported(world, name):
    assert vrml("export", world, "-o", world.with_name(name)).exit_code == 0
    return world.with_name(name)


def test_names_and_programs_come_back_also_from_a_second_export(tmp_path):
    write_world(world := tmp_path / "world.wrl", WORLD)
    first = exported(world, "first.x3d")
    assert "menu.children.length" in first.read_text()
    assert "DEF='Timer_2'" in first.read_text()
    assert "2 undefined" in "".join(trace_of(first, ReadOptions()))
    assert first_difference(world, tmp_path, first) is None
    assert first_difference(world, tmp_path, exported(first, "second.x3d")) is None


def test_without_the_record_of_names_the_check_finds_a_difference(tmp_path):
    write_world(world := tmp_path / "world.wrl", WORLD)
    first = exported(world, "first.x3d")
    first.write_text(first.read_text().replace("vrmltool-node-names-1", "other"))
    assert "Timer_" in first_difference(world, tmp_path, first)


def test_a_node_is_still_found_by_its_name_in_the_file(tmp_path):
    write_world(world := tmp_path / "world.wrl", "DEF A Transform { scale 2 2 2 } DEF A Transform { }")
    assert tuple(run(exported(world, "world.x3d"))["A_2.scale"]) == (2, 2, 2)


def test_an_x3d_original_keeps_its_meta_elements(tmp_path):
    (world := tmp_path / "world.x3d").write_text(X3D.format(""))
    text = exported(world, "again.x3d").read_text()
    assert "<meta name='license' content='A &amp; B'/>" in text
    assert text.count("license") == 1


def test_prepare_events_is_called_at_every_tick_also_after_an_upgrade(tmp_path):
    (world := tmp_path / "world.x3d").write_text(X3D.format("function prepareEvents() { print('tick'); }"))
    vrml("upgrade", world, "-o", tmp_path / "world.wrl")
    for path in (world, tmp_path / "world.wrl"):
        assert len(run(path, 1, step=0.25).printed) == 5


def test_only_an_upgrade_says_that_other_browsers_lack_x3d_calls(tmp_path):
    (world := tmp_path / "world.x3d").write_text(X3D.format("var scene = Browser.currentScene, m = new SFMatrix4f();"))
    assert "uses X3D's 'SFMatrix4f', 'currentScene'" in vrml("upgrade", world).stderr
    assert "x3d-scripting" not in vrml("export", world, "--format", "x3d", "-o", "-").stderr


TESTING = "function initialize() { print(Browser.currentScene ? 'X3D' : 'VRML97'); }"


def test_a_script_that_tests_for_x3d_finds_it_only_if_it_was_written_in_x3d(tmp_path):
    (modern := tmp_path / "modern.x3d").write_text(X3D.format(TESTING))
    write_world(old := tmp_path / "old.wrl", f'Script {{ url "javascript: {TESTING}" }}')
    for world, answer in ((modern, "X3D"), (old, "VRML97")):
        first = exported(world, f"{world.stem}-1.x3d")
        for path in (world, first, exported(first, f"{world.stem}-2.x3d")):
            assert run(path).printed == [answer]


def test_a_script_gets_the_same_text_for_a_node_of_the_export(tmp_path):
    text = """DEF T Group { }
    PROTO P [ field SFVec3f at 0 0 0 ] {
      DEF T Transform { children [ DEF G Group { } USE G ] translation IS at scale 2 2 2 }
      DEF S Script { eventOut SFVec3f out url [ "javascript: var a;" ] directOutput TRUE } ROUTE S.out TO T.set_scale }
    Script { field SFNode shown Transform { children [ P { } ] scale 3 3 3 }
      url "javascript: function initialize() { print(shown); }" }"""
    write_world(world := tmp_path / "world.wrl", text)
    [printed] = run(world).printed
    assert "TO T.set_scale" in printed
    assert run(exported(world, "world.x3d")).printed == [printed]
