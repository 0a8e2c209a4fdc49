"""The coordinate systems of sensors and viewpoints, kept from tick to tick."""

from collections.abc import Iterable

from vrmltool.geometry.arrays import Floats
from vrmltool.geometry.transforms import IDENTITY, transform_matrix
from vrmltool.scene import Node
from vrmltool.simulation.population import Population
from vrmltool.view import Camera, Placement, Stage
from vrmltool.view.placement import enter
from vrmltool.view.vectors import inverse

Chain = tuple[Node, ...]  # the groups above a node, from the top


class Places:
    def __init__(self, stage: Stage, population: Population) -> None:
        self._stage = stage
        self._population = population
        self._revision = population.revision
        self._chains: dict[Node, list[Chain]] = {}
        self._matrices: dict[Chain, tuple[int, Floats]] = {}
        self._inverses: dict[Chain, tuple[Floats, Floats]] = {}

    def chains(self, nodes: Iterable[Node]) -> dict[Node, list[Chain]]:
        """Each way down to each node. Being in a choice that is not shown makes no difference (4.4.4)."""
        if self._revision != self._population.revision:
            self._revision, self._chains, self._matrices, self._inverses = self._population.revision, {}, {}, {}
        nodes = list(nodes)
        if unknown := [node for node in nodes if node not in self._chains]:
            for node, placements in self._stage.locator.placements_of(unknown).items():
                self._chains[node] = [tuple(up.node for up in each.path()[:-1] if up.node) for each in placements]
        return {node: self._chains[node] for node in nodes}

    def matrix(self, chain: Chain, eye: Camera | None = None) -> Floats:
        """To the world. Billboards turn to the `eye`, if one is given."""
        turning = eye is not None and any(group.kind.name == "Billboard" for group in chain)
        revisions = sum(group.revision for group in chain)
        if not turning and (known := self._matrices.get(chain)) and known[0] == revisions:
            return known[1]
        matrix = IDENTITY
        for group in chain:
            if group.kind.name == "Transform":
                matrix = matrix @ transform_matrix(group)
            elif group.kind.name == "Billboard":
                matrix = enter(group, Placement(None, None, matrix), eye).matrix
        if not turning:
            self._matrices[chain] = revisions, matrix
        return matrix

    def inverse(self, chain: Chain, eye: Camera) -> Floats:
        """From the world."""
        matrix = self.matrix(chain, eye)
        if chain not in self._inverses or self._inverses[chain][0] is not matrix:
            self._inverses[chain] = matrix, inverse(matrix)
        return self._inverses[chain][1]
