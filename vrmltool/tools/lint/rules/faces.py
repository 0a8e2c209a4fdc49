"""Rules for the shape of each face: degenerate, self-intersecting, non-planar or concave, or with reversed normals."""

from typing import NamedTuple

import numpy as np

from vrmltool.common.diagnostics import Code, Severity, plural
from vrmltool.language.scene import Node
from vrmltool.tools.lint.rules.columns import Array
from vrmltool.tools.lint.rules.examples import SQUARE, face_set
from vrmltool.tools.lint.rules.indices import Indices
from vrmltool.tools.lint.rules.polygons import Fault, find_faults
from vrmltool.tools.lint.survey import Survey, and_others, number_place

_ELL = ("2 1 0, 1 1 0, 1 2 0, 0 2 0, 0 0 0, 2 0 0", "coordIndex [ 0 1 2 3 4 5 -1 ]")
_LIT = (SQUARE, "coordIndex [ 0 1 2 3 -1 ]", "normalPerVertex FALSE", "normal Normal { vector 0 0 -1 }")

DEGENERATE_FACE = Code(
    "degenerate-face",
    Severity.WARNING,
    "A face has no area",
    """A face needs three vertices that neither coincide nor lie on one line; otherwise the result is undefined
    (6.23). It has no normal, which shows as black specks in some readers.""",
    wrong=face_set(SQUARE, "coordIndex [ 0 1 2 -1  0 2 2 -1 ]"),
    right=face_set(SQUARE, "coordIndex [ 0 1 2 -1  0 2 3 -1 ]"),
)
CROSSED_FACE = Code(
    "self-intersecting-face",
    Severity.WARNING,
    "A face crosses itself",
    """The result is undefined (6.23). Its vertices are out of order, or the -1 between two faces is missing.
    Edges that cross are looked for in faces of up to 100 vertices.""",
    wrong=face_set(SQUARE, "coordIndex [ 0 1 2  0 2 3 ]"),
    right=face_set(SQUARE, "coordIndex [ 0 1 2 -1  0 2 3 ]"),
)
NON_PLANAR_FACE = Code(
    "non-planar-face",
    Severity.WARNING,
    "A face's vertices do not lie in one plane",
    """The result is undefined (6.23): each reader cuts the face into triangles in its own way, and so draws another
    surface. A vertex may be off the plane by 2% of the face's radius.""",
    wrong=face_set("0 0 0, 1 0 0, 1 1 1, 0 1 0", "coordIndex [ 0 1 2 3 -1 ]"),
    right=face_set("0 0 0, 1 0 0, 1 1 1, 0 1 0", "coordIndex [ 0 1 2 -1  0 2 3 -1 ]"),
)
CONCAVE_FACE = Code(
    "concave-face",
    Severity.WARNING,
    "A face is concave, but is declared convex",
    """`convex TRUE` is the default (4.6.3.4), as is `faceType CONVEX` in VRML 1.0. Readers that trust it draw a fan
    of triangles, which covers the dent. The same holds for the caps of an Extrusion.""",
    wrong=face_set(*_ELL),
    right=face_set(*_ELL, "convex FALSE"),
)
NORMALS_REVERSED = Code(
    "normals-reversed",
    Severity.WARNING,
    "The normals point against the order of the vertices",
    """Under `ccw TRUE` a face's vertices run counterclockwise as seen from where its normals point; otherwise the
    result is undefined (4.6.3.4). The shape is lit from behind, or is culled from the side that is lit.""",
    wrong=face_set(*_LIT),
    right=face_set(*_LIT, "ccw FALSE"),
)

MOSTLY = 0.9


class FaceSet(NamedTuple):
    node: Node
    corners: Array  # Indices as in coordIndex, all of them valid for the points.
    points: Array
    convex: bool


def check_faces(survey: Survey, indices: Indices, face_sets: list[FaceSet]) -> None:
    """Report the first face with each kind of fault in each face set."""
    # 1. Find the faulty faces of all the face sets at once.
    chosen = []
    for faces in face_sets:
        if survey.is_unvisited("faces", faces.corners, faces.points, faces.convex):
            chosen.append(faces)
    if not chosen:
        return
    _, index_lists, points, convex = zip(*chosen, strict=True)
    found = find_faults(index_lists, points, convex)

    # 2. Group the faces by face set and by kind of fault. A repeated vertex has the same code as a crossing.
    kinds = np.where(found.faults == Fault.REPEATED_VERTEX, Fault.CROSSED, found.faults)
    groups = found.owners * len(Fault) + kinds
    order = groups.argsort(kind="stable")
    _, starts, counts = np.unique(groups[order], return_index=True, return_counts=True)

    # 3. Report the first face of each group.
    for start, count in zip(starts.tolist(), counts.tolist(), strict=True):
        members = order[start : start + count]
        first = members[0]
        faces = chosen[found.owners[first]]
        fault = Fault(found.faults[first])
        node = faces.node
        if not survey.is_unvisited(fault.name, faces.corners):
            continue
        if node.kind.name == "Extrusion":
            _report_cap(survey, node, fault)
            continue
        code, what, hint = _wording(fault, int(found.sizes[first]), survey.vrml1)
        message = f"this face {what}"
        if count > 1:
            message += and_others(count, indices.counts(node).faces)
        place = number_place(node, "coordIndex", found.positions[first])
        corners = _three_corners(faces.corners, found.positions[members], found.sizes[members])
        survey.report(code, place, message, hint=hint, values=corners)


def _three_corners(corners: Array, positions: Array, sizes: Array) -> Array:
    """The first, the middle and the last corner of each face, which are enough to tell faces apart."""
    chosen = np.column_stack((positions, positions + sizes // 2, positions + sizes - 1))
    return corners.take(chosen, mode="clip")


def _wording(fault: Fault, size: int, vrml1: bool) -> tuple[Code, str, str | None]:
    declare = "put ShapeHints { faceType UNKNOWN_FACE_TYPE } before it" if vrml1 else "add convex FALSE"
    if fault is Fault.DEGENERATE:
        what = f"has only {plural(size, 'vertex', 'vertices')}" if size < 3 else "has no area"
        return DEGENERATE_FACE, what, "lines belong in an IndexedLineSet" if size == 2 else None
    if fault is Fault.REPEATED_VERTEX:
        return CROSSED_FACE, "passes a vertex twice", f"is a -1 missing between faces? If it has a hole, {declare}"
    if fault is Fault.CROSSED:
        return CROSSED_FACE, "crosses itself", "check the order of its vertices"
    if fault is Fault.NON_PLANAR:
        return NON_PLANAR_FACE, "is not planar", "split it into triangles"
    return CONCAVE_FACE, "is concave, but counts as convex", declare


def _report_cap(survey: Survey, node: Node, fault: Fault) -> None:
    if fault is Fault.CONCAVE:
        message = "the caps are concave, but count as convex"
        survey.report(CONCAVE_FACE, node.place("crossSection"), message, hint="add convex FALSE")
    elif fault is Fault.CROSSED:
        survey.report(CROSSED_FACE, node.place("crossSection"), "the outline of the caps crosses itself")


def check_orientation(survey: Survey, node: Node, points: Array, normals: Array) -> None:
    """Report normals that point against the order of the vertices, in an IndexedFaceSet with valid indices.

    The first corner is tested alone, which clears nearly every shape.
    """
    index = node["coordIndex"]
    per_vertex = node["normalPerVertex"]
    normal_index = node["normalIndex"]
    if per_vertex and not len(normal_index):
        normal_index = index

    # 1. Test the first corner. Plain floats are used because numpy is slow for a single vector.
    corner = index[:3].tolist()
    if len(corner) < 3 or min(corner) < 0:
        return
    (ax, ay, az), (bx, by, bz), (cx, cy, cz) = points.take(corner, axis=0).tolist()
    bx, by, bz = bx - ax, by - ay, bz - az
    cx, cy, cz = cx - ax, cy - ay, cz - az
    x, y, z = normals[normal_index[0] if len(normal_index) else 0].tolist()
    facing = 1 if node["ccw"] else -1
    if facing * (x * (by * cz - bz * cy) + y * (bz * cx - bx * cz) + z * (bx * cy - by * cx)) > 0:
        return
    if not survey.is_unvisited("orientation", index, points, normals, normal_index, node["ccw"]):
        return

    # 2. Compute each face's normal from the order of its vertices.
    positions = np.flatnonzero(index >= 0)
    is_first = np.diff(positions, prepend=-2) > 1
    starts = np.flatnonzero(is_first)
    faces = np.cumsum(is_first) - 1
    spokes = points[index[positions]] - points[index[positions[starts]]][faces]
    geometric = np.add.reduceat(np.cross(spokes, np.roll(spokes, -1, axis=0)), starts)

    # 3. Compare these with the normals that the file states.
    if per_vertex:
        stated = np.add.reduceat(normals[normal_index[positions]], starts)
    else:
        stated = normals[normal_index[: len(starts)]] if len(normal_index) else normals[: len(starts)]
    agreement = facing * np.einsum("ij,ij->i", geometric, stated)
    against = np.count_nonzero(agreement < 0)
    if against > MOSTLY * np.count_nonzero(agreement):
        message = f"the normals point against the order of the vertices on {against:,} of {plural(len(starts), 'face')}"
        hint = f"if the normals are right, set ccw {'FALSE' if node['ccw'] else 'TRUE'}"
        survey.report(NORMALS_REVERSED, node.place("normal"), message, hint=hint)
