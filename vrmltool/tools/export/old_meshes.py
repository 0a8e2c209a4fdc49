"""The meshes of an earlier URDF export that the new one does not name. They may show a part that is now hidden."""

from collections.abc import Callable, Iterable
from pathlib import Path

from vrmltool.files.outputs import identity
from vrmltool.files.writing import reporting_write_errors
from vrmltool.formats.urdf.mesh_folder import folder_name, is_our_mesh


def remove_old_meshes(urdf: Path, written: Iterable[Path], inputs: Callable[[], Iterable[Path]]) -> list[Path]:
    """Remove our own unedited meshes, other than those just written, and return their paths. Raises CallError."""
    folder = urdf.with_name(folder_name(urdf.name))
    if folder.is_symlink():
        return []
    current = set(map(identity, written))
    others = [path for path in folder.glob("*.stl") if identity(path) not in current]
    if not others:
        return []
    read = set(map(identity, inputs()))
    removed = []
    for path in others:
        with reporting_write_errors(path):
            if path.is_file() and not path.is_symlink() and identity(path) not in read and is_our_mesh(path):
                path.unlink()
                removed.append(path)
    return removed
