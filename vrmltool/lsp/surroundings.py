"""The node that holds the cursor, and the types and names that are in force there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.source import Source
from vrmltool.language.dialects import draft
from vrmltool.language.scene.symbols import built_in_type, declared_field
from vrmltool.language.schema import Access, Dialect, FieldSpec, NodeType, Trait
from vrmltool.language.syntax.header import read_header
from vrmltool.language.syntax.patterns import NAME_CHAR
from vrmltool.lsp.cursor import Cursor, Token

ACCESSES = frozenset(Access)
NAMING = ("DEF", "IS", "USE")  # The word after one of these is a name, even if a field is spelt the same.
MOST_TOKENS = 2000  # that are read of one body or interface
# Each starts with its keyword and looks behind only then, which lets the search skip ahead to that keyword.
PROTO = re.compile(rf"PROTO(?:(?<=EXTERNPROTO)()|(?<!{NAME_CHAR}PROTO))[\s,]++({NAME_CHAR}++)[\s,]*+(?=\[)".encode())
DEF = re.compile(rf"DEF(?<!{NAME_CHAR}DEF)[\s,]++({NAME_CHAR}++)[\s,]++({NAME_CHAR}++)[\s,]*+\{{".encode())
BODY = re.compile(rb"\][\s,]*+(?=\{)")


@dataclass(eq=False)
class ProtoText:
    """Where a PROTO or an EXTERNPROTO stands. Each pair is the offsets of an opener and of its closer."""

    name: str
    start: int
    is_external: bool
    interface: tuple[int, int]
    body: tuple[int, int] | None

    @property
    def end(self) -> int:
        return (self.body or self.interface)[1]


class NamedNode(NamedTuple):
    name: str
    type: str
    brace: int


class Surroundings:
    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        try:
            self.dialect = read_header(Source("", cursor.text), Sink())[0]
        except WorldError:
            self.dialect = Dialect.VRML97
        self.vrml1 = self.dialect is Dialect.VRML1
        self.open_braces = cursor.braces.around(cursor.word_start)
        self._kinds: dict[ProtoText, NodeType] = {}
        self._roles: dict[ProtoText, str | None] = {}

    @cached_property
    def bracket(self) -> int | None:
        """The opener of the list that directly holds the cursor."""
        innermost = max(self.cursor.brackets.around(self.cursor.word_start), default=-1)
        return innermost if innermost > max(self.open_braces, default=-1) else None

    @cached_property
    def proto(self) -> ProtoText | None:
        """The innermost PROTO or EXTERNPROTO that holds the cursor, in its interface or in its body."""
        return next((each for each in reversed(self._protos) if each.end >= self.cursor.word_start), None)

    @cached_property
    def is_in_interface(self) -> bool:
        """Whether the cursor is among a PROTO's declarations, and not in a node that is a default value there."""
        start, end = self.proto.interface if self.proto else (-1, -1)
        return max(self.open_braces, default=-1) < start < self.cursor.word_start <= end

    @cached_property
    def brace(self) -> int | None:
        """The opener of the node that holds the cursor. None among the statements of a file or of a PROTO."""
        innermost = max(self.open_braces, default=None)
        is_body = self.proto and self.proto.body and self.proto.body[0] == innermost
        return None if is_body or self.is_in_interface else innermost

    @cached_property
    def kind(self) -> NodeType | None:
        """The type of the node that holds the cursor."""
        words = [] if self.brace is None else self.cursor.words_before(self.brace)
        return self.type_named(words[-1], self.brace) if words else None

    def given_fields(self) -> set[str]:
        """The words in that node's own body, among which are the names of the fields that it has been given."""
        pair = None if self.brace is None else self.cursor.braces.next_pair(self.brace)
        tokens = islice(self.cursor.own_tokens(pair[0] + 1, pair[1]), MOST_TOKENS) if pair else ()
        pairs = pairwise([Token("{", 0), *tokens])
        return {each.text for last, each in pairs if each.start != self.cursor.word_start and last.text not in NAMING}

    @cached_property
    def _protos(self) -> list[ProtoText]:
        """Those that start before the cursor, less those inside a PROTO that has ended."""
        cursor, found = self.cursor, []
        position = cursor.word_start if self.vrml1 else 0
        while head := PROTO.search(cursor.code, position, cursor.word_start):
            interface, is_external = cursor.brackets.next_pair(head.end()), head[1] is not None
            assert interface
            gap = None if is_external else BODY.match(cursor.code, interface[1])
            body = gap and cursor.braces.next_pair(gap.end())
            found.append(
                proto := ProtoText(cursor.text[slice(*head.span(2))], head.start(), is_external, interface, body)
            )
            position = proto.end if proto.end < cursor.word_start else head.end()
        return found

    @cached_property
    def declared_types(self) -> dict[str, ProtoText]:
        """The PROTOs and EXTERNPROTOs that may be used at the cursor."""
        return {each.name: each for each in self._protos if each.end < self.cursor.word_start}

    def type_named(self, name: str, brace: int | None = None) -> NodeType | None:
        """A type that is in force at the cursor. For a Script, `brace` says whose declarations to read."""
        if proto := self.declared_types.get(name):
            return self.interface_of(proto)
        kind = built_in_type(draft.TYPES.get(name, name) if self.dialect is Dialect.DRAFT else name, self.dialect)
        if kind and Trait.SCRIPT in kind.traits and brace is not None and (body := self.cursor.braces.next_pair(brace)):
            return kind.extended(self._declarations(*body))
        return kind

    def interface_of(self, proto: ProtoText) -> NodeType:
        if proto not in self._kinds:
            self._kinds[proto] = NodeType(proto.name, self.role_of(proto), *self._declarations(*proto.interface))
        return self._kinds[proto]

    def role_of(self, proto: ProtoText) -> str | None:
        """Where its instances may stand, which the first node of its body decides (4.8.3). None if that is unknown."""
        chain: dict[ProtoText, None] = {}  # Each one's first node is an instance of the next.
        while proto not in self._roles and proto not in chain:
            chain[proto] = None
            head = self._words(*proto.body, most=4) if proto.body else []
            first = head[head.index("{") - 1] if "{" in head[1:] else ""
            if first in self.declared_types:
                proto = self.declared_types[first]
            else:
                self._roles[proto] = kind.role if first and (kind := self.type_named(first)) else None
        self._roles |= dict.fromkeys(chain, role := self._roles.get(proto))
        return role

    def _words(self, opener: int, closer: int, most: int = MOST_TOKENS) -> list[str]:
        return [token.text for token in islice(self.cursor.own_tokens(opener + 1, closer), most)]

    def _declarations(self, opener: int, closer: int) -> list[FieldSpec]:
        words = self._words(opener, closer)
        triples = (each for each in zip(words, words[1:], words[2:], strict=False) if each[0] in ACCESSES)
        return [spec for each in triples if (spec := declared_field(*each))]

    def named_nodes(self, part: str = "") -> Iterator[NamedNode]:
        """The DEFs before the cursor in its own scope, nearest first, whose names hold `part` in any letter case."""
        cursor, seen = self.cursor, set()
        first = self.proto.start if self.proto else 0
        hidden = [(each.start, each.end) for each in self._protos if each.start >= first and each is not self.proto]
        starts, ends = [first, *(end for _, end in hidden)], [*(start for start, _ in hidden), cursor.word_start]
        folded = part.casefold()
        for start, end in zip(reversed(starts), reversed(ends), strict=True):
            for found in reversed(list(DEF.finditer(cursor.code, start, end))):
                name = cursor.text[found.start(1) : found.end(1)]
                if folded in name.casefold() and name not in seen:
                    seen.add(name)
                    yield NamedNode(name, cursor.text[found.start(2) : found.end(2)], found.end() - 1)

    def type_of(self, name: str) -> NodeType | None:
        """The type of the node that a DEF name stands for at the cursor."""
        node = next((each for each in self.named_nodes(name) if each.name == name), None)
        return node and self.type_named(node.type, node.brace)
