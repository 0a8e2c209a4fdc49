"""Folded nodes: small ones whose fields are not made until something asks for them.

Most nodes of a large world hold only a few numbers or constants, and most commands want only their values. The lexer
takes the whole body of such a node as part of one token, and the scene reads its values straight from the text.
A folded node has nothing to report or respell, so folding never changes a result.
"""

import re
from functools import cache
from itertools import product
from sys import intern
from typing import Any

from vrmltool.language.schema import Dialect, Element, FieldSpec
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.values import one_value

LONGEST_FOLDED = 600  # The longest body, in characters, that is folded.
FOLDABLE = (Element.FLOAT, Element.BOOL, Element.ENUM, Element.FLAGS)
# Before a field's name or a brace, the lexer would take a match of FEW_NUMBERS or PLAIN_FLAGS as exactly one value.
SPACE = r"[ \t\r\n]"
FEW_NUMBERS = r"[-+.0-9][-+.0-9 \t\r\n]*+(?:(?<=[0-9.])[eE][-+0-9][-+.0-9 \t\r\n]*+)*+"
PLAIN_FLAGS = r"\([A-Z_| ]*+\)"
FIELD = re.compile(rf"(\w++){SPACE}++(?:(?P<numbers>{FEW_NUMBERS})|(?P<flags>{PLAIN_FLAGS})|(\w++))")
# About 40% of the numbers outside lists are 0, 1 or -1. Sharing the float objects saves 32 bytes for each number.
COMMON_FLOATS = {form % number: float(number) for number, form in product((0, 1, -1), ("%d", "%.1f", "%f"))}


def _foldable_fields(dialect: Dialect) -> list[FieldSpec]:
    specs: list[FieldSpec] = []
    for kind in dialect.node_types.values():
        specs += [spec for spec in kind.fields.values() if spec.holds_value and spec.type.element in FOLDABLE]
    return specs


@cache
def _foldable_names(dialect: Dialect) -> frozenset[str]:
    return frozenset(spec.name for spec in _foldable_fields(dialect))


def foldable_body(dialect: Dialect) -> str:
    """A pattern for the rest of a node after its `{`, if it holds only the dialect's own fields with plain values."""
    names = "|".join(sorted(_foldable_names(dialect)))
    constants = ["TRUE", "FALSE"]
    if dialect.is_like_vrml1:
        choices: set[str] = set()
        for spec in _foldable_fields(dialect):
            choices.update(spec.choices)
        constants += [*sorted(choices), PLAIN_FLAGS]
    value = rf"{FEW_NUMBERS}|(?:{'|'.join(constants)})(?:{SPACE}++|(?=\}}))"
    is_small_leaf = rf"(?=[^{{}}\[]{{0,{LONGEST_FOLDED}}}+\}})"
    return rf"{is_small_leaf}{SPACE}*+(?:(?<![-+.0-9])(?:{names}){SPACE}++(?:{value}))*+\}}"


class FoldedBodies:
    """One object serves as the body of every folded node of a text, and finds each body by the node's `end`."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        self._text = text
        self._names = _foldable_names(dialect)

    def items(self, node: tree.Node) -> list[tree.Item]:
        """The node's fields, as the parser would have made them."""
        matches = FIELD.finditer(self._text, self._text.rindex("{", 0, node.end), node.end)
        return [tree.Field(intern(match[1]), _value(match), match.start()) for match in matches]

    def field(self, node: tree.Node, name: str) -> tree.Field | None:
        """The node's last field of one name, as `items` would give it."""
        if name not in self._names:
            return None
        text = self._text
        opening = text.rindex("{", 0, node.end)
        start = text.rfind(name, opening, node.end)
        while start >= 0:
            # A name may be the start or the end of a longer name.
            if not text[start - 1].isalpha():
                match = FIELD.match(text, start, node.end)
                if match and match[1] == name:
                    return tree.Field(name, _value(match), start)
            start = text.rfind(name, opening, start)
        return None

    def read_values(self, node: tree.Node, fields: dict[str, FieldSpec], values: dict[str, Any]) -> bool:
        """Fill `values` from the text. Returns False, with `values` empty, if the fields need a closer look."""
        words = self._text[self._text.rindex("{", 0, node.end) + 1 : node.end - 1].split()
        # For speed, one call swaps each common number for its shared float and leaves the other words as they are.
        shared: list[Any] = [*map(COMMON_FLOATS.get, words, words)]
        position = 0
        count = len(words)
        while position < count:
            spec = fields.get(words[position])
            if spec is None or not spec.holds_value or spec.name in values:
                break
            first = position + 1
            position = first + spec.type.width
            value = one_value(shared[first:position], spec.type)
            if value is None:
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
