"""The rows of the worlds' pages."""

import json
from collections.abc import Iterator
from pathlib import Path

from vrmltool.files.urls import UrlStatus
from vrmltool.language.links.pages import PAGE_SUFFIXES
from vrmltool.language.schema import Resource
from vrmltool.tools.inventory.inventory import ResolvedLink
from vrmltool.web.pages import WorldPage
from vrmltool.web.report.origins import Origins
from vrmltool.web.report.remarks import FileRemarks
from vrmltool.web.report.rows import Cause, DeadLink, Remark, Row
from vrmltool.web.site import Site
from vrmltool.web.site.notes import note_on_script_url

MISSING_BECAUSE = {
    UrlStatus.REMOTE: "lies on another host",
    UrlStatus.OUTSIDE: "lies outside the archive",
}


class WorldRows:
    def __init__(self, site: Site, folder: Path, remarks: FileRemarks, origins: Origins) -> None:
        """`folder` is where the site has been written."""
        self._site = site
        self._inventory = site.inventory
        self._folder = folder
        self._remarks = remarks
        self._origins = origins

    def row_of(self, world: Path, page: WorldPage) -> Row:
        row = Row(page.name, "world", page.title)
        if refusal := page.refusal or self._refusal_at_start(page):
            row.missing.append(Remark(f"The world cannot be shown: {self._origins.without_folders(refusal)}."))
        if world in self._site.selection.hiding.worlds:
            row.missing.append(Remark("Its hidden parts, and so its original, are not published."))
        script_links = list(self._script_links(world))
        row.dead_links += script_links
        listed_as_links = {note_on_script_url(link.url) for link in script_links}
        row.missing += [
            Remark(self._origins.without_folders(note)) for note in page.notes if note not in listed_as_links
        ]
        for path in self._site.files_of(world):
            self._remarks.add_to(row, path)
        for path in self._inventory.reached_from([world]):
            if path not in self._inventory.worlds and path.suffix.lower() in PAGE_SUFFIXES:
                continue  # A page that a script names has a row of its own.
            row.missing += self._missing_files(path, page)
            self._add_links(row, path, page)
        row.drop_repeats()
        return row

    def _refusal_at_start(self, page: WorldPage) -> str | None:
        """Only a run finds that a world is past a limit, and its start file keeps the finding."""
        if not (page.start and (self._folder / page.start).is_file()):
            return None
        refusal: str | None = json.loads((self._folder / page.start).read_bytes()).get("refused")
        return refusal

    def _script_links(self, world: Path) -> Iterator[DeadLink]:
        for path in self._inventory.reached_from([world]):
            contents = self._inventory.worlds.get(path)
            for url in contents.script_urls if contents else ():
                if url.pattern is None:
                    yield DeadLink(url.text, Cause.NEEDS_SCRIPT, self._origins.name(path))

    def _missing_files(self, path: Path, page: WorldPage) -> Iterator[Remark]:
        name = self._origins.name(path)
        unlisted = set(page.missing)
        for missing in self._inventory.missing_in(path):
            if missing.url in unlisted and missing.resource is not Resource.PAGE:
                unlisted.remove(missing.url)
                why = MISSING_BECAUSE.get(missing.status, "leads to no file")
                yield Remark(f"{missing.url.strip()} {why}", name, missing.line)

    def _add_links(self, row: Row, path: Path, page: WorldPage) -> None:
        """Add the links of a world or a script, of which a list is dead only if none of its URLs works."""
        name = self._origins.name(path)
        links = self._inventory.links.get(path, [])
        working_lists = {link.reference.choice for link in links if self._opens(link, page)}
        for link in links:
            reference = link.reference
            url = reference.url.strip()
            if reference.resource is Resource.PAGE and reference.choice not in working_lists:
                if cause := self._cause_of(link):
                    row.dead_links.append(DeadLink(url, cause, name, reference.line))
                else:
                    row.outside_links.append(url)
            elif reference.resource is None and self._needs_include(link):
                row.dead_links.append(DeadLink(url, Cause.NEEDS_INCLUDE, name, reference.line))
            elif reference.resource is None and self._site.selection.left_out.is_target_of(link):
                row.dead_links.append(DeadLink(url, Cause.LEFT_OUT, name, reference.line))

    def _opens(self, link: ResolvedLink, page: WorldPage) -> bool:
        if link.reference.url.strip().startswith("#"):
            return True
        if not (link.file and page.manifest and (link.file in self._site.names or link.file in self._site.pages)):
            return False
        return self._site.addresses.of(link.file) in page.manifest.links

    def _needs_include(self, link: ResolvedLink) -> bool:
        """Whether a script's string names a file that has stayed behind."""
        if link.file:
            return link.file not in self._site.names and link.file not in self._inventory.refused
        withheld = self._site.selection.withheld
        if not withheld:
            return False
        target = self._site.selection.full_inventory.resolver.resolve(link.reference.url, link.base)
        return target.path is not None and target.path.parent.resolve() / target.path.name in withheld

    def _cause_of(self, link: ResolvedLink) -> Cause | None:
        """Why an Anchor opens nothing in the site. None if it leads to another host."""
        if self._site.selection.left_out.is_target_of(link):
            return Cause.LEFT_OUT
        if link.file:
            return Cause.NEEDS_INCLUDE
        if link.target.status is UrlStatus.REMOTE:
            return None
        return Cause.OUTSIDE if link.target.status is UrlStatus.OUTSIDE else Cause.MISSING
