"""Crossing, nested and stacked panes on a page have the colours that blending from back to front gives."""

import math

import numpy as np
import pytest

from tests.chromium import web_server
from tests.support import write_world
from tests.web.support import Visit, publish

pytestmark = pytest.mark.thorough

SIZE = (560, 420)
PIXELS_PER_UNIT = 50
DISTANCE = 20
SKY = (0.2, 0.2, 0.2)
RED, GREEN, BLUE, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)
ALPHA = 0.6


def words(numbers):
    return " ".join(map(str, np.ravel(numbers)))


def shape(colour, geometry, alpha=ALPHA, texture="NULL"):
    material = f"Material {{ diffuseColor 0 0 0 emissiveColor {words(colour)} transparency {1 - alpha} }}"
    return f"Shape {{ appearance Appearance {{ material {material} texture {texture} }} geometry {geometry} }}\n"


def pane(left=0, right=None, half=0.45):
    """A square with the given z at its left and right edges."""
    right = left if right is None else right
    points = [(-half, -half, left), (half, -half, right), (half, half, right), (-half, half, left)]
    return f"IndexedFaceSet {{ coord Coordinate {{ point [ {words(points)} ] }} coordIndex [ 0 1 2 3 ] }}"


def blended(*colours, behind=SKY):
    """The colours are in order from back to front."""
    for colour in colours:
        behind = np.multiply(colour, ALPHA) + np.multiply(behind, 1 - ALPHA)
    return behind


def crossing(texture="NULL"):
    return shape(RED, pane(0.2, -0.2), texture=texture) + shape(GREEN, pane(-0.2, 0.2))


TWELVE = [RED, GREEN, BLUE] * 4
HOLE = "PixelTexture { image 1 1 4 0 }"
SLANTED = f"Transform {{ rotation 0 0 1 .3 children {shape(WHITE, pane(0.02, half=0.25), alpha=1)} }}"

# Each case has its nodes, and its colours to the left and to the right of its middle.
CASES = {
    "crossing": (crossing(), blended(GREEN, RED), blended(RED, GREEN)),
    "crossing, with a texture": (
        crossing("PixelTexture { image 1 1 1 0xFF }"),
        blended(GREEN, RED),
        blended(RED, GREEN),
    ),
    "crossing, behind holes": (
        shape(WHITE, pane(0.3, -0.3), texture=HOLE) * 9 + crossing(),
        blended(GREEN, RED),
        blended(RED, GREEN),
    ),
    "crossing, behind invisible walls": (
        shape(WHITE, pane(0.3), alpha=0) * 9 + crossing(),
        blended(GREEN, RED),
        blended(RED, GREEN),
    ),
    "crossing an opaque pane": (
        crossing() + shape(BLUE, pane(), alpha=1),
        blended(RED, behind=BLUE),
        blended(GREEN, behind=BLUE),
    ),
    "nested": (
        shape(RED, "Sphere { radius .48 }")
        + f"Transform {{ translation 0 0 .05 children {shape(GREEN, pane(half=0.3))} }}",
        *[blended(GREEN, RED)] * 2,
    ),
    "film inside the top of a slab": (
        shape(RED, "Box { size .9 .9 .5 }") + shape(GREEN, pane(0.24)),
        *[blended(GREEN, RED)] * 2,
    ),
    "coinciding": (shape(RED, pane()) * 2, *[blended(RED, RED)] * 2),
    "more than eight": (
        "".join(shape(colour, pane(index / 50)) for index, colour in enumerate(TWELVE)),
        *[blended(*TWELVE)] * 2,
    ),
    "edge in front": (shape(RED, pane()) + shape(RED, pane(-0.1)) + SLANTED, None, None),
}


def middle_of(index):
    row, column = divmod(index, 4)
    return column - 1.5, 1 - row


def cell(picture, index):
    x, y = middle_of(index)
    left = round(SIZE[0] / 2 + (x - 0.5) * PIXELS_PER_UNIT)
    top = round(SIZE[1] / 2 - (y + 0.5) * PIXELS_PER_UNIT)
    return picture[top : top + PIXELS_PER_UNIT, left : left + PIXELS_PER_UNIT] / 255


@pytest.fixture(scope="module")
def picture(browser, tmp_path_factory):
    field_of_view = 2 * math.atan(SIZE[1] / PIXELS_PER_UNIT / 2 / DISTANCE)
    text = f"Viewpoint {{ position 0 0 {DISTANCE} fieldOfView {field_of_view} }} Background {{ skyColor {words(SKY)} }}"
    for index, (nodes, *_) in enumerate(CASES.values()):
        text += f"Transform {{ translation {words(middle_of(index))} 0 children [ {nodes} ] }}\n"
    folder = tmp_path_factory.mktemp("glass")
    write_world(folder / "world" / "glass.wrl", text)
    publish(folder / "world", folder / "site")
    with web_server(folder / "site") as server, Visit(browser, f"{server.url}/glass.wrl.html") as visit:
        visit.ready()
        visit._fit_stage(*SIZE)  # The layers have to follow a change of size.
        visit.ask("browser.nextFrame().then(() => browser.nextFrame())")
        yield visit.picture()
        assert visit.errors == []


@pytest.mark.parametrize("name", list(CASES)[:-1])
def test_panes_have_the_colours_of_blending_from_back_to_front(picture, name):
    _, left, right = CASES[name]
    pixels = cell(picture, list(CASES).index(name))
    assert np.abs(pixels[15:35, 15:21] - left).max() < 0.015
    assert np.abs(pixels[15:35, 29:35] - right).max() < 0.015


def test_an_edge_in_front_of_glass_is_smooth_and_has_no_fringe(picture):
    pixels = cell(picture, list(CASES).index("edge in front"))[6:44, 6:44].reshape(-1, 3)
    glass = blended(RED, RED)
    coverage = (pixels - glass) / (WHITE - glass)
    assert np.abs(coverage[:, 0] - coverage[:, 1]).max() < 0.1  # Each pixel is a mixture of the two colours.
    assert ((coverage[:, 1] > 0.2) & (coverage[:, 1] < 0.8)).sum() > 30
