"""The interface through which long work reports its progress."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    def __call__(self, items: Iterable[Item], length: int, label: str) -> Iterable[Item]:
        """Pass the items on, as they are done."""


def no_progress(items: Iterable[Item], length: int, label: str) -> Iterable[Item]:
    return items
