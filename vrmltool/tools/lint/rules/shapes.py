"""Rules for the geometry nodes of VRML97."""

from typing import NamedTuple

import numpy as np

from vrmltool.common.diagnostics import Code, Severity, plural, quoted
from vrmltool.language.scene import Node
from vrmltool.tools.lint.rules.examples import BOX, SQUARE, face_set
from vrmltool.tools.lint.rules.faces import FaceSet, check_faces, check_orientation
from vrmltool.tools.lint.rules.indices import WRONG_COUNT, Indices, ValueList
from vrmltool.tools.lint.survey import Survey

EMPTY_GEOMETRY = Code(
    "empty-geometry",
    Severity.WARNING,
    "A shape has data, but draws nothing",
    """It has points and no faces, faces and no points, or too little of a spine or a grid to make a surface.
    A node that events fill later is let pass. A cloud of points is a PointSet.""",
    wrong=face_set(SQUARE),
    right=f"Shape {{ geometry PointSet {{ coord Coordinate {{ point [ {SQUARE} ] }} }} }}",
)
ODD_COUNT = Code(
    "odd-count",
    Severity.WARNING,
    "A list does not match another, and the result is unlikely to be meant",
    """An LOD has one level more than it has ranges (6.26); the last level is repeated, or levels are never shown.
    An Extrusion has one scale and orientation, or one for each point of its spine; fewer is undefined (6.18.3).
    A PointSet with fewer colours than points is undefined (6.36). An ElevationGrid with heights to spare probably
    has the wrong dimensions.""",
    wrong=f"LOD {{ range [ 10 20 ] level [ {BOX} Group {{ }} ] }}",
    right=f"LOD {{ range [ 10 ] level [ {BOX} Group {{ }} ] }}",
)

_FOUR_COLOURS = "color Color { color [ 1 0 0, 0 1 0, 0 0 1, 1 1 0 ] }"
WRONG_BINDING = Code(
    "wrong-binding",
    Severity.WARNING,
    "The number of colours or normals suggests another binding",
    """Without an index of their own, colours and normals go to the points if `colorPerVertex` or `normalPerVertex` is
    TRUE, as it is by default, and otherwise to the faces (6.23). This shape has more than it uses: exactly one for each
    face, point or corner. Some programs write a colour for each face, and forget `colorPerVertex FALSE`.""",
    wrong=face_set(SQUARE, "coordIndex [ 0 1 2 -1  0 2 3 -1 ]", "colorPerVertex FALSE", _FOUR_COLOURS),
    right=face_set(SQUARE, "coordIndex [ 0 1 2 -1  0 2 3 -1 ]", _FOUR_COLOURS),
)

LISTS = {
    "coord": ("point", "point"),
    "color": ("color", "colour"),
    "normal": ("vector", "normal"),
    "texCoord": ("point", "texture coordinate"),
}


class Counts(NamedTuple):
    """What a shape has that colours and normals could be bound to."""

    points: int
    points_used: int  # The number of points up to the highest index.
    faces: int
    corners: int
    noun: str  # What messages call one of `faces`.


def shapes(survey: Survey) -> None:
    indices = Indices(survey)
    face_sets = []
    for node in survey.with_known_values("IndexedFaceSet"):
        face_sets += _indexed(survey, indices, node)
    for node in survey.with_known_values("IndexedLineSet"):
        _indexed(survey, indices, node)
    for node in survey.every("IndexedFaceSet", "IndexedLineSet"):
        if not (node.faulty and survey.has_valid_fields(node, "coord", "coordIndex")):
            continue
        if points := known_list(survey, node, "coord"):
            indices.check_range(node, "coordIndex", points)
    for node in survey.with_known_values("PointSet"):
        points = known_list(survey, node, "coord")
        colours = known_list(survey, node, "color")
        if points and colours:
            indices.check_count(node, colours, points.size, "for the points", code=ODD_COUNT)
    for node in survey.with_known_values("ElevationGrid"):
        _grid(survey, indices, node)
    for node in survey.with_known_values("Extrusion"):
        face_sets += _extrusion(survey, node)
    check_faces(survey, indices, face_sets)


def known_list(survey: Survey, node: Node, field: str) -> ValueList | None:
    """The list in the field's node, if there is one and it is known."""
    holder = node.node_at(field) if field in node.values else None
    name, noun = LISTS[field]
    if holder is None or name not in holder.kind.fields:  # X3D also has nodes that generate texture coordinates.
        return None
    if survey.has_known_values(holder) and not survey.is_filled_later(holder, name):
        return ValueList(holder, name, noun)
    return None


def _indexed(survey: Survey, indices: Indices, node: Node) -> list[FaceSet]:
    """Check an IndexedFaceSet or IndexedLineSet. Returns its faces, if they are valid enough to be examined."""
    index = node["coordIndex"]
    points = known_list(survey, node, "coord")
    noun = "face" if node.kind.name == "IndexedFaceSet" else "line"

    # 1. Check coordIndex against the points.
    if indices.highest(index) < 0:
        if points and points.size and not survey.may_change(node, "coordIndex"):
            message = f"there {'is' if points.size == 1 else 'are'} {plural(points.size, 'point')} but no {noun}s"
            hint = f"list the {noun}s in coordIndex, or make it a PointSet"
            if survey.is_shared(points.node):  # 3ds Max writes a Shape for each material, even one that no face has.
                hint = "other shapes use the same points, so this one can go"
            survey.report(EMPTY_GEOMETRY, node.place("coordIndex"), f"{message}, so nothing is drawn", hint=hint)
        return []
    if node["coord"] is None and not survey.may_change(node, "coord"):
        survey.report(EMPTY_GEOMETRY, node.place("coordIndex"), f"there are {noun}s but no coord, so nothing is drawn")
    if points and not indices.check_range(node, "coordIndex", points):
        return []

    # 2. Check the colours, the normals and the texture coordinates against their bindings.
    for field in ("color", "normal", "texCoord"):
        # X3D's lines may have normals, but no index for them.
        values = known_list(survey, node, field) if f"{field}Index" in node.kind.fields else None
        if not values or not _check_binding(indices, node, field, values, noun):
            continue
        if not points or field == "texCoord":
            continue
        if not len(node[f"{field}Index"]) and not survey.may_change(node, "coordIndex", f"{field}Index"):
            shape = indices.counts(node)
            counts = Counts(points.size, indices.highest(index) + 1, shape.faces, shape.vertices, noun)
            if _suggests_other_binding(survey, node, field, values, counts):
                continue
        if field == "normal":
            check_orientation(survey, node, points.node["point"], values.node["vector"])
    return [FaceSet(node, index, points.node["point"], node["convex"])] if points and noun == "face" else []


def _check_binding(indices: Indices, node: Node, field: str, values: ValueList, noun: str) -> bool:
    """Whether each face or vertex gets one of the values (6.23)."""
    own_index = f"{field}Index"
    switch = f"{field}PerVertex"
    hint = None if field == "texCoord" else f"for one on each {noun}, set {switch} FALSE"
    if field != "texCoord" and not node[switch]:
        faces = indices.counts(node).faces
        if not len(node[own_index]):
            return indices.check_count(node, values, faces, f"for the {noun}s")
        return indices.check_one_per(node, own_index, faces, noun) and indices.check_range(node, own_index, values)
    if len(node[own_index]):
        return indices.check_parallel(node, own_index, hint) and indices.check_range(node, own_index, values)
    needed = indices.highest(node["coordIndex"]) + 1
    if needed <= values.size:
        return True
    if values.size != indices.counts(node).faces:
        hint = None
    return indices.check_count(node, values, needed, f"as there is no {own_index} and coordIndex chooses them", hint)


def _suggests_other_binding(survey: Survey, node: Node, field: str, values: ValueList, counts: Counts) -> bool:
    """Report a list without an index that is too long for its binding, and just right for another."""
    switch = f"{field}PerVertex"
    size = values.size
    if size <= (counts.points_used if node[switch] else counts.faces):
        return False
    if not node[switch] and size == counts.points:
        part = "point"
        hint = f"for one on each point, leave {switch} TRUE"
    elif node[switch] and size != counts.points and size == counts.faces:
        part = counts.noun
        hint = f"for one on each {counts.noun}, set {switch} FALSE"
    elif node[switch] and size != counts.points and size == counts.corners:
        part = "corner"
        hint = f"for one on each corner, number them in {field}Index"
    else:
        return False
    if survey.is_shared(values.node):  # It has spare values for each of its shapes, in any number.
        return False
    message = f"there is one {values.noun} for each {part}, but {switch} is {'TRUE' if node[switch] else 'FALSE'}"
    if part == "corner":
        message = f"there is one {values.noun} for each corner, but without {field}Index they go to the points"
    place = values.node.place(values.field)
    survey.report(WRONG_BINDING, place, message, hint=hint, related=(node.place(switch), "the shape"))
    return True


def _grid(survey: Survey, indices: Indices, node: Node) -> None:
    across = node["xDimension"]
    deep = node["zDimension"]
    heights = len(node["height"])
    if min(across, deep) < 0:
        return
    if heights != across * deep and not survey.is_filled_later(node, "height"):
        message = f"a grid of {across:,} by {deep:,} takes {plural(across * deep, 'height')}, but has {heights:,}"
        survey.report(WRONG_COUNT if heights < across * deep else ODD_COUNT, node.place("height"), message)
    elif min(across, deep) >= 2:
        for field in ("color", "normal", "texCoord"):
            if values := known_list(survey, node, field):
                per_vertex = field == "texCoord" or node[f"{field}PerVertex"]
                needed = across * deep if per_vertex else (across - 1) * (deep - 1)
                indices.check_count(node, values, needed, f"for the grid's {'points' if per_vertex else 'squares'}")
                if not per_vertex:
                    counts = Counts(across * deep, across * deep, needed, 4 * needed, "square")
                    _suggests_other_binding(survey, node, field, values, counts)
    elif heights:
        survey.report(EMPTY_GEOMETRY, node.place(), f"a grid of {across:,} by {deep:,} has no squares to draw")


def _extrusion(survey: Survey, node: Node) -> list[FaceSet]:
    """Check an Extrusion. Returns the outline of its caps as a face, if that needs to be examined."""
    for field in ("spine", "crossSection"):
        if len(node[field]) < 2:
            if not survey.may_change(node, field):
                message = f"{quoted(field)} has {plural(len(node[field]), 'point')}, so there is no surface"
                survey.report(EMPTY_GEOMETRY, node.place(field), message)
            return []
    for field in ("scale", "orientation"):
        if 1 < len(node[field]) < len(node["spine"]):
            message = f"{quoted(field)} has {len(node[field]):,} values for a spine of {len(node['spine']):,} points"
            survey.report(ODD_COUNT, node.place(field), message, hint="give one value, or one for each point")
    if not (node["beginCap"] or node["endCap"]) or "crossSection" not in node.values:
        return []
    if not survey.is_unvisited("caps", node["crossSection"], node["convex"]):
        return []
    outline = np.insert(node["crossSection"], 1, 0, axis=1)
    return [FaceSet(node, np.arange(len(outline), dtype=np.int32), outline, node["convex"])]
