"""Checks a group's stated bounding box against the geometry in it.

Each node is represented by a few points that lie on its geometry. They may understate its size but never overstate it,
so a box that leaves one out is certainly too small.
"""

from itertools import product

import numpy as np

from vrmltool.common.diagnostics import Code, Severity
from vrmltool.common.maths import transform_points
from vrmltool.language.scene import Node, standard_nodes
from vrmltool.language.scene.hierarchy import selected_children, transform_matrix
from vrmltool.language.schema import CHILD, VRML97, Trait, types_with
from vrmltool.tools.lint.rules.columns import Array
from vrmltool.tools.lint.rules.examples import BOX
from vrmltool.tools.lint.survey import Survey

BOX_TOO_SMALL = Code(
    "bbox-too-small",
    Severity.WARNING,
    "A group's bounding box does not enclose its children",
    """The result is undefined (4.6.4): a reader that trusts the box drops the group while part of it is in view.
    The box may be short by 1% of its longest side. Text, Extrusions, Billboards and Inlines are not measured.""",
    wrong=f"Group {{ bboxSize 1 1 1 children {BOX} }}",
    right=f"Group {{ bboxSize 2 2 2 children {BOX} }}",
)

SLACK = 0.01
NOTHING = np.zeros((0, 3))
CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
POLES = np.concatenate((np.eye(3), -np.eye(3)))
RIM = POLES[[0, 2, 3, 5]]
UP = POLES[1]


def bounding_boxes(survey: Survey) -> None:
    boxed = []
    for node in survey.every(*types_with(Trait.GROUP)):
        if "bboxSize" in node.values and node.kind.children_field and min(node["bboxSize"]) >= 0:
            boxed.append(node)
    surfaces = _SurfacePoints(survey)
    for node in filter(survey.has_known_values, boxed):
        with np.errstate(all="ignore"):  # Nested scales can overflow.
            points = surfaces.of_children(node)
            size = np.array(node["bboxSize"])
            excess = (np.abs(points - node["bboxCenter"]) - size / 2).max(initial=0)
        if excess > SLACK * size.max() + 1e-6:
            message = f"the children reach at least {excess:.4g} beyond the bounding box"
            survey.report(BOX_TOO_SMALL, node.place("bboxSize"), message, hint="enlarge the box, or leave it out")


class _SurfacePoints:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._of_node: dict[Node, Array] = {}
        self._of_arrays: dict[tuple[int, int], Array] = {}

    def of_children(self, group: Node) -> Array:
        children = standard_nodes(selected_children(group), CHILD)
        return _extremes(np.concatenate([NOTHING, *[self._of(child) for child in children]]))

    def _of(self, node: Node) -> Array:
        if node not in self._of_node:
            self._of_node[node] = NOTHING  # This ends the recursion if a node leads back here.
            self._of_node[node] = self._compute(node) if self._survey.has_known_values(node) else NOTHING
        return self._of_node[node]

    def _compute(self, node: Node) -> Array:
        traits = node.kind.traits
        if Trait.TRANSFORM in traits:
            return transform_points(transform_matrix(node), self.of_children(node))
        if node.kind.children_field and Trait.BILLBOARD not in traits:
            return self.of_children(node)
        if Trait.SHAPE in traits:
            geometry = node.node_at("geometry")
            return self._of(geometry) if geometry else NOTHING
        if "coord" in node.kind.fields and node.kind.name in VRML97:
            return self._of_vertices(node)
        if node.kind.name == "ElevationGrid" and not self._survey.is_unvisited("box", node["height"], node):
            return NOTHING
        return _of_primitive(node)

    def _of_vertices(self, node: Node) -> Array:
        holder = node.node_at("coord")
        if not (holder and self._survey.has_known_values(holder)) or holder.kind.name == "GeoCoordinate":
            return NOTHING
        points = holder["point"]
        index = node["coordIndex"] if "coordIndex" in node.kind.fields else None
        key = (id(points), id(index))
        if key not in self._of_arrays:
            if index is not None and not self._survey.is_unvisited("box", index, points):
                return NOTHING
            used = points if index is None else points.take(index[(index >= 0) & (index < len(points))], axis=0)
            self._of_arrays[key] = _extremes(used)
        return self._of_arrays[key]


def _of_primitive(node: Node) -> Array:
    name = node.kind.name
    points = NOTHING
    if name == "Box":
        points = CORNERS * node["size"]
    elif name == "Sphere":
        points = POLES * node["radius"]
    elif name == "Cone" and node["side"]:
        points = np.vstack((RIM * node["bottomRadius"] - UP * node["height"] / 2, UP * node["height"] / 2))
    elif name == "Cylinder" and node["side"]:
        points = np.vstack([RIM * node["radius"] + UP * end * node["height"] for end in (-0.5, 0.5)])
    elif name == "ElevationGrid" and min(node["xDimension"], node["zDimension"], len(node["height"])) > 1:
        across = node["xDimension"]
        heights = node["height"][: across * node["zDimension"]]
        chosen = np.array((0, len(heights) - 1, heights.argmin(), heights.argmax()))
        points = np.c_[chosen % across * node["xSpacing"], heights[chosen], chosen // across * node["zSpacing"]]
    return points


def _extremes(points: Array) -> Array:
    """Reduce many points to those that are least and greatest along each axis."""
    if len(points) <= len(CORNERS):
        return points
    return points.take(np.concatenate((points.argmin(axis=0), points.argmax(axis=0))), axis=0)
