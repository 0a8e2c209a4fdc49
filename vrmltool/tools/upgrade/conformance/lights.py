"""A light that is brighter than 1 becomes several that add up to it."""

import math
from collections import defaultdict

from vrmltool.common.diagnostics import Sink
from vrmltool.language.dialects.remarks import report_unrepaired
from vrmltool.language.dialects.vrml1.lights import MOST_COPIES
from vrmltool.language.scene import Node, Scene
from vrmltool.language.schema import VRML97, Trait
from vrmltool.language.syntax import tree
from vrmltool.tools.upgrade.conformance.values import write_value
from vrmltool.tools.upgrade.script_reach import ScriptReach


def share_intensities(document: tree.Document, scope: Scene, reach: ScriptReach, sink: Sink) -> None:
    lights = [node for node in scope.nodes if Trait.LIGHT in node.kind.traits and 1 < node["intensity"] <= MOST_COPIES]
    if not lights:
        return
    parents: dict[Node, list[Node | None]] = defaultdict(list)  # None stands for the top level.
    for root in scope.roots:
        parents[root].append(None)
    for node in scope.nodes:
        for held in node.held():
            parents[held].append(node)
    routed = {route.target for route in scope.routes}

    for light in lights:
        places = parents[light]
        siblings = _siblings(document, scope, places[0]) if len(places) == 1 else None
        if light in routed or reach.holds(light) or (light.notes and light.notes.connections):
            why = "events may change it, and would not reach its copies"
        elif siblings is None:
            why = "it is not among the children of just one group"
        elif places[0] is not None and reach.may_use(places[0], "children"):
            why = "a Script may count the children of its group"
        else:
            # The copies come last, so that every other node keeps its position.
            siblings += _dim_and_copy(document, light)
            continue
        report_unrepaired(sink, light.place("intensity"), "this light keeps its intensity above 1", why)


def _siblings(document: tree.Document, scope: Scene, parent: Node | None) -> list[tree.Item] | None:
    """Return the list that the light stands in, unless a position there means something, as it does in a Switch."""
    if parent is None:
        return document.items if scope.document else None
    if VRML97.get(parent.kind.name) is not parent.kind or parent.kind.children_field != "children":
        return None
    origin = parent.origin("children")
    if origin is None or origin.syntax.value is None or parent.values.get("proxy"):
        return None
    if not isinstance(origin.syntax.value, tree.List):
        origin.syntax.value = tree.List([origin.syntax.value])
    return origin.syntax.value.items


def _dim_and_copy(document: tree.Document, light: Node) -> list[tree.Node]:
    """Dim the light, and return the copies that make up for it."""
    assert light.syntax
    count = math.ceil(light["intensity"])
    for name in ("intensity", "ambientIntensity"):
        if light[name]:
            why = f"{count} lights share the {name} of {light[name]:g}"
            write_value(document, light, name, round(light[name] / count, 6), why)
    fields = [item for item in light.syntax.items if isinstance(item, tree.Field)]
    copies = []
    for _ in range(count - 1):
        copies.append(tree.Node(light.syntax.type, None, [tree.copied(field, {}, placed=False) for field in fields]))
    return copies
