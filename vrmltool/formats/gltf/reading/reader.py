"""The nodes and meshes of a glTF file's scene."""

import numpy as np

from vrmltool.common.maths import Indices
from vrmltool.common.part_options import MILLIMETRES
from vrmltool.formats.gltf.reading.container import Container
from vrmltool.formats.gltf.reading.materials import Materials
from vrmltool.formats.gltf.reading.primitives import Primitive
from vrmltool.formats.gltf.reading.transforms import Skins, local_matrix, placement
from vrmltool.formats.gltf.reading.unread import Json, report_unread
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.model import Group, Model, Surface

INSTANCE_DEFAULTS = {"TRANSLATION": (0, 0, 0), "ROTATION": (0, 0, 0, 1), "SCALE": (1, 1, 1)}


def read(mesh_file: MeshInput) -> Model:
    return _Reader(mesh_file).model()


class _Reader:
    def __init__(self, mesh_file: MeshInput) -> None:
        self._mesh_file = mesh_file
        self._container = Container(mesh_file)
        self._materials = Materials(mesh_file, self._container)
        self._skins = Skins(mesh_file, self._container)
        self._meshes: dict[tuple[int, int | None, tuple[float, ...]], list[Surface]] = {}  # By mesh, skin and weights.
        self._visited: set[int] = set()
        self._skinned: list[Group] = []  # Its joints place a skinned mesh, and the transforms above it do not.
        self._instance_count = 0
        self._used_vertices: dict[int, list[Indices]] = {}  # By the accessor of the positions.

    def model(self) -> Model:
        top = self._container.top
        self._mesh_file.check_shapes(sum(len(mesh["primitives"]) for mesh in top.get("meshes", ())))
        roots = self._roots()
        notice = top["asset"].get("copyright")
        self._report_unused_vertices()
        report_unread(self._mesh_file, top)
        return Model([*roots, *self._skinned], MILLIMETRES["m"], "y", str(notice) if notice else None)

    def _report_unused_vertices(self) -> None:
        vertex_count = used_count = 0
        for index, arrays in self._used_vertices.items():
            vertex_count += self._container.entry("accessors", index)["count"]
            used_count += len(np.unique(np.concatenate(arrays)))
        self._mesh_file.omit_vertices(vertex_count - used_count, vertex_count)

    def _roots(self) -> list[Group]:
        """The groups of the default scene. A file without a scene is a library, of which everything is taken."""
        top = self._container.top
        if top.get("scenes"):
            scene = self._container.entry("scenes", top.get("scene", 0))
            return [self._group(index, 1) for index in scene.get("nodes", ())]
        if top.get("nodes"):
            return [self._group(index, 1) for index in range(len(top["nodes"])) if index not in self._skins.parents]
        meshes = range(len(top.get("meshes", ())))
        return [Group(self._name(Json({"mesh": index})), self._surfaces(Json({"mesh": index}))) for index in meshes]

    def _group(self, index: int, depth: int) -> Group:
        node = self._container.entry("nodes", index)
        if index in self._visited:
            raise self._mesh_file.damaged(f"node {index} has two parents, or lies inside itself")
        self._visited.add(index)
        self._mesh_file.limits.check("depth", depth, self._mesh_file.source.place(), "the depth of nesting")
        group = Group(self._name(node), matrix=self._mesh_file.checked_points(local_matrix(node)))
        if "mesh" in node:
            surfaces = self._surfaces(node)
            if "skin" in node:
                self._mesh_file.omit("a skinned mesh is taken in its pose at rest, and the skin's joints are left out")
                self._skinned.append(Group(group.name, surfaces))
            elif instancing := node.get("extensions", {}).get("EXT_mesh_gpu_instancing"):
                group.children = self._instances(instancing["attributes"], surfaces)
            else:
                group.surfaces = surfaces
        for child in node.get("children", ()):
            group.children.append(self._group(child, depth + 1))
        return group

    def _name(self, node: Json) -> str | None:
        name = node.get("name")
        if not name and "mesh" in node:
            name = self._container.entry("meshes", node["mesh"]).get("name")
        return str(name) if name else None

    def _instances(self, attributes: Json, surfaces: list[Surface]) -> list[Group]:
        """A group for each place where EXT_mesh_gpu_instancing puts a mesh."""
        stated = {}
        for name in INSTANCE_DEFAULTS:
            if name in attributes:
                stated[name] = self._container.accessor(attributes[name])
        count = max(map(len, stated.values()), default=1)
        self._instance_count += count
        self._mesh_file.check_shapes(self._instance_count)
        columns = []
        for name, default in INSTANCE_DEFAULTS.items():
            rows = self._container.as_floats(attributes[name], stated[name]) if name in stated else default
            columns.append(np.broadcast_to(rows, (count, len(default))).tolist())
        matrices = [placement(*fields) for fields in zip(*columns, strict=True)]
        return [Group(surfaces=surfaces, matrix=self._mesh_file.checked_points(matrix)) for matrix in matrices]

    def _surfaces(self, node: Json) -> list[Surface]:
        """The surfaces of a node's mesh. Nodes that give a mesh the same pose share them."""
        mesh = self._container.entry("meshes", node["mesh"])
        morph_weights = tuple(node.get("weights", mesh.get("weights", ())))
        key = (node["mesh"], node.get("skin"), morph_weights)
        if key not in self._meshes:
            joint_matrices = self._skins.joint_matrices(node["skin"]) if "skin" in node else None
            self._meshes[key] = []
            for entry in mesh["primitives"]:
                if "POSITION" not in entry["attributes"]:
                    self._mesh_file.omit("a primitive of a mesh has no POSITION, and is left out")
                    continue
                primitive = Primitive(self._mesh_file, self._container, entry, morph_weights)
                self._used_vertices.setdefault(entry["attributes"]["POSITION"], []).append(primitive.used_vertices)
                self._meshes[key].append(primitive.surface(self._materials.of(entry.get("material")), joint_matrices))
        return self._meshes[key]
