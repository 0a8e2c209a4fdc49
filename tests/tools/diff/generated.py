"""Generates worlds with every node type, and every single edit of them that `diff` has to report.

The worlds are built so that each field has an effect. What is left alone is in EQUIVALENT, which follows docs/diff.md.
"""

import copy
import io
import random
from dataclasses import dataclass, field
from functools import partial
from itertools import count

import numpy as np
from PIL import Image

import vrmltool
from tests.support import vrml, write_world
from vrmltool.language.schema import VRML97, Trait
from vrmltool.language.schema.fields import Element

# Hints for a browser and WorldInfo make no difference. Nor does `convex`, while the faces are convex.
EQUIVALENT = {"bboxCenter", "bboxSize", "title", "info", "convex"}
OTHER_WORDS = {"style": "BOLD", "fogType": "EXPONENTIAL", "justify": ["END"], "family": ["SANS"]}
FIELDS_OF_PROTO = "eventIn SFRotation turn eventOut SFTime touched exposedField SFColor tint 0 1 0 field SFFloat mass 1"


@dataclass(eq=False)
class Written:
    """A node as it will be written. `joins` are its IS statements."""

    type: str
    fields: dict
    name: str
    joins: dict = field(default_factory=dict)

    def text(self):
        words = [f"{name} {value_text(value)}" for name, value in self.fields.items() if name not in self.joins]
        words += [f"{name} IS {outer}" for name, outer in self.joins.items()]
        return f"DEF {self.name} {self.type} {{ {' '.join(words)} }}\n"

    def walk(self):
        yield self
        for value in self.fields.values():
            for member in value if isinstance(value, list) else [value]:
                if isinstance(member, Written):
                    yield from member.walk()


def value_text(value):
    if isinstance(value, Written):
        return value.text()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return f'"{value}"'
    if isinstance(value, list):
        return f"[ {', '.join(map(value_text, value))} ]"
    return " ".join(map(value_text, value)) if isinstance(value, tuple) else repr(value)


def image(colour):
    stream = io.BytesIO()
    Image.new("RGB", (2, 2), colour).save(stream, "PNG")
    return stream.getvalue()


def linked_files(colour, size):
    """Return each linked file's bytes. Other arguments give other bytes for all of them."""
    return {
        "skin.png": image(colour),
        "sky.png": image(colour),
        "film.gif": image(colour),
        "tune.wav": f"RIFF{size}".encode(),
        "code.js": f"function initialize() {{ count = {size}; }}".encode(),
        "part.wrl": f"#VRML V2.0 utf8\nShape {{ geometry Sphere {{ radius {size} }} }}".encode(),
        "library.wrl": f"#VRML V2.0 utf8\nPROTO Lamp [ ] {{ PointLight {{ radius {size} }} }}".encode(),
    }


class World:
    """The seed decides the values, how the nodes are nested, and which further nodes a Script or a ROUTE reaches."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.files = linked_files("red", 1)
        self.routes = []
        self._numbers = iter(range(1, 10_000))
        self.body = self._proto_body()
        self.top = self.node("Group", children=self._members())
        self._add_routes()

    def node(self, type_name, **fields):
        return Written(type_name, fields, f"{type_name}{next(self._numbers)}")

    def vector(self, width=3, low=0.2, high=0.7):
        return tuple(round(self.chance.uniform(low, high), 3) for _ in range(width))

    def vectors(self, number, width=3):
        return [self.vector(width) for _ in range(number)]

    def directions(self, number):
        return [tuple((np.array(vector) / np.linalg.norm(vector)).tolist()) for vector in self.vectors(number)]

    def transform(self, *children):
        values = {name: self.vector() for name in ("translation", "center")}
        values |= {name: self.vector(4) for name in ("rotation", "scaleOrientation")}
        return self.node("Transform", **values, scale=(0.9, 1.2, 1.6), children=list(children))

    def shape(self, geometry=None, texture=None):
        appearance = self.node("Appearance", material=self.node("Material", diffuseColor=self.vector()))
        if texture:
            mapping = self.node("TextureTransform", rotation=0.3, scale=(2.0, 3.0))
            appearance.fields |= {"texture": texture, "textureTransform": mapping}
        return self.node("Shape", appearance=appearance, geometry=geometry or self.node("Box", size=self.vector()))

    def _vertex_data(self, number):
        return {
            "color": self.node("Color", color=self.vectors(number)),
            "normal": self.node("Normal", vector=self.directions(number)),
            "texCoord": self.node("TextureCoordinate", point=self.vectors(number, 2)),
        }

    def _shapes(self):
        node = self.node

        def points():
            return {"coord": node("Coordinate", point=self.vectors(4)), "color": node("Color", color=self.vectors(4))}

        index = [0, 1, 2, -1, 1, 3, 2, -1]
        indices = {name: list(index) for name in ("coordIndex", "colorIndex", "normalIndex", "texCoordIndex")}
        faces = node("IndexedFaceSet", **(points() | self._vertex_data(4)), **indices)
        heights = list(self.vector(9))
        grid = node("ElevationGrid", xDimension=3, zDimension=3, height=heights, **self._vertex_data(9))
        lines = node("IndexedLineSet", **points(), coordIndex=list(index), colorIndex=list(index))
        font = node("FontStyle", size=2.0)
        plain = [node(name) for name in ("Cone", "Cylinder", "Sphere", "Extrusion")]
        plain += [lines, node("PointSet", **points()), node("Text", string=["ab", "c"], fontStyle=font)]
        return [
            self.shape(faces, node("ImageTexture", url=["skin.png"])),
            self.shape(grid, node("PixelTexture", image=(1, 1, 3, 255))),
            self.shape(texture=node("MovieTexture", url=["film.gif"])),
            *map(self.shape, plain),
        ]

    def _members(self):
        node, shape = self.node, self.shape
        members = [self.transform(member) for member in self._shapes()]
        for name, kind in VRML97.items():
            if Trait.POINTING_SENSOR in kind.traits or name == "DirectionalLight":
                members.append(self.transform(node(name), shape(), shape()))
            elif Trait.INTERPOLATOR in kind.traits:
                width = kind.fields["keyValue"].type.width
                values = self.directions(2) if width == 3 else self.vectors(2, width)
                members.append(node(name, key=[0.0, 1.0], keyValue=values))
            elif Trait.BINDABLE in kind.traits:
                members += [node(name), self.transform(node(name))]
        held = self.transform(shape(), shape())
        script = node("Script", url=["code.js"], count=0.0, held=held)
        members += [
            self.transform(node("Anchor", url=["places/paris.wrl"], children=[shape()])),
            self.transform(node("Billboard", children=[shape()])),
            self.transform(node("Collision", proxy=shape(), children=[shape()])),
            self.transform(node("LOD", range=[5.0], level=[shape(), shape()])),
            node("Switch", whichChoice=0, choice=[shape(), shape()]),
            self.transform(node("Inline", url=["part.wrl"])),
            self.transform(node("Sound", source=node("AudioClip", url=["tune.wav"]))),
            self.transform(node("ProximitySensor", size=self.vector()), node("VisibilitySensor", size=self.vector())),
            self.transform(node("PointLight"), node("SpotLight")),
            node("Background", frontUrl=["sky.png"]),
            node("TimeSensor", startTime=1_000_000_005.0),
            node("WorldInfo"),
            node("Lamp"),
            node("Knob", mass=2.0),
            script,
        ]
        # Some of the members go into further groups.
        for _ in range(4):
            self.chance.shuffle(members)
            members[:3] = [self.transform(*members[:3])]
        return members

    def _proto_body(self):
        sensor, shape = self.node("TouchSensor"), self.shape()
        sensor.joins["touchTime"] = "touched"
        shape.fields["appearance"].fields["material"].joins["emissiveColor"] = "tint"
        body = self.node("Transform", children=[sensor, shape])
        body.joins["set_rotation"] = "turn"
        return body

    def _add_routes(self):
        def any_of(type_name):
            return self.chance.choice([node for node in self.top.walk() if node.type == type_name]).name

        timer, knob = any_of("TimeSensor"), any_of("Knob")
        self.routes += [[knob, "touched", timer, "startTime"]]
        for interpolator, type_name, target in (
            ("OrientationInterpolator", "Knob", "turn"),
            ("PositionInterpolator", "Transform", "translation"),
            ("ColorInterpolator", "Material", "diffuseColor"),
            ("CoordinateInterpolator", "Coordinate", "point"),
            ("NormalInterpolator", "Normal", "vector"),
            ("ScalarInterpolator", "PointLight", "intensity"),
        ):
            self.routes.append([timer, "fraction_changed", any_of(interpolator), "set_fraction"])
            self.routes.append([any_of(interpolator), "value_changed", any_of(type_name), target])

    def nodes(self):
        return [*self.top.walk(), *self.body.walk()]

    def save(self, folder):
        text = 'EXTERNPROTO Lamp [ ] "library.wrl#Lamp"\n'
        text += f"PROTO Knob [ {FIELDS_OF_PROTO} ] {{ {self.body.text()} }}\n{self.top.text()}"
        text += "".join("ROUTE {}.{} TO {}.{}\n".format(*route) for route in self.routes)
        # A Script has to declare its own fields.
        text = text.replace(" count ", " field SFFloat count ").replace(" held ", " field SFNode held ")
        path = write_world(folder / "w.wrl", text)
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        return path


def other_value(spec, value):
    """Return a value of the field that differs from this one in one number or word."""
    kind = spec.type
    if spec.name in OTHER_WORDS:
        return OTHER_WORDS[spec.name]
    if spec.resource:  # The file keeps its name, and is looked for in another folder.
        return [f"elsewhere/{url}" for url in value or ["new"]]
    if kind.element is Element.STRING:
        return ["EXAMINE"] if kind.many else "other"
    if kind.element is Element.BOOL:
        return not value
    if kind.element is Element.IMAGE:
        return (*value[:3], 254)
    numbers = np.array(value, int if kind.element is Element.INT else float).ravel()
    if not len(numbers):
        numbers = np.full(kind.width, 0.25)
    elif kind.element is Element.INT:
        numbers[0] = 3 if kind.many else 1 + (numbers[0] > 0)
    else:
        position = 3 if kind.width == 4 else 0  # The axis of a rotation by nothing has no effect.
        numbers[position] += -0.25 if numbers[position] > 0.5 else 0.25
    if kind.many:
        return [tuple(row) for row in numbers.reshape(-1, kind.width).tolist()]
    return tuple(numbers.tolist())


def field_edits(world):
    for node in world.nodes():
        for name, spec in VRML97[node.type].fields.items() if node.type in VRML97 else ():
            if not spec.holds_value or name in EQUIVALENT or name in node.joins:
                continue
            if spec.holds_nodes:
                if node.fields.get(name) and not spec.type.many:
                    yield f"{node.name}.{name} emptied", partial(empty, node.name, name)
            elif has_effect(node, name):
                yield set_field(node, name, other_value(spec, node.fields.get(name, spec.default)))
        for name in node.fields.keys() & {"mass", "count"}:
            yield set_field(node, name, 7.0)


def empty(node_name, name, nodes, _world):
    del nodes[node_name].fields[name]


def reverse(node_name, name, nodes, _world):
    nodes[node_name].fields[name].reverse()


def drop_is(node_name, name, nodes, _world):
    del nodes[node_name].joins[name]


def has_effect(node, name):
    """Whether a field does anything. Given normals are not smoothed, and a Transform may have nothing to place."""
    if name == "creaseAngle":
        return "normal" not in node.fields
    if node.type != "Transform":
        return True
    if name in ("center", "scaleOrientation") and "scale" not in node.fields:
        return False
    placed = {"Shape", "Inline", "Viewpoint", "Sound", "ProximitySensor", "PointLight", "Knob"}
    return any(member.type in placed for member in node.walk())


def set_field(node, name, value):
    def edit(nodes, _world):
        nodes[node.name].fields[name] = value

    return f"{node.name}.{name} = {value}", edit


def parent_edits(world):
    """Move a node to a parent that differs from its own in nothing but what it does to its children."""
    parents = [node for node in world.top.walk() if "children" in node.fields]
    for parent in parents:
        siblings = parent.fields["children"]
        is_acting = [member.type == "DirectionalLight" or member.type.endswith("Sensor") for member in siblings]
        has_scope = len(siblings) == 3 and is_acting[0] and siblings[1].type == "Shape"
        if has_scope or parent.type in ("Anchor", "Billboard", "Collision"):
            for member in siblings:
                yield f"{member.name} leaves {parent.name}", leave(parent.name, member.name)
    for node in world.top.walk():
        for name in node.fields.keys() & {"level", "choice"}:
            yield f"{node.name}.{name} reversed", partial(reverse, node.name, name)
        if node.type == "Script":
            yield "the Script's children reversed", partial(reverse, node.fields["held"].name, "children")


def leave(parent_name, member_name):
    """Return an edit that moves a node out of its group, into one beside it that has the same place."""

    def edit(nodes, world):
        parent, member = nodes[parent_name], nodes[member_name]
        parent.fields["children"].remove(member)
        holder = next(node for node in world.top.walk() if parent in node.fields.get("children", ()))
        twin = Written("Transform", {**parent.fields, "children": [member]}, "Twin")
        holder.fields["children"].append(twin if parent.type == "Transform" else member)

    return edit


def route_edits(world):
    types = {node.name: node.type for node in world.nodes()}
    for number, route in enumerate(world.routes):
        yield f"ROUTE {route} removed", lambda _, world, number=number: world.routes.pop(number)
        for other in [node.name for node in world.top.walk() if node.type == types[route[2]]][:4]:
            if other != route[2]:
                yield f"ROUTE {route} led to {other}", reroute(number, other)


def reroute(number, target):
    def edit(_nodes, world):
        world.routes[number][2] = target

    return edit


def is_edits(world):
    for node in world.body.walk():
        for name in node.joins:
            yield f"{node.name}.{name} loses its IS", partial(drop_is, node.name, name)


def file_edits(_world):
    for name, content in linked_files("blue", 2).items():
        yield f"{name} edited", lambda _, world, name=name, content=content: world.files.update({name: content})


KINDS_OF_EDIT = (field_edits, parent_edits, route_edits, is_edits, file_edits)


def missed_edits(seed, scratch, most_of_a_kind):
    """Try some edits of each kind, one at a time. Return how many were tried, and those that `diff` did not report."""
    world = World(seed)
    original = vrmltool.load(world.save(scratch / "old"))
    folders = count()
    tried, missed = 0, []
    for kind in KINDS_OF_EDIT:
        edits = sorted(kind(world), key=lambda edit: edit[0])
        for description, edit in world.chance.sample(edits, min(most_of_a_kind[kind], len(edits))):
            edited = copy.deepcopy(world)
            edit({node.name: node for node in edited.nodes()}, edited)
            tried += 1
            if not vrmltool.diff(original, edited.save(scratch / f"new{next(folders)}")):
                missed.append(description)
    return tried, missed


def changes_from_print(seed, scratch):
    path = World(seed).save(scratch / "old")
    path.with_name("printed.wrl").write_bytes(vrml("print", path).stdout_bytes)
    return vrmltool.diff(path, path.with_name("printed.wrl"))
