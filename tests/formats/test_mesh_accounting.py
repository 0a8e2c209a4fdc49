"""Everything in a mesh file is either used or reported. Expected values are worked out from the files."""

import json
import struct

import numpy as np
import pytest

import vrmltool
from tests.formats import mesh_files as files
from tests.formats.mesh_files import save, square_ply
from tests.support import vrml
from tests.tools.import_mesh.measures import measures
from vrmltool.formats.reading import words

SQUARE = "".join(f"v {x} {y} 0\nvt {x} {y}\n" for x, y, _ in files.SQUARE)
PLAIN_SQUARE = "".join(f"v {x} {y} 0\n" for x, y, _ in files.SQUARE)
QUAD = PLAIN_SQUARE + "f 1 2 3 4\n"
FACE = "element face 1\nproperty list uchar int vertex_indices"
STRIPS = "element tristrips 1\nproperty list int int vertex_indices"
RGB = "property uchar red\nproperty uchar green\nproperty uchar blue"
FACET = "facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 1 1 0 vertex 0 1 0 endloop endfacet"


def run(mesh, exit_code=0):
    """The output of an import, which has to be valid, and its messages."""
    output = mesh.parent / "out" / "part.wrl"
    ran = vrml("import", mesh, "-o", output)
    assert ran.exit_code == exit_code, ran.stderr
    assert vrmltool.validate(output) == []
    return output, ran.stderr


def quietly(mesh):
    output, messages = run(mesh)
    assert not messages
    return output


def glb(model, *chunks):
    chunks = [(b"JSON", json.dumps(model).encode()), *chunks]
    body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def with_material(material):
    return files.gltf({"material": 0}, materials=[material])


def with_two_scenes():
    model = files.gltf(scenes=[{"nodes": [0]}, {"nodes": [1]}], nodes=[{"mesh": 0}, {"mesh": 1}])
    model["meshes"].append({**model["meshes"][0], "name": "Spare"})
    return model


# For each file: its content, the exit status, and what the messages must name.
REPORTED = {
    "unknown.obj": (QUAD + "zap 1 2", 1, "'zap'"),
    "display.obj": (QUAD + "bevel on", 0, "'bevel'"),
    "undefined.obj": ("usemtl Steel\n" + QUAD, 0, "'Steel' is used, but is not defined"),
    "number.obj": ("newmtl Material #25\nusemtl Material #26\n" + QUAD, 0, "'Material #26' is used, but"),
    "hex.obj": ("newmtl #ff0000\nusemtl #ffffff\n" + QUAD, 0, "'#ffffff' is used, but"),
    "highlight.obj": ("newmtl M\nKs 1 1 1\nusemtl M\n" + QUAD, 0, "Ks is left out"),
    "colour.obj": (QUAD.replace(" 0\n", " 0 0,5 1 1\n"), 0, "colours that are not numbers"),
    "unused.obj": ("newmtl Steel\n" + QUAD, 0, "'Steel'"),
    "maps.obj": ("newmtl M\nmap_bump b.png\nKd spectral a.rfl 1\nusemtl M\n" + QUAD, 0, "'map_bump', 'kd'"),
    "spare.obj": (QUAD + "v 1.#QNAN 0 0", 0, "1 of 5"),
    "weight.obj": (QUAD + "v 0 0 0 2", 0, "neither its position nor its colour"),
    "normal.obj": (PLAIN_SQUARE + "vn 0 0 -1.#IND\nf 1//1 2//1 3//1 4//1", 0, "a face's normals"),
    "index.obj": (SQUARE + "f 1/1 2/2 3/3 4/9", 0, "a face's texture coordinates"),
    "flat.obj": (QUAD + "f 1 2 2", 0, "triangles without area"),
    "property.ply": (square_ply(f"property float quality\n{FACE}", "4 0 1 2 3", "7"), 0, "'vertex' are left out: 'qua"),
    "element.ply": (square_ply(f"{FACE}\nelement cell 1\nproperty int a", "4 0 1 2 3\n5"), 1, "'cell'"),
    "camera.ply": (square_ply(f"{FACE}\nelement camera 1\nproperty int a", "4 0 1 2 3\n5"), 0, "'camera'"),
    "material.ply": (square_ply(f"{FACE}\nelement material 1\n{RGB}", "4 0 1 2 3\n255 0 0"), 0, "'material'"),
    "rows.ply": (square_ply(FACE, "4 0 1 2 3\n3 0 1 2"), 1, "1 row more"),
    "values.ply": (square_ply(FACE, "4 0 1 2 3 255"), 1, "beyond those that the header declares"),
    "image.ply": (square_ply(f"comment TextureFile a.png\n{FACE}", "4 0 1 2 3"), 0, "'a.png'"),
    "tail.stl": (files.binary_stl() + b"more", 1, "4 bytes after its 2 triangles"),
    "zero.stl": (files.binary_stl().replace(b"\2\0\0\0", bytes(4), 1), 0, "is 0, but the file holds 2"),
    "low.stl": (files.binary_stl().replace(b"\2\0\0\0", b"\1\0\0\0", 1), 0, "is 1, but the file holds 2"),
    "word.stl": (f"solid\ncolor 1 0 0\n{FACET}\nendsolid", 0, "'color'"),
    "outside.stl": (f"solid {FACET} endsolid\n{FACET}", 1, "from line 2"),
    "attribute.gltf": (files.gltf({"attributes": {"POSITION": 0, "_HEAT": 0}}), 0, "attributes._HEAT'"),
    "extension.gltf": (with_material({"extensions": {"ACME_fur": {"a": 1}}}), 0, "'materials.extensions.ACME_fur'"),
    "normal.gltf": (with_material({"normalTexture": {"index": 0}}), 0, "'materials.normalTexture'"),
    "scenes.gltf": (with_two_scenes(), 1, "'Spare'"),
    "chunk.glb": (glb(files.gltf(), (b"ACME", b"1234")), 0, "'ACME'"),
    "tail.glb": (glb(files.gltf()) + b"more", 1, "4 bytes after"),
}


@pytest.mark.parametrize("name", REPORTED)
def test_what_is_not_used_is_named_and_the_rest_is_kept(tmp_path, name):
    content, exit_code, message = REPORTED[name]
    output, messages = run(save(tmp_path / name, content), exit_code)
    assert message in messages
    assert measures(output).area == 1


@pytest.mark.parametrize(
    ("statements", "opacity"), [("Tr 1.0", 1), ("Tr 0.25", 0.75), ("d 0.5\nTr 0", 0.5), ("Tr 1\nd 0.5", 0.5)]
)
def test_opacity(tmp_path, statements, opacity):
    save(tmp_path / "a.mtl", f"newmtl M\nKa 1 1 1\nTf 1 1 1\nillum 2\n{statements}")
    output = quietly(save(tmp_path / "a.obj", "mtllib a.mtl\nusemtl M\n" + QUAD))
    assert measures(output).colours[3] == opacity


@pytest.mark.parametrize(
    ("materials", "used", "rgba"),
    [
        ('newmtl "M"\nKd 1 0 0\nnewmtl "m"\nKd 0 0 1', "m", (0, 0, 1, 1)),
        ("newmtl blue #0000ff\nKd 0 0 1", "Blue", (0, 0, 1, 1)),
        ("newmtl M\nKd 255 51 0", "M", (1, 0.2, 0, 1)),
        ("newmtl M\nKd 0 0 0\nmap_Kd grey.png", "M", (0.4, 0.4, 0.4, 1)),
        ("newmtl M\nKd 1 0 0\nmap_Kd grey.png", "M", (0.4, 0, 0, 1)),
        ("newmtl M\nd 0.5\nmap_Kd veil.png", "M", (0, 1, 0, 0.4)),
    ],
)
def test_the_colour_that_a_material_gives(tmp_path, materials, used, rgba):
    save(tmp_path / "grey.png", files.png([[102]]))
    save(tmp_path / "veil.png", files.png([[(0, 255, 0, 204)]]))
    output, _ = run(save(tmp_path / "a.obj", f"{materials}\nusemtl {used}\n{SQUARE}f 1/1 2/2 3/3 4/4"))
    assert measures(output).colours[:4] == pytest.approx(rgba)


def test_fractions_in_a_text_ply_file_whose_header_says_bytes(tmp_path):
    output = quietly(save(tmp_path / "a.ply", square_ply(f"{RGB}\n{FACE}", "4 0 1 2 3", "0.5 1 0.25")))
    assert measures(output).colours[:3].tolist() == [0.5, 1, 0.25]


def test_a_gltf_vertex_is_unused_if_no_primitive_has_it(tmp_path):
    model = files.gltf({"mode": 4, "attributes": {"POSITION": 0}})
    primitives = model["meshes"][0]["primitives"]
    primitives[0]["indices"] = files.with_accessor(model, [0, 1, 2], "SCALAR", "u1")
    assert "left out: 1 of 4" in run(save(tmp_path / "a.gltf", model))[1]
    primitives.append({**primitives[0], "indices": files.with_accessor(model, [0, 2, 3], "SCALAR", "u1")})
    quietly(save(tmp_path / "both" / "a.gltf", model))


def test_a_solids_name_may_be_padded_with_zero_bytes(tmp_path):
    output = quietly(save(tmp_path / "a.stl", "solid part".ljust(80, "\0") + f"\n{FACET}\nendsolid"))
    assert vrmltool.parts(output)[0].name == "part"


def test_d_0_is_opaque_only_inside_the_obj_file(tmp_path):
    material = "newmtl 1\nKd 1 0 0\nd 0.0\nendmtl\n"
    faces = PLAIN_SQUARE + "usemtl 1\nf 1// 2// 3// 4//"
    assert measures(quietly(save(tmp_path / "a.obj", material + faces))).colours[:4].tolist() == [1, 0, 0, 1]
    save(tmp_path / "b.mtl", material)
    assert "the model is invisible" in run(save(tmp_path / "b.obj", "mtllib b.mtl\n" + faces))[1]


@pytest.mark.parametrize("spelling", ["{}", '"{}"', "{} # a comment", '"{}" #comment', "{} #comment"])
@pytest.mark.parametrize("name", ["plain", "two words", "no#1", "Material #25", "100%41"])
def test_names(tmp_path, spelling, name):
    save(tmp_path / f"{name}.png", files.png())
    save(tmp_path / f"{name}.mtl", f"newmtl {name}\nmap_Kd {spelling.format(name + '.png')}")
    statements = f"mtllib {spelling.format(name + '.mtl')}\no {spelling.format(name)}\nusemtl {spelling.format(name)}\n"
    output = quietly(save(tmp_path / "a.obj", statements + SQUARE + "f 1/1 2/2 3/3 4/4"))
    (group,) = vrmltool.load(output).roots
    assert group.children[0].appearance.texture is not None
    assert len(vrmltool.parts(output)[0].name) == len(name) + name[0].isdigit()


def test_several_libraries_and_a_renamed_one(tmp_path):
    save(tmp_path / "red one.mtl", "newmtl Red\nKd 1 0 0")
    save(tmp_path / "a.mtl", "newmtl Blue\nKd 0 0 1")
    faces = PLAIN_SQUARE + "usemtl Red\nf 1 2 3\nusemtl Blue\nf 1 3 4"
    output, messages = run(save(tmp_path / "a.obj", "mtllib red one.mtl old name.mtl\n" + faces))
    assert measures(output).colours[:3].tolist() == [0.5, 0, 0.5] and "so 'a.mtl' is read" in messages


def test_a_face_without_texture_coordinates_does_not_cost_the_others_their_texture(tmp_path):
    save(tmp_path / "green.png", files.png([[(0, 255, 0)]]))
    material = "newmtl M\nKd 1 0 0\nmap_Kd green.png\nusemtl M\n"
    obj = save(tmp_path / "a.obj", material + SQUARE + "f 1/1 2/2 3/3\nf 1 3 4")
    output, messages = run(obj)
    assert measures(output).colours[:3].tolist() == [0.5, 0.5, 0] and "without texture coordinates" in messages

    header = f"comment TextureFile green.png\n{FACE.replace('1', '2')}\nproperty list uchar float texcoord"
    output, _ = run(save(tmp_path / "a.ply", square_ply(header, "3 0 1 2 6 0 0 1 0 1 1\n3 0 2 3 0")))
    assert measures(output).colours[:3] == pytest.approx([0.4, 0.9, 0.4])


def test_smoothing_groups(tmp_path):
    corner = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ns 1\nf 1 2 3\nf 1 3 4\ns off\nf 1 4 2"
    (part,) = vrmltool.parts(quietly(save(tmp_path / "a.obj", corner)))
    at_origin = part.normals[part.faces[:, 0]]
    assert at_origin == pytest.approx(np.array([(0.5**0.5, 0, 0.5**0.5)] * 2 + [(0, 1, 0)]), abs=1e-4)


def test_zbrushs_colours(tmp_path):
    output = quietly(save(tmp_path / "a.obj", QUAD + "#MRGB ff0000ffff0000ff\n#MRGB ff0000ffff0000ff\n"))
    assert measures(output).colours[:4].tolist() == [0, 0, 1, 1]


def test_distant_points_are_small_under_a_transform(tmp_path):
    far = "v 512345.678 5412345.678 120\nv 512345.788 5412345.678 120\nv 512345.678 5412345.898 120\nf 1 2 3"
    (transform,) = vrmltool.load(quietly(save(tmp_path / "a.obj", far))).roots
    points = np.float32(transform.children[0].geometry.coord.point).astype(float) + np.float32(transform.translation)
    assert points[0] == pytest.approx([512345.678, 5412345.678, 120], abs=1e-6)
    assert np.ptp(points, axis=0) == pytest.approx([0.11, 0.22, 0], abs=1e-6)


def test_ply_strips_keep_their_fronts(tmp_path):
    output = quietly(save(tmp_path / "a.ply", square_ply(STRIPS, "10 0 1 3 2 2 -1 0 1 2 -1")))
    (part,) = vrmltool.parts(output)
    assert len(part.faces) == 3 and part.normals[:, 2] == pytest.approx(1)


def test_ply_materials_and_coloured_edges(tmp_path):
    header = f"{FACE}\nproperty int material_index\nelement material 2\n{RGB}\n"
    header += f"element edge 1\nproperty int vertex1\nproperty int vertex2\n{RGB}"
    output = quietly(save(tmp_path / "a.ply", square_ply(header, "4 0 1 2 3 1\n255 0 0\n0 255 0\n0 2 0 0 255")))
    assert [part.colours[0].tolist() for part in vrmltool.parts(output)] == [[0, 1, 0, 1], [0, 0, 1, 1]]


@pytest.mark.parametrize(("line_end", "last"), [(b"\n", b"\r\n"), (b"\r\n", b"\n"), (b"\r", b"\r"), (b"\n", b"\n")])
def test_binary_ply_starts_after_its_header(tmp_path, line_end, last):
    header, body = files.ply("binary_little_endian").split(b"end_header\n")
    data = header.replace(b"\n", line_end) + b"end_header" + last + b"\n" + body[1:]
    assert measures(quietly(save(tmp_path / "a.ply", data))).area == pytest.approx(4, abs=1e-5)
    assert "3 bytes after" in run(save(tmp_path / "a.ply", data + b"abc"), 1)[1]


def test_a_scanners_missing_points_are_dropped(tmp_path):
    output, messages = run(save(tmp_path / "a.ply", square_ply("", "").replace("1.0 1.0 0.0", "nan nan nan")))
    assert len(vrmltool.parts(output)[0].points) == 3 and "not numbers are left out: 1" in messages


def test_a_gltf_mesh_takes_its_default_weights_and_its_skin_at_rest(tmp_path):
    model = files.posed_gltf()
    assert measures(run(save(tmp_path / "a.gltf", model))[0]).box.tolist() == [[0, 0, 0], [0.5, 3, 0]]
    model["nodes"][2]["weights"] = [0]
    assert measures(run(save(tmp_path / "a.gltf", model))[0]).box.tolist() == [[0, 0, 0], [0.5, 2.5, 0]]


def test_gltf_instances(tmp_path):
    model = files.gltf({"attributes": {"POSITION": 0}}, extensionsRequired=["EXT_mesh_gpu_instancing"])
    places = files.with_accessor(model, [(0, 0, 0), (0, 0, 3)], "VEC3")
    model["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}
    result = measures(quietly(save(tmp_path / "a.gltf", model)))
    assert result.area == 2 and result.box.tolist() == [[0, 0, 0], [1, 1, 3]]


@pytest.mark.parametrize(("name", "content"), [("a.obj", files.OBJ), ("a.stl", files.TEXT_STL), ("a.ply", files.ply())])
def test_the_size_of_the_pieces_makes_no_difference(tmp_path, monkeypatch, name, content):
    mesh = save(tmp_path / name, content)
    whole = vrml("import", mesh, "-o", "-")
    monkeypatch.setattr(words, "PIECE_LENGTH", 1)
    assert "Shape" in whole.stdout and vrml("import", mesh, "-o", "-").output == whole.output


def test_too_many_triangles_are_refused_before_the_rest_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(words, "PIECE_LENGTH", 1)
    # Each file is damaged further on, which would give another error.
    meshes = {
        "a.obj": QUAD + "f x y z",
        "a.stl": f"solid\n{FACET}\nvertex\nendsolid",
        "a.ply": square_ply(FACE.replace("1", "2"), ""),
    }
    for name, content in meshes.items():
        assert (
            "error[limit]" in vrml("import", save(tmp_path / name, content), "-o", "-", "--limit", "triangles=1").stderr
        )


@pytest.mark.parametrize("start", ["solid solid part\n", "solid:part\n", "SOLID\r", "solid part "])
def test_the_ways_to_start_a_solid(tmp_path, start):
    assert measures(quietly(save(tmp_path / "a.stl", f"{start}{FACET.upper()}\nend {start}"))).area == 1
