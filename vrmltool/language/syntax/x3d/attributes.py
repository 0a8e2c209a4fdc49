"""The values of XML attributes (ISO/IEC 19776-1, clause 5), as the items that the classic encoding would give."""

import re

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.syntax import STRING_QUOTES
from vrmltool.language.schema import VRML97
from vrmltool.language.syntax import patterns, tree
from vrmltool.language.syntax.numbers import is_plain_run
from vrmltool.language.syntax.passages import Passage
from vrmltool.language.syntax.x3d.elements import Attribute, Markup

SEPARATORS = re.compile(r"[ \t\r\n,]*+")
NUMBER_START = re.compile(r"[-+.0-9]")
NUMBERS_OR_WORD = re.compile(rf"({patterns.NUMBERS})|([A-Za-z_]\w*+)|[^ \t\r\n,]", re.ASCII)
BLANK_REFERENCE = re.compile(r"&#(?:0*+(?:9|10|13|32)|x0*+(?:9|[aAdD]|20));")
BOOLEANS = {"true": "TRUE", "false": "FALSE"}

QUOTED = re.compile(patterns.STRING)
WELL_QUOTED = re.compile(rf"[\s,]*+(?:{patterns.STRING}[\s,]*+)*+")
# Each pattern finds the strings of a list that is quoted in a wrong way. A quote ends a string only before the next.
LOOSELY_QUOTED = {
    mark: re.compile(rf"{mark}(.*?)(?:{mark}(?:[\s,]++(?={mark})|[\s,\]]*+\Z)|\Z)", re.DOTALL) for mark in "\"'"
}
FIRST_QUOTE = re.compile(r"""[\s\[]*+(["'])""")
WORD = re.compile(r"[^\s,]++")

# The initial value of each single type, where it is not one zero.
INITIAL_NUMBERS = {
    "SFColor": "0 0 0",
    "SFColorRGBA": "0 0 0 0",
    "SFImage": "0 0 0",
    "SFRotation": "0 0 1 0",
    "SFTime": "-1",
    **dict.fromkeys(("SFVec2f", "SFVec2d"), "0 0"),
    **dict.fromkeys(("SFVec3f", "SFVec3d"), "0 0 0"),
    **dict.fromkeys(("SFVec4f", "SFVec4d"), "0 0 0 1"),
    **dict.fromkeys(("SFMatrix3f", "SFMatrix3d"), "1 0 0 0 1 0 0 0 1"),
    **dict.fromkeys(("SFMatrix4f", "SFMatrix4d"), "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1"),
}


def initial_value(type_name: str, offset: int) -> tree.Value:
    """The value of a declared field for which the XML gives none. The classic encoding has to spell it."""
    if type_name.startswith("MF"):
        return tree.List([], offset, offset)
    if type_name == "SFString":
        return tree.String.of("", offset, offset)
    if type_name in ("SFBool", "SFNode"):
        return tree.Word("FALSE" if type_name == "SFBool" else "NULL", offset, offset)
    return tree.Numbers.of(INITIAL_NUMBERS.get(type_name, "0"))


def string_of(value: Passage, start: int, end: int) -> tree.String:
    string = tree.String.of(value.text, start, end)
    string.offsets = value.offsets
    return string


def with_blank_references_as_spaces(text: str) -> str:
    """The text at the same offsets, without the `&#10;` that some programs write between numbers."""
    return BLANK_REFERENCE.sub(lambda found: " " * len(found[0]), text) if "&" in text else text


def _without_backslashes(value: Passage) -> Passage:
    return value.unescaped(tree.ESCAPE, lambda found: found[1])


def _choices(node_type: str, field: str) -> tuple[str, ...]:
    spec = VRML97[node_type].fields.get(field) if node_type in VRML97 else None
    return spec.choices if spec else ()


class AttributeValues:
    def __init__(self, document: tree.Document, markup: Markup, sink: Sink) -> None:
        self._source = document.source
        self._text = document.plain_text
        self._markup = markup
        self._sink = sink

    def read(self, attribute: Attribute, type_name: str | None, node_type: str = "") -> tree.Value | None:
        """The value for a field, whose type may be unknown. None if it is blank and the type has no blank value."""
        start = SEPARATORS.match(self._text, attribute.value_start, attribute.value_end).end()  # type: ignore[union-attr]
        if type_name == "SFString":
            return self._string(attribute, _choices(node_type, attribute.name))
        is_list = type_name is not None and type_name.startswith("MF")
        if start == attribute.value_end:
            return _bracketed([], attribute) if is_list else None
        if type_name == "MFString":
            return _bracketed(self._strings(attribute, _choices(node_type, attribute.name)), attribute)

        items = self._numbers_and_words(attribute, start)
        if type_name is None:
            return self._of_unknown_type(attribute, items)
        if items is None or (len(items) > 1 and not is_list):
            return self._string(attribute)  # The builder reports that the field takes no string.
        if type_name == "MFNode" and isinstance(items[0], tree.Word) and items[0].text == "NULL":
            return _bracketed([], attribute)
        return _bracketed(items, attribute) if is_list else items[0]

    def _of_unknown_type(self, attribute: Attribute, items: list[tree.Value] | None) -> tree.Value:
        if items and len(items) == 1:
            only = items[0]
            if isinstance(only, tree.Numbers):
                return _bracketed(items, attribute) if only.end - only.start > 100 else only
            if isinstance(only, tree.Word) and only.text in BOOLEANS.values():
                return only
        value = self._markup.value(attribute).text
        if '"' in value and WELL_QUOTED.fullmatch(value):
            return _bracketed(self._strings(attribute, ()), attribute)
        return self._string(attribute)

    def _numbers_and_words(self, attribute: Attribute, start: int) -> list[tree.Value] | None:
        """The runs of numbers and the words of a value, or None if it holds anything else. A run is not copied."""
        text = self._text
        end = attribute.value_end
        if NUMBER_START.match(text, start) and is_plain_run(text, start, end):
            return [tree.Numbers(text, start, end)]
        has_references = text.find("&", start, end) >= 0
        if has_references:
            text = self._markup.value(attribute).text
            start, end = 0, len(text)
        items: list[tree.Value] = []
        for found in NUMBERS_OR_WORD.finditer(text, start, end):
            if found.lastindex is None:
                return None
            if found.lastindex == 1:
                items.append(tree.Numbers(text, *found.span()))
            else:
                span = (attribute.value_start, attribute.value_end) if has_references else found.span()
                items.append(tree.Word(BOOLEANS.get(found[0], found[0]), *span))
        return items or None

    def _string(self, attribute: Attribute, choices: tuple[str, ...] = ()) -> tree.String:
        value = _without_backslashes(self._markup.value(attribute))
        if QUOTED.fullmatch(value.text) and value.text[1:-1] in choices:
            self._report(attribute, "is one string, which takes no quotes of its own")
            value = value.part(1, len(value.text) - 1)
        return string_of(value, attribute.value_start - 1, attribute.value_end + 1)

    def _strings(self, attribute: Attribute, choices: tuple[str, ...]) -> list[tree.Value]:
        value = self._markup.value(attribute)
        text = value.text
        margin = 1  # The span of a string takes in its quotes, if it has any.
        if WELL_QUOTED.fullmatch(text):
            spans = [(found.start() + 1, found.end() - 1) for found in QUOTED.finditer(text)]
        else:
            self._report(attribute, "is a list of strings, and each should stand in double quotes of its own")
            words = list(WORD.finditer(text))
            if first := FIRST_QUOTE.match(text):
                spans = [found.span(1) for found in LOOSELY_QUOTED[first[1]].finditer(text)]
            else:
                margin = 0
                are_choices = all(word[0] in choices for word in words)
                spans = [word.span() for word in words] if are_choices else [(0, len(text))]
        strings: list[tree.Value] = []
        for start, end in spans:
            outer = value.offsets[start - margin], value.offsets[min(end + margin, len(text))]
            strings.append(string_of(_without_backslashes(value.part(start, end)), *outer))
        return strings

    def _report(self, attribute: Attribute, fault: str) -> None:
        place = self._source.place(attribute.value_start, attribute.value_end)
        self._sink.report(STRING_QUOTES, place, f"{quoted(attribute.name)} {fault}")


def _bracketed(items: list[tree.Value], attribute: Attribute) -> tree.List:
    """A list, for whose brackets the attribute's quotes stand."""
    return tree.List([*items], attribute.value_start - 1, attribute.value_end + 1)
