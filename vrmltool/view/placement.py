"""The transformation hierarchy: what each grouping node holds and shows, and where that puts a node."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vrmltool.geometry.arrays import Floats
from vrmltool.geometry.transforms import IDENTITY, compose, transform_matrix, transform_points
from vrmltool.scene import Node, Scene, standard_nodes
from vrmltool.schema.node_type import CHILD
from vrmltool.source.limits import Limits
from vrmltool.view.camera import Camera
from vrmltool.view.vectors import Z, facing, inverse, unit

CHILDREN_FIELD = {
    **dict.fromkeys(("Anchor", "Billboard", "Collision", "Group", "Transform"), "children"),
    "Switch": "choice",
    "LOD": "level",
}
GROUPS = frozenset((*CHILDREN_FIELD, "Inline"))


@dataclass(eq=False, slots=True)
class Placement:
    """One of the places where a node stands; each USE gives another. The top of the world has no node."""

    node: Node | None
    parent: "Placement | None"
    matrix: Floats  # to the world, from the coordinates of the node's children (of the node itself, if it has none)
    children: Sequence[Node] = ()  # the built-in nodes that it shows

    def path(self) -> list["Placement"]:
        """From the top of the world down to this one."""
        path = [self]
        while parent := path[-1].parent:
            path.append(parent)
        return path[::-1]


def top_of(scene: Scene) -> Placement:
    return Placement(None, None, IDENTITY, standard_nodes(scene.roots, CHILD))


def held(group: Node) -> Sequence[Node]:
    """A grouping node's children as given, shown or not."""
    if group.kind.name == "Inline":
        return group.inner.roots if group.inner else ()
    children: Sequence[Node] = group.values.get(CHILDREN_FIELD[group.kind.name], ())
    return children


def enter(group: Node, parent: Placement, camera: Camera | None) -> Placement:
    """A grouping node's placement. With no camera, a Billboard does not turn and an LOD shows its first level."""
    kind, matrix, children = group.kind.name, parent.matrix, held(group)
    if kind == "Transform":
        matrix = matrix @ transform_matrix(group)
    elif kind == "Switch":
        choice = group["whichChoice"]
        children = children[choice : choice + 1] if choice >= 0 else ()
    elif kind == "LOD":
        level = min(_level(group, matrix, camera), len(children) - 1)
        children = children[level : level + 1]
    elif kind == "Billboard" and camera:
        matrix = matrix @ _turn(group, matrix, camera)
    return Placement(group, parent, matrix, standard_nodes(children, CHILD))


def _level(lod: Node, matrix: Floats, camera: Camera | None) -> int:
    if camera is None or camera.framed or not len(lod["range"]):
        return 0
    distance = math.dist(transform_points(inverse(matrix), camera.position), lod["center"])
    return next((level for level, reach in enumerate(lod["range"]) if distance < reach), len(lod["range"]))


def _turn(billboard: Node, matrix: Floats, camera: Camera) -> Floats:
    """6.6"""
    viewer = inverse(matrix) @ camera.matrix
    to_viewer = viewer[:3, 2 if camera.orthographic else 3]
    if not any(billboard["axisOfRotation"]):
        return facing(to_viewer, viewer[:3, 1])
    axis = unit(billboard["axisOfRotation"])
    start, end = (each - axis * (each @ axis) for each in (Z, to_viewer))
    return compose(rotation=(*axis, math.atan2(np.cross(start, end) @ axis, start @ end)))


class Locator:
    """Finds where nodes stand by going up from them, so a sensor's matrix costs no walk of the scene."""

    def __init__(self, scene: Scene, limits: Limits) -> None:
        self._scene = scene
        self._limits = limits
        self._roots: list[Node] = []
        self._contents: dict[Node, list[Node]] = {}
        self._parents: dict[Node, list[Node | None]] = {}

    def placements(self, node: Node, camera: Camera | None = None) -> list[Placement]:
        """Each place of a built-in node, shown or not. There are none if it is not in the hierarchy."""
        return self.placements_of([node], camera).get(node, [])

    def placements_of(self, nodes: Sequence[Node], camera: Camera | None = None) -> dict[Node, list[Placement]]:
        """The same for many nodes at once, each in the order of the scene."""
        self._refresh()
        found: dict[Node, list[Placement]] = {node: [] for node in nodes}
        leading = self._ways_down(nodes)
        top = top_of(self._scene)
        waiting = [(node, top, 0) for node in leading.get(None, ())[::-1]]
        path: dict[Node, None] = {}
        visits = 0
        while waiting:
            node, parent, depth = waiting.pop()
            while len(path) > depth:
                path.popitem()
            if node in path:
                continue
            path[node] = None
            visits += 1
            if visits > self._limits.instances:
                raise self._limits.refusal("instances", node.place(), "the number of nodes, with each USE counted,")
            here = enter(node, parent, camera) if node.kind.name in GROUPS else Placement(node, parent, parent.matrix)
            if node in found:
                found[node].append(here)
            waiting += [(child, here, depth + 1) for child in leading.get(node, ())[::-1]]
        return found

    def _ways_down(self, nodes: Sequence[Node]) -> dict[Node | None, list[Node]]:
        """For each ancestor of the nodes, the children that lead to them."""
        ancestors: list[Node | None] = list(nodes)
        seen = set(ancestors)
        for node in ancestors:
            for parent in self._parents.get(node, ()) if node else ():
                if parent not in seen:
                    seen.add(parent)
                    ancestors.append(parent)
        return {
            group: [each for each in standard_nodes(held(group) if group else self._roots, CHILD) if each in seen]
            for group in ancestors
            if group is None or group.kind.name in GROUPS
        }

    def _refresh(self) -> None:
        unchanged = self._roots == self._scene.roots
        if unchanged and all(list(held(group)) == children for group, children in self._contents.items()):
            return
        self._roots = list(self._scene.roots)
        self._contents, self._parents = {}, {}
        groups: list[Node | None] = [None]
        for group in groups:
            for child in standard_nodes(self._contents[group] if group else self._roots, CHILD):
                self._parents.setdefault(child, []).append(group)
                if child.kind.name in GROUPS and child not in self._contents:
                    self._contents[child] = list(held(child))
                    groups.append(child)
