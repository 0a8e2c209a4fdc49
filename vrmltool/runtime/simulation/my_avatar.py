"""The person who is in the world, as its Scripts can know and change them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass
class MyAvatar:
    """The visitor's own state. Scripts reach it through the `myAvatar` fields of the Browser.

    Its owner may assign the attributes at any time. `on_change` hears of each change that the world makes, with the
    attribute's name and its new value. A gesture is heard each time that it is made, even if it is the same one.
    """

    name: str = "visitor"
    avatar_url: str = ""
    gesture: int = 0  # The number of the latest gesture, counted from 1.
    on_change: Callable[[str, Any], None] | None = None

    def change(self, attribute: str, value: Any) -> None:
        setattr(self, attribute, value)
        if self.on_change:
            self.on_change(attribute, value)
