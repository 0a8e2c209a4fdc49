"""X3D's XML encoding (ISO/IEC 19776-1) as the tree that its classic encoding would give."""

import re
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field

from vrmltool.common.diagnostics import Sink, WorldError, quoted
from vrmltool.common.diagnostics.catalogue.syntax import NOT_VRML, XML
from vrmltool.common.limits import Limits, deep_recursion
from vrmltool.common.source import Source
from vrmltool.language.schema import Access, Dialect, x3d
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.passages import Passage
from vrmltool.language.syntax.script_schemes import ANY_SCRIPT_SCHEME
from vrmltool.language.syntax.x3d.attributes import (
    AttributeValues,
    initial_value,
    string_of,
    with_blank_references_as_spaces,
)
from vrmltool.language.syntax.x3d.elements import Element, Markup
from vrmltool.language.syntax.x3d.names import NameRespeller
from vrmltool.language.syntax.x3d.use_order import UseOrder
from vrmltool.language.syntax.x3d.xml_statements import HTML_ATTRIBUTES, Statements, is_for_xml_itself

# This pattern matches a line of a comment, without the blanks around it.
COMMENT_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
ACCESS = {**x3d.ACCESS_BY_NAME, **{access.value: access for access in Access}}  # Early files have VRML97's words.
WITH_VALUE = (Access.FIELD, Access.EXPOSED)
DOCUMENTATION = "appinfo documentation"
NOT_FIELDS = ("DEF", "USE", "containerField")
NODE_TYPES = ("SFNode", "MFNode")
STATEMENT_TAGS = ("ProtoDeclare", "ExternProtoDeclare", "ROUTE", "IMPORT", "EXPORT")
# These elements stand only in certain others. Anywhere else they would be taken for nodes.
PART_TAGS = ("X3D", "head", "Scene", "ProtoInterface", "ProtoBody", "field", "fieldValue", "IS", "connect", "meta")

Fields = dict[str, x3d.X3dField]


def read_xml(source: Source, sink: Sink, limits: Limits) -> tree.Document:
    """The tree of a file in XML. Raises WorldError if the file is ill-formed, is not X3D or is past a limit."""
    with deep_recursion(limits):
        markup = Markup(source, sink, limits)
        if markup.root.tag.rpartition(":")[2] != "X3D":
            raise WorldError.at(NOT_VRML, Source(source.name).place(), "the file is not VRML: it is XML")
        return _Reader(source, markup, sink, limits).document()


@dataclass
class _Scope:
    """What is in force in the file, or in the body of one PROTO."""

    types: ChainMap[str, x3d.X3dNode]  # The PROTOs that have been declared.
    interface: Fields = field(default_factory=dict)
    names: dict[str, tree.Node] = field(default_factory=dict)


class _Reader:
    def __init__(self, source: Source, markup: Markup, sink: Sink, limits: Limits) -> None:
        self._source = source
        self._markup = markup
        self._sink = sink
        self._limits = limits
        self._statements = Statements(source, markup, sink)
        self._head = self._statements.head_of_root()
        header = tree.Word("#X3D V{}.{} utf8".format(*self._head.version), 0, 0)
        self._document = tree.Document(source, Dialect.X3D, header, intact=source.lossless, x3d=self._head)
        self._document.plain_text = with_blank_references_as_spaces(source.text)
        self._values = AttributeValues(self._document, markup, sink)
        self._built_in = x3d.node_types_in(self._head.version)
        self._scope = _Scope(ChainMap())
        self._targets: dict[tree.Use, tree.Node] = {}
        self._is_reordered = False
        self._depth = 0

    def document(self) -> tree.Document:
        document = self._document
        for tag, child in self._statements.children(self._markup.root, "head", "Scene"):
            if tag == "head":
                self._statements.read_head(child, self._head)
            else:
                self._statements.check(child)
                document.items += self._scene(child)
        if self._is_reordered:
            UseOrder(self._targets, self._source, self._sink).restore(document.items)
        NameRespeller(self._source, self._sink).respell(document.items)
        document.comments = []
        for start, end in self._markup.comments:
            for line in COMMENT_LINE.finditer(self._source.text, start, end):
                document.comments.append(tree.Word(f"# {line[0]}", *line.span()))
        return document

    def _scene(self, parent: Element) -> list[tree.Item]:
        """The nodes and statements in an element, in their order."""
        items = []
        for element in _taken(parent.children):
            is_statement = self._statements.tag(element) in STATEMENT_TAGS
            if item := self._statement(element) if is_statement else self._node_or_use(element, parent):
                items.append(item)
        return items

    # Nodes

    def _node_or_use(self, element: Element, parent: Element) -> tree.Node | tree.Use | None:
        statements = self._statements
        tag = statements.tag(element)
        if tag in PART_TAGS:
            statements.report(element, f"{quoted(element.tag)} cannot stand in {quoted(parent.tag)}")
            return None
        if used := statements.word(element, "USE"):
            return self._use(element, used)
        type_name = tree.Word(tag, element.tag_span[1] - len(tag))
        if tag == "ProtoInstance":
            named = statements.word(element, "name")
            if named is None:
                statements.report(element, f"{quoted(element.tag)} needs the attribute 'name'")
                return None
            type_name = named
        name = statements.word(element, "DEF")
        node = tree.Node(type_name.text, name.text if name else None, [], element.start, type_name.start, element.end)
        if name:
            self._scope.names[name.text] = node
        self._depth += 1
        self._limits.check("depth", self._depth, self._source.place(*element.tag_span), "the depth of nesting")
        self._fill(node, element)
        self._depth -= 1
        self._document.vocabulary.add(node.type)
        self._document.vocabulary.update(item.name for item in node.items if isinstance(item, tree.Field))
        return node

    def _use(self, element: Element, name: tree.Word) -> tree.Use:
        for attribute in element.attributes.values():
            if attribute.name not in ("USE", "containerField", "name", *HTML_ATTRIBUTES):
                place = self._source.place(attribute.start, attribute.start + len(attribute.name))
                self._sink.report(XML, place, f"{quoted(attribute.name)} has no effect beside USE")
        self._statements.check_no_text(element)
        self._statements.check_no_children(element)
        self._document.has_use = True
        use = tree.Use(name.text, element.start, element.end)
        if name.text in self._scope.names:
            self._targets[use] = self._scope.names[name.text]
        return use

    def _kind(self, type_name: str) -> x3d.X3dNode | None:
        return self._scope.types.get(type_name) or self._built_in.get(type_name)

    def _fill(self, node: tree.Node, element: Element) -> None:
        """Give a node its fields. The PROTOs among its children go before those, and the ROUTEs after them."""
        kind = self._kind(node.type)
        fields = kind.fields if kind else {}
        is_instance = self._statements.tag(element) == "ProtoInstance"
        items = node.items
        items += self._attribute_fields(element, node.type, fields, is_instance)
        statements: list[tree.Item] = []
        links: list[tree.Field] = []
        lists: dict[str, tree.List] = {}
        for child in _taken(element.children):
            tag = self._statements.tag(child)
            if tag in STATEMENT_TAGS:
                statements += filter(None, [self._statement(child)])
            elif tag == "IS":
                links += self._links(child)
            elif tag == "field" and not is_instance:
                items += filter(None, [self._declaration(child, statements)])
            elif tag == "fieldValue" and is_instance:
                items += filter(None, [self._field_value(child, fields, statements)])
            elif entry := self._node_or_use(child, element):
                self._add_child(items, lists, self._container(child, entry, fields), entry, fields)
        if element.text:
            self._add_source_text(node, element, fields)
        if links:
            self._connect(items, links)
        if statements:
            items[:0] = [item for item in statements if isinstance(item, tree.PROTOTYPES)]
            items += [item for item in statements if not isinstance(item, tree.PROTOTYPES)]

    def _attribute_fields(self, element: Element, node_type: str, fields: Fields, is_instance: bool) -> list[tree.Item]:
        items: list[tree.Item] = []
        for name, attribute in element.attributes.items():
            known = fields.get(name)
            if name in NOT_FIELDS or (is_instance and name == "name"):
                continue
            if (known is None or is_instance) and (name in HTML_ATTRIBUTES or is_for_xml_itself(name)):
                continue
            value = self._values.read(attribute, known.type if known else None, node_type)
            if value is None and known is None:
                value = tree.String.of("", attribute.value_start - 1, attribute.value_end + 1)
            if value:  # A blank attribute leaves the default in force.
                items.append(tree.Field(name, value, attribute.start))
        return items

    def _container(self, element: Element, entry: tree.Node | tree.Use, fields: Fields) -> str:
        """The name of the field that holds a child, among the `fields` of its parent."""
        if named := self._statements.word(element, "containerField"):
            return named.text
        node = self._targets.get(entry) if isinstance(entry, tree.Use) else entry
        type_name = node.type if node else self._statements.tag(element)
        if type_name in self._scope.types:
            # The standard says `children`. Where the parent has none, browsers go by the PROTO's first node.
            usual = ["children", self._scope.types[type_name].container]
        else:
            usual = [x3d.default_container(type_name, version) for version in (self._head.version, (3, 3))]
        for name in usual:
            if name in fields and fields[name].type in NODE_TYPES:
                return name
        holders = [name for name, known in fields.items() if known.type in NODE_TYPES and known.access in WITH_VALUE]
        holders = [name for name in holders if name != "metadata"]
        return holders[0] if len(holders) == 1 else usual[0]

    def _add_child(
        self,
        items: list[tree.Item],
        lists: dict[str, tree.List],
        name: str,
        child: tree.Node | tree.Use,
        fields: Fields,
    ) -> None:
        """Put a child into a field among `items`. `lists` has the value of each field that takes several."""
        if name in fields and fields[name].type == "SFNode":
            items.append(tree.Field(name, child, child.start))
            return
        if name not in lists:
            lists[name] = tree.List([], child.start)
            items.append(tree.Field(name, lists[name], child.start))
        last = items[-1]
        self._is_reordered |= not (isinstance(last, tree.Field) and last.value is lists[name])
        lists[name].items.append(child)
        lists[name].end = child.end

    def _add_source_text(self, node: tree.Node, element: Element, fields: Fields) -> None:
        """Make the text in a Script or a shader its last URL, as the text is tried after those of `url`."""
        if "url" not in fields or not (node.type == "Script" or node.type.startswith("Shader")):
            self._statements.check_no_text(element)
            return
        code = Passage.joined(element.text).stripped()
        start, end = code.span
        if not code.text:
            return
        if node.type == "Script" and not ANY_SCRIPT_SCHEME.match(code.text):
            scheme = "ecmascript:"
            code = Passage.joined([Passage(scheme, [start] * (len(scheme) + 1)), code])
        urls: list[tree.Item] = [string_of(code, start, end)]
        for item in node.items:
            if isinstance(item, tree.Field) and item.name == "url" and isinstance(item.value, tree.List):
                if item.value.items:
                    item.value.items += urls
                    return
                node.items.remove(item)
                break
        node.items.append(tree.Field("url", tree.List(urls, start, end), start))

    def _field_value(self, element: Element, fields: Fields, statements: list[tree.Item]) -> tree.Field | None:
        words = self._statements.words(element, "name", "value")
        if words is None:
            return None
        known = fields.get(words[0].text)
        value = self._value(element, known.type if known else None, statements)
        if value is None:
            value = initial_value(known.type if known else "MFNode", words[0].end)
        return tree.Field(words[0].text, value, words[0].start)

    def _value(self, element: Element, type_name: str | None, statements: list[tree.Item]) -> tree.Value | None:
        """The value of a `field` or a `fieldValue`. Any statements among its nodes are added to `statements`."""
        inside = self._scene(element)
        statements += [item for item in inside if isinstance(item, tree.STATEMENTS)]
        nodes = [item for item in inside if isinstance(item, tree.Node | tree.Use)]
        attribute = element.attributes.get("value")
        value = self._values.read(attribute, type_name) if attribute else None
        if not nodes:
            return value
        if value and type_name not in NODE_TYPES:
            self._statements.report(element, f"{quoted(element.tag)} has both a value and nodes")
            return value
        if len(nodes) == 1 and type_name != "MFNode":
            return nodes[0]
        return tree.List([*nodes], nodes[0].start, nodes[-1].end)

    def _links(self, element: Element) -> list[tree.Field]:
        """The `name IS name` for each `connect` in an IS element."""
        self._statements.check(element)
        links = []
        for _, child in self._statements.children(element, "connect"):
            self._statements.check_no_children(child)
            if words := self._statements.words(child, "nodeField protoField"):
                inner, outer = words
                links.append(tree.Field(inner.text, tree.Is(outer.text, outer.start, outer.end), inner.start))
                self._document.vocabulary.add(inner.text)
        return links

    def _connect(self, items: list[tree.Item], links: list[tree.Field]) -> None:
        """Add each IS to a node's items. It replaces the field's own value, unless it only passes events."""
        unlinked = {item.name: item for item in items if isinstance(item, tree.LABELLED)}
        replaced = set()
        for link in links:
            assert isinstance(link.value, tree.Is)
            outer = self._scope.interface.get(link.value.name)
            gives_value = outer is not None and outer.access in WITH_VALUE
            own = unlinked.get(link.name)
            if isinstance(own, tree.Declaration) and (gives_value or own.value is None):
                unlinked.pop(link.name).value = link.value
                continue
            if own and gives_value:
                replaced.add(unlinked.pop(link.name))
            items.append(link)
        items[:] = [item for item in items if item not in replaced]

    # Statements

    def _statement(self, element: Element) -> tree.Item | None:
        statements = self._statements
        tag = statements.tag(element)
        if tag == "ProtoDeclare":
            return self._proto(element)
        if tag == "ExternProtoDeclare":
            return self._externproto(element)
        statements.check_no_children(element)
        alias = statements.word(element, "AS")
        if tag == "EXPORT":
            words = statements.words(element, "localDEF", "AS")
            return tree.Export(words[0], alias, element.start, element.end) if words else None
        if tag == "IMPORT":
            exported = "exportedDEF" if "exportedDEF" in element.attributes else "importedDEF"  # X3D 3.0 had the first.
            words = statements.words(element, f"inlineDEF {exported}", "AS")
            return tree.Import(words[0], words[1], alias, element.start, element.end) if words else None
        words = statements.words(element, "fromNode fromField toNode toField")
        if words is None:
            return None
        self._document.vocabulary.update((words[1].text, words[3].text))
        return tree.Route(words[0], words[1], words[2], words[3], element.start)

    def _declaration(
        self, element: Element, statements: list[tree.Item], *, is_external: bool = False
    ) -> tree.Declaration | None:
        words = self._statements.words(element, "name type accessType", f"value {DOCUMENTATION}")
        if words is None:
            return None
        name, type_name, access = words
        if access.text not in ACCESS:
            place = self._source.place(access.start, access.end)
            hint = f"they are {', '.join(x3d.ACCESS_BY_NAME)}"
            self._sink.report(XML, place, f"{quoted(access.text)} is not an access type", hint=hint, lost=True)
            return None
        value = self._value(element, type_name.text, statements)
        if ACCESS[access.text] in WITH_VALUE and not is_external:
            value = value or initial_value(type_name.text, name.end)
        elif value:
            what = "a field of an EXTERNPROTO" if is_external else f"an {access.text} field"
            self._statements.report(element, f"{what} takes no value", lost=False)
            value = None
        return tree.Declaration(
            access.text, type_name.text, name.text, value, element.start, type_name.start, name.start
        )

    def _interface(self, element: Element, statements: list[tree.Item], *, is_external: bool) -> tree.List:
        interface = tree.List([], element.start, element.end)
        for _, child in self._statements.children(element, "field"):
            interface.items += filter(None, [self._declaration(child, statements, is_external=is_external)])
        return interface

    def _proto(self, element: Element) -> tree.Proto | None:
        words = self._statements.words(element, "name", DOCUMENTATION)
        if words is None:
            return None
        name = words[0]
        proto = tree.Proto(name.text, tree.List([], name.end, name.end), [], element.start, name.start, element.end)
        outer = self._scope
        self._scope = _Scope(outer.types.new_child())
        for tag, child in self._statements.children(element, "ProtoInterface", "ProtoBody"):
            self._statements.check(child)
            if tag == "ProtoBody":
                proto.items += self._scene(child)
            else:
                earlier = proto.interface.items
                proto.interface = self._interface(child, proto.items, is_external=False)
                proto.interface.items[:0] = earlier
                self._scope.interface = _fields_of(proto.interface)
        first = next((item for item in proto.items if isinstance(item, tree.Node)), None)
        kind = self._kind(first.type) if first else None
        outer.types[name.text] = x3d.X3dNode("", kind.container if kind else "children", _fields_of(proto.interface))
        self._scope = outer
        return proto

    def _externproto(self, element: Element) -> tree.ExternProto | None:
        words = self._statements.words(element, "name", f"url {DOCUMENTATION}")
        if words is None:
            return None
        name = words[0]
        interface = self._interface(element, [], is_external=True)
        url = element.attributes.get("url")
        urls = self._values.read(url, "MFString") if url else initial_value("MFString", name.end)
        self._scope.types[name.text] = x3d.X3dNode("", "children", _fields_of(interface))
        self._document.has_externproto = True
        return tree.ExternProto(name.text, interface, urls, element.start, name.start)


def _fields_of(interface: tree.List) -> Fields:
    fields = {"metadata": x3d.X3dField(Access.EXPOSED, "SFNode")}
    for name, declaration in tree.declarations(interface.items).items():
        fields[name] = x3d.X3dField(ACCESS[declaration.access], declaration.type or "")
    return fields


def _taken(elements: list[Element]) -> Iterator[Element]:
    """Yield the elements and empty their list, so that each is freed once it is in the tree."""
    elements.reverse()
    while elements:
        yield elements.pop()
