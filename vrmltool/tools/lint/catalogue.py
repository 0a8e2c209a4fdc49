"""Every code by its name: those of the catalogue, and those of the rules."""

from vrmltool.common.diagnostics import CATALOGUE, CallError, Code, did_you_mean, quoted
from vrmltool.common.diagnostics.catalogue import importing, output, reading, running, scene, syntax, upgrading  # noqa: F401
from vrmltool.files.settings import Settings


def all_codes() -> dict[str, Code]:
    from vrmltool.tools.lint import ignoring, rules  # noqa: F401 - These import this module, and are slow to import.

    return dict(sorted(CATALOGUE.items()))


def find_code(name: str) -> Code | None:
    return CATALOGUE.get(name) or all_codes().get(name)


def code_named(name: str) -> Code:
    """The code of that name. Raises CallError if there is none."""
    if code := find_code(name):
        return code
    hint = did_you_mean(name, all_codes()) or "`vrml explain` lists them"
    raise CallError(f"there is no code {quoted(name)}; {hint}")


def with_known_codes(settings: Settings) -> Settings:
    """The same settings. Raises CallError if they name a code that does not exist."""
    per_file = (codes for _, codes in settings.per_file_ignores)
    try:
        for name in sorted(settings.select.union(settings.ignore, dict(settings.severity), *per_file)):
            code_named(name)
    except CallError as error:
        raise CallError(f"{settings.file}: {error}" if settings.file else str(error)) from None
    return settings
