"""Meshes of small geometry nodes."""

import numpy as np

from tests.support import codes, load
from vrmltool.common.budget import Budget
from vrmltool.model.geometry import MeshCache


def built(geometry, limits=None):
    """The mesh, the codes that building and using it reported, and whether geometry was lost."""
    world = load(f"Shape {{ geometry {geometry} }}")
    mesh = MeshCache(world.sink, Budget(limits or world.limits)).of(world.scene.roots[0].node_at("geometry"))
    if mesh:
        _ = mesh.normals, mesh.tex_coords
    return mesh, codes(world), world.sink.lost


def mesh_of(geometry):
    mesh, reported, _ = built(geometry)
    assert not reported
    return mesh


def volume(mesh):
    """Of a closed surface; negative if its faces look inwards."""
    return np.linalg.det(mesh.points[mesh.indices]).sum() / 6


def values_at(mesh, attribute, point):
    """The distinct values of an attribute at the corners that lie at a point."""
    there = np.abs(mesh.points[mesh.indices] - point).max(axis=2) < 1e-6
    return {tuple(row) for row in mesh.at_corners(attribute)[there].astype(float).round(4).tolist()}
