"""Each kind of context, with Mesa held to what other drivers offer. A context lasts, so each gets a process."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import vrmltool
from tests.support import vrml, write_world
from tests.tools.render.scenes import assert_colour, draw, glowing, wall
from vrmltool.tools.render.opengl.programs import probe_sources, resolve_sources, shape_sources
from vrmltool.tools.render.plan.states import Peel, ShaderVariant

# It uses every stage: a sky, fog, a texture with a hole, glass, lights, lines, points, and a sign flat on a far wall.
WORLD = f"""Viewpoint {{ position 0 1 10 }} Background {{ skyColor [0 0 1, 1 1 1] skyAngle 1.6 }}
    Fog {{ visibilityRange 90000 }} SpotLight {{ location 0 3 5 direction 0 -1 -2 }}
    Transform {{ translation 0 0 -5000 rotation 0 1 0 0.4
        children [{wall(glowing("0 1 0"), half=500)} {wall(glowing("1 0 0"), half=1500)}] }}
    Transform {{ translation 0 -1 0 children Shape {{ geometry Box {{ size 30 0.1 30 }}
        appearance Appearance {{ texture PixelTexture {{ image 2 1 4 0xff8000ff 0 }} }} }} }}
    Transform {{ translation -2 -0.5 0 children Shape {{ geometry Sphere {{ }}
        appearance Appearance {{ material Material {{ specularColor 1 1 1 transparency 0.3 }} }} }} }}
    Shape {{ geometry IndexedLineSet {{ coordIndex [1 0 2]
        coord DEF C Coordinate {{ point [3 0 0, 1 0.5 40, 2 3 -9] }} }} }}
    Shape {{ geometry PointSet {{ coord USE C }} }}"""
SIZE = (120, 90)
# It draws on the main thread and then on another, and prints the driver.
PROGRAM = f"""
import threading, vrmltool
from vrmltool.tools.render.opengl import context
for name in ("main", "other"):
    thread = threading.Thread(target=lambda: vrmltool.render("world.wrl", size={SIZE}).save(name + ".png"))
    thread.run() if name == "main" else (thread.start(), thread.join())
print(context.description())
"""
NO_EGL = {"__EGL_VENDOR_LIBRARY_FILENAMES": "none.json"}
NO_CLIP_CONTROL = {"MESA_EXTENSION_OVERRIDE": "-GL_ARB_clip_control"}
NO_SAMPLE_MASK = {"MESA_EXTENSION_OVERRIDE": "-GL_ARB_sample_shading"}
XVFB = ("xvfb-run", "-a")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these are settings of Mesa on Linux")


def held_to(version):
    """Mesa's settings for a driver with that version and no deprecated feature, such as wide lines."""
    return {"MESA_GL_VERSION_OVERRIDE": f"{version}FC", "MESA_GLSL_VERSION_OVERRIDE": version.replace(".", "") + "0"}


def run(folder, arguments, settings, wrapper=()):
    if wrapper and not shutil.which(wrapper[0]):
        pytest.skip("it needs Xvfb")
    write_world(folder / "world.wrl", WORLD)
    inherited = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "PYOPENGL_PLATFORM")}
    command = [*wrapper, sys.executable, *arguments]
    return subprocess.run(
        command, cwd=folder, env=inherited | settings, capture_output=True, text=True, check=False, timeout=120
    )


@pytest.mark.parametrize(
    ("settings", "wrapper", "words", "most_differing"),
    [
        (held_to("3.3") | {"PYTHONOPTIMIZE": "1"}, (), ("3.3 (Core", "EGL"), 0),
        (held_to("4.1"), (), ("4.1 (Core", "EGL"), 0),
        (held_to("3.3") | NO_EGL, XVFB, ("3.3 (Core", "a hidden window"), 0),
        (held_to("4.1") | {"PYOPENGL_PLATFORM": "glx"}, XVFB, ("4.1 (Core", "a hidden window"), 0),
        # This is as near to macOS as Mesa comes. Rounding may decide a sample otherwise where two shapes cross.
        (held_to("4.1") | NO_EGL | NO_CLIP_CONTROL, XVFB, ("4.1 (Core", "a hidden window"), 0.001),
        (held_to("3.3") | NO_SAMPLE_MASK, (), ("3.3 (Core", "EGL"), 0),
        (held_to("3.3") | NO_CLIP_CONTROL, (), ("3.3 (Core", "EGL"), 0.02),
    ],
)
def test_every_context_gives_the_same_picture(tmp_path, settings, wrapper, words, most_differing):
    ran = run(tmp_path, ["-c", PROGRAM], settings, wrapper)
    assert all(word in ran.stdout for word in words), ran.stdout + ran.stderr
    usual = np.asarray(vrmltool.render(tmp_path / "world.wrl", size=SIZE), int)
    for name in ("main.png", "other.png"):
        picture = np.asarray(Image.open(tmp_path / name), int)
        assert (np.abs(picture - usual).max(axis=2) > 2).mean() <= most_differing
        assert (picture[38:44, 54:66].argmax(axis=2) == 1).all()  # The green sign is not lost in its red wall.


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="it needs glslang-tools")
def test_the_shaders_are_valid_for_khronos_reference_compiler(tmp_path):
    """Mesa accepts things that the GLSL of a version forbids, and that other drivers refuse."""
    plain = ShaderVariant(False, False, 0, 0, 0, False, False, False, faces=False, lines=False)
    full = ShaderVariant(True, True, 3, 0b111001, 0, True, True, True, faces=True, lines=False)
    variants = plain, plain._replace(lines=True, fogged=True), full, full._replace(light_capacity=500, loop_kind=3)
    variants += plain._replace(peel=Peel.DEPTH), full._replace(peel=Peel.COLOUR)
    drivers = (330, True, False, True), (330, False, True, False), (400, False, True, True)
    programs = [shape_sources(variant, *driver) for variant in variants for driver in drivers]
    programs += resolve_sources(4, sky=True, layers=True), resolve_sources(4, sky=False, layers=False), probe_sources()
    for sources in programs:
        for stage, text in sources.items():
            (tmp_path / f"a.{stage}").write_text(text)
        command = ["glslangValidator", "-l", *(f"a.{stage}" for stage in sources)]
        ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert ran.returncode == 0, ran.stdout


def test_a_line_from_behind_the_viewer_keeps_its_place_and_width():
    line = "Shape { geometry IndexedLineSet { coord Coordinate { point [0 -1 0, 0 -1 50] } coordIndex [0 1] } }"
    picture = draw(line, size=(64, 64))
    assert not picture[:39].any()  # Its far end is 32 * 0.1 / tan(pi / 8) = 7.7 pixels below the middle.
    assert_colour(picture[41:, 31:33], (1, 1, 1))
    assert not (picture[:, :31].any() or picture[:, 33:].any())


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (NO_EGL, ("EGL's default display", "there is no display", "libegl1")),
        (held_to("3.1"), ("OpenGL 3.3", "EGL device 0")),
        ({"PYOPENGL_PLATFORM": "glx"}, ("PYOPENGL_PLATFORM=glx",)),
    ],
)
def test_a_failure_names_what_was_tried_and_what_to_install(tmp_path, settings, words):
    ran = run(tmp_path, ["-m", "vrmltool", "render", "world.wrl"], settings)
    assert (ran.returncode, "Traceback" in ran.stderr) == (2, False)
    assert all(word in ran.stderr for word in words), ran.stderr


def test_a_forked_child_is_told_the_cure_instead_of_hanging(tmp_path):
    program = """
import multiprocessing, vrmltool
vrmltool.render("world.wrl")
for method in ("spawn", "fork"):
    with multiprocessing.get_context(method).Pool(1) as pool:
        try:
            print(pool.apply(vrmltool.render, ["world.wrl"]).size)
        except vrmltool.CallError as error:
            print(error)
"""
    spawned, *forked = run(tmp_path, ["-c", program], {}).stdout.splitlines()
    assert (spawned, 'get_context("spawn")' in forked[-1]) == ("(640, 480)", True)


@pytest.mark.parametrize("options", [("--version", "--verbose"), ("--verbose", "--version")])
def test_the_verbose_version_names_the_driver(options):
    plain, verbose = vrml("--version").output, vrml(*options).output
    assert (verbose.startswith(plain), "OpenGL" in plain) == (True, False)
    assert verbose.splitlines()[-1].startswith("OpenGL ") and ", through " in verbose
