"""Extension nodes whose standard form has to be computed: X3D's 2D shapes and sets of triangles, and NURBS.

Each function reads an extension node and returns a standard type with the fields that it has computed. The node's other
fields stay if the standard type has them. A function raises ValueError for values that describe nothing.
"""

import math
from collections.abc import Callable
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vrmltool.language.dialects.extensions.nurbs import Spline, sample
from vrmltool.language.schema import FieldType
from vrmltool.language.schema.fields import MFFloat, MFInt32, MFVec2f, SFBool, SFFloat, SFInt32, SFString, SFVec2f

Array: TypeAlias = NDArray[Any]
Standard: TypeAlias = tuple[str, dict[str, Any]]  # In the fields, an array stands for the Coordinate that holds it.

CIRCLE_SEGMENTS = 64
PATH_TESSELLATION = -16  # A negative tessellation counts the steps for each control point.
SMOOTH = 3.14159  # a creaseAngle


class Extension(Protocol):
    type: str
    is_x3d: bool  # Whether the node stands in an X3D file.

    def read(self, name: str, kind: FieldType, default: Any = None) -> Any:
        """Return the value of one of the node's fields."""

    def points(self, name: str) -> Array:
        """The points in a field: given as numbers, or by a Coordinate."""

    def has(self, name: str) -> bool:
        """Whether the node gives a field a value or an IS."""

    def inner(self, name: str) -> "Extension | None":
        """The node in one of its fields."""

    def generate(self, count: int) -> None:
        """Count so many vertices against the limits, before they are made."""


def _coord_index(rows: Array) -> Array:
    """Return a coordIndex with one face for each row of vertices."""
    return np.column_stack([rows, np.full(len(rows), -1)]).ravel()


def _runs(node: Extension, counts: str | None) -> list[Array]:
    """The vertices of each strip, fan or line: the next so many points, or the parts of `index` between its -1s."""
    if counts is None:
        index = node.read("index", MFInt32)
        return [run[run >= 0] for run in np.split(index, np.flatnonzero(index < 0))]
    sizes = node.read(counts, MFInt32).clip(0)
    total = int(sizes.sum(dtype=np.int64))
    if total > len(node.points("coord")):
        raise ValueError(f"{counts} adds up to more points than there are")
    return np.split(np.arange(total), np.cumsum(sizes)[:-1])


def _faces(rows: Array, node: Extension) -> Standard:
    # X3D smooths the whole of these sets unless normals go by face.
    smooth = {"creaseAngle": SMOOTH} if node.read("normalPerVertex", SFBool, True) else {}
    return "IndexedFaceSet", {"coordIndex": _coord_index(rows), **smooth}


def _polygon_set(corners: int, indexed: bool) -> Callable[[Extension], Standard]:
    def convert(node: Extension) -> Standard:
        index = node.read("index", MFInt32) if indexed else np.arange(len(node.points("coord")))
        return _faces(index[: len(index) - len(index) % corners].reshape(-1, corners), node)

    return convert


def _triangle_runs(counts: str | None, *, fans: bool) -> Callable[[Extension], Standard]:
    def convert(node: Extension) -> Standard:
        rows = [np.zeros((0, 3), int)]
        for run in _runs(node, counts):
            triangle = np.arange(max(len(run) - 2, 0))
            if fans:
                corners = (np.zeros_like(triangle), triangle + 1, triangle + 2)
            else:
                # Every second triangle of a strip is turned over, so that all face the same way.
                corners = (triangle + triangle % 2, triangle + 1 - triangle % 2, triangle + 2)
            rows.append(run[np.column_stack(corners)])
        return _faces(np.concatenate(rows), node)

    return convert


def _line_set(node: Extension) -> Standard:
    return "IndexedLineSet", {"coordIndex": np.concatenate([[*run, -1] for run in _runs(node, "vertexCount")])}


def _in_space(points: Array) -> Array:
    return np.column_stack([points, np.zeros(len(points))])


def _polyline(points: Array) -> Standard:
    return "IndexedLineSet", {"coord": points, "coordIndex": np.arange(len(points))}


def _flat(node: Extension, points: Array, rows: Array, corner: Array | float, size: Array | float) -> Standard:
    """Faces in the plane z = 0. The texture spans `size` from `corner`."""
    mapped = (points - corner) / np.where(size, size, 1)
    return "IndexedFaceSet", {
        **({} if node.has("solid") else {"solid": False}),
        "coord": _in_space(points),
        "texCoord": mapped,
        "coordIndex": _coord_index(rows),
    }


def _arc(radius: float, start: float = 0.0, end: float = 0.0) -> Array:
    """Return the points of a counterclockwise arc, with both its ends. Equal angles give the whole circle."""
    sweep = (end - start) % math.tau or math.tau
    angles = np.linspace(start, start + sweep, math.ceil(CIRCLE_SEGMENTS * sweep / math.tau) + 1)
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def _arc_of(node: Extension) -> Array:
    angles = node.read("startAngle", SFFloat, 0.0), node.read("endAngle", SFFloat, math.pi / 2)
    return _arc(node.read("radius", SFFloat, 1.0), *angles)


def _closed_arc(node: Extension) -> Standard:
    points = _arc_of(node)
    radius = node.read("radius", SFFloat, 1.0)
    if node.read("closureType", SFString, "PIE") == "PIE":
        points = np.vstack([(0, 0), points])
    rim_index = np.arange(1, len(points) - 1)
    fan = np.column_stack([np.zeros_like(rim_index), rim_index, rim_index + 1])
    return _flat(node, points, fan, -radius, 2 * radius)


def _disk(node: Extension, outer_field: str = "outerRadius") -> Standard:
    inner = node.read("innerRadius", SFFloat, 0.0)
    outer = node.read(outer_field, SFFloat, 1.0)
    if inner == outer:
        return _polyline(_in_space(_arc(outer)))
    rim = _arc(outer)[:-1]
    rim_index = np.arange(CIRCLE_SEGMENTS)
    if not inner:
        return _flat(node, rim, rim_index[None], -outer, 2 * outer)
    following = np.roll(rim_index, -1)
    rows = np.column_stack([rim_index, following, following + len(rim_index), rim_index + len(rim_index)])
    return _flat(node, np.vstack([rim, _arc(inner)[:-1]]), rows, -outer, 2 * outer)


def _rectangle(node: Extension) -> Standard:
    size = np.array(node.read("size", SFVec2f, (2.0, 2.0)))
    return _flat(node, np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * size / 2, np.arange(4)[None], -size / 2, size)


def _flat_triangles(node: Extension) -> Standard:
    points = node.read("vertices", MFVec2f)
    if len(points) < 3:
        return "IndexedFaceSet", {}
    rows = np.arange(len(points) // 3 * 3).reshape(-1, 3)
    return _flat(node, points, rows, points.min(axis=0), np.ptp(points, axis=0))


def _flat_polyline(node: Extension) -> Standard:
    return _polyline(_in_space(np.vstack([node.read(name, MFVec2f) for name in ("lineSegments", "point")])))


def _curve(node: Extension, points: str, weights: str, tessellation: int) -> tuple[Spline, Array]:
    control = _in_space(node.read(points, MFVec2f)) if node.type == "NurbsCurve2D" else node.points(points)
    spline = Spline(len(control), node.read("order", SFInt32, 3), node.read("knot", MFFloat), tessellation)
    node.generate(spline.steps * spline.order)
    return spline, sample(control, node.read(weights, MFFloat), spline, is_weighted=node.is_x3d)


def _inner_curve(node: Extension, field: str) -> Array:
    """The points of the curve or the polyline in a field."""
    curve = node.inner(field)
    if curve and curve.type == "ContourPolyline2D":
        return _in_space(curve.read("controlPoint", MFVec2f))
    if curve and curve.type in ("NurbsCurve", "NurbsCurve2D"):
        return _curve(curve, "controlPoint", "weight", curve.read("tessellation", SFInt32, 0))[1]
    raise ValueError(f"it has no {field}")


def _swept_surface(node: Extension) -> Standard:
    curves = {"crossSection": _inner_curve(node, "crossSectionCurve")[:, :2]}
    curves["spine"] = _inner_curve(node, "trajectoryCurve")
    return "Extrusion", {**curves, "beginCap": False, "endCap": False, "creaseAngle": 1.0}


def _nurbs_curve(node: Extension) -> Standard:
    return _polyline(_curve(node, "controlPoint", "weight", node.read("tessellation", SFInt32, 0))[1])


def _nurbs_path(node: Extension) -> Standard:
    is_x3d = len(node.points("controlPoint")) > 0
    if is_x3d:
        spline, points = _curve(node, "controlPoint", "weight", PATH_TESSELLATION)
    else:
        spline, points = _curve(node, "keyValue", "keyWeight", PATH_TESSELLATION)
    keys = spline.parameters()
    if not node.read("fractionAbsolute", SFBool, True):
        keys = (keys - keys[0]) / np.ptp(keys)
    return "PositionInterpolator", {"key": keys, "keyValue": points}


def _surface_direction(node: Extension, axis: str) -> Spline:
    return Spline(
        node.read(f"{axis}Dimension", SFInt32, 0),
        node.read(f"{axis}Order", SFInt32, 3),
        node.read(f"{axis}Knot", MFFloat),
        node.read(f"{axis}Tessellation", SFInt32, 0),
    )


def _nurbs_surface(node: Extension) -> Standard:
    # 1. Sample the surface on a grid, over which the texture is spread evenly.
    v = _surface_direction(node, "v")
    u = _surface_direction(node, "u")
    node.generate(max(u.steps, u.count) * max(v.steps, v.count) * max(u.order, v.order))
    points = sample(node.points("controlPoint"), node.read("weight", MFFloat), v, u, is_weighted=node.is_x3d)
    rows, columns = points.shape[:2]
    mapped = np.dstack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows))).reshape(-1, 2)
    # 2. Cut each cell of the grid, with the corners a, b, c and d, into two triangles.
    grid = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = (corner.ravel() for corner in (grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]))
    triangles = np.column_stack([a, b, c, a, c, d]).reshape(-1, 3)
    fields = {"coord": points.reshape(-1, 3), "texCoord": mapped, "coordIndex": _coord_index(triangles)}
    return "IndexedFaceSet", {"creaseAngle": 1.0, **fields}


def _opaque_colours(node: Extension) -> Standard:
    numbers = node.read("color", MFFloat)
    return "Color", {"color": numbers[: len(numbers) // 4 * 4].reshape(-1, 4)[:, :3]}


COMPUTED: dict[str, Callable[[Extension], Standard]] = {
    "Arc2D": lambda node: _polyline(_in_space(_arc_of(node))),
    "ArcClose2D": _closed_arc,
    "Circle": lambda node: _disk(node, "radius"),
    "Circle2D": lambda node: _polyline(_in_space(_arc(node.read("radius", SFFloat, 1.0)))),
    "ColorRGBA": _opaque_colours,
    "Coordinate2D": lambda node: ("Coordinate", {"point": _in_space(node.read("point", MFVec2f))}),
    "Disk2D": _disk,
    "IndexedQuadSet": _polygon_set(4, indexed=True),
    "IndexedTriangleFanSet": _triangle_runs(None, fans=True),
    "IndexedTriangleSet": _polygon_set(3, indexed=True),
    "IndexedTriangleStripSet": _triangle_runs(None, fans=False),
    "LineSet": _line_set,
    "NurbsCurve": _nurbs_curve,
    "NurbsPatchSurface": _nurbs_surface,
    "NurbsPositionInterpolator": _nurbs_path,
    "NurbsSurface": _nurbs_surface,
    "NurbsSweptSurface": _swept_surface,
    "NurbsTrimmedSurface": _nurbs_surface,
    "Polyline2D": _flat_polyline,
    "Polypoint2D": lambda node: ("PointSet", {"coord": _in_space(node.read("point", MFVec2f))}),
    "QuadSet": _polygon_set(4, indexed=False),
    "Rectangle": _rectangle,
    "Rectangle2D": _rectangle,
    "TriangleFanSet": _triangle_runs("fanCount", fans=True),
    "TriangleSet": _polygon_set(3, indexed=False),
    "TriangleSet2D": _flat_triangles,
    "TriangleStripSet": _triangle_runs("stripCount", fans=False),
}
