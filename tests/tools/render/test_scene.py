"""Backgrounds, cameras and depth, and that a picture depends on its moment alone."""

import math
import threading

import numpy as np
import pytest
from PIL import Image

from tests.support import SAMPLES, VRML1, load, write_world
from tests.tools.render.scenes import SIDE, assert_colour, draw, glowing, point_at, unit, wall
from vrmltool.model.snapshot.options import LookOptions
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import Click, RunOptions
from vrmltool.tools.render.opengl import context
from vrmltool.tools.render.pictures import picture_of

SKY = "Background { skyColor [0 0 1, 1 1 1, 1 0 0] skyAngle [1.4, 1.8] %s }"


def from_zenith(y):
    return math.acos(unit(point_at(32, y) - (0, 0, 10))[1])


def test_the_sky_is_interpolated_by_angle():
    picture = draw(SKY % "")
    for y in (0, 10, 30, 40, 64):
        expected = [np.interp(from_zenith(y), (0, 1.4, 1.8), stops) for stops in ((0, 1, 1), (0, 1, 0), (1, 1, 0))]
        assert_colour(picture[y, 32], expected)


def test_the_ground_hides_the_sky_up_to_its_last_angle():
    picture = draw(SKY % "groundColor [0 0 0, 0 1 0] groundAngle 1.3")
    assert_colour(picture[60, 32], (0, (math.pi - from_zenith(60)) / 1.3, 0))
    assert_colour(picture[52, 32], (1, 0, 0))


@pytest.mark.parametrize("angle", [0.001, 0.8, 2.5])
def test_a_tilted_horizon_is_smooth_and_sharp_through_any_lens(angle):
    ground = "Background { skyColor 0 0 0 groundColor [1 1 1, 1 1 1] groundAngle 1.5707963 }"
    picture = draw(f"Viewpoint {{ orientation 0 0 1 0.2 fieldOfView {angle} }} {ground}")[:, 22:43, 0]
    heights = SIDE / 2 - math.tan(0.2) * np.arange(-10, 11)
    assert picture.sum(axis=0) / 255 == pytest.approx(heights, abs=0.25)
    assert ((picture > 0) & (picture < 255)).sum(axis=0).max() in (1, 2)


def test_the_sky_has_no_flaw_at_the_zenith():
    picture = draw("Viewpoint { orientation 1 0 0 1.570796 } Background { skyColor [0 0 0, 1 1 1] skyAngle 1 }")
    for x, y in ((32, 32), (33, 32), (50, 20), (0, 64)):
        assert_colour(picture[y, x], math.atan(np.linalg.norm(point_at(x, y)) / 10))


def test_a_background_turns_with_its_parent_and_gives_way_to_the_option():
    text = f"Transform {{ translation 0 50 0 scale 9 9 9 rotation 1 0 0 -1.570796 children {SKY % ''} }}"
    assert_colour(draw(text)[32, 32], (0, 0, 1))
    assert_colour(draw(text, "#336699"), (0.2, 0.4, 0.6))


@pytest.mark.parametrize(
    ("side", "turn"),
    [
        ("front", "0 1 0 0"),
        ("left", "0 1 0 1.570796"),
        ("back", "0 1 0 3.141593"),
        ("right", "0 1 0 -1.570796"),
        ("top", "1 0 0 1.570796"),
        ("bottom", "1 0 0 -1.570796"),
    ],
)
def test_each_side_of_a_panorama_stands_upright(tmp_path, side, turn):
    quarters = np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 0, 0), (255, 255, 255, 102)]], np.uint8)
    Image.fromarray(quarters.repeat(16, 0).repeat(16, 1)).save(tmp_path / "side.png")
    text = f'Viewpoint {{ orientation {turn} }} Background {{ skyColor 0 0 1 {side}Url "side.png" }}'
    picture = draw(write_world(tmp_path / "world.wrl", text))
    assert_colour(picture[[5, 5, 60, 60], [5, 60, 5, 60]], [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.4, 0.4, 1)])


def test_a_missing_panorama_leaves_the_sky():
    assert_colour(draw('Background { skyColor 0 0 1 frontUrl "absent.png" }'), (0, 0, 1))


@pytest.mark.parametrize("size", [(120, 60), (60, 120)])
def test_the_field_of_view_spans_the_shorter_side(size):
    covered = draw("Viewpoint { fieldOfView 1.570796 }" + wall(), size=size)[:, :, 0] / 255
    assert (covered.sum(axis=0).max(), covered.sum(axis=1).max()) == pytest.approx((30, 30), abs=0.3)


@pytest.mark.parametrize("z", [0, -500])
def test_an_orthographic_camera_has_no_perspective(z):
    text = f"""Separator {{
        OrthographicCamera {{ position 0 0 5 height 8 }} Translation {{ translation 0 0 {z} }} Cube {{ }} }}"""
    assert (draw(VRML1 + text, size=(64, 64))[:, :, 0] > 100).sum() == 16 * 16


@pytest.mark.parametrize(("scale", "at"), [(1e-4, 0), (1e4, 0), (1, 6e6), (1e-20, 0), (1e20, 0)])
def test_close_layers_stay_apart_at_any_size_and_place(scale, at):
    layers = wall("material Material { diffuseColor 0 1 0 }", z=0.001) + wall(glowing("1 0 0"))
    text = f"""Transform {{ translation {at} {at} {at} scale {scale} {scale} {scale} children [
        Viewpoint {{ }} Transform {{ rotation 0 1 0 0.6 children [ {layers} ] }} ] }}"""
    assert_colour(draw(text)[20:44, 20:44], (0, math.cos(0.6), 0))


def test_a_millimetre_and_a_hundred_kilometres_in_one_picture():
    far = wall(glowing("0 1 0"), half=5e4, z=-99990) + wall(glowing("1 0 0"), half=5e4, z=-100000)
    picture = draw("Viewpoint { position 0 0 0.01 }" + far + wall(half=0.0005))
    assert_colour(picture[32, 32], (1, 1, 1))
    assert_colour(picture[:20], (0, 1, 0))


def test_survey_coordinates_within_a_mesh_keep_their_detail():
    points = "6000000 0 0, 6000000.1 0 0, 6000000.1 0.1 0, 6000000 0.1 0"
    shape = f"Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [{points}] }} coordIndex [0 1 2 3] }} }}"
    assert np.abs(draw(shape, camera="fit") - draw(wall(), camera="fit")).max() <= 64


def test_the_visibility_limit_cuts_off_what_is_further():
    assert not draw("NavigationInfo { visibilityLimit 9.9 }" + wall()).any()
    assert draw("NavigationInfo { visibilityLimit 10.1 }" + wall()).all()


def test_a_black_model_with_no_view_of_its_own_gets_a_grey_background():
    black = wall("material Material { diffuseColor 0 0 0 }", half=2)
    assert_colour(draw(black, camera="auto", look=LookOptions("world"))[[0, 32], [0, 32]], [[0.6], [0]])
    assert not draw(black, camera="world").any()
    assert not draw("Viewpoint { }" + black, camera="auto").any()


def test_tiles_join_without_a_seam(monkeypatch):
    with context.current():
        from vrmltool.tools.render.opengl import painter
    whole = draw(SAMPLES / "door.wrl", size=(101, 77))
    monkeypatch.setattr(painter, "TILE", 40)
    assert (np.abs(draw(SAMPLES / "door.wrl", size=(101, 77)) - whole).max(axis=2) > 2).mean() < 0.005


CHANGES = {
    "T.translation": ("Position", "-3 0 0, 0 2 9.5, 3 -1 0"),
    "M.diffuseColor": ("Color", "1 0 0, 0 1 0, 0 0 1"),
    "M.transparency": ("Scalar", "0 1 0.5"),
    "C.point": ("Coordinate", "0 0 0, 1 0 0, 0 1 0,  0 0 0, 3 0 0, 0 3 0,  -1 0 0, 1 0 0, 0 4 0"),
    "L.location": ("Position", "-3 0 2, 0 2 2, 3 0 2"),
    "V.position": ("Position", "0 0 10, 1 0 10, 0 0 12"),
    "F.visibilityRange": ("Scalar", "15 30 60"),
}


@pytest.mark.parametrize("field", CHANGES)
def test_a_frame_is_the_same_alone_as_after_others(field):
    kind, values = CHANGES[field]
    text = f"""{SKY % ""} DEF V Viewpoint {{ }} DEF L PointLight {{ intensity 0.3 }} DEF F Fog {{ visibilityRange 50 }}
        {wall("material Material { }", half=3, z=-2)}
        DEF T Transform {{ children [
            Shape {{ appearance Appearance {{ material DEF M Material {{ }} }} geometry Sphere {{ }} }}
            Shape {{ geometry IndexedLineSet {{
                coord DEF C Coordinate {{ point [0 0 0, 2 0 0, 0 2 0] }} coordIndex [0 1 2] }} }} ] }}
        DEF Clock TimeSensor {{ loop TRUE }} DEF I {kind}Interpolator {{ key [0 0.5 1] keyValue [{values}] }}
        ROUTE Clock.fraction_changed TO I.set_fraction ROUTE I.value_changed TO {field}"""
    times = (0.1, 0.15, 0.5, 0.5, 0.55, 0.9)
    with simulate(load(text), RunOptions(size=(SIDE, SIDE))) as simulation:
        pictures = [simulation.advance(time) or np.asarray(picture_of(simulation)) for time in times]
    assert (pictures[0] != pictures[2]).any()
    for time, picture in zip(times, pictures, strict=True):
        assert (picture == draw(text, time=time)).all()


def test_a_mesh_is_uploaded_once(monkeypatch):
    with context.current():
        from vrmltool.tools.render.opengl import meshes
    with simulate(load(SAMPLES / "door.wrl"), RunOptions(size=(16, 12), inputs=(Click(0, "Handle"),))) as simulation:
        closed = picture_of(simulation)
        monkeypatch.setattr(meshes, "vertices_of", None)
        simulation.advance(1)
        assert picture_of(simulation) != closed


def test_the_caller_may_change_a_picture_and_draw_from_another_thread():
    with simulate(load(wall()), RunOptions(size=(8, 8), camera="world")) as simulation:
        picture_of(simulation).paste("red", (0, 0, 8, 8))
        assert picture_of(simulation).getcolors() == [(64, (255, 255, 255))]
    found = []
    thread = threading.Thread(target=lambda: found.append(draw(wall())))
    thread.start()
    thread.join()
    assert found[0].min() == 255


def test_a_movie_shows_the_frame_of_the_time(tmp_path):
    first, *rest = (Image.new("RGB", (2, 2), colour) for colour in ("red", "lime", "blue"))
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest, duration=1000)
    world = write_world(tmp_path / "world.wrl", wall('texture MovieTexture { url "a.gif" loop TRUE speed 2 }'))
    assert [draw(world, time=time)[32, 32].argmax() for time in (0, 0.6, 1.1, 1.6)] == [0, 1, 2, 0]
