"""The jobs that make the files of a site: copies, upgrades, conversions and previews."""

import io
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeAlias, cast

from PIL import Image, ImageChops, ImageOps

from vrmltool.common.diagnostics import CallError, SetupError, Sink, WorldError, plural
from vrmltool.common.diagnostics.catalogue.reading import UNUSABLE_FILE
from vrmltool.common.diagnostics.catalogue.upgrading import APPROXIMATED
from vrmltool.common.limits import deep_recursion
from vrmltool.common.part_options import PartOptions
from vrmltool.common.source import Source
from vrmltool.files.folders import is_x3d_or_inventor_name
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.files.settings import WorldSettings
from vrmltool.files.urls import resolver_for
from vrmltool.files.writing import packed
from vrmltool.language.links.finding import links_of, write_back
from vrmltool.language.links.moving import follow_into_files
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.ecmascript import INLINE_SCHEME
from vrmltool.language.syntax.printing.printer import format_document
from vrmltool.model.loading import load_world
from vrmltool.model.snapshot import View
from vrmltool.runtime.scripting import simulate
from vrmltool.runtime.simulation import RunOptions, Simulation
from vrmltool.tools.render.pictures import Renderer
from vrmltool.tools.upgrade.text import upgraded_tree
from vrmltool.web import media
from vrmltool.web.losses import losses_comment
from vrmltool.web.start import start_of
from vrmltool.web.x3d_features import x3d_comment

STILL_SIZE = (640, 480)
AVATAR_BACKGROUND = (0.95, 0.95, 0.95, 1.0)  # Most avatars are dark, and would be lost on black.

# The bytes of a file, or the file to copy. None if it could not be made.
Content: TypeAlias = bytes | Path | None


@dataclass(frozen=True, eq=False)
class Job:
    """The work that makes one or two files of the site. It can be sent to a worker process.

    `make` takes a sink, and returns a content for each of the `names`. That depends on nothing but the software, the
    bytes of the `sources` and the `parameters`, so the files are current while those stay the same.
    """

    names: tuple[str, ...]
    make: Callable[[Sink], tuple[Content, ...]]
    sources: tuple[Path, ...] = ()
    parameters: str = ""


def unchanged(content: bytes | Path, _sink: Sink) -> tuple[Content]:
    return (content,)


def compressed(make: Callable[[Sink], tuple[bytes]], sink: Sink) -> tuple[bytes]:
    [data] = make(sink)
    return (packed(data),)


def compressed_player_file(file: Path, _sink: Sink) -> tuple[bytes]:
    return (_packed_once(file.read_bytes()),)


_packed_once = cache(packed)  # Every site has the same player, and one process may make many sites.


def upgraded_world(
    path: Path,
    options: ReadOptions,
    outside_urls: Mapping[Path, str],
    new_names: Mapping[Path, Mapping[str, str]],
    sink: Sink,
) -> tuple[bytes]:
    """The world as VRML97. `outside_urls` has the URL by which the player finds each file outside the folder.

    `new_names` has the names that change in the worlds to which it links.
    """
    with deep_recursion(options.limits):
        source = read_input(path, options)
        document, _ = upgraded_tree(source, sink, options, for_page=True)
        follow_into_files(document, resolver_for(source.path, options), new_names)
        if outside_urls:
            _point_at_addresses(document, options, outside_urls)
        upgrade = format_document(document, options.limits)
        features = x3d_comment(document, options)
        _report_losses_of_original(path, options, sink)
    text = (upgrade + features + losses_comment(path, sink.diagnostics)).encode(errors="replace")
    return (text,)


def _report_losses_of_original(path: Path, options: ReadOptions, sink: Sink) -> None:
    """An X3D or Inventor file is upgraded before its hidden parts are cut out, so its new text shows no losses.

    The losses are only counted, since their messages may name a hidden part.
    """
    if path.resolve() not in options.texts or not is_x3d_or_inventor_name(path.name):
        return
    whole_file = replace(options, texts={})
    source = read_input(path, whole_file)
    faults = Sink()
    upgraded_tree(source, faults, whole_file, for_page=True)
    if count := sum(diagnostic.lost for diagnostic in faults.diagnostics):
        message = f"the upgrade of this file has {plural(count, 'loss', 'losses')}, perhaps in a hidden part"
        sink.report(APPROXIMATED, source.place(), message, hint="`vrml upgrade` lists them", lost=True)


def _point_at_addresses(document: tree.Document, options: ReadOptions, urls: Mapping[Path, str]) -> None:
    """An upgrade spells a mapped or absolute URL as the way on this machine's disk, which must not go online."""
    resolver = resolver_for(document.source.path, options)
    links = links_of(document)
    for link in links:
        file = resolver.resolve(link.url, link.file.path).path
        url = urls.get(file.resolve()) if file else None
        if url:
            _, mark, fragment = link.url.strip().partition("#")
            link.url = url + mark + fragment
    write_back(links)


def script(path: Path, options: ReadOptions, relinked: str | None, _sink: Sink) -> tuple[bytes]:
    """The program in UTF-8, without the `javascript:` that some files start with.

    `relinked` takes the place of the file's text, if links in that had to change.
    """
    text = relinked or read_input(path, options).text
    if scheme := INLINE_SCHEME.match(text):
        text = text[scheme.end() :]
    return (text.encode(errors="replace"),)


def converted(path: Path, suffix: str, options: ReadOptions, sink: Sink) -> tuple[Content]:
    try:
        return (media.converted(path, suffix, options.limits),)
    except media.NotConverted as error:
        sink.report(UNUSABLE_FILE, Source(str(path)).place(), f"the file {error}", lost=True)
        # The page gets the reason in the place of the file.
        return (losses_comment(path, sink.diagnostics, has_lines=False).encode(),)


def preview(
    path: Path,
    options: ReadOptions,
    _sink: Sink,
    *,
    is_avatar: bool,
    parts: PartOptions,
    settings: WorldSettings,
    with_still: bool = True,
) -> tuple[Content, Content]:
    """Where the visitor starts, as JSON, and a picture of what is seen from there. Without OpenGL there is no picture.

    A world that is past a limit would bring the browser down too, so the JSON then says why it is refused.
    """
    is_fitted = is_avatar and settings.viewpoint is None
    run = RunOptions(size=STILL_SIZE, camera="fit" if is_fitted else "auto", parts=parts, viewpoint=settings.viewpoint)
    still = None
    try:
        # The world's faults have been reported by its upgrade.
        with simulate(load_world(path, Sink(), options), run) as simulation:
            view = view_at_start(simulation)
            start = start_of(simulation, view, settings.speed)
            if with_still:
                still = still_of(view, options, is_avatar=is_avatar)
    except WorldError as error:
        start = {"refused": error.diagnostic.message}
    except CallError as error:
        if settings.viewpoint is None or isinstance(error, SetupError):
            raise
        start = {"refused": f"It cannot start where the settings say: {error}"}  # `publish` has stopped before this.
    return json.dumps(start).encode(), still


def view_at_start(simulation: Simulation) -> View:
    viewpoint = simulation.options.viewpoint
    if viewpoint is not None:
        # A Script may have bound another Viewpoint as it started.
        simulation.send(simulation.find_viewpoint(viewpoint), "set_bind", True)
    return simulation.view()


def still_of(view: View, options: ReadOptions, *, is_avatar: bool = False) -> bytes | None:
    """The view as a JPEG file, or None without OpenGL."""
    try:
        picture = Renderer(Sink(), options.limits).draw(view, AVATAR_BACKGROUND if is_avatar else None)
    except SetupError:
        return None
    if is_avatar:
        picture = _cropped_to_figure(picture)
    data = io.BytesIO()
    picture.save(data, "JPEG", quality=85)
    return data.getvalue()


def _cropped_to_figure(picture: Image.Image) -> Image.Image:
    """The camera is fitted to an avatar's box, which leaves a slim figure too small to choose by."""
    background = cast(tuple[int, ...], picture.getpixel((0, 0)))
    box = ImageChops.difference(picture, Image.new(picture.mode, picture.size, background)).getbbox()
    figure = picture.crop(box)
    with_margin = ImageOps.expand(figure, figure.height // 16, background)
    return ImageOps.pad(with_margin, STILL_SIZE, color=background)
