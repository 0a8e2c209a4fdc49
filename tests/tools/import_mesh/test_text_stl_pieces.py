"""A text STL file is read a piece at a time, and equal spellings of a vertex are converted once."""

import numpy as np
import pytest

from vrmltool.common.diagnostics import Sink
from vrmltool.files.options import ReadOptions
from vrmltool.formats.reading import words
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.stl.reader import read

SPELLINGS = {
    "plain": ["%d %d %d"],
    "mixed": ["%d %d %d", "%e\t%e\r\n%e", "%.1f  %.2f %+d"],
    "long": ["%d %d %d", "%.70f %.70f %d"],
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_each_point_is_kept_once_whatever_its_spelling_or_piece(tmp_path, monkeypatch, name):
    monkeypatch.setattr(words, "PIECE_LENGTH", 1000)
    random = np.random.default_rng(0)
    triangles = random.choice([-1, 1, 10, 100], (100, 3, 3))
    facets = []
    for corners in triangles:
        vertices = [f"vertex {random.choice(SPELLINGS[name]) % tuple(corner)}\n" for corner in corners]
        facets.append(f"facet normal 0 0 0\nouter loop\n{''.join(vertices)}endloop\nendfacet\n")
    path = tmp_path / "part.stl"
    path.write_text(f"SOLID part\n{''.join(facets)}ENDSOLID part\n")

    (surface,) = read(MeshInput(path, ReadOptions(), Sink())).roots[0].surfaces

    assert np.array_equal(surface.points[surface.indices], triangles)
    assert len(surface.points) == len(np.unique(triangles.reshape(-1, 3), axis=0))


@pytest.mark.parametrize("count", [1, 3])
def test_a_facet_of_five_corners_may_give_one_triangle(tmp_path, count):
    # The first and the last corner only make a spike without area.
    corners = "vertex 0 0 0\nvertex 2 0 0\nvertex 0 2 0\nvertex 3 0 0\nvertex 1 0 0\n"
    facets = f"facet normal 0 0 1\nouter loop\n{corners}endloop\nendfacet\n" * count
    path = tmp_path / "part.stl"
    path.write_text(f"solid part\n{facets}endsolid part\n")

    (surface,) = read(MeshInput(path, ReadOptions(), Sink())).roots[0].surfaces

    triangles = [sorted(triangle) for triangle in surface.points[surface.indices].tolist()]
    assert triangles == [[[0, 2, 0], [2, 0, 0], [3, 0, 0]]] * count
