"""What the checks of `vrml upgrade` share."""

import shutil

from tests.support import vrml
from vrmltool.common.diagnostics import Sink, WorldError
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.language.schema import Dialect
from vrmltool.language.syntax.header import read_header


def dialect_of(world):
    """None if it is not VRML."""
    try:
        return read_header(read_input(world, ReadOptions()), Sink())[0]
    except WorldError:
        return None


def is_vrml1(world):
    return dialect_of(world) is Dialect.VRML1


def upgrade_in_place_of(world, folder, scratch):
    """The upgrade, in a mirror of the corpus made of links, so that its URLs lead where the world's do."""
    parts = world.relative_to(folder).parts
    for depth, own in enumerate(parts):
        mirror = scratch.joinpath("mirror", *parts[:depth])
        mirror.mkdir()
        for entry in folder.joinpath(*parts[:depth]).iterdir():
            if entry.name != own:
                (mirror / entry.name).symlink_to(entry)
    upgraded = scratch.joinpath("mirror", *parts)
    upgraded.write_bytes(vrml("upgrade", world).stdout_bytes)
    return upgraded


def spell_for_castle(upgraded):
    """view3dscene and tovrmlx3d 4.2 refuse the valid field LOD.level, and know it by its X3D name."""
    upgraded.write_bytes(upgraded.read_bytes().replace(b" level [", b" children ["))


def lacking(*programs):
    return next((name for name in programs if not shutil.which(name)), None)
