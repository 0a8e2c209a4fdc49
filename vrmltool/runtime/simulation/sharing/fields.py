"""The fields that `--share` names: a change in one visitor's world is made in every other's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from vrmltool.common.diagnostics import CallError, quoted
from vrmltool.language.scene import Node
from vrmltool.language.schema import Element, FieldSpec
from vrmltool.runtime.room import Message
from vrmltool.runtime.simulation.events.router import Inlet
from vrmltool.runtime.simulation.names import Names
from vrmltool.runtime.simulation.runtime import Runtime
from vrmltool.runtime.simulation.sharing.values import as_json, from_json


def shareable(names: Names, name: str) -> tuple[Node, FieldSpec]:
    """The exposedField or eventOut that `NAME.field` means. Raises CallError."""
    owner, _, word = name.rpartition(".")
    node = names.node(owner) if owner else None
    spec = node.kind.event_in(word) if node else None
    if not (node and spec and spec.sends):
        node, spec = names.field(name)
    if not spec.sends or spec.type.element in (Element.NODE, Element.IMAGE):
        why = "it holds nodes or an image" if spec.sends else "it is a plain field, which no event changes"
        raise CallError(f"{quoted(name)} cannot be shared: {why}")
    return node, spec


@dataclass
class _Shared:
    node: Node
    spec: FieldSpec
    unconfirmed: int = 0  # How many of this visitor's changes the room has not sent back yet.
    latest: Any = None  # The last value that was sent or taken.


class SharedFields:
    """A visitor sees their own change at once. Until the room confirms it, it also overrides those of others.

    The others' changes came earlier in the room's order, so all visitors end with the same value.
    """

    def __init__(self, runtime: Runtime, send: Callable[[Message], bool]) -> None:
        self._runtime, self._send = runtime, send
        self._shared: dict[str, _Shared] = {}
        self._taking_in = 0  # The cascade in which a value from the room is being set.

    def share(self, name: str) -> None:
        """Raises CallError if the world has no such field."""
        node, spec = shareable(self._runtime.names, name)
        if not any((shared.node, shared.spec) == (node, spec) for shared in self._shared.values()):
            self._shared[name] = _Shared(node, spec)
            router = self._runtime.router
            router.connect(router.outlet(node, spec.name), Inlet(node, spec.name, partial(self._changed, name)))

    def _changed(self, name: str, value: Any) -> None:
        """Send a field's change, unless a value from the room caused it: that value's sender has sent it already."""
        shared, plain = self._shared[name], as_json(value)
        is_news = plain != shared.latest or not shared.spec.holds_value
        if is_news and self._taking_in != self._runtime.router.cascade:
            shared.latest = plain
            if self._send({"type": "field", "name": name, "value": plain}):
                shared.unconfirmed += 1

    def receive(self, message: Message, *, is_own: bool) -> None:
        """Set a field from a message of the room. Call this at the start of a cascade."""
        runtime = self._runtime
        shared = self._shared.get(message["name"])
        value = from_json(message["value"], shared.spec) if shared else None
        if shared is None or value is None:
            return
        node, spec = shared.node, shared.spec
        if is_own:
            shared.unconfirmed -= 1
        if spec.holds_value:
            if shared.unconfirmed:
                return
            shared.latest = message["value"]
            if as_json(runtime.browser.read(node, spec.name)) != message["value"]:
                self._taking_in = runtime.router.cascade
                runtime.browser.post(node, spec.name, value)
        elif not is_own:
            self._taking_in = runtime.router.cascade
            runtime.router.emit(node, spec.name, value)
