"""The profile `kicad`: what KiCad's 3D viewer cannot read, leaves out or draws differently.

Each rule follows from the source of KiCad's reader, in `plugins/3d/vrml`, whose files the comments name.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from vrmltool.common.diagnostics import Code, Place, Severity, quoted
from vrmltool.common.source import Source
from vrmltool.language.scene import Node, Prototype
from vrmltool.language.scene.graph import below
from vrmltool.language.schema.vrml97 import GEOMETRY, TEXTURE
from vrmltool.language.syntax import tree
from vrmltool.language.syntax.positions import def_name_span
from vrmltool.tools.lint.rules.kicad_separators import refused_at_root, refused_in
from vrmltool.tools.lint.survey import Survey

_PART = "Shape {\n  appearance Appearance { material Material { } }\n  geometry %s\n}"
_BLOCK = _PART % "Box { size 1 1 1 }"

UNREADABLE = Code(
    "kicad-unreadable",
    Severity.WARNING,
    "KiCad shows nothing of this file",
    """Under `--profile kicad`. KiCad's reader gives up on the whole file at a PROTO, an EXTERNPROTO, NULL, a ROUTE in
    a node's body, a group's bounding box, `texCoordIndex`, `renderCulling`, `url [ ]`, a name with a full stop, or a
    comment that touches a number. It takes a comma only after a number or after a value in a list, and so not after
    a field's node, after `]` or between the nodes at the root. It needs the exact header in the first bytes and lines
    of at most 8 MB that end in a line feed, and it unpacks only a file that is named `.wrz`.""",
    wrong=f"Group {{ bboxSize 1 1 1 children {_BLOCK} }}",
    right=f"Group {{ children {_BLOCK} }}",
)
SKIPS = Code(
    "kicad-skips",
    Severity.WARNING,
    "KiCad leaves this shape out",
    """Under `--profile kicad`. KiCad draws only an IndexedFaceSet or a VRML97 Box that has a Material, and only under
    Transform, Group, Switch, Separator and Inline. It passes over other nodes with all that they hold, and over a USE
    at the root. A face set with a Color node needs no Appearance.""",
    wrong=_PART % "Cylinder { }",
    right=_BLOCK,
)
DIFFERS = Code(
    "kicad-differs",
    Severity.WARNING,
    "KiCad draws this differently from the standard",
    """Under `--profile kicad`. KiCad takes a unit for 2.54 mm, but for 1 mm after a scaled Transform at the root, and
    in a Box without a `size`. It has no textures and no MatrixTransform, cuts every face into a fan, tries only an
    Inline's first URL, counts only the choices of a Switch that it can read, and may take an earlier DEF of a name for
    a USE.""",
    wrong=f"Transform {{ scale 0.3937 0.3937 0.3937 children {_BLOCK} }}",
    right=f"Group {{ children Transform {{ scale 0.3937 0.3937 0.3937 children {_BLOCK} }} }}",
)
CODES = (UNREADABLE, SKIPS, DIFFERS)

# The types that `ReadNode` reads, in v2/vrml2_base.cpp and v1/vrml1_base.cpp. It discards any other, with its content.
VRML97_TYPES_READ = {
    *("Appearance", "Box", "Color", "Coordinate", "Group", "IndexedFaceSet", "IndexedLineSet", "Inline"),
    *("Material", "Normal", "PointSet", "Shape", "Switch", "Transform"),
}
VRML1_TYPES_READ = {
    *("Coordinate3", "Group", "IndexedFaceSet", "Material", "MaterialBinding", "Rotation", "Scale", "Separator"),
    *("ShapeHints", "Switch", "Transform", "Translation"),
}
DRAWN = ("IndexedFaceSet", "Box")  # v2/vrml2_shape.cpp
VRML1_SHAPES = {"AsciiText", "Cone", "Cube", "Cylinder", "IndexedFaceSet", "IndexedLineSet", "PointSet", "Sphere"}
VRML1_TRANSFORMS = ("Rotation", "Scale", "Transform", "Translation")
# Each node's `Read` fails at a word that it does not know, which these standard fields are.
REFUSED_FIELDS = {
    "Group": ("bboxCenter", "bboxSize"),
    "IndexedFaceSet": ("texCoordIndex",),
    "Separator": ("renderCulling",),
    "Transform": ("bboxCenter", "bboxSize"),
}
REFUSED_IN_NAME = re.compile(r"""^[0-9]|['"#,.\[\]\\{} ]""")  # `ReadName` in wrlproc.cpp
LONGEST_LINE = 8_388_608  # `LoadVRML` in vrml.cpp
SCALE_TOLERANCE = 0.001  # `HasNonUnityScale` in v2/vrml2_transform.cpp
AS_FACES = "make it an IndexedFaceSet"


def profile(survey: Survey) -> None:
    if survey.document.x3d:
        message = "only VRML is checked against KiCad's reader; `vrml upgrade` converts this file"
        survey.report(DIFFERS, survey.document.source.place(), message)
        return
    _storage(survey)
    reader = _Reader(survey)
    reader.read(survey.document.items, [])
    _separators(survey, refused_at_root(survey.document))
    if survey.vrml1:
        _vrml1_state(survey)


def _storage(survey: Survey) -> None:
    """`LoadVRML` in vrml.cpp, and the constructor in wrlproc.cpp."""
    source = survey.document.source
    header = survey.document.dialect.header
    text = source.text
    is_wrz = bool(source.path and source.path.name.upper().endswith("WRZ"))
    if source.path and source.gzipped != is_wrz:
        problem = "KiCad unpacks only a file that is named .wrz" if source.gzipped else "KiCad takes .wrz for gzipped"
    elif source.bom or source.encoding.startswith("utf-16") or not text.startswith(header):
        problem = f"KiCad needs {header} in the very first bytes"
    elif "\r" in text and "\n" not in text:
        problem = "KiCad ends lines only at a line feed, so it takes this whole file for a comment"
    elif len(text) > LONGEST_LINE and max(map(len, text.split("\n"))) > LONGEST_LINE:
        problem = "KiCad stops reading at a line of over 8 MB"
    else:
        return
    survey.report(UNREADABLE, source.place(), problem)


def _separators(survey: Survey, offsets: Iterable[int]) -> None:
    """Report the commas and comments at these offsets."""
    if not survey.document.intact:
        return  # After a syntax error, the tree does not account for all the text between its items.
    source = survey.document.source
    for offset in offsets:
        if source.text[offset] == ",":
            message = "KiCad cannot read a comma here"
            hint = "delete it"
        else:
            message = "KiCad cannot read a comment that touches a value"
            hint = "put a space before it"
        survey.report(UNREADABLE, source.place(offset, offset + 1), message, hint=hint)


class _Reader:
    """Goes through the text as KiCad does: into the nodes that it reads, and past the others."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._source = survey.document.source
        self._nodes = {node.syntax: node for node in survey.scene.nodes}
        self._known = VRML1_TYPES_READ if survey.vrml1 else VRML97_TYPES_READ
        self._with_shapes: dict[Node, bool] = {}
        # For each name, `_latest` has the node that the standard means by it, and whether KiCad has read that node.
        self._latest: dict[str, tuple[tree.Node, bool]] = {}
        self._read_by_name: dict[str, list[tree.Node]] = defaultdict(list)  # in the order of the text

    def _report(self, code: Code, place: Place[Source], message: str, hint: str | None = None) -> None:
        self._survey.report(code, place, message, hint=hint)

    def _at(self, item: tree.Item, length: int) -> Place[Source]:
        return self._source.place(item.start, item.start + length)

    def read(self, items: list[tree.Item], holders: list[tree.Node]) -> None:
        for item in items:
            if isinstance(item, tree.Node):
                self._node(item, holders)
            elif isinstance(item, tree.Use):
                self._use(item, holders)
            elif isinstance(item, tree.PROTOTYPES):
                keyword = "PROTO" if isinstance(item, tree.Proto) else "EXTERNPROTO"
                self._report(UNREADABLE, self._at(item, len(keyword)), f"KiCad cannot read past {keyword}")

    def _node(self, syntax: tree.Node, holders: list[tree.Node]) -> None:
        found = REFUSED_IN_NAME.search(syntax.name) if syntax.name else None
        if found:
            what = "that starts with a digit" if found[0].isdigit() else f"with {quoted(found[0])}"
            place = self._source.place(*def_name_span(syntax, self._source.text))
            self._report(UNREADABLE, place, f"KiCad cannot read a name {what}", "--fix renames it")
        node = self._nodes.get(syntax)
        if node is None or syntax.type not in self._known or isinstance(node.kind, Prototype):
            self._discard(syntax, node)
            return
        holders.append(syntax)
        if syntax.name:
            self._latest[syntax.name] = syntax, True
            self._read_by_name[syntax.name].append(syntax)
        if isinstance(syntax.body, list):
            self._body(syntax, holders)
        holders.pop()
        _separators(self._survey, refused_in(syntax, node.kind, self._source.text))
        self._refused_fields(node)
        if not self._survey.vrml1:
            self._translate(node, is_root=not holders)

    def _body(self, syntax: tree.Node, holders: list[tree.Node]) -> None:
        for item in syntax.items:
            if isinstance(item, tree.Route):
                hint = "move it to the end of the file"
                self._report(
                    UNREADABLE, self._at(item, len("ROUTE")), "KiCad cannot read a ROUTE in a node's body", hint
                )
            elif isinstance(item, tree.Field) and isinstance(item.value, tree.Word) and item.value.text == "NULL":
                self._report(
                    UNREADABLE, self._at(item.value, len("NULL")), "KiCad cannot read NULL", "delete the field"
                )
            elif isinstance(item, tree.Field):
                self.read(tree.entries(item.value) if item.value else [], holders)
            else:
                self.read([item], holders)

    def _refused_fields(self, node: Node) -> None:
        for name in REFUSED_FIELDS.get(node.kind.name, ()):
            if name in node.values:
                self._report(UNREADABLE, node.place(name), f"KiCad cannot read {quoted(name)}", "delete the field")
        if node.kind.name == "Inline" and "url" in node.values and not node["url"]:  # `ReadMFString` in wrlproc.cpp
            self._report(UNREADABLE, node.place("url"), "KiCad cannot read an empty list of URLs", "delete the field")

    def _discard(self, syntax: tree.Node, node: Node | None) -> None:
        for item in tree.walk([syntax]):
            if isinstance(item, tree.Node) and item.name:
                self._latest[item.name] = item, False
        if node is None:
            return
        name = node.kind.name
        if self._survey.vrml1 and name in VRML1_SHAPES:
            self._report(SKIPS, node.place(), f"KiCad draws no {name}", AS_FACES)
        elif name == "MatrixTransform":
            self._report(DIFFERS, node.place(), "KiCad passes over a MatrixTransform", "make it a Transform")
        elif name == "Texture2" or node.kind.role == TEXTURE:
            self._report(DIFFERS, node.place(), "KiCad draws no texture")
        elif node.kind.role != GEOMETRY and self._has_shapes(node):  # Geometry is reported with its Shape.
            self._report(SKIPS, node.place(), f"KiCad passes over {quoted(name)}, with the shapes in it")

    def _has_shapes(self, node: Node) -> bool:
        if node not in self._with_shapes:
            self._with_shapes[node] = node.kind.name in ("Shape", "Inline", "WWWInline", *VRML1_SHAPES)
            for child in below(node):
                self._with_shapes[node] |= self._has_shapes(child)
        return self._with_shapes[node]

    def _use(self, use: tree.Use, holders: list[tree.Node]) -> None:
        if use.name not in self._latest:
            return
        meant, was_read = self._latest[use.name]
        node = self._nodes.get(meant)
        place = self._source.place(use.start, use.end)
        if self._survey.vrml1:  # KiCad keeps VRML 1.0 names in a dictionary, as the standard has it.
            found = meant if was_read else None
        elif not holders:  # `TranslateToSG` in v2/vrml2_base.cpp goes through the children, and not the references.
            if node and self._has_shapes(node):
                self._report(SKIPS, place, "KiCad passes over a USE at the root", "put it in a Group")
            return
        else:
            found = self._found_by_kicad(use.name, holders)
        if found is None and meant.type in self._known:
            self._report(SKIPS, place, "KiCad does not know this name, as it has passed over the node around its DEF")
        elif found and found is not meant and self._words(found) != self._words(meant):
            message = "KiCad takes an earlier DEF of this name, not the latest"
            related = self._source.place(*def_name_span(found, self._source.text)), "this one"
            self._survey.report(DIFFERS, place, message, hint="give each node a name of its own", related=related)

    def _found_by_kicad(self, name: str, holders: list[tree.Node]) -> tree.Node | None:
        """`FindNode` in v2/vrml2_node.cpp takes the first of the name under the nearest holder that has one."""
        named = self._read_by_name.get(name)
        if not named:
            return None
        nearest = bisect_left(holders, named[-1].start, key=lambda holder: holder.start)
        search_start = holders[nearest - 1].start if nearest else 0
        return named[bisect_left(named, search_start, key=lambda node: node.start)]

    def _words(self, syntax: tree.Node) -> list[str]:
        """The start of a node's text. Some exporters write the same Material again and again under one name."""
        return self._source.text[syntax.type_start : min(syntax.end, syntax.type_start + 2000)].split()

    def _translate(self, node: Node, *, is_root: bool) -> None:
        """What each node's `Read` and `TranslateToSG` do with sound values."""
        name = node.kind.name
        if name == "Shape":
            self._shape(node)
        elif name == "Transform" and is_root and any(abs(factor - 1) > SCALE_TOLERANCE for factor in node["scale"]):
            message = "after a scaled Transform at the root, KiCad takes a unit for 1 mm and not for 2.54 mm"
            self._report(DIFFERS, node.place("scale"), message, "put the Transform in a Group to keep 2.54 mm")
        elif name == "IndexedFaceSet" and not node["convex"] and _has_polygons(node):
            message = "KiCad cuts every face into a fan, which is wrong for a concave one"
            self._report(DIFFERS, node.place("convex"), message, "write triangles")
        elif name == "Inline" and len(node["url"]) > 1 and not self._exists(node["url"][0]):
            self._report(DIFFERS, node.place("url"), "KiCad tries only the first URL, which leads to no file")
        elif name == "Switch" and self._has_unread_choice(node):
            message = "KiCad counts only the choices that it can read, so it shows another one"
            self._report(DIFFERS, node.place("whichChoice"), message)

    def _exists(self, url: str) -> bool:
        return self._survey.files.resolver.resolve(url, self._source.path).path is not None

    def _has_unread_choice(self, switch: Node) -> bool:
        """Whether KiCad discards one of the choices up to the chosen one, so that the later ones move up."""
        choices = switch["choice"]
        chosen = switch["whichChoice"]
        is_read = [choice.kind.name in self._known for choice in choices]
        return 0 <= chosen < len(choices) and not all(is_read[: chosen + 1]) and any(is_read[chosen:])

    def _shape(self, shape: Node) -> None:
        """v2/vrml2_shape.cpp and v2/vrml2_appearance.cpp."""
        geometry = shape["geometry"]
        appearance = shape["appearance"]
        if geometry is None:
            return
        if geometry.kind.name not in DRAWN:
            self._report(SKIPS, shape.place("geometry"), f"KiCad draws no {quoted(geometry.kind.name)}", AS_FACES)
            return
        if appearance is None and geometry.values.get("color"):
            return
        if appearance is None or not appearance.values.get("material"):
            hint = "give it appearance Appearance { material Material { } }"
            self._report(SKIPS, shape.place(), "KiCad draws no Shape without a Material", hint)
        elif geometry.kind.name == "Box" and "size" not in geometry.values:  # v2/vrml2_box.cpp
            message = "KiCad makes a Box without a size 2 mm wide, and not 2 units"
            self._report(DIFFERS, geometry.place(), message, "write size 2 2 2")


def _vrml1_state(survey: Survey) -> None:
    """v1/vrml1_faceset.cpp and v1/vrml1_transform.cpp."""
    for node in survey.scene.roots:
        if node.kind.name in VRML1_TRANSFORMS and node.values:
            message = f"KiCad passes over a {node.kind.name} at the root"
            survey.report(DIFFERS, node.place(), message, hint="put the whole file in a Separator")
    _sets_material(survey, survey.scene.roots, {})


def _sets_material(survey: Survey, nodes: list[Node], visited: dict[Node, bool]) -> bool:
    """Report each face set that comes before any Material. Returns whether one is in force after these nodes."""
    for node in nodes:
        name = node.kind.name
        if name == "IndexedFaceSet":
            survey.report(SKIPS, node.place(), "KiCad draws no face set without a Material before it")
        elif name in ("Group", "Separator", "Switch") and node not in visited:
            children = list(node["children"])
            if name == "Switch":
                chosen = node["whichChild"]
                children = children[chosen : chosen + 1] if chosen >= 0 else []
            visited[node] = False
            visited[node] = _sets_material(survey, children, visited) and name != "Separator"
        if name == "Material" or visited.get(node):
            return True
    return False


def _has_polygons(face_set: Node) -> bool:
    """Whether a face has more than three corners."""
    is_corner = face_set["coordIndex"] >= 0
    return bool((is_corner[:-3] & is_corner[1:-2] & is_corner[2:-1] & is_corner[3:]).any())
