"""A mesh file and the files that it names, read within the root and the limits."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import numpy as np

from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import Place, Sink, WorldError, plural, printable, quoted
from vrmltool.common.diagnostics.catalogue.importing import BAD_MESH, NOT_IMPORTED, SUSPECT_MESH
from vrmltool.common.diagnostics.catalogue.reading import UNREADABLE_FILE, UNUSABLE_FILE
from vrmltool.common.maths import FLOAT32_MAX, Floats, Indices
from vrmltool.common.source import Source
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import GZIP_MAGIC, read_stream, unpack
from vrmltool.files.urls import DATA_SCHEME, Target
from vrmltool.files.world_files import Files
from vrmltool.language.scene.node import new_node
from vrmltool.language.schema import VRML97
from vrmltool.model.geometry.polygons import Polygons
from vrmltool.model.loading.data_urls import DataUrl
from vrmltool.model.loading.url_targets import File, file_of, follow, report_missing
from vrmltool.model.snapshot.images import UnusableImage, open_image, pixels_of
from vrmltool.model.snapshot.textures import Texture

LONGEST_CAUSE = 200
MOST_NAMES = 20  # One message lists this many of the things that are left out.


class MeshInput:
    """The files of one import. Its methods raise WorldError for a damaged file, or past a limit."""

    def __init__(self, path: Path, options: ReadOptions, sink: Sink) -> None:
        self.path, self.limits, self.sink = path, options.limits, sink
        self.source = Source(str(path), path=path.absolute())  # It has no text, as the file may be binary.
        self.files = Files(path, options)
        self._budget = Budget(options.limits)
        self._textures: dict[File, Texture | None] = {}
        self._reported: set[str] = set()
        self._omitted_names: dict[tuple[str, bool], dict[str, None]] = {}  # The names in order, by kind and `lost`.
        self._elements = 0

    def damaged(self, message: str, place: Place[Source] | None = None, hint: str | None = None) -> WorldError:
        return WorldError.at(BAD_MESH, place or self.source.place(), message, hint)

    @contextmanager
    def parsing(self, label: str) -> Iterator[None]:
        """Turn the many exceptions that a damaged file causes, in a library or in a reader, into one error."""
        try:
            with warnings.catch_warnings(action="error", category=DeprecationWarning), np.errstate(all="ignore"):
                yield
        except (WorldError, MemoryError):
            raise
        except Exception as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error) or type(error).__name__
            raise self.damaged(f"this {label} file is damaged: {printable(cause[:LONGEST_CAUSE])}") from error

    def omit(self, message: str, *, lost: bool = False) -> None:
        """Report, once, something that the VRML file will lack."""
        if message not in self._reported:
            self._reported.add(message)
            self.sink.report(NOT_IMPORTED, self._new_place(), message, lost=lost)

    def omit_named(self, kind: str, name: str, *, lost: bool = False) -> None:
        """Note a thing that the VRML file will lack. `kind` is a plural, such as "properties of vertices"."""
        self._omitted_names.setdefault((kind, lost), {})[name] = None

    def report_omitted_names(self) -> None:
        """Report what `omit_named` has noted, with one message for each kind."""
        for (kind, lost), names in self._omitted_names.items():
            listed = ", ".join(quoted(name) for name in list(names)[:MOST_NAMES])
            if len(names) > MOST_NAMES:
                listed += f" and {len(names) - MOST_NAMES:,} more"
            self.omit(f"these {kind} are left out: {listed}", lost=lost)

    def omit_tail(self, tail: bytes | memoryview, after: str) -> None:
        """Report the bytes after the end of a file's data as a loss, unless they only pad it."""
        if bytes(tail).strip(b"\0\x1a \t\r\n"):
            self.omit(f"the file has {plural(len(tail), 'byte')} after {after}, which cannot be read", lost=True)

    def omit_unused_vertices(self, vertex_count: int, index_arrays: list[Indices]) -> None:
        """Report the vertices that none of the indices name."""
        is_used = np.zeros(vertex_count, bool)
        for indices in index_arrays:
            is_used[indices] = True
        self.omit_vertices(vertex_count - int(is_used.sum()), vertex_count)

    def omit_vertices(self, unused: int, vertex_count: int) -> None:
        if unused:
            self.omit(f"vertices that no face or line uses are left out: {unused:,} of {vertex_count:,}")

    def warn(self, message: str) -> None:
        """Report, once, a fault of the file that does not keep it from being read."""
        if message not in self._reported:
            self._reported.add(message)
            self.sink.report(SUSPECT_MESH, self._new_place(), message)

    def _new_place(self) -> Place[Source]:
        """The file as a whole. The sink keeps one diagnostic for each place, so each gets a Source of its own."""
        return Source(self.source.name).place()

    def count(self, elements: int) -> None:
        """Count triangles, segments or points before memory is spent on them."""
        self.expect(elements)
        self._elements += elements

    def expect(self, elements: int) -> None:
        """Refuse the file now if so many more triangles, segments or points would pass the limit."""
        total = self._elements + elements
        self.limits.check("triangles", total, self.source.place(), "the number of triangles in the file")

    def check_shapes(self, count: int) -> None:
        self.limits.check("shapes", count, self.source.place(), "the number of shapes")

    def read(self, file: File | None = None) -> bytes:
        """The bytes of a file that has been found, or of the mesh file. A gzipped one is unpacked."""
        file = file or self.path
        place = Source(self.files.shown_name(file)).place() if isinstance(file, Path) else self.source.place()
        try:
            if isinstance(file, Path):
                self._budget.spend(Quantity.TEXT, file.stat().st_size, place)
            with file.open("rb") as stream:
                data = stream.read()
        except OSError as error:
            raise WorldError.at(UNREADABLE_FILE, place, f"cannot read the file: {error.strerror}") from None
        if file == self.path and data.startswith(GZIP_MAGIC):
            data, damage = unpack(data, place.file, Budget(self.limits))
            if damage:
                raise WorldError.at(UNREADABLE_FILE, place, f"the gzip stream is damaged: {damage}")
        return data

    def decoded(self, data: bytes) -> Source:
        """Bytes as text, in the encoding that `--encoding` names or that is detected."""
        encoding = self.files.options.encoding
        stream = io.BytesIO(data)  # Read at once, it gives the bytes without a copy.
        budget = Budget(self.limits)
        return read_stream(stream, self.source.name, budget, encoding, self.source.path, expected_size=len(data))

    def follow(self, url: str, base: Path | None = None) -> Target:
        """Where a name leads from the file `base`, or from the mesh file."""
        return follow(self.files.resolver, url, Source(self.source.name, path=base) if base else self.source)

    def look_for(self, name: str, base: Path | None = None) -> File | None:
        """The file that a name leads to, as a path or as a URL. Nothing is reported.

        Exporters often write the path on their author's machine, so its last part is looked for too.
        """
        if name.startswith(DATA_SCHEME):  # In capitals, it may be the name of a disk on the author's Mac.
            return file_of(self.follow(name, base))
        last_part = name.replace("\\", "/").rpartition("/")[2]
        for path in (name, last_part):
            escaped = quote(path, safe="/\\:", errors="replace")  # In a path, # and % are plain characters.
            file = file_of(self.follow(escaped, base)) or file_of(self.follow(path, base))
            if path and file:
                return file
        return None

    def find(self, name: str, base: Path | None = None) -> File | None:
        """The file of materials or the image that a name leads to. A missing one is reported as a loss."""
        file = self.look_for(name, base)
        if not file:
            report_missing(self.sink, self._new_place(), [self.follow(name, base)], lost=True)
        return file

    def texture(self, file: File | None) -> Texture | None:
        """The pixels of an image, or None after a report that it cannot be read."""
        if file and file not in self._textures:
            self._textures[file] = None
            try:
                with open_image(file) as image:
                    self.spend_pixels(image.width * image.height)
                    path = None if isinstance(file, DataUrl) else file
                    self._textures[file] = Texture(pixels_of(image), path, image.format == "JPEG")
            except UnusableImage as error:
                name = quoted(file.name) if isinstance(file, Path) else "an embedded texture"
                self.sink.report(UNUSABLE_FILE, self._new_place(), f"{name} {error}", lost=True)
        return self._textures[file] if file else None

    def spend_pixels(self, count: int) -> None:
        self.limits.check("pixels", count, self.source.place(), "the number of pixels in an image")
        self._budget.spend(Quantity.PIXELS, count, self.source.place())

    def checked_points(self, points: Floats) -> Floats:
        if not (np.abs(points) <= FLOAT32_MAX).all():
            raise self.damaged("a coordinate is not a number, or is too large for VRML")
        return points

    def triangulated(self, points: Floats, corners: Indices, sizes: Indices) -> tuple[Indices, Indices]:
        """Cut faces of three corners or more, which may be concave.

        Returns each triangle's three positions in `corners`, and the number of its face.
        """
        self.count(len(corners) - 2 * len(sizes))
        if len(corners) == 3 * len(sizes):
            return np.arange(len(corners)).reshape(-1, 3), np.arange(len(sizes))
        node = new_node(VRML97["IndexedFaceSet"], {}, self.source)
        polygons = Polygons(points.astype(float), corners.astype(np.int32), sizes.astype(np.int32), node, self.limits)
        return polygons.by_corner(np.arange(len(corners))), polygons.by_face(np.arange(len(sizes)))[:, 0]
