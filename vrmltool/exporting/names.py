"""What the parts of a world are called in an exported file."""

from vrmltool.scene import Node, Prototype, Scene


def instance_names(scene: Scene) -> dict[Node, str]:
    """For the built-in node that a named instance of a PROTO stands for: the outermost such name."""
    names: dict[Node, str] = {}
    for scope in scene.scopes():
        for node in scope.nodes:
            if node.name and isinstance(node.kind, Prototype) and (standard := node.standard):
                names.setdefault(standard, node.name)
    return names


def material_name(shape: Node) -> str | None:
    """That of its Material, or else of its Appearance."""
    appearance = shape.node_at("appearance")
    material = appearance and appearance.node_at("material")
    return next((node.name for node in (material, appearance) if node and node.name), None)
