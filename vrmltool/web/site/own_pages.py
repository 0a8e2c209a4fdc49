"""A site's own pages and style sheets in its plan: their names, where their URLs lead, and the jobs that write them."""

import hashlib
import posixpath
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from vrmltool.common.diagnostics import Sink
from vrmltool.language.links.walking import LinkWalk
from vrmltool.web import media
from vrmltool.web.media.formats import IMAGES
from vrmltool.web.own_pages.pages import Page
from vrmltool.web.own_pages.references import Destination, Kind, Reference, Role
from vrmltool.web.page_selection.closure import SHOWING, PageSelection
from vrmltool.web.page_selection.documents import Document
from vrmltool.web.page_selection.links import Cause, FileKind, PageLink
from vrmltool.web.page_selection.web_images import suffix_of_web_image
from vrmltool.web.pages import INDEX, WorldPage, url_of
from vrmltool.web.selection import Selection
from vrmltool.web.site.files import SiteFiles
from vrmltool.web.site.job_list import JobList
from vrmltool.web.site.naming import Naming

KEPT_IN_FRAGMENT = "%/?:@!$&'()*+,;="
HTML_SUFFIXES = (".html", ".htm")
CSS_SUFFIXES = (".css",)
MOVIE_SUFFIXES = (".webm", ".mp4")


class DeadLink(NamedTuple):
    url: str  # For a link that needed a script, this is the program.
    cause: Cause
    role: Role
    file: Path | None = None  # The file that is there, but is not published.


@dataclass(frozen=True)
class OwnPage:
    """One of the site's own pages as it is published. All but `worlds` take in its style sheets."""

    name: str
    title: str  # This is empty if the page has none.
    sources: list[Path]  # The page's file, and then the style sheets, pictures, sounds and movies that it loads.
    worlds: list[Path]  # The worlds that play in it.
    dead_links: list[DeadLink]
    left_out: tuple[str, ...]  # What the page had that no longer works, such as "scripts".
    guessed_encoding: str | None


def worlds_to_visit(selection: Selection) -> list[Path]:
    """The entry worlds, and any other that a published page shows or links to."""
    inventory = selection.inventory
    wanted = {*inventory.entries, *selection.own_pages.worlds}
    return [world for world in inventory.roles if world in wanted]


def name_own_files(files: SiteFiles, naming: Naming, job_list: JobList) -> None:
    """Name the pages and style sheets, and add the images that only a page can show. `INDEX` has been claimed."""
    selection = files.selection.own_pages
    front_page = selection.front_page
    if front_page and naming.wanted_name(front_page).lower() == INDEX:
        naming.reserve(front_page, INDEX)
    for path, document in selection.documents.items():
        files.names[path] = naming.claim_own_name(path, HTML_SUFFIXES if isinstance(document, Page) else CSS_SUFFIXES)
    for path in selection.media:
        if suffix := suffix_of_web_image(path):
            files.names[path] = job_list.add_stamped_copy("files", path, suffix)


def front_page_of(files: SiteFiles, naming: Naming) -> Path | None:
    """The page that opens at the site's root. An included one cannot be moved there, as its URLs stay as they are."""
    front_page = files.selection.own_pages.front_page
    if front_page and front_page in files.selection.included and naming.wanted_name(front_page).lower() != INDEX:
        return None
    return front_page


def embedding_titles(selection: PageSelection) -> dict[Path, str]:
    """For each world that a page with a title shows, the title of the page that shows the fewest others."""
    titles: dict[Path, str] = {}
    for path in sorted(selection.documents, key=lambda path: len(_worlds_shown(selection, path))):
        page = selection.documents[path]
        if isinstance(page, Page) and page.title:
            for world in _worlds_shown(selection, path):
                titles.setdefault(world, page.title)
    return titles


def _worlds_shown(selection: PageSelection, page: Path) -> list[Path]:
    worlds = []
    for reference, file, cause in selection.links.of(page):
        if file and not cause and reference.role in SHOWING and selection.links.kind_of(file) is FileKind.WORLD:
            worlds.append(file)
    return list(dict.fromkeys(worlds))


class OwnPages:
    def __init__(self, files: SiteFiles, job_list: JobList, world_pages: Mapping[Path, WorldPage]) -> None:
        """Every file of the site has to have its name by now."""
        self._selection = files.selection.own_pages
        self._links = self._selection.links
        self._files = files
        self._jobs = job_list
        self._world_pages = world_pages
        self._format_of = cache(media.format_of)

    def add_all(self) -> dict[Path, OwnPage]:
        """Add a job for each page and style sheet. The front page is written as `INDEX` too."""
        pages = {}
        for path in self._selection.documents:
            name = self._files.names[path]
            self._add_job(path, name)
            if path == self._selection.front_page and name != INDEX:
                self._add_job(path, INDEX)
            document = self._links.documents[path]
            if isinstance(document, Page):
                pages[path] = self._described(path, document)
        return pages

    def _add_job(self, path: Path, name: str) -> None:
        document = self._links.documents[path]
        destinations = {link.reference: self._destination(link, name) for link in self._links.of(path)}
        # The job holds the text that was planned, which a live site's file may no longer have.
        version = hashlib.sha256(document.text.encode(errors="replace")).hexdigest()
        self._jobs.add_job([name], partial(_rewritten, document, destinations), [path], (version, destinations))

    def _destination(self, link: PageLink, holder: str) -> Destination | None:
        """Where the link leads from the file that is named `holder`."""
        reference, file, cause = link
        if cause is Cause.OTHER_HOST:
            return Destination(Kind.OTHER_HOST, reference.url)
        if cause is Cause.LEFT_OUT:
            return Destination(Kind.LEFT_OUT, "")
        if file is None or self._cause_of(link):
            return None
        fragment = reference.url.partition("#")[2]
        title = ""
        if world_page := self._world_pages.get(file):
            kind, name, title = Kind.WORLD, world_page.name, world_page.title
            fragment = self._files.renaming.fragment_of(reference.url, file)
        else:
            kind, name = self._kind_and_name(file)
        url = url_of(posixpath.relpath(f"/{name}", posixpath.dirname(f"/{holder}")))
        if fragment:
            url += "#" + quote(fragment, safe=KEPT_IN_FRAGMENT)
        return Destination(kind, url, title)

    def _kind_and_name(self, file: Path) -> tuple[Kind, str]:
        name = self._files.names[file]
        match self._links.kind_of(file):
            case FileKind.PAGE:
                return Kind.PAGE, name
            case FileKind.STYLE_SHEET:
                return Kind.STYLE_SHEET, name
            case FileKind.MEDIA:
                return self._media_kind_and_name(file)
        return Kind.FILE, name

    def _media_kind_and_name(self, file: Path) -> tuple[Kind, str]:
        """A page gets the form that browsers play. Unlike a world, it wants a JPEG turned by its Exif tag."""
        name = self._files.names[file]
        media_format = self._format_of(file)
        if suffix_of_web_image(file) or media_format is None or media_format.name == "JPEG":
            return Kind.IMAGE, name
        played_name = self._files.played_names.get(file)
        if played_name is None:
            return Kind.FILE, name
        if media_format in IMAGES.values():
            return Kind.IMAGE, played_name
        return Kind.MOVIE if played_name.endswith(MOVIE_SUFFIXES) else Kind.SOUND, played_name

    def _cause_of(self, link: PageLink) -> Cause | None:
        """Why the link leads to nothing in the site, if so."""
        if link.cause:
            return link.cause
        is_published = link.file in self._world_pages or link.file in self._files.names
        return None if is_published else Cause.NEEDS_INCLUDE

    def _described(self, path: Path, page: Page) -> OwnPage:
        dead_links = [DeadLink(program, Cause.NEEDED_SCRIPT, Role.LINK) for program in page.script_links]
        sources = LinkWalk([path])
        for source in sources:
            for link in self._links.of(source):
                reference, file, _ = link
                if cause := self._cause_of(link):
                    dead_links.append(DeadLink(reference.url, cause, reference.role, file))
                elif file and reference.role is not Role.LINK and not self._has_a_page(file):
                    sources.add(file)
        worlds = _worlds_shown(self._selection, path)
        dead_links = list(dict.fromkeys(dead_links))
        name = self._files.names[path]
        return OwnPage(name, page.title, sources.reached, worlds, dead_links, page.left_out, page.guessed_encoding)

    def _has_a_page(self, file: Path) -> bool:
        return self._links.kind_of(file) in (FileKind.PAGE, FileKind.WORLD)


def _rewritten(document: Document, destinations: Mapping[Reference, Destination | None], _sink: Sink) -> tuple[bytes]:
    return (document.rewritten(destinations.get),)
