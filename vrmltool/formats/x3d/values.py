"""Field values as the text of XML attributes."""

import re
from typing import Any

from vrmltool.formats.x3d.markup import escaped
from vrmltool.language.scene.literals import spell_image, spell_numbers
from vrmltool.language.schema import Element, FieldType
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.printing.printer import MOST_NUMBERS_ON_A_LINE
from vrmltool.language.syntax.printing.rows import RowStyle, lay_out

# The schema's patterns for colours and rotations take 5.0e-05, but not 5e-05.
BARE_MANTISSA = re.compile(r"(?<![.\d])(\d)e")
# Some readers take a backslash in an SFString as an escape and others do not. They agree if neither \ nor " follows it.
AMBIGUOUS_BACKSLASH = re.compile(r'\\(?=[\\"])')


def attribute_text(value: Any, kind: FieldType, indent: str) -> str:
    """The escaped text for a value of any type but SFNode and MFNode. A long list gets lines that start at `indent`."""
    if kind.element is Element.BOOL:
        return "true" if value else "false"
    if kind.element is Element.STRING:
        if kind.many:
            return escaped(" ".join(tree.String.of(text).spelling for text in value))
        return escaped(AMBIGUOUS_BACKSLASH.sub(r"\\\\", value))
    if kind.element is Element.IMAGE:
        numbers, count = spell_image(value), len(value.pixels)
    else:
        numbers = spell_numbers(value)
        if "e" in numbers:
            numbers = BARE_MANTISSA.sub(r"\1.0e", numbers)
        if not kind.many:
            return numbers
        count = len(value) * kind.width
    style = RowStyle.of(kind, vrml1=False)
    if count <= MOST_NUMBERS_ON_A_LINE:
        return style.on_one_line(numbers.split())
    return f"\n{lay_out(tree.Numbers.of(numbers), style, indent)}"
