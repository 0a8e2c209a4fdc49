"""A crawl of a published site's files, from its root and its gallery, which holds each page against its original."""

import json
import mimetypes
import posixpath
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from tests.corpus.crawling.originals import PAGE_SUFFIXES, Link, links_in_css, links_in_html, path_of
from tests.web.support import setup_in, unpacked

STARTS = ("index.html", "vrmltool/index.html")
NEEDED_A_SCRIPT = b"This link needed the old page"
# These are published without `--include`, like worlds, so the report cannot excuse a link to one.
ALWAYS_PUBLISHED = ("text/html", "text/css", "image/gif", "image/jpeg", "image/png", "audio/midi", "audio/x-wav")


@dataclass
class Findings:
    own_pages: dict[str, int] = field(default_factory=dict)  # The number of worlds that each showed in the original.
    world_pages: int = 0
    links_followed: int = 0
    alive_in_original: int = 0
    needing_include: int = 0
    faults: list[str] = field(default_factory=list)


class Crawl:
    def __init__(self, original, site, report):
        self._original = original
        self._site = site
        self._names = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}
        self._rows = {row["page"]: row for row in json.loads(report.read_text())["pages"]}
        self._findings = Findings()

    def run(self):
        reached = self._crawl(STARTS, [])
        root = (self._site / STARTS[0]).read_bytes()
        others = [name for name in self._rows if name not in reached]
        for name in others:
            # The front page is also at the root, and a world that only redirects has no tile.
            if self._rows[name]["kind"] == "html" and (self._site / name).read_bytes() != root:
                self._findings.faults.append(f"no link leads to {name}")
        self._crawl(others, reached)
        published = {_source_of(row) for row in self._rows.values()}
        for page in self._original.pages():
            if page not in published and self._original.worlds_shown_by(page):
                self._findings.faults.append(f"{page} shows a world, and is not published")
        return self._findings

    def _crawl(self, starts, known):
        """Check the pages and style sheets that `starts` lead to, other than the `known` ones, and return them."""
        reached = list(starts)
        for name in reached:
            targets = self._follow_links(name)
            self._compare(name, targets)
            documents = [target for target in targets if target.lower().endswith((*PAGE_SUFFIXES, ".css"))]
            reached += [document for document in documents if document not in reached and document not in known]
        return reached

    def _follow_links(self, name):
        """The files of the site that a page leads to. A host minds letter case."""
        targets = {}
        for link, holder in dict.fromkeys(self._links_of(name)):
            if link.is_loaded and urlsplit(link.url).netloc:
                self._findings.faults.append(f"{name} loads {link.url} from another host")
            if (target := path_of(link.url, holder)) is None:
                continue
            self._findings.links_followed += 1
            if target in self._names:
                targets[target] = None
            else:
                self._findings.faults.append(f"{name} names {link.url}, which the site lacks")
        return list(targets)

    def _links_of(self, name):
        """Each link, with the file from which its URL starts."""
        path = self._site / name
        links = links_in_css(path.read_text("latin-1")) if name.lower().endswith(".css") else links_in_html(path)
        yield from ((link, name) for link in links)
        if self._rows.get(name, {}).get("kind") == "world" and (setup := setup_in(path.read_text())):
            yield from ((Link(url, False), "") for url in setup["links"].values())
            yield from ((Link(url, True), "") for url in setup["files"].values())

    def _compare(self, name, targets):
        row = self._rows.get(name)
        if row is None:
            alive = self._original.alive_in_page(name) if self._original.find(name, "") and name not in STARTS else []
        elif row["kind"] == "world":
            self._findings.world_pages += 1
            alive = self._original.alive_in_world(_source_of(row))
        else:
            alive = self._original.alive_in_page(_source_of(row))
            self._findings.own_pages[name] = len(self._original.worlds_shown_by(_source_of(row)))
            is_listed = any(dead["cause"] == "needs-script" for dead in row["dead_links"])
            if NEEDED_A_SCRIPT in (self._site / name).read_bytes() and not is_listed:
                self._findings.faults.append(f"{name} has a link that needed a script, which the report lacks")
        for link, file in alive:
            self._findings.alive_in_original += 1
            if any(self._stands_for(target, file) for target in [name, *targets]):
                continue
            if self._needs_include(link, file, row):
                self._findings.needing_include += 1
            else:
                self._findings.faults.append(f"{name} no longer leads to {file}")

    def _stands_for(self, target, file):
        """Whether a file of the site is the page, the copy or the conversion of an original one."""
        if target in self._rows:
            return _source_of(self._rows[target]) == file
        if target == file or (target == STARTS[0] and file == self._original.find(".", "")):
            return True
        if _stem(target) != _stem(file) or self._original.is_world(file):
            return False
        is_converted = target.startswith("vrmltool/converted/")
        return is_converted or unpacked(self._site / target) == unpacked(self._original.folder / file)

    def _needs_include(self, link, file, row):
        """Whether the file is of a kind that stays behind, and the page's row in the report says so."""
        if self._original.is_world(file) or mimetypes.guess_type(file)[0] in ALWAYS_PUBLISHED:
            return False
        rows = [row] if row else self._rows.values()  # A style sheet has no row of its own.
        dead_links = [dead for row in rows for dead in row["dead_links"]]
        return any(dead["url"] == link.url and dead["cause"] == "needs-include" for dead in dead_links)


def _source_of(row):
    return row["sources"][0]["file"]


def _stem(name):
    """The letters and digits before the first dot, which a published file's name keeps."""
    return "".join(filter(str.isalnum, posixpath.basename(name).partition(".")[0].lower()))
