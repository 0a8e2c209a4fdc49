"""What may be written at the cursor."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from vrmltool.language.scene.builder import ANY_NODES, URLS
from vrmltool.language.scene.placing import ROOTS
from vrmltool.language.scene.symbols import declared_field
from vrmltool.language.schema import Access, Dialect, Element, FieldSpec, FieldType, NodeType, Trait
from vrmltool.language.schema.fields import VRML97_TYPES, X3D_TYPES
from vrmltool.language.schema.x3d import ACCESS_BY_NAME
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.cursor import Cursor
from vrmltool.lsp.descriptions import allowed_values, choices_of, declaration_of, default_of
from vrmltool.lsp.surroundings import ACCESSES, Surroundings
from vrmltool.tools.lint.catalogue import all_codes

MOST_OFFERS = 200  # A longer list is cut and marked incomplete, so the editor asks again as the word grows.
MOST_SCRIPTS = 500  # This many Scripts have their declarations read, to see whether a ROUTE may end there.
NUMBER_START = frozenset("+-.0123456789")
OPEN_IGNORE = re.compile(r"vrml:[ \t]*ignore(?:-file)?[ \t]*\[[^\]]*?([\w-]*)\Z")
OPEN_FLAGS = re.compile(r"(\w+)\s*\([\w\s|]*?(\w*)\Z")
OPEN_ROUTE = re.compile(r"(?:^| )ROUTE (?:([^ .]+) ?\. ?(?:([^ .]+) (?:(TO) (?:([^ .]+) ?\. ?)?)?)?)?([^ .]*)\Z")
SNIPPET_SYNTAX = re.compile(r"[$}\\]")


class Offer(NamedTuple):
    label: str
    kind: Kind
    detail: str = ""
    documentation: str = ""
    template: str = ""  # This text follows the label in an editor that takes snippets.


class Completion(NamedTuple):
    start: int  # An offer replaces the text from this offset to the cursor.
    offers: Iterable[Offer] = ()
    is_filtered: bool = False  # Whether the offers fit only what has been typed, so that the editor must ask again.


def complete(buffer: Buffer, position: types.Position, *, snippets: bool = False) -> types.CompletionList:
    if buffer.text.lstrip().startswith("<"):  # The offers are VRML, which has no place in XML.
        return types.CompletionList(is_incomplete=False, items=[])
    cursor = Cursor(buffer.text, buffer.offset(position))
    completion = _in_comment(cursor) or _Completer(cursor).complete()
    offers = list(islice(completion.offers, MOST_OFFERS + 1))
    replaced = buffer.range(completion.start, cursor.offset)
    snippets = snippets and cursor.next_character() != "{"
    items = [_item(offer, rank, replaced, snippets) for rank, offer in enumerate(offers[:MOST_OFFERS])]
    return types.CompletionList(is_incomplete=completion.is_filtered or len(offers) > MOST_OFFERS, items=items)


def _item(offer: Offer, rank: int, replaced: types.Range, snippets: bool) -> types.CompletionItem:
    is_snippet = snippets and bool(offer.template)
    text = offer.label
    if is_snippet:
        text = SNIPPET_SYNTAX.sub(r"\\\g<0>", offer.label) + offer.template
    return types.CompletionItem(
        offer.label,
        kind=offer.kind,
        detail=offer.detail or None,
        documentation=offer.documentation or None,
        sort_text=f"{rank:03}",
        insert_text_format=types.InsertTextFormat.Snippet if is_snippet else None,
        text_edit=types.TextEdit(replaced, text),
    )


def _in_comment(cursor: Cursor) -> Completion | None:
    """The headers at the top of a file, and the codes in an ignore comment. None if the cursor is in no comment."""
    if cursor.offset == 0 or cursor.comment_start == 0:
        typed = cursor.text[: cursor.offset].upper()[: len("#VRML")]
        dialects = [dialect for dialect in (Dialect.VRML97, Dialect.VRML1) if dialect.header.startswith(typed)]
        return Completion(0, [Offer(dialect.header, Kind.Keyword, dialect.label) for dialect in dialects])
    if cursor.comment_start is None:
        return None
    if ignore := OPEN_IGNORE.search(cursor.text[cursor.comment_start : cursor.offset][-400:]):
        codes = (Offer(code.name, Kind.EnumMember, code.summary) for code in all_codes().values())
        return Completion(cursor.offset - len(ignore[1]), codes)
    return Completion(cursor.offset)


def _keywords(*words: str) -> list[Offer]:
    return [Offer(word, Kind.Keyword) for word in words]


def _icon_of(spec: FieldSpec) -> Kind:
    return Kind.Field if spec.holds_value else Kind.Event


def _ends_in_declaration(words: list[str]) -> bool:
    """Whether the last three words are an access, a type and a name, such as `field SFBool on`."""
    return len(words) >= 3 and words[-3] in ACCESSES


class _Completer:
    """Chooses the offers from the word that is being typed, the words before it, and the node that holds them."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._here = Surroundings(cursor)
        self._start = cursor.word_start
        self._typed = cursor.text[cursor.word_start : cursor.offset]
        self._words = cursor.words_before(cursor.word_start)

    def complete(self) -> Completion:
        words, here = self._words, self._here
        if self._cursor.string_start is not None:
            return self._in_string()
        phrase = " ".join([*words[-8:], self._typed])
        if here.vrml1:
            if flags := OPEN_FLAGS.search(phrase):
                return self._in_flags(*flags.groups())
        elif route := OPEN_ROUTE.search(phrase):
            return self._route(*route.groups())
        if words[-1:] == ["USE"]:
            return Completion(self._start, self._used_names(self._place(words[:-1])), is_filtered=True)
        if self._typed[:1] in NUMBER_START:
            return Completion(self._start)
        return Completion(self._start, self._word())

    def _in_string(self) -> Completion:
        """The strings that every browser knows for the field. They start after the opening quote."""
        spec = self._open_field(self._words)
        if spec is None or spec.type.element is not Element.STRING:
            return Completion(self._start + 1)
        choices = choices_of(self._here.kind, spec)
        return Completion(self._start + 1, [Offer(choice, Kind.EnumMember) for choice in choices])

    def _in_flags(self, field_name: str, typed: str) -> Completion:
        """The names that a bit mask of VRML 1.0 takes, such as after `parts (SIDES |`."""
        kind = self._here.kind
        spec = kind.fields.get(field_name) if kind else None
        offers = self._constants(spec) if spec else []
        return Completion(self._cursor.offset - len(typed), offers)

    def _word(self) -> Iterable[Offer]:
        words, here = self._words, self._here
        last = words[-1] if words else ""
        second_last = words[-2] if len(words) > 1 else ""
        if last in ("DEF", "PROTO", "EXTERNPROTO") or second_last in ("PROTO", "EXTERNPROTO", *ACCESSES):
            return ()  # The author chooses a name here, or opens an interface.
        if last in ACCESSES:
            field_types = X3D_TYPES if here.dialect is Dialect.X3D else VRML97_TYPES
            return (Offer(name, Kind.TypeParameter) for name in field_types)
        if last == "IS":
            return self._interface_names(self._field_named(words[:-1]))
        if second_last == "DEF":
            return self._node_types(self._place(words[:-2]))
        if spec := self._open_field(words):
            return self._values(spec)
        if here.is_in_interface:
            return _keywords(*(ACCESS_BY_NAME if here.dialect is Dialect.X3D else Access))
        if here.brace is None:
            return [*self._nodes(self._place([])), *self._statements()]
        if here.bracket is not None or self._lacks_numbers():
            return ()
        return self._body()

    # Which field the cursor is in.

    def _field_named(self, words: list[str]) -> FieldSpec | None:
        """The field or event that the last words declare or name."""
        kind = self._here.kind
        if _ends_in_declaration(words):
            return declared_field(*words[-3:])
        if kind is None or not words:
            return None
        if len(words) > 1 and words[-2] in ("USE", "IS"):
            return None  # The last word is a name, even if a field is spelt the same.
        return kind.fields.get(words[-1]) or kind.event_in(words[-1]) or kind.event_out(words[-1])

    def _open_field(self, words: list[str]) -> FieldSpec | None:
        """The field whose value comes after these words, or whose list holds the cursor."""
        here = self._here
        if here.list_bracket is not None:
            return self._field_named(self._cursor.words_before(here.list_bracket)) or URLS
        spec = self._field_named(words)
        if spec and _ends_in_declaration(words):
            is_external = here.is_in_interface and here.proto and here.proto.is_external
            return spec if spec.holds_value and not is_external else None
        return spec

    def _place(self, words: list[str]) -> FieldSpec | None:
        """The field that a node would stand in after these words."""
        here = self._here
        if here.vrml1:
            return here.kind.fields.get("children") if here.kind else ROOTS
        if here.brace is None and not here.is_in_interface:
            return ANY_NODES if here.proto else ROOTS
        if spec := self._open_field(words):
            return spec
        return None if here.kind else ANY_NODES

    def _lacks_numbers(self) -> bool:
        """Whether the cursor is in the middle of a vector, such as after `translation 1 2`."""
        numbers = takewhile(lambda word: word[0] in NUMBER_START, reversed(self._words))
        count = len(list(numbers))
        if count == 0:
            return False
        spec = self._field_named(self._words[:-count])
        return spec is not None and count < spec.type.width

    # What is offered.

    def _body(self) -> Iterator[Offer]:
        """What may come next in a node's body: the fields that it has yet to set, and the keywords."""
        here, kind = self._here, self._here.kind
        if kind is None:
            return
        written = here.written_fields()
        is_built_in = kind.name not in here.declared_types
        standard = here.dialect.node_types.get(kind.name, kind).fields
        for name, spec in kind.fields.items():
            if name in written:
                continue
            if not (spec.holds_value or here.proto):
                continue  # An event is written in a body only with IS.
            if here.vrml1 and spec.holds_nodes:
                continue  # VRML 1.0 writes children with no field name.
            default = default_of(spec) if is_built_in and name in standard else None
            detail = declaration_of(spec, default, here.dialect)
            yield Offer(name, _icon_of(spec), detail, " ".join(allowed_values(kind, spec)))
        if Trait.SCRIPT in kind.traits:
            accesses = (Access.FIELD, Access.EVENT_IN, Access.EVENT_OUT)
            yield from _keywords(*(ACCESS_BY_NAME if here.dialect is Dialect.X3D else accesses))
        if here.vrml1:
            yield from self._nodes(kind.fields.get("children"))
        elif _ends_in_declaration(self._words) and here.proto:
            yield from _keywords("IS")
        yield from self._statements()

    def _statements(self) -> list[Offer]:
        if self._here.vrml1:
            return []
        return [
            Offer("ROUTE", Kind.Keyword),
            Offer("PROTO", Kind.Keyword, template=" ${1:Name} [\n\t$2\n] {\n\t$0\n}"),
            Offer("EXTERNPROTO", Kind.Keyword, template=' ${1:Name} [\n\t$2\n] "$0"'),
        ]

    def _values(self, spec: FieldSpec) -> Iterator[Offer]:
        here = self._here
        is_in_list = here.list_bracket is not None
        if spec.holds_nodes:
            yield from self._nodes(spec)
            if not spec.type.many:
                yield from _keywords("NULL")
        elif spec.holds_value:
            constants = self._constants(spec)
            is_numeric = spec.type.element in (Element.INT, Element.FLOAT)
            is_standard = here.kind and here.dialect.node_types.get(here.kind.name) is here.kind
            if constants:
                yield from constants
            elif is_numeric and is_standard and not is_in_list:
                yield Offer(default_of(spec), Kind.Value, "the default")
        if here.proto and not here.is_in_interface and not is_in_list:
            yield from _keywords("IS")

    def _constants(self, spec: FieldSpec) -> list[Offer]:
        if spec.type.element is Element.BOOL:
            return [Offer(choice, Kind.Constant) for choice in ("TRUE", "FALSE")]
        form = '"{}"' if spec.type.element is Element.STRING else "{}"
        return [Offer(form.format(choice), Kind.EnumMember) for choice in choices_of(self._here.kind, spec)]

    def _nodes(self, place: FieldSpec | None) -> list[Offer]:
        return [*_keywords("DEF", "USE"), *self._node_types(place)] if place else []

    def _node_types(self, place: FieldSpec | None) -> Iterator[Offer]:
        here = self._here
        if not (place and place.holds_nodes):
            return
        declared = list(here.declared_types.values())
        if len(declared) > MOST_OFFERS // 2:
            declared = [proto for proto in declared if self._typed.casefold() in proto.name.casefold()]
        for name, kind in sorted(here.dialect.node_types.items()):
            if kind.fits(place.accepts) and name not in here.declared_types:
                template = " {\n\t$0\n}" if kind.node_fields else " { $0 }"
                yield Offer(name, Kind.Class, template=template)
        for proto in reversed(declared):
            if place.accepts is None or here.role_of(proto) in (place.accepts, None):
                keyword = "EXTERNPROTO" if proto.is_external else "PROTO"
                yield Offer(proto.name, Kind.Struct, keyword, template=" { $0 }")

    def _used_names(self, place: FieldSpec | None) -> Iterator[Offer]:
        """The names that may follow USE. A node cannot be used inside itself, except by a Script."""
        here = self._here
        is_script = here.kind is not None and Trait.SCRIPT in here.kind.traits
        unfinished = set() if is_script else set(here.open_braces)
        fits: dict[str, bool] = {}
        if not (place and place.holds_nodes):
            return
        for node in here.named_nodes(self._typed):
            if node.type not in fits:
                kind = here.type_named(node.type)
                fits[node.type] = kind is None or kind.fits(place.accepts)
            if fits[node.type] and node.brace not in unfinished:
                yield Offer(node.name, Kind.Variable, node.type)

    def _interface_names(self, inner: FieldSpec | None) -> Iterator[Offer]:
        """What IS may join to a field (table 4.4)."""
        proto = self._here.proto
        if proto is None:
            return
        for outer in self._here.interface_of(proto).fields.values():
            if inner is None or (inner.type is outer.type and inner.access in (Access.EXPOSED, outer.access)):
                yield Offer(outer.name, _icon_of(outer), declaration_of(outer, None))

    def _route(
        self, source: str | None, sent: str | None, to: str | None, target: str | None, typed: str
    ) -> Completion:
        """The arguments are the parts of `ROUTE source.sent TO target.` that are there, and the word being typed."""
        here = self._here
        start = self._cursor.offset - len(typed)
        if source is None:
            return Completion(start, self._route_ends(typed, None, sending=True), is_filtered=True)
        sender = here.type_of(source)
        if sent is None:
            return Completion(start, _events(sender, None, sending=True))
        if to is None:
            return Completion(start, _keywords("TO"))
        event = sender.event_out(sent) if sender else None
        wanted = event.type if event else None
        if target is None:
            return Completion(start, self._route_ends(typed, wanted, sending=False), is_filtered=True)
        return Completion(start, _events(here.type_of(target), wanted, sending=False))

    def _route_ends(self, typed: str, wanted: FieldType | None, *, sending: bool) -> Iterator[Offer]:
        """The named nodes that have an event of the right direction and type."""
        fits: dict[str, bool] = {}
        scripts = 0
        for node in self._here.named_nodes(typed):
            is_script = node.type == "Script"
            if is_script:
                scripts += 1
            # Every Script has events of its own, so the answer for one Script does not hold for the next.
            if is_script and scripts > MOST_SCRIPTS:
                fits[node.type] = True
            elif is_script or node.type not in fits:
                kind = self._here.type_named(node.type, node.brace)
                fits[node.type] = kind is None or bool(_events(kind, wanted, sending=sending))
            if fits[node.type]:
                yield Offer(node.name, Kind.Variable, node.type)


def _events(kind: NodeType | None, wanted: FieldType | None, *, sending: bool) -> list[Offer]:
    """A type's eventOuts or eventIns. The events of an exposedField are offered under their full names."""
    if kind is None:
        return []
    full_name = "{}_changed" if sending else "set_{}"
    offers = []
    for name, spec in kind.fields.items():
        has_direction = spec.sends if sending else spec.receives
        if has_direction and wanted in (None, spec.type):
            label = full_name.format(name) if spec.access is Access.EXPOSED else name
            offers.append(Offer(label, Kind.Event, spec.type.name))
    return offers
