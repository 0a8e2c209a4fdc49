"""Meshes for the shapes that Inventor tessellates itself: NURBS, and primitives that are drawn as lines or points."""

from itertools import product

import numpy as np

from vrmltool.language.dialects.extensions.nurbs import Floats, Spline, sample
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.inventor import grid_corners
from vrmltool.language.dialects.vrml1.open_inventor.meshes import BINDING_NODES
from vrmltool.language.dialects.vrml1.open_inventor.nodes import stand_in, unnamed
from vrmltool.language.dialects.vrml1.open_inventor.properties import START
from vrmltool.language.dialects.vrml1.shapes import CUBE_CORNERS, CUBE_FACES
from vrmltool.language.dialects.vrml1.state import State
from vrmltool.language.scene import Node

NURBS = frozenset({"IndexedNurbsCurve", "IndexedNurbsSurface", "NurbsCurve", "NurbsSurface"})
MERIDIANS = 16
PARALLELS = 9
SMOOTH = 1.0  # This crease angle, in radians, smooths a sampled surface and keeps its sharp folds.
_PLAIN: State = {"MaterialBinding": BINDING_NODES["MaterialBinding", "OVERALL"], "Normal": START["Normal"]}


def _faces(shape: Node, grids: list[Floats]) -> tuple[Node, State]:
    """An IndexedFaceSet of the quadrilaterals between the rows and columns of some grids of points."""
    points = np.concatenate([grid.reshape(-1, 3) for grid in grids]).round(7)
    faces = []
    first = 0
    for grid in grids:
        faces.append(grid_corners(*grid.shape[:2])[:, ::-1] + first)
        first += grid.size // 3
    index = np.insert(np.concatenate(faces), 4, -1, axis=1).ravel().astype(np.int32)
    coordinates = unnamed("Coordinate3", shape, point=points)
    return stand_in("IndexedFaceSet", shape, coordIndex=index), {**_PLAIN, "Coordinate3": coordinates}


def primitive_mesh(shape: Node) -> tuple[Node, State] | None:
    """The faces of a Cone, a Cube, a Cylinder or a Sphere. None if it shows no part."""
    if shape.kind.name == "Cube":
        corners = unnamed("Coordinate3", shape, point=CUBE_CORNERS * (shape["width"], shape["height"], shape["depth"]))
        return stand_in("IndexedFaceSet", shape, coordIndex=CUBE_FACES), {**_PLAIN, "Coordinate3": corners}
    angles = np.linspace(0, 2 * np.pi, MERIDIANS + 1)
    grids = []
    for outline in _outlines(shape):
        points = [(r * np.sin(angle), y, r * np.cos(angle)) for (r, y), angle in product(outline, angles)]
        grids.append(np.array(points).reshape(len(outline), len(angles), 3))
    return _faces(shape, grids) if grids else None


def _outlines(shape: Node) -> list[list[tuple[float, float]]]:
    """For each part of a round primitive that is shown, the radius and the height of its circles."""
    if shape.kind.name == "Sphere":
        angles = np.linspace(0, np.pi, PARALLELS)
        return [[(shape["radius"] * np.sin(angle), -shape["radius"] * np.cos(angle)) for angle in angles]]
    top = shape["height"] / 2
    is_cone = shape.kind.name == "Cone"
    radius = shape["bottomRadius" if is_cone else "radius"]
    parts = {"SIDES": [(radius, -top), (0 if is_cone else radius, top)], "BOTTOM": [(0, -top), (radius, -top)]}
    if not is_cone:
        parts["TOP"] = [(radius, top), (0, top)]
    return [outline for name, outline in parts.items() if shape["parts"] & {name, "ALL"}]


def nurbs_mesh(shape: Node, state: State, factory: NodeFactory) -> tuple[Node, State] | None:
    """The line or the faces through samples of a curve or a surface. None if it is empty or faulty."""
    is_curve = shape.kind.name.endswith("Curve")
    directions = [("numControlPoints", "knotVector")]
    if not is_curve:
        directions = [("numVControlPoints", "vKnotVector"), ("numUControlPoints", "uKnotVector")]
    if not any(shape[count] for count, _ in directions):
        return None
    control = state["Coordinate3"]["point"]
    is_rational = state["Coordinate4"] is not START["Coordinate4"]
    weights = state["Coordinate4"]["point"][:, 3] if is_rational else np.ones(len(control))
    try:
        if "coordIndex" in shape.kind.fields:
            index = shape["coordIndex"]
            if not ((index >= 0) & (index < len(control))).all():
                raise ValueError("its coordIndex names a point that does not exist")
            control = control[index]
            weights = weights[index]
        splines = [
            Spline(shape[count], len(shape[knots]) - shape[count], shape[knots], 0) for count, knots in directions
        ]
        factory.count_generated(int(np.prod([spline.steps + 1 for spline in splines])), shape)
        points = sample(control, weights, *splines)
    except ValueError as error:
        factory.report_loss(shape, f"this {shape.kind.name} is left out: {error}")
        return None
    if is_curve:
        line = stand_in("IndexedLineSet", shape, coordIndex=np.arange(len(points), dtype=np.int32))
        return line, {**_PLAIN, "Coordinate3": unnamed("Coordinate3", shape, point=points.round(7))}
    if state["LinearProfile"].values:
        factory.report_loss(shape, "the profiles that trim a NURBS surface are left out, so all of it is drawn")
    faces, changes = _faces(shape, [points])
    rows, columns = points.shape[:2]
    parameters = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), axis=-1)
    changes["TextureCoordinate2"] = unnamed("TextureCoordinate2", shape, point=parameters.reshape(-1, 2).round(7))
    changes["ShapeHints"] = unnamed("ShapeHints", shape, **{**state["ShapeHints"].values, "creaseAngle": SMOOTH})
    return faces, changes
