"""True size, solids that stay closed, OBJ's textures and 3MF. trimesh and ElementTree read the files."""

import json
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh
from PIL import Image

import vrmltool
from tests.formats.gltf_reader import Glb
from tests.support import vrml
from tests.tools.export.solids import BY_FACE, CORNERS, FACES, SHAPE_FOR_EACH_FACE, faces, placed
from tests.tools.export.test_command import export

PIN = placed("translation 1 0 3", "Shape { geometry Box { size 1 2 6 } }")
GRADIENT = faces(FACES[:1], "color Color { color [1 0 0, 0 1 0, 0 0 1] }")
# The colour of the face that looks each way.
FACE_COLOURS = {(0, 0, -1): (255, 0, 0), (0, -1, 0): (0, 255, 0), (-1, 0, 0): (0, 0, 255), (1, 1, 1): (255, 255, 0)}


def model_of(path):
    return ElementTree.fromstring(zipfile.ZipFile(path).read("3D/3dmodel.model"))


def corner_colours(model):
    """The colours at the corners of each triangle, by the rules of 4.1.4.1 of the core specification."""
    palette = [each.get("color") for each in model.iterfind(".//{*}color")]
    return [
        [palette[int(triangle.get(key, triangle.get("p1", item.get("pindex"))))] for key in ("p1", "p2", "p3")]
        for item in model.iterfind(".//{*}object")
        for triangle in item.iterfind(".//{*}triangle")
    ]


def coloured_faces(path):
    """The triangles as one mesh, with the vertices as they are in the file, and the colour of each."""
    mesh = trimesh.load_mesh(path, process=False)
    if path.suffix == ".ply":
        return mesh, mesh.visual.face_colors[:, :3].tolist()
    if path.suffix == ".3mf":
        return mesh, [list(bytes.fromhex(each[0][1:7])) for each in corner_colours(model_of(path))]
    materials = trimesh.exchange.obj.parse_mtl(path.with_suffix(".mtl").read_text())
    rows, colours = {"v": [], "f": []}, []
    for word, *rest in map(str.split, path.read_text().splitlines()):
        rows.setdefault(word, []).append(rest)
        colours += [[255 * each for each in materials[rows["usemtl"][-1][0]]["diffuse"]]] if word == "f" else []
    return trimesh.Trimesh(np.array(rows["v"], float), np.array(rows["f"], int) - 1, process=False), colours


@pytest.mark.parametrize("name", ["a.stl", "a.obj", "a.ply", "a.3mf"])
def test_meshes_are_in_millimetres_and_keep_their_axes(tmp_path, name):
    export(tmp_path, PIN, name, "--unit", "0.1in", "--up", "z")
    assert trimesh.load_mesh(tmp_path / name).bounds == pytest.approx(np.array([[0.5, -1, 0], [1.5, 1, 6]]) * 2.54)


def test_gltf_is_in_metres_with_y_up_and_so_are_its_cameras_and_lights(tmp_path):
    text = PIN + "Viewpoint { } PointLight { location 0 9 0 radius 50 }"
    export(tmp_path, text, "a.glb", "--unit", "10mm", "--up", "z")
    export(tmp_path, text, "b.glb")
    stated, plain = (Glb((tmp_path / name).read_bytes()) for name in ("a.glb", "b.glb"))
    assert stated.measures()[1] == pytest.approx([0.005, 0, -0.01, 0.015, 0.06, 0.01])
    assert stated["cameras"][0]["perspective"]["zfar"] == pytest.approx(
        plain["cameras"][0]["perspective"]["zfar"] / 100
    )
    light, plain_light = (each.json["extensions"]["KHR_lights_punctual"]["lights"][0] for each in (stated, plain))
    assert (light["range"], light["intensity"]) == pytest.approx((0.5, plain_light["intensity"] / 100**2))


@pytest.mark.parametrize("name", ["a.obj", "a.ply", "a.3mf"])
@pytest.mark.parametrize("text", [faces(more=BY_FACE), SHAPE_FOR_EACH_FACE], ids=["one shape", "four shapes"])
def test_a_solid_with_coloured_faces_stays_one_solid(tmp_path, text, name):
    assert not export(tmp_path, text, name).stderr
    mesh, colours = coloured_faces(tmp_path / name)
    assert (len(mesh.vertices), mesh.is_watertight, mesh.volume) == (4, True, pytest.approx(1 / 6))
    directions = map(tuple, np.sign(mesh.face_normals).tolist())
    assert dict(zip(directions, map(tuple, colours), strict=True)) == FACE_COLOURS


def test_solids_that_touch_stay_apart(tmp_path):
    export(tmp_path, SHAPE_FOR_EACH_FACE + placed("scale -1 1 1", SHAPE_FOR_EACH_FACE), "a.ply")
    with (tmp_path / "a.ply").open("rb") as file:  # In trimesh 4.6, `load_mesh` merges vertices even if told not to.
        read = trimesh.exchange.ply.load_ply(file)
    mesh = trimesh.Trimesh(read["vertices"], read["faces"], process=False)
    assert (len(mesh.vertices), mesh.is_watertight, mesh.volume) == (8, True, pytest.approx(1 / 3))


def test_gradients_are_not_given_up_for_that(tmp_path):
    export(tmp_path, GRADIENT + placed("translation 3 0 0", faces(more=BY_FACE)), "a.ply")
    mesh = trimesh.load_mesh(tmp_path / "a.ply", process=False)
    assert mesh.visual.vertex_colors[mesh.faces[0], :3].tolist() == [[255, 0, 0], [0, 0, 255], [0, 255, 0]]


def slicer_parts(path):
    """Each part's name, extruder, and first and last triangle, as PrusaSlicer reads them."""
    config = ElementTree.fromstring(zipfile.ZipFile(path).read("Metadata/Slic3r_PE_model.config"))
    assert config.find("object").get("id") == model_of(path).find(".//{*}item").get("objectid")
    parts = []
    for volume in config.iterfind(".//volume"):
        settings = {entry.get("key"): entry.get("value") for entry in volume}
        parts.append(
            (settings["name"], int(settings["extruder"]), int(volume.get("firstid")), int(volume.get("lastid")))
        )
    return parts


def paints(path, attribute="paint_color"):
    return [triangle.get(attribute) for triangle in model_of(path).iterfind(".//{*}triangle")]


def test_3mf_is_one_mesh_with_named_parts_and_gradients(tmp_path):
    ran = export(tmp_path, f"DEF A<&> {faces(colour='1 0 0')} DEF Film {placed('scale -1 1 1', GRADIENT)}", "a.3mf")
    assert (ran.exit_code, "not closed" in ran.stderr) == (0, True)
    model = model_of(tmp_path / "a.3mf")
    assert [len(model.findall(f".//{{*}}{tag}")) for tag in ("object", "item", "component")] == [1, 1, 0]
    assert slicer_parts(tmp_path / "a.3mf") == [("A<&>", 1, 0, 3), ("Film", 2, 4, 4)]
    assert corner_colours(model) == [["#FF0000FF"] * 3] * 4 + [["#00FF00FF", "#0000FFFF", "#FF0000FF"]]
    film = trimesh.load_mesh(tmp_path / "a.3mf", process=False).triangles[-1]
    assert film.tolist() == [[-1, 0, 0], [0, 1, 0], [0, 0, 0]]


def test_3mf_gives_each_colour_a_filament_in_both_slicers(tmp_path):
    """The codes are those of CONST_FILAMENTS in OrcaSlicer's Model.cpp."""
    red, blue = faces(colour="1 0 0"), faces(colour="0 0 1")
    export(tmp_path, f"DEF Base {red} DEF Mark {blue} DEF Dot {red} {PIN}", "a.3mf")
    path = tmp_path / "a.3mf"
    assert slicer_parts(path) == [("Base", 1, 0, 3), ("Mark", 2, 4, 7), ("Dot", 1, 8, 11), ("Shape", 3, 12, 23)]
    assert paints(path) == [None] * 4 + ["8"] * 4 + [None] * 4 + ["0C"] * 12

    export(tmp_path, f"DEF Base {blue} DEF Die {faces(more=BY_FACE)}", "a.3mf")
    assert slicer_parts(path)[1] == ("Die", 2, 4, 7)
    assert paints(path)[4:] == [None, "8", "0C", "1C"]
    assert paints(path, "{http://schemas.slic3r.org/3mf/2017/06}mmu_segmentation")[4:] == ["4", None, "0C", "1C"]


def test_3mf_reports_more_colours_than_filaments(tmp_path):
    ran = export(tmp_path, " ".join(faces(colour=f"{number / 16} 0 0") for number in range(16)), "a.3mf")
    assert "16 colours" in ran.stderr
    assert set(paints(tmp_path / "a.3mf")) == {None}


def test_3mf_stands_a_model_with_y_up_upright(tmp_path):
    export(tmp_path, PIN, "a.3mf", "--up", "y")
    mesh = trimesh.load_mesh(tmp_path / "a.3mf")
    assert (mesh.bounds.tolist(), mesh.volume) == ([[0.5, -6, -1], [1.5, 0, 1]], pytest.approx(12))


FAR_LOD = (
    f"Viewpoint {{ position 0 0 500 }} LOD {{ range 50 level [ {PIN} Shape {{ geometry Box {{ size 1 1 1 }} }} ] }}"
)


@pytest.mark.parametrize("name", ["a.stl", "a.obj", "a.ply", "a.3mf", "a.glb"])
def test_an_lod_gives_its_finest_level_unless_the_worlds_camera_is_asked_for(tmp_path, name):
    export(tmp_path, FAR_LOD, name)
    assert trimesh.load_mesh(tmp_path / name).volume == pytest.approx(12)
    export(tmp_path, FAR_LOD, name, "--camera", "world")
    assert trimesh.load_mesh(tmp_path / name).volume == pytest.approx(1)


def test_info_and_python_take_the_finest_level(tmp_path):
    (path := tmp_path / "a.wrl").write_text(f"#VRML V2.0 utf8\n{FAR_LOD}")
    assert json.loads(vrml("info", path, "--format", "json").stdout)["volume"] == 12
    assert vrmltool.parts(path)[0].box.tolist() == [[0.5, -1, 0], [1.5, 1, 6]]
    assert vrmltool.to_trimesh(path).volume == pytest.approx(12)


@pytest.mark.parametrize(
    "empty", ["Group { }", "WorldInfo { }", "Transform { children Shape { } }", f"Switch {{ choice {PIN} }}"]
)
def test_an_empty_level_is_not_the_finest(tmp_path, empty):
    world = f"LOD {{ range [ 50 99 ] level [ {empty} Group {{ children {PIN} }} Shape {{ geometry Box {{ }} }} ] }}"
    export(tmp_path, world, "a.stl")
    assert trimesh.load_mesh(tmp_path / "a.stl").volume == pytest.approx(12)
    (path := tmp_path / "b.wrl").write_text(f"#VRML V2.0 utf8\n{world}")
    assert json.loads(vrml("info", path, "--format", "json").stdout)["volume"] == 12


def triangle(points):
    return f"Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [{points}] }} coordIndex [0 1 2] }} }}"


@pytest.mark.parametrize("points", ["0 0 1, 0 0 1, 1 0 0", "0 0 0, 0.5 0 0, 1 0 0"], ids=["repeated", "in a row"])
@pytest.mark.parametrize("name", ["a.ply", "a.3mf"])
def test_a_sliver_that_is_left_over_does_not_open_a_solid(tmp_path, points, name):
    text = f"{faces(FACES[:2])} {triangle(points)} {faces(FACES[2:])}"
    assert not export(tmp_path, text, name).stderr
    mesh = trimesh.load_mesh(tmp_path / name)
    assert (len(mesh.faces), mesh.is_watertight, mesh.volume) == (4, True, pytest.approx(1 / 6))
    (path := tmp_path / "b.wrl").write_text(f"#VRML V2.0 utf8\n{text}")
    assert json.loads(vrml("info", path, "--format", "json").stdout)["volume"] == pytest.approx(1 / 6)


def test_a_sliver_that_fills_a_seam_stays(tmp_path):
    halves = triangle("0 0 0, 0.5 0 0, 0 0 1") + triangle("0.5 0 0, 1 0 0, 0 0 1")
    text = f"{faces([FACES[0], *FACES[2:]])} {halves} {triangle('0 0 0, 1 0 0, 0.5 0 0')}"
    assert not export(tmp_path, text, "a.3mf").stderr
    mesh = trimesh.load_mesh(tmp_path / "a.3mf")
    assert (len(mesh.faces), mesh.is_watertight) == (6, True)


def test_obj_has_lines_and_points_beside_its_faces(tmp_path):
    corners = "coord Coordinate { point [0 0 0, 5 0 0, 5 3 0] }"
    colours = "colorPerVertex FALSE color Color { color [1 0 0, 0 1 0] }"
    edges = f"DEF Edges Shape {{ geometry IndexedLineSet {{ {corners} coordIndex [0 1 -1 1 2] {colours} }} }}"
    dot = "DEF Dot Shape { geometry PointSet { coord Coordinate { point 7 8 9 } } }"
    ran = export(tmp_path, f"{edges} {dot} DEF Solid {faces()}", "a.obj")
    assert (ran.exit_code, ran.stderr) == (0, "")
    materials = trimesh.exchange.obj.parse_mtl((tmp_path / "a.mtl").read_text())
    vertices, found = [], []
    for word, *rest in map(str.split, (tmp_path / "a.obj").read_text().splitlines()):
        if word == "v":
            vertices.append(list(map(float, rest)))
        elif word == "usemtl":
            colour = materials[rest[0]]["diffuse"]
        elif word in ("l", "p"):
            found.append((word, [vertices[int(number) - 1] for number in rest], colour))
    assert len(vertices) == 4 + 3 + 1
    assert found == [
        ("l", [[0, 0, 0], [5, 0, 0]], [1, 0, 0]),
        ("l", [[5, 0, 0], [5, 3, 0]], [0, 1, 0]),
        ("p", [[7, 8, 9]], [1, 1, 1]),
    ]
    assert trimesh.load_mesh(tmp_path / "a.obj").volume == pytest.approx(1 / 6)


def test_obj_reports_transparency_that_no_material_holds(tmp_path):
    glass = faces(colour="0 0 1 transparency 0.5")
    assert "transparency is left out" in export(tmp_path, glass + GRADIENT, "a.obj").stderr
    assert not export(tmp_path, glass, "a.obj").stderr


def test_3mf_turns_a_solid_outwards_and_drops_triangles_that_repeat_a_point(tmp_path):
    ran = export(tmp_path, faces((*FACES, "0 0 1"), "ccw FALSE"), "a.3mf")
    mesh = trimesh.load_mesh(tmp_path / "a.3mf", process=False)
    assert ("inside out" in ran.stderr, len(mesh.faces), mesh.volume) == (True, 4, pytest.approx(1 / 6))


def textured(texture, more=""):
    mapping = "texCoord TextureCoordinate { point [0 0, 0.5 0, 0 1] }"
    geometry = f"IndexedFaceSet {{ {CORNERS} coordIndex [0 1 2] {mapping} }}"
    return f"Shape {{ appearance Appearance {{ texture {texture} {more} }} geometry {geometry} }}"


def test_obj_has_its_textures(tmp_path):
    Image.new("RGB", (2, 2), "blue").save(tmp_path / "sky.png")
    original = (tmp_path / "sky.png").read_bytes()
    two_rows = textured("PixelTexture { image 1 2 3 0xff0000 0x00ff00 }")
    stretched = textured('ImageTexture { url "sky.png" }', "textureTransform TextureTransform { scale 4 1 }")
    text = two_rows + placed("scale -1 1 1", stretched) + GRADIENT
    assert [export(tmp_path, text, "a.obj").stderr for _ in range(2)] == ["", ""]
    assert (tmp_path / "sky.png").read_bytes() == original
    found = {}
    for mesh in trimesh.load_scene(tmp_path / "a.obj", process=False).geometry.values():
        if mesh.visual.kind == "texture":
            bottom_left = mesh.visual.material.image.getpixel((0, 1))
            found[bottom_left] = sorted(np.column_stack((mesh.vertices[:, :2], mesh.visual.uv)).tolist())
        else:
            found[None] = mesh.visual.vertex_colors[:, :3].tolist()
    assert found == {
        (255, 0, 0): [[0, 0, 0, 0], [0, 1, 0, 1], [1, 0, 0.5, 0]],
        (0, 0, 255): [[-1, 0, 2, 0], [0, 0, 0, 0], [0, 1, 0, 1]],
        None: [[255, 0, 0], [0, 255, 0], [0, 0, 255]],
    }


def test_an_empty_obj_is_only_a_comment(tmp_path):
    export(tmp_path, "", "a.obj")
    assert [line[0] for line in (tmp_path / "a.obj").read_text().splitlines()] == ["#"]


@pytest.mark.parametrize("kind", ["stl", "obj", "3mf", "glb"])
def test_split_writes_each_named_part_in_its_place(tmp_path, kind):
    arm = placed("translation 10 0 0", faces(), f"DEF ../Hand {faces()}", placed("translation 0 2 0", faces()))
    text = f"DEF Arm {arm} {placed('translation 0 0 5', 'USE ../Hand')} DEF arm {PIN} {PIN} {faces()}"
    assert export(tmp_path, text, "links", "--split", "--format", kind).exit_code == 0
    found = {path.stem: trimesh.load_mesh(path).bounds.ravel().tolist() for path in tmp_path.glob(f"*/*.{kind}")}
    assert found == {
        "Arm": [10, 0, 0, 11, 3, 1],
        "_.._Hand": [10, 0, 0, 11, 1, 1],
        "_.._Hand.2": [0, 0, 5, 1, 1, 6],
        "arm.2": [0.5, -1, 0, 1.5, 1, 6],
        "unnamed": [0, -1, 0, 1.5, 1, 6],
    }


def test_split_replaces_only_its_own_files(tmp_path):
    text = f"DEF A {PIN} DEF B {faces()}"
    assert [export(tmp_path, text, "leg.stl", "--split", "--unit", unit).exit_code for unit in ("m", "mm")] == [0, 0]
    (tmp_path / "leg-B.stl").write_text("mine")
    assert export(tmp_path, text, "leg.stl", "--split", "--unit", "m").exit_code == 2
    assert (trimesh.load_mesh(tmp_path / "leg-A.stl").volume, (tmp_path / "leg-B.stl").read_text()) == (12, "mine")
