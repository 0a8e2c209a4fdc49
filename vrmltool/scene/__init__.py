"""Typed nodes: DEF and USE, PROTO, EXTERNPROTO and ROUTE. These are also the Python API's objects."""

from vrmltool.scene.classes import new_node
from vrmltool.scene.node import Link, Node, Prototype, Route, Scene, standard_nodes

__all__ = ["Link", "Node", "Prototype", "Route", "Scene", "new_node", "standard_nodes"]
