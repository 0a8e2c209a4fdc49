"""Where a URL leads, and whether a world may read it."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from urllib.parse import unquote

from vrmltool.diagnostics import quoted

SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+:")
FILE_SCHEME = re.compile(r"file:(//localhost(?=/)|//(?=/))?", re.IGNORECASE)
DRIVE = re.compile(r"/*[A-Za-z][:|]/")


class Outcome(Enum):
    """The values finish the sentence "The URL ..."."""

    FOUND = "was found"
    MISSING = "leads to no file"
    REMOTE = "is not local, and nothing is fetched"
    OUTSIDE = "leads out of the world's root folder"
    NOT_A_FILE = "is not a regular file"


HINTS = {
    Outcome.REMOTE: "--url-map PREFIX=DIR maps it to a local copy",
    Outcome.OUTSIDE: "--root DIR widens what the world may read",
}


@dataclass(frozen=True)
class Target:
    url: str
    outcome: Outcome
    path: Path | None = None  # only if FOUND: absolute, with links left as the world names them
    fragment: str = ""  # what follows the #
    wrong_case: bool = False  # found only by ignoring letter case
    absolute: bool = False  # names a drive or starts at /, so it breaks when the world moves

    @property
    def problem(self) -> str:
        return f"{quoted(self.url)} {self.outcome.value}"

    @property
    def hint(self) -> str | None:
        return HINTS.get(self.outcome)


def default_root(world: Path | None) -> Path:
    """The git work tree, else the current folder if it holds the world, else the world's folder."""
    here = Path.cwd().resolve()
    folder = world.resolve().parent if world else here
    work_tree = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111 - Path.home() raises where there is none
    for candidate in (work_tree, here):
        if candidate and folder.is_relative_to(candidate) and not home.is_relative_to(candidate):
            return candidate
    return folder


class Resolver:
    """The one gate between a world's URLs and the file system."""

    def __init__(self, roots: Iterable[Path], url_map: Mapping[str, Path] | None = None) -> None:
        self._url_map = sorted((url_map or {}).items(), key=lambda item: -len(item[0]))
        self._roots = [root.resolve() for root in (*roots, *(folder for _, folder in self._url_map))]
        self._targets: dict[tuple[str, Path | None], Target] = {}
        self._listings: dict[Path, dict[str, str]] = {}

    def resolve(self, url: str, base: Path | None) -> Target:
        """Follow `url` as written in the file `base`; None stands for a file in the current folder."""
        if (url, base) not in self._targets:
            self._targets[url, base] = self._follow(url, base.absolute().parent if base else Path.cwd())
        return self._targets[url, base]

    @property
    def found(self) -> list[Path]:
        """Every file that a URL has led to so far."""
        return [target.path for target in self._targets.values() if target.path]

    def _follow(self, url: str, folder: Path) -> Target:
        address, _, fragment = url.strip().partition("#")
        for prefix, mirror in self._url_map:
            if address.startswith(prefix):
                folder, address = mirror.absolute(), address.removeprefix(prefix).lstrip("/")
                break
        if scheme := FILE_SCHEME.match(address):
            address = address[scheme.end() :]
        address = address.replace("\\", "/")
        if DRIVE.match(address) and os.name != "nt":
            return Target(url, Outcome.MISSING, absolute=True)
        if SCHEME.match(address) or address.startswith("//"):
            return Target(url, Outcome.REMOTE)

        absolute = Path(address).is_absolute()
        outcome = Outcome.MISSING
        for spelling in dict.fromkeys((unquote(address.partition("?")[0]), address)):
            written = Path(os.path.normpath(folder / spelling))
            try:
                outcome, path = self._reach(written) if spelling else (Outcome.MISSING, None)
            except (OSError, ValueError, RuntimeError):  # too long a name, a NUL, a loop of links
                continue
            if path:
                return Target(url, outcome, path, fragment, path != written, absolute)
            if outcome is not Outcome.MISSING:
                break
        return Target(url, outcome, absolute=absolute)

    def _reach(self, path: Path) -> tuple[Outcome, Path | None]:
        # The answer for a path outside must not tell whether it exists.
        if not self._inside(path):
            return Outcome.OUTSIDE, None
        if not path.exists():
            path = self._ignoring_case(path)
            if not self._inside(path):
                return Outcome.OUTSIDE, None
        if path.is_file():
            return Outcome.FOUND, path
        return Outcome.NOT_A_FILE if path.exists() else Outcome.MISSING, None

    def _inside(self, path: Path) -> bool:
        real = path.resolve()
        return any(real.is_relative_to(root) for root in self._roots)

    def _ignoring_case(self, path: Path) -> Path:
        reached = Path(path.anchor)
        for part in path.parts[1:]:
            if not (reached / part).exists():
                if not (reached.is_dir() and self._inside(reached)):
                    return path
                if reached not in self._listings:
                    self._listings[reached] = {each.name.casefold(): each.name for each in sorted(reached.iterdir())}
                part = self._listings[reached].get(part.casefold(), part)
            reached /= part
        return reached
