"""The types of the lists in Open Inventor's engines, which have no schema here but need their commas printed."""

from vrmltool.language.schema import FieldType
from vrmltool.language.schema.fields import MFFloat, MFMatrix, MFVec2f, MFVec3f, MFVec4f
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.numbers import COMMENT

BY_WIDTH = {kind.width: kind for kind in (MFFloat, MFVec2f, MFVec3f, MFVec4f, MFMatrix)}


def type_by_commas(value: tree.Value | None) -> FieldType | None:
    """The type whose values are as wide as the first one in a list of numbers. None for anything else."""
    first = value.items[0] if isinstance(value, tree.List) and value.items else None
    if not isinstance(first, tree.Numbers):
        return None
    first_value = COMMENT.sub("", first.spelling).partition(",")[0]
    return BY_WIDTH.get(len(first_value.split()))
