"""What may be written at the cursor."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from vrmltool.language.scene.builder import ANY_NODES, URLS
from vrmltool.language.scene.placing import ROOTS
from vrmltool.language.scene.symbols import declared_field
from vrmltool.language.schema import Access, Dialect, Element, FieldSpec, FieldType, NodeType, Trait
from vrmltool.language.schema.fields import VRML97_TYPES
from vrmltool.lsp.buffers import Buffer
from vrmltool.lsp.cursor import Cursor
from vrmltool.lsp.descriptions import choices_of, declaration_of, default_of, facts_about
from vrmltool.lsp.surroundings import ACCESSES, Surroundings
from vrmltool.tools.lint.catalogue import all_codes

MOST_OFFERS = 200  # A longer list is cut and marked incomplete, so the editor asks again as the word grows.
MOST_SCRIPTS = 500  # whose declarations are read to see whether a ROUTE may end there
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
    template: str = ""  # what follows the label in an editor that takes snippets


class Completion(NamedTuple):
    start: int  # of the text that an offer replaces, which ends at the cursor
    offers: Iterable[Offer] = ()
    is_filtered: bool = False  # It leaves out names for what has been typed, so it does not hold for another word.


def complete(buffer: Buffer, position: types.Position, *, snippets: bool = False) -> types.CompletionList:
    cursor = Cursor(buffer.text, buffer.offset(position))
    completion = _in_comment(cursor) or _Completer(cursor).complete()
    offers = list(islice(completion.offers, MOST_OFFERS + 1))
    replaced = buffer.range(completion.start, cursor.offset)
    snippets = snippets and cursor.next_character() != "{"
    items = [_item(offer, rank, replaced, snippets) for rank, offer in enumerate(offers[:MOST_OFFERS])]
    return types.CompletionList(is_incomplete=completion.is_filtered or len(offers) > MOST_OFFERS, items=items)


def _item(offer: Offer, rank: int, replaced: types.Range, snippets: bool) -> types.CompletionItem:
    is_snippet = snippets and bool(offer.template)
    text = SNIPPET_SYNTAX.sub(r"\\\g<0>", offer.label) + offer.template if is_snippet else offer.label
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
    if cursor.offset == 0 or cursor.comment_start == 0:
        headers = (Offer(each.header, Kind.Keyword, each.label) for each in (Dialect.VRML97, Dialect.VRML1))
        return Completion(
            0, (each for each in headers if each.label.startswith(cursor.text[: cursor.offset].upper()[:5]))
        )
    if cursor.comment_start is None:
        return None
    if ignore := OPEN_IGNORE.search(cursor.text[cursor.comment_start : cursor.offset][-400:]):
        codes = (Offer(code.name, Kind.EnumMember, code.summary) for code in all_codes().values())
        return Completion(cursor.offset - len(ignore[1]), codes)
    return Completion(cursor.offset)


def _keywords(*words: str) -> list[Offer]:
    return [Offer(word, Kind.Keyword) for word in words]


class _Completer:
    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._here = Surroundings(cursor)
        self._start = cursor.word_start
        self._typed = cursor.text[cursor.word_start : cursor.offset]
        self._words = cursor.words_before(cursor.word_start)

    def complete(self) -> Completion:
        words, here = self._words, self._here
        if self._cursor.string_start is not None:
            spec = self._open_field(words)
            choices = choices_of(here.kind, spec) if spec and spec.type.element is Element.STRING else ()
            return Completion(self._start + 1, (Offer(each, Kind.EnumMember) for each in choices))
        if not here.vrml1 and (route := OPEN_ROUTE.search(" ".join([*words[-8:], self._typed]))):
            return self._route(*route.groups())
        if here.vrml1 and (flags := OPEN_FLAGS.search(" ".join([*words[-8:], self._typed]))):
            spec = here.kind.fields.get(flags[1]) if here.kind else None
            return Completion(self._cursor.offset - len(flags[2]), self._constants(spec) if spec else ())
        if words[-1:] == ["USE"]:
            return Completion(self._start, self._used_names(self._place(words[:-1])), is_filtered=True)
        return Completion(self._start, () if self._typed[:1] in NUMBER_START else self._word())

    def _word(self) -> Iterable[Offer]:
        words, here = self._words, self._here
        last, second_last = ["", "", *words][:-3:-1]
        if last in ("DEF", "PROTO", "EXTERNPROTO") or second_last in ("PROTO", "EXTERNPROTO", *ACCESSES):
            return ()  # The author chooses a name here, or opens an interface.
        if last in ACCESSES:
            return (Offer(name, Kind.TypeParameter) for name in VRML97_TYPES)
        if last == "IS":
            return self._interface_names(self._field_named(words[:-1]))
        if second_last == "DEF":
            return self._node_types(self._place(words[:-2]))
        if spec := self._open_field(words):
            return self._values(spec)
        if here.is_in_interface:
            return _keywords(*Access)
        if here.brace is None:
            return [*self._nodes(self._place([])), *self._statements()]
        return () if here.bracket is not None or self._lacks_numbers() else self._body()

    # Which field the cursor is in.

    def _field_named(self, words: list[str]) -> FieldSpec | None:
        """The field or event that the last words declare or name."""
        kind = self._here.kind
        if len(words) >= 3 and words[-3] in ACCESSES:
            return declared_field(*words[-3:])
        if not (kind and words) or (len(words) > 1 and words[-2] in ("USE", "IS")):
            return None
        return kind.fields.get(words[-1]) or kind.event_in(words[-1]) or kind.event_out(words[-1])

    def _open_field(self, words: list[str]) -> FieldSpec | None:
        """The field whose value comes after these words, or whose list holds the cursor."""
        here = self._here
        if here.bracket is not None and not (here.proto and here.proto.interface[0] == here.bracket):
            return self._field_named(self._cursor.words_before(here.bracket)) or URLS
        spec = self._field_named(words)
        if spec and words[-3:-2] and words[-3] in ACCESSES:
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
        return self._open_field(words) or (None if here.kind else ANY_NODES)

    def _lacks_numbers(self) -> bool:
        """Whether the cursor is in the middle of a vector, such as after `translation 1 2`."""
        words = self._words
        count = next((index for index, word in enumerate(reversed(words)) if word[0] not in NUMBER_START), 0)
        spec = self._field_named(words[:-count]) if count else None
        return spec is not None and count < spec.type.width

    # What is offered.

    def _body(self) -> Iterator[Offer]:
        here, kind = self._here, self._here.kind
        if kind is None:
            return
        given, is_built_in = here.given_fields(), kind.name not in here.declared_types
        standard = here.dialect.node_types.get(kind.name, kind).fields
        for name, spec in kind.fields.items():
            is_bare = here.vrml1 and spec.holds_nodes
            if name not in given and (spec.holds_value or here.proto) and not is_bare:
                detail = declaration_of(
                    spec, default_of(spec) if is_built_in and name in standard else None, here.vrml1
                )
                icon = Kind.Field if spec.holds_value else Kind.Event
                yield Offer(name, icon, detail, " ".join(facts_about(kind, spec)))
        if Trait.SCRIPT in kind.traits:
            yield from _keywords(Access.FIELD, Access.EVENT_IN, Access.EVENT_OUT)
        if here.vrml1:
            yield from self._nodes(kind.fields.get("children"))
        elif self._words[-3:-2] and self._words[-3] in ACCESSES and here.proto:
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
        is_in_list = here.bracket is not None and not (here.proto and here.proto.interface[0] == here.bracket)
        if spec.holds_nodes:
            yield from self._nodes(spec)
            yield from _keywords(*["NULL"] * (not spec.type.many))
        elif spec.holds_value and (constants := self._constants(spec)):
            yield from constants
        elif spec.holds_value and not is_in_list and spec.type.element in (Element.INT, Element.FLOAT):
            is_standard = here.kind and here.dialect.node_types.get(here.kind.name) is here.kind
            yield from [Offer(default_of(spec), Kind.Value, "the default")] if is_standard else []
        if here.proto and not here.is_in_interface and not is_in_list:
            yield from _keywords("IS")

    def _constants(self, spec: FieldSpec) -> list[Offer]:
        if spec.type.element is Element.BOOL:
            return [Offer(each, Kind.Constant) for each in ("TRUE", "FALSE")]
        form = '"{}"' if spec.type.element is Element.STRING else "{}"
        return [Offer(form.format(each), Kind.EnumMember) for each in choices_of(self._here.kind, spec)]

    def _nodes(self, place: FieldSpec | None) -> list[Offer]:
        return [*_keywords("DEF", "USE"), *self._node_types(place)] if place else []

    def _node_types(self, place: FieldSpec | None) -> Iterator[Offer]:
        here = self._here
        if not (place and place.holds_nodes):
            return
        declared = list(here.declared_types.values())
        if len(declared) > MOST_OFFERS // 2:
            declared = [each for each in declared if self._typed.casefold() in each.name.casefold()]
        for name, kind in sorted(here.dialect.node_types.items()):
            if kind.fits(place.accepts) and name not in here.declared_types:
                yield Offer(name, Kind.Class, template=" {\n\t$0\n}" if kind.node_fields else " { $0 }")
        for proto in reversed(declared):
            if place.accepts is None or here.role_of(proto) in (place.accepts, None):
                yield Offer(
                    proto.name, Kind.Struct, "EXTERNPROTO" if proto.is_external else "PROTO", template=" { $0 }"
                )

    def _used_names(self, place: FieldSpec | None) -> Iterator[Offer]:
        """A node cannot be used inside itself, except by a Script."""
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
        for outer in self._here.interface_of(proto).fields.values() if proto else ():
            if inner is None or (inner.type is outer.type and inner.access in (Access.EXPOSED, outer.access)):
                yield Offer(outer.name, Kind.Field if outer.holds_value else Kind.Event, declaration_of(outer, None))

    def _route(
        self, source: str | None, sent: str | None, to: str | None, target: str | None, typed: str
    ) -> Completion:
        """The arguments are the parts of `ROUTE source.sent TO target.` that are there, and the word being typed."""
        here, start = self._here, self._cursor.offset - len(typed)
        if source is None:
            return Completion(start, self._route_ends(typed, None, sending=True), is_filtered=True)
        sender = here.type_of(source)
        if sent is None:
            return Completion(start, _events(sender, None, sending=True))
        if to is None:
            return Completion(start, _keywords("TO"))
        wanted = event.type if sender and (event := sender.event_out(sent)) else None
        if target is None:
            return Completion(start, self._route_ends(typed, wanted, sending=False), is_filtered=True)
        return Completion(start, _events(here.type_of(target), wanted, sending=False))

    def _route_ends(self, typed: str, wanted: FieldType | None, *, sending: bool) -> Iterator[Offer]:
        """The named nodes that have an event of the right direction and type."""
        fits: dict[str, bool] = {}
        scripts = 0
        for node in self._here.named_nodes(typed):
            scripts += (is_script := node.type == "Script")
            if node.type not in fits or is_script:
                kind = (
                    self._here.type_named(node.type, node.brace) if scripts <= MOST_SCRIPTS or not is_script else None
                )
                fits[node.type] = kind is None or bool(_events(kind, wanted, sending=sending))
            if fits[node.type]:
                yield Offer(node.name, Kind.Variable, node.type)


def _events(kind: NodeType | None, wanted: FieldType | None, *, sending: bool) -> list[Offer]:
    """A type's eventOuts or eventIns, with those of its exposedFields under their full names."""
    form = "{}_changed" if sending else "set_{}"
    return [
        Offer(form.format(name) if spec.access is Access.EXPOSED else name, Kind.Event, spec.type.name)
        for name, spec in (kind.fields.items() if kind else ())
        if (spec.sends if sending else spec.receives) and wanted in (None, spec.type)
    ]
