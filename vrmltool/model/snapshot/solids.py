"""Finds the closed solids among what is drawn, and their volumes.

A solid may be one Shape. CAD programs also write a Shape for each face or each colour, so several Shapes in a row are a
solid if they close each other.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vrmltool.common.maths import Floats, cofactors
from vrmltool.model.geometry.closure import boundary_checksum, cone_volume, is_closed, is_sliver, point_keys, weld_step
from vrmltool.model.snapshot.draws import BATCH, Draws

MOST_JOINED = 20_000_000  # If the open Shapes have more triangles, with each USE counted, none are tried together.
FLAT = 1e-12  # A solid encloses more than this fraction of the cube of its size. A sheet with two sides does not.
MODULUS = 2**64


class Solid(NamedTuple):
    draws: list[int]  # The numbers of its draws.
    volume: float  # The volume is negative if the solid is inside out, with its faces turned inwards.


class Enclosure(NamedTuple):
    """What some draws enclose. Lines, points and stray slivers play no part."""

    solids: list[Solid]
    closed: bool  # Whether there is a solid, and no triangle outside the solids.

    @property
    def volume(self) -> float | None:
        """The sum of the solids' volumes, or None unless closed. Where solids overlap, each counts."""
        return sum(abs(solid.volume) for solid in self.solids) if self.closed else None

    @property
    def inside_out(self) -> bool:
        return any(solid.volume < 0 for solid in self.solids)


class SolidFinder:
    """Measures each draw once, so that the whole view and each of its parts can then be asked about quickly."""

    def __init__(self, draws: Draws) -> None:
        self._draws = draws
        self.has_faces = np.zeros(len(draws), bool)
        self.is_closed_alone = np.zeros(len(draws), bool)
        self.is_sliver = np.zeros(len(draws), bool)  # Whether the draw has triangles, but none with an area.
        for mesh, run in draws.by_unit():
            if mesh.triangle_count:
                self.has_faces[run] = True
                self.is_closed_alone[run] = is_closed(mesh)
                self.is_sliver[run] = is_sliver(mesh)
        self._open = np.flatnonzero(self.has_faces & ~self.is_closed_alone)
        low, high = draws.spans(np.eye(3))
        self._boxes = low, high
        sizes = (high - low).max(axis=1)
        reaches = np.maximum(-low, high).max(axis=1)
        self._sizes = sizes.tolist()
        # Open draws are compared on one grid in world coordinates.
        typical = float(np.sort(sizes[self._open])[len(self._open) // 2]) if len(self._open) else 1.0
        self.step = weld_step(typical, float(reaches[self._open].max(initial=0)))
        self._checksums = self._boundary_checksums()
        self._volumes, self._areas = self._cones()

    @cached_property
    def whole(self) -> Enclosure:
        """What all the draws enclose."""
        return self.enclosure(range(len(self._draws)))

    def enclosure(self, numbers: Iterable[int]) -> Enclosure:
        """Return what the draws with these numbers enclose.

        A sliver may fill the seam where one face has more points along an edge than its neighbour, or it may be left
        over. So draws that are not closed with their slivers are tried again without them.
        """
        chosen = list(numbers)
        enclosure = self._enclosure(chosen)
        if not enclosure.closed and self.is_sliver[chosen].any():
            without_slivers = self._enclosure([number for number in chosen if not self.is_sliver[number]])
            if without_slivers.closed:
                return without_slivers
        return enclosure

    def _enclosure(self, numbers: list[int]) -> Enclosure:
        solids: list[Solid] = []
        waiting: list[int] = []  # The open draws that are not yet part of a solid.
        totals = [0]  # Item n is the sum of the checksums of the first n draws in `waiting`.
        lengths = {0: 0}  # This maps each of those sums back to its n.
        all_enclose = True
        for number in numbers:
            if not self.has_faces[number]:
                continue
            if self.is_closed_alone[number]:
                if not self.is_sliver[number]:
                    all_enclose &= self._add(solids, [number])
                continue
            if not self._checksums[number]:
                all_enclose = False
                continue
            waiting.append(number)
            total = (totals[-1] + self._checksums[number]) % MODULUS
            start = lengths.get(total)
            if start is None:
                totals.append(total)
                lengths[total] = len(waiting)
            else:  # The total is back at an earlier value, so the draws since then have no boundary.
                all_enclose &= self._add(solids, waiting[start:])
                for later_total in totals[start + 1 :]:
                    del lengths[later_total]
                del waiting[start:], totals[start + 1 :]
        return Enclosure(solids, bool(solids) and all_enclose and not waiting)

    def _add(self, solids: list[Solid], numbers: list[int]) -> bool:
        """Add the draws as a solid, or as a cavity of the last solid. Returns False if they enclose nothing."""
        volume = sum(self._volumes[number] for number in numbers)
        if len(numbers) > 1:  # The cones have to meet in one point, so their tips are moved to the first one's.
            centres = self._draws.boxes[0][numbers]
            volume += float(np.vdot(centres - centres[0], self._areas[numbers])) / 3
        if abs(volume) <= FLAT * max(self._sizes[number] for number in numbers) ** 3:
            return False
        if solids and 0 < -volume < solids[-1].volume and self._is_within(numbers, solids[-1].draws):
            solids[-1].draws.extend(numbers)
            solids[-1] = Solid(solids[-1].draws, solids[-1].volume + volume)
        else:
            solids.append(Solid(numbers, volume))
        return True

    def _is_within(self, inner: list[int], outer: list[int]) -> bool:
        low, high = self._boxes
        return bool(
            (low[inner].min(axis=0) > low[outer].min(axis=0)).all()
            and (high[inner].max(axis=0) < high[outer].max(axis=0)).all()
        )

    def _boundary_checksums(self) -> list[int]:
        """Return the checksum of each open draw's edges in the world. A checksum is 0 if its draw can join no other."""
        draws = self._draws
        checksums = np.zeros(len(draws), np.uint64)
        if len(self._open) > 1 and draws.triangle_counts[self._open].sum() <= MOST_JOINED:
            for mesh, run in draws.by_unit(self._open):
                for batch in np.array_split(run, min(len(run), len(run) * mesh.indices.size // BATCH + 1)):
                    keys = point_keys(draws.world_points(mesh.points, batch), self.step)
                    checksums[batch] = boundary_checksum(keys, mesh.indices)
            checksums = np.where(draws.mirrored, -checksums, checksums)
        return checksums.tolist()

    def _cones(self) -> tuple[list[float], Floats]:
        """Return the signed volume between each draw's triangles and its middle, and the sum of its area vectors."""
        draws = self._draws
        volumes = np.zeros(len(draws))
        areas = np.zeros((len(draws), 3))
        for mesh, run in draws.by_unit(np.flatnonzero(self.is_closed_alone | np.array(self._checksums, bool))):
            volumes[run], areas[run] = cone_volume(mesh)
        linear = draws.matrices[:, :3, :3]
        areas = np.einsum("nij,nj->ni", cofactors(linear), areas) * np.where(draws.mirrored, -1, 1)[:, None]
        return (volumes * np.abs(np.linalg.det(linear))).tolist(), areas
