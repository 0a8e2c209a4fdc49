"""The nodes that describe a world as a whole, as plain values: Background, Fog, NavigationInfo and WorldInfo."""

from typing import NamedTuple

from vrmltool.common.maths import Floats, clamp
from vrmltool.language.scene import Node
from vrmltool.language.schema import VRML97
from vrmltool.model.snapshot.looks import BLACK, Colour
from vrmltool.model.snapshot.textures import TextureCache, TextureRef

DEFAULT_AVATAR_RADIUS = float(VRML97["NavigationInfo"].defaults["avatarSize"][0])


class Gradient(NamedTuple):
    """The colours of the sky or the ground, which may be out of range, and the angles of all but the first."""

    angles: tuple[float, ...]
    colours: tuple[Colour, ...]


class Background(NamedTuple):
    """`matrix` leads from the node's coordinates to the world's."""

    matrix: Floats
    sky: Gradient
    ground: Gradient
    panorama: dict[str, TextureRef]  # The images that the node names, by side: "front", "top" and so on.

    @property
    def zenith_colour(self) -> Colour:
        return self.sky.colours[0] if self.sky.colours else BLACK


def background_of(node: Node, matrix: Floats, textures: TextureCache) -> Background:
    fields = [name for name, spec in node.kind.fields.items() if spec.resource and node[name]]
    panorama = {name.removesuffix("Url"): textures.reference(node, field=name) for name in fields}
    return Background(matrix, _gradient(node, "sky"), _gradient(node, "ground"), panorama)


def _gradient(node: Node, half: str) -> Gradient:
    angles = tuple(node[f"{half}Angle"].tolist())
    colours = tuple(map(tuple, node[f"{half}Color"].tolist()))
    return Gradient(angles, colours)


class Fog(NamedTuple):
    """`matrix` leads from the node's coordinates, in which the range is measured, to the world's."""

    matrix: Floats
    colour: Colour
    visibility_range: float
    is_exponential: bool


def fog_of(node: Node, matrix: Floats) -> Fog | None:
    """Read a Fog node. Returns None if its range turns the fog off."""
    if not node["visibilityRange"] > 0:
        return None
    colour = tuple(map(clamp, node["color"]))
    return Fog(matrix, colour, node["visibilityRange"], node["fogType"].upper() == "EXPONENTIAL")


class Navigation(NamedTuple):
    """Lengths are in the bound Viewpoint's coordinates, so `Camera.scale` applies to them."""

    headlight: bool
    visibility_limit: float
    avatar_radius: float
    speed: float


def navigation_of(node: Node | None) -> Navigation:
    """Read a NavigationInfo node, or take the standard's defaults if there is none."""
    values = node or VRML97["NavigationInfo"].defaults
    radius = float(next(iter(values["avatarSize"]), DEFAULT_AVATAR_RADIUS))
    return Navigation(values["headlight"], values["visibilityLimit"], radius, float(values["speed"]))


def credits_of(world_info: Node | None) -> tuple[str, tuple[str, ...]]:
    """Return the title and the info of a WorldInfo node, which is where authors name themselves."""
    return (world_info["title"], world_info["info"]) if world_info else ("", ())
