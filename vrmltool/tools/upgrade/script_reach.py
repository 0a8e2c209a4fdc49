"""What the Scripts of a file may get hold of. A repair that a Script could notice is not made.

A Script gets a node from one of its fields, from an event or from the Browser, and from there every node below it. It
can use a field of such a node only by name, which has to stand in a program or in some string of the file.
"""

import re
from functools import cached_property

from vrmltool.language.scene import Node, Prototype, Scene
from vrmltool.language.scene.node import is_unknown, reachable
from vrmltool.language.schema import Element, NodeType, Trait
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.ecmascript import INLINE_SCHEME, Construct, ParsedProgram, parse_program

WORD = re.compile(r"[\w$]+")
# With these members of blaxxun Contact's Browser, and of X3D's, a Script gets nodes that nobody has given to it.
GIVES_ANY_NODE = frozenset(
    {"getWorld", "computeRayHit", "overTouchSensors", "activeVisibilitySensors", "protoScenes", "currentScene"}
)
GIVES_BINDABLE_NODES = re.compile(r"viewpoints|bound[A-Z]\w+")
GIVES_THE_SCRIPT = "getScript"


class ScriptReach:
    """Tells what Scripts can reach of the nodes written in one file, and of their copies in its PROTOs' instances."""

    def __init__(self, scene: Scene) -> None:
        self._scopes = scene.source_scopes()
        self._runs_scripts: dict[NodeType, bool] = {}

    @property
    def has_scripts(self) -> bool:
        return bool(self._scripts)

    def holds(self, node: Node) -> bool:
        """Whether a Script may get the node."""
        return node.syntax in self._reached

    def may_use(self, node: Node, *fields: str) -> bool:
        """Whether a Script may read or set one of the node's fields."""
        if isinstance(node.kind, Prototype) and self._passes_to_script(node.kind, fields):
            return True
        if any((node.syntax, field) in self._sent_fields for field in fields):
            return True
        return self.holds(node) and any(self.may_name(field) for field in fields)

    def may_name(self, field: str) -> bool:
        """Whether a Script may use a field of this name, or one of its events, in any node."""
        return self.may_read_name(field) or not _spellings(field).isdisjoint(self._property_names)

    def may_read_name(self, field: str) -> bool:
        """As `may_name`, but a program that only gives such a field a new value does not count."""
        return self._has_unread_program or not _spellings(field).isdisjoint(self._read_words)

    def may_create(self, type_name: str) -> bool:
        """Whether a Script has text for createVrmlFromString that may have a node of this type."""
        node = re.compile(rf"(?:^|[\s\[\]{{}},]){re.escape(type_name)}\s*(?:\{{|$)")
        return any(node.search(text) for text in self._strings)

    # The nodes

    @cached_property
    def _nodes(self) -> list[Node]:
        nodes: list[Node] = []
        for scope in self._scopes:
            nodes += scope.nodes
        return nodes

    @cached_property
    def _scripts(self) -> list[Node]:
        return [node for node in self._nodes if Trait.SCRIPT in node.kind.traits]

    @cached_property
    def _sent_fields(self) -> dict[tuple[tree.Node | None, str], Node]:
        """The fields whose nodes a ROUTE or an IS sends on, so that a Script may get them as an event."""
        sent = {}
        if self._scripts:
            for scope in self._scopes:
                for route in scope.routes:
                    sent[route.source.syntax, route.source_field] = route.source
            for node in self._nodes:
                for connection in node.notes.connections if node.notes else ():
                    if connection.outward:
                        sent[node.syntax, connection.inner] = node
        return {key: node for key, node in sent.items() if node.kind.fields[key[1]].type.element is Element.NODE}

    @cached_property
    def _reached(self) -> set[tree.Node | None]:
        obtained: list[Node] = []
        # 1. The nodes in the fields of a Script, or of a PROTO that may pass them on to one.
        for node in self._nodes:
            if self._may_run_scripts(node.kind):
                obtained += node.held()
        for scope in self._scopes:
            for kind in scope.prototypes:
                if self._may_run_scripts(kind):
                    obtained += _default_nodes(kind)
        # 2. The nodes that events carry.
        for node in self._sent_fields.values():
            obtained += node.held()
        # 3. The nodes that the Browser hands out.
        if not GIVES_ANY_NODE.isdisjoint(self._property_names):
            obtained += self._nodes
        if any(GIVES_BINDABLE_NODES.fullmatch(name) for name in self._property_names):
            obtained += [node for node in self._nodes if Trait.BINDABLE in node.kind.traits]
        if GIVES_THE_SCRIPT in self._property_names:
            obtained += self._scripts
        # 4. All that lies below these nodes.
        return {node.syntax for node in reachable(obtained, _below)} - {None}

    def _passes_to_script(self, kind: Prototype, fields: tuple[str, ...]) -> bool:
        """Whether an IS joins one of a PROTO's fields to a Script, to a PROTO with one, or to what a Script holds."""
        if kind.body is None:
            return True
        for node in kind.body.nodes:
            for connection in node.notes.connections if node.notes else ():
                if connection.outer in fields and (self._may_run_scripts(node.kind) or self.holds(node)):
                    return True
        return False

    def _may_run_scripts(self, kind: NodeType) -> bool:
        if kind not in self._runs_scripts:
            self._runs_scripts[kind] = Trait.SCRIPT in kind.traits or is_unknown(kind)
            if isinstance(kind, Prototype):
                self._runs_scripts[kind] = kind.body is None  # The body of an EXTERNPROTO is not known.
                for node in kind.body.nodes if kind.body else ():
                    self._runs_scripts[kind] |= self._may_run_scripts(node.kind)
        return self._runs_scripts[kind]

    # The names

    @cached_property
    def _programs(self) -> list[ParsedProgram]:
        urls: set[str] = set()
        for script in self._scripts:
            urls.update(script["url"])
        return [parse_program(url) for url in urls if INLINE_SCHEME.match(url)]

    @cached_property
    def _has_unread_program(self) -> bool:
        """Whether some code is in another file, is given through IS or by an event, or could not be parsed."""
        for node in self._nodes:
            if isinstance(node.kind, Prototype) and node.kind.body is None and node.held():
                return True
        for script in self._scripts:
            if script["url"] and not INLINE_SCHEME.match(script["url"][0]):
                return True
            if script.notes and any(connection.inner == "url" for connection in script.notes.connections):
                return True
        if any(self.gets_another_program(script) for script in self._scripts):
            return True
        return not all(program.is_whole for program in self._programs)

    def gets_another_program(self, script: Node) -> bool:
        """Whether a ROUTE leads to the Script's `url`."""
        return script in self._with_routed_url

    @cached_property
    def _with_routed_url(self) -> set[Node]:
        nodes: set[Node] = set()
        for scope in self._scopes:
            nodes.update(route.target for route in scope.routes if route.target_field == "url")
        return nodes

    @cached_property
    def _property_names(self) -> set[str]:
        names: set[str] = set()
        for program in self._programs:
            names.update(program.spelling(name) for name in program.properties)
        return names

    @cached_property
    def _strings(self) -> list[str]:
        """The strings in the programs, and those in fields that a Script may read."""
        strings: list[str] = []
        for program in self._programs:
            strings += [literal.value for literal in program.strings]
        for node in self._nodes:
            if self._may_run_scripts(node.kind):
                strings += _field_strings(node)
        return strings

    @cached_property
    def _read_words(self) -> set[str]:
        """The words in strings, and the names of the properties that are not just assigned."""
        words: set[str] = set()
        for program in self._programs:
            words.update(program.spelling(name) for name in program.properties if not _is_assigned(name))
            words.update(identifier.name for identifier in program.identifiers if identifier.is_within_with)
            words.update(program.spelling(name) for name in program.root.walk() if _is_unpacked(name))
        for text in self._strings:
            words.update(WORD.findall(text))
        return words


def _spellings(field: str) -> set[str]:
    # A name may be put together, as in `node['set_' + name]` or `node['level' + number]`.
    return {field, f"set_{field}", f"{field}_changed", field.rstrip("0123456789")}


def _is_assigned(name: Construct) -> bool:
    """Whether a property's name is the `b` of `a.b = c`."""
    access = name.parent
    assert access and access.parent
    return access.role == "left" and access.parent.kind == "assignment_expression"


def _is_unpacked(name: Construct) -> bool:
    """Whether a name is the `b` of `var { b } = a` or of `var { b: c } = a`."""
    if name.role == "key":
        return name.parent is not None and name.parent.kind == "pair_pattern"
    return name.kind == "shorthand_property_identifier_pattern"


def _field_strings(node: Node) -> list[str]:
    strings: list[str] = []
    for name, spec in node.kind.fields.items():
        if spec.holds_value and spec.type.element is Element.STRING and name != "url":
            strings += node[name] if spec.type.many else [node[name]]
    return strings


def _default_nodes(kind: NodeType) -> list[Node]:
    nodes: list[Node] = []
    for name in kind.node_fields:
        default = kind.defaults.get(name)
        if isinstance(default, Node):
            nodes.append(default)
        elif default:
            nodes += default
    return nodes


def _below(node: Node) -> list[Node]:
    return node.held() + _default_nodes(node.kind) if isinstance(node.kind, Prototype) else node.held()
