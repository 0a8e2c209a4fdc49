"""Writing field values as the values of a syntax tree. Every number is spelt so that it reads back the same."""

from typing import Any

import numpy as np

from vrmltool.common.maths import BATCH
from vrmltool.language.schema import Element, FieldType, Image
from vrmltool.language.syntax import tree


def spell_numbers(numbers: Any) -> str:
    """The numbers in their shortest spellings, such as `1` for 1.0, with spaces between them."""
    # Adding 0 turns -0.0 into 0.0.
    if type(numbers) is tuple:  # The few numbers of one vector are not worth an array.
        text = " ".join([repr(float(number) + 0) for number in numbers])
    else:  # Batches keep the Python objects few.
        array = np.ravel(numbers)
        batches = ((array[at : at + BATCH] + 0).tolist() for at in range(0, len(array), BATCH))
        text = " ".join([" ".join(map(repr, batch)) for batch in batches])
    return f"{text} ".replace(".0 ", " ")[:-1]


def literal(value: Any, kind: FieldType) -> tree.Value:
    """The tree's value for a value of any field type but SFNode and MFNode."""
    if kind.element is Element.BOOL:
        return tree.Word("TRUE" if value else "FALSE")
    if kind.element is Element.IMAGE:
        return tree.Numbers.of(spell_image(value))
    if kind.element is Element.STRING:
        strings = [tree.String.of(text) for text in (value if kind.many else [value])]
        return strings[0] if len(strings) == 1 else tree.List([*strings])
    if kind.many:
        return tree.List([tree.Numbers.of(spell_numbers(value))] if len(value) else [])
    return tree.Numbers.of(spell_numbers(value))


def initial_value(kind: FieldType) -> tree.Value:
    """The value that a field of this type has before it is given one."""
    if kind.element is Element.NODE:
        return tree.List([]) if kind.many else tree.Word("NULL")
    return literal(kind.initial, kind)


def spell_image(image: Image) -> str:
    pixels = map(f"0x{{:0{2 * image.components}X}}".format, image.pixels.tolist())
    return " ".join([f"{image.width} {image.height} {image.components}", *pixels])
