"""Messages about an X3D file use X3D's words."""

import re

from vrmltool.language.schema import x3d
from vrmltool.language.schema.fields import Access

ACCESS_WORDS = {access.value: f"{name} field" for access, name in x3d.ACCESS_TYPES.items() if access != Access.FIELD}
XML_WORDS = {**ACCESS_WORDS, "TRUE": "true", "FALSE": "false"}
# Quoted text is the author's own, so the pattern passes over it.
WORD = re.compile(r"(?<!\w)'.*?'(?!\w)|\b(?:eventIn|eventOut|exposedField|TRUE|FALSE)(?=s?\b)")


def in_x3d_words(message: str, *, is_xml: bool) -> str:
    words = XML_WORDS if is_xml else ACCESS_WORDS
    return WORD.sub(lambda found: words.get(found[0], found[0]), message)
