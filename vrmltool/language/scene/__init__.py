"""Typed nodes, and the way from a syntax tree to them and back.

`builder.build` takes a Document and gives a Scene in the document's own dialect. Every value has its field's type, each
USE is the node that it names, each PROTO instance has its own copy of the body, and each ROUTE joins two events of one
type. Whatever cannot be read that way is reported and left out, and every node keeps its place in the file. No other
file is opened here. `writer.to_document` turns a VRML97 Scene back into a tree.
"""

from vrmltool.language.scene.node import InterfaceRoute, Node, Prototype, Route, Scene, new_node, standard_nodes

__all__ = ["InterfaceRoute", "Node", "Prototype", "Route", "Scene", "new_node", "standard_nodes"]
