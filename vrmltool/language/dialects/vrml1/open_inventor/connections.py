"""Reporting the fields that engines and other nodes drive, which stay as they are after translation."""

from vrmltool.common.diagnostics import quoted
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.scene import Scene
from vrmltool.language.syntax import tree


def report_connections(scene: Scene, factory: NodeFactory) -> None:
    """Report each connection as a loss. The engines that feed its engine are part of that loss."""
    for node in scene.nodes:
        for name, connection in node.notes.driven if node.notes else ():
            source = connection.value
            if isinstance(source, tree.Node | tree.Use):
                driver = source.type if isinstance(source, tree.Node) else source.name
                value = "stated value" if name in node.values else "default"
                message = f"{quoted(name)} no longer follows {quoted(driver)}, and keeps its {value}"
                factory.report_loss(node, message, node.file.place(*tree.name_span(connection)))
