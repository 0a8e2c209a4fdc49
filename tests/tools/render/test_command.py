import io
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageSequence

from tests.support import vrml, write_world
from tests.tools.render.scenes import assert_colour, glowing, wall
from vrmltool.cli import look_options, render
from vrmltool.model.snapshot.options import SIDES, STYLES
from vrmltool.tools.render.files import destination

# Its red rises from 0 to 1 in a second.
FADING = f"""Viewpoint {{ }} {wall(glowing("0 0 0").replace("Material", "DEF M Material"), half=2)}
    DEF Clock TimeSensor {{ loop TRUE }} DEF I ColorInterpolator {{ key [0 1] keyValue [0.001 0 0, 1 0 0] }}
    ROUTE Clock.fraction_changed TO I.set_fraction ROUTE I.value_changed TO M.emissiveColor"""
SMALL = ("--size", "33x25")
FOUR_FRAMES = ("--time", "0.2:1", "--fps", 5, *SMALL)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_world(tmp_path / "fade.wrl", FADING)
    return tmp_path


def pixels(source, mode="RGB"):
    with Image.open(source) as image:
        return np.asarray(image.convert(mode), int)


def files(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_the_choices_are_those_of_the_library():
    assert set(render.FORMATS) == set(destination.FORMATS)
    assert (tuple(SIDES), STYLES) == (look_options.SIDES, look_options.STYLES)


def test_with_no_options_the_picture_takes_the_worlds_name(folder):
    ran = vrml("render", write_world(folder / "in" / "a.b.wrl", wall()))
    assert (ran.exit_code, ran.output) == (0, "")
    assert pixels("a.b.png").shape == (480, 640, 3)


@pytest.mark.parametrize(("name", "form"), [("a.png", "PNG"), ("a.JPG", "JPEG"), ("a.webp", "WEBP"), ("a.gif", "GIF")])
def test_stills_are_the_same_bytes_each_time_and_known_as_ours(folder, name, form):
    runs = [
        (vrml("render", "fade.wrl", "--time", 0.6, *SMALL, "-o", name), (folder / name).read_bytes())[1] for _ in "12"
    ]
    assert runs[0] == runs[1]
    assert Image.open(io.BytesIO(runs[0])).format == form
    assert np.abs(pixels(name)[12, 16] - (153, 0, 0)).max() <= (6 if form == "JPEG" else 1)
    assert b"vrmltool" in runs[0]


@pytest.mark.parametrize(
    ("output", "pattern"), [("f.png", "f-000{}.png"), ("o/%02d.png", "o/0{}.png"), ("o/", "o/fade-000{}.png")]
)
def test_numbered_frames_are_the_same_bytes_as_single_ones(folder, output, pattern):
    vrml("render", "fade.wrl", *FOUR_FRAMES, "-o", output)
    assert set(files(folder)) == {"fade.wrl", *map(pattern.format, range(4))}
    alone = vrml("render", "-", "--time", 0.6, *SMALL, "-o", "-", stdin=(folder / "fade.wrl").read_bytes())
    assert (folder / pattern.format(2)).read_bytes() == alone.stdout_bytes


@pytest.mark.parametrize("form", ["gif", "webp", "apng"])
@pytest.mark.parametrize(("background", "corner"), [("blue", (0, 0, 1, 1)), ("transparent", None)])
def test_animations(form, background, corner):
    assert vrml("render", "fade.wrl", *FOUR_FRAMES, "--background", background, "-o", f"a.{form}").exit_code == 0
    with Image.open(f"a.{form}") as film:
        assert (film.n_frames, film.info["loop"]) == (4, 0)
        for red, frame in zip((0.2, 0.4, 0.6, 0.8), ImageSequence.Iterator(film), strict=True):
            shown = np.asarray(frame.convert("RGBA"), int)
            assert frame.info["duration"] == 200
            assert_colour(shown[12, 16], (red, 0, 0, 1))
            assert_colour(shown[0, 0] if corner else shown[0, 0, 3], corner or 0)


def test_gif_delays_add_up_to_the_span():
    vrml("render", "fade.wrl", "--time", "0:1", *SMALL, "-o", "a.gif")
    with Image.open("a.gif") as film:
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(film)) == 1000


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_mp4():
    assert vrml("render", "fade.wrl", *FOUR_FRAMES, "-o", "a.mp4").exit_code == 0
    decode = ["ffmpeg", "-v", "error", "-i", "a.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    frames = np.frombuffer(subprocess.run(decode, capture_output=True, check=True).stdout, np.uint8).reshape(
        4, 26, 34, 3
    )
    assert np.abs(frames[:, 12, 16, 0] - np.array((51, 102, 153, 204))).max() < 12


def test_a_turntable_shows_each_side_in_turn(folder):
    colours = {"0 0 1": "1 0 0", "-1 0 0": "0 1 0", "0 0 -1": "0 0 1", "1 0 0": "1 1 0"}
    ball = "Transform {{ translation {} children Shape {{ appearance Appearance {{ {} }}"
    ball += " geometry Sphere {{ radius 0.4 }} }} }}"
    write_world(folder / "ring.wrl", "".join(ball.format(at, glowing(colour)) for at, colour in colours.items()))
    vrml("render", "ring.wrl", "--turntable", "--view", "front", "--fps", 1, *SMALL)
    with Image.open("ring.gif") as film:
        for colour, frame in zip(colours.values(), ImageSequence.Iterator(film), strict=True):
            assert_colour(np.asarray(frame.convert("RGB"), int)[12, 16], np.array(colour.split(), float))


def test_a_sheet_of_times_has_a_labelled_cell_for_each():
    vrml("render", "fade.wrl", *FOUR_FRAMES, "--sheet")
    sheet = pixels("fade.png")
    assert_colour(sheet[[16, 16, 63, 63], [20, 57, 20, 57]], [(red, 0, 0) for red in (0.2, 0.4, 0.6, 0.8)])
    assert sheet[30:46, 4:37].min() < 100


# Binding the second viewpoint at load turns the wall from red to green.
TOUR = f"""Viewpoint {{ description "2" }} DEF Near Viewpoint {{ position 1 0 6 }} Viewpoint {{ position 0 0 30 }}
    {wall(glowing("1 0 0").replace("Material", "DEF M Material"), half=2)}
    DEF I ColorInterpolator {{ key [0] keyValue [0 1 0] }} DEF Clock TimeSensor {{ enabled FALSE loop TRUE }}
    ROUTE Near.isBound TO Clock.enabled ROUTE Clock.fraction_changed TO I.set_fraction
    ROUTE I.value_changed TO M.emissiveColor"""


def test_all_viewpoints_give_what_each_gives_alone(folder):
    write_world(folder / "tour.wrl", TOUR)
    assert vrml("render", "tour.wrl", "--viewpoint", "all", "--time", 1, *SMALL).exit_code == 0
    assert vrml("render", "tour.wrl", "--viewpoint", "all", "--time", 1, "--sheet", *SMALL).exit_code == 0
    for number, (name, x, y) in enumerate((("1", 4, 4), ("Near", 41, 4), ("3", 4, 51)), 1):
        vrml("render", "tour.wrl", "--viewpoint", name, "--time", 1, *SMALL, "-o", "alone.png")
        assert (folder / f"tour-000{number}.png").read_bytes() == (folder / "alone.png").read_bytes()
        assert (pixels("tour.png")[y : y + 25, x : x + 33] == pixels("alone.png")).all()
        assert_colour(pixels("alone.png")[12, 16], (0, 1, 0) if name == "Near" else (1, 0, 0))


def test_all_viewpoints_of_a_folder_with_a_world_that_has_none(folder):
    write_world(folder / "w" / "bare.wrl", wall(glowing("0 0 1")))
    write_world(folder / "w" / "tour.wrl", TOUR)
    assert vrml("render", "w", "--viewpoint", "all", "-j1", *SMALL, "-o", "out/").exit_code == 0
    assert files(folder / "out") == ["bare.png", "tour-0001.png", "tour-0002.png", "tour-0003.png"]
    assert vrml("render", "w", "--viewpoint", "all", "-j1", "--time", 1, "--sheet", *SMALL).exit_code == 0
    assert_colour(pixels("w.png")[[16, 16, 77, 77], [20, 57, 20, 57]], [(0, 0, 1), (1, 0, 0), (0, 1, 0), (1, 0, 0)])


@pytest.mark.parametrize(("settings", "options"), [("", ("--unit", "0.1in")), ('unit = "2.54mm"', ())])
def test_given_a_unit_a_label_has_the_size(folder, monkeypatch, settings, options):
    written = []
    monkeypatch.setattr(ImageDraw.ImageDraw, "text", lambda _pen, _place, text, *_: written.append(text))
    write_world(folder / "w" / "pin.wrl", "Shape { geometry Box { size 1 2 500 } }")
    (folder / "w" / "vrml.toml").write_text(settings)
    vrml("render", "w", "--sheet", *options)
    assert written == ["pin.wrl", "2.54 \N{MULTIPLICATION SIGN} 5.08 \N{MULTIPLICATION SIGN} 1270 mm"]


@pytest.fixture
def worlds(folder):
    write_world(folder / "w" / "a.wrl", wall(glowing("1 0 0")))
    write_world(folder / "w" / "a.vrml", wall(glowing("0 1 0")))
    write_world(folder / "w" / "deep" / "c.WRL", wall(glowing("0 0 1")))
    (folder / "w" / "bad.wrl").write_text("<html>")


def test_a_folder_becomes_a_tree_of_pictures_past_a_bad_file(folder, worlds):
    command = [sys.executable, "-m", "vrmltool", "render", "w", "-o", "thumbs", "--jobs", "2", *SMALL]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (ran.returncode, "bad.wrl" in ran.stderr, ran.stderr.splitlines()[-2]) == (1, True, "drew 3 of 4 worlds")
    assert files(folder / "thumbs") == ["a.vrml.png", "a.wrl.png", "deep/c.png"]
    assert_colour(pixels("thumbs/deep/c.png")[12, 16], (0, 0, 1))


def test_a_sheet_of_a_folder(worlds):
    assert vrml("render", "w", "--sheet", *SMALL).exit_code == 1
    assert_colour(pixels("w.png")[[16, 16, 63], [20, 57, 57]], [(0, 1, 0), (1, 0, 0), (0, 0, 1)])


@pytest.mark.parametrize(
    "arguments", [("wood.wrl",), ("wood.wrl", "-o", "wood.png"), (".", "-o", "."), (".", "--sheet", "-o", "wood.png")]
)
def test_a_texture_is_never_overwritten_even_if_it_is_not_shown(folder, arguments):
    vrml("render", "fade.wrl", *SMALL, "-o", "wood.png")
    before = (folder / "wood.png").read_bytes()
    write_world(folder / "wood.wrl", wall() + "Switch { choice %s }" % wall('texture ImageTexture { url "WOOD.PNG" }'))  # noqa: UP031
    ran = vrml("render", *arguments, *SMALL)
    assert (ran.exit_code, "is not overwritten" in ran.stderr) == (2, True)
    assert (folder / "wood.png").read_bytes() == before


def test_a_name_that_we_choose_replaces_only_our_own_pictures(folder):
    Image.new("RGB", (1, 1)).save("fade.png")
    assert vrml("render", "fade.wrl", *SMALL).exit_code == 2
    assert pixels("fade.png").shape == (1, 1, 3)
    assert vrml("render", "fade.wrl", *SMALL, "-o", "fade.png").exit_code == 0
    assert vrml("render", "fade.wrl", *SMALL).exit_code == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Viewpoint { orientation 0 1 0 3 }" + FADING, "--camera fit"),
        ("Group { }", "no geometry"),
        (wall(glowing("1 0 0", 1)), "transparent"),
        (wall("texture PixelTexture { image 1 1 2 0xFF00 }"), "transparent"),
        ("NavigationInfo { headlight FALSE } Viewpoint { }" + wall("material Material { }"), "--background"),
    ],
)
def test_an_empty_picture_is_explained(text, words):
    ran = vrml("render", "-", *SMALL, stdin="#VRML V2.0 utf8\n" + text)
    assert (ran.exit_code, "empty-picture" in ran.stderr, words in ran.stderr) == (0, True, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--orbit", "30"), "AZIMUTH,ELEVATION"),
        (("--orbit", "0,91"), "from -90 to 90"),
        (("--orbit", "nan,0"), "an azimuth and an elevation"),
        (("--orbit", "0,0", "--view", "top"), "not both"),
        (("--orbit", "0,0", "--viewpoint", "1"), "cannot go with"),
        (("--viewpoint", "all", "--turntable"), "at one time"),
        (("--zoom", "0"), "the zoom must be"),
        (("--size", "100000x100000"), "--limit pixels"),
        (("--size", "4000x4000", "--time", "0:3", "--sheet"), "contact sheet"),
        (("--size", "20000x2", "-o", "a.webp"), "16,383"),
        (("--turntable", "--fps", "1e300"), "--limit frames"),
        (("-o", "a.xyz"), ".png"),
        (("--background", "blurple"), "not a colour"),
        (("--background", "transparent", "-o", "a.jpg"), "transparent"),
        (("--time", "0:1", "-o", "-"), "stdout"),
        (("--viewpoint", "1", "--view", "top"), "--viewpoint"),
        (("-o", "fade.wrl/a.png"), "cannot write"),
    ],
)
def test_a_wrong_call_writes_nothing(folder, arguments, words):
    ran = vrml("render", "fade.wrl", *arguments)
    assert (ran.exit_code, words in ran.stderr, files(folder)) == (2, True, ["fade.wrl"])


def test_an_interrupted_animation_leaves_no_file(folder, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("vrmltool.tools.render.pictures.Renderer.draw", interrupt)
    assert vrml("render", "fade.wrl", *FOUR_FRAMES, "-o", "a.gif").exit_code == 130
    assert files(folder) == ["fade.wrl"]


@pytest.mark.parametrize("names", ["éü", "дя", "世界"])
def test_labels_tell_letters_beyond_ascii_apart(folder, names):
    for name in names:
        write_world(folder / "w" / f"{name}.wrl", wall())
    vrml("render", "w", "--sheet", "--size", "60x10")
    labels = pixels("w.png")[14:]
    assert (labels[:, 4:64] != labels[:, 68:128]).any()


def test_a_pipe_takes_an_animation_and_gets_no_numbered_neighbours(folder):
    os.mkfifo("pipe")
    assert vrml("render", "fade.wrl", *FOUR_FRAMES, "-o", "pipe").exit_code == 2
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        assert vrml("render", "fade.wrl", *FOUR_FRAMES, "-o", "pipe", "--format", "webp").exit_code == 0
        assert Image.open(io.BytesIO(pipe.read())).n_frames == 4
    assert files(folder) == ["fade.wrl"]
