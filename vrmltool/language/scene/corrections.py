"""The names that are written in place of illegal ones. `upgrade` and `validate --fix` have to agree on them."""

from collections.abc import Callable, Iterable

from vrmltool.common.numbering import Numbering
from vrmltool.language.scene.writer import legal_name


def legal_names(names: Iterable[str], legal: Callable[[str], str] = legal_name) -> dict[str, str]:
    """A new name for each of a file's names that needs one. No two names become the same."""
    old_names = list(dict.fromkeys(names))
    taken = set(old_names)
    numbering = Numbering("_")
    new_names: dict[str, str] = {}
    for name in old_names:
        stem = legal(name)
        if stem == name:
            continue
        new_name = numbering.free_name(stem, lambda candidate: candidate in taken)
        taken.add(new_name)
        new_names[name] = new_name
    return new_names
