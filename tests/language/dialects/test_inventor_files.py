"""Open Inventor's own files. The expected bindings and matrices are those that Coin3D gives."""

import numpy as np
import pytest

from tests.language.dialects.support import Upgrade
from tests.support import vrml
from vrmltool.common.diagnostics import WorldError
from vrmltool.common.limits import Limits

RED, GREEN, BLUE, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)
COLOURS = "Material { diffuseColor [ 1 0 0, 0 1 0, 0 0 1, 1 1 1 ] }\n"
POINTS = "Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0, 1 1 0, 0 2 0, 1 2 0, 0 3 0, 1 3 0 ] }\n"


def inventor(text, version="2.1"):
    return f"#Inventor V{version} ascii\nSeparator {{\n{text}\n}}\n"


def upgrade(text, version="2.1", limits=None):
    return Upgrade(inventor(text, version), limits)


def positions(text):
    return [shape.position for shape in upgrade(text).drawn]


def colours_in_order(geometry):
    """The colour of each corner, or of each face if colours are bound to faces."""
    index = geometry["colorIndex"]
    if not len(index):
        per_face = np.arange(np.count_nonzero(geometry["coordIndex"] < 0))
        index = geometry["coordIndex"] if geometry["colorPerVertex"] else per_face
    return [tuple(colour) for colour in geometry["color"]["color"][index[index >= 0]]]


def saved(tmp_path, text):
    (tmp_path / "world.iv").write_text(text)
    return tmp_path / "world.iv"


def test_a_vertex_property_in_a_field_serves_only_its_shape():
    own = "VertexProperty { vertex [ 0 0 0, 5 0 0, 0 5 0 ] orderedRGBA 0xff000033 }"
    first, second = upgrade(f"{POINTS} FaceSet {{ vertexProperty {own} }} FaceSet {{ numVertices 3 }}").drawn
    assert first.geometry["coord"]["point"].max() == 5
    assert (first.material["diffuseColor"], first.material["transparency"]) == (RED, 0.8)
    assert len(second.geometry["coord"]["point"]) == 8
    assert second.material["transparency"] == 0


def test_a_vertex_property_among_children_sets_the_state():
    (shape,) = upgrade("VertexProperty { vertex [ 0 0 0, 5 0 0, 0 5 0 ] } FaceSet { }").drawn
    assert shape.geometry["coordIndex"].tolist() == [0, 1, 2, -1]


@pytest.mark.parametrize(("version", "field"), [("2.1", "orderedRGBA 0x00ff00ff"), ("2.0", "rgba 0xff00ff00")])
def test_a_packed_colour_keeps_the_rest_of_the_material(version, field):
    (shape,) = upgrade(f"Material {{ shininess 0.9 }} PackedColor {{ {field} }} Cube {{ }}", version).drawn
    assert [shape.material[name] for name in ("diffuseColor", "transparency", "shininess")] == [GREEN, 0, 0.9]


def test_a_used_base_colour_takes_the_material_of_each_place():
    text = "DEF Red BaseColor { rgb 1 0 0 } Cube { } Material { transparency 0.5 } USE Red Cube { }"
    assert [shape.material["transparency"] for shape in upgrade(text).drawn] == [0, 0.5]


@pytest.mark.parametrize(
    ("binding", "shape", "expected"),
    [
        ("PER_VERTEX", "IndexedFaceSet { coordIndex [ 5, 3, 4 ] }", [RED, GREEN, BLUE]),
        ("PER_VERTEX_INDEXED", "IndexedFaceSet { coordIndex [ 3, 2, 1 ] }", [WHITE, BLUE, GREEN]),
        ("PER_VERTEX_INDEXED", "FaceSet { startIndex 2 numVertices 3 }", [RED, GREEN, BLUE]),
        ("PER_VERTEX", "TriangleStripSet { numVertices 4 }", [RED, GREEN, BLUE, BLUE, GREEN, WHITE]),
        ("PER_PART", "TriangleStripSet { numVertices [ 4, 3 ] }", [RED, RED, GREEN]),
        ("PER_FACE", "TriangleStripSet { numVertices [ 4, 3 ] }", [RED, GREEN, BLUE]),
        (
            "PER_PART_INDEXED",
            "IndexedTriangleStripSet { coordIndex [ 0, 1, 2, -1, 2, 3, 4, 5 ] materialIndex [ 3, 0 ] }",
            [WHITE, RED, RED],
        ),
        ("PER_PART", "QuadMesh { verticesPerRow 2 verticesPerColumn 3 }", [RED, GREEN]),
        ("PER_VERTEX", "QuadMesh { startIndex 2 verticesPerRow 2 verticesPerColumn 2 }", [RED, BLUE, WHITE, GREEN]),
        ("PER_VERTEX", "LineSet { startIndex 4 numVertices 2 }", [RED, GREEN]),
    ],
)
def test_materials_are_bound_as_in_inventor(binding, shape, expected):
    (drawn,) = upgrade(f"{POINTS}{COLOURS} MaterialBinding {{ value {binding} }} {shape}").drawn
    assert colours_in_order(drawn.geometry) == expected


def test_points_count_their_materials_from_the_first_one_drawn():
    binding = "MaterialBinding { value PER_VERTEX }"
    (shape,) = upgrade(f"{POINTS}{COLOURS}{binding} PointSet {{ startIndex 2 numPoints 2 }}").drawn
    assert shape.geometry["coord"]["point"].tolist() == [[0, 1, 0], [1, 1, 0]]
    assert shape.geometry["color"]["color"].tolist() == [[*RED], [*GREEN]]


def test_faces_have_no_crease_angle_by_default():
    assert upgrade(f"{POINTS} FaceSet {{ numVertices 3 }}").one("IndexedFaceSet")["creaseAngle"] == 0


def test_homogeneous_coordinates_are_divided_by_their_weights():
    result = upgrade("Coordinate4 { point [ 0 0 0 1, 4 0 0 2, 0 1 0 0.5 ] } FaceSet { }")
    assert result.one("Coordinate")["point"].tolist() == [[0, 0, 0], [2, 0, 0], [0, 2, 0]]


@pytest.mark.parametrize(("origin", "xs"), [("FIRST", [0, 3]), ("CENTER", [-1.5, 1.5]), ("LAST", [0, -3])])
def test_an_array_places_one_shared_shape(origin, xs):
    result = upgrade(f"Array {{ origin {origin} numElements1 2 separation1 3 0 0 Cube {{ }} }} Sphere {{ }}")
    assert [shape.position[0] for shape in result.drawn] == [*xs, 0]
    assert len(result.all("Box")) == 1


def test_each_copy_passes_its_number_to_a_switch():
    matrices = "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1, 1 0 0 0 0 1 0 0 0 0 1 0 0 7 0 1"
    text = f"MultipleCopy {{ matrix [ {matrices} ] Switch {{ whichChild -2 Cube {{ }} Cone {{ }} }} }}"
    drawn = [(shape.geometry.kind.name, shape.position) for shape in upgrade(text).drawn]
    assert drawn == [("Box", (0, 0, 0)), ("Cone", (0, 7, 0))]


@pytest.mark.parametrize("count", [2000, 2**31 - 1])
def test_an_array_past_the_limit_is_refused(count):
    with pytest.raises(WorldError, match="past the limit"):
        upgrade(f"Array {{ numElements1 {count} numElements2 {count} Cube {{ }} }}", limits=Limits(copies=1000))


def test_an_array_with_no_elements_along_one_axis_is_empty():
    assert positions("Array { numElements1 0 numElements2 2000000000 Cube { } }") == []


def test_reset_transform_undoes_the_transformations_of_each_use():
    part = "DEF Part Separator { ResetTransform { } Translation { translation 0 1 0 } Cube { } }"
    text = f"Rotation {{ rotation 0 0 1 1 }} {part} Translation {{ translation 5 0 0 }} USE Part"
    assert np.allclose(positions(text), [(0, 1, 0), (0, 1, 0)], atol=1e-4)


@pytest.mark.parametrize(("sizing", "scale"), [("AVERAGE_DIMENSION", 3), ("Z", 4), ("LONGEST_DIAGONAL", 29**0.5)])
def test_anti_squish_makes_the_scale_even(sizing, scale):
    (shape,) = upgrade(f"Scale {{ scaleFactor 2 3 4 }} AntiSquish {{ sizing {sizing} }} Cube {{ }}").drawn
    assert np.allclose(shape.matrix[:3, :3], np.eye(3) * scale, atol=1e-4)


def test_units_scale_from_the_units_before_them():
    (shape,) = upgrade("Units { units FEET } Units { units INCHES } Cube { }").drawn
    assert shape.matrix[0, 0] == pytest.approx(0.0254)


def test_an_ignored_field_leaves_the_state_as_it_was():
    text = "Material { diffuseColor 1 0 0 shininess 1 } Material { diffuseColor 0 1 0 ~ shininess ~ } Cube { }"
    (shape,) = upgrade(text).drawn
    assert (shape.material["diffuseColor"], shape.material["shininess"]) == (RED, 1)


def test_an_ignore_flag_that_coin_does_not_heed_is_reported():
    result = upgrade("Translation { translation 1 0 0 ~ } Rotation { rotation 0 0 1 1 ~ } Cube { }")
    assert result.drawn[0].matrix[:3].tolist() == [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0]]
    assert result.says("the ignore flag has no effect in Translation nodes")


def test_draw_styles_make_lines_points_or_nothing():
    styles = ("LINES", "POINTS", "INVISIBLE")
    text = "".join(f"DrawStyle {{ style {style} }} FaceSet {{ numVertices 3 }}\n" for style in styles)
    lines, points = upgrade(POINTS + text).drawn
    assert (lines.geometry.kind.name, lines.geometry["coordIndex"].tolist()) == ("IndexedLineSet", [0, 1, 2, 0, -1])
    assert (points.geometry.kind.name, len(points.geometry["coord"]["point"])) == ("PointSet", 3)


def test_a_sphere_of_lines_has_its_radius():
    points = upgrade("DrawStyle { style LINES } Sphere { radius 2 }").one("Coordinate")["point"]
    assert np.allclose(np.linalg.norm(points, axis=1), 2)


def test_base_colour_lighting_makes_the_colour_emissive():
    (shape,) = upgrade("LightModel { model BASE_COLOR } BaseColor { rgb 1 0 0 } Cube { }").drawn
    assert (shape.material["emissiveColor"], shape.material["diffuseColor"]) == (RED, (0, 0, 0))


def test_a_plane_projects_texture_coordinates():
    texture = "Texture2 { image 1 1 1 0xff } TextureCoordinatePlane { directionS 2 0 0 directionT 0 3 0 }"
    result = upgrade(f"{texture} Coordinate3 {{ point [ 0 0 0, 1 0 0, 1 1 0 ] }} FaceSet {{ }}")
    assert result.one("TextureCoordinate")["point"].tolist() == [[0, 0], [2, 0], [2, 3]]


def test_a_rational_curve_is_a_quarter_of_a_circle():
    weight = 0.5**0.5
    points = f"Coordinate4 {{ point [ 1 0 0 1, {weight} {weight} 0 {weight}, 0 1 0 1 ] }}"
    result = upgrade(f"{points} NurbsCurve {{ numControlPoints 3 knotVector [ 0, 0, 0, 1, 1, 1 ] }}")
    assert np.allclose(np.linalg.norm(result.one("Coordinate")["point"], axis=1), 1)


def test_a_nurbs_surface_faces_along_u_cross_v():
    knots = "uKnotVector [ 0, 0, 1, 1 ] vKnotVector [ 0, 0, 1, 1 ]"
    (shape,) = upgrade(f"{POINTS} NurbsSurface {{ numUControlPoints 2 numVControlPoints 2 {knots} }}").drawn
    first, second, third = shape.geometry["coord"]["point"][shape.geometry["coordIndex"][:3]]
    assert np.cross(second - first, third - first).tolist() == [0, 0, 1]


def test_a_level_of_detail_halves_its_range_for_four_times_the_area():
    result = upgrade("LevelOfDetail { screenArea [ 400, 100 ] Sphere { } Cube { } Info { } }")
    near, far = result.one("LOD")["range"]
    assert far == 2 * near > 2
    assert result.says("chooses by distance")


def test_screen_text_faces_the_viewer_and_is_small_beside_the_world():
    result = upgrade('Cube { } Text2 { string "label" }')
    assert result.one("Billboard")["axisOfRotation"] == (0, 0, 0)
    assert 0.01 < result.one("FontStyle")["size"] < 0.2


def test_fog_reaches_to_the_far_plane_unless_it_has_a_visibility():
    result = upgrade("PerspectiveCamera { farDistance 40 } Environment { fogType HAZE fogColor 1 0 0 } Cube { }")
    assert [result.one("Fog")[name] for name in ("visibilityRange", "fogType", "color")] == [40, "LINEAR", RED]


def test_a_node_that_describes_itself_extends_inventors_type():
    text = 'MyCamera { fields [ SFFloat zoom ] isA "PerspectiveCamera" farDistance 7 } Environment { fogType FOG }'
    assert upgrade(text).one("Fog")["visibilityRange"] == 7


def test_the_fields_and_meshes_of_the_first_version():
    text = f"""{POINTS} ShapeHints {{ hints (SOLID | ORDERED) }}
        Texture2 {{ filename "a.rgb" scaleFactor 2 2 minFilter BILINEAR }}
        IndexedTriangleMesh {{ coordIndex [ 0, 1, 2, -2, 3, -1 ] }}"""
    (shape,) = upgrade(text, "1.0").drawn
    assert (shape.geometry["solid"], shape.geometry["convex"]) == (True, False)
    assert shape.appearance["textureTransform"]["scale"] == (2, 2)
    assert set(shape.geometry["coordIndex"][-4:]) == {1, 2, 3, -1}


@pytest.mark.parametrize(
    ("text", "exit_code"),
    [
        ("ClipPlane { plane 1 1 0 0 } Cube { }", 0),
        ("Image { image 1 1 1 0xff }", 1),
        (f"{POINTS} NurbsCurve {{ numControlPoints 9 knotVector [ 0, 1 ] }}", 1),
        (f"{POINTS} FaceSet {{ numVertices 9 }}", 1),
    ],
)
def test_only_a_loss_gives_exit_1(tmp_path, text, exit_code):
    ran = vrml("upgrade", saved(tmp_path, inventor(text)))
    assert ran.exit_code == exit_code
    assert "warning[approximated]" in ran.stderr


def test_inventors_own_forms_are_not_faults_and_print_keeps_them(tmp_path):
    text = """#Inventor V2.0 ascii
        DEF Paint+0 Material { diffuseColor 1 0 0 ~ shininess ~ }
        Array { numElements1 2 Switch { whichChild -2 Cube { } } }
        IndexedFaceSet { vertexProperty VertexProperty { vertex [ 0 0 0, 1 0 0, 0 1 0 ] } coordIndex [ 0, 1, 2 ] }"""
    printed = vrml("print", saved(tmp_path, text)).stdout
    assert printed.replace(",", "").split() == text.replace(",", "").split()
    ran = vrml("validate", saved(tmp_path, printed))
    assert "no faults" in ran.output


@pytest.mark.parametrize(
    "shape",
    ["FaceSet { numVertices 9 }", "IndexedTriangleStripSet { coordIndex [ 0, 1, 8 ] }", "QuadMesh { startIndex 8 }"],
)
def test_validate_finds_a_shape_that_lacks_points(tmp_path, shape):
    assert "error[bad-index]" in vrml("validate", saved(tmp_path, inventor(POINTS + shape))).output


@pytest.mark.parametrize(("index", "warnings"), [("0, 1", 1), ("0, 1, 1, 0", 0)])
def test_a_strip_whose_index_list_is_too_short_is_reported(index, warnings):
    upgraded = upgrade(f"""
        Coordinate3 {{ point [ 0 0 0, 1 0 0, 0 1 0, 1 1 0 ] }} Material {{ diffuseColor [ 1 0 0, 0 1 0 ] }}
        MaterialBinding {{ value PER_VERTEX_INDEXED }}
        IndexedTriangleStripSet {{ coordIndex [ 0, 1, 2, 3, -1 ] materialIndex [ {index} ] }}""")
    assert upgraded.warnings == ["materialIndex is shorter than coordIndex, so its last entry repeats"] * warnings
