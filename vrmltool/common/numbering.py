"""Making a name that is taken unique by a number, as in `Arm`, `Arm_2`, `Arm_3`."""

from collections.abc import Callable


class Numbering:
    """Remembers the last number of each name, so that thousands of equal names do not take quadratic time."""

    def __init__(self, separator: str, *, ignore_case: bool = False) -> None:
        self._separator = separator
        self._ignore_case = ignore_case
        self._last_numbers: dict[str, int] = {}

    def free_name(self, stem: str, is_taken: Callable[[str], bool]) -> str:
        """The stem if it is free, or else the stem with its next free number. The caller marks the result as taken."""
        key = stem.casefold() if self._ignore_case else stem
        name = stem
        while is_taken(name):
            number = self._last_numbers.get(key, 1) + 1
            self._last_numbers[key] = number
            name = f"{stem}{self._separator}{number}"
        return name
