"""Sony's conveniences for Transform and Shape, from its 1996 proposal for a Java API."""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from vrmltool.api.node import Node, assign
from vrmltool.common.maths import quaternion_of, quaternion_product, rotation_of, transform_points
from vrmltool.language import scene
from vrmltool.language.scene import new_node
from vrmltool.language.scene.coercion import coerce
from vrmltool.language.scene.hierarchy import transform_matrix
from vrmltool.language.schema import VRML97

Colour = Literal["diffuse", "emissive", "specular"]


class TransformHelpers(Node):
    """The methods of a Transform. Lines and points are in the node's own coordinates, like those of its children."""

    __slots__ = ()

    def translate(self, offset: ArrayLike, *, relative: bool = True) -> None:
        """Move by `offset`, or with `relative=False` to it."""
        checked = coerce(offset, self._type.fields["translation"])
        assign(self._node, "translation", np.add(self["translation"] if relative else 0, checked))

    def rotate(self, rotation: ArrayLike, *, relative: bool = True, degrees: bool = False) -> None:
        """Turn around the node's origin by an axis and an angle, or with `relative=False` to that rotation."""
        self.rotate_around_line(rotation, (0, 0, 0), relative=relative, degrees=degrees)

    def rotate_around_line(
        self, rotation: ArrayLike, point: ArrayLike, *, relative: bool = True, degrees: bool = False
    ) -> None:
        """Turn as `rotate` does, but around the line through `point`, which stays where it is."""
        x, y, z, angle = coerce(rotation, self._type.fields["rotation"])
        turn = (x, y, z, math.radians(angle) if degrees else angle)
        if relative:
            turn = rotation_of(quaternion_product(quaternion_of(self["rotation"]), quaternion_of(turn)))
        pivot = np.array(point, dtype=float)
        before = transform_points(transform_matrix(self._node), pivot)
        assign(self._node, "rotation", turn)
        self.translate(before - transform_points(transform_matrix(self._node), pivot))


class ShapeHelpers(Node):
    """The methods of a Shape. They change this Shape alone, by copying an Appearance or Material that is shared."""

    __slots__ = ()

    def get_color(self, which: Colour = "diffuse") -> tuple[float, float, float]:
        colour: tuple[float, float, float] = self._material()[f"{which}Color"]
        return colour

    def set_color(self, color: ArrayLike, which: Colour = "diffuse") -> None:
        self._set_material(f"{which}Color", color)

    def get_ambient_intensity(self) -> float:
        return float(self._material()["ambientIntensity"])

    def set_ambient_intensity(self, intensity: float) -> None:
        self._set_material("ambientIntensity", intensity)

    def get_shininess(self) -> float:
        return float(self._material()["shininess"])

    def set_shininess(self, shininess: float) -> None:
        self._set_material("shininess", shininess)

    def get_transparency(self) -> float:
        return float(self._material()["transparency"])

    def set_transparency(self, transparency: float) -> None:
        self._set_material("transparency", transparency)

    def get_texture(self) -> tuple[str, ...]:
        """The URLs of its image or movie."""
        appearance = self._node.node_at("appearance")
        texture = appearance and appearance.node_at("texture")
        return tuple(texture.values.get("url", ())) if texture else ()

    def set_texture(self, *urls: str) -> None:
        """Use the first image found. With no URL, take the texture off."""
        texture = new_node(VRML97["ImageTexture"], {}) if urls else None
        if texture:
            assign(texture, "url", urls)
        assign(_unshared(self._node, "appearance", "Appearance"), "texture", texture)

    def _material(self) -> scene.Node:
        appearance = self._node.node_at("appearance")
        material = appearance.node_at("material") if appearance else None
        return material or new_node(VRML97["Material"], {})

    def _set_material(self, field: str, value: object) -> None:
        appearance = _unshared(self._node, "appearance", "Appearance")
        material = _unshared(appearance, "material", "Material")
        assign(material, field, value)


def _unshared(holder: scene.Node, field: str, type_name: str) -> scene.Node:
    """The node in a field, after making sure that it is there and is this holder's alone."""
    current = holder[field]
    standard = holder.node_at(field)  # This is another node if the field holds a PROTO's instance.
    shared = current is not None and current.annotate().holders > 1
    if standard is not None and standard is current and not shared:
        return standard
    if shared:
        current.annotate().holders -= 1
    copy = new_node(VRML97[type_name], dict(standard.values) if standard else {})
    for part in copy.held():
        part.annotate().holders += 1
    assign(holder, field, copy)
    return copy
