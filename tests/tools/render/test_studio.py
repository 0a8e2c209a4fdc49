"""The studio look and the LOOK options, judged by the pictures."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import vrmltool
from tests.support import load, vrml, with_header, write_world
from tests.tools.render.scenes import assert_colour, glowing, wall
from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import Limits
from vrmltool.model.snapshot import BoundNodes, CameraRequest, Draws, ViewBuilder
from vrmltool.model.snapshot.builder import reframed
from vrmltool.tools.render.pictures import Renderer

SIZE = (96, 72)
LIGHT_GREY = (0.95, 0.95, 0.95)
CUBE = """IndexedFaceSet {
    coord Coordinate { point [-1 -1 -1, 1 -1 -1, 1 1 -1, -1 1 -1, -1 -1 1, 1 -1 1, 1 1 1, -1 1 1] }
    coordIndex [3 2 1 0 -1, 4 5 6 7 -1, 0 1 5 4 -1, 2 3 7 6 -1, 1 2 6 5 -1, 0 4 7 3] }"""
ROUTED = "DEF A TimeSensor { } DEF B TimeSensor { } ROUTE A.isActive TO B.loop "


def shape(material="", geometry=CUBE):
    appearance = "" if material is None else f"appearance Appearance {{ material Material {{ {material} }} }}"
    return f"Shape {{ {appearance} geometry {geometry} }}"


def picture(text, **options):
    return np.asarray(vrmltool.render(vrmltool.loads(with_header(text)), **{"size": SIZE, **options}), int)


def extent(image):
    """The width and the height, in pixels, of what differs from the background."""
    covered = (image != image[0, 0]).any(axis=2)
    return covered.any(axis=0).sum(), covered.any(axis=1).sum()


def face_colours(image):
    """The colours of the three largest areas other than the background."""
    colours, areas = np.unique(image[(image != image[0, 0]).any(axis=2)], axis=0, return_counts=True)
    assert np.sort(areas)[-3] > 60
    return colours[areas.argsort()[-3:]]


def least_contrast(colours):
    return min(np.abs(a - b).max() for a, b in itertools.combinations(colours, 2))


@pytest.mark.parametrize(
    ("text", "options", "is_studio"),
    [
        (shape(), {}, True),
        (shape(), {"camera": "fit"}, True),
        ("Viewpoint { orientation 0 1 0 3 }" + shape(), {}, True),
        (
            shape() + shape("", "IndexedLineSet { coord Coordinate { point [0 0 0, 0 1 0] } coordIndex [0 1] }"),
            {},
            True,
        ),
        (shape(), {"look": "world"}, False),
        (shape(), {"camera": "world"}, False),
        ("Viewpoint { }" + shape(), {}, False),
        ("Viewpoint { }" + shape(), {"camera": "fit"}, False),
        ("Viewpoint { orientation 0 1 0 3 } Viewpoint { }" + shape(), {}, False),
        ("PointLight { on FALSE }" + shape(), {}, False),
        (ROUTED + shape(), {}, False),
        (shape() + shape("", "Box { }"), {}, False),
        ("Viewpoint { } PointLight { }" + ROUTED + shape("", "Box { }"), {"look": "studio"}, True),
        (shape(), {"look": "studio", "camera": "world"}, True),
    ],
)
def test_only_a_part_gets_the_studio_unasked(text, options, is_studio):
    assert_colour(picture(text, **options)[0, 0], LIGHT_GREY if is_studio else (0, 0, 0))


@pytest.mark.parametrize(
    ("material", "least"),
    [
        (None, 25),
        ("diffuseColor 1 1 1 ambientIntensity 1 emissiveColor .5 .5 .5", 25),
        ("diffuseColor .1 .6 .2 ambientIntensity 0", 15),
        ("diffuseColor 0 0 0", 6),
    ],
)
def test_a_part_fills_the_picture_and_its_faces_can_be_told_apart(material, least):
    image = picture(shape(material))
    assert extent(image)[1] > 0.85 * SIZE[1]
    assert least_contrast(face_colours(image)) >= least
    assert (image[0, 0] - face_colours(image)).max(axis=1).min() >= 15


def test_the_studio_keeps_a_hue_and_burns_nothing_out():
    for colour in face_colours(picture(shape("diffuseColor .8 .4 .2"))):
        assert colour / colour[0] == pytest.approx((1, 0.5, 0.25), abs=0.02)
    shiny = shape("diffuseColor 1 1 1 specularColor 1 1 1 shininess 0", "Sphere { }")
    assert (picture(shiny, look="studio", background="black") == 255).mean() < 0.001


def test_a_part_keeps_its_own_background_and_white_lines_show_on_ours():
    assert_colour(picture("Background { skyColor 0 0 1 }" + shape())[0, 0], (0, 0, 1))
    line = shape(None, "IndexedLineSet { coord Coordinate { point [0 0 0, 0 1 0] } coordIndex [0 1] }")
    assert picture(line, look="studio").min() < 100


@pytest.mark.parametrize("options", [{"view": "iso"}, {"orbit": (45, 35.26)}])
def test_an_oblique_view_gets_the_studio_lights_unless_the_file_has_lights(options):
    block = shape("diffuseColor .1 .6 .2", "Box { }")
    image = picture(block, **options)
    assert least_contrast(face_colours(image)) >= 15
    assert not image[0, 0].any()
    for plain in (picture(block, look="world", **options), picture(block + "PointLight { radius 0 }", **options)):
        assert_colour(plain[[20, 45, 45], [48, 38, 58]], np.array((0.1, 0.6, 0.2)) / 3**0.5)


def test_zoom_magnifies_any_camera():
    square = wall(glowing("1 0 0"), half=1)
    for text in (square, "Viewpoint { }" + square):
        whole, half = (extent(picture(text, look="world", size=(200, 200), zoom=zoom)) for zoom in (1, 0.5))
        assert half == pytest.approx(np.divide(whole, 2), abs=2)


def test_without_perspective_near_and_far_are_the_same_size():
    squares = "Viewpoint { }" + "".join(
        f"Transform {{ translation {x} 0 {z} children {wall(glowing(colour), half=1)} }}"
        for x, z, colour in ((-2, 3, "1 0 0"), (2, -3, "0 1 0"))
    )
    red, green, _ = picture(squares, size=(200, 200), ortho=True).sum(axis=(0, 1)) / 255
    # The scale is that of the default view at the squares' middle depth, which is 10.
    assert (red, green) == pytest.approx([(200 / (10 * np.tan(np.pi / 8))) ** 2] * 2, rel=0.02)


@pytest.mark.parametrize("turn", ["0 0 1 0", "1 0 0 1.5708"])
def test_with_z_up_the_sky_is_above_whether_or_not_the_author_turned_it(turn):
    sky = "Background { skyColor 0 0 1 groundColor [0 1 0, 0 1 0] groundAngle 1.5708 }"
    image = picture(f"Transform {{ rotation {turn} children {sky} }}" + shape(), up="z", view="right")
    assert_colour(image[[0, 0, -1, -1], [0, -1, 0, -1]], [(0, 0, 1), (0, 0, 1), (0, 1, 0), (0, 1, 0)])


def test_a_turntable_turns_about_the_up_axis(tmp_path):
    post = write_world(tmp_path / "post.wrl", shape("", "Box { size 1 1 8 }"))
    vrml("render", post, "--up", "z", "--turntable", "--fps", 1, "--size", "48x48", "-o", tmp_path / "%d.png")
    for number in range(4):
        width, height = extent(np.asarray(Image.open(tmp_path / f"{number}.png")))
        assert height > 4 * width


def test_a_viewpoint_that_sees_nothing_is_reported_unless_it_was_asked_for(tmp_path):
    world = write_world(tmp_path / "away.wrl", "Viewpoint { orientation 0 1 0 2 }" + shape("", "Box { }"))
    for options, code in (((), "blind-viewpoint"), (("--viewpoint", 1), "empty-picture")):
        ran = vrml("render", world, "--size", "32x32", "-o", tmp_path / "a.png", *options)
        assert (ran.exit_code, ran.stderr.count("warning[")) == (0, 1)
        assert f"away.wrl:2:1: warning[{code}]" in ran.stderr
        assert np.asarray(Image.open(tmp_path / "a.png")).any() == (not options)


def test_draws_from_two_worlds_can_be_framed_together():
    views = [
        ViewBuilder(load(f"Transform {{ translation {x} 0 0 children {wall(glowing(colour))} }}")).view(BoundNodes())
        for x, colour in ((0, "1 0 0"), (40, "0 1 0"))
    ]
    both = reframed(replace(views[0], draws=Draws(views[0].draws + views[1].draws)), CameraRequest(SIZE))
    colours = {colour for _, colour in Renderer(Sink(), Limits()).draw(both).getcolors()}
    assert {(255, 0, 0), (0, 255, 0), (242, 242, 242)} <= colours
