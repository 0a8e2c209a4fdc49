"""What the server tells an open page. page/live.js and page/live_index.js read these messages."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from vrmltool.common.diagnostics import CallError, Diagnostic
from vrmltool.files.settings import SettingsFinder
from vrmltool.tools.lint.run import ValidateOptions, validate_paths
from vrmltool.web.live.watching import state_of
from vrmltool.web.pages import url_of, way_to_top
from vrmltool.web.site import Site

MOST_DIAGNOSTICS = 500
CONTEXT = 40  # A diagnostic shows this many characters on each side of what it marks.
LONGEST_MARK = 120


def gallery_status(site: Site, name: str) -> dict[str, Any]:
    """The version of the gallery, and that of each still picture, whose name stays when its world is saved."""
    stills = {}
    for page in site.pages.values():
        if page.still:
            job = site.jobs[page.still]
            stills[way_to_top(name) + url_of(page.still)] = _version([job.parameters], job.sources)
    return {"version": _version([site.jobs[name].parameters], []), "stills": stills}


def world_status(site: Site, world: Path) -> dict[str, Any]:
    """The version of a world, and the numbers by which its page tells whether a save is broken."""
    files = site.files_of(world)
    inventory = site.inventory
    page = site.pages[world]
    parameters = [site.jobs[name].parameters for name in (page.name, page.start) if name]
    return {
        "version": _version(parameters, files),
        "syntaxErrors": sum(inventory.worlds[file].syntax_errors for file in files if file in inventory.worlds),
        "unreadable": sum(file in inventory.refused for file in files),
    }


def _version(parameters: list[str], files: Iterable[Path]) -> str:
    states = [state_of(file) for file in files]
    return hashlib.sha256(repr((parameters, states)).encode()).hexdigest()


def diagnostics_of(site: Site, world: Path) -> list[dict[str, Any]]:
    """What `validate` finds, with the errors first."""
    inventory = site.inventory
    root = inventory.options.root or inventory.options.folder
    reading = replace(inventory.options, root=root, self_contained=False, only_files=None, texts={})
    try:
        found = validate_paths([inventory.shown(world)], SettingsFinder(), reading, ValidateOptions(processes=1))
    except (CallError, OSError) as error:
        return [{"severity": "error", "message": str(error)}]
    ordered = sorted(found.diagnostics, key=lambda diagnostic: diagnostic.severity != "error")
    return list(map(_entry, ordered[:MOST_DIAGNOSTICS]))


def _entry(diagnostic: Diagnostic) -> dict[str, Any]:
    where = diagnostic.location
    start = where.column - where.excerpt_column
    return {
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
        "hint": diagnostic.hint,
        "place": where.position,
        "source": _around(where.excerpt, start, start + where.width) if where.excerpt.strip() else None,
    }


def _around(line: str, start: int, end: int) -> list[str]:
    """The text before the marked part of a line, that part, and the text after it, each cut to fit the panel."""
    end = min(end, start + LONGEST_MARK)
    before = line[:start].lstrip()
    after = line[end:].rstrip()
    if len(before) > CONTEXT:
        before = "…" + before[-CONTEXT:]
    if len(after) > CONTEXT:
        after = after[:CONTEXT] + "…"
    return [before, line[start:end], after]
