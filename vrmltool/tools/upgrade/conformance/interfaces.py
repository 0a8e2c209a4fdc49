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
from vrmltool.language.dialects.remarks import remark, report_unrepaired
from vrmltool.language.scene import Node, Prototype, Scene
from vrmltool.language.scene.literals import initial_value
from vrmltool.language.schema import Access, Trait
from vrmltool.language.schema.fields import VRML97_TYPES
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.script_code import ScriptCode
from vrmltool.tools.upgrade.conformance.script_fields import ExposedScriptField
from vrmltool.tools.upgrade.script_reach import ScriptReach

EVENT_NAMES = {Access.FIELD: "{}", Access.EVENT_IN: "set_{}", Access.EVENT_OUT: "{}_changed"}


class Join(NamedTuple):
    """One IS: the node, its field or declaration, and what that is to the node."""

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
        routes = {route.place.start: route for scope in scene.source_scopes() for route in scope.routes}
        for item in tree.walk(self._document.items) if self._split else ():
            if isinstance(item, tree.Route) and item.start != tree.NOWHERE and (route := routes.get(item.start)):
                if self._is_split(route.source, route.source_field):
                    item.from_event.text = f"{route.source_field}_changed"
                if self._is_split(route.target, route.target_field):
                    item.to_event.text = f"set_{route.target_field}"

    def _code_of(self, script: tree.Node) -> ScriptCode:
        if script not in self._codes:
            self._codes[script] = ScriptCode(script)
        return self._codes[script]

    def _is_split(self, node: Node, name: str) -> bool:
        return (node.kind.syntax if isinstance(node.kind, Prototype) else node.syntax, name) in self._split

    def _scope(self, scope: Scene, proto: tree.Proto | None) -> None:
        """A PROTO is done before those that use it, since splitting its field changes what their IS joins."""
        for kind in scope.prototypes:
            if kind.body and isinstance(kind.syntax, tree.Proto):
                self._scope(kind.body, kind.syntax)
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

        That starts as the field's own, unless an eventOut in the body is joined to it too.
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
        """The node's IS statements that name an exposedField, each with the name of that."""
        for field in [
            each for each in syntax.items if isinstance(each, tree.Field) and self._is_split(node, each.name)
        ]:
            if isinstance(field.value, tree.Is) and (declared := outer.get(field.value.name)):
                words = [
                    form.format(field.name)
                    for access, form in EVENT_NAMES.items()
                    if declared.access in (access, Access.EXPOSED)
                ]
                position = syntax.items.index(field)
                syntax.items[position : position + 1] = [
                    tree.Field(word, tree.Is(declared.name), field.start) for word in words
                ]
        found = []
        for item in syntax.items:
            if isinstance(item, tree.LABELLED) and isinstance(item.value, tree.Is):
                word = item.value.name
                name = word if word in outer else word.removeprefix("set_").removesuffix("_changed")
                kind, access = (
                    (item.type, item.access) if isinstance(item, tree.Declaration) else self._inner(node, item.name)
                )
                if name in outer and (outer[name].access, outer[name].type) == (Access.EXPOSED, kind):
                    if access == Access.EXPOSED and word != name:  # The IS names only one of the two events.
                        access = Access.EVENT_IN if word.startswith("set_") else Access.EVENT_OUT
                    spec = (
                        node.kind.event_in(item.name) if access == Access.EVENT_IN else node.kind.event_out(item.name)
                    )
                    is_plain = spec and not spec.holds_value and isinstance(item, tree.Field)
                    found.append((name, Join(syntax, item, access, spec.name if spec and is_plain else item.name)))
        return found

    def _inner(self, node: Node, word: str) -> tuple[str | None, str]:
        """The type of a node's field or event, and the access that `word` has to it."""
        if spec := node.kind.fields.get(word):
            return spec.type.name, Access.FIELD if self._is_split(node, word) else spec.access
        if spec := node.kind.event_in(word):
            return spec.type.name, Access.EVENT_IN
        return (spec.type.name if (spec := node.kind.event_out(word)) else None), Access.EVENT_OUT

    def _relay(self, proto: tree.Proto, field: tree.Declaration, joins: list[Join], names: Counter[str]) -> None:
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
            own, other = (node.name, join.event), (str(relay.name), EVENT_NAMES[_opposite(access)].format("value"))
            ends = (*other, *own) if access == Access.EVENT_IN else (*own, *other)
            proto.items.append(tree.Route(*(tree.Word(each) for each in ends)))  # type: ignore[arg-type]

    def _split_proto_field(self, proto: tree.Proto, field: tree.Declaration, joins: list[Join]) -> None:
        self._approximate(
            field, f"{quoted(field.name)} becomes a field and two events, as it is joined to a plain field"
        )
        self._split.add((proto, field.name))
        field.access, declared = Access.FIELD, tree.declarations(proto.interface.items)
        events = [
            tree.Declaration(access, field.type, EVENT_NAMES[access].format(field.name))
            for access in (Access.EVENT_IN, Access.EVENT_OUT)
        ]
        position = proto.interface.items.index(field) + 1
        proto.interface.items[position:position] = [each for each in events if each.name not in declared]
        if not any(join.access == Access.EXPOSED for join in joins):  # Something has to pass each event on.
            proto.items.append(holder := _holder(proto, field))
            joins = [*joins, Join(holder, holder.items[0], Access.EXPOSED)]  # type: ignore[arg-type]
        for node, item, access, _ in joins:
            if access == Access.EXPOSED:
                node.items += [
                    tree.Field(EVENT_NAMES[Access(each.access)].format(item.name), tree.Is(each.name))
                    for each in events
                ]
            else:
                item.value = tree.Is(EVENT_NAMES[Access(access)].format(field.name))

    def _approximate(self, item: tree.Declaration, message: str) -> None:
        self._sink.report(APPROXIMATED, self._document.source.place(item.start), message)
        remark(self._document, item.start, message)


def _opposite(access: str) -> Access:
    return Access.EVENT_OUT if access == Access.EVENT_IN else Access.EVENT_IN


def _unused(stem: str, names: Counter[str]) -> str:
    name, count = stem, 1
    while names[name]:
        name = f"{stem}_{(count := count + 1)}"
    names[name] += 1
    return name


def _holder(proto: tree.Proto, field: tree.Declaration) -> tree.Node:
    """A node whose exposedField `value` IS the PROTO's field. Its type is declared at the start of the body."""
    name = f"{field.type}Holder"
    if not any(isinstance(each, tree.Proto) and each.name == name for each in proto.items):
        value = tree.Declaration(Access.EXPOSED, field.type, "value", initial_value(VRML97_TYPES[str(field.type)]))
        proto.items.insert(0, tree.Proto(name, tree.List([value]), [tree.Node("WorldInfo", None, [])]))
    return tree.Node(name, None, [tree.Field("value", tree.Is(field.name))])
