"""lark's LALR table for vrml.lark, reduced to one step for each state and symbol.

lark's own driver takes half as long again as the loop in lalr.py, and cannot be
repaired in the ways that recovery/ needs. Importing lark and building the table
takes 50 ms, a sixth of a short command, so a copy is stored with the source.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

from vrmltool.language.syntax import stored_table, tree
from vrmltool.language.syntax.grammar_file import Table, grammar_with_checksum

PUSH, APPEND, REDUCE, CONVERT = range(4)

# A step is (PUSH, next state, None), (APPEND, None, None) or (REDUCE or CONVERT, the symbol made, its builder).
Step: TypeAlias = tuple[int, Any, Any]
State: TypeAlias = dict[str, Step]


def _close(container: Any, end: int) -> Any:
    container.end = end
    return container


def _assign(holder: Any, value: tree.Value | None) -> Any:
    holder.value = value
    return holder


def _declare(proto: tree.Proto | tree.ExternProto, interface: tree.List) -> Any:
    proto.interface = interface
    return proto


def _word(name: tree.Field) -> tree.Word:
    return tree.Word(name.name, name.start, name.end)


BUILDERS: dict[str, Callable[..., Any]] = {
    "close": _close,
    "assign": _assign,
    "declare": _declare,
    "word": _word,
    "drop": lambda kept, _: kept,
}


def _table() -> Table:
    """The stored table, unless the grammar has been edited since it was made."""
    grammar, checksum = grammar_with_checksum()
    if checksum == stored_table.CHECKSUM:
        return stored_table.TABLE
    from vrmltool.language.syntax.grammar import built_table

    return built_table(grammar)


@cache
def start_state() -> State:
    """The parser's first state, from which the steps lead to all the others."""
    table = _table()
    states: list[State] = [{} for _ in table]

    def step(shifts: dict[str, int], symbol: str) -> Step:
        target = table[shifts[symbol]]
        if isinstance(target, dict):
            return PUSH, states[shifts[symbol]], None
        made, builder, length = target
        if builder is None:  # The rule only renames its one symbol.
            return step(shifts, made)
        if builder == "append":
            return APPEND, None, None
        action = REDUCE if length == 2 else CONVERT
        return action, made, BUILDERS[builder]

    for state, row in zip(states, table, strict=True):
        if isinstance(row, dict):
            state.update({symbol: step(row, symbol) for symbol in row})
    return states[0]
