"""The studio look: three lights that move with the camera, and materials toned so that every shape can be read.

The lights add up to less than 1 from every direction, so no colour is burnt out and none changes its hue.
A page gets the same look from web/frame/patches/studio.js, which has to follow any change to `in_studio`.
"""

from vrmltool.language.scene import new_node
from vrmltool.language.schema import VRML97
from vrmltool.model.geometry import Mesh
from vrmltool.model.snapshot import Camera, View
from vrmltool.model.snapshot.lights import Light, LightKind
from vrmltool.model.snapshot.looks import BLACK, WHITE, Colour, Look
from vrmltool.model.snapshot.presentation import Studio

# Each light has the direction towards it in the camera's coordinates, its intensity and its ambient intensity.
KEY = (-0.42, 0.52, 0.745), 0.58, 0.36
FILL = (0.75, -0.1, 0.65), 0.16, 0.0
BACK = (0.3, 0.5, -0.8), 0.25, 0.0

DARKEST = 0.2  # A darker surface is lifted to this, or its faces could not be told apart.
STRONGEST_HIGHLIGHT = 0.25
BRIGHTEST_SUM = 1.05  # A colour and its highlight add up to no more than this.
BROADEST_HIGHLIGHT = 0.2  # This is a shininess. Below it, a highlight washes out the whole surface.
# A face or a line that is paler than this in every channel would be lost on the studio's background.
PALEST_FACE, PALEST_LINE = 0.93, 0.5

_LIGHT_NODE = new_node(VRML97["DirectionalLight"], {})


def studio_lights(camera: Camera) -> tuple[Light, ...]:
    return tuple(
        Light(_LIGHT_NODE, camera.matrix, (0, 0, 0), (-x, -y, -z), LightKind.DIRECTIONAL, WHITE, direct, ambient)
        for (x, y, z), direct, ambient in (KEY, FILL, BACK)
    )


def in_studio(look: Look, mesh: Mesh, view: View) -> Look:
    """Return a shape's look under the studio's lights."""
    if view.studio is not Studio.FULL:
        return look._replace(ambient_intensity=1.0)
    if not mesh.triangle_count:
        is_lost = view.background is None and not look.mesh_colours and min(look.colour) > PALEST_LINE
        return look._replace(colour=_scaled(look.colour, PALEST_LINE / 2)) if is_lost else look
    colour = look.colour
    if not any(colour) and max(look.emissive) > DARKEST:
        return look  # A surface that only glows is meant to have just that colour.
    if not (look.mesh_colours or (look.texture and look.texture.has_colour)):
        # Exporters add a glow to brighten a surface. It would hide the shape, so it is shaded like the rest.
        colour = _at_most(tuple(map(sum, zip(colour, look.emissive, strict=True))), 1)
        colour = tuple(channel + max(DARKEST - max(colour), 0) for channel in colour)
        colour = _scaled(colour, PALEST_FACE / max(min(colour), PALEST_FACE))
    # A highlight may use only the room that the colour leaves below white.
    specular = _at_most(look.specular, min(STRONGEST_HIGHLIGHT, BRIGHTEST_SUM - max(colour)))
    shininess = max(look.shininess, BROADEST_HIGHLIGHT)
    return look._replace(
        lit=True, colour=colour, emissive=BLACK, specular=specular, shininess=shininess, ambient_intensity=1.0
    )


def _scaled(colour: Colour, factor: float) -> Colour:
    return tuple(channel * factor for channel in colour)


def _at_most(colour: Colour, brightest: float) -> Colour:
    """Darken a colour, keeping its hue, until no channel is above `brightest`."""
    return _scaled(colour, brightest / max(colour)) if max(colour) > brightest else colour
