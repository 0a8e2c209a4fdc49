"""What the automatic camera allows for: motion, stray points, blind Viewpoints and selected parts."""

import math

import numpy as np
import pytest

from tests.model.snapshot.test_framing import box, face, on_screen, view_of
from tests.support import load
from vrmltool.common.part_options import PartOptions
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions

CLOCK = "DEF Clock TimeSensor { loop TRUE }"
SPIN = "OrientationInterpolator { key [0 .33 .66 1] keyValue [0 0 1 0, 0 0 1 2.1, 0 0 1 4.2, 0 0 1 0] }"
WALK = "PositionInterpolator { key [0 1] keyValue [0 0 0, 7 2 0] }"
GROW = "PositionInterpolator { key [0 1] keyValue [1 1 1, 1 6 1] }"


def driven(interpolator, target, name="I"):
    routes = f"ROUTE Clock.fraction_changed TO {name}.set_fraction ROUTE {name}.value_changed TO {target}"
    return f" DEF {name} {interpolator} {routes} "


def points(rows):
    numbers = " ".join(map(str, np.ravel(rows)))
    return f"Shape {{ geometry PointSet {{ coord Coordinate {{ point [{numbers}] }} }} }}"


@pytest.mark.parametrize(
    "text",
    [
        "DEF T " + box("0.4 1.7 0.3") + driven(WALK, "T.translation"),
        "DEF T " + box("0.1 0.2 0.1") + driven(GROW, "T.scale"),
        f"DEF T Transform {{ center 1 0 0 children {box('0.5 0.5 0.5')} }}" + driven(SPIN, "T.rotation"),
        f"DEF T Transform {{ children [{box('9 9 9')} Transform {{ translation 20 0 0 children DEF U Transform {{"
        f" children {box('2 2 2', '9 0 0')} }} }} ] }}" + driven(SPIN, "T.rotation") + driven(SPIN, "U.rotation", "J"),
        f"PROTO Joint [exposedField SFRotation turn 0 0 1 0] {{ Transform {{ rotation IS turn"
        f" children {box('1 .1 .1', '.5 0 0')} }} }} DEF T Joint {{ }}" + driven(SPIN, "T.turn"),
        face("0 0 0, 1 0 0, 0 1 0").replace("Coordinate", "DEF C Coordinate")
        + driven("CoordinateInterpolator { key [0 1] keyValue [0 0 0, 1 0 0, 0 1 0, 0 0 0, 7 0 0, 0 6 0] }", "C.point"),
    ],
    ids=["walking", "growing", "swinging", "planet and moon", "through a PROTO", "morphing"],
)
def test_what_moves_stays_in_the_picture_and_uses_it(text):
    with simulate(load(CLOCK + text), RunOptions()) as simulation:
        reached = []
        for time in np.linspace(0, 0.999, 40):
            simulation.advance(time)
            view = simulation.view()
            reached.append(np.abs(on_screen(view.camera, view.draws)).max())
    assert view.camera.framed
    assert 0.7 < max(reached) < 1


def test_a_figure_that_turns_on_the_spot_fills_the_picture():
    view = view_of(CLOCK + "DEF T " + box("0.5 1.8 0.3") + driven(SPIN.replace("0 0 1", "0 1 0"), "T.rotation"))
    assert np.ptp(on_screen(view.camera, view.draws)[:, 1]) > 1.6


CLOUD = np.random.default_rng(1).random((1000, 3)) + 500


@pytest.mark.parametrize(
    ("subject", "stray"),
    [
        (box("3 2 1", "400 100 0"), points([0, 0, 0])),
        (box("3 2 1", "400 100 0"), f"Transform {{ scale 0 0 0 children {box('1 1 1')} }}"),
        (points(CLOUD), points([[0, 0, 0], [9e3, 0, 0]])),
    ],
    ids=["a point", "a shape of no size", "outliers of a cloud"],
)
def test_stray_points_are_not_framed(subject, stray):
    view = view_of(subject + stray)
    assert 0.8 < np.abs(on_screen(view.camera, view.draws[:1])).max() < 1


@pytest.mark.parametrize(
    "text",
    [
        box("1 1 1", "90 0 0") + points(CLOUD),
        box("4 4 4", "90 0 0") + points([95, 0, 0]),
        points([[0, 0, 0], [90, 0, 0]]),
    ],
    ids=["many", "near", "nothing else"],
)
def test_other_points_are_framed(text):
    view = view_of(text)
    assert np.abs(on_screen(view.camera, view.draws)).max() < 1


def camera_of(text, **options):
    with simulate(load(text), RunOptions(**options)) as simulation:
        return simulation.camera()


DIAGONAL = (
    "Shape { geometry IndexedLineSet { coord Coordinate { point [0 30 0, 30 30 0, 30 0 0] } coordIndex [0 1 2] } }"
)


@pytest.mark.parametrize(
    ("text", "is_framed"),
    [
        ("Viewpoint { orientation 0 1 0 2 }" + box("2 2 2"), True),
        ("Viewpoint { }" + box("90 90 90"), True),  # From inside, every face is culled.
        ("Viewpoint { }" + DIAGONAL, True),  # Only its box is in view.
        ("Viewpoint { }" + box("900 900 1"), False),  # Every corner is out of view.
        ("Viewpoint { }" + f"Transform {{ scale -1 1 1 children {box('900 900 1')} }}", False),
        ("Viewpoint { }" + box("2 2 2", "6 0 0"), False),
        ("Viewpoint { orientation 0 1 0 2 } DEF T " + box("2 2 2") + CLOCK + driven(WALK, "T.translation"), False),
    ],
)
def test_a_still_world_is_framed_if_its_viewpoint_sees_nothing(text, is_framed):
    assert camera_of(text).framed == is_framed
    assert not camera_of(text, camera="world").framed


@pytest.mark.parametrize("orientation", ["0 -1 0 1.0472", "1 0 0 2"], ids=["inverted", "arbitrary"])
def test_a_blind_viewpoint_lends_its_direction(orientation):
    camera = camera_of(f"Viewpoint {{ position {5 * math.sqrt(3)} 0 5 orientation {orientation} }}" + box("1 1 1"))
    assert camera.framed
    assert camera.matrix[:3, 2] == pytest.approx((math.sqrt(3) / 2, 0, 0.5), abs=1e-4)


def test_binding_another_viewpoint_ends_the_framing():
    text = "Viewpoint { orientation 0 1 0 2 } DEF Good Viewpoint { position 0 0 7 }" + box("2 2 2")
    with simulate(load(text), RunOptions()) as simulation:
        assert simulation.view().blind_viewpoint
        simulation.send("Good", "set_bind", True)
        assert (simulation.camera().position.tolist(), simulation.view().blind_viewpoint) == ([0, 0, 7], None)


@pytest.mark.parametrize("parts", [PartOptions(hide=("Hall",)), PartOptions(only=("Target",))])
def test_framing_follows_the_selection(parts):
    text = f"Viewpoint {{ position 0 0 500 }} DEF Hall {box('200 200 200')} DEF Target {box('3 3 3', '20 0 0')}"
    with simulate(load(text), RunOptions(parts=parts)) as simulation:
        view = simulation.view()
    assert 0.8 < np.abs(on_screen(view.camera, view.draws)).max() < 1
    assert not camera_of(text, parts=parts, viewpoint="1").framed


def test_a_viewer_inside_a_room_stays_when_a_part_of_it_is_hidden():
    walls = box("9 .1 9") + box("9 3 .1", "0 1.5 -4")
    room = f"Viewpoint {{ position 0 1 0 }} {walls} DEF Roof {box('9 .1 9', '0 3 0')}"
    assert not camera_of(room, parts=PartOptions(hide=("Roof",))).framed


@pytest.mark.parametrize(("name", "is_framed"), [("Avatar", True), ("Statue", False)])
def test_an_avatar_is_framed_even_if_the_default_view_shows_it(name, is_framed):
    assert view_of(f"PROTO {name} [ ] {{ {box('3 3 3')} }} {name} {{ }}").camera.framed == is_framed
