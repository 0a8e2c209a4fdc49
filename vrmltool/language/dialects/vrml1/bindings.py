"""Works out which material, normal or texture coordinate goes with each face or vertex."""

from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.maths import ranges, runs_of

Indices: TypeAlias = NDArray[np.int32]


class CoordIndexRuns:
    """The faces or polylines of a coordIndex."""

    def __init__(self, index: Indices) -> None:
        self.index = index
        self.is_vertex = index >= 0
        self.starts, self.sizes = runs_of(index)
        # Each run needs one -1 after it, except that the last may go without.
        self.has_gaps = len(index) > self.sizes.sum() + len(self) - self.is_vertex[-1:].sum()

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def vertices(self) -> Indices:
        return self.index[self.is_vertex]

    def spread(self, values: NDArray[np.integer]) -> Indices:
        """Lay out one value for each vertex like the coordIndex, with -1 between the runs."""
        index = np.full(len(self.index), -1, np.int32)
        index[self.is_vertex] = values
        return index

    def pick(self, index: Indices, chosen: NDArray[np.integer]) -> Indices:
        """Return the chosen runs of an index that is laid out like the coordIndex, each ended by -1."""
        lengths = self.sizes[chosen] + 1
        picked: Indices = index.take(ranges(self.starts[chosen], lengths), mode="clip")
        picked[lengths.cumsum() - 1] = -1
        return picked


class Bound(NamedTuple):
    per_vertex: bool
    entries: Indices  # These are laid out like the coordIndex if `per_vertex`, and else there is one for each run.
    complete: bool = True  # This is False if the world gave too few indices, and they were repeated.

    def used(self, runs: CoordIndexRuns) -> Indices:
        return self.entries[runs.is_vertex] if self.per_vertex else self.entries


def is_given(index: Indices) -> bool:
    """Whether an index field differs from its default, which is a lone -1."""
    return len(index) > 1 or (len(index) == 1 and index[0] >= 0)


def bind(binding: str, index: Indices, runs: CoordIndexRuns) -> Bound:
    """Apply any binding but DEFAULT and OVERALL. `index` is the shape's materialIndex or normalIndex.

    As in Coin3D, PER_VERTEX follows the coordIndex, and so does PER_VERTEX_INDEXED without an index.
    """
    indexed = binding.endswith("_INDEXED") and is_given(index)
    if not binding.startswith("PER_VERTEX"):
        return per_part(index if indexed else None, len(runs))
    if not indexed:
        return Bound(True, runs.index)
    # The -1 that ends the coordIndex needs no counterpart.
    size = len(runs.index) if runs.is_vertex[-1] else len(runs.index) - 1
    if len(index) >= size:
        at_vertices = index[:size][runs.is_vertex[:size]]
        if (at_vertices >= 0).all():
            return Bound(True, runs.spread(at_vertices))
    in_order = per_part(index, len(runs.vertices))
    return Bound(True, runs.spread(in_order.entries), in_order.complete)


def per_part(index: Indices | None, count: int) -> Bound:
    if index is None:
        return Bound(False, np.arange(count, dtype=np.int32))
    index = index[index >= 0]  # Some exporters end each entry with -1.
    if len(index) >= count:
        return Bound(False, index[:count])
    return Bound(False, np.resize(index, count), complete=False)
