"""The walk that finds the extensions in a tree and puts standard VRML97 in their place."""

import re
from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.scene import EXTENSION_NODE
from vrmltool.common.diagnostics.catalogue.upgrading import APPROXIMATED
from vrmltool.files.urls import UrlStatus, is_relative
from vrmltool.files.world_files import Files
from vrmltool.language.dialects.extensions import library
from vrmltool.language.dialects.extensions.effects import event_has_effect, has_effect
from vrmltool.language.dialects.extensions.geometry import COMPUTED, Array
from vrmltool.language.dialects.extensions.rewrites import (
    APPROXIMATIONS,
    CONTACT_EVENTS,
    RENAMED,
    WRAPPERS,
    X3D_FIELDS,
    Renaming,
)
from vrmltool.language.dialects.remarks import comment_out, remark
from vrmltool.language.scene.literals import literal
from vrmltool.language.schema import VRML97, Access, Dialect, FieldType
from vrmltool.language.schema.extensions import EXTENSION_NODES
from vrmltool.language.schema.fields import VRML97_TYPES, MFVec3f, declare
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.ecmascript import INLINE_SCHEME, parse_program
from vrmltool.language.syntax.values import UNREAD, ValueFault, decode

Interface: TypeAlias = tree.Proto | tree.ExternProto

BROWSERS_URL = re.compile(r"(?i)^urn:|blaxxun|bitmanagement|parallelgraphics|cortona|web3d|castle-engine|h-?anim")
# An author may well give these names to a PROTO of their own, so only a browser's URL makes them the extension.
EVERYDAY_WORDS = {"Circle", "Polygon", "Rectangle", "Selection"}
HOLDERS_OF_ARRAYS = {"coord": "Coordinate", "texCoord": "TextureCoordinate"}
EVENT_AFFIX = re.compile(r"^set_|_changed$")
# A tree that names none of these has nothing to translate.
WORDS = {*EXTENSION_NODES, *X3D_FIELDS, "isLoaded", "mediaTime", "children_changed", "load", "set_load"}


def translate_extensions(
    document: tree.Document,
    sink: Sink,
    budget: Budget,
    files: Files,
    *,
    declared: Iterable[str] = (),
    to_file: bool = False,
) -> None:
    """Change the tree in place. Runs under `deep_recursion`.

    `declared` are types that the text may use without declaring them. With `to_file`, an extension that has no standard
    form is declared as an EXTERNPROTO, so that others can skip it.
    """
    if document.dialect is not Dialect.VRML1 and (
        document.has_externproto or not WORDS.isdisjoint(document.vocabulary)
    ):
        _Translator(document, sink, budget, files, to_file).run(declared)


def is_supplied(name_or_url: str) -> bool:
    """Whether we have a standard form for an extension, which may be given by the URL of its EXTERNPROTO."""
    name = _last_word(name_or_url)
    return library.is_defined(name) or any(name in each for each in (COMPUTED, RENAMED, WRAPPERS))


def _last_word(url: str) -> str:
    return re.split(r"[:#/]", url)[-1]


@dataclass
class _Names:
    """What is known in one scope: a file, or a PROTO's body."""

    # For each declared type: the extension that it stands for, or None if the world defines it.
    types: ChainMap[str, tuple[str, tree.ExternProto] | None] = field(default_factory=ChainMap)
    proto: tree.Proto | None = None
    nodes: dict[str, tuple[tree.Node, tree.Item]] = field(default_factory=dict)  # each with the root item that holds it
    displaced: dict[str, tree.Node | tree.Use | None] = field(default_factory=dict)  # what to put where it is USEd


class _Translator:
    def __init__(self, document: tree.Document, sink: Sink, budget: Budget, files: Files, to_file: bool) -> None:
        self.document, self.sink, self.budget = document, sink, budget
        self._files = files
        self._to_file = to_file
        self._root: tree.Item  # the item of the file's top level that is being walked
        self._stand_ins: dict[str, Interface] = {}  # by the name of the type
        self._users: dict[str, set[tree.Item]] = {}  # the root items that use each
        self._instances: dict[tree.Node, Interface] = {}
        self._rewritten: dict[tree.Node, Renaming] = {}
        self._replaced: set[tree.Item] = set()  # the EXTERNPROTOs that are no longer needed
        self._extensions: dict[tree.Node, str] = {}  # The extension of each instance of the library's PROTOs.
        self._approximated: set[tree.Item] = set()

    def run(self, declared: Iterable[str]) -> None:
        names, roots = _Names(ChainMap(dict.fromkeys(declared))), []
        for root in self.document.items:
            self._root = root
            roots.append((root, self._items([root], names, None)))
        items: list[tree.Item] = []
        undeclared, has_proto = dict(self._stand_ins), False
        for root, translated in roots:
            needed = [name for name in undeclared if root in self._users[name]]
            if isinstance(root, tree.Proto) and not has_proto:
                # The first PROTO has to stay the first, as a URL without a fragment names it (4.9.3).
                root.items[:0] = [tree.copied(undeclared[name], {}) for name in needed]
                has_proto = True
            else:
                items += [undeclared.pop(name) for name in needed]
            items += [item for item in translated if item not in self._replaced]
        self.document.items = items

    def approximate(self, item: tree.Item, message: str, *, lost: bool = False) -> None:
        start = item.type_start if isinstance(item, tree.Node) else item.start
        self.sink.report(APPROXIMATED, self.document.source.place(start), message, lost=lost)
        remark(self.document, start, message)
        self._approximated.add(item)

    def _items(self, items: list[tree.Item], names: _Names, holder: str | None) -> list[tree.Item]:
        """The items that take the place of these. `holder` is the field that they stand in."""
        translated: list[tree.Item] = []
        for item in items:
            new: tree.Item | None = item
            if isinstance(item, tree.Node):
                new = self._node(item, names, holder)
            elif isinstance(item, tree.Use) and item.name in names.displaced:
                new = self._displaced(item, names, holder)
            elif isinstance(item, tree.Use) and holder == "appearance" and item.name in names.nodes:
                self._use_as_appearance(item.name, names)
            elif isinstance(item, tree.LABELLED):
                new = self._field(item, names)
            elif isinstance(item, tree.Route):
                new = self._route(item, names)
            elif isinstance(item, tree.Proto):
                inner = _Names(names.types.new_child(), item)
                item.interface.items = self._items(item.interface.items, inner, None)
                item.items = self._items(item.items, inner, None)
                names.types[item.name] = None
            elif isinstance(item, tree.ExternProto):
                names.types[item.name] = (extension, item) if (extension := self._extension_of(item)) else None
            if new:
                translated.append(new)
        return translated

    def _field(self, item: tree.Field | tree.Declaration, names: _Names) -> tree.Item:
        if isinstance(item.value, tree.List):
            item.value.items = self._items(item.value.items, names, item.name)
        elif isinstance(item.value, tree.Node | tree.Use):
            translated: list[Any] = self._items([item.value], names, item.name)
            item.value = (
                translated[0] if translated else tree.List([]) if item.name == "children" else tree.Word("NULL")
            )
        return item

    def _extension_of(self, external: tree.ExternProto) -> str | None:
        urls = [each.value for each in tree.entries(external.value) if isinstance(each, tree.String)]
        browsers = [url for url in urls if BROWSERS_URL.search(url)]
        for name in (*map(_last_word, browsers), external.name):
            has_children = "children" in tree.declarations(external.interface.items)
            if (is_supplied(name) and (browsers or name not in EVERYDAY_WORDS)) or (
                browsers and has_children and name in EXTENSION_NODES
            ):
                return None if any(map(self._leads_to_file, urls)) else name
        return None

    def _leads_to_file(self, url: str) -> bool:
        """A file outside the root may well be there, so a text that is written keeps its link to it."""
        target = self._files.resolver.resolve(url, self.document.source.path)
        is_moved = self._to_file and not self._files.options.self_contained
        may_exist = is_moved and target.status is UrlStatus.OUTSIDE and is_relative(url)
        return url[:5].lower() == "data:" or bool(target.path) or may_exist

    def _node(self, node: tree.Node, names: _Names, holder: str | None) -> tree.Item | None:
        is_declared = node.type in names.types
        extension, external = names.types.get(node.type) or (None, None)
        if not is_declared and node.type in EXTENSION_NODES and EXTENSION_NODES[node.type] != "Open Inventor":
            extension = node.type
        if node.name:
            names.nodes[node.name] = node, self._root
            names.displaced.pop(node.name, None)
        if extension:
            if why := APPROXIMATIONS.get(extension):
                self.approximate(node, f"{extension} becomes a standard node: {why}")
            if extension in WRAPPERS:
                self._replaced.update(filter(None, [external]))
                return self._unwrap(node, WRAPPERS[extension], names, holder)
            self._extension(node, extension, external, names)
        elif not is_declared and (node.type in X3D_FIELDS or node.type in CONTACT_EVENTS):
            self._standard(node, names, holder)
        if isinstance(node.body, list):
            node.items = self._items(node.items, names, None)
        return node

    def _extension(self, node: tree.Node, extension: str, external: tree.ExternProto | None, names: _Names) -> None:
        if extension in COMPUTED:
            self._compute(node, extension, names)
        elif extension == "InlineLoadControl":
            node.type = "Inline"
            self._standard(node, names, None)
        elif extension in RENAMED:
            self._rename(node, RENAMED[extension], names)
        elif library.is_defined(extension):
            self._instantiate(node, extension, external, names)
        elif external or any(isinstance(each, tree.Field) and each.name == "children" for each in node.items):
            self.approximate(node, f"{extension} becomes a plain group of its children")
            self._instantiate(node, "AnyGroup", external, names)
        elif self._to_file:
            message = f"{extension} is a node of {EXTENSION_NODES[extension]}, not of VRML97"
            is_shown = not extension.startswith("Metadata")
            self.sink.report(EXTENSION_NODE, self.document.source.place(node.type_start), message, lost=is_shown)
            self._instantiate(node, None, None, names)
        self._replaced.update(filter(None, [external]))

    def _standard(self, node: tree.Node, names: _Names, holder: str | None) -> None:
        """A standard node that has X3D's spellings or Contact's additions."""
        fields = [item for item in node.items if isinstance(item, tree.Field)] if isinstance(node.body, list) else []
        for item in fields:
            item.name = _renamed(item.name, X3D_FIELDS.get(node.type, {}))
        if node.type == "Switch" and holder == "appearance":
            node.type = "AppearanceSwitch"
            self._instantiate(node, node.type, None, names)
        for item in fields:
            if node.type == "Inline" and item.name == "load" and not has_effect(node.type, item):
                self._drop(node, item, names)
            else:
                self._use_event(node, item.name, names)
        if node.type == "Inline" and node.name and self._scripts_name_load:
            self._use_event(node, "load", names)

    @cached_property
    def _scripts_name_load(self) -> bool:
        """Whether a Script may load or unload an Inline, which then needs the PROTO that can."""
        if "InlineLoadControl" not in self.document.vocabulary and "load" not in self.document.vocabulary:
            return False
        for item in tree.walk(self.document.items):
            if isinstance(item, tree.String) and INLINE_SCHEME.match(item.value):
                program = parse_program(item.value)
                if any(program.spelling(name) in ("load", "set_load") for name in program.properties):
                    return True
        return False

    def _use_as_appearance(self, name: str, names: _Names) -> None:
        """A Switch of Appearances that is defined among children moves into a Shape there, which is not drawn."""
        switch, root = names.nodes[name]
        if switch.type == "Switch" and switch.type not in names.types:
            chooser = tree.Node("AppearanceSwitch", name, switch.items, switch.start, switch.type_start, switch.end)
            shape = tree.Node("Shape", None, [tree.Field("appearance", chooser)])
            switch.name, switch.items, names.nodes[name] = None, [tree.Field("choice", shape)], (chooser, root)
            self._instantiate(chooser, chooser.type, None, names)
            self._users[chooser.type].add(root)

    def _use_event(self, node: tree.Node, word: str, names: _Names) -> None:
        if EVENT_AFFIX.sub("", word) in CONTACT_EVENTS.get(node.type, ()) and node.type not in names.types:
            node.type += "Ex"
            self._instantiate(node, node.type, None, names)
            if node.name:
                self._users[node.type].add(names.nodes[node.name][1])

    def _instantiate(
        self, node: tree.Node, extension: str | None, external: tree.ExternProto | None, names: _Names
    ) -> None:
        """Make the node an instance of the library's PROTO, or with no `extension` of an EXTERNPROTO without a URL."""
        if node.type not in self._stand_ins:
            unknown = tree.ExternProto(node.type, tree.List([]), tree.List([]))
            self._stand_ins[node.type] = library.definition(extension, node.type) if extension else unknown
        interface = self._instances[node] = self._stand_ins[node.type]
        if extension:
            self._extensions[node] = extension
        self._users.setdefault(node.type, set()).add(self._root)
        for each in tree.declarations(external.interface.items).values() if external else ():
            if each.type in VRML97_TYPES and not library.declaration_of(interface, each.name):
                library.add_declaration(interface, each.access, each.type, each.name)
        for item in [each for each in node.items if isinstance(each, tree.Field)]:
            if extension == "BooleanSequencer" and item.name == "keyValue" and not isinstance(item.value, tree.Is):
                truths = [isinstance(each, tree.Word) and each.text == "TRUE" for each in tree.entries(item.value)]
                item.value = literal(np.array(truths, int), VRML97_TYPES["MFInt32"])
            if item.name == "proxy":  # It only spared the browser some work, and may be bare geometry.
                self._drop(node, item, names)
            elif not library.declaration_of(interface, item.name):
                outer = self._outer(item, names)
                if type_name := outer.type if outer else library.type_for(item.value):
                    library.add_declaration(interface, outer.access if outer else Access.EXPOSED, type_name, item.name)
                else:
                    self._drop(node, item, names)
        # A declaration that was added for the world's sake does nothing.
        for given in node.items:
            if extension and isinstance(given, tree.Field) and not library.acts_on(extension, given.name):
                self._report_effect(node, given)

    def _report_effect(self, node: tree.Node, item: tree.Field) -> None:
        """Report a field that does nothing in the translation, unless the message about the whole node covers it."""
        if has_effect(node.type, item) and node not in self._approximated:
            message = f"{quoted(item.name)} has no effect in VRML97"
            self.sink.report(APPROXIMATED, self.document.source.place(item.start), message, lost=True)

    def _outer(self, item: tree.Field, names: _Names) -> tree.Declaration | None:
        """The declaration that IS joins a field to."""
        is_joined = isinstance(item.value, tree.Is) and names.proto
        return library.declaration_of(names.proto, item.value.name) if is_joined else None  # type: ignore[arg-type, union-attr]

    def _compute(self, node: tree.Node, extension: str, names: _Names) -> None:
        reader = _FieldReader(self, node, names)
        try:
            standard, values = COMPUTED[extension](reader)
        except ValueError as error:
            self.approximate(node, f"this {extension} is left out: {error}", lost=True)
            standard, values = "PositionInterpolator" if extension.endswith("Interpolator") else "PointSet", {}
        kept = VRML97[standard].fields.keys() - values.keys()
        for item in [each for each in node.items if isinstance(each, tree.Field) and each.name not in kept]:
            self._drop(node, item, names, silently=item.name in reader.used)
        self._rename(node, Renaming(standard), names)
        for name, value in values.items():
            if name in HOLDERS_OF_ARRAYS:
                kind = VRML97[HOLDERS_OF_ARRAYS[name]]
                points = literal(_rounded(value), kind.fields["point"].type)
                node.items.append(tree.Field(name, tree.Node(kind.name, None, [tree.Field("point", points)])))
            else:
                node.items.append(tree.Field(name, literal(_rounded(value), VRML97[standard].fields[name].type)))

    def _rename(self, node: tree.Node, renaming: Renaming, names: _Names) -> None:
        node.type, kind = renaming.standard, VRML97[renaming.standard]
        self._rewritten[node] = renaming
        lists: dict[str, tree.List] = {}
        for item in [each for each in node.items if isinstance(each, tree.Field)]:
            old, item.name = item.name, _renamed(item.name, renaming.fields)
            spec = kind.fields.get(item.name) or kind.event_in(item.name) or kind.event_out(item.name)
            nodes: list[tree.Item] = [
                each for each in tree.entries(item.value) if isinstance(each, tree.Node | tree.Use)
            ]
            if spec is None or (old != item.name and isinstance(item.value, tree.Is)):
                self._drop(node, item, names)
            elif spec.holds_nodes and not spec.type.many and isinstance(item.value, tree.List):
                item.value = nodes[0] if nodes else tree.Word("NULL")  # type: ignore[assignment]
                self._displace(nodes[1:], names)
            elif spec.holds_nodes and spec.type.many and old != item.name:
                if item.name in lists:
                    node.items.remove(item)
                item.value = lists.setdefault(item.name, tree.List([]))
                item.value.items += nodes

    def _unwrap(self, node: tree.Node, fields: tuple[str, ...], names: _Names, holder: str | None) -> tree.Item | None:
        values = [item.value for item in node.items if isinstance(item, tree.Field) and item.name in fields]
        inner = next(
            (each for value in values for each in tree.entries(value) if isinstance(each, tree.Node | tree.Use)), None
        )
        self._displace(
            [
                each
                for item in node.items
                for value in tree.parts(item)
                for each in tree.entries(value)
                if each is not inner
            ],
            names,
        )
        if inner is None:
            self.approximate(node, f"this {node.type} is left out, as it holds no node to use", lost=bool(values))
        elif isinstance(inner, tree.Node) and not inner.name:
            inner.name, node.name = node.name, None
        if node.name:
            names.displaced[node.name] = inner and tree.Use(str(inner.name))
        return next(iter(self._items([inner] if inner else [], names, holder)), None)

    def _drop(self, node: tree.Node, item: tree.Field, names: _Names, *, silently: bool = False) -> None:
        node.items.remove(item)
        self._displace([item], names)
        if not silently:
            comment_out(self.document, item, f"VRML97 has no field for {quoted(item.name)}")
            if isinstance(item.value, tree.Is):
                self.approximate(item, f"{quoted(item.name)} is no longer joined to its PROTO", lost=True)
            else:
                self._report_effect(node, item)

    def _displace(self, items: list[tree.Item], names: _Names) -> None:
        """The named nodes in items that are dropped move to where they are next USEd."""
        for each in tree.walk(items):
            if isinstance(each, tree.Node) and each.name:
                names.displaced[each.name] = each
                names.nodes[each.name] = each, self._root

    def _displaced(self, use: tree.Use, names: _Names, holder: str | None) -> tree.Item | None:
        replacement = names.displaced[use.name]
        if isinstance(replacement, tree.Node):
            return self._node(replacement, names, holder)
        return replacement and tree.Use(replacement.name, use.start, use.end)

    def _route(self, route: tree.Route, names: _Names) -> tree.Route | None:
        for name, event, sending in ((route.from_node, route.from_event, True), (route.to_node, route.to_event, False)):
            if name.text not in names.nodes:
                continue
            node = names.nodes[name.text][0]
            if node.type not in names.types:
                renaming = self._rewritten.get(node)
                event.text = _renamed(event.text, renaming.fields if renaming else X3D_FIELDS.get(node.type, {}))
                self._use_event(node, event.text, names)
            if name.text in names.displaced or not self._has_event(node, event.text, sending):
                message = f"{quoted(name.text)} has no event {quoted(event.text)} in VRML97, so this ROUTE is left out"
                self.sink.report(APPROXIMATED, self.document.source.place(route.start, route.end), message, lost=True)
                comment_out(self.document, route, message)
                return None
            extension = self._extensions.get(node)
            if extension and not library.acts_on(extension, event.text) and event_has_effect(event.text):
                message = f"{quoted(event.text)} has no effect in VRML97, so this ROUTE does nothing"
                self.sink.report(APPROXIMATED, self.document.source.place(route.start, route.end), message, lost=True)
        return route

    def _has_event(self, node: tree.Node, word: str, sending: bool) -> bool:
        """False only where the translation has taken the event away. The reader reports the world's own slips."""
        if node in self._rewritten and node not in self._instances:
            return bool((VRML97[node.type].event_out if sending else VRML97[node.type].event_in)(word))
        return node not in self._instances or library.declaration_of(self._instances[node], word) is not None


class _FieldReader:
    """The values of an extension node, for the functions of geometry.py."""

    def __init__(self, translator: _Translator, node: tree.Node, names: _Names) -> None:
        self.used: set[str] = set()
        self._translator = translator
        self._node = node
        self._names = names

    def read(self, name: str, kind: FieldType, default: Any = None) -> Any:
        self.used.add(name)
        return self._decoded(self._value(self._node, name), name, kind, default)

    def points(self, name: str) -> Array:
        self.used.add(name)
        value = self._value(self._node, name)
        if isinstance(value, tree.Use) and value.name in self._names.nodes:
            value = self._names.nodes[value.name][0]
        points: Array = self._decoded(
            self._value(value, "point") if isinstance(value, tree.Node) else value, name, MFVec3f
        )
        return points

    def generate(self, count: int) -> None:
        place = self._translator.document.source.place(self._node.type_start)
        self._translator.budget.spend(Quantity.TRIANGLES, count, place)

    def _value(self, node: tree.Node, name: str) -> tree.Value | None:
        item = next((each for each in reversed(node.items) if isinstance(each, tree.Field) and each.name == name), None)
        if item and isinstance(item.value, tree.Is):
            message = f"this {self._node.type} is made once, from the default of {quoted(item.value.name)}"
            self._translator.approximate(item, message, lost=True)
            outer = self._names.proto and library.declaration_of(self._names.proto, item.value.name)
            return outer.value if outer else None
        return item.value if item else None

    def _decoded(self, value: tree.Value | None, name: str, kind: FieldType, default: Any = None) -> Any:
        default = kind.initial if default is None else default
        try:
            return default if value is None else decode(value, declare(Access.FIELD, kind, name))
        except ValueFault as fault:
            place = self._translator.document.source.place(fault.start, fault.end)
            self._translator.sink.report(fault.code, place, fault.message, hint=fault.hint, lost=fault.lost)
            return default if fault.salvage is UNREAD else fault.salvage


def _renamed(word: str, names: Any) -> str:
    """A field's new name, also inside the name of one of its events."""
    bare = EVENT_AFFIX.sub("", word)
    return word.replace(bare, names[bare]) if bare in names else word


def _rounded(value: Any) -> Any:
    """Computed numbers, without digits that single precision does not hold."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.any():
        return value.round(7 - int(np.floor(np.log10(np.abs(value).max()))))
    return value
