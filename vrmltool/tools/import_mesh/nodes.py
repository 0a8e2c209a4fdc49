"""Turns a model into VRML97 nodes. It keeps to the nodes and the forms that KiCad's reader knows too."""

import math
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from vrmltool.common.maths import IDENTITY, Floats, Indices, Rotation, box_of
from vrmltool.common.part_options import Axis, PartOptions
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.model import Group, Model, Surface
from vrmltool.formats.writing.spelling import plain_name
from vrmltool.language.dialects.vrml1.matrices import POSITION_DIGITS, decompose, tidy, tidy_vector
from vrmltool.language.scene import Node
from vrmltool.language.scene.node import new_node
from vrmltool.language.schema import VRML97
from vrmltool.model.geometry import Topology
from vrmltool.model.snapshot.looks import BLACK, NO_TEXTURE_TRANSFORM, Look
from vrmltool.model.snapshot.textures import Texture
from vrmltool.tools.import_mesh.tidying import COLOUR_DECIMALS, SINGLE_DIGITS, is_far, shortened, tidied, transformed

LONGEST_NAME = 120
# The rotation that stands a model upright, by the axis that is up before it and after it.
UPRIGHT: dict[tuple[Axis | None, Axis], Rotation] = {
    ("y", "z"): (1.0, 0.0, 0.0, tidy(math.pi / 2)),
    ("z", "y"): (1.0, 0.0, 0.0, tidy(-math.pi / 2)),
}

# This gives the type and the values of the node for a texture.
TextureFields = Callable[[Texture], tuple[str, dict[str, Any]]]


def _node(kind: str, name: str | None = None, /, **values: Any) -> Node:
    stated = {field: value for field, value in values.items() if value is not None}
    if name:
        name = unicodedata.normalize("NFC", name)  # macOS may write an accent apart from its letter.
        name = plain_name(name)[:LONGEST_NAME]
    return new_node(VRML97[kind], stated, name=name or None)


class NodeBuilder:
    def __init__(self, mesh_file: MeshInput, model: Model, parts: PartOptions, texture_fields: TextureFields) -> None:
        self._mesh_file = mesh_file
        self._model = model
        self._texture_fields = texture_fields
        self._rotation = UPRIGHT.get((model.up, parts.up or "y"))
        self._scale = model.millimetres / parts.unit if parts.unit else 1.0
        self._origin = _local_origin(model, self._scale)
        self._is_visible = False
        self._points: dict[int, tuple[Floats, Floats]] = {}  # Each array with its scaled form, by the array's id.
        self._shapes: dict[Surface, list[tuple[Node | None, Node]]] = {}  # Each has an appearance and a geometry.
        self._appearances: dict[tuple[Look, str | None], Node] = {}
        self._textures: dict[tuple[Texture, tuple[bool, bool]], Node] = {}
        self._part_names: set[str | None] = set()
        self._shape_count = 0

    def roots(self) -> list[Node]:
        """The root nodes. There are none if the model draws nothing."""
        roots = []
        for group in self._model.roots:
            roots += self._group(group, None)
        if roots and not self._is_visible:
            self._mesh_file.warn("every material of the file is fully transparent, so the model is invisible")
        if roots and self._origin.any():
            roots = [_node("Transform", translation=tuple(self._origin.tolist()), children=roots)]
        if roots and self._rotation:
            roots = [_node("Transform", rotation=self._rotation, children=roots)]
        if any("scale" in node.values for node in roots):  # KiCad takes a scale at the root to mean another unit.
            roots = [_node("Group", children=roots)]
        if roots and self._model.copyright:
            roots.insert(0, _node("WorldInfo", info=(self._model.copyright,)))
        for appearance in self._appearances.values():
            if appearance.name in self._part_names:
                appearance.name = f"{appearance.name}_material"
        return roots

    def _group(self, group: Group, pending: Floats | None) -> list[Node]:
        """The nodes for a group. A Transform can neither mirror nor flatten, so such a matrix is `pending` instead.

        It then goes into the points of all that lies below.
        """
        fields: dict[str, Any] = {}
        if pending is not None or not np.linalg.det(group.matrix[:3, :3]) > 0:
            pending = self._mesh_file.checked_points(group.matrix if pending is None else pending @ group.matrix)
        else:
            fields = decompose(group.matrix[:3, :3])
            translation = self._mesh_file.checked_points(group.matrix[:3, 3] * self._scale)
            if translation.any():
                fields = {"translation": tidy_vector(translation, POSITION_DIGITS), **fields}
        children = []
        for surface in group.surfaces:
            if pending is not None:
                self._mesh_file.count(len(surface.indices))
                surface = transformed(surface, pending)
            for appearance, geometry in self._tidied(surface):
                children.append(_node("Shape", appearance=appearance, geometry=geometry))
        self._shape_count += max(len(children), len(group.surfaces))
        self._mesh_file.check_shapes(self._shape_count)
        for child in group.children:
            children += self._group(child, pending)
        if not children or not (group.name or fields):
            return children
        node = _node("Transform" if fields else "Group", group.name, **fields, children=children)
        self._part_names.add(node.name)
        return [node]

    def _tidied(self, surface: Surface) -> list[tuple[Node | None, Node]]:
        if surface not in self._shapes and len(surface.indices):
            if id(surface.points) not in self._points:
                scaled = self._mesh_file.checked_points(surface.points.astype(float) * self._scale)
                self._points[id(surface.points)] = surface.points, shortened(scaled - self._origin)
            _, points = self._points[id(surface.points)]
            pieces = tidied(replace(surface, points=points), self._mesh_file.omit)
            self._shapes[surface] = [(self._appearance(piece), _geometry(piece)) for piece in pieces]
        return self._shapes.get(surface, [])

    def _appearance(self, surface: Surface) -> Node | None:
        look = surface.look._replace(two_sided=False, texture_rows=NO_TEXTURE_TRANSFORM)
        has_faces = surface.indices.shape[1] == Topology.TRIANGLES
        if surface.colours:
            alphas = surface.colours.values[:, 3]
            if np.ptp(alphas):
                self._mesh_file.omit("VRML has one transparency for each shape, so that of the vertices is averaged")
            look = look._replace(opacity=float(alphas[surface.colours.indices].mean()))
        self._is_visible |= look.opacity > 0
        if not (look.lit and has_faces):
            if has_faces and (surface.colours or look.texture):  # Only without a Material are these colours unlit.
                if look.opacity < 1 and not (look.texture and look.texture.has_alpha):
                    self._mesh_file.omit("the transparency of an unlit material with a texture or colours is left out")
                texture = self._texture(look)
                return texture and _node("Appearance", texture=texture)
            glow = tuple(np.minimum(np.add(look.colour, look.emissive), 1).tolist())
            look = look._replace(colour=BLACK, specular=BLACK, emissive=glow)
        key = (look, surface.material_name)
        if key not in self._appearances:
            material = _material(look)
            texture = self._texture(look)
            self._appearances[key] = _node("Appearance", surface.material_name, material=material, texture=texture)
        return self._appearances[key]

    def _texture(self, look: Look) -> Node | None:
        if look.texture is None:
            return None
        key = (look.texture, look.repeats)
        if key not in self._textures:
            kind, values = self._texture_fields(look.texture)
            self._textures[key] = _node(kind, **values, repeatS=look.repeats[0], repeatT=look.repeats[1])
        return self._textures[key]


def _local_origin(model: Model, scale: float) -> Floats:
    """The point from which to measure the model's points, after scaling. It is 0 0 0 for all but distant models.

    VRML's numbers have about seven digits, so a survey's coordinates such as 5412345.678 would lose their detail. Under
    a Transform to a round point nearby, they are small and keep it.
    """
    arrays = {}
    waiting = list(model.roots)
    while waiting:
        group = waiting.pop()
        if not np.array_equal(group.matrix, IDENTITY):  # The file has local coordinates of its own.
            return np.zeros(3)
        waiting += group.children
        for surface in group.surfaces:
            if len(surface.indices):
                arrays[id(surface.points)] = surface.points
    if not arrays:
        return np.zeros(3)
    box = box_of(np.concatenate([box_of(points) for points in arrays.values()])).astype(float) * scale
    size = np.ptp(box, axis=0).max()
    if not (0 < size < math.inf and is_far(box)):
        return np.zeros(3)
    rounded_centre = box.mean(axis=0).round(-math.ceil(math.log10(size)))
    return np.array([tidy(coordinate, SINGLE_DIGITS) for coordinate in rounded_centre.tolist()])


def _material(look: Look) -> Node:
    fields: dict[str, Any] = {
        "diffuseColor": look.colour,
        "emissiveColor": look.emissive,
        "ambientIntensity": look.ambient_intensity,
        "transparency": 1 - look.opacity,
    }
    if any(look.specular):
        fields["specularColor"] = look.specular
        fields["shininess"] = look.shininess
    for name, value in fields.items():
        rounded = np.nan_to_num(value).clip(0, 1).round(COLOUR_DECIMALS).tolist()
        fields[name] = tuple(rounded) if isinstance(rounded, list) else rounded
    return _node("Material", **fields)


def _geometry(surface: Surface) -> Node:
    colours = surface.colours
    if surface.indices.shape[1] == Topology.POINTS:
        coordinates = _node("Coordinate", point=surface.points[surface.indices[:, 0]])
        colour = colours and _node("Color", color=colours.values[colours.indices][:, 0, :3])
        return _node("PointSet", coord=coordinates, color=colour)
    fields: dict[str, Any] = {}
    fields["coord"] = _node("Coordinate", point=surface.points)
    fields["coordIndex"] = _index_list(surface.indices)
    if colours:
        fields["color"] = _node("Color", color=colours.values[:, :3])
        fields["colorIndex"] = _index_list(colours.indices)
    if surface.indices.shape[1] == Topology.LINES:
        return _node("IndexedLineSet", **fields)
    if surface.normals:
        fields["normal"] = _node("Normal", vector=surface.normals.values)
        fields["normalIndex"] = _index_list(surface.normals.indices)
    if surface.tex_coords:
        fields["texCoord"] = _node("TextureCoordinate", point=surface.tex_coords.values)
    return _node("IndexedFaceSet", solid=not surface.look.two_sided, creaseAngle=surface.crease_angle, **fields)


def _index_list(indices: Indices | None) -> Indices:
    assert indices is not None
    rows = np.full((len(indices), indices.shape[1] + 1), -1, np.int32)
    rows[:, :-1] = indices
    return rows.ravel()
