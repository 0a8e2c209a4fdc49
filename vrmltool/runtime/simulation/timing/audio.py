"""Reads how long an AudioClip's file plays."""

from pathlib import Path

from vrmltool.common.diagnostics import quoted
from vrmltool.common.diagnostics.catalogue.reading import UNUSABLE_FILE
from vrmltool.language.scene import Node
from vrmltool.model.loading import World
from vrmltool.model.loading.url_targets import File, file_of, report_missing, targets

UNKNOWN = -1.0


class AudioDurations:
    def __init__(self, world: World) -> None:
        self._world = world
        self._durations: dict[File, float] = {}

    def duration(self, clip: Node) -> float:
        """Return the length in seconds of the first URL that leads to a sound, or report why not and return -1."""
        tried = targets(self._world.files.resolver, clip)
        found: list[tuple[str, File]] = []
        for target in tried:
            if candidate := file_of(target):
                found.append((target.url, candidate))
        for _, file in found:
            if file not in self._durations:
                self._durations[file] = _measure(file)
            if self._durations[file] > 0:
                return self._durations[file]
        if found:
            message = f"{quoted(found[0][0])} is not a sound whose length can be read"
            self._world.sink.report(UNUSABLE_FILE, clip.place("url"), message)
        elif tried:
            report_missing(self._world.sink, clip.place("url"), tried)
        return UNKNOWN


def _measure(sound: File) -> float:
    from vrmltool.model.sounds.formats import sound_format_of
    from vrmltool.model.sounds.lengths import length_of

    try:
        with sound.open("rb") as file:
            sound_format = sound_format_of(file)
            if not sound_format:
                return UNKNOWN
            file.seek(0)
            # A Script can make data: URLs without end, and each start of ffmpeg takes a tenth of a second.
            return length_of(file.read(), sound_format, may_decode=isinstance(sound, Path)) or UNKNOWN
    except OSError:
        return UNKNOWN
