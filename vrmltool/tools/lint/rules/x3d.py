"""Rules for what only X3D has: its sets of triangles and lines, and its unique names."""

from vrmltool.common.diagnostics import Code, Severity, plural, quoted
from vrmltool.language.scene import Node
from vrmltool.tools.lint.rules.indices import WRONG_COUNT, Indices, ValueList
from vrmltool.tools.lint.rules.shapes import LISTS, ODD_COUNT, known_list
from vrmltool.tools.lint.survey import Survey

_TWO_NAMES = "#X3D V3.3 utf8\nPROFILE Interchange\nDEF Lamp Group { }\nDEF %s Group { }"
REPEATED_NAME = Code(
    "repeated-name",
    Severity.WARNING,
    "Two nodes of an X3D file have the same name",
    """X3D's schema makes each DEF name an ID, which has to be unique, so other programs may refuse the file. We let the
    later node take the name over, as VRML does.""",
    wrong=_TWO_NAMES % "Lamp",
    right=_TWO_NAMES % "Lamp2",
)

CORNERS = {"IndexedQuadSet": 4, "IndexedTriangleSet": 3, "QuadSet": 4, "TriangleSet": 3}
INDEXED_SETS = ("IndexedQuadSet", "IndexedTriangleFanSet", "IndexedTriangleSet", "IndexedTriangleStripSet")
COUNT_FIELDS = {"LineSet": "vertexCount", "TriangleFanSet": "fanCount", "TriangleStripSet": "stripCount"}


def unique_names(survey: Survey) -> None:
    for scope in survey.source_scopes:
        first_named: dict[str, Node] = {}
        for node in scope.nodes:
            if node.name and first_named.setdefault(node.name, node) is not node:
                related = (first_named[node.name].place(), "the first one")
                message = f"there is already a node named {quoted(node.name)}"
                survey.report(REPEATED_NAME, node.place(), message, related=related)


def vertex_sets(survey: Survey) -> None:
    indices = Indices(survey)
    for node in survey.with_known_values(*INDEXED_SETS):
        # The first list that is too short marks the index as invalid, so one mistake gives one diagnostic.
        for values in _lists_by_vertex(survey, node):
            indices.check_range(node, "index", values)
    for node in survey.with_known_values(*COUNT_FIELDS):
        field = COUNT_FIELDS[node.kind.name]
        for values in _lists_by_vertex(survey, node):
            if not indices.check_count(node, values, int(node[field].sum()), f"for {quoted(field)}", code=WRONG_COUNT):
                break
    for node in survey.with_known_values(*CORNERS):
        _whole_faces(survey, node)


def _lists_by_vertex(survey: Survey, node: Node) -> list[ValueList]:
    """The known lists in which each vertex has a value, with the points first."""
    fields = [field for field in LISTS if node.values.get(f"{field}PerVertex", True)]
    lists = [known_list(survey, node, field) for field in fields]
    return [values for values in lists if values]


def _whole_faces(survey: Survey, node: Node) -> None:
    corners = CORNERS[node.kind.name]
    if node.kind.name in INDEXED_SETS:
        values: ValueList | None = ValueList(node, "index", "index")
    else:
        values = known_list(survey, node, "coord")
    if values and (spare := values.size % corners):
        counted = plural(spare, "index", "indices") if values.node is node else plural(spare, "point")
        message = f"each face takes {corners} corners, which leaves {counted} over"
        survey.report(ODD_COUNT, values.node.place(values.field), message)
