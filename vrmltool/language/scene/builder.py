"""Building typed nodes from a syntax tree, in the tree's own dialect."""

from collections import ChainMap
from collections.abc import Callable
from dataclasses import replace

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Edit, Place, Sink, quoted
from vrmltool.common.diagnostics.catalogue.scene import (
    BAD_DECLARATION,
    BAD_IS,
    EMPTY_PROTO,
    MISPLACED_STATEMENT,
    MISSING_FIELD_NAME,
    RECURSION,
    REDEFINED_TYPE,
    REPEATED_FIELD,
)
from vrmltool.common.diagnostics.catalogue.syntax import WRONG_VALUE
from vrmltool.common.limits import Limits, deep_recursion
from vrmltool.common.source import Source
from vrmltool.language.scene.added_types import added_type
from vrmltool.language.scene.built_in import built_in_types
from vrmltool.language.scene.engines import sources_of, without_connections
from vrmltool.language.scene.ignoring import without_ignored
from vrmltool.language.scene.instances import Expander
from vrmltool.language.scene.interfaces import Interfaces, counterpart
from vrmltool.language.scene.names import NameChecker
from vrmltool.language.scene.node import Node, Origin, Prototype, Scene, is_unknown, new_node
from vrmltool.language.scene.placing import ROOTS, check_passed_nodes, report_misplaced
from vrmltool.language.scene.scope import NameScope
from vrmltool.language.scene.self_described import DESCRIPTION_FIELDS, described_type
from vrmltool.language.schema import VRML97, Access, Dialect, Element, FieldSpec, NodeType, Trait
from vrmltool.language.schema.fields import VRML97_TYPES, X3D_TYPES, MFNode, MFString, SFNode, declare
from vrmltool.language.schema.x3d_types import SHADERS
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.patterns import KEYWORDS
from vrmltool.language.syntax.values import UNREAD, ValueFault, decode, mismatch

FindDefinition = Callable[[Prototype, tuple[str, ...]], Prototype | None]

SCRIPT = VRML97["Script"]
ANY_NODES = declare(Access.FIELD, MFNode, "nodes")
PLAIN_VALUES = (tree.Numbers, tree.String, tree.Word, tree.Flags, tree.List)
URLS = declare(Access.FIELD, MFString, "url")


def build(
    document: tree.Document,
    sink: Sink,
    limits: Limits,
    expander: Expander | None = None,
    find_definition: FindDefinition = lambda *_: None,
    roots: FieldSpec = ROOTS,
    declared: dict[str, NodeType] | None = None,
) -> Scene:
    """The scene of a document, with DEF, USE, PROTO, IS and ROUTE resolved. Raises WorldError past a limit.

    `find_definition` follows an EXTERNPROTO's URLs. `roots` says which nodes may stand at the top. `declared` holds
    the PROTOs that are in force before the first statement, and the document's own are added to it.
    """
    builder = _Builder(document, sink, limits, {} if declared is None else declared, find_definition)
    with deep_recursion(limits):
        scene = builder.scene(document.items, roots)
        (expander or Expander(Budget(limits))).expand_all(builder.instances, scene)
        for instance in builder.instances:
            check_passed_nodes(instance, sink)
    scene.document = document
    return scene


class _Builder:
    def __init__(
        self,
        document: tree.Document,
        sink: Sink,
        limits: Limits,
        declared: dict[str, NodeType],
        find_definition: FindDefinition,
    ) -> None:
        self.instances: list[Node] = []  # The PROTO instances, each after the instances in its fields.
        self._source = document.source
        self._intact = document.intact
        self._sink = sink
        self._limits = limits
        self._find_definition = find_definition
        self._vrml1 = document.dialect.is_like_vrml1
        self._inventor = document.dialect is Dialect.INVENTOR
        self._x3d = document.dialect is Dialect.X3D
        self._is_from_x3d = document.x3d is not None  # This stays true once the tree is translated.
        self._built_in = built_in_types(document)
        # These types declare fields of their own. They and the names that a PROTO has taken need a look-up by scope.
        self._declaring = {"Script", *(SHADERS if self._x3d else ())}
        self._shadowed = {*declared, *self._declaring}
        self._name_checker = NameChecker(document, sink)
        field_types = X3D_TYPES if self._x3d else VRML97_TYPES
        self._interfaces = Interfaces(self._source, sink, field_types, is_from_x3d=document.x3d is not None)
        self._scope = NameScope(self._source, sink, ChainMap(declared, self._built_in))
        self._open_nodes: dict[Node, None] = {}  # The nodes being read, outermost first.
        self._engine_names: set[str] = set()  # Inventor's engines have DEF names, but are not built.
        self._unknown_fields = 0  # This counts the unknown fields around the node being read.

    def scene(self, items: list[tree.Item], roots: FieldSpec) -> Scene:
        self._scope.scene.roots = self._nodes(items, roots, statements=True)
        return self._scope.finish()

    def _at(self, item: tree.Item) -> Place[Source]:
        if isinstance(item, tree.Node | tree.Field):
            return self._source.place(*tree.name_span(item))
        return self._source.place(item.start, item.end)

    def _node(self, syntax: tree.Node) -> Node:
        """Build a node and all that it holds. For speed, the common cases are handled in line."""
        # 1. Find the node's type.
        scope = self._scope
        kind = self._built_in.get(syntax.type)
        folded = None if isinstance(syntax.body, list) else syntax.body
        if kind is None or syntax.type in self._shadowed:
            kind = self._look_up_type(syntax)
            folded = None

        # 2. Make the node, and enter its DEF name before its body is read, as a Script there may USE the name.
        values = kind.no_values()
        node = new_node(kind, values, self._source, syntax, syntax.name)
        scope.scene.nodes.append(node)
        if syntax.name:
            if not syntax.name.isidentifier() or syntax.name in KEYWORDS:
                self._name_checker.check_name(syntax.name, syntax.start + len("DEF"))
            scope.scene.names[syntax.name] = node

        if len(self._open_nodes) >= self._limits.depth:
            raise self._limits.refusal("depth", node.place(), "the depth of nesting")

        # 3. Read the values straight from the text if the body is folded, and otherwise item by item.
        if folded and folded.read_values(syntax, kind.fields, values):
            return node
        self._open_nodes[node] = None
        fields = kind.fields
        vrml1 = self._vrml1
        for item in self._inventor_items(node, syntax) if self._inventor else syntax.items:
            if type(item) is tree.Field:
                spec = fields.get(item.name)
                value = item.value
                if spec and spec.holds_value and value and type(value) is not tree.Is and item.name not in values:
                    self._assign(node, spec, value)
                    if vrml1 and "children" in values:
                        self._report_field_after_child(node, item)
                else:
                    self._irregular_field(node, item)
            elif vrml1 and type(item) is tree.Node and "children" in fields:
                values.setdefault("children", []).append(self._node(item))
            else:
                self._other_item(node, item)
        self._open_nodes.popitem()

        # 4. Fold the body again to save memory, or note a PROTO instance for expansion.
        if folded and node.notes is None:
            syntax.body = folded  # Nothing refers to the parsed fields, so they can be freed.
        elif isinstance(kind, Prototype) and scope.prototype is None:
            self.instances.append(node)
        return node

    def _inventor_items(self, node: Node, syntax: tree.Node) -> list[tree.Item]:
        """The items of a body without ignore flags and connections. The nodes in the connections are built."""
        items = without_connections(node, syntax.items)
        for source in sources_of(node, self._built_in):
            if isinstance(source, tree.Use):
                if source.name not in self._engine_names:
                    self._scope.use(source)  # This reports a name that is not defined.
            elif source.type in self._built_in:
                self._node(source)  # A later USE may draw it.
            elif source.name:
                self._engine_names.add(source.name)
        return without_ignored(node, items)

    def _look_up_type(self, syntax: tree.Node) -> NodeType:
        """The type of a node that is not simply built in: a PROTO, a Script, an added type or an unknown one."""
        scope: NameScope | None = self._scope
        kind = self._scope.types.get(syntax.type)
        if kind is None and self._vrml1:
            kind = described_type(syntax, self._built_in)
        while kind is None and scope:
            if scope.prototype and scope.prototype.name == syntax.type:
                message = f"PROTO {quoted(syntax.type)} is used in its own definition"
                self._sink.report(RECURSION, self._at(syntax), message, lost=True)
                return NodeType(syntax.type, None)
            scope = scope.outer
        if kind is None and not self._vrml1:
            kind = added_type(syntax.type)
        if kind is None and not self._inside_unknown():
            kind = self._name_checker.node_type(syntax, self._scope.types)
        if kind and kind.name in self._declaring and kind is self._built_in.get(kind.name):
            return self._declared_type(kind, syntax)
        return kind or _unknown_type(syntax)

    def _inside_unknown(self) -> bool:
        """Whether an unknown field or node, already reported, holds the node being read."""
        if self._unknown_fields:
            return True
        holder = next(reversed(self._open_nodes), None)
        return holder is not None and is_unknown(holder.kind) and not self._vrml1

    def _declared_type(self, base: NodeType, syntax: tree.Node) -> NodeType:
        """A type for one Script or shader, with the fields and events that it declares."""
        # X3D 4 added fields such as `description`, under names that older Scripts may have declared for themselves.
        own_names = tree.declarations(syntax.items).keys() - SCRIPT.fields.keys() if self._x3d else ()
        fields = {name: spec for name, spec in base.fields.items() if name not in own_names}
        for item in syntax.items:
            if not isinstance(item, tree.Declaration):
                continue
            if spec := self._declare(item, fields):
                fields[spec.name] = spec
                if spec.access is Access.EXPOSED and not self._is_from_x3d:
                    hint = "declare a field, an eventIn and an eventOut"
                    place = self._source.place(item.start, item.start + len(item.access))
                    self._sink.report(BAD_DECLARATION, place, "a Script has no exposedFields", hint=hint)
        return NodeType(base.name, base.role, *fields.values(), traits=base.traits)

    def _declare(self, declaration: tree.Declaration, earlier: dict[str, FieldSpec]) -> FieldSpec | None:
        self._name_checker.check_name(declaration.name, declaration.name_start)
        return self._interfaces.declare(declaration, earlier, self._scope.prototype)

    def _assign(self, node: Node, spec: FieldSpec, value: tree.Value) -> None:
        try:
            if spec.holds_nodes:
                node.values[spec.name] = self._node_value(value, spec)
            else:
                node.values[spec.name] = decode(value, spec, self._vrml1)
        except ValueFault as fault:
            if isinstance(value, tree.Word) and value.text in node.kind.fields:  # The word is the next field's name.
                self._sink.report(WRONG_VALUE, node.place(spec.name), f"{quoted(spec.name)} has no value")
            else:
                self._report(fault)
            node.annotate().faulty |= fault.lost
            if fault.salvage is not UNREAD:
                node.values[spec.name] = fault.salvage

    def _report(self, fault: ValueFault) -> None:
        place = self._source.place(fault.start, fault.end)
        self._sink.report(fault.code, place, fault.message, hint=fault.hint, fix=fault.fix, lost=fault.lost)

    def _irregular_field(self, node: Node, field: tree.Field) -> None:
        """Read a field that has no value, has an IS, is repeated or is unknown."""
        kind = node.kind
        value = field.value
        if value is None:  # The parser has reported the missing value.
            node.annotate().faulty = True
            return
        if self._vrml1 and field.name in DESCRIPTION_FIELDS:
            return
        spec = kind.fields.get(field.name)
        if isinstance(value, tree.Is) and kind.has_member(field.name):
            self._connect(node, field.name, value)
            return
        if spec and spec.holds_value:
            hint = "the last value is used"
            self._sink.report(REPEATED_FIELD, self._at(field), f"{quoted(spec.name)} is given twice", hint=hint)
        elif not is_unknown(kind):
            assert node.syntax
            spec = self._name_checker.field(field, kind, node.syntax.items)
        else:
            spec = None
        if spec is None:
            node.annotate().unread.append(field)
            node.annotate().faulty = True
            self._unknown_fields += 1  # The field's nodes are still read, as their names may be used elsewhere.
            self._nodes([item for item in tree.entries(value) if isinstance(item, tree.Node | tree.Use)], ANY_NODES)
            self._unknown_fields -= 1
            return
        node.annotate().origins[spec.name] = Origin(self._source, field)
        if isinstance(value, tree.Is):
            self._connect(node, spec.name, value)
        else:
            self._assign(node, spec, value)

    def _report_field_after_child(self, node: Node, field: tree.Field) -> None:
        """Report a VRML 1.0 field that follows a child. That includes a VRML97 `children [ ]`."""
        if node.kind.role and self._intact:
            hint = "a node's body is its fields, and then its children with no name or brackets"
            message = f"{quoted(field.name)} cannot stand here"
            self._sink.report(MISPLACED_STATEMENT, self._at(field), message, hint=hint)

    def _connect(self, node: Node, word: str, link: tree.Is) -> None:
        if connection := self._interfaces.connect(word, link, node.kind, self._scope.prototype):
            node.annotate().connections.append(connection)
        else:
            node.annotate().faulty = True

    def _other_item(self, node: Node, item: tree.Item) -> None:
        """Read an item of a node's body that is not a field."""
        if isinstance(item, tree.Node | tree.Use):
            self._bare_node(node, item)
        elif not isinstance(item, tree.Declaration):
            self._statement(item)
        elif Trait.SCRIPT in node.kind.traits or (self._x3d and node.kind.name in SHADERS):
            spec = node.kind.fields.get(item.name)
            if spec and isinstance(item.value, tree.Is):
                self._connect(node, item.name, item.value)
            elif spec and item.value and item.name not in node.values and item.name not in SCRIPT.fields:
                self._assign(node, spec, item.value)
        else:
            node.annotate().unread.append(item)
            if node.kind.role:
                message = f"{quoted(node.kind.name)} cannot declare fields; only a Script and a PROTO can"
                self._sink.report(MISPLACED_STATEMENT, self._source.place(item.start, item.name_start), message)

    def _bare_node(self, parent: Node, item: tree.Node | tree.Use) -> None:
        """Read a node that stands directly in another's body, as only the children of a VRML 1.0 group may.

        The node goes into the field that it fits, if that field is evident.
        """
        child = self._node(item) if isinstance(item, tree.Node) else self._use(item)
        if child is None:
            return
        target = _evident_field(parent, child)
        if target is None:
            parent.annotate().unread.append(item)
        elif target.type.many:
            parent.values[target.name] = [*parent[target.name], child]
        else:
            parent.values[target.name] = child
        if self._vrml1 and target:
            return

        # One forgotten field name or pair of brackets affects many nodes, so only the first is reported.
        notes = parent.annotate()
        if notes.faulty or is_unknown(parent.kind):
            return
        notes.faulty = True
        hint = None
        if target:
            hint = f"put it in the field {quoted(target.name)}"
            if target.type.many:
                hint += ", in [ ]"
        why = "has no children" if self._vrml1 else "needs a field's name here, not a node"
        message = f"{quoted(parent.kind.name)} {why}"
        self._sink.report(MISSING_FIELD_NAME, self._at(item), message, hint=hint, lost=not target)

    def _node_value(self, value: tree.Value, spec: FieldSpec) -> Node | list[Node] | None:
        if type(value) is tree.Node and spec.type is SFNode:
            return self._checked_role(self._node(value), spec, value)
        if isinstance(value, tree.Word) and value.text == "NULL":
            if spec.type is SFNode:
                return None
            fix = (Edit(value.start, value.end, "[ ]"),)
            raise mismatch(value, spec, hint="an empty list is [ ]", salvage=[], lost=False, fix=fix)
        nodes = self._nodes(tree.entries(value), spec)
        if spec.type is MFNode:
            return nodes
        first = nodes[0] if nodes else None
        if isinstance(value, tree.List):
            message = f"{quoted(spec.name)} is SFNode and takes one node, without brackets"
            edits: tuple[Edit, ...] = ()
            if len(nodes) == len(value.items) == 1:
                edits = (Edit(value.start, value.start + 1, " "), Edit(value.end - 1, value.end, " "))
            raise ValueFault(WRONG_VALUE, value.start, value.start + 1, message, None, first, len(nodes) > 1, edits)
        return first

    def _nodes(self, items: list[tree.Item], spec: FieldSpec, *, statements: bool = False) -> list[Node]:
        nodes = []
        previous = None
        for item in items:
            if type(item) is tree.Node:
                nodes.append(self._checked_role(self._node(item), spec, item))
            elif isinstance(item, tree.Use):
                if used := self._use(item):
                    nodes.append(self._checked_role(used, spec, item))
                elif self._open_nodes:
                    next(reversed(self._open_nodes)).annotate().faulty = True
            elif isinstance(item, tree.STATEMENTS):
                if not statements:
                    keyword = "ROUTE" if isinstance(item, tree.Route) else "PROTO"
                    message = f"{keyword} cannot stand in a list"
                    place = self._source.place(item.start, item.start + len("ROUTE"))
                    self._sink.report(MISPLACED_STATEMENT, place, message, hint="move it after the ']'")
                self._statement(item)
            elif isinstance(item, PLAIN_VALUES) and not isinstance(previous, PLAIN_VALUES):
                if isinstance(item, tree.Word) and item.text == "NULL":
                    self._report(mismatch(item, spec, lost=False, fix=(Edit(item.start, item.end, ""),)))
                else:
                    self._report(mismatch(item, spec))
            previous = item
        return nodes

    def _checked_role(self, node: Node, spec: FieldSpec, item: tree.Item) -> Node:
        """Return the node, after reporting it if the field does not accept its type."""
        kind = node.kind
        if kind.role != spec.accepts and not kind.fits(spec.accepts):
            report_misplaced(node, spec, self._at(item), self._sink)
        return node

    def _use(self, use: tree.Use) -> Node | None:
        """The node that a USE names. None if there is none, or if it would contain itself."""
        node = self._scope.use(use)
        if node is None or node not in self._open_nodes:
            return node
        # A Script may refer to a node around it, and a PROTO may pass one on to a Script.
        for holder in reversed(self._open_nodes):
            if Trait.SCRIPT in holder.kind.traits or isinstance(holder.kind, Prototype):
                return node
            if holder is node:
                break
        message = f"{quoted(use.name)} is used inside itself"
        self._sink.report(RECURSION, self._at(use), message, related=(node.place(), "defined here"), lost=True)
        return None

    def _statement(self, item: tree.Item) -> None:
        if self._vrml1 and isinstance(item, tree.STATEMENTS):
            place = self._source.place(item.start, item.start + len("ROUTE"))
            self._sink.report(MISPLACED_STATEMENT, place, "VRML 1.0 has no ROUTE or PROTO", lost=True)
        elif isinstance(item, tree.Route):
            self._scope.route(item)
        elif isinstance(item, tree.Import):
            self._scope.import_node(item)
        elif isinstance(item, tree.Export):
            self._scope.export_node(item)
        elif isinstance(item, tree.Proto | tree.ExternProto):
            self._name_checker.check_name(item.name, item.name_start)
            kind = self._define(item) if isinstance(item, tree.Proto) else self._declare_external(item)
            if item.name in self._scope.types.maps[0] or item.name in self._built_in:
                message = f"there is already a node type {quoted(item.name)}"
                self._sink.report(REDEFINED_TYPE, kind.place(), message)
            added = None if kind.definition or kind.body else added_type(item.name)
            self._scope.types[item.name] = added or kind
            self._scope.scene.prototypes.append(kind)
            self._shadowed.add(item.name)

    def _interface(self, syntax: tree.Proto | tree.ExternProto) -> dict[str, FieldSpec]:
        fields: dict[str, FieldSpec] = {}
        for item in syntax.interface.items:
            if not isinstance(item, tree.Declaration):
                continue
            if spec := self._declare(item, fields):
                holder = new_node(SCRIPT, {spec.name: spec.default})
                if isinstance(item.value, tree.Is):
                    self._sink.report(BAD_IS, self._at(item.value), "IS cannot stand in a PROTO's interface")
                elif item.value:
                    self._assign(holder, spec, item.value)
                fields[spec.name] = replace(spec, default=holder.values[spec.name])
        if self._x3d:  # Every node of X3D has this field, even one whose PROTO does not declare it.
            fields.setdefault("metadata", declare(Access.EXPOSED, SFNode, "metadata"))
        return fields

    def _prototype(self, syntax: tree.Proto | tree.ExternProto, fields: dict[str, FieldSpec]) -> Prototype:
        kind = Prototype(syntax.name, None, *fields.values())
        kind.file = self._source
        kind.syntax = syntax
        return kind

    def _define(self, syntax: tree.Proto) -> Prototype:
        outer = self._scope
        scope = self._scope = NameScope(self._source, self._sink, outer.types.new_child(), outer)
        self._limits.check("depth", len(scope.types.maps), self._at(syntax), "the depth of nesting")
        scope.prototype = self._prototype(syntax, {})  # Nodes in default values count as the PROTO's own.
        kind = self._prototype(syntax, self._interface(syntax))
        scope.prototype = kind
        kind.body = self.scene(syntax.items, ANY_NODES)
        kind.definition = kind
        self._scope = outer

        inner_kinds = [node.kind for node in kind.body.nodes if isinstance(node.kind, Prototype)]
        kind.copies = len(kind.body.nodes) + sum(inner.copies for inner in inner_kinds)
        kind.levels = 1 + max((inner.levels for inner in inner_kinds), default=0)
        if kind.body.roots:
            kind.role = kind.body.roots[0].kind.role
            kind.also_fits = kind.body.roots[0].kind.also_fits
        elif not any(isinstance(item, tree.Use) for item in syntax.items):
            self._sink.report(EMPTY_PROTO, kind.place(), f"PROTO {quoted(kind.name)} has no node")
        return kind

    def _declare_external(self, syntax: tree.ExternProto) -> Prototype:
        fields = self._interface(syntax)
        urls = new_node(SCRIPT, {})
        if syntax.value:
            self._assign(urls, URLS, syntax.value)
        external = self._prototype(syntax, fields)
        definition = self._find_definition(external, urls["url"])
        if definition:
            self._interfaces.compare(external, syntax.interface.items, definition)
            external.definition = definition
            external.role = definition.role
            external.also_fits = definition.also_fits
            external.copies = definition.copies
            external.levels = definition.levels
            for name, spec in fields.items():
                defined = counterpart(spec, definition)
                if defined and defined.type is spec.type and spec.type.element is not Element.NODE:
                    external.defaults[name] = defined.default
        return external


def _evident_field(parent: Node, child: Node) -> FieldSpec | None:
    """The parent's first MFNode field that accepts the child, or else its only empty SFNode field that does."""
    empty_fields = []
    for name in parent.kind.node_fields:
        spec = parent.kind.fields[name]
        if not child.kind.fits(spec.accepts):
            continue
        if spec.type.many:
            return spec
        if not parent[name]:
            empty_fields.append(spec)
    return empty_fields[0] if len(empty_fields) == 1 else None


def _has_node(items: list[tree.Item]) -> bool:
    return any(isinstance(item, tree.Node | tree.Use) for item in items)


def _unknown_type(syntax: tree.Node) -> NodeType:
    """A type for an unknown node, with a field for whatever holds nodes, so that those nodes are read as usual."""
    fields = []
    for item in syntax.items:
        if isinstance(item, tree.Field) and _has_node(tree.entries(item.value)):
            field_type = MFNode if isinstance(item.value, tree.List) else SFNode
            fields.append(declare(Access.FIELD, field_type, item.name))
    has_bare_nodes = not fields and _has_node(syntax.items)
    if has_bare_nodes or any(spec.name == "children" for spec in fields):
        fields.append(replace(ANY_NODES, name="children"))  # The walks of VRML 1.0 expect a list.
    return NodeType(syntax.type, None, *fields)
