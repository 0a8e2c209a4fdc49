"""Reporting illegal names, and names that the schema does not know: whose extension they are, or what they misspell."""

from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from vrmltool.common.diagnostics import Edit, Sink, closest, quoted
from vrmltool.common.diagnostics.catalogue.scene import EXTENSION_NODE, ILLEGAL_NAME, UNKNOWN_FIELD, UNKNOWN_NODE
from vrmltool.language.scene.interfaces import event_without_affix
from vrmltool.language.schema import VRML1, VRML97, Dialect, FieldSpec, NodeType
from vrmltool.language.schema.extensions import READ_IN_VRML1, extension_fields, extension_nodes
from vrmltool.language.schema.inventor import INVENTOR_FIELDS, INVENTOR_NODES
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.patterns import FORBIDDEN_IN_NAME, FORBIDDEN_IN_VRML1_NAME, INSTANCE_SUFFIX, KEYWORDS

SHORTEST_CORRECTED = 4  # One letter more or less turns a shorter word into another real word.


@lru_cache(maxsize=4096)
def _nearest(word: str, candidates: tuple[str, ...]) -> tuple[str | None, bool]:
    """The likeliest candidate, and whether it is evidently the one meant."""
    folded = word.replace("_", "").casefold()
    match = closest(folded, candidates)
    if match is None or match.casefold() == folded:
        return match, match is not None
    near = [candidate for candidate in candidates if _one_edit_apart(folded, candidate.casefold())]
    return match, near == [match]


def _one_edit_apart(word: str, other: str) -> bool:
    """Whether the words differ by one letter that is added, dropped, changed or moved.

    Another digit or another initial makes another word: Texture3 is not Texture2, and Bone is not Cone.
    """
    if abs(len(word) - len(other)) > 1 or len(word) < SHORTEST_CORRECTED or word[1:] == other[1:]:
        return False
    shared = sum(block.size for block in SequenceMatcher(None, word, other).get_matching_blocks())
    return max(len(word), len(other)) - shared <= 1 and set(filter(str.isdigit, word)) <= set(other)


def why_illegal(name: str, vrml1: bool) -> str | None:
    """The end of a sentence that starts with the name, or None if the standard allows it."""
    forbidden = FORBIDDEN_IN_VRML1_NAME if vrml1 else FORBIDDEN_IN_NAME
    if found := forbidden.search(name):
        verb = "contain" if found.start() else "start with"
        return f"may not {verb} {quoted(found[0])}"
    return "is a keyword" if name in KEYWORDS and not vrml1 else None


class NameChecker:
    """Checks the names of one document.

    Only misspellings of the standard's own names are corrected, because an author may well have both LegL and LegR.
    """

    def __init__(self, document: tree.Document, sink: Sink) -> None:
        self._document = document
        self._source = document.source
        self._sink = sink
        self._vrml1 = document.dialect.is_like_vrml1
        self._is_x3d = document.dialect is Dialect.X3D

    @cached_property
    def _authors_types(self) -> set[str]:
        """The name of every PROTO in the file, whatever its scope or position."""
        return {item.name for item in tree.walk(self._document.items) if isinstance(item, tree.PROTOTYPES)}

    def check_name(self, name: str, near: int) -> None:
        """Report a name that the standard does not allow. `near` is an offset at or shortly before it."""
        is_inventor = self._document.dialect is Dialect.INVENTOR
        if why := why_illegal(INSTANCE_SUFFIX.sub("", name) if is_inventor else name, self._vrml1):
            start = max(near, self._source.text.find(name, near))
            self._sink.report(
                ILLEGAL_NAME, self._source.place(start, start + len(name)), f"the name {quoted(name)} {why}"
            )

    def node_type(self, node: tree.Node, known: Mapping[str, NodeType]) -> NodeType | None:
        """Report an unknown type. Returns the type to read the node as, if there is one."""
        word = node.type
        place = self._source.place(*tree.name_span(node))

        # 1. The type may be a known extension.
        if self._vrml1 and word in INVENTOR_NODES:
            self._sink.report(EXTENSION_NODE, place, f"{word} is a node of Open Inventor, not of VRML 1.0")
            return INVENTOR_NODES[word]
        if self._vrml1 and word in READ_IN_VRML1:
            self._sink.report(
                EXTENSION_NODE, place, f"{word} is a node of VRML97, not of {self._document.dialect.label}"
            )
            return VRML97[word]
        if word in extension_nodes():
            standard = self._document.dialect.label if self._vrml1 or self._is_x3d else "VRML97"
            message = f"{word} is a node of {extension_nodes()[word]}, not of {standard}"
            if extension_nodes()[word] == standard:
                message = f"{word} is a node of {standard} that is not read"
            self._sink.report(EXTENSION_NODE, place, message, lost=True)
            return None

        # 2. The type may belong to the other version of VRML, or be misspelt.
        match = None
        evident = False
        hint = None
        if self._vrml1 and word in VRML97:
            hint = f"it is a VRML97 node, and this file is {self._document.dialect.label}"
        elif not self._vrml1 and not self._is_x3d and word in VRML1:
            hint = "it is a VRML 1.0 node; check the header"
        elif not self._sink.is_full(UNKNOWN_NODE, self._source):
            match, evident = _nearest(word, tuple(known))

        # 3. An evident misspelling is corrected, if the type that was meant has all of the node's fields.
        fields = [item.name for item in node.items if isinstance(item, tree.Field)]
        meant = None
        evident = evident and self._authors_types.isdisjoint((word, match))
        if match and evident and all(map(known[match].has_member, fields)):
            meant = known[match]
        if word:  # A node without a type has been reported as a syntax error.
            fix = [Edit(place.start, place.end, meant.name)] if meant else []
            message = f"there is no node type {quoted(word)}"
            self._sink.report(UNKNOWN_NODE, place, message, hint=hint, fix=fix, lost=meant is None, suggestion=match)
        return meant

    def field(self, field: tree.Field, kind: NodeType, siblings: list[tree.Item]) -> FieldSpec | None:
        """Report a field that `kind` does not have. Returns the field to read it as, if there is one."""
        word = field.name
        place = self._source.place(*tree.name_span(field))

        # 1. The field may be a known extension.
        inventor = {spec.name: spec for spec in INVENTOR_FIELDS.get(kind.name, ())} if self._vrml1 else {}
        owner = "Open Inventor" if word in inventor else extension_fields().get((kind.name, word))
        if owner and not (self._is_x3d and owner == "X3D"):
            self._sink.report(EXTENSION_NODE, place, f"{kind.name} has {quoted(word)} only in {owner}")
            return inventor.get(word)

        # 2. Before IS, the word may be a plain event with a needless `set_` or `_changed`.
        event = event_without_affix(kind, word) if isinstance(field.value, tree.Is) else None
        if event:
            message = f"the {event.access} of {quoted(kind.name)} is called {quoted(event.name)}, not {quoted(word)}"
            self._sink.report(UNKNOWN_FIELD, place, message, fix=[Edit(place.start, place.end, event.name)])
            return event

        # 3. The word may be an event that has been given a value, or be misspelt.
        match = None
        evident = False
        if event := kind.event_in(word) or kind.event_out(word):
            message = f"{quoted(word)} is an event of {quoted(kind.name)} and takes no value"
            match = event.name if event.holds_value else None
        else:
            message = f"{quoted(kind.name)} has no field {quoted(word)}"
            if not self._sink.is_full(UNKNOWN_FIELD, self._source):
                linked = isinstance(field.value, tree.Is)
                names = tuple(name for name, spec in kind.fields.items() if spec.holds_value or linked)
                match, evident = _nearest(word, names)

        # 4. An evident misspelling of a standard field is corrected, unless the node sets that field too.
        taken = evident and any(isinstance(item, tree.Field) and item.name == match for item in siblings)
        meant = None
        if match and evident and not taken and is_standard_field(kind, match):
            meant = kind.fields[match]
        entries = tree.entries(field.value)
        holds_nodes = bool(entries) and isinstance(entries[0], tree.Node | tree.Use)
        # In XML the author may never have written this field, which is where a node goes by default.
        hint = "'containerField' says which field holds a node" if holds_nodes and self._document.is_xml else None
        misses_value = match is not None and not taken and (evident or kind.fields[match].type.many)
        self._sink.report(
            UNKNOWN_FIELD,
            place,
            message,
            hint=hint,
            suggestion=match,
            fix=[Edit(place.start, place.end, meant.name)] if meant else [],
            lost=meant is None and (holds_nodes or misses_value),
        )
        return meant


def is_standard_field(kind: NodeType, name: str) -> bool:
    """Whether a standard gives the type this field or event, and not the world's author."""
    for types in (VRML97, VRML1, INVENTOR_NODES, Dialect.INVENTOR.node_types):
        built_in = types.get(kind.name)
        if built_in and built_in.fields.get(name) is kind.fields[name]:
            return True
    return False
