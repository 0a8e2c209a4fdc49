"""Kinds of fault to plant in a world. Each gives every place where it can be planted, as an edit of one line."""

import re
from functools import cached_property

from vrmltool.common.diagnostics import Edit
from vrmltool.language.schema import Dialect, Element
from vrmltool.language.schema.fields import MFColor, MFNode, SFBool, SFColor, SFEnum, SFRotation, SFString, SFVec3f
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.numbers import spellings

FAULTS = {}


def fault(planter):
    FAULTS[planter.__name__.replace("_", " ")] = planter
    return planter


class Ground:
    """A clean world, with its parts listed."""

    def __init__(self, scene):
        self.text = scene.document.source.text
        self.document = scene.document
        self.vrml1 = scene.document.dialect is Dialect.VRML1
        self.items = tree.walk(scene.document.items)
        self.scopes = [scene]
        for scope in self.scopes:
            self.scopes += [each.body for each in scope.prototypes if each.body]
        types = scene.document.dialect.node_types
        self.nodes = [node for scope in self.scopes for node in scope.nodes if types.get(node.kind.name) is node.kind]

    def of(self, kind):
        return [item for item in self.items if isinstance(item, kind)]

    @cached_property
    def fields(self):
        """(node, the field's description, the field as written), for those with a value of their own."""
        return [
            (node, node.kind.fields[item.name], item)
            for node in self.nodes
            for item in node.syntax.items
            if isinstance(item, tree.Field) and item.name in node.values and item.name in node.kind.fields
        ]

    def values(self, *types):
        return [item.value for _, spec, item in self.fields if spec.type in types]

    def without(self, offset):
        """The edit that deletes one mark, and leaves a space only where two words would run together."""
        return Edit(offset, offset + 1, " " if re.fullmatch(r"\S\S\S", self.text[offset - 1 : offset + 2]) else "")

    def opening(self, node):
        """The offset just after a node's opening brace."""
        return re.compile(r"(?:[^{#]|#.*)*+\{").match(self.text, node.type_start).end()


def numbers(value, most=60):
    runs = value.items if isinstance(value, tree.List) else [value]
    return [match for run in runs for match, _ in zip(spellings(run), range(most), strict=False)]


def instead_of(match, text):
    return Edit(*match.span(), text)


def insert(offset, text):
    return Edit(offset, offset, text)


@fault
def misspelt_field(ground):
    return [Edit(item.start + 2, item.start + 3, "") for _, _, item in ground.fields if len(item.name) > 4]


@fault
def foreign_field(ground):
    return [insert(ground.opening(node.syntax), " weight 12 ") for node in ground.nodes]


@fault
def repeated_field(ground):
    return [insert(item.start, f"{item.name} 1 1 1 ") for _, spec, item in ground.fields if spec.type is SFColor]


@fault
def misspelt_node(ground):
    return [insert(node.syntax.type_start + 2, node.syntax.type[1]) for node in ground.nodes]


@fault
def foreign_node(ground):
    return [Edit(node.syntax.type_start, node.place().end, "Gadget") for node in ground.nodes]


@fault
def misplaced_node(ground):
    lists = [value for value in ground.values(MFNode) if isinstance(value, tree.List)]
    return [insert(value.start + 1, " Cone { } ") for value in lists]


@fault
def no_children_keyword(ground):
    bare = [item for _, _, item in ground.fields if item.name == "children" and isinstance(item.value, tree.Node)]
    return [Edit(item.start, item.value.start, "") for item in bare]


@fault
def undefined_use(ground):
    return [insert(use.end, "x9") for use in ground.of(tree.Use)]


@fault
def illegal_name(ground):
    return [insert(node.syntax.start, "DEF 3d ") for node in ground.nodes if not node.name]


@fault
def route_to_no_node(ground):
    return [insert(end.end, "x9") for route in ground.of(tree.Route) for end in (route.from_node, route.to_node)]


@fault
def route_to_no_event(ground):
    return [insert(end.end, "x9") for route in ground.of(tree.Route) for end in (route.from_event, route.to_event)]


@fault
def route_of_wrong_type(ground):
    routes = {route.start: route for route in ground.of(tree.Route)}
    timed = [each for scope in ground.scopes for each in scope.routes if each.source_field == "fraction_changed"]
    events = [routes[each.place.start].from_event for each in timed if each.source.kind.name == "TimeSensor"]
    return [Edit(event.start, event.end, "isActive") for event in events]


@fault
def route_without_to(ground):
    return [Edit(route.from_event.end, route.to_node.start, " ") for route in ground.of(tree.Route)]


@fault
def undeclared_is(ground):
    return [insert(link.end, "x9") for link in ground.of(tree.Is)]


@fault
def unknown_field_type(ground):
    return [insert(each.type_start + 3, each.type[2]) for each in ground.of(tree.Declaration) if each.type]


def _indices(ground):
    shapes = [(node, item) for node, _, item in ground.fields if item.name == "coordIndex"]
    fixed = [item for node, item in shapes if ground.vrml1 or len((node.node_at("coord") or {"point": ()})["point"])]
    return [match for item in fixed for match in numbers(item.value) if match[0] != "-1"]


@fault
def index_too_large(ground):
    return [instead_of(match, "9999999") for match in _indices(ground)]


@fault
def index_below_minus_one(ground):
    return [instead_of(match, "-7") for match in _indices(ground)]


@fault
def fraction_in_index(ground):
    return [instead_of(match, match[0] + ".5") for match in _indices(ground)]


@fault
def colour_above_one(ground):
    return [instead_of(match, "255") for value in ground.values(SFColor, MFColor) for match in numbers(value)]


@fault
def negative_size(ground):
    sizes = [item for _, spec, item in ground.fields if spec.range and spec.range.low == 0 and spec.range.high > 9]
    return [instead_of(match, "-3") for item in sizes for match in numbers(item.value)]


@fault
def zero_axis(ground):
    spans = [numbers(value) for value in ground.values(SFRotation)]
    return [Edit(each[0].start(), each[-1].end(), "0 0 0 1.57") for each in spans]


@fault
def vector_too_short(ground):
    return [instead_of(numbers(value)[-1], "") for value in ground.values(SFVec3f, SFColor, SFRotation)]


@fault
def vector_too_long(ground):
    return [insert(numbers(value)[0].start(), "0 ") for value in ground.values(SFVec3f, SFColor, SFRotation)]


@fault
def not_a_number(ground):
    floats = [item.value for _, spec, item in ground.fields if spec.type.element is Element.FLOAT]
    return [instead_of(match, "nan") for value in floats for match in numbers(value, 9)]


@fault
def lower_case_boolean(ground):
    words = [value for value in ground.values(SFBool) if isinstance(value, tree.Word)]
    return [Edit(word.start, word.end, word.text.lower()) for word in words]


@fault
def unknown_enum(ground):
    return [Edit(value.start, value.end, "SOMETIMES") for value in ground.values(SFEnum)]


@fault
def number_for_string(ground):
    return [Edit(value.start, value.end, "42") for value in ground.values(SFString) if not ground.vrml1]


@fault
def value_left_out(ground):
    return [Edit(value.start, value.end, "") for value in ground.values(SFBool) if isinstance(value, tree.Word)]


@fault
def keys_out_of_order(ground):
    keys = [numbers(item.value) for _, _, item in ground.fields if item.name == "key"]
    return [instead_of(match, "-5") for each in keys for match in each[1:]]


@fault
def key_value_too_many(ground):
    lists = [
        (spec, item.value) for node, spec, item in ground.fields if item.name == "keyValue" and len(node["key"]) > 1
    ]
    value = {1: " 0 ", 3: " 0 0 1 ", 4: " 0 0 1 0 "}
    return [insert(each.start + 1, value[spec.type.width]) for spec, each in lists if isinstance(each, tree.List)]


@fault
def missing_texture(ground):
    looks = [node for node in ground.nodes if node.kind.name == "Appearance" and not node.notes]
    texture = ' texture ImageTexture { url "absent.png" } '
    return [insert(ground.opening(node.syntax), texture) for node in looks if "texture" not in node.values]


@fault
def misspelt_header(ground):
    return [Edit(6, 7, "v")] if ground.text.startswith("#VRML V") else []


@fault
def closing_brace_left_out(ground):
    return [ground.without(node.end - 1) for node in ground.of(tree.Node)]


@fault
def opening_brace_left_out(ground):
    return [ground.without(at - 1) for at in map(ground.opening, ground.of(tree.Node))]


@fault
def closing_brace_doubled(ground):
    return [insert(node.end, "}") for node in ground.of(tree.Node)]


@fault
def closing_bracket_left_out(ground):
    return [ground.without(each.end - 1) for each in ground.of(tree.List)]


@fault
def opening_bracket_left_out(ground):
    return [ground.without(each.start) for each in ground.of(tree.List)]


@fault
def closing_quote_left_out(ground):
    lines = [each for each in ground.of(tree.String) if not re.search("[\r\n]", each.spelling)]
    return [Edit(each.end - 1, each.end, "") for each in lines]


@fault
def stray_semicolon(ground):
    return [insert(node.end, " ; ") for node in ground.of(tree.Node)]
