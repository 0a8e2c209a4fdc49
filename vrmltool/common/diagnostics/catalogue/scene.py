"""The faults that come to light while a tree becomes typed nodes."""

from vrmltool.common.diagnostics.codes import Code, Severity

ERROR, WARNING = Severity.ERROR, Severity.WARNING
_BOX = "Shape { geometry Box { } }"
_CLOCK = (
    "DEF Clock TimeSensor { loop TRUE }\n"
    "DEF Fade ScalarInterpolator { key [ 0 1 ] keyValue [ 0 1 ] }\n"
    "Shape { appearance Appearance { material DEF Glass Material { } } geometry Box { } }\n"
    "ROUTE Clock.fraction_changed TO Fade.set_fraction\n"
)
_ROUTED = _CLOCK + "ROUTE Fade.value_changed TO Glass.set_transparency"
_BALL = "PROTO Ball [ field SFFloat size 1 ] { Shape { geometry Sphere { radius IS size } } }\nBall { }"
UNKNOWN_NODE = Code(
    "unknown-node",
    ERROR,
    "A node type is neither standard nor declared",
    """A type is one of the standard's, or declared earlier by PROTO or EXTERNPROTO. In VRML 1.0 a node may
    describe itself with `fields [ ]`. An evident misspelling is read as the type that was meant.""",
    wrong="Shape { geometry Spere { } }",
    right="Shape { geometry Sphere { } }",
)
EXTENSION_NODE = Code(
    "extension-node",
    ERROR,
    "A node or field belongs to one browser or to another standard",
    """Other readers do not know it. Under VRML97 it has to be declared with EXTERNPROTO (4.9), so that they
    can skip it; under VRML 1.0 it has to describe itself with `fields [ ]`.""",
    wrong="Shape { geometry IndexedTriangleSet { } }",
    right=_BOX,
)
UNKNOWN_FIELD = Code(
    "unknown-field",
    ERROR,
    "A node has no such field",
    """Names are case-sensitive, and events take no value in a file (4.7).
    An evident misspelling is read as the field that was meant.""",
    wrong="Shape { appearance Appearance { material Material { difuseColor 1 0 0 } } geometry Box { } }",
    right="Shape { appearance Appearance { material Material { diffuseColor 1 0 0 } } geometry Box { } }",
)
REPEATED_FIELD = Code(
    "repeated-field",
    WARNING,
    "A field is given twice",
    """The result is undefined (4.7). The last value is used, as most browsers did.""",
    wrong="Shape { geometry Sphere { radius 1 radius 2 } }",
    right="Shape { geometry Sphere { radius 2 } }",
)
MISPLACED_NODE = Code(
    "misplaced-node",
    ERROR,
    "A node stands where its type may not",
    """Each node field takes certain types, and only children nodes stand at the root and in groups (4.6.5).
    Geometry and appearance go in a Shape. A PROTO's instance counts as the first node of its body.""",
    wrong="Group { children [ Cone { } ] }",
    right="Group { children [ Shape { geometry Cone { } } ] }",
)
MISSING_FIELD_NAME = Code(
    "missing-field-name",
    ERROR,
    "A node stands where a field's name belongs",
    """In VRML97 a node holds other nodes only in its fields (4.3.3); in VRML 1.0 only group nodes have children.""",
    wrong="Transform { Shape { geometry Box { } } }",
    right="Transform { children Shape { geometry Box { } } }",
)
MISPLACED_STATEMENT = Code(
    "misplaced-statement",
    ERROR,
    "A statement or declaration stands where the grammar has none",
    """ROUTE and PROTO stand at the top of a file or a PROTO, or in a node's body, but not in a list (annex A).
    Only a PROTO's interface and a Script declare fields. VRML 1.0 has none of these, and a group's fields come
    before its children ("General Syntax").""",
    wrong=f"Group {{ children [ PROTO Block [ ] {{ {_BOX} }} Block {{ }} ] }}",
    right=f"PROTO Block [ ] {{ {_BOX} }}\nGroup {{ children [ Block {{ }} ] }}",
)
ILLEGAL_NAME = Code(
    "illegal-name",
    ERROR,
    "A name has a character that names may not have",
    """A VRML97 name is no keyword, does not start with a digit, `+` or `-`, and holds no space, control
    character or any of `" ' # , . [ ] \\ { }` (4.3.1). VRML 1.0 also forbids `+` anywhere.""",
    wrong=f"DEF 3dsBox {_BOX}",
    right=f"DEF Box3ds {_BOX}",
)
UNDEFINED_NAME = Code(
    "undefined-name",
    ERROR,
    "USE or ROUTE names a node that is not defined before it",
    """The DEF has to come first (4.6.2, 4.10.2) and be in the same scope: a PROTO's names are its own (4.8.4),
    and so are those of an inlined file.""",
    wrong=f"USE Block\nDEF Block {_BOX}",
    right=f"DEF Block {_BOX}\nUSE Block",
)
RECURSION = Code(
    "recursion",
    ERROR,
    "A node, a PROTO or a file contains itself",
    """The scene graph shall have no cycle (4.4.4), and a PROTO may not be used in its own body (4.8.4).
    Only a Script may refer to a node that it stands in. The inner occurrence is left out.""",
    wrong=f"DEF Loop Group {{ children [ {_BOX} USE Loop ] }}",
    right=f"DEF Loop Group {{ children [ {_BOX} ] }}",
)
BAD_ROUTE = Code(
    "bad-route",
    ERROR,
    "A ROUTE's end is not an event of that node",
    """A ROUTE leads from an eventOut or exposedField to an eventIn or exposedField (4.10.2).
    A plain field neither sends nor receives.""",
    wrong=_CLOCK + "ROUTE Fade.value_changed TO Glass.set_opacity",
    right=_ROUTED,
)
ROUTE_TYPES = Code(
    "route-types",
    ERROR,
    "A ROUTE joins events of different types",
    """The types shall match exactly (4.10.2). An interpolator or a Script converts one to another.""",
    wrong=_CLOCK + "ROUTE Fade.value_changed TO Glass.set_diffuseColor",
    right=_ROUTED,
)
BAD_DECLARATION = Code(
    "bad-declaration",
    ERROR,
    "A declaration of a field or event is not allowed",
    """Its type is one of clause 5, and its name is unique in the interface, counting the `set_` and `_changed`
    names of exposedFields (4.3.5). A Script declares no exposedField (6.40).""",
    wrong=_BALL.replace("1 ]", "1 field SFFloat size 2 ]"),
    right=_BALL,
)
BAD_IS = Code(
    "bad-is",
    ERROR,
    "IS joins things that do not go together",
    """IS stands only inside a PROTO and names one of its declarations, of exactly the same type.
    An exposedField of a node joins any kind; a field, eventIn or eventOut only its own kind (table 4.4).""",
    wrong=_BALL.replace("SFFloat", "SFInt32"),
    right=_BALL,
)
EMPTY_PROTO = Code(
    "empty-proto",
    ERROR,
    "A PROTO has no node",
    """A definition holds at least one node (4.3.5), and its first node is what an instance stands for.""",
    wrong=f"PROTO Block [ ] {{ }}\n{_BOX}",
    right=f"PROTO Block [ ] {{ {_BOX} }}\nBlock {{ }}",
)
REDEFINED_TYPE = Code(
    "redefined-type",
    WARNING,
    "A PROTO takes the name of another node type",
    """The result is undefined if a PROTO has the name of a built-in type or of an earlier PROTO in its scope
    (4.8.1). The new definition is used from there on.""",
    wrong=_BALL.replace("Ball", "Anchor"),
    right=_BALL,
)
EXTERNPROTO_MISMATCH = Code(
    "externproto-mismatch",
    ERROR,
    "An EXTERNPROTO declares what its definition does not have",
    """Its fields and events shall be a subset of those of the PROTO that it names, with the same types (4.9.2).""",
)
ADDED_TYPE = Code(
    "added-type",
    ERROR,
    "A node type that was added from Python failed",
    """The function that expands the node into standard nodes raised an exception for these field values.""",
)
