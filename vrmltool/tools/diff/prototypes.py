"""Compares the PROTOs that two files declare, since other files may use them in ways that these worlds do not.

The body of a PROTO that has instances is compared through those. That of any other, as in a library, is compared here,
node by node in the order of the text.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from vrmltool.language.scene import Node, Prototype
from vrmltool.language.scene.node import reachable
from vrmltool.language.scene.writer import legal_name
from vrmltool.language.schema import Trait
from vrmltool.tools.diff.changes import Change, Verb, phrases_text
from vrmltool.tools.diff.fields import HINT_FIELDS, declarations_of, urls_of
from vrmltool.tools.diff.model import Model
from vrmltool.tools.diff.values import Value, Values, differences, value_of


def prototype_changes(old: Model, new: Model) -> Iterator[Change]:
    old_types, new_types = _declared(old), _declared(new)
    old_used, new_used = _used(old), _used(new)
    for name, kind in old_types.items():
        if name not in new_types and kind not in old_used:
            yield _change("removed", kind, "")
    for name, kind in new_types.items():
        if name not in old_types:
            if kind not in new_used:
                yield _change("added", kind, "")
            continue
        old_kind = old_types[name]
        before, after = _interface(old_kind, old), _interface(kind, new)
        if old_kind not in old_used or kind not in new_used:
            before |= _body(old_kind, old)
            after |= _body(kind, new)
        if phrases := differences(before, after):
            yield _change("changed", kind, phrases_text(phrases.values()))


def _change(verb: Verb, kind: Prototype, detail: str) -> Change:
    location = kind.place().locate()
    return Change(verb, "node", f"PROTO {kind.name}", detail, location.file, location.line)


def _declared(model: Model) -> dict[str, Prototype]:
    """Return the PROTOs at the top of a world's own file. Those that stand in for extensions are from another file."""
    kinds = model.world.scene.prototypes
    return {legal_name(kind.name): kind for kind in kinds if kind.body and kind.file is model.world.source}


def _used(model: Model) -> set[Prototype]:
    return {node.kind for node in model.written if isinstance(node.kind, Prototype)}


def _interface(kind: Prototype, model: Model) -> Values:
    """Return each field's declaration, its default, and the fields that IS joins it to."""
    assert kind.body
    joins = defaultdict(list)
    for node in kind.body.nodes:
        for connection in node.notes.connections if node.notes else ():
            joins[connection.outer].append(f"{legal_name(node.kind.name)}.{connection.inner}")
    values: Values = {}
    for name, spec in kind.fields.items():
        values[name] = Value(f"{spec.access} {spec.type.name}")
        values[f"the IS of {name}"] = Value(tuple(sorted(set(joins[name]))))
        if spec.holds_value and spec.holds_nodes:
            default = kind.defaults[name]
            labels = _labels(reachable(_as_list(default), Node.held))
            values[f"the default of {name}"] = _labels_of(default, labels)
            for path, value in _node_values(labels, model).items():
                values[f"{name}/{path}"] = value
        elif spec.holds_value:
            values[f"the default of {name}"] = value_of(spec, kind.defaults[name], model.tolerance)
    return values


def _body(kind: Prototype, model: Model) -> Values:
    """Return all that a PROTO's definition holds. Its nodes go by labels such as `Material#2`."""
    body = kind.body
    if body is None:  # It is an EXTERNPROTO within a PROTO, and is compared through its instances.
        return {}
    labels = _labels(body.nodes)
    values = {"its first nodes": _labels_of(body.roots, labels)} | _node_values(labels, model)
    for route in body.routes:
        source, target = labels.get(route.source), labels.get(route.target)
        values[f"ROUTE {source}.{route.source_field} TO {target}.{route.target_field}"] = Value(True)
    for inner in body.prototypes:
        inner_values = _body(inner, model) | (_interface(inner, model) if inner.body else {})
        for name, value in inner_values.items():
            values[f"{legal_name(inner.name)}/{name}"] = value
    return values


def _node_values(labels: dict[Node, str], model: Model) -> Values:
    """Return the fields and the IS statements of the nodes that have these labels."""
    values: Values = {}
    for node, label in labels.items():
        kind = node.kind
        own: Values = declarations_of(node) if Trait.SCRIPT in kind.traits else {}
        for name, spec in kind.fields.items():
            if spec.holds_value and name not in HINT_FIELDS:
                own[name] = _labels_of(node[name], labels) if spec.holds_nodes else model.value(node, name)
        for connection in node.notes.connections if node.notes else ():
            own[f"{connection.inner} IS {connection.outer}"] = Value(True)
        if isinstance(kind, Prototype) and (urls := urls_of(kind)):
            own["EXTERNPROTO"] = Value(model.files.of_urls(urls, kind.place()))
        for name, value in own.items():
            values[f"{label}.{name}"] = value
    return values


def _as_list(held: Node | list[Node] | None) -> list[Node]:
    return [held] if isinstance(held, Node) else held or []


def _labels_of(held: Node | list[Node] | None, labels: dict[Node, str]) -> Value:
    return Value(tuple(labels.get(node, node.kind.name) for node in _as_list(held)))


def _labels(nodes: Iterable[Node]) -> dict[Node, str]:
    counts: Counter[str] = Counter()
    labels = {}
    for node in nodes:
        type_name = legal_name(node.kind.name)
        if type_name != "WorldInfo":
            counts[type_name] += 1
            labels[node] = f"{type_name}#{counts[type_name]}"
    return labels
