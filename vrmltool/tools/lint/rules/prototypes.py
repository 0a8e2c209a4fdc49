"""Rules for what a PROTO's definition leaves undefined or undrawn."""

from bisect import bisect_left
from collections import Counter

from vrmltool.common.diagnostics import Code, Severity, quoted
from vrmltool.language.scene import Node, Prototype, Scene
from vrmltool.language.scene.node import Connection
from vrmltool.language.schema import CHILD, Access, Trait
from vrmltool.language.schema.vrml97 import GEOMETRY
from vrmltool.language.syntax import tree
from vrmltool.tools.lint.rules.examples import BOX
from vrmltool.tools.lint.survey import Survey

_BALL = "PROTO Ball [ field SFFloat size 1 ] { Shape { geometry Sphere { %s } } }\nBall { }"
_ORB = "Shape { geometry Sphere { } }"

UNDRAWN_NODE = Code(
    "undrawn-node",
    Severity.WARNING,
    "A PROTO has geometry after its first node",
    """An instance stands for the first node of the definition alone; the others are not drawn (4.8.3), though some
    readers draw them. Put them all in one Group. A Switch, and nodes that USE or a ROUTE takes, are let pass.""",
    wrong=f"PROTO Pair [ ] {{\n  {BOX}\n  {_ORB}\n}}\nPair {{ }}",
    right=f"PROTO Pair [ ] {{\n  Group {{ children [ {BOX} {_ORB} ] }}\n}}\nPair {{ }}",
)
AMBIGUOUS_IS = Code(
    "ambiguous-is",
    Severity.WARNING,
    "IS gives one thing two values",
    """The result is undefined if a field has both a value and an IS, or two of them (4.8.3), and if an eventOut of
    the interface is joined to several exposedFields (4.8.2).""",
    wrong=_BALL % "radius 2 radius IS size",
    right=_BALL % "radius IS size",
)


def definitions(survey: Survey) -> None:
    for scope in survey.source_scopes:
        for prototype in scope.prototypes:
            if prototype.body and survey.document.intact:
                _later_roots(survey, prototype, prototype.body)
                _connections(survey, prototype, prototype.body)


def _later_roots(survey: Survey, prototype: Prototype, body: Scene) -> None:
    """Report geometry after the first node of a PROTO's body, unless it is there for USE, a ROUTE or a Script."""
    later = [node for node in body.roots[1:] if node.kind.role == CHILD and node.syntax]
    if not later:
        return
    holders = Counter(body.roots)
    for node in body.nodes:
        holders.update(node.held())
    sending = {route.source for route in body.routes if route.source.kind.fields[route.source_field].holds_nodes}
    starts = [node.syntax.start if node.syntax else 0 for node in body.nodes]
    for root in dict.fromkeys(later):
        assert root.syntax
        within = body.nodes[bisect_left(starts, root.syntax.start) : bisect_left(starts, root.syntax.end)]
        if root.kind.name in ("Script", "Switch") or any(holders[node] > 1 or node in sending for node in within):
            continue
        if any(Trait.INLINE in node.kind.traits or node.kind.role == GEOMETRY for node in within):
            message = f"only the first node of PROTO {quoted(prototype.name)} is drawn, and this is a later one"
            related = (body.roots[0].place(), "the first node")
            survey.report(UNDRAWN_NODE, root.place(), message, hint="put them all in one Group", related=related)


def _connections(survey: Survey, prototype: Prototype, body: Scene) -> None:
    sources: dict[str, Node] = {}
    for node in body.nodes:
        if not (node.notes and node.notes.connections and node.syntax):
            continue
        written: dict[str, tree.Field] = {}
        for item in node.syntax.items:
            if not isinstance(item, tree.Field):
                continue
            earlier = written.setdefault(item.name, item)
            if earlier is item:
                continue
            links = [field.value.name for field in (earlier, item) if isinstance(field.value, tree.Is)]
            # An exposedField may have a value, an eventIn and an eventOut, one of each.
            if links and _clash(node.notes.connections, item.name, links):
                place = node.file.place(*tree.name_span(item))
                related = (node.file.place(*tree.name_span(earlier)), "and here")
                survey.report(AMBIGUOUS_IS, place, f"{quoted(item.name)} is given twice", related=related)
        for inner, outer, *_ in node.notes.connections:
            is_exposed = node.kind.fields[inner].access is Access.EXPOSED and inner in written
            is_event_out = prototype.fields[outer].access is Access.EVENT_OUT
            if is_exposed and is_event_out and sources.setdefault(outer, node) is not node:
                message = (
                    f"the eventOut {quoted(outer)} is joined to several exposedFields, so its first value is undefined"
                )
                survey.report(AMBIGUOUS_IS, node.place(inner), message, related=(sources[outer].place(), "and here"))


def _clash(connections: list[Connection], field: str, links: list[str]) -> bool:
    """Whether a field that is given twice gets two values, or two joins in one direction. `links` are its IS names."""
    own = [connection for connection in connections if connection.inner == field and connection.outer in links]
    if len(links) == 1:
        return any(connection.value for connection in own)
    values = sum(connection.value for connection in own)
    inward = sum(connection.inward for connection in own)
    outward = sum(connection.outward for connection in own)
    return max(values, inward, outward) > 1
