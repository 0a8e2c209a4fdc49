"""What a report says of one page. The fields' names are the keys of the JSON, which docs/sites.md lists."""

from dataclasses import dataclass, field
from enum import StrEnum


class Cause(StrEnum):
    """Why a link does not work in the site."""

    MISSING = "missing"
    OUTSIDE = "outside"
    NEEDS_INCLUDE = "needs-include"
    NEEDS_SCRIPT = "needs-script"
    LEFT_OUT = "left-out"

    @property
    def explanation(self) -> str:
        """The words that follow the link's URL."""
        return {
            Cause.MISSING: "leads to no file",
            Cause.OUTSIDE: "leads out of the archive",
            Cause.NEEDS_INCLUDE: "leads to a file that is published only with --include",
            Cause.NEEDS_SCRIPT: "needed the old page's script",
            Cause.LEFT_OUT: "leads to a file that was left out on purpose",
        }[self]


@dataclass(frozen=True)
class Remark:
    message: str
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class DeadLink:
    url: str
    cause: Cause
    file: str  # The file in which the link is written.
    line: int | None = None


@dataclass(frozen=True)
class SourceFile:
    file: str
    sha256: str
    url: str | None = None  # Only a WARC gives the URL and the date.
    captured: str | None = None


@dataclass
class Row:
    page: str  # Its name in the site.
    kind: str  # "world", "html" for one of the site's own pages, or "included" for one that `--include` adds.
    title: str
    missing: list[Remark] = field(default_factory=list)
    approximated: list[Remark] = field(default_factory=list)
    dead_links: list[DeadLink] = field(default_factory=list)
    outside_links: list[str] = field(default_factory=list)  # These lead to other hosts, which are never asked.
    sources: list[SourceFile] = field(default_factory=list)  # The page's own file is first.

    def drop_repeats(self) -> None:
        """A link that is written many times in a file is listed at its first line."""
        self.missing = list(dict.fromkeys(self.missing))
        self.approximated = list(dict.fromkeys(self.approximated))
        self.outside_links = list(dict.fromkeys(self.outside_links))
        self.sources = list(dict.fromkeys(self.sources))
        first: dict[tuple[str, str], DeadLink] = {}
        for link in self.dead_links:
            first.setdefault((link.file, link.url), link)
        self.dead_links = list(first.values())
