"""`vrml export` of a folder, in the formats that run each world."""

import numpy as np
import pytest
import trimesh

from tests.support import vrml, write_world
from vrmltool.formats.table import FORMATS

BOX = "Shape { appearance Appearance { material Material { } } geometry Box { size 1 2 3 } }"


@pytest.fixture
def library(tmp_path):
    for name in ("a.wrl", "a.vrml", "deep/b.WRL"):
        write_world(tmp_path / "library" / name, BOX)
    return tmp_path / "library"


def listing(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def export(library, output, kind, *more):
    return vrml("export", library, "-o", output, "--format", kind, "--jobs", 1, *more)


@pytest.mark.parametrize("kind", [kind for kind in FORMATS if kind != "urdf"])  # URDF needs a robot.
def test_the_tree_is_kept_and_each_file_is_what_one_export_gives(library, tmp_path, kind):
    ran = export(library, tmp_path / "out", kind)
    assert ran.exit_code == 0 and "3 of 3 worlds exported" in ran.stderr
    made = {name for name in listing(tmp_path / "out") if not name.endswith(".mtl")}
    assert made == {f"a.wrl.{kind}", f"a.vrml.{kind}", f"deep/b.{kind}", ".vrmltool-record.json"}
    vrml("export", library / "deep" / "b.WRL", "-o", tmp_path / f"b.{kind}")
    assert (tmp_path / "out" / "deep" / f"b.{kind}").read_bytes() == (tmp_path / f"b.{kind}").read_bytes()


def test_each_world_has_the_unit_of_its_nearest_settings(library, tmp_path):
    (library / "vrml.toml").write_text('unit = "2.54mm"')
    (library / "deep" / "vrml.toml").write_text('unit = "cm"')
    assert export(library, tmp_path / "out", "stl", "--jobs", 2).exit_code == 0
    for name, unit in (("a.wrl.stl", 2.54), ("deep/b.stl", 10)):
        assert trimesh.load_mesh(tmp_path / "out" / name).extents == pytest.approx(np.array([1, 2, 3]) * unit)


def test_a_bad_world_does_not_stop_the_others(library, tmp_path):
    (library / "0.wrl").write_text("<html>")
    ran = export(library, tmp_path / "out", "stl", "--hide", "NoSuchPart")
    assert ran.exit_code == 1 and "3 of 4 worlds exported" in ran.stderr
    assert len(listing(tmp_path / "out")) == 4


@pytest.mark.parametrize("edited", ["deep/b.obj", "deep/b.mtl"])
def test_a_second_run_replaces_only_its_own_files_and_writes_nothing_after_a_conflict(library, tmp_path, edited):
    out = tmp_path / "out"
    export(library, out, "obj")
    write_world(library / "a.wrl", BOX.replace("3", "4"))
    assert export(library, out, "obj").exit_code == 0
    assert trimesh.load_mesh(out / "a.wrl.obj").extents[2] == 4

    (out / edited).write_text("mine")
    (out / "a.wrl.obj").unlink()
    before = sorted(out.rglob("*"))
    ran = export(library, out, "obj")
    assert ran.exit_code == 2 and edited in ran.stderr
    assert sorted(out.rglob("*")) == before and (out / edited).read_text() == "mine"
    assert export(library, out, "obj", "--force").exit_code == 0 and (out / edited).read_text() != "mine"


def test_a_file_that_any_world_reads_is_not_replaced(library):
    (library / "deep" / "b.stl").write_text("mine")
    write_world(library / "a.wrl", BOX + 'Inline { url "deep/b.stl" }')
    ran = export(library, library, "stl", "--force")
    assert ran.exit_code == 2 and "is an input" in ran.stderr
    assert (library / "deep" / "b.stl").read_text() == "mine"


def test_one_world_goes_into_a_folder_and_a_folder_into_no_file(library, tmp_path):
    for kind in ("stl", "x3d"):
        assert export(library / "a.wrl", f"{tmp_path}/new-{kind}/", kind).exit_code == 0
        assert (tmp_path / f"new-{kind}" / f"a.{kind}").is_file()
    for output in ("-", tmp_path / "all.glb"):
        assert vrml("export", library, "-o", output).exit_code == 2
