"""Counts what each group shows without following each USE, which can put a node in millions of places.

A walk that meets many repeated groups uses the counts to refuse a scene at once, or to skip groups that show nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

from vrmltool.common.limits import Limits
from vrmltool.language.scene import Node, Scene, standard_nodes
from vrmltool.language.scene.hierarchy import selected_children
from vrmltool.language.schema import CHILD, Trait

MANY_REPEATS = 10_000  # Counting takes a pass over the scene, so it starts only after this many repeats.


class Count(NamedTuple):
    """The bounds on how many sought nodes a node shows. They differ where an LOD makes it depend on the camera."""

    least: int
    most: int


NOTHING, ONE, UNKNOWN = Count(0, 0), Count(1, 1), Count(0, 1)


class InstanceCounter:
    """Serves one walk, inside `deep_recursion`. It counts the nodes that have one of the `sought` traits."""

    def __init__(self, scene: Scene, limits: Limits, sought: Sequence[Trait]) -> None:
        self._scene = scene
        self._limits = limits
        self._sought = sought
        self._entered: set[Node] = set()
        self._repeats = 0
        self._counts: dict[Node, Count] = {}

    def may_skip(self, group: Node) -> bool:
        """Whether the walk has been in this group, and can find nothing there. Raises WorldError past the limit."""
        if group not in self._entered:
            self._entered.add(group)
            return False
        self._repeats += 1
        if self._repeats == MANY_REPEATS:
            roots = standard_nodes(self._scene.roots, CHILD)
            if self._total(roots, 0).least > self._limits.shapes:
                largest = max(roots, key=lambda root: self._count(root, 0))
                what = "the number of shapes, lights and viewpoints, with each USE counted,"
                raise self._limits.refusal("shapes", largest.place(), what)
        return self._counts.get(group) == NOTHING

    def _total(self, nodes: Sequence[Node], depth: int) -> Count:
        least = most = 0
        for node in standard_nodes(nodes, CHILD):
            count = self._count(node, depth)
            least += count.least
            most += count.most
        return Count(least, most)

    def _count(self, node: Node, depth: int) -> Count:
        if Trait.GROUP not in node.kind.traits:
            return NOTHING if node.kind.traits.isdisjoint(self._sought) else ONE
        if node not in self._counts:
            self._counts[node] = UNKNOWN  # The walk itself reports a cycle, or too great a depth.
            if depth < self._limits.depth:
                self._counts[node] = self._inside(node, depth + 1)
        return self._counts[node]

    def _inside(self, group: Node, depth: int) -> Count:
        children = selected_children(group)
        if Trait.CHOOSER in group.kind.traits and children:
            levels = [self._total([level], depth) for level in children]
            return Count(min(level.least for level in levels), max(level.most for level in levels))
        count = self._total(children, depth)
        return count._replace(most=count.most + 1) if group.values.get("proxy") else count
