import io
from math import pi

import numpy as np
import pytest
import trimesh
from PIL import Image

from tests.formats.gltf_reader import Glb
from tests.support import VRML1, codes, load, write_world
from vrmltool.runtime.simulation import RunOptions
from vrmltool.tools.export.exporter import exported

BOX = "Shape { geometry Box {} }"
POINTS = "coord Coordinate { point [0 0 0, 1 0 0, 0 1 0] }"
RED_CORNER = "color Color { color [1 0.5 0, 0 0 0, 0 0 0] }"
HALF = 0.21404  # sRGB 0.5, linear


def glb(text, **run):
    return Glb(exported(load(text), "glb", RunOptions(**run)))


def triangle(appearance="", fields=""):
    geometry = f"IndexedFaceSet {{ {POINTS} coordIndex [0 1 2] {fields} }}"
    return f"Shape {{ appearance Appearance {{ {appearance} }} geometry {geometry} }}"


def test_hierarchy_and_names():
    file = glb(f"""
        PROTO Part [] {{ DEF Inner Group {{ children {BOX} }} }}
        DEF Arm Transform {{ translation 1 2 3 children [ DEF Hand Part {{}} DEF Marker Transform {{}} Group {{}} ] }}
        WorldInfo {{ title "Robot" info "by someone" }}""")
    assert [file["nodes"][child]["name"] for child in file.named("Arm")["children"]] == ["Hand", "Marker"]
    assert file.named("Arm")["translation"] == [1, 2, 3]
    assert "mesh" in file.named("Hand")
    assert (file["scenes"][0]["name"], file["scenes"][0]["extras"]) == ("Robot", {"info": ["by someone"]})


def test_used_shapes_and_all_spheres_share_their_meshes():
    file = glb(f"DEF S {triangle()} USE S Shape {{ geometry Sphere {{}} }} Shape {{ geometry Sphere {{ radius 3 }} }}")
    assert [node["mesh"] for node in file["nodes"]] == [0, 0, 1, 1]
    assert file.measures()[1] == [-3, -3, -3, 3, 3, 3]


@pytest.mark.parametrize(
    ("fields", "area", "box"),
    [
        (f"center 1 0 0 rotation 0 0 1 {pi} scale 2 1 1", 40, [1, -1, -1, 5, 1, 1]),
        (f"scale 3 1 1 scaleOrientation 0 0 1 {pi / 4}", 24 + 16 * 5**0.5, [-3, -3, -1, 3, 3, 1]),
        (f"scale 3 1 1 scaleOrientation 0 0 1 {pi / 2} center 0 1 0", 56, [-1, -5, -1, 1, 1, 1]),
        ("scale -1 1 1 translation 4 0 0", 24, [3, -1, -1, 5, 1, 1]),
    ],
)
def test_transforms_shear_without_a_matrix(fields, area, box):
    data = exported(load(f"Transform {{ {fields} children {BOX} }}"))
    assert not any("matrix" in node for node in Glb(data)["nodes"])
    mesh = trimesh.load_scene(io.BytesIO(data), "glb").to_mesh()
    assert mesh.area == pytest.approx(area)
    assert mesh.bounds.ravel() == pytest.approx(box)


def test_a_mesh_far_from_the_origin_keeps_its_millimetres():
    points = "5000000 0 0, 5000000.001 0 0, 5000000 0.001 0"
    geometry = f"IndexedFaceSet {{ coord Coordinate {{ point [{points}] }} coordIndex [0 1 2] }}"
    area, _ = glb(f"Transform {{ scale 2 2 2 children Shape {{ geometry {geometry} }} }}").measures()
    assert area == pytest.approx(2e-6, rel=1e-4)


def test_colours_become_linear():
    fields = "diffuseColor 1 0.5 0 emissiveColor 0 0 0.5 transparency 0.25"
    (material,) = glb(triangle(f"material DEF Amber Material {{ {fields} }}", "solid FALSE"))["materials"]
    assert material["pbrMetallicRoughness"]["baseColorFactor"] == pytest.approx([1, HALF, 0, 0.75], abs=1e-5)
    assert material["emissiveFactor"] == pytest.approx([0, 0, HALF], abs=1e-5)
    assert (material["name"], material["alphaMode"], material["doubleSided"]) == ("Amber", "BLEND", True)


def test_a_shinier_material_is_smoother():
    dull, shiny = (f"material Material {{ specularColor 1 1 1 shininess {each} }}" for each in (0.1, 0.9))
    first, second = (m["pbrMetallicRoughness"] for m in glb(triangle(dull) + triangle(shiny))["materials"])
    assert first["roughnessFactor"] > second["roughnessFactor"]
    assert first["metallicFactor"] == 0


def test_flat_faces_have_normals_of_their_own():
    file = glb("Shape { appearance Appearance { material Material {} } geometry Extrusion { spine [0 -1 0, 0 1 0] } }")
    assert len(file.attribute("NORMAL")) == 24
    assert (file.attribute("NORMAL") * file.attribute("POSITION")).sum(axis=1).tolist() == [1] * 24


def test_no_material_is_unlit_white():
    file = glb(BOX)
    assert file["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == [1, 1, 1, 1]
    assert file["extensionsUsed"] == ["KHR_materials_unlit"]


def test_vertex_colours_replace_the_diffuse_colour():
    file = glb(triangle("material Material { diffuseColor 0 0 1 }", RED_CORNER))
    assert file["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == [1, 1, 1, 1]
    assert file.attribute("COLOR_0")[0] == pytest.approx([1, HALF, 0], abs=1e-5)


def test_a_colour_texture_replaces_all_colours_and_stands_upright():
    texture = "texture PixelTexture { image 1 2 3 0xFF0000 0x0000FF repeatT FALSE }"
    file = glb(triangle(f"material Material {{ diffuseColor 0 1 0 }} {texture}", RED_CORNER))
    assert "COLOR_0" not in file["meshes"][0]["primitives"][0]["attributes"]
    assert file["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == [1, 1, 1, 1]
    assert file.attribute("TEXCOORD_0").tolist() == [[0, 1], [1, 1], [0, 0]]
    assert np.array(file.image()).tolist() == [[[0, 0, 255]], [[255, 0, 0]]]
    assert (file["samplers"][0]["wrapS"], file["samplers"][0]["wrapT"]) == (10497, 33071)


@pytest.mark.parametrize(("pixel", "mode"), [("0x8000", "MASK"), ("0x8080", "BLEND"), ("0x80FF", None)])
def test_an_intensity_texture_keeps_the_colour_and_its_alpha_rules(pixel, mode):
    material = "material Material { diffuseColor 0 1 0 transparency 0.5 }"
    (entry,) = glb(triangle(f"{material} texture PixelTexture {{ image 1 1 2 {pixel} }}"))["materials"]
    assert (entry["pbrMetallicRoughness"]["baseColorFactor"], entry.get("alphaMode")) == ([0, 1, 0, 1], mode)


def test_texture_transform_is_applied_to_the_coordinates():
    moved = "textureTransform TextureTransform { translation 0.5 0 scale 2 4 }"
    file = glb(triangle(f"texture PixelTexture {{ image 1 1 1 0 }} {moved}"))
    assert file.attribute("TEXCOORD_0").tolist() == [[1, 1], [3, 1], [1, -3]]


@pytest.mark.parametrize(("name", "kind"), [("wall.bmp", "PNG"), ("wall.JPG", "JPEG")])
def test_an_image_file_is_embedded_once(tmp_path, name, kind):
    Image.new("RGB", (4, 2), (200, 100, 0)).save(tmp_path / name)
    file = glb(write_world(tmp_path / "world.wrl", triangle(f'texture ImageTexture {{ url "{name}" }}') * 2))
    assert (len(file["images"]), file.image().format, file.image().size) == (1, kind, (4, 2))
    assert file.image().getpixel((0, 0)) == pytest.approx((200, 100, 0), abs=2)


def test_lines_and_points_are_unlit_in_their_emissive_colour():
    appearance = "appearance Appearance { material Material { emissiveColor 0 1 0 } }"
    file = glb(f"""Shape {{ {appearance} geometry IndexedLineSet {{ {POINTS} coordIndex [0 1 2] }} }}
                   Shape {{ geometry PointSet {{ {POINTS} {RED_CORNER} }} }}""")
    assert [each.shape for each in file.elements()] == [(2, 2, 3), (3, 1, 3)]
    assert file["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] == [0, 1, 0, 1]
    assert "KHR_materials_unlit" in file["materials"][0]["extensions"]


def test_a_viewpoint_is_a_camera():
    fields = f'position 5 0 0 orientation 0 1 0 {pi / 2} fieldOfView 0.5 description "Side"'
    file = glb(f"Transform {{ translation 0 1 0 children Viewpoint {{ {fields} }} }} {BOX}")
    (matrix,) = (matrix for node, matrix in file.placed() if "camera" in node)
    np.testing.assert_allclose(matrix @ (0, 0, -5, 1), (0, 1, 0, 1), atol=1e-9)
    assert (file["cameras"][0]["name"], file["cameras"][0]["perspective"]["yfov"]) == ("Side", pytest.approx(0.5))


def test_an_orthographic_camera_of_vrml_1():
    (camera,) = glb(VRML1 + "Separator { OrthographicCamera { position 0 0 9 height 6 } Cube {} }")["cameras"]
    assert (camera["orthographic"]["xmag"], camera["orthographic"]["ymag"]) == (4, 3)
    assert camera["orthographic"]["zfar"] > 10


def test_lights():
    file = glb(f"""DirectionalLight {{ direction 0 -2 0 color 1 0.5 0 }} PointLight {{ on FALSE }} {BOX}
                   SpotLight {{ location 0 0 4 cutOffAngle 0.5 beamWidth 0.2 radius 9 attenuation 0 0 1 }}""")
    sun, spot = file["extensions"]["KHR_lights_punctual"]["lights"]
    assert (sun["type"], sun["intensity"]) == ("directional", pytest.approx(pi))
    assert sun["color"] == pytest.approx([1, HALF, 0], abs=1e-5)
    assert (spot["spot"], spot["range"]) == ({"innerConeAngle": 0.2, "outerConeAngle": 0.5}, 9)
    assert spot["intensity"] == pytest.approx(pi)
    first, second = (matrix for node, matrix in file.placed() if "extensions" in node)
    np.testing.assert_allclose([-first[:3, 2], second[:3, 3]], [(0, -1, 0), (0, 0, 4)], atol=1e-9)


@pytest.mark.parametrize(
    ("node", "word"),
    [
        ("Background {} Background {}", "Background"),
        ("Fog {}", "Fog"),
        ("Sound {}", "Sound"),
        ("TouchSensor {}", "sensors"),
        ("TimeSensor {}", "one moment"),
        (f"Anchor {{ children {BOX} }}", "links"),
        (f"Billboard {{ children {BOX} }}", "Billboard"),
        (f"LOD {{ level {BOX} }}", "LOD"),
        ("Group { children DirectionalLight {} }", "own group"),
        ("PointLight {}", "square of the distance"),
    ],
)
def test_what_gltf_cannot_hold_is_said_once(node, word):
    world = load(f"{BOX} {node}")
    exported(world)
    (diagnostic,) = world.sink.diagnostics
    assert (diagnostic.code, diagnostic.lost) == ("not-exported", False)
    assert word in diagnostic.message


def test_an_empty_world():
    world = load("")
    assert Glb(exported(world))["scenes"] == [{}]
    assert codes(world) == ["not-exported"]


def test_a_thousand_levels():
    assert glb("Transform { translation 1 0 0 children " * 1000 + BOX + "}" * 1000).measures()[1][0] == 999


def test_the_normals_of_an_unlit_shape_are_not_read():
    too_few = "normal Normal { vector [0 0 1] }"
    unlit = load(triangle(fields=too_few))
    lit = load(triangle("material Material {}", too_few))
    exported(unlit)
    exported(lit)
    assert codes(unlit) == []
    assert codes(lit) == ["missing-values"]
