"""Open Inventor's ignore flag. A field that has it keeps its default, and leaves the traversal state as it was."""

from vrmltool.language.scene.node import Node
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.patterns import IGNORE_FLAG

# Coin3D uses a value that is written in one of these nodes, whatever its flag says.
HEEDLESS_TYPES = frozenset({
    "AntiSquish", "Array", "Cone", "Cube", "Cylinder", "Pendulum", "RotationXYZ", "Rotor", "Scale", "Shuttle", "Sphere",
    "Transform", "Translation",
})  # fmt: skip


def without_ignored(node: Node, items: list[tree.Item]) -> list[tree.Item]:
    """The items of the node's body without the flags and their fields, whose names go into the node's notes."""
    kept: list[tree.Item] = []
    for item in items:
        if not isinstance(item, tree.Field):
            kept.append(item)
        elif isinstance(item.value, tree.Word) and item.value.text == IGNORE_FLAG:
            node.annotate().ignored |= {item.name}
        elif item.name != IGNORE_FLAG:
            kept.append(item)
        elif kept and isinstance(previous := kept[-1], tree.Field):
            node.annotate().ignored |= {previous.name}
            if node.kind.name not in HEEDLESS_TYPES:
                kept.pop()
    return kept
