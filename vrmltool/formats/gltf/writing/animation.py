"""Writes the one animation of a glTF file."""

from collections.abc import Sequence

import numpy as np

from vrmltool.common.maths import Floats, Indices
from vrmltool.formats.gltf.writing.document import GltfDocument, Json, to_float32


class Animation:
    """An animation whose time 0 is the first of the times, and which lasts until the last."""

    def __init__(self, document: GltfDocument, times: Sequence[float]) -> None:
        self._document = document
        self._seconds = (np.array(times) - times[0]).astype(np.float32)
        self._inputs: dict[bytes, int] = {}
        self._channels: list[Json] = []
        self._samplers: list[Json] = []

    def add(self, node: int, path: str, frames: Indices, values: Floats, interpolation: str = "LINEAR") -> None:
        """Animate one property of a node. `values` has a row for each of the rising `frames`."""
        seconds = np.append(self._seconds[frames], self._seconds[-1])
        kept = np.append(seconds[:-1] < seconds[1:], True)  # float32 may not tell two times apart.
        seconds, values = seconds[kept], to_float32(np.concatenate((values, values[-1:]))[kept])
        if (key := seconds.tobytes()) not in self._inputs:
            self._inputs[key] = self._document.accessor(seconds, bounded=True)
        output = self._document.accessor(values.ravel() if path == "weights" else values)
        self._channels.append({"sampler": len(self._samplers), "target": {"node": node, "path": path}})
        self._samplers.append({"input": self._inputs[key], "output": output, "interpolation": interpolation})

    def finish(self) -> None:
        if self._channels:
            entry = {"name": "Simulation", "channels": self._channels, "samplers": self._samplers}
            self._document.add("animations", entry)
