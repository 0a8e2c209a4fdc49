"""Making the VRML97 grouping nodes: Group, Anchor, Inline, Switch and LOD."""

from collections.abc import Container

from vrmltool.language.dialects.vrml1.factory import NodeFactory, copy_origin
from vrmltool.language.dialects.vrml1.nesting import is_directional_light
from vrmltool.language.dialects.vrml1.state import INITIAL, State
from vrmltool.language.dialects.vrml1.transformations import mirrored_point
from vrmltool.language.scene import Node
from vrmltool.language.schema.fields import MFFloat
from vrmltool.language.schema.vrml1 import VRML1

WITHOUT_SOURCE_FIELDS = frozenset({"Group", "Shape", "Transform"})  # These types can take a group's place in the file.
FACING_SEPARATOR = VRML1["Separator"].extended(())  # A Separator of this type turns to face the viewer.


def enclose(source: Node | None, nodes: list[Node], reused: Container[object], factory: NodeFactory) -> Node:
    """One node for a group's content. A single child needs no wrapper, and takes over the group's name."""
    only = nodes[0]
    if len(nodes) == 1 and not is_directional_light(only):
        if source is None or (only in reused and not source.name):
            return only
        if only not in reused and not (source.name and only.name):
            only.name = source.name or only.name
            if only.kind.name in WITHOUT_SOURCE_FIELDS:
                only.syntax = source.syntax
            return only
    if source is None:
        return factory.make_auxiliary("Group", {"children": nodes})
    return factory.make("Group", source, {"children": nodes}, source.name)


def anchor(source: Node, nodes: list[Node], factory: NodeFactory) -> Node:
    values = {"url": (source["name"],) if source["name"] else (), "description": source["description"]}
    made = factory.make("Anchor", source, {**values, "children": nodes}, source.name)
    copy_origin(made, "url", source, "name")
    if source["map"] == "POINT":
        factory.approximate(source, made, "an Anchor cannot add the chosen point to its URL", "map")
    return made


def billboard(source: Node, nodes: list[Node], factory: NodeFactory) -> Node:
    return factory.make("Billboard", source, {"axisOfRotation": (0.0, 0.0, 0.0), "children": nodes}, source.name)


def inline(source: Node, state: State, factory: NodeFactory) -> Node | None:
    if not source["name"].strip():
        return None
    made = factory.make("Inline", source, {"url": (source["name"],)}, source.name)
    copy_origin(made, "url", source, "name")
    if min(source["bboxSize"]) > 0:  # VRML97 has no flat box, and the box is only a hint.
        made.values.update(bboxCenter=source["bboxCenter"], bboxSize=source["bboxSize"])
    if inherited := [name for name in ("Material", "Texture2") if state[name] is not INITIAL[name]]:
        factory.approximate(source, made, f"an inlined world no longer inherits the current {inherited[0]}")
    return made


def with_negative_scale(source: Node, made: Node, factory: NodeFactory) -> Node:
    """`made` under a Transform that mirrors x. Text and Inlines have no coordinates that could be mirrored instead."""
    wrapper = factory.make("Transform", source, {"scale": (-1.0, 1.0, 1.0), "children": [made]})
    message = f"the negative scale over this {source.kind.name} is kept, although VRML97 does not allow it"
    factory.approximate_in_file(source, wrapper, message)
    return wrapper


def switch(source: Node, choices: list[Node | None], chosen: int, factory: NodeFactory) -> Node:
    """A Switch. None in `choices` is a child that only set state. Such children are left out."""
    nodes = [choice for choice in choices if choice]
    which = -1
    if chosen >= 0 and choices[chosen]:
        which = len([choice for choice in choices[:chosen] if choice])
    made = factory.make("Switch", source, {"whichChoice": which, "choice": nodes}, source.name)
    copy_origin(made, "whichChoice", source, "whichChild")
    return made


def level_of_detail(source: Node, choices: list[Node | None], mirrored: bool, factory: NodeFactory) -> Node:
    """An LOD. The first range above the distance chooses the level, so a range that does not grow hides its level."""
    ranges: list[float] = []
    shown: list[Node | None] = []
    distances = source["range"][: len(choices) - 1].tolist()
    for distance, choice in zip(distances, choices, strict=False):
        if distance > (ranges[-1] if ranges else 0):
            ranges.append(distance)
            shown.append(choice)
    if not ranges:  # An empty range would leave the choice to the browser.
        return switch(source, choices, len(distances), factory)
    nodes = [level or factory.make_auxiliary("Group", {}) for level in (*shown, choices[len(distances)])]
    center = mirrored_point(source["center"]) if mirrored else source["center"]
    made = factory.make("LOD", source, {"center": center, "range": MFFloat.array(ranges), "level": nodes}, source.name)
    if len(nodes) < len(choices):
        factory.approximate(source, made, "levels that no distance chooses are left out", "range")
    return made
