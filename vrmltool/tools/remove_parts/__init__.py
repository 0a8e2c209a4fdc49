"""Takes the parts that --only and --hide leave out from the text of worlds, so that the worlds can be handed on.

`without_parts` takes some worlds, and gives a new text for each file that has to change. With those as the `texts` of
ReadOptions, every reader sees worlds that draw what `render` draws with the same options, and that name no file which
only a hidden part needs. Where that cannot be done exactly, it raises CallError. Nothing is written to disk.
"""

from vrmltool.tools.remove_parts.removal import without_parts

__all__ = ["without_parts"]
