"""The LALR parser: it runs the grammar's table over terminals, and hands any that does not fit to `on_error`."""

from collections.abc import Callable, Iterable
from typing import Any

from vrmltool.language.syntax.tables import APPEND, PUSH, REDUCE, State, start_state


class TooDeepError(Exception):
    """The text nests too deeply. The argument is the item at which the stack overflowed."""


class LalrParser:
    """The parser's stack and loop. `most_values` bounds the stack, which the caller's `on_error` may repair."""

    def __init__(self, most_values: int) -> None:
        self.states: list[State] = [start_state()]
        self.values: list[Any] = []  # The unfinished items, outermost first.
        self.on_error: Callable[[str, Any], None]
        self._most_values = most_values

    def accepts(self, symbol: str) -> bool:
        return symbol in self.states[-1]

    def feed(self, symbol: str, value: Any) -> None:
        self.run([(symbol, value)])

    def run(self, terminals: Iterable[tuple[str, Any]]) -> None:
        # The loop runs for every token, so it reads local variables and calls no method of its own.
        states = self.states
        values = self.values
        most_values = self._most_values
        for symbol, value in terminals:
            while step := states[-1].get(symbol):
                action, target, build = step
                if action == APPEND:
                    values[-1].items.append(value)
                    break
                if action == PUSH:
                    states.append(target)
                    values.append(value)
                    if len(values) > most_values:
                        raise TooDeepError(value)
                    break
                if action == REDUCE:
                    del states[-1]
                    value = build(values.pop(), value)
                else:
                    value = build(value)
                symbol = target
            else:
                self.on_error(symbol, value)
