"""Resolves the names and patterns of --only, --hide, --focus and --paint to nodes."""

from collections import Counter

from vrmltool.common.diagnostics import CallError, quoted
from vrmltool.common.part_options import PartOptions
from vrmltool.language.scene import Node, Scene
from vrmltool.language.schema import Trait
from vrmltool.model.snapshot.options import LookOptions
from vrmltool.model.snapshot.painting import Paints
from vrmltool.model.snapshot.parts import solid_names, without_copy_number
from vrmltool.model.snapshot.selection import Choice, Selection, matches
from vrmltool.runtime.simulation.names import Names, wrong_name

HOLDING_SHAPES = frozenset({Trait.GROUP, Trait.SHAPE})


def selection_of(options: PartOptions, scene: Scene, names: Names) -> Selection | None:
    """Return what the options select, or None if they leave everything in. Raises CallError for a wrong name."""
    if not (options.only or options.hide):
        return None
    finder = PartFinder(scene, names)
    return Selection(finder.choice(options.only, options.must_match), finder.choice(options.hide, options.must_match))


def focus_of(look: LookOptions, must_match: bool, scene: Scene, names: Names) -> Choice | None:
    """Return the parts to frame, or None if the world has none of them. Raises CallError for a wrong name."""
    if not look.focus:
        return None
    focus = PartFinder(scene, names).choice(look.focus, must_match)
    return focus if focus.nodes else None


def paints_of(look: LookOptions, must_match: bool, scene: Scene, names: Names) -> Paints | None:
    """Return the paints with their parts, or None if there are none. Raises CallError for a wrong name."""
    if not look.paints:
        return None
    finder = PartFinder(scene, names)
    return Paints([(paint, finder.choice((paint.pattern,), must_match)) for paint in look.paints])


class PartFinder:
    """Finds the built-in nodes that a name or a pattern stands for."""

    def __init__(self, scene: Scene, names: Names) -> None:
        self._names = names
        self._named: list[tuple[str, Node]] = []
        self._in_shapes: set[Node | None] = set()
        for scope in scene.scopes():
            for written in scope.nodes:
                node = written.standard
                if node and written.name and node.kind.traits & HOLDING_SHAPES:
                    self._named.append((written.name, node))
                if Trait.SHAPE in written.kind.traits:
                    appearance = written.node_at("appearance")
                    material = appearance and appearance.node_at("material")
                    self._in_shapes.update((written.node_at("geometry"), appearance, material))
        solids = solid_names(scene)
        self._named += [(name, shape) for shape, name in solids.items()]
        self._families = [(without_copy_number(name), shape) for shape, name in solids.items()]

    def find(self, pattern: str) -> list[Node]:
        """Return the groups and Shapes whose names fit. If none does, look the pattern up as `--click` would."""
        if found := [node for name, node in (*self._named, *self._families) if matches(name, pattern)]:
            return found
        named = self._names.find(pattern)
        node = named.standard if named else None
        if node and (node.kind.traits & HOLDING_SHAPES or node in self._in_shapes):
            return [node]
        return []

    def choice(self, patterns: tuple[str, ...], must_match: bool) -> Choice:
        """Return what the patterns name together. If they `must_match`, raise CallError for one that names nothing."""
        nodes: set[Node] = set()
        for pattern in patterns:
            if must_match:
                self.require(pattern)
            nodes.update(self.find(pattern))
        return Choice(patterns, nodes)

    def require(self, pattern: str) -> None:
        """Raise CallError, with the names that there are, unless the pattern names something."""
        if self.find(pattern):
            return
        if other := self._names.find(pattern):
            raise CallError(f"{quoted(pattern)} is a {other.kind.name}, which is no part of what is drawn")
        # Geant4 makes thousands of copies of a volume, which would crowd out the other names.
        families = {shape: name for name, shape in self._families}
        copies = Counter(families.values())
        right = [families[node] if copies[families.get(node, "")] > 1 else name for name, node in self._named]
        raise wrong_name(f"no part is named {quoted(pattern)}", pattern, list(dict.fromkeys(right)), "the names are")
