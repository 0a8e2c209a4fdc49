"""Shortens the labels of a contact sheet, so that each still shows what tells it from the others."""

from collections.abc import Callable, Iterable

ELLIPSIS = "..."


def shortened(label: str, others: Iterable[str], fits: Callable[[str], bool]) -> str:
    """As much of the label as fits, from around its end and the places where it parts from the other labels.

    Beside `student_2_submission/one.wrl`, `student_1_submission/one.wrl` may become `student_1_sub...n/one.wrl`.
    """
    if fits(label):
        return label
    last = len(label) - 1
    partings = {min(_parting(label, other), last) for other in others if other != label}
    places = sorted(partings | {last})

    # 1. If even the characters at the places are too wide, drop the first places.
    while places and not fits(_around(label, places, 0)):
        del places[0]
    if not places:
        return ""

    # 2. Show more on both sides of each place for as long as it fits. The whole label does not, so this ends.
    reach = 0
    while fits(_around(label, places, reach + 1)):
        reach += 1
    return _around(label, places, reach)


def _around(label: str, places: list[int], reach: int) -> str:
    """The characters within `reach` of the places, with an ellipsis for each gap that is longer than the ellipsis."""
    pieces = []
    shown_to = 0
    for place in places:
        start, end = max(shown_to, place - reach), place + reach + 1
        gap = label[shown_to:start]
        pieces += [gap if len(gap) <= len(ELLIPSIS) else ELLIPSIS, label[start:end]]
        shown_to = end
    return "".join(pieces)


def _parting(label: str, other: str) -> int:
    """How many characters the two labels have in common at their start."""
    for index, (own, others) in enumerate(zip(label, other, strict=False)):
        if own != others:
            return index
    return min(len(label), len(other))
