"""Whether a page's picture looks like the one that `render` makes."""

from typing import NamedTuple

import numpy as np
from PIL import Image

GRID = (16, 12)
TOLERANCE = 20  # Of 255, in each channel of a cell's mean colour.
LEAST_SHARE = 0.93
LEAST_FOREGROUND_SHARE = 0.80  # Without this, a blank page passes for a quarter of real worlds.
BACKGROUND_TOLERANCE = 6


class Likeness(NamedTuple):
    """The shares of the cells that agree. It is true if the pictures do."""

    of_all: float
    of_foreground: float

    def __bool__(self):
        return self.of_all >= LEAST_SHARE and self.of_foreground >= LEAST_FOREGROUND_SHARE

    def __str__(self):
        return f"{self.of_all:.0%} of the cells agree, and {self.of_foreground:.0%} of those with something in them"


def likeness(picture, reference):
    """Compare two pictures, as Pillow images or arrays, on a grid of mean colours."""
    cells, reference_cells = _cells(picture), _cells(reference)
    agrees = np.abs(cells - reference_cells).max(axis=1) <= TOLERANCE
    is_foreground = _is_foreground(cells) | _is_foreground(reference_cells)
    of_foreground = agrees[is_foreground].mean() if is_foreground.any() else 1
    return Likeness(float(agrees.mean()), float(of_foreground))


def _cells(picture):
    image = Image.fromarray(np.asarray(picture, np.uint8)).convert("RGB")
    return np.asarray(image.resize(GRID, Image.Resampling.BOX), int).reshape(-1, 3)


def _is_foreground(cells):
    """The background is the colour that the most cells have."""
    colours, counts = np.unique(cells, axis=0, return_counts=True)
    return np.abs(cells - colours[counts.argmax()]).max(axis=1) > BACKGROUND_TOLERANCE
