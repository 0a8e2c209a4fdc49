"""The links of an included HTML page to files that a site does not keep under their own names."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from vrmltool.common.diagnostics import Edit
from vrmltool.common.source import Source, edited
from vrmltool.files.reading import stored_form
from vrmltool.language.links.linkers import Kind, read_linker
from vrmltool.language.links.pages import PAGE_SUFFIXES, parts_of_page
from vrmltool.language.syntax.passages import Passage
from vrmltool.tools.inventory.inventory import Inventory
from vrmltool.tools.inventory.renaming import Renaming
from vrmltool.web.pages import url_of


class IncludedPage:
    """`links` has the path of each URL in the page's attributes that leads to a file, with that file's real path."""

    def __init__(self, path: Path, source: Source, inventory: Inventory, renaming: Renaming) -> None:
        self._source = source
        self._text = renaming.text_of(path) or source.text
        self.links = list(_links_in(self._text, path, inventory))

    def relinked(self, name: str, world_pages: Mapping[Path, str]) -> bytes | None:
        """The page's bytes, with each link to a world leading to the world's page, or None if no link has to change.

        `name` is this page's name in the site, and `world_pages` has those of the others, by their worlds' real paths.
        """
        edits = set()
        for url, file in self.links:
            if file in world_pages:
                way = posixpath.relpath(f"/{world_pages[file]}", posixpath.dirname(f"/{name}"))
                edits.add(Edit(*url.span, url_of(way)))
        text = edited(self._text, sorted(edits))
        return None if text == self._source.text else stored_form(self._source, text)


def read_page(path: Path, inventory: Inventory, renaming: Renaming) -> IncludedPage | None:
    """None if the file is no HTML page, or cannot be read."""
    if path.suffix.lower() not in PAGE_SUFFIXES:
        return None
    linker = read_linker(inventory.shown(path), Kind.PAGE, inventory.options)
    return IncludedPage(path, linker.source, inventory, renaming) if linker else None


def _links_in(text: str, page: Path, inventory: Inventory) -> Iterator[tuple[Passage, Path]]:
    parts = parts_of_page(text)
    if parts.base:
        return  # The URLs are then relative to a place that the site need not have.
    for url in parts.urls:
        path_part = re.split("[?#]", url.text)[0]
        file = inventory.resolver.resolve(path_part, page).path if path_part else None
        if file:
            yield url.part(0, len(path_part)), file.resolve()
