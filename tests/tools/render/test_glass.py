"""Transparent shapes, whose colours are compared with the arithmetic of blending."""

import numpy as np
import pytest

from tests.tools.render.scenes import SIDE, assert_colour, draw, glowing, wall
from vrmltool.tools.render.opengl.peeling import MOST_LAYERS

RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def glass(colour, alpha=0.5):
    return glowing(" ".join(map(str, colour)), 1 - alpha)


def blended(*layers, behind=(0, 0, 0)):
    """The colour of layers that are listed from the front, each as a colour and an alpha."""
    result = np.array(behind, float)
    for colour, alpha in reversed(layers):
        result = alpha * np.array(colour) + (1 - alpha) * result
    return result


def turned(angle, text, axis="0 1 0"):
    return f"Transform {{ rotation {axis} {angle} children [ {text} ] }}"


def shape(appearance, geometry):
    return f"Shape {{ appearance Appearance {{ {appearance} }} geometry {geometry} }}"


CROSSING = turned(0.6, wall(glass(RED))) + turned(-0.6, wall(glass(BLUE)))  # The red pane is in front on the left.
SPECK = f"Transform {{ translation 3 3 0 children {wall(half=0.1)} }}"  # Among many shapes, equal ones get one bias.
RED_ON_BLUE, BLUE_ON_RED = blended((RED, 0.5), (BLUE, 0.5)), blended((BLUE, 0.5), (RED, 0.5))


def test_crossing_panes_change_places_where_they_cross():
    picture = draw(CROSSING)[16:48]
    assert_colour(picture[:, 12:32], RED_ON_BLUE)
    assert_colour(picture[:, 33:52], BLUE_ON_RED)
    # They cross in the middle of a pixel, so half of its samples have each order.
    assert_colour(picture[:, 32], (RED_ON_BLUE + BLUE_ON_RED) / 2)


def test_the_faces_of_one_shape_may_cross():
    faces = """IndexedFaceSet { solid FALSE colorPerVertex FALSE color Color { color [1 0 0, 0 0 1] }
        coord Coordinate { point [-4 -4 2, 4 -4 -2, 4 4 -2, -4 4 2, -4 -4 -2, 4 -4 2, 4 4 2, -4 4 -2] }
        coordIndex [0 1 2 3 -1 4 5 6 7] }"""
    light = "NavigationInfo { headlight FALSE } DirectionalLight { intensity 0 ambientIntensity 1 }"
    picture = draw(light + shape("material Material { ambientIntensity 1 transparency 0.5 }", faces))
    assert_colour(picture[32, 20], RED_ON_BLUE)
    assert_colour(picture[32, 44], BLUE_ON_RED)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_nested_boxes_with_one_centre_blend_from_the_inside(order):
    boxes = [shape(glass(colour), f"Box {{ size {n} {n} {n} }}") for colour, n in ((RED, 5), (GREEN, 4), (BLUE, 3))]
    picture = draw(turned(0.7, "".join(boxes[index] for index in order), "1 1 0"))
    # The patch includes edges between faces, where a sample that is blended twice or never would show as a crease.
    assert_colour(picture[24:41, 24:41], blended((RED, 0.5), (GREEN, 0.5), (BLUE, 0.5)))


@pytest.mark.parametrize("others", [0, 40])
@pytest.mark.parametrize("angle", [0, 0.5, 1.1])
def test_coplanar_panes_are_each_blended_once_and_the_later_is_in_front(angle, others):
    panes = [turned(0.4 * n, wall(glass(colour)), "0 0 1") for n, colour in enumerate((BLUE, GREEN, RED))]
    picture = draw(turned(angle, "".join(panes), "1 0.4 0") + SPECK * others)
    assert_colour(picture[26:39, 26:39], blended((RED, 0.5), (GREEN, 0.5), (BLUE, 0.5)))


def test_a_film_lies_on_its_slab_all_over():
    slab = f"Transform {{ translation 0 0 -0.5 children {shape(glass(RED, 0.9), 'Box { size 12 12 1 }')} }}"
    picture = draw(turned(0.9, wall(glass(BLUE, 0.85), half=6, z=0.002) + slab, "1 0.3 0"))
    assert_colour(picture[24:44, 16:48], blended((BLUE, 0.85), (RED, 0.9)))


def test_small_panes_near_two_corners_keep_their_layers_in_a_wide_picture():
    small = turned(0.3, wall(glass(RED), half=0.4)) + turned(-0.3, wall(glass(BLUE), half=0.4))
    placed = "".join(f"Transform {{ translation {at} 0 children [ {small} ] }}" for at in ("-5 3", "4 -2"))
    alone = draw(placed, size=(200, 100))
    assert alone.any()
    assert_colour(draw(wall(glass(GREEN), half=20, z=1) + placed, size=(200, 100)), (alone / 255 + GREEN) / 2)


def test_an_opaque_wall_hides_the_glass_behind_it():
    picture = draw(CROSSING + wall(glowing("0 1 0")))
    assert_colour(picture[32, 20], blended((RED, 0.5), behind=GREEN))
    assert_colour(picture[32, 44], blended((BLUE, 0.5), behind=GREEN))


def test_layers_past_the_bound_are_still_blended():
    layers = [((RED, GREEN, BLUE)[n % 3], 0.02) for n in range(MOST_LAYERS)] + [(RED, 0.5), (BLUE, 0.5)]
    panes = [wall(glass(*layer), z=-0.01 * n) for n, layer in enumerate(layers)]
    assert_colour(draw("".join(panes), size=(16, 16)), blended(*layers))


def test_texels_are_holes_glass_or_opaque():
    texels = " ".join(texel for texel in ("0xff000000", "0xff000080", "0xff0000ff") for _ in range(8))
    textured = wall(f"texture PixelTexture {{ image 24 1 4 {texels} }}")
    picture = draw(wall(glass(GREEN), z=1) + textured + wall(glass(BLUE), z=-1))
    for column, alpha in ((8, 0), (32, 0.5), (56, 1)):
        assert_colour(picture[32, column], blended((GREEN, 0.5), (RED, alpha), (BLUE, 0.5)))


def test_a_transparent_line_passes_through_a_pane():
    line = "IndexedLineSet { coord Coordinate { point [-3 0 2, 3 0 -2] } coordIndex [0 1] }"
    picture = draw(shape(glass(RED), line) + wall(glass(BLUE)))
    assert_colour(picture[32, 20], RED_ON_BLUE)
    assert_colour(picture[32, 44], BLUE_ON_RED)


def test_each_layer_is_fogged_by_its_own_distance():
    picture = draw("Fog { color 1 1 1 visibilityRange 20 }" + wall(glass(RED), z=5) + wall(glass(BLUE), z=-5))
    assert_colour(picture[32, 32], blended(((1, 0.25, 0.25), 0.5), ((0.75, 0.75, 1), 0.5)))


def test_layers_add_up_to_the_alpha_of_a_transparent_background():
    assert_colour(draw(CROSSING, background="transparent")[SIDE // 2, 20], (*RED_ON_BLUE / 0.75, 0.75))
