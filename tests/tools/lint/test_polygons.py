import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vrmltool.common.maths import rotation_matrix
from vrmltool.tools.lint.rules import polygons
from vrmltool.tools.lint.rules.polygons import Fault, find_faults


def ring(count, radius=lambda angles: 1):
    angles = np.arange(count) / count * 2 * np.pi
    return np.c_[np.cos(angles), np.sin(angles)] * np.reshape(radius(angles), (-1, 1))


def in_space(corners):
    corners = np.array(corners, float)
    return np.pad(corners, ((0, 0), (0, 3 - corners.shape[1])))


def fault_of(points, index=None, convex=True):
    index = np.arange(len(points), dtype=np.int32) if index is None else np.array(index, np.int32)
    faults = find_faults([index], [points], [convex]).faults
    return Fault(faults[0]) if len(faults) else Fault.NONE


ELL = [(1, 1), (1, 2), (0, 2), (0, 0), (2, 0), (2, 1)]
FACES = {
    "triangle": ([(0, 0), (1, 0), (0, 1)], Fault.NONE),
    "sliver": ([(0, 0), (1, 0), (0.5, 1e-4)], Fault.NONE),
    "square with a corner twice": ([(0, 0), (1, 0), (1, 0), (1, 1), (0, 1)], Fault.NONE),
    "square with a point on a side": ([(0, 0), (1, 0), (2, 0), (2, 2), (0, 2)], Fault.NONE),
    "circle rounded to 3 decimals": (ring(720).round(3), Fault.NONE),
    "two corners": ([(0, 0), (1, 0)], Fault.DEGENERATE),
    "coincident": ([(0, 0), (1, 0), (1, 0)], Fault.DEGENERATE),
    "on a line": ([(0.1, 0.1), (0.2, 0.2), (0.3, 0.3)], Fault.DEGENERATE),
    "four on a line": ([(0, 0), (1, 0), (3, 0), (2, 0)], Fault.DEGENERATE),
    "four at a point": ([(1, 1)] * 4, Fault.DEGENERATE),
    "dart": ([(0, 0), (2, 1), (0, 2), (1, 1)], Fault.CONCAVE),
    "ell": (ELL, Fault.CONCAVE),
    "ell that ends on its first corner": ([*ELL, ELL[0]], Fault.CONCAVE),
    "finely drawn peanut": (ring(2000, lambda angles: 1 + 0.4 * np.cos(2 * angles)), Fault.CONCAVE),
    "bow tie": ([(0, 0), (1, 1), (1, 0), (0, 1)], Fault.CROSSED),
    "pentagram": (ring(5)[[0, 2, 4, 1, 3]], Fault.CROSSED),
    "saddle": ([(0, 0, 0), (1, 0, 0), (1, 1, 0.2), (0, 1, 0)], Fault.NON_PLANAR),
}


@pytest.mark.parametrize(("corners", "expected"), FACES.values(), ids=FACES)
@settings(max_examples=6, derandomize=True, deadline=None)
@given(turn=st.tuples(*[st.integers(-3, 3)] * 4), power=st.integers(-6, 6), backwards=st.booleans())
def test_a_face_has_its_fault_wherever_it_lies(corners, expected, turn, power, backwards):
    points = (in_space(corners) @ rotation_matrix(turn).T + (70, -3, 900)) * 10.0**power
    assert fault_of(points[::-1].copy() if backwards else points) is expected


def test_a_face_with_a_hole_is_sound_if_declared_concave():
    points = in_space([(0, 0), (3, 0), (3, 3), (0, 3), (1, 1), (1, 2), (2, 2), (2, 1)])
    keyhole = [0, 1, 2, 3, 0, 4, 5, 6, 7, 4]
    assert fault_of(points, keyhole, convex=False) is Fault.NONE
    assert fault_of(points, keyhole) is Fault.REPEATED_VERTEX


@pytest.mark.parametrize("at_once", [5, 64, 1 << 15])
def test_faults_keep_their_list_and_position_however_the_work_is_cut(at_once, monkeypatch):
    monkeypatch.setattr(polygons, "INDICES_AT_ONCE", at_once)
    ell, line = in_space(ELL), in_space([(0, 0), (1, 0), (2, 0), (0, 1)])
    sound = [0, 1, 3, -1] * 20
    lists = [[*sound, 0, 1, 2, 3, 4, 5], [*sound, 0, 1, 2, -1, *sound], [0, 1, 2, 3, 4, 5, -1], [0, 1]]
    found = find_faults([np.array(each, np.int32) for each in lists], [ell, line, ell, line], [True, True, False, True])
    assert sorted(zip(*map(list, found), strict=True)) == [
        (0, 80, 6, Fault.CONCAVE),
        (1, 80, 3, Fault.DEGENERATE),
        (3, 0, 2, Fault.DEGENERATE),
    ]
