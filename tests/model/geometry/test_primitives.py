from math import pi, sqrt

import numpy as np
import pytest

from tests.model.geometry.shapes import built, mesh_of, values_at, volume


@pytest.mark.parametrize(
    ("node", "area", "inside", "corner"),
    [
        ("Box { size 1 2 3 }", 22, 6, (0.5, 1, 1.5)),
        ("Sphere { radius 2 }", 16 * pi, 32 * pi / 3, (2, 2, 2)),
        ("Cylinder { radius 2 height 3 }", 20 * pi, 12 * pi, (2, 1.5, 2)),
        ("Cone { bottomRadius 3 height 4 }", 24 * pi, 12 * pi, (3, 2, 3)),
    ],
)
def test_size_and_outward_faces(node, area, inside, corner):
    mesh = mesh_of(node)
    assert mesh.solid
    assert mesh.area == pytest.approx(area, rel=0.01)
    assert volume(mesh) == pytest.approx(inside, rel=0.02)
    np.testing.assert_allclose(mesh.box, (np.negative(corner), corner))
    assert (mesh.at_corners(mesh.normals) * mesh.at_corners(mesh.flat_normals())).sum(axis=2).min() > 0.98


@pytest.mark.parametrize(
    ("node", "area"),
    [
        ("Cylinder { top FALSE bottom FALSE }", 4 * pi),
        ("Cylinder { side FALSE top FALSE }", pi),
        ("Cone { bottom FALSE }", pi * sqrt(5)),
        ("Cone { side FALSE }", pi),
    ],
)
def test_parts(node, area):
    assert mesh_of(node).area == pytest.approx(area, rel=0.01)


def test_no_parts_and_no_size_draw_nothing():
    assert built("Cone { side FALSE bottom FALSE }")[0] is None
    assert built("Sphere { radius 0 }")[0] is None


def test_a_box_without_depth_is_a_panel_with_two_sides():
    mesh = built("Box { size 2 3 0 }")[0]
    assert mesh.area == 12
    assert min(mesh.scale) > 0


def test_spheres_are_one_mesh_under_a_scale():
    small, large = mesh_of("Sphere { radius 0.1 }"), mesh_of("Sphere { radius 7 }")
    assert small.unit is large.unit
    assert large.scale == (7, 7, 7)
    assert large.unit.with_segments(128).area == pytest.approx(4 * pi, rel=0.001)


def test_a_cones_normal_follows_its_slope():
    mesh = mesh_of("Cone { bottomRadius 3 height 4 bottom FALSE }")
    assert values_at(mesh, mesh.normals, (3, -2, 0)) == {(0.8, 0.6, 0)}


@pytest.mark.parametrize(
    ("normal", "top_right"),
    [
        ((0, 0, 1), (1, 1, 1)),
        ((0, 0, -1), (-1, 1, -1)),
        ((1, 0, 0), (1, 1, -1)),
        ((-1, 0, 0), (-1, 1, 1)),
        ((0, 1, 0), (1, 1, -1)),
        ((0, -1, 0), (1, -1, 1)),
    ],
)
def test_texture_is_upright_on_each_face_of_a_box(normal, top_right):
    mesh = mesh_of("Box {}")
    there = (mesh.normals.values == normal).all(axis=1) & (mesh.tex_coords.values == 1).all(axis=1)
    assert mesh.points[there].tolist() == [list(top_right)]


@pytest.mark.parametrize(
    ("node", "y", "t"),
    [("Sphere {}", 0, 0.5), ("Cylinder { top FALSE }", 1, 1), ("Cone { bottom FALSE }", -1, 0)],
)
def test_texture_wraps_counterclockwise_from_the_back(node, y, t):
    mesh = mesh_of(node)
    assert values_at(mesh, mesh.tex_coords, (0, y, -1)) == {(0, t), (1, t)}
    assert values_at(mesh, mesh.tex_coords, (-1, y, 0)) == {(0.25, t)}


def test_texture_on_the_caps():
    mesh = mesh_of("Cylinder { side FALSE }")
    assert values_at(mesh, mesh.tex_coords, (0, 1, -1)) == values_at(mesh, mesh.tex_coords, (0, -1, 1)) == {(0.5, 1)}
    assert values_at(mesh, mesh.tex_coords, (1, 1, 0)) == values_at(mesh, mesh.tex_coords, (1, -1, 0)) == {(1, 0.5)}


@pytest.mark.parametrize(
    ("node", "triangles"),
    [
        ("Cylinder { radius 0 }", 0),
        ("Cone { bottomRadius 0 }", 0),
        ("Box { size 0 5 0 }", 0),
        ("Cylinder { height 0 top FALSE bottom FALSE }", 0),
        ("Cylinder { height 0 }", 2 * 30),
        ("Box { size 2 3 0 }", 4),
    ],
)
def test_a_size_of_0_leaves_no_triangle_without_area(node, triangles):
    mesh = built(node)[0]
    assert (mesh.triangle_count if mesh else 0) == triangles
