"""Measures the area of a mesh in world coordinates, for all its uses at once."""

import numpy as np

from vrmltool.common.maths import Floats, cofactors
from vrmltool.model.geometry.mesh import Mesh

BATCH = 1 << 18  # This many vectors are transformed at a time.


def area_under(mesh: Mesh, matrices: Floats) -> float:
    """Return the total area of the mesh's copies under (k, 4, 4) matrices."""
    if not mesh.triangle_count:
        return 0.0
    area_matrices = cofactors(matrices)  # A matrix's cofactors transform area vectors.

    # 1. Under a uniform scale, a copy's area is a multiple of the mesh's own.
    metrics = area_matrices.transpose(0, 2, 1) @ area_matrices
    squares = metrics[:, 0, 0]
    is_uniform = np.abs(metrics - squares[:, None, None] * np.eye(3)).max(axis=(1, 2)) <= 1e-12 * squares
    total = float(np.sqrt(squares[is_uniform]).sum()) * mesh.area if is_uniform.any() else 0.0

    # 2. Under any other matrix, every triangle has to be measured.
    if not is_uniform.all():
        vectors = mesh.area_vectors().T
        distinct, uses = np.unique(area_matrices[~is_uniform], axis=0, return_counts=True)
        step = max(BATCH // mesh.triangle_count, 1)
        for start in range(0, len(distinct), step):
            moved = distinct[start : start + step] @ vectors
            total += float(np.sqrt(np.einsum("kij,kij->kj", moved, moved)).sum(axis=1) @ uses[start : start + step])
    return total
