"""Sorts draws by the mesh and the OpenGL state that they need."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, Indices
from vrmltool.model.geometry import Mesh, Topology
from vrmltool.model.snapshot import Draw, View
from vrmltool.model.snapshot.lights import LightScope
from vrmltool.model.snapshot.textures import Texture
from vrmltool.tools.render.plan.studio import in_studio

# A round primitive gets as many segments as keep its outline within a quarter of a pixel of the true one.
SEGMENTS = np.array((8, 12, 16, 24, 32, 48, 64, 96, 128))
LARGEST_RADII = 1 / 4 / (1 - np.cos(np.pi / SEGMENTS[:-1]))
NO_SCOPED_LIGHTS = LightScope()


def segments_for(pixel_radii: Floats) -> Indices:
    """Return the numbers of segments for round primitives that have these radii in the picture."""
    return np.asarray(SEGMENTS[LARGEST_RADII.searchsorted(pixel_radii)])


class Peel(IntEnum):
    """The pass of depth peeling that a shader is for. opengl/peel.glsl knows these numbers."""

    NONE = 0
    DEPTH = 1  # This keeps all that lies behind the finished layers, and computes no colour.
    COLOUR = 2  # This keeps one layer.


class ShaderVariant(NamedTuple):
    """What a shader is compiled for."""

    lit: bool
    shiny: bool
    light_capacity: int  # The length of the array of lights.
    light_kinds: int  # For a few lights, the LightKind of each in two bits.
    loop_kind: int  # For many lights, the highest LightKind among them, and else 0.
    textured: bool
    fogged: bool
    alpha_test: bool
    faces: bool
    lines: bool
    peel: Peel = Peel.NONE


class MeshVariant(NamedTuple):
    """A mesh, and which of its attributes are needed."""

    mesh: Mesh
    normals: bool
    colours: bool
    tex_coords: bool


class RenderState(NamedTuple):
    """The settings of OpenGL that a draw needs."""

    topology: Topology
    solid: bool
    scope: LightScope | None  # None means unlit.
    shiny: bool  # Whether there is a specular colour, the most expensive part of the equation.
    texture: Texture | None
    repeat: tuple[bool, bool]

    @property
    def has_transparent_texels(self) -> bool:
        return self.texture is not None and not self.texture.is_opaque


class DrawStates:
    """The distinct mesh `variants` and render `states` of the chosen draws.

    `variant_of` and `state_of` give each draw's number among them. `surfaces` has a row of 18 numbers for each draw:
    diffuse colour and alpha, specular colour and shininess, emissive colour and ambient intensity, and the top two rows
    of the texture matrix.
    """

    def __init__(self, view: View, chosen: Indices, pixel_radii: Floats) -> None:
        self._view = view
        self._variants: dict[MeshVariant, int] = {}
        self._states: dict[RenderState, int] = {}
        numbers: dict[tuple[object, ...], int] = {}
        distinct: list[tuple[float, ...]] = []
        rows = []
        segment_counts = segments_for(pixel_radii).tolist()
        for index, segments in zip(chosen.tolist(), segment_counts, strict=True):
            draw = view.draws[index]
            key = (id(draw.appearance), draw.mesh, draw.lights, segments)
            if key not in numbers:
                numbers[key] = len(distinct)
                distinct.append(self._row(draw, segments))
            rows.append(numbers[key])
        table = np.array(distinct, float).reshape(-1, 20)[rows]
        self.variants, self.states = list(self._variants), list(self._states)
        self.variant_of, self.state_of = table[:, :2].T.astype(np.intp)
        self.surfaces = table[:, 2:]

    def _row(self, draw: Draw, segments: int) -> tuple[float, ...]:
        mesh = draw.mesh.unit
        look = draw.look()
        lights = draw.lights
        if self._view.studio:
            look = in_studio(look, mesh, self._view)
            lights = NO_SCOPED_LIGHTS
        if mesh.with_segments:
            mesh = mesh.with_segments(segments)
        variant = MeshVariant(mesh, look.lit, look.mesh_colours, look.texture is not None)
        scope = lights if look.lit else None
        shiny = max(look.specular) > 0
        state = RenderState(mesh.topology, mesh.solid, scope, shiny, look.texture, look.repeats)
        return (
            self._variants.setdefault(variant, len(self._variants)),
            self._states.setdefault(state, len(self._states)),
            *(*look.colour, look.opacity, *look.specular, look.shininess, *look.emissive, look.ambient_intensity),
            *look.texture_rows,
        )
