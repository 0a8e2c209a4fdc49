"""The formats, by the suffix of a file. Light enough for `vrml --help`."""

from pathlib import Path

from vrmltool.diagnostics import CallError, quoted

FORMATS = ("glb", "obj", "ply", "stl")


def format_for(output: Path | None, asked: str | None = None) -> str:
    """The one asked for, or else the output's suffix; glb where there is no file."""
    kind = (asked or (output.suffix.removeprefix(".") if output else "glb")).lower()
    if kind not in FORMATS:
        what = f"there is no format {quoted(asked)}" if asked else f"cannot tell a format from {quoted(str(output))}"
        raise CallError(f"{what}; the formats are {', '.join(f'.{each}' for each in FORMATS)}")
    return kind
