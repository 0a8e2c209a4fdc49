"""Uploads meshes to OpenGL. Each is uploaded once, and stays for as long as the mesh itself."""

from collections import defaultdict
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from vrmltool.common.maths import Floats
from vrmltool.model.geometry import Mesh, Vertices, vertices_of
from vrmltool.tools.render.opengl import gl
from vrmltool.tools.render.plan.states import MeshVariant

VERTEX_ATTRIBUTES = ("positions", "normals", "colours", "tex_coords")  # In the order of their shader locations.
COLOUR_LOCATION = 2  # A mesh without colours gets white at this location.


class Buffer:
    def __init__(self, target: int) -> None:
        self.name = gl.new("Buffers", self)
        self._target = target

    def bind(self) -> None:
        gl.glBindBuffer(self._target, self.name)

    def fill(self, *arrays: np.ndarray) -> "Buffer":
        """Upload the arrays end to end. The buffer is left bound."""
        whole = np.ascontiguousarray(arrays[0]) if len(arrays) == 1 else np.concatenate(arrays, axis=None)
        self.bind()
        gl.glBufferData(self._target, whole.nbytes, gl.pointer(whole), gl.GL_STATIC_DRAW)
        return self


class VertexBuffers:
    """Shared buffers for meshes that have the same attributes, so that none has to be bound between their draws."""

    def __init__(self, members: list[Vertices]) -> None:
        self.vertex_array = gl.new("VertexArrays", self)
        gl.glBindVertexArray(self.vertex_array)
        self.indices = Buffer(gl.GL_ELEMENT_ARRAY_BUFFER).fill(*(vertices.indices for vertices in members))
        self._buffers = []
        for location, name in enumerate(VERTEX_ATTRIBUTES):
            arrays = [getattr(vertices, name) for vertices in members]
            if arrays[0] is not None:
                self._buffers.append(Buffer(gl.GL_ARRAY_BUFFER).fill(*arrays))
                gl.glEnableVertexAttribArray(location)
                gl.glVertexAttribPointer(location, arrays[0].shape[1], gl.GL_FLOAT, False, 0, None)
        gl.glVertexAttrib3f(COLOUR_LOCATION, 1, 1, 1)


class UploadedMesh(NamedTuple):
    buffers: VertexBuffers
    first_index: int
    first_vertex: int
    origin: Floats  # This offset is to be added to the positions.


class MeshStore:
    def __init__(self) -> None:
        self._stored: WeakKeyDictionary[Mesh, dict[tuple[bool, ...], UploadedMesh]] = WeakKeyDictionary()

    def of(self, variants: list[MeshVariant]) -> list[UploadedMesh]:
        new: defaultdict[tuple[bool, ...], list[tuple[MeshVariant, Vertices]]] = defaultdict(list)
        for variant in variants:
            if variant[1:] not in self._stored.setdefault(variant.mesh, {}):
                mesh = variant.mesh
                normals = mesh.normals if variant.normals else None
                colours = mesh.colours if variant.colours else None
                vertices = vertices_of(mesh, normals, colours, mesh.tex_coords if variant.tex_coords else None)
                new[normals is None, colours is None, variant.tex_coords].append((variant, vertices))
        for members in new.values():
            self._upload(members)
        return [self._stored[variant.mesh][variant[1:]] for variant in variants]

    def _upload(self, members: list[tuple[MeshVariant, Vertices]]) -> None:
        buffers = VertexBuffers([vertices for _, vertices in members])
        first_index = first_vertex = 0
        for variant, vertices in members:
            stored = UploadedMesh(buffers, first_index, first_vertex, vertices.origin)
            self._stored[variant.mesh][variant[1:]] = stored
            first_index += vertices.indices.size
            first_vertex += len(vertices.positions)
