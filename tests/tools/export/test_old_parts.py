"""What `export --split` does with the files of parts that no longer exist."""

import json
from pathlib import Path

import pytest

from tests.support import vrml, write_world
from vrmltool.files.record import RECORD_NAME


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def split(world, parts, *options, more=""):
    """Write a world with these parts and export it. Returns what the command said."""
    shapes = [f"DEF {name} Transform {{ children Shape {{ geometry Box {{ }} }} }}" for name in parts]
    write_world(Path(world), "\n".join([*shapes, more]))
    return vrml("export", world, "--split", "-o", "out/", *(options or ["--format", "stl"])).stderr


def files():
    return sorted(path.name for path in Path("out").glob("[!.]*"))


@pytest.mark.parametrize("kind", ["stl", "obj"])
def test_the_files_of_a_renamed_part_are_removed(kind):
    split("leg.wrl", ["Hip", "Knee"], "--format", kind)
    said = split("leg.wrl", ["Hip", "Shin"], "--format", kind)
    assert {Path(name).stem for name in files()} == {"Hip", "Shin"}
    assert f"Knee.{kind} is removed" in said


def test_the_files_of_other_exports_are_named_and_left():
    split("a/robot.wrl", ["Hip", "Knee"])
    assert "Hip.stl is from an earlier export" in split("b/robot.wrl", ["Elbow", "Wrist"])
    split("a/robot.wrl", ["Hip", "Knee"], "--format", "stl", "--only", "Hip")
    assert files() == ["Elbow.stl", "Hip.stl", "Knee.stl", "Wrist.stl"]


def test_an_old_file_that_was_changed_is_named_and_left():
    split("leg.wrl", ["Hip", "Knee"])
    Path("out/Knee.stl").write_text("mended by hand")
    assert "Knee.stl is from an earlier export" in split("leg.wrl", ["Hip", "Shin"])
    assert Path("out/Knee.stl").read_text() == "mended by hand"


def test_an_incomplete_export_removes_nothing():
    split("leg.wrl", ["Hip", "Knee", "Foot"])
    assert "Foot.stl is from an earlier export" in split("leg.wrl", ["Hip", "Knee"], more='Inline { url "foot.wrl" }')
    assert "Foot.stl" in files()


def test_a_file_that_the_first_release_wrote_is_named_and_left():
    split("leg.wrl", ["Hip", "Knee"])
    record = Path("out", RECORD_NAME)
    record.write_text(json.dumps({**json.loads(record.read_text()), "made_from": {}}))
    assert "Knee.stl is from an earlier export" in split("leg.wrl", ["Hip", "Shin"])
    assert files() == ["Hip.stl", "Knee.stl", "Shin.stl"]
