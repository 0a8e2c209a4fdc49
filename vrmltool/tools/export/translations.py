"""The export formats that are written from a world's upgraded text, without running it."""

from vrmltool.formats.table import FORMATS
from vrmltool.tools.upgrade.archive import Encoding


def encoding_for(kind: str) -> Encoding:
    """How `upgrade` writes a format that is a translation."""
    writer = FORMATS[kind].writer_module()
    return Encoding(writer.encode, suffix=f".{kind}", spell_name=writer.spell_name)
