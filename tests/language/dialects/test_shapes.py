"""Geometry, materials and textures."""

import numpy as np
import pytest

from tests.language.dialects.support import TRIANGLE, TWO_FACES, Upgrade
from tests.support import VRML1, load, write_world
from vrmltool.common.diagnostics import Sink
from vrmltool.files.options import ReadOptions
from vrmltool.tools.upgrade.text import upgraded_text

RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)
THREE = "Material { diffuseColor [ 1 0 0, 0 1 0, 0 0 1 ] } "
WOOD = 'Texture2 { filename "wood.png" } '


def bound(binding):
    return f"MaterialBinding {{ value {binding} }} "


def colours_of(geometry, count):
    index = geometry["colorIndex"] if len(geometry["colorIndex"]) else range(count)
    return [tuple(geometry["color"]["color"][entry]) for entry in index]


@pytest.mark.parametrize(
    ("hints", "expected"),
    [
        ("", (True, False, True, 0.5)),
        ("shapeType SOLID", (True, False, True, 0.5)),
        ("vertexOrdering CLOCKWISE shapeType SOLID creaseAngle 0", (False, True, True, 0)),
        ("vertexOrdering COUNTERCLOCKWISE faceType UNKNOWN_FACE_TYPE", (True, False, False, 0.5)),
    ],
)
def test_shape_hints(hints, expected):
    faces = Upgrade(f"ShapeHints {{ {hints} }} {TRIANGLE} {TWO_FACES}").one("IndexedFaceSet")
    assert tuple(faces[name] for name in ("ccw", "solid", "convex", "creaseAngle")) == expected


def test_polygons_stay_and_what_is_no_face_goes_with_its_colour():
    shape = "IndexedFaceSet { coordIndex [ 0, 1, -1, 0, 1, 3, 2, -1, -1, 0, 1, 2 ] }"
    faces = Upgrade(THREE + bound("PER_FACE") + TRIANGLE + shape).one("IndexedFaceSet")
    assert faces["coordIndex"].tolist() == [0, 1, 3, 2, -1, 0, 1, 2, -1]
    assert colours_of(faces, 2) == [GREEN, BLUE]


def test_octal_indices_are_respelt():
    points = f"Coordinate3 {{ point [ {'0 0 0, ' * 11} ] }}"
    faces = Upgrade(points + "IndexedFaceSet { coordIndex [ 0, 010, 0xA ] }").one("IndexedFaceSet")
    assert faces["coordIndex"].tolist() == [0, 8, 10]


@pytest.mark.parametrize(
    ("binding", "count", "index", "per_vertex", "expected"),
    [
        ("DEFAULT", 4, "", True, []),
        ("DEFAULT", 2, "1, 1, 0, -1, 0, 0, 1, -1", True, [1, 1, 0, -1, 0, 0, 1, -1]),
        ("OVERALL", 1, "", False, [0, 0]),
        ("PER_FACE", 2, "1, 0", False, []),
        ("PER_PART_INDEXED", 2, "1, 0", False, [1, 0]),
        ("PER_VERTEX", 4, "", True, []),
        ("PER_VERTEX", 6, "", True, [0, 1, 2, -1, 3, 4, 5, -1]),
        ("DEFAULT", 3, "", True, None),
        ("PER_FACE", 1, "", True, None),
    ],
)
def test_normal_bindings(binding, count, index, per_vertex, expected):
    state = f"{TRIANGLE} Normal {{ vector [ {'0 0 2, ' * count} ] }} NormalBinding {{ value {binding} }} "
    faces = Upgrade(state + TWO_FACES.replace("}", f"normalIndex [ {index} ] }}")).one("IndexedFaceSet")
    assert faces["normalPerVertex"] == per_vertex
    if expected is None:
        assert faces["normal"] is None
    else:
        assert faces["normalIndex"].tolist() == expected
        assert faces["normal"]["vector"].tolist() == [[0, 0, 1]] * count


def test_without_an_ordering_the_normals_say_which_side_is_the_front():
    state = TRIANGLE + "Normal { vector 0 0 -1 } NormalBinding { value OVERALL } "
    assert not Upgrade(state + TWO_FACES).one("IndexedFaceSet")["ccw"]


def test_materials_cycle_as_in_the_standards_table():
    material = "Material { transparency [ 0, .5 ] diffuseColor [ 1 0 0, 0 1 0, 0 0 1 ] } "
    for index, expected in enumerate([(RED, 0), (GREEN, 0.5), (BLUE, 0.5), (RED, 0)]):
        shape = f"IndexedFaceSet {{ coordIndex [ 0, 1, 2 ] materialIndex {index} }}"
        found = Upgrade(material + bound("PER_FACE_INDEXED") + TRIANGLE + shape).one("Material")
        assert (found["diffuseColor"], found["transparency"]) == expected


def test_faces_that_differ_in_more_than_diffuse_colour_become_shapes_on_one_coordinate():
    material = "Material { transparency [ 0, .5 ] emissiveColor [ 1 0 0, 0 1 0 ] } "
    upgrade = Upgrade(material + bound("PER_FACE") + TRIANGLE + TWO_FACES)
    found = [(shape.material["emissiveColor"], shape.material["transparency"]) for shape in upgrade.drawn]
    assert found == [(RED, 0), (GREEN, 0.5)]
    assert [shape.geometry["coordIndex"].tolist() for shape in upgrade.drawn] == [[0, 1, 2, -1], [2, 1, 3, -1]]
    assert len(upgrade.all("Coordinate")) == 1


def test_transparency_for_each_vertex_is_approximated():
    upgrade = Upgrade("Material { transparency [ 0, 0, .75, 0 ] } " + bound("PER_VERTEX") + TRIANGLE + TWO_FACES)
    assert upgrade.one("Material")["transparency"] == 0.25
    assert upgrade.says("mean")


def test_colours_lit_beforehand_are_not_lit_again():
    material = "Material { ambientColor [ ] diffuseColor [ ] specularColor [ ] emissiveColor [ 1 0 0, 0 1 0 ] } "
    faces, ball = Upgrade(material + bound("PER_FACE") + TRIANGLE + TWO_FACES + "Sphere { }").drawn
    assert faces.appearance is None
    assert colours_of(faces.geometry, 2) == [RED, GREEN]
    assert (ball.material["diffuseColor"], ball.material["emissiveColor"]) == ((0, 0, 0), RED)


@pytest.mark.parametrize(
    ("fields", "intensity", "emissive"),
    [
        ("ambientColor 1 0 0", 0, (0.2, 0, 0)),
        ("ambientColor .3 0 0 diffuseColor .6 0 0", 0.5, (0, 0, 0)),
        ("diffuseColor 1 0 0", 0.2, (0, 0, 0)),
    ],
)
def test_ambient_colour(fields, intensity, emissive):
    material = Upgrade(f"Material {{ {fields} }} Cube {{ }}").one("Material")
    assert (material["ambientIntensity"], material["emissiveColor"]) == (intensity, emissive)


def test_the_faces_of_a_cube_take_materials_in_the_standards_order():
    shades = ", ".join(f"{step / 10} 0 0" for step in range(6))
    cube = Upgrade(f"Material {{ diffuseColor [ {shades} ] }} {bound('PER_FACE')} Cube {{ width 4 }}").drawn[0].geometry
    corners = cube["coord"]["point"][cube["coordIndex"].reshape(6, 5)[:, :4]]
    centres = [[0, 0, 1], [0, 0, -1], [-2, 0, 0], [2, 0, 0], [0, 1, 0], [0, -1, 0]]
    assert corners.mean(axis=1).tolist() == centres
    assert ((np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) * centres).sum(axis=1) > 0).all()
    assert [colour[0] for colour in colours_of(cube, 6)] == [step / 10 for step in range(6)]


def test_the_parts_of_a_cylinder_and_a_cone():
    def shown(text):
        return [
            (
                [
                    name
                    for name in ("side", "top", "bottom")
                    if shape.geometry.values.get(name, name in shape.geometry.kind.fields)
                ],
                shape.material["diffuseColor"],
            )
            for shape in Upgrade(THREE + text).drawn
        ]

    assert shown(bound("PER_PART") + "Cylinder { }") == [(["side"], RED), (["top"], GREEN), (["bottom"], BLUE)]
    assert shown(bound("PER_PART") + "Cone { parts BOTTOM }") == [(["bottom"], GREEN)]
    assert shown(bound("PER_FACE") + "Cylinder { parts (SIDES | TOP) }") == [(["side", "top"], RED)]
    assert Upgrade("Cone { parts SIDES }").says("inside of an open Cone")


def test_sizes_that_vrml97_forbids():
    flat, ball = Upgrade("Cube { height 0 } Sphere { radius -2 }").drawn
    assert np.ptp(flat.geometry["coord"]["point"], axis=0).tolist() == [2, 0, 2]
    assert ball.geometry["radius"] == 2


def test_lines_show_their_diffuse_colour():
    lines = TRIANGLE + "IndexedLineSet { coordIndex [ 0, 1, 2, -1, 2, 3 ] }"
    assert Upgrade(THREE + lines).one("Material")["emissiveColor"] == RED
    assert Upgrade("Material { emissiveColor 0 1 0 } " + lines).one("Material")["emissiveColor"] == GREEN
    assert Upgrade("Material { ambientColor 0 0 1 } " + lines).one("Material")["emissiveColor"] == BLUE
    assert colours_of(Upgrade(THREE + bound("PER_FACE") + lines).one("IndexedLineSet"), 2) == [RED, GREEN]
    segments = Upgrade(THREE + bound("PER_PART") + lines).one("IndexedLineSet")
    assert segments["coordIndex"].tolist() == [0, 1, -1, 1, 2, -1, 2, 3, -1]
    assert colours_of(segments, 3) == [RED, GREEN, BLUE]


def test_a_range_of_points_starts_its_materials_at_the_same_index():
    points = Upgrade(THREE + bound("PER_VERTEX") + TRIANGLE + "PointSet { startIndex 2 numPoints 9 }").one("PointSet")
    assert points["coord"]["point"].tolist() == [[0, 1, 0], [1, 1, 0]]
    assert points["color"]["color"].tolist() == [list(BLUE), list(RED)]


def test_text():
    text = Upgrade(
        "FontStyle { family SANS style (BOLD | ITALIC) } "
        'AsciiText { string [ "a", "b" ] spacing 2 justification RIGHT width [ 0, 5 ] }'
    ).one("Text")
    style = [text["fontStyle"][name] for name in ("size", "family", "style", "spacing", "justify")]
    assert style == [10, ("SANS",), "BOLDITALIC", 2, ("END",)]
    assert (text["string"], text["length"].tolist()) == (("a", "b"), [0, 5])


def test_textures_by_file_and_by_image():
    by_file, by_image, off = Upgrade(
        r'Texture2 { filename "maps\wood.png" wrapT CLAMP } Cube { } '
        'Texture2 { image "1 2 1 0xFF 0" } Cube { } Texture2 { } Cube { }'
    ).drawn
    texture = by_file.appearance["texture"]
    assert (texture["url"], texture["repeatS"], texture["repeatT"]) == ((r"maps\wood.png",), True, False)
    assert by_image.appearance["texture"]["image"].pixels.tolist() == [255, 0]
    assert off.appearance["texture"] is None
    assert r'"maps\\wood.png"' in Upgrade(r'Texture2 { filename "maps\wood.png" } Cube { }').text


def test_an_image_stands_in_for_a_file_that_is_not_there():
    upgrade = Upgrade('Texture2 { filename "absent.png" image 1 1 1 7 } Cube { }')
    assert upgrade.one("PixelTexture")["image"].pixels.tolist() == [7]
    assert upgrade.says("absent.png")


def test_a_texture_is_scaled_before_it_is_shifted():
    mapping = Upgrade(WOOD + "Texture2Transform { scaleFactor 2 4 translation 1 1 } Cube { }").one("TextureTransform")
    assert (mapping["scale"], mapping["translation"]) == ((2, 4), (0.5, 0.25))


def test_a_skewed_texture_is_baked_where_there_are_coordinates():
    skew = WOOD + "Texture2Transform { scaleFactor 2 1 rotation .5 } "
    corners = Upgrade(skew + "Cube { }").one("TextureCoordinate")["point"]
    assert np.allclose(corners[1], (2 * np.cos(0.5), 2 * np.sin(0.5)))
    assert Upgrade(skew + "Sphere { }").says("skewed")


def test_a_mirrored_primitive_mirrors_its_texture():
    mapping = Upgrade(WOOD + "Scale { scaleFactor -1 1 1 } Sphere { }").one("TextureTransform")
    assert ((np.array([0.25, 0.5]) + mapping["translation"]) * mapping["scale"]).tolist() == [0.75, 0.5]


def test_a_texture_on_a_glowing_material_is_unlit():
    assert Upgrade(WOOD + "Material { emissiveColor 1 1 1 } Cube { }").drawn[0].material is None
    assert Upgrade(WOOD + "Material { diffuseColor 1 0 0 } Cube { }").says("tinted")


def test_faces_without_coordinates_are_reported_as_lost():
    upgrade = Upgrade(TWO_FACES)
    assert upgrade.sink.lost
    assert upgrade.says("no Coordinate3")


def test_a_texture_with_a_file_and_an_image_looks_for_the_file_as_any_url_does(tmp_path):
    (tmp_path / "mirror").mkdir()
    (tmp_path / "mirror/wall.png").write_bytes(b"")
    world = tmp_path / "worlds/old.wrl"
    write_world(world, VRML1 + 'Texture2 { filename "http://example.org/wall.png" image 1 1 1 7 } Cube { }')
    options = ReadOptions(url_map={"http://example.org/": tmp_path / "mirror"})

    assert "PixelTexture" in upgraded_text(world, Sink())
    assert "ImageTexture" in upgraded_text(world, Sink(), options)
    assert "ImageTexture" in {node.kind.name for node in load(world, options).scene.nodes}
