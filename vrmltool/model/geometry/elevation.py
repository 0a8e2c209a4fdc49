"""Builds the mesh of an ElevationGrid (6.17)."""

from functools import partial

import numpy as np

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink, plural
from vrmltool.common.diagnostics.catalogue.running import MISSING_GEOMETRY
from vrmltool.common.maths import Floats
from vrmltool.language.scene import Node
from vrmltool.model.geometry.bindings import Layout, surface_mesh
from vrmltool.model.geometry.mesh import Mesh
from vrmltool.model.geometry.normals import generated_normals, grid_normals
from vrmltool.model.geometry.polygons import Polygons


def elevation_grid(node: Node, sink: Sink, budget: Budget) -> Mesh | None:
    columns, declared_rows, heights = node["xDimension"], node["zDimension"], node["height"]
    if columns < 2 or declared_rows < 2:
        return None
    rows = min(declared_rows, len(heights) // columns)
    if rows < declared_rows:
        outcome = f"{rows:,} of its rows are drawn" if rows > 1 else "it is not drawn"
        message = f"a grid of {columns:,} by {declared_rows:,} has only {plural(len(heights), 'height')}: {outcome}"
        sink.report(MISSING_GEOMETRY, node.place("height"), message, lost=True)
        if rows < 2:
            return None
    count = rows * columns
    i = np.tile(np.arange(columns), rows)
    j = np.arange(rows).repeat(columns)
    points = np.stack((i * node["xSpacing"], heights[:count], j * node["zSpacing"]), axis=1)
    firsts = np.arange(count, dtype=np.int32).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    corners = (firsts + np.array((0, columns, columns + 1, 1), np.int32)).ravel()
    polygons = Polygons(points, corners, np.full(len(firsts), 4, np.int32), node, budget.limits)

    def tex_coords() -> Floats:
        s, t = np.meshgrid(np.arange(columns) / (columns - 1), np.arange(rows) / (declared_rows - 1))
        return np.stack((s.ravel(), t.ravel()), axis=1)

    cells = np.arange(len(firsts))
    layout = Layout(slice(0, count), count - 1, cells.view, corners.view, polygons.by_face, polygons.by_corner)
    if node["normalPerVertex"]:
        normals = partial(grid_normals, polygons, node["creaseAngle"])
    else:  # Each quadrilateral gets one normal, even if it is not planar.
        normals = partial(generated_normals, polygons, 0)
    return surface_mesh(node, polygons, layout, normals, tex_coords, sink)
