"""The plan of a run that writes into a folder. All conflicts are found, and named together, before any file changes."""

from collections.abc import Callable
from pathlib import Path

from vrmltool.common.diagnostics import CallError, printable
from vrmltool.files.outputs import Output, Writer, refuse


def check_output_folder(folder: Path, *, holds_input: bool = False) -> None:
    """Raise CallError if the folder that the user named cannot take a run's outputs. It need not exist yet."""
    if folder.exists() and not folder.is_dir():
        raise CallError(_not_a_folder(folder))
    if holds_input:
        raise CallError(f"{printable(str(folder))} holds input and is not overwritten; choose another output")


class OutputPlan:
    """Collects the conflicts of the files that a run is going to write, by the rule of `writer`."""

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._conflicts: list[str] = []

    def add(self, output: Output, is_identical: Callable[[], bool] = lambda: False) -> None:
        """Plan a file. `is_identical` says whether a file that is there already holds what the run would write."""
        if conflict := self._writer.conflict(output, is_identical):
            self._conflicts.append(conflict)

    def add_file_in_the_way(self, file: Path) -> None:
        """Note that someone else's file stands where the run needs a folder."""
        self._conflicts.append(_not_a_folder(file))

    def add_clash(self, output: Output) -> None:
        """Note that two worlds of the run need different bytes in one file."""
        self._conflicts.append(f"two worlds would each write their own {printable(str(output.path))}")

    def check(self) -> None:
        """Raise one CallError for all the conflicts, if there are any."""
        refuse(self._conflicts)


def _not_a_folder(path: Path) -> str:
    return f"{printable(str(path))} is not a folder"
