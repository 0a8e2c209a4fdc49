"""Places nodes in world coordinates: what each grouping node shows to a camera, and where that puts its children."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from vrmltool.common.maths import (
    IDENTITY,
    Floats,
    Z,
    compose,
    facing,
    inverse,
    transform_points,
    unit,
)
from vrmltool.language.scene import Node, Scene, standard_nodes
from vrmltool.language.scene.hierarchy import ParentIndex, children_of, selected_children, transform_matrix
from vrmltool.language.schema import CHILD, Trait
from vrmltool.model.snapshot.camera import Camera


@dataclass(eq=False, slots=True)
class Placement:
    """One of the places where a node stands; each USE gives another. The top of the world has no node."""

    node: Node | None
    parent: "Placement | None"
    matrix: Floats  # To the world from the coordinates of the node's children, or from its own if it is no group.
    children: Sequence[Node] = ()  # The built-in nodes that it shows.

    def path(self, known: Container["Placement | None"] = ()) -> list["Placement"]:
        """Return the placements down to this one, from the root or from below the nearest that is `known`."""
        path = []
        place: Placement | None = self
        while place and place not in known:
            path.append(place)
            place = place.parent
        return path[::-1]


def top_of(scene: Scene) -> Placement:
    return Placement(None, None, IDENTITY, standard_nodes(scene.roots, CHILD))


def enter(group: Node, parent: Placement, camera: Camera | None) -> Placement:
    """Place a grouping node under `parent`. With no camera, a Billboard does not turn and an LOD is at its finest."""
    traits = group.kind.traits
    matrix = parent.matrix
    children = selected_children(group)
    if Trait.TRANSFORM in traits:
        matrix = matrix @ transform_matrix(group)
    elif Trait.BILLBOARD in traits and camera:
        matrix = matrix @ billboard_matrix(group, matrix, camera)
    elif group.kind.name == "LOD":
        level = min(_level(group, matrix, camera), len(children) - 1)
        children = children[level : level + 1]
    return Placement(group, parent, matrix, standard_nodes(children, CHILD))


def _level(lod: Node, matrix: Floats, camera: Camera | None) -> int:
    """Return the level that an LOD selects for the camera (6.26). The LOD may have fewer levels than that."""
    if camera is None or camera.framed or camera.sees_finest_levels or not len(lod["range"]):
        return finest_level(lod)
    distance = math.dist(transform_points(inverse(matrix), camera.position), lod["center"])
    for level, reach in enumerate(lod["range"]):
        if distance < reach:
            return level
    return len(lod["range"])


def finest_level(lod: Node) -> int:
    """Return the first level that holds any geometry, or 0. An empty first level hides a thing from nearby."""
    visited = {lod}
    for number, level in enumerate(children_of(lod)):
        waiting = standard_nodes([level], CHILD)
        while waiting:  # Unlike `reachable`, this search stops at the first shape.
            node = waiting.pop()
            if Trait.SHAPE in node.kind.traits and node.node_at("geometry"):
                return number
            if Trait.GROUP in node.kind.traits and node not in visited:
                visited.add(node)
                waiting += standard_nodes(selected_children(node), CHILD)
    return 0


def billboard_matrix(billboard: Node, matrix: Floats, camera: Camera) -> Floats:
    """Return the rotation that turns a Billboard's Z axis to the viewer (6.6). `matrix` is that of its parent."""
    viewer = inverse(matrix) @ camera.matrix
    to_viewer = viewer[:3, 2 if camera.orthographic else 3]
    if not any(billboard["axisOfRotation"]):
        return facing(to_viewer, viewer[:3, 1])
    axis = unit(billboard["axisOfRotation"])
    # The angle is measured between the two directions as they are projected onto the plane across the axis.
    start = Z - axis * (Z @ axis)
    end = to_viewer - axis * (to_viewer @ axis)
    return compose(rotation=(*axis, math.atan2(np.cross(start, end) @ axis, start @ end)))


class Hierarchy:
    """Keeps the parent index of a changing scene, so that finding a node's matrix takes no walk of the scene."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._roots: list[Node] = []
        self._children: dict[Node, list[Node]] = {}  # What each group held when it was indexed.
        self._parents = ParentIndex((), self._index_children)

    def reindex(self) -> ParentIndex:
        """Index the built-in nodes of the hierarchy as it is now, whether they are shown or not."""
        self._roots = list(self._scene.roots)
        self._children = {}
        self._parents = ParentIndex(standard_nodes(self._roots, CHILD), self._index_children)
        return self._parents

    def _index_children(self, node: Node) -> list[Node]:
        if Trait.GROUP not in node.kind.traits:
            return []
        return standard_nodes(self._children.setdefault(node, list(children_of(node))), CHILD)

    def first_placement(self, node: Node, camera: Camera | None = None) -> Placement | None:
        """Return the first place of a built-in node in the order of the scene, or None if it is in no place."""
        has_changed = any(list(children_of(group)) != children for group, children in self._children.items())
        parents = self.reindex() if has_changed or self._roots != self._scene.roots else self._parents
        if node not in parents:
            return None
        lineage = [node]
        while parent := parents[lineage[-1]][0]:
            lineage.append(parent)
        place = top_of(self._scene)
        for member in reversed(lineage):
            is_group = Trait.GROUP in member.kind.traits
            place = enter(member, place, camera) if is_group else Placement(member, place, place.matrix)
        return place

    def matrix_of(self, node: Node, camera: Camera | None = None) -> Floats:
        """Return the matrix from a node's first place to the world, or the identity if it is in no place."""
        place = self.first_placement(node, camera)
        return place.matrix if place else IDENTITY
