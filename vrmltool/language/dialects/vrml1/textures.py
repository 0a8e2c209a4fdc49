"""Translating Texture2 and Texture2Transform."""

import math
from typing import Any

import numpy as np

from vrmltool.common.diagnostics import quoted
from vrmltool.language.dialects.vrml1.factory import NodeFactory, copy_origin
from vrmltool.language.dialects.vrml1.matrices import HUGE, NOISE, Matrix, tidy_vector
from vrmltool.language.scene import Node


def is_on(texture: Node) -> bool:
    """Whether a Texture2 has a file or an image. An empty one turns texturing off."""
    return bool(texture.values) and bool(texture["filename"].strip() or len(texture["image"].pixels))


def texture_of(source: Node, factory: NodeFactory) -> Node:
    """An ImageTexture or a PixelTexture. As in Inventor, a pixel's last byte is alpha, not transparency."""
    url = source["filename"]
    path = source.file.path
    has_both = url.strip() and len(source["image"].pixels)
    if url.strip() and not (has_both and factory.files.resolver.resolve(url, path).path is None):
        made = factory.make("ImageTexture", source, {"url": (url,)}, source.name)
        copy_origin(made, "url", source, "filename")
    else:
        made = factory.make("PixelTexture", source, {"image": source["image"]}, source.name)
    if has_both:  # Browsers fell back on the image if the file was missing.
        kept = "its image is left out" if "url" in made.values else f"{quoted(url)} was not found, so its image is used"
        factory.approximate(source, made, f"a VRML97 texture is a file or an image, not both: {kept}")
    made.values.update(repeatS=source["wrapS"] == "REPEAT", repeatT=source["wrapT"] == "REPEAT")
    if source.values.get("model", "MODULATE") == "BLEND":
        factory.approximate(source, made, "the texture model BLEND is left out", "model")
    return made


def _turn(angle: float) -> Matrix:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


class TextureMatrix:
    """The map of a Texture2Transform, which scales, rotates and then translates.

    A TextureTransform does these in the reverse order. `fields` are those of the nearest one, and `exact` says whether
    it gives the same map. `mirrored` first takes s to 1 - s, as mirroring x does to the texture of a primitive.
    """

    def __init__(self, source: Node, mirrored: bool) -> None:
        center = np.array(source["center"])
        angle = source["rotation"]
        self.linear = _turn(angle) * source["scaleFactor"]
        self.offset = source["translation"] + (center - self.linear @ center)
        if mirrored:
            self.offset = self.offset + self.linear[:, 0]
            self.linear = self.linear * (-1, 1)

        angle = min(angle, -angle, key=self._shear) if self._shear(angle) > NOISE else angle
        scale = np.diag(self.linear @ _turn(-angle))
        # A shear, or a scale of 0 with a shift, has to be baked into the coordinates.
        self.exact = self._shear(angle) <= NOISE and bool(scale.all())
        if not self.exact:
            scale = np.array([factor or NOISE for factor in source["scaleFactor"]]) * (-1 if mirrored else 1, 1)
        shift = _turn(-angle) @ (self.offset / np.copysign(np.abs(scale).clip(1 / HUGE), scale))
        self.fields: dict[str, Any] = {
            "translation": tidy_vector(shift),
            "rotation": angle,
            "scale": tidy_vector(scale),
        }

    def _shear(self, angle: float) -> float:
        rest = np.abs(self.linear @ _turn(-angle))
        return float(max(rest[0, 1], rest[1, 0]) / (rest.max() or 1))

    def apply(self, points: Matrix) -> Matrix:
        mapped: Matrix = (points @ self.linear.T + self.offset).clip(-HUGE, HUGE).round(7)
        return mapped


def default_coordinates(points: Matrix) -> Matrix:
    """The default texture coordinates. Both standards lay s along the bounding box's longest side, t along the next."""
    low = points.min(axis=0)
    sides = points.max(axis=0) - low
    axes = np.argsort(-sides, kind="stable")[:2]
    coordinates: Matrix = ((points - low)[:, axes] / (sides.max() or 1)).round(7)
    return coordinates
