"""The colour of a shape, by tables 4.5 and 4.6 of the standard, before any light falls on it."""

from typing import NamedTuple

from vrmltool.geometry import Mesh
from vrmltool.scene import Node
from vrmltool.view.draws import Colour, Surface
from vrmltool.view.textures import Texture

BLACK: Colour = (0.0, 0.0, 0.0)
WHITE: Colour = (1.0, 1.0, 1.0)


class Look(NamedTuple):
    """Colours are as VRML has them, in the display's own scale, and within 0..1. Equal looks are one material."""

    lit: bool = False
    colour: Colour = WHITE  # to be multiplied by the texture and the mesh's colours
    opacity: float = 1.0  # likewise
    mesh_colours: bool = False
    specular: Colour = BLACK
    shininess: float = 0.0
    emissive: Colour = BLACK
    two_sided: bool = False
    texture: Texture | None = None
    repeats: tuple[bool, bool] = (True, True)
    texture_rows: tuple[float, ...] = (1, 0, 0, 0, 1, 0)  # the top two rows of the TextureTransform's matrix


def look_of(mesh: Mesh, surface: Surface, texture: Texture | None = None) -> Look:
    material, flat = surface.material, not mesh.triangle_count
    look = Look(mesh_colours=mesh.colours is not None, two_sided=not (flat or mesh.solid))
    if material:
        colour = WHITE if look.mesh_colours else _clipped(material.emissive if flat else material.diffuse)
        look = look._replace(colour=colour, opacity=1 - _unit(material.transparency))
    if flat:
        return look
    if material:
        specular, emissive = _clipped(material.specular), _clipped(material.emissive)
        look = look._replace(lit=True, specular=specular, shininess=_unit(material.shininess), emissive=emissive)
    if texture and surface.texture:
        look = _textured(look, texture, surface.texture)
        if surface.texture_matrix is not None:
            look = look._replace(texture_rows=tuple(surface.texture_matrix[:2].ravel().tolist()))
    return look


def _textured(look: Look, texture: Texture, node: Node) -> Look:
    look = look._replace(texture=texture, repeats=(node["repeatS"], node["repeatT"]))
    if texture.has_colour:
        look = look._replace(colour=WHITE, mesh_colours=False)
    return look._replace(opacity=1.0) if texture.has_alpha else look


def _unit(number: float) -> float:
    return min(max(number, 0.0), 1.0)


def _clipped(colour: Colour) -> Colour:
    return (_unit(colour[0]), _unit(colour[1]), _unit(colour[2]))
