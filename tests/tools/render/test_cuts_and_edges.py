"""The pictures of --cut and --edges. The camera is orthographic, with ten pixels to a unit."""

import numpy as np
import pytest

import vrmltool
from tests.support import vrml
from tests.tools.render.scenes import assert_colour, draw, glowing, wall
from vrmltool.model.snapshot.cuts import parse_cut
from vrmltool.model.snapshot.options import LookOptions

GREEN, DARK_LINE, PALE_LINE = (0, 1, 0), (0.08,) * 3, (0.92,) * 3
ZOOM = 10 * np.tan(0.785398 / 2) / 4  # At a distance of 10, the picture then reaches 4 units from its middle.


def picture(text, *cuts, edges=False, background="white", side=80):
    look = LookOptions(ortho=True, zoom=ZOOM, cuts=tuple(map(parse_cut, cuts)), edges=edges)
    return draw(text, background, size=(side, side), look=look)


def shape(geometry, appearance=None):
    return f"Shape {{ appearance Appearance {{ {appearance or glowing('0 1 0')} }} geometry {geometry} }}"


def faces(points, index, fields=""):
    return shape(f"IndexedFaceSet {{ coord Coordinate {{ point [{points}] }} coordIndex [{index}] {fields} }}")


def lines_in(row):
    """The pixels of a row that a dark line covers for the most part. Faces and background are full green."""
    return np.flatnonzero(row[:, 1] < 128).tolist()


def test_a_cap_is_lit_as_a_flat_face_of_the_part():
    ball = shape("Sphere { radius 3 }", "material Material { diffuseColor 0.8 0.4 0 }")
    pixels = draw(ball, look=LookOptions(cuts=(parse_cut("z>0"),)))
    for x in (32, 42, 52):
        assert_colour(pixels[32, x], (0.8, 0.4, 0))


@pytest.mark.parametrize(
    ("image", "expected"), [("2 1 3 0xff0000 0x0000ff", (0.5, 0, 0.5)), ("2 1 1 0xff 0x00", (0, 0.4, 0))]
)
def test_the_cap_of_a_textured_solid_has_the_mean_colour_of_its_surface(image, expected):
    appearance = f"material Material {{ diffuseColor 0 0.8 0 }} texture PixelTexture {{ image {image} }}"
    pixels = draw(shape("Box { size 4 4 4 }", appearance), look=LookOptions(cuts=(parse_cut("z>0"),)))
    assert_colour(pixels[32, 32], expected)


def test_a_housing_shows_its_contents_and_its_lit_inner_side():
    housing = shape("Box { size 6 6 6 }", "material Material { diffuseColor 0.8 0 0 }")
    pixels = draw(housing + shape("Sphere { radius 0.5 }"), look=LookOptions(cuts=(parse_cut("z>1"),)))
    assert_colour(pixels[32, 32], GREEN)
    assert_colour(pixels[32, 44], (0.8, 0, 0))


def test_a_cap_stands_out_from_the_faces_beside_it():
    box = shape("Box {}", "material Material { diffuseColor 0.8 0 0 }")
    pixels = draw(box, camera="auto", look=LookOptions(cuts=(parse_cut("x>0.9"),)))
    assert abs(pixels[38, 22, 0] - pixels[38, 42, 0]) > 20


def test_a_texture_stays_in_place_on_what_is_left():
    sheet = wall("texture PixelTexture { image 2 2 3 0xff0000 0x00ff00 0x0000ff 0xffff00 }", half=3)
    whole, cut = picture(sheet), picture(sheet, "x>1")
    assert np.abs(whole[:, :49] - cut[:, :49]).max() <= 1
    assert (cut[:, 50:] == 255).all()


def test_what_is_left_is_framed_in_the_coordinates_of_the_file(tmp_path):
    path = tmp_path / "bar.wrl"
    path.write_text("#VRML V2.0 utf8\n" + shape("Box { size 2 2 200 }"))
    image = vrmltool.render(path, cut="z>-98", up="z", view="front", ortho=True, size=(110, 110))
    assert image.getbbox() == (5, 5, 105, 105)  # A cube is left, and the margin is a tenth.


@pytest.mark.parametrize(
    "square",
    [
        wall(glowing("0 1 0"), half=2),
        faces("-2 -2 0, 2 -2 0, 2 2 0", "0 1 2") + faces("-2 -2 0, 2 2 0, -2 2 0", "0 1 2"),
        faces("-2 -2 0, 0 -2 0, 0 2 0, -2 2 0", "0 1 2 3")
        + faces("0 -2 0, 2 -2 0, 2 1 0, 0 1 0, 2 2 0, 0 2 0", "0 1 2 3 -1 3 2 4 5"),
        faces("-2 -2 0, 2 -2 0, 2 2 0", "0 1 2") + faces("-2 -2 0, 1.99999 2 0, -2 2 0", "0 1 2"),
        faces("-2 -2 0, 2 -2 0, 2 2 0, -2 2 0", "0 1 2 3 -1 0 3 2 1"),
        faces("-2 -2 0, 2 -2 0, 2 2 0, -2 2 0", "0 1 2 -1 0 3 2", "solid FALSE"),
        shape("Box { size 4 4 4 }") + shape("Box { size 1 1 1 }"),
        shape("Cylinder { radius 2 height 4 }"),
    ],
    ids=["diagonal", "two shapes", "T-junction", "rounded", "both sides", "mixed winding", "hidden box", "cylinder"],
)
def test_only_the_outline_of_a_square_is_drawn(square):
    pixels = picture(square, edges=True)
    assert lines_in(pixels[37]) == lines_in(pixels[:, 37]) == [19, 20, 59, 60]
    assert (pixels[22:58, 22:58] == (0, 255, 0)).all()
    assert_colour(pixels[37, 19], DARK_LINE)


@pytest.mark.parametrize(("height", "crease"), [(0.4, []), (0.8, [39, 40])])  # The roof bends by 23 or 44 degrees.
def test_a_bend_is_a_crease_if_it_is_sharp(height, crease):
    low, high = -height / 2, height / 2
    points = f"-2 -2 {low}, 0 -2 {high}, 0 2 {high}, -2 2 {low}, 2 -2 {low}, 2 2 {low}"
    assert lines_in(picture(faces(points, "0 1 2 3 -1 1 4 5 2"), edges=True)[40]) == [19, 20, *crease, 59, 60]
    smooth = faces(points, "0 1 2 3 -1 1 4 5 2", "creaseAngle 1")
    assert lines_in(picture(smooth, edges=True)[40]) == [19, 20, 59, 60]


def test_a_cut_has_an_edge():
    assert lines_in(picture(wall(glowing("0 1 0"), half=2), "x>1", edges=True)[40]) == [19, 20, 49, 50]


def test_a_face_that_is_culled_has_no_edges():
    assert (picture(faces("-2 -2 0, 2 -2 0, 2 2 0", "2 1 0"), edges=True) == 255).all()


def test_edges_are_pale_on_a_dark_background():
    assert_colour(picture(wall(glowing("0 0 1"), half=2), edges=True, background="black")[40, 19], PALE_LINE)


def test_an_edge_behind_glass_is_tinted():
    pixels = picture(shape("Box { size 6 6 6 }", glowing("1 0 0", 0.5)) + shape("Box { size 4 4 4 }"), edges=True)
    assert_colour(pixels[40, 19], (0.54, 0.04, 0.04))
    assert_colour(pixels[40, 9], DARK_LINE)


def test_edges_are_wider_in_a_large_picture():
    row = picture(wall(glowing("0 1 0"), half=2), edges=True, side=2160)[1000]
    assert lines_in(row[:1000]) == [538, 539, 540, 541]


def test_a_cut_that_leaves_nothing_says_where_the_geometry_is(tmp_path):
    path = tmp_path / "box.wrl"
    path.write_text("#VRML V2.0 utf8\n" + shape("Box { size 2 4 6 }"))
    result = vrml("render", path, "--cut", "z>-5", "--edges", "-o", tmp_path / "a.png")
    assert "--cut takes away all of the geometry" in result.stderr
    assert "x from -1 to 1, y from -2 to 2, z from -3 to 3" in result.stderr
