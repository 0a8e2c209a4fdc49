"""Upgrades a small world as a user would, and reads the result back."""

from typing import NamedTuple

import numpy as np

from tests.support import VRML1, load
from vrmltool.common.diagnostics import Sink
from vrmltool.common.limits import Limits
from vrmltool.common.source import Source
from vrmltool.files.options import ReadOptions
from vrmltool.language.syntax.printing.printer import format_document
from vrmltool.tools.upgrade.text import upgraded_tree

TRIANGLE = "Coordinate3 { point [ 0 0 0, 1 0 0, 0 1 0, 1 1 0 ] }\n"
TWO_FACES = "IndexedFaceSet { coordIndex [ 0, 1, 2, -1, 2, 1, 3, -1 ] }\n"


def turn(x, y, z, angle):
    axis = np.array([x, y, z]) / (np.linalg.norm([x, y, z]) or 1)
    matrix = np.eye(4)
    matrix[:3, :3] = (
        np.cos(angle) * np.eye(3)
        + np.sin(angle) * np.cross(np.eye(3), axis)
        + (1 - np.cos(angle)) * np.outer(axis, axis)
    )
    return matrix


def shift(vector):
    matrix = np.eye(4)
    matrix[:3, 3] = vector
    return matrix


def transform_matrix(translation, rotation, scale, axes, center):
    """The product that both standards give for a Transform."""
    stretch = turn(*axes) @ np.diag([*scale, 1]) @ turn(*axes).T
    return shift(translation) @ shift(center) @ turn(*rotation) @ stretch @ shift(-np.array(center))


class Drawn(NamedTuple):
    geometry: object
    appearance: object
    matrix: np.ndarray
    lights: list  # the directions, in the world, of the directional lights that reach it

    @property
    def material(self):
        return self.appearance and self.appearance["material"]

    @property
    def position(self):
        return tuple(self.matrix[:3, 3].round(6).tolist())


def drawn(nodes, matrix=None, lights=()):
    matrix = np.eye(4) if matrix is None else matrix
    lights = [*lights, *(matrix[:3, :3] @ node["direction"] for node in nodes if node.kind.name == "DirectionalLight")]
    found = []
    for node in nodes:
        match node.kind.name:
            case "Shape":
                found.append(Drawn(node["geometry"], node["appearance"], matrix, lights))
            case "Transform":
                fields = [node[name] for name in ("translation", "rotation", "scale", "scaleOrientation", "center")]
                found += drawn(node["children"], matrix @ transform_matrix(*fields), lights)
            case "Group" | "Anchor":
                found += drawn(node["children"], matrix, lights)
            case "LOD":
                found += drawn(node["level"][:1], matrix, lights)
            case "Switch" if node["whichChoice"] >= 0:
                found += drawn([node["choice"][node["whichChoice"]]], matrix, lights)
    return found


class Upgrade:
    """A text that has no header is VRML 1.0."""

    def __init__(self, text, limits=None):
        limits, self.sink = limits or Limits(), Sink()
        source = Source(
            "test.wrl", text if text.startswith(("#VRML", "#Inventor")) else f"{VRML1}Separator {{ {text}\n}}"
        )
        self.text = format_document(upgraded_tree(source, self.sink, ReadOptions(limits=limits))[0], limits)
        world = load(self.text)
        self.scene = world.scene
        self.errors = [diagnostic.code for diagnostic in world.sink.diagnostics if diagnostic.severity == "error"]
        self.warnings = [
            diagnostic.message for diagnostic in self.sink.diagnostics if diagnostic.code == "approximated"
        ]
        self.words = " ".join(self.text.split()[3:])

    @property
    def drawn(self):
        assert not self.errors
        return drawn(self.scene.roots)

    def all(self, kind):
        return [node for node in self.scene.nodes if node.kind.name == kind]

    def one(self, kind):
        (node,) = self.all(kind)
        return node

    def says(self, phrase):
        """Whether an approximation is both a warning and a comment."""
        comments = [line for line in self.text.splitlines() if "# upgrade: " in line]
        return any(phrase in text for text in self.warnings) and any(phrase in text for text in comments)
