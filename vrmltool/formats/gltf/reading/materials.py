"""glTF's materials as looks. This undoes what writing/materials.py does, and makes the best of the rest."""

import base64
from dataclasses import replace
from math import cos, sin
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vrmltool.common.maths import Floats, clamp
from vrmltool.formats.gltf.reading.container import Container
from vrmltool.formats.gltf.reading.unread import Json
from vrmltool.formats.gltf.writing.materials import CLAMP, DIELECTRIC, linear
from vrmltool.formats.reading.inputs import MeshInput
from vrmltool.formats.reading.model import PLAIN
from vrmltool.model.loading.data_urls import DataUrl
from vrmltool.model.snapshot.looks import BLACK, HIGHEST_EXPONENT, Colour, Look
from vrmltool.model.snapshot.textures import Texture

WHITE = (1.0, 1.0, 1.0, 1.0)
MIRRORED_REPEAT = 33648
NEAREST = 9728


class Material(NamedTuple):
    look: Look
    name: str | None = None
    factor: tuple[float, ...] = WHITE  # The linear RGBA that multiplies the colours of vertices.
    is_opaque: bool = True  # Whether alpha is ignored.
    tex_coord_set: int = 0


def srgb(colours: ArrayLike) -> Floats:
    values = np.nan_to_num(np.asarray(colours, float)).clip(0, 1)
    return np.asarray(np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055))


def _colour(linear_rgb: ArrayLike) -> Colour:
    red, green, blue = srgb(linear_rgb).tolist()
    return red, green, blue


class Materials:
    def __init__(self, mesh_file: MeshInput, container: Container) -> None:
        self._mesh_file = mesh_file
        self._container = container
        self._materials: dict[int | None, Material] = {None: Material(PLAIN._replace(two_sided=False))}
        self._images: dict[int, Texture | None] = {}
        self._textures: dict[tuple[Texture, tuple[float, ...], str, float, bool], Texture] = {}

    def of(self, index: int | None) -> Material:
        if index not in self._materials:
            self._materials[index] = self._material(self._container.entry("materials", index))
        return self._materials[index]

    def _material(self, entry: Json) -> Material:
        extensions = entry.get("extensions", Json())
        surface = entry.get("pbrMetallicRoughness", Json())
        if not surface and (older := extensions.get("KHR_materials_pbrSpecularGlossiness")):
            surface = Json()
            surface["baseColorFactor"] = older.get("diffuseFactor", WHITE)
            surface["baseColorTexture"] = older.get("diffuseTexture")
        *rgb, alpha = (clamp(float(channel)) for channel in surface.get("baseColorFactor", WHITE))
        mode = entry.get("alphaMode", "OPAQUE")
        cutoff = float(entry.get("alphaCutoff", 0.5))
        factor = (*rgb, 1.0 if mode == "OPAQUE" else alpha)
        specular, shininess = _highlight(surface, extensions.get("KHR_materials_specular", Json()), rgb)
        look = PLAIN._replace(
            lit=extensions.get("KHR_materials_unlit") is None,
            colour=_colour(rgb),
            opacity=float(alpha >= cutoff) if mode == "MASK" else factor[3],
            two_sided=bool(entry.get("doubleSided")),
            specular=specular,
            shininess=shininess,
        )
        if "emissiveTexture" not in entry:  # Without its texture, the factor would make the whole surface glow.
            strength = extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
            look = look._replace(emissive=_colour(np.multiply(entry.get("emissiveFactor", BLACK), strength)))
        material = Material(look, entry.get("name"), factor, mode == "OPAQUE")
        reference = surface.get("baseColorTexture")
        return self._textured(material, reference, mode, cutoff) if reference else material

    def _textured(self, material: Material, reference: Json, mode: str, cutoff: float) -> Material:
        entry = self._container.entry("textures", reference["index"])
        if "source" not in entry:
            self._mesh_file.omit("a texture is neither PNG nor JPEG, and is left out", lost=True)
            return material
        image = self._image(entry["source"])
        if not image:
            return material
        sampler = self._container.entry("samplers", entry["sampler"]) if "sampler" in entry else Json()
        wraps = (sampler.get("wrapS"), sampler.get("wrapT"))
        if MIRRORED_REPEAT in wraps:
            self._mesh_file.omit("VRML cannot mirror a texture at each repeat, so it is plainly repeated")
        if sampler.get("magFilter") == NEAREST:
            self._mesh_file.omit("VRML cannot ask for a texture's pixels to have sharp edges, so they are blended")

        transform = reference.get("extensions", {}).get("KHR_texture_transform", {})
        x, y = transform.get("offset", (0, 0))
        s, t = transform.get("scale", (1, 1))
        angle = transform.get("rotation", 0)
        # glTF's second coordinate runs downwards, so the second row also turns it over.
        rows = (s * cos(angle), t * sin(angle), x, s * sin(angle), -t * cos(angle), 1 - y)
        key = (image, material.factor, mode, cutoff, material.look.lit)
        if key not in self._textures:
            self._textures[key] = self._multiplied(*key)
        look = material.look._replace(
            texture=self._textures[key],
            repeats=(wraps[0] != CLAMP, wraps[1] != CLAMP),
            texture_rows=tuple(map(float, rows)),
        )
        return material._replace(look=look, tex_coord_set=transform.get("texCoord", reference.get("texCoord", 0)))

    def _image(self, index: int) -> Texture | None:
        if index not in self._images:
            entry = self._container.entry("images", index)
            if "uri" in entry:
                file = self._mesh_file.find(entry["uri"])
            else:
                encoded = base64.b64encode(self._container.view(entry["bufferView"])).decode()
                file = DataUrl(f"data:;base64,{encoded}", self._mesh_file.source)
            self._images[index] = self._mesh_file.texture(file)
        return self._images[index]

    def _multiplied(self, image: Texture, factor: tuple[float, ...], mode: str, cutoff: float, is_lit: bool) -> Texture:
        """The image times the material's factor. In VRML, its colour and its alpha replace the material's own."""
        # A grey image is multiplied by the Material's colour, but an unlit shape has no Material.
        is_tinted = factor[:3] != WHITE[:3] and (image.has_colour or not is_lit)
        if not (is_tinted or image.has_alpha):
            return image
        self._mesh_file.spend_pixels(image.pixels[:, :, 0].size)
        # Each channel that is kept gets a table of what its 256 levels become.
        levels = np.arange(256) / 255
        tables: list[Floats] = [levels]
        if image.has_colour or is_tinted:
            tables = [srgb(linear(levels) * share) for share in factor[:3]]
        sources = [0, 1, 2] if image.has_colour else [0] * len(tables)
        if image.has_alpha and mode == "MASK":
            tables.append((levels * factor[3] >= cutoff).astype(float))
        elif image.has_alpha and mode != "OPAQUE":
            tables.append(levels * factor[3])
        channels = []
        for number, table in zip([*sources, -1], tables, strict=False):  # The last channel is the alpha.
            channels.append(np.rint(table * 255).astype(np.uint8)[image.pixels[:, :, number]])
        return replace(image, pixels=np.dstack(channels))


def _highlight(surface: Json, extension: Json, base: list[float]) -> tuple[Colour, float]:
    """The specular colour and the shininess whose highlight has the width and the height of glTF's."""
    spread = max(clamp(surface.get("roughnessFactor", 1)) ** 4, 2 / (HIGHEST_EXPONENT + 2))
    exponent = 2 / spread - 2
    metallic = clamp(surface.get("metallicFactor", 1))
    tint = np.array(extension.get("specularColorFactor", WHITE[:3]), float) * extension.get("specularFactor", 1)
    peak = (DIELECTRIC * tint * (1 - metallic) + np.array(base) * metallic) / (4 * spread)
    # With a lower exponent, VRML's highlight would whiten the whole surface.
    return _colour(peak / max(peak.max(), 1)) if exponent >= 1 else BLACK, exponent / HIGHEST_EXPONENT
