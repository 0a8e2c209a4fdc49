"""Diagnostics that name the files of an archive as the user knows them, for reports that do not go to a terminal."""

from dataclasses import replace

from vrmltool.common.diagnostics import Diagnostic, Location
from vrmltool.common.unpacked import open_archives, with_known_paths


def with_known_files(diagnostic: Diagnostic) -> Diagnostic:
    if not open_archives():
        return diagnostic
    related = diagnostic.related
    return replace(
        diagnostic,
        message=with_known_paths(diagnostic.message),
        location=_known_location(diagnostic.location),
        hint=diagnostic.hint and with_known_paths(diagnostic.hint),
        related=related and (_known_location(related[0]), with_known_paths(related[1])),
        repeats=tuple(map(_known_location, diagnostic.repeats)),
    )


def _known_location(location: Location) -> Location:
    return replace(location, file=with_known_paths(location.file))
