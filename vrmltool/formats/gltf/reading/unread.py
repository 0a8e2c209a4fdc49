"""Finds what the reader did not read of a glTF file's JSON, so that no property or extension is passed over."""

from typing import Any

from vrmltool.formats.reading.inputs import MeshInput

# These only describe how the file was made or is stored, or repeat what its data says.
WITHOUT_CONTENT = frozenset(
    (
        *("name", "generator", "minVersion", "extensionsUsed", "skeleton"),
        *("min", "max", "target", "byteLength", "mimeType", "normalized", "minFilter"),
    )
)
# The entries of these lists serve others. Whatever would have used an unread one is reported in its place.
SERVING = ("accessors", "bufferViews", "buffers", "samplers")
PHRASES = {
    "animations": "animations are left out",
    "cameras": "cameras are left out",
    "nodes.camera": "cameras are left out",
    "extensions.KHR_lights_punctual": "lights are left out",
    "nodes.extensions.KHR_lights_punctual": "lights are left out",
    "meshes.primitives.targets": "morph targets are left out, except as the default weights mix them",
}
# The reader takes the entries of these lists one at a time, and some may be left.
ENTRY_LISTS = ("scenes", "nodes", "meshes", "materials", "textures", "images", "skins")


class Json(dict[str, Any]):
    """An object of the file, which remembers the keys whose values were asked for. `in` does not count as asking."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.read_keys: set[str] = set()
        self.is_used = False  # Whether something referred to this entry of a list.

    def __getitem__(self, key: str) -> Any:
        self.read_keys.add(key)
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        self.read_keys.add(key)
        return super().get(key, default)

    def peek(self, key: str, default: Any = None) -> Any:
        """A value, without marking it as read."""
        return super().get(key, default)


def report_unread(mesh_file: MeshInput, top: Json) -> None:
    has_other_scenes = len(top.peek("scenes", ())) > 1
    for key, value in top.items():
        if key in SERVING or key in ENTRY_LISTS:
            for index, entry in enumerate(value):
                if entry.is_used:
                    _report_object(mesh_file, entry, f"{key}.")
                elif key not in SERVING:
                    name = str(entry.peek("name") or entry.peek("uri") or index)
                    is_lost = key == "meshes" and has_other_scenes  # No program shows a mesh that is in no scene.
                    mesh_file.omit_named(f"{key}, which the imported scene does not use,", name, lost=is_lost)
        else:
            _report_property(mesh_file, top, key, "")


def _report_object(mesh_file: MeshInput, entry: Json, prefix: str) -> None:
    for key in entry:
        _report_property(mesh_file, entry, key, prefix)


def _report_property(mesh_file: MeshInput, entry: Json, key: str, prefix: str) -> None:
    """Report a property by its path, such as materials.normalTexture, or else whatever is unread inside it."""
    value = entry.peek(key)
    path = prefix + key
    if key in WITHOUT_CONTENT or value in ({}, [], None):
        return
    if key in entry.read_keys or key == "extensions":
        for inner in value if isinstance(value, list) else [value]:
            if isinstance(inner, Json):
                _report_object(mesh_file, inner, f"{path}.")
    elif path in PHRASES:
        mesh_file.omit(PHRASES[path])
    else:
        mesh_file.omit_named("properties", path)
