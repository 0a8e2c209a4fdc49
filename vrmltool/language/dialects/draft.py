"""Replacing the spellings of the 1996 Moving Worlds draft with those of VRML97, in the syntax tree itself."""

import re
from collections import ChainMap
from collections.abc import Iterable

from vrmltool.common.diagnostics import Edit, Sink, quoted
from vrmltool.common.diagnostics.catalogue.upgrading import APPROXIMATED, DRAFT, DRAFT_SPELLING
from vrmltool.language.schema import VRML97, Dialect, Trait, types_with
from vrmltool.language.schema.vrml97 import GEOMETRY
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.script_schemes import ANY_LANGUAGE

TYPES = {
    "BoxProximitySensor": "ProximitySensor",
    "ClickSensor": "TouchSensor",
    "Cube": "Box",
    "DiskSensor": "CylinderSensor",
}
# These are the renamed fields, by the VRML97 name of the type. Events are renamed with their fields.
FIELDS = {
    "Color": {"rgb": "color"},
    "Script": {"behavior": "url", "directOutputs": "directOutput"},
    "TextureTransform": {"scaleFactor": "scale"},
    "Transform": {"scaleFactor": "scale"},
    **{name: {"keys": "key", "values": "keyValue"} for name in types_with(Trait.INTERPOLATOR)},
}
EVENT_FORMS = ("{}", "set_{}", "{}_changed")


def _with_events(new_names: dict[str, str]) -> dict[str, str]:
    """Add the names of the events to those of some renamed fields."""
    with_events = {}
    for old, new in new_names.items():
        for form in EVENT_FORMS:
            with_events[form.format(old)] = form.format(new)
    return with_events


EVENTS = {kind: _with_events(new_names) for kind, new_names in FIELDS.items()}
# A VRML97 tree that has none of these words has nothing to respell.
WORDS = frozenset({*TYPES, "scriptType"}).union(*EVENTS.values())
CUBE_SIZES = ("width", "height", "depth")
ALWAYS_A_DISK = "1.5707"  # With the widest diskAngle, a CylinderSensor always acts as a disk.
SCRIPT_LANGUAGES = ("javascript", "vrmlscript")
IS_SOURCE_TEXT = re.compile(rf"(?!\s*{ANY_LANGUAGE}:)[^{{]*\{{", re.IGNORECASE)


def respell(document: tree.Document, sink: Sink, *, quietly: bool = False) -> tree.Document:
    """Respell the document in place, and return it.

    Under the draft's header, that header is reported. Under VRML97's, each draft spelling is. `quietly` reports
    neither, for when the user has asked for the upgrade.
    """
    is_draft = document.dialect is Dialect.DRAFT
    if is_draft and not quietly:
        place = document.source.place(document.header.start, document.header.end)
        message = "this file is in the Moving Worlds draft of 1996, not in VRML97"
        sink.report(DRAFT, place, message, hint="`vrml upgrade` converts it")
    has_draft_spellings = document.has_untyped_declaration or not WORDS.isdisjoint(document.vocabulary)
    if is_draft or (document.dialect is Dialect.VRML97 and has_draft_spellings):
        _Respeller(document, sink, quietly or is_draft).run()
    return document


class _VisibleNames:
    """The PROTOs, DEF names and interface declarations that are in force at a place in the tree."""

    def __init__(self, outer: "_VisibleNames | None" = None, proto: tree.Proto | None = None) -> None:
        self.own_types: ChainMap[str, None] = outer.own_types.new_child() if outer else ChainMap()
        self.kinds: dict[str, str | None] = {}  # the built-in type of each DEF name
        items = proto.interface.items if proto else []
        self.interface = {item.name: item for item in items if isinstance(item, tree.Declaration)}


class _Respeller:
    def __init__(self, document: tree.Document, sink: Sink, quiet: bool) -> None:
        self._quiet = quiet
        self._document = document
        self._sink = sink
        self._is_draft = document.dialect is Dialect.DRAFT

    def run(self) -> None:
        root = _VisibleNames()
        waiting = [(item, root) for item in reversed(self._document.items)]
        while waiting:
            item, scope = waiting.pop()
            if isinstance(item, tree.Proto | tree.ExternProto):
                scope.own_types[item.name] = None
                scope = _VisibleNames(scope, item) if isinstance(item, tree.Proto) else scope
            elif isinstance(item, tree.Node):
                kind = None if item.type in scope.own_types else self._node(item, scope)
                if item.name:
                    scope.kinds[item.name] = kind
            elif isinstance(item, tree.Route):
                self._route(item, scope)
            waiting += [(part, scope) for part in reversed(tree.parts(item))]

    def _route(self, route: tree.Route, scope: _VisibleNames) -> None:
        for name, event in ((route.from_node, route.from_event), (route.to_node, route.to_event)):
            kind = scope.kinds.get(name.text)
            if not kind or kind == "Script":
                continue
            if new := EVENTS.get(kind, {}).get(event.text):
                self._renamed(event.start, event.text, new)
                event.text = new

    def _report(self, start: int, word: str, message: str, fix: Iterable[Edit] = ()) -> None:
        if not self._quiet:
            place = self._document.source.place(start, start + len(word))
            self._sink.report(DRAFT_SPELLING, place, message, hint="`vrml upgrade` respells the file", fix=fix)

    def _renamed(self, start: int, old: str, new: str, more: Iterable[Edit] | None = ()) -> None:
        """Report a renamed word.

        `more` holds the further edits that the fix needs, or is None if it cannot be fixed.
        """
        fix = [] if more is None else [Edit(start, start + len(old), new), *more]
        self._report(start, old, f"{quoted(old)} is the 1996 draft's name for {quoted(new)}", fix)

    def _node(self, node: tree.Node, scope: _VisibleNames) -> str:
        """Respell a node of a built-in type. Returns its VRML97 type."""
        old = node.type
        if old in TYPES:
            node.type = TYPES[old]
            more: list[Edit] | None = []
            if old == "DiskSensor":
                self._disk(node)
                more = None
            elif old == "Cube":
                more = self._cube(node)
            self._renamed(node.type_start, old, node.type, more)
        names = EVENTS.get(node.type, {})
        if node.type == "Script":
            names = self._script(node, scope)
        for item in node.items:
            if not isinstance(item, tree.Field):
                continue
            if new := names.get(item.name):
                self._renamed(item.start, item.name, new)
                item.name = new
            if self._is_draft:
                _adapt_idioms(item, node, scope)
        return node.type

    def _cube(self, node: tree.Node) -> list[Edit] | None:
        """Merge a Cube's width, height and depth into `size`.

        Returns the edits that do the same to the text, or None.
        """
        fields = [item for item in node.items if isinstance(item, tree.Field) and item.name in CUBE_SIZES]
        sizes = {field.name: field.value.spelling for field in fields if isinstance(field.value, tree.Numbers)}
        if not fields:
            return []
        if len(sizes) < len(fields):  # A size has an IS, which one vector cannot follow. The builder reports that.
            return None
        spelling = " ".join(sizes.get(name, "2").strip(" \t\r\n,") for name in CUBE_SIZES)
        size = tree.Field("size", tree.Numbers.of(spelling), fields[0].start)
        node.items = [size if item is fields[0] else item for item in node.items if item not in fields[1:]]
        edits = []
        for field in fields:
            text = self._document.source.text[field.start : field.end].rstrip()
            replacement = f"size {spelling}" if field is fields[0] else ""
            edits.append(Edit(field.start, field.start + len(text), replacement))
        return edits

    def _disk(self, node: tree.Node) -> None:
        message = "a DiskSensor becomes a CylinderSensor that acts as a disk, round the y axis"
        self._sink.report(APPROXIMATED, self._document.source.place(node.type_start), message)
        self._document.remarks[node] = [f"upgrade: {message}"]
        node.items.append(tree.Field("diskAngle", tree.Numbers.of(ALWAYS_A_DISK), node.type_start))

    def _script(self, node: tree.Node, scope: _VisibleNames) -> dict[str, str]:
        """Supply the types that declarations lack, and remove `scriptType`. Returns the fields to rename."""
        declarations = [item for item in node.items if isinstance(item, tree.Declaration)]
        for declaration in declarations:
            outer = scope.interface.get(declaration.value.name) if isinstance(declaration.value, tree.Is) else None
            if declaration.type is None and outer and outer.type:
                declaration.type = outer.type
                declaration.type_start = declaration.name_start
                fix = [Edit(declaration.name_start, declaration.name_start, f"{outer.type} ")]
                self._report(
                    declaration.name_start, declaration.name, "only the 1996 draft leaves out the type before IS", fix
                )

        declared = {declaration.name for declaration in declarations}
        fields = {item.name: item for item in node.items if isinstance(item, tree.Field) and item.name not in declared}
        if script_type := fields.get("scriptType"):
            node.items.remove(script_type)
            language = script_type.value.value.lower() if isinstance(script_type.value, tree.String) else ""
            has_text = language in SCRIPT_LANGUAGES and _prefix_language(fields.get("behavior"), language)
            fix = [] if has_text else [Edit(script_type.start, script_type.end, "")]
            self._report(
                script_type.start, script_type.name, "'scriptType' is the 1996 draft's; in VRML97 the URL tells", fix
            )
        return {old: new for old, new in FIELDS["Script"].items() if old not in declared}


def _prefix_language(behavior: tree.Field | None, language: str) -> bool:
    """Put the language before each script whose text stands in the file. Returns whether there was one."""
    strings = [string for string in tree.walk([behavior] if behavior else []) if isinstance(string, tree.String)]
    texts = [string for string in strings if IS_SOURCE_TEXT.match(string.value)]
    for string in texts:
        string.spelling = f'"{language}:{string.spelling[1:]}'
    return bool(texts)


def _adapt_idioms(field: tree.Field, node: tree.Node, scope: _VisibleNames) -> None:
    """Convert two habits of the draft's examples: an MFColor for a single colour, and geometry without a Shape."""
    value = field.value
    if isinstance(value, tree.Is) and node.type == "Material":
        outer = scope.interface.get(value.name)
        if outer and outer.type == "MFColor" and isinstance(outer.value, tree.Numbers):
            outer.type = "SFColor"
    elif field.name == "children" and isinstance(value, tree.List):
        value.items = [_in_shape(child, scope) for child in value.items]


def _in_shape(item: tree.Item, scope: _VisibleNames) -> tree.Item:
    if not isinstance(item, tree.Node) or item.type in scope.own_types:
        return item
    kind = VRML97.get(TYPES.get(item.type, item.type))
    if kind is None or kind.role != GEOMETRY:
        return item
    appearance = tree.Node("Appearance", None, [tree.Field("material", tree.Node("Material", None, []))])
    fields: list[tree.Item] = [tree.Field("appearance", appearance), tree.Field("geometry", item)]
    return tree.Node("Shape", None, fields, item.start, item.type_start, item.end)
