"""Which illegal names `--fix` may change, and the scripts and pages that then have to follow.

A name is changed only if every known use of it can be changed too. Uses are sought under the roots of the worlds.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pathlib import Path

from vrmltool.common.diagnostics import CallError, Change, Edit, quoted
from vrmltool.common.diagnostics.catalogue.scene import ILLEGAL_NAME
from vrmltool.common.source import edited
from vrmltool.files.folders import files_under, relative_path
from vrmltool.files.outputs import is_writable
from vrmltool.files.roots import default_root, holds_home
from vrmltool.files.settings import Settings
from vrmltool.files.urls import Resolver
from vrmltool.language.links.following import LinkGraph, NewName, fragment_edit, new_name_for
from vrmltool.language.links.linkers import Kind, Linker, kind_of, read_linkers
from vrmltool.language.links.name_uses import Named
from vrmltool.language.syntax.header import is_x3d_in_xml
from vrmltool.tools.lint.one_file import CheckRequest, CheckResult, Fixing, deliver
from vrmltool.tools.lint.renaming import Renamed


class LinkedNames:
    """`wanted` has the names that each world's fixes would change, by its real path. `requests` are the whole run's."""

    def __init__(
        self,
        wanted: Mapping[Path, Sequence[NewName]],
        requests: Mapping[Path, CheckRequest],
        settings_of: Callable[[Path], Settings],
    ) -> None:
        self._wanted = wanted
        self._requests = requests
        self._settings_of = settings_of
        self._named_folders = {
            request.reading.folder.resolve() for request in requests.values() if request.reading.folder
        }
        first = requests[next(iter(wanted))]
        self._fixing = first.fixing
        reading = first.reading
        roots = {*self._named_folders, *map(default_root, wanted)}
        if reading.root:
            roots.add(reading.root.resolve())
        resolver = Resolver(
            [*roots, *(real.parent for real in requests)], reading.url_map, reading.root or reading.folder
        )
        self._graph = LinkGraph(read_linkers(self._files_to_search(roots), reading), resolver)

    def _files_to_search(self, roots: set[Path]) -> list[Path]:
        files = list(self._requests)
        for root in sorted(roots):
            if holds_home(root) and root not in self._named_folders:  # That would be too much to search.
                files += sorted(filter(Path.is_file, root.iterdir()))
            elif not any(parent in roots and not holds_home(parent) for parent in root.parents):
                files += files_under(root)
        new_names = chain.from_iterable(self._wanted.values())
        if not any(name.named & Named.IN_URL for name in new_names):
            # No other world can name these nodes, so only scripts and pages matter.
            files = [path for path in files if path in self._wanted or kind_of(path) is not Kind.WORLD]
        return [relative_path(path) if path.is_relative_to(Path.cwd()) else path for path in files]

    def kept(self) -> dict[Path, dict[str, str]]:
        """For each world, the names that have to stay, each with the reason."""
        kept: dict[Path, dict[str, str]] = {world: {} for world in self._wanted}
        for world, name, place, why in self._graph.obstacles(
            self._wanted, self._wanted.__getitem__, self._why_unchanged
        ):
            location = place.locate()
            kept[world].setdefault(name.old, f"{why} ({location.file}:{location.line})")
        return kept

    def _why_unchanged(self, linker: Linker, targets: list[Path]) -> str | None:
        if len(targets) > 1:
            return "a link to it also leads into another world"
        if is_x3d_in_xml(linker.source):
            return "an X3D file in XML, which is not rewritten, links to it"
        if not self._is_named(linker):
            return "a file that is not being fixed links to it"
        if not linker.source.lossless:
            return "a file that cannot be rewritten links to it"
        if self._fixing is not Fixing.FORCE and not is_writable(linker.path):
            return "a read-only file links to it"
        return None

    def _is_named(self, linker: Linker) -> bool:
        """Whether the user has asked for the file to be fixed, by its own name or by that of a folder."""
        if linker.kind is Kind.WORLD:
            return linker.path in self._requests
        is_excluded = self._settings_of(linker.path).excludes(linker.path)
        return not (is_excluded or self._named_folders.isdisjoint(linker.path.parents))

    def follow(self, renamed: Renamed) -> list[CheckResult]:
        """Change the links in scripts and pages to the names that have been changed. Each file gets a result."""
        names: dict[Path | None, list[NewName]] = {}
        for export, new in renamed.items():
            names.setdefault(export.file, []).append(NewName(export.name, new, Named.IN_URL))
        results = []
        for linker in self._graph.linkers.values():
            if linker.kind is Kind.WORLD:
                continue
            if edits := self._edits(linker, names):
                results.append(self._rewrite(linker, edits))
        return results

    def _edits(self, linker: Linker, names: Mapping[Path | None, list[NewName]]) -> list[Edit]:
        edits = set()
        for url in linker.urls:
            if "#" not in url.text:
                continue
            for world in self._graph.targets(linker, url.text):
                if name := new_name_for(url.text, names.get(world, ())):
                    edits.add(fragment_edit(url, linker.source.text, name))
        return sorted(edits)

    def _rewrite(self, linker: Linker, edits: list[Edit]) -> CheckResult:
        source = linker.source
        changes = []
        for start, end, new in edits:
            description = f"the link to {quoted(source.text[start:end])} follows it to {quoted(new)}"
            changes.append(Change(ILLEGAL_NAME.name, source.locate(start, end), description))
        try:
            return CheckResult(fixed=changes, output=deliver(self._fixing, source, edited(source.text, edits)))
        except CallError as error:
            return CheckResult(problem=f"{error}\nits links to renamed nodes are now broken")
