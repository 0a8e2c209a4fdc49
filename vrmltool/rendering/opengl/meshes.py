"""Meshes in OpenGL's memory. Each is uploaded once, and stays for as long as the mesh itself."""

import ctypes
from collections import defaultdict
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from vrmltool.geometry import Mesh, Vertices, vertices_of
from vrmltool.geometry.arrays import Floats
from vrmltool.rendering.opengl import gl
from vrmltool.rendering.plan.instances import INSTANCE_VECTORS
from vrmltool.rendering.plan.looks import Piece

VERTEX_ATTRIBUTES = ("positions", "normals", "colours", "tex_coords")  # by location; the instance's follow
WHITE = 2  # the location that is 1, not 0, where a pack has no array for it


class Buffer:
    def __init__(self, target: int) -> None:
        self.name = gl.new("Buffers", self)
        self._target = target

    def bind(self) -> None:
        gl.glBindBuffer(self._target, self.name)

    def fill(self, *arrays: np.ndarray) -> "Buffer":
        """With the arrays end to end. The buffer is left bound."""
        whole = np.ascontiguousarray(arrays[0]) if len(arrays) == 1 else np.concatenate(arrays, axis=None)
        self.bind()
        gl.glBufferData(self._target, whole.nbytes, gl.pointer(whole), gl.GL_STATIC_DRAW)
        return self


class Pack:
    """Meshes with the same attributes in shared buffers, so that one call can draw any of them."""

    def __init__(self, members: list[Vertices], instances: Buffer) -> None:
        self.vertex_array = gl.new("VertexArrays", self)
        gl.glBindVertexArray(self.vertex_array)
        self.indices = Buffer(gl.GL_ELEMENT_ARRAY_BUFFER).fill(*(each.indices for each in members))
        self._buffers = []
        for location, name in enumerate(VERTEX_ATTRIBUTES):
            arrays = [getattr(each, name) for each in members]
            if arrays[0] is not None:
                self._buffers.append(Buffer(gl.GL_ARRAY_BUFFER).fill(*arrays))
                gl.glEnableVertexAttribArray(location)
                gl.glVertexAttribPointer(location, arrays[0].shape[1], gl.GL_FLOAT, False, 0, None)
        instances.bind()
        for row, location in enumerate(range(len(VERTEX_ATTRIBUTES), len(VERTEX_ATTRIBUTES) + INSTANCE_VECTORS)):
            gl.glEnableVertexAttribArray(location)
            gl.glVertexAttribPointer(location, 4, gl.GL_FLOAT, False, 16 * INSTANCE_VECTORS, ctypes.c_void_p(16 * row))
            gl.glVertexAttribDivisor(location, 1)
        gl.glVertexAttrib3f(WHITE, 1, 1, 1)


class Stored(NamedTuple):
    pack: Pack
    first_index: int
    first_vertex: int
    origin: Floats  # to be added to the positions
    indices: np.ndarray  # for putting transparent triangles in order


class MeshStore:
    def __init__(self) -> None:
        self.instances = Buffer(gl.GL_ARRAY_BUFFER)
        self._stored: WeakKeyDictionary[Mesh, dict[tuple[bool, ...], Stored]] = WeakKeyDictionary()

    def of(self, pieces: list[Piece]) -> list[Stored]:
        new: defaultdict[tuple[bool, ...], list[tuple[Piece, Vertices]]] = defaultdict(list)
        for piece in pieces:
            if piece[1:] not in self._stored.setdefault(piece.mesh, {}):
                mesh = piece.mesh
                normals = mesh.normals if piece.normals else None
                colours = mesh.colours if piece.colours else None
                vertices = vertices_of(mesh, normals, colours, mesh.tex_coords if piece.tex_coords else None)
                new[normals is None, colours is None, piece.tex_coords].append((piece, vertices))
        for members in new.values():
            self._pack(members)
        return [self._stored[piece.mesh][piece[1:]] for piece in pieces]

    def _pack(self, members: list[tuple[Piece, Vertices]]) -> None:
        pack = Pack([vertices for _, vertices in members], self.instances)
        first_index = first_vertex = 0
        for piece, vertices in members:
            stored = Stored(pack, first_index, first_vertex, vertices.origin, vertices.indices)
            self._stored[piece.mesh][piece[1:]] = stored
            first_index += vertices.indices.size
            first_vertex += len(vertices.positions)
