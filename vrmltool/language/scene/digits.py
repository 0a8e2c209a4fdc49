"""Spells a long array of numbers with numpy, as `repr` would but without a Python string for each number."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

EXACT_DIGITS = 15  # No two decimals of this many digits give the same float, so such a spelling is the shortest.
LEAST_WITHOUT_EXPONENT = 1e-4
LONGEST_REPR = len("-1.2345678901234567e-100")
FEWEST_NUMBERS = 1000  # For a shorter array, `repr` is quicker.


def spell_array(numbers: NDArray[Any]) -> str:
    """The shortest spellings of a flat array's numbers, with spaces between them."""
    if len(numbers) < FEWEST_NUMBERS:
        return spell_singly(numbers.tolist())

    # 1. Move the decimal point to the right. Where moving it back gives the same number, the digits are exact.
    magnitudes = np.abs(numbers.astype(float))
    largest = magnitudes.max()
    if not largest < 10**EXACT_DIGITS:  # This holds for NaN too.
        return spell_singly(numbers.tolist())
    whole_digits = len(str(int(largest)))
    decimals = EXACT_DIGITS - whole_digits if numbers.dtype.kind == "f" else 0
    scaled = np.rint(magnitudes * 10**decimals)
    needs_exponent = (magnitudes > 0) & (magnitudes < LEAST_WITHOUT_EXPONENT)
    others = (needs_exponent | (scaled / 10**decimals != magnitudes)).nonzero()[0]
    if 2 * len(others) > len(numbers):
        return spell_singly(numbers.tolist())
    scaled[others] = 0

    # 2. Make a row of characters for each number. A zero byte stands where a number has no character.
    wholes, fractions = np.divmod(scaled.astype(np.int64), 10**decimals)
    signs = (numbers < 0) * np.uint8(ord("-"))
    columns = [signs, *_whole_columns(wholes, whole_digits), *_fraction_columns(fractions, decimals)]
    width = LONGEST_REPR if len(others) else len(columns)
    rows = np.zeros((len(numbers), width + 1), np.uint8)
    for position, column in enumerate(columns):
        rows[:, position] = column
    rows[:, width] = ord(" ")

    # 3. Spell the numbers that need an exponent or more digits.
    spellings = np.array(spell_singly(numbers[others].tolist()).split(), f"S{width}")
    rows[others, :width] = spellings.view(np.uint8).reshape(-1, width)
    return rows.tobytes().translate(None, b"\0")[:-1].decode()


def spell_singly(numbers: list[float]) -> str:
    """The same for a list, by `repr`."""
    text = " ".join([repr(number + 0) for number in numbers])  # Adding 0 turns -0.0 into 0.0.
    return f"{text} ".replace(".0 ", " ")[:-1]


def _whole_columns(wholes: NDArray[np.int64], count: int) -> list[NDArray[np.uint8]]:
    """The characters before the point, without leading zeros."""
    columns = []
    for place in range(count):
        is_shown = wholes > 0 if place else True
        wholes, digits = _without_last_digit(wholes)
        columns.append((digits + ord("0")) * is_shown)
    return columns[::-1]


def _fraction_columns(fractions: NDArray[np.int64], count: int) -> list[NDArray[np.uint8]]:
    """The point and the characters after it, without trailing zeros."""
    columns = []
    is_shown = np.zeros(len(fractions), bool)
    for _ in range(count):
        fractions, digits = _without_last_digit(fractions)
        is_shown |= digits > 0
        if is_shown.any():
            columns.append((digits + ord("0")) * is_shown)
    columns.append(is_shown * np.uint8(ord(".")))
    return columns[::-1]


def _without_last_digit(integers: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    rest = integers // 10  # numpy divides by a constant several times faster than it takes a remainder.
    return rest, (integers - 10 * rest).astype(np.uint8)
