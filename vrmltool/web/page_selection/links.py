"""What a site's files are to a page, and where the URLs of a page or a style sheet lead."""

import re
from collections.abc import Container
from dataclasses import replace
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple

from vrmltool.common.diagnostics import Diagnostic, WorldError
from vrmltool.files.folder_pages import resolve_link
from vrmltool.files.folders import is_world_name
from vrmltool.files.headers import has_vrml_header
from vrmltool.files.urls import UrlStatus, resolver_for
from vrmltool.language.links.following import in_real_folder
from vrmltool.tools.inventory.inventory import Inventory
from vrmltool.web import media
from vrmltool.web.own_pages.pages import Page
from vrmltool.web.own_pages.references import Reference
from vrmltool.web.page_selection.documents import Document, read_document
from vrmltool.web.page_selection.web_images import suffix_of_web_image


class FileKind(Enum):
    WORLD = auto()
    PAGE = auto()
    STYLE_SHEET = auto()
    MEDIA = auto()
    OTHER = auto()


class Cause(Enum):
    """Why a URL of a page leads to nothing in the site. Each value finishes the sentence "The URL ..."."""

    MISSING = "leads to no file"
    NEEDS_INCLUDE = "leads to a file that needs --include"
    NEEDED_SCRIPT = "needed the old page's script"
    OTHER_HOST = "leads to another host"
    OUTSIDE = "leads out of the folder"
    LEFT_OUT = "leads to a file that is left out or hidden"


CAUSES = {UrlStatus.REMOTE: Cause.OTHER_HOST, UrlStatus.OUTSIDE: Cause.OUTSIDE}


class PageLink(NamedTuple):
    """A reference and its file. With a `cause` the page does not get the file, even if there is one."""

    reference: Reference
    file: Path | None
    cause: Cause | None = None


class PageLinks:
    """Each file is looked at once."""

    def __init__(
        self, inventory: Inventory, taken: Container[Path], absent: Container[Path], output: Path | None
    ) -> None:
        """A page gets a file outside the folder only if it is `taken` anyway, and never one that is `absent`.

        Both hold real paths. What an earlier run wrote to the folder `output` counts as missing.
        """
        self.resolver = resolver_for(None, replace(inventory.options, only_files=None))
        self.documents: dict[Path, Document] = {}  # The pages and style sheets that have been read.
        self.refused: dict[Path, Diagnostic] = {}  # Those that could not be.
        self.kind_of = cache(self._kind_of)
        self.of = cache(self._links_of)
        self._inventory = inventory
        self._taken = taken
        self._absent = absent
        self._output = output.resolve() if output else None

    def may_publish(self, file: Path) -> bool:
        return self._cause_against(file) is None

    def _kind_of(self, file: Path) -> FileKind:
        if file in self._inventory.roles or is_world_name(file.name) or has_vrml_header(file):
            return FileKind.WORLD
        if suffix_of_web_image(file) or media.format_of(file):
            return FileKind.MEDIA
        try:
            document = read_document(self._inventory.shown(file), self._inventory.options)
        except WorldError as error:
            self.refused[file] = error.diagnostic
            return FileKind.OTHER
        if document is None:
            return FileKind.OTHER
        self.documents[file] = document
        return FileKind.PAGE if isinstance(document, Page) else FileKind.STYLE_SHEET

    def _links_of(self, file: Path) -> list[PageLink]:
        if self.kind_of(file) not in (FileKind.PAGE, FileKind.STYLE_SHEET):
            return []
        return [self._follow(reference, file) for reference in self.documents[file].references]

    def _follow(self, reference: Reference, base: Path) -> PageLink:
        target = resolve_link(self.resolver, reference.url, base)
        if not target.path and reference.written != reference.url:
            without_base = resolve_link(self.resolver, reference.written, base)
            target = without_base if without_base.path else target
        if target.path:
            file = in_real_folder(target.path)
            return PageLink(reference, file, self._cause_against(file))
        if not re.split("[?#]", reference.url)[0]:  # A URL that is only a query leads to its own page.
            return PageLink(reference, base)
        return PageLink(reference, None, CAUSES.get(target.status, Cause.MISSING))

    def _cause_against(self, file: Path) -> Cause | None:
        real = file.resolve()
        if self._output and real.is_relative_to(self._output):
            return Cause.MISSING
        if real in self._absent:
            return Cause.LEFT_OUT
        if real.is_relative_to(self._inventory.folder) or real in self._taken:
            return None
        return Cause.NEEDS_INCLUDE
