"""Triangulates a glyph's outline."""

import mapbox_earcut
import numpy as np

from vrmltool.common.maths import Floats, Indices

Point = tuple[float, float]

TOLERANCE = 0.002  # A chord may stray from its curve by this fraction of an em.


class GlyphPen:
    """A pen, in the fontTools sense, that flattens the curves that it draws into closed polygons."""

    def __init__(self, em: float) -> None:
        self._tolerance = TOLERANCE * em
        self._contours: list[list[complex]] = []

    def moveTo(self, point: Point) -> None:
        self._contours.append([complex(*point)])

    def lineTo(self, point: Point) -> None:
        self._contours[-1].append(complex(*point))

    def qCurveTo(self, control: Point, end: Point) -> None:
        a, b, c = self._contours[-1][-1], complex(*control), complex(*end)
        self._cubic(a, (a + 2 * b) / 3, (c + 2 * b) / 3, c)

    def curveTo(self, first: Point, second: Point, end: Point) -> None:
        self._cubic(self._contours[-1][-1], complex(*first), complex(*second), complex(*end))

    def closePath(self) -> None:
        if self._contours[-1][0] == self._contours[-1][-1]:
            self._contours[-1].pop()

    def _cubic(self, a: complex, b: complex, c: complex, d: complex) -> None:
        bend = 6 * max(abs(a - 2 * b + c), abs(b - 2 * c + d))  # This bounds the second derivative.
        steps = 1 + int((bend / (8 * self._tolerance)) ** 0.5)
        for step in range(1, steps + 1):
            t = step / steps
            self._contours[-1].append((1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d)

    def filled(self) -> tuple[Floats, Indices]:
        """Return (n, 2) points and counterclockwise triangles. Outlines that overlap are both filled."""
        contours = [np.array(contour).view(float).reshape(-1, 2) for contour in self._contours if len(contour) > 2]

        # 1. Give each hole to the smallest contour around it. A shape is an outer contour followed by its holes.
        areas = [_area(contour) for contour in contours]
        outward = max(areas, key=abs, default=0)  # Holes wind the other way from the largest contour.
        shapes: list[list[Floats]] = []
        for place in np.argsort(-np.abs(areas), kind="stable"):
            contour = contours[place]
            around = [shape for shape in shapes if areas[place] * outward < 0 and _encloses(shape[0], contour)]
            if around:
                around[-1].append(contour)
            else:
                shapes.append([contour])

        # 2. Cut each shape into triangles.
        points = np.empty((0, 2))
        triangles = np.empty((0, 3), np.int32)
        for rings in shapes:
            joined = np.concatenate(rings, dtype=np.float64)
            ends = np.cumsum([len(ring) for ring in rings], dtype=np.uint32)
            cut = mapbox_earcut.triangulate_float64(joined, ends).reshape(-1, 3).astype(np.int32)
            triangles = np.concatenate((triangles, cut + len(points)))
            points = np.concatenate((points, joined))

        # 3. Turn round the clockwise triangles, and drop the points that no triangle uses.
        first, second, third = points[triangles].transpose(1, 0, 2)
        backward = _cross(second - first, third - first) < 0
        triangles[backward] = triangles[backward, ::-1]
        used, renumbered = np.unique(triangles, return_inverse=True)
        return points[used], renumbered.reshape(-1, 3).astype(np.int32)


def _cross(first: Floats, second: Floats) -> Floats:
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]


def _area(contour: Floats) -> float:
    return float(_cross(contour, np.roll(contour, -1, axis=0)).sum()) / 2


def _encloses(outer: Floats, inner: Floats) -> bool:
    """Whether the outer contour winds around most of the inner one's points. A few may lie on its edge."""
    rays = outer.view(complex).T - inner.view(complex)
    turns = np.angle(np.roll(rays, -1, axis=1) * rays.conj()).sum(axis=1)
    return bool((np.abs(turns) > np.pi).mean() > 0.5)
