"""Checking and converting Python values that do not come from a file, such as those of the API and of Scripts."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from vrmltool.language.scene.node import Node
from vrmltool.language.schema import Element, FieldSpec, FieldType, Image
from vrmltool.language.schema.fields import INDEX
from vrmltool.language.syntax.numbers import INT32_HIGH, INT32_LOW
from vrmltool.language.syntax.values import expectation

SLACK = 1e-6  # A limit such as pi/2 cannot be written exactly.


def coerce(value: Any, spec: FieldSpec) -> Any:
    """`value` in the form that schema/fields.py describes for the field. Raises TypeError or ValueError."""
    kind = spec.type
    try:
        result = _converted(value, kind)
    except (TypeError, ValueError, OverflowError):
        raise TypeError(f"{spec.name} is {kind.name} and takes {expectation(kind)}, not {value!r:.80}") from None
    if kind.element is Element.IMAGE:
        return _checked_image(result)
    if spec.range is INDEX and np.ndim(value) > 1 and len(result):
        row_ends = np.asarray(value)[..., -1]
        if (row_ends != -1).any():
            raise ValueError(f"{spec.name} is one list, so its rows would run together: end each row with -1")
    if kind.element in (Element.INT, Element.FLOAT):
        numbers = np.asarray(result, dtype=float)
        if not np.isfinite(numbers).all():
            raise ValueError(f"{spec.name} takes finite numbers")
        if spec.range and not (spec.range.holds(numbers) | spec.range.holds(numbers * (1 - SLACK))).all():
            raise ValueError(f"{spec.name} must be {spec.range}")
    is_sequence = kind.many and kind.element in (Element.NODE, Element.STRING)
    entries = result if is_sequence else [result]
    for entry in entries:
        if isinstance(entry, Node) and not entry.kind.fits(spec.accepts):
            raise TypeError(f"a {entry.kind.name} cannot stand in {spec.name}, which takes {spec.accepts} nodes")
        if isinstance(entry, str) and spec.choices and entry and entry not in spec.choices:
            raise ValueError(f"{spec.name} must be one of {', '.join(spec.choices)}, not {entry!r}")
    return result


def _checked_image(image: Image) -> Image:
    pixels = np.ravel(image.pixels)
    count = image.width * image.height
    fewest_components = 1 if count else 0
    if min(image.width, image.height) < 0 or not fewest_components <= image.components <= 4 or len(pixels) != count:
        raise ValueError("an image has 1 to 4 components, and one number for each of its width times height pixels")
    if count and (pixels.dtype.kind not in "iu" or pixels.min() < 0 or pixels.max() >= 256**image.components):
        raise ValueError("a pixel is an integer with one byte for each component")
    return replace(image, pixels=pixels.astype(np.uint32, copy=False))


def _converted(value: Any, kind: FieldType) -> Any:
    if kind.element in (Element.INT, Element.FLOAT):
        return _numbers(value, kind)
    expected: dict[Element, Any] = {Element.BOOL: bool | np.bool_, Element.NODE: Node, Element.IMAGE: Image}
    wanted = expected.get(kind.element, str)
    if kind.many:
        values = [value] if isinstance(value, wanted) or not isinstance(value, Iterable) else list(value)
        if not all(isinstance(entry, wanted) for entry in values):
            raise TypeError
        return values if kind.element is Element.NODE else tuple(values)
    if not (isinstance(value, wanted) or (value is None and kind.element is Element.NODE)):
        raise TypeError
    return bool(value) if kind.element is Element.BOOL else value


def _numbers(value: Any, kind: FieldType) -> Any:
    numbers = np.array(value)
    if numbers.dtype.kind not in "iuf" or (numbers.ndim > 1 and kind.width not in (1, numbers.shape[-1])):
        raise TypeError
    if kind.element is Element.INT and ((numbers % 1 != 0) | (numbers < INT32_LOW) | (numbers > INT32_HIGH)).any():
        raise ValueError
    array = kind.array(numbers)
    if kind.many:
        return array
    if len(array) != 1:
        raise ValueError
    return tuple(array[0].tolist()) if kind.width > 1 else array[0].item()
