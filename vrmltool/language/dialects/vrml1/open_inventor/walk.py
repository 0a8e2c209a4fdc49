"""The walk that follows Inventor's traversal state, and gives the VRML 1.0 nodes for each node that it meets."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from vrmltool.common.budget import Budget, Quantity
from vrmltool.language.dialects.vrml1.cameras import CAMERAS
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.groups import FACING_SEPARATOR
from vrmltool.language.dialects.vrml1.inventor import AXES
from vrmltool.language.dialects.vrml1.matrices import HUGE, Matrix, tidy, tidy_vector
from vrmltool.language.dialects.vrml1.open_inventor import motion, placing
from vrmltool.language.dialects.vrml1.open_inventor.effects import EFFECTS, restate_effect
from vrmltool.language.dialects.vrml1.open_inventor.included_files import LATEST_FILE, IncludedFiles
from vrmltool.language.dialects.vrml1.open_inventor.meshes import MESHES
from vrmltool.language.dialects.vrml1.open_inventor.nodes import changed, ignored_fields, stand_in, unnamed
from vrmltool.language.dialects.vrml1.open_inventor.properties import PROPERTIES, START, changes_of
from vrmltool.language.dialects.vrml1.open_inventor.shapes import SHAPES, ShapeRestater
from vrmltool.language.dialects.vrml1.open_inventor.stand_ins import FILE_INLINE, StandIns
from vrmltool.language.dialects.vrml1.state import ALL_CHILDREN, FREE_COPIES_PER_NODE, INHERIT, SEPARATORS, State
from vrmltool.language.dialects.vrml1.transformations import TRANSFORMATIONS
from vrmltool.language.scene import Node, Scene, new_node
from vrmltool.language.scene.node import is_unknown
from vrmltool.language.schema.fields import SFInt32
from vrmltool.language.schema.inventor_files import INVENTOR, METRES_PER_UNIT

OWN_SEPARATORS = frozenset({"Annotation", "LocateHighlight", "Selection"})
REPEATING = frozenset({"Array", "MultipleCopy"})
READS_MATRIX = frozenset({"AntiSquish", "ResetTransform", "Text2"})
NODES_PER_COPY = 2  # Each copy that a repeating group makes has a Separator and a transformation.
# Work with matrices takes as long as so many visits to other nodes.
COST_OF_MULTIPLYING = 8
COST_OF_READING_MATRIX = 32
# What Inventor measures in pixels is sized for a window of this height, and a field of view of 45 degrees.
WINDOW_PIXELS = 500
FOCAL_PIXELS = 600


@dataclass
class Traversal:
    """The traversal state at one point of the walk."""

    properties: State = field(default_factory=START.copy)
    matrix: Matrix = field(default_factory=placing.UNMOVED.copy)  # This is kept up only if some node reads it.
    moves: bool = False  # Whether a moving node is part of the matrix, which then holds only at the start.
    choice: int = -1  # What `whichChild -2` inherits. This too is kept up only if a Switch reads it.
    hidden: bool = False  # Whether the walk is under a Switch that chooses something else.

    def copy(self) -> "Traversal":
        return replace(self, properties=self.properties.copy())

    def adopt(self, other: "Traversal") -> None:
        self.properties = other.properties.copy()
        self.matrix = other.matrix
        self.moves = other.moves
        self.choice = other.choice


def _is_switch(node: Node) -> bool:
    spec = node.kind.fields.get("whichChild")
    return spec is not None and spec.type is SFInt32 and not is_unknown(node.kind)


class InventorWalk:
    """Restates one scene. Use it under `deep_recursion`, on a graph that has passed `check_graph`."""

    def __init__(self, scene: Scene, factory: NodeFactory, budget: Budget) -> None:
        self.drawn: list[tuple[Node, State]] = []  # Each vertex shape that was met, with its properties.
        self._scene = scene
        self._factory = factory
        self._budget = budget
        self._shapes = ShapeRestater(factory)
        self._included = IncludedFiles(factory, budget)
        self._stand_ins = StandIns(factory)
        self._extents = placing.Extents(factory)
        self._needs_matrix = any(node.kind.name in READS_MATRIX for node in scene.nodes)
        self._needs_choice = any(_is_switch(node) and node["whichChild"] == INHERIT for node in scene.nodes)
        self._visits = -FREE_COPIES_PER_NODE * len(scene.nodes)  # Work in proportion to the file's size is free.
        self._far_distance = INVENTOR["PerspectiveCamera"].defaults["farDistance"]
        self._changes: dict[Hashable, State] = {}
        self._visited: dict[Hashable, tuple[list[Node], Traversal]] = {}
        self._groups: dict[Hashable, Node] = {}
        self._reads_matrix: dict[Node, bool] = {}
        self._screen_fonts: list[Node] = []
        self._motions: dict[Node, list[Node]] = {}

    def roots(self) -> list[Node]:
        """The roots of the VRML 1.0 graph. Raises WorldError past a limit."""
        with np.errstate(all="ignore"):
            roots = self._siblings(self._scene.roots, Traversal())
            if self._screen_fonts:
                self._size_screen_fonts(roots)
        return roots

    def _spend(self, amount: int, cause: Node) -> None:
        self._visits += amount
        if self._visits > 0:
            self._budget.check(Quantity.COPIES, self._visits, cause.place())

    def _siblings(self, nodes: Sequence[Node], state: Traversal) -> list[Node]:
        restated: list[Node] = []
        for node in nodes:
            self._spend(COST_OF_READING_MATRIX if node.kind.name in READS_MATRIX else 1, node)
            for made in self._node(self._stand_ins.of(node), state):
                if self._needs_matrix and made.kind.name in TRANSFORMATIONS:
                    self._spend(COST_OF_MULTIPLYING, node)
                    state.matrix = (state.matrix @ placing.matrix_of(made, self._factory)).clip(-HUGE, HUGE)
                    state.moves |= "keyValue" in made.values
                restated.append(made)
        return restated

    def _node(self, node: Node, state: Traversal) -> list[Node]:
        kind = "" if is_unknown(node.kind) else node.kind.name
        if kind in motion.MOVING:
            if node not in self._motions:
                self._motions[node] = motion.restate_motion(node, self._factory)
            return self._motions[node]
        for name in sorted(ignored_fields(node) & node.values.keys()):
            self._factory.approximate(node, None, f"as in Coin3D, the ignore flag has no effect in {kind} nodes", name)
        if kind == "Units":
            return self._units(node, state)
        if kind in PROPERTIES:
            self._set_properties(node, state.properties)
            return []
        if kind in SHAPES:
            return self._shape(node, state)
        if kind in EFFECTS:
            return restate_effect(node, self._far_distance, self._factory)
        if kind in ("AntiSquish", "ResetTransform"):
            undoing = placing.undoing(node, state.matrix, self._factory)
            if undoing and state.moves and kind == "ResetTransform":
                self._factory.report_loss(node, "this ResetTransform does not undo the motion of the nodes before it")
            return [undoing] if undoing else []
        if kind == "RotationXYZ":
            return [stand_in("Rotation", node, rotation=(*AXES[node["axis"]], node["angle"]))]
        if kind == "Label":
            return [stand_in("Info", node, string=node["label"])]
        if kind in CAMERAS:
            self._far_distance = node["farDistance"]
        return self._group_once(node, state) if "children" in node.kind.fields else [node]

    def _set_properties(self, node: Node, properties: State) -> None:
        """Apply a property node. In the same state it gives the same nodes, so that the upgrade shares them."""
        kind = node.kind.name
        reads_material = kind in ("BaseColor", "Material", "PackedColor", "VertexProperty")
        if kind == "VertexProperty" and len(node["orderedRGBA"]) == 0:
            reads_material = False
        inherited = properties.values() if ignored_fields(node) else ()
        key = (node, properties["Material"] if reads_material else None, *inherited)
        if key not in self._changes:
            self._changes[key] = changes_of(node, properties, self._factory)
            for name in ("orderedRGBA", "rgba", "vertex"):
                if name in node.values:
                    self._factory.count_generated(len(node[name]), node, node[name])
        properties.update(self._changes[key])

    def _units(self, node: Node, state: Traversal) -> list[Node]:
        before = state.properties["Units"]["units"]
        self._set_properties(node, state.properties)
        factor = METRES_PER_UNIT[state.properties["Units"]["units"]] / METRES_PER_UNIT[before]
        return [] if factor == 1 else [stand_in("Scale", node, scaleFactor=(factor,) * 3)]

    def _shape(self, node: Node, state: Traversal) -> list[Node]:
        properties = state.properties
        own = node.values.get("vertexProperty")
        if own and own.kind.name == "VertexProperty":
            properties = properties.copy()
            self._set_properties(own, properties)
        if node.kind.name in MESHES:
            # Authors hide a shape in a Switch, where it has no points, for a later USE.
            if state.hidden and properties["Coordinate3"] is START["Coordinate3"]:
                return []
            self.drawn.append((node, properties.copy()))
        if LATEST_FILE in properties:
            self._included.report_passed_on(properties[LATEST_FILE], properties)
        if node.kind is FILE_INLINE and node["name"]:
            self._included.report_inherited(node, properties)
            state.properties[LATEST_FILE] = node
        if node.kind.name == "Text2":
            return self._screen_text(node, state)
        separator = self._shapes.separator(node, properties)
        return [separator] if separator else []

    def _screen_text(self, node: Node, state: Traversal) -> list[Node]:
        """Unlit text that faces the viewer. Its size is in pixels of the world's scale until the walk ends."""
        if not any(node["string"]):
            return []
        font = state.properties["FontStyle"]
        scale = float(np.linalg.norm(state.matrix[:3, 1])) or 1
        self._screen_fonts.append(unnamed("FontStyle", node, **{**font.values, "size": font["size"] / scale}))
        unlit = new_node(INVENTOR["LightModel"], {"model": "BASE_COLOR"})
        own = {"FontStyle": self._screen_fonts[-1], "LightModel": unlit, "Texture2": START["Texture2"]}
        text = self._shapes.separator(node, state.properties | own)
        self._factory.approximate(node, None, "a Text2 faces the viewer as before, but now shrinks with distance")
        return [new_node(FACING_SEPARATOR, {"children": [text]}, node.file, node.syntax)] if text else []

    def _size_screen_fonts(self, roots: list[Node]) -> None:
        """Give each Text2 the size that it has when the whole world fills the window."""
        _, sides = self._extents.box(roots)
        pixel = float(np.linalg.norm(sides)) / WINDOW_PIXELS or 1
        for font in self._screen_fonts:
            font.values["size"] = tidy(min(font["size"] * pixel, HUGE), 4)

    def _group_once(self, node: Node, state: Traversal) -> list[Node]:
        """Restate a group, or reuse the result of an earlier visit in the same state."""
        restores = node.kind.name in SEPARATORS or node.kind.name in OWN_SEPARATORS or node.kind.name in REPEATING
        has_matrix = self._needs_matrix and (not restores or self._holds_reader_of_matrix(node))
        matrix = (state.matrix.tobytes(), state.moves) if has_matrix else None
        key = (node, matrix, state.choice, state.hidden, *state.properties.values())
        if key not in self._visited:
            after = state.copy()
            self._visited[key] = [self._group(node, after)], after
        restated, after = self._visited[key]
        if not restores:
            state.adopt(after)
        return restated

    def _holds_reader_of_matrix(self, node: Node) -> bool:
        if node not in self._reads_matrix:
            reads = node.kind.name in READS_MATRIX
            for child in node.values.get("children", ()):
                reads = reads or self._holds_reader_of_matrix(self._stand_ins.of(child))
            self._reads_matrix[node] = reads
        return self._reads_matrix[node]

    def _group(self, node: Node, state: Traversal) -> Node:
        kind = "" if is_unknown(node.kind) else node.kind.name
        if kind in REPEATING:
            return self._with_children(node, "Separator", self._copies(node, state))
        if kind in ("LOD", "LevelOfDetail"):
            return self._levels(node, self._alternatives(node, 0, state))
        if kind == "Blinker" and motion.is_blinking(node):
            children = self._alternatives(node, motion.first_choice(node), state)
            return motion.blinking_switch(node, children, self._factory)
        if _is_switch(node):
            return self._switch(node, state)
        if kind == "PathSwitch":
            if node["children"]:
                self._factory.approximate(node, None, "the children of a PathSwitch are hidden, whatever its path")
            return self._with_children(node, "Switch", self._alternatives(node, -1, state))
        if kind == "Annotation" and node["children"]:
            self._factory.approximate(node, None, "an Annotation is no longer drawn in front of all other shapes")
        matrix = state.matrix
        moves = state.moves
        children = self._siblings(node["children"], state)
        if kind == "TransformSeparator":
            state.matrix = matrix
            state.moves = moves
        new_kind = "Separator" if kind in OWN_SEPARATORS else "Group" if kind == "LayerGroup" else None
        return self._with_children(node, new_kind, children)

    def _with_children(self, node: Node, kind: str | None, children: list[Node], **values: object) -> Node:
        """The group, as a node of the type `kind` if that is given. Equal results are one node."""
        key = (node, kind, *values.values(), *children)
        if key not in self._groups:
            values["children"] = children
            self._groups[key] = stand_in(kind, node, **values) if kind else changed(node, values)
        return self._groups[key]

    def _switch(self, node: Node, state: Traversal) -> Node:
        which = node["whichChild"]
        if which == INHERIT:
            which = state.choice % max(len(node["children"]), 1) if state.choice >= 0 else state.choice
        elif self._needs_choice:
            state.choice = which
        if which == ALL_CHILDREN:
            children = self._siblings(node["children"], state)
        else:
            children = self._alternatives(node, which, state)
        return self._with_children(node, "Switch" if node.kind.name == "Blinker" else None, children, whichChild=which)

    def _alternatives(self, node: Node, chosen: int, state: Traversal) -> list[Node]:
        """One node for each child. All start from the same state, and only the chosen one's changes last."""
        entry = state.copy()
        children = []
        for index, child in enumerate(node["children"]):
            own = state if index == chosen else entry.copy()
            own.hidden |= index != chosen and _is_switch(node)
            restated = self._siblings([child], own)
            key = ("alternative", child, *restated)
            if key not in self._groups:
                self._groups[key] = restated[0] if len(restated) == 1 else unnamed("Group", child, children=restated)
            children.append(self._groups[key])
        return children

    def _levels(self, node: Node, levels: list[Node]) -> Node:
        """An LOD. For a LevelOfDetail, each range is the distance at which the box covers the screen area."""
        if node.kind.name == "LOD":
            return self._with_children(node, None, levels)
        center, sides = self._extents.box(levels)
        side = float(np.linalg.norm(sides)) / np.sqrt(3) or 1
        ranges = [tidy(side * FOCAL_PIXELS / np.sqrt(max(area, 1)), 4) for area in node["screenArea"].tolist()]
        if len(levels) > 1:
            self._factory.approximate(node, None, "a LevelOfDetail now chooses by distance, not by area on the screen")
        made = self._with_children(node, "LOD", levels, center=tidy_vector(center))
        made.values["range"] = np.array(ranges)
        return made

    def _copies(self, node: Node, state: Traversal) -> list[Node]:
        """A Separator for each copy of an Array or a MultipleCopy. A copy's number is the choice that it passes on."""
        self._spend(NODES_PER_COPY * placing.number_of_copies(node), node)
        content = unnamed("Separator", node, children=node["children"])
        copies = []
        for number, placement in enumerate(placing.placements(node)):
            own = replace(state, choice=number if self._needs_choice else state.choice)
            copies.append(unnamed("Separator", node, children=self._siblings([placement, content], own)))
        return copies
