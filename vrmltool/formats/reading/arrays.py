"""Steps on arrays of vertices, indices and colours that several readers need."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.maths import Floats, Indices

HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # This is 2**64 over the golden ratio, which spreads bits well.
SPARSE = 8  # If there are this many values for each index, sorting the indices is quicker than marking the values.


def used_values(values: NDArray[Any], indices: Indices) -> tuple[NDArray[Any], Indices]:
    """Only the values that the indices name, with the indices to match."""
    if len(values) > SPARSE * indices.size:
        used, new_indices = np.unique(indices, return_inverse=True)
        return values[used], new_indices.reshape(indices.shape)
    is_used = np.zeros(len(values), bool)
    is_used[indices] = True
    if is_used.all():
        return values, indices
    return values[is_used], (is_used.cumsum() - 1)[indices]


def distinct_rows(rows: NDArray[Any]) -> tuple[NDArray[Any], Indices]:
    """Each row of numbers once, in the order of first appearance, and the new number of every row."""
    # 1. Sort by a hash, which brings equal rows together several times faster than sorting by each column.
    rows = np.ascontiguousarray(rows) + 0  # The sum turns -0.0 into 0.0.
    hashes = np.zeros(len(rows), np.uint64)
    for column in rows.view(f"u{rows.itemsize}").T:
        hashes ^= column
        hashes ^= hashes >> np.uint64(32)
        hashes *= HASH_FACTOR
    order = hashes.argsort()

    # 2. Find the runs of equal rows. The rows are compared, so different rows with one hash stay apart.
    ordered = rows.take(order, axis=0)
    starts_run = np.zeros(len(rows), bool)
    starts_run[:1] = True
    for column in ordered.T:
        starts_run[1:] |= column[1:] != column[:-1]
    run_starts = starts_run.nonzero()[0]

    # 3. Keep the earliest row of each run.
    earliest = np.minimum.reduceat(order, run_starts)
    is_kept = np.zeros(len(rows), bool)
    is_kept[earliest] = True
    run_numbers = (is_kept.cumsum() - 1)[earliest]
    new_numbers = np.empty(len(rows), np.int64)
    new_numbers[order] = run_numbers.repeat(np.diff(run_starts, append=len(rows)))
    return rows[is_kept], new_numbers


def grouped(labels: Indices) -> Iterator[tuple[int, Indices | slice]]:
    """Each label from the least, with the positions that have it."""
    if not len(labels):
        return
    if labels.min() == labels.max():
        yield int(labels[0]), slice(None)
        return
    order = labels.argsort(kind="stable")
    bounds = np.diff(labels[order]).nonzero()[0] + 1
    for positions in np.split(order, bounds):
        yield int(labels[positions[0]]), positions


def segments(sizes: Indices) -> tuple[Indices, Indices]:
    """For polylines whose corners lie end to end: each segment's two positions, and the number of its polyline."""
    owners = np.arange(len(sizes)).repeat(sizes)
    firsts = (owners[:-1] == owners[1:]).nonzero()[0]
    return np.column_stack((firsts, firsts + 1)), owners[firsts]


def colour_fractions(channels: NDArray[Any]) -> Floats:
    """Colour channels that were written as floats, from 0 to 1. Some programs write them from 0 to 255."""
    return np.asarray(channels / (255 if (channels > 2).any() else 1))
