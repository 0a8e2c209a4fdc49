"""What `vrml import` makes of each format. Expected values are worked out from the files."""

import gzip
import io
import struct
import unicodedata

import numpy as np
import pytest
import trimesh

import vrmltool
from tests.formats import mesh_files as files
from tests.formats.mesh_files import save
from tests.support import SAMPLES, vrml, write_world
from tests.tools.import_mesh.measures import differences, measures

KICAD = ("--unit", "2.54mm", "--up", "z")
MESHLAB = b"COLOR=\x7f\x7f\x7f MATERIAL=\x7f\x7f\x7f \x7f\x7f\x7f \x7f\x7f\x7f"  # As in VCGlib's export_stl.h.
WAYS_TO_SAVE = {
    "plain": str.encode,
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr and latin-1": lambda text: text.replace("\n", "\r").encode("latin-1"),
    "accents apart": lambda text: unicodedata.normalize("NFD", text).encode(),
    "gzip": lambda text: gzip.compress(text.encode(), mtime=0),
}


def imported(mesh, *options, profile=None):
    """The output of an import that loses nothing. It has to pass `validate --strict`."""
    ran = vrml("import", mesh, "-o", output := mesh.parent / "out" / "part.wrl", *options)
    assert ran.exit_code == 0, ran.stderr
    checked = vrml("validate", "--strict", *(("--profile", profile) if profile else ()), output)
    assert checked.exit_code == 0, checked.output
    return output


def colours(part):
    return np.unique(part.colours.round(3), axis=0).tolist()


def quarters(world):
    """The colour at the middle of each quarter of the unit square, as drawn, with the top row first."""
    view = "Viewpoint { position 0.5 0.5 1.2071 }"
    image = vrmltool.render(
        write_world(world.with_name("view.wrl"), f'{view} Inline {{ url "{world.name}" }}'), size=(40, 40)
    )
    return np.asarray(image.convert("RGB"), int)[10::20, 10::20]


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_text_stl_keeps_its_solids_and_drops_a_face_without_area(tmp_path, way, caplog):
    output = imported(save(tmp_path / "A.STL", WAYS_TO_SAVE[way](files.TEXT_STL)), profile="kicad")
    assert [(part.name, len(part.faces)) for part in vrmltool.parts(output)] == [("Left_wing", 1), ("Röhre", 1)]
    assert measures(output).area == 4 and not caplog.records


def test_binary_stl_is_welded_and_scaled(tmp_path):
    output = imported(save(tmp_path / "a.stl", files.binary_stl() + bytes(2)), "--unit", "0.5mm", "--up", "z")
    (shape,) = vrmltool.load(output).roots
    assert shape.geometry.coord.point.tolist() == [[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]]


@pytest.mark.parametrize(
    ("title", "attributes", "expected"),
    [
        (b"COLOR=\0\xff\0\xff", (31, 1 << 15), [[0, 1, 0, 1], [1, 0, 0, 1]]),  # Magics
        (b"COLOR=\0\xff\0\x33", (0, 0), [[0, 1, 0, 0.2]]),
        (b"", (1 << 15 | 31, 0), [[0, 0, 1, 1], [0.8, 0.8, 0.8, 1]]),  # VisCAM
        (MESHLAB, (1 << 15 | 31, 1 << 15 | 31 << 5), [[0, 1, 0, 1], [1, 0, 0, 1]]),
        (MESHLAB, (0, 0), [[0.8, 0.8, 0.8, 1]]),
        (b"", (0x2020, 0x2020), [[0.8, 0.8, 0.8, 1]]),
    ],
)
def test_stl_colours(tmp_path, title, attributes, expected):
    output = imported(save(tmp_path / "a.stl", files.binary_stl(title, attributes)))
    assert sorted(colours(part)[0] for part in vrmltool.parts(output)) == expected


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_obj_has_concave_faces_relative_indices_groups_and_materials(tmp_path, way):
    save(tmp_path / "My Parts.MTL", files.MTL)
    output = imported(save(tmp_path / "a.obj", WAYS_TO_SAVE[way](files.OBJ)))
    bracket, top = vrmltool.parts(output)
    assert (bracket.name, top.name) == ("Bräcket", "Top") and measures(output).area == 3.5
    assert colours(bracket) == [[1, 0, 0, 1]] and colours(top) == [[0.5, 0.5, 0.5, 0.75]]
    assert top.normals[top.faces[0, 0]] == pytest.approx([0, 0.6, 0.8]) and len(top.lines) == 2
    world = vrmltool.load(output)
    assert world["Lid"].children[0] is world["Top"] and world["Red__1"].material.shininess == 0.5


@pytest.mark.parametrize("form", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply_has_faces_of_any_size_with_their_colours(tmp_path, form):
    result = measures(imported(save(tmp_path / "a.ply", files.ply(form)), profile="kicad"))
    assert result.area == 4 and result.colours[:4].tolist() == [0.75, 0, 0.25, 1]


@pytest.mark.parametrize("kind", ["ply", "obj"])
def test_trimeshs_coloured_vertices_and_clouds(tmp_path, kind):
    mesh = trimesh.creation.icosphere(1)
    rgb = np.rint((mesh.vertices + 1) * 127.5).astype(np.uint8)
    mesh.visual.vertex_colors = rgb
    for geometry in (mesh, trimesh.PointCloud(mesh.vertices, rgb)):
        geometry.export(tmp_path / f"a.{kind}")
        (part,) = vrmltool.parts(imported(tmp_path / f"a.{kind}"))
        assert len(part.faces) + len(part.points) == (80 if geometry is mesh else 42)
        assert part.colours[:, :3] == pytest.approx((part.vertices + 1) / 2, abs=1 / 255)


def test_gltf_keeps_its_hierarchy_and_shares_its_meshes(tmp_path):
    nodes = [
        {"name": "Arm", "scale": [2, 2, 2], "children": [1, 2], "camera": 0},
        {"name": "Hand", "mesh": 0, "translation": [0, 1, 0]},
        {"name": "Hand", "mesh": 0, "rotation": [0, 0.5**0.5, 0, 0.5**0.5]},
    ]
    output = imported(save(tmp_path / "a.gltf", files.gltf(nodes=nodes)), "--unit", "cm", "--up", "z", profile="kicad")
    # A metre is 100 units, and (x, y, z) becomes (x, -z, y).
    boxes = [part.box for part in vrmltool.parts(output)]
    assert boxes == [
        pytest.approx(np.array(each), abs=1e-4) for each in ([[0, 0, 200], [200, 0, 400]], [[0, 0, 0], [0, 200, 200]])
    ]
    first, second = vrmltool.load(output)["Arm"].children
    assert first.children[0].geometry is second.children[0].geometry


def test_a_mirrored_or_sheared_gltf_node_faces_the_same_way(tmp_path):
    shear = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
    for node, box in (({"scale": [-1, 1, 1]}, [[-1, 0, 0], [0, 1, 0]]), ({"matrix": shear}, [[0, 0, 0], [2, 1, 0]])):
        model = files.gltf(nodes=[{**node, "children": [1]}, {"mesh": 0}])
        (part,) = vrmltool.parts(imported(save(tmp_path / "a.gltf", model), profile="kicad"))
        assert part.box == pytest.approx(np.array(box), abs=1e-6)
        assert part.normals[:, 2] == pytest.approx(1)


@pytest.mark.parametrize(
    ("mode", "counts"), [(0, (0, 0, 4)), (1, (0, 2, 0)), (2, (0, 4, 0)), (3, (0, 3, 0)), (5, (2, 0, 0))]
)
def test_gltf_modes(tmp_path, mode, counts):
    (part,) = vrmltool.parts(imported(save(tmp_path / "a.gltf", files.gltf({"mode": mode}))))
    assert (len(part.faces), len(part.lines), len(part.points)) == counts


def test_a_sparse_accessor_and_a_dark_linear_colour(tmp_path):
    model = files.gltf(
        {"material": 0}, materials=[{"pbrMetallicRoughness": {"baseColorFactor": [0.001, 0.214, 1, 0.5]}}]
    )
    save(tmp_path / "more data.bin", struct.pack("<I3f", 2, 1, 3, 0))
    model["buffers"].append({"uri": "more%20data.bin", "byteLength": 16})
    model["bufferViews"].append({"buffer": 1, "byteLength": 16})
    indices, values = {"bufferView": 1, "componentType": 5125}, {"bufferView": 1, "byteOffset": 4}
    model["accessors"][0]["sparse"] = {"count": 1, "indices": indices, "values": values}
    result = measures(imported(save(tmp_path / "a.gltf", model)))
    assert result.area == 2 and result.colours[:4] == pytest.approx([0.01292, 0.5, 1, 1], abs=1e-3)


def test_textures_lie_the_right_way_up(tmp_path):
    save(tmp_path / "wood.png", files.png())
    square = "".join(f"v {x} {y} 0\nvt {x} {y}\n" for x, y, _ in files.SQUARE)
    save(tmp_path / "a.mtl", "newmtl W\nmap_Kd -bm 1 -s 1 1 1 C:\\textures\\wood.png")
    header = (
        "ply\nformat ascii 1.0\ncomment TextureFile wood.png\nelement vertex 4\nproperty float x\nproperty float y\n"
    )
    header += (
        "property float z\nelement face 1\nproperty list uchar int vertex_index\nproperty list uchar float texcoord\n"
    )
    meshes = {
        "a.obj": f"mtllib a.mtl\n{square}usemtl W\nf 1/1 2/2 3/3 4/4",
        "a.ply": header + "end_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3 8 0 0 1 0 1 1 0 1\n",
        "a.gltf": files.textured_gltf("wood.png"),
    }
    for name, content in meshes.items():
        assert quarters(imported(save(tmp_path / name, content))) == pytest.approx(np.array(files.QUARTERS), abs=3)
    assert len(list((tmp_path / "out").glob("*.png"))) == 1


def test_a_gltf_texture_is_tinted_and_transformed(tmp_path):
    shifted = {"KHR_texture_transform": {"offset": [0, 1], "rotation": np.pi / 2}}
    output = imported(save(tmp_path / "a.gltf", files.textured_gltf(factor=(1, 0.214, 1, 1), extensions=shifted)))
    # The extension's rotation takes (u, v) to (v, -u), which turns the picture clockwise.
    expected = np.rot90(files.QUARTERS, -1) * (1, 0.5, 1)
    assert quarters(output) == pytest.approx(expected, abs=3)


def test_a_grey_texture_of_an_unlit_material_is_tinted(tmp_path):
    model = files.textured_gltf(files.data_url(files.png([[255]])), factor=(1, 0.214, 0, 1))
    assert quarters(imported(save(tmp_path / "a.gltf", model)))[0, 0] == pytest.approx([255, 128, 0], abs=1)


def test_an_open_file_gets_its_textures_inside_it(tmp_path):
    vrmltool.import_mesh(save(tmp_path / "a.gltf", files.textured_gltf()), text := io.StringIO())
    assert quarters(save(tmp_path / "a.wrl", text.getvalue())).tolist() == np.array(files.QUARTERS).tolist()
    assert vrml("import", tmp_path / "a.gltf", "-o", "-").stdout == text.getvalue()


def test_the_settings_beside_the_output_give_the_unit(tmp_path):
    save(tmp_path / "library" / "vrml.toml", 'unit = "0.25mm"')
    vrmltool.import_mesh(save(tmp_path / "a.stl", files.binary_stl()), output := tmp_path / "library" / "a.wrl")
    assert vrmltool.load(output).roots[0].geometry.coord.point.max() == 4


@pytest.mark.parametrize("kind", ["stl", "ply", "obj", "glb"])
def test_export_and_then_import_keeps_a_world(tmp_path, kind):
    vrml("export", SAMPLES / "door.wrl", "-o", mesh := tmp_path / f"door.{kind}", *KICAD)
    after = measures(imported(mesh, *KICAD, profile="kicad"))
    assert differences(measures(SAMPLES / "door.wrl"), after, has_colours=kind != "stl") is None
