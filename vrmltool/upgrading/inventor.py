"""Open Inventor nodes, said in VRML 1.0's own."""

from collections.abc import Callable
from typing import Any

import numpy as np

from vrmltool.scene import Node, Scene, new_node
from vrmltool.schema import VRML1
from vrmltool.schema.inventor import INVENTOR_NODES
from vrmltool.upgrading.bindings import Indices, Runs, is_given
from vrmltool.upgrading.output import Output, trace

AXES = {"X": (1.0, 0.0, 0.0), "Y": (0.0, 1.0, 0.0), "Z": (0.0, 0.0, 1.0)}
INHERIT = -2
FAMILIES = {"helvetica": "SANS", "arial": "SANS", "courier": "TYPEWRITER"}
HINTS_ONLY = frozenset({"Complexity", "PickStyle", "TextureCoordinateBinding"})


def replace_inventor_nodes(scene: Scene, output: Output) -> None:
    """In the scene itself. Those that VRML 1.0 has nothing for stay, unless they change nothing."""
    if any(node.values.get("whichChild") == INHERIT for node in scene.nodes):
        _inherit_choices(scene)
    replaced = {
        node: _REPLACEMENTS.get(node.kind.name, _if_without_effect)(node, output)
        for node in scene.nodes
        if node.kind.name in INVENTOR_NODES
    }
    if replaced:
        scene.roots = [replaced.get(node, node) for node in scene.roots]
        for node in scene.nodes:
            if "children" in node.values:
                node.values["children"] = [replaced.get(child, child) for child in node["children"]]


def _inherit_choices(scene: Scene) -> None:
    """Inventor's `whichChild -2` chooses as the Switch around it does."""
    seen: set[Node] = set()
    waiting = [(root, -1) for root in reversed(scene.roots)]
    while waiting:
        node, choice = waiting.pop()
        if node not in seen and (children := node.values.get("children")):
            seen.add(node)
            if node.values.get("whichChild") == INHERIT:
                node.values["whichChild"] = choice % len(children) if choice >= 0 else choice
            waiting += [(child, node.values.get("whichChild", choice)) for child in reversed(children)]


def _as(kind: str, source: Node, **values: Any) -> Node:
    return new_node(VRML1[kind], values, source.file, source.syntax, source.name)


def _if_without_effect(node: Node, _output: Output) -> Node:
    fields = node.kind.fields
    is_default = all(fields[name].type.same(value, fields[name].default) for name, value in node.values.items())
    return _as("Group", node) if is_default or node.kind.name in HINTS_ONLY else node


def _base_colour(node: Node, _output: Output) -> Node:
    made = _as("Material", node, diffuseColor=node["rgb"])
    trace(made, "diffuseColor", node, "rgb")
    return made


def _font(node: Node, _output: Output) -> Node:
    name = node["name"].lower()
    family = next((family for word, family in FAMILIES.items() if word in name), "SERIF")
    style = frozenset(each for each in ("BOLD", "ITALIC") if each.lower() in name)
    return _as("FontStyle", node, size=node["size"], family=family, style=style)


def _text(node: Node, output: Output) -> Node:
    if node["parts"] != {"FRONT"}:
        output.approximate(node, None, "a Text3 becomes flat text", "parts")
    return _as("AsciiText", node, **{name: node[name] for name in ("string", "spacing", "justification")})


def _consecutive(node: Node, output: Output) -> Indices:
    """The coordIndex of a shape that takes the coordinates in turn."""
    sizes = node["numVertices"]
    if (sizes < 0).any():
        output.lose(node, f"the part of a {node.kind.name} that takes all remaining points is left out")
    sizes = sizes[sizes > 0].astype(np.int64)
    output.generate(int(sizes.sum()), node)
    vertices = (np.arange(sizes.sum()) + max(node["startIndex"], 0)).astype(np.int32)
    index: Indices = np.insert(vertices, np.cumsum(sizes), -1)
    return index


def _strips(node: Node, output: Output) -> Node:
    """Each triangle becomes a face. Indices for each vertex follow; those for each triangle stay as they are."""
    indices = dict(node.values) if "coordIndex" in node.kind.fields else {"coordIndex": _consecutive(node, output)}
    runs = Runs(indices.get("coordIndex", np.zeros(0, np.int32)))
    counts = (runs.sizes - 2).clip(0)
    numbers = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    firsts, odd = np.repeat(runs.starts, counts) + numbers, numbers % 2
    corners = np.column_stack([firsts + odd, firsts + 1 - odd, firsts + 2])
    for name, given in indices.items():
        if name.endswith("Index") and is_given(given) and len(given) > corners.max(initial=0):
            indices[name] = np.insert(given[corners], 3, -1, axis=1).ravel()
    return _as("IndexedFaceSet", node, **indices)


_REPLACEMENTS: dict[str, Callable[[Node, Output], Node]] = {
    "BaseColor": _base_colour,
    "FaceSet": lambda node, output: _as("IndexedFaceSet", node, coordIndex=_consecutive(node, output)),
    "Font": _font,
    "IndexedTriangleStripSet": _strips,
    "Label": lambda node, _: _as("Info", node, string=node["label"]),
    "LineSet": lambda node, output: _as("IndexedLineSet", node, coordIndex=_consecutive(node, output)),
    "RotationXYZ": lambda node, _: _as("Rotation", node, rotation=(*AXES[node["axis"]], node["angle"])),
    "Text3": _text,
    "TriangleStripSet": _strips,
}
