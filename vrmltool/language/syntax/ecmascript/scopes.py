"""Says of each identifier whether it is a global name, which a Script's fields are, or a local one."""

from collections import Counter
from dataclasses import dataclass, field

from vrmltool.language.syntax.ecmascript.parsing import Construct

DECLARED_FUNCTIONS = frozenset({"function_declaration", "generator_function_declaration"})
FUNCTIONS = DECLARED_FUNCTIONS | {"function_expression", "generator_function", "arrow_function", "method_definition"}
BLOCKS = frozenset({"statement_block", "switch_body", "for_statement", "for_in_statement", "catch_clause", "class"})
IDENTIFIERS = frozenset({"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"})
PATTERNS = frozenset({"object_pattern", "array_pattern", "rest_pattern", "parenthesized_expression"})
# In these patterns, only the part with the given role is stored into. The other is a key or a default value.
PATTERN_TARGETS = {"assignment_pattern": "left", "object_assignment_pattern": "left", "pair_pattern": "value"}
ASSIGNMENTS = frozenset({"assignment_expression", "augmented_assignment_expression", "for_in_statement"})


@dataclass(frozen=True)
class Identifier:
    """One occurrence of the name of a variable, a parameter or a function. The `b` of `a.b` is none."""

    name: str
    start: int
    end: int
    is_global: bool  # Whether no enclosing function or block declares the name. A name declared at the top is global.
    is_declaration: bool
    is_assigned: bool  # Whether the variable itself gets a value here, as in `a = 1`, `var a = 1` or `a++`.
    is_within_with: bool  # Within `with (object)`, the name may stand for a property of the object instead.
    construct: Construct = field(repr=False, compare=False)


def find_identifiers(text: str, root: Construct) -> list[Identifier]:
    # 1. A declaration holds in its whole scope, even before it is written, so all are collected first.
    declared, declarations, assigned = _declarations(text, root)

    # 2. Walk again, and count for each name how many of the enclosing scopes declare it.
    identifiers = []
    local: Counter[str] = Counter()
    enclosing_withs = 0
    waiting = [(child, 1) for child in reversed(root.children)]  # The step is 1 on the way in and -1 on the way out.
    while waiting:
        construct, step = waiting.pop()
        is_with_body = construct.role == "body" and _parent(construct).kind == "with_statement"
        if is_with_body:
            enclosing_withs += step
        for name in declared.get(construct, ()):
            local[name] += step
        if step < 0:
            continue
        if is_with_body or construct in declared:
            waiting.append((construct, -1))
        waiting.extend((child, 1) for child in reversed(construct.children))
        if construct.kind in IDENTIFIERS:
            name = text[construct.start : construct.end]
            scope = declarations.get(construct)
            identifier = Identifier(
                name,
                construct.start,
                construct.end,
                is_global=not local[name] if scope is None else scope is root,
                is_declaration=scope is not None,
                is_assigned=construct in assigned,
                is_within_with=enclosing_withs > 0,
                construct=construct,
            )
            identifiers.append(identifier)
    return identifiers


def stored_into(construct: Construct) -> list[Construct]:
    """Return the variables, members and elements to which this construct gives a value. Most give none."""
    if construct.kind in ASSIGNMENTS:
        return _targets(construct.child("left"))
    if construct.kind == "update_expression" or construct.operator == "delete":
        return _targets(construct.child("argument"))
    if construct.kind == "variable_declarator" and construct.child("value") is not None:
        return _targets(construct.child("name"))
    return []


def _declarations(
    text: str, root: Construct
) -> tuple[dict[Construct, set[str]], dict[Construct, Construct], set[Construct]]:
    """Return the names of each scope, the scope of each identifier that declares, and the targets of assignments."""
    declared: dict[Construct, set[str]] = {}
    declarations: dict[Construct, Construct] = {}
    assigned: set[Construct] = set()

    def declare(pattern: Construct | None, scope: Construct) -> None:
        for target in _targets(pattern):
            declarations[target] = scope
            declared.setdefault(scope, set()).add(text[target.start : target.end])

    waiting = [(root, root, root)]
    while waiting:
        construct, function, block = waiting.pop()
        kind = construct.kind
        assigned.update(stored_into(construct))
        if kind in DECLARED_FUNCTIONS:
            declare(construct.child("name"), function)
        elif kind in ("function_expression", "generator_function", "class"):
            declare(construct.child("name"), construct)
        elif kind == "class_declaration":
            declare(construct.child("name"), block)
        elif kind == "variable_declarator":
            declare(construct.child("name"), block if _parent(construct).kind == "lexical_declaration" else function)
        elif kind == "for_in_statement" and construct.operator in ("var", "let", "const"):
            declare(construct.child("left"), function if construct.operator == "var" else construct)
        elif kind == "formal_parameters":
            for parameter in construct.children:
                declare(parameter, _parent(construct))
        elif construct.role == "parameter":  # The parameter of a `catch`, or of an arrow function without parentheses.
            declare(construct, _parent(construct))

        if kind in FUNCTIONS:
            function = block = construct
        elif kind in BLOCKS:
            block = construct
        waiting.extend((child, function, block) for child in construct.children)
    return declared, declarations, assigned


def _targets(pattern: Construct | None) -> list[Construct]:
    """Return what a pattern stores into: `a` and `c` for `[a, { b: c = 1 }]`, and anything else itself."""
    targets = []
    waiting = [] if pattern is None else [pattern]
    while waiting:
        construct = waiting.pop()
        if construct.kind in PATTERNS:
            waiting.extend(construct.children)
        elif role := PATTERN_TARGETS.get(construct.kind):
            waiting.extend(child for child in construct.children if child.role == role)
        else:
            targets.append(construct)
    return targets


def _parent(construct: Construct) -> Construct:
    assert construct.parent is not None
    return construct.parent
