"""Measures the area of a mesh in world coordinates, for all its uses at once."""

import numpy as np

from vrmltool.common.maths import Floats, cofactors
from vrmltool.model.geometry.mesh import Mesh

BATCH = 1 << 18  # This many vectors are transformed at a time.


def area_under(mesh: Mesh, matrices: Floats) -> float:
    """Return the total area of the mesh's copies under (k, 4, 4) matrices."""
    if not mesh.triangle_count:
        return 0.0
    carry = cofactors(matrices)
    metrics = carry.transpose(0, 2, 1) @ carry
    squares = metrics[:, 0, 0]
    even = np.abs(metrics - squares[:, None, None] * np.eye(3)).max(axis=(1, 2)) <= 1e-12 * squares
    total = float(np.sqrt(squares[even]).sum()) * mesh.area if even.any() else 0.0
    if not even.all():
        vectors = mesh.area_vectors().T
        distinct, uses = np.unique(carry[~even], axis=0, return_counts=True)
        step = max(BATCH // mesh.triangle_count, 1)
        for start in range(0, len(distinct), step):
            moved = distinct[start : start + step] @ vectors
            total += float(np.sqrt(np.einsum("kij,kij->kj", moved, moved)).sum(axis=1) @ uses[start : start + step])
    return total
