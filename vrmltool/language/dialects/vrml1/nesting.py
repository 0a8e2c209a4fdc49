"""Turning a list of siblings into nested groups.

In VRML 1.0 a transformation or a directional light acts on the siblings that follow it. In VRML97 a Transform acts on
its children, and a directional light on all its siblings.
"""

from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeAlias

from vrmltool.language.dialects.vrml1.cameras import PlacedCamera
from vrmltool.language.dialects.vrml1.factory import NodeFactory
from vrmltool.language.dialects.vrml1.matrices import IDENTITY, tidy_vector
from vrmltool.language.dialects.vrml1.transformations import CombinedTransform, Transformation
from vrmltool.language.scene import Node
from vrmltool.language.schema import VRML97, Trait, types_with
from vrmltool.language.schema.extensions import READ_IN_VRML1

Sibling: TypeAlias = Node | Transformation | PlacedCamera

DIRECTIONAL_LIGHT = VRML97["DirectionalLight"]
UNLIT = frozenset({*READ_IN_VRML1, *types_with(Trait.GLOBAL_LIGHT)})
MOST_NESTED = 12  # More transformations than this are multiplied out, and the nodes stand side by side.
MOST_KEPT = 3  # So many transformations may stay as they are written when the others are multiplied out.
MOST_NESTED_LIGHTS = 32
MOST_NESTED_MOTIONS = 64
DEEP = 64  # From this depth on, transformations are not nested, so that a deep world stays within the limit.
# A Transform applies its fields in this order, so transformations that come in this order fit into one.
_RANKS = {"translation": 0, "center": 1, "rotation": 1, "scale": 2, "scaleOrientation": 2}


def is_directional_light(sibling: Sibling) -> bool:
    return isinstance(sibling, Node) and sibling.kind is DIRECTIONAL_LIGHT


def nest(siblings: list[Sibling], depth: int, factory: NodeFactory) -> list[Node]:
    """The VRML97 nodes for the siblings. They need a group of their own if there is a directional light among them."""
    moving = [index for index, sibling in enumerate(siblings) if type(sibling) is Transformation and sibling.moves]
    if not moving:
        return _nest_fixed(siblings, depth, factory)
    most = MOST_NESTED_MOTIONS if depth < DEEP else 1
    remaining: list[Any] = list(siblings)
    for index in moving[most:]:
        factory.report_loss(remaining[index].source, "under so many moving nodes, this one stands still")
    # A moving transformation gets a Transform to itself, which is never merged or multiplied out.
    for level, index in reversed(list(enumerate(moving[:most], start=1))):
        motion, *later = remaining[index:]
        del remaining[index:]
        if children := _nest_fixed(later, depth + level, factory):
            transform = factory.make("Transform", motion.source, {**motion.fields, "children": children}, motion.name)
            factory.moved.append((transform, motion.source, motion.mirrored))
            remaining.append(transform)
    return _nest_fixed(remaining, depth, factory)


def _nest_fixed(siblings: list[Sibling], depth: int, factory: NodeFactory) -> list[Node]:
    # 1. Leave out the cameras, and the transformations that nothing follows.
    remaining = [sibling for sibling in siblings if type(sibling) is not PlacedCamera]
    while remaining and type(remaining[-1]) is Transformation:
        remaining.pop()
    # 2. Multiply out the transformations if there are too many to nest.
    most = MOST_NESTED if depth < DEEP else 1
    if len(remaining) > most and sum(type(sibling) is Transformation for sibling in remaining) > most:
        remaining = _multiplied_out(remaining, MOST_KEPT if depth < DEEP else 0, factory)

    # 3. From the last sibling back, let each transformation or directional light enclose what follows it.
    later: list[Node] = []  # The nodes that follow the current sibling, last first.
    transform: Node | None = None  # The one node in `later`, if the next sibling is a transformation.
    light: Node | None = None  # The directional light in `later`, if any.
    light_groups = 0
    for sibling in reversed(remaining):
        if type(sibling) is Transformation:
            if transform and _can_merge(sibling, transform):
                transform.values = {**sibling.fields, **transform.values}
            else:
                transform = factory.make("Transform", sibling.source, {**sibling.fields, "children": later[::-1]})
                later = [transform]
                light = None
            _take_name_and_place(transform, sibling, factory)
            continue
        assert isinstance(sibling, Node)
        transform = None
        if sibling.kind is DIRECTIONAL_LIGHT:
            light = sibling
        elif light and sibling.kind.name not in UNLIT:
            light_groups += 1
            if light_groups <= MOST_NESTED_LIGHTS:
                later = [factory.make_auxiliary("Group", {"children": later[::-1]})]
            else:
                factory.approximate(light, light, "among so many lights, this one also shines on what comes before it")
            light = None
        later.append(sibling)
    return later[::-1]


def _can_merge(transformation: Transformation, transform: Node) -> bool:
    """Whether a transformation that precedes `transform` can become further fields of it."""
    if transformation.name and transform.name:
        return False
    first_of_transform = min((_RANKS[name] for name in transform.values if name in _RANKS), default=3)
    return all(name != "center" and _RANKS[name] < first_of_transform for name in transformation.fields)


def _take_name_and_place(transform: Node, transformation: Transformation, factory: NodeFactory) -> None:
    """Give a Transform the DEF name, the place in the file and the remark of a transformation."""
    transform.name = transformation.name or transform.name
    transform.syntax = transformation.source.syntax
    if transformation.origins:
        transform.annotate().origins.update(transformation.origins)
    if transformation.remark:
        factory.remark(transform, transformation.remark)


def _multiplied_out(remaining: list[Any], most_kept: int, factory: NodeFactory) -> list[Any]:
    """The siblings with only their leading transformations left. Each run of nodes gets one Transform for the rest."""
    leading = next(index for index, sibling in enumerate(remaining) if type(sibling) is not Transformation)
    kept = leading if leading <= most_kept else 0
    result = remaining[:kept]
    combined = CombinedTransform()
    transformations: list[Transformation] = []
    run = result
    for sibling in remaining[kept:]:
        if type(sibling) is Transformation:
            combined.add(sibling.fields)
            transformations.append(sibling)
        elif sibling.kind is DIRECTIONAL_LIGHT:
            result.append(_transformed_light(sibling, combined, factory))
            run = result
        else:
            if transformations or run is result:
                fields = combined.fields()
                if fields or any(transformation.name for transformation in transformations):
                    run = []
                    transform = factory.make_auxiliary("Transform", {**fields, "children": run})
                    result.append(transform)
                    for transformation in transformations:
                        bare = replace(transformation, origins={}) if transformation.origins else transformation
                        _take_name_and_place(transform, bare, factory)
                else:
                    run = result
                transformations = []
            run.append(sibling)
    return result


def _transformed_light(light: Node, combined: CombinedTransform, factory: NodeFactory) -> Node:
    """The directional light, with its direction in the coordinates that hold before the transformations."""
    if combined.linear is IDENTITY:
        return light
    direction = combined.linear @ light["direction"]
    direction /= (direction @ direction) ** 0.5 or 1
    return factory.make("DirectionalLight", light, {**light.values, "direction": tidy_vector(direction)}, light.name)


def propagated(
    siblings: list[Sibling], factory: NodeFactory, *, lights: bool = False, transformations: bool = False
) -> list[Sibling]:
    """What the siblings pass on to the enclosing group: cameras, and if asked also lights and transformations."""
    found: list[Sibling] = []
    combined = CombinedTransform()
    passed: list[Transformation] = []
    multiplied = 0
    for sibling in siblings:
        if isinstance(sibling, Transformation):
            passed.append(sibling)
        elif isinstance(sibling, PlacedCamera) or (lights and is_directional_light(sibling)):
            for transformation in passed[multiplied:]:
                combined.add(transformation.fields)
                if transformation.moves:
                    message = "a camera, or a light that shines beyond its group, no longer moves with this node"
                    factory.report_loss(transformation.source, message)
            multiplied = len(passed)
            if isinstance(sibling, Node):
                found.append(_transformed_light(sibling, combined, factory))
            else:
                found.append(sibling.placed(combined))
    if not transformations:
        return found
    if len(passed) <= MOST_KEPT:
        return [*found, *passed]
    for moves, group in groupby(passed, attrgetter("moves")):
        run = list(group)
        found += run if moves else [_product(run)]
    return found


def _product(transformations: list[Transformation]) -> Transformation:
    combined = CombinedTransform()
    for transformation in transformations:
        combined.add(transformation.fields)
    return Transformation(combined.fields(), transformations[-1].source, {})
