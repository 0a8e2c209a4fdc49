import numpy as np
import pytest

from tests.model.geometry.shapes import built, mesh_of, values_at, volume
from vrmltool.model.geometry.spine import cross_section_planes


def extruded(fields):
    return mesh_of(f"Extrusion {{ {fields} }}")


def circle(radius, count, form):
    angles = np.linspace(0, 2 * np.pi, count + 1)
    return ", ".join(form.format(round(radius * np.cos(a), 9), round(-radius * np.sin(a), 9)) for a in angles)


@pytest.mark.parametrize("end", ["0 3 0", "3 0 0", "0 -3 0", "0 0 -3", "1 2 2", "0 1 0, 0 1 0, 0 3 0"])
def test_a_straight_spine_in_any_direction(end):
    mesh = extruded(f"spine [0 0 0, {end}]")
    assert (mesh.area, volume(mesh)) == pytest.approx((32, 12))


def test_a_straight_spine_turns_the_section_by_the_shortest_way():
    mesh = extruded("spine [0 0 0, 3 0 0] crossSection [0 0, 2 0, 0 -1, 0 0]")
    np.testing.assert_allclose(mesh.box, [[0, -2, -1], [3, 0, 0]], atol=1e-12)


def test_caps():
    assert extruded("beginCap FALSE").area_vectors().sum(axis=0).tolist() == [0, 4, 0]
    assert extruded("endCap FALSE").area_vectors().sum(axis=0).tolist() == [0, -4, 0]
    assert volume(extruded("ccw FALSE")) == pytest.approx(-4)


def test_an_open_section_has_caps_and_no_closing_wall():
    assert extruded("crossSection [1 1, 1 -1, -1 -1, -1 1]").area == 14


def test_concave_caps():
    assert extruded("crossSection [2 0, 2 -1, 1 -1, 1 -2, 0 -2, 0 0, 2 0] convex FALSE").area == 2 * 3 + 8


def test_scale_comes_before_orientation():
    mesh = extruded("scale 3 1 orientation 0 1 0 1.5707963")
    np.testing.assert_allclose(mesh.box, [[-1, 0, -3], [1, 1, 3]], atol=1e-6)


def test_a_scale_for_each_point_makes_a_pyramid():
    assert volume(built("Extrusion { spine [0 0 0, 0 3 0] scale [1 1, 0 0] }")[0]) == pytest.approx(4)


def test_too_few_scales_go_on_with_the_last():
    assert extruded("spine [0 0 0, 0 1 0, 0 2 0] scale [1 1, 2 2]").points[-4:, 0].max() == 2


def test_planes_at_a_bend_and_along_the_straight_parts():
    planes = cross_section_planes(np.array([(0, 0, 0), (0, 1, 0), (0, 2, 0), (0, 2, 0), (1, 2, 0.0)]))
    np.testing.assert_allclose(planes[:, :, 2], [(0, 0, -1)] * 5)  # +X cross -Y
    np.testing.assert_allclose(planes[:, :, 1], [(0, 1, 0), (0, 1, 0), *[(0.5**0.5, 0.5**0.5, 0)] * 2, (1, 0, 0)])
    np.testing.assert_allclose(np.linalg.det(planes), 1)


def test_z_does_not_flip_on_a_zigzag():
    planes = cross_section_planes(np.array([(0, 0, 0), (1, 1, 0), (0, 2, 0), (1, 3, 0), (0, 4, 0.0)]))
    np.testing.assert_allclose(planes[:, :, 2], [(0, 0, 1)] * 5)


def test_a_torus_is_smooth_across_both_seams():
    spine, section = circle(3, 64, "{} 0 {}"), circle(1, 64, "{} {}")
    mesh = extruded(f"spine [{spine}] crossSection [{section}] beginCap FALSE endCap FALSE creaseAngle 1")
    assert volume(mesh) == pytest.approx(6 * np.pi**2, rel=0.01)
    points = mesh.points[mesh.indices].reshape(-1, 3)
    axis = 3 * points * (1, 0, 1) / np.hypot(points[:, 0], points[:, 2])[:, None]
    np.testing.assert_allclose(mesh.at_corners(mesh.normals).reshape(-1, 3), points - axis, atol=0.002)


def test_coincident_points_revolve_the_section():
    turns = ", ".join(f"0 0 1 {angle}" for angle in np.linspace(0, 2 * np.pi, 65))
    fields = f"spine [{'0 0 0, ' * 65}] orientation [{turns}] crossSection [2 0, 2 1]"
    assert extruded(fields).area == pytest.approx(4 * np.pi, rel=0.001)


def test_a_spine_that_turns_straight_back():
    assert extruded("spine [0 0 0, 0 2 0, 0 0 0] beginCap FALSE endCap FALSE").area == 32


def test_texture_by_length_on_the_sides_and_by_the_larger_dimension_on_the_caps():
    fields = "spine [0 0 0, 0 1 0, 0 4 0] crossSection [3 1, 3 0, 0 0, 0 1, 3 1]"
    mesh = extruded(fields)
    assert values_at(mesh, mesh.tex_coords, (3, 1, 0)) == {(0.125, 0.25)}
    assert values_at(mesh, mesh.tex_coords, (3, 4, 1)) == {(0, 1), (1, 1), (1, 0.3333)}


@pytest.mark.parametrize("fields", ["spine []", "spine 0 0 0", "crossSection []", "crossSection 1 1"])
def test_nothing_to_extrude(fields):
    assert built(f"Extrusion {{ {fields} }}") == (None, [], False)


def test_a_cross_section_that_comes_back_the_way_it_went_has_no_caps():
    assert extruded("crossSection [0 0, 3 0, 3 4, 3 0, 0 0]").area == pytest.approx(2 * (3 + 4))


def test_a_twisted_side_is_shaded_triangle_by_triangle():
    mesh = mesh_of("Extrusion { orientation [0 1 0 0, 0 1 0 0.7] creaseAngle 0.1 }")
    np.testing.assert_allclose(mesh.at_corners(mesh.normals), mesh.at_corners(mesh.flat_normals()), atol=1e-6)


def test_a_tube_of_radius_0_draws_nothing():
    assert built("Extrusion { scale 0 0 }")[0] is None
