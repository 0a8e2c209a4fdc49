"""Makes a surface of a glTF mesh's primitive, in the pose that the file gives it before any animation."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.maths import IDENTITY, Floats, Indices, cofactors
from vrmltool.formats.gltf.reading.container import Container
from vrmltool.formats.gltf.reading.materials import Material, srgb
from vrmltool.formats.gltf.reading.unread import Json
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.model import Surface
from vrmltool.model.geometry.mesh import Attribute

POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = range(7)
CORNER_COUNTS = {POINTS: 1, LINES: 2, TRIANGLES: 3}  # In these modes, no two elements share an index.


class Primitive:
    def __init__(self, mesh_file: MeshInput, container: Container, entry: Json, morph_weights: Sequence[float]) -> None:
        self._mesh_file = mesh_file
        self._container = container
        self._attributes: Json = entry["attributes"]
        self._vertex_count = len(container.accessor(self._attributes["POSITION"]))
        self._mode = entry.get("mode", TRIANGLES)

        order = container.accessor(entry["indices"])[:, 0] if "indices" in entry else None
        index_count = self._vertex_count if order is None else len(order)
        mesh_file.count(index_count // CORNER_COUNTS.get(self._mode, 1))
        if order is None:
            order = np.arange(index_count)
        # Primitives may share one large accessor, so only the vertices that this one uses are read.
        self.used_vertices, self._order = np.unique(order, return_inverse=True)
        if len(order) and (
            order.dtype.kind == "f" or self.used_vertices[0] < 0 or self.used_vertices[-1] >= self._vertex_count
        ):
            raise mesh_file.damaged(f"a mesh of {self._vertex_count:,} vertices has an index that is not one of theirs")

        # The targets are not marked as read, so the poses that other weights would give are reported.
        weighted_targets = zip(morph_weights, entry.peek("targets", ()), strict=False)
        self._targets = [(float(weight), target) for weight, target in weighted_targets if weight]
        mesh_file.expect(len(self._targets) * len(self.used_vertices))

    def surface(self, material: Material, joint_matrices: Floats | None) -> Surface:
        points = self._morphed("POSITION", 3)
        normals = self._morphed("NORMAL", 3) if "NORMAL" in self._attributes else None
        indices = self._elements()
        if joint_matrices is not None:
            matrices = self._skin_matrices(joint_matrices)
            linear = matrices[:, :3, :3]
            points = np.einsum("nij,nj->ni", linear, points) + matrices[:, :3, 3]
            direction = -1 if np.linalg.det(linear).sum() < 0 else 1  # After a mirror, the fronts still face outward.
            indices = indices[:, ::direction]
            if normals is not None:
                normals = np.einsum("nij,nj->ni", cofactors(linear), normals) * direction

        tex_coords = None
        tex_coord_name = f"TEXCOORD_{material.tex_coord_set}"
        if material.look.texture and tex_coord_name in self._attributes:
            tex_coords = Attribute(self._morphed(tex_coord_name, 2))
        return Surface(
            self._mesh_file.checked_points(points),
            indices,
            material.look,
            str(material.name) if material.name else None,
            self._colours(material),
            None if normals is None else Attribute(normals),
            tex_coords,
            crease_angle=0,  # glTF asks for flat shading where there are no normals.
        )

    def _rows(self, attributes: Json, name: str, *widths: int) -> NDArray[Any]:
        """An attribute's values for the vertices in use."""
        stored = self._container.accessor(attributes[name])
        if len(stored) != self._vertex_count or stored.shape[1] not in widths:
            raise self._mesh_file.damaged(f"a mesh's {name} has the wrong type, or not one value for each vertex")
        return self._container.as_floats(attributes[name], stored[self.used_vertices])

    def _morphed(self, name: str, *widths: int) -> NDArray[Any]:
        rows = self._rows(self._attributes, name, *widths)
        for weight, target in self._targets:
            if name in target:
                displacements = self._rows(target, name, *widths)
                rows[:, : displacements.shape[1]] += weight * displacements
        return rows

    def _colours(self, material: Material) -> Attribute | None:
        if "COLOR_0" not in self._attributes:
            return None
        rows = self._morphed("COLOR_0", 3, 4)
        colours = np.ones((len(rows), 4))
        colours[:, : rows.shape[1]] = rows
        colours *= material.factor
        colours[:, :3] = srgb(colours[:, :3])
        if material.is_opaque:
            colours[:, 3] = 1
        return Attribute(colours)

    def _skin_matrices(self, joint_matrices: Floats) -> Floats:
        """For each vertex, the weighted mean of the matrices of its joints. One that is bound to none stays put."""
        sums = np.zeros((len(self.used_vertices), 4, 4))
        totals = np.zeros(len(self.used_vertices))
        for number in count():
            if f"JOINTS_{number}" not in self._attributes:
                break
            weights = self._rows(self._attributes, f"WEIGHTS_{number}", 4)
            joints = self._rows(self._attributes, f"JOINTS_{number}", 4).astype(np.int64)
            joints[weights == 0] = 0  # Programs leave any number in a place that is not used.
            if ((joints < 0) | (joints >= len(joint_matrices))).any():
                raise self._mesh_file.damaged("a vertex is bound to a joint that its skin lacks")
            for column in range(4):
                sums += weights[:, column, None, None] * joint_matrices[joints[:, column]]
            totals += weights.sum(axis=1)
        is_loose = totals == 0
        sums[is_loose] = IDENTITY
        totals[is_loose] = 1
        return sums / totals[:, None, None]

    def _elements(self) -> Indices:
        """The points, segments or triangles that the primitive's mode makes of its vertices."""
        order = self._order
        if self._mode in CORNER_COUNTS:
            width = CORNER_COUNTS[self._mode]
            spare = len(order) % width
            if spare:
                self._mesh_file.omit("a mesh ends in a triangle or a line that lacks a corner, which is left out")
            return order[: len(order) - spare].reshape(-1, width)
        if self._mode == LINE_STRIP:
            return np.column_stack((order[:-1], order[1:]))
        if self._mode == LINE_LOOP:
            return np.column_stack((order, np.roll(order, -1)))
        triangles = np.column_stack((order[:-2], order[1:-1], order[2:]))
        if self._mode == TRIANGLE_STRIP:
            triangles[1::2] = triangles[1::2, ::-1]
        elif self._mode == TRIANGLE_FAN:
            triangles[:, 0] = order[:1]
        else:
            raise ValueError(f"there is no mode {self._mode} for a primitive")
        return triangles
