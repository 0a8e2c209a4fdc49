"""The folder of meshes beside a URDF file, and the names by which readers find them."""

import os
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from vrmltool.common.diagnostics import CallError
from vrmltool.common.maths import Floats
from vrmltool.formats.writing.facets import TITLE_SIZE, facet_table
from vrmltool.formats.writing.job import ExportJob
from vrmltool.formats.writing.spelling import UniqueNames, short_checksum

NOT_IN_A_URL = re.compile(r"[^A-Za-z0-9_-]")  # Readers differ in whether they undo escapes, so no name needs any.
LONGEST_NAME = 80


class MeshFolder:
    """Adds STL files to the job's side files."""

    def __init__(self, job: ExportJob, urdf_name: str) -> None:
        self._job = job
        self._names = UniqueNames()
        self.name = folder_name(urdf_name)
        self._base = _package_url(job.folder) if job.folder else ""

    def add(self, link_name: str, purpose: str, corners: Floats) -> str:
        """Write a mesh, and return its URL."""
        stem = self._names.of(f"{_url_name(link_name)}_{purpose}")
        path = f"{self.name}/{stem}.stl"
        table = facet_table(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))
        self._job.side_files[path] = _title(stem, table) + table
        return self._base + path


def folder_name(urdf_name: str) -> str:
    stem = _url_name(Path(urdf_name).stem)
    if urdf_name != f"{stem}.urdf":  # Two URDF files must never share a folder.
        stem += f"-{short_checksum(os.fsencode(urdf_name))}"
    return f"{stem}_meshes"


def is_our_mesh(path: Path) -> bool:
    """Whether the file has our mark, and has been neither edited nor renamed since."""
    data = path.read_bytes()
    return data[:TITLE_SIZE] == _title(path.stem, data[TITLE_SIZE:])


def _title(stem: str, table: bytes) -> bytes:
    checksum = short_checksum(os.fsencode(stem.lower()) + table)
    return f"Made by vrmltool, checksum {checksum}".encode().ljust(TITLE_SIZE, b"\0")


def _url_name(name: str) -> str:
    return NOT_IN_A_URL.sub("_", name)[:LONGEST_NAME]


def _package_url(folder: Path) -> str:
    """Return the folder's URL if it is in a ROS package, or else nothing. ROS does not follow relative names."""
    folder = folder.resolve()
    for package in (folder, *folder.parents):
        manifest = package / "package.xml"
        if not manifest.is_file():
            continue
        try:
            name = ElementTree.parse(manifest).findtext("name", "").strip()
        except (ElementTree.ParseError, OSError, LookupError, ValueError) as error:
            raise CallError(f"cannot read the name of the ROS package from {manifest}: {error}") from None
        if name:
            return "/".join(["package:/", name, *folder.relative_to(package).parts, ""])
    return ""
