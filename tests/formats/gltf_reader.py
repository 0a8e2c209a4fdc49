"""Reads and plays a .glb by the glTF 2.0 specification, sharing no code with the exporter."""

import io
import json
import struct

import numpy as np
from PIL import Image

TYPES = {5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
CORNERS = {0: 1, 1: 2, 4: 3}


class Glb:
    def __init__(self, data):
        magic, version, size, length, kind = struct.unpack_from("<4sIII4s", data)
        assert (magic, version, size, kind, length % 4) == (b"glTF", 2, len(data), b"JSON", 0)
        self.json = json.loads(data[20 : 20 + length])
        self._binary = data[28 + length :]

    def __getitem__(self, name):
        return self.json.get(name, [])

    def named(self, name):
        (node,) = (node for node in self["nodes"] if node.get("name") == name)
        return node

    def view(self, number):
        view = self["bufferViews"][number]
        assert view["byteOffset"] % 4 == 0
        return memoryview(self._binary)[view["byteOffset"] : view["byteOffset"] + view["byteLength"]]

    def array(self, number):
        accessor = self["accessors"][number]
        numbers = np.frombuffer(self.view(accessor["bufferView"]), TYPES[accessor["componentType"]])
        rows = numbers.reshape(accessor["count"], WIDTHS[accessor["type"]])
        assert np.isfinite(rows).all()
        if "min" in accessor:
            assert (accessor["min"], accessor["max"]) == (rows.min(axis=0).tolist(), rows.max(axis=0).tolist())
        return rows

    def attribute(self, name, mesh=0):
        return self.array(self["meshes"][mesh]["primitives"][0]["attributes"][name])

    def image(self, number=0):
        return Image.open(io.BytesIO(self.view(self["images"][number]["bufferView"])))

    def placed(self, time=None):
        """Each node, as animated at the time or else at rest, with its matrix to the world."""
        nodes = [dict(node) for node in self["nodes"]]
        for animation in self["animations"] if time is not None else ():
            for channel in animation["channels"]:
                target = channel["target"]
                sampler = animation["samplers"][channel["sampler"]]
                nodes[target["node"]][target["path"]] = self._sample(sampler, time)
        waiting = [(number, np.eye(4)) for number in self["scenes"][0].get("nodes", ())]
        for number, parent in waiting:
            matrix = parent @ _matrix(nodes[number])
            waiting += [(child, matrix) for child in nodes[number].get("children", ())]
            yield nodes[number], matrix

    def elements(self, time=None):
        """For each mesh that is shown: (n, corners, 3) in the world."""
        for node, matrix in self.placed(time):
            if "mesh" in node and matrix[:3, :3].any():
                (primitive,) = self["meshes"][node["mesh"]]["primitives"]
                points = self.array(primitive["attributes"]["POSITION"]).astype(float)
                for weight, target in zip(node.get("weights", ()), primitive.get("targets", ()), strict=False):
                    points += weight * self.array(target["POSITION"]) if weight else 0
                indices = self.array(primitive["indices"]) if "indices" in primitive else np.arange(len(points))
                yield (points @ matrix[:3, :3].T + matrix[:3, 3])[indices.reshape(-1, CORNERS[primitive["mode"]])]

    def measures(self, time=None):
        """The area, and the box as six numbers or None."""
        area, corners = 0.0, []
        for each in self.elements(time):
            corners += [each.min(axis=(0, 1)), each.max(axis=(0, 1))]
            if each.shape[1] == 3:
                area += np.linalg.norm(np.cross(each[:, 1] - each[:, 0], each[:, 2] - each[:, 0]), axis=1).sum() / 2
        return area, [*np.min(corners, axis=0), *np.max(corners, axis=0)] if corners else None

    def _sample(self, sampler, time):
        times = self.array(sampler["input"]).ravel()
        assert (np.diff(times) > 0).all()
        values = self.array(sampler["output"]).reshape(len(times), -1).astype(float)
        if sampler["interpolation"] == "STEP":
            return values[max(np.searchsorted(times, np.float32(time), "right") - 1, 0)]
        return np.array([np.interp(np.float32(time), times, column) for column in values.T])


def _matrix(node):
    quaternion = np.array(node.get("rotation", (0, 0, 0, 1.0)))
    *axis, w = quaternion / np.linalg.norm(quaternion)
    skew = np.cross(np.eye(3), axis)
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * skew + 2 * skew @ skew) * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix
