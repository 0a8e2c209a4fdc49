"""Writing into a VRML97 tree what the builder took its mistakes to mean. A valid tree keeps its meaning."""

from typing import Any

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.language.dialects.remarks import report_unrepaired
from vrmltool.language.links.moving import follow_renaming
from vrmltool.language.scene import Node, Prototype, Route, Scene
from vrmltool.language.scene.corrections import legal_names
from vrmltool.language.scene.literals import literal
from vrmltool.language.schema import FieldSpec, NodeType
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.values import ValueFault, decode
from vrmltool.tools.upgrade.moves import Definitions, movable_protos
from vrmltool.tools.upgrade.script_reach import ScriptReach


def repair(document: tree.Document, scene: Scene, reach: ScriptReach, sink: Sink) -> None:
    """Repair `document` in place. `scene` was built from it, and `sink` has the diagnostics of that build."""
    has_faults = sink.has_errors
    items_of = {scene: document.items}
    for scope in scene.source_scopes():
        for kind in scope.prototypes:
            if kind.body and isinstance(kind.syntax, tree.Proto):
                items_of[kind.body] = kind.syntax.items
            if has_faults:
                _repair_declarations(kind.syntax.interface.items if kind.syntax else [], kind, kind.defaults)
        for node in scope.nodes:
            if has_faults and node.syntax and (node.kind.role or isinstance(node.kind, Prototype)):
                _repair_node(node, node.syntax)
        if scope.routes:
            _repair_routes(scope, items_of[scope])
    if has_faults:
        _lift_statements(document, scene, sink)
        renamed = _repair_names(document, reach, sink)
        follow_renaming(document, {(document.source, old.strip('"')): new for old, new in renamed.items()})


def _repair_node(node: Node, syntax: tree.Node) -> None:
    """Give a node the type, field names and values that it was read with."""
    syntax.type = node.kind.name
    origins = node.notes.origins if node.notes else {}
    for name, origin in origins.items():
        origin.syntax.name = name
    _repair_declarations(syntax.items, node.kind, node.values)

    def is_kept(field: tree.Field) -> bool:
        spec = node.kind.fields.get(field.name)
        if not field.value:
            return False
        if spec and spec.holds_value:
            return _repair_value(field, spec, node.values)
        return True

    syntax.items = [item for item in syntax.items if not isinstance(item, tree.Field) or is_kept(item)]
    _move_bare_nodes_into_fields(node, syntax)


def _repair_declarations(items: list[tree.Item], kind: NodeType, values: dict[str, Any]) -> None:
    for item in items:
        if not isinstance(item, tree.Declaration):
            continue
        if spec := kind.fields.get(item.name):
            item.type = spec.type.name
            if not _repair_value(item, spec, values):
                empty = tree.List([]) if spec.type.many else tree.Word("NULL")
                item.value = empty if spec.holds_nodes else literal(spec.default, spec.type)


def _repair_value(field: tree.Field | tree.Declaration, spec: FieldSpec, values: dict[str, Any]) -> bool:
    """Replace a faulty value with what it was read as. Returns False if it is unusable and has to be removed."""
    value = field.value
    if value is None or isinstance(value, tree.Is):
        return True
    if spec.holds_nodes:
        if isinstance(value, tree.List):
            value.items = [item for item in value.items if isinstance(item, (tree.Node, tree.Use, *tree.STATEMENTS))]
            only = value.items[0] if len(value.items) == 1 else None
            if not spec.type.many and isinstance(only, tree.Node | tree.Use):
                field.value = only
            return spec.type.many or bool(value.items)
        is_null = isinstance(value, tree.Word) and value.text == "NULL"
        return isinstance(value, tree.Node | tree.Use) or (is_null and not spec.type.many)
    try:
        decode(value, spec)
    except ValueFault:
        if spec.name not in values:
            return any(isinstance(item, tree.Node) for item in tree.walk([value]))
        field.value = literal(values[spec.name], spec.type)
    return True


def _move_bare_nodes_into_fields(node: Node, syntax: tree.Node) -> None:
    """Move the nodes that stand directly in a node's body into the fields that the builder put them in."""
    if not any(isinstance(item, tree.Node | tree.Use) for item in syntax.items):
        return
    # 1. Find the field that holds each child. A child is known by its syntax, or for a USE by its name.
    field_of: dict[object, str] = {}
    for name in node.kind.node_fields:
        value = node[name]
        held_nodes = [value] if isinstance(value, Node) else value
        for held in held_nodes or ():
            field_of[held.syntax] = field_of[held.name] = name
    # 2. Move each bare node into its field.
    items: list[tree.Item] = []
    fields = {item.name: item for item in syntax.items if isinstance(item, tree.Field)}
    for item in syntax.items:
        target = field_of.get(item.name if isinstance(item, tree.Use) else item)
        if not (target and isinstance(item, tree.Node | tree.Use)):
            items.append(item)
        elif not node.kind.fields[target].type.many:
            items.append(tree.Field(target, item))
        else:
            if target not in fields:
                fields[target] = tree.Field(target, tree.List([]))
                items.append(fields[target])
            field = fields[target]
            if not isinstance(field.value, tree.List):
                field.value = tree.List([field.value] if field.value else [])
            listed = field.value.items
            # The order of the text is kept, because a DEF has to stay ahead of its USE.
            position = len(listed)
            while position and listed[position - 1].start > item.start:
                position -= 1
            listed.insert(position, item)
    syntax.items = items


def _repair_routes(scope: Scene, items: list[tree.Item]) -> None:
    """Give events their declared names, and move each ROUTE that precedes a DEF that it needs to the end."""
    routes: dict[int, Route] = {route.place.start: route for route in scope.routes if route.place.start != tree.NOWHERE}
    # 1. Collect the lists that a ROUTE may stand in.
    holders = [items]
    for node in scope.nodes:
        if node.syntax:
            holders.append(node.syntax.items)
            values = (part.value for part in node.syntax.items if isinstance(part, tree.Field))
            holders += [value.items for value in values if isinstance(value, tree.List)]
    # 2. Repair each ROUTE, and take out the ones that come too early.
    early: dict[tree.Item, None] = {}
    for holder in holders:
        found = len(early)
        for item in holder:
            if not isinstance(item, tree.Route):
                continue
            if route := routes.get(item.start):
                _spell_event(item.from_event, route.source, route.source_field)
                _spell_event(item.to_event, route.target, route.target_field)
                if max(end.place().start for end in (route.source, route.target)) > item.start:
                    early[item] = None
        if len(early) > found:
            holder[:] = [item for item in holder if item not in early]
    items += early


def _spell_event(word: tree.Word, node: Node, name: str) -> None:
    event_names = (f"set_{name}", f"{name}_changed") if node.kind.fields[name].holds_value else ()
    if word.text not in event_names:
        word.text = name


def _lift_statements(document: tree.Document, scene: Scene, sink: Sink) -> None:
    """Move PROTOs and ROUTEs out of lists, where they are illegal, into the body of the node."""
    definitions = Definitions(scene.source_scopes())
    waiting: list[tuple[tree.Item, tree.Proto | None]] = [(item, None) for item in document.items]
    while waiting:
        item, proto = waiting.pop()
        if isinstance(item, tree.Node):
            lifted: list[tree.Item] = []
            for field in item.items:
                lifted += _with_statements_lifted(field, proto, definitions, document, sink)
            item.items = lifted
        proto = item if isinstance(item, tree.Proto) else proto
        waiting += [(part, proto) for part in tree.parts(item)]


def _with_statements_lifted(
    field: tree.Item, proto: tree.Proto | None, definitions: Definitions, document: tree.Document, sink: Sink
) -> list[tree.Item]:
    """Return an item of a node's body, after the PROTOs and before the ROUTEs that were taken out of its list."""
    if not (isinstance(field, tree.LABELLED) and isinstance(field.value, tree.List)):
        return [field]
    values = field.value
    statements = [item for item in values.items if isinstance(item, tree.STATEMENTS)]
    if not statements:
        return [field]
    movable = movable_protos(values)
    end = max(values.end, values.items[-1].end)  # A list whose brackets were missing has no offsets.
    protos: list[tree.Item] = []
    routes: list[tree.Item] = []
    for statement in statements:
        if statement in movable:
            protos.append(statement)
        elif isinstance(statement, tree.Route) and definitions.route_may_move(statement, proto, end):
            routes.append(statement)
        else:
            place = document.source.place(statement.start)
            report_unrepaired(
                sink, place, "this statement stays in its list", "a name could mean something else outside"
            )
    moved = {*protos, *routes}
    values.items = [item for item in values.items if item not in moved]
    return [*protos, field, *routes]


def _repair_names(document: tree.Document, reach: ScriptReach, sink: Sink) -> dict[str, str]:
    """Replace illegal names, and return the new ones. One spelling always gets one new name, whatever its scope."""
    everything = tree.walk(document.items)
    named = [item for item in everything if isinstance(item, tree.Node | tree.Proto | tree.ExternProto)]
    new_names = legal_names(item.name for item in named if item.name)
    for proto in named:
        if not isinstance(proto, tree.Node) and proto.name in new_names and reach.may_create(proto.name):
            del new_names[proto.name]
            place = document.source.place(*tree.name_span(proto))
            report_unrepaired(sink, place, f"{quoted(proto.name)} keeps its name", "a Script may create such a node")
    if not new_names:
        return new_names
    types = {item.name for item in named if not isinstance(item, tree.Node)} & new_names.keys()
    for item in everything:
        if (
            isinstance(item, tree.Node | tree.Use | tree.Proto | tree.ExternProto)
            and item.name
            and item.name in new_names
        ):
            item.name = new_names[item.name]
        if isinstance(item, tree.Node) and item.type in types:
            item.type = new_names[item.type]
        elif isinstance(item, tree.Route):
            for end in (item.from_node, item.to_node):
                end.text = new_names.get(end.text, end.text)
    return new_names
