"""Has lark build the LALR table for vrml.lark. Run as a program, it prints stored_table.py.

The table is not lark's public API, so pyproject.toml bounds lark's version.
"""

from typing import Any

from lark import Lark
from lark.lexer import Lexer

from vrmltool.language.syntax.grammar_file import Table, grammar_with_checksum


class _OwnLexer(Lexer):
    """A placeholder that keeps lark from building a lexer, as lexer.py makes the tokens."""

    def __init__(self, _: object) -> None: ...

    def lex(self, *_: object) -> Any: ...


def built_table(grammar: str) -> Table:
    """The grammar's table. lark numbers its states anew in each run, so they are renumbered as they are reached."""
    parsed = Lark(grammar, parser="lalr", lexer=_OwnLexer).parser.parser._parse_table
    reached = [parsed.start_states["start"]]
    table = Table()
    for state in reached:
        shifts = {}
        rules = []
        for symbol, (action, argument) in sorted(parsed.states[state].items()):
            if action.name == "Shift":
                shifts[str(symbol)] = argument
            else:
                rules.append(argument)
        reached += [target for target in dict.fromkeys(shifts.values()) if target not in reached]
        if rules:
            rule = rules[0]
            builder = str(rule.alias) if rule.alias else None
            table.append((str(rule.origin.name), builder, len(rule.expansion)))
        else:
            table.append({symbol: reached.index(target) for symbol, target in shifts.items()})
    return table


def stored_text() -> str:
    grammar, checksum = grammar_with_checksum()
    return "\n".join(
        (
            '"""The LALR table of vrml.lark, as `make generated` writes it. grammar_file.py describes it."""\n',
            "# ruff: noqa: E501\n# fmt: off",
            f"CHECKSUM = {checksum}",
            "TABLE: list[dict[str, int] | tuple[str, str | None, int]] = [",
            *(f"    {row!r}," for row in built_table(grammar)),
            "]\n",
        )
    )


if __name__ == "__main__":
    print(stored_text(), end="")
