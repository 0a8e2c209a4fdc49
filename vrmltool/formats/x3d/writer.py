"""The walk that writes a VRML97 tree as X3D's elements."""

from collections.abc import Mapping, Sequence
from typing import Any

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.output import NOT_EXPORTED
from vrmltool.common.limits import Limits, deep_recursion
from vrmltool.formats.x3d import differences
from vrmltool.formats.x3d.comments import PendingComments
from vrmltool.formats.x3d.markup import FORBIDDEN, XmlLines, comment, escaped, xml_name
from vrmltool.formats.x3d.names import node_names, prototype_names
from vrmltool.formats.x3d.scripts import x3d_urls
from vrmltool.formats.x3d.values import attribute_text
from vrmltool.language.scene import Node, Prototype, Scene, original_names
from vrmltool.language.scene.builder import build
from vrmltool.language.scene.node import Connection, new_node
from vrmltool.language.schema import VRML97, Access, Dialect, Element, FieldSpec, Trait, x3d
from vrmltool.language.schema.fields import UNIT, MFString
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.x3d import export_marks

ROOT_ATTRIBUTES = {
    "profile": "Immersive",  # This is the profile that has all of VRML97.
    "version": "3.3",
    "xmlns:xsd": "http://www.w3.org/2001/XMLSchema-instance",
    "xsd:noNamespaceSchemaLocation": "https://www.web3d.org/specifications/x3d-3.3.xsd",
}
SCRIPT = VRML97["Script"]

Statement = tree.Field | tree.Declaration


def encode(document: tree.Document, sink: Sink, limits: Limits) -> bytes:
    """The X3D file for an upgraded tree. `sink` gets what X3D changes, as it has the world's own faults already."""
    if document.x3d:  # The upgrade has made comments of the `meta` elements, which are written as they were.
        starts = {meta.start for meta in document.x3d.meta}
        document.added_comments = [added for added in document.added_comments if added.start not in starts]
    with deep_recursion(limits):
        return _Writer(build(document, Sink(), limits), document, sink).encoded()


spell_name = xml_name  # A link to a Viewpoint or a PROTO has to use this spelling too.


class _Writer:
    """Takes the meaning from a scene, and the order and the comments from the tree that it was built from."""

    def __init__(self, scene: Scene, document: tree.Document, sink: Sink) -> None:
        self._scene = scene
        self._document = document
        self._sink = sink
        self._xml = XmlLines()
        self._comments = PendingComments(document)
        self._node_names = node_names(scene)
        self._type_names = prototype_names(scene)
        self._declared = {kind.name: name for kind, name in self._type_names.items()}
        self._written: set[Node] = set()
        self._statements: list[tree.Route] = []  # The ROUTEs that the walk of the current scope has passed.
        kinds = {node.kind for scope in scene.source_scopes() for node in scope.nodes}
        self._renamed_fields: set[str] = set()
        for kind in kinds:
            self._renamed_fields.update(spec.name for spec in kind.fields.values() if spec in differences.RENAMED)

    def encoded(self) -> bytes:
        xml = self._xml
        xml.open("X3D", ROOT_ATTRIBUTES)
        xml.open("head")
        self._write_meta()
        xml.close()
        xml.open("Scene")
        notes = self._document.header.text.removeprefix(Dialect.VRML97.header).split("\n")
        self._write_comments([line.removeprefix("#") for line in notes if line.strip()])
        self._scope(self._scene, self._document.items)
        self._write_comments(self._comments.rest())
        xml.close()
        xml.close()
        return xml.encoded()

    def _write_meta(self) -> None:
        """Write our own `meta` elements, and those of an X3D original."""
        head = self._document.x3d
        pairs = [export_marks.GENERATOR]
        if head and export_marks.has_x3d_scripts(head) and "Script" in self._document.vocabulary:
            pairs.append(export_marks.X3D_SCRIPTS)
        our_names = (original_names.NODE_NAMES, original_names.PROTO_NAMES, export_marks.X3D_SCRIPTS[0])
        for meta in head.meta if head else ():
            if meta.name not in our_names and (meta.name, meta.content) != export_marks.GENERATOR:
                pairs.append((meta.name, meta.content))
        for name, content in pairs:
            self._xml.empty("meta", {"name": escaped(name), "content": escaped(content)})
        self._record_names(original_names.NODE_NAMES, {new: node.name for node, new in self._node_names.items()})
        self._record_names(original_names.PROTO_NAMES, {new: kind.name for kind, new in self._type_names.items()})

    def _record_names(self, meta_name: str, old_names: Mapping[str, str | None]) -> None:
        """Record the names that had to change, with those that an earlier export of this world has changed."""
        earlier = original_names.recorded_names(self._document, meta_name)
        originals = {new: earlier.get(old, old) for new, old in old_names.items() if old}
        if content := original_names.meta_content(originals):
            self._xml.empty("meta", {"name": meta_name, "content": escaped(content)})

    def _write_comments(self, comments: list[str]) -> None:
        for text in comments:
            self._xml.line(comment(text))

    def _scope(self, scope: Scene, items: list[tree.Item]) -> None:
        """Write the statements of a file or of a PROTO's body.

        VRML97 allows PROTOs and ROUTEs in any node, and X3D only in groups. So a PROTO goes before the root node that
        it stood in, and the ROUTEs go to the end.
        """
        outer, self._statements = self._statements, []
        prototypes: dict[tree.Item | None, Prototype] = {kind.syntax: kind for kind in scope.prototypes}
        has_nested = bool(prototypes.keys() - items)
        waiting = scope.roots[::-1]
        for item in items:
            for part in tree.walk([item]) if has_nested else [item]:
                if part in prototypes:
                    self._prototype(prototypes[part])
            self._entry(item, waiting, None)
        self._nodes(waiting[::-1], None, None)
        self._routes(scope)
        self._statements = outer

    def _routes(self, scope: Scene) -> None:
        statements = {item.start: item for item in self._statements}
        for route in scope.routes:
            source, target = route.source, route.target
            if source in self._written and target in self._written:
                self._write_comments(self._comments.around(statements.pop(route.place.start, None)))
                attributes = {
                    "fromNode": self._node_names[source],
                    "fromField": _event_name(source.kind.fields[route.source_field], "{}_changed"),
                    "toNode": self._node_names[target],
                    "toField": _event_name(target.kind.fields[route.target_field], "set_{}"),
                }
                self._xml.empty("ROUTE", attributes)
        for item in statements.values():
            self._write_comments(self._comments.left_out(item))

    def _prototype(self, kind: Prototype) -> None:
        xml, syntax = self._xml, kind.syntax
        assert syntax
        self._write_comments([*self._comments.around(syntax), *self._comments.around(syntax.interface)])
        attributes = {"name": self._type_names[kind]}
        if isinstance(syntax, tree.ExternProto):
            self._write_comments(self._comments.within(syntax.value) if syntax.value else [])
            urls = [url.value for url in tree.entries(syntax.value) if isinstance(url, tree.String)]
            xml.open("ExternProtoDeclare", attributes | {"url": attribute_text(urls, MFString, "")})
            self._interface(kind, syntax.interface)
        else:
            assert kind.body
            xml.open("ProtoDeclare", attributes)
            if kind.fields:
                xml.open("ProtoInterface")
                self._interface(kind, syntax.interface)
                xml.close()
            xml.open("ProtoBody")
            if not (kind.body.roots and self._tag(kind.body.roots[0])):
                xml.empty("Group", {})  # The first node is the one that is drawn, so no other may take its place.
            self._scope(kind.body, syntax.items)
            self._write_comments(self._comments.closing(syntax))
            xml.close()
        xml.close()

    def _interface(self, kind: Prototype, interface: tree.List) -> None:
        defaults = {name: spec.default for name, spec in kind.fields.items() if spec.holds_value and kind.body}
        holder = new_node(kind, defaults, kind.file)
        holder.annotate().origins = kind.origins
        for name, spec in kind.fields.items():
            self._field("field", holder, spec, kind.origins[name].syntax)
        self._write_comments(self._comments.closing(interface))

    def _nodes(self, nodes: Sequence[Node], value: tree.Value | None, container: str | None) -> None:
        """Write the nodes of one field. `value` is how they were written."""
        waiting = list(reversed(nodes))
        self._write_comments(self._comments.around(value) if isinstance(value, tree.List) else [])
        for item in tree.entries(value):
            self._entry(item, waiting, container)
        for node in reversed(waiting):
            self._node(node, None, container)
        self._write_comments(self._comments.closing(value) if isinstance(value, tree.List) else [])

    def _entry(self, item: tree.Item, waiting: list[Node], container: str | None) -> None:
        """Write one item of a list. `waiting` has the list's nodes that are still to come, with the next one last."""
        node = waiting[-1] if waiting else None
        if node and (item is node.syntax or (isinstance(item, tree.Use) and item.name == node.name)):
            self._node(waiting.pop(), item, container)
        elif isinstance(item, tree.Route):
            self._statements.append(item)
        elif isinstance(item, tree.Node | tree.Use):
            self._write_comments(self._comments.left_out(item))

    def _type_name(self, node: Node) -> str | None:
        """The name of a node's PROTO. A type from Python is written as the EXTERNPROTO that declares it."""
        if node.kind in self._type_names or not node.syntax or node.syntax.type in VRML97:
            return self._type_names.get(node.kind)
        return self._declared.get(node.syntax.type) if node.kind.role else None

    def _tag(self, node: Node) -> str | None:
        """The element for a node, or None if its type is unknown."""
        if self._type_name(node):
            return "ProtoInstance"
        return node.kind.name if node.kind.role and node.syntax and node.syntax.type in VRML97 else None

    def _node(self, node: Node, item: tree.Item | None, container: str | None) -> None:
        """Write a node where `item` stood. `container` is the field that holds it, unless the element above says so."""
        xml, tag = self._xml, self._tag(node)
        if tag is None:
            self._sink.report(NOT_EXPORTED, node.place(), f"X3D has no node {quoted(node.kind.name)}", lost=True)
            self._write_comments(self._comments.left_out(item) if item else [])
            return
        self._write_comments(self._comments.around(item))
        attributes = {"USE" if node in self._written else "DEF": self._node_names[node]} if node.name else {}
        if type_name := self._type_name(node):
            attributes["name"] = type_name
        if container and container != differences.CONTAINERS.get(tag, "children"):
            attributes["containerField"] = container
        if node in self._written:
            xml.empty(tag, attributes)
            return
        self._written.add(node)
        if type_name:
            self._instance(node, attributes)
        elif Trait.SCRIPT in node.kind.traits:
            self._script(node, attributes)
        else:
            self._standard_node(node, attributes)
        self._write_comments(self._comments.closing(node.syntax) if node.syntax else [])
        xml.close()

    def _standard_node(self, node: Node, attributes: dict[str, str]) -> None:
        defaults = {name: node[name] for name in x3d.other_defaults(node.kind.name)}
        self._xml.open(node.kind.name, attributes | self._attributes(node, defaults | node.values))
        self._connections(node)
        statements = self._field_statements(node)
        for name in node.values:
            self._content(node, node.kind.fields[name], statements.get(name), is_container=True)

    def _instance(self, node: Node, attributes: dict[str, str]) -> None:
        self._xml.open("ProtoInstance", attributes)
        statements = self._field_statements(node)
        for name in node.values:
            if name in statements:  # The builder also gives an instance its own copies of default nodes.
                self._field("fieldValue", node, node.kind.fields[name], statements[name])
        self._connections(node)

    def _script(self, script: Node, attributes: dict[str, str]) -> None:
        values = {name: value for name, value in script.values.items() if name in SCRIPT.fields}
        urls = values["url"] = x3d_urls(script, self._renamed_fields, self._sink)
        # Readers disagree about several CDATA sections and their place among the URLs, so all else is an attribute.
        is_one_program = len(urls) == 1 and urls[0].startswith("ecmascript:") and "]]>" not in urls[0]
        if is_one_program or not urls:
            del values["url"]
        self._xml.open("Script", attributes | self._attributes(script, values))
        statements = self._field_statements(script)
        for name, spec in script.kind.fields.items():
            if name in SCRIPT.fields:
                self._content(script, spec, statements.get(name))
            else:
                self._field("field", script, spec, statements.get(name))
        self._connections(script)
        if is_one_program:
            self._xml.line(f"<![CDATA[{urls[0]}]]>")

    def _field_statements(self, node: Node) -> dict[str, Statement]:
        """Where each of a node's fields is written. The rest of its body is dealt with here."""
        if not (node.syntax and isinstance(node.syntax.body, list)):  # A folded body has no comment and no node.
            return {}
        statements: dict[str, Statement] = {}
        for item in reversed(node.syntax.items):
            if isinstance(item, tree.Declaration) and item.name in node.kind.fields and item.name not in statements:
                statements[item.name] = item
            elif isinstance(item, tree.Field) and item.name in node.values and not isinstance(item.value, tree.Is):
                statements.setdefault(item.name, item)
        for item in node.syntax.items:
            if not isinstance(item, tree.LABELLED):
                self._entry(item, [], None)
            elif statements.get(item.name) is not item:
                is_connection = isinstance(item.value, tree.Is) and node.kind.has_member(item.name)
                comments = self._comments.of_attribute(item) if is_connection else self._comments.left_out(item)
                self._write_comments(comments)
        return statements

    def _field(self, tag: str, node: Node, spec: FieldSpec, statement: Statement | None) -> None:
        """Write a `field` or a `fieldValue` element, with the value that `node` has, if any."""
        attributes = {"name": xml_name(spec.name)}
        if tag == "field":
            attributes |= {"type": spec.type.name, "accessType": x3d.ACCESS_TYPES[spec.access]}
        if spec.holds_value and not spec.holds_nodes and spec.name in node.values:
            attributes["value"] = self._text(node, spec, node[spec.name])
        if not spec.holds_nodes:
            self._content(node, spec, statement)
        self._xml.open(tag, attributes)
        if spec.holds_nodes:
            self._content(node, spec, statement)
        self._xml.close()

    def _content(self, node: Node, spec: FieldSpec, statement: Statement | None, *, is_container: bool = False) -> None:
        """Write a field's comments and its nodes. With `is_container`, the nodes have to name the field."""
        if not spec.holds_nodes:
            self._write_comments(self._comments.of_attribute(statement) if statement else [])
            return
        self._write_comments(self._comments.around(statement))
        held = node.values.get(spec.name)
        nodes = [held] if isinstance(held, Node) else held or []
        container = differences.field_name(spec) if is_container else None
        self._nodes(nodes, statement.value if statement else None, container)

    def _connections(self, node: Node) -> None:
        if node.notes and node.notes.connections:
            self._xml.open("IS")
            for connection in node.notes.connections:
                inner = _event_name(node.kind.fields[connection.inner], _form_of(connection))
                self._xml.empty("connect", {"nodeField": inner, "protoField": xml_name(connection.outer)})
            self._xml.close()

    def _attributes(self, node: Node, values: dict[str, Any]) -> dict[str, str]:
        """The attributes for those of a standard node's values that are not nodes."""
        attributes = {}
        for name, value in values.items():
            spec = node.kind.fields[name]
            if spec.holds_value and not spec.holds_nodes and not differences.says_nothing(spec, value):
                allowed = differences.within_schema(spec, value)
                if allowed is not value and spec.range is UNIT:
                    message = f"X3D allows only 0 to 1 in {quoted(name)}, so the nearest such value is written"
                    self._sink.report(NOT_EXPORTED, node.place(name), message)
                attributes[differences.field_name(spec)] = self._text(node, spec, allowed)
        return attributes

    def _text(self, node: Node, spec: FieldSpec, value: Any) -> str:
        if spec.type.element is Element.STRING and FORBIDDEN.search("".join(value)):
            message = f"XML cannot hold the control characters in {quoted(spec.name)}, so each becomes U+FFFD"
            self._sink.report(NOT_EXPORTED, node.place(spec.name), message)
        return attribute_text(value, spec.type, self._xml.indent + XmlLines.STEP)


def _event_name(spec: FieldSpec, form: str) -> str:
    """X3D's name for an event. `form`, such as `set_{}`, makes it from the name of an exposedField."""
    name = xml_name(differences.field_name(spec))
    return form.format(name) if spec.access is Access.EXPOSED else name


def _form_of(connection: Connection) -> str:
    if connection.value:
        return "{}"
    return "set_{}" if connection.inward else "{}_changed"
