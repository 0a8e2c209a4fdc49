"""Makes groups and surfaces of an OBJ file's statements."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from vrmltool.common.maths import Floats, Indices, sums_by, triangle_crosses
from vrmltool.formats.obj.materials import Materials
from vrmltool.formats.obj.statements import ABSENT, FEWEST_CORNERS, FLAT, UNSTATED, Context, Elements, Statements
from vrmltool.formats.reading.arrays import colour_fractions, grouped, segments, used_values
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.model import PLAIN, Group, Model, Surface
from vrmltool.formats.reading.words import Mask
from vrmltool.model.geometry.mesh import Attribute

VERTEX, TEX_COORD, NORMAL = range(3)  # The order of a corner's indices.


def read(mesh_file: MeshInput) -> Model:
    return _Reader(mesh_file).model()


class _Reader:
    def __init__(self, mesh_file: MeshInput) -> None:
        self._mesh_file = mesh_file
        self._source = mesh_file.decoded(mesh_file.read())
        self._materials = Materials(mesh_file)
        self._statements = Statements(mesh_file, self._source, self._materials)
        self._vertices = self._statements.entries("v")
        self._points = self._vertices.values[:, :3].copy()
        self._is_readable = (self._vertices.sizes >= 3) & np.isfinite(self._points).all(axis=1)
        if self._is_readable.any():  # A vertex that cannot be read is an error only if something uses it.
            self._points[~self._is_readable] = self._points[self._is_readable.argmax()]
        self._colours = self._vertex_colours()
        self._tex_coords = self._statements.entries("vt")
        self._normals = self._statements.entries("vn")
        self._are_lists_named = {TEX_COORD: False, NORMAL: False}

    def model(self) -> Model:
        surfaces: list[tuple[int, Surface]] = []  # Each has the number of its context.
        for keyword in FEWEST_CORNERS:
            if elements := self._statements.elements(keyword):
                surfaces += self._surfaces(keyword, elements)
        if surfaces:
            self._mesh_file.omit_unused_vertices(len(self._points), [surface.indices for _, surface in surfaces])
        else:
            surfaces.append((0, self._cloud()))
        self._mesh_file.checked_points(self._points)
        self._report_rest()

        contexts = list(self._statements.contexts)
        objects: dict[str, Group] = {}
        groups: dict[tuple[str, str], Group] = {}
        for number, surface in sorted(surfaces, key=lambda numbered: numbered[0]):
            object_name, group_name, _ = contexts[number]
            if object_name not in objects:
                objects[object_name] = Group(object_name)
            group = objects[object_name]
            if group_name not in ("", object_name):
                if (object_name, group_name) not in groups:
                    groups[object_name, group_name] = Group(group_name)
                    group.children.append(groups[object_name, group_name])
                group = groups[object_name, group_name]
            group.surfaces.append(surface)
        return Model(list(objects.values()))

    def _report_rest(self) -> None:
        omit = self._mesh_file.omit
        if len(self._tex_coords.sizes) and not self._are_lists_named[TEX_COORD]:
            omit("the texture coordinates are left out, as no face uses them")
        if len(self._normals.sizes) and not self._are_lists_named[NORMAL]:
            omit("the normals are left out, as no face uses them")
        if self._tex_coords.values[:, 2].any() or (self._tex_coords.sizes > 3).any():
            omit("VRML's textures are flat, so the third value of a texture coordinate is left out")
        if (self._normals.sizes > 3).any():
            omit("the values of a normal after its third are left out")
        sizes = self._vertices.sizes
        has_weight = (self._vertices.values[sizes == 4, 3:4] != 1).any()
        if has_weight or ((sizes == 5) | (sizes > 7)).any():
            omit("the values of a vertex that are neither its position nor its colour are left out")
        self._materials.report_unused()

    def _vertex_colours(self) -> Attribute | None:
        """The colours after the vertices' positions, or those of ZBrush. A vertex without one is plain grey."""
        values, sizes, _ = self._vertices
        painted = self._statements.polypaint()
        if len(painted) not in (0, len(sizes)):
            self._mesh_file.omit(f"the {len(painted):,} colours of #MRGB do not match the vertices, and are left out")
            painted = painted[:0]
        has_colour = sizes >= 6
        if not (has_colour.any() or len(painted)):
            return None
        colours = np.tile((*PLAIN.colour, 1.0), (len(sizes), 1))
        colours[: len(painted), :3] = painted
        if not (has_colour.all() or len(painted)):
            self._mesh_file.warn("only some of the vertices have a colour; the others are grey")
        if has_colour.any():
            colours[has_colour, :3] = colour_fractions(values[has_colour, 3:6])
        has_alpha = sizes == 7
        if values[has_alpha, 6:].any():
            colours[has_alpha, 3] = colour_fractions(values[has_alpha, 6])
        return Attribute(colours)

    def _cloud(self) -> Surface:
        indices = np.arange(len(self._points))
        self._mesh_file.count(len(indices))
        self._check_readable(indices)
        return Surface(self._points, indices[:, None], colours=self._colours)

    def _check_readable(self, vertices: Indices) -> None:
        unreadable = vertices[~self._is_readable[vertices]]
        if len(unreadable):
            place = self._source.place(int(self._vertices.offsets[unreadable[0]]))
            raise self._mesh_file.damaged("a vertex needs 3 numbers", place)

    def _check_vertices(self, elements: Elements) -> None:
        vertices = elements.corners[:, VERTEX]
        is_defined = (vertices >= 0) & (vertices < len(self._points))
        if not is_defined.all():
            corner = is_defined.argmin()
            place = self._source.place(int(elements.offsets.repeat(elements.sizes)[corner]))
            vertex = f"vertex {vertices[corner] + 1}" if vertices[corner] >= ABSENT else "vertex so far back"
            raise self._mesh_file.damaged(f"there is no {vertex}; the file has {len(self._points):,}", place)
        self._check_readable(vertices)

    def _are_complete(self, elements: Elements, column: int, is_readable: Mask, noun: str) -> Indices:
        """For each element, 1 if all its corners have a texture coordinate, or a normal, that can be read."""
        indices = elements.corners[:, column]
        is_named = indices != ABSENT
        if not is_named.any():
            return np.zeros(len(elements.sizes), np.int64)
        self._are_lists_named[column] = True
        is_usable = (indices >= 0) & (indices < len(is_readable))
        is_usable[is_usable] = is_readable[indices[is_usable]]
        is_complete = np.logical_and.reduceat(is_usable, elements.sizes.cumsum() - elements.sizes)
        if (is_named & ~is_complete.repeat(elements.sizes)).any():
            self._mesh_file.omit(f"a face's {noun} are left out where one of them is missing or is not a number")
        return np.asarray(is_complete, np.int64)

    def _surfaces(self, keyword: str, elements: Elements) -> Iterator[tuple[int, Surface]]:
        """The surfaces of all the faces, all the lines or all the points, each with the number of its context."""
        # 1. Cut the elements into triangles, segments or points. Each has positions in the corners, and an owner.
        self._check_vertices(elements)
        vertices, tex_coords, normals = elements.corners.T
        if keyword == "f":
            positions, owners = self._mesh_file.triangulated(self._points, vertices, elements.sizes)
        elif keyword == "l":
            positions, owners = segments(elements.sizes)
        else:
            positions = np.arange(len(vertices))[:, None]
            owners = np.arange(len(elements.sizes)).repeat(elements.sizes)
        if keyword != "f":
            self._mesh_file.count(len(positions))

        # 2. Label each element. Those without texture coordinates or normals go apart, so that the others keep theirs.
        context_numbers, smoothing_groups = self._statements.state_at(elements.offsets)
        contexts = list(self._statements.contexts)
        readable_tex_coords = (self._tex_coords.sizes >= 1) & np.isfinite(self._tex_coords.values[:, :2]).all(axis=1)
        readable_normals = (self._normals.sizes >= 3) & np.isfinite(self._normals.values).all(axis=1)
        has_tex_coords = self._are_complete(elements, TEX_COORD, readable_tex_coords, "texture coordinates")
        has_normals = self._are_complete(elements, NORMAL, readable_normals, "normals")
        labels = 4 * context_numbers + 2 * has_tex_coords + has_normals

        # 3. Make a surface for each label.
        for count, (label, chosen) in enumerate(grouped(labels[owners]), 1):
            self._mesh_file.check_shapes(count)
            corners = positions[chosen]
            surface = self._with_material(Surface(self._points, vertices[corners]), contexts[label // 4])
            if label & 2:
                surface = replace(surface, tex_coords=Attribute(self._tex_coords.values[:, :2], tex_coords[corners]))
            if label & 1:
                surface = replace(surface, normals=Attribute(self._normals.values, normals[corners]))
            elif keyword == "f":
                surface = _smoothed(surface, smoothing_groups[owners[chosen]])
            yield label // 4, surface

    def _with_material(self, surface: Surface, context: Context) -> Surface:
        material = self._materials.get(context.material)
        if material is None:
            return replace(surface, colours=self._colours)
        surface = replace(surface, look=material.look, material_name=material.name)
        if self._colours is None:
            return surface
        colours, indices = used_values(self._colours.values, surface.indices)
        if np.ptp(colours, axis=0).any():
            return replace(surface, colours=Attribute(colours * (1, 1, 1, material.look.opacity), indices))
        # Programs that always write the colours of vertices fill them with one colour where a material counts.
        if not np.allclose(colours[0, :3], material.look.colour, atol=1 / 255):
            self._mesh_file.omit("the colour of vertices is left out where it does not vary and there is a material")
        return surface


def _smoothed(surface: Surface, smoothing_groups: Indices) -> Surface:
    """Shade triangles that have no normals by their smoothing groups: smoothly within a group, and sharply between."""
    lowest, highest = smoothing_groups.min(), smoothing_groups.max()
    if highest == UNSTATED:
        return surface
    if highest == FLAT:
        return replace(surface, crease_angle=0)
    if lowest == highest:
        return replace(surface, crease_angle=round(math.pi, 2))
    # A flat triangle is a group of its own. The corners of one group at one vertex then share a normal.
    groups = np.where(smoothing_groups > FLAT, smoothing_groups, -np.arange(len(smoothing_groups)))
    group_numbers = np.unique(groups, return_inverse=True)[1]
    pairs = group_numbers[:, None] * len(surface.points) + surface.indices
    distinct_pairs, normal_indices = np.unique(pairs.ravel(), return_inverse=True)
    crosses: Floats = triangle_crosses(surface.points, surface.indices).repeat(3, axis=0)
    normals = sums_by(normal_indices, crosses, len(distinct_pairs))
    return replace(surface, normals=Attribute(normals, normal_indices.reshape(-1, 3)))
