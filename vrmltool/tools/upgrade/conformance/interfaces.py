"""exposedFields where VRML97 forbids them: declared in a Script, or joined by IS to a field or an event (table 4.4).

A Script's exposedField is split as script_fields.py says.

A PROTO's exposedField stays one if it can: a small node in the body holds its value, ROUTEs carry its events, and a
Script reads the first value from it. Only where the value has to reach a plain field of another node is it split into
a field and two events.
"""

from collections import Counter
from typing import NamedTuple

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.upgrading import APPROXIMATED
from vrmltool.common.numbering import Numbering
from vrmltool.language.dialects.remarks import remark, report_unrepaired
from vrmltool.language.scene import Node, Prototype, Route, Scene
from vrmltool.language.scene.literals import initial_value
from vrmltool.language.schema import Access, Trait
from vrmltool.language.schema.fields import VRML97_TYPES
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.script_code import ScriptCode
from vrmltool.tools.upgrade.conformance.script_fields import ExposedScriptField
from vrmltool.tools.upgrade.script_reach import ScriptReach

EVENT_NAMES = {Access.FIELD: "{}", Access.EVENT_IN: "set_{}", Access.EVENT_OUT: "{}_changed"}


class Join(NamedTuple):
    """One IS: the node, its field or declaration, and the access that this item has to the node."""

    node: tree.Node
    item: tree.Field | tree.Declaration
    access: str
    event: str = ""  # the full name, where the IS leaves out the set_ or _changed of a plain event


class InterfaceRepairs:
    def __init__(self, document: tree.Document, reach: ScriptReach, sink: Sink) -> None:
        self._document = document
        self._reach = reach
        self._sink = sink
        self._split: set[tuple[tree.Item | None, str]] = set()  # by the Script or PROTO, and the field's name
        self._instances: dict[tree.Item | None, list[Node]] = {}  # by their PROTO
        self._codes: dict[tree.Node, ScriptCode] = {}

    def run(self, scene: Scene) -> None:
        for scope in scene.source_scopes():
            for node in scope.nodes:
                if isinstance(node.kind, Prototype):
                    self._instances.setdefault(node.kind.syntax, []).append(node)
        self._scope(scene, None)
        for code in self._codes.values():
            code.write()
        if self._split:
            self._rename_split_events(scene)

    def _rename_split_events(self, scene: Scene) -> None:
        """Make each ROUTE that names a split field name the field's new eventOut or eventIn."""
        routes: dict[int, Route] = {}
        for scope in scene.source_scopes():
            routes.update({route.place.start: route for route in scope.routes})
        for item in tree.walk(self._document.items):
            if not isinstance(item, tree.Route) or item.start == tree.NOWHERE:
                continue
            if route := routes.get(item.start):
                if self._is_split(route.source, route.source_field):
                    item.from_event.text = f"{route.source_field}_changed"
                if self._is_split(route.target, route.target_field):
                    item.to_event.text = f"set_{route.target_field}"

    def _code_of(self, script: tree.Node) -> ScriptCode:
        if script not in self._codes:
            self._codes[script] = ScriptCode(script)
        return self._codes[script]

    def _is_split(self, node: Node, name: str) -> bool:
        owner = node.kind.syntax if isinstance(node.kind, Prototype) else node.syntax
        return (owner, name) in self._split

    def _scope(self, scope: Scene, proto: tree.Proto | None) -> None:
        """Repair a file's top level, or the body of `proto`."""
        # 1. Repair each PROTO before its instances, since splitting its field changes what their IS joins.
        for kind in scope.prototypes:
            if kind.body and isinstance(kind.syntax, tree.Proto):
                self._scope(kind.body, kind.syntax)
        # 2. Split the exposedFields of Scripts, and collect each IS that names an exposedField of the PROTO.
        outer = tree.declarations(proto.interface.items) if proto else {}
        joins: dict[str, list[Join]] = {}
        for node in scope.nodes:
            if node.syntax and Trait.SCRIPT in node.kind.traits:
                for item in tree.declarations(node.syntax.items).values():
                    if item.access == Access.EXPOSED:
                        self._split_script_field(node, item, scope, outer)
            if node.syntax and node.notes and node.notes.connections:
                for name, join in self._joins(node, node.syntax, outer):
                    joins.setdefault(name, []).append(join)
        # 3. Where such an IS is illegal, relay the PROTO's field by ROUTEs, or else split it.
        names = Counter(node.syntax.name for node in scope.nodes if node.syntax and node.syntax.name)
        for name, joined in joins.items():
            illegal = [join for join in joined if join.access != Access.EXPOSED]
            if proto is None or not illegal:
                continue
            if all(self._can_be_relayed(join, names) for join in illegal):
                self._relay(proto, outer[name], illegal, names)
            elif self._may_notice_split(proto, outer[name], joined):
                place = self._document.source.place(*tree.name_span(outer[name]))
                what = f"{quoted(name)} stays an exposedField that is joined to a plain field"
                report_unrepaired(self._sink, place, what, "a Script may use it through an instance")
            else:
                self._split_proto_field(proto, outer[name], joined)

    def _can_be_relayed(self, join: Join, names: Counter[str]) -> bool:
        """A ROUTE needs a name that means only this node, and only a Script's code can fetch a first value."""
        name = join.item.name
        if names[join.node.name or ""] > 1:
            return False
        if join.access != Access.FIELD:
            return True
        if not (isinstance(join.item, tree.Declaration) and name.isidentifier()):
            return False
        code = self._code_of(join.node)
        # The first line of code would assign to a function of the field's name, unless a split has renamed that.
        if code.declares_function(name) and (join.node, name) not in self._split:
            return False
        holder_name = f"{name}_initial"
        return code.is_inline and not code.uses(holder_name) and holder_name not in tree.declarations(join.node.items)

    def _may_notice_split(self, proto: tree.Proto, field: tree.Declaration, joins: list[Join]) -> bool:
        """A Script that reads a split field gets the eventOut's value, which it cannot change in part.

        That value starts as the field's own, unless an eventOut in the body is joined to the field too.
        """
        kind = VRML97_TYPES[str(field.type)]
        has_parts = kind.many or kind.width > 1
        if not has_parts and all(join.access != Access.EVENT_OUT for join in joins):
            return False
        instances = self._instances.get(proto, [])
        return any(map(self._reach.holds, instances)) and self._reach.may_read_name(field.name)

    def _split_script_field(
        self, script: Node, declaration: tree.Declaration, scope: Scene, outer: dict[str, tree.Declaration]
    ) -> None:
        assert script.syntax
        field = ExposedScriptField(script, self._code_of(script.syntax), declaration, scope, outer)
        if why := field.why_not_split(self._reach):
            place = self._document.source.place(*tree.name_span(declaration))
            report_unrepaired(self._sink, place, f"{quoted(declaration.name)} stays an exposedField", why)
        else:
            field.split()
            self._split.add((script.syntax, declaration.name))

    def _joins(self, node: Node, syntax: tree.Node, outer: dict[str, tree.Declaration]) -> list[tuple[str, Join]]:
        """Return the node's IS statements that name an exposedField of the PROTO, each with that field's name."""
        self._join_split_fields(node, syntax, outer)
        found = []
        for item in syntax.items:
            if not (isinstance(item, tree.LABELLED) and isinstance(item.value, tree.Is)):
                continue
            word = item.value.name
            name = word if word in outer else word.removeprefix("set_").removesuffix("_changed")
            if isinstance(item, tree.Declaration):
                kind = item.type
                access = item.access
            else:
                kind, access = self._inner(node, item.name)
            if name not in outer or (outer[name].access, outer[name].type) != (Access.EXPOSED, kind):
                continue
            if access == Access.EXPOSED and word != name:  # The IS names only one of the two events.
                access = Access.EVENT_IN if word.startswith("set_") else Access.EVENT_OUT
            spec = node.kind.event_in(item.name) if access == Access.EVENT_IN else node.kind.event_out(item.name)
            event = item.name
            if spec and not spec.holds_value and isinstance(item, tree.Field):
                event = spec.name
            found.append((name, Join(syntax, item, access, event)))
        return found

    def _join_split_fields(self, node: Node, syntax: tree.Node, outer: dict[str, tree.Declaration]) -> None:
        """Replace an IS on a field that was split by one IS for each part that the PROTO's declaration has."""
        fields = [item for item in syntax.items if isinstance(item, tree.Field) and self._is_split(node, item.name)]
        for field in fields:
            declared = outer.get(field.value.name) if isinstance(field.value, tree.Is) else None
            if not declared:
                continue
            parts = []
            for access, form in EVENT_NAMES.items():
                if declared.access in (access, Access.EXPOSED):
                    parts.append(tree.Field(form.format(field.name), tree.Is(declared.name), field.start))
            position = syntax.items.index(field)
            syntax.items[position : position + 1] = parts

    def _inner(self, node: Node, word: str) -> tuple[str | None, str]:
        """The type of a node's field or event, and the access that `word` has to it."""
        if spec := node.kind.fields.get(word):
            return spec.type.name, Access.FIELD if self._is_split(node, word) else spec.access
        if spec := node.kind.event_in(word):
            return spec.type.name, Access.EVENT_IN
        if spec := node.kind.event_out(word):
            return spec.type.name, Access.EVENT_OUT
        return None, Access.EVENT_OUT

    def _relay(self, proto: tree.Proto, field: tree.Declaration, joins: list[Join], names: Counter[str]) -> None:
        """Replace each IS by a node that holds the PROTO's field, and by a ROUTE or a line of code."""
        # Each direction has its own holder, so that what the body sends does not come back into it.
        relays: dict[str, tree.Node] = {}
        for join in joins:
            node, item, access, _ = join
            if isinstance(item, tree.Declaration):
                item.value = initial_value(VRML97_TYPES[str(field.type)]) if access == Access.FIELD else None
            else:
                node.items.remove(item)
            if access == Access.FIELD:
                first = tree.Declaration(Access.FIELD, "SFNode", f"{item.name}_initial", _holder(proto, field))
                node.items.insert(node.items.index(item) + 1, first)
                self._code_of(node).prepend(f"{item.name} = {first.name}.value;")
                continue
            if access not in relays:
                relays[access] = _holder(proto, field)
                relays[access].name = _unused(f"{field.name}_relay", names)
                proto.items.append(relays[access])
            relay = relays[access]
            node.name = node.name or _unused(node.type, names)
            inner_end = tree.Word(node.name), tree.Word(join.event)
            relay_event = EVENT_NAMES[_opposite(access)].format("value")
            relay_end = tree.Word(str(relay.name)), tree.Word(relay_event)
            if access == Access.EVENT_IN:
                proto.items.append(tree.Route(*relay_end, *inner_end))
            else:
                proto.items.append(tree.Route(*inner_end, *relay_end))

    def _split_proto_field(self, proto: tree.Proto, field: tree.Declaration, joins: list[Join]) -> None:
        self._approximate(
            field, f"{quoted(field.name)} becomes a field and two events, as it is joined to a plain field"
        )
        self._split.add((proto, field.name))
        field.access = Access.FIELD
        declared = tree.declarations(proto.interface.items)
        events = [
            tree.Declaration(access, field.type, EVENT_NAMES[access].format(field.name))
            for access in (Access.EVENT_IN, Access.EVENT_OUT)
        ]
        position = proto.interface.items.index(field) + 1
        proto.interface.items[position:position] = [event for event in events if event.name not in declared]
        if not any(join.access == Access.EXPOSED for join in joins):  # Something has to pass each event on.
            holder = _holder(proto, field)
            proto.items.append(holder)
            joins = [*joins, Join(holder, holder.items[0], Access.EXPOSED)]  # type: ignore[arg-type]
        for node, item, access, _ in joins:
            if access == Access.EXPOSED:
                node.items += [
                    tree.Field(EVENT_NAMES[Access(event.access)].format(item.name), tree.Is(event.name))
                    for event in events
                ]
            else:
                item.value = tree.Is(EVENT_NAMES[Access(access)].format(field.name))

    def _approximate(self, item: tree.Declaration, message: str) -> None:
        self._sink.report(APPROXIMATED, self._document.source.place(item.start), message)
        remark(self._document, item.start, message)


def _opposite(access: str) -> Access:
    return Access.EVENT_OUT if access == Access.EVENT_IN else Access.EVENT_IN


def _unused(stem: str, names: Counter[str]) -> str:
    name = Numbering("_").free_name(stem, lambda candidate: bool(names[candidate]))
    names[name] += 1
    return name


def _holder(proto: tree.Proto, field: tree.Declaration) -> tree.Node:
    """A node whose exposedField `value` IS the PROTO's field. Its type is declared at the start of the body."""
    name = f"{field.type}Holder"
    if not any(isinstance(item, tree.Proto) and item.name == name for item in proto.items):
        value = tree.Declaration(Access.EXPOSED, field.type, "value", initial_value(VRML97_TYPES[str(field.type)]))
        proto.items.insert(0, tree.Proto(name, tree.List([value]), [tree.Node("WorldInfo", None, [])]))
    return tree.Node(name, None, [tree.Field("value", tree.Is(field.name))])
