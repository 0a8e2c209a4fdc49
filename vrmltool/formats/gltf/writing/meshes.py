"""Writes mesh tracks as glTF meshes. Moving points become morph targets."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.limits import Limits
from vrmltool.common.maths import Floats, box_of, starts_of
from vrmltool.formats.gltf.writing.document import INDEX_DATA, VERTEX_DATA, GltfDocument, Json, to_float32
from vrmltool.formats.gltf.writing.joining import JoinedTrack
from vrmltool.formats.gltf.writing.materials import MaterialWriter, linear
from vrmltool.formats.writing.tracks import MeshTrack
from vrmltool.model.geometry import Attribute, Mesh, Topology, Vertices, vertices_of
from vrmltool.model.geometry.vertices import origin_for
from vrmltool.model.snapshot.looks import Look

MODES = {Topology.POINTS: 0, Topology.LINES: 1, Topology.TRIANGLES: 4}


class Buffers(NamedTuple):
    primitive: Json  # It lacks only its material.
    origin: Floats  # The point from which the positions are measured.
    weights: Floats | None  # The weight of each morph target at each of the track's keys.


class MeshWriter:
    def __init__(self, document: GltfDocument, limits: Limits) -> None:
        self._document = document
        self._limits = limits
        self._materials = MaterialWriter(document)
        self._buffers: dict[Hashable, Buffers] = {}
        self._meshes: dict[Hashable, int] = {}

    def of(self, track: MeshTrack) -> tuple[int, Buffers]:
        """Write `track.mesh.unit` unless an equal mesh is there, and return its number and its buffers."""
        look = track.look
        mapping = look.texture_rows if look.texture else None
        is_joined = isinstance(track, JoinedTrack)
        meshes = track.meshes if isinstance(track, JoinedTrack) else tuple(key.mesh.unit for key in track.keys)
        key = (meshes, is_joined, look.lit, look.mesh_colours, mapping)
        if key not in self._buffers:
            self._buffers[key] = self._joined(meshes, look) if is_joined else self._written(track)
        buffers = self._buffers[key]
        material = self._materials.of(look, track.material_name)
        if (key, material) not in self._meshes:
            name = track.geometry.name if track.geometry.name and not is_joined else track.geometry.kind.name
            entry = {"name": name, "primitives": [buffers.primitive | {"material": material}]}
            self._meshes[key, material] = self._document.add("meshes", entry)
        return self._meshes[key, material], buffers

    def _joined(self, meshes: tuple[Mesh, ...], look: Look) -> Buffers:
        pieces = []
        for mesh in meshes:
            normals = (mesh.normals or _by_plane(mesh)) if look.lit else None
            colours = mesh.colours if look.mesh_colours else None
            pieces.append(vertices_of(mesh, normals, colours, mesh.tex_coords if look.texture else None))
        origin = origin_for(box_of(np.concatenate([mesh.box for mesh in meshes])))
        return Buffers(self._primitive(_concatenated(pieces, origin), meshes[0].topology, look), origin, None)

    def _written(self, track: MeshTrack) -> Buffers:
        meshes = [key.mesh.unit for key in track.keys]
        look = track.look
        accessor = self._document.accessor
        first = meshes[0]
        colours = first.colours if look.mesh_colours else None
        tex_coords = first.tex_coords if look.texture else None
        # Reading a mesh's normals computes them, so only a lit mesh that morphs is asked.
        needs_corner_normals = look.lit and len(meshes) > 1 and not all(map(_has_normal_per_point, meshes))

        def vertices_at(mesh: Mesh) -> Vertices:
            if not look.lit:
                normals = None
            elif needs_corner_normals:
                normals = _by_corner(mesh)
            else:
                normals = mesh.normals or _by_plane(mesh)
            return vertices_of(mesh, normals, colours, tex_coords)

        # 1. Write the first mesh as the primitive.
        base = vertices_at(first)
        primitive = self._primitive(base, first.topology, look)

        # 2. Write a morph target for each later mesh that differs, and note which target each key shows (-1 for none).
        targets: dict[bytes, int] = {}
        chosen = [-1]
        for mesh in meshes[1:]:
            shifts = _shifts(base, vertices_at(mesh))
            moved = any(shift.any() for shift in shifts.values())
            content = b"".join(shift.tobytes() for shift in shifts.values())
            if moved and content not in targets:
                targets[content] = len(targets)
                target = {name: accessor(shift, VERTEX_DATA, bounded=True) for name, shift in shifts.items()}
                primitive.setdefault("targets", []).append(target)
            chosen.append(targets[content] if moved else -1)

        # 3. At each key, its own target has the weight 1 and all others 0.
        what = "the number of weights of morph targets"
        self._limits.check("triangles", len(chosen) * len(targets), track.geometry.place(), what)
        weights = (np.array(chosen)[:, None] == np.arange(len(targets))).astype(np.float32) if targets else None
        return Buffers(primitive, base.origin, weights)

    def _primitive(self, vertices: Vertices, topology: Topology, look: Look) -> Json:
        primitive: Json = {"mode": MODES[topology], "attributes": self._attributes(vertices, look)}
        if topology is not Topology.POINTS:
            narrow = len(vertices.positions) < 0xFFFF  # glTF reserves that index for primitive restart.
            indices = vertices.indices.ravel().astype(np.uint16 if narrow else np.uint32)
            primitive["indices"] = self._document.accessor(indices, INDEX_DATA)
        return primitive

    def _attributes(self, vertices: Vertices, look: Look) -> Json:
        accessor = self._document.accessor
        attributes = {"POSITION": accessor(vertices.positions, VERTEX_DATA, bounded=True)}
        if vertices.normals is not None:
            attributes["NORMAL"] = accessor(vertices.normals, VERTEX_DATA)
        if vertices.colours is not None:
            attributes["COLOR_0"] = accessor(linear(vertices.colours).astype(np.float32), VERTEX_DATA)
        if vertices.tex_coords is not None:
            # The TextureTransform is applied here, since glTF's own cannot shear. Its t runs down from the top.
            mapped = look.mapped(vertices.tex_coords) * (1, -1) + (0, 1)
            attributes["TEXCOORD_0"] = accessor(to_float32(mapped), VERTEX_DATA)
        return attributes


def _concatenated(pieces: list[Vertices], origin: Floats) -> Vertices:
    """Return the vertices of all the pieces, which have the same attributes, measured from one origin."""

    def attribute(name: str) -> NDArray[np.float32] | None:
        arrays = [getattr(piece, name) for piece in pieces]
        return None if arrays[0] is None else np.concatenate(arrays)

    positions = np.concatenate([piece.positions + (piece.origin - origin) for piece in pieces])
    starts = starts_of(np.array([len(piece.positions) for piece in pieces]))
    indices = np.concatenate([piece.indices + start for piece, start in zip(pieces, starts, strict=True)])
    return Vertices(
        origin=origin,
        positions=to_float32(positions),
        normals=attribute("normals"),
        colours=attribute("colours"),
        tex_coords=attribute("tex_coords"),
        indices=indices.astype(np.uint32),
        sources=None,
    )


def _by_plane(mesh: Mesh) -> Attribute:
    """Return flat normals, shared within a plane. glTF needs none, but some viewers then smooth the edges."""
    normals = mesh.flat_normals().values
    cells = np.rint(normals * 2**18).astype(np.int64) @ (1, 2**20, 2**40)
    _, firsts, planes = np.unique(cells, return_index=True, return_inverse=True)
    return Attribute(normals[firsts], planes.repeat(3).reshape(-1, 3))


def _has_normal_per_point(mesh: Mesh) -> bool:
    return mesh.normals is not None and mesh.normals.indices is None


def _by_corner(mesh: Mesh) -> Attribute:
    """Return a normal for each corner, because creases change as points move and a morph's vertices must not."""
    values = mesh.at_corners(mesh.normals or mesh.flat_normals()).reshape(-1, 3)
    return Attribute(values, np.arange(len(values)).reshape(-1, 3))


def _shifts(base: Vertices, moved: Vertices) -> dict[str, Floats]:
    """Return a morph target: how far each vertex's position and normal have moved from `base`."""
    offsets = moved.positions + (moved.origin - base.origin) - base.positions
    shifts: dict[str, Floats] = {"POSITION": to_float32(offsets)}
    if base.normals is not None and moved.normals is not None:
        shifts["NORMAL"] = moved.normals - base.normals
    return shifts
