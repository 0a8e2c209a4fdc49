import warnings

import pytest

from tests.fuzz import editing, inventor_files, rooms, x3d_files
from tests.fuzz.mutations import failure, seeds
from tests.support import load
from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import Limits
from vrmltool.language.schema import VRML1, VRML97
from vrmltool.model.geometry import MeshCache


@pytest.mark.parametrize("first", range(0, 600, 200))
def test_mutated_worlds_bring_no_traceback(first):
    assert {seed: found for seed in range(first, first + 200) if (found := failure(seed))} == {}


def test_mutated_x3d_brings_no_traceback():
    assert {seed: found for seed in range(30) if (found := x3d_files.failure(seed))} == {}


def test_mutated_inventor_brings_no_traceback():
    assert {seed: found for seed in range(10) if (found := inventor_files.failure(seed))} == {}


def test_the_language_server_answers_on_mutated_worlds():
    assert {seed: found for seed in range(100) if (found := editing.failure(seed))} == {}


def test_the_language_server_answers_while_the_samples_are_typed():
    """`make fuzz` tries every keystroke."""
    assert {key: found for key in editing.keystrokes()[::151] if (found := editing.typing_failure(key))} == {}


def test_a_room_refuses_or_passes_on_mutated_messages():
    assert {seed: found for seed in range(300) if (found := rooms.failure(seed))} == {}


def test_the_seeds_use_every_node():
    words = {token for group in seeds() for tokens in group for token in tokens}
    assert {*VRML1, *VRML97} - words == set()


def test_a_face_as_wide_as_floats_allow():
    points = "coord Coordinate { point [ -3e38 0 0, 3e38 0 0, 0 1 0 ] }"
    with warnings.catch_warnings(action="error"):
        mesh = MeshCache(Sink(), Budget(Limits())).of(
            load(f"IndexedFaceSet {{ {points} coordIndex [ 0 1 2 ] }}").scene.roots[0]
        )
        assert mesh.tex_coords.values[:, 0].tolist() == [0, 1, 0.5]


def test_a_grid_cell_as_wide_as_floats_allow():
    text = "ElevationGrid { xDimension 2 zDimension 2 xSpacing 3e38 zSpacing 3e38 height [ 0 0 0 3e38 ] creaseAngle 1 }"
    with warnings.catch_warnings(action="error"):
        assert len(MeshCache(Sink(), Budget(Limits())).of(load(text).scene.roots[0]).normals.values)
