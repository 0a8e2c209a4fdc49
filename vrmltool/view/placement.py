"""The transformation hierarchy: what each grouping node holds and shows, and where that puts a node."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from vrmltool.geometry.arrays import Floats
from vrmltool.geometry.transforms import IDENTITY, compose, transform_matrix, transform_points
from vrmltool.scene import Node, Scene, standard_nodes
from vrmltool.schema.node_type import CHILD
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

    def path(self, known: Container["Placement | None"] = ()) -> list["Placement"]:
        """Down to this one from the top of the world, or from below the nearest that is `known`."""
        path = []
        place: Placement | None = self
        while place and place not in known:
            path.append(place)
            place = place.parent
        return path[::-1]


def top_of(scene: Scene) -> Placement:
    return Placement(None, None, IDENTITY, standard_nodes(scene.roots, CHILD))


def held(group: Node) -> Sequence[Node]:
    """A grouping node's children as given, shown or not."""
    if group.kind.name == "Inline":
        return group.inner.roots if group.inner else ()
    children: Sequence[Node] = group.values.get(CHILDREN_FIELD[group.kind.name], ())
    return children


def chosen(switch: Node) -> Sequence[Node]:
    """The child that it shows, if any."""
    choice = switch["whichChoice"]
    return held(switch)[choice : choice + 1] if choice >= 0 else ()


def enter(group: Node, parent: Placement, camera: Camera | None) -> Placement:
    """A grouping node's placement. With no camera, a Billboard does not turn and an LOD shows its first level."""
    kind, matrix, children = group.kind.name, parent.matrix, held(group)
    if kind == "Transform":
        matrix = matrix @ transform_matrix(group)
    elif kind == "Switch":
        children = chosen(group)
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
    """Finds where a node first stands by going up from it, so that its matrix costs no walk of the scene."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._roots: list[Node] = []
        self._contents: dict[Node, list[Node]] = {}
        self._first_parents: dict[Node, Node | None] = {}

    def first_place(self, node: Node, camera: Camera | None = None) -> Placement | None:
        """Of a built-in node, shown or not, in the order of the scene. None if it is not in the hierarchy."""
        self._refresh()
        if node not in self._first_parents:
            return None
        lineage = [node]
        while parent := self._first_parents[lineage[-1]]:
            lineage.append(parent)
        place = top_of(self._scene)
        for each in reversed(lineage):
            place = enter(each, place, camera) if each.kind.name in GROUPS else Placement(each, place, place.matrix)
        return place

    def _refresh(self) -> None:
        unchanged = self._roots == self._scene.roots
        if unchanged and all(list(held(group)) == children for group, children in self._contents.items()):
            return
        self._roots = list(self._scene.roots)
        self._contents, self._first_parents = {}, {}
        waiting: list[tuple[Node, Node | None]] = [(root, None) for root in standard_nodes(self._roots, CHILD)[::-1]]
        while waiting:
            node, parent = waiting.pop()
            if node not in self._first_parents:
                self._first_parents[node] = parent
                if node.kind.name in GROUPS:
                    self._contents[node] = list(held(node))
                    waiting += [(child, node) for child in standard_nodes(held(node), CHILD)[::-1]]
