"""Random VRML 1.0 graphs draw the same after the upgrade as under a plain state machine."""

import random

import numpy as np
import pytest

from tests.language.dialects.support import Upgrade, transform_matrix

GROUPS = ("Separator", "Separator", "Group", "TransformSeparator", "Switch", "LOD", "WWWAnchor")
BINDINGS = ("OVERALL", "PER_FACE", "PER_PART_INDEXED", "PER_FACE_INDEXED", "PER_VERTEX", "PER_VERTEX_INDEXED")
POINTS = 5


class Graphs:
    """A node is (type, fields, children, name)."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.named = []

    def numbers(self, count, low=-2, high=2):
        return [round(self.random.uniform(low, high), 2) for _ in range(count)]

    def rows(self, count, width, low=-2, high=2):
        return [self.numbers(width, low, high) for _ in range(count)]

    def scale(self):
        return [self.random.choice([1, 1, 0.7, 1.4, -1, -1.2]) for _ in range(3)]

    def faces(self, most):
        return [index for _ in range(3) for index in (*self.random.sample(range(most), 3), -1)]

    def leaf(self):
        pick, rotation = self.random.choice, [*self.numbers(3, 0.1, 1), *self.numbers(1)]
        transform = {
            "translation": self.numbers(3),
            "rotation": rotation,
            "scaleFactor": self.scale(),
            "scaleOrientation": [0, 1, 1, 0.7],
            "center": self.numbers(3),
        }
        skewed = (np.diag([*self.scale(), 1]) + np.pad(self.rows(4, 3, -0.2, 0.2), ((0, 0), (0, 1)))).round(2)
        clear = [[pick([0, 0.25, 0.5])] for _ in range(pick([1, 1, 3]))]
        mapping = {"translation": self.numbers(2), "rotation": [pick([0, 0.6])], "scaleFactor": self.scale()[:2]}
        shape = ("IndexedFaceSet", {"coordIndex": self.faces(POINTS), "materialIndex": self.faces(6)})
        return pick(
            [
                ("Translation", {"translation": self.numbers(3)}),
                ("Rotation", {"rotation": rotation}),
                ("Scale", {"scaleFactor": self.scale()}),
                ("Transform", {name: value for name, value in transform.items() if pick([True, False])}),
                ("MatrixTransform", {"matrix": skewed.ravel().tolist()}),
                ("Coordinate3", {"point": self.rows(POINTS, 3)}),
                ("Material", {"diffuseColor": self.rows(pick([1, 2, 4]), 3, 0, 1), "transparency": clear}),
                ("MaterialBinding", {"value": pick(BINDINGS)}),
                ("ShapeHints", {"vertexOrdering": pick(["CLOCKWISE", "COUNTERCLOCKWISE"]), "shapeType": "SOLID"}),
                ("DirectionalLight", {"direction": self.numbers(3, 0.2, 1)}),
                ("Texture2", {"filename": pick(['""', '"a.png"'])}),
                ("Texture2Transform", {**mapping, "center": self.numbers(2)}),
                *[shape] * 4,
            ]
        )

    def node(self, depth):
        chance = self.random.random
        if self.named and chance() < 0.15:
            return self.random.choice(self.named)
        if depth and chance() < 0.3:
            kind = self.random.choice(GROUPS)
            count = self.random.choice([0, 1, 2, 3, 5, 8] + [60] * (depth == 1 and kind == "Group"))
            fields = {
                "Switch": {"whichChild": [self.random.choice([-3, -1, 0, 0, 1, 2])]},
                "LOD": {"range": [[5], [10]]},
                "WWWAnchor": {"name": '"next.wrl"'},
            }.get(kind, {})
            children = [self.node(depth - 1) for _ in range(count)]
        else:
            (kind, fields), children = self.leaf(), []
        node = (kind, fields, children, f"N{len(self.named)}" if chance() < 0.25 else None)
        self.named += [node] * bool(node[3])
        return node

    def world(self):
        first = [("Coordinate3", {"point": self.rows(POINTS, 3)}, [], None)]
        return ("Separator", {}, first + [self.node(3) for _ in range(14)], None)


def spelt(name, value):
    if isinstance(value, str):
        return value
    if isinstance(value[0], list) or name.endswith("Index"):
        return f"[ {', '.join(spelt('', entry) if isinstance(entry, list) else str(entry) for entry in value)} ]"
    return " ".join(map(str, value))


def text_of(node, defined):
    kind, fields, children, name = node
    if name in defined:
        return f"USE {name}"
    defined |= {name} - {None}
    body = [f"{field} {spelt(field, value)}" for field, value in fields.items()]
    body += [text_of(child, defined) for child in children]
    return f"{f'DEF {name} ' if name else ''}{kind} {{ {' '.join(body)} }}\n"


def plane_turn(angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def default_texture_points(points, coord_index):
    used = points[[index for index in coord_index if index >= 0]]
    sides = np.ptp(used, axis=0)
    return (points - used.min(axis=0))[:, np.argsort(-sides, kind="stable")[:2]] / sides.max()


def record(matrix, points, colours, clear, faces_left, lights, texture_points):
    """All that is seen of one triangle. `faces_left` is None if it has two sides."""
    corners = points @ matrix[:3, :3].T + matrix[:3, 3]
    front = np.linalg.inv(matrix[:3, :3]).T @ np.cross(points[1] - points[0], points[2] - points[0])
    front *= 0 if faces_left is None else (1 if faces_left else -1) / np.linalg.norm(front)
    shine = sum((light / np.linalg.norm(light) for light in lights), np.zeros(3))
    return np.concatenate([*corners, *colours, front, shine, *texture_points, [clear]])


def face_set(fields, state):
    material, binding = state["Material"], state["MaterialBinding"]["value"]
    diffuse, clear = material["diffuseColor"], material["transparency"]
    points = np.array(state["Coordinate3"]["point"])
    mapping = state["Texture2Transform"]
    texture_points = (default_texture_points(points, fields["coordIndex"]) - mapping["center"]) * mapping["scaleFactor"]
    texture_points = texture_points @ plane_turn(*mapping["rotation"]).T + mapping["center"] + mapping["translation"]
    texture_points *= state["Texture2"]["filename"] != '""'
    given = fields["materialIndex"]
    for face in range(3):
        corners = fields["coordIndex"][4 * face : 4 * face + 3]
        entries = {
            "OVERALL": [0] * 3,
            "PER_FACE": [face] * 3,
            "PER_VERTEX": corners,
            "PER_VERTEX_INDEXED": given[4 * face : 4 * face + 3],
        }.get(binding, [given[face]] * 3)
        entries = [entry % max(len(diffuse), len(clear)) for entry in entries]
        colours = [diffuse[min(entry, len(diffuse) - 1)] for entry in entries]
        mean_clear = np.mean([clear[min(entry, len(clear) - 1)] for entry in entries])
        ordering = state["ShapeHints"].get("vertexOrdering")
        ccw = ordering and ordering == "COUNTERCLOCKWISE"
        yield record(
            state["matrix"], points[corners], colours, mean_clear, ccw, state["lights"], texture_points[corners]
        )


def traverse(node, state):
    """The standard's traversal, with one state that each node changes."""
    kind, fields, children, _ = node
    if kind in GROUPS:
        saved, which = dict(state), fields.get("whichChild", [0 if kind == "LOD" else -3])[0]
        for child in children if which == -3 else children[which : which + 1] if which >= 0 else []:
            yield from traverse(child, state)
        if kind in ("Separator", "WWWAnchor"):
            state.update(saved)
        elif kind == "TransformSeparator":
            state["matrix"] = saved["matrix"]
    elif kind == "IndexedFaceSet":
        yield from face_set(fields, state)
    elif kind == "DirectionalLight":
        state["lights"] = [*state["lights"], state["matrix"][:3, :3] @ fields["direction"]]
    elif kind == "MatrixTransform":
        state["matrix"] = state["matrix"] @ np.reshape(fields["matrix"], (4, 4)).T
    elif kind in ("Translation", "Rotation", "Scale", "Transform"):
        still, zero = (0, 0, 1, 0), (0, 0, 0)
        usual = {"translation": zero, "rotation": still, "scaleFactor": (1, 1, 1), "scaleOrientation": still}
        state["matrix"] = state["matrix"] @ transform_matrix(*(usual | {"center": zero} | fields).values())
    else:
        state[kind] = fields


def triangles_of(shape):
    geometry, appearance = shape.geometry, shape.appearance
    index, points = geometry["coordIndex"], geometry["coord"]["point"]
    for face in range(len(index) // 4):
        span = slice(4 * face, 4 * face + 3)
        colours = [shape.material["diffuseColor"]] * 3
        if geometry["color"]:
            own = geometry["colorIndex"]
            by_face = [own[face] if len(own) else face] * 3
            colours = geometry["color"]["color"][
                (own if len(own) else index)[span] if geometry["colorPerVertex"] else by_face
            ]
        texture_points = np.zeros((3, 2))
        if appearance["texture"] and geometry["texCoord"]:
            own = geometry["texCoordIndex"]
            texture_points = geometry["texCoord"]["point"][(own if len(own) else index)[span]]
        elif appearance["texture"]:
            texture_points = default_texture_points(points, index)[index[span]]
        if mapping := appearance["textureTransform"]:  # 6.49
            turned = (texture_points + mapping["translation"] + mapping["center"]) @ plane_turn(mapping["rotation"]).T
            texture_points = turned * mapping["scale"] - mapping["center"]
        ccw = geometry["ccw"] if geometry["solid"] else None
        clear = shape.material["transparency"]
        yield record(shape.matrix, points[index[span]], colours, clear, ccw, shape.lights, texture_points)


@pytest.mark.parametrize("seed", range(200))
def test_the_same_triangles_colours_sides_lights_and_texture(seed):
    world = Graphs(seed).world()
    state = {
        "matrix": np.eye(4),
        "lights": [],
        "Coordinate3": None,
        "Material": {"diffuseColor": [[0.8] * 3], "transparency": [[0]]},
        "MaterialBinding": {"value": "OVERALL"},
        "ShapeHints": {},
        "Texture2": {"filename": '""'},
        "Texture2Transform": {"translation": [0, 0], "rotation": [0], "scaleFactor": [1, 1], "center": [0, 0]},
    }
    expected = list(traverse(world, state))
    upgrade = Upgrade(text_of(world, set()))
    found = [triangle for shape in upgrade.drawn for triangle in triangles_of(shape)]
    assert all(min(transform["scale"]) > 0 for transform in upgrade.all("Transform"))
    assert len(found) == len(expected)
    for triangle in expected:
        allowed = 1e-4 * (1 + np.abs(triangle).max()) * np.ones(len(triangle))
        allowed[-1] = 1 / 60  # a face takes the mean transparency of its vertices, to the nearest 32nd
        errors = (np.abs(np.array(found) - triangle) / allowed).max(axis=1)
        assert errors.min() <= 1, (triangle, found[errors.argmin()])
        found.pop(errors.argmin())
