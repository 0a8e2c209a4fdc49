"""X_ITE, which plays the worlds, and QuickJS, which runs their Scripts.

Each is fetched once with npm, verified, and kept in the user's cache.
"""

import base64
import hashlib
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import platformdirs

from vrmltool.common.diagnostics import SetupError, printable
from vrmltool.model.geometry.text import fonts

PACKAGE = "x_ite@15.0.1"
SHA512 = "GZpiUoiFMnHg8y5E96k5Y7p7tGG1AzgqfVVI9eV4f1Zdl2Z7GiuZH6lt0Zqspd4l2R960HfqH+xxgv5hMPfXcg=="
CORE = "x_ite.min.js"
# The core, and the component that a VRML97 world needs, in the order in which they are run.
X_ITE_PROGRAMS = (CORE, "assets/components/TextComponent.min.js")
# All that a site carries of X_ITE, relative to the package's dist folder.
NEEDED = (*X_ITE_PROGRAMS, "LICENSE.md")
FONTS = "assets/fonts/text"  # A site has the fonts of `render` here, in place of X_ITE's.
QUICKJS_NAME = "@jitl/quickjs-ng-wasmfile-release-sync"
QUICKJS_PROGRAM = "assets/lib/quickjs.js"
QUICKJS_CODE = "dist/emscripten-module.wasm"
# The files of QuickJS, by their names in a site. This one of its loaders is a plain script that looks for no file.
QUICKJS_FILES = {
    QUICKJS_PROGRAM: "dist/emscripten-module.cloudflare.cjs",
    "assets/lib/quickjs.wasm": QUICKJS_CODE,
    "LICENSE-QuickJS.txt": "LICENSE",
}
PROGRAMS = (*X_ITE_PROGRAMS, QUICKJS_PROGRAM)
SECONDS_FOR_NPM = 300


class Package(NamedTuple):
    spec: str
    sha512: str
    kept: str  # The folder of the archive that is kept.
    landmark: str  # A file by which that folder is known.


X_ITE = Package(PACKAGE, SHA512, "package/dist", CORE)
QUICKJS = Package(
    f"{QUICKJS_NAME}@0.32.0",
    "XAX2jjZWWh3M0YaRqi82xMKNW/gkF6mo3MpW3UY2cmVxnQai1JuboVsJQVoLU629iEL4XWvHtO4h5lo7NRnAcg==",
    "package",
    QUICKJS_CODE,
)
OTHER_WAY = (
    f"or install the npm packages {X_ITE.spec} and {QUICKJS.spec} elsewhere, and give --player node_modules/x_ite"
)


def find_player(own_copy: Path | None, say: Callable[[str], None] = lambda _: None) -> Path:
    """The folder that holds X_ITE: the user's `own_copy`, or ours. What is missing is fetched. Raises SetupError."""
    player = _own_player(own_copy) if own_copy else _cached(X_ITE, say)
    _find_quickjs(player, say)
    return player


def player_files(player: Path) -> dict[str, Path]:
    """The files that a site carries, by their names relative to the player's folder."""
    found = {}
    for pattern in NEEDED:
        for path in sorted(player.glob(pattern)):
            found[path.relative_to(player).as_posix()] = path
    quickjs = _find_quickjs(player, lambda _: None)
    for name, source in QUICKJS_FILES.items():
        found[name] = quickjs / source
    for family in fonts.FILES:
        for style in fonts.STYLES:
            found[f"{FONTS}/{family}-{style}.ttf"] = fonts.font_file(family, style)
    for licence in fonts.licence_files():
        found[f"{FONTS}/{licence.name}.txt"] = licence
    return found


def _own_player(own_copy: Path) -> Path:
    for folder in (own_copy, own_copy / "dist"):
        if (folder / CORE).is_file():
            return folder
    raise SetupError(f"{printable(str(own_copy))} is not a copy of X_ITE: it has no {CORE}")


def _find_quickjs(player: Path, say: Callable[[str], None]) -> Path:
    """The package that npm has installed beside a user's X_ITE, or else ours."""
    beside = player.absolute().parent.parent / QUICKJS_NAME
    if player.name == "dist" and all((beside / source).is_file() for source in QUICKJS_FILES.values()):
        return beside
    return _cached(QUICKJS, say)


def _cached(package: Package, say: Callable[[str], None]) -> Path:
    folder = platformdirs.user_cache_path("vrmltool") / package.spec.rpartition("/")[2].replace("@", "-")
    if not (folder / package.landmark).is_file():
        say(f"Getting {package.spec} for the player, with npm. It will be kept in {printable(str(folder))}.")
        _fetch(package, folder)
    return folder


def _fetch(wanted: Package, destination: Path) -> None:
    npm = shutil.which("npm")
    if not npm:
        raise SetupError(f"the player is fetched with npm, which is not installed; install Node.js, {OTHER_WAY}")
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent) as name:
        scratch = Path(name)
        command = [npm, "pack", wanted.spec, "--ignore-scripts", "--fetch-retries=0", "--loglevel=error"]
        try:
            ran = subprocess.run(
                command, cwd=scratch, capture_output=True, text=True, timeout=SECONDS_FOR_NPM, check=False
            )
            problem = next(iter(ran.stderr.splitlines()), "it gave no file")
        except subprocess.TimeoutExpired:
            problem = "it did not answer"
        package = next(scratch.glob("*.tgz"), None)
        if not package:
            raise SetupError(f"npm could not get {wanted.spec} ({printable(problem)}); check the network, {OTHER_WAY}")
        if base64.b64encode(hashlib.sha512(package.read_bytes()).digest()).decode() != wanted.sha512:
            raise SetupError(f"what npm gave for {wanted.spec} has the wrong checksum, and is not used")
        with tarfile.open(package) as archive:  # The checksum vouches for the names in it.
            if hasattr(tarfile, "data_filter"):
                archive.extractall(scratch, filter="data")
            else:  # Python has filters only from 3.11.4.
                archive.extractall(scratch)
        try:
            (scratch / wanted.kept).rename(destination)
        except OSError:
            if not (destination / wanted.landmark).is_file():  # Another process may have been quicker.
                raise
