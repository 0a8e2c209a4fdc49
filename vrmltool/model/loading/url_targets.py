"""The files that a node's URLs lead to."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from vrmltool.common.diagnostics import Place, Sink
from vrmltool.common.diagnostics.catalogue.reading import MISSING_FILE
from vrmltool.common.source import Source
from vrmltool.files.urls import Resolver, Target, UrlStatus
from vrmltool.language.scene import Node
from vrmltool.model.loading.data_urls import DataUrl

File: TypeAlias = Path | DataUrl


@dataclass(frozen=True, kw_only=True)
class DataTarget(Target):
    """Where a data: URL leads. Its status is FOUND, and it has no path."""

    data: DataUrl


def file_of(found: Target) -> File | None:
    """What to read for a URL; None if it leads nowhere."""
    return found.data if isinstance(found, DataTarget) else found.path


def follow(resolver: Resolver, url: str, base: Source) -> Target:
    """Where a URL leads from the file `base`."""
    if parts := DataUrl.split(url, base):
        return DataTarget(url, UrlStatus.FOUND, fragment=parts[1], data=parts[0])
    if base.bases:
        return follow_from_any(resolver, url, base.bases)
    return resolver.resolve(url, base.path)


def follow_from_any(resolver: Resolver, url: str, bases: Sequence[Source]) -> Target:
    """Where a URL leads from the first of the `bases` from which it finds a file, or else from the very first."""
    tried = [follow(resolver, url, base) for base in bases]
    found = [candidate for candidate in tried if candidate.status is UrlStatus.FOUND]
    return found[0] if found else tried[0]


def targets(resolver: Resolver, node: Node, field: str = "url") -> list[Target]:
    """Where each URL of the field leads, in order. Empty strings are left out."""
    value = node[field]
    urls = [value] if isinstance(value, str) else value
    return [target(resolver, node, field, url) for url in urls if url.strip()]


def target(resolver: Resolver, node: Node, field: str, url: str) -> Target:
    """Where one URL of the field leads.

    Inside a PROTO, 4.5.3 takes a URL as relative to the file of the instance, while most
    browsers took the file where it is written. Worlds rely on both, so both are tried.
    """
    bases = [node.place(field).file, node.file]
    if node.notes and node.notes.host:
        bases.insert(0, node.notes.host)
    return follow_from_any(resolver, url, bases)


def bases_of_script(script: Node, code_file: Source | None) -> tuple[Source, ...]:
    """The files from which the URLs that a Script gives to the Browser are tried, in order.

    4.5.3 names the file that has the code. Browsers also took that of the Script node, or of its PROTO's instance.
    """
    written_in = script.place("url").file
    bases = [code_file] if code_file else []
    bases += written_in.bases or [written_in]
    if script.notes and script.notes.host:
        bases += script.notes.host.bases or [script.notes.host]
    # Scripts can make Scripts without end, and the list must not grow with them.
    by_path: dict[Path | None, Source] = {}
    for base in bases:
        by_path.setdefault(base.path, base)
    return tuple(by_path.values())


def failure(tried: Sequence[Target]) -> tuple[Target, str]:
    """For URLs that all failed, the target to report and the message. A local URL is preferred to a remote one."""
    local = [candidate for candidate in tried if candidate.status is not UrlStatus.REMOTE]
    failed = local[0] if local else tried[0]
    others = ", and no other URL in the list leads to a file" if len(tried) > 1 else ""
    return failed, failed.problem + others


def report_missing(sink: Sink, place: Place[Source], tried: Sequence[Target], *, lost: bool = False) -> None:
    """Say that none of the URLs `tried` was found."""
    failed, message = failure(tried)
    sink.report(MISSING_FILE, place, message, hint=failed.hint, lost=lost)
