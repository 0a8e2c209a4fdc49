"""The parts of the player that a world needs. All twelve fonts would make a page five times as large."""

import re
from collections.abc import Iterable
from pathlib import Path

import uharfbuzz

from vrmltool.model.geometry.text import fonts
from vrmltool.web.player import FONTS, QUICKJS_FILES, player_files

# A Script may put together a string of characters that no text has, so every font keeps Latin-1.
COMMON_CHARACTERS = range(0x20, 0x100)
ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")


def needed_parts(player: Path, texts: Iterable[str]) -> dict[str, bytes]:
    """The player's files and their licences, by their names in its folder. `texts` are the worlds and the scripts.

    The texts are only searched for words, since a Script may make nodes from its strings.
    """
    text = "\n".join(texts)
    files = player_files(player)
    has_script = re.search(r"\bScript\b", text)
    has_text = re.search(r"\bText\b", text)
    parts = {}
    for name, file in files.items():
        is_font = name.startswith(FONTS) and name.endswith(".ttf")
        is_unused = (name in QUICKJS_FILES and not has_script) or (name.startswith(FONTS) and not has_text)
        if not (is_font or is_unused):
            parts[name] = file.read_bytes()
    if has_text:
        escaped = (int(digits, 16) for digits in ESCAPE.findall(text))
        characters = {*COMMON_CHARACTERS, *map(ord, set(text)), *escaped}
        for family, style in _typefaces_named_in(text):
            name = f"{FONTS}/{family}-{style}.ttf"
            parts[name] = _subset(files[name], characters)
    return parts


def _typefaces_named_in(text: str) -> list[fonts.Typeface]:
    words = text.upper().replace(" ", "")
    default = fonts.Typeface.chosen((), "")
    families = {default.family, *(family for name, family in fonts.FAMILIES.items() if name in words)}
    styles = [style for style in fonts.STYLES if style == default.style or style in words]
    return [fonts.Typeface(family, style) for family in sorted(families) for style in styles]


def _subset(font: Path, characters: set[int]) -> bytes:
    """The player takes only outlines and widths from a font, so its hints and its tables of layout go too."""
    wanted = uharfbuzz.SubsetInput()
    wanted.unicode_set.update(characters)
    wanted.layout_feature_tag_set.clear()
    wanted.drop_table_tag_set.update(int.from_bytes(tag) for tag in (b"GSUB", b"GPOS", b"GDEF", b"MATH"))
    wanted.flags = uharfbuzz.SubsetFlags.NO_HINTING | uharfbuzz.SubsetFlags.NOTDEF_OUTLINE
    face = uharfbuzz.Face(uharfbuzz.Blob.from_file_path(font))
    return bytes(uharfbuzz.subset(face, wanted).blob.data)
