"""Foresees where a world's shapes can go, from its ROUTEs and key values, so that framing can leave room for them.

Nothing is run, so the result is the same whatever times are asked for. Each interpolator is taken to move on its own,
which leaves room enough however their timers are started.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, compose, distinct, normalised, rotation_matrices, slerp, transform_points
from vrmltool.language.scene import Node, Prototype, Scene
from vrmltool.language.schema import Trait
from vrmltool.model.geometry import Mesh
from vrmltool.model.snapshot.draws import Draws
from vrmltool.model.snapshot.framing import NO_POINTS
from vrmltool.model.snapshot.placement import Placement

Field = tuple[Node, str]

MOST_FIELDS = 300  # A world with more animated fields than this does not have its motion worked out.
MOST_DRAWS = 2000  # The same holds for the number of shapes that move.
MOST_POINTS = 20_000  # Larger sets of points are sampled.
MOST_POSES = 96  # An OrientationInterpolator is sampled at no more places than this.
POSES_BETWEEN_KEYS = 12
# A set of points is reduced to those that reach furthest in these directions.
DIRECTIONS = normalised(
    np.array([steps for steps in itertools.product(range(-2, 3), repeat=3) if 2 in np.abs(steps)], float)
)
# These stand for all the rotations that a sensor or a Script might send.
ANY_ROTATION = np.array([(*axis, np.pi * step / 6) for axis, step in itertools.product(np.eye(3), range(12))])


class Motion(NamedTuple):
    swept: Floats = NO_POINTS  # The outermost points that moving shapes can reach, in world coordinates.
    is_foreseen: bool = True  # This is false if a Script or a sensor can move or add shapes in other ways too.


def motion_of(scene: Scene, draws: Draws) -> Motion:
    """Work out where the draws can go."""
    scopes = scene.scopes()
    feeds = _feeds(scopes)
    targets = [field for field in feeds if _places_shapes(*field)]
    if len(targets) > MOST_FIELDS:
        return Motion(is_foreseen=False)
    is_foreseen = not _has_direct_output(scopes)
    values: dict[Field, Floats] = {}
    for target in targets:
        known = []
        for source in _sources(target, feeds):
            sent = _values(source, target[1])
            if sent is None:
                is_foreseen = False
            elif len(sent):
                known.append(sent)
        if known:
            values[target] = np.concatenate(known)
    swept = _swept(draws, values) if values else NO_POINTS
    return Motion(is_foreseen=False) if swept is None else Motion(swept, is_foreseen)


def _has_direct_output(scopes: list[Scene]) -> bool:
    """Whether any Script may change nodes without a ROUTE."""
    for scope in scopes:
        for node in scope.nodes:
            if Trait.SCRIPT in node.kind.traits and node["directOutput"]:
                return True
    return False


def _feeds(scopes: list[Scene]) -> dict[Field, list[Field]]:
    """Map each field to the fields whose events it receives, by ROUTE or by IS."""
    feeds = defaultdict(list)
    for scope in scopes:
        for route in scope.routes:
            feeds[route.target, route.target_field].append((route.source, route.source_field))
        for node in scope.nodes:
            if not node.inner:
                continue
            for link in node.inner.interface_routes:
                if link.inward:
                    feeds[link.node, link.inner].append((node, link.outer))
                if link.outward:
                    feeds[node, link.outer].append((link.node, link.inner))
    return dict(feeds)


def _places_shapes(node: Node, name: str) -> bool:
    """Whether an event to this field can move a shape, or bring another into view."""
    return Trait.GROUP in node.kind.traits or (node.kind.name, name) == ("Coordinate", "point")


def _sources(target: Field, feeds: dict[Field, list[Field]]) -> Iterator[Node]:
    """Yield the interpolators, sensors and Scripts from which events reach a field."""
    found = [target]  # The list grows while the loop goes through it.
    seen = {target}
    for node, name in found:
        if (node, name) != target and not (isinstance(node.kind, Prototype) or node.kind.fields[name].holds_value):
            yield node
        for field in feeds.get((node, name), ()):
            if field not in seen:
                seen.add(field)
                found.append(field)


def _values(source: Node, name: str) -> Floats | None:
    """Return values that span all those which a node can send to a field of this name, or None if that is unknown."""
    if Trait.INTERPOLATOR not in source.kind.traits:
        return ANY_ROTATION if name == "rotation" else None
    keys: Floats = source["keyValue"]
    if name != "rotation" or len(keys) < 2:
        return keys if name in ("translation", "rotation", "scale", "point") else None
    places = np.linspace(0, len(keys) - 1, min(POSES_BETWEEN_KEYS * (len(keys) - 1), MOST_POSES), endpoint=False)
    poses = [slerp(keys[int(at)].tolist(), keys[int(at) + 1].tolist(), at % 1) for at in places.tolist()]
    return np.array((*poses, keys[-1]))


def _swept(draws: Draws, values: dict[Field, Floats]) -> Floats | None:
    """Carry the points of the shapes that move up through their Transforms. Returns None if too many move."""
    animated = {node for node, _ in values}
    depths: dict[Placement | None, int] = {None: 0}
    moving: set[Placement | None] = set()
    held: defaultdict[Placement, list[Floats]] = defaultdict(list)  # The points of each group, in its coordinates.
    outlines: dict[Mesh, Floats] = {}
    count = 0

    # 1. Find the groups that move, and give each the outermost points of its own shapes.
    for draw in draws:
        for place in draw.placement.path(depths):
            depths[place] = depths[place.parent] + 1
            if place.node in animated or place.parent in moving:
                moving.add(place)
        coordinate = draw.geometry.node_at("coord") if "coord" in draw.geometry.kind.fields else None
        morphs = values.get((coordinate, "point")) if coordinate else None
        if draw.placement in moving or morphs is not None:
            count += 1
            if count > MOST_DRAWS:
                return None
            if draw.mesh not in outlines:
                outlines[draw.mesh] = _outermost(draw.mesh.points)
            held[draw.placement] += [outlines[draw.mesh], NO_POINTS if morphs is None else _outermost(morphs)]

    # 2. Hand each moving group's points to its parent, in all the places that they can take, from the deepest up.
    moving_groups = [place for place in moving if place]
    for place in sorted(moving_groups, key=depths.__getitem__, reverse=True):
        if place in held and place.parent and place.node:
            held[place.parent].append(_in_parent(np.concatenate(held.pop(place)), place.node, values))

    # 3. The points are now in groups that stand still, whose matrices lead to the world.
    found = [NO_POINTS]
    for place, points in held.items():
        found.append(transform_points(place.matrix, np.concatenate(points)))
    swept = np.concatenate(found)
    return swept if np.isfinite(swept).all() else None


def _in_parent(points: Floats, group: Node, values: dict[Field, Floats]) -> Floats:
    """Return the outermost places that points of a group can take in its parent's coordinates (6.52)."""
    if Trait.TRANSFORM not in group.kind.traits:
        return points

    def possible(name: str) -> Floats:
        """Return the field's present value and the values that events can give it, in rows."""
        rows = [group[name]]
        if (group, name) in values:
            rows.append(values[group, name])
        return np.vstack(rows)

    axes = compose(rotation=group["scaleOrientation"])[:3, :3]
    centred = _outermost(points) - group["center"]
    scaled = _outermost(centred @ axes * _outermost(possible("scale"))[:, None]) @ axes.T
    rotations = rotation_matrices(possible("rotation"))
    rotated = _outermost(scaled @ rotations.transpose(0, 2, 1)) + group["center"]
    return _outermost(rotated + _outermost(possible("translation"))[:, None])


def _outermost(points: Floats) -> Floats:
    """Return a few of the points, in rows, whose convex hull is nearly that of all."""
    points = points.reshape(-1, 3)
    if len(points) <= len(DIRECTIONS):
        return points
    points = points[:: len(points) // MOST_POINTS + 1]
    outermost: Floats = points[distinct((DIRECTIONS @ points.T).argmax(axis=1))]
    return outermost
