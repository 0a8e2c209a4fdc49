"""Collects the JSON of a glTF file and its one buffer, and packs the two as GLB."""

import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vrmltool.common.diagnostics import CallError
from vrmltool.common.maths import FLOAT32_MAX

Json = dict[str, Any]

VERTEX_DATA, INDEX_DATA = 34962, 34963
COMPONENT_TYPES = {"uint16": 5123, "uint32": 5125, "float32": 5126}
LARGEST_FILE = 2**32 - 1


class GltfDocument:
    def __init__(self) -> None:
        self.lists: dict[str, list[Json]] = defaultdict(list)  # The top-level arrays, by name.
        self.extensions: set[str] = set()
        self._pieces: list[bytes] = []
        self._length = 0

    def add(self, kind: str, entry: Json) -> int:
        """Append to a top-level array, and give the entry's number."""
        self.lists[kind].append(entry)
        return len(self.lists[kind]) - 1

    def extend(self, entry: Json, name: str, content: Json) -> None:
        self.extensions.add(name)
        entry.setdefault("extensions", {})[name] = content

    def view(self, data: bytes, target: int | None = None) -> int:
        entry = {"buffer": 0, "byteOffset": self._length, "byteLength": len(data)}
        padding = bytes(-len(data) % 4)
        self._pieces += (data, padding)
        self._length += len(data) + len(padding)
        return self.add("bufferViews", entry | {"target": target} if target else entry)

    def accessor(self, rows: NDArray[Any], target: int | None = None, *, bounded: bool = False) -> int:
        """Store scalars or vectors, and return the accessor's number. glTF needs positions and times `bounded`."""
        entry: Json = {
            "bufferView": self.view(rows.astype(rows.dtype.newbyteorder("<"), copy=False).tobytes(), target),
            "componentType": COMPONENT_TYPES[rows.dtype.name],
            "count": len(rows),
            "type": "SCALAR" if rows.ndim == 1 else f"VEC{rows.shape[1]}",
        }
        if bounded:
            columns = np.ascontiguousarray(rows.reshape(len(rows), -1).T)
            entry |= {"min": columns.min(axis=1).tolist(), "max": columns.max(axis=1).tolist()}
        return self.add("accessors", entry)

    def glb(self, top: Json) -> bytes:
        """Return the file. `top` has the members that are not top-level arrays."""
        if self._length:
            self.add("buffers", {"byteLength": self._length})
        document = top | {kind: entries for kind, entries in self.lists.items() if entries}
        if self.extensions:
            document["extensionsUsed"] = sorted(self.extensions)
        text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        size = 20 + len(text) + (8 + self._length if self._length else 0)
        if size > LARGEST_FILE:
            raise CallError("a .glb file cannot be larger than 4 GB; ask for fewer times or a part of the world")
        binary = [struct.pack("<I4s", self._length, b"BIN\0"), *self._pieces] if self._length else []
        return b"".join([struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON"), text, *binary])


def to_float32(numbers: NDArray[Any]) -> NDArray[np.float32]:
    """Convert numbers to float32, clamped so that all are finite."""
    return np.asarray(np.nan_to_num(numbers).clip(-FLOAT32_MAX, FLOAT32_MAX), np.float32)
