"""The materials of an OBJ file, which are defined in MTL files or in the OBJ file itself."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vrmltool.common.diagnostics import quoted
from vrmltool.common.maths import clamp
from vrmltool.common.source import LINE_END
from vrmltool.formats.obj.names import name_in, possible_names
from vrmltool.formats.reading.arrays import colour_fractions
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.model import PLAIN
from vrmltool.model.loading.url_targets import File
from vrmltool.model.snapshot.looks import BLACK, HIGHEST_EXPONENT, Colour, Look

NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?")
# An option before the name of an image. Four of them take up to three numbers, and the rest take one word.
MAP_OPTION = re.compile(rf"-(?:(s|o|t|mm)((?:\s+{NUMBER.pattern}(?=\s)){{1,3}})|(\w+)\s+(\S+))\s+")
# One of several names after `mtllib`. It is in quotes, or runs to a suffix .mtl, or is one word.
LIBRARY_NAME = re.compile(r'(?i)"([^"]*)"|([^\s"][^"]{0,255}?\.mtl)(?!\S)|(\S+)')
# In an OBJ file, these belong to the material before them. EasyEDA writes its parts so.
INLINE_KEYWORDS = ("ka", "kd", "ks", "ke", "ns", "ni", "d", "tr", "tf", "illum", "bump", "disp", "refl", "map_")
NO_MATERIAL = ("", "(null)", "none", "off")  # What programs write after `usemtl` for faces that have no material.


class Material(NamedTuple):
    name: str
    look: Look


@dataclass(eq=False)
class _Definition:
    name: str
    library: Path | None  # None stands for the OBJ file itself.
    statements: dict[str, tuple[str, str]] = field(default_factory=dict)  # Keyword and rest, by lower-case keyword.
    material: Material | None = None  # It is made on first use, so only the images in use are read.


class Materials:
    def __init__(self, mesh_file: MeshInput) -> None:
        self._mesh_file = mesh_file
        self._loaded: set[str | Path] = set()  # The `mtllib` lines and the files that have been read.
        self._definitions: list[_Definition] = []
        self._by_name: dict[str, _Definition] = {}  # By the rest of the `newmtl` line, and by its likeliest name.
        self._by_folded_name: dict[str, _Definition] = {}  # By the same in lower case.
        self._by_shortest_name: dict[str, _Definition] = {}  # By what stands before any #, in lower case.
        self._inline: _Definition | None = None
        self._is_library_missing = False

    def load(self, rest: str) -> None:
        """Read the files of an `mtllib` statement, which may be several, or one with blanks in its name."""
        if rest in self._loaded:
            return
        self._loaded.add(rest)
        if whole := self._look_for(rest, None):
            self._read(whole)
            return
        for found in LIBRARY_NAME.finditer(name_in(rest) if '"' not in rest else rest.partition(" #")[0]):
            name = found[1] or found[2] or found[3] or ""
            file = self._mesh_file.look_for(name) or self._namesake(name) or self._mesh_file.find(name)
            if file:
                self._read(file)
            else:
                self._is_library_missing = True

    def _look_for(self, rest: str, base: Path | None) -> File | None:
        for name in possible_names(rest):
            if file := self._mesh_file.look_for(name, base):
                return file
        return None

    def _namesake(self, missing: str) -> File | None:
        """The MTL file with the OBJ file's own name. People rename the pair, and leave `mtllib` as it was."""
        name = Path(self._mesh_file.path.name.removesuffix(".gz")).stem + ".mtl"
        file = self._mesh_file.look_for(name)
        if not file or file in self._loaded:
            return None
        self._mesh_file.warn(f"the file of materials {quoted(missing)} is not there, so {quoted(name)} is read")
        return file

    def _read(self, file: File) -> None:
        if not isinstance(file, Path):
            self._mesh_file.omit("materials in a data: URL are left out", lost=True)
            return
        if file in self._loaded:
            return
        self._loaded.add(file)
        definition = None
        for line in LINE_END.split(self._mesh_file.decoded(self._mesh_file.read(file)).text):
            keyword, _, rest = line.strip("\0\x1a \t").replace("\t", " ").partition(" ")
            if keyword.lower() == "newmtl":
                definition = self._define(rest.strip(), file)
            elif not keyword or keyword.startswith("#") or keyword.lower() == "endmtl":
                continue
            elif definition:
                definition.statements[keyword.lower()] = keyword, rest.strip()
            else:
                self._mesh_file.omit_named("statements before the first newmtl", keyword)

    def take_inline(self, keyword: str, rest: str) -> bool:
        """Take a statement of the OBJ file if it is a part of a material's definition, and return whether it is."""
        if keyword == "newmtl":
            self._inline = self._define(rest, None)
        elif keyword == "endmtl":
            self._inline = None
        elif self._inline and (keyword in INLINE_KEYWORDS or keyword.startswith("map_")):
            self._inline.statements[keyword] = keyword, rest
        else:
            return False
        return True

    def _define(self, rest: str, library: Path | None) -> _Definition:
        """Start a definition. If a name is defined twice, the first counts, and the other is reported as unused."""
        definition = _Definition(name_in(rest) or rest, library)
        self._definitions.append(definition)
        for name in (rest, definition.name):
            self._by_name.setdefault(name, definition)
            self._by_folded_name.setdefault(_folded(name), definition)
        if shortest := possible_names(rest)[-1]:
            self._by_shortest_name.setdefault(_folded(shortest), definition)
        return definition

    def _definition_of(self, rest: str) -> _Definition | None:
        """A number after # may be a comment on one of the two lines, but "Material #25" is not "Material #26"."""
        for name in (rest, *possible_names(rest)):
            if definition := self._by_name.get(name) or self._by_folded_name.get(_folded(name)):
                return definition
        return self._by_shortest_name.get(_folded(name_in(rest)))

    def get(self, rest: str | None) -> Material | None:
        """The material that the rest of a `usemtl` line names. One that is not defined is reported."""
        if rest is None:
            return None
        definition = self._definition_of(rest)
        if definition is None:
            name = name_in(rest) or rest
            # A missing file of materials has been reported, and explains its names.
            if name.lower() not in NO_MATERIAL and not self._is_library_missing:
                self._mesh_file.warn(f"the material {quoted(name)} is used, but is not defined")
            return None
        if definition.material is None:
            definition.material = Material(definition.name, self._look(definition))
        return definition.material

    def report_unused(self) -> None:
        for definition in self._definitions:
            if definition.material is None:
                self._mesh_file.omit_named("materials, which no face uses,", definition.name)

    def _look(self, definition: _Definition) -> Look:
        statements = _Statements(definition.statements)
        stated_diffuse = statements.colour("kd")
        diffuse = stated_diffuse or PLAIN.colour
        specular = statements.colour("ks") or BLACK
        exponent = statements.number("ns") or 0
        model = statements.number("illum")
        if model in (0, 1):  # These models have no highlight.
            specular = BLACK
        elif exponent <= 0 and any(specular):
            self._mesh_file.omit("Ks is left out where Ns is missing or 0, as it would whiten the whole surface")
            specular = BLACK
        look = PLAIN._replace(
            colour=diffuse,
            opacity=_opacity(statements, is_inline=definition.library is None),
            specular=specular,
            shininess=clamp(exponent / HIGHEST_EXPONENT),
        )
        if "map_ke" not in definition.statements:  # Without its map, the colour would make the whole surface glow.
            look = look._replace(emissive=statements.colour("ke") or BLACK)
        ambient = statements.colour("ka")
        if ambient and any(diffuse):  # VRML's ambient colour is a share of the diffuse one.
            look = look._replace(ambient_intensity=clamp(sum(ambient) / sum(diffuse)))
        if look.opacity == 1:  # Refraction has no effect on an opaque material.
            statements.take("ni")
        if set(_numbers(statements.peek("tf"))) in ({0}, {1}):  # Programs write either for a filter without effect.
            statements.take("tf")
        if diffuse_map := statements.take("map_kd"):
            look = self._textured(look, diffuse_map, definition.library)
            # A grey texture is multiplied by the colour, which Maya sets to black beside any texture.
            if look.texture and not look.texture.has_colour and stated_diffuse in (None, BLACK):
                look = look._replace(colour=(1.0, 1.0, 1.0))
            if statements.peek("map_ka") == diffuse_map:
                statements.take("map_ka")
            if statements.peek("map_d") == diffuse_map and look.texture and look.texture.has_alpha:
                statements.take("map_d")
        for keyword in statements.remaining():
            self._mesh_file.omit_named("statements of materials", keyword)
        return look

    def _textured(self, look: Look, statement: str, library: Path | None) -> Look:
        options = {}
        position = 0
        while option := MAP_OPTION.match(statement, position):
            options[option[1] or option[3]] = option[2] or option[4]
            position = option.end()
        rest = statement[position:]
        texture = self._mesh_file.texture(self._look_for(rest, library) or self._mesh_file.find(name_in(rest), library))
        if not texture:
            return look
        if texture.has_alpha and look.opacity < 1:  # In VRML, a texture's alpha replaces the material's.
            self._mesh_file.spend_pixels(texture.pixels[:, :, 0].size)
            pixels = texture.pixels.copy()
            pixels[:, :, -1] = np.rint(pixels[:, :, -1] * look.opacity)
            texture = replace(texture, pixels=pixels)
        scale_s, scale_t = [*_numbers(options.pop("s", "")), 1, 1][:2]
        offset_s, offset_t = [*_numbers(options.pop("o", "")), 0, 0][:2]
        repeats = options.pop("clamp", "off") != "on"
        for name in options:
            self._mesh_file.omit_named("options of map_Kd", f"-{name}")
        rows = (scale_s, 0, offset_s, 0, scale_t, offset_t)
        return look._replace(texture=texture, repeats=(repeats, repeats), texture_rows=rows)


class _Statements:
    """A material's statements. Taking one removes it, so those that remain are unused or could not be read."""

    def __init__(self, statements: dict[str, tuple[str, str]]) -> None:
        self._statements = dict(statements)

    def remaining(self) -> list[str]:
        return [keyword for keyword, _ in self._statements.values()]

    def peek(self, keyword: str) -> str:
        return self._statements.get(keyword, ("", ""))[1]

    def take(self, keyword: str) -> str:
        return self._statements.pop(keyword, ("", ""))[1]

    def number(self, keyword: str) -> float | None:
        numbers = _numbers(self.peek(keyword))
        if len(numbers) != 1:
            return None
        self.take(keyword)
        return numbers[0]

    def colour(self, keyword: str) -> Colour | None:
        """Red, green and blue, for which one number may stand. A fourth number, which some programs add, must be 1."""
        numbers = _numbers(self.peek(keyword))
        if len(numbers) == 1:
            numbers *= 3
        if len(numbers) < 3:
            return None
        if numbers[3:] in ([], [1]):
            self.take(keyword)
        channels = np.array(numbers[:3])
        if keyword != "ke":  # An emission above 1 is a strong one, and is not on a scale to 255.
            channels = colour_fractions(channels)
        return tuple(clamp(channel) for channel in channels.tolist())


def _opacity(statements: _Statements, *, is_inline: bool) -> float:
    """`d` is the opacity. `Tr` is not in the specification, and most programs mean 1 - d by it."""
    dissolve = statements.number("d")
    transparency = statements.number("tr")
    if dissolve is not None:
        return 1.0 if is_inline and dissolve == 0 else clamp(dissolve)  # EasyEDA writes `d 0` for opaque.
    if transparency is None or transparency >= 1:  # MeshLab and many scanners write `Tr 1` for opaque.
        return 1.0
    return clamp(1 - transparency)


def _numbers(rest: str) -> list[float]:
    """The numbers before any comment. There are none if a word is among them, as in `Kd spectral FILE 1`."""
    words = rest.partition("#")[0].split()
    if not all(NUMBER.fullmatch(word) for word in words):
        return []
    return [float(word) for word in words]


def _folded(name: str) -> str:
    return " ".join(name.lower().split())
