"""Finds which sensors the pointer is on, given a pixel or a node (4.6.7.3)."""

from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import IDENTITY, Floats, Z, lengths, transform_normals, transform_points, unit
from vrmltool.language.scene import Node
from vrmltool.language.scene.hierarchy import subtrees
from vrmltool.language.schema import Trait
from vrmltool.model.snapshot import Camera, Draw, Draws, Placement, Ray
from vrmltool.model.snapshot.picking import Hit, pick
from vrmltool.model.snapshot.placement import Hierarchy

CLICKABLE = (Trait.POINTING_SENSOR, Trait.ANCHOR)


class PointerTarget(NamedTuple):
    sensors: list[Node]  # The enabled sensors and Anchors that are lowest in the hierarchy.
    matrix: Floats = IDENTITY  # From the sensors' coordinates to the world's.
    hit: Hit | None = None  # There is no hit for a sensor that watches no face that is shown.
    bearing: Floats = -Z


NOTHING = PointerTarget([])


class Targeting:
    """Finds targets among the draws of one view."""

    def __init__(self, hierarchy: Hierarchy, draws: Draws, camera: Camera) -> None:
        self._hierarchy = hierarchy
        self._draws = draws
        self._camera = camera
        self._watchers: dict[Placement | None, PointerTarget] = {None: NOTHING}

    def at_pixel(self, x: float, y: float) -> PointerTarget:
        ray = self._camera.ray(x, y)
        return self._aim(pick(self._draws, ray), ray)

    def at_node(self, node: Node) -> PointerTarget:
        """Aim at a sensor, a group or a part of a shape. Nothing else in the scene can be in the way."""
        watched = [draw for draw in self._draws if draw.mesh.triangle_count and self._watching(draw.placement).sensors]
        if node.kind.traits.intersection(CLICKABLE):
            chosen = [draw for draw in watched if node in self._watching(draw.placement).sensors]
            return self._aim_among(chosen) or self._without_geometry(node)
        if Trait.GROUP in node.kind.traits:
            inside: dict[Placement | None, bool] = {None: False}
            for draw in watched:
                for place in draw.placement.path(inside):
                    inside[place] = place.node is node or inside[place.parent]
            chosen = [draw for draw in watched if inside[draw.placement]]
        else:
            chosen = [draw for draw in watched if node in subtrees([draw.shape])]
        return self._aim_among(chosen) or NOTHING

    def _aim_among(self, draws: list[Draw]) -> PointerTarget | None:
        """Aim from the viewer at the middle of the first draw or, if that misses, at its largest triangle."""
        if not draws:
            return None
        first = draws[0]
        origin = self._camera.position
        middle = transform_points(first.matrix, first.mesh.box.mean(axis=0))
        areas = first.mesh.area_vectors()
        largest = lengths(areas).argmax()
        corners = transform_points(first.matrix, first.mesh.points[first.mesh.indices[largest]])
        centre = corners.mean(axis=0)
        normal = transform_normals(first.matrix, areas[largest][None])[0]
        for ray in (
            Ray(origin, unit(middle - origin)),
            Ray(origin, unit(centre - origin)),
            Ray(centre + normal * np.ptp(corners, axis=0).max() / 1000, -unit(normal)),
        ):
            if hit := pick(Draws(draws), ray):
                return self._aim(hit, ray)
        return self._watching(first.placement)

    def _without_geometry(self, sensor: Node) -> PointerTarget:
        if not is_enabled(sensor):
            return NOTHING
        place = self._hierarchy.first_placement(sensor, self._camera)
        group = place.parent if place and Trait.ANCHOR not in sensor.kind.traits else place
        if not group:
            return PointerTarget([sensor])
        together = _sensors_of(group)
        return PointerTarget(together if sensor in together else [sensor], group.matrix)

    def _aim(self, hit: Hit | None, ray: Ray) -> PointerTarget:
        return self._watching(hit.draw.placement)._replace(hit=hit, bearing=ray.direction) if hit else NOTHING

    def _watching(self, group: Placement) -> PointerTarget:
        """Return the sensors that watch the shapes of a group."""
        for place in group.path(self._watchers):
            sensors = _sensors_of(place)
            self._watchers[place] = PointerTarget(sensors, place.matrix) if sensors else self._watchers[place.parent]
        return self._watchers[group]


def is_enabled(sensor: Node) -> bool:
    return bool(sensor.values.get("enabled", True))


def _sensors_of(group: Placement) -> list[Node]:
    sensors = [node for node in group.children if Trait.POINTING_SENSOR in node.kind.traits and is_enabled(node)]
    if group.node and Trait.ANCHOR in group.node.kind.traits:
        sensors.append(group.node)
    return list(dict.fromkeys(sensors))
