"""Rules about where a node stands among the groups around it."""

from collections.abc import Iterator

from vrmltool.common.diagnostics import Code, Severity, quoted
from vrmltool.language.scene import Node, Prototype
from vrmltool.language.scene.graph import below
from vrmltool.language.scene.hierarchy import ParentIndex
from vrmltool.language.schema import Trait, types_with
from vrmltool.language.schema.vrml97 import GEOMETRY
from vrmltool.tools.lint.rules.examples import BOX
from vrmltool.tools.lint.survey import Survey

EMPTY_WORLD = Code(
    "empty-world",
    Severity.WARNING,
    "The file has a header and nothing else",
    """It holds no node and no PROTO. Usually an export has failed.""",
    wrong="# no objects were selected",
    right=BOX,
)
BLIND_SENSOR = Code(
    "sensor-without-geometry",
    Severity.WARNING,
    "A pointing sensor has no geometry to be pointed at",
    """A TouchSensor or a drag sensor watches the geometry under its parent group (4.6.7.3). Make it a sibling of
    the shapes, or of a group that holds them.""",
    wrong=f"Group {{ children TouchSensor {{ }} }}\n{BOX}",
    right=f"Group {{ children [ TouchSensor {{ }} {BOX} ] }}",
)
AMBIGUOUS_BINDING = Code(
    "ambiguous-binding",
    Severity.WARNING,
    "A node that gets bound stands in several places, or in one that may be hidden",
    """The result is undefined if a Viewpoint, Background, Fog or NavigationInfo that has several instances is bound
    (4.6.10), or a Viewpoint under a Switch or an LOD (6.53). The first of each type is bound at load.""",
    wrong=f"Switch {{ whichChoice 0 choice Viewpoint {{ }} }}\n{BOX}",
    right=f"Viewpoint {{ }}\n{BOX}",
)


def empty_world(survey: Survey) -> None:
    if not survey.document.items and survey.document.intact:
        header = survey.document.header
        survey.report(EMPTY_WORLD, survey.document.source.place(header.start, header.end), "the world is empty")


def placement(survey: Survey) -> None:
    sensors = survey.every(*types_with(Trait.POINTING_SENSOR))
    bindables = survey.every(*types_with(Trait.BINDABLE))
    if not (survey.document.intact and (sensors or bindables)):
        return
    parents = ParentIndex(survey.scene.roots, lambda node: () if Trait.SHAPE in node.kind.traits else below(node))
    _sensors(survey, [node for node in sensors if node in parents], parents)
    _bindables(survey, set(bindables), parents)


def _groups_around(node: Node, parents: ParentIndex) -> Iterator[Node | None]:
    """Yield the parents of a node, or those of the PROTO instances whose first node it is. None is the root."""
    waiting = [node]
    seen = {node}
    while waiting:
        for parent in parents[waiting.pop()]:
            if parent is None or not isinstance(parent.kind, Prototype):
                yield parent
            elif parent not in seen:
                seen.add(parent)
                waiting.append(parent)


def _sensors(survey: Survey, sensors: list[Node], parents: ParentIndex) -> None:
    known: dict[Node | None, bool] = {}

    def may_draw(node: Node | None) -> bool:
        """Whether there may be geometry at or below the node. None is the root."""
        if node in known:
            return known[node]
        known[node] = node is not None and _may_draw_itself(survey, node)
        if not known[node]:
            children = survey.scene.roots if node is None else below(node)
            for child in children:
                if may_draw(child):
                    known[node] = True
                    break
        return known[node]

    def may_serve_sensor(group: Node | None) -> bool:
        if group and Trait.CHOOSER in group.kind.traits:  # A Switch of sensors is a way to turn them off.
            return True
        return may_draw(group)

    for sensor in sensors:
        groups = list(_groups_around(sensor, parents))
        if sensor not in survey.held_by_scripts and not any(map(may_serve_sensor, groups)):
            related = (groups[0].place(), "its parent") if groups[0] else None
            message = f"this {sensor.kind.name} has no geometry beside it, so nothing can set it off"
            survey.report(BLIND_SENSOR, sensor.place(), message, related=related)


def _may_draw_itself(survey: Survey, node: Node) -> bool:
    """Whether the node is geometry, or might hold some that lint cannot see."""
    if isinstance(node.kind, Prototype):
        return not (node.inner and node.inner.roots) or node.faulty
    return (
        node.kind.role in (None, GEOMETRY)
        or Trait.INLINE in node.kind.traits
        or node.faulty
        or (bool(node.kind.node_fields) and survey.may_change(node, "addChildren", *node.kind.node_fields))
    )


def _bindables(survey: Survey, bindables: set[Node], parents: ParentIndex) -> None:
    repeated: dict[Node, Node | None] = {}  # The nearest of the node and its ancestors that has several parents.
    chooser: dict[Node, Node | None] = {}  # The nearest Switch or LOD above the node.
    first_of: dict[str, Node] = {}
    for node, (parent, *others) in parents.items():
        # 1. Take over what is known about the parent, which always comes before its children.
        if others:
            repeated[node] = node
        else:
            repeated[node] = repeated[parent] if parent else None
        if parent and Trait.CHOOSER not in parent.kind.traits:
            chooser[node] = chooser[parent]
        else:
            chooser[node] = parent

        # 2. A bindable node gets bound if it is the first of its type, or if a ROUTE binds it.
        if node not in bindables:
            continue
        is_first = first_of.setdefault(node.kind.name, node) is node
        if not is_first and "set_bind" not in survey.routed_fields.get(node, ()):
            continue

        # 3. Report it if its place is ambiguous.
        name = quoted(node.name) if node.name else f"this {node.kind.name}"
        shared = repeated[node]
        above = chooser[node]
        if shared:
            related = None if shared is node else (shared.place(), "this node is USEd again")
            message = f"{name} gets bound, but stands in several places"
            survey.report(AMBIGUOUS_BINDING, node.place(), message, related=related)
        elif above and Trait.VIEWPOINT in node.kind.traits:
            article = "an" if above.kind.name == "LOD" else "a"
            message = f"{name} gets bound, but stands under {article} {above.kind.name}"
            survey.report(AMBIGUOUS_BINDING, node.place(), message, related=(above.place(), "this one"))
