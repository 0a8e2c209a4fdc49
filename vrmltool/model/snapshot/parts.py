"""Divides what is drawn into named parts, as a user of CAD would see them."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, starts_of
from vrmltool.common.source import Source
from vrmltool.language.scene import Node, Prototype, Scene
from vrmltool.language.schema import Trait
from vrmltool.model.snapshot.draws import Draw, Draws
from vrmltool.model.snapshot.placement import Placement

SOLID_COMMENT = re.compile(r"#---------- SOLID: *([^\r\n]*)")
COPY_NUMBER = re.compile(r"[.:]-?\d+$")
MOST_COLOURS = 8  # No more are listed for one part.


class Part(NamedTuple):
    name: str | None
    node: Node  # The named group, or else the Shape.
    placement: Placement  # The placement of the named group, or else of the group that holds the Shape.
    draws: list[int]  # The numbers of its draws in the view.


def solid_names(scene: Scene) -> dict[Node, str]:
    """Map Shapes to the names that Geant4 gives them. It writes no DEF, but a comment before each solid."""
    comments: dict[Source, list[re.Match[str]]] = {}
    first_after: dict[re.Match[str], int] = {}  # The offset of the first Shape after each comment.
    candidates = []
    for scope in scene.scopes():
        for node in scope.nodes:
            if Trait.SHAPE not in node.kind.traits or node.name or not node.syntax:
                continue
            if node.file not in comments:
                comments[node.file] = list(SOLID_COMMENT.finditer(node.file.text))
            start = node.syntax.start
            if count := bisect_right(comments[node.file], start, key=re.Match.end):
                comment = comments[node.file][count - 1]
                first_after[comment] = min(first_after.get(comment, start), start)
                candidates.append((node, start, comment))
    names = {}
    for node, start, comment in candidates:
        name = comment[1].strip()
        if name and start == first_after[comment]:
            names[node] = name
    return names


def without_copy_number(solid: str) -> str:
    """Return the name of a Geant4 volume, given that of one of its copies, such as `World.0` or `Cell:12`."""
    return COPY_NUMBER.sub("", solid)


def instance_names(scene: Scene) -> dict[Node, str]:
    """Map built-in nodes to the names that take the place of their own DEF names.

    Such a name is that of the outermost named PROTO instance which the node stands for, or that of a Geant4 solid.
    """
    names: dict[Node, str] = {}
    for scope in scene.scopes():
        for node in scope.nodes:
            if node.name and isinstance(node.kind, Prototype) and node.standard:
                names.setdefault(node.standard, node.name)
    return solid_names(scene) | names


def parts_of(draws: Draws, names: Mapping[Node, str]) -> list[Part]:
    """Divide the draws into parts, in the order of their first draws. `names` is the result of `instance_names`.

    A named Shape is a part. Other Shapes belong to the nearest named group above them, or else are each a part with no
    name. Each USE gives another part.
    """
    owners: dict[Placement | None, Placement | None] = {None: None}
    of_groups: dict[Placement, Part] = {}
    parts: list[Part] = []
    for number, draw in enumerate(draws):
        for place in draw.placement.path(owners):
            is_named = place.node and names.get(place.node, place.node.name)
            owners[place] = place if is_named else owners[place.parent]
        name = names.get(draw.shape, draw.shape.name)
        owner = None if name else owners[draw.placement]
        if not (owner and owner.node):
            parts.append(Part(name, draw.shape, draw.placement, [number]))
        elif owner in of_groups:
            of_groups[owner].draws.append(number)
        else:
            of_groups[owner] = Part(names.get(owner.node, owner.node.name), owner.node, owner, [number])
            parts.append(of_groups[owner])
    return parts


def boxes_of(parts: Sequence[Part], draws: Draws) -> Floats:
    """Return the (n, 2, 3) least and greatest corners of the box around each part, in the world."""
    numbers = []
    for part in parts:
        numbers += part.draws
    boxes = draws.tight_boxes[numbers]
    starts = starts_of(np.array([len(part.draws) for part in parts], np.intp))
    return np.stack((np.minimum.reduceat(boxes[:, 0], starts), np.maximum.reduceat(boxes[:, 1], starts)), axis=1)


def main_colours(draw: Draw) -> list[str]:
    """Return a draw's colours as #rrggbb, or as #rrggbbaa if it is transparent. The most used come first."""
    colours = draw.colours().view(">u4").ravel()
    if own := draw.mesh.colours:
        uses = np.bincount((draw.mesh.indices if own.indices is None else own.indices).ravel(), minlength=len(colours))
        colours, numbers = np.unique(colours[uses > 0], return_inverse=True)
        colours = colours[(-np.bincount(numbers, uses[uses > 0])).argsort(kind="stable")[:MOST_COLOURS]]
    return [f"#{colour:08x}".removesuffix("ff") for colour in colours.tolist()]
