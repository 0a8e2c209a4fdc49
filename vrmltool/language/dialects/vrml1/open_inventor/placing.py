"""The matrices of Inventor's transformations and repeating groups, and the extent of restated nodes."""

from itertools import product
from math import prod

import numpy as np

from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.matrices import HUGE, Matrix
from vrmltool.language.dialects.vrml1.open_inventor.nodes import ignored_fields, stand_in, unnamed
from vrmltool.language.dialects.vrml1.shapes import CUBE_CORNERS, SIZES
from vrmltool.language.dialects.vrml1.state import SEPARATORS
from vrmltool.language.dialects.vrml1.transformations import (
    MIRROR,
    TRANSFORMATIONS,
    CombinedTransform,
    transformation_of,
)
from vrmltool.language.scene import Node

UNMOVED = np.eye(4)
NO_POINTS = np.zeros((0, 3))
FLATTEST = 1e-12  # A matrix whose smallest scale is less than this share of its largest is taken to be singular.


def matrix_of(node: Node, factory: NodeFactory) -> Matrix:
    """The 4 by 4 matrix, for column vectors, of one of VRML 1.0's transformation nodes."""
    transformation, mirrors = transformation_of(node, False, factory)
    combined = CombinedTransform()
    combined.add(transformation.fields)
    matrix = np.eye(4)
    matrix[:3, :3] = combined.linear * MIRROR if mirrors else combined.linear
    matrix[:3, 3] = combined.offset
    return matrix


def undoing(node: Node, current: Matrix, factory: NodeFactory) -> Node | None:
    """The MatrixTransform that does the work of a ResetTransform or an AntiSquish under the `current` matrix."""
    is_reset = node.kind.name == "ResetTransform"
    if is_reset and (ignored_fields(node) or "TRANSFORM" not in node["whatToReset"]):
        return None
    left, scales, right = np.linalg.svd(current[:3, :3])
    if scales[-1] <= FLATTEST * scales[0]:
        factory.report_loss(node, f"this {node.kind.name} cannot undo a scale of 0")
        return None
    wanted = np.eye(4)
    if not is_reset:
        wanted[:3, :3] = left @ right * _even_scale(node["sizing"], current[:3, :3], scales)
        wanted[:3, 3] = current[:3, 3]
    matrix = np.linalg.solve(current, wanted).clip(-HUGE, HUGE)
    return stand_in("MatrixTransform", node, matrix=tuple(matrix.T.ravel().tolist()))


def _even_scale(sizing: str, linear: Matrix, scales: Matrix) -> float:
    sizes = {
        **dict(zip("XYZ", np.linalg.norm(linear, axis=0), strict=True)),
        "AVERAGE_DIMENSION": scales.mean(),
        "BIGGEST_DIMENSION": scales.max(),
        "SMALLEST_DIMENSION": scales.min(),
        "LONGEST_DIAGONAL": 2 * np.linalg.norm(CUBE_CORNERS @ linear.T, axis=1).max(),
    }
    return float(sizes[sizing])


def _counts(array: Node) -> list[int]:
    return [max(array[f"numElements{axis}"], 0) for axis in "321"]


def number_of_copies(group: Node) -> int:
    return prod(_counts(group)) if group.kind.name == "Array" else len(group["matrix"])


def placements(group: Node) -> list[Node]:
    """The transformation of each copy of an Array or a MultipleCopy, in the order of traversal."""
    if group.kind.name == "MultipleCopy":
        return [unnamed("MatrixTransform", group, matrix=tuple(row)) for row in group["matrix"].tolist()]
    if not number_of_copies(group):
        return []
    counts = _counts(group)
    steps = np.array(list(product(*map(range, counts))), float)
    if group["origin"] == "CENTER":
        steps -= (np.array(counts) - 1) / 2
    elif group["origin"] == "LAST":
        steps = 0 - steps
    offsets = steps @ np.array([group[f"separation{axis}"] for axis in "321"])
    return [unnamed("Translation", group, translation=tuple(offset)) for offset in offsets.round(9).tolist()]


class Extents:
    """Rough boxes of restated nodes, for the things that Inventor measures in pixels."""

    def __init__(self, factory: NodeFactory) -> None:
        self._factory = factory
        self._known: dict[Node, tuple[Matrix, Matrix]] = {}

    def box(self, nodes: list[Node]) -> tuple[Matrix, Matrix]:
        """The centre and the sides of the box of some siblings. Both are 0 if they draw nothing."""
        corners, _ = self._of_siblings(nodes)
        return (corners.mean(axis=0), np.ptp(corners, axis=0)) if len(corners) else (np.zeros(3), np.zeros(3))

    def _of_siblings(self, nodes: list[Node]) -> tuple[Matrix, Matrix]:
        found = [NO_POINTS]
        matrix = UNMOVED
        for node in nodes:
            if node not in self._known:
                self._known[node] = self._measure(node)
            corners, effect = self._known[node]
            found.append(corners @ matrix[:3, :3].T + matrix[:3, 3])
            matrix = (matrix @ effect).clip(-HUGE, HUGE)
        return _corners(np.concatenate(found)), matrix

    def _measure(self, node: Node) -> tuple[Matrix, Matrix]:
        """The corners of the node's box, and the matrix that it applies to later siblings."""
        kind = node.kind.name
        if kind in TRANSFORMATIONS:
            return NO_POINTS, matrix_of(node, self._factory)
        if kind == "Coordinate3":
            return _corners(node["point"]), UNMOVED
        if kind in SIZES:
            sides = [node[name] * (2 if name.lower().endswith("radius") else 1) for name in SIZES[kind]]
            return CUBE_CORNERS * np.resize(sides, 3), UNMOVED
        if kind == "AsciiText":
            return np.zeros((1, 3)), UNMOVED
        corners, matrix = self._of_siblings(node.values.get("children", []))
        return corners, UNMOVED if kind in SEPARATORS or kind == "TransformSeparator" else matrix


def _corners(points: Matrix) -> Matrix:
    if not len(points):
        return NO_POINTS
    low = points.min(axis=0).clip(-HUGE, HUGE)
    high = points.max(axis=0).clip(-HUGE, HUGE)
    corners: Matrix = low + (CUBE_CORNERS + 0.5) * (high - low)
    return corners
