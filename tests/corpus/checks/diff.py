"""`vrml diff` finds no change between a world and its `print` or its `upgrade`, unless the world has an error.

Where `upgrade` says that it approximates, as for a light of intensity 10, the change is real, and is listed.
"""

from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.checks.upgrade import errors_in
from tests.corpus.upgrading import dialect_of
from tests.support import vrml


def run(world, folder, scratch):
    if dialect_of(world) is None:
        return Result(SKIPPED)
    for command in ("print", "upgrade"):
        written = vrml(command, world, "--root", folder)
        (scratch / "new.wrl").write_bytes(written.stdout_bytes)
        ran = vrml("diff", world, scratch / "new.wrl", "--path", world, "--root", folder)
        if ran.exit_code == 2 and not ran.stdout and "so it cannot be compared" in ran.stderr:
            return Result("names a file that cannot be read", ran.stderr.split("[unreadable-file]")[0].splitlines()[-1])
        if ran.exit_code:
            lines = [line for line in ran.stdout.splitlines() if not line.startswith("size")]
            detail = f"{command}: {lines[0][:300] if lines else ran.stderr[-300:]}"
            if errors_in(world):
                return Result("has errors, and differs", detail)
            if "[approximated]" in written.stderr:
                return Result("approximated, and differs", detail)
            return Result("differs", detail, failed=True)
    return Result("no change")


CHECK = Check("diff", run)
