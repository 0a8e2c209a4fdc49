"""Finds the expressions with which a program changes one of its Script's fields.

A Script's exposedField sends an event when it is assigned, as in `size = 2`, and when a part of it is, as in
`points[i].x += 1` or `turn.setAxis(up)`. After `var p = points[i]`, so does `p.x = 1`, and that cannot be followed.
"""

from functools import lru_cache

from vrmltool.language.schema import Element, FieldType
from vrmltool.language.syntax.ecmascript import Construct, ParsedProgram, stored_into
from vrmltool.language.syntax.ecmascript.scopes import DECLARED_FUNCTIONS, FUNCTIONS

ACCESSES = ("member_expression", "subscript_expression")
ARRAY_CHANGERS = frozenset({"push", "pop", "shift", "unshift", "splice", "sort", "reverse", "fill", "copyWithin"})
# These methods give their results in their arguments.
ARGUMENT_CHANGERS = frozenset({"getTransform", "getViewpointByValue"})
ARGUMENT_KEEPERS = ARRAY_CHANGERS | {"call", "apply", "bind", "concat"}
PASSING_OPERATORS = ("&&", "||", "??")  # The result is one of the operands itself.
SIMPLE_CHANGES = ("assignment_expression", "augmented_assignment_expression", "update_expression")


def changes_of(program: ParsedProgram, name: str, kind: FieldType, fields: frozenset[str]) -> list[Construct] | None:
    """Return each expression that changes the field `name`, or None if it may also change in another way.

    `fields` are the names of all the Script's fields and eventOuts, which copy whatever is assigned to them.
    """
    changes = []
    has_alias = False
    levels = _levels_of_parts(kind)
    for identifier in program.occurrences(name):
        if identifier.is_declaration and not identifier.is_assigned:
            continue
        # 1. Go from `points` to `points[i].x`, and count the steps.
        part, steps = _longest_access(identifier.construct)
        user = part.with_parentheses().parent
        assert user is not None
        # 2. Find out what is done with that part. More steps than the field has lead into a node or a string.
        is_stored_into = identifier.is_assigned or part in stored_into(user)
        if is_stored_into and steps <= levels:
            if user.kind not in SIMPLE_CHANGES or user.operator in ("&&=", "||=", "??="):
                return None
            changes.append(user)
        elif part.role == "function":
            if 0 < steps <= levels and _is_changer(_method_name(program, part)):
                changes.append(user)
            has_alias |= kind.many and steps < levels and _method_name(program, part) != "toString"
        elif steps < levels and _method_name(program, part) != "length":
            if _method_called_with(program, part) in ARGUMENT_CHANGERS:
                return None
            has_alias |= _may_be_kept(program, part, fields)
    return None if has_alias and _changes_other_objects(program, fields) else changes


def _levels_of_parts(kind: FieldType) -> int:
    """How many steps lead to the smallest parts of a value: 0 for an SFFloat, 1 for an SFVec3f, 2 for an MFVec3f."""
    if kind.element is Element.IMAGE:
        return 2
    return int(kind.many) + int(kind.width > 1)


def _longest_access(construct: Construct) -> tuple[Construct, int]:
    steps = 0
    while True:
        outer = construct.with_parentheses()
        if outer.role != "object" or outer.parent is None or outer.parent.kind not in ACCESSES:
            return construct, steps
        construct = outer.parent
        steps += 1


def _method_name(program: ParsedProgram, callee: Construct | None) -> str:
    member = callee.child("property") if callee else None
    return program.spelling(member) if member else ""


def _is_changer(method: str) -> bool:
    return method.startswith("set") or method in ARRAY_CHANGERS


def _method_called_with(program: ParsedProgram, value: Construct) -> str:
    """Return the name of the method that has `value` as an argument, or an empty string."""
    arguments = value.with_parentheses().parent
    if arguments is None or arguments.kind != "arguments" or arguments.parent is None:
        return ""
    return _method_name(program, arguments.parent.child("function"))


def _may_be_kept(program: ParsedProgram, value: Construct, fields: frozenset[str]) -> bool:
    """Whether the object itself may come to be known by another name, and is not just read or copied."""
    user = value.with_parentheses().parent
    assert user is not None
    if user.kind in ("binary_expression", "unary_expression"):
        return user.operator in PASSING_OPERATORS
    if user.kind == "assignment_expression":
        target = user.child("left")
        is_statement = user.parent is not None and user.parent.kind == "expression_statement"
        return not (is_statement and target is not None and _is_within_field(program, target, fields))
    if method := _method_called_with(program, value):
        return method in ARGUMENT_KEEPERS or _may_define_methods(program)
    return user.kind not in ("if_statement", "for_in_statement")


@lru_cache(maxsize=4)
def _may_define_methods(program: ParsedProgram) -> bool:
    """Whether one of the program's own functions is used as a value, as in `object.lift = lift`."""
    if not program.kinds.isdisjoint(FUNCTIONS - DECLARED_FUNCTIONS):
        return True
    declared = set()
    passed = set()
    for identifier in program.identifiers:
        parent = identifier.construct.parent
        if parent is not None and parent.kind in DECLARED_FUNCTIONS:
            declared.add(identifier.name)
        elif identifier.construct.role not in ("function", "constructor"):
            passed.add(identifier.name)
    return not declared.isdisjoint(passed)


def _is_within_field(program: ParsedProgram, target: Construct, fields: frozenset[str]) -> bool:
    """Whether an expression such as `a` or `a.b[c]` starts with a field of the Script."""
    while target.kind in ACCESSES:
        inner = target.child("object")
        if not inner:
            break
        target = inner
    return program.global_name(target) in fields


@lru_cache(maxsize=4)  # Each of a Script's fields asks the same.
def _changes_other_objects(program: ParsedProgram, fields: frozenset[str]) -> bool:
    """Whether the program changes a part of anything that it does not name as a field of the Script."""
    if "with_statement" in program.kinds:  # In `with (point) { x = 1; }`, the part looks like a variable.
        return True
    for construct in program.root.walk():
        changed = [target for target in stored_into(construct) if target.kind in ACCESSES]
        if construct.role == "function":
            method = _method_name(program, construct)
            if method in ARGUMENT_CHANGERS:
                return True
            if _is_changer(method) and not program.spelling(construct).startswith("Browser."):
                changed.append(construct)
        if not all(_is_within_field(program, target, fields) for target in changed):
            return True
    return False
