"""Replacing the Open Inventor nodes in a VRML 1.0 file. open_inventor/ restates a file of Inventor's own."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from vrmltool.common.budget import Budget
from vrmltool.language.dialects.vrml1.bindings import CoordIndexRuns, Indices, is_given
from vrmltool.language.dialects.vrml1.factory import NodeFactory, copy_origin
from vrmltool.language.dialects.vrml1.state import INHERIT, INITIAL, State, shapes_with_state
from vrmltool.language.scene import Node, Scene, new_node
from vrmltool.language.scene.node import is_unknown
from vrmltool.language.schema import VRML1
from vrmltool.language.schema.inventor import INVENTOR_NODES

AXES = {"X": (1.0, 0.0, 0.0), "Y": (0.0, 1.0, 0.0), "Z": (0.0, 0.0, 1.0)}
MOST_STATES_COMPARED = 16  # Each comparison takes time in proportion to the node's size.
FAMILIES = {"helvetica": "SANS", "arial": "SANS", "courier": "TYPEWRITER"}
HINTS_ONLY = frozenset({"Complexity", "PickStyle", "TextureCoordinateBinding"})
STATE_READ = {
    "BaseColor": ("Material",),
    **dict.fromkeys(("FaceSet", "LineSet"), ("Coordinate3", "MaterialBinding")),
    "QuadMesh": ("Coordinate3",),
    "TriangleStripSet": ("Coordinate3", "MaterialBinding", "NormalBinding"),
    "IndexedTriangleStripSet": ("MaterialBinding", "NormalBinding"),
}


def replace_inventor_nodes(scene: Scene, factory: NodeFactory, budget: Budget) -> None:
    """Replace the Inventor nodes in place. A node with no VRML 1.0 equivalent stays, unless it has no effect."""
    if any(node.values.get("whichChild") == INHERIT for node in scene.nodes):
        _inherit_choices(scene)
    inventor_nodes = [node for node in scene.nodes if node.kind.name in INVENTOR_NODES and not is_unknown(node.kind)]
    if not inventor_nodes:
        return
    states: dict[Node, list[State]] = defaultdict(list)
    for node, state in shapes_with_state(scene, budget, STATE_READ):
        states[node].append(state)
    replaced = {node: _replacement(node, states[node] or [INITIAL], factory) for node in inventor_nodes}
    scene.roots = [replaced.get(node, node) for node in scene.roots]
    for node in scene.nodes:
        if "children" in node.values:
            node.values["children"] = [replaced.get(child, child) for child in node["children"]]


def _replacement(node: Node, states: list[State], factory: NodeFactory) -> Node:
    """The one node that replaces all uses of `node`. `states` are the states in which the walk reaches it."""
    make = _REPLACEMENTS.get(node.kind.name, _if_without_effect)
    made = make(node, factory, states[0])
    others = (make(node, factory, state) for state in states[1:])
    if len(states) > MOST_STATES_COMPARED or not all(_are_alike(made, other) for other in others):
        factory.approximate(node, None, f"a {node.kind.name} that is USEd keeps the state of its first use")
    return made


def _are_alike(first: Node, second: Node) -> bool:
    fields = first.kind.fields.items()
    return first.kind is second.kind and all(spec.type.same(first[name], second[name]) for name, spec in fields)


def _inherit_choices(scene: Scene) -> None:
    """Inventor's `whichChild -2` chooses as the Switch around it does."""
    seen: set[Node] = set()
    waiting = [(root, -1) for root in reversed(scene.roots)]
    while waiting:
        node, choice = waiting.pop()
        children = node.values.get("children")
        if children and node not in seen:
            seen.add(node)
            if node.values.get("whichChild") == INHERIT:
                node.values["whichChild"] = choice % len(children) if choice >= 0 else choice
            waiting += [(child, node.values.get("whichChild", choice)) for child in reversed(children)]


def _as(kind: str, source: Node, **values: Any) -> Node:
    return new_node(VRML1[kind], values, source.file, source.syntax, source.name)


def _if_without_effect(node: Node, *_: object) -> Node:
    fields = node.kind.fields
    is_default = all(fields[name].type.same(value, fields[name].default) for name, value in node.values.items())
    return _as("Group", node) if is_default or node.kind.name in HINTS_ONLY else node


def _base_colour(node: Node, _: NodeFactory, state: State) -> Node:
    """A Material that has the BaseColor as its diffuseColor, and the rest from the current Material."""
    made = _as("Material", node, **{**state["Material"].values, "diffuseColor": node["rgb"]})
    copy_origin(made, "diffuseColor", node, "rgb")
    return made


def font_style(node: Node, *_: object) -> Node:
    name = node["name"].lower()
    family = next((family for word, family in FAMILIES.items() if word in name), "SERIF")
    style = frozenset(word for word in ("BOLD", "ITALIC") if word.lower() in name)
    return _as("FontStyle", node, size=node["size"], family=family, style=style)


def _text(node: Node, factory: NodeFactory, _: State) -> Node:
    if node["parts"] != {"FRONT"}:
        factory.approximate(node, None, "a Text3 becomes flat text", "parts")
    return _as("AsciiText", node, **{name: node[name] for name in ("string", "spacing", "justification")})


def consecutive_index(node: Node, factory: NodeFactory, state: State) -> Indices:
    """The coordIndex of a shape that takes the coordinates in turn. A last size of -1 takes all that remain."""
    sizes = node["numVertices"].astype(np.int64)
    start = max(node["startIndex"], 0)
    if len(sizes) and sizes[-1] < 0:
        sizes[-1] = len(state["Coordinate3"]["point"]) - start - sizes[:-1].clip(0).sum()
    sizes = sizes[sizes > 0]
    sizes = sizes[: _how_many_fit(node, np.cumsum(sizes), factory, state)]
    factory.count_generated(int(sizes.sum()), node, state["Coordinate3"]["point"])
    return np.insert((np.arange(sizes.sum()) + start).astype(np.int32), np.cumsum(sizes), -1)


def _how_many_fit(node: Node, ends: Any, factory: NodeFactory, state: State) -> int:
    """How many parts of a shape have enough points. `ends` has the number of points used after each part."""
    fitting = int(np.searchsorted(ends, len(state["Coordinate3"]["point"]) - max(node["startIndex"], 0), "right"))
    if fitting < len(ends):
        factory.report_loss(node, f"the part of a {node.kind.name} for which there are too few points is left out")
    return fitting


def _in_turn(node: Node, factory: NodeFactory, state: State) -> Indices:
    if node["startIndex"] > 0 and state["MaterialBinding"]["value"].startswith("PER_VERTEX"):
        factory.approximate(node, None, f"the materials of a {node.kind.name} count from its startIndex", "startIndex")
    return consecutive_index(node, factory, state)


def grid_corners(rows: int, columns: int) -> Indices:
    """The four corners of each cell of a grid whose points are numbered row by row."""
    grid = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    return np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=-1).reshape(-1, 4)


def quad_corners(node: Node, factory: NodeFactory, state: State) -> Indices:
    """The corners of a QuadMesh's faces, counted from its first point. There are none if points are lacking."""
    rows = max(node["verticesPerColumn"], 1)
    columns = max(node["verticesPerRow"], 1)
    if not _how_many_fit(node, [rows * columns], factory, state):
        return grid_corners(1, 1)
    factory.count_generated(4 * rows * columns, node, state["Coordinate3"]["point"])
    return grid_corners(rows, columns)


def _quads(node: Node, factory: NodeFactory, state: State) -> Node:
    corners = quad_corners(node, factory, state) + max(node["startIndex"], 0)
    return _as("IndexedFaceSet", node, coordIndex=np.insert(corners, 4, -1, axis=1).ravel())


def strip_corners(runs: CoordIndexRuns) -> Indices:
    """The positions in a coordIndex of the corners of each triangle of its strips."""
    # Number the triangles within each strip. Every second one is turned over, so that all face the same way.
    counts = (runs.sizes - 2).clip(0)
    numbers = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    firsts = np.repeat(runs.starts, counts) + numbers
    odd = numbers % 2
    return np.column_stack([firsts + odd, firsts + 1 - odd, firsts + 2])


def _strips(node: Node, factory: NodeFactory, state: State) -> Node:
    """An IndexedFaceSet with a face for each triangle.

    An index with an entry for each vertex is reordered, and an index with one for each triangle stays.
    """
    is_indexed = "coordIndex" in node.kind.fields
    indices = dict(node.values) if is_indexed else {"coordIndex": _in_turn(node, factory, state)}
    if any(state[name]["value"].startswith("PER_PART") for name in ("MaterialBinding", "NormalBinding")):
        factory.approximate(node, None, "what was bound to each strip is now bound to each triangle")
    corners = strip_corners(CoordIndexRuns(indices.get("coordIndex", np.zeros(0, np.int32))))
    for name, index in indices.items():
        if name.endswith("Index") and is_given(index) and len(index) > corners.max(initial=0):
            indices[name] = np.insert(index[corners], 3, -1, axis=1).ravel()
    return _as("IndexedFaceSet", node, **indices)


_REPLACEMENTS: dict[str, Callable[[Node, NodeFactory, State], Node]] = {
    "BaseColor": _base_colour,
    "FaceSet": lambda node, *rest: _as("IndexedFaceSet", node, coordIndex=_in_turn(node, *rest)),
    "Font": font_style,
    "IndexedTriangleStripSet": _strips,
    "Label": lambda node, *_: _as("Info", node, string=node["label"]),
    "LineSet": lambda node, *rest: _as("IndexedLineSet", node, coordIndex=_in_turn(node, *rest)),
    "QuadMesh": _quads,
    "RotationXYZ": lambda node, *_: _as("Rotation", node, rotation=(*AXES[node["axis"]], node["angle"])),
    "Text3": _text,
    "TriangleStripSet": _strips,
}
