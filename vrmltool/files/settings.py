"""The settings of a library: from `vrml.toml`, from `[tool.vrml]` in `pyproject.toml`, and from the call.

Every command can afford to read them: `SettingsFinder().of(world)`. A new key is one field of `Settings`, with the
function that reads its value. These files lie beside untrusted worlds, so no key may widen what a world may read or
spend. Whether a code exists is checked by `validate`, which has the catalogue.
"""

# ruff: noqa: RUF009 - `key` returns a dataclass field.

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, cast

from vrmltool.common.diagnostics import CallError, Severity, did_you_mean, printable, quoted
from vrmltool.common.part_options import AXES, Axis, PartOptions, millimetres
from vrmltool.common.unpacked import archive_of, known_path
from vrmltool.files.patterns import matches_path

FILE_NAMES = ("vrml.toml", "pyproject.toml")
PROFILES = ("kicad",)

# A reader takes a key's value as TOML gives it. It raises ValueError with the words that follow "KEY has to be".
Reader = Callable[[Any], Any]


def key(read: Reader, default: Any = None) -> Any:
    """A field of `Settings` that a file may give, under the field's name with hyphens."""
    return field(default=default, metadata={"read": read})


def boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def strings(value: object) -> tuple[str, ...]:
    if not (isinstance(value, list) and all(isinstance(entry, str) for entry in value)):
        raise ValueError("a list of strings")
    return tuple(value)


def words(value: object) -> str:
    if not (isinstance(value, str) and value.strip()):
        raise ValueError("a string that is not empty")
    return value.strip()


def positive_number(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value <= sys.float_info.max:
        raise ValueError("a number above 0")
    return float(value)


def name_or_number(value: object) -> str | int:
    is_number = isinstance(value, int) and not isinstance(value, bool) and value >= 1
    is_name = isinstance(value, str) and bool(value.strip())
    if not (is_number or is_name):
        raise ValueError("a name, a description, or a number from 1")
    return cast(str | int, value)


def one_of(choices: Iterable[str]) -> Reader:
    def read(value: object) -> str:
        for choice in choices:
            if choice == value:
                return choice
        raise ValueError(" or ".join(f'"{choice}"' for choice in choices))

    return read


def table_of(read_entry: Reader) -> Reader:
    def read(value: object) -> tuple[tuple[str, Any], ...]:
        if not isinstance(value, dict):
            raise ValueError("a table")
        try:
            return tuple((name, read_entry(entry)) for name, entry in value.items())
        except ValueError as error:
            raise ValueError(f"a table in which each value is {error}") from None

    return read


def file_name(value: object) -> Path:
    """A file's name. `_read` makes it relative to the settings file, and keeps it under that file's folder."""
    if not (isinstance(value, str) and value and "\0" not in value):
        raise ValueError("the name of a file")
    return Path(value)


def code_list(value: object) -> frozenset[str]:
    return split_codes(strings(value))


def split_codes(entries: Iterable[str]) -> frozenset[str]:
    """The codes in entries that are each one code, or several with commas."""
    entries = [entries] if isinstance(entries, str) else entries
    return frozenset(name for entry in entries for name in entry.replace(",", " ").split())


@dataclass(frozen=True)
class WorldSettings:
    """How a site shows a world: one table `[worlds."PATTERN"]`. A key that is None has not been set."""

    title: str | None = key(words)
    description: str | None = key(words)
    viewpoint: str | int | None = key(name_or_number)  # As `--viewpoint` takes it.
    speed: float | None = key(positive_number)  # It takes the place of NavigationInfo's.
    publish: bool | None = key(boolean)

    def overridden_by(self, later: "WorldSettings") -> "WorldSettings":
        return replace(self, **{name: value for name, value in vars(later).items() if value is not None})


def world_tables(value: object) -> tuple[tuple[str, WorldSettings], ...]:
    if not (isinstance(value, dict) and all(isinstance(table, dict) for table in value.values())):
        raise ValueError('one table for each pattern, such as [worlds."house.wrl"]')
    readers = _readers_of(WorldSettings)
    tables = []
    for pattern, table in value.items():
        for name, entry in table.items():
            if isinstance(entry, dict):  # TOML reads [worlds.house.wrl] as a table within a table.
                raise CallError(f"a pattern with a dot needs quotes, as in {world_heading(f'{pattern}.{name}')}")
        try:
            values = {name: _read_value(name, entry, readers) for name, entry in table.items()}
        except CallError as error:
            raise CallError(f"{world_heading(pattern)}: {error}") from None
        tables.append((pattern, WorldSettings(**values)))
    return tuple(tables)


def world_heading(pattern: str) -> str:
    return f'[worlds."{printable(pattern)}"]'


@dataclass(frozen=True)
class Settings:
    """A key that has its default has not been set. Patterns are relative to the folder of `file`."""

    select: frozenset[str] = key(code_list, frozenset())  # If this is empty, every code is selected.
    ignore: frozenset[str] = key(code_list, frozenset())
    per_file_ignores: tuple[tuple[str, frozenset[str]], ...] = key(table_of(code_list), ())  # by pattern
    severity: tuple[tuple[str, Severity], ...] = key(table_of(one_of(Severity)), ())  # by code
    strict: bool | None = key(boolean)  # whether warnings fail too
    exclude: tuple[str, ...] = key(strings, ())
    baseline: Path | None = key(file_name)
    profile: str | None = key(one_of(PROFILES))
    unit: float | None = key(millimetres)
    up: Axis | None = key(one_of(AXES))
    share: tuple[str, ...] = key(strings, ())  # Each is NAME.field, and holds for the worlds that have it.
    title: str | None = key(words)  # of the site
    worlds: tuple[tuple[str, WorldSettings], ...] = key(world_tables, ())  # by pattern

    file: Path | None = None  # where they were read

    def wants(self, code: str) -> bool:
        return code not in self.ignore and (not self.select or code in self.select)

    def fails_on(self, severity: Severity) -> bool:
        return severity is Severity.ERROR or bool(self.strict)

    def excludes(self, path: Path) -> bool:
        return any(self.matches(pattern, path) for pattern in self.exclude)

    def for_world(self, world: Path) -> "Settings":
        """These settings, with the codes that are ignored for this path added to `ignore`."""
        more = [codes for pattern, codes in self.per_file_ignores if self.matches(pattern, world)]
        return replace(self, ignore=self.ignore.union(*more)) if more else self

    def completing(self, parts: PartOptions) -> PartOptions:
        """The PART options of a call, with these settings' unit and axis where the call states none."""
        return replace(parts, unit=parts.unit or self.unit, up=parts.up or self.up)

    def overridden_by(self, call: "Settings") -> "Settings":
        """These settings, with those of the command line or the Python call taking precedence."""
        overrides = {}
        for setting in fields(call):
            value = getattr(call, setting.name)
            if value != setting.default:
                overrides[setting.name] = value
        overrides["ignore"] = (self.ignore - call.select) | call.ignore
        return replace(self, **overrides)

    def matches(self, pattern: str, path: Path) -> bool:
        """Whether the path lies below the settings file's folder, and the pattern matches it from there.

        The file of an archive is matched as `site.zip/a.wrl`, and also from the folder that the archive stands for.
        """
        if self.file is None:
            return False
        path = _absolute(path)
        known = _absolute(known_path(path))
        folder = _absolute(known_path(self.file)).parent
        if not known.is_relative_to(folder):
            return False
        ways = [known.relative_to(folder)]
        archive = archive_of(path)
        if archive and not archive_of(self.file) and path.is_relative_to(archive.folder):
            ways.append(path.relative_to(archive.folder))
        return any(matches_path(pattern, way) for way in ways)


def _readers_of(table: type[Settings | WorldSettings]) -> dict[str, Reader]:
    return {setting.name.replace("_", "-"): setting.metadata["read"] for setting in fields(table) if setting.metadata}


READERS = _readers_of(Settings)


class SettingsFinder:
    """The settings of each world: the nearest above it, or else the nearest above the current folder.

    What the `call` gives takes precedence, and a `file` takes the place of the nearest one.
    """

    def __init__(self, call: Settings | None = None, file: Path | None = None) -> None:
        self.call = call or Settings()
        self._from_file = file and (read_settings(file) or Settings())
        self._nearest: dict[Path, Settings | None] = {}

    def of(self, world: Path) -> Settings:
        """Raises CallError if the settings file is faulty."""
        found = self._from_file or self._above(_absolute(world).parent) or self._above(Path.cwd())
        return found.for_world(world).overridden_by(self.call) if found else self.call

    def all_above(self, folder: Path) -> list[Settings]:
        """The settings in the folder and in each one above it, the nearest first. Raises CallError."""
        found = []
        nearest = self._above(_absolute(folder))
        while nearest and nearest.file:
            found.append(nearest)
            next_folder = _searched_after(nearest.file.parent)
            nearest = self._above(next_folder) if next_folder else None
        return found

    def _above(self, folder: Path) -> Settings | None:
        if folder not in self._nearest:
            self._nearest[folder] = self._search_from(folder)
        return self._nearest[folder]

    def _search_from(self, folder: Path) -> Settings | None:
        next_folder = _searched_after(folder)
        return _settings_in(folder) or (self._above(next_folder) if next_folder else None)


def _searched_after(folder: Path) -> Path | None:
    if archive := archive_of(folder):  # The search goes on beside the archive, and not among temporary files.
        return _absolute(archive.file).parent if folder == archive.top else folder.parent
    is_top = folder == folder.parent or os.path.exists(folder / ".git")  # noqa: PTH110 - never raises
    return None if is_top else folder.parent


def _settings_in(folder: Path) -> Settings | None:
    for name in FILE_NAMES:
        if os.path.isfile(folder / name):  # noqa: PTH113 - never raises
            settings = read_settings(folder / name)
            if settings:
                return settings
    return None


def read_settings(file: Path) -> Settings | None:
    """The settings in a file, or None for a `pyproject.toml` without `[tool.vrml]`. Raises CallError."""
    import tomllib

    try:
        table: Any = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        if file.name == "pyproject.toml":
            tools = table.get("tool")
            table = tools.get("vrml") if isinstance(tools, dict) else None
        if table is None:
            return None
        if not isinstance(table, dict):
            raise CallError("tool.vrml has to be a table")
        values = {name.replace("-", "_"): _read(name, value, file) for name, value in table.items()}
        return Settings(file=file, **values)
    except (CallError, ValueError, RecursionError) as error:
        raise CallError(f"{file}: {error}") from None


def _read_value(name: str, value: object, readers: dict[str, Reader]) -> Any:
    if name not in readers:
        hint = did_you_mean(name, readers) or f"the settings are {', '.join(readers)}"
        raise CallError(f"there is no setting {quoted(name)}; {hint}")
    try:
        return readers[name](value)
    except ValueError as error:
        raise CallError(f"{name} has to be {error}") from None


def _read(name: str, value: object, file: Path) -> Any:
    result = _read_value(name, value, READERS)
    if isinstance(result, Path):
        result = file.parent / result
        if not Path(os.path.realpath(result)).is_relative_to(os.path.realpath(file.parent)):
            raise CallError(f"{name} has to be a file in the folder of the settings, or below it")
    return result


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))
