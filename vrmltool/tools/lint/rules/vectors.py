"""Rules for rotations, normals and directions."""

import math

import numpy as np

from vrmltool.common.diagnostics import Code, Edit, Severity, quoted
from vrmltool.language.scene import Node
from vrmltool.language.scene.built_in import is_in_radians
from vrmltool.language.schema.fields import MFRotation, SFRotation
from vrmltool.tools.lint.rules.columns import Array, failures, squared_lengths
from vrmltool.tools.lint.rules.examples import BOX, SQUARE, face_set
from vrmltool.tools.lint.rules.values import fields_in_use
from vrmltool.tools.lint.survey import Survey, and_others, is_standard, number_place

_TURNED = "Transform { rotation %s children " + BOX + " }"
_SHADED = face_set(SQUARE, "coordIndex [ 0 1 2 3 ]", "normalPerVertex FALSE", "normal Normal { vector %s }")

ZERO_AXIS = Code(
    "zero-axis",
    Severity.WARNING,
    "A rotation's axis, or a direction, is 0 0 0",
    """Such a vector points nowhere, so the result is undefined: some readers skip the rotation, and others
    lose the shape. `0 0 0 0`, which turns by nothing, is let pass.""",
    wrong=_TURNED % "0 0 0 1.57",
    right=_TURNED % "0 1 0 1.57",
)
AXIS_NOT_UNIT = Code(
    "axis-not-unit",
    Severity.WARNING,
    "A rotation's axis is not of length 1",
    """The axis is a normalized vector (5.8). Most readers normalize it, as vrmltool does; one that puts it into
    the standard's matrix as it stands distorts the shape.""",
    wrong=_TURNED % "0 0 3 1.57",
    right=_TURNED % "0 0 1 1.57",
)
DEGREES = Code(
    "degrees",
    Severity.WARNING,
    "A rotation seems to be in degrees",
    """Angles are in radians (4.4.5). A round angle of many turns, such as 90 or 180, is most likely in degrees.""",
    wrong=_TURNED % "0 1 0 90",
    right=_TURNED % "0 1 0 1.5708",
)
NORMAL_NOT_UNIT = Code(
    "normal-not-unit",
    Severity.ERROR,
    "A normal is not of length 1",
    """Normals shall be of unit length (6.30, 6.31); others make a surface too bright or too dark in many readers.
    Rounding by up to 5% is let pass.""",
    wrong=_SHADED % "0 0 2",
    right=_SHADED % "0 0 1",
)

ROUNDING = 0.05
NO_TURN = 1e-6


def rotations(survey: Survey) -> None:
    for nodes, spec in fields_in_use(survey):
        if spec.type in (SFRotation, MFRotation) and is_standard(nodes[0].kind):
            for node, values, wrong in failures(survey, nodes, spec, _is_odd_rotation):
                _report_rotation(survey, node, spec.name, values, wrong)


def _not_unit(vectors: Array) -> Array:
    squares = squared_lengths(vectors)
    return (squares < (1 - ROUNDING) ** 2) | (squares > (1 + ROUNDING) ** 2)


def _in_degrees(angles: Array) -> Array:
    size = np.abs(angles)
    wrong: Array = (size >= 30) & (size <= 360) & (size / 15 == np.rint(size / 15))
    return wrong


def _is_odd_rotation(values: Array) -> Array:
    return (np.abs(values[:, 3]) > NO_TURN) & (_not_unit(values[:, :3]) | _in_degrees(values[:, 3]))


def _report_rotation(survey: Survey, node: Node, field: str, values: Array, odd: Array) -> None:
    """Report the rotations at the positions `odd`, once for each kind of fault."""
    axes = values[odd, :3]
    angles = values[odd, 3]
    is_zero = ~axes.any(axis=1)

    # 1. Report the axes that are 0 0 0.
    wrong = odd[is_zero]
    if len(wrong):
        message = f"{quoted(field)} turns about the axis 0 0 0{and_others(len(wrong), len(values))}"
        place = number_place(node, field, wrong[0] * 4)
        survey.report(ZERO_AXIS, place, message, hint="0 1 0 is the upright axis", values=values[wrong])

    # 2. Report the axes of another length than 1.
    wrong = odd[_not_unit(axes) & ~is_zero]
    if not survey.vrml1 and len(wrong):
        axis = values[wrong[0], :3].tolist()
        length = math.hypot(*axis)
        unit = [f"{part / length + 0:.7g}" for part in axis]
        places = [number_place(node, field, wrong[0] * 4 + part) for part in range(3)]
        # Only a single wrong axis is fixed, because each further one in a list would take another pass.
        fix = []
        if len(wrong) == 1 and len(set(places)) == 3 and survey.may_respell(node, field):
            for place, text in zip(places, unit, strict=True):
                if text != "0":
                    fix.append(Edit(place.start, place.end, text))
        survey.report(
            AXIS_NOT_UNIT,
            places[0],
            f"the axis of {quoted(field)} has length {length:.4g}{and_others(len(wrong), len(values))}",
            hint=f"write it as {' '.join(unit)}",
            fix=fix,
            values=values[wrong, :3],
        )

    # 3. Report the angles that seem to be in degrees.
    wrong = odd[_in_degrees(angles) & ~is_zero]
    if len(wrong) and is_in_radians(survey.document):
        angle = values[wrong[0], 3]
        message = f"{quoted(field)} turns by {angle:g} radians{and_others(len(wrong), len(values))}"
        hint = f"{angle:g} degrees is {math.radians(angle):.5g}"
        survey.report(DEGREES, number_place(node, field, wrong[0] * 4 + 3), message, hint=hint, values=values[wrong, 3])


def directions(survey: Survey) -> None:
    for node in survey.every("DirectionalLight", "SpotLight", "Sound"):
        if any(node["direction"]) or survey.is_invalid(node, "direction"):
            continue
        if node.kind.name == "Sound" and (node["minFront"], node["maxFront"]) == (node["minBack"], node["maxBack"]):
            continue  # The Sound is the same in every direction.
        if not survey.may_change(node, "direction"):
            survey.report(ZERO_AXIS, node.place("direction"), "the direction is 0 0 0")


def normals(survey: Survey) -> None:
    for name, field in (("Normal", "vector"), ("NormalInterpolator", "keyValue")):
        if nodes := survey.every(name):
            for node, vectors, wrong in failures(survey, nodes, nodes[0].kind.fields[field], _not_unit):
                length = math.hypot(*vectors[wrong[0]])
                message = f"this normal has length {length:.4g}, not 1{and_others(len(wrong), len(vectors))}"
                survey.report(NORMAL_NOT_UNIT, number_place(node, field, wrong[0] * 3), message, values=vectors[wrong])
