"""A mesh file is as untrusted as a world."""

import pytest

import vrmltool
from tests.formats import mesh_files as files
from tests.formats.mesh_files import save
from tests.fuzz import meshes
from tests.support import vrml

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
DAMAGED = {
    "cut.stl": (files.binary_stl()[:-1], "need 184 bytes, not 183"),
    "text.stl": (files.TEXT_STL[:-12], "text.stl:10:1: error[bad-mesh]: this solid has no 'endsolid'"),
    "page.stl": ("<html>", "not an STL file"),
    "nan.stl": (files.TEXT_STL.replace("1E0", "nan"), "not a number"),
    "cut.ply": (files.ply()[:-18], "promises 9 rows, and it has 8"),
    "binary.ply": (files.ply("binary_big_endian")[:-1], "cut short, at face 1"),
    "many.ply": (files.ply("binary_big_endian").replace(b"vertex 7", b"vertex 99999999999"), "cut short"),
    "index.ply": (files.ply().replace(b"4 5 6", b"4 5 7"), "the index 7 is used"),
    "comma.ply": (files.square_ply("", "").replace("1.0 1.0", "1,0 1,0"), "comma.ply:11:2: error[bad-mesh]"),
    "index.obj": (TRIANGLE + "f 1 2 4", "index.obj:5:1: error[bad-mesh]: there is no vertex 4"),
    "comma.obj": ("\rv 0,5 0 0", "comma.obj:2:1: error[bad-mesh]: a vertex needs 3 numbers"),
    "empty.obj": ("", "holds no geometry"),
    "cut.glb": (b"glTF\2\0\0\0\xff\0\0\0", "has 12 of its 255 bytes"),
    "json.gltf": ('{\n"asset": }', "json.gltf:2:10"),
    "draco.gltf": (files.gltf(extensionsRequired=["KHR_draco_mesh_compression"]), "KHR_draco_mesh_compression"),
    "loop.gltf": (files.gltf(nodes=[{"children": [0]}]), "lies inside itself"),
    "huge.gltf": (files.gltf(accessors=[{"componentType": 5126, "count": 10**11, "type": "VEC3"}]), "error[limit]"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_gets_a_clear_error_and_no_output(tmp_path, name):
    content, message = DAMAGED[name]
    ran = vrml("import", save(tmp_path / name, content), "-o", tmp_path / "out.wrl")
    assert ran.exit_code == 1 and message in ran.stderr
    assert not (tmp_path / "out.wrl").exists()


@pytest.mark.parametrize("limit", ["file-bytes=100", "triangles=1", "pixels=1000", "shapes=0", "depth=0"])
def test_the_limits_hold(tmp_path, limit):
    ran = vrml("import", save(tmp_path / "a.gltf", files.textured_gltf()), "-o", "-", "--limit", limit)
    assert ran.exit_code == 1 and f"--limit {limit.partition('=')[0]}=N" in ran.stderr


@pytest.mark.parametrize("form", ["../{}", "{top}/{}", "file://{top}/{}", "link/{}", "http://127.0.0.1:9/{}"])
def test_nothing_outside_the_root_is_read(tmp_path, form):
    inside = tmp_path / "inside"
    save(tmp_path / "secret.png", files.png())
    save(tmp_path / "secret.mtl", "newmtl M\nKd 0.125 0 0")
    save(tmp_path / "secret.bin", b"".join(point.tobytes() + bytes(4) for point in files.SQUARE))
    image, library, buffer = (form.format(f"secret.{each}", top=tmp_path) for each in ("png", "mtl", "bin"))
    save(inside / "a.mtl", f"newmtl M\nmap_Kd {image}")
    (inside / "link").symlink_to(tmp_path)
    meshes = {
        "library.obj": (f"mtllib {library}\n{TRIANGLE}usemtl M\nf 1 2 3", "0.125"),
        "image.obj": (f"mtllib a.mtl\n{TRIANGLE}usemtl M\nf 1/1 2/1 3/1", "PixelTexture"),
        "image.gltf": (files.textured_gltf(image), "PixelTexture"),
        "buffer.gltf": (files.gltf(buffers=[{"uri": buffer, "byteLength": 64}]), "Shape"),
    }
    for name, (content, trace) in meshes.items():
        ran = vrml("import", save(inside / name, content), "-o", "-")
        assert ran.exit_code == 1 and trace not in ran.stdout
        assert ("nothing is fetched" if "http" in form else "leads out of the world's root") in ran.stderr
        assert (trace in vrml("import", inside / name, "-o", "-", "--root", tmp_path).stdout) == ("http" not in form)


def test_names_stay_text(tmp_path):
    evil = '1 } Script { url "x" } #\n\x1b.\udc80'
    model = files.gltf({"material": 0}, nodes=[{"mesh": 0, "name": evil}], materials=[{"name": "USE"}])
    model["asset"]["copyright"] = '" ] } Script { \\'
    vrmltool.import_mesh(save(tmp_path / "a\nScript { }.gltf", model), output := tmp_path / "a.wrl")
    assert vrmltool.validate(output) == []
    info, group = vrmltool.load(output).roots
    assert list(info.info) == ['" ] } Script { \\'] and len(group.children) == 1


def test_no_input_and_no_file_of_anothers_is_replaced(tmp_path):
    mesh, image = save(tmp_path / "a.gltf", files.textured_gltf("wood.png")), save(tmp_path / "wood.png", files.png())
    for output in (mesh, image, tmp_path / "a.x3d"):
        assert vrml("import", mesh, "-o", output, "--force").exit_code == 2
    assert image.read_bytes() == files.png()

    command = ("import", mesh, "-o", world := tmp_path / "a.wrl")
    assert vrml(*command).exit_code == vrml(*command).exit_code == 0
    (texture,) = tmp_path.glob("wood-*.png")
    texture.write_text("mine"), world.unlink()
    assert vrml(*command).exit_code == 2 and texture.read_text() == "mine" and not world.exists()
    assert vrml(*command, "--force").exit_code == 0


def test_what_is_left_out_is_reported(tmp_path):
    ran = vrml("import", save(tmp_path / "a.gltf", files.gltf(animations=[{}], cameras=[{}])), "-o", "-")
    assert ran.exit_code == 0 and "animations are left out" in ran.stderr and "cameras are left out" in ran.stderr
    with pytest.warns(vrmltool.LossWarning, match="absent.mtl"):
        vrmltool.import_mesh(save(tmp_path / "a.obj", f"mtllib absent.mtl\n{TRIANGLE}f 1 2 3"), tmp_path / "a.wrl")


def test_mutated_files_are_refused_or_give_a_valid_world():
    assert [found for seed in range(150) if (found := meshes.failure(seed))] == []
