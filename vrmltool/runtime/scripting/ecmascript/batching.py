"""Finds the eventIns whose functions only store their event, as in `function elbow(value) { angles[3] = value; }`.

An animated avatar has dozens of these, called at every tick. Nothing outside the Script can notice such a call, so the
simulation delivers many in one exchange with the process. Any function that might do more is called at once.
"""

from collections.abc import Sequence
from functools import lru_cache

from vrmltool.language.schema import Access, Element, FieldSpec
from vrmltool.language.syntax.ecmascript import Construct, parse_program
from vrmltool.runtime.scripting.ecmascript.syntax import Analysis

# A function whose events can be batched has only these constructs, which call nothing and reach only named variables.
PLAIN_CONSTRUCTS = frozenset(
    {
        *("function_declaration", "formal_parameters", "statement_block", "expression_statement", "empty_statement"),
        *("if_statement", "else_clause", "return_statement", "variable_declaration", "variable_declarator"),
        *("assignment_expression", "augmented_assignment_expression", "update_expression", "unary_expression"),
        *("binary_expression", "ternary_expression", "parenthesized_expression"),
        *("member_expression", "subscript_expression", "identifier", "property_identifier"),
        *("number", "true", "false"),
    }
)
LONGEST_PROGRAM = 300_000  # Parsing a longer one would take more time than the search is likely to save.
CONSTANTS = frozenset({"TRUE", "FALSE"})


def batchable_event_ins(analysis: Analysis, fields: Sequence[FieldSpec]) -> frozenset[str]:
    """Return the eventIns, among a Script's declared fields, whose function names only plain fields of the Script.

    Nodes are left out, as values and as fields, because a function could send events through them. Events that
    may be large are left out, because those that are delivered together share the limits of one call.
    """
    without_nodes = [spec for spec in fields if spec.type.element is not Element.NODE]
    plain = {spec.name for spec in without_nodes if spec.access is Access.FIELD}
    functions = _simple_functions(analysis)
    small = (spec for spec in without_nodes if not spec.type.many and spec.type.element is not Element.IMAGE)
    event_ins = (spec.name for spec in small if spec.access is Access.EVENT_IN)
    return frozenset(name for name in event_ins if name in functions and functions[name] <= plain)


@lru_cache(maxsize=64)  # Every instance of a PROTO has the same program.
def _simple_functions(analysis: Analysis) -> dict[str, set[str]]:
    """Map each top-level function that calls nothing, and is never replaced, to the outer variables that it names."""
    if len(analysis.text) > LONGEST_PROGRAM:
        return {}
    program = parse_program(analysis.text)
    if not program.is_whole:
        return {}
    functions = {}
    for name in analysis.functions - analysis.assigned:
        declarations = program.function_declarations(name)
        function = declarations[0].construct.parent if len(declarations) == 1 else None
        if function is None or function.parent is not program.root:
            continue
        parts: list[Construct] = [part for part in function.walk() if part is not declarations[0].construct]
        if all(part.kind in PLAIN_CONSTRUCTS for part in parts):
            names = map(program.global_name, parts)
            functions[name] = {variable for variable in names if variable} - CONSTANTS
    return functions
