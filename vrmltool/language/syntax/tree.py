"""The syntax tree of every dialect. It knows no node types.

`start` and `end` are offsets into the source, or NOWHERE in a tree made by a program.
After recovery from a syntax error, any item may stand in any container.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Protocol, TypeAlias

from vrmltool.common.source import Source
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax import patterns
from vrmltool.language.syntax.x3d_head import X3dHead

NOWHERE = -1
ESCAPE = re.compile(r'\\(["\\])')
STRING_OR_COMMENT = re.compile(f"{patterns.STRING}|{patterns.COMMENT}")


@dataclass(slots=True, eq=False)
class Numbers:
    """A whole run of numbers, with any commas and comments, unconverted until its type is known."""

    text: str = field(repr=False)  # This is the whole source, so that a large run is not copied.
    start: int
    end: int  # The run may include blank space after the last number.

    @classmethod
    def of(cls, spelling: str) -> "Numbers":
        return cls(spelling, 0, len(spelling))

    @property
    def spelling(self) -> str:
        return self.text[self.start : self.end]


@dataclass(slots=True, eq=False)
class String:
    """A quoted string, as it is spelt. `value` has its escapes resolved."""

    spelling: str  # with its quotes and escapes
    start: int = NOWHERE
    end: int = NOWHERE
    # In XML, where the spelling is not the file's: the offset of each character of the value, and then of its end.
    offsets: Sequence[int] | None = field(default=None, repr=False)

    @classmethod
    def of(cls, value: str, start: int = NOWHERE, end: int = NOWHERE) -> "String":
        return cls('"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"', start, end)

    @property
    def value(self) -> str:
        text = self.spelling[1:-1]
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        return ESCAPE.sub(r"\1", text) if "\\" in text else text


@dataclass(slots=True, eq=False)
class Word:
    """TRUE, FALSE, NULL, an enumerated name, or a VRML 1.0 string without quotes."""

    text: str
    start: int = NOWHERE
    end: int = NOWHERE


@dataclass(slots=True, eq=False)
class Flags:
    """A VRML 1.0 bit mask, such as `(SIDES | TOP)`."""

    names: tuple[str, ...]
    start: int = NOWHERE
    end: int = NOWHERE

    @classmethod
    def of(cls, spelling: str, start: int, end: int) -> "Flags":
        return cls(tuple(re.findall(r"\w+", re.sub(patterns.COMMENT, "", spelling))), start, end)


@dataclass(slots=True, eq=False)
class Use:
    name: str
    start: int = NOWHERE
    end: int = NOWHERE


@dataclass(slots=True, eq=False)
class Is:
    name: str
    start: int = NOWHERE
    end: int = NOWHERE


@dataclass(slots=True, eq=False)
class List:
    """Whatever stands between square brackets."""

    items: "list[Item]"
    start: int = NOWHERE
    end: int = NOWHERE
    array: object = None  # The decoded numbers, kept for the writer if VRML97 would read them alike.


class Folded(Protocol):
    """The body of a node that has not been parsed yet. folding.py explains it."""

    def items(self, node: "Node") -> "list[Item]": ...

    def field(self, node: "Node", name: str) -> "Field | None": ...

    def read_values(self, node: "Node", fields: Any, values: dict[str, Any]) -> bool: ...


@dataclass(slots=True, eq=False)
class Node:
    """A node with its type and DEF name. Reading `items` parses a folded body."""

    type: str
    name: str | None
    body: "list[Item] | Folded" = field(repr=False)
    start: int = NOWHERE  # The offset of DEF, or else of the type.
    type_start: int = NOWHERE
    end: int = NOWHERE

    @property
    def items(self) -> "list[Item]":
        """The node's fields, declarations, statements and, in VRML 1.0, children."""
        if not isinstance(self.body, list):
            self.body = self.body.items(self)
        return self.body

    @items.setter
    def items(self, items: "list[Item]") -> None:
        self.body = items

    def peek(self, name: str) -> "Field | Declaration | None":
        """Return the node's last field or declaration of a name. A folded body stays folded, and gives a copy."""
        if not isinstance(self.body, list):
            return self.body.field(self, name)
        for item in reversed(self.body):
            if isinstance(item, LABELLED) and item.name == name:
                return item
        return None


@dataclass(slots=True, eq=False)
class Field:
    name: str
    value: "Value | None"  # None only after a syntax error
    start: int = NOWHERE

    @property
    def end(self) -> int:
        return self.value.end if self.value else self.start + len(self.name)


@dataclass(slots=True, eq=False)
class Declaration:
    """A declaration such as `field SFFloat size 1`, in a PROTO's interface or a Script."""

    access: str
    type: str | None  # The 1996 draft leaves the type out before IS.
    name: str
    value: "Value | None" = None
    start: int = NOWHERE
    type_start: int = NOWHERE
    name_start: int = NOWHERE

    @property
    def end(self) -> int:
        return self.value.end if self.value else self.name_start + len(self.name)


@dataclass(slots=True, eq=False)
class Proto:
    name: str
    interface: List
    items: "list[Item]"
    start: int = NOWHERE
    name_start: int = NOWHERE
    end: int = NOWHERE


@dataclass(slots=True, eq=False)
class ExternProto:
    name: str
    interface: List
    value: "Value | None" = None  # the URLs
    start: int = NOWHERE
    name_start: int = NOWHERE

    @property
    def end(self) -> int:
        return (self.value or self.interface).end


@dataclass(slots=True, eq=False)
class Route:
    from_node: Word
    from_event: Word
    to_node: Word
    to_event: Word
    start: int = NOWHERE

    @property
    def end(self) -> int:
        return self.to_event.end


@dataclass(slots=True, eq=False)
class Import:
    """X3D's `IMPORT Inline.Exported AS Local`. Without AS, the node keeps the name under which it was exported."""

    inline: Word
    exported: Word
    alias: Word | None = None
    start: int = NOWHERE
    end: int = NOWHERE

    @property
    def name(self) -> str:
        """The name by which this file's ROUTEs know the node."""
        return (self.alias or self.exported).text


@dataclass(slots=True, eq=False)
class Export:
    """X3D's `EXPORT Local AS Exported`. Without AS, the node is exported under its own name."""

    local: Word
    alias: Word | None = None
    start: int = NOWHERE
    end: int = NOWHERE

    @property
    def name(self) -> str:
        """The name by which other files import the node."""
        return (self.alias or self.local).text


Value: TypeAlias = Numbers | String | Word | Flags | List | Node | Use | Is
Item: TypeAlias = Value | Field | Declaration | Proto | ExternProto | Route | Import | Export

# These groups of classes are tuples because `isinstance` would build a union anew for every item of a loop.
LABELLED = (Field, Declaration)
HOLDERS = (Field, Declaration, ExternProto)  # These items hold one value.
NESTING = (Node, List)
PROTOTYPES = (Proto, ExternProto)
STATEMENTS = (Proto, ExternProto, Route, Import, Export)
CONTAINERS = (Node, List, Proto)  # These items hold a list of items.


@dataclass(eq=False)
class Document:
    """The tree of one file, with what the parser noted about the file as a whole."""

    source: Source
    dialect: Dialect
    header: Word  # the header line, as it is to be printed
    items: list[Item] = field(default_factory=list)
    vocabulary: set[str] = field(default_factory=set)  # the types, fields and events named outside folded bodies
    has_use: bool = False
    has_externproto: bool = False
    has_untyped_declaration: bool = False  # The 1996 draft allows such a declaration before IS.
    intact: bool = True  # False after recovery from a syntax error
    literal_spans: list[tuple[int, int]] = field(default_factory=list)  # where # and " are ordinary characters
    remarks: dict[Item, list[str]] = field(default_factory=dict)  # new comments to print before items, without the #
    added_comments: list[Word] = field(default_factory=list)  # New comments, each of no width at its offset.
    files: dict[Item, Source] = field(default_factory=dict)  # The file of each node or PROTO from another file.
    renamed: dict[str, str] = field(default_factory=dict)  # The new names by the old, for `#fragment` links.
    x3d: X3dHead | None = None  # What an X3D file says of itself. It stays when the tree is translated.

    @property
    def is_xml(self) -> bool:
        """Whether the source is XML, so that no VRML may be written into its text."""
        return self.x3d is not None and self.x3d.is_xml

    @cached_property
    def plain_text(self) -> str:
        """The text that runs of numbers point into. It has blanks for X3D's block comments and XML's `&#10;`."""
        return self.source.text

    @cached_property
    def comments(self) -> list[Word]:
        """Every comment but the header, in order, also those inside runs of numbers.

        Only a block comment of X3D has several lines. Each line of a comment in XML is given as a `#` comment.
        """
        text = self.plain_text
        found: list[Word] = []
        position = 0
        end_of_text = (len(text), len(text))
        skipped = [*self.literal_spans, (self.header.start, self.header.end), end_of_text]
        for stop, resume in sorted(skipped):
            found += _comments_in(text, position, stop)
            position = max(position, resume)
        return found


def _comments_in(text: str, position: int, stop: int) -> Iterator[Word]:
    """The comments between two offsets. `find` skips megabytes of numbers many times as fast as a pattern."""
    quote = -1
    while (mark := text.find("#", position, stop)) >= 0:
        # A `#` may stand inside a string, so matching starts at the next quote if that comes first.
        if quote < position:
            quote = text.find('"', position, stop)
            if quote < 0:
                quote = stop
        for match in STRING_OR_COMMENT.finditer(text, min(mark, quote), stop):
            if text[match.start()] == "#":
                yield Word(match.group().rstrip(" \t"), *match.span())
            position = match.end()
            if position > mark:
                break
        else:
            return


def entries(value: Item | None) -> list[Item]:
    """The items of a list, or a single value as a list of one."""
    if isinstance(value, List):
        return value.items
    return [value] if value else []


def name_span(item: Node | Field | Declaration | Proto | ExternProto) -> tuple[int, int]:
    """The offsets of the word that a diagnostic marks: a node's type, or the name of any other item."""
    if isinstance(item, Node):
        return item.type_start, item.type_start + len(item.type)
    start = item.start if isinstance(item, Field) else item.name_start
    return start, start + len(item.name)


def parts(item: Item) -> list[Item]:
    """The items that stand directly inside an item, in the order of the text."""
    if isinstance(item, NESTING):
        return item.items
    if isinstance(item, LABELLED):
        return [item.value] if item.value else []
    if isinstance(item, Proto):
        return [item.interface, *item.items]
    if isinstance(item, ExternProto):
        return [item.interface, item.value] if item.value else [item.interface]
    return []


def declarations(items: list[Item]) -> dict[str, Declaration]:
    return {item.name: item for item in items if isinstance(item, Declaration)}


def walk(items: list[Item]) -> list[Item]:
    """The items and everything inside them, in the order of the text."""
    found = []
    waiting = items[::-1]
    while waiting:
        item = waiting.pop()
        found.append(item)
        waiting += reversed(parts(item))
    return found


def copied(item: Item, copies: dict[Item, Item], *, placed: bool = True) -> Item:
    """A deep copy, with each original and its copy noted in `copies`. The copy has no offsets unless `placed`."""
    if isinstance(item, Numbers):
        return item
    changes: dict[str, Any] = {}
    for member in fields(item):
        value = item.items if isinstance(item, Node) and member.name == "body" else getattr(item, member.name)
        if isinstance(value, list):
            changes[member.name] = [copied(part, copies, placed=placed) for part in value]
        elif isinstance(value, Item):
            changes[member.name] = copied(value, copies, placed=placed)
        elif not placed and member.name.endswith(("start", "end")):
            changes[member.name] = NOWHERE
    copies[item] = replace(item, **changes)
    return copies[item]
