import numpy as np
import pytest

from tests.model.geometry.shapes import built, mesh_of, values_at

GRID = "xDimension 3 zDimension 2 xSpacing 2 zSpacing 5 height [0 1 0, 0 1 0]"


def test_points_texture_and_upward_faces():
    mesh = mesh_of(f"ElevationGrid {{ {GRID} }}")
    assert mesh.box.tolist() == [[0, 0, 0], [4, 1, 5]]
    assert mesh.area == pytest.approx(10 * np.sqrt(5))
    assert (mesh.area_vectors()[:, 1] > 0).all()
    assert values_at(mesh, mesh.tex_coords, (2, 1, 5)) == {(0.5, 1)}
    assert (mesh_of(f"ElevationGrid {{ {GRID} ccw FALSE }}").area_vectors()[:, 1] < 0).all()


def test_colours_by_vertex_and_by_quadrilateral():
    colours = "color Color { color [1 0 0, 0 1 0, 0 0 0, 0 0 0, 0 0 1, 0 0 0] }"
    mesh = mesh_of(f"ElevationGrid {{ {GRID} {colours} }}")
    assert values_at(mesh, mesh.colours, (2, 1, 5)) == {(0, 0, 1)}
    mesh = mesh_of(f"ElevationGrid {{ {GRID} {colours} colorPerVertex FALSE }}")
    assert values_at(mesh, mesh.colours, (4, 0, 5)) == {(0, 1, 0)}


def test_normals():
    mesh = mesh_of(f"ElevationGrid {{ {GRID} creaseAngle 1 }}")
    assert values_at(mesh, mesh.normals, (2, 1, 0)) == {(0, 1, 0)}
    mesh = mesh_of(f"ElevationGrid {{ {GRID} normalPerVertex FALSE normal Normal {{ vector [1 0 0, 0 0 1] }} }}")
    assert values_at(mesh, mesh.normals, (2, 1, 0)) == {(1, 0, 0), (0, 0, 1)}


def test_a_grid_of_many_batches():
    mesh = mesh_of(f"ElevationGrid {{ xDimension 200 zDimension 200 height {list(range(200)) * 200} creaseAngle 1 }}")
    assert mesh.area == pytest.approx(199**2 * np.sqrt(2))
    np.testing.assert_allclose(mesh.normals.values, [(-(0.5**0.5), 0.5**0.5, 0)] * 40_000, atol=1e-6)


def test_whole_rows_are_drawn_when_heights_run_out():
    mesh, reported, lost = built("ElevationGrid { xDimension 2 zDimension 5 height [0 0 0 0 0 0 0] }")
    assert (mesh.area, reported, lost) == (2, ["missing-geometry"], True)


def test_a_single_row_is_empty():
    assert built("ElevationGrid { xDimension 3 zDimension 1 height [0 0 0] }") == (None, [], False)


def test_an_absurd_grid_costs_only_the_heights_that_it_has():
    assert built("ElevationGrid { xDimension 2000000000 zDimension 2000000000 }") == (None, ["missing-geometry"], True)


# The cell is folded along the diagonal from 0 0 0 to 1 0 1. Its triangles' normals are 109.5 degrees apart.
BENT = "xDimension 2 zDimension 2 height [0 1 1 0]"
LEFT, RIGHT = (0.5774, 0.5774, -0.5774), (-0.5774, 0.5774, 0.5774)


@pytest.mark.parametrize(
    ("fields", "at_the_fold"),
    [
        ("", {LEFT, RIGHT}),
        ("creaseAngle 1.9", {LEFT, RIGHT}),
        ("creaseAngle 1.92", {(0, 1, 0)}),
        ("normalPerVertex FALSE", {(0, 1, 0)}),
    ],
)
def test_the_fold_of_a_bent_cell_is_an_edge(fields, at_the_fold):
    mesh = mesh_of(f"ElevationGrid {{ {BENT} {fields} }}")
    assert values_at(mesh, mesh.normals or mesh.flat_normals(), (0, 0, 0)) == at_the_fold


def test_a_bent_cell_among_flat_ones():
    mesh = mesh_of("ElevationGrid { xDimension 4 zDimension 2 height [0 0 0 1, 0 0 0 0] creaseAngle 0.1 }")
    np.testing.assert_allclose(mesh.at_corners(mesh.normals), mesh.at_corners(mesh.flat_normals()), atol=1e-6)
