from math import pi

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import load
from vrmltool.common import maths as t
from vrmltool.language.scene.hierarchy import transform_matrix
from vrmltool.model.snapshot.looks import texture_matrix

VECTORS = st.tuples(*[st.integers(-3, 3)] * 3)
ROTATIONS = st.tuples(*[st.integers(-3, 3)] * 3, st.sampled_from([0, 0.3, 2, pi, -4]))
quick = settings(derandomize=True, max_examples=60, deadline=None)


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-9)


def test_rotation_is_right_handed_about_any_length_of_axis():
    close(t.rotation_matrix((0, 0, 5, pi / 2)) @ (1, 0, 0), (0, 1, 0))
    close(t.rotation_matrix((0, 0, 0, 1)), np.eye(3))


def test_a_transform_is_the_nesting_that_the_standard_gives():
    fields = "translation 1 2 3 rotation 1 1 0 0.5 scale 2 3 4 scaleOrientation 0 1 1 0.7 center 3 0 1"
    (node,) = load(f"Transform {{ {fields} }}").scene.roots
    steps = [
        t.compose((1, 2, 3)),
        t.compose((3, 0, 1)),
        t.compose(rotation=(1, 1, 0, 0.5)),
        t.compose(rotation=(0, 1, 1, 0.7)),
        np.diag((2, 3, 4, 1)),
        t.compose(rotation=(0, 1, 1, -0.7)),
        t.compose((-3, 0, -1)),
    ]
    close(transform_matrix(node), np.linalg.multi_dot(steps))


def test_texture_transform_translates_then_turns_then_scales():
    fields = f"translation 1 0 rotation {pi / 2} scale 2 3 center 0.5 0"
    world = load(f"Shape {{ appearance Appearance {{ textureTransform DEF T TextureTransform {{ {fields} }} }} }}")
    close(texture_matrix(world.scene.names["T"]) @ (0, 0, 1), (-0.5, 4.5, 1))


@given(ROTATIONS, ROTATIONS)
@quick
def test_quaternions_agree_with_matrices(outer, inner):
    product = t.rotation_matrix(outer) @ t.rotation_matrix(inner)
    quaternion = t.quaternion_product(t.quaternion_of(outer), t.quaternion_of(inner))
    close(t.rotation_matrix(t.rotation_of(quaternion)), product)
    assert abs(np.dot(t.quaternion_of_matrix(product), quaternion)) == pytest.approx(1)


@given(VECTORS.filter(any), VECTORS.filter(any), st.booleans())
@quick
def test_rotation_between(start, end, opposite):
    end = np.negative(start) if opposite else end
    close(t.rotation_matrix(t.rotation_between(start, end)) @ start / np.linalg.norm(start), end / np.linalg.norm(end))


def test_normals_under_stretching_and_mirroring():
    close(t.transform_normals(np.diag((-3.0, 4, 1, 1)), np.array([(1.0, 1, 0)])), [(-0.8, 0.6, 0)])
