"""Folded nodes: small ones whose fields are not made until something asks for them.

Most nodes of a large world hold only a few numbers or constants, and most commands want only their values. The lexer
takes the whole body of such a node as part of one token, and the scene reads its values straight from the text.
A folded node has nothing to report or respell, so folding never changes a result.
"""

import re
from sys import intern
from typing import Any

from vrmltool.language.schema import Dialect, Element, FieldSpec
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.values import one_value

LONGEST_FOLDED = 600  # The longest body, in characters, that is folded.
FOLDABLE = (Element.FLOAT, Element.BOOL, Element.ENUM, Element.FLAGS)
# Before a field's name or a brace, the lexer would take each of these as exactly one value.
SPACE = r"[ \t\r\n]"
FEW_NUMBERS = r"[-+.0-9][-+.0-9 \t\r\n]*+(?:(?<=[0-9.])[eE][-+0-9][-+.0-9 \t\r\n]*+)*+"
PLAIN_FLAGS = r"\([A-Z_| ]*+\)"
FIELD = re.compile(rf"(\w++){SPACE}++(?:(?P<numbers>{FEW_NUMBERS})|(?P<flags>{PLAIN_FLAGS})|(\w++))")
# About 40% of the numbers outside lists are one of these. Sharing them saves 32 bytes each.
COMMON_FLOATS = {form % number: float(number) for number in (0, 1, -1) for form in ("%d", "%.1f", "%f")}


def _foldable_fields(dialect: Dialect) -> list[FieldSpec]:
    specs = (spec for kind in dialect.node_types.values() for spec in kind.fields.values())
    return [spec for spec in specs if spec.holds_value and spec.type.element in FOLDABLE]


FOLDABLE_NAMES = frozenset(spec.name for dialect in Dialect for spec in _foldable_fields(dialect))


def foldable_body(dialect: Dialect) -> str:
    """A pattern for the rest of a node after its `{`, if it holds only the dialect's own fields with plain values."""
    specs = _foldable_fields(dialect)
    names = "|".join(sorted({spec.name for spec in specs}))
    constants = ["TRUE", "FALSE"]
    if dialect is Dialect.VRML1:
        constants += [*sorted({choice for spec in specs for choice in spec.choices}), PLAIN_FLAGS]
    value = rf"{FEW_NUMBERS}|(?:{'|'.join(constants)})(?:{SPACE}++|(?=\}}))"
    is_small_leaf = rf"(?=[^{{}}\[]{{0,{LONGEST_FOLDED}}}+\}})"
    return rf"{is_small_leaf}{SPACE}*+(?:(?<![-+.0-9])(?:{names}){SPACE}++(?:{value}))*+\}}"


class FoldedBodies:
    """One object serves as the body of every folded node of a text, and finds each body by the node's `end`."""

    def __init__(self, text: str) -> None:
        self._text = text

    def items(self, node: tree.Node) -> list[tree.Item]:
        """The node's fields, as the parser would have made them."""
        matches = FIELD.finditer(self._text, self._text.rindex("{", 0, node.end), node.end)
        return [tree.Field(intern(each[1]), _value(each), each.start()) for each in matches]

    def field(self, node: tree.Node, name: str) -> tree.Field | None:
        """The node's last field of one name, as `items` would give it."""
        if name not in FOLDABLE_NAMES:
            return None
        text, end = self._text, node.end
        opening = text.rindex("{", 0, end)
        while (start := text.rfind(name, opening, end)) >= 0:
            # A name may be the start or the end of a longer one.
            if not text[start - 1].isalpha() and (match := FIELD.match(text, start, node.end)) and match[1] == name:
                return tree.Field(name, _value(match), start)
            end = start
        return None

    def read_values(self, node: tree.Node, fields: dict[str, FieldSpec], values: dict[str, Any]) -> bool:
        """Fill `values` from the text. Returns False, with `values` empty, if the fields need a closer look."""
        words = self._text[self._text.rindex("{", 0, node.end) + 1 : node.end - 1].split()
        shared: list[Any] = [*map(COMMON_FLOATS.get, words, words)]
        position, count = 0, len(words)
        while position < count:
            spec = fields.get(words[position])
            if spec is None or not spec.holds_value or spec.name in values:
                break
            first, position = position + 1, position + 1 + spec.type.width
            if (value := one_value(shared[first:position], spec.type)) is None:
                break
            values[spec.name] = value
        else:
            return True
        values.clear()
        return False


def _value(match: re.Match[str]) -> tree.Value:
    if match.lastgroup == "numbers":
        return tree.Numbers(match.string, match.start("numbers"), match.end())
    if match.lastgroup == "flags":
        return tree.Flags.of(match["flags"], *match.span("flags"))
    return tree.Word(match[4], *match.span(4))
