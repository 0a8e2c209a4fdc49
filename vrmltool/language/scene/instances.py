"""Giving an instance of a PROTO its own copy of the body."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import WorldError, printable
from vrmltool.common.diagnostics.catalogue.scene import ADDED_TYPE
from vrmltool.language.scene.interfaces import counterpart
from vrmltool.language.scene.node import InterfaceRoute, Node, Origin, Prototype, Scene, new_node, reachable
from vrmltool.language.schema import Access, FieldSpec
from vrmltool.language.syntax import tree


class Expander:
    """Expands the instances of one world, and counts the copies against its budget."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.undefined: dict[Prototype, None] = {}  # The EXTERNPROTOs that were used without a definition.

    def expand_all(self, instances: Sequence[Node], scope: Scene) -> None:
        """Give each instance of a scope its `inner`. The copies count for as long as `scope` exists.

        The copies are all counted before the first is made, so that a world with too many is refused at once.
        """
        if instances:
            self._budget.spend(Quantity.COPIES, self._count(instances), instances[-1].place(), scope)
        for instance in instances:
            self._expand(instance)

    def expand(self, instance: Node) -> None:
        """Give `inner` to one instance that a program has made. The copies count for as long as `inner` exists."""
        copies = self._count([instance])
        self._expand(instance)
        self._budget.spend(Quantity.COPIES, copies, instance.place(), instance.inner)

    def _count(self, instances: Sequence[Node]) -> int:
        """The number of nodes that the instances make. Raises WorldError at the first that exceeds the budget."""
        copies = 0
        for instance in instances:
            kind = instance.kind
            place = instance.place()
            assert isinstance(kind, Prototype)
            copies += kind.copies
            self._budget.limits.check("depth", kind.levels, place, "the depth of PROTOs within PROTOs")
            self._budget.check(Quantity.COPIES, copies, place)
        return copies

    def _expand(self, instance: Node) -> None:
        waiting = [instance]
        while waiting:
            node = waiting.pop()
            assert isinstance(node.kind, Prototype)
            if node.kind.definition is None:
                self.undefined[node.kind] = None
                continue
            if node.kind.expansion:
                node.inner = _expanded_by_python(node, node.kind.expansion)
                self._budget.spend(Quantity.COPIES, len(node.inner.nodes), node.place(), node.inner)
            else:
                node.inner = _copy_body(node, node.kind.definition)
            waiting += [copy for copy in node.inner.nodes if isinstance(copy.kind, Prototype)]


def _expanded_by_python(instance: Node, expansion: Callable[[Node], Node]) -> Scene:
    """The body of an instance of a type that a Python function defines. Raises WorldError if that fails."""
    try:
        root = expansion(instance)
    except Exception as error:
        message = f"{instance.kind.name} cannot be made from these values: {error}"
        raise WorldError.at(ADDED_TYPE, instance.place(), printable(message)) from error
    arguments = reachable(instance.held())
    new_nodes = [node for node in reachable([root]) if node not in arguments]
    # The diagnostics of the new nodes point at the instance, and their URLs are relative to the instance's file.
    for node in new_nodes:
        node.file = instance.file
        node.syntax = replace(instance.syntax, body=[]) if instance.syntax else None
    return Scene([root], new_nodes)


def copy_nodes(nodes: list[Node]) -> dict[Node, Node]:
    """A copy of each node, by its original. The copies hold each other as the originals do, and lack `inner`."""
    copies = {node: new_node(node.kind, dict(node.values), node.file, node.syntax, node.name) for node in nodes}
    for node, copy in copies.items():
        for name in node.kind.node_fields:
            if name in copy.values:
                copy.values[name] = _mapped(copy.values[name], copies)
        if node.notes:
            copy.notes = replace(node.notes, origins=dict(node.notes.origins), connections=[])
    return copies


def _copy_body(instance: Node, definition: Prototype) -> Scene:
    """A copy of the PROTO's body, with the instance's values and events passed on wherever IS says."""
    body = definition.body
    assert body
    host = instance.notes.host if instance.notes and instance.notes.host else instance.file

    # 1. Copy the nodes, the names and the ROUTEs.
    copies = copy_nodes(body.nodes)
    scene = Scene(
        roots=[copies[node] for node in body.roots],
        nodes=list(copies.values()),
        # A node that X3D imports has a name here, but is not one of the body's nodes.
        names={name: copies.get(node, node) for name, node in body.names.items()},
        routes=[replace(route, source=copies[route.source], target=copies[route.target]) for route in body.routes],
    )

    # 2. Give the instance its own copies of the nodes in default values.
    declared_as = _declared_as(instance, definition)
    overridden = False
    defaults = {}
    for name in definition.node_fields:
        defaults[name] = _mapped(definition.defaults[name], copies)
        for declared in declared_as.get(name, ()):
            if declared.holds_value and definition.defaults[name]:
                overridden |= declared.name in instance.values
                instance.values.setdefault(declared.name, defaults[name])

    # 3. Apply the IS statements.
    origins = _origins(instance)
    for template, copy in copies.items():
        if host is not template.file:
            copy.annotate().host = host
        if template.notes and template.notes.connections:
            _connect(template, copy, instance, definition, declared_as, defaults, origins, scene)

    # 4. Drop the nodes of the default values that the instance has replaced.
    if overridden:
        scene.nodes = _in_use(scene, instance)
    return scene


def _connect(
    template: Node,
    copy: Node,
    instance: Node,
    definition: Prototype,
    declared_as: dict[str, list[FieldSpec]],
    node_defaults: dict[str, Any],
    origins: dict[str, Origin],
    scene: Scene,
) -> None:
    """Apply the IS statements of `template` to its copy, and record them in `scene`."""
    for inner, outer, passes_value, inward, outward in template.annotate().connections:
        specs = declared_as.get(outer, ())
        if passes_value:
            set_field = next((spec for spec in specs if spec.name in instance.values), None)
            if set_field:
                copy.values[inner] = instance.values[set_field.name]
                origin = origins.get(set_field.name) or definition.origins.get(outer)
            else:
                copy.values[inner] = node_defaults.get(outer, definition.defaults[outer])
                origin = definition.origins.get(outer)
            if origin:
                copy.annotate().origins[inner] = origin
            copy.annotate().faulty |= instance.faulty
            scene.passed_values += [(spec.name, copy, inner) for spec in specs if spec.holds_value]
        if not specs and (inward or outward):
            scene.undeclared_routes.append(InterfaceRoute(outer, copy, inner, inward, outward))
        for spec in specs:
            receives = inward and spec.receives
            sends = outward and spec.sends
            if receives or sends:
                scene.interface_routes.append(InterfaceRoute(spec.name, copy, inner, receives, sends))


def _declared_as(instance: Node, definition: Prototype) -> dict[str, list[FieldSpec]]:
    """For each field of the definition, the fields of the instance's type that stand for it.

    The two differ only for an EXTERNPROTO, which may declare an exposedField as an eventIn and an eventOut, or declare
    as an exposedField what `upgrade` has split into a field and those two events.
    """
    if instance.kind is definition:
        return {name: [spec] for name, spec in definition.fields.items()}
    declared_as: dict[str, list[FieldSpec]] = {}
    for declared in instance.kind.fields.values():
        defined = counterpart(declared, definition)
        if defined and defined.type is declared.type:
            declared_as.setdefault(defined.name, []).append(declared)
            if declared.access is Access.EXPOSED and defined.access is Access.FIELD:
                for name in (f"set_{declared.name}", f"{declared.name}_changed"):
                    event = definition.fields.get(name)
                    if event and event.type is declared.type and name not in instance.kind.fields:
                        declared_as.setdefault(name, []).append(declared)
    return declared_as


def _origins(node: Node) -> dict[str, Origin]:
    """`Node.origin` for all the node's fields, found in one pass."""
    items = node.syntax.items if node.syntax else ()
    written = {item.name: Origin(node.file, item) for item in items if isinstance(item, tree.LABELLED)}
    if node.notes:
        written.update(node.notes.origins)
    return written


def _mapped(value: Any, copies: dict[Node, Node]) -> Any:
    """The value of a node field, with each node replaced by its copy."""
    if value is None:
        return None
    if isinstance(value, Node):
        return copies.get(value, value)
    return [copies.get(node, node) for node in value]


def _in_use(scene: Scene, instance: Node) -> list[Node]:
    """The scene's nodes, less those of a default value that the instance has replaced."""
    reached = reachable([*scene.roots, *instance.held()])
    return [node for node in scene.nodes if node in reached]
