"""Coordinate, Normal and TextureCoordinate nodes, each written once for all the shapes that use it."""

from collections.abc import Hashable

import numpy as np

from vrmltool.language.dialects.vrml1.bindings import Bound, CoordIndexRuns, Indices, bind
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.state import INITIAL, State
from vrmltool.language.dialects.vrml1.textures import TextureMatrix, default_coordinates
from vrmltool.language.dialects.vrml1.transformations import MIRROR
from vrmltool.language.scene import Node

UNIT_SLACK = 1e-2
FACES_SAMPLED = 15
FIRST_CORNERS = np.arange(3)


class VertexNodes:
    def __init__(self, factory: NodeFactory) -> None:
        self._factory = factory
        self._made: dict[Hashable, Node] = {}

    def coordinates(self, source: Node, mirrored: bool) -> Node:
        if (source, mirrored) not in self._made:
            points = source["point"] * MIRROR if mirrored else source["point"]
            self._made[source, mirrored] = self._factory.make("Coordinate", source, {"point": points}, source.name)
        return self._made[source, mirrored]

    def normals(self, source: Node, mirrored: bool) -> Node:
        """The Normal node, with its vectors scaled to unit length, as VRML97 requires."""
        if (source, mirrored) not in self._made:
            vectors = source["vector"] * MIRROR if mirrored else source["vector"]
            lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
            wrong = np.abs(lengths - 1) > UNIT_SLACK
            if wrong.any():
                unit = np.where(lengths > 0, vectors / np.where(lengths > 0, lengths, 1), (0, 0, 1))
                vectors = np.where(wrong, unit.round(6), vectors)
            self._made[source, mirrored] = self._factory.make("Normal", source, {"vector": vectors}, source.name)
        return self._made[source, mirrored]

    def texture_coordinates(
        self, shape: Node, state: State, runs: CoordIndexRuns, baked: TextureMatrix | None, explicit: bool
    ) -> tuple[Node, Bound] | None:
        """The TextureCoordinate node and its indices, with the matrix `baked` applied to the points.

        None if VRML97's default coordinates do the same, unless they have to be `explicit`.
        """
        source = state["TextureCoordinate2"]
        bound = bind("PER_VERTEX_INDEXED", shape["textureCoordIndex"], runs)
        is_given = source is not INITIAL["TextureCoordinate2"]
        if is_given and bound.complete and bound.entries.max() < len(source["point"]):
            if (source, baked) not in self._made:
                points = baked.apply(source["point"]) if baked else source["point"]
                if baked:
                    self._factory.count_generated(len(points), shape, source["point"])
                made = self._factory.make("TextureCoordinate", source, {"point": points}, source.name)
                self._made[source, baked] = made
            return self._made[source, baked], bound
        points = state["Coordinate3"]["point"]
        if not (explicit or baked):
            return None
        used, positions = np.unique(runs.vertices, return_inverse=True)
        generated = default_coordinates(points.take(used, axis=0, mode="clip"))
        made = self._factory.make_auxiliary(
            "TextureCoordinate", {"point": baked.apply(generated) if baked else generated}
        )
        return made, Bound(True, runs.spread(positions))


def bind_normals(shape: Node, state: State, runs: CoordIndexRuns) -> Bound | None:
    """The index of the normal for each face or vertex. None if there are too few, so that they are generated."""
    source = state["Normal"]
    binding = state["NormalBinding"]["value"]
    if source is INITIAL["Normal"]:
        return None
    count = len(source["vector"])
    if binding == "OVERALL":
        bound = Bound(False, np.zeros(len(runs), np.int32))
    elif binding == "PER_VERTEX" and len(runs.vertices) == count != len(state["Coordinate3"]["point"]):
        bound = Bound(True, runs.spread(np.arange(count)))  # As in Inventor, each corner takes the next normal.
    else:
        bound = bind("PER_VERTEX_INDEXED" if binding == "DEFAULT" else binding, shape["normalIndex"], runs)
    return bound if bound.complete and bound.entries.max() < count else None


def winds_against(state: State, runs: CoordIndexRuns, normals: Bound) -> bool:
    """Whether most faces go clockwise round the normals that the world gives them.

    With an unknown ordering VRML 1.0 lights a face by its normal alone; VRML97 turns the normal of a back face.
    """
    sample = slice(None, None, len(runs) // FACES_SAMPLED + 1)
    starts = runs.starts[sample]
    corners: Indices = runs.index.take(starts[:, None] + FIRST_CORNERS, mode="clip")
    points = state["Coordinate3"]["point"].take(corners, axis=0, mode="clip")
    points = points - points[:, :1]
    points[:, 0] = state["Normal"]["vector"][normals.entries[starts if normals.per_vertex else sample]]
    volumes = np.linalg.det(points)
    return bool(np.count_nonzero(volumes < 0) > np.count_nonzero(volumes > 0))
