"""X3D's materials, textures and backgrounds become the nearest of VRML97."""

import numpy as np

from vrmltool.language.dialects.x3d.scope import Scope, field_of, read, remove_fields, write
from vrmltool.language.schema import x3d
from vrmltool.language.schema.fields import SFColor, SFFloat, SFString
from vrmltool.language.syntax import tree

WHITE = (1.0, 1.0, 1.0)
BLACK = (0.0, 0.0, 0.0)
LIGHT_GREY = 0.8
DIELECTRIC_REFLECTANCE = 0.04
# The field of each material whose texture gives the surface its colour.
COLOUR_TEXTURES = {"Material": "diffuseTexture", "PhysicalMaterial": "baseTexture", "UnlitMaterial": "emissiveTexture"}
FLAT_TEXTURES = ("ImageTexture", "MovieTexture", "PixelTexture")
SKY_SIDES = ("back", "bottom", "front", "left", "right", "top")


def translate_appearances(scope: Scope) -> None:
    moved: set[tree.Node] = set()
    for appearance in scope.of_type("Appearance"):
        material = scope.node_in(appearance, "material")
        if material and material not in scope.instances:
            if _take_texture(scope, appearance, material):
                moved.add(material)
            if material.type == "UnlitMaterial":
                _drop_plain_unlit(scope, appearance, material)
    for material in moved:
        remove_fields(material, COLOUR_TEXTURES[material.type])
    for material in scope.of_type("UnlitMaterial"):
        _unlit(material)
    for material in scope.of_type("PhysicalMaterial"):
        _physical(scope, material)
    if scope.file.is_plain_vrml97 and scope.file.version >= x3d.TINTS_TEXTURES_FROM:
        for appearance in scope.of_type("Appearance"):
            _report_tint(scope, appearance)
    for texture in scope.of_type(*FLAT_TEXTURES):
        _texture_properties(scope, texture)
    for light in scope.of_type("EnvironmentLight"):
        scope.removed.add(light)
        scope.file.approximate(light, "this EnvironmentLight is left out, as VRML97 has no light from an image")
    for background in scope.of_type("TextureBackground"):
        _texture_background(scope, background)


def _take_texture(scope: Scope, appearance: tree.Node, material: tree.Node) -> bool:
    """Move the material's own texture to the Appearance, whose texture it overrides (12.2.5)."""
    item = field_of(material, COLOUR_TEXTURES.get(material.type, ""))
    if not item or not (isinstance(item.value, tree.Is) or scope.node_in(material, item.name)):
        return False
    remove_fields(appearance, "texture")
    appearance.items.append(tree.Field("texture", item.value, item.start))
    return True


def _drop_plain_unlit(scope: Scope, appearance: tree.Node, material: tree.Node) -> None:
    """With no Material, VRML97 shows a texture or a vertex's colour unlit, and anything else as white."""
    is_textured = bool(scope.node_in(appearance, "texture"))
    is_plain = read(material, "emissiveColor", SFColor, WHITE) == WHITE and not read(
        material, "transparency", SFFloat, 0
    )
    if scope.may_change(material, "emissiveColor") or scope.may_change(material, "transparency"):
        if is_textured:
            scope.file.approximate(material, "this UnlitMaterial becomes a Material, so its texture is lit")
    elif is_plain or is_textured:
        remove_fields(appearance, "material")
        if not is_plain:
            scope.file.approximate(material, "an unlit texture in VRML97 has no colour or transparency but its own")


def _unlit(material: tree.Node) -> None:
    material.type = "Material"
    write(material, "diffuseColor", BLACK)
    write(material, "ambientIntensity", 0)
    if not field_of(material, "emissiveColor"):
        write(material, "emissiveColor", WHITE)


def _physical(scope: Scope, material: tree.Node) -> None:
    """A metal's highlight has its base colour, and a rough surface has a wide and dim one."""
    scope.file.approximate(material, "PhysicalMaterial becomes the nearest Material")
    base = np.array(read(material, "baseColor", SFColor, WHITE))
    metallic = np.clip(read(material, "metallic", SFFloat, 1), 0, 1)
    smoothness = 1 - np.clip(read(material, "roughness", SFFloat, 1), 0, 1)
    reflectance = DIELECTRIC_REFLECTANCE * (1 - metallic) + base * metallic
    material.type = "Material"
    remove_fields(material, "metallic", "roughness")
    scope.rename_field(material, "baseColor", "diffuseColor")
    if not field_of(material, "diffuseColor"):
        write(material, "diffuseColor", WHITE)
    if scope.node_in(material, "emissiveTexture"):  # The colour is only a factor, and would light the whole surface.
        remove_fields(material, "emissiveColor")
    write(material, "specularColor", np.round(reflectance * smoothness, 4))
    write(material, "shininess", round(smoothness**2, 4))


def _report_tint(scope: Scope, appearance: tree.Node) -> None:
    """A light grey, such as the default, only dims the texture a little, and is not worth a message."""
    material = scope.node_in(appearance, "material")
    if material and material.type == "Material" and scope.node_in(appearance, "texture"):
        diffuse = read(material, "diffuseColor", SFColor, WHITE)
        if min(diffuse) < LIGHT_GREY or scope.may_change(material, "diffuseColor"):
            scope.file.approximate(material, "in VRML97 a colour texture replaces diffuseColor, which X3D 4 multiplies")


def _texture_properties(scope: Scope, texture: tree.Node) -> None:
    """TextureProperties overrides repeatS and repeatT (18.4.9). Its other fields tune the filtering."""
    properties = scope.node_in(texture, "textureProperties")
    if not properties or properties.type != "TextureProperties":
        return
    remove_fields(texture, "textureProperties")
    for axis in "ST":
        mode = read(properties, f"boundaryMode{axis}", SFString, "REPEAT")
        remove_fields(texture, f"repeat{axis}")
        if "REPEAT" not in mode:
            write(texture, f"repeat{axis}", False)
        elif mode == "MIRRORED_REPEAT":
            scope.file.approximate(properties, "VRML97 repeats a texture without mirroring it")


def _texture_background(scope: Scope, background: tree.Node) -> None:
    background.type = "Background"
    for side in SKY_SIDES:
        texture = scope.node_in(background, f"{side}Texture")
        url = field_of(texture, "url") if texture and texture.type == "ImageTexture" else None
        if url and url.value:
            remove_fields(background, f"{side}Texture")
            value = tree.copied(url.value, {})
            background.items.append(tree.Field(f"{side}Url", value, url.start))  # type: ignore[arg-type]
