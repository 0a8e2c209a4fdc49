"""The camera: where the viewer is, and what the picture takes in."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from vrmltool.common.maths import IDENTITY, Floats, Vector, Y, Z, compose, facing, rigid, unit
from vrmltool.common.part_options import PartOptions
from vrmltool.language.scene import Node
from vrmltool.language.schema import VRML97
from vrmltool.model.snapshot.options import LookOptions

VIEWPOINT = VRML97["Viewpoint"].defaults
DEFAULT_HALF_SIZE = math.tan(VIEWPOINT["fieldOfView"] / 2)
Z_UP = facing(-Y, Z)  # With Z up, the front faces -Y, as in CAD programs.


@dataclass(frozen=True)
class CameraRequest:
    """What the user asked of the camera."""

    size: tuple[int, int] = (640, 480)
    mode: Literal["auto", "world", "fit"] = "auto"
    look: LookOptions = field(default_factory=LookOptions)
    parts: PartOptions = field(default_factory=PartOptions)
    turntable: bool = False  # Whether to leave room for the scene to turn about its vertical axis.
    names_viewpoint: bool = False  # Whether the user chose the Viewpoint that is bound at load.

    @property
    def keeps_own_camera(self) -> bool:
        """Whether the user asked for the bound Viewpoint or the default view, whatever it shows."""
        return self.mode == "world" or self.names_viewpoint

    @property
    def must_frame(self) -> bool:
        """Whether the scene is framed even if it has a Viewpoint."""
        wants_studio_camera = self.look.style == "studio" and not self.keeps_own_camera
        return self.mode == "fit" or self.look.angles is not None or wants_studio_camera

    @property
    def has_selection(self) -> bool:
        """Whether the user takes some of the scene away, so that its Viewpoints were not chosen for what is drawn."""
        return bool(self.parts.only or self.parts.hide or self.look.cuts)

    @property
    def upright(self) -> Floats:
        """The matrix that turns what has Y up and its front towards Z to the file's own axes."""
        return Z_UP if self.parts.is_z_up else IDENTITY

    @property
    def up(self) -> Floats:
        return self.upright[:3, 1]


class Ray(NamedTuple):
    origin: Floats
    direction: Floats  # The vector has length 1.


@dataclass(frozen=True, eq=False)
class Camera:
    """A camera that looks along its own -Z, with +Y up.

    `half_size` is half the picture's shorter side, in the world's units at a distance of 1. For a perspective camera
    that is the tangent of half the field of view, and for an orthographic one it holds at any distance.
    """

    matrix: Floats  # From the camera's coordinates to the world's, with no scale.
    size: tuple[int, int]
    half_size: float = DEFAULT_HALF_SIZE
    orthographic: bool = False
    scale: float = 1.0  # The scale of the Viewpoint's coordinate system, in which NavigationInfo gives its lengths.
    focus: Floats | None = None  # The middle of the scene, if the camera was placed automatically to frame it.
    sees_finest_levels: bool = False  # Whether every LOD shows it the finest level, however far away that is.

    @property
    def framed(self) -> bool:
        """Whether the camera was placed automatically.

        Its distance then means nothing to LOD, Fog or visibilityLimit.
        """
        return self.focus is not None

    @property
    def position(self) -> Floats:
        return self.matrix[:3, 3]

    @property
    def from_world(self) -> Floats:
        matrix = np.eye(4)
        matrix[:3, :3] = self.matrix[:3, :3].T
        matrix[:3, 3] = -self.position @ self.matrix[:3, :3]
        return matrix

    @property
    def half_sizes(self) -> Floats:
        """Half the picture's width and height, in the units of `half_size`."""
        return np.array([self.half_size * side / min(self.size) for side in self.size])

    def moved(self, matrix: Floats) -> "Camera":
        return replace(self, matrix=rigid(matrix), focus=None)

    def zoomed(self, factor: float) -> "Camera":
        return self if factor == 1 else replace(self, half_size=self.half_size / factor)

    def ray(self, x: float, y: float) -> Ray:
        """Return the ray through the middle of a pixel, counted from the top left."""
        offset = self.half_sizes * (2 * (x + 0.5) / self.size[0] - 1, 1 - 2 * (y + 0.5) / self.size[1])
        sideways = self.matrix[:3, :2] @ offset
        if self.orthographic:
            return Ray(self.position + sideways, -self.matrix[:3, 2])
        return Ray(self.position, unit(sideways - self.matrix[:3, 2]))

    def planes(self) -> Floats:
        """Return the frustum's four sides and its back, as rows (a, b, c, d) with ax + by + cz + d > 0 outside."""
        planes = np.array([[1.0, 0, 0, 0], [-1, 0, 0, 0], [0, 1, 0, 0], [0, -1, 0, 0], [0, 0, 1, 0]])
        if self.orthographic:
            planes[:4, 3] = -self.half_sizes.repeat(2)
        else:
            planes[:4, 2] = self.half_sizes.repeat(2)
        in_world: Floats = planes @ self.from_world
        return in_world


def default_camera(size: tuple[int, int]) -> Camera:
    return Camera(facing(Z, Y, VIEWPOINT["position"]), size)


@dataclass(frozen=True)
class Viewpoint:
    """The values of a Viewpoint node. Viewpoints that differ only in where they are compare equal."""

    matrix: Floats = field(compare=False)  # From the coordinate system in which it stands to the world's.
    position: Vector = field(compare=False)
    orientation: Vector = field(compare=False)
    field_of_view: float
    description: str
    jump: bool
    orthographic_height: float | None

    def camera(self, size: tuple[int, int]) -> Camera:
        matrix = rigid(self.matrix @ compose(self.position, self.orientation))
        scale = float(np.linalg.norm(self.matrix[:3, :3], axis=0).mean())
        if not 0 < scale < math.inf:
            scale = 1.0
        height = self.orthographic_height
        if height and height > 0:
            return Camera(matrix, size, height * scale / 2, orthographic=True, scale=scale)
        if 1e-12 < self.field_of_view < math.pi:
            return Camera(matrix, size, math.tan(self.field_of_view / 2), scale=scale)
        return Camera(matrix, size, DEFAULT_HALF_SIZE, scale=scale)


def viewpoint_of(node: Node, matrix: Floats) -> Viewpoint:
    """Read a Viewpoint node that stands in the coordinate system `matrix`."""
    return Viewpoint(
        matrix=matrix,
        position=node["position"],
        orientation=node["orientation"],
        field_of_view=node["fieldOfView"],
        description=node["description"],
        jump=node["jump"],
        orthographic_height=node.notes.orthographic_height if node.notes else None,
    )
