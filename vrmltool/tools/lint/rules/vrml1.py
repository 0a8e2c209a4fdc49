"""Rules for VRML 1.0 and Open Inventor, most of which check shapes against the state that they are drawn in."""

import numpy as np

from vrmltool.common.diagnostics import Code, Severity, Sink, plural
from vrmltool.language.dialects.vrml1.state import State, shapes_with_state
from vrmltool.language.scene import Node
from vrmltool.language.schema import Dialect
from vrmltool.tools.lint.rules.examples import vrml1
from vrmltool.tools.lint.rules.faces import FaceSet, check_faces
from vrmltool.tools.lint.rules.indices import BAD_INDEX, Indices, ValueList
from vrmltool.tools.lint.rules.shapes import EMPTY_GEOMETRY
from vrmltool.tools.lint.rules.values import ODD_VALUE
from vrmltool.tools.lint.survey import Survey, and_others, number_place

SEVERAL_ROOTS = Code(
    "several-roots",
    Severity.ERROR,
    "A VRML 1.0 file has more than one root node",
    """After the header, the file "contains exactly one VRML node" ("General Syntax"). Some readers stop after the
    first; vrmltool reads them all, as if they stood in one Separator.""",
    wrong="#VRML V1.0 ascii\nMaterial { diffuseColor 1 0 0 }\nCube { }",
    right=vrml1("Material { diffuseColor 1 0 0 }", "Cube { }"),
)
TWO_IMAGES = Code(
    "two-images",
    Severity.WARNING,
    "A Texture2 has both a filename and an image",
    """Which of the two is used is undefined ("Texture2").""",
    wrong=vrml1('Texture2 { filename "data:,P2 1 1 255 128" image 1 1 1 0xFF }', "Cube { }"),
    right=vrml1("Texture2 { image 1 1 1 0xFF }", "Cube { }"),
)

VERTEX_SHAPES = ("IndexedFaceSet", "IndexedLineSet", "PointSet")


def single_nodes(survey: Survey) -> None:
    roots = survey.scene.roots
    if len(roots) > 1 and survey.document.intact and survey.document.dialect is Dialect.VRML1:
        message = f"the file has {len(roots):,} root nodes, and this is the second"
        survey.report(SEVERAL_ROOTS, roots[1].place(), message, hint="put them all in one Separator")
    for node in survey.with_known_values("Texture2"):
        if node["filename"] and node["image"].pixels.size:
            survey.report(TWO_IMAGES, node.place("image"), "this Texture2 has a filename too")
    for node in survey.every("Scale", "Transform"):
        if 0 in node.values.get("scaleFactor", ()) and not survey.is_invalid(node, "scaleFactor"):
            survey.report(ODD_VALUE, node.place("scaleFactor"), "a scale of 0 flattens the shapes and their normals")
    if nodes := survey.with_known_values("MatrixTransform"):
        matrices = np.array([node["matrix"] for node in nodes]).reshape(-1, 4, 4)
        is_singular = (np.linalg.matrix_rank(matrices[:, :3, :3]) < 3) | ~matrices[:, :, 3].any(axis=1)
        for singular in np.flatnonzero(is_singular):
            survey.report(ODD_VALUE, nodes[singular].place("matrix"), "the matrix is singular")


def _vertex_shapes(survey: Survey) -> list[tuple[Node, State]]:
    """Each vertex shape with each state that it is drawn in."""
    if survey.document.dialect is Dialect.INVENTOR:
        # These bring in the whole translator, which no other dialect needs here.
        from vrmltool.language.dialects.vrml1.factory import NodeFactory
        from vrmltool.language.dialects.vrml1.open_inventor.walk import InventorWalk

        # The warnings of the walk are about the upgrade, so they go to a sink that nothing reads.
        factory = NodeFactory(survey.document.source, Sink(), survey.budget, survey.files, to_file=False)
        walk = InventorWalk(survey.scene, factory, survey.budget)
        walk.roots()
        return walk.drawn
    if not survey.every(*VERTEX_SHAPES):
        return []
    found = shapes_with_state(survey.scene, survey.budget)
    return [(node, state) for node, state in found if node.kind.name in VERTEX_SHAPES]


def shapes_in_state(survey: Survey) -> None:
    drawn = _vertex_shapes(survey)
    supplied = {node for node, state in drawn if state["Coordinate3"].syntax}
    indices = Indices(survey)
    face_sets = []
    for node, state in drawn:
        points = _current(survey, node, state["Coordinate3"], "point", "point")
        # A shape may be defined where there are no coordinates, for USE where there are.
        if not (points and survey.has_known_values(node)) or (node in supplied and not points.node.syntax):
            continue
        if "numPoints" in node.kind.fields:
            _point_set(survey, node, points)
        elif "coordIndex" not in node.kind.fields:
            _consecutive_points(survey, node, points)
        elif indices.highest(node["coordIndex"]) < 0 or "coordIndex" not in node.values:
            if points.node.syntax and points.size:
                survey.report(EMPTY_GEOMETRY, node.place("coordIndex"), "coordIndex is empty, so nothing is drawn")
        elif indices.check_range(node, "coordIndex", points) and node.kind.name in VERTEX_SHAPES:
            _materials(survey, indices, node, state)
            if node.kind.name == "IndexedFaceSet":
                _normals(survey, indices, node, state)
                _texture_coordinates(survey, indices, node, state)
                hints = state["ShapeHints"]
                convex = hints["faceType"] == "CONVEX" and not hints.faulty
                face_sets.append(FaceSet(node, node["coordIndex"], points.node["point"], convex))
    check_faces(survey, indices, face_sets)


def _current(survey: Survey, shape: Node, holder: Node, field: str, noun: str) -> ValueList | None:
    """The list in the current property node `holder`, or None if a node that could not be read may have replaced it."""
    start = holder.syntax.start if holder.syntax else 0
    is_known = survey.has_known_values(holder) and not survey.has_loss_between(start, shape.place().start)
    return ValueList(holder, field, noun) if is_known else None


def _point_set(survey: Survey, node: Node, points: ValueList) -> None:
    end = node["startIndex"] + max(0, node["numPoints"])
    if end > points.size:
        field = "numPoints" if node["startIndex"] <= points.size else "startIndex"
        message = f"the set reaches to point {end:,}, but the coordinates have {plural(points.size, 'point')}"
        survey.report(BAD_INDEX, node.place(field), message, related=points.related)


def _consecutive_points(survey: Survey, node: Node, points: ValueList) -> None:
    """Check one of Open Inventor's shapes that take the points in turn."""
    if node.kind.name == "QuadMesh":
        field = "verticesPerRow"
        count = node["verticesPerRow"] * node["verticesPerColumn"]
    else:
        field = "numVertices"
        count = int(node[field].clip(0).sum())
    end = node["startIndex"] + count
    if end > points.size:
        message = f"the shape reaches to point {end:,}, but the coordinates have {plural(points.size, 'point')}"
        survey.report(BAD_INDEX, node.place(field), message, related=points.related)


def _has_indices(node: Node, field: str) -> bool:
    """Whether an index list is in use. As in Inventor, one that starts with -1, like the default, is not."""
    return bool(len(node[field]) and node[field][0] >= 0)


def _parts(indices: Indices, node: Node, binding: str) -> tuple[int, str]:
    """How many values a binding takes, if it takes them in order, and what each is for."""
    shape = indices.counts(node)
    if binding.startswith("PER_VERTEX"):
        return shape.vertices, "corner"
    if node.kind.name == "IndexedFaceSet":
        return shape.faces, "face"
    return (shape.faces, "line") if binding.startswith("PER_FACE") else (shape.vertices - shape.faces, "segment")


def _is_long_enough(indices: Indices, node: Node, field: str, binding: str) -> bool:
    if binding == "PER_VERTEX_INDEXED":
        return indices.check_parallel(node, field, "for one on each face, bind PER_FACE_INDEXED")
    return indices.check_one_per(node, field, *_parts(indices, node, binding))


def _materials(survey: Survey, indices: Indices, node: Node, state: State) -> None:
    binding = state["MaterialBinding"]["value"]
    material = state["Material"]
    if not (binding.endswith("_INDEXED") and _has_indices(node, "materialIndex")):
        return
    period = max(len(material[name]) for name, spec in material.kind.fields.items() if spec.type.many)
    if period < 2 or not _current(survey, node, material, "diffuseColor", "material"):
        return
    index = node["materialIndex"]
    cycles = _is_long_enough(indices, node, "materialIndex", binding) and indices.highest(index) >= period
    if cycles and survey.is_unvisited("materials", index):
        wrong = np.flatnonzero(index >= period)
        message = f"'materialIndex' holds {index[wrong[0]]}, but there are only {period:,} materials"
        survey.report(
            ODD_VALUE,
            number_place(node, "materialIndex", wrong[0]),
            message + and_others(len(wrong)),
            hint="the materials are cycled through",
            related=(material.place(), "the materials"),
            values=index[wrong],
        )


def _normals(survey: Survey, indices: Indices, node: Node, state: State) -> None:
    binding = state["NormalBinding"]["value"]
    normals = _current(survey, node, state["Normal"], "vector", "normal")
    # Under DEFAULT, normals are generated if there are too few.
    if not (binding.startswith("PER_") and normals and normals.size and "vector" in normals.node.values):
        return
    if binding.endswith("_INDEXED") and _has_indices(node, "normalIndex"):
        if _is_long_enough(indices, node, "normalIndex", binding):
            indices.check_range(node, "normalIndex", normals)
    elif binding == "PER_VERTEX_INDEXED":
        needed = indices.highest(node["coordIndex"]) + 1
        indices.check_count(node, normals, needed, "as there is no normalIndex and coordIndex chooses them")
    elif binding != "PER_VERTEX" or normals.size <= indices.highest(node["coordIndex"]):
        # "One normal for each vertex" may mean each corner or, as in Coin3D, each point.
        needed, noun = _parts(indices, node, binding)
        indices.check_count(node, normals, needed, f"for the {noun}s under {binding}")


def _texture_coordinates(survey: Survey, indices: Indices, node: Node, state: State) -> None:
    texture = state["Texture2"]
    holder = state["TextureCoordinate2"]
    if not ((texture["filename"] or texture["image"].pixels.size) and len(holder.values.get("point", ()))):
        return
    if "TextureCoordinateBinding" in state and state["TextureCoordinateBinding"]["value"] == "PER_VERTEX":
        return  # Open Inventor then takes the coordinates in turn, whatever the indices are.
    values = _current(survey, node, holder, "point", "texture coordinate")
    if not values:
        return
    if not _has_indices(node, "textureCoordIndex"):
        needed = indices.highest(node["coordIndex"]) + 1
        indices.check_count(node, values, needed, "as there is no textureCoordIndex and coordIndex chooses them")
    elif indices.check_parallel(node, "textureCoordIndex", None):
        indices.check_range(node, "textureCoordIndex", values)
