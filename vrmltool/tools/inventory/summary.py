"""What `vrml info` says of a folder."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from vrmltool.common.diagnostics import plural, printable
from vrmltool.files.passed_over import passed_over
from vrmltool.files.urls import UrlStatus
from vrmltool.language.links.pages import PAGE_SUFFIXES
from vrmltool.language.schema import Dialect
from vrmltool.tools.inventory.inventory import Inventory, Missing, Role

HOST = re.compile(r"\s*(?:[a-z]+:)?//(?:[^/@]*@)?([^/:?#]+)", re.IGNORECASE)
HEADINGS = {Role.ENTRY: "entry worlds", Role.INLINED: "inlined parts", Role.LIBRARY: "PROTO libraries"}
MOST_PLACES = 3


def summarise_site(inventory: Inventory) -> dict[str, Any]:
    """The inventory in JSON's types, with paths relative to the folder. Counts are of worlds, but of URLs for hosts."""
    dialects = []
    extensions: list[str] = []
    languages: list[str] = []
    for contents in inventory.worlds.values():
        dialects.append(str(contents.dialect))
        extensions += contents.extensions
        languages += contents.languages
    unread = passed_over([inventory.folder], inventory.roles)
    return {
        "worlds": [_world(inventory, path, role) for path, role in inventory.roles.items()],
        "dialects": _counted(dialects),
        "extensions": _counted(extensions),
        "languages": _counted(languages),
        "missing": _missing(inventory),
        "unused": [inventory.relative(path) for path in inventory.files if _is_unused(inventory, path)],
        "passed_over": [inventory.relative(path) for path in unread],
        "hosts": _counted(_hosts(inventory)),
    }


def _is_unused(inventory: Inventory, path: Path) -> bool:
    """Whether no file names this one. Worlds and web pages need no link, as a visitor may open them."""
    return path not in inventory.uses and path not in inventory.roles and path.suffix.lower() not in PAGE_SUFFIXES


def _hosts(inventory: Inventory) -> Iterator[str]:
    """The host of each URL in a world that leads to no local file."""
    for path in inventory.worlds:
        for link in inventory.links[path]:
            if link.target.path:
                continue
            if host := HOST.match(link.target.url):
                yield host[1].lower()


def _world(inventory: Inventory, path: Path, role: Role) -> dict[str, Any]:
    entry: dict[str, Any] = {"file": inventory.relative(path), "role": role.value}
    if contents := inventory.worlds.get(path):
        entry |= {"version": contents.dialect, "dialect_version": contents.dialect_version}
        entry |= {"title": contents.title or None, "error": None}
        return entry | {"extensions": sorted(contents.extensions), "languages": sorted(contents.languages)}
    return entry | {"version": None, "dialect_version": None, "title": None, "error": inventory.refused[path].message}


def _counted(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(sorted(names)).most_common())


def _missing(inventory: Inventory) -> list[dict[str, Any]]:
    """One entry for each file, however its URLs are spelt. A URL of another host counts under `hosts` instead."""
    by_file: dict[str, list[Missing]] = defaultdict(list)
    for path in inventory.worlds:
        folder = posixpath.dirname(inventory.relative(path))
        for link in inventory.missing_in(path):
            if link.status is not UrlStatus.REMOTE:
                address = re.split(r"[#?]", link.url.strip().replace("\\", "/"))[0]
                file = posixpath.normpath(posixpath.join(folder, address)).lstrip("/")
                by_file[file].append(link)
    entries = []
    for file, links in sorted(by_file.items()):
        named_by = [{"file": inventory.relative(link.named_in), "line": link.line, "url": link.url} for link in links]
        entries.append({"file": file, "kind": links[0].resource.value, "named_by": named_by})
    return entries


def site_lines(summary: dict[str, Any]) -> Iterator[str]:
    """The summary as text: a section for each list that is not empty, and then the totals."""
    sections: dict[str, list[str]] = {}
    for role, heading in HEADINGS.items():
        sections[heading] = [_world_line(world) for world in summary["worlds"] if world["role"] == role]
    sections["missing files"] = [
        f"{missing['file']}  named by {_places(missing['named_by'])}" for missing in summary["missing"]
    ]
    sections["files that nothing names"] = summary["unused"]
    sections["files that may hold worlds, and were passed over"] = summary["passed_over"]
    sections["outside hosts"] = [f"{host}  {plural(count, 'URL')}" for host, count in summary["hosts"].items()]
    for heading, lines in sections.items():
        if lines:
            yield heading
            for line in lines:
                yield f"  {printable(line)}"
            yield ""
    totals = {
        "worlds": {HEADINGS[role]: len(sections[HEADINGS[role]]) for role in Role},
        "dialects": {Dialect(version).label: count for version, count in summary["dialects"].items()},
        "extensions": summary["extensions"],
        "scripts": summary["languages"],
        "files": {"missing": len(summary["missing"]), "named by nothing": len(summary["unused"])},
    }
    for name, counts in totals.items():
        listed = ", ".join(f"{key}: {count:,}" for key, count in counts.items())
        yield printable(f"{name:<12}{listed or 'none'}")


def _world_line(world: dict[str, Any]) -> str:
    if world["error"]:
        return f"{world['file']}  cannot be read: {world['error']}"
    if world["title"]:
        return f'{world["file"]}  "{world["title"]}"'
    return str(world["file"])


def _places(links: list[dict[str, Any]]) -> str:
    """The first line in each file that names a missing file."""
    first_lines: dict[str, int] = {}
    for link in links:
        first_lines.setdefault(link["file"], link["line"])
    places = [f"{file}:{line}" for file, line in first_lines.items()]
    text = ", ".join(places[:MOST_PLACES])
    if len(places) > MOST_PLACES:
        text += f" and {len(places) - MOST_PLACES:,} more"
    return text
