"""X_ITE, which plays the worlds. It is fetched once with npm, verified, and kept in the user's cache."""

import base64
import hashlib
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs

from vrmltool.common.diagnostics import SetupError, printable

PACKAGE = "x_ite@15.0.1"
SHA512 = "GZpiUoiFMnHg8y5E96k5Y7p7tGG1AzgqfVVI9eV4f1Zdl2Z7GiuZH6lt0Zqspd4l2R960HfqH+xxgv5hMPfXcg=="
CORE = "x_ite.min.js"
# The core, and the components that a VRML97 world needs, in the order in which they are run.
PROGRAMS = (CORE, *(f"assets/components/{name}Component.min.js" for name in ("Scripting", "Text")))
# All that a site carries, relative to the package's dist folder.
NEEDED = (
    *PROGRAMS,
    "LICENSE.md",
    "assets/fonts/Droid/*",
    "assets/fonts/Ubuntu/*",
    "assets/lib/mikktspace_bg.wasm",
    "assets/lib/woff2_decoder.js",
)
SECONDS_FOR_NPM = 300
OTHER_WAY = f"or unpack the npm package {PACKAGE} yourself and name its folder with --player DIR"


def find_player(own_copy: Path | None, say: Callable[[str], None] = lambda _: None) -> Path:
    """The folder that holds X_ITE: the user's `own_copy`, or ours, which is fetched if need be. Raises SetupError."""
    if own_copy:
        for folder in (own_copy, own_copy / "dist"):
            if (folder / CORE).is_file():
                return folder
        raise SetupError(f"{printable(str(own_copy))} is not a copy of X_ITE: it has no {CORE}")
    cached = platformdirs.user_cache_path("vrmltool") / PACKAGE.replace("@", "-")
    if not (cached / CORE).is_file():
        say(f"Getting the player, {PACKAGE}, with npm. It will be kept in {printable(str(cached))}.")
        _fetch(cached)
    return cached


def player_files(player: Path) -> dict[str, Path]:
    """The files that a site carries, by their names relative to the player's folder."""
    found = {}
    for pattern in NEEDED:
        for path in sorted(player.glob(pattern)):
            found[path.relative_to(player).as_posix()] = path
    return found


def _fetch(destination: Path) -> None:
    npm = shutil.which("npm")
    if not npm:
        raise SetupError(f"the player is fetched with npm, which is not installed; install Node.js, {OTHER_WAY}")
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent) as name:
        scratch = Path(name)
        command = [npm, "pack", PACKAGE, "--ignore-scripts", "--fetch-retries=0", "--loglevel=error"]
        try:
            ran = subprocess.run(
                command, cwd=scratch, capture_output=True, text=True, timeout=SECONDS_FOR_NPM, check=False
            )
            problem = next(iter(ran.stderr.splitlines()), "it gave no file")
        except subprocess.TimeoutExpired:
            problem = "it did not answer"
        package = next(scratch.glob("*.tgz"), None)
        if not package:
            raise SetupError(f"npm could not get {PACKAGE} ({printable(problem)}); check the network, {OTHER_WAY}")
        if base64.b64encode(hashlib.sha512(package.read_bytes()).digest()).decode() != SHA512:
            raise SetupError(f"what npm gave for {PACKAGE} has the wrong checksum, and is not used")
        with tarfile.open(package) as archive:  # The checksum vouches for the names in it.
            if hasattr(tarfile, "data_filter"):
                archive.extractall(scratch, filter="data")
            else:  # Python has filters only from 3.11.4.
                archive.extractall(scratch)
        try:
            (scratch / "package" / "dist").rename(destination)
        except OSError:
            if not (destination / CORE).is_file():  # Another process may have been quicker.
                raise
