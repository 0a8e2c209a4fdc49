"""Writing field values as the values of a syntax tree. Every number is spelt so that it reads back the same."""

from typing import Any

import numpy as np

from vrmltool.common.maths import BATCH
from vrmltool.language.scene.digits import spell_array, spell_singly
from vrmltool.language.schema import Element, FieldType, Image
from vrmltool.language.syntax import tree


def spell_numbers(numbers: Any) -> str:
    """The numbers in their shortest spellings, such as `1` for 1.0, with spaces between them."""
    if type(numbers) is tuple:  # The few numbers of one vector are not worth an array.
        return spell_singly([float(number) for number in numbers])
    array = np.ravel(numbers)
    return " ".join([spell_array(array[at : at + BATCH]) for at in range(0, len(array), BATCH)])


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
