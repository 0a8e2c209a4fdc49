"""Decoding the tree's values as the values of a field type. Fields that hold nodes are left to scene/."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from math import hypot
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.diagnostics import Code, Edit, closest, hint_for, plural, quoted
from vrmltool.common.diagnostics.catalogue.syntax import BAD_NUMBER, IMAGE_SIZE, INNER_COMMA, WRONG_VALUE
from vrmltool.language.schema import Element, FieldSpec, FieldType, Image
from vrmltool.language.schema.fields import SFTime
from vrmltool.language.syntax import patterns, tree
from vrmltool.language.syntax.numbers import (
    CHUNK,
    INT32_HIGH,
    LARGEST_FLOAT,
    UINT32_HIGH,
    BadNumbers,
    NumberFormat,
    convert,
    convert_plain,
    spellings,
)

UNREAD: Any = object()
FLOAT = Element.FLOAT  # Looking up an enum's member is slow, and `one_value` does it for every field.
NUMERIC = (Element.FLOAT, Element.INT)
ONE_VALUE = 400  # The longest run, in characters, that is tried as a single value.
MOST_PADDED_PIXELS = 1 << 16
NUMBER_RUN = re.compile(rf"\s*({patterns.NUMBERS})")
QUOTE_MARKS = frozenset(f"'{patterns.CURLY_QUOTES}")
VRML1_WRONG_QUOTES = re.compile(patterns.CURLY_STRING)
WRONG_QUOTES = re.compile(patterns.WRONGLY_QUOTED)
BOOLEANS = {"TRUE": True, "FALSE": False, "1": True, "0": False}


@dataclass
class ValueFault(Exception):
    """A value that cannot be decoded as written, with all that its diagnostic needs."""

    code: Code
    start: int
    end: int
    message: str
    hint: str | None = None
    salvage: Any = UNREAD  # The value to use in its place, if there is one.
    lost: bool = True  # This is False if `salvage` is evidently what was meant.
    fix: tuple[Edit, ...] = ()


def decode(value: tree.Value, spec: FieldSpec, vrml1: bool = False) -> Any:
    """The value in the form that schema/fields.py describes for the field's type. Raises ValueFault."""
    kind = spec.type
    if type(value) is tree.Numbers and value.end - value.start < ONE_VALUE:
        result = one_value(value.text[value.start : value.end].split(), kind)
        if result is not None:
            return result
    if isinstance(value, tree.List):
        if not kind.many:
            raise _needless_brackets(value, spec, vrml1)
        array = _plain_list(value, kind, vrml1)
        if array is not None:
            return array
    return DECODERS[kind.element](value, spec, vrml1)


def one_value(words: Sequence[str | float], kind: FieldType) -> Any:
    """The fast path for a single valid value of floats, as in most fields of small nodes. Otherwise None."""
    if kind.element is not FLOAT or len(words) != kind.width:
        return None
    try:
        numbers = tuple(map(float, words))
    except ValueError:
        return None
    if not hypot(*numbers) <= LARGEST_FLOAT:
        return None
    if kind.many:
        return _frozen(np.array([numbers] if kind.width > 1 else numbers))
    return numbers if kind.width > 1 else numbers[0]


def expectation(kind: FieldType) -> str:
    """What a value of this type looks like, for a message."""
    if kind.element is Element.BOOL:
        return "TRUE or FALSE"
    if kind.many:
        groups = f" in groups of {kind.width}" if kind.width > 1 else ""
        return f"{kind.element.value}s{groups}"
    if kind.width > 1:
        return f"{kind.width} numbers"
    article = "an" if kind.element in (Element.INT, Element.IMAGE) else "a"
    return f"{article} {kind.element.value}"


def mismatch(found: tree.Item, spec: FieldSpec, **details: Any) -> ValueFault:
    """The fault for an item of the wrong kind in a field. `details` are further members of ValueFault."""
    names = {tree.Numbers: "a number", tree.String: "a string", tree.List: "a list", tree.Flags: "flags"}
    what = quoted(found.text) if isinstance(found, tree.Word) else names.get(type(found), "a node")
    message = f"{quoted(spec.name)} is {spec.type.name} and takes {expectation(spec.type)}, not {what}"
    return ValueFault(WRONG_VALUE, found.start, _end(found), message, **details)


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    """Make an array read-only. Values are shared, so the Python API copies such an array before it hands it out."""
    array.setflags(write=False)
    return array


def _end(item: tree.Item) -> int:
    """The offset of an item's end, without the blank space that a run of numbers includes."""
    end = item.end
    if isinstance(item, tree.Numbers):
        while item.text[end - 1] in " \t\r\n,":
            end -= 1
    return end


def _needless_brackets(value: tree.List, spec: FieldSpec, vrml1: bool) -> ValueFault:
    only = value.items[0] if len(value.items) == 1 else None
    if not isinstance(only, tree.Numbers | tree.String | tree.Word):
        return mismatch(value, spec)
    message = f"{quoted(spec.name)} is {spec.type.name} and takes one value, without brackets"
    fix = (Edit(value.start, value.start + 1, " "), Edit(value.end - 1, value.end, " "))
    salvage = decode(only, spec, vrml1)
    return ValueFault(WRONG_VALUE, value.start, value.end, message, salvage=salvage, lost=False, fix=fix)


def _read_numbers(value: tree.Value, spec: FieldSpec, expected: NumberFormat) -> tuple[Any, BadNumbers]:
    runs = [item for item in tree.entries(value) if isinstance(item, tree.Numbers)]
    others = [item for item in tree.entries(value) if not isinstance(item, tree.Numbers)]
    if others and not (runs and all(isinstance(item, tree.Word) for item in others)):
        raise mismatch(others[0], spec)
    bad = BadNumbers()
    if others and isinstance(others[0], tree.Word):  # The numbers around a stray word are still usable.
        bad = BadNumbers(others[0].start, others[0].text, len(others), guessed=True)
    return convert(runs, expected, bad), bad


def _bad_number(bad: BadNumbers, expected: NumberFormat, salvage: Any) -> ValueFault:
    wanted = "a 32-bit integer" if expected.integer else "a finite number"
    message = f"{quoted(bad.spelling)} is not {wanted}"
    if bad.count > 1:
        verb = "is" if bad.count == 2 else "are"
        message += f", and neither {verb} {plural(bad.count - 1, 'other')} in this field"
    fix = tuple(bad.edits) if len(bad.edits) == bad.count and not bad.guessed else ()
    return ValueFault(BAD_NUMBER, bad.start, bad.start + len(bad.spelling), message, None, salvage, bad.guessed, fix)


@cache
def _number_format(kind: FieldType, vrml1: bool) -> NumberFormat:
    if kind.element is Element.INT:
        return NumberFormat(True, vrml1, INT32_HIGH)
    is_double = kind.single is SFTime or kind.name.endswith(("Double", "d"))
    return NumberFormat(False, high=sys.float_info.max if is_double else LARGEST_FLOAT)


def _plain_list(value: tree.List, kind: FieldType, vrml1: bool) -> NDArray[Any] | None:
    """The fast path for a list of valid numbers with no comment, as in most meshes. Otherwise None."""
    if len(value.items) != 1 or kind.element not in NUMERIC:
        return None
    run = value.items[0]
    if type(run) is not tree.Numbers or run.end - run.start > CHUNK:
        return None
    numbers = convert_plain(run.text[run.start : run.end], _number_format(kind, vrml1))
    if numbers is None or len(numbers) % kind.width:
        return None
    if kind.width > 1:
        numbers = numbers.reshape(-1, kind.width)
    array = _frozen(numbers)
    value.array = array
    return array


def _numbers(value: tree.Value, spec: FieldSpec, vrml1: bool) -> Any:
    """Decode a field of integers or floats that the fast paths have turned down."""
    # 1. Convert the numbers.
    kind = spec.type
    expected = _number_format(kind, vrml1)
    numbers, bad = _read_numbers(value, spec, expected)
    if padded := bad.padded:
        message = f"{quoted(padded[0])} is not octal, as a leading 0 says; the whole field is read as decimal"
        salvage = _numbers(value, spec, vrml1=False)
        raise ValueFault(BAD_NUMBER, *padded.span(), message, "remove the leading zeros", salvage, lost=False)

    # 2. Shape the numbers as a value of the type. A faulty field keeps the whole values that it has.
    count = len(numbers)
    spare = count % kind.width
    result: Any
    if kind.many:
        result = _frozen(kind.array(numbers[: count - spare]))
    elif count >= kind.width:
        result = tuple(numbers[: kind.width].tolist()) if kind.width > 1 else numbers[0].item()
    else:
        result = UNREAD

    # 3. Raise the gravest fault, with that value as its salvage.
    miscounted = bool(spare) if kind.many else count != kind.width
    if bad.count:
        bad.guessed |= miscounted
        raise _bad_number(bad, expected, result)
    if miscounted:
        message = f"{quoted(spec.name)} is {kind.name} and takes {expectation(kind)}, but has {count:,}"
        raise ValueFault(WRONG_VALUE, value.start, _end(value), message, _comma_hint(value), result)
    if count > kind.width and not isinstance(value, tree.List):
        message = f"{quoted(spec.name)} has several values, so they need brackets"
        fix = (Edit(value.start, value.start, "[ "), Edit(_end(value), _end(value), " ]"))
        raise ValueFault(WRONG_VALUE, value.start, _end(value), message, None, result, False, fix)
    if vrml1 and count == kind.width > 1 and isinstance(value, tree.Numbers):
        _refuse_inner_commas(value, spec, result)
    if isinstance(value, tree.List) and not bad.octal:
        value.array = result
    return result


def _refuse_inner_commas(run: tree.Numbers, spec: FieldSpec, salvage: Any) -> None:
    ends = [number.end() for number in spellings(run)][:-1]
    edits = []
    for end in ends:
        if run.text[end] == ",":
            replacement = "" if run.text[end + 1].isspace() else " "
            edits.append(Edit(end, end + 1, replacement))
    if edits:
        message = f"the numbers of {quoted(spec.name)} have commas between them"
        start, end, _ = edits[0]
        raise ValueFault(INNER_COMMA, start, end, message, "use spaces", salvage, lost=False, fix=tuple(edits))


def _comma_hint(value: tree.Value) -> str | None:
    if not isinstance(value, tree.Numbers):
        return None
    has_decimal_comma = re.search(r"\d,\d", value.text[value.start : value.end][:200])
    return "a comma separates numbers; the decimal mark is a point" if has_decimal_comma else None


def _image(value: tree.Value, spec: FieldSpec, vrml1: bool) -> Image:
    run = NUMBER_RUN.fullmatch(value.value) if isinstance(value, tree.String) else None
    if run:  # The image's numbers stand in quotes.
        try:
            salvage = _image(tree.Numbers.of(run[1]), spec, vrml1)
        except ValueFault:
            raise mismatch(value, spec) from None
        fix = (Edit(value.start, value.start + 1, " "), Edit(value.end - 1, value.end, ""))
        raise mismatch(value, spec, hint="remove the quotes", salvage=salvage, lost=False, fix=fix)
    expected = NumberFormat(True, vrml1, UINT32_HIGH)
    numbers, bad = _read_numbers(value, spec, expected)
    width, height, components = numbers[:3].tolist() if len(numbers) >= 3 else (-1, -1, -1)
    needed = width * height
    pixels = numbers[3:].astype(np.uint32)
    if min(width, height, components) < 0 or components > 4 or (needed and not components):
        message = "an image starts with its width, its height and its 1 to 4 components"
        raise ValueFault(IMAGE_SIZE, value.start, _end(value), message)
    image = UNREAD
    if needed <= len(pixels) + MOST_PADDED_PIXELS:
        missing = max(0, needed - len(pixels))
        image = Image(width, height, components, np.pad(pixels[:needed], (0, missing)))
    if bad.count:
        bad.guessed |= needed != len(pixels)
        raise _bad_number(bad, expected, image)
    if needed != len(pixels):
        message = f"an image of {width} by {height} needs {plural(needed, 'pixel')}, but has {len(pixels):,}"
        raise ValueFault(IMAGE_SIZE, value.start, _end(value), message, salvage=image)
    assert isinstance(image, Image)
    return image


def _images(value: tree.Value, spec: FieldSpec, vrml1: bool) -> Any:
    """Decode an SFImage. Of X3D's MFImage only the numbers are checked, and they are its value."""
    if not spec.type.many:
        return _image(value, spec, vrml1)
    expected = NumberFormat(True, vrml1, UINT32_HIGH)
    numbers, bad = _read_numbers(value, spec, expected)
    if bad.count:
        raise _bad_number(bad, expected, numbers)
    return numbers


def _booleans(value: tree.Value, spec: FieldSpec, vrml1: bool) -> bool | tuple[bool, ...]:
    if spec.type.many:
        return tuple(_boolean(item, spec, vrml1) for item in tree.entries(value))
    return _boolean(value, spec, vrml1)


def _boolean(value: tree.Item, spec: FieldSpec, vrml1: bool) -> bool:
    spelling = ""
    if isinstance(value, tree.Word):
        spelling = value.text
    elif isinstance(value, tree.Numbers | tree.String):
        spelling = value.spelling.strip(" \t\r\n,")
    if spelling in BOOLEANS and (vrml1 or spelling.isalpha()):
        return BOOLEANS[spelling]
    meant = BOOLEANS.get(spelling.strip('"').upper())
    if meant is None:
        raise mismatch(value, spec)
    proper = str(meant).upper()
    fix = (Edit(value.start, _end(value), proper),)
    raise mismatch(value, spec, hint=f"write {proper}", salvage=meant, lost=False, fix=fix)


def _strings(value: tree.Value, spec: FieldSpec, vrml1: bool) -> str | tuple[str, ...]:
    strings: list[str] = []
    unquoted: list[tree.Word | tree.Numbers] = []
    requoted: list[Edit] = []
    wrong_quotes = VRML1_WRONG_QUOTES if vrml1 else WRONG_QUOTES
    for item in tree.entries(value):
        if isinstance(item, tree.String):
            strings.append(item.value)
        elif isinstance(item, tree.Word) and wrong_quotes.fullmatch(item.text):
            strings.append(item.text[1:-1])
            requoted.append(Edit(item.start, item.end, tree.String.of(strings[-1]).spelling))
        elif isinstance(item, tree.Word) and (vrml1 or item.text != "NULL"):
            strings.append(item.text)
            unquoted.append(item)
        elif isinstance(item, tree.Numbers):
            strings += (number.group() for number in spellings(item))
            unquoted.append(item)
        else:
            raise mismatch(item, spec)
    result = tuple(strings) if spec.type.many else " ".join(strings)
    if unquoted and not vrml1:
        first = unquoted[0]
        fix: tuple[Edit, ...] = ()
        if len(strings) == 1 and QUOTE_MARKS.isdisjoint(strings[0]):
            fix = (Edit(first.start, first.start + len(strings[0]), tree.String.of(strings[0]).spelling),)
        raise mismatch(first, spec, hint="put it in quotes", salvage=result, lost=False, fix=fix)
    if requoted:
        message = f"a string of {quoted(spec.name)} has the wrong quotation marks"
        start, end, _ = requoted[0]
        raise ValueFault(WRONG_VALUE, start, end, message, 'write "', result, False, tuple(requoted))
    return result


def _names(value: tree.Value, spec: FieldSpec, vrml1: bool) -> str | frozenset[str]:
    """Decode a VRML 1.0 enumeration or bit mask."""
    many = spec.type.element is Element.FLAGS
    if isinstance(value, tree.Flags) and (many or len(value.names) == 1):
        names = value.names
    elif isinstance(value, tree.Word):
        names = tuple(value.text.split("|")) if many else (value.text,)
    elif isinstance(value, tree.String) and value.value in spec.choices:
        fix = (Edit(value.start, value.end, value.value),)
        salvage = frozenset([value.value]) if many else value.value
        raise mismatch(value, spec, hint="remove the quotes", salvage=salvage, lost=False, fix=fix)
    else:
        raise mismatch(value, spec)
    wrong = next((name for name in names if spec.choices and name not in spec.choices), None)
    if wrong is None:
        return _flag_set(names) if many else names[0]
    meant = closest(wrong, spec.choices)
    fault = ValueFault(WRONG_VALUE, value.start, value.end, f"{quoted(wrong)} is not a value of {quoted(spec.name)}")
    fault.hint = hint_for(meant) if meant else f"the values are {', '.join(spec.choices)}"
    proper = [name.upper() for name in names]
    if set(proper) <= set(spec.choices):
        fault.salvage = frozenset(proper) if many else proper[0]
        fault.lost = False
        spelling = proper[0] if len(proper) == 1 else f"({' | '.join(proper)})"
        fault.fix = (Edit(value.start, value.end, spelling),)
    raise fault


@lru_cache
def _flag_set(names: tuple[str, ...]) -> frozenset[str]:
    """One set for all equal bit masks, because a set takes more memory than the node that holds it."""
    return frozenset(names)


DECODERS = {
    Element.FLOAT: _numbers,
    Element.INT: _numbers,
    Element.IMAGE: _images,
    Element.BOOL: _booleans,
    Element.STRING: _strings,
    Element.ENUM: _names,
    Element.FLAGS: _names,
}
