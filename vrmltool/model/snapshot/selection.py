"""Which shapes a name stands for, and which of them --only and --hide leave in a view."""

from collections.abc import Set
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vrmltool.language.scene import Node
from vrmltool.model.snapshot.draws import Draws
from vrmltool.model.snapshot.placement import Placement


def matches(name: str, pattern: str) -> bool:
    """Whether a name fits a pattern with `*`, `?` and `[...]`. A name with such marks in it also fits itself."""
    return name == pattern or fnmatchcase(name, pattern)


class Choice(NamedTuple):
    """The nodes that some patterns name."""

    patterns: tuple[str, ...] = ()  # They are kept for the groups and Shapes that arrive while the world runs.
    nodes: Set[Node] = frozenset()  # The built-in nodes that they named at load.

    def has(self, node: Node) -> bool:
        """Whether a group or a Shape is chosen. A Shape is also chosen by its geometry, Appearance or Material."""
        if node in self.nodes:
            return True
        if node.name and any(matches(node.name, pattern) for pattern in self.patterns):
            return True
        if not self.nodes or node.kind.name != "Shape":
            return False
        appearance = node.node_at("appearance")
        material = appearance.node_at("material") if appearance else None
        return any(held in self.nodes for held in (node.node_at("geometry"), appearance, material))

    def among(self, draws: Draws) -> NDArray[np.bool_]:
        """Return which draws are of a chosen Shape, or stand below a chosen group."""
        is_chosen: dict[Placement | None, bool] = {None: False}
        for draw in draws:
            for place in draw.placement.path(is_chosen):
                is_chosen[place] = is_chosen[place.parent] or bool(place.node and self.has(place.node))
        return np.array([is_chosen[draw.placement] or self.has(draw.shape) for draw in draws], bool)


class Selection(NamedTuple):
    """A shape stays if it or a group above it is in `only`, or `only` is empty, and if none of those is in `hide`."""

    only: Choice
    hide: Choice

    def status(self, node: Node, outer: bool | None) -> bool | None:
        """Return True if a node is kept, False if it is hidden, and None if no name has decided yet.

        `outer` is the status of the group that holds it.
        """
        if outer is False or self.hide.has(node):
            return False
        if outer or not self.only.patterns or self.only.has(node):
            return True
        return None
