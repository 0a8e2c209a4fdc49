"""The walk from a site's front page and its worlds to all the pages that are published."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from pathlib import Path

from vrmltool.files.folder_pages import FOLDER_PAGES
from vrmltool.language.links.walking import LinkWalk
from vrmltool.language.schema import Resource
from vrmltool.tools.inventory.inventory import Inventory
from vrmltool.web.own_pages.references import Role
from vrmltool.web.page_selection.documents import may_be_page
from vrmltool.web.page_selection.links import FileKind, PageLinks

SHOWING = (Role.EMBED, Role.FRAME)
LEADING = (*SHOWING, Role.LINK)


class PageSelection:
    """A front page that leads to a world, the pages that show one, and the pages that anything published leads to.

    An included page is published as it is, so it is not among the `documents`, and brings no pictures.
    """

    def __init__(
        self,
        inventory: Inventory,
        included: Collection[Path],
        taken: Container[Path],
        absent: Container[Path],
        output: Path | None,
    ) -> None:
        """`taken` has the real paths of the files that go online anyway, and `absent` of those that must not."""
        self.links = links = PageLinks(inventory, taken, absent, output)
        self._inventory = inventory

        # 1. Find the pages that need no link to them. A single world has no `files`, and so none of these.
        candidates = [file for file in inventory.files if may_be_page(file) and links.may_publish(file)]
        pages = [file for file in candidates if links.kind_of(file) is FileKind.PAGE]
        showing = self._that_reach_a_world(pages, SHOWING)
        leading = self._that_reach_a_world(pages, LEADING)
        front_pages = list(self._front_pages(leading))
        self.front_page = front_pages[0] if len(front_pages) == 1 else None
        self.starting_pages = [*front_pages, *self._not_reached_from(front_pages, showing)]  # The gallery lists these.

        # 2. Follow the links.
        walk = LinkWalk([*front_pages, *sorted(showing), *self._led_to_by_worlds()])
        walk.add_all(file for file in sorted(included) if may_be_page(file))
        for path in walk:
            for _, file, cause in links.of(path):
                if file is None or cause or self._is_out_of_reach(file):
                    continue
                if path not in included or links.kind_of(file) in (FileKind.PAGE, FileKind.WORLD):
                    walk.add(file)

        # 3. Sort what was reached.
        by_kind = defaultdict(list)
        for path in sorted(walk.reached):
            if path not in included or links.kind_of(path) is FileKind.WORLD:
                by_kind[links.kind_of(path)].append(path)
        rewritten = [*by_kind[FileKind.PAGE], *by_kind[FileKind.STYLE_SHEET]]
        self.documents = {path: links.documents[path] for path in rewritten}
        # A page that cannot be read is a loss if the site would have had it, or may have.
        wanted = {*by_kind[FileKind.OTHER], *filter(self._may_need_no_link, candidates)}
        self.refused = [links.refused[path] for path in sorted(wanted.difference(included)) if path in links.refused]
        self.media = by_kind[FileKind.MEDIA]
        self.worlds = by_kind[FileKind.WORLD]  # The inventory may not have read all of these yet.

    def _that_reach_a_world(self, pages: list[Path], roles: Container[Role]) -> set[Path]:
        """The pages from which references in these roles lead to a world, be it by way of other pages."""
        referrers = defaultdict(list)
        for page in pages:
            for reference, file, cause in self.links.of(page):
                if file and not cause and reference.role in roles:
                    referrers[file].append(page)
        worlds = [file for file in referrers if self.links.kind_of(file) is FileKind.WORLD]
        walk = LinkWalk(worlds)
        for path in walk:
            walk.add_all(referrers.get(path, ()))
        return set(walk.reached).difference(worlds)

    def _not_reached_from(self, front_pages: list[Path], pages: set[Path]) -> Iterator[Path]:
        """Enough of the pages for a visitor to get to all of them. A frameset stands for its frames."""
        framed: set[Path | None] = set()
        for page in pages:
            framed.update(link.file for link in self.links.of(page) if link.reference.role in SHOWING)
        walk = LinkWalk(front_pages)
        for page in sorted(pages, key=lambda page: (page in framed, page)):
            for path in walk:
                walk.add_all(link.file for link in self.links.of(path) if link.file and not link.cause)
            if page not in walk:
                walk.add(page)
                yield page

    def _front_pages(self, leading: set[Path]) -> Iterator[Path]:
        """The folder's front page, if it is among the `leading` pages.

        A folder that only wraps the site, as the top of a zip file or a mirror does, has those of the folders in it.
        A folder that leads to no world, such as a server's /icons or /cgi-bin, does not count.
        """
        files_in = defaultdict(list)
        folders_in = defaultdict(set)
        for file in self._inventory.files:
            files_in[file.parent].append(file)
            if file not in leading and file not in self._inventory.worlds:
                continue
            for folder in file.parents:
                if folder == self._inventory.folder:
                    break
                folders_in[folder.parent].add(folder)
        walk = LinkWalk([self._inventory.folder])
        for folder in walk:
            files = files_in[folder]
            named_as_one = [file for name in FOLDER_PAGES for file in files if file.name.lower() == name]
            if front_page := next((file for file in named_as_one if file in leading), None):
                yield front_page
            elif not any(file in self._inventory.roles or file in self.links.documents for file in files):
                inner = sorted(folders_in[folder])
                hosts = [below for below in inner if "." in below.name and folder == self._inventory.folder]
                walk.add_all(inner if len(inner) == 1 else hosts)

    def _may_need_no_link(self, file: Path) -> bool:
        """Whether a file may be the front page or show a world, as far as can be told without its tree."""
        inventory = self._inventory
        if file.parent == inventory.folder and file.name.lower() in FOLDER_PAGES:
            return True
        return any(link.file in inventory.roles for link in inventory.links.get(file, ()))

    def _led_to_by_worlds(self) -> Iterator[Path]:
        """The pages that an Anchor or a script names."""
        inventory = self._inventory
        for path in inventory.reached_from(inventory.worlds):
            if path not in inventory.worlds and may_be_page(path):
                continue  # A script names this page, whose own links are followed later.
            for reference, _, file, _ in inventory.links.get(path, ()):
                if file is None or reference.resource not in (Resource.PAGE, None) or not may_be_page(file):
                    continue
                if not self.links.may_publish(file) or self._is_out_of_reach(file):
                    continue
                if self.links.kind_of(file) is FileKind.PAGE or file in self.links.refused:
                    yield file

    def _is_out_of_reach(self, file: Path) -> bool:
        """A single world takes no page from outside its own folder."""
        if self._inventory.is_folder or file.resolve().is_relative_to(self._inventory.folder):
            return False
        return self.links.kind_of(file) is FileKind.PAGE
