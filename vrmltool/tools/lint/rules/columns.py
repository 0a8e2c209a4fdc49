"""Testing one field of many nodes as one array, which takes a few numpy calls however many nodes there are."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vrmltool.language.scene import Node
from vrmltool.language.schema import FieldSpec
from vrmltool.tools.lint.survey import Survey

Array = NDArray[Any]
Test = Callable[[Array], Array]

BATCH = 1 << 16  # So many numbers are joined at once, which is few enough to stay in the cache.


def failures(
    survey: Survey, nodes: Sequence[Node], spec: FieldSpec, is_wrong: Test
) -> Iterator[tuple[Node, Array, Array]]:
    """Each node that has wrong values in the field, with its values and the positions of the wrong ones.

    `is_wrong` gets an array with one value in each row, and marks the wrong rows or the wrong numbers. A value that
    several nodes share is yielded once, and one that has already had a diagnostic is not.
    """
    name = spec.name
    holders = [node for node in nodes if name in node.values]
    if not holders:
        return
    if spec.type.many and survey.scene.prototypes:  # The copies of a PROTO share their arrays.
        holders = list({id(node.values[name]): node for node in reversed(holders)}.values())
    batches = _lists(holders, spec) if spec.type.many else _singles(holders, spec)
    for batch, rows, ends in batches:
        wrong = is_wrong(rows)
        if not wrong.any():
            continue
        wrong_rows = np.flatnonzero(wrong.any(axis=1) if wrong.ndim > 1 else wrong)
        for owner in np.unique(np.searchsorted(ends, wrong_rows, side="right")).tolist():
            own = slice(ends[owner - 1] if owner else 0, ends[owner])
            if not survey.is_invalid(batch[owner], name):
                yield batch[owner], rows[own], np.flatnonzero(wrong[own])


def _singles(nodes: list[Node], spec: FieldSpec) -> Iterator[tuple[list[Node], Array, Array]]:
    """Batches of nodes, each with the field's values as rows and with the row at which each node's values end."""
    name = spec.name
    width = spec.type.width
    for first in range(0, len(nodes), BATCH // width):
        batch = nodes[first : first + BATCH // width]
        values = [node.values[name] for node in batch]
        if width > 1:
            rows = np.fromiter(chain.from_iterable(values), np.float64, len(values) * width).reshape(-1, width)
            yield batch, rows, np.arange(1, len(batch) + 1)
        else:
            yield batch, np.fromiter(values, np.float64, len(values)), np.arange(1, len(batch) + 1)


def _lists(nodes: list[Node], spec: FieldSpec) -> Iterator[tuple[list[Node], Array, Array]]:
    """The same batches as `_singles` gives, for a field that holds a list."""
    batch: list[Node] = []
    size = 0
    for node in nodes:
        batch.append(node)
        size += node.values[spec.name].size
        if size >= BATCH or node is nodes[-1]:
            arrays = [member.values[spec.name] for member in batch]
            rows = np.concatenate(arrays) if len(arrays) > 1 else arrays[0]
            yield batch, rows, np.cumsum(list(map(len, arrays)))
            batch = []
            size = 0


def squared_lengths(vectors: Array) -> Array:
    squares: Array = np.einsum("ij,ij->i", vectors, vectors)
    return squares
