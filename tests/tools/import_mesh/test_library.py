"""`vrml import` of a folder, and the options that describe the source."""

import shutil

import numpy as np
import pytest

import vrmltool
from tests.formats.mesh_files import png
from tests.support import vrml

TRIANGLE = "v 0 0 0\nv 10 0 0\nv 0 5 2\n"
PLAIN = f"{TRIANGLE}f 1 2 3\n"
TEXTURED = f"mtllib ../wood.mtl\nusemtl wood\n{TRIANGLE}vt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"
STL = "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n"


@pytest.fixture
def meshes(tmp_path):
    folder = tmp_path / "meshes"
    (folder / "deep").mkdir(parents=True)
    (folder / "wood.png").write_bytes(png())
    texts = {"a.obj": PLAIN, "a.STL": STL, "deep/b.obj": TEXTURED, "deep/c.obj": TEXTURED}
    for name, text in (texts | {"wood.mtl": "newmtl wood\nmap_Kd wood.png\n"}).items():
        (folder / name).write_text(text)
    return folder


def run(source, output, *options):
    return vrml("import", source, "-o", output, "--jobs", 1, *options)


def listing(folder, pattern="*.wrl"):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob(pattern))


def farthest_corner(world):
    (part,) = vrmltool.parts(world)
    low, high = part.vertices.min(axis=0), part.vertices.max(axis=0)
    return np.where(high > -low, high, low)


def test_the_tree_is_kept_and_a_bad_mesh_costs_only_itself(meshes, tmp_path):
    (meshes / "bad.ply").write_text("ply\nnonsense")
    (meshes / "other.fbx").write_text("")
    ran = run(meshes, tmp_path / "out")
    assert ran.exit_code == 1
    assert all(words in ran.stderr for words in ("bad.ply", "other.fbx", "4 of 5 files imported"))
    assert listing(tmp_path / "out") == ["a.STL.wrl", "a.obj.wrl", "deep/b.wrl", "deep/c.wrl"]
    (texture,) = (tmp_path / "out" / "deep").glob("*.png")
    assert all(texture.name in (texture.parent / name).read_text() for name in ("b.wrl", "c.wrl"))


def test_a_second_run_replaces_only_its_own_files(meshes):
    assert run(meshes, meshes).exit_code == 0
    assert run(meshes, meshes, "--unit", "cm").exit_code == 0
    assert farthest_corner(meshes / "a.obj.wrl") == pytest.approx([1, 0.5, 0.2])
    (meshes / "deep" / "b.wrl").write_text("edited")
    assert run(meshes, meshes).exit_code == 2
    assert (meshes / "deep" / "b.wrl").read_text() == "edited"
    assert farthest_corner(meshes / "a.obj.wrl") == pytest.approx([1, 0.5, 0.2])
    assert run(meshes, meshes, "--force").exit_code == 0
    assert farthest_corner(meshes / "a.obj.wrl") == pytest.approx([10, 5, 2])


def test_each_world_has_the_settings_nearest_to_its_place(meshes, tmp_path):
    (tmp_path / "out" / "deep").mkdir(parents=True)
    (tmp_path / "out" / "deep" / "vrml.toml").write_text('unit = "cm"')
    run(meshes, tmp_path / "out")
    assert "One unit is 10 mm" in (tmp_path / "out" / "deep" / "b.wrl").read_text()
    assert "One unit" not in (tmp_path / "out" / "a.obj.wrl").read_text()


def test_an_archive_in_python_and_on_the_command_line(meshes, tmp_path):
    archive = shutil.make_archive(tmp_path / "meshes", "zip", meshes)
    assert run(archive, tmp_path / "one", "--from-unit", "cm").exit_code == 0
    vrmltool.import_mesh(archive, tmp_path / "two", from_unit="cm")
    assert len(listing(tmp_path / "one")) == 4
    for name in listing(tmp_path / "one"):
        assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "two" / name).read_bytes()


@pytest.mark.parametrize("output", ["-", "a.wrl", "x.stl", "X.GLB"])
def test_a_folder_needs_a_folder(meshes, output, monkeypatch):
    monkeypatch.chdir(meshes)
    assert "needs a folder" in run(meshes, output).stderr


@pytest.mark.parametrize(
    ("keywords", "corner"),
    [
        ({"from_unit": "in", "unit": "2.54mm"}, [100, 50, 20]),
        ({"from_unit": "cm"}, [0.1, 0.05, 0.02]),
        ({"from_up": "z"}, [10, 2, -5]),
        ({"from_up": "y", "up": "z"}, [10, -2, 5]),
        ({"from_up": "z", "up": "z"}, [10, 5, 2]),
    ],
)
def test_the_source_is_scaled_and_stood_upright(meshes, tmp_path, keywords, corner):
    vrmltool.import_mesh(meshes / "a.obj", tmp_path / "a.wrl", **keywords)
    assert farthest_corner(tmp_path / "a.wrl") == pytest.approx(corner, abs=1e-4)


def test_the_call_overrides_what_gltf_says_of_itself(meshes, tmp_path):
    run(meshes / "a.obj", tmp_path / "a.wrl")
    vrmltool.export(tmp_path / "a.wrl", tmp_path / "a.glb")
    run(tmp_path / "a.glb", tmp_path / "b.wrl", "--from-unit", "mm", "--from-up", "z", "--unit", "cm", "--up", "z")
    assert farthest_corner(tmp_path / "b.wrl") == pytest.approx([1, 0.5, 0.2])
