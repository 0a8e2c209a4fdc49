import io

import pytest
import trimesh

from tests.formats.gltf_reader import Glb
from tests.support import SAMPLES, VRML1, vrml, write_world

RED = "appearance Appearance { material Material { diffuseColor 1 0 0 } }"
BOX = f"Shape {{ {RED} geometry Box {{}} }}"
POINTS = "coord Coordinate { point [0 0 0, 1 0 0, 0 1 0] }"


def export(tmp_path, text, name, *options):
    return vrml("export", write_world(tmp_path / "world.wrl", text), "-o", tmp_path / name, *options)


@pytest.mark.parametrize("name", ["part.stl", "part.OBJ", "part.ply", "part.glb"])
def test_every_format_holds_the_solids_even_mirrored(tmp_path, name):
    world = f"DEF B {BOX} Transform {{ translation 5 0 0 scale -1 2 1 children USE B }}"
    assert export(tmp_path, world, name).exit_code == 0
    mesh = trimesh.load_mesh(tmp_path / name)
    assert (mesh.area, mesh.volume) == pytest.approx((64, 24))
    assert mesh.bounds.tolist() == [[-1, -2, -1], [6, 2, 1]]


@pytest.mark.parametrize("geometry", ["Sphere", "Cone", "Cylinder", "Box", "Extrusion"])
def test_solids_are_watertight_as_written(tmp_path, geometry):
    export(tmp_path, f"Shape {{ geometry {geometry} {{}} }}", "part.ply")
    assert trimesh.load_mesh(tmp_path / "part.ply", process=False).is_watertight


@pytest.mark.parametrize("name", ["part.obj", "part.ply"])
def test_colours(tmp_path, name):
    faces = f"IndexedFaceSet {{ {POINTS} coordIndex [0 1 2] color Color {{ color 0 0.2 1 }} colorPerVertex FALSE }}"
    export(tmp_path, f"{BOX} Shape {{ {RED} geometry {faces} }}", name)
    colours = trimesh.load_mesh(tmp_path / name, process=False).visual.vertex_colors
    assert colours.tolist() == [[255, 0, 0, 255]] * 8 + [[0, 51, 255, 255]] * 3


def test_a_mesh_is_taken_at_its_time(tmp_path):
    export(tmp_path, f"DEF T Transform {{ children {BOX} }}", "a.stl", "--send", "T.scale=2 2 2@1", "--time", "1.5")
    assert trimesh.load_mesh(tmp_path / "a.stl").area == 96


def test_obj_keeps_a_tiny_model(tmp_path):
    export(tmp_path, "Shape { geometry Box { size 2e-10 2e-10 2e-10 } }", "atom.obj")
    assert trimesh.load_mesh(tmp_path / "atom.obj", process=False).vertices.max() == pytest.approx(1e-10, abs=0)


def test_rounding_far_from_the_origin_is_reported(tmp_path):
    far = f"Transform {{ translation 5e6 0 0 children {BOX} }}"
    assert "steps of 0.5" in export(tmp_path, far, "a.stl").stderr
    assert not export(tmp_path, far, "a.obj").stderr


def test_lines_are_missing_from_stl(tmp_path):
    ran = export(tmp_path, f"{BOX} Shape {{ geometry IndexedLineSet {{ {POINTS} coordIndex [0 1] }} }}", "a.stl")
    assert (ran.exit_code, "lines are left out" in ran.stderr) == (1, True)
    assert trimesh.load_mesh(tmp_path / "a.stl").area == 24


def test_points_alone_make_a_ply_cloud(tmp_path):
    assert export(tmp_path, f"Shape {{ geometry PointSet {{ {POINTS} }} }}", "a.ply").exit_code == 0
    assert trimesh.load(tmp_path / "a.ply").vertices.tolist() == [[0, 0, 0], [1, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize("name", ["a.stl", "a.obj", "a.ply", "a.glb"])
def test_an_empty_world_gives_a_file_and_a_warning(tmp_path, name):
    ran = export(tmp_path, "", name)
    assert (ran.exit_code, "draws nothing" in ran.stderr, (tmp_path / name).exists()) == (0, True, True)


def test_vrml_1_from_stdin_to_stdout():
    assert Glb(vrml("export", "-", "-o", "-", stdin=VRML1 + "Cube {}").stdout_bytes).measures()[0] == 24
    data = vrml("export", "-", "-o", "-", "--format", "stl", stdin=VRML1 + "Cube {}").stdout_bytes
    assert trimesh.load_mesh(io.BytesIO(data), "stl").area == 24


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["a.fbx"], ".glb, .obj"),
        (["a.stl", "--time", "0:1"], "one moment"),
        (["world.wrl", "--format", "glb"], "is an input"),
    ],
)
def test_wrong_calls_write_nothing(tmp_path, arguments, words):
    ran = export(tmp_path, BOX, *arguments)
    assert (ran.exit_code, words in ran.stderr) == (2, True)
    assert [path.read_text().endswith(BOX) for path in tmp_path.iterdir()] == [True]


def test_too_many_triangles_for_a_mesh_file_are_refused(tmp_path):
    ran = export(tmp_path, BOX * 3, "a.stl", "--limit", "triangles=30")
    assert (ran.exit_code, (tmp_path / "a.stl").exists()) == (1, False)


def test_the_same_command_gives_the_same_bytes():
    first, second = (vrml("export", SAMPLES / "orrery.wrl", "--time", "0:0.2", "-o", "-").stdout_bytes for _ in "12")
    assert first == second
    assert Glb(first)["animations"]


def test_obj_has_parts_and_materials(tmp_path):
    glass = "appearance Appearance { material DEF Glass Material { diffuseColor 0 0 1 transparency 0.75 } }"
    world = f"""PROTO Bolt [ ] {{ {BOX} }}
        DEF Arm Transform {{ children [ {BOX} Shape {{ {glass} geometry Box {{ size 1 1 1 }} }} ] }}
        DEF M4 Bolt {{ }} Transform {{ scale 2 2 2 children USE Arm }} Shape {{ geometry Cone {{ }} }}"""
    assert export(tmp_path, world, "my part.obj").exit_code == 0
    lines = (tmp_path / "my part.obj").read_text().splitlines()
    assert [line[2:] for line in lines if line.startswith("o ")] == ["Arm", "M4", "Arm.2", "Shape"]
    assert lines[0].startswith("mtllib my_part-")
    assert "d 0.25" in (tmp_path / lines[0].removeprefix("mtllib ")).read_text()
    parts = trimesh.load_scene(tmp_path / "my part.obj").geometry.values()
    areas = {tuple(part.visual.material.diffuse[:3].tolist()): part.area for part in parts}
    assert (areas[255, 0, 0], areas[0, 0, 255]) == pytest.approx((24 + 24 + 96, 6 + 24))


def test_obj_on_stdout_names_no_file_of_materials():
    text = vrml("export", "-", "-o", "-", "--format", "obj", stdin=f"#VRML V2.0 utf8\nDEF Part {BOX}").stdout
    assert ("o Part" in text, "mtl" in text) == (True, False)


def test_another_programs_material_file_is_left_alone(tmp_path):
    shape = "Shape { appearance Appearance { material Material { } } geometry Box { } }"
    call = ("export", write_world(tmp_path / "a.wrl", shape), "-o", tmp_path / "a.obj")
    assert [vrml(*call).exit_code for _ in range(2)] == [0, 0]
    (tmp_path / "a.mtl").write_text("newmtl theirs")
    assert (vrml(*call).exit_code, (tmp_path / "a.mtl").read_text()) == (2, "newmtl theirs")
