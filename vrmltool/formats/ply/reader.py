"""Makes surfaces of a PLY file's tables, and reports every element and property that it did not take."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.diagnostics import plural, quoted
from vrmltool.common.maths import Floats, Indices, ranges, starts_of
from vrmltool.formats.ply.header import read_header
from vrmltool.formats.ply.tables import Column, Table, read_tables
from vrmltool.formats.reading.arrays import colour_fractions, grouped, segments
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.model import PLAIN, Group, Model, Surface
from vrmltool.model.geometry.mesh import Attribute

CORNER_NAMES = ("vertex_indices", "vertex_index")
COLOUR_NAMES = (("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b"))
ALPHA_NAMES = (("alpha",), ("diffuse_alpha",), ("a",))
NORMAL_NAMES = (("nx", "ny", "nz"), ("normal_x", "normal_y", "normal_z"))
TEXTURE_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"), ("texture_s", "texture_t"))
WITHOUT_GEOMETRY = ("camera", "material")  # Any other element that is left out may be geometry.
NO_TEXTURE = -1


def read(mesh_file: MeshInput) -> Model:
    data = mesh_file.read()
    header = read_header(mesh_file, data)
    lengths = {element.name: element.length for element in header.elements}
    drawn = lengths.get("face", 0) + lengths.get("edge", 0) + lengths.get("tristrips", 0)
    mesh_file.expect(drawn or lengths.get("vertex", 0))
    tables = read_tables(mesh_file, header, data)
    if not lengths.get("vertex"):
        return Model([])
    return Model([Group(surfaces=_Reader(mesh_file, tables, header.images).surfaces())])


class _Reader:
    def __init__(self, mesh_file: MeshInput, tables: list[Table], images: list[str]) -> None:
        self._mesh_file = mesh_file
        self._images = images
        self._used_images: set[int] = set()
        self._tables = tables
        self._used_tables: list[Table] = []
        self._material_colours: Floats | None = None
        self._are_materials_used = False
        if materials := self._take_table("material"):
            self._material_colours = self._colours(materials)

        vertices = self._take_table("vertex")
        positions = vertices.take(("x", "y", "z")) if vertices else None
        if not (vertices and positions):
            raise mesh_file.damaged("the vertices lack one of the properties x, y and z")
        self._points = positions.values
        # Scanners write NaN where they saw nothing. That is an error only if a face or an edge uses the vertex.
        self._is_finite = np.isfinite(self._points).all(axis=1)
        if self._is_finite.any():
            self._points[~self._is_finite] = self._points[self._is_finite.argmax()]
        mesh_file.checked_points(self._points)
        colours = self._colours(vertices)
        self._vertex_colours = None if colours is None else Attribute(colours)
        self._normals = _by_vertex(vertices.take(*NORMAL_NAMES))
        self._tex_coords = _by_vertex(vertices.take(*TEXTURE_NAMES))

    def surfaces(self) -> list[Surface]:
        surfaces: list[Surface] = []
        while faces := self._take_table("face"):
            surfaces += self._faces(faces)
        while strips := self._take_table("tristrips"):
            surfaces += self._strips(strips)
        while edges := self._take_table("edge"):
            surfaces.append(self._edges(edges))
        if surfaces:
            self._mesh_file.omit_unused_vertices(len(self._points), [surface.indices for surface in surfaces])
        else:
            surfaces.append(self._cloud())
        self._report_rest()
        return surfaces

    def _take_table(self, name: str) -> Table | None:
        for table in self._tables:
            if table.name == name:
                self._tables.remove(table)
                self._used_tables.append(table)
                return table
        return None

    def _report_rest(self) -> None:
        for table in self._tables:
            self._mesh_file.omit_named("elements", table.name, lost=table.name not in WITHOUT_GEOMETRY)
        if self._material_colours is not None and not self._are_materials_used:
            self._mesh_file.omit_named("elements", "material")
        for table in self._used_tables:
            for name in table.columns:
                self._mesh_file.omit_named(f"properties of the element {quoted(table.name)}", name)
        for number, name in enumerate(self._images):
            if number not in self._used_images:
                self._mesh_file.omit_named("textures, for which no face has coordinates,", name)

    def _cloud(self) -> Surface:
        indices = self._is_finite.nonzero()[0]
        if len(indices) < len(self._points):
            self._mesh_file.omit(f"points that are not numbers are left out: {len(self._points) - len(indices):,}")
        self._mesh_file.count(len(indices))
        colours = self._vertex_colours
        return Surface(self._points, indices[:, None], PLAIN, None, colours, self._normals, self._tex_coords)

    def _edges(self, edges: Table) -> Surface:
        if pairs := edges.take(("vertex1", "vertex2")):
            indices = self._checked(pairs.values)
            owners: Indices = np.arange(edges.length)
        else:
            corners, sizes = self._corner_lists(edges)
            positions, owners = segments(sizes)
            indices = self._checked(corners)[positions]
        self._mesh_file.count(len(indices))
        return Surface(self._points, indices, colours=self._chosen_colours(self._colours(edges), owners, 2))

    def _faces(self, faces: Table) -> Iterator[Surface]:
        listed, sizes = self._corner_lists(faces)
        corners = self._checked(listed)
        is_face = sizes >= 3
        if not is_face.all():
            self._mesh_file.omit("a face has too few corners, and is left out")
        kept = is_face.repeat(sizes).nonzero()[0]
        positions, owners = self._mesh_file.triangulated(self._points, corners[kept], sizes[is_face])
        return self._triangles(faces, corners, sizes, kept[positions], is_face.nonzero()[0][owners])

    def _strips(self, strips: Table) -> Iterator[Surface]:
        """In a strip, each index after the second makes a triangle with the two before it. -1 starts a new strip."""
        listed, sizes = self._corner_lists(strips)
        is_break = listed == -1
        corners = np.zeros(len(listed), np.int64)
        corners[~is_break] = self._checked(listed[~is_break])

        # 1. Count each index's place in its strip. A strip starts with each row, and after each -1.
        offsets = np.arange(len(listed))
        row_starts = starts_of(sizes).repeat(sizes)
        places = offsets - np.maximum.accumulate(np.where(is_break, offsets + 1, row_starts))
        lasts = (places >= 2).nonzero()[0]
        self._mesh_file.count(len(lasts))

        # 2. Every second triangle runs the other way round.
        positions = lasts[:, None] + (-2, -1, 0)
        is_odd = places[lasts] % 2 == 1
        positions[is_odd] = positions[is_odd, ::-1]

        # 3. A repeated index only joins two strips.
        first, second, third = corners[positions].T
        positions = positions[(first != second) & (second != third) & (first != third)]
        owners = np.arange(len(sizes)).repeat(sizes)[positions[:, 0]]
        return self._triangles(strips, corners, sizes, positions, owners)

    def _triangles(
        self, table: Table, corners: Indices, sizes: Indices, positions: Indices, owners: Indices
    ) -> Iterator[Surface]:
        """A surface for each texture. Each triangle has three `positions` in `corners`, and its row in `owners`."""
        row_colours = self._colours(table)
        by_corner, is_mapped = self._corner_tex_coords(table, sizes)
        image_numbers = np.zeros(table.length, np.int64)
        if self._images and (column := table.take(("texnumber",))):
            image_numbers = column.values[:, 0].astype(np.int64).clip(NO_TEXTURE, len(self._images))
        image_numbers[~is_mapped] = NO_TEXTURE

        for number, chosen in grouped(image_numbers[owners]):
            tex_coords = self._tex_coords if by_corner is None else Attribute(by_corner, positions[chosen])
            look = PLAIN
            if number == NO_TEXTURE:
                tex_coords = None
            elif tex_coords and number < len(self._images):
                self._used_images.add(number)
                if texture := self._mesh_file.texture(self._mesh_file.find(self._images[number])):
                    look = PLAIN._replace(texture=texture, colour=(1.0, 1.0, 1.0))
            elif tex_coords and self._images:
                self._mesh_file.omit("a face's texnumber names a texture that the header lacks", lost=True)
            colours = self._chosen_colours(row_colours, owners[chosen], 3)
            yield Surface(self._points, corners[positions[chosen]], look, None, colours, self._normals, tex_coords)

    def _corner_tex_coords(self, table: Table, sizes: Indices) -> tuple[Floats | None, NDArray[np.bool_]]:
        """The texture coordinates of each corner, if the rows have any, and whether each row can be textured."""
        lists = table.take_list("texcoord")
        if lists is None:
            return None, np.ones(table.length, bool)
        values, value_counts = lists
        is_mapped = value_counts == 2 * sizes
        if not is_mapped.all():
            self._mesh_file.omit("faces that lack two texture coordinates for each corner are left without a texture")
        by_corner = np.zeros((sizes.sum(), 2))
        value_positions = ranges(starts_of(value_counts)[is_mapped], value_counts[is_mapped])
        by_corner[is_mapped.repeat(sizes)] = values[value_positions].reshape(-1, 2)
        return by_corner, is_mapped

    def _corner_lists(self, table: Table) -> tuple[NDArray[Any], Indices]:
        lists = table.take_list(*CORNER_NAMES)
        if lists is None:
            raise self._mesh_file.damaged(f"the element {quoted(table.name)} has no list 'vertex_indices'")
        return lists

    def _checked(self, listed: NDArray[Any]) -> Indices:
        indices = listed.astype(np.int64)
        is_valid = (indices == listed) & (indices >= 0) & (indices < len(self._points))
        if not is_valid.all():
            vertex_count = plural(len(self._points), "vertex", "vertices")
            raise self._mesh_file.damaged(
                f"the index {listed[~is_valid][0]:.12g} is used, but the file has {vertex_count}"
            )
        if not self._is_finite[indices].all():
            raise self._mesh_file.damaged("a coordinate of a vertex in use is not a number")
        return indices

    def _colours(self, table: Table) -> Floats | None:
        """The RGBA of each row, from its own properties or from the material that it names."""
        if rgb := table.take(*COLOUR_NAMES):
            colours = np.ones((table.length, 4))
            colours[:, :3] = _fractions(rgb)
            alpha = table.take(*ALPHA_NAMES)
            if alpha and alpha.values.any():  # Scanners fill an alpha that they do not use with zeros.
                colours[:, 3:] = _fractions(alpha)
            return colours
        if self._material_colours is None or not (column := table.take(("material_index",))):
            return None
        self._are_materials_used = True
        numbers = column.values[:, 0].astype(np.int64)
        is_defined = (numbers >= 0) & (numbers < len(self._material_colours))
        if not is_defined.all():
            self._mesh_file.warn(f"material {numbers[~is_defined][0]} is used, but is not defined; it is plain grey")
        colours = np.tile((*PLAIN.colour, 1.0), (table.length, 1))
        colours[is_defined] = self._material_colours[numbers[is_defined]]
        return colours

    def _chosen_colours(self, row_colours: Floats | None, owners: Indices, width: int) -> Attribute | None:
        """The colours of the vertices, or those of the faces or edges. `width` is the number of corners of each."""
        by_vertex = self._vertex_colours
        if row_colours is None:
            return by_vertex
        # Programs that write both kinds of colour fill the unused kind with one colour.
        if by_vertex and np.ptp(by_vertex.values, axis=0).any():
            self._mesh_file.omit("the colours of faces or edges are left out, as their vertices have colours too")
            return by_vertex
        if by_vertex:
            self._mesh_file.omit("the one colour of all the vertices is left out where faces or edges have their own")
        return Attribute(row_colours, owners.repeat(width).reshape(-1, width))


def _by_vertex(column: Column | None) -> Attribute | None:
    return Attribute(column.values) if column else None


def _fractions(channels: Column) -> Floats:
    """Colour channels from 0 to 1, whether they run to 1, to 255 or to 65,535."""
    if channels.is_float or (channels.values % 1 > 0).any():  # A text file may have fractions under any type.
        return colour_fractions(channels.values)
    return np.asarray(channels.values / (65_535 if channels.values.max() > 255 else 255))
