"""Decides what each eventIn does, and connects eventOuts to eventIns by ROUTE and by IS."""

from collections.abc import Callable, Container
from functools import partial
from math import inf
from typing import Any

from vrmltool.common.limits import Limits
from vrmltool.language.scene import InterfaceRoute, Node, Prototype, Route
from vrmltool.language.schema import Element, FieldSpec, Trait
from vrmltool.runtime.simulation.events.interpolators import interpolate
from vrmltool.runtime.simulation.events.router import Delivery, Inlet, Outlet, Router

# A Behaviour returns the handler for an eventIn of a node, or None if the eventIn is an ordinary one.
Behaviour = Callable[[Node, FieldSpec], Delivery | None]


class Wiring:
    """Makes the router's inlets on demand. Fields and events go by their declared names here."""

    def __init__(self, limits: Limits) -> None:
        self.router = Router(limits, self._link_outward)
        self.behaviours: dict[str, Behaviour] = {}  # By the name of a built-in type.
        self.node_behaviour: Behaviour | None = None  # This behaviour handles the eventIns that take nodes.
        self._inlets: dict[tuple[Node, str], Inlet] = {}
        self._outward: dict[Node, list[tuple[Node, InterfaceRoute]]] = {}

    def add_instance(self, instance: Node) -> None:
        """Note how events leave a PROTO instance's body. Call this before anything in the body sends."""
        if instance.inner is None:
            return
        for link in instance.inner.interface_routes:
            if link.outward:
                self._outward.setdefault(link.node, []).append((instance, link))

    def keep_only(self, nodes: Container[Node]) -> None:
        """Forget all other nodes, which no event can reach."""
        self._inlets = {key: inlet for key, inlet in self._inlets.items() if inlet.node in nodes}
        self._outward = {node: links for node, links in self._outward.items() if node in nodes}
        self.router.keep_only(nodes)

    def connect(self, route: Route) -> None:
        self.router.connect(*self._ends(route))

    def disconnect(self, route: Route) -> None:
        self.router.disconnect(*self._ends(route))

    def inlet(self, node: Node, name: str) -> Inlet:
        inlet = self._inlets.get((node, name))
        if inlet is None:
            inlet = self._inlets[node, name] = self._new_inlet(node, node.kind.fields[name])
        return inlet

    def _ends(self, route: Route) -> tuple[Outlet, Inlet]:
        return self.router.outlet(route.source, route.source_field), self.inlet(route.target, route.target_field)

    def _new_inlet(self, node: Node, spec: FieldSpec) -> Inlet:
        router, name = self.router, spec.name
        if isinstance(node.kind, Prototype):
            return self._instance_inlet(node, spec)
        behaviours = [self.behaviours.get(node.kind.name)]
        if spec.type.element is Element.NODE:
            behaviours.append(self.node_behaviour)
        for behaviour in behaviours:
            deliver = behaviour(node, spec) if behaviour else None
            if deliver:
                return Inlet(node, name, deliver)
        if spec.holds_value:
            outlet = router.outlet(node, name)
            return Inlet(node, name, partial(router.send, outlet), lambda: [outlet])
        if Trait.INTERPOLATOR in node.kind.traits:
            return self._fraction_inlet(node)
        # What is left are eventIns such as set_coordIndex, which replace a plain field.
        return Inlet(node, name, partial(router.store, node, name.removeprefix("set_")), list)

    def _fraction_inlet(self, node: Node) -> Inlet:
        outlet = self.router.outlet(node, "value_changed")
        send = self.router.send

        def deliver(fraction: float) -> None:
            value = interpolate(node, fraction)
            if value is not None:
                send(outlet, value)

        return Inlet(node, "set_fraction", deliver, lambda: [outlet])

    def _instance_inlet(self, instance: Node, spec: FieldSpec) -> Inlet:
        """Pass an instance's events into its body.

        The body's inlets are found on use, so nested PROTOs need no recursion.
        """
        links = instance.inner.interface_routes if instance.inner else ()
        inward = [link for link in links if link.inward and link.outer == spec.name]
        # An exposedField of the body may refuse the value, so it is left to that field to send it on.
        echoes = spec.sends and not any(link.outward for link in inward)
        outlets = [self.router.outlet(instance, spec.name)] if echoes else []

        def deliver(value: Any) -> None:
            for outlet in outlets:
                self.router.send(outlet, value)
            for link in inward:
                self.router.post(self.inlet(link.node, link.inner), value)

        def downstream() -> list[Outlet | Inlet]:
            inlets = [self.inlet(link.node, link.inner) for link in inward]
            return [*outlets, *inlets]

        return Inlet(instance, spec.name, deliver, downstream)

    def _link_outward(self, outlet: Outlet) -> None:
        for instance, link in self._outward.get(outlet.node, ()):
            if link.inner == outlet.name:
                outlet.inlets.append(self._outward_inlet(instance, link.outer))

    def _outward_inlet(self, instance: Node, name: str) -> Inlet:
        router = self.router
        return Inlet(instance, name, partial(router.emit, instance, name), lambda: [router.outlet(instance, name)])


def latest(node: Node, name: str) -> Any:
    """Return a field's value, or an eventOut's latest. An interpolator that has sent nothing has its first value."""
    while name not in node.values and isinstance(node.kind, Prototype) and node.inner:
        # An EXTERNPROTO has no defaults of its own, and an eventOut has the value of the one that it IS.
        link = next((link for link in node.inner.interface_routes if link.outer == name and link.outward), None)
        definition = node.kind.definition
        if link is None:
            return definition.defaults[name] if definition and name in definition.defaults else node[name]
        node, name = link.node, link.inner
    if name == "value_changed" and name not in node.values and Trait.INTERPOLATOR in node.kind.traits:
        first = interpolate(node, -inf)
        if first is not None:
            return first
    return node[name]
