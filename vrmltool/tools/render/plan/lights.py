"""Packs lights and fog as the fragment shader takes them."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from vrmltool.common.diagnostics import Sink
from vrmltool.common.diagnostics.catalogue.output import TOO_MANY_LIGHTS
from vrmltool.common.maths import Floats, inverse, unit
from vrmltool.model.snapshot import View
from vrmltool.model.snapshot.environment import Fog
from vrmltool.model.snapshot.lights import Light, LightKind, LightScope

FEW_LIGHTS = 8  # shape.frag unrolls its loop for up to this many lights, each compiled for its own kind.
MOST_LIGHTS = 500  # This many lights on one shape fit the 64 KB of a uniform block.
EVERYWHERE = 3e38
NOWHERE = np.zeros(3)


class LightSet(NamedTuple):
    """The lights on one shape, other than the headlight."""

    kinds: tuple[int, ...]  # The kinds are sorted, so that few shaders serve all sets.
    rows: tuple[bytes, ...]  # Each row is one `Light` of the shader.

    @property
    def light_capacity(self) -> int:
        """The length of the shader's array."""
        return len(self.rows) if len(self.rows) <= FEW_LIGHTS else MOST_LIGHTS

    @property
    def shader_settings(self) -> tuple[int, int, int]:
        """The `light_capacity`, `light_kinds` and `loop_kind` of the ShaderVariant for these lights."""
        if len(self.rows) > FEW_LIGHTS:
            return self.light_capacity, 0, self.kinds[-1]
        packed_kinds = sum(kind << 2 * index for index, kind in enumerate(self.kinds))  # Each kind takes two bits.
        return self.light_capacity, packed_kinds, 0

    def block(self) -> np.ndarray:
        count = np.array((len(self.rows), 0, 0, 0), np.int32).tobytes()
        rows = b"".join(self.rows).ljust(self.light_capacity * len(self.rows[0]), b"\0")
        return np.frombuffer(count + rows, np.uint8)


NO_LIGHTS = LightSet((), ())


class Lighting:
    """Works out the LightSet of each scope in one view. `unscoped` are the lights that shine on every shape."""

    def __init__(self, unscoped: tuple[Light, ...], to_eye: Floats, sink: Sink) -> None:
        self._unscoped = unscoped
        self._to_eye = to_eye
        self._sink = sink
        self._rows: dict[int, bytes] = {}
        self._sets: dict[LightScope, LightSet] = {}

    def of(self, scope: LightScope) -> LightSet:
        if scope in self._sets:
            return self._sets[scope]
        lights = list(itertools.islice(itertools.chain(scope, self._unscoped), MOST_LIGHTS + 1))
        if len(lights) > MOST_LIGHTS:
            message = f"more than {MOST_LIGHTS} lights shine on one shape; this one and those after it are left out"
            self._sink.report(TOO_MANY_LIGHTS, lights.pop().node.place(), message)
        for light in lights:
            if id(light) not in self._rows:
                row = np.nan_to_num(_row(light, self._to_eye)).clip(-EVERYWHERE, EVERYWHERE)
                self._rows[id(light)] = row.astype(np.float32).tobytes()
        lights.sort(key=lambda light: light.kind)
        rows = tuple(self._rows[id(light)] for light in lights)
        return self._sets.setdefault(scope, LightSet(tuple(light.kind for light in lights), rows))


def _row(light: Light, to_eye: Floats) -> Floats:
    """Return the light as the struct `Light` of shape.frag."""
    matrix = to_eye @ light.matrix
    colour = np.array(light.colour)
    row = np.zeros((8, 4))
    row[4, 3] = math.tau  # This cut-off angle cuts nothing off.
    row[5] = (*colour * light.intensity, math.tau)
    row[6] = (*colour * light.ambient_intensity, EVERYWHERE)
    if light.kind is LightKind.DIRECTIONAL:
        row[3, :3] = -unit(matrix[:3, :3] @ light.direction, NOWHERE)
        return row
    row[:3] = inverse(matrix)[:3]
    row[:3, 3] -= light.location
    row[3] = matrix @ (*light.location, 1)
    row[6, 3] = light.radius
    row[7, :3] = np.maximum(light.attenuation, 0)
    if light.kind is LightKind.SPOT:
        row[4] = (*unit(light.direction, NOWHERE), light.cut_off_angle)
        row[5, 3] = light.beam_width
    return row


def _to_range(fog: Fog) -> Floats:
    """Return the matrix from the world's coordinates to fractions of the visibility range."""
    return inverse(fog.matrix)[:3, :3] / fog.visibility_range


def hides_fog(view: View) -> bool:
    """Whether the fog is left out, because an automatic camera stands so far back that it would see little else."""
    camera = view.camera
    if view.fog is None or camera.focus is None:
        return False
    return bool(np.linalg.norm(_to_range(view.fog) @ (camera.focus - camera.position)) > 0.5)


def fog_block(view: View, to_eye: Floats) -> Floats | None:
    """Return the fog's part of the block `Scene` in scene.glsl, or None if no fog is drawn.

    The part has the matrix from the camera's coordinates to fractions of the visibility range, the colour and the type.
    """
    fog = view.fog
    if fog is None or hides_fog(view):
        return None
    matrix = np.zeros((3, 4))
    matrix[:, :3] = _to_range(fog) @ np.linalg.inv(to_eye[:3, :3])
    return np.array((*matrix.ravel(), *fog.colour, 1, fog.is_exponential))
