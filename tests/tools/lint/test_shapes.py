import pytest

from tests.tools.lint.worlds import SQUARE, codes, faces, found, marked, old, shape

TWO = "coordIndex [ 0 1 2 -1 0 2 3 -1 ]"
RED_BLUE = "color Color { color [ 1 0 0, 0 0 1 ] }"
UP = "normal Normal { vector [ 0 0 1 ] }"
POINTS = f"Coordinate3 {{ point [ {SQUARE} ] }}"
OLD_TWO = "coordIndex [ 0, 1, 2, -1, 0, 2, 3, -1 ]"
TWO_MATERIALS = "Material { diffuseColor [ 1 0 0, 0 0 1 ] }"
TEXTURED = "Texture2 { image 1 1 1 0 } TextureCoordinate2 { point [ 0 0, 1 1 ] }"


def grid(fields):
    return shape(f"ElevationGrid {{ xDimension 3 zDimension 2 {fields} }}")


def bound(state, fields=""):
    return old(f"{POINTS} {state} IndexedFaceSet {{ {OLD_TWO} {fields} }}")


def normals(binding):
    return f"Normal {{ vector [ 0 0 1, 0 0 1 ] }} NormalBinding {{ value {binding} }}"


@pytest.mark.parametrize(
    ("text", "code", "mark"),
    [
        (faces(f"coordIndex [ 0 1 4 ] {RED_BLUE}"), "bad-index", "4"),
        (faces("coordIndex [ 0 9 ]", kind="IndexedLineSet"), "bad-index", "9"),
        (faces(f"{TWO} {RED_BLUE}"), "wrong-count", "color"),
        (faces(f"{TWO} {RED_BLUE} colorIndex [ 0 1 ]"), "wrong-count", "colorIndex"),
        (faces(f"{TWO} {RED_BLUE} colorIndex [ 0 1 1 -1 0 1 2 -1 ]"), "bad-index", "2"),
        (faces(f"{TWO} {RED_BLUE} colorIndex [ 0 1 -1 0 0 1 1 -1 ]"), "index-markers", "-1"),
        (faces(f"{TWO} {RED_BLUE} colorPerVertex FALSE colorIndex 0"), "wrong-count", "colorIndex"),
        (faces(f"{TWO} {RED_BLUE} colorPerVertex FALSE colorIndex [ 0 -1 1 -1 ]"), "bad-index", "-1"),
        (faces(f"{TWO} {UP} normalPerVertex FALSE"), "wrong-count", "vector"),
        (faces(f"{TWO} texCoord TextureCoordinate {{ point [ 0 0 ] }}"), "wrong-count", "point"),
        (faces(RED_BLUE, kind="PointSet"), "odd-count", "color"),
        (faces(f"{TWO} ccw FALSE {UP} normalIndex [ 0 0 0 -1 0 0 0 ]"), "normals-reversed", "normal"),
        (shape("IndexedFaceSet { coordIndex [ 0 1 2 ] }"), "empty-geometry", "coordIndex"),
        (grid("height [ 0 0 0 0 0 ]"), "wrong-count", "height"),
        (grid("height [ 0 0 0 0 0 0 0 ]"), "odd-count", "height"),
        (grid(f"height [ 0 0 0 0 0 0 ] {RED_BLUE}"), "wrong-count", "color"),
        (shape("ElevationGrid { xDimension 2000000000 zDimension 2000000000 }"), "wrong-count", "ElevationGrid"),
        (shape("Extrusion { spine [ 0 0 0, 0 1 0, 0 2 0 ] scale [ 1 1, 2 2 ] }"), "odd-count", "scale"),
        (shape("Extrusion { spine 0 0 0 }"), "empty-geometry", "spine"),
        (shape("Extrusion { crossSection [ 0 0, 2 0, 2 1, 1 1, 1 2, 0 2, 0 0 ] }"), "concave-face", "crossSection"),
        (old(f"{POINTS} IndexedLineSet {{ coordIndex [ 0, 4 ] }}"), "bad-index", "4"),
        (old(f"Separator {{ {POINTS} }} IndexedLineSet {{ coordIndex [ 0, 1 ] }}"), "bad-index", "1"),
        (old(f"{POINTS} PointSet {{ startIndex 2 numPoints 3 }}"), "bad-index", "numPoints"),
        (old(f"{POINTS} DEF Set IndexedFaceSet {{ {OLD_TWO} }} Coordinate3 {{ }} USE Set"), "bad-index", "1"),
        (bound(normals("PER_VERTEX")), "wrong-count", "vector"),
        (bound(normals("PER_VERTEX_INDEXED")), "wrong-count", "vector"),
        (bound(normals("PER_FACE_INDEXED"), "normalIndex [ 0, 2 ]"), "bad-index", "2"),
        (
            bound(f"{TWO_MATERIALS} MaterialBinding {{ value PER_FACE_INDEXED }}", "materialIndex 1"),
            "wrong-count",
            None,
        ),
        (
            bound(f"{TWO_MATERIALS} MaterialBinding {{ value PER_PART_INDEXED }}", "materialIndex [0, 5]"),
            "odd-value",
            "5",
        ),
        (bound(TEXTURED), "wrong-count", "point"),
        (bound(TEXTURED, "textureCoordIndex [ 0, 1, 1, -1, 0, 1, 2 ]"), "bad-index", "2"),
    ],
)
def test_a_fault_is_marked(text, code, mark):
    [diagnostic] = found(text)
    assert (diagnostic.code, marked(diagnostic)) == (code, mark or "materialIndex")


@pytest.mark.parametrize(
    "text",
    [
        faces(f"{TWO} {RED_BLUE} colorPerVertex FALSE"),
        faces(f"{TWO} {RED_BLUE} colorIndex [ 0 1 1 -1 0 1 1 ]"),
        faces(f"coordIndex [ 0 1 2 -1 -1 0 2 3 ] {RED_BLUE} colorPerVertex FALSE"),
        faces(f"{TWO} colorIndex [ 9 ]"),
        faces(f"{TWO} {UP} normalPerVertex FALSE normalIndex [ 0 0 ]"),
        faces(f"coordIndex [ 0 1 2 3 -1 0 2 ] {RED_BLUE} colorPerVertex FALSE", kind="IndexedLineSet"),
        # The first corner turns the wrong way; the face as a whole does not.
        faces(
            f"convex FALSE coordIndex [ 0 1 2 3 4 5 ] {UP} normalPerVertex FALSE", "2 1 0 1 1 0 1 2 0 0 2 0 0 0 0 2 0 0"
        ),
        grid(f"height [ 0 0 0 0 0 0 ] {RED_BLUE} colorPerVertex FALSE"),
        shape("IndexedFaceSet { }") + shape("ElevationGrid { }") + shape("Extrusion { }"),
        shape("Extrusion { crossSection [ 0 0, 2 0, 2 1, 1 1, 1 2, 0 2 ] beginCap FALSE endCap FALSE }"),
        bound(normals("DEFAULT")),
        bound(normals("PER_FACE")),
        bound("NormalBinding { value PER_VERTEX }"),
        bound(f"{TWO_MATERIALS} MaterialBinding {{ value PER_VERTEX }}"),
        bound(f"{TWO_MATERIALS} MaterialBinding {{ value PER_FACE_INDEXED }}", "materialIndex [ 1, 0, -1 ]"),
        bound("TextureCoordinate2 { point [ 0 0, 1 1 ] }"),
        old(f"Switch {{ DEF Set IndexedFaceSet {{ {OLD_TWO} }} }} {POINTS} USE Set"),
        old(f"Group {{ {POINTS} }} IndexedFaceSet {{ {OLD_TWO} }}"),
    ],
)
def test_no_false_alarm(text):
    assert found(text) == []


def test_ten_thousand_bad_indices_are_one_diagnostic_with_a_count():
    [diagnostic] = found(faces(f"coordIndex [ {'0 1 77 -1 ' * 10_000} ]"))
    assert "10,000" in diagnostic.message
    assert marked(diagnostic) == "77"
    assert diagnostic.related[1] == "the points"


def test_a_bad_index_deep_in_a_long_list_is_on_its_line():
    rows = ["0 1 2 -1"] * 30_000
    rows[20_000] = "0 1 4 -1"
    [diagnostic] = found(faces("coordIndex [\n" + "\n".join(rows) + "]"))
    assert (diagnostic.location.line, diagnostic.location.column) == (20_003, 5)


def test_points_that_an_event_brings_are_not_missed():
    body = shape("IndexedFaceSet { coord DEF Points Coordinate { } coordIndex [ 0 1 2 ] }")
    assert codes(body) == ["bad-index"]
    assert codes(body + "DEF Maker Script { eventOut MFVec3f made } ROUTE Maker.made TO Points.point") == []
    assert codes(body + "Script { field SFNode points USE Points }") == []


def test_each_instance_is_checked_with_its_own_points():
    body = shape("IndexedFaceSet { coord Coordinate { point IS points } coordIndex [ 0 1 3 ] }")
    patch = f"PROTO Patch [ field MFVec3f points [ ] ] {{ {body} }}\nPatch {{ points [ {SQUARE} ] }}\n"
    assert found(patch) == []
    [diagnostic] = found(patch + "Patch { points [ 0 0 0, 1 0 0, 0 1 0 ] }")
    assert (diagnostic.code, diagnostic.related[0].line) == ("bad-index", 4)


def test_a_fault_in_shared_points_is_not_repeated_by_the_shapes():
    first = shape("IndexedFaceSet { coord DEF P Coordinate { point [ 0 0 0, 1 nan 0, 2 0 0 ] } coordIndex [ 0 1 2 ] }")
    assert codes(first + shape("IndexedFaceSet { coord USE P coordIndex [ 2 1 0 ] }")) == ["bad-number"]


def test_two_faults_in_one_shape_are_both_reported():
    assert codes(faces("weight 1 coordIndex [ 0 1 9 ]")) == ["unknown-field", "bad-index"]
    assert codes(faces(f"{TWO} color Color {{ color [ 255 0 0 ] }}")) == ["wrong-count", "out-of-range"]


def test_coordinates_that_were_lost_do_not_make_the_indices_wrong():
    assert codes(old(f"USE Points IndexedFaceSet {{ {OLD_TWO} }}")) == ["undefined-name"]


def test_shape_hints_declare_concave_faces():
    ell = (
        "Coordinate3 { point [ 0 0 0, 2 0 0, 2 1 0, 1 1 0, 1 2 0, 0 2 0 ] } IndexedFaceSet { coordIndex [0,1,2,3,4,5] }"
    )
    assert codes(old(ell)) == ["concave-face"]
    assert codes(old("ShapeHints { faceType UNKNOWN_FACE_TYPE } " + ell)) == []


def test_normals_for_each_vertex_may_be_one_for_each_point():
    body = f"Coordinate3 {{ point [ {SQUARE} ] }} NormalBinding {{ value PER_VERTEX }} Normal {{ vector [ %s ] }}"
    body += " IndexedFaceSet { coordIndex [ 0, 1, 2, -1, 0, 2, 3 ] }"
    assert codes(old(body % ("0 0 1, " * 4))) == []
    assert codes(old(body % ("0 0 1, " * 3))) == ["wrong-count"]
