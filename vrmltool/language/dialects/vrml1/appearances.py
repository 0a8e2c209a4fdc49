"""Appearance nodes, shared between the shapes that had the same state."""

from collections.abc import Hashable

from vrmltool.language.dialects.vrml1.factory import NodeFactory, copy_origin
from vrmltool.language.dialects.vrml1.materials import BLACK, ColorNodes, Values, entry_values
from vrmltool.language.dialects.vrml1.state import INITIAL, State
from vrmltool.language.dialects.vrml1.textures import TextureMatrix, is_on, texture_of
from vrmltool.language.scene import Node

IDENTITY_FIELDS = {"translation": (0, 0), "rotation": 0, "scale": (1, 1)}
BRIGHT = 0.5
NEARLY_GREY = 0.15


class AppearanceNodes:
    def __init__(self, factory: NodeFactory) -> None:
        self.colours = ColorNodes(factory)
        self._factory = factory
        self._made: dict[Hashable, Node] = {}
        self._mappings: dict[tuple[Node, bool], TextureMatrix] = {}
        self._entries: dict[tuple[Node, int, bool], Values] = {}

    def mapping(self, state: State, mirrored: bool = False) -> TextureMatrix | None:
        """The current Texture2Transform as a matrix, or None if there is no texture or nothing to transform."""
        source = state["Texture2Transform"]
        if not (source.values or mirrored) or not is_on(state["Texture2"]):
            return None
        if (source, mirrored) not in self._mappings:
            self._mappings[source, mirrored] = TextureMatrix(source, mirrored)
        return self._mappings[source, mirrored]

    def entry(self, state: State, index: int, mapping: TextureMatrix | None) -> Node | None:
        """The Appearance of a surface that has the entry `index` of the current Material all over."""
        key = (state["Material"], index, is_on(state["Texture2"]))
        if key not in self._entries:
            self._entries[key] = entry_values(*key)
        return self.surface(state, self._entries[key], mapping)

    def surface(self, state: State, values: Values | None, mapping: TextureMatrix | None) -> Node | None:
        """The Appearance with the current texture and a Material of `values`, which is None for an unlit surface."""
        source = state["Texture2"]
        if not is_on(source):
            return None if values is None else self.plain(state["Material"], values)
        parts = {}
        if values is not None and not _texture_glows(values):
            material = parts["material"] = self._material(state["Material"], values)
            diffuse = material["diffuseColor"]
            has_colours = not 0 < source["image"].components < 3 and source.values.get("model") != "DECAL"
            if has_colours and max(diffuse) - min(diffuse) > NEARLY_GREY:
                message = "a colour texture replaces diffuseColor, where VRML 1.0 browsers tinted it"
                self._factory.approximate(state["Material"], material, message, "diffuseColor")
        if source not in self._made:
            self._made[source] = texture_of(source, self._factory)
        parts["texture"] = self._made[source]
        if mapping and mapping.fields != IDENTITY_FIELDS:
            parts["textureTransform"] = self._transform(state["Texture2Transform"], mapping)
        return self._appearance(parts)

    def plain(self, source: Node, values: Values) -> Node:
        """An Appearance with a Material of `values` and no texture. `source` is the VRML 1.0 Material."""
        return self._appearance({"material": self._material(source, values)})

    def _material(self, source: Node, values: Values) -> Node:
        key = (source, *values.items())
        if key not in self._made:
            repeated = source in self._made
            made = self._factory.make("Material", source, dict(values), source.name, repeated=repeated)
            self._made[key] = self._made[source] = made
            if max(values.get("diffuseColor", BLACK)) > 1:
                message = "a diffuseColor above 1 is kept, although VRML97 does not allow it"
                self._factory.approximate(source, made, message, "diffuseColor")
            if "ambientIntensity" in values and not repeated:
                copy_origin(made, "ambientIntensity", source, "ambientColor")
        return self._made[key]

    def _transform(self, source: Node, mapping: TextureMatrix) -> Node:
        if mapping not in self._made:
            made = self._factory.make("TextureTransform", source, dict(mapping.fields), source.name)
            self._made[mapping] = made
            copy_origin(made, "scale", source, "scaleFactor")
            if not mapping.exact and source is not INITIAL["Texture2Transform"]:
                message = "VRML97 turns a texture before it scales it, so this one is skewed differently"
                self._factory.approximate(source, made, message)
        return self._made[mapping]

    def _appearance(self, parts: dict[str, Node]) -> Node:
        key = ("Appearance", *parts.values())
        # Where the author named the parts, `material USE Red` reads better than a name of ours.
        if key not in self._made or all(part.name for part in parts.values()):
            self._made[key] = self._factory.make_auxiliary("Appearance", parts)
        return self._made[key]


def _texture_glows(values: Values) -> bool:
    """Whether a textured surface is best drawn unlit, because its Material is mostly emissive.

    VRML 1.0 multiplies the emissive colour by the texture. VRML97 adds the two, which would wash the texture out.
    """
    emissive = values.get("emissiveColor", BLACK)
    is_bright = min(emissive) >= BRIGHT or (any(emissive) and values.get("diffuseColor") == BLACK)
    return is_bright and not values.get("transparency")
