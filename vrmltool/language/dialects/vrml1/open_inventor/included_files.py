"""Reporting the state that passed into and out of a File, and that cannot pass through the Inline that replaces it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.lights import LIGHTS
from vrmltool.language.dialects.vrml1.open_inventor.properties import PROPERTIES, START
from vrmltool.language.dialects.vrml1.open_inventor.shapes import SHAPES
from vrmltool.language.dialects.vrml1.state import State
from vrmltool.language.dialects.vrml1.transformations import TRANSFORMATIONS
from vrmltool.language.scene import Node
from vrmltool.language.schema.inventor_files import INVENTOR
from vrmltool.language.schema.inventor_kits import MANIPULATORS
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.reading import parse_file

LATEST_FILE = "File"  # Under this name, the properties hold the latest File that no Separator has ended.
INHERITED = ("DrawStyle", "FontStyle", "LightModel", "Material", "MaterialBinding", "ShapeHints", "Texture2", "Units")
PROPERTY_SET_BY = {"BaseColor": "Material", "Font": "FontStyle", "PackedColor": "Material"}
MAY_DRAW = frozenset({*SHAPES, "File", "SceneKit", "SeparatorKit", "ShapeKit", "WrapperKit"})
OPEN_GROUPS = frozenset({"Group", "Switch"})
PLACING = frozenset({*TRANSFORMATIONS, "Coordinate3", "Coordinate4", "RotationXYZ", "Units", "VertexProperty"})
SHADING = frozenset({*PROPERTIES, *LIGHTS}) - PLACING


class _Edges(NamedTuple):
    """What passes into and out of a file."""

    inherited: frozenset[str] = frozenset()  # The properties that some shape in it takes from outside.
    open_types: frozenset[str] = frozenset()  # The types of the nodes that act on what follows it.


class IncludedFiles:
    def __init__(self, factory: NodeFactory, budget: Budget) -> None:
        self._factory = factory
        self._budget = budget
        self._edges: dict[Path, _Edges] = {}
        self._properties_at: dict[Node, State] = {}  # The state in which each File was last met.

    def report_inherited(self, file: Node, properties: State) -> None:
        self._properties_at[file] = properties.copy()
        if properties["Coordinate3"] is not START["Coordinate3"]:
            self._factory.report_loss(file, "the shapes in a File no longer inherit the current coordinates")
        for name in INHERITED:
            if properties[name] is not START[name] and name in self._edges_of(file).inherited:
                self._factory.report_loss(file, f"the shapes in a File no longer inherit the current {name}")

    def report_passed_on(self, file: Node, properties: State) -> None:
        """Call this for a shape that follows the File, with the shape's `properties`."""
        for name in sorted(self._edges_of(file).open_types):
            message = f"a {name} in a File no longer acts on the shapes after the File"
            kind = PROPERTY_SET_BY.get(name, name)
            if name in PLACING or (kind in INHERITED and properties[kind] is self._properties_at[file][kind]):
                self._factory.report_loss(file, message)
            elif name in SHADING:
                self._factory.approximate(file, None, message)

    def _edges_of(self, file: Node) -> _Edges:
        path = self._factory.files.resolver.resolve(file["name"], file.file.path).path
        if path is None:
            return _Edges()
        path = path.resolve()
        if path not in self._edges:
            self._edges[path] = self._read_edges(path)
        return self._edges[path]

    def _read_edges(self, path: Path) -> _Edges:
        try:
            document = parse_file(self._factory.files.read(path, self._budget), Sink(), self._budget.limits)
        except WorldError:
            return _Edges()  # Whatever loads the Inline reports this.
        if not document.dialect.is_like_vrml1:
            return _Edges()
        inherited = _inherited(document.items, set(INHERITED), {})
        return _Edges(frozenset(inherited), frozenset(_open_types(document.items)))


def _inherited(items: list[tree.Item], unset: set[str], types_by_name: dict[str, str]) -> set[str]:
    """The properties that are still `unset` at some shape. A kit and a USE of a group count as shapes."""
    inherited: set[str] = set()
    for item in items:
        if isinstance(item, tree.Node):
            kind = item.type
            if item.name:
                types_by_name[item.name] = kind
        elif isinstance(item, tree.Use):
            kind = types_by_name.get(item.name, "")
        else:
            continue
        if kind in PROPERTIES:
            unset.discard(PROPERTY_SET_BY.get(kind, kind))
        elif kind in MAY_DRAW:
            inherited |= unset
        elif isinstance(item, tree.Node):
            inherited |= _inherited(item.items, unset if kind == "Group" else unset.copy(), types_by_name)
        elif kind in INVENTOR and "children" in INVENTOR[kind].fields:
            inherited |= unset
    return inherited


def _open_types(items: list[tree.Item]) -> Iterator[str]:
    """The types of the nodes that no Separator encloses."""
    for item in items:
        if isinstance(item, tree.Node):
            yield MANIPULATORS.get(item.type, item.type)
            if item.type in OPEN_GROUPS:
                yield from _open_types(item.items)
