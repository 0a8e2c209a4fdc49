"""Reporting the state that passed into and out of a File, and that cannot pass through the Inline that replaces it."""

from collections.abc import Iterator
from pathlib import Path

from vrmltool.common.budget import Budget
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.lights import LIGHTS
from vrmltool.language.dialects.vrml1.open_inventor.properties import PROPERTIES, START
from vrmltool.language.dialects.vrml1.state import State
from vrmltool.language.dialects.vrml1.transformations import TRANSFORMATIONS
from vrmltool.language.scene import Node
from vrmltool.language.schema.inventor_kits import MANIPULATORS
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.reading import parse_file

LATEST_FILE = "File"  # Under this name, the properties hold the latest File that no Separator has ended.
# The translator itself reports the Material and the Texture2 of any inlined world.
INHERITED = ("DrawStyle", "FontStyle", "LightModel", "MaterialBinding", "ShapeHints", "Units")
OPEN_GROUPS = frozenset({"Group", "Switch"})
PLACING = frozenset({*TRANSFORMATIONS, "Coordinate3", "Coordinate4", "RotationXYZ", "Units", "VertexProperty"})
SHADING = frozenset({*PROPERTIES, *LIGHTS}) - PLACING


class IncludedFiles:
    def __init__(self, factory: NodeFactory, budget: Budget) -> None:
        self._factory = factory
        self._budget = budget
        self._open_types: dict[Path, set[str]] = {}

    def report_inherited(self, file: Node, properties: State) -> None:
        if properties["Coordinate3"] is not START["Coordinate3"]:
            self._factory.report_loss(file, "the shapes in a File no longer inherit the current coordinates")
        for name in INHERITED:
            if properties[name] is not START[name]:
                self._factory.approximate(file, None, f"the shapes in a File no longer inherit the current {name}")

    def report_passed_on(self, file: Node) -> None:
        """Call this if a shape follows the File, since only then does its file need to be read."""
        path = self._factory.files.resolver.resolve(file["name"], file.file.path).path
        if path is None:
            return
        path = path.resolve()
        if path not in self._open_types:
            self._open_types[path] = self._read_open_types(path)
        for name in sorted(self._open_types[path]):
            message = f"a {name} in a File no longer acts on the shapes after the File"
            if name in PLACING:
                self._factory.report_loss(file, message)
            elif name in SHADING:
                self._factory.approximate(file, None, message)

    def _read_open_types(self, path: Path) -> set[str]:
        try:
            document = parse_file(self._factory.files.read(path, self._budget), Sink(), self._budget.limits)
        except WorldError:
            return set()  # Whatever loads the Inline reports this.
        return set(_open_types(document.items)) if document.dialect.is_like_vrml1 else set()


def _open_types(items: list[tree.Item]) -> Iterator[str]:
    """The types of the nodes that no Separator encloses."""
    for item in items:
        if isinstance(item, tree.Node):
            yield MANIPULATORS.get(item.type, item.type)
            if item.type in OPEN_GROUPS:
                yield from _open_types(item.items)
