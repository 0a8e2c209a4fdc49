"""Points on NURBS curves and surfaces, as blaxxun's proposal and the amendment of 2002 define them."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

HIGHEST_ORDER = 30  # the most that X3D asks a browser to support
LEAST_STEPS = 16  # Browsers refined their own choice by distance, which one fixed mesh cannot.


@dataclass(frozen=True)
class Spline:
    """One parametric direction: `count` control points, the order, the knots and the hint for tessellation."""

    count: int
    order: int
    knots: Floats
    tessellation: int

    def __post_init__(self) -> None:
        if not 2 <= self.order <= min(self.count, HIGHEST_ORDER):
            raise ValueError(f"an order of {self.order} does not fit {self.count} control points")

    @property
    def steps(self) -> int:
        if self.tessellation:
            return self.tessellation if self.tessellation > 0 else -self.tessellation * self.count
        return self.count - 1 if self.order == 2 else max(2 * self.count, LEAST_STEPS)

    def parameters(self) -> Floats:
        """The parameter values at which the spline is sampled. A polyline is sampled at its corners."""
        knots = self._valid_knots()[self.order - 1 : self.count + 1]
        return knots if self.order == 2 and not self.tessellation else np.linspace(knots[0], knots[-1], self.steps + 1)

    def _valid_knots(self) -> Floats:
        """Without a usable knot vector, the uniform one that makes the curve reach both its ends."""
        knots = self.knots
        if (
            len(knots) == self.count + self.order
            and (np.diff(knots) >= 0).all()
            and knots[self.order - 1] < knots[self.count]
        ):
            return knots
        return np.pad(np.linspace(0.0, 1.0, self.count - self.order + 2), self.order - 1, mode="edge")

    def evaluate(self, control: Floats) -> Floats:
        """De Boor's algorithm along the first axis of `control`, at each of the parameters."""
        # 1. Find the knot span of each parameter, and the control points that act there.
        knots = self._valid_knots()
        parameters = self.parameters()
        degree = self.order - 1
        last = np.searchsorted(knots, knots[self.count], "left") - 1
        spans = np.clip(np.searchsorted(knots, parameters, "right") - 1, degree, last)
        points = [control[spans - degree + offset] for offset in range(self.order)]
        # 2. Blend neighbouring points, level by level, until one is left for each parameter.
        share_shape = (-1,) + (1,) * (control.ndim - 1)
        for level in range(1, self.order):
            for index in range(degree, level - 1, -1):
                low = knots[spans - degree + index]
                high = knots[spans + 1 + index - level]
                share = ((parameters - low) / (high - low)).reshape(share_shape)
                points[index] = (1 - share) * points[index - 1] + share * points[index]
        return points[degree]


def sample(control: Floats, weights: Floats, *splines: Spline, is_weighted: bool = False) -> Floats:
    """The points of a curve, or of a surface given as (v, u), with one axis for each spline. Raises ValueError.

    With `is_weighted`, the control points have been multiplied by their weights already, as X3D's players expect.
    """
    counts = [spline.count for spline in splines]
    needed = int(np.prod(counts))
    if len(control) < needed:
        raise ValueError(f"it needs {needed:,} control points, but has {len(control):,}")
    has_weights = len(weights) >= needed and (weights[:needed] > 0).all()
    weights = weights[:needed, None] if has_weights else np.ones((needed, 1))
    # The points are blended in homogeneous coordinates, with the weight as the last one.
    weighted = control[:needed] if is_weighted else control[:needed] * weights
    points = np.hstack([weighted, weights]).reshape(*counts, -1)
    for axis, spline in enumerate(splines):
        points = spline.evaluate(points.swapaxes(0, axis)).swapaxes(0, axis)
    sampled: Floats = points[..., :-1] / points[..., -1:]
    return sampled
