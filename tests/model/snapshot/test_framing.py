import math

import numpy as np
import pytest

from tests.support import load
from vrmltool.common.part_options import PartOptions
from vrmltool.model.snapshot import BoundNodes, CameraRequest, ViewBuilder
from vrmltool.model.snapshot.framing import orbit
from vrmltool.model.snapshot.options import LookOptions


def face(points):
    return f"Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [{points}] }} coordIndex [0 1 2] }} }}"


def box(size, at="0 0 0"):
    return f"Transform {{ translation {at} children Shape {{ geometry Box {{ size {size} }} }} }}"


def view_of(text, **request):
    return ViewBuilder(load(text), CameraRequest(**request)).view(BoundNodes())


def on_screen(camera, draws):
    """Every point, with the picture's edges at -1 and 1."""
    points = np.concatenate([draw.mesh.points @ draw.matrix[:3, :3].T + draw.matrix[:3, 3] for draw in draws])
    seen = (points - camera.position) @ camera.matrix[:3, :3]
    assert (seen[:, 2] < 0).all()
    return seen[:, :2] / (1 if camera.orthographic else -seen[:, 2:]) / camera.half_sizes


@pytest.mark.parametrize("text", [box("2 2 2"), box("2 2 2") + box("1 1 1", "2 0 0") + box("200 0.1 200", "0 -1 0")])
def test_the_default_view_is_kept_where_it_shows_the_scene(text):
    camera = view_of(text).camera
    assert not camera.framed
    assert camera.position == pytest.approx([0, 0, 10])


@pytest.mark.parametrize(
    "text",
    [
        box("0.001 0.001 0.001"),
        box("100 50 30"),
        box("2 2 2", "0 0 20"),
        box("9 9 9", "5e6 100 -4e6"),
        box("1e5 9 1e5"),
    ],
)
def test_any_other_scene_fills_the_picture(text):
    view = view_of(text)
    assert 0.8 < np.abs(on_screen(view.camera, view.draws)).max() < 1


@pytest.mark.parametrize("points", ["0 0 0, 0 3 0, 3 0 0", "0 0 0, 0 0 3, 3 0 0", "0 0 0, 3 0 0, 0 0 3"])
def test_a_lone_face_is_seen_from_its_front(points):
    view = view_of(face(points))
    normal = view.draws[0].mesh.flat_normals().values[0]
    assert view.camera.matrix[:3, 2] @ normal > 0.4


def test_before_a_vast_backdrop_a_cut_edge_is_put_up_with():
    wide = box("9 1 1", "3 0 0") + box("1 1 1")
    assert view_of(wide).camera.framed
    assert not view_of(wide + box("900 900 1", "0 0 -30")).camera.framed


def test_no_shape_is_left_out_of_the_picture_but_a_wall_behind_the_viewer():
    pair = box("2 2 2") + box("1 1 1", "2 0 0")
    assert view_of(pair + box("30 1 1", "0 10 0")).camera.framed
    assert not view_of(pair + box("30 30 1", "0 0 15")).camera.framed


@pytest.mark.parametrize(
    ("mover", "is_framed"),
    [
        ("DEF I PositionInterpolator { keyValue [0 0 0, 0 1 0] } ROUTE I.value_changed TO T.translation", True),
        ("DEF I PositionInterpolator { keyValue [-2 0 0, 2 0 0] } ROUTE I.value_changed TO T.translation", False),
        ("DEF I PositionInterpolator { keyValue [0 0 0, 1e4 0 0] } ROUTE I.value_changed TO T.translation", False),
        ("DEF I PlaneSensor { } ROUTE I.translation_changed TO T.translation", False),
        ("DEF S Script { directOutput TRUE eventOut SFBool on } DEF C TimeSensor { } ROUTE S.on TO C.loop", False),
    ],
)
def test_a_small_thing_keeps_the_default_view_only_if_it_needs_the_room(mover, is_framed):
    assert view_of(f"DEF T {box('1 1 1')} {mover}").camera.framed == is_framed


def test_world_keeps_the_default_view_and_fit_ignores_a_viewpoint():
    assert view_of(box("100 100 100"), mode="world").camera.position == pytest.approx([0, 0, 10])
    world = load("DEF V Viewpoint { position 50 0 0 }" + box("2 2 2"))
    assert ViewBuilder(world, CameraRequest(mode="fit")).camera(BoundNodes(world.scene.names["V"])).framed


@pytest.mark.parametrize("ortho", [False, True])
@pytest.mark.parametrize(
    ("look", "y_up", "z_up"),
    [
        ({"side": "front"}, (0, 0, 1), (0, -1, 0)),
        ({"side": "back"}, (0, 0, -1), (0, 1, 0)),
        ({"side": "left"}, (-1, 0, 0), (-1, 0, 0)),
        ({"side": "right"}, (1, 0, 0), (1, 0, 0)),
        ({"side": "top"}, (0, 1, 0), (0, 0, 1)),
        ({"side": "bottom"}, (0, -1, 0), (0, 0, -1)),
        ({"side": "iso"}, (1, 1, 1), (1, -1, 1)),
        ({"orbit": (90, 30)}, (3**0.5, 1, 0), (3**0.5, 0, 1)),
        ({"orbit": (-45, 0)}, (-1, 0, 1), (-1, -1, 0)),
    ],
)
def test_directions(look, y_up, z_up, ortho):
    for up, backward in (("y", y_up), ("z", z_up)):
        view = view_of(box("1 2 3", "5 6 7"), look=LookOptions(**look, ortho=ortho), parts=PartOptions(up))
        assert view.camera.orthographic == ortho
        assert view.camera.matrix[:3, 2] == pytest.approx(np.array(backward) / math.hypot(*backward))
        assert view.camera.matrix["xyz".index(up), 0] == pytest.approx(0)  # The horizon is level.
        assert view.camera.matrix["xyz".index(up), 1] >= 0
        assert 0.8 < np.abs(on_screen(view.camera, view.draws)).max() < 1


@pytest.mark.parametrize(("up", "axis"), [("y", (0, 1, 0)), ("z", (0, 0, 1))])
@pytest.mark.parametrize("ortho", [False, True])
def test_a_turning_scene_stays_in_the_picture(up, axis, ortho):
    look = LookOptions(side="iso", ortho=ortho)
    view = view_of(box("10 1 1", "4 4 4"), look=look, parts=PartOptions(up), turntable=True)
    for angle in np.linspace(0, math.tau, 50):
        camera = view.camera.moved(orbit(view.camera, view.draws.bounds.mean(axis=0), angle, axis))
        assert np.abs(on_screen(camera, view.draws)).max() < 1


def test_framing_stays_as_it_was_fixed():
    world = load("DEF T " + box("50 50 50"))
    views = ViewBuilder(world)
    views.freeze_framing(BoundNodes())
    world.scene.names["T"].store("translation", (30.0, 0.0, 0.0))
    assert views.camera(BoundNodes()).position[0] == pytest.approx(0)


def test_a_framed_lod_shows_its_first_level():
    assert view_of(f"LOD {{ range 50 level [ {box('90 90 90')} Group {{ }} ] }}").draws.triangles == 12


def test_of_specks_far_apart_the_largest_is_framed():
    view = view_of(box("1 1 1") + box("2 2 2", "1e6 0 0"))
    assert np.abs(on_screen(view.camera, view.draws[1:])).max() > 0.8


def test_a_viewpoint_moves_with_its_parents():
    world = load(f"Transform {{ rotation 0 1 0 {math.pi / 2} scale 2 2 2 children DEF V Viewpoint {{ }} }}")
    camera = ViewBuilder(world).camera(BoundNodes(world.scene.names["V"]))
    assert camera.position == pytest.approx([20, 0, 0], abs=1e-5)
    assert camera.matrix[:3, 2] == pytest.approx([1, 0, 0], abs=1e-6)
    assert camera.scale == pytest.approx(2)
