"""Writes looks as glTF materials and textures.

A VRML colour is what the display shows, so it is sRGB, as glTF's images are. glTF's factors and vertex colours are
linear.
"""

import numpy as np
from numpy.typing import ArrayLike

from vrmltool.common.maths import Floats
from vrmltool.formats.gltf.writing.document import GltfDocument, Json
from vrmltool.formats.writing.images import encoded_image
from vrmltool.model.snapshot.looks import HIGHEST_EXPONENT, Look
from vrmltool.model.snapshot.textures import Texture

REPEAT, CLAMP, LINEAR, MIPMAPPED = 10497, 33071, 9729, 9987
DIELECTRIC = 0.04  # The reflectance that glTF gives to what is not metal.
MOST_SPECULAR = 4  # The largest multiple of it. More would darken the diffuse colour, as VRML's highlights never do.


def linear(colours: ArrayLike) -> Floats:
    srgb = np.asarray(colours)
    return np.asarray(np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4).clip(0, 1))


class MaterialWriter:
    def __init__(self, document: GltfDocument) -> None:
        self._document = document
        self._materials: dict[tuple[Look, str | None], int] = {}
        self._textures: dict[tuple[Texture, tuple[bool, bool]], int] = {}
        self._images: dict[Texture, tuple[int, str]] = {}
        self._samplers: dict[tuple[bool, bool], int] = {}

    def of(self, look: Look, name: str | None) -> int:
        key = (look._replace(mesh_colours=False, texture_rows=()), name)  # These two belong to the mesh.
        if key not in self._materials:
            entry = self._entry(look)
            if name:
                entry["name"] = name
            self._materials[key] = self._document.add("materials", entry)
        return self._materials[key]

    def _entry(self, look: Look) -> Json:
        colour, specular, emissive = linear((look.colour, look.specular, look.emissive))
        surface: Json = {"baseColorFactor": [*colour.tolist(), look.opacity], "metallicFactor": 0}
        entry: Json = {"pbrMetallicRoughness": surface}
        if not look.lit:
            self._document.extend(entry, "KHR_materials_unlit", {})
        elif specular.any():
            # The microfacet lobe gets the width of the standard's highlight, and as nearly its height as is allowed.
            spread = 2 / (HIGHEST_EXPONENT * look.shininess + 2)
            surface["roughnessFactor"] = spread**0.25
            strength = min(4 * spread / DIELECTRIC, MOST_SPECULAR / float(specular.max()))
            factor = {"specularColorFactor": (specular * strength).tolist()}
            self._document.extend(entry, "KHR_materials_specular", factor)
        else:
            self._document.extend(entry, "KHR_materials_specular", {"specularFactor": 0})
        if emissive.any():
            entry["emissiveFactor"] = emissive.tolist()
        if look.two_sided:
            entry["doubleSided"] = True
        mode = "OPAQUE"
        if look.texture:
            surface["baseColorTexture"] = {"index": self._texture(look.texture, look.repeats)}
            mode = self._images[look.texture][1]
        if look.opacity < 1:
            mode = "BLEND"
        if mode != "OPAQUE":
            entry["alphaMode"] = mode
        return entry

    def _texture(self, texture: Texture, repeats: tuple[bool, bool]) -> int:
        add = self._document.add
        if texture not in self._images:
            self._images[texture] = (add("images", self._image(texture)), _alpha_mode(texture))
        if repeats not in self._samplers:
            s, t = (REPEAT if is_repeated else CLAMP for is_repeated in repeats)
            sampler = {"magFilter": LINEAR, "minFilter": MIPMAPPED, "wrapS": s, "wrapT": t}
            self._samplers[repeats] = add("samplers", sampler)
        if (texture, repeats) not in self._textures:
            entry = {"source": self._images[texture][0], "sampler": self._samplers[repeats]}
            self._textures[texture, repeats] = add("textures", entry)
        return self._textures[texture, repeats]

    def _image(self, texture: Texture) -> Json:
        data, kind = encoded_image(texture)
        entry = {"bufferView": self._document.view(data), "mimeType": f"image/{kind}"}
        return entry | {"name": texture.path.stem} if texture.path else entry


def _alpha_mode(texture: Texture) -> str:
    """Choose MASK for a texture whose texels are all opaque or clear.

    That needs no sorting, which viewers get wrong.
    """
    if texture.is_opaque:
        return "OPAQUE"
    alpha = texture.pixels[:, :, -1]
    return "BLEND" if ((alpha > 0) & (alpha < 255)).any() else "MASK"
