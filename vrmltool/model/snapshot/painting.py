"""Gives draws the colours of --paint. The world's nodes stay as they are, so one USE of a Shape can change alone."""

import copy
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from vrmltool.model.geometry import Mesh
from vrmltool.model.snapshot.colours import Paint
from vrmltool.model.snapshot.draws import Draws
from vrmltool.model.snapshot.looks import NO_MATERIAL, Appearance, Colour
from vrmltool.model.snapshot.selection import Choice


class Paints:
    """The paints of one world in the user's order, each with the nodes that its pattern names."""

    def __init__(self, paints: Sequence[tuple[Paint, Choice]]) -> None:
        self._paints = paints
        self._plain_meshes: WeakKeyDictionary[Mesh, Mesh] = WeakKeyDictionary()

    def applied_to(self, draws: Draws) -> Draws:
        painted = list(draws)
        for paint, choice in self._paints:
            # Draws that shared an appearance still do, as a renderer tells appearances apart by identity.
            appearances: dict[tuple[int, bool], Appearance] = {}
            before = tuple(painted)
            for number in np.flatnonzero(choice.among(draws)):
                draw = before[number]
                has_faces = draw.mesh.triangle_count > 0
                key = id(draw.appearance), has_faces
                if key not in appearances:
                    appearances[key] = _painted(draw.appearance, paint, has_faces)
                mesh = draw.mesh if paint.colour is None else self._without_colours(draw.mesh)
                painted[number] = draw._replace(mesh=mesh, appearance=appearances[key])
        return Draws(painted)

    def _without_colours(self, mesh: Mesh) -> Mesh:
        if not mesh.colours:
            return mesh
        if mesh not in self._plain_meshes:
            plain = copy.copy(mesh)
            plain.colours = None
            self._plain_meshes[mesh] = plain
        return self._plain_meshes[mesh]


def _painted(appearance: Appearance, paint: Paint, has_faces: bool) -> Appearance:
    """Return the appearance under a paint. A colour takes the texture's place, and an alpha alone leaves it on."""
    material = (appearance.material or NO_MATERIAL)._replace(transparency=1 - paint.opacity)
    is_unlit = appearance.is_unlit or appearance.material is None
    if paint.colour is None:
        return appearance._replace(material=material, is_unlit=is_unlit, fades_texture=True)
    if is_unlit or not has_faces:
        material = material._replace(diffuse=paint.colour, emissive=paint.colour)
    else:
        # A surface glows as strongly as before, since it may stand where no light reaches it.
        glow = max(material.emissive)
        material = material._replace(diffuse=_scaled(paint.colour, 1 - glow), emissive=_scaled(paint.colour, glow))
    return Appearance(material, is_unlit=is_unlit)


def _scaled(colour: Colour, factor: float) -> Colour:
    return tuple(channel * factor for channel in colour)
