"""What a corpus check is. Each module in checks/ defines one, as CHECK."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.support import vrml
from vrmltool.files.folders import worlds_under

SKIPPED = "skipped"


@dataclass(frozen=True)
class Result:
    outcome: str  # a few words; the table counts the worlds of each outcome
    detail: str = ""  # if given, the world is listed with it
    failed: bool = False  # a fault of ours, which fails the run
    data: object = None  # for the check's `conclude`


@dataclass(frozen=True)
class Check:
    name: str
    # Given the world, the corpus folder, an empty scratch folder and, if there is a `prepare`, the report folder.
    run: Callable[..., Result]
    quick: bool = True  # also part of --quick; such a check needs no other program
    needs: Callable[[], str | None] = lambda: None  # what this machine lacks for it
    # Given the corpus folder and the report folder: does the work on the whole, and says whether that went well.
    prepare: Callable[[Path, Path], bool] | None = None
    # Given every world's result and the report folder: prints totals, and says whether its targets hold.
    conclude: Callable[[dict[Path, Result], Path], bool] = lambda results, report: True
    # Given the corpus folder: the files to check.
    files: Callable[[Path], list[Path]] = lambda folder: worlds_under(folder, only_vrml=True)


def command_result(*arguments):
    """Exit 1 is the world's fault, and exit 2 ours. The harness catches tracebacks."""
    ran = vrml(*arguments)
    if ran.exit_code not in (0, 1):
        return Result(f"exit {ran.exit_code}", ran.stderr.strip()[-300:], failed=True)
    return Result(f"exit {ran.exit_code}")


def peer_answered(results, failure, least_share):
    """Whether the peer gave enough answers for a comparison to mean anything. `failure` is the outcome without one."""
    asked = [each for each in results.values() if each.outcome != SKIPPED]
    answered = sum(each.outcome != failure for each in asked)
    if answered < least_share * len(asked):
        print(f"FAILED: the peer answered for only {answered} of {len(asked)} worlds")
    return answered >= least_share * len(asked)
