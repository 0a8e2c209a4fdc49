"""Every code by its name: those of the catalogue, and those of the rules."""

from vrmltool.common.diagnostics import CATALOGUE, CallError, Code, did_you_mean, quoted
from vrmltool.common.diagnostics.catalogue import importing, output, reading, running, scene, syntax, upgrading  # noqa: F401
from vrmltool.files.settings import Settings


def all_codes() -> dict[str, Code]:
    """Every code by its name, in alphabetical order."""
    # Importing these modules defines their codes. The import is late only because the rules are slow to load.
    from vrmltool.tools.lint import ignoring, rules  # noqa: F401

    return dict(sorted(CATALOGUE.items()))


def code_named(name: str) -> Code:
    """The code of that name. Raises CallError if there is none."""
    if code := CATALOGUE.get(name) or all_codes().get(name):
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
