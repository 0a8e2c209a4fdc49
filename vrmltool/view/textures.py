"""A texture node as pixels, under the limits. Pillow is imported only for a world that names an image."""

from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from vrmltool.diagnostics import Place, Sink, quoted
from vrmltool.loading.links import report_missing, targets
from vrmltool.loading.loader import UNUSABLE_FILE
from vrmltool.scene import Node
from vrmltool.schema.fields import Image
from vrmltool.source.limits import Limits
from vrmltool.source.text import Source
from vrmltool.source.urls import Resolver

if TYPE_CHECKING:
    from vrmltool.view.movies import Movie

Loaded = TypeVar("Loaded")
Load = Callable[[Path, Place[Source]], Loaded]

TEXTURES_AT_THE_LIMIT = 2  # all of a world's images together may have as many pixels as this many of the largest
OPEN_MOVIES = 16
PARTLY_READ = "is a damaged image; the part that can be read is used"


@dataclass(frozen=True, eq=False)
class Texture:
    """One object for each image, however many nodes name it. `repeatS` and `repeatT` are the node's."""

    pixels: NDArray[np.uint8]  # (height, width, components), the bottom row first
    path: Path | None = None  # of the image file, if it is one

    @property
    def has_colour(self) -> bool:
        """If so it replaces the diffuse colour; an intensity scales it (4.14.3)."""
        return self.pixels.shape[2] in (3, 4)

    @property
    def has_alpha(self) -> bool:
        """If so it replaces the Material's transparency."""
        return self.pixels.shape[2] in (2, 4)

    @cached_property
    def is_opaque(self) -> bool:
        return not self.has_alpha or bool(self.pixels[:, :, -1].min() == 255)


class Textures:
    """What cannot be read is reported as a warning, and the shape goes without. Raises WorldError past a limit."""

    def __init__(self, resolver: Resolver, sink: Sink, limits: Limits) -> None:
        self._resolver = resolver
        self._sink = sink
        self._limits = limits
        self._stills: dict[Node, tuple[object, Texture | None]] = {}
        self._images: dict[Path, Texture] = {}
        self._damaged: dict[Path, Texture | None] = {}
        self._movies: OrderedDict[Path, Movie] = OrderedDict()
        self._shown: dict[Node, Texture] = {}  # keeps each MovieTexture's frame in `_frames`, for others to share
        self._frames: WeakValueDictionary[tuple[Path, int], Texture] = WeakValueDictionary()
        self._unusable: dict[tuple[str, Path], str] = {}
        self._counted: set[Path] = set()
        self._pixels = 0

    def of(self, node: Node, movie_time: float = 0.0) -> Texture | None:
        """Of an ImageTexture, a PixelTexture, or a MovieTexture that is `movie_time` seconds into its movie."""
        if node.kind.name == "MovieTexture":
            return self._first(node, lambda path, place: self._frame(node, path, place, movie_time))
        value, known = node["image" if node.kind.name == "PixelTexture" else "url"], self._stills.get(node)
        if known is None or known[0] is not value:
            if isinstance(value, Image):
                texture = self._packed(node, value)
            else:
                texture = self._first(node, self._image, self._remains)
            known = self._stills[node] = (value, texture)
        return known[1]

    def duration(self, node: Node) -> float:
        """Of a MovieTexture's movie, in seconds; -1 if there is none."""
        movie = self._first(node, self._movie)
        return movie.duration if movie else -1.0

    def _packed(self, node: Node, image: Image) -> Texture | None:
        area = image.width * image.height
        if min(image.width, image.height) < 1 or not 1 <= image.components <= 4 or len(image.pixels) != area:
            return None
        self._limits.check("pixels", area, node.place("image"), "the number of pixels in the image")
        return Texture(image.unpacked())

    def _first(self, node: Node, load: Load[Loaded], salvage: Load[Loaded | None] | None = None) -> Loaded | None:
        """From the first URL that leads to a sound file, or else from the first of whose file something is left."""
        tried, place, problem = targets(self._resolver, node), node.place("url"), None
        for target in tried:
            if target.path:
                from vrmltool.view.images import UnusableImage

                if (attempt := (node.kind.name, target.path)) not in self._unusable:
                    try:
                        return load(target.path, place)
                    except UnusableImage as error:
                        self._unusable[attempt] = str(error)
                problem = problem or f"{quoted(target.url)} {self._unusable[attempt]}"
        for target in tried:
            if salvage and target.path and (remains := salvage(target.path, place)):
                self._sink.report(UNUSABLE_FILE, place, f"{quoted(target.url)} {PARTLY_READ}")
                return remains
        if problem:
            self._sink.report(UNUSABLE_FILE, place, problem)
        elif tried:
            report_missing(self._sink, place, tried)
        return None

    def _count(self, path: Path, size: tuple[int, int], place: Place[Source]) -> None:
        """Before any of a file is decoded."""
        pixels = size[0] * size[1]
        self._limits.check("pixels", pixels, place, f"the number of pixels, {size[0]} by {size[1]},")
        if path not in self._counted:
            self._counted.add(path)
            self._pixels += pixels
        what = f"1/{TEXTURES_AT_THE_LIMIT} of the pixels in all the world's images"
        self._limits.check("pixels", self._pixels / TEXTURES_AT_THE_LIMIT, place, what)

    def _image(self, path: Path, place: Place[Source]) -> Texture:
        from vrmltool.view.images import open_image, pixels_of

        if (real := path.resolve()) not in self._images:
            with open_image(path) as image:
                self._count(real, image.size, place)
                self._images[real] = Texture(pixels_of(image), path)
        return self._images[real]

    def _remains(self, path: Path, place: Place[Source]) -> Texture | None:
        from vrmltool.view.images import UnusableImage, forgiving, open_image, remains_of

        if (real := path.resolve()) not in self._damaged:
            self._damaged[real] = None
            with suppress(UnusableImage), forgiving(), open_image(path) as image:
                self._count(real, image.size, place)
                if (pixels := remains_of(image)) is not None:
                    self._damaged[real] = Texture(pixels, path)
        return self._damaged[real]

    def _movie(self, path: Path, place: Place[Source]) -> "Movie":
        from vrmltool.view.images import UnusableImage, open_image
        from vrmltool.view.movies import AnimatedImage, Video

        if path not in self._movies:
            try:
                image = open_image(path)
            except UnusableImage:
                movie: Movie = Video(path, self._limits.pixels)
                self._count(path.resolve(), movie.size, place)
            else:
                self._count(path.resolve(), image.size, place)
                movie = AnimatedImage(image, self._limits.pixels)
            self._movies[path] = movie
            if len(self._movies) > OPEN_MOVIES:
                self._movies.popitem(last=False)
        self._movies.move_to_end(path)
        return self._movies[path]

    def _frame(self, node: Node, path: Path, place: Place[Source], seconds: float) -> Texture:
        movie = self._movie(path, place)
        if movie.is_damaged:
            self._sink.report(UNUSABLE_FILE, place, f"{quoted(path.name)} {PARTLY_READ}")
        index = movie.index_at(seconds)
        frame = self._frames.get((path, index)) or Texture(movie.frame(index))
        self._frames[path, index] = self._shown[node] = frame
        return frame
