import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.model.geometry.shapes import built, mesh_of, values_at
from vrmltool.common.diagnostics import WorldError
from vrmltool.common.limits import Limits
from vrmltool.model.geometry import Topology, vertices_of

SQUARE = "coord Coordinate { point [0 0 0, 1 0 0, 1 1 0, 0 1 0] }"
HALVES = f"{SQUARE} coordIndex [0 1 2 -1 0 2 3]"
ROOF = "coord Coordinate { point [0 0 0, 0 1 0, -1 0 -1, 1 0 -1] } coordIndex [0 1 2 -1 0 3 1]"  # at a right angle
PALETTE = "color Color { color [1 0 0, 0 1 0, 0 0 1, 1 1 1] }"
R, G, B, W = [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]
L_SHAPE = [(2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 0)]


def faces(fields):
    return mesh_of(f"IndexedFaceSet {{ {fields} }}")


def polygon(points, fields=""):
    listed = ", ".join(" ".join(map(str, point)) for point in points)
    return f"coord Coordinate {{ point [{listed}] }} coordIndex {list(range(len(points)))} {fields}"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("", [[R, G, B], [R, B, W]]),
        ("colorIndex [3 3 0 -1 1 2 1]", [[W, W, R], [G, B, G]]),
        ("colorPerVertex FALSE", [[R, R, R], [G, G, G]]),
        ("colorPerVertex FALSE colorIndex [2 0]", [[B, B, B], [R, R, R]]),
        ("ccw FALSE colorIndex [3 3 0 -1 1 2 2]", [[R, W, W], [B, B, G]]),
    ],
)
def test_colour_bindings(fields, expected):
    mesh = faces(f"{HALVES} {PALETTE} {fields}")
    assert mesh.at_corners(mesh.colours).tolist() == expected
    vertices = vertices_of(mesh, colours=mesh.colours)
    assert vertices.colours[vertices.indices].tolist() == expected
    assert (vertices.positions[vertices.indices] == mesh.points[mesh.indices]).all()


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("", [[R, G, B], [R, B, G]]),
        ("normalIndex [2 2 0 -1 1 2 1]", [[B, B, R], [G, B, G]]),
        ("normalPerVertex FALSE", [[R, R, R], [G, G, G]]),
        ("normalPerVertex FALSE normalIndex [2 0]", [[B, B, B], [R, R, R]]),
    ],
)
def test_normal_bindings(fields, expected):
    mesh = faces(f"{HALVES} normal Normal {{ vector [5 0 0, 0 1 0, 0 0 1, 0 0.5 0] }} {fields}")
    assert mesh.at_corners(mesh.normals).tolist() == expected


@pytest.mark.parametrize("x", [0, 1e-300])
def test_a_normal_without_direction_is_generated(x):
    mesh = faces(f"{HALVES} ccw FALSE normalPerVertex FALSE normal Normal {{ vector [{x} 0 0, 1 0 0] }}")
    assert mesh.at_corners(mesh.normals)[:, 0].tolist() == [[0, 0, -1], R]


def test_texture_coordinate_bindings():
    given_points = "texCoord TextureCoordinate { point [0 0, 2 0, 2 3, 0 3] }"
    mesh = faces(f"{HALVES} {given_points}")
    assert values_at(mesh, mesh.tex_coords, (1, 1, 0)) == {(2, 3)}
    mesh = faces(f"{HALVES} {given_points} texCoordIndex [0 0 1 -1 0 3 0]")
    assert values_at(mesh, mesh.tex_coords, (1, 1, 0)) == {(2, 0), (0, 3)}


@pytest.mark.parametrize(
    ("far", "expected"), [((1, 2, 4), (1, 0.5)), ((4, 1, 2), (1, 0.5)), ((2, 2, 2), (1, 1)), ((1, 4, 0), (1, 0.25))]
)
def test_default_texture_follows_the_two_longest_sides(far, expected):
    mesh = faces(polygon([(0, 0, 0), (far[0], 0, 0), far]))
    assert values_at(mesh, mesh.tex_coords, far) == {expected}
    along_x = {(1, 2, 4): (0, 0), (4, 1, 2): (1, 0), (2, 2, 2): (1, 0), (1, 4, 0): (0, 0.25)}[far]
    assert values_at(mesh, mesh.tex_coords, (far[0], 0, 0)) == {along_x}


def test_unused_points_are_not_in_the_box_and_colours_follow():
    mesh = faces(f"coord Coordinate {{ point [9 9 9, 0 0 0, 1 0 0, 1 1 0] }} coordIndex [1 2 3] {PALETTE}")
    assert mesh.box.tolist() == [[0, 0, 0], [1, 1, 0]]
    assert mesh.at_corners(mesh.colours).tolist() == [[G, B, W]]


def test_ccw_false_turns_faces_round():
    assert faces(HALVES).area_vectors()[:, 2].tolist() == [0.5, 0.5]
    assert faces(f"{HALVES} ccw FALSE").area_vectors()[:, 2].tolist() == [-0.5, -0.5]


@pytest.mark.parametrize("convex", ["TRUE", "FALSE"])
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("axis", range(3))
def test_a_concave_face_keeps_its_outline_and_its_side(convex, step, axis):
    mesh = faces(polygon([np.roll((x, y, 7), axis + 1) for x, y in L_SHAPE[::step]], f"convex {convex}"))
    assert mesh.area == pytest.approx(3)
    assert mesh.area_vectors().sum(axis=0)[axis] == pytest.approx(3 * step)


@pytest.mark.parametrize("start", range(4))
def test_a_dart(start):
    assert faces(polygon(np.roll([(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0)], start, axis=0))).area == 4


def test_a_hole_joined_to_its_outline():
    ring = [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (1, 1)]
    assert faces(polygon([(x, y, 0) for x, y in ring], "convex FALSE")).area == 12


def test_faces_that_lack_their_separator():
    assert faces(f"{SQUARE} coordIndex [0 1 2 0 2 3]").area == 1


@given(st.lists(st.integers(1, 9), min_size=4, max_size=30))
@settings(derandomize=True, max_examples=40, deadline=None)
def test_any_star_has_the_area_of_its_wedges(radii):
    step = 2 * np.pi / len(radii)
    points = [(radius * np.cos(i * step), radius * np.sin(i * step), 0) for i, radius in enumerate(radii)]
    assert faces(polygon(points)).area == pytest.approx(np.dot(radii, np.roll(radii, 1)) * np.sin(step) / 2)


def test_a_concave_face_keeps_its_colour_among_others():
    points = ", ".join(f"{x} {y} 0" for x, y in L_SHAPE)
    index = "coordIndex [0 1 2 3 4 5 -1 5 0 1]"
    mesh = faces(f"coord Coordinate {{ point [{points}] }} {index} {PALETTE} colorPerVertex FALSE")
    assert (mesh.area_vectors()[:, 2] @ mesh.at_corners(mesh.colours)[:, 0]).tolist() == [3, 1, 0]


def test_a_concave_face_of_endless_corners_is_refused():
    star = [((1 + i % 2) * np.cos(i * np.pi / 100), (1 + i % 2) * np.sin(i * np.pi / 100), 0) for i in range(200)]
    with pytest.raises(WorldError, match="concave face of 200 corners"):
        built(f"IndexedFaceSet {{ {polygon(star)} }}", Limits(triangles=300))


def test_flat_faces_need_no_normals_and_share_their_vertices():
    mesh = faces(ROOF)
    assert mesh.normals is None
    assert len(vertices_of(mesh).positions) == 4


def test_a_bent_face_is_lit_as_one():
    mesh = faces(polygon([(0, 0, 0), (1, 0, 1), (1, 1, 0), (0, 1, 1)]))
    np.testing.assert_allclose(mesh.at_corners(mesh.normals), np.full((2, 3, 3), (0, 0, 1)))


def test_crease_angle():
    sharp, smooth = faces(f"{ROOF} creaseAngle 1.56"), faces(f"{ROOF} creaseAngle 1.58")
    assert values_at(sharp, sharp.normals, (0, 0, 0)) == {(-0.7071, 0, 0.7071), (0.7071, 0, 0.7071)}
    assert values_at(smooth, smooth.normals, (0, 0, 0)) == {(0, 0, 1)}
    inside = faces(f"{ROOF} creaseAngle 9 ccw FALSE")
    assert values_at(inside, inside.normals, (0, 0, 0)) == {(0, 0, -1)}


def test_faces_back_to_back_keep_their_own_normals():
    mesh = faces(f"{SQUARE} coordIndex [0 1 2 -1 2 1 0] creaseAngle 3.2")
    assert mesh.at_corners(mesh.normals)[:, :, 2].tolist() == [[1, 1, 1], [-1, -1, -1]]


def test_a_point_shared_by_very_many_faces():
    count = 20_000
    rim = ", ".join(f"{np.cos(a):.9f} {np.sin(a):.9f} 0" for a in np.arange(count) * 2 * np.pi / count)
    index = " ".join(f"0 {i + 1} {(i + 1) % count + 1} -1" for i in range(count))
    mesh = faces(f"coord Coordinate {{ point [0 0 1, {rim}] }} coordIndex [{index}] creaseAngle 0.5")
    at_apex, own = mesh.at_corners(mesh.normals)[:, 0], mesh.flat_normals().values
    assert (at_apex * own).sum(axis=1).min() > np.cos(0.1)


def test_a_face_with_a_bad_index_is_lost_and_the_rest_keep_their_colours():
    index = "coordIndex [0 1 2147483647 -1 0 1 -1 -1 0 2 3 -1]"
    mesh, reported, lost = built(f"IndexedFaceSet {{ {SQUARE} {index} {PALETTE} colorPerVertex FALSE }}")
    assert (reported, lost) == (["missing-geometry"], True)
    assert mesh.at_corners(mesh.colours).tolist() == [[B, B, B]]


@pytest.mark.parametrize(
    "fields",
    [
        "color Color { color [1 0 0] }",
        f"{PALETTE} colorIndex [0 1]",
        f"{PALETTE} colorPerVertex FALSE colorIndex [0 -1]",
        "normal Normal { vector [0 0 1] } normalIndex [0 0 7 -1 0 0 0]",
        "texCoord TextureCoordinate { point [0 0] }",
    ],
)
def test_short_values_lose_no_geometry(fields):
    mesh, reported, lost = built(f"IndexedFaceSet {{ {HALVES} {fields} }}")
    assert (mesh.area, reported, lost) == (1, ["missing-values"], False)


INDEX_LISTS = st.lists(st.integers(-2, 5), max_size=14)


@given(st.sampled_from(["IndexedFaceSet", "IndexedLineSet"]), INDEX_LISTS, INDEX_LISTS, st.booleans(), st.booleans())
@settings(derandomize=True, max_examples=300, deadline=None)
def test_any_indices_give_a_sound_mesh(kind, coord_index, other_index, per_vertex, with_normals):
    flag = str(per_vertex).upper()
    fields = "coord Coordinate { point [0 0 0, 1 0 0, 1 1 1, 0 1 0, 1 0 0] }"
    fields += f"coordIndex {coord_index} {PALETTE} colorIndex {other_index} colorPerVertex {flag}"
    if kind == "IndexedFaceSet":
        fields += f" creaseAngle 1 texCoord TextureCoordinate {{ point [0 0, 1 1] }} texCoordIndex {other_index}"
        fields += f" normal Normal {{ vector [0 0 0, 0 2 0] }} normalPerVertex {flag}" * with_normals
    if mesh := built(f"{kind} {{ {fields} }}")[0]:
        vertices = vertices_of(mesh, mesh.normals, mesh.colours, mesh.tex_coords)
        assert (vertices.positions[vertices.indices] + vertices.origin == mesh.points[mesh.indices]).all()
        assert (vertices.colours[vertices.indices] == mesh.at_corners(mesh.colours)).all()
        if mesh.normals:
            np.testing.assert_allclose(np.linalg.norm(vertices.normals, axis=1), 1, rtol=1e-6)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("", [[R, G], [G, B], [W, R]]),
        ("colorIndex [3 2 1 -1 0 0]", [[W, B], [B, G], [R, R]]),
        ("colorPerVertex FALSE", [[R, R], [R, R], [G, G]]),
        ("colorPerVertex FALSE colorIndex [3 2]", [[W, W], [W, W], [B, B]]),
    ],
)
def test_line_sets(fields, expected):
    mesh = mesh_of(f"IndexedLineSet {{ {SQUARE} coordIndex [0 1 2 -1 3 0] {PALETTE} {fields} }}")
    assert (mesh.topology, mesh.indices.tolist(), mesh.area) == (Topology.LINES, [[0, 1], [1, 2], [3, 0]], 0)
    assert mesh.at_corners(mesh.colours).tolist() == expected


def test_point_set():
    mesh = mesh_of(f"PointSet {{ {SQUARE} {PALETTE} }}")
    assert (mesh.topology, mesh.triangle_count) == (Topology.POINTS, 0)
    assert mesh.at_corners(mesh.colours).tolist() == [[R], [G], [B], [W]]


@pytest.mark.parametrize("node", ["PointSet {}", "IndexedLineSet {}", f"IndexedFaceSet {{ {SQUARE} }}"])
def test_empty_sets(node):
    assert built(node) == (None, [], False)
