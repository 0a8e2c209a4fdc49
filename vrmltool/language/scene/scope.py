"""The names in force while a file or a PROTO is read, and the USEs and ROUTEs that refer to them."""

from collections import ChainMap
from collections.abc import Callable

from vrmltool.common.diagnostics import Edit, Place, Sink, closest, quoted
from vrmltool.common.diagnostics.catalogue.scene import BAD_ROUTE, ROUTE_TYPES, UNDEFINED_NAME
from vrmltool.common.source import Source
from vrmltool.language.scene.interfaces import event_without_affix
from vrmltool.language.scene.names import is_standard_field
from vrmltool.language.scene.node import Node, Prototype, Route, Scene, is_unknown, new_node
from vrmltool.language.schema import FieldSpec, NodeType
from vrmltool.language.schema.extensions import extension_fields
from vrmltool.language.syntax import tree


class NameScope:
    """The DEF names, node types and ROUTEs of one file or PROTO body. `finish` gives its Scene.

    An undefined name is reported only at the end, when it is known whether its DEF comes later.
    """

    def __init__(
        self, source: Source, sink: Sink, types: ChainMap[str, NodeType], outer: "NameScope | None" = None
    ) -> None:
        self.scene = Scene()
        self.types = types
        self.outer = outer
        self.prototype: Prototype | None = None  # The PROTO whose body this is, if any.
        self._source = source
        self._sink = sink
        self._routes: dict[Route, None] = {}
        self._deferred: list[Callable[[], None]] = []

    def use(self, use: tree.Use) -> Node | None:
        node = self.scene.names.get(use.name)
        if node is None:
            place = self._source.place(use.end - len(use.name), use.end)
            self._deferred.append(lambda: self._undefined(use.name, place, lost=True))
        return node

    def route(self, route: tree.Route) -> None:
        names = self.scene.names
        if route.from_node.text in names and route.to_node.text in names:
            self._connect(route)
        else:
            unknown = route.to_node if route.from_node.text in names else route.from_node
            self._deferred.append(lambda: self._route_ahead_of_def(route, unknown))

    def import_node(self, statement: tree.Import) -> None:
        """Give X3D's imported node its name here. It lies in another file, so its type is unknown."""
        self.scene.names[statement.name] = new_node(NodeType("IMPORT", None), {}, self._source, name=statement.name)
        self._deferred.append(lambda: self._check_defined(statement.inline))

    def export_node(self, statement: tree.Export) -> None:
        self._deferred.append(lambda: self._check_defined(statement.local))

    def _check_defined(self, name: tree.Word) -> None:
        if name.text not in self.scene.names:
            self._undefined(name.text, self._place(name), lost=True)

    def finish(self) -> Scene:
        for job in self._deferred:
            job()
        self.scene.routes = list(self._routes)
        return self.scene

    def _place(self, word: tree.Word) -> Place[Source]:
        return self._source.place(word.start, word.end)

    def _route_ahead_of_def(self, route: tree.Route, unknown: tree.Word) -> None:
        absent = [end for end in (route.from_node, route.to_node) if end.text not in self.scene.names]
        blamed = absent[0] if absent else unknown
        self._undefined(blamed.text, self._place(blamed), lost=bool(absent))
        if not absent:
            self._connect(route)

    def _undefined(self, name: str, place: Place[Source], *, lost: bool) -> None:
        message = f"no node is named {quoted(name)}"
        hint = None
        match = None
        definition = None
        if name in self.scene.names:
            message = f"{quoted(name)} is used before its DEF"
            definition = self.scene.names[name]
        elif self.outer and name in self.outer.scene.names:
            hint = "a PROTO cannot see names outside it"
            definition = self.outer.scene.names[name]
        elif not self._sink.is_full(UNDEFINED_NAME, self._source):
            definition = self._defined_in_prototype(name)
            if definition:
                hint = "the names in a PROTO are its own"
            else:
                match = closest(name, self.scene.names)
        related = (definition.place(), "defined here") if definition else None
        self._sink.report(UNDEFINED_NAME, place, message, hint=hint, related=related, lost=lost, suggestion=match)

    def _defined_in_prototype(self, name: str) -> Node | None:
        """The node of this name in the body of one of the scope's PROTOs, if there is such a node."""
        for prototype in self.scene.prototypes:
            if prototype.body and name in prototype.body.names:
                return prototype.body.names[name]
        return None

    def _connect(self, route: tree.Route) -> None:
        source = self.scene.names[route.from_node.text]
        target = self.scene.names[route.to_node.text]
        if is_unknown(source.kind) or is_unknown(target.kind):
            return
        sent = source.kind.event_out(route.from_event.text) or self._no_event(source, route.from_event, sending=True)
        if not sent:
            return
        received = target.kind.event_in(route.to_event.text) or self._no_event(target, route.to_event, sending=False)
        if not received:
            return
        place = self._source.place(route.start, route.end)
        if sent.type is received.type:
            self._routes.setdefault(Route(source, sent.name, target, received.name, place))
        else:
            message = (
                f"{quoted(sent.name)} sends {sent.type.name}, but {quoted(received.name)} takes {received.type.name}"
            )
            self._sink.report(ROUTE_TYPES, place, message, lost=True)

    def _no_event(self, node: Node, event: tree.Word, *, sending: bool) -> FieldSpec | None:
        """Report an event that the node lacks.

        Returns the event that was meant, if only `set_`, `_changed` or the letter case of a standard name is wrong.
        """
        kind = node.kind
        word = event.text
        find, find_other = (kind.event_out, kind.event_in) if sending else (kind.event_in, kind.event_out)
        wanted = "eventOut" if sending else "eventIn"
        message = f"{quoted(kind.name)} has no {wanted} {quoted(word)}"
        bare = event_without_affix(kind, word)
        hint = None
        meant = None
        match = None
        if owner := extension_fields().get((kind.name, word.removeprefix("set_").removesuffix("_changed"))):
            hint = f"it has that event only in {owner}"
        elif find_other(word):
            message = f"{quoted(word)} cannot {'send' if sending else 'receive'} events"
            hint = "a ROUTE leads from an eventOut to an eventIn"
        elif bare and find(bare.name) is bare:
            meant = bare
            match = bare.name
            hint = f"it is called {quoted(bare.name)}"
        elif kind.fields.keys() & {word, word.removeprefix("set_"), word.removesuffix("_changed")}:
            hint = f"a plain field {'sends' if sending else 'receives'} no events"
        elif not self._sink.is_full(BAD_ROUTE, self._source):
            spellings = []
            for name in kind.fields:
                spellings.append(name)
                spellings.append(f"{name}_changed" if sending else f"set_{name}")
            match = closest(word, filter(find, spellings))
            if match and match.casefold() == word.casefold():
                spec = find(match)
                if spec and is_standard_field(kind, spec.name):
                    meant = spec
        fix = [Edit(event.start, event.end, match)] if meant and match else []
        related = (node.place(), "the node")
        place = self._place(event)
        self._sink.report(
            BAD_ROUTE, place, message, hint=hint, related=related, fix=fix, lost=not meant, suggestion=match
        )
        return meant
