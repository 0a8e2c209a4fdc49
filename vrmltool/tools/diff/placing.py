"""Puts the fields of a Viewpoint, a light or a Sound into world coordinates."""

import numpy as np

from vrmltool.common.maths import Floats, compose, lengths, rigid, rotation_of_matrix, transform_points, unit
from vrmltool.tools.diff.model import Model
from vrmltool.tools.diff.values import NOISE, TOLERANCE, Value, Values

POINT_FIELDS = ("position", "location")
DISTANCE_FIELDS = ("radius", "minFront", "minBack", "maxFront", "maxBack")


def place_tolerance(model: Model, point: Floats) -> float:
    """Return how far a point that is no part of a shape may move without counting as moved, in the file's units."""
    distance = float(np.abs(point).max())
    size = min(max(distance, 1.0), model.extent or 1.0)
    return max(TOLERANCE * size + NOISE * distance, model.tolerance)


def in_world(values: Values, matrix: Floats, model: Model) -> Values:
    """Return a node's values as they would be written at the top of the world, with lengths in the user's unit."""
    placed = dict(values)
    unit_scale = model.request.parts.scale
    linear = matrix[:3, :3]
    mean_scale = float(lengths(linear.T).mean())
    for name in POINT_FIELDS:
        if name in values:
            point = transform_points(matrix, values[name].value)
            tolerance = place_tolerance(model, point)
            placed[name] = Value(tuple((point * unit_scale).tolist()), absolute=tolerance * unit_scale)
    for name in DISTANCE_FIELDS:
        if name in values:
            distance = values[name].value * mean_scale
            placed[name] = Value(distance * unit_scale, TOLERANCE, model.tolerance * unit_scale)
    if "direction" in values:
        direction = unit(linear @ values["direction"].value)
        placed["direction"] = Value(tuple(direction.tolist()), absolute=TOLERANCE)
    if "orientation" in values:
        pose = rigid(matrix @ compose(rotation=values["orientation"].value))
        placed["orientation"] = Value(rotation_of_matrix(pose.round(9)), absolute=TOLERANCE, is_rotation=True)
        # The viewer's size and speed are those of the bound Viewpoint's coordinates (6.29).
        placed["scale"] = Value(mean_scale, TOLERANCE)
    if "location" in values:
        # An uneven scale stretches the region that a light or a Sound reaches.
        placed["stretch"] = Value((linear @ linear.T).ravel() / (mean_scale**2 or 1), absolute=10 * TOLERANCE)
    if "attenuation" in values:
        per_distance = np.array([1, mean_scale * unit_scale, (mean_scale * unit_scale) ** 2])
        attenuation = np.divide(values["attenuation"].value, per_distance)
        placed["attenuation"] = Value(tuple(attenuation.tolist()), 2 * TOLERANCE)
    return placed
