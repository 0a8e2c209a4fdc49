"""Rules for fields of one node that have to agree in count, order or size."""

import numpy as np

from vrmltool.common.diagnostics import Code, Severity, plural, quoted
from vrmltool.language.dialects.vrml1.state import ALL_CHILDREN, INHERIT
from vrmltool.language.scene import Node
from vrmltool.language.schema import Dialect
from vrmltool.tools.lint.rules.examples import animated
from vrmltool.tools.lint.rules.indices import WRONG_COUNT
from vrmltool.tools.lint.rules.shapes import ODD_COUNT
from vrmltool.tools.lint.rules.values import ODD_VALUE, OUT_OF_RANGE
from vrmltool.tools.lint.survey import Survey, and_others, number_place

_MOVES = "keyValue [ 0 0 0, 1 0 0, 2 0 0 ]"

WRONG_ORDER = Code(
    "wrong-order",
    Severity.ERROR,
    "A list of keys, angles or ranges does not rise",
    """An interpolator's keys (4.6.8) and a Background's angles (6.5) shall never fall, and each of an LOD's ranges
    shall be greater than the one before (6.26).""",
    wrong=animated("Position", f"key [ 0 1 0.5 ] {_MOVES}", "translation"),
    right=animated("Position", f"key [ 0 0.5 1 ] {_MOVES}", "translation"),
)


def check_order(survey: Survey, node: Node, field: str, *, strictly: bool = False) -> None:
    """Report a list of numbers that falls anywhere, or with `strictly` one that fails to rise."""
    values = node[field]
    if len(values) > 1 and survey.is_unvisited(field, values):
        wrong = np.flatnonzero(values[1:] <= values[:-1] if strictly else values[1:] < values[:-1])
        if len(wrong) and not survey.is_invalid(node, field):
            first, second = values[wrong[0] : wrong[0] + 2]
            message = f"{quoted(field)} has to rise, but {second:.9g} follows {first:.9g}{and_others(len(wrong))}"
            survey.report(WRONG_ORDER, number_place(node, field, wrong[0] + 1), message, values=values[wrong + 1])


def backgrounds(survey: Survey) -> None:
    for node in survey.with_known_values("Background"):
        for half in ("sky", "ground"):
            check_order(survey, node, f"{half}Angle")
            angles = len(node[f"{half}Angle"])
            colours = len(node[f"{half}Color"])
            is_filled_later = survey.may_change(node, f"{half}Angle", f"{half}Color")
            if colours != angles + 1 and (angles or colours) and not is_filled_later:
                message = f"{half}Color has {plural(colours, 'colour')} for {plural(angles, 'angle')}"
                place = node.place(f"{half}Color" if f"{half}Color" in node.values else f"{half}Angle")
                hint = f"it takes one more, as the {'zenith' if half == 'sky' else 'nadir'} has a colour and no angle"
                survey.report(WRONG_COUNT, place, message, hint=hint)


def levels_of_detail(survey: Survey) -> None:
    field = "children" if survey.vrml1 or survey.x3d else "level"
    for node in survey.with_known_values("LOD"):
        ranges = node["range"]
        levels = len(node[field])
        if not survey.vrml1:
            check_order(survey, node, "range", strictly=True)
        else:
            # The VRML 1.0 standard has the ranges falling and Inventor has them rising, so either passes.
            steps = np.diff(ranges)
            if steps.size and not ((steps > 0).all() or (steps < 0).all()):
                survey.report(ODD_VALUE, node.place("range"), "the ranges are not in order, so the result is undefined")
        if len(ranges) and levels != len(ranges) + 1 and not survey.is_filled_later(node, field):
            verb = "takes" if len(ranges) == 1 else "take"
            message = f"{plural(len(ranges), 'range')} {verb} {len(ranges) + 1:,} levels, but the LOD has {levels:,}"
            survey.report(ODD_COUNT, node.place("range"), message)


def switches(survey: Survey) -> None:
    field = "whichChild" if survey.vrml1 else "whichChoice"
    choices = "children" if survey.vrml1 or survey.x3d else "choice"
    for node in survey.with_known_values("Switch"):
        chosen = node[field]
        count = len(node[choices])
        if chosen == INHERIT and survey.document.dialect is Dialect.INVENTOR:
            continue
        is_absent = chosen >= count > 0 or (survey.vrml1 and chosen < -1 and chosen != ALL_CHILDREN)
        if is_absent and not survey.may_change(node, field, choices):
            message = f"{quoted(field)} is {chosen}, but the Switch has {plural(count, 'child', 'children')}"
            survey.report(ODD_VALUE, node.place(field), message, hint="they count from 0, and -1 chooses none")


def sounds(survey: Survey) -> None:
    for node in survey.with_known_values("Sound"):
        for side in ("Front", "Back"):
            inner = node[f"min{side}"]
            outer = node[f"max{side}"]
            if inner > outer >= 0:
                message = f"min{side} is {inner:g}, but may not exceed max{side}, which is {outer:g}"
                field = f"min{side}" if f"min{side}" in node.values else f"max{side}"
                survey.report(OUT_OF_RANGE, node.place(field), message)


def fonts(survey: Survey) -> None:
    for node in survey.every("FontStyle"):
        count = len(node.values.get("justify", ()))
        if count > 2 and not survey.is_invalid(node, "justify"):
            message = f"'justify' has {count:,} strings, but takes at most two: along the lines, and across them"
            survey.report(WRONG_COUNT, node.place("justify"), message)
