"""The places where a script may use the name of a node or a PROTO in a way that no edit can follow."""

import re
from collections.abc import Iterator
from enum import Enum, Flag, auto
from typing import NamedTuple
from urllib.parse import unquote

from vrmltool.language.links.scripts import pieces_of, value_of
from vrmltool.language.syntax.ecmascript import Construct, ParsedProgram, StringLiteral, parse_program
from vrmltool.language.syntax.passages import Passage

# These methods take a node's DEF name, in the EAI, in X3D's SAI, and in the browsers of blaxxun and Cortona.
LOOKUPS = (
    *("getNode", "getNodeEventOut", "getNodeEventIn", "setNodeEventIn", "getNamedNode", "getExportedNode"),
    *("changeViewpoint", "setViewpointByName", "Nodes"),
)
GIVE_NAMES = ("getName", "getNodeName")  # These methods of a node return its DEF name.
SEARCHES = ("indexOf", "lastIndexOf", "split", "startsWith", "includes")  # These look for a `#`, and build nothing.
STORING = ("variable_declarator", "assignment_expression", "augmented_assignment_expression")
INSTANCE = re.compile(r"""(?<![^\s\[{,])([^\s{}\[\]"',]++)\s*+\{""")


class Named(Flag):
    """What a name stands for."""

    VIEWPOINT = auto()
    PROTOTYPE = auto()
    OTHER_NODE = auto()
    IN_URL = VIEWPOINT | PROTOTYPE  # A URL can end in these (6.2 and 4.9.3).
    NODE = VIEWPOINT | OTHER_NODE


class Sequel(Enum):
    """What follows the known start of a name."""

    NOTHING = auto()
    ANYTHING = auto()
    SOMETHING = auto()  # A stored string may be added to later. If it is not, it is a link, and is followed.


class NameUse(NamedTuple):
    span: tuple[int, int]
    how: str  # This finishes the sentence "A script ...".
    named: Named
    start: str  # What is known of the name, from its first character on.
    sequel: Sequel
    address: str = ""  # What is written before the `#` of a URL.
    is_address_whole: bool = True  # Whether nothing can come before that.

    def may_mean(self, name: str, named: Named) -> bool:
        if not (named & self.named and name.startswith(self.start)):
            return False
        if name == self.start:
            return self.sequel is not Sequel.SOMETHING
        return self.sequel is not Sequel.NOTHING


def name_uses_in(program: Passage) -> Iterator[NameUse]:
    parsed = parse_program(program.text)
    if not parsed.is_read:
        yield NameUse(
            program.span, "is too large to be searched for it", Named.IN_URL | Named.NODE, "", Sequel.ANYTHING
        )
    asks_for_names = any(parsed.spelling(method) in GIVE_NAMES for method in parsed.properties)
    for literal in parsed.strings:
        value = value_of(literal, program)
        if asks_for_names:
            yield NameUse(value.span, "may compare a node's name with it", Named.NODE, value.text, Sequel.NOTHING)
        if "#" in value.text and not _is_only_searched_for(literal, parsed):
            yield from _fragments(value, _is_joined_on(literal, parsed), _sequel_of(literal))
        if "PROTO" not in value.text:  # Otherwise the text declares its own types.
            for found in INSTANCE.finditer(value.text):
                span = value.part(*found.span(1)).span
                yield NameUse(span, "has it in the text of new nodes", Named.PROTOTYPE, found[1], Sequel.NOTHING)
    yield from _lookups(program, parsed)


def uses_in_field(value: Passage) -> Iterator[NameUse]:
    """The uses in a string that a Script has in a field."""
    return _fragments(value, is_joined_on=False, sequel=Sequel.SOMETHING)


def _fragments(value: Passage, is_joined_on: bool, sequel: Sequel) -> Iterator[NameUse]:
    """The `#fragments` of a string that may not be whole URLs, given what may come before and after the string."""
    start, end = value.span
    for piece in pieces_of(value):
        address, mark, fragment = piece.text.partition("#")
        if not mark:
            continue
        is_address_whole = not (is_joined_on and piece.span[0] == start)
        how = "may put together a URL that ends in it"
        use = NameUse(piece.span, how, Named.IN_URL, unquote(fragment), Sequel.NOTHING, address, is_address_whole)
        yield use
        if piece.span[1] == end and sequel is not Sequel.NOTHING:
            yield use._replace(sequel=sequel)


def _is_joined_on(literal: StringLiteral, parsed: ParsedProgram) -> bool:
    """Whether the literal is added to the end of another string, as in `file + '#'` or `url += '#'`."""
    if literal.start > literal.construct.start + 1:  # The literal follows a `${...}`.
        return True
    operand = literal.construct.with_parentheses()
    while operand.parent is not None and operand.parent.operator in ("+", "+="):
        if operand.role == "right":
            return True
        operand = operand.parent.with_parentheses()
    return _method_called_with(literal, parsed) in ("join", "concat")


def _sequel_of(literal: StringLiteral) -> Sequel:
    """What may be added to the literal's end, as in `'#' + name`."""
    if literal.value.endswith("#") or literal.end < literal.construct.end - 1:  # The second has a `${...}` after it.
        return Sequel.ANYTHING
    operand = literal.construct.with_parentheses()
    while operand.parent is not None and operand.parent.operator == "+":
        if operand.role == "left":
            return Sequel.ANYTHING
        operand = operand.parent.with_parentheses()
    is_stored = operand.parent is not None and operand.parent.kind in STORING
    return Sequel.SOMETHING if is_stored else Sequel.NOTHING


def _is_only_searched_for(literal: StringLiteral, parsed: ParsedProgram) -> bool:
    parent = literal.construct.parent
    is_compared = parent is not None and parent.operator in ("==", "!=", "===", "!==")
    return is_compared or _method_called_with(literal, parsed) in SEARCHES


def _method_called_with(literal: StringLiteral, parsed: ParsedProgram) -> str | None:
    """The name of the method of which the literal is an argument, if it is one."""
    arguments = literal.construct.parent
    call = arguments.parent if arguments and arguments.kind == "arguments" else None
    function = call and call.child("function")
    method = function and function.child("property")
    return parsed.spelling(method) if method else None


def _lookups(program: Passage, parsed: ParsedProgram) -> Iterator[NameUse]:
    """The calls that find a node by its name. A name that is computed may be any that starts as it does."""
    literals = {literal.construct: literal for literal in reversed(parsed.strings)}
    for method in parsed.properties:
        if parsed.spelling(method) not in LOOKUPS:
            continue
        if name := _first_argument(method, parsed):
            literal = literals.get(_first_operand(name))
            sequel = Sequel.NOTHING if name.kind == "string" else Sequel.ANYTHING
            span = program.part(name.start, name.end).span
            yield NameUse(span, "may look a node up by it", Named.NODE, literal.value if literal else "", sequel)


def _first_argument(method: Construct, parsed: ParsedProgram) -> Construct | None:
    """The `x` of `a.method(x)`, or of `a.method.Item(x)`, as Cortona's collections have it."""
    user = method.parent and method.parent.parent
    member = user and user.child("property")
    if user and member and parsed.spelling(member) == "Item":
        user = user.parent
    arguments = user and user.child("arguments")
    return arguments.children[0] if arguments and arguments.children else None


def _first_operand(expression: Construct) -> Construct:
    while expression.operator == "+" and (left := expression.child("left")):
        expression = left
    return expression
