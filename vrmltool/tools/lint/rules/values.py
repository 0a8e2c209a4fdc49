"""Rules for values that are wrong in themselves, whatever the rest of the node says."""

import math
import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from vrmltool.common.diagnostics import Code, Edit, Severity, closest, hint_for, plural, quoted
from vrmltool.language.scene import Node
from vrmltool.language.scene.literals import spell_numbers
from vrmltool.language.schema import Element, FieldSpec, Range
from vrmltool.language.schema.fields import MFColor, MFFloat, MFInt32, SFColor
from vrmltool.language.schema.vrml1 import JUSTIFY, meant_choice
from vrmltool.language.syntax import tree
from vrmltool.tools.lint.rules.columns import Array, failures
from vrmltool.tools.lint.rules.examples import BOX, face_set, vrml1
from vrmltool.tools.lint.survey import Survey, and_others, is_standard, number_place, string_place, written_value

_PAINTED = "Shape {\n  appearance Appearance { material Material { diffuseColor %s } }\n  geometry Box { }\n}"
_WRITTEN = 'Shape { geometry Text { string "Exit" fontStyle FontStyle { %s } } }'

OUT_OF_RANGE = Code(
    "out-of-range",
    Severity.ERROR,
    "A number lies outside the field's range",
    """Clause 6 gives each field's range: colours and intensities from 0 to 1, sizes and scales above 0, angles
    in radians. A pixel has one byte for each component (5.5), and a bboxSize is -1 -1 -1 or has no negative part
    (4.6.4). A limit such as pi/2 may be rounded to three decimals.""",
    wrong=_PAINTED % "255 128 0",
    right=_PAINTED % "1 0.5 0",
)
ODD_VALUE = Code(
    "odd-value",
    Severity.WARNING,
    "A value is allowed, but can hardly be meant",
    """A Switch chooses a child that it does not have, or a name is in the wrong letter case and so is passed
    over. In VRML 1.0, which states few ranges: a negative size, a transparency above 1, a singular matrix.""",
    wrong=f"Switch {{ whichChoice 1 choice [ {BOX} ] }}",
    right=f"Switch {{ whichChoice 0 choice [ {BOX} ] }}",
)
BAD_CHOICE = Code(
    "bad-choice",
    Severity.ERROR,
    "A string is not one of those that the field takes",
    """`fogType` (6.19) and FontStyle's `style` and `justify` (6.20) take a few fixed strings, in capitals.""",
    wrong=_WRITTEN % 'justify "CENTER"',
    right=_WRITTEN % 'justify "MIDDLE"',
)
DECIMAL_COMMA = Code(
    "decimal-comma",
    Severity.WARNING,
    "Numbers seem to be written with a decimal comma",
    """A comma is blank space (4.3.1), so `1,5` is the two numbers 1 and 5. The program that wrote the file
    followed its user's locale: run it again with LC_NUMERIC=C.""",
    wrong=face_set("0,0 0,0 0,0  1,5 0,0 0,0  0,0 1,5 0,0", "coordIndex [ 0 1 2 ]"),
    right=face_set("0.0 0.0 0.0, 1.5 0.0 0.0, 0.0 1.5 0.0", "coordIndex [ 0 1 2 ]"),
)
MISSING_COMMA = Code(
    "missing-comma",
    Severity.WARNING,
    "The values of a VRML 1.0 list have no commas between them",
    """VRML 1.0 separates the values of a list with commas ("Fields"). Only VRML97 made them optional.""",
    wrong=vrml1("Coordinate3 { point [ 0 0 0  1 0 0 ] }", "PointSet { }"),
    right=vrml1("Coordinate3 { point [ 0 0 0, 1 0 0 ] }", "PointSet { }"),
)

ROUNDED_ANGLE = 1e-3
ROUNDED_FLOAT = 1e-6
INSPECTED = 2_000  # So many characters of a list are inspected, as a program writes all of it alike.
MOST_CLAMPED = 100  # The place of each number is searched for from the start of its list.
COMMA_DECIMAL = re.compile(r"[-+]?\d+,\d+(?:[eE][-+]?\d+)?")
PLAIN_INTEGER = re.compile(r"[-+]?\d+")
OTHER_NAMES = {**JUSTIFY, "CENTRE": "MIDDLE", "NONE": "PLAIN"}
# These fields take any string, but every browser knows only these (6.20.2, 6.29).
KNOWN_NAMES = {
    ("FontStyle", "family"): ("SERIF", "SANS", "TYPEWRITER"),
    ("NavigationInfo", "type"): ("ANY", "WALK", "EXAMINE", "FLY", "NONE"),
}


def fields_in_use(survey: Survey) -> Iterator[tuple[list[Node], FieldSpec]]:
    """Each field of each type in the file, with the nodes of that type."""
    for kind, nodes in survey.by_kind.items():
        names = nodes[0].values if len(nodes) == 1 else kind.fields
        for name in names:
            if name in kind.fields:
                yield nodes, kind.fields[name]


def unusable_lists(survey: Survey) -> None:
    """Report the lists of numbers that cannot mean what they say, and mark them so that every rule passes them over."""
    for nodes, spec in fields_in_use(survey):
        if spec.type is MFInt32 and spec.range and spec.holds_value:
            for node in _report_ranges(survey, nodes, spec, spec.range):
                survey.mark_invalid(node, spec.name)  # It cannot be told which face a stray index belongs to.
        kind = spec.type
        may_hide_decimals = kind.many and (kind.width == 3 or kind is MFFloat)
        if may_hide_decimals or (survey.vrml1 and kind.many and kind.element in (Element.INT, Element.FLOAT)):
            for node in nodes:
                values = node.values.get(spec.name, ())
                if len(values) > 1 and survey.is_unvisited("commas", values):
                    _commas(survey, node, spec, may_hide_decimals)


def _commas(survey: Survey, node: Node, spec: FieldSpec, may_hide_decimals: bool) -> None:
    file, items = written_value(node, spec.name)
    if len(items) != 1:
        return
    run = items[0]
    if not isinstance(run, tree.Numbers) or run.text is not file.text:
        return
    text = run.text
    count = len(node[spec.name])
    comma = None
    if may_hide_decimals and text.find(".", run.start, run.end) < 0:
        comma = _decimal_comma(run, spec)
    if comma:
        if not survey.is_invalid(node, spec.name):
            message = f"{quoted(comma[0])} is read as two numbers, so {quoted(spec.name)} has {plural(count, 'value')}"
            place = file.place(run.start + comma.start(), run.start + comma.end())
            survey.report(DECIMAL_COMMA, place, message, hint="the decimal mark is a point")
            survey.mark_invalid(node, spec.name)
    elif survey.vrml1 and text.find(",", run.start, run.end) < 0 and not survey.is_invalid(node, spec.name):
        message = f"the values of {quoted(spec.name)} have no commas between them"
        survey.report(MISSING_COMMA, node.place(spec.name), message)


def _decimal_comma(run: tree.Numbers, spec: FieldSpec) -> re.Match[str] | None:
    """The first decimal comma in a run, if its commas make sense as decimal marks and not as the ends of values."""
    head = run.text[run.start : min(run.end, run.start + INSPECTED)]
    words = [word.rstrip(",") for word in head.split()]
    if len(head) == INSPECTED:  # The last word may have been cut short.
        words = words[:-1]
    pairs = [bool(COMMA_DECIMAL.fullmatch(word)) for word in words]
    if len(words) < 3 or not all(COMMA_DECIMAL.fullmatch(word) or PLAIN_INTEGER.fullmatch(word) for word in words):
        return None
    if spec.type.width == 1:
        return COMMA_DECIMAL.search(head) if all(pairs) else None
    numbers_per_word = [2 if is_pair else 1 for is_pair in pairs]
    before = np.cumsum(numbers_per_word) - 1  # For a pair, this counts the numbers before its comma.
    splits_a_value = (before[pairs] % spec.type.width).any()
    adds_up = len(head) == INSPECTED or len(words) % spec.type.width == 0
    return COMMA_DECIMAL.search(head) if splits_a_value and adds_up else None


def ranges(survey: Survey) -> None:
    for nodes, spec in fields_in_use(survey):
        if spec.range and spec.holds_value and spec.type is not MFInt32:
            _report_ranges(survey, nodes, spec, spec.range)
        elif spec.name == "bboxSize" and not survey.vrml1 and is_standard(nodes[0].kind):
            for node, _, _ in failures(survey, nodes, spec, lambda size: (size < 0).any(1) & (size != -1).any(1)):
                message = "'bboxSize' has to be -1 -1 -1, or have no negative part"
                survey.report(OUT_OF_RANGE, node.place(spec.name), message)


def _report_ranges(survey: Survey, nodes: list[Node], spec: FieldSpec, allowed: Range) -> list[Node]:
    """Report the numbers of a field that lie outside its range. Returns the nodes that were reported."""
    found = list(failures(survey, nodes, spec, partial(_outside, _with_rounding(allowed))))
    for node, values, wrong in found:
        _report_range(survey, node, spec, values.ravel(), wrong)
    return [node for node, _, _ in found]


def _with_rounding(allowed: Range) -> Range:
    """The range, widened at each limit that a file can give only rounded, such as pi/2."""

    def slack(limit: float) -> float:
        if limit <= 0 and limit == int(limit):
            return 0
        return ROUNDED_FLOAT if limit == 1 else ROUNDED_ANGLE

    low = allowed.low if math.isinf(allowed.low) else allowed.low - slack(allowed.low)
    return Range(low, allowed.high + slack(allowed.high), allowed.open_low, allowed.open_high)


def _outside(allowed: Range, numbers: Array) -> Array:
    extremes = (numbers.min,) if math.isinf(allowed.high) else (numbers.min, numbers.max)
    if not numbers.size or all(allowed.holds(extreme()) for extreme in extremes):
        return np.zeros(1, bool)
    wrong: Array = ~allowed.holds(numbers)
    return wrong


def _report_range(survey: Survey, node: Node, spec: FieldSpec, numbers: Array, wrong: Array) -> None:
    first = numbers[wrong[0]]
    is_colour = spec.type in (SFColor, MFColor)
    hint = None
    if is_colour and numbers.min() >= 0 and 2 <= numbers.max() <= 255:
        hint = "colours run from 0 to 1: divide by 255"
    elif re.search("Angle|beamWidth|fieldOfView", spec.name) and 10 <= abs(first) <= 360:
        hint = f"angles are in radians: {first:g} degrees is {math.radians(first):.4g}"
    elif spec.name == "scale" and first < 0:
        hint = "VRML97 has no mirroring: mirror the coordinates instead"
    verb = "is" if numbers.size == 1 and not spec.type.many else "holds"
    message = f"{quoted(spec.name)} {verb} {first:.9g}, but has to be {spec.range}"
    if spec.type.many:
        message += and_others(len(wrong), numbers.size)
    is_stated = not survey.vrml1 or is_colour or spec.type is MFInt32
    # A value that has a hint, such as a colour from 0 to 255, has a second reading.
    fix = [] if hint or survey.vrml1 else _clamping(node, spec, numbers, wrong)
    if fix:
        hint = "browsers take the nearest value that is allowed"
        if survey.script_reach.may_use(node, spec.name):
            fix = []
            hint += ", but a Script may read this one"
    place = number_place(node, spec.name, wrong[0])
    survey.report(OUT_OF_RANGE if is_stated else ODD_VALUE, place, message, hint=hint, fix=fix, values=numbers[wrong])


def _clamping(node: Node, spec: FieldSpec, numbers: Array, wrong: Array) -> list[Edit]:
    """The edits that bring the numbers into range, for a field in which `upgrade` does that too."""
    from vrmltool.tools.upgrade.conformance.values import CLAMPED

    allowed = spec.range
    if not (allowed and is_standard(node.kind) and spec.name in CLAMPED.get(node.kind.name, ())):
        return []
    is_passed_in = node.notes and spec.name in node.notes.origins  # Through IS it may serve other fields too.
    if is_passed_in or len(wrong) > MOST_CLAMPED or (allowed.open_low and numbers.min() <= allowed.low):
        return []
    nearest = np.floor(np.clip(numbers[wrong], allowed.low, allowed.high) * 1e6) / 1e6  # pi/2 is rounded down.
    places = (number_place(node, spec.name, position) for position in wrong)
    return [Edit(place.start, place.end, spell_numbers(value)) for place, value in zip(places, nearest, strict=True)]


def pixels(survey: Survey) -> None:
    nodes_by_image = {node["image"]: node for node in survey.every("PixelTexture", "Texture2")}
    for image, node in nodes_by_image.items():
        largest = 256**image.components - 1
        wrong = np.flatnonzero(image.pixels > largest)
        if len(wrong) and not survey.is_invalid(node, "image"):
            message = f"a pixel of {plural(image.components, 'component')} is at most 0x{largest:X}"
            message += f", not 0x{image.pixels[wrong[0]]:X}{and_others(len(wrong), len(image.pixels))}"
            survey.report(OUT_OF_RANGE, number_place(node, "image", wrong[0] + 3), message, values=image.pixels[wrong])


def choices(survey: Survey) -> None:
    for nodes, spec in fields_in_use(survey):
        known = KNOWN_NAMES.get((nodes[0].kind.name, spec.name), ()) if is_standard(nodes[0].kind) else ()
        allowed = spec.choices or known
        if not allowed or spec.type.element is not Element.STRING:
            continue
        for node in nodes:
            value = node.values.get(spec.name, ())
            if not survey.is_unvisited(spec.name, value, node.syntax):
                continue
            words = [value] if isinstance(value, str) else value
            for word in words:
                if not word or word in allowed:
                    continue
                # A field without fixed choices takes any string, so only a known name in the wrong case is odd.
                if spec.choices or word.upper() in known:
                    _report_choice(survey, node, spec, word, allowed)
                    break


def _report_choice(survey: Survey, node: Node, spec: FieldSpec, word: str, allowed: tuple[str, ...]) -> None:
    if survey.is_invalid(node, spec.name):
        return
    place = string_place(node, spec.name, word)
    plain = word.upper().replace(" ", "")
    meant = OTHER_NAMES.get(plain) if OTHER_NAMES.get(plain) in allowed else closest(plain, allowed)
    is_evident = meant in (plain, meant_choice(word)) and place != node.place(spec.name)
    is_evident = is_evident and survey.may_respell(node, spec.name)
    survey.report(
        BAD_CHOICE if spec.choices else ODD_VALUE,
        place,
        f"{quoted(word)} is not a value of {quoted(spec.name)}" + ("" if spec.choices else " that browsers know"),
        hint=hint_for(meant) if meant else f"the values are {', '.join(allowed)}",
        fix=[Edit(place.start, place.end, f'"{meant}"')] if is_evident else [],
    )
