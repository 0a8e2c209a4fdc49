"""Converts a mesh to vertices with one index for all attributes, as OpenGL and glTF need."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.maths import Floats, Indices
from vrmltool.model.geometry.mesh import Attribute, Mesh

FAR = 16  # This many of its sizes from the origin, a mesh would lose over four bits of float32 to the distance.


class Vertices(NamedTuple):
    origin: Floats  # This offset of the positions is zero unless the mesh is far from its own origin.
    positions: NDArray[np.float32]
    normals: NDArray[np.float32] | None
    colours: NDArray[np.float32] | None
    tex_coords: NDArray[np.float32] | None
    indices: NDArray[np.uint32]  # The array has the shape of the mesh's indices.
    sources: Indices | None  # The mesh's point for each vertex, or None if vertices and points are the same.


def vertices_of(
    mesh: Mesh, normals: Attribute | None = None, colours: Attribute | None = None, tex_coords: Attribute | None = None
) -> Vertices:
    """Return vertices with the attributes that are passed.

    A point is split only where those attributes differ between its corners.
    """
    corners = mesh.indices.ravel()
    count = len(mesh.points)
    sample = None  # This will hold one corner of each vertex.
    for attribute in (normals, colours, tex_coords):
        if attribute and attribute.indices is not None:
            corners, sample = split_vertices(corners, count, attribute.indices.ravel())
            count = len(sample)
    sources = None if sample is None else mesh.indices.ravel()[sample]

    def spread(values: Floats, indices: Indices | None = None) -> NDArray[np.float32]:
        chosen = sources if indices is None else indices.ravel()[sample]
        single = np.ascontiguousarray(values, np.float32)
        return single if chosen is None else single.take(chosen, axis=0)

    origin = origin_for(mesh.box)
    return Vertices(
        origin=origin,
        positions=spread(mesh.points - origin if origin.any() else mesh.points),
        normals=spread(*normals) if normals else None,
        colours=spread(*colours) if colours else None,
        tex_coords=spread(*tex_coords) if tex_coords else None,
        indices=corners.astype(np.uint32).reshape(mesh.indices.shape),
        sources=sources,
    )


def origin_for(box: Floats) -> Floats:
    """Return an origin from which float32 can measure everything in a box precisely."""
    (x0, y0, z0), (x1, y1, z1) = box.tolist()
    centre = ((x0 + x1) / 2, (y0 + y1) / 2, (z0 + z1) / 2)
    return np.array(centre) if max(map(abs, centre)) > FAR * max(x1 - x0, y1 - y0, z1 - z0) else np.zeros(3)


def split_vertices(corners: Indices, count: int, choices: Indices) -> tuple[Indices, Indices]:
    """Split vertices whose corners have different `choices`. Returns the new corners, and one corner of each vertex."""
    sample = np.zeros(count, np.intp)
    sample[corners] = np.arange(len(corners))
    # Most corners agree with their vertex's sample, and only the rest need sorting.
    (others,) = (choices != choices[sample][corners]).nonzero()
    if not len(others):
        return corners, sample
    pairs = corners[others].astype(np.int64) << 32 | choices[others]
    order = pairs.argsort(kind="stable")
    pairs, others = pairs[order], others[order]
    first = np.concatenate(((True,), pairs[1:] != pairs[:-1]))
    corners = corners.copy()
    corners[others] = count - 1 + first.cumsum()
    return corners, np.concatenate((sample, others[first]))
