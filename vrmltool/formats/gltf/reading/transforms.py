"""The matrices of glTF's nodes, and what a skin at rest does with them."""

import numpy as np

from vrmltool.common.maths import IDENTITY, Floats, Vector, rotation_matrix, rotation_of
from vrmltool.formats.gltf.reading.container import Container
from vrmltool.formats.gltf.reading.unread import Json
from vrmltool.formats.reading.inputs import MeshInput


def placement(translation: Vector, quaternion: Vector, scale: Vector) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = rotation_matrix(rotation_of(quaternion))[:3, :3] * scale
    matrix[:3, 3] = translation
    return matrix


def local_matrix(node: Json) -> Floats:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    return placement(
        node.get("translation", (0, 0, 0)), node.get("rotation", (0, 0, 0, 1)), node.get("scale", (1, 1, 1))
    )


class Skins:
    def __init__(self, mesh_file: MeshInput, container: Container) -> None:
        self._mesh_file = mesh_file
        self._container = container
        self._world_matrices: dict[int, Floats] = {}
        self._joint_matrices: dict[int, Floats] = {}
        self.parents: dict[int, int] = {}
        for index, node in enumerate(container.top.get("nodes", ())):
            for child in node.get("children", ()):
                self.parents[child] = index

    def joint_matrices(self, index: int) -> Floats:
        """For each joint of a skin, the matrix that takes a vertex bound to it to the scene's coordinates."""
        if index not in self._joint_matrices:
            skin = self._container.entry("skins", index)
            matrices = np.array([self._world_matrix(joint, 1) for joint in skin["joints"]])
            if "inverseBindMatrices" in skin:
                columns_first = self._container.accessor(skin["inverseBindMatrices"])[: len(matrices)]
                matrices = matrices @ columns_first.reshape(len(matrices), 4, 4).transpose(0, 2, 1)
            self._joint_matrices[index] = matrices
        return self._joint_matrices[index]

    def _world_matrix(self, index: int, depth: int) -> Floats:
        if index not in self._world_matrices:
            self._mesh_file.limits.check("depth", depth, self._mesh_file.source.place(), "the depth of nesting")
            above = self._world_matrix(self.parents[index], depth + 1) if index in self.parents else IDENTITY
            self._world_matrices[index] = above @ local_matrix(self._container.entry("nodes", index))
        return self._world_matrices[index]
