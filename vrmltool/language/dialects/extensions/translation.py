"""The walk that finds the extensions in a tree and puts standard VRML97 in their place."""

import re
from collections import ChainMap
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.scene import EXTENSION_NODE
from vrmltool.common.diagnostics.catalogue.upgrading import APPROXIMATED
from vrmltool.files.urls import UrlStatus, is_data_url, is_relative
from vrmltool.files.world_files import Files
from vrmltool.language.dialects.extensions import library
from vrmltool.language.dialects.extensions.effects import event_has_effect, has_effect
from vrmltool.language.dialects.extensions.field_reader import FieldReader
from vrmltool.language.dialects.extensions.geometry import COMPUTED
from vrmltool.language.dialects.extensions.rewrites import (
    APPROXIMATIONS,
    CONTACT_EVENTS,
    RENAMED,
    WRAPPERS,
    X3D_FIELDS,
    Renaming,
)
from vrmltool.language.dialects.extensions.scope import ScopeNames
from vrmltool.language.dialects.extensions.stand_ins import Interface, StandIns
from vrmltool.language.dialects.remarks import comment_out, remark
from vrmltool.language.scene.literals import literal
from vrmltool.language.schema import VRML97, Access
from vrmltool.language.schema.extensions import extension_nodes
from vrmltool.language.schema.fields import VRML97_TYPES
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.ecmascript import INLINE_SCHEME, parse_program

BROWSERS_URL = re.compile(r"(?i)^urn:|blaxxun|bitmanagement|parallelgraphics|cortona|web3d|castle-engine|h-?anim")
# An author may well give these names to a PROTO of their own, so only a browser's URL makes them the extension.
EVERYDAY_WORDS = {"Circle", "Polygon", "Rectangle", "Selection"}
HOLDERS_OF_ARRAYS = {"coord": "Coordinate", "texCoord": "TextureCoordinate"}
EVENT_AFFIX = re.compile(r"^set_|_changed$")
EXTENSION_MEMBERS = {*X3D_FIELDS, "isLoaded", "mediaTime", "children_changed", "load", "set_load"}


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
    if document.dialect.is_like_vrml1:
        return
    if document.has_externproto or any(map(_is_extension, document.vocabulary)):
        _Translator(document, sink, budget, files, to_file).run(declared)


def _is_extension(word: str) -> bool:
    """Whether a word names a node type, a field or an event that may have to be translated."""
    may_be_other_type = word[:1].isupper() and word not in VRML97
    return word in EXTENSION_MEMBERS or (may_be_other_type and word in extension_nodes())


def is_supplied(name_or_url: str) -> bool:
    """Whether we have a standard form for an extension, which may be given by the URL of its EXTERNPROTO."""
    name = _last_word(name_or_url)
    return library.is_defined(name) or name in COMPUTED or name in RENAMED or name in WRAPPERS


def _last_word(url: str) -> str:
    return re.split(r"[:#/]", url)[-1]


class _Translator:
    def __init__(self, document: tree.Document, sink: Sink, budget: Budget, files: Files, to_file: bool) -> None:
        self.document = document
        self.sink = sink
        self.budget = budget
        self._files = files
        self._to_file = to_file
        self._root: tree.Item  # the item of the file's top level that is being walked
        self._stand_ins = StandIns()
        self._instances: dict[tree.Node, Interface] = {}  # the stand-in that each node is now an instance of
        self._rewritten: dict[tree.Node, Renaming] = {}  # the nodes that now have a standard type
        self._replaced: set[tree.Item] = set()  # the EXTERNPROTOs that are no longer needed
        self._extensions: dict[tree.Node, str] = {}  # the extension of each instance of the library's PROTOs
        self._approximated: set[tree.Item] = set()

    def run(self, declared: Iterable[str]) -> None:
        # 1. Translate each top-level item.
        names = ScopeNames(ChainMap(dict.fromkeys(declared)))
        translations = []
        for root in self.document.items:
            self._root = root
            translations.append((root, self._items([root], names, None)))
        # 2. Declare the stand-ins, and remove the EXTERNPROTOs that they replace.
        items = self._stand_ins.declared_among(translations)
        self.document.items = [item for item in items if item not in self._replaced]

    def approximate(self, item: tree.Item, message: str, *, lost: bool = False) -> None:
        start = item.type_start if isinstance(item, tree.Node) else item.start
        self.sink.report(APPROXIMATED, self.document.source.place(start), message, lost=lost)
        remark(self.document, start, message)
        self._approximated.add(item)

    def _items(self, items: list[tree.Item], names: ScopeNames, holder: str | None) -> list[tree.Item]:
        """Return the translation of `items`. `holder` is the name of the field that they stand in."""
        translated: list[tree.Item] = []
        for item in items:
            new: tree.Item | None = item
            if isinstance(item, tree.Node):
                new = self._node(item, names, holder)
            elif isinstance(item, tree.Use) and item.name in names.removed_defs:
                new = self._replace_use(item, names, holder)
            elif isinstance(item, tree.Use) and holder == "appearance" and item.name in names.nodes:
                self._use_as_appearance(item.name, names)
            elif isinstance(item, tree.LABELLED):
                new = self._field(item, names)
            elif isinstance(item, tree.Route):
                new = self._route(item, names)
            elif isinstance(item, tree.Proto):
                inner = ScopeNames(names.types.new_child(), item)
                item.interface.items = self._items(item.interface.items, inner, None)
                item.items = self._items(item.items, inner, None)
                names.types[item.name] = None
            elif isinstance(item, tree.ExternProto):
                extension = self._extension_of(item)
                names.types[item.name] = (extension, item) if extension else None
            if new:
                translated.append(new)
        return translated

    def _field(self, item: tree.Field | tree.Declaration, names: ScopeNames) -> tree.Item:
        if isinstance(item.value, tree.List):
            item.value.items = self._items(item.value.items, names, item.name)
        elif isinstance(item.value, tree.Node | tree.Use):
            translated: list[Any] = self._items([item.value], names, item.name)
            if translated:
                item.value = translated[0]
            elif item.name == "children":
                item.value = tree.List([])
            else:
                item.value = tree.Word("NULL")
        return item

    def _extension_of(self, external: tree.ExternProto) -> str | None:
        """Return the extension that an EXTERNPROTO declares, unless one of its URLs leads to a definition."""
        urls = [entry.value for entry in tree.entries(external.value) if isinstance(entry, tree.String)]
        browser_urls = [url for url in urls if BROWSERS_URL.search(url)]
        has_children = "children" in tree.declarations(external.interface.items)
        for name in (*map(_last_word, browser_urls), external.name):
            has_standard_form = is_supplied(name) and (browser_urls or name not in EVERYDAY_WORDS)
            is_browsers_group = browser_urls and has_children and name in extension_nodes()
            if has_standard_form or is_browsers_group:
                return None if any(map(self._leads_to_file, urls)) else name
        return None

    def _leads_to_file(self, url: str) -> bool:
        """A file outside the root may well be there, so a text that is written keeps its link to it."""
        target = self._files.resolver.resolve(url, self.document.source.path)
        is_moved = self._to_file and not self._files.options.self_contained
        may_exist = is_moved and target.status is UrlStatus.OUTSIDE and is_relative(url)
        return is_data_url(url) or bool(target.path) or may_exist

    def _node(self, node: tree.Node, names: ScopeNames, holder: str | None) -> tree.Item | None:
        is_declared = node.type in names.types
        extension, external = names.types.get(node.type) or (None, None)
        if not is_declared and node.type in extension_nodes() and extension_nodes()[node.type] != "Open Inventor":
            extension = node.type
        if node.name:
            names.nodes[node.name] = node, self._root
            names.removed_defs.pop(node.name, None)
        if extension:
            if why := APPROXIMATIONS.get(extension):
                self.approximate(node, f"{extension} becomes a standard node: {why}")
            if external:
                self._replaced.add(external)
            if extension in WRAPPERS:
                return self._unwrap(node, WRAPPERS[extension], names, holder)
            self._extension(node, extension, external, names)
        elif not is_declared and (node.type in X3D_FIELDS or node.type in CONTACT_EVENTS):
            self._standard(node, names, holder)
        if isinstance(node.body, list):
            node.items = self._items(node.items, names, None)
        return node

    def _extension(self, node: tree.Node, extension: str, external: tree.ExternProto | None, names: ScopeNames) -> None:
        if extension in COMPUTED:
            self._compute(node, extension, names)
        elif extension == "InlineLoadControl":
            node.type = "Inline"
            self._standard(node, names, None)
        elif extension in RENAMED:
            self._rename(node, RENAMED[extension], names)
        elif extension == "KeySensor":
            self._key_sensor(node, external, names)
        elif library.is_defined(extension):
            self._instantiate(node, extension, external, names)
        elif external or any(item.name == "children" for item in _fields_of(node)):
            self.approximate(node, f"{extension} becomes a plain group of its children")
            self._instantiate(node, "AnyGroup", external, names)
        elif self._to_file:
            message = f"{extension} is a node of {extension_nodes()[extension]}, not of VRML97"
            is_shown = not extension.startswith("Metadata")
            self.sink.report(EXTENSION_NODE, self.document.source.place(node.type_start), message, lost=is_shown)
            self._instantiate(node, None, None, names)

    def _key_sensor(self, node: tree.Node, external: tree.ExternProto | None, names: ScopeNames) -> None:
        is_contacts = external is not None and _sends_key_numbers(external)
        self._instantiate(node, "ContactKeySensor" if is_contacts else "KeySensor", external, names)
        is_for_other_browsers = self._to_file and not self._files.options.self_contained
        if is_for_other_browsers:
            self.approximate(node, "VRML97 has no keyboard, so this KeySensor works only in `vrml view` and `publish`")

    def _standard(self, node: tree.Node, names: ScopeNames, holder: str | None) -> None:
        """Translate a standard node that has X3D's spellings or Contact's additions."""
        fields = _fields_of(node) if isinstance(node.body, list) else []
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

    def _use_as_appearance(self, name: str, names: ScopeNames) -> None:
        """A Switch of Appearances that is defined among children moves into a Shape there, which is not drawn."""
        switch, root = names.nodes[name]
        if switch.type == "Switch" and switch.type not in names.types:
            chooser = tree.Node("AppearanceSwitch", name, switch.items, switch.start, switch.type_start, switch.end)
            shape = tree.Node("Shape", None, [tree.Field("appearance", chooser)])
            switch.name = None
            switch.items = [tree.Field("choice", shape)]
            names.nodes[name] = (chooser, root)
            self._instantiate(chooser, chooser.type, None, names)
            self._stand_ins.note_use(chooser.type, root)

    def _use_event(self, node: tree.Node, word: str, names: ScopeNames) -> None:
        """If `word` is a field or an event that Contact added, make the node an instance of a PROTO that has it."""
        if EVENT_AFFIX.sub("", word) in CONTACT_EVENTS.get(node.type, ()) and node.type not in names.types:
            node.type += "Ex"
            self._instantiate(node, node.type, None, names)
            if node.name:
                _, root = names.nodes[node.name]
                self._stand_ins.note_use(node.type, root)

    def _instantiate(
        self, node: tree.Node, extension: str | None, external: tree.ExternProto | None, names: ScopeNames
    ) -> None:
        """Make the node an instance of the library's PROTO, or with no `extension` of an EXTERNPROTO without a URL."""
        # 1. Find the stand-in for the node's type.
        interface = self._stand_ins.declaration_for(node.type, extension)
        self._stand_ins.note_use(node.type, self._root)
        self._instances[node] = interface
        if extension:
            self._extensions[node] = extension
        # 2. Add to the stand-in whatever else the world's EXTERNPROTO declares.
        if external:
            for declared in tree.declarations(external.interface.items).values():
                if declared.type in VRML97_TYPES and not library.declaration_of(interface, declared.name):
                    library.add_declaration(interface, declared.access, declared.type, declared.name)
        # 3. Make each of the node's fields valid for the stand-in.
        for item in _fields_of(node):
            if extension == "BooleanSequencer" and item.name == "keyValue" and not isinstance(item.value, tree.Is):
                truths = [isinstance(entry, tree.Word) and entry.text == "TRUE" for entry in tree.entries(item.value)]
                item.value = literal(np.array(truths, int), VRML97_TYPES["MFInt32"])
            if item.name == "proxy":  # A proxy only spared the browser some work, and may be bare geometry.
                self._drop(node, item, names)
            elif not library.declaration_of(interface, item.name):
                self._declare_or_drop(node, item, interface, names)
        # 4. Report the fields that do nothing, because they were declared only for the world's sake.
        for item in _fields_of(node):
            if extension and not library.acts_on(extension, item.name):
                self._report_effect(node, item)

    def _declare_or_drop(self, node: tree.Node, item: tree.Field, interface: Interface, names: ScopeNames) -> None:
        """Add a field to the node's stand-in, or drop the field if VRML97 has no type for its value."""
        outer = names.declaration_joined_to(item)
        type_name = outer.type if outer else library.type_for(item.value)
        if self.document.x3d and (listed := library.x3d_type_of_numbers(node.type, item)):
            type_name = listed
            if listed.startswith("MF") and isinstance(item.value, tree.Numbers):
                item.value = tree.List([item.value])
        if type_name:
            access = outer.access if outer else Access.EXPOSED
            library.add_declaration(interface, access, type_name, item.name)
        else:
            self._drop(node, item, names)

    def _report_effect(self, node: tree.Node, item: tree.Field) -> None:
        """Report a field that does nothing in the translation, unless the message about the whole node covers it."""
        if has_effect(node.type, item) and node not in self._approximated:
            message = f"{quoted(item.name)} has no effect in VRML97"
            self.sink.report(APPROXIMATED, self.document.source.place(item.start), message, lost=True)

    def _compute(self, node: tree.Node, extension: str, names: ScopeNames) -> None:
        """Turn the node into the standard one that geometry.py computes from its fields."""
        # 1. Compute the new values. A node that describes nothing becomes an empty one.
        reader = FieldReader(self, node, names)
        try:
            standard, values = COMPUTED[extension](reader)
        except ValueError as error:
            self.approximate(node, f"this {extension} is left out: {error}", lost=True)
            standard = "PositionInterpolator" if extension.endswith("Interpolator") else "PointSet"
            values = {}
        # 2. Drop the fields that the standard type lacks, or that get a new value.
        kept = VRML97[standard].fields.keys() - values.keys()
        for item in _fields_of(node):
            if item.name not in kept:
                self._drop(node, item, names, quietly=item.name in reader.used)
        # 3. Give the node its new type and values.
        self._rename(node, Renaming(standard), names)
        for name, value in values.items():
            if name in HOLDERS_OF_ARRAYS:
                kind = VRML97[HOLDERS_OF_ARRAYS[name]]
                points = literal(_rounded(value), kind.fields["point"].type)
                node.items.append(tree.Field(name, tree.Node(kind.name, None, [tree.Field("point", points)])))
            else:
                node.items.append(tree.Field(name, literal(_rounded(value), VRML97[standard].fields[name].type)))

    def _rename(self, node: tree.Node, renaming: Renaming, names: ScopeNames) -> None:
        """Give the node a standard type, and fit its fields to that type."""
        node.type = renaming.standard
        kind = VRML97[renaming.standard]
        self._rewritten[node] = renaming
        lists: dict[str, tree.List] = {}
        for item in _fields_of(node):
            old = item.name
            item.name = _renamed(item.name, renaming.fields)
            spec = kind.fields.get(item.name) or kind.event_in(item.name) or kind.event_out(item.name)
            nodes = _nodes_in(item.value)
            if spec is None or (old != item.name and isinstance(item.value, tree.Is)):
                self._drop(node, item, names)
            elif spec.holds_nodes and not spec.type.many and isinstance(item.value, tree.List):
                item.value = nodes[0] if nodes else tree.Word("NULL")  # type: ignore[assignment]
                self._remember_removed_defs(nodes[1:], names)
            elif spec.holds_nodes and spec.type.many and old != item.name:
                if item.name in lists:
                    node.items.remove(item)
                item.value = lists.setdefault(item.name, tree.List([]))
                item.value.items += nodes

    def _unwrap(
        self, node: tree.Node, fields: tuple[str, ...], names: ScopeNames, holder: str | None
    ) -> tree.Item | None:
        """Return the first node in one of a wrapper's `fields`, translated, to take the wrapper's place."""
        # 1. Find the inner node.
        values = [item.value for item in _fields_of(node) if item.name in fields]
        candidates: list[tree.Item] = []
        for value in values:
            candidates += _nodes_in(value)
        inner = candidates[0] if candidates else None
        # 2. Everything else in the wrapper is removed.
        removed: list[tree.Item] = []
        for item in node.items:
            for part in tree.parts(item):
                removed += [entry for entry in tree.entries(part) if entry is not inner]
        self._remember_removed_defs(removed, names)
        if not isinstance(inner, tree.Node | tree.Use):
            self.approximate(node, f"this {node.type} is left out, as it holds no node to use", lost=bool(values))
            if node.name:
                names.removed_defs[node.name] = None
            return None
        # 3. The wrapper's DEF name comes to mean the inner node.
        if isinstance(inner, tree.Node) and not inner.name:
            inner.name = node.name
            node.name = None
        elif node.name:
            names.removed_defs[node.name] = tree.Use(str(inner.name))
        translated = self._items([inner], names, holder)
        return translated[0] if translated else None

    def _drop(self, node: tree.Node, item: tree.Field, names: ScopeNames, *, quietly: bool = False) -> None:
        node.items.remove(item)
        self._remember_removed_defs([item], names)
        if not quietly:
            comment_out(self.document, item, f"VRML97 has no field for {quoted(item.name)}")
            if isinstance(item.value, tree.Is):
                self.approximate(item, f"{quoted(item.name)} is no longer joined to its PROTO", lost=True)
            else:
                self._report_effect(node, item)

    def _remember_removed_defs(self, items: list[tree.Item], names: ScopeNames) -> None:
        """The named nodes in items that are dropped move to where they are next USEd."""
        for item in tree.walk(items):
            if isinstance(item, tree.Node) and item.name:
                names.removed_defs[item.name] = item
                names.nodes[item.name] = item, self._root

    def _replace_use(self, use: tree.Use, names: ScopeNames, holder: str | None) -> tree.Item | None:
        """Return what takes the place of a USE whose DEF was removed."""
        replacement = names.removed_defs[use.name]
        if isinstance(replacement, tree.Node):
            return self._node(replacement, names, holder)
        if replacement is None:
            return None
        return tree.Use(replacement.name, use.start, use.end)

    def _route(self, route: tree.Route, names: ScopeNames) -> tree.Route | None:
        """Rename a ROUTE's events with their fields. Returns None if the translation has taken one of them away."""
        ends = ((route.from_node, route.from_event, True), (route.to_node, route.to_event, False))
        for name, event, sending in ends:
            if name.text not in names.nodes:
                continue
            node = names.nodes[name.text][0]
            if node.type not in names.types:
                renaming = self._rewritten.get(node)
                event.text = _renamed(event.text, renaming.fields if renaming else X3D_FIELDS.get(node.type, {}))
                self._use_event(node, event.text, names)
            if name.text in names.removed_defs or not self._has_event(node, event.text, sending):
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
            kind = VRML97[node.type]
            return bool(kind.event_out(word) if sending else kind.event_in(word))
        return node not in self._instances or library.declaration_of(self._instances[node], word) is not None


def _sends_key_numbers(key_sensor: tree.ExternProto) -> bool:
    declared = tree.declarations(key_sensor.interface.items)
    return any(name in declared and declared[name].type == "SFInt32" for name in ("keyPress", "keyRelease"))


def _fields_of(node: tree.Node) -> list[tree.Field]:
    """Return a node's fields in a new list, so that the caller may remove some from the node."""
    return [item for item in node.items if isinstance(item, tree.Field)]


def _nodes_in(value: tree.Value | None) -> list[tree.Item]:
    return [entry for entry in tree.entries(value) if isinstance(entry, tree.Node | tree.Use)]


def _renamed(word: str, names: Any) -> str:
    """A field's new name, also inside the name of one of its events."""
    bare = EVENT_AFFIX.sub("", word)
    return word.replace(bare, names[bare]) if bare in names else word


def _rounded(value: Any) -> Any:
    """Computed numbers, without digits that single precision does not hold."""
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.any():
        return value.round(7 - int(np.floor(np.log10(np.abs(value).max()))))
    return value
