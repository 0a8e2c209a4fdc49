"""The refusal of a file that is no world says what it is, and what to do with it."""

import pytest

from tests.support import vrml

CASES = [
    ("a.stl", b"solid a\n", "an STL mesh", "`vrml import` makes VRML97 of it\n"),
    ("b.STL", bytes(80) + b"\1\0\0\0" + bytes(50), "an STL mesh", "`vrml import`"),
    ("a.wrl", b"ply\nformat ascii 1.0\n", "a PLY mesh", "once its name ends in .ply"),
    ("a.obj", b"# made by hand\no cube\nv 0 0 0\n", "a Wavefront OBJ mesh", "`vrml import`"),
    ("a.gltf", b'{"asset": {"version": "2.0"}}', "a glTF scene", "`vrml import`"),
    ("a.glb", b"glTF\2\0\0\0\xff\x80\0\0", "a binary glTF scene", "`vrml import`"),
    ("a.json", b'{ "X3D": {} }', "X3D in JSON", "save it as .x3d"),
    ("a.x3d", b"<x3d><scene></scene></x3d>", "X3D in the lower case of HTML", "keep their capitals"),
    ("a.x3db", b"\xe0\0\0\1\0", "X3D in its binary encoding", "save it as .x3d"),
    ("a.wbt", b"#VRML_SIM R2023b utf8\nWorldInfo { }", "a Webots world", "export it as VRML97"),
    ("a.step", b"ISO-10303-21;\nHEADER;", "a STEP model", "FreeCAD"),
    ("a.igs", b" " * 72 + b"S0000001\n", "an IGES model", "FreeCAD"),
    ("a.3mf", b"PK\3\4\0\0", "a 3MF package", "slicer"),
    ("a.dae", b'<?xml version="1.0"?>\n<COLLADA/>', "a COLLADA scene", "save it as OBJ"),
]


@pytest.mark.parametrize(("name", "data", "description", "hint"), CASES, ids=[case[0] for case in CASES])
def test_the_refusal_says_what_to_do(tmp_path, name, data, description, hint):
    (tmp_path / name).write_bytes(data)
    ran = vrml("info", tmp_path / name)
    assert ran.exit_code == 1 and f"it is {description}" in ran.stderr and hint in ran.stderr


def test_vrml_without_a_header_is_read_under_any_name(tmp_path):
    (tmp_path / "a.obj").write_text("Shape { geometry Box { } }")
    assert "triangles   12" in vrml("info", tmp_path / "a.obj").stdout
