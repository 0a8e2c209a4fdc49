"""Where a link to a folder leads."""

import re
from dataclasses import replace
from pathlib import Path

from vrmltool.files.urls import Resolver, Target, UrlStatus

# The files with which the web servers of the time answered for a folder, in the order in which they are tried.
FOLDER_PAGES = (
    *("index.html", "index.htm", "index.shtml", "index.xhtml", "default.htm", "default.html"),
    *("index.php", "default.asp", "index.cgi", "home.html", "home.htm", "welcome.html", "welcome.htm"),
    *("index.wrl", "index.wrz", "index.wrl.gz", "index.x3d", "index.x3dv"),
)


def resolve_link(resolver: Resolver, url: str, base: Path) -> Target:
    """Follow a URL that a visitor opens. Unlike one that a world loads, it may name a folder."""
    target = resolver.resolve(url, base)
    folder = re.split("[?#]", url.strip())[0]
    if target.path or not folder:
        return target
    if target.status is UrlStatus.MISSING and "." in folder.rpartition("/")[2]:
        return target  # The URL names a file, and old sites have many such that are missing.
    for name in FOLDER_PAGES:
        page = resolver.resolve(f"{folder.removesuffix('/')}/{name}", base)
        if page.path and not page.by_ending:
            return replace(page, url=url, fragment=url.strip().partition("#")[2], saved_name=True)
    return target
