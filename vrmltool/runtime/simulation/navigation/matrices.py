"""Caches the coordinate systems of sensors and viewpoints from tick to tick.

USE can put a node in very many places, so they are never visited one by one: each node has a stack of matrices.
"""

from collections.abc import Iterable

import numpy as np

from vrmltool.common.limits import Limits
from vrmltool.common.maths import IDENTITY, Floats, inverse_each
from vrmltool.language.scene import Node
from vrmltool.language.scene.hierarchy import transform_matrix
from vrmltool.language.scene.node import reachable
from vrmltool.language.schema import Trait
from vrmltool.model.snapshot import Camera
from vrmltool.model.snapshot.placement import Hierarchy, billboard_matrix
from vrmltool.runtime.simulation.lifecycle.registry import NodeRegistry

NOWHERE = np.empty((0, 4, 4))


class WorldMatrices:
    """Gives the matrices of active nodes and the groups above them. A hidden choice still has a place (4.4.4)."""

    def __init__(self, hierarchy: Hierarchy, registry: NodeRegistry, limits: Limits) -> None:
        self._hierarchy = hierarchy
        self._registry = registry
        self._limits = limits
        self._revision: int | None = None
        self._lineages: dict[Node, list[Node]] = {}  # The groups above a node, from the top down.
        self._cached: dict[Node, tuple[int, Floats]] = {}
        self._inverses: dict[Node, tuple[Floats, Floats]] = {}

    def parents(self, node: Node) -> list[Node | None]:
        """Return the groups that hold a node, in the order of the scene. None stands for the root."""
        if self._revision != self._registry.hierarchy_revision:
            self._revision = self._registry.hierarchy_revision
            self._parents = self._hierarchy.reindex()
            self._lineages = {}
            self._cached = {}
            self._inverses = {}
        return self._parents.get(node, [])

    def above(self, nodes: Iterable[Node]) -> dict[Node, None]:
        """Return the groups that hold these nodes, at any distance."""

        def groups_of(node: Node) -> list[Node]:
            return [parent for parent in self.parents(node) if parent]

        nearest: list[Node] = []
        for node in nodes:
            nearest += groups_of(node)
        return reachable(nearest, groups_of)

    def matrices(self, node: Node, eye: Camera | None = None) -> Floats:
        """Return the (n, 4, 4) matrices from each place of a node to the world. Billboards face the `eye`, if given."""
        if not self.parents(node):
            return NOWHERE
        if node not in self._lineages:
            self._lineages[node] = sorted(self.above([node]), key=self._parents.rank.__getitem__, reverse=True)
        lineage = self._lineages[node]
        faces_viewer = eye is not None and any(Trait.BILLBOARD in group.kind.traits for group in lineage)
        revisions = sum(group.revision for group in lineage)
        known = self._cached.get(node)
        if not faces_viewer and known and known[0] == revisions:
            return known[1]
        inside: dict[Node | None, Floats] = {None: IDENTITY[None]}
        for group in lineage:
            inside[group] = _entered(group, self._gathered(group, inside), eye)
        matrices = self._gathered(node, inside)
        if not faces_viewer:
            self._cached[node] = revisions, matrices
        return matrices

    def inverses(self, node: Node, eye: Camera) -> Floats:
        """Return the matrices from the world to each place of a node."""
        matrices = self.matrices(node, eye)
        if node not in self._inverses or self._inverses[node][0] is not matrices:
            self._inverses[node] = matrices, inverse_each(matrices)
        return self._inverses[node][1]

    def _gathered(self, node: Node, inside: dict[Node | None, Floats]) -> Floats:
        """Join the stacks of a node's parents. `inside` has the matrices of each group's children."""
        stacks = [inside.get(parent, NOWHERE) for parent in self._parents[node]]
        if len(stacks) == 1:
            return stacks[0]
        what = "the number of places of a sensor or a viewpoint, with each USE counted,"
        self._limits.check("shapes", sum(map(len, stacks)), node.place(), what)
        return np.concatenate(stacks)


def _entered(group: Node, matrices: Floats, eye: Camera | None) -> Floats:
    if Trait.TRANSFORM in group.kind.traits:
        return matrices @ transform_matrix(group)
    if Trait.BILLBOARD in group.kind.traits and eye:
        return np.array([matrix @ billboard_matrix(group, matrix, eye) for matrix in matrices]).reshape(-1, 4, 4)
    return matrices
