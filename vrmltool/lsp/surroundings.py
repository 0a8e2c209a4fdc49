"""The node that holds the cursor, and the types and names that are in force there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.common.source import Source
from vrmltool.language.dialects import draft
from vrmltool.language.scene.symbols import built_in_type, declared_field
from vrmltool.language.schema import Access, Dialect, FieldSpec, NodeType, Trait
from vrmltool.language.schema.x3d import ACCESS_BY_NAME
from vrmltool.language.syntax.header import read_header
from vrmltool.language.syntax.patterns import NAME_CHAR
from vrmltool.lsp.cursor import Cursor

ACCESSES = frozenset((*Access, *ACCESS_BY_NAME))
NAMING = ("DEF", "IS", "USE")  # The word after one of these is a name, even if a field is spelt the same.
MOST_TOKENS = 2000  # This many tokens are read of one body or interface.
# Each pattern starts with its keyword and looks behind only then, which lets the search skip ahead to that keyword.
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
        self.vrml1 = self.dialect.is_like_vrml1
        self.open_braces = cursor.braces.around(cursor.word_start)
        self._kinds: dict[ProtoText, NodeType] = {}
        self._roles: dict[ProtoText, str | None] = {}

    @cached_property
    def bracket(self) -> int | None:
        """The opener of the list that directly holds the cursor."""
        innermost = max(self.cursor.brackets.around(self.cursor.word_start), default=-1)
        return innermost if innermost > max(self.open_braces, default=-1) else None

    @cached_property
    def list_bracket(self) -> int | None:
        """The same opener as `bracket`, unless it opens a PROTO's interface and so no list of values."""
        if self.proto and self.proto.interface[0] == self.bracket:
            return None
        return self.bracket

    @cached_property
    def proto(self) -> ProtoText | None:
        """The innermost PROTO or EXTERNPROTO that holds the cursor, in its interface or in its body."""
        for proto in reversed(self._protos):
            if proto.end >= self.cursor.word_start:
                return proto
        return None

    @cached_property
    def is_in_interface(self) -> bool:
        """Whether the cursor is among a PROTO's declarations, and not in a node that is a default value there."""
        if self.proto is None:
            return False
        start, end = self.proto.interface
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

    def written_fields(self) -> set[str]:
        """The words in the body of the node that holds the cursor. The names of the fields it sets are among them."""
        body = None if self.brace is None else self.cursor.braces.next_pair(self.brace)
        if body is None:
            return set()
        opener, closer = body
        words = set()
        previous = "{"
        for token in islice(self.cursor.own_tokens(opener + 1, closer), MOST_TOKENS):
            is_being_typed = token.start == self.cursor.word_start
            if not is_being_typed and previous not in NAMING:
                words.add(token.text)
            previous = token.text
        return words

    @cached_property
    def _protos(self) -> list[ProtoText]:
        """The PROTOs and EXTERNPROTOs that start before the cursor, except inside a PROTO that has ended."""
        if self.vrml1:
            return []
        cursor = self.cursor
        protos = []
        position = 0
        while head := PROTO.search(cursor.code, position, cursor.word_start):
            name = cursor.text[head.start(2) : head.end(2)]
            is_external = head[1] is not None
            interface = cursor.brackets.next_pair(head.end())
            assert interface
            gap = None if is_external else BODY.match(cursor.code, interface[1])
            body = cursor.braces.next_pair(gap.end()) if gap else None
            proto = ProtoText(name, head.start(), is_external, interface, body)
            protos.append(proto)
            # The search enters a PROTO only if the cursor is inside it.
            position = proto.end if proto.end < cursor.word_start else head.end()
        return protos

    @cached_property
    def declared_types(self) -> dict[str, ProtoText]:
        """The PROTOs and EXTERNPROTOs that may be used at the cursor."""
        return {proto.name: proto for proto in self._protos if proto.end < self.cursor.word_start}

    def type_named(self, name: str, brace: int | None = None) -> NodeType | None:
        """A type that is in force at the cursor. For a Script, `brace` says whose declarations to read."""
        if proto := self.declared_types.get(name):
            return self.interface_of(proto)
        if self.dialect is Dialect.DRAFT:
            name = draft.TYPES.get(name, name)
        kind = built_in_type(name, self.dialect)
        if kind is None or Trait.SCRIPT not in kind.traits or brace is None:
            return kind
        if body := self.cursor.braces.next_pair(brace):
            return kind.extended(self._declarations(*body))
        return kind

    def interface_of(self, proto: ProtoText) -> NodeType:
        if proto not in self._kinds:
            self._kinds[proto] = NodeType(proto.name, self.role_of(proto), *self._declarations(*proto.interface))
        return self._kinds[proto]

    def role_of(self, proto: ProtoText) -> str | None:
        """Where a PROTO's instances may stand, which its first node decides (4.8.3). None if that is unknown."""
        chain: set[ProtoText] = set()  # The first node of each of these PROTOs is an instance of the next one visited.
        while proto not in self._roles and proto not in chain:
            chain.add(proto)
            type_name = self._first_node_type(proto)
            if type_name in self.declared_types:
                proto = self.declared_types[type_name]
            else:
                kind = self.type_named(type_name) if type_name else None
                self._roles[proto] = kind.role if kind else None
        role = self._roles.get(proto)
        self._roles |= dict.fromkeys(chain, role)
        return role

    def _first_node_type(self, proto: ProtoText) -> str:
        """The type name of the node that a PROTO's body starts with, or "" if it starts otherwise."""
        words = self._words(*proto.body, most=4) if proto.body else []  # The longest start is `DEF name Type {`.
        if "{" not in words[1:]:
            return ""
        return words[words.index("{") - 1]

    def _words(self, opener: int, closer: int, most: int = MOST_TOKENS) -> list[str]:
        return [token.text for token in islice(self.cursor.own_tokens(opener + 1, closer), most)]

    def _declarations(self, opener: int, closer: int) -> list[FieldSpec]:
        words = self._words(opener, closer)
        specs = []
        for access, type_name, name in zip(words, words[1:], words[2:], strict=False):
            if access not in ACCESSES:
                continue
            if spec := declared_field(access, type_name, name):
                specs.append(spec)
        return specs

    def named_nodes(self, part: str = "") -> Iterator[NamedNode]:
        """The DEFs before the cursor in its own scope, nearest first, whose names hold `part` in any letter case."""
        cursor = self.cursor
        folded = part.casefold()
        seen = set()
        for start, end in reversed(self._spans_of_scope()):
            for found in reversed(list(DEF.finditer(cursor.code, start, end))):
                name = cursor.text[found.start(1) : found.end(1)]
                if folded in name.casefold() and name not in seen:
                    seen.add(name)
                    yield NamedNode(name, cursor.text[found.start(2) : found.end(2)], found.end() - 1)

    def _spans_of_scope(self) -> list[tuple[int, int]]:
        """The spans of the cursor's scope up to the cursor. They leave out PROTOs, which have names of their own."""
        scope_start = self.proto.start if self.proto else 0
        spans = []
        start = scope_start
        for proto in self._protos:
            if proto.start >= scope_start and proto is not self.proto:
                spans.append((start, proto.start))
                start = proto.end
        spans.append((start, self.cursor.word_start))
        return spans

    def type_of(self, name: str) -> NodeType | None:
        """The type of the node that a DEF name stands for at the cursor."""
        for node in self.named_nodes(name):
            if node.name == name:
                return self.type_named(node.type, node.brace)
        return None
