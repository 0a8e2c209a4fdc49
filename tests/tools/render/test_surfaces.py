"""Tables 4.5 and 4.6, texture mapping, lines and points, and transparency."""

import numpy as np
import pytest

from tests.tools.render.scenes import assert_colour, draw, glowing, point_at, wall

BEHIND = np.array((0.0, 0.2, 1.0))
DIFFUSE, PAINT, TEXEL = np.array(((0.9, 0.5, 0.1), (0.2, 1.0, 0.6), (0.8, 0.4, 0.6)))
TEXTURES = {0: "", 1: "1 1 1 0xCC", 2: "1 1 2 0xCC66", 3: "1 1 3 0xCC6699", 4: "1 1 4 0xCC669966"}
QUARTERS = "2 2 3 0xFF0000 0x00FF00 0x0000FF 0xFFFFFF"
RED, GREEN, BLUE, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)


@pytest.mark.parametrize("lit", [False, True])
@pytest.mark.parametrize("painted", [False, True])
@pytest.mark.parametrize("components", TEXTURES)
def test_the_tables_of_colour_and_alpha(lit, painted, components):
    material = "material Material { diffuseColor 0.9 0.5 0.1 transparency 0.25 }" * lit
    texture = f" texture PixelTexture {{ image {TEXTURES[components]} }}" * bool(components)
    fields = "colorPerVertex FALSE color Color { color 0.2 1 0.6 }" * painted
    base = PAINT if painted else DIFFUSE if lit else np.ones(3)
    colour = TEXEL if components >= 3 else base * 0.8 if components else base
    alpha = 0.4 if components in (2, 4) else 0.75 if lit else 1
    picture = draw("Background { skyColor 0 0.2 1 }" + wall(material + texture, fields))
    assert_colour(picture[20, 40], colour * alpha + BEHIND * (1 - alpha))


def test_colours_are_interpolated_between_vertices():
    picture = draw(wall(fields="color Color { color [0 0 0, 1 0 0, 1 1 0, 0 1 0] }"))
    assert_colour(picture[20, 50], np.add(point_at(50, 20), (5, 5, 0)) / 10)


def at_texture(appearance, s, t):
    """The pixel where a wall's default texture coordinates are s and t, to within a thousandth."""
    return draw(f"Viewpoint {{ position {10 * s - 5} {10 * t - 5} 1 }}" + wall(appearance))[32, 32]


@pytest.mark.parametrize(
    ("s", "t", "colour"), [(0.25, 0.25, RED), (0.75, 0.25, GREEN), (0.25, 0.75, BLUE), (0.5, 0.25, (0.5, 0.5, 0))]
)
def test_an_image_starts_at_the_bottom_left(s, t, colour):
    assert_colour(at_texture(f"texture PixelTexture {{ image {QUARTERS} }}", s, t), colour)


@pytest.mark.parametrize(
    ("texture", "transform", "colour"),
    [
        ("", "translation 0.5 0", GREEN),
        ("", "scale 1 3", BLUE),
        ("", "rotation 1.570796", GREEN),  # to (-0.25, 0.25)
        ("", "translation 1 1", RED),
        ("repeatS FALSE", "translation 1 1", GREEN),
        ("repeatT FALSE", "translation 1 1", BLUE),
        ("repeatS FALSE repeatT FALSE", "translation 1 1", WHITE),
    ],
)
def test_texture_transform_and_repeat(texture, transform, colour):
    appearance = (
        f"texture PixelTexture {{ image {QUARTERS} {texture} }} textureTransform TextureTransform {{ {transform} }}"
    )
    assert_colour(at_texture(appearance, 0.25, 0.25), colour)


def test_a_distant_pattern_blends_to_its_mean():
    appearance = "texture PixelTexture { image 2 2 1 0 255 255 0 } textureTransform TextureTransform { scale 307 307 }"
    assert_colour(draw(wall(appearance)), 0.5)


@pytest.mark.parametrize(
    ("appearance", "colours", "colour"),
    [
        ("", "", WHITE),
        ("material Material { diffuseColor 1 0 0 emissiveColor 0 0.6 1 }", "", (0, 0.6, 1)),
        (
            glowing("0 0 1") + " texture PixelTexture { image 1 1 3 0xFF }",
            "color Color { color [1 0.4 0, 1 0.4 0] }",
            (1, 0.4, 0),
        ),
    ],
)
@pytest.mark.parametrize("size", [(64, 64), (65, 65)])
@pytest.mark.parametrize("geometry", ["IndexedLineSet { coordIndex [0 1]", "PointSet {"])
def test_lines_and_points_are_unlit_and_keep_their_colour(appearance, colours, colour, size, geometry):
    geometry += f" coord Coordinate {{ point [0 0 0, 2 0 0] }} {colours} }}"
    picture = draw(f"Shape {{ appearance Appearance {{ {appearance} }} geometry {geometry} }}", size=size)
    assert_colour(picture.max(axis=(0, 1)), colour)


def test_a_line_on_a_face_shows_whichever_comes_first():
    line = "Shape { geometry IndexedLineSet { coord Coordinate { point [-3 0 0, 3 0 0] } coordIndex [0 1] } }"
    assert_colour(draw(line + wall(glowing("1 0 0")))[32, 20:44], WHITE)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_transparent_shapes_blend_from_the_back(order):
    panes = [wall(glowing("1 0 0", 0.5), z=2), wall(glowing("0 1 0", 0.5), z=1), wall(glowing("0 0 1"))]
    assert_colour(draw("".join(panes[index] for index in order))[20, 40], (0.5, 0.25, 0.25))


@pytest.mark.parametrize("faces", ["0 1 2 -1 3 4 5", "3 4 5 -1 0 1 2"])
def test_so_do_the_faces_of_one_shape(faces):
    picture = draw(f"""Shape {{
        appearance Appearance {{ material Material {{ transparency 0.5 }} }}
        geometry IndexedFaceSet {{ coordIndex [{faces}]
            coord Coordinate {{ point [-3 -3 1, 3 -3 1, 0 3 1, -3 -3 0, 3 -3 0, 0 3 0] }}
            color Color {{ color [1 0 0, 1 0 0, 1 0 0, 0 1 0, 0 1 0, 0 1 0] }} }} }}""")
    assert_colour(picture[32, 32], (0.5, 0.25, 0))


def test_glass_within_glass():
    case = f"Shape {{ appearance Appearance {{ {glowing('1 0 0', 0.5)} }} geometry Box {{ size 6 6 6 }} }}"
    assert_colour(draw(case + wall(glowing("0 1 0", 0.5), half=1, z=1))[32, 32], (0.5, 0.25, 0))


def test_a_film_covers_the_whole_of_a_transparent_plate_that_is_seen_at_a_slant():
    plate = f"Shape {{ appearance Appearance {{ {glowing('1 0 0', 0.5)} }} geometry Box {{ size 8 8 0.4 }} }}"
    film = wall(glowing("0 1 0", 0.2), half=4, z=0.21)
    picture = draw(f"Transform {{ rotation 0 1 0 0.7 children [ {plate} {film} ] }}")
    for column in (20, 40):
        assert_colour(picture[32, column], (0.1, 0.8, 0))


def test_crossed_cut_outs_hide_each_other_only_where_they_are_opaque():
    def leaf(angle, colour):
        shape = wall(f"texture PixelTexture {{ image 1 4 4 {f'0x{colour}FF ' * 2} 0 0 repeatT FALSE }}", half=3)
        return f"Transform {{ rotation 0 1 0 {angle} children {shape} }}"

    picture = draw(leaf(0.5, "FF0000") + leaf(-0.5, "00FF00") + "Background { skyColor 0 0 1 }")
    assert_colour(picture[45, 22], RED)
    assert_colour(picture[45, 42], GREEN)
    assert_colour(picture[18, 22], BLUE)


def test_a_transparent_background_keeps_colours_and_gives_alpha():
    picture = draw("Background { skyColor 0 0 1 }" + wall(glowing("1 0.4 0", 0.4), half=2), "transparent")
    assert_colour(picture[32, 32], (1, 0.4, 0, 0.6))
    assert picture[0, 0, 3] == 0


def test_edges_are_smoothed():
    picture = draw(f"Transform {{ rotation 0 0 1 0.3 children {wall(half=2)} }}")
    assert len(np.unique(picture)) == 5  # from none to all of four samples
