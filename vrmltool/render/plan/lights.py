"""Lights and fog as the fragment shader takes them."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from vrmltool.diagnostics import Sink
from vrmltool.geometry.arrays import Floats
from vrmltool.render.codes import TOO_MANY_LIGHTS
from vrmltool.view import Light, Stage, View
from vrmltool.view.draws import Scope
from vrmltool.view.vectors import inverse, unit

MOST_LIGHTS = 500  # on one shape: as many as fit the 64 KB of a uniform block
LEVELS = {"DirectionalLight": 1, "PointLight": 2, "SpotLight": 3}  # each needs more of the shader than the last
EVERYWHERE = 3e38
NOWHERE = np.zeros(3)


class LightSet(NamedTuple):
    """The lights on one shape, other than the headlight."""

    level: int  # 0 if there are none
    block: np.ndarray  # the shader's `Lights`


class Lighting:
    def __init__(self, unscoped: list[Light], to_eye: Floats, sink: Sink) -> None:
        self._unscoped = unscoped
        self._to_eye = to_eye
        self._sink = sink
        self._rows: dict[int, Floats] = {}
        self._latest: tuple[Scope, LightSet] | None = None

    def of(self, scope: Scope) -> LightSet:
        if self._latest is None or self._latest[0] is not scope:
            self._latest = (scope, self._gather(scope))
        return self._latest[1]

    def _gather(self, scope: Scope) -> LightSet:
        lights = list(itertools.islice(itertools.chain(scope, self._unscoped), MOST_LIGHTS + 1))
        if len(lights) > MOST_LIGHTS:
            message = f"more than {MOST_LIGHTS} lights shine on one shape; this one and those after it are left out"
            self._sink.report(TOO_MANY_LIGHTS, lights.pop().node.place(), message)
        block = np.zeros(4 + 32 * MOST_LIGHTS, np.float32)
        block.view(np.int32)[0] = len(lights)
        for row, light in zip(block[4:].reshape(-1, 8, 4), lights, strict=False):
            if id(light) not in self._rows:
                self._rows[id(light)] = np.nan_to_num(_row(light, self._to_eye)).clip(-EVERYWHERE, EVERYWHERE)
            row[:] = self._rows[id(light)]
        return LightSet(max((LEVELS[light.node.kind.name] for light in lights), default=0), block)


def _row(light: Light, to_eye: Floats) -> Floats:
    node, matrix = light.node, to_eye @ light.matrix
    colour = np.clip(node["color"], 0, 1)
    row = np.zeros((8, 4))
    row[4, 3] = math.tau  # a cut-off angle that cuts nothing off
    # An intensity above 1 is out of range, but exporters wrote it and browsers obeyed.
    row[5] = (*colour * max(node["intensity"], 0), math.tau)
    row[6] = (*colour * max(node["ambientIntensity"], 0), EVERYWHERE)
    if node.kind.name == "DirectionalLight":
        row[3, :3] = -unit(matrix[:3, :3] @ node["direction"], NOWHERE)
        return row
    row[:3] = inverse(matrix)[:3]
    row[:3, 3] -= node["location"]
    row[3] = matrix @ (*node["location"], 1)
    row[6, 3] = node["radius"]
    row[7, :3] = np.maximum(node["attenuation"], 0)
    if node.kind.name == "SpotLight":
        row[4] = (*unit(node["direction"], NOWHERE), node["cutOffAngle"])
        row[5, 3] = node["beamWidth"]
    return row


def fog_of(view: View, stage: Stage, to_eye: Floats) -> Floats | None:
    """The matrix from the camera's coordinates to parts of the visibility range, the colour, and the type."""
    fog, camera = view.bound.fog, view.camera
    if fog is None or fog["visibilityRange"] <= 0:
        return None
    to_fog = inverse(stage.matrix_of(fog, camera))[:3, :3] / fog["visibilityRange"]
    # The fog was not made for a camera of ours that has had to stand back so far that it would see little else.
    if camera.focus is not None and np.linalg.norm(to_fog @ (camera.focus - camera.position)) > 0.5:
        return None
    matrix = np.zeros((3, 4))
    matrix[:, :3] = to_fog @ np.linalg.inv(to_eye[:3, :3])
    return np.array((*matrix.ravel(), *np.clip(fog["color"], 0, 1), 1, fog["fogType"].upper() == "EXPONENTIAL"))
