"""The names that are written in place of illegal ones. `upgrade` and `validate --fix` have to agree on them."""

from collections.abc import Callable, Iterable

from vrmltool.language.scene.writer import legal_name


def legal_names(names: Iterable[str], legal: Callable[[str], str] = legal_name) -> dict[str, str]:
    """A new name for each of a file's names that needs one. No two names become the same."""
    taken = dict.fromkeys(names, 1)
    new: dict[str, str] = {}
    for name in list(taken):
        if (stem := legal(name)) != name:
            new[name] = stem
            while new[name] in taken:
                taken[stem] += 1
                new[name] = f"{stem}_{taken[stem]}"
            taken[new[name]] = 1
    return new
