"""Resolves an Appearance to the colours and the texture of a shape, by tables 4.5 and 4.6 of the standard."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, clamp
from vrmltool.language.scene import Node
from vrmltool.model.geometry import Mesh
from vrmltool.model.snapshot.textures import Texture, TextureCache, TextureRef

Colour = tuple[float, ...]  # Red, green and blue, and in places alpha, from 0 to 1 as the display shows them.

BLACK: Colour = (0.0, 0.0, 0.0)
WHITE: Colour = (1.0, 1.0, 1.0)
HIGHEST_EXPONENT = 128  # The specular exponent at a shininess of 1 (4.14.4).
NO_TEXTURE_TRANSFORM = (1, 0, 0, 0, 1, 0)
MATERIAL_FIELDS = ("diffuseColor", "specularColor", "emissiveColor", "shininess", "ambientIntensity", "transparency")


class Material(NamedTuple):
    """The fields of a Material node, clamped to 0..1. The defaults describe a shape that has none."""

    diffuse: Colour = WHITE
    specular: Colour = BLACK
    emissive: Colour = WHITE
    shininess: float = 0.0
    ambient_intensity: float = 0.0
    transparency: float = 0.0


class Appearance(NamedTuple):
    """The values of an Appearance node, and of the nodes in it, at one moment."""

    material: Material | None = None
    name: str | None = None  # The DEF name of the Material, or else of the Appearance.
    texture: TextureRef | None = None
    repeats: tuple[bool, bool] = (True, True)
    texture_rows: tuple[float, ...] = NO_TEXTURE_TRANSFORM  # The top two rows of the TextureTransform's matrix.
    tints_texture: bool = False  # The material multiplies any texture, as it does from X3D 4.0 on.
    is_unlit: bool = False  # The material is only a paint, on a shape that has no Material and so takes no light.
    fades_texture: bool = False  # The material's transparency is a paint's, which multiplies a texture's alpha.


class Look(NamedTuple):
    """The inputs of the lighting equation for one shape. Renderers and exporters apply no further rule to them."""

    lit: bool
    colour: Colour  # The texture multiplies this, and so do the mesh's colours if `mesh_colours` is set.
    opacity: float  # The texture's alpha multiplies this.
    mesh_colours: bool
    two_sided: bool
    specular: Colour = BLACK
    shininess: float = 0.0
    emissive: Colour = BLACK
    ambient_intensity: float = 0.0
    texture: Texture | None = None
    repeats: tuple[bool, bool] = (True, True)
    texture_rows: tuple[float, ...] = NO_TEXTURE_TRANSFORM

    def fully_lit(self, mesh_colours: Floats | None) -> Floats:
        """Return RGBA rows of the colours in full light: one for each of the mesh's colours, or else a single row."""
        own = np.ones((1, 3)) if mesh_colours is None else mesh_colours
        return np.column_stack((np.minimum(own * self.colour + self.emissive, 1), np.full(len(own), self.opacity)))

    def mapped(self, tex_coords: Floats) -> Floats:
        """Return (n, 2) texture coordinates with the TextureTransform applied."""
        rows = np.reshape(self.texture_rows, (2, 3))
        return np.asarray(tex_coords @ rows[:, :2].T + rows[:, 2])


NO_MATERIAL = Material()
NO_APPEARANCE = Appearance()


def appearance_of(node: Node | None, textures: TextureCache, movie_times: Mapping[Node, float]) -> Appearance:
    """Read an Appearance node. No image is decoded."""
    if node is None:
        return NO_APPEARANCE
    material, texture = node.node_at("material"), node.node_at("texture")
    name = (material.name if material else None) or node.name
    appearance = Appearance(_material_of(material) if material else None, name)
    if texture is None:
        return appearance
    transform = node.node_at("textureTransform")
    rows = tuple(texture_matrix(transform)[:2].ravel().tolist()) if transform else NO_TEXTURE_TRANSFORM
    reference = textures.reference(texture, movie_times.get(texture, 0.0))
    repeats = (texture["repeatS"], texture["repeatT"])
    return appearance._replace(
        texture=reference, repeats=repeats, texture_rows=rows, tints_texture=node.file.tints_textures
    )


def _material_of(node: Node) -> Material:
    diffuse, specular, emissive, *scalars = map(node.__getitem__, MATERIAL_FIELDS)
    numbers = (*diffuse, *specular, *emissive, *scalars)
    if min(numbers) < 0 or max(numbers) > 1:
        numbers = tuple(map(clamp, numbers))
    return Material(numbers[:3], numbers[3:6], numbers[6:9], *numbers[9:])


def texture_matrix(node: Node) -> Floats:
    """Return a TextureTransform's 3 by 3 matrix for (s, t, 1), which is -C S R C T (6.49)."""
    cosine, sine = math.cos(node["rotation"]), math.sin(node["rotation"])
    matrix = np.eye(3)
    matrix[:2, :2] = np.diag(node["scale"]) @ ((cosine, -sine), (sine, cosine))
    matrix[:2, 2] = matrix[:2, :2] @ np.add(node["center"], node["translation"]) - node["center"]
    return matrix


def look_of(mesh: Mesh, appearance: Appearance, *, textured: bool) -> Look:
    """Apply the tables. If `textured`, the image is loaded; a shape whose image cannot be read goes without."""
    material = appearance.material or NO_MATERIAL
    has_faces = mesh.triangle_count > 0
    texture = appearance.texture.load() if appearance.texture and has_faces and textured else None
    is_replaced = texture is not None and texture.has_colour and not appearance.tints_texture
    mesh_colours = mesh.colours is not None and not is_replaced
    if is_replaced or mesh_colours:
        colour = WHITE
    elif has_faces:
        colour = material.diffuse
    else:
        colour = material.emissive
    is_alpha_replaced = texture is not None and texture.has_alpha and not appearance.tints_texture
    opacity = 1.0 if is_alpha_replaced and not appearance.fades_texture else 1 - material.transparency
    lit = has_faces and appearance.material is not None and not appearance.is_unlit
    two_sided = has_faces and not mesh.solid
    lighting = (material.specular, material.shininess, material.emissive, material.ambient_intensity) if lit else ()
    look = Look(lit, colour, opacity, mesh_colours, two_sided, *lighting)
    if texture:
        return look._replace(texture=texture, repeats=appearance.repeats, texture_rows=appearance.texture_rows)
    return look
