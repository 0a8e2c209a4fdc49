"""The names in force while a file or a PROTO is read, and the USEs and ROUTEs that refer to them."""

from collections import ChainMap
from collections.abc import Callable

from vrmltool.common.diagnostics import Edit, Place, Sink, closest, did_you_mean, quoted
from vrmltool.common.diagnostics.catalogue.scene import BAD_ROUTE, ROUTE_TYPES, UNDEFINED_NAME
from vrmltool.common.source import Source
from vrmltool.language.scene.interfaces import event_without_affix
from vrmltool.language.scene.names import is_standard_field
from vrmltool.language.scene.node import Node, Prototype, Route, Scene, is_unknown
from vrmltool.language.schema import FieldSpec, NodeType
from vrmltool.language.schema.extensions import EXTENSION_FIELDS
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
        message, hint, related = f"no node is named {quoted(name)}", None, None
        if later := self.scene.names.get(name):
            message, related = f"{quoted(name)} is used before its DEF", (later.place(), "defined here")
        elif self.outer and (outside := self.outer.scene.names.get(name)):
            hint, related = "a PROTO cannot see names outside it", (outside.place(), "defined here")
        elif not self._sink.is_full(UNDEFINED_NAME, self._source):
            bodies = (each.body for each in self.scene.prototypes if each.body)
            if inside := next((body.names[name] for body in bodies if name in body.names), None):
                hint, related = "the names in a PROTO are its own", (inside.place(), "defined here")
            else:
                hint = did_you_mean(name, self.scene.names)
        self._sink.report(UNDEFINED_NAME, place, message, hint=hint, related=related, lost=lost)

    def _connect(self, route: tree.Route) -> None:
        source, target = self.scene.names[route.from_node.text], self.scene.names[route.to_node.text]
        if is_unknown(source.kind) or is_unknown(target.kind):
            return
        sent = source.kind.event_out(route.from_event.text) or self._no_event(source, route.from_event, sending=True)
        received = sent and (
            target.kind.event_in(route.to_event.text) or self._no_event(target, route.to_event, sending=False)
        )
        if not (sent and received):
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
        kind, word = node.kind, event.text
        find, find_other = (kind.event_out, kind.event_in) if sending else (kind.event_in, kind.event_out)
        wanted = "eventOut" if sending else "eventIn"
        message = f"{quoted(kind.name)} has no {wanted} {quoted(word)}"
        hint, meant, match = None, None, None
        if owner := EXTENSION_FIELDS.get((kind.name, word.removeprefix("set_").removesuffix("_changed"))):
            hint = f"it has that event only in {owner}"
        elif find_other(word):
            message = f"{quoted(word)} cannot {'send' if sending else 'receive'} events"
            hint = "a ROUTE leads from an eventOut to an eventIn"
        elif (bare := event_without_affix(kind, word)) and find(bare.name) is bare:
            meant, match, hint = bare, bare.name, f"it is called {quoted(bare.name)}"
        elif kind.fields.keys() & {word, word.removeprefix("set_"), word.removesuffix("_changed")}:
            hint = f"a plain field {'sends' if sending else 'receives'} no events"
        elif not self._sink.is_full(BAD_ROUTE, self._source):
            spellings = [
                each for name in kind.fields for each in (name, f"{name}_changed" if sending else f"set_{name}")
            ]
            match = closest(word, filter(find, spellings))
            hint = match and f"did you mean {quoted(match)}?"
            meant = find(match) if match and match.casefold() == word.casefold() else None
            meant = meant if meant and is_standard_field(kind, meant.name) else None
        fix = [Edit(event.start, event.end, match)] if meant and match else []
        related = (node.place(), "the node")
        self._sink.report(BAD_ROUTE, self._place(event), message, hint=hint, related=related, fix=fix, lost=not meant)
        return meant
