"""Finding the geometric faults of very many faces at once. It works on arrays, and knows no nodes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from vrmltool.tools.lint.rules.columns import Array

INDICES_AT_ONCE = 1 << 15  # This is few enough for the arrays of one step to stay in the cache.
NO_AREA = 1e-9  # This sine is far above the rounding of decimal numbers, and far below that of any intended sliver.
# Both tolerances are fractions of a face's radius.
PLANE_TOLERANCE = 0.02
CONCAVITY_TOLERANCE = 0.01
MOST_CORNERS_CROSSED = 100  # The search for edges that cross takes quadratic time.
# This projects points, as complex numbers, onto a plane that no model is likely to be aligned with.
PROJECTION = np.array([0.8314696 + 0.1950903j, -0.3826834 + 0.7730105j, 0.2902847 - 0.5555702j])
END = np.array([-1], np.int32)


class Fault(IntEnum):
    """The faults that a face can have. Only the first that applies is reported."""

    NONE = 0
    DEGENERATE = 1
    CROSSED = 2
    REPEATED_VERTEX = 3  # The face is not convex, and passes a vertex twice.
    NON_PLANAR = 4
    CONCAVE = 5


class Faults(NamedTuple):
    """The faulty faces, with one entry for each in every array. Those of one index list are in order."""

    owners: Array  # which of the index lists
    positions: Array  # the position of the face's first index in that list
    sizes: Array
    faults: Array


class _Chunk(NamedTuple):
    """Whole faces from one index list."""

    owner: int
    start: int
    indices: Array


def find_faults(indices: Sequence[Array], points: Sequence[Array], convex: Sequence[bool]) -> Faults:
    """The faulty faces of the index lists. Each list goes with one array of points, which lists may share."""
    found = []
    in_use: dict[int, int] = {}  # where each array of points starts in `joined`
    for batch in _batches(indices, points):
        distinct = {id(points[chunk.owner]): points[chunk.owner] for chunk in batch}
        if distinct.keys() != in_use.keys():
            in_use = dict(zip(distinct, accumulate(map(len, distinct.values()), initial=0), strict=False))
            joined = np.concatenate(list(distinct.values())) if len(distinct) > 1 else points[batch[0].owner]
            plane = np.einsum("ij,j->i", joined, PROJECTION)  # `@` would start threads that cost more than the sum.
        offsets = [in_use[id(points[chunk.owner])] for chunk in batch]
        found.append(_faults_in(batch, offsets, joined, plane, [convex[chunk.owner] for chunk in batch]))
    return Faults(*map(np.concatenate, zip(*found, strict=True)))


def _batches(indices: Sequence[Array], points: Sequence[Array]) -> Iterator[list[_Chunk]]:
    """The index lists in batches of bounded size. Lists that share points come together, and long ones are cut."""
    sharing = defaultdict(list)
    for owner, point_array in enumerate(points):
        sharing[id(point_array)].append(owner)
    batch = []
    size = 0
    for owner in chain.from_iterable(sharing.values()):
        index = indices[owner]
        start = 0
        while start < len(index):
            end = start + INDICES_AT_ONCE
            while end < len(index) and index[end - 1] >= 0:
                end += 1
            batch.append(_Chunk(owner, start, index[start:end]))
            size += len(batch[-1].indices)
            start = end
            if size >= INDICES_AT_ONCE:
                yield batch
                batch = []
                size = 0
    yield batch or [_Chunk(owner, 0, END)]


def _faults_in(batch: list[_Chunk], offsets: list[int], points: Array, plane: Array, convex: list[bool]) -> Faults:
    """The faulty faces of a batch. `offsets` says where each chunk's points start in `points` and in `plane`."""
    # 1. Join the chunks into one index list, and find the end, the size and the chunk of each face.
    parts: list[Array] = []
    for chunk in batch:
        parts += (chunk.indices, END)
    index = np.concatenate(parts)
    bounds = np.cumsum([0, *(len(chunk.indices) + 1 for chunk in batch)])
    ends = np.flatnonzero(index < 0)
    sizes = np.diff(ends, prepend=-1) - 1
    chunks = np.repeat(np.arange(len(batch)), np.diff(np.searchsorted(ends, bounds)))
    bases = np.take(offsets, chunks)

    # 2. Test together all the faces that have the same number of corners.
    faults = ((sizes > 0) & (sizes < 3)).astype(np.uint8)  # A face of one or two corners gets Fault.DEGENERATE.
    for faces, size in _by_size(sizes):
        corners = index.take(ends[faces] - np.arange(size, 0, -1)[:, None]) + bases[faces]
        if size == 3:
            faults[faces[_flat_triangles(corners, points, plane)]] = Fault.DEGENERATE
        else:
            faults[faces] = _polygons(corners, points, np.take(convex, chunks[faces]))

    # 3. Trace each faulty face back to its position in its own index list.
    found = np.flatnonzero(faults)
    owners, starts = np.array([(chunk.owner, chunk.start) for chunk in batch])[chunks[found]].T
    positions = starts + ends[found] - sizes[found] - bounds[chunks[found]]
    return Faults(owners, positions, sizes[found], faults[found])


def _by_size(sizes: Array) -> Iterator[tuple[Array, int]]:
    """The faces that have each number of corners, from three up."""
    larger = np.flatnonzero(sizes > 3)
    larger = larger[np.argsort(sizes[larger], kind="stable")]
    for faces in (np.flatnonzero(sizes == 3), *np.split(larger, np.flatnonzero(np.diff(sizes[larger])) + 1)):
        if len(faces):
            yield faces, int(sizes[faces[0]])


def _flat_triangles(corners: Array, points: Array, plane: Array) -> Array:
    """The positions of the triangles without area. Only those that are flat in the projection are tested in space."""
    first, second, third = plane.take(corners)
    turn = (second - first).conj() * (third - first)
    suspects = np.flatnonzero(np.abs(turn.imag) <= 1e-4 * np.abs(turn.real))
    if not len(suspects):
        return suspects
    first, second, third = points[corners[:, suspects]].transpose(0, 2, 1)
    along = second - first
    across = third - first
    normal = _cross(along, across)
    return suspects[_dot(normal, normal) <= NO_AREA**2 * _dot(along, along) * _dot(across, across)]


def _polygons(corners: Array, points: Array, convex: Array) -> Array:
    """The fault of each of several faces of one size.

    `corners` is (corners, faces), and vectors are (3, corners, faces).
    """
    # 1. Centre and scale each face. A spoke is the vector from the centre to a corner.
    spokes = np.ascontiguousarray(points.take(corners, axis=0).transpose(2, 0, 1))
    spokes -= spokes.mean(axis=1, keepdims=True)
    spokes /= np.maximum(np.sqrt(_dot(spokes, spokes).max(axis=0)), 1e-300)  # Each face now has a radius of 1.

    # 2. Find each face's normal, as the sum of the cross products of neighbouring spokes.
    wedges = _cross(spokes, np.roll(spokes, -1, axis=1))
    areas = _dot(wedges, wedges)
    largest = areas.max(axis=0)
    normal = wedges.sum(axis=1)
    balanced = np.flatnonzero(_dot(normal, normal) < 1e-6 * largest)
    if len(balanced):  # The halves of a face that crosses itself can cancel out, so its largest wedge is used.
        normal[:, balanced] = wedges[:, areas[:, balanced].argmax(axis=0), balanced]
    normal /= np.maximum(np.sqrt(_dot(normal, normal)), 1e-300)

    # 3. Mark the faults from the least grave to the gravest, so that a graver fault replaces a lesser one.
    faults = np.zeros(corners.shape[1], np.uint8)
    flat = _in_plane(spokes, normal)
    is_concave = _is_concave(flat)
    faults[is_concave & convex] = Fault.CONCAVE
    faults[np.abs(_dot(spokes, normal[:, None])).max(axis=0) > PLANE_TOLERANCE] = Fault.NON_PLANAR
    concave = np.flatnonzero(is_concave)
    if len(concave):
        faults[concave[convex[concave] & _repeats_a_vertex(corners[:, concave])]] = Fault.REPEATED_VERTEX
        if len(corners) <= MOST_CORNERS_CROSSED:
            # A warped face may cross itself only as seen along its normal.
            is_planar = np.isin(faults[concave], (Fault.NONE, Fault.CONCAVE))
            faults[concave[_crosses(flat[:, concave]) & is_planar]] = Fault.CROSSED
    faults[largest <= NO_AREA**2] = Fault.DEGENERATE
    return faults


def _in_plane(spokes: Array, normal: Array) -> Array:
    """The corners as complex numbers, counterclockwise about the normal."""
    x, y, z = normal
    side = np.where(np.abs(x) > 0.5, (y, -x, 0 * x), (0 * x, z, -y))
    side /= np.maximum(np.sqrt(_dot(side, side)), 1e-300)
    return _dot(spokes, side[:, None]) + 1j * _dot(spokes, _cross(normal, side)[:, None])


def _is_concave(flat: Array) -> Array:
    """Whether a corner lies well inside the chord between two others.

    Ever longer chords find a dent that is spread over many corners, and take no notice of rounding.
    """
    size = len(flat)
    strides = [2**power for power in range(size.bit_length()) if 2 * 2**power < size]
    chords = [(stride, stride) for stride in strides]  # A chord's ends lie so many corners back and ahead.
    if size > 4:
        chords.append((1, 2))
    concave = np.zeros(flat.shape[1], bool)
    for back, ahead in chords:
        start = np.roll(flat, back, axis=0)
        chord = np.roll(flat, -ahead, axis=0) - start
        concave |= ((chord.conj() * (flat - start)).imag > CONCAVITY_TOLERANCE * np.abs(chord) + 1e-12).any(axis=0)
    return concave


def _repeats_a_vertex(corners: Array) -> Array:
    """Whether a face comes back to a vertex, other than by naming it twice running."""
    stays = (corners == np.roll(corners, 1, axis=0)).sum(axis=0)
    repeats: Array = (np.diff(np.sort(corners, axis=0), axis=0) == 0).sum(axis=0) > stays
    return repeats


def _crosses(flat: Array) -> Array:
    """Whether two edges pass clean through each other. Touching, as round a hole, does not count."""
    edges = np.roll(flat, -1, axis=0) - flat
    clear = 1e-3 * np.abs(edges) + 1e-12
    crossed = np.zeros(flat.shape[1], bool)
    for shift in range(2, len(flat) // 2 + 1):
        apart = np.roll(flat, -shift, axis=0) - flat
        others = np.roll(edges, -shift, axis=0)
        one_way = _straddles(edges, apart, others, clear)
        crossed |= (one_way & _straddles(others, -apart, edges, np.roll(clear, -shift, axis=0))).any(axis=0)
    return crossed


def _straddles(edge: Array, apart: Array, other: Array, clear: Array) -> Array:
    """Whether the ends of `other`, which starts `apart` from `edge`, lie on opposite sides of `edge`."""
    start = (edge.conj() * apart).imag
    end = (edge.conj() * (apart + other)).imag
    both: Array = (np.minimum(start, end) < -clear) & (np.maximum(start, end) > clear)
    return both


def _cross(first: Array, second: Array) -> Array:
    a, b, c = first
    x, y, z = second
    return np.array((b * z - c * y, c * x - a * z, a * y - b * x))


def _dot(first: Array, second: Array) -> Array:
    products: Array = first[0] * second[0] + first[1] * second[1] + first[2] * second[2]
    return products
