"""A row of siblings, in which steps and directional lights act on what follows, becomes nested groups."""

from dataclasses import replace
from typing import Any, TypeAlias

from vrmltool.scene import Node
from vrmltool.schema import VRML97
from vrmltool.upgrading.cameras import Camera
from vrmltool.upgrading.matrices import IDENTITY, tidy_vector
from vrmltool.upgrading.output import Output
from vrmltool.upgrading.steps import Placement, Step

Piece: TypeAlias = Node | Step | Camera

DIRECTIONAL_LIGHT = VRML97["DirectionalLight"]
UNLIT = frozenset({"Background", "Fog", "NavigationInfo", "PointLight", "SpotLight", "WorldInfo"})
MOST_NESTED_STEPS = 12  # a longer row is multiplied out, and its parts stand side by side
MOST_KEPT_STEPS = 3
MOST_NESTED_LIGHTS = 32
DEEP = 64  # from this depth on no row adds levels, so that a deep world stays within the limit
# A Transform applies its fields in this order, so steps that come in this order fit into one.
_RANKS = {"translation": 0, "center": 1, "rotation": 1, "scale": 2, "scaleOrientation": 2}


def is_light(piece: Piece) -> bool:
    return isinstance(piece, Node) and piece.kind is DIRECTIONAL_LIGHT


def nest(pieces: list[Piece], depth: int, output: Output) -> list[Node]:
    """The nodes of a row. A directional light among them is meant for them alone."""
    row = [piece for piece in pieces if type(piece) is not Camera]
    while row and type(row[-1]) is Step:
        row.pop()
    most = MOST_NESTED_STEPS if depth < DEEP else 1
    if len(row) > most and sum(type(piece) is Step for piece in row) > most:
        row = _multiplied_out(row, MOST_KEPT_STEPS if depth < DEEP else 0, output)

    later: list[Node] = []  # last first
    transform: Node | None = None  # all of `later`, if the piece before was a step
    light: Node | None = None  # among `later`
    scopes = 0
    for piece in reversed(row):
        if type(piece) is Step:
            if transform and _fits_before(piece, transform):
                transform.values = {**piece.fields, **transform.values}
            else:
                transform = output.make("Transform", piece.source, {**piece.fields, "children": later[::-1]})
                later, light = [transform], None
            _describe(transform, piece, output)
            continue
        assert isinstance(piece, Node)
        transform = None
        if piece.kind is DIRECTIONAL_LIGHT:
            light = piece
        elif light and piece.kind.name not in UNLIT:
            if (scopes := scopes + 1) <= MOST_NESTED_LIGHTS:
                later = [output.bare("Group", {"children": later[::-1]})]
            else:
                output.approximate(light, light, "among so many lights, this one also shines on what comes before it")
            light = None
        later.append(piece)
    return later[::-1]


def _fits_before(step: Step, transform: Node) -> bool:
    if step.name and transform.name:
        return False
    first_of_transform = min((_RANKS[name] for name in transform.values if name in _RANKS), default=3)
    return all(name != "center" and _RANKS[name] < first_of_transform for name in step.fields)


def _describe(transform: Node, step: Step, output: Output) -> None:
    transform.name = step.name or transform.name
    transform.syntax = step.source.syntax
    if step.origins:
        transform.annotate().origins.update(step.origins)
    if step.remark:
        output.remark(transform, step.remark)


def _multiplied_out(row: list[Any], most_kept: int, output: Output) -> list[Any]:
    """The same row with no steps but those that lead it. Each run of nodes gets a Transform of its own."""
    leading = next(index for index, piece in enumerate(row) if type(piece) is not Step)
    kept = leading if leading <= most_kept else 0
    result, placement = row[:kept], Placement()
    steps: list[Step] = []
    run = result
    for piece in row[kept:]:
        if type(piece) is Step:
            placement.add(piece.fields)
            steps.append(piece)
        elif piece.kind is DIRECTIONAL_LIGHT:
            result.append(_aimed(piece, placement, output))
            run = result
        else:
            if steps or run is result:
                fields = placement.fields()
                run = [] if fields or any(step.name for step in steps) else result
                if run is not result:
                    result.append(transform := output.bare("Transform", {**fields, "children": run}))
                    for step in steps:
                        _describe(transform, replace(step, origins={}) if step.origins else step, output)
                steps = []
            run.append(piece)
    return result


def _aimed(light: Node, placement: Placement, output: Output) -> Node:
    """The light as it is seen from outside the steps."""
    if placement.linear is IDENTITY:
        return light
    direction = placement.linear @ light["direction"]
    direction /= (direction @ direction) ** 0.5 or 1
    return output.make("DirectionalLight", light, {**light.values, "direction": tidy_vector(direction)}, light.name)


def escaping(pieces: list[Piece], output: Output, *, lights: bool, steps: bool) -> list[Piece]:
    """What a row passes on to the row around it: its cameras, and its lights and steps if they leak."""
    found: list[Piece] = []
    placement = Placement()
    passed: list[Step] = []
    multiplied = 0
    for piece in pieces:
        if isinstance(piece, Step):
            passed.append(piece)
        elif isinstance(piece, Camera) or (lights and is_light(piece)):
            for step in passed[multiplied:]:
                placement.add(step.fields)
            multiplied = len(passed)
            found.append(_aimed(piece, placement, output) if isinstance(piece, Node) else piece.placed(placement))
    if not steps:
        return found
    if len(passed) <= MOST_KEPT_STEPS:
        return [*found, *passed]
    for step in passed[multiplied:]:
        placement.add(step.fields)
    return [*found, Step(placement.fields(), passed[-1].source, {})]
