"""The ROUTEs of an X3D file that lead to or from a node which one of its Inlines exports."""

from collections.abc import Callable

from vrmltool.common.diagnostics import Sink, quoted
from vrmltool.common.diagnostics.catalogue.upgrading import APPROXIMATED
from vrmltool.language.scene import Node, Scene
from vrmltool.language.scene.node import Route
from vrmltool.language.schema import FieldSpec, Trait, x3d
from vrmltool.language.syntax.x3d_head import RouteEnd

LEFT_OUT = "this ROUTE is left out, because {}"


def add_imported_routes(scene: Scene, sink: Sink, own_copy: Callable[[Scene, Node], Scene]) -> None:
    """The scene's Inlines must be loaded. `own_copy` gives an Inline nodes that no other Inline of the file shares."""
    document = scene.document
    if not (document and document.x3d):
        return
    unshared: set[Node] = set()

    def node_at(end: RouteEnd) -> Node:
        node = scene.names.get(end.node)
        if node is None:
            raise LookupError(f"no node is called {quoted(end.node)}")
        if end.exported is None:
            return node
        if Trait.INLINE not in node.kind.traits or node.inner is None:
            raise LookupError(f"{quoted(end.node)} is not an Inline that is loaded with its world")
        name = _exported_name(node.inner, end.node, end.exported)
        if node not in unshared:
            node.inner = own_copy(node.inner, node)
            unshared.add(node)
        return node.inner.names[name]

    for route in document.x3d.imported_routes:
        place = document.source.place(route.start, route.end)
        try:
            source = node_at(route.source)
            target = node_at(route.target)
            sent = _event(source, route.source.event, source.kind.event_out)
            received = _event(target, route.target.event, target.kind.event_in)
            if sent.type is not received.type:
                raise LookupError(f"it joins an {sent.type} to an {received.type}")
        except LookupError as error:
            sink.report(APPROXIMATED, place, LEFT_OUT.format(error), lost=True)
        else:
            scene.routes.append(Route(source, sent.name, target, received.name, place))


def report_unexported(scene: Scene, sink: Sink) -> None:
    """Report only the ROUTEs of a loaded scene that name what an Inline does not export."""
    document = scene.document
    if not (document and document.x3d):
        return
    for route in document.x3d.imported_routes:
        for end in (route.source, route.target):
            inline = scene.names.get(end.node)
            if end.exported is None or inline is None or inline.inner is None:
                continue
            try:
                _exported_name(inline.inner, end.node, end.exported)
            except LookupError as error:
                place = document.source.place(route.start, route.end)
                sink.report(APPROXIMATED, place, LEFT_OUT.format(error), lost=True)


def _exported_name(inlined: Scene, inline_name: str, exported: str) -> str:
    """The DEF name of the node that a file exports under a name. Raises LookupError."""
    head = inlined.document and inlined.document.x3d
    name = head.exports.get(exported) if head else None
    if name is None or name not in inlined.names:
        raise LookupError(f"the file of {quoted(inline_name)} does not export {quoted(exported)}")
    return name


def _event(node: Node, word: str, find: Callable[[str], FieldSpec | None]) -> FieldSpec:
    for name, x3d_name in x3d.RENAMED.get(node.kind.name, {}).items():
        word = word.replace(x3d_name, name)
    spec = find(word)
    if spec is None:
        raise LookupError(f"{node.kind.name} has no such event as {quoted(word)} in VRML97")
    return spec
