"""The names that are written in place of illegal ones. `upgrade` and `validate --fix` have to agree on them."""

from collections.abc import Callable, Iterable

from vrmltool.language.scene.writer import legal_name


def legal_names(names: Iterable[str], legal: Callable[[str], str] = legal_name) -> dict[str, str]:
    """A new name for each of a file's names that needs one. No two names become the same."""
    taken = dict.fromkeys(names, 1)  # Each name in use, with the last number that was tried after it.
    new_names: dict[str, str] = {}
    for name in list(taken):
        stem = legal(name)
        if stem == name:
            continue
        new_name = stem
        while new_name in taken:
            taken[stem] += 1
            new_name = f"{stem}_{taken[stem]}"
        taken[new_name] = 1
        new_names[name] = new_name
    return new_names
