from math import cos, pi, sin, sqrt

import numpy as np
import pytest
from pytest import approx

from tests.runtime.simulation.support import Run
from vrmltool.common.maths import rotation_matrix


def output(kind, keys, values, fraction):
    run = Run(f"DEF I {kind}Interpolator {{ key [ {keys} ] keyValue [ {values} ] }}")
    run.send("I", "set_fraction", fraction)
    return run.value("I.value_changed")


@pytest.mark.parametrize(
    ("fraction", "expected"), [(-9, 10), (-1, 10), (0, 15), (0.999, 19.995), (1, 50), (2, 60), (3, 70), (9, 70)]
)
def test_keys_may_repeat_and_lie_outside_0_to_1(fraction, expected):
    assert output("Scalar", "-1 1 1 1 3", "10 20 30 50 70", fraction) == approx(expected)


def test_position_and_coordinates_go_in_straight_lines():
    assert output("Position", "0 1", "0 0 0, 4 8 -4", 0.25) == (1, 2, -1)
    assert output("Coordinate", "0 1", "0 0 0, 1 1 1,  4 0 0, 1 5 1", 0.25).tolist() == [[1, 0, 0], [1, 2, 1]]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("1 0 0, 0 1 0", (1, 1, 0)),  # through yellow, not brown
        ("1 0 0, 0 0 1", (1, 0, 1)),  # the short way round
        ("1 1 1, 0 0 1", (0.5, 0.5, 1)),  # white has no hue
        ("0 1 0, 0 0 0", (0.25, 0.5, 0.25)),
    ],
)
def test_colours_blend_in_hsv(values, expected):
    assert output("Color", "0 1", values, 0.5) == approx(expected)


@pytest.mark.parametrize(
    ("values", "fraction", "expected"),
    [
        ("0 1 0 0, 0 1 0 3", 0.25, (0, 1, 0, 0.75)),
        ("0 1 0 0, 0 1 0 5", 0.5, (0, 1, 0, (5 + 2 * pi) / 2)),  # the standard's example
        ("0 0 1 0, 0 2 0 5", 0.5, (0, 1, 0, (5 + 2 * pi) / 2)),
        ("0 1 0 1, 0 -1 0 1", 0.5, (0, 0, 1, 0)),
        ("1 0 0 3.14159265, 0 1 0 3.14159265", 0.25, (cos(pi / 8), sin(pi / 8), 0, pi)),
        ("0 0 0 0, 1 0 0 1", 0.5, (1, 0, 0, 0.5)),
    ],
)
def test_orientations_take_the_shortest_arc(values, fraction, expected):
    found = output("Orientation", "0 1", values, fraction)
    assert rotation_matrix(found) == approx(rotation_matrix(expected), abs=1e-7)
    assert np.linalg.norm(found[:3]) == approx(1)


def test_normals_move_evenly_on_the_sphere():
    found = output("Normal", "0 1", "1 0 0, 0 0 1, 1 0 0,  0 1 0, 0 0 1, -1 0 0", 1 / 3)
    assert found[:2] == approx(np.array([[sqrt(3) / 2, 0.5, 0], [0, 0, 1]]))
    assert (found[2, 0], np.linalg.norm(found[2])) == approx((0.5, 1))


def test_before_any_input_the_output_is_the_first_value():
    run = Run("DEF I PositionInterpolator { key [ 0 1 ] keyValue [ 1 2 3, 4 5 6 ] } DEF E PositionInterpolator { }")
    assert (run.value("I.value_changed"), run.value("E.value_changed")) == ((1, 2, 3), (0, 0, 0))


def test_keys_and_values_that_do_not_match():
    assert output("Scalar", "0 0.5 1", "0 4", 0.9) == 4
    assert output("Scalar", "0 1", "0 4 9", 1) == 4
    assert output("Scalar", "", "1", 0.5) == 0
    assert output("Scalar", "1 0 1 0", "1 2 3 4", 0.5) == approx(2.5, abs=1.5)
    assert output("Coordinate", "0 1", "0 0 0, 2 0 0, 7 7 7", 0.5).tolist() == [[1, 0, 0]]
    assert len(output("Normal", "0 0.5 1", "0 0 1", 0.5)) == 0
