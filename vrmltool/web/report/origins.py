"""The source files of a site, as a report names them."""

import os
import re
from functools import cache
from pathlib import Path

from vrmltool.common.diagnostics import Diagnostic
from vrmltool.common.unpacked import capture_of
from vrmltool.files.record import checksum
from vrmltool.web.report.rows import Remark, SourceFile
from vrmltool.web.site import Site


class Origins:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._checksum = cache(checksum)
        inventory = site.inventory
        options = inventory.options
        typed = inventory.shown(inventory.folder)
        spellings: set[str] = set()
        for folder in filter(None, (typed, options.root, options.folder, *options.url_map.values())):
            spellings.update(map(str, (folder, folder.absolute(), folder.resolve())))
        # A quoted name is a world's own text, and stays as it is unless it is a whole path.
        patterns = []
        for spelling in sorted(spellings - {os.curdir, os.sep}, key=len, reverse=True):
            guard = "" if Path(spelling).is_absolute() else r"(?<!\S)"
            patterns.append(guard + re.escape(spelling + os.sep))
        self._folders = re.compile("|".join(patterns))

    def name(self, path: Path) -> str:
        """The way to the file from the published folder. One from `--url-map` is named after its URL."""
        if path.is_relative_to(self._site.inventory.folder):
            return self._site.inventory.relative(path)
        try:
            return self._site.addresses.route(path)
        except KeyError:
            return path.name

    def source(self, path: Path) -> SourceFile:
        url, date = capture_of(path) or (None, None)
        return SourceFile(self.name(path), self._checksum(path), url, date or None)

    def remark(self, diagnostic: Diagnostic, *, has_lines: bool = True) -> Remark:
        file = Path(diagnostic.location.file)
        name = self.name(file.parent.resolve() / file.name)
        return Remark(self.without_folders(diagnostic.message), name, diagnostic.location.line if has_lines else None)

    def without_folders(self, message: str) -> str:
        return self._folders.sub("", message)
