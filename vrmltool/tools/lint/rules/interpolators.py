"""Rules for the keys of interpolators and their values."""

import math

import numpy as np

from vrmltool.common.diagnostics import Code, Severity, plural
from vrmltool.language.scene import Node
from vrmltool.language.schema import Trait, types_with
from vrmltool.tools.lint.rules.columns import Array
from vrmltool.tools.lint.rules.examples import animated
from vrmltool.tools.lint.rules.indices import WRONG_COUNT
from vrmltool.tools.lint.rules.lists import check_order
from vrmltool.tools.lint.survey import Survey, and_others, number_place

AMBIGUOUS_PATH = Code(
    "ambiguous-path",
    Severity.WARNING,
    "There is no one way from a key's value to the next",
    """Interpolation takes the shortest way. Between opposite orientations (6.32), normals (6.31) or hues (6.10)
    there are two, and the result is undefined. A full turn in one step is no turn at all. Add a key between.""",
    wrong=animated("Orientation", "key [ 0 1 ] keyValue [ 0 1 0 0, 0 1 0 6.283 ]", "rotation"),
    right=animated("Orientation", "key [ 0 0.5 1 ] keyValue [ 0 1 0 0, 0 1 0 3.14, 0 1 0 6.28 ]", "rotation"),
)

INTERPOLATORS = types_with(Trait.INTERPOLATOR)
SINGLE_PRECISION = 2.5e-7


def interpolators(survey: Survey) -> None:
    for node in survey.every(*INTERPOLATORS):
        if not (survey.has_known_values(node) or survey.has_valid_fields(node, "key", "keyValue")):
            continue
        check_order(survey, node, "key")
        if _counts_agree(survey, node) and len(node["key"]) > 1 and survey.is_unvisited("path", node["keyValue"]):
            _paths(survey, node)


def _counts_agree(survey: Survey, node: Node) -> bool:
    keys = len(node["key"])
    values = len(node["keyValue"])
    in_sets = node.kind.fields["value_changed"].type.many
    if keys == values or (in_sets and keys and values and values % keys == 0):
        return True
    if not any(survey.is_filled_later(node, field) for field in ("key", "keyValue")):
        message = f"'keyValue' has {plural(values, 'value')} for {plural(keys, 'key')}"
        hint = "each key takes the same number of values" if in_sets else "each key takes one value"
        field, other = ("keyValue", "key") if "keyValue" in node.values else ("key", "keyValue")
        related = (node.place(other), "the keys") if other in node.values else None
        survey.report(WRONG_COUNT, node.place(field), message, hint=hint, related=related)
    return False


def _paths(survey: Survey, node: Node) -> None:
    values = node["keyValue"]
    kind = node.kind.name
    if kind not in OPPOSITES:
        return
    step = len(values) // len(node["key"])
    are_opposite, what = OPPOSITES[kind]
    wrong = np.flatnonzero(are_opposite(values[:-step], values[step:]) & np.repeat(np.diff(node["key"]) > 0, step))
    if len(wrong):
        message = f"this {what} is opposite the one before, so the way there is undefined{and_others(len(wrong))}"
        place = number_place(node, "keyValue", (wrong[0] + step) * values.shape[1])
        survey.report(AMBIGUOUS_PATH, place, message, hint="add a key between them", values=values[wrong + step])
    elif what == "orientation" and len(values) == 2 and _is_full_turn(*values.tolist()):
        message = "a full turn ends where it began, so nothing turns"
        survey.report(AMBIGUOUS_PATH, number_place(node, "keyValue", 7), message, hint="add keys between them")


def _is_full_turn(first: list[float], second: list[float]) -> bool:
    return (first[:3] == second[:3] or not first[3]) and abs(abs(second[3] - first[3]) - math.tau) < 0.01


def _units(vectors: Array) -> Array:
    units: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-300)
    return units


def _opposite_orientations(first: Array, second: Array) -> Array:
    """Whether each pair of rotations is half a turn apart, so that the dot product of their quaternions is 0."""
    half = first[:, 3] / 2
    other_half = second[:, 3] / 2
    aligned = (_units(first[:, :3]) * _units(second[:, :3])).sum(axis=1)
    product = np.cos(half) * np.cos(other_half) + aligned * np.sin(half) * np.sin(other_half)
    opposite: Array = np.abs(product) < SINGLE_PRECISION
    return opposite


def _opposite_normals(first: Array, second: Array) -> Array:
    opposite: Array = (np.abs(_units(first) + _units(second)).max(axis=1) < SINGLE_PRECISION) & first.any(axis=1)
    return opposite


def _opposite_hues(first: Array, second: Array) -> Array:
    """Whether each pair of colours has opposite hues. Without its grey, a colour is a vector towards its hue."""
    first = first - first.mean(axis=1, keepdims=True)
    second = second - second.mean(axis=1, keepdims=True)
    has_hue = np.minimum(np.ptp(first, axis=1), np.ptp(second, axis=1)) > 0
    opposite: Array = _opposite_normals(first, second) & has_hue
    return opposite


OPPOSITES = {
    "OrientationInterpolator": (_opposite_orientations, "orientation"),
    "NormalInterpolator": (_opposite_normals, "normal"),
    "ColorInterpolator": (_opposite_hues, "hue"),
}
