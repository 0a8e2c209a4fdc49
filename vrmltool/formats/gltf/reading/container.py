"""The JSON of a glTF file, and the bytes and arrays that it refers to."""

import json
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.diagnostics import quoted
from vrmltool.formats.gltf.reading.unread import Json
from vrmltool.formats.reading.inputs import MeshInput

MAGIC = b"glTF"
FILE_HEADER = struct.Struct("<4sII")  # The magic, the version and the length.
CHUNK_HEADER = struct.Struct("<I4s")  # The length and the type.
COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
# A file may require these extensions, by the starts of their names. The others change how its geometry is stored.
READABLE = (
    *("KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"),
    *("KHR_mesh_quantization", "EXT_mesh_gpu_instancing"),
)


class Container:
    def __init__(self, mesh_file: MeshInput) -> None:
        self._mesh_file = mesh_file
        self._buffers: dict[int, memoryview] = {}
        self._binary = memoryview(b"")
        data = mesh_file.read()
        if data.startswith(MAGIC):
            data = self._unpack(data)
        source = mesh_file.decoded(data)
        try:
            self.top: Json = json.loads(source.text, object_pairs_hook=Json)
        except json.JSONDecodeError as error:
            raise mesh_file.damaged(
                f"this is not the JSON of a glTF file: {error.msg}", source.place(error.pos)
            ) from None
        version = str(self.top["asset"]["version"])
        if not version.startswith("2"):
            raise mesh_file.damaged(f"this is glTF {quoted(version)}, and only glTF 2 can be read")
        for name in self.top.get("extensionsRequired", ()):
            if not name.startswith(READABLE):
                hint = "export it again without compression"
                raise mesh_file.damaged(f"the file needs the extension {quoted(name)}, which cannot be read", hint=hint)

    def _unpack(self, data: bytes) -> bytes:
        """The JSON chunk of a .glb file. Its binary chunk is the first buffer."""
        _, version, length = FILE_HEADER.unpack_from(data)
        if version != 2:
            raise self._mesh_file.damaged(f"this is glTF {version}, and only glTF 2 can be read")
        if len(data) < length:
            raise self._mesh_file.damaged(f"the file is cut short: it has {len(data):,} of its {length:,} bytes")
        chunks = []
        position = FILE_HEADER.size
        while position + CHUNK_HEADER.size <= length:
            size, kind = CHUNK_HEADER.unpack_from(data, position)
            position += CHUNK_HEADER.size
            chunks.append((kind, memoryview(data)[position : position + size]))
            position += size
        if not chunks:
            raise self._mesh_file.damaged("the file has no JSON")
        for number, (kind, chunk) in enumerate(chunks[1:]):
            if number == 0 and kind == b"BIN\0":
                self._binary = chunk
            elif len(chunk):
                self._mesh_file.omit_named("chunks", kind.decode("latin-1").strip("\0"))
        self._mesh_file.omit_tail(data[position:], "its last chunk")
        return bytes(chunks[0][1]).rstrip(b"\0")

    def entry(self, kind: str, index: object) -> Json:
        """An entry of one of the file's lists, such as its "nodes"."""
        entries = self.top.get(kind, ())
        if not (isinstance(index, int) and 0 <= index < len(entries) and isinstance(entries[index], Json)):
            raise self._mesh_file.damaged(
                f"the file refers to entry {quoted(str(index))} of its {kind}, which it lacks"
            )
        entry: Json = entries[index]
        entry.is_used = True
        return entry

    def view(self, index: int) -> memoryview:
        """The bytes of a buffer view."""
        view = self.entry("bufferViews", index)
        start, length = view.get("byteOffset", 0), view["byteLength"]
        data = self._buffer(view["buffer"])[start : start + length]
        if start < 0 or len(data) != length:
            raise self._mesh_file.damaged(f"buffer view {index} reaches past the end of its buffer")
        return data

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri = self.entry("buffers", index).get("uri")
            if uri is None:
                return self._binary
            file = self._mesh_file.look_for(uri)
            if not file:
                target = self._mesh_file.follow(uri)
                raise self._mesh_file.damaged(f"the buffer {target.problem}", hint=target.hint)
            self._buffers[index] = memoryview(self._mesh_file.read(file))
        return self._buffers[index]

    def accessor(self, index: int) -> NDArray[Any]:
        """An accessor's rows, as they are stored. Most are a view of their buffer, and cost nothing."""
        accessor = self.entry("accessors", index)
        shape = (accessor["count"], WIDTHS[accessor["type"]])
        kind = accessor["componentType"]
        if "bufferView" in accessor and "sparse" not in accessor:
            return self._rows(accessor, shape, kind)
        self._mesh_file.count(max(shape[0], 0))
        if "bufferView" in accessor:
            rows = self._rows(accessor, shape, kind).copy()
        else:
            rows = np.zeros(shape, COMPONENTS[kind])
        if sparse := accessor.get("sparse"):
            count = max(sparse["count"], 0)
            self._mesh_file.count(count)
            changed = self._rows(sparse["indices"], (count, 1), sparse["indices"]["componentType"])
            rows[changed.ravel()] = self._rows(sparse["values"], (count, shape[1]), kind)
        return rows

    def as_floats(self, index: int, rows: NDArray[Any]) -> NDArray[Any]:
        """A copy of some of an accessor's rows as floats. Normalised integers run from 0 or -1 to 1."""
        if rows.dtype.kind != "f" and self.entry("accessors", index).get("normalized"):
            rows = np.maximum(rows / np.iinfo(rows.dtype).max, -1)
        return rows.astype(np.float32)

    def _rows(self, place: Json, shape: tuple[int, int], kind: int) -> NDArray[Any]:
        dtype = np.dtype(COMPONENTS[kind])
        data = self.view(place["bufferView"])
        start = place.get("byteOffset", 0)
        size = shape[1] * dtype.itemsize
        stride = self.entry("bufferViews", place["bufferView"]).get("byteStride") or size
        if min(start, shape[0], stride - size) < 0 or start + (shape[0] - 1) * stride + size > len(data):
            raise self._mesh_file.damaged(f"an accessor reaches past the end of buffer view {place['bufferView']}")
        return np.ndarray(shape, dtype, data, start, (stride, dtype.itemsize))
