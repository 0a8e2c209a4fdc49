import numpy as np
import pytest

from tests.model.geometry.shapes import built, mesh_of
from tests.support import load
from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.limits import Limits
from vrmltool.common.maths import compose
from vrmltool.model.geometry import MeshCache, area_under, vertices_of

TRIANGLE = "IndexedFaceSet { coord DEF C Coordinate { point [0 0 0, 1 0 0, 0 1 0] } coordIndex [0 1 2] }"


def geometries(world):
    return [root.standard.node_at("geometry") for root in world.scene.roots]


def test_a_mesh_is_built_again_only_after_a_change():
    world, meshes = load(f"Shape {{ geometry {TRIANGLE} }}"), MeshCache(Sink(), Budget(Limits()))
    (node,) = geometries(world)
    first = meshes.of(node)
    assert meshes.of(node) is first
    world.scene.names["C"].store("point", first.points * 2)
    assert (first.area, meshes.of(node).area) == (0.5, 2)
    world.scene.names["C"]["point"][1, 0] = 4
    world.scene.names["C"].revision += 1
    assert meshes.of(node).area == 4


def test_copies_of_a_proto_share_a_mesh_while_they_agree():
    body = "Shape { geometry Extrusion { scale IS s } }"
    world = load(f"PROTO P [field MFVec2f s 1 1] {{ {body} }} P {{}} P {{}} P {{ s 2 2 }}")
    first, second, third = map(MeshCache(Sink(), Budget(Limits())).of, geometries(world))
    assert first is second
    assert (first.area, third.area) == (16, 48)


def test_a_shape_keeps_only_its_share_of_a_long_coordinate_and_colour_list():
    many = "0 0 0, " * 5000
    fields = f"coord Coordinate {{ point [{many} 1 0 0, 0 1 0] }} color Color {{ color [{many} 1 0 0] }}"
    mesh = mesh_of(f"IndexedFaceSet {{ {fields} coordIndex [7 5000 5001] colorIndex [0 5000 0] }}")
    assert (len(mesh.points), mesh.area) == (3, 0.5)
    assert mesh.colours.values.tolist() == [[0, 0, 0], [1, 0, 0]]


def test_extrusions_share_one_limit_and_a_change_does_not_count_twice():
    meshes = MeshCache(Sink(), Budget(Limits(triangles=40)))
    first, second, third = geometries(load("Shape { geometry Extrusion { scale 1 1 } }" * 3))
    for _ in range(5):
        first.store("creaseAngle", 1.0)
        assert meshes.of(first)
    assert meshes.of(second)
    with pytest.raises(WorldError, match="past the limit"):
        meshes.of(third)


@pytest.mark.filterwarnings("error")
def test_a_shape_past_the_range_of_a_float_is_lost():
    assert built("Extrusion { scale 1e30 1 crossSection [0 0, 1e30 1] }") == (None, ["missing-geometry"], True)


def test_a_mesh_far_from_its_origin_keeps_its_millimetres():
    points = "5000000 0 0, 5000000.001 0 0, 5000000 0.001 0"
    mesh = mesh_of(f"IndexedFaceSet {{ coord Coordinate {{ point [{points}] }} coordIndex [0 1 2] }}")
    vertices = vertices_of(mesh)
    np.testing.assert_allclose(vertices.positions + vertices.origin, mesh.points, rtol=0, atol=1e-8)


def test_area_under_matrices():
    turn = (0, 0, 1, np.pi / 4)
    matrices = np.array([compose((5, 0, 0), scale=(-1, 2, 3)), compose(rotation=turn, scale=(2, 2, 2))])
    assert area_under(mesh_of("Box {}"), matrices) == pytest.approx(88 + 96)
    assert area_under(mesh_of("Box {}"), compose(scale=(1, 1, 0))[None]) == pytest.approx(8)


GRID = "ElevationGrid { xDimension 10 zDimension 10 creaseAngle IS angle height [ %s ] }" % ("0 " * 100)
FAN = "IndexedFaceSet { creaseAngle IS angle coord Coordinate { point [ 0 0 0, 1 0 0, 0 1 0 ] } coordIndex [ %s ] }" % (
    "0 1 2 -1 " * 162
)


@pytest.mark.parametrize("geometry", [GRID, FAN], ids=["ElevationGrid", "IndexedFaceSet"])
def test_a_list_pays_for_its_first_use_and_other_uses_count(geometry):
    instances = "".join(f"P {{ angle {angle} }}" for angle in (0, 0, 1, 2))
    world = load(f"PROTO P [ field SFFloat angle 0 ] {{ Shape {{ geometry {geometry} }} }} {instances}")
    first, alike, second, third = geometries(world)
    assert MeshCache(Sink(), Budget(Limits(triangles=0))).of(first).triangle_count == 162
    meshes = MeshCache(Sink(), Budget(Limits(triangles=162)))
    for angle in range(5):  # Nor does a change count, however often.
        assert all(map(meshes.of, (first, alike, second)))
        second.store("creaseAngle", float(angle))
    with pytest.raises(WorldError, match="past the limit of 162"):
        meshes.of(third)
