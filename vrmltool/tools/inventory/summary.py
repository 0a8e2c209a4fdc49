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
MOST_NAMERS = 3


def summarise_site(inventory: Inventory) -> dict[str, Any]:
    """The inventory in JSON's types, with paths relative to the folder. Counts are of worlds, but of URLs for hosts."""
    worlds = inventory.worlds.values()
    urls = (link.target for path in inventory.worlds for link in inventory.links[path])
    unread = passed_over([inventory.folder], inventory.roles)
    return {
        "worlds": [_world(inventory, path, role) for path, role in inventory.roles.items()],
        "dialects": _counted(str(each.dialect) for each in worlds),
        "extensions": _counted(name for each in worlds for name in each.extensions),
        "languages": _counted(name for each in worlds for name in each.languages),
        "missing": _missing(inventory),
        "unused": [
            inventory.relative(path)
            for path in inventory.files
            if path not in inventory.uses and path not in inventory.roles and path.suffix.lower() not in PAGE_SUFFIXES
        ],
        "passed_over": [inventory.relative(path) for path in unread],
        "hosts": _counted(host[1].lower() for each in urls if not each.path and (host := HOST.match(each.url))),
    }


def _world(inventory: Inventory, path: Path, role: Role) -> dict[str, Any]:
    entry: dict[str, Any] = {"file": inventory.relative(path), "role": role.value}
    if contents := inventory.worlds.get(path):
        entry |= {"version": contents.dialect, "title": contents.title or None, "error": None}
        return entry | {"extensions": sorted(contents.extensions), "languages": sorted(contents.languages)}
    return entry | {"version": None, "title": None, "error": inventory.refused[path].message}


def _counted(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(sorted(names)).most_common())


def _missing(inventory: Inventory) -> list[dict[str, Any]]:
    """One entry for each file, however its URLs are spelt. A URL of another host counts under `hosts` instead."""
    by_file: dict[str, list[Missing]] = defaultdict(list)
    for each in (each for path in inventory.worlds for each in inventory.missing_in(path)):
        if each.status is not UrlStatus.REMOTE:
            address = re.split(r"[#?]", each.url.strip().replace("\\", "/"))[0]
            folder = posixpath.dirname(inventory.relative(each.named_in))
            by_file[posixpath.normpath(posixpath.join(folder, address)).lstrip("/")].append(each)
    return [
        {
            "file": file,
            "kind": found[0].resource.value,
            "named_by": [
                {"file": inventory.relative(each.named_in), "line": each.line, "url": each.url} for each in found
            ],
        }
        for file, found in sorted(by_file.items())
    ]


def site_lines(summary: dict[str, Any]) -> Iterator[str]:
    sections = {
        heading: [_world_line(each) for each in summary["worlds"] if each["role"] == role]
        for role, heading in HEADINGS.items()
    }
    sections["missing files"] = [f"{each['file']}  named by {_namers(each['named_by'])}" for each in summary["missing"]]
    sections["files that nothing names"] = summary["unused"]
    sections["files that may hold worlds, and were passed over"] = summary["passed_over"]
    sections["outside hosts"] = [f"{host}  {plural(count, 'URL')}" for host, count in summary["hosts"].items()]
    for heading, lines in sections.items():
        if lines:
            yield from (heading, *(f"  {printable(line)}" for line in lines), "")
    totals = {
        "worlds": {HEADINGS[role]: len(sections[HEADINGS[role]]) for role in Role},
        "dialects": {Dialect(version).label: count for version, count in summary["dialects"].items()},
        "extensions": summary["extensions"],
        "scripts": summary["languages"],
        "files": {"missing": len(summary["missing"]), "named by nothing": len(summary["unused"])},
    }
    for name, counts in totals.items():
        yield printable(f"{name:<12}{', '.join(f'{key}: {count:,}' for key, count in counts.items()) or 'none'}")


def _world_line(world: dict[str, Any]) -> str:
    remark = f"cannot be read: {world['error']}" if world["error"] else world["title"] and f'"{world["title"]}"'
    return f"{world['file']}  {remark}" if remark else str(world["file"])


def _namers(namers: list[dict[str, Any]]) -> str:
    places = list({each["file"]: f"{each['file']}:{each['line']}" for each in reversed(namers)}.values())[::-1]
    rest = len(places) - MOST_NAMERS
    return ", ".join(places[:MOST_NAMERS]) + f" and {rest:,} more" * (rest > 0)
