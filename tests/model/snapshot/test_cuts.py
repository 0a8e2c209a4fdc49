"""What --cut leaves of a scene. Volumes, areas and bounds are compared with arithmetic."""

import numpy as np
import pytest

from tests.support import load
from vrmltool.common.diagnostics import CallError
from vrmltool.common.maths import transform_points
from vrmltool.common.part_options import PartOptions
from vrmltool.model.snapshot import BoundNodes, CameraRequest, ViewBuilder
from vrmltool.model.snapshot.cuts import parse_cut
from vrmltool.model.snapshot.options import LookOptions

BOX = "Shape { geometry Box {} }"
CORNERS = "-1 -1 -1, 1 -1 -1, 1 1 -1, -1 1 -1, -1 -1 1, 1 -1 1, 1 1 1, -1 1 1"
FACES = ("0 3 2 1", "4 5 6 7", "0 1 5 4", "2 3 7 6", "1 2 6 5", "0 4 7 3")
SHAPE_FOR_EACH_FACE = " ".join(
    f"Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [{CORNERS}] }} coordIndex [{face}] }} }}"
    for face in FACES
)


def left_of(text, *cuts, unit=None):
    request = CameraRequest(look=LookOptions(cuts=tuple(map(parse_cut, cuts))), parts=PartOptions(unit=unit))
    return ViewBuilder(load(text), request).view(BoundNodes()).draws


def volume(draws):
    """The volume by the divergence theorem, about a point that lies in no cap, so that every face counts."""
    total = 0
    for draw, mirrored in zip(draws, draws.mirrored, strict=True):
        corners = transform_points(draw.matrix, draw.mesh.points)[draw.mesh.indices] - (7, 11, 13)
        total += np.linalg.det(corners).sum() / (-6 if mirrored else 6)
    return total


@pytest.mark.parametrize(
    "cube",
    [BOX, SHAPE_FOR_EACH_FACE, f"Transform {{ scale -1 1 1 rotation 0 1 0 1.5707963 children {BOX} }}"],
    ids=["box", "faces", "mirrored"],
)
@pytest.mark.parametrize(
    ("cuts", "expected", "area"),
    [
        (["z>0.5"], 6, 20),
        (["X <= -.5"], 6, 20),
        (["x>0,z>0"], 6, 22),
        (["x>0,y<0,z>0"], 7, 24),
        (["x>0", "z>0"], 2, 10),
        (["y>-0.5,y<0.5"], 4, 24),
        (["x>0,y>0", "x<0,y<0"], 4, 20),
        (["x>0,y>0", "x>0,y<0"], 4, 16),
        (["z>1"], 8, 24),
        (["z>-1,x>0"], 4, 16),
    ],
    ids=str,
)
def test_a_solid_is_closed_again(cube, cuts, expected, area):
    draws = left_of(cube, *cuts)
    assert (volume(draws), draws.area) == pytest.approx((expected, area), abs=1e-4)


def test_a_cap_leaves_a_hole_open():
    ring = "3 0, 0 -3, -3 0, 0 3, 3 0"
    spine = "4 0 0, 0 0 -4, -4 0 0, 0 0 4, 4 0 0"
    torus = f"Shape {{ geometry Extrusion {{ crossSection [{ring}] spine [{spine}] beginCap FALSE endCap FALSE }} }}"
    whole, half = left_of(torus), left_of(torus, "y>0")
    assert volume(half) == pytest.approx(volume(whole) / 2)
    assert half[-1].mesh.area == pytest.approx(2 * 7**2 - 2 * 1**2)


def test_a_solid_that_rests_on_the_plane_goes_whole_and_a_sheet_in_it_stays():
    assert not left_of(BOX, "z>-1")
    assert left_of("Shape { geometry ElevationGrid { xDimension 2 zDimension 2 height [0 0 0 0] } }", "y>0").area == 1


def test_a_housing_stays_open_and_shows_its_back_faces():
    housing, ball = left_of(BOX + "Shape { geometry Sphere { radius 0.3 } }", "z>0.5")
    assert (housing.mesh.area, housing.mesh.solid, ball.mesh.solid) == (pytest.approx(16), False, True)


def test_a_label_on_a_face_makes_no_housing():
    points = "-.5 -.5 -1, .5 -.5 -1, 0 .5 -1"
    label = f"Shape {{ geometry IndexedFaceSet {{ coord Coordinate {{ point [{points}] }} coordIndex [0 1 2] }} }}"
    assert left_of(BOX + label, "z>0.5").area == pytest.approx(20.5)


def test_a_line_along_two_faces_makes_no_housing():
    line = "Shape { geometry IndexedLineSet { coord Coordinate { point [1 0 0, 1 1 0, 0 1 0] } coordIndex [0 1 2] } }"
    assert left_of(BOX + line, "z>0.5").area == pytest.approx(20)


def test_lines_are_shortened_with_their_colours_and_points_are_dropped():
    fields = "coord Coordinate { point [0 0 0, 4 0 0] } color Color { color [1 0 0, 0 0 1] }"
    text = f"Shape {{ geometry IndexedLineSet {{ {fields} coordIndex [0 1] }} }}"
    text += f"Shape {{ geometry PointSet {{ {fields} }} }}"
    line, points = (draw.mesh for draw in left_of(text, "x>1"))
    assert line.points[line.indices].tolist() == [[[0, 0, 0], [1, 0, 0]]]
    assert line.at_corners(line.colours).tolist() == [[[1, 0, 0], [0.75, 0, 0.25]]]
    assert points.points.tolist() == [[0, 0, 0]]


@pytest.mark.parametrize("cut", ["x<0", "y<0", "z<0", "x<0,z>0"])
def test_a_framing_camera_faces_the_cut(cut):
    request = CameraRequest(look=LookOptions(cuts=(parse_cut(cut),)))
    camera = ViewBuilder(load(SHAPE_FOR_EACH_FACE), request).camera(BoundNodes())
    assert all(half.sign * camera.position[half.axis] > 1 for half in parse_cut(cut).region(None))


def test_a_length_with_a_unit_is_converted_to_the_unit_of_the_file():
    assert left_of(BOX, "z>-1.27mm", unit=2.54).bounds[1] == pytest.approx((1, 1, -0.5))


@pytest.mark.parametrize(
    ("cut", "message"),
    [
        ("z", "put it in quotes"),
        ("x>0,z", "put it in quotes"),
        ("w>1", "is not a cut"),
        ("z>1e999", "is not a cut"),
        ("z>1,", "is not a cut"),
        ("z>1yd", "the units are"),
        ("z>1mm", "--unit must say"),
        ("z>1,z<0", "a --cut of its own"),
    ],
)
def test_a_wrong_cut_is_explained(cut, message):
    with pytest.raises(CallError, match=message):
        left_of(BOX, cut)


@pytest.mark.parametrize("viewpoint", ["", "Viewpoint { position 0 0 9 }"])
def test_a_cut_is_faced_even_if_the_world_has_a_view_of_its_own(viewpoint):
    look = LookOptions(cuts=(parse_cut("z<0"),))
    for mode, side in (("auto", -1), ("world", 1)):
        world = load(viewpoint + BOX)
        bound = BoundNodes(viewpoint=world.scene.roots[0] if viewpoint else None)
        assert np.sign(ViewBuilder(world, CameraRequest(mode=mode, look=look)).camera(bound).position[2]) == side


def test_a_cap_takes_the_material_of_a_shape_that_is_cut():
    """A pyramid's sides are cut, and its base, which is the larger shape, is not."""
    coord = "coord Coordinate { point [-4 -4 0, 4 -4 0, 4 4 0, -4 4 0, 0 0 1] }"
    sides = [(f"{corner} {(corner + 1) % 4} 4", "1 1 0") for corner in range(4)]
    text = "".join(
        f"Shape {{ appearance Appearance {{ material Material {{ diffuseColor {colour} }} }}"
        f" geometry IndexedFaceSet {{ {coord} coordIndex [{index}] }} }}"
        for index, colour in [("3 2 1 0", "0 0 0"), *sides]
    )
    draws = left_of(text, "z>0.5")
    [cap] = [draw for draw in draws if np.allclose(draw.mesh.points[:, 2], 0.5)]
    assert cap.look().colour == (1, 1, 0)
