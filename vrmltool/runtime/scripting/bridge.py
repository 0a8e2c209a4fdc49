"""Answers the requests of a Script's process, and applies the values that the Script assigns."""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from vrmltool.common.diagnostics import Sink, WorldError, quoted
from vrmltool.common.diagnostics.catalogue.reading import LIMIT
from vrmltool.common.diagnostics.catalogue.running import SCRIPT_VALUE
from vrmltool.common.source import Source
from vrmltool.language.scene import Node
from vrmltool.language.scene.interfaces import event_without_affix
from vrmltool.language.scene.node import is_unknown
from vrmltool.language.schema import VRML97, Access, Dialect, FieldSpec
from vrmltool.language.schema.fields import MFNode, MFString, SFNode, SFVec3f
from vrmltool.language.syntax.parser import parse
from vrmltool.runtime.scripting.codec import BadValue, Codec, text_of
from vrmltool.runtime.scripting.node_text import node_text
from vrmltool.runtime.simulation.scripts.browser import Browser

BUILT_IN_FIELDS = VRML97["Script"].fields


def declared_fields(script: Node) -> list[FieldSpec]:
    return [spec for spec in script.kind.fields.values() if spec.name not in BUILT_IN_FIELDS]


def _snapshot(value: Any) -> Any:
    """Copy a value, because lists and arrays can be changed in place."""
    return value if isinstance(value, Node) else copy(value)


def _described(spec: FieldSpec | None) -> list[str] | None:
    return [spec.name, spec.access, spec.type.name] if spec else None


class Bridge:
    """Serves one Script. The service NAME is the method `_serve_NAME`, and its ValueError is thrown in the script."""

    def __init__(self, script: Node, browser: Browser, codec: Codec) -> None:
        self.on_warning: Callable[[str, str, str], None] | None = None
        self._script = script
        self._browser = browser
        self._codec = codec
        plain = [spec for spec in declared_fields(script) if spec.access is Access.FIELD]
        self._held = {spec: _snapshot(script[spec.name]) for spec in plain}  # The values as its process has them.

    def interface(self) -> dict[str, Any]:
        """Return the Script's number as a "node", and its "fields" and eventOuts as [name, access, type, value]."""
        script = self._script
        fields = []
        for spec in declared_fields(script):
            if spec.access is not Access.EVENT_IN:
                value = self._codec.encode(script[spec.name], spec.type)
                fields.append([spec.name, spec.access, spec.type.name, value])
        return {"fields": fields, "node": self._codec.number(script)}

    def changed_outside(self) -> list[Any]:
        """Return the fields that a program has changed since the process got them, each as [name, type, value]."""
        changes = []
        for spec, held in self._held.items():
            value = self._script[spec.name]
            encoded = self._codec.encode(value, spec.type)
            if encoded != self._codec.encode(held, spec.type):
                self._held[spec] = _snapshot(value)
                changes.append([spec.name, spec.type.name, encoded])
        return changes

    def answer(self, service: str, *arguments: Any) -> list[Any]:
        """Run a service, and return [failure, answer]."""
        try:
            return [None, vars(Bridge)[f"_serve_{service}"](self, *arguments)]
        except ValueError as error:
            return [str(error), None]

    def apply(self, number: int | None, name: str, encoded: Any) -> None:
        """Apply one assignment. `number` is the node's, or None for a field or an eventOut of the Script itself."""
        node = self._script if number is None else self._codec.node(number)
        spec = node.kind.fields[name]
        is_event = spec.sends if number is None else spec.receives
        try:
            value = self._codec.decode(encoded, spec.type)
        except BadValue as bad:
            if is_event:
                place = self._script.place(name if number is None else None)
                message = f"the value that the Script gave to {quoted(name)} {bad}"
                self._browser.world.sink.report(SCRIPT_VALUE, place, message)
            value = bad.salvage
            if value is None:
                return
        if not is_event:
            node.store(name, value)
            if spec in self._held:
                self._held[spec] = _snapshot(value)
        elif number is None:
            self._browser.emit(node, name, value)
        else:
            self._browser.post(node, name, value)

    def _serve_find(self, number: int, word: str, side: str) -> list[str] | None:
        """Describe the field that `word` names as an event going "in" or "out", or as a "plain" field to assign.

        Plain fields can always be read. Those that can be assigned are of built-in types, and hold no nodes.
        """
        kind = self._codec.node(number).kind
        if side == "plain":
            field = kind.fields.get(word) if kind is VRML97.get(kind.name) else None
            return _described(field if field and field.holds_value and not field.holds_nodes else None)
        spec = kind.event_in(word) if side == "in" else kind.event_out(word)
        if spec is None and side == "out" and word in kind.fields and kind.fields[word].holds_value:
            spec = kind.fields[word]
        if spec is None:
            bare = event_without_affix(kind, word)
            if bare and bare.receives == (side == "in"):
                spec = bare
        return _described(spec)

    def _serve_read(self, number: int, name: str) -> Any:
        node = self._codec.node(number)
        return self._codec.encode(self._browser.read(node, name), node.kind.fields[name].type)

    def _serve_known(self, number: int) -> bool:
        """Return False for a type that loading has reported as unknown, whose events nobody can tell."""
        return not is_unknown(self._codec.node(number).kind)

    def _serve_spell(self, number: int) -> str:
        """Return a node as VRML text."""
        return node_text(self._codec.node(number), self._browser.world.limits)

    def _serve_about(self, what: str) -> Any:
        browser = self._browser
        if what in ("speed", "frameRate"):
            return browser.speed if what == "speed" else browser.frame_rate
        return browser.read(browser.node, "worldUrl" if what == "url" else what)

    def _strings(self, encoded: Any) -> Any:
        return self._codec.decode(encoded, MFString)

    def _serve_create(self, text: str) -> Any:
        return self._codec.encode(self._browser.create_from_string(self._script, text_of(text)), MFNode)

    def _serve_check_syntax(self, text: str) -> None:
        """Raise ValueError if the text is not VRML. In Java that is an exception which the script may catch (B.7)."""
        sink = Sink()
        if not parse(Source("", text_of(text)), sink, self._browser.world.limits, Dialect.VRML97).intact:
            raise ValueError(next((diagnostic.message for diagnostic in sink.diagnostics), "this is not VRML"))

    def _serve_fetch(self, urls: Any, number: int, event: str) -> None:
        self._browser.create_from_url(self._script, self._strings(urls), self._codec.node(number), text_of(event))

    def _serve_add_route(self, source: int, event_out: str, target: int, event_in: str) -> None:
        self._browser.add_route(self._codec.node(source), event_out, self._codec.node(target), event_in)

    def _serve_delete_route(self, source: int, event_out: str, target: int, event_in: str) -> None:
        self._browser.delete_route(self._codec.node(source), event_out, self._codec.node(target), event_in)

    def _serve_replace_world(self, nodes: Any) -> None:
        self._browser.replace_world(self._script, self._codec.decode(nodes, MFNode))

    def _serve_load_url(self, urls: Any, parameters: Any) -> None:
        self._browser.load_url(self._script, self._strings(urls), self._strings(parameters))

    def _serve_describe(self, text: str) -> None:
        self._browser.set_description(self._script, text_of(text))

    # These two serve X3D's scripting interface (js/x3d.js).

    def _serve_named(self, name: str) -> Any:
        return self._codec.encode(self._browser.named_node(self._script, text_of(name)), SFNode)

    def _serve_create_x3d(self, text: str) -> Any:
        """The classic encoding may lack its header. XML that is not well-formed is the script's error."""
        text = text_of(text).lstrip()
        if not text.startswith(("<", "#X3D")):
            text = f"{Dialect.X3D.header}\n{text}"
        try:
            nodes = self._browser.create_from_string(self._script, text, is_x3d=True)
        except WorldError as error:
            if error.diagnostic.code == LIMIT.name:
                raise
            raise ValueError(error.diagnostic.message) from error
        return self._codec.encode(nodes, MFNode)

    # The rest serve what blaxxun Contact added to ECMAScript (js/contact.js).

    def _serve_type(self, number: int) -> str:
        return self._codec.node(number).kind.name

    def _serve_name(self, number: int) -> str:
        return self._codec.node(number).name or ""

    def _serve_copy(self, number: int) -> int:
        return self._codec.number(self._browser.copy(self._codec.node(number)))

    def _serve_browser(self) -> int:
        return self._codec.number(self._browser.node)

    def _serve_root(self) -> int:
        return self._codec.number(self._browser.queries.root)

    def _serve_base_url(self) -> str:
        return self._browser.base_url(self._script)

    def _serve_bounds(self, number: int) -> list[float]:
        box = self._browser.queries.bounds(self._codec.node(number))
        return [] if box is None else list(box.ravel().tolist())

    def _serve_ray_hit(self, start: Any, end: Any, within: int | None) -> Any:
        try:
            points = [np.array(self._codec.decode(point, SFVec3f)) for point in (start, end)]
        except BadValue:  # A ray whose ends are not finite meets nothing.
            return None
        hit = self._browser.queries.ray_hit(points[0], points[1], self._codec.decode(within, SFNode))
        return self._codec.encode(hit, SFNode)

    def _serve_warn(self, what: str, name: str, trace: str) -> None:
        """Report that a "variable", or a "property" of the Browser, has no value."""
        if self.on_warning:
            self.on_warning(what, text_of(name), text_of(trace))
