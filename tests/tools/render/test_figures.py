"""--focus frames some parts, --paint colours them, and a pose that is sent at time 0 is framed."""

import json

import numpy as np
import pytest
from PIL import Image, ImageSequence

import vrmltool
from tests.support import vrml, with_header, write_world
from vrmltool import CallError, Send

SIZE = (64, 64)
FILLED = 64 / 1.1  # A framed square spans this many pixels, as framing leaves a margin of a tenth.
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
SQUARE = "coord Coordinate { point [ -1 -1 0, 1 -1 0, 1 1 0, -1 1 0 ] } coordIndex [ 0 1 2 3 ]"


def glowing(colour, geometry="Box { }"):
    material = f"Material {{ diffuseColor 0 0 0 emissiveColor {colour} }}"
    return f"Shape {{ appearance Appearance {{ material {material} }} geometry {geometry} }}"


def placed(name, translation, shape):
    return f"DEF {name} Transform {{ translation {translation} children {shape} }}\n"


def picture(text, time=None, **options):
    return np.asarray(vrmltool.render(vrmltool.loads(with_header(text)), time, size=SIZE, **options)).astype(int)


def extent(pixels, colour):
    """Return the left, top, right and bottom of the pixels of a colour."""
    rows, columns = np.nonzero((np.abs(pixels[:, :, :3] - colour) < 100).all(axis=2))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def fills(pixels, colour):
    return extent(pixels, colour) == pytest.approx([32 - FILLED / 2] * 2 + [32 + FILLED / 2] * 2, abs=1)


CRYSTAL = placed("Crystal", "50 0 0", glowing("0 0 1"))
BEHIND = placed("Far", "50 0 -300", glowing("0 1 0", "Box { size 40 0.4 1 }"))


@pytest.mark.parametrize("ortho", [False, True])
def test_the_focus_fills_the_picture_and_what_is_in_front_and_behind_is_drawn(ortho):
    near = placed("Near", "50 0 150", glowing("1 0 0", "Box { size 0.2 0.2 0.2 }"))
    pixels = picture(CRYSTAL + near + BEHIND, focus="Crystal", view="front", ortho=ortho)
    assert fills(pixels, BLUE)
    assert extent(pixels, RED)
    assert extent(pixels, GREEN)[::2] == (0, 64)


def test_the_focus_takes_the_place_of_a_viewpoint_and_takes_patterns():
    pair = placed("Cell1", "-2 -2 0", glowing("0 0 1")) + placed("Cell2", "2 2 0", glowing("0 0 1"))
    assert fills(picture("Viewpoint { position 0 0 900 }" + pair + BEHIND, focus="Cell?", ortho=True), BLUE)


FLIGHT = """
DEF Clock TimeSensor { cycleInterval 4 loop TRUE }
DEF Path PositionInterpolator { key [ 0 1 ] keyValue [ 50 0 0, 50 800 0 ] }
ROUTE Clock.fraction_changed TO Path.set_fraction ROUTE Path.value_changed TO Crystal.translation
"""


def test_the_camera_follows_a_focus_that_moves():
    # The cube gets the room of the sphere through its corners.
    half = FILLED / 2 / np.sqrt(3)
    for time in (0, 3):
        pixels = picture(CRYSTAL + BEHIND + FLIGHT, time, focus="Crystal", view="front", ortho=True)
        assert extent(pixels, BLUE) == pytest.approx([32 - half] * 2 + [32 + half] * 2, abs=1)


@pytest.mark.parametrize("motion", ["", FLIGHT], ids=["still", "moving"])
def test_a_turntable_goes_round_the_focus(tmp_path, motion):
    world = write_world(tmp_path / "a.wrl", CRYSTAL + placed("Other", "0 -90 0", glowing("0 1 0")) + motion)
    options = ["--focus", "Crystal", "--turntable", "--time", "0:3", "--fps", "1", "--size", "64x64"]
    assert vrml("render", world, *options, "-o", tmp_path / "a.apng").exit_code == 0
    with Image.open(tmp_path / "a.apng") as animation:
        for frame in ImageSequence.Iterator(animation):
            left, top, right, bottom = extent(np.asarray(frame.convert("RGB")).astype(int), BLUE)
            assert (left + right, top + bottom) == pytest.approx((64, 64), abs=2)
            assert bottom - top > 30


def test_in_a_folder_a_world_without_the_name_is_drawn_as_usual(tmp_path):
    (tmp_path / "in").mkdir()
    write_world(tmp_path / "in/a.wrl", CRYSTAL + BEHIND)
    write_world(tmp_path / "in/b.wrl", glowing("0 1 0"))
    options = ["--focus", "Crystal", "--paint", "Crystal=red", "--view", "front", "--size", "64x64", "--jobs", "1"]
    assert vrml("render", tmp_path / "in", *options, "-o", f"{tmp_path}/out/").exit_code == 0
    for name, colour in (("a", RED), ("b", GREEN)):
        assert fills(np.asarray(Image.open(tmp_path / f"out/{name}.png")).astype(int), colour)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--focus", "Crystl"], "did you mean 'Crystal'"),
        (["--paint", "Crystl=red"], "did you mean 'Crystal'"),
        (["--focus", "Crystal", "--hide", "Crystal"], "nothing of 'Crystal' is drawn"),
        (["--focus", "Crystal", "--viewpoint", "1"], "cannot go with --focus"),
        (["--paint", "Crystal"], "NAME=COLOUR"),
        (["--paint", "Crystal=rde"], "'rde' is not a colour"),
        (["--paint", "Crystal=red:30"], "from 0 to 1"),
    ],
)
def test_a_wrong_option_is_explained(tmp_path, options, message):
    result = vrml("render", write_world(tmp_path / "a.wrl", CRYSTAL + BEHIND), *options, "-o", tmp_path / "a.png")
    assert result.exit_code == 2
    assert message in result.output


MATERIAL = "material Material { diffuseColor 0 0 1 }"
TEXTURE = "texture PixelTexture { image 1 1 4 0x0000FFFF }"
BLUE_SHAPES = {
    "material": f"appearance Appearance {{ {MATERIAL} }} geometry IndexedFaceSet {{ {SQUARE} }}",
    "texture": f"appearance Appearance {{ {MATERIAL} {TEXTURE} }} geometry IndexedFaceSet {{ {SQUARE} }}",
    "unlit-texture": f"appearance Appearance {{ {TEXTURE} }} geometry IndexedFaceSet {{ {SQUARE} }}",
    "colours": f"geometry IndexedFaceSet {{ {SQUARE} colorPerVertex FALSE color Color {{ color 0 0 1 }} }}",
    "lines": "geometry IndexedLineSet { coord Coordinate { point [ -1 0 0, 1 0 0 ] } coordIndex [ 0 1 ]"
    " colorPerVertex FALSE color Color { color 0 0 1 } }",
}


@pytest.mark.parametrize("kind", BLUE_SHAPES)
@pytest.mark.parametrize(("paint", "expected"), [("red", RED), ("red:0.4", (102, 153, 0)), (":0.4", (0, 153, 102))])
def test_a_paint_is_blended_over_the_background_by_its_alpha(kind, paint, expected):
    text = f"DEF Part Shape {{ {BLUE_SHAPES[kind]} }}"
    pixels = picture(text, paint={"Part": paint}, background="lime", camera="world")
    assert pixels[32, 32] == pytest.approx(expected, abs=2)


def test_a_painted_shape_shows_without_light_if_it_did_before():
    dark = "NavigationInfo { headlight FALSE }"
    for shape in ("Shape { geometry Box { } }", glowing("0 0 1")):
        assert tuple(picture(f"{dark} DEF Part {shape}", paint={"Part": "red"}, camera="world")[32, 32]) == RED


PAIR = f"""DEF Both Group {{ children [
{placed("Left", "-2 0 0", "DEF Cube " + glowing("0 0 1"))} {placed("Right", "2 0 0", "USE Cube")} ] }}"""


@pytest.mark.parametrize(
    ("paint", "left", "right"),
    [
        ({"Right": "red"}, BLUE, RED),
        ({"Cube": (1, 0, 0)}, RED, RED),
        ({"Both": "lime", "Left": "red"}, RED, GREEN),
        ({"Left": "red", "Both": "lime"}, GREEN, GREEN),
        ({"Both": "#ff000033", "Left": ":1"}, RED, (51, 0, 0)),
    ],
)
def test_a_paint_changes_only_its_own_use_and_the_later_one_wins(paint, left, right):
    pixels = picture(PAIR, paint=paint, view="front", ortho=True)
    assert (tuple(pixels[32, 10]), tuple(pixels[32, 54])) == (left, right)


@pytest.mark.parametrize("colour", [(1, 0), (255, 0, 0), 0.5])
def test_a_colour_of_wrong_numbers_is_refused(colour):
    with pytest.raises(CallError, match="three or four numbers"):
        picture(PAIR, paint={"Left": colour})


def test_an_export_refuses_a_paint_that_it_would_not_hold(tmp_path):
    with pytest.raises(TypeError, match="paint is only for pictures"):
        vrmltool.export(write_world(tmp_path / "a.wrl", PAIR), tmp_path / "a.glb", paint={"Left": "red"})


def test_a_pose_at_time_0_is_framed_and_a_later_one_is_not():
    options = {"view": "front", "ortho": True}
    assert fills(picture(PAIR, inputs=[Send(0, "Right.translation", "20 22 0")], **options), BLUE)
    later = picture(PAIR, inputs=[Send(1, "Right.translation", "20 22 0")], **options)
    assert extent(later, BLUE)[2] < 32


def test_info_measures_the_pose_of_the_last_event(tmp_path):
    world = write_world(tmp_path / "a.wrl", PAIR)
    sends = ["--send", "Right.translation=20 0 0@0", "--send", "Left.translation=0 5 0@2"]
    assert json.loads(vrml("info", world, *sends, "--format", "json").output)["box"] == [-1, -1, -1, 21, 6, 1]


def test_many_copies_of_a_volume_do_not_crowd_out_the_other_names(tmp_path):
    names = [*(f"Cell:{number}" for number in range(70)), "Magnet:0"]
    world = write_world(
        tmp_path / "a.wrl", "".join(f"#---------- SOLID: {name}\n{glowing('1 0 0')}\n" for name in names)
    )
    listed = vrml("info", world).output
    assert "Cell:* (70 copies)  840 triangles" in listed
    assert "Magnet:0" in listed
    assert "the names are: Cell, Magnet:0" in vrml("render", world, "--focus", "Coil").output
