import numpy as np
import pytest

from tests.support import load
from vrmltool.model.snapshot import BoundNodes, CameraRequest, Ray, ViewBuilder
from vrmltool.model.snapshot.collision import colliding
from vrmltool.model.snapshot.picking import pick

QUAD = "IndexedFaceSet { coord Coordinate { point [0 0 0, 2 0 0, 2 2 0, 0 2 0] } coordIndex [0 1 2 3] %s }"


def view_of(text):
    return ViewBuilder(load(text), CameraRequest((101, 101), "world")).view(BoundNodes())


def ray(origin, direction):
    return Ray(np.array(origin, float), np.array(direction, float))


def test_a_pixel_meets_the_nearest_shape_with_its_groups():
    view = view_of("""
        Shape { geometry Box { } }
        DEF Outer Group { children DEF Inner Transform { translation 0 0 3 children Shape { geometry Box { } } } }""")
    hit = pick(view.draws, view.camera.ray(50, 50))
    assert hit.point == pytest.approx([0, 0, 4])
    assert hit.normal == pytest.approx([0, 0, 1])
    assert hit.distance == pytest.approx(6)
    assert hit.texture_coordinate == pytest.approx((0.5, 0.5))
    assert [step.node and step.node.name for step in hit.draw.placement.path()] == [None, "Outer", "Inner"]
    assert pick(view.draws, view.camera.ray(0, 0)) is None


def test_texture_coordinates_are_interpolated():
    hit = pick(view_of(f"Shape {{ geometry {QUAD % ''} }}").draws, ray((1.5, 0.5, 5), (0, 0, -1)))
    assert hit.texture_coordinate == pytest.approx((0.75, 0.25))


def test_the_back_of_a_face_is_met_only_if_it_is_drawn():
    behind = ray((1, 0.5, -5), (0, 0, 1))
    assert pick(view_of(f"Shape {{ geometry {QUAD % ''} }}").draws, behind) is None
    assert pick(view_of(f"Shape {{ geometry {QUAD % 'solid FALSE'} }}").draws, behind).normal == pytest.approx(
        [0, 0, -1]
    )


def test_a_mirrored_shape_is_met_on_its_outside():
    draws = view_of("Transform { scale -1 1 1 children Shape { geometry Box { } } }").draws
    hit = pick(draws, ray((0, 5, 0), (0, -1, 0)))
    assert (*hit.point, *hit.normal) == pytest.approx([0, 1, 0, 0, 1, 0])


@pytest.mark.parametrize(
    ("start", "end", "touches"),
    [
        ((0.2, 0.3, 1.2), (0.2, 0.3, 1.2), True),  # over a face
        ((0.2, 0.3, 1.3), (0.2, 0.3, 1.3), False),
        ((1.17, 0, 1.17), (1.17, 0, 1.17), True),  # 0.240 from an edge
        ((1.18, 0, 1.18), (1.18, 0, 1.18), False),  # 0.255
        ((0.5, -0.3, 9), (0.5, -0.3, -9), True),  # straight through
        ((5, 0, -2.7), (-2.7, 0, 5), True),  # passes an edge at 0.212
        ((5, 0, -2.6), (-2.6, 0, 5), False),  # 0.283
    ],
)
def test_a_move_touches_what_comes_within_its_radius(start, end, touches):
    obstacles = ViewBuilder(load("Shape { geometry Box { } }")).obstacles(None)
    assert bool(colliding(obstacles, np.array(start, float), np.array(end, float), 0.25)) == touches


def test_obstacles_follow_collide_and_proxy():
    world = load("""
        Collision { collide FALSE children Collision { children Shape { geometry Box { } } } }
        Collision { proxy DEF Proxy Shape { geometry Sphere { } } children Shape { geometry Box { } } }
        Shape { geometry PointSet { coord Coordinate { point 0 0 0 } } }""")
    assert [draw.shape.name for draw in ViewBuilder(world).obstacles(None)] == ["Proxy"]
