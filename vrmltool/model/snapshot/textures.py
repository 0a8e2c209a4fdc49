"""Loads the pixels of texture nodes, within the limits. Pillow is imported only for a world that names an image."""

from collections import OrderedDict
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import Place, Sink, quoted
from vrmltool.common.diagnostics.catalogue.reading import UNUSABLE_FILE
from vrmltool.common.source import Source
from vrmltool.files.urls import Resolver
from vrmltool.language.scene import Node
from vrmltool.language.schema import Image, Resource
from vrmltool.model.loading.url_targets import File, file_of, report_missing, target

if TYPE_CHECKING:
    from vrmltool.model.snapshot.movies import Movie

Media = TypeVar("Media")
Load = Callable[[File, Place[Source]], Media]

OPEN_MOVIES = 16
PARTLY_READ = "is a damaged image; the part that can be read is used"


@dataclass(frozen=True, eq=False)
class Texture:
    """Decoded pixels. There is one object for each image, however many nodes name it."""

    pixels: NDArray[np.uint8]  # The shape is (height, width, components), with the bottom row first.
    path: Path | None = None  # The image file, if the pixels came from one.
    is_jpeg: bool = False

    @property
    def has_colour(self) -> bool:
        """Whether it is RGB, which replaces the diffuse colour, and not an intensity, which scales it (4.14.3)."""
        return self.pixels.shape[2] in (3, 4)

    @property
    def has_alpha(self) -> bool:
        """Whether it has alpha, which replaces the Material's transparency."""
        return self.pixels.shape[2] in (2, 4)

    @cached_property
    def is_opaque(self) -> bool:
        return not self.has_alpha or bool(self.pixels[:, :, -1].min() == 255)


class TextureRef(NamedTuple):
    """What a texture field held at one moment. Nothing is decoded, or reported as missing, until `load`."""

    cache: "TextureCache"
    node: Node
    field: str
    source: tuple[str, ...] | Image  # The URLs, or a PixelTexture's image.
    movie_time: float | None  # Seconds into the movie, or None for a still image.

    def load(self) -> Texture | None:
        return self.cache.load(self)


class TextureCache:
    """The textures of one world. An image that cannot be read is a warning, and one past a limit raises WorldError."""

    def __init__(self, resolver: Resolver, sink: Sink, budget: Budget) -> None:
        self._resolver = resolver
        self._sink = sink
        self._budget = budget
        self._limits = budget.limits
        # What each node shows. The other tables of textures are weak, so pixels count only while they are in use.
        self._stills: dict[tuple[Node, str], tuple[object, Texture | None]] = {}
        self._shown: dict[Node, Texture] = {}
        self._unpacked: WeakValueDictionary[Image, Texture] = WeakValueDictionary()
        self._images: WeakValueDictionary[File, Texture] = WeakValueDictionary()
        self._damaged: WeakValueDictionary[File, Texture] = WeakValueDictionary()
        self._frames: WeakValueDictionary[tuple[File, int], Texture] = WeakValueDictionary()
        # Images and movies are kept in case they are shown again, until the budget needs their pixels.
        self._decoded: list[Texture] = []
        self._movies: OrderedDict[File, Movie] = OrderedDict()
        self._unusable: dict[tuple[bool, File], str] = {}  # Why a file is not a still image (True) or a movie (False).
        self._unsalvageable: set[File] = set()

    def reference(self, node: Node, movie_time: float = 0.0, field: str | None = None) -> TextureRef:
        """Note what a texture node shows now, or what another node names in the URL `field`."""
        field = field or ("url" if "url" in node.kind.fields else "image")
        is_movie = node.kind.fields[field].resource is Resource.MOVIE
        return TextureRef(self, node, field, node[field], movie_time if is_movie else None)

    def load(self, reference: TextureRef) -> Texture | None:
        """Return the pixels, or None if there are none or they cannot be read."""
        _, node, field, source, movie_time = reference
        if movie_time is not None:
            return self._load_first(reference, partial(self._frame, node, movie_time))
        known = self._stills.get((node, field))
        if known is None or known[0] is not source:
            known = None  # The old image does not count against the new one.
            self._stills.pop((node, field), None)
            if isinstance(source, Image):
                texture = self._pixel_texture(node, source)
            else:
                texture = self._load_first(reference, self._image, self._salvaged)
            known = self._stills[node, field] = (source, texture)
        return known[1]

    def duration(self, node: Node) -> float:
        """Return the length of a MovieTexture's movie in seconds, or -1 if there is none."""
        movie = self._load_first(self.reference(node), self._movie)
        return movie.duration if movie else -1.0

    def keep_only(self, nodes: Container[Node]) -> None:
        """Forget what all other nodes show."""
        self._stills = {key: known for key, known in self._stills.items() if key[0] in nodes}
        self._shown = {node: frame for node, frame in self._shown.items() if node in nodes}

    def _pixel_texture(self, node: Node, image: Image) -> Texture | None:
        area = image.width * image.height
        if min(image.width, image.height) < 1 or not 1 <= image.components <= 4 or len(image.pixels) != area:
            return None
        self._limits.check("pixels", area, node.place("image"), "the number of pixels in the image")
        # The copies of a PROTO share the image, which its file bounds, so they share the texture too.
        return self._unpacked.get(image) or self._unpacked.setdefault(image, Texture(image.unpacked()))

    def _load_first(
        self, ref: TextureRef, load: Load[Media], salvage: Load[Media | None] | None = None
    ) -> Media | None:
        """Load the first URL that leads to an intact file, or else salvage what the first damaged one has left."""
        _, node, field, urls, movie_time = ref
        assert not isinstance(urls, Image)
        tried = [target(self._resolver, node, field, url) for url in urls if url.strip()]
        place = node.place(field)
        problem = None
        found = []
        for candidate in tried:
            if file := file_of(candidate):
                found.append((candidate.url, file))

        # 1. Load the first intact file.
        for url, file in found:
            from vrmltool.model.snapshot.images import UnusableImage

            attempt = (movie_time is None, file)
            if attempt not in self._unusable:
                try:
                    return load(file, place)
                except UnusableImage as error:
                    self._unusable[attempt] = str(error)
            problem = problem or f"{quoted(url)} {self._unusable[attempt]}"

        # 2. Salvage the first damaged file that has anything left.
        for url, file in found:
            salvaged = salvage(file, place) if salvage else None
            if salvaged:
                self._sink.report(UNUSABLE_FILE, place, f"{quoted(url)} {PARTLY_READ}")
                return salvaged

        # 3. Report why there is nothing to show.
        if problem:
            self._sink.report(UNUSABLE_FILE, place, problem)
        elif tried:
            report_missing(self._sink, place, tried)
        return None

    def _reserve(self, size: tuple[int, int], place: Place[Source]) -> int:
        """Make room for an image that is about to be decoded, and return its pixel count. Raises WorldError."""
        pixels = size[0] * size[1]
        self._limits.check("pixels", pixels, place, f"the number of pixels, {size[0]} by {size[1]},")
        if pixels > self._budget.remaining(Quantity.PIXELS):
            self._decoded.clear()
            self._movies.clear()
        self._budget.check(Quantity.PIXELS, pixels, place)
        return pixels

    def _counted(self, texture: Texture, place: Place[Source]) -> Texture:
        height, width, _ = texture.pixels.shape
        self._budget.spend(Quantity.PIXELS, width * height, place, texture)
        return texture

    def _still(self, pixels: NDArray[np.uint8], file: File, image_format: str | None, place: Place[Source]) -> Texture:
        texture = Texture(pixels, file if isinstance(file, Path) else None, image_format == "JPEG")
        self._decoded.append(self._counted(texture, place))
        return texture

    def _image(self, file: File, place: Place[Source]) -> Texture:
        from vrmltool.model.snapshot.images import open_image, pixels_of

        real = file.resolve()
        texture = self._images.get(real)
        if not texture:
            with open_image(file) as image:
                self._reserve(image.size, place)
                texture = self._images[real] = self._still(pixels_of(image), file, image.format, place)
        return texture

    def _salvaged(self, file: File, place: Place[Source]) -> Texture | None:
        from vrmltool.model.snapshot.images import UnusableImage, allow_truncated, open_image, salvaged_pixels

        real = file.resolve()
        texture = self._damaged.get(real)
        if texture or real in self._unsalvageable:
            return texture
        with suppress(UnusableImage), allow_truncated(), open_image(file) as image:
            self._reserve(image.size, place)
            pixels = salvaged_pixels(image)
            if pixels is not None:
                return self._damaged.setdefault(real, self._still(pixels, file, image.format, place))
        self._unsalvageable.add(real)
        return None

    def _movie(self, file: File, place: Place[Source]) -> "Movie":
        """Open a movie. It counts against the budget as one frame, which its decoder holds."""
        from vrmltool.model.snapshot.images import UnusableImage, open_image
        from vrmltool.model.snapshot.movies import AnimatedImage, Video

        if file not in self._movies:
            try:
                image = open_image(file)
            except UnusableImage:
                movie: Movie = Video(file, self._limits.pixels)
                pixels = self._reserve(movie.size, place)
            else:
                pixels = self._reserve(image.size, place)
                movie = AnimatedImage(image, self._limits.pixels)
            self._budget.spend(Quantity.PIXELS, pixels, place, movie)
            self._movies[file] = movie
            if len(self._movies) > OPEN_MOVIES:
                self._movies.popitem(last=False)
        self._movies.move_to_end(file)
        return self._movies[file]

    def _frame(self, node: Node, seconds: float, file: File, place: Place[Source]) -> Texture:
        movie = self._movie(file, place)
        if movie.is_damaged:
            self._sink.report(UNUSABLE_FILE, place, f"{quoted(file.name)} {PARTLY_READ}")
        index = movie.index_at(seconds)
        frame = self._frames.get((file, index))
        if not frame:
            self._shown.pop(node, None)
            self._reserve(movie.size, place)
            frame = self._frames[file, index] = self._counted(Texture(movie.frame(index)), place)
        self._shown[node] = frame
        return frame
