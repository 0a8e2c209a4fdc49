"""Evaluates the six interpolators (4.6.8)."""

import colorsys
from bisect import bisect_right
from collections.abc import Callable, Sequence
from math import remainder
from typing import Any

import numpy as np

from vrmltool.common.maths import NEARLY_PARALLEL, Floats, clamp, normalised, slerp
from vrmltool.language.scene import Node

Numbers = Sequence[float]


def interpolate(node: Node, fraction: float) -> Any:
    """Return the node's value at `fraction`, or None if it has no keys or no values.

    Keys without a value are ignored.
    """
    keys, values = node["key"], node["keyValue"]
    count = len(keys)
    blend, many = BLENDS[node.kind.name]
    if many and count:
        values = values[: len(values) - len(values) % count].reshape(count, len(values) // count, 3)
    count = min(count, len(values))
    if not values.size or not count:
        return None
    # At a repeated key, bisect_right takes the last of its values: the limit from the right.
    after = bisect_right(keys, fraction, 0, count)
    if after in (0, count):
        first = second = max(after - 1, 0)
        share = 0.0
    else:
        first, second = after - 1, after
        low = keys.item(first)
        share = (fraction - low) / (keys.item(second) - low)
    if many:
        return blend(values[first], values[second], share)
    if share == 0:
        value = values[first].tolist()
        return value if isinstance(value, float) else tuple(value)
    return blend(values[first].tolist(), values[second].tolist(), share)


def _line(first: Any, second: Any, share: float) -> Any:
    return first + (second - first) * share


def _position(first: Numbers, second: Numbers, share: float) -> tuple[float, ...]:
    x, y, z = first
    return x + (second[0] - x) * share, y + (second[1] - y) * share, z + (second[2] - z) * share


def _colour(first: Numbers, second: Numbers, share: float) -> tuple[float, ...]:
    start = colorsys.rgb_to_hsv(*map(clamp, first))
    end = colorsys.rgb_to_hsv(*map(clamp, second))
    # A grey has no hue, so it takes the other colour's. Hues meet the shorter way round.
    hue = start[0] if start[1] else end[0]
    turn = remainder(end[0] - hue, 1) if end[1] else 0
    return colorsys.hsv_to_rgb((hue + turn * share) % 1, _line(start[1], end[1], share), _line(start[2], end[2], share))


def _normals(first: Floats, second: Floats, share: float) -> Floats:
    first, second = normalised(first), normalised(second)
    cosine = np.clip((first * second).sum(axis=1, keepdims=True), -1, 1)
    across = second - first * cosine
    # Between opposite normals any half circle will do.
    least_axis = np.eye(3)[np.abs(first).argmin(axis=1)]
    is_flat = np.linalg.norm(across, axis=1, keepdims=True) < NEARLY_PARALLEL
    across = normalised(np.where(is_flat, np.cross(first, least_axis), across))
    angle = np.arccos(cosine) * share
    return normalised(first * np.cos(angle) + across * np.sin(angle))


# For each type: how two of its values are blended, and whether a value is a list.
BLENDS: dict[str, tuple[Callable[[Any, Any, float], Any], bool]] = {
    "ColorInterpolator": (_colour, False),
    "CoordinateInterpolator": (_line, True),
    "NormalInterpolator": (_normals, True),
    "OrientationInterpolator": (slerp, False),
    "PositionInterpolator": (_position, False),
    "ScalarInterpolator": (_line, False),
}
