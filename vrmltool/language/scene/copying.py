"""Copying a whole scene, for a simulation that must leave the original as it is."""

from dataclasses import replace

from vrmltool.language.scene.instances import copy_nodes
from vrmltool.language.scene.node import InterfaceRoute, Node, Scene, reachable


def copy_scene(scene: Scene) -> Scene:
    """A scene with copies of all the nodes, also those inside instances and Inlines. Other values are shared."""
    scopes = scene.scopes()
    originals: list[Node] = []
    for scope in scopes:
        originals += scope.roots
        originals += scope.nodes
    copies = copy_nodes(list(reachable(originals)))
    scope_copies = {scope: _copy_scope(scope, copies) for scope in scopes}
    for node, copy in copies.items():
        copy.inner = scope_copies.get(node.inner) if node.inner else None
    return scope_copies[scene]


def _copy_scope(scope: Scene, copies: dict[Node, Node]) -> Scene:
    def copied_routes(links: list[InterfaceRoute]) -> list[InterfaceRoute]:
        return [link._replace(node=copies[link.node]) for link in links if link.node in copies]

    return Scene(
        roots=[copies[node] for node in scope.roots],
        nodes=[copies[node] for node in scope.nodes],
        names={name: copies[node] for name, node in scope.names.items() if node in copies},
        routes=[
            replace(route, source=copies[route.source], target=copies[route.target])
            for route in scope.routes
            if route.source in copies and route.target in copies
        ],
        interface_routes=copied_routes(scope.interface_routes),
        undeclared_routes=copied_routes(scope.undeclared_routes),
        passed_values=[(outer, copies[node], inner) for outer, node, inner in scope.passed_values if node in copies],
        prototypes=list(scope.prototypes),
        document=scope.document,
    )
