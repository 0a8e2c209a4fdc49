"""Keeping VRML97 out of files whose names promise another format."""

from pathlib import Path

from vrmltool.common.diagnostics import CallError, quoted
from vrmltool.files.folders import is_x3d_or_inventor_name


def check_name_for_vrml(output: Path) -> None:
    """Raises CallError if other programs would take a file of this name for X3D or Inventor."""
    if is_x3d_or_inventor_name(output.name):
        raise CallError(
            f"VRML97 is not written to {quoted(output.name)}; give it a suffix such as .wrl, or use `export` for X3D"
        )
