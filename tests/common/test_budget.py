"""One budget for each world: over all its files, and of what is in use."""

import gc
import gzip
import subprocess
import sys
import threading

import pytest

from tests.support import VRML97, load, write_world
from vrmltool.common.budget import Budget, Quantity
from vrmltool.common.diagnostics import WorldError
from vrmltool.common.limits import Limits, deep_recursion
from vrmltool.common.source import Source
from vrmltool.model.loading import ReadOptions

PLACE = Source("a.wrl").place()


def limited(**limits):
    return ReadOptions(limits=Limits(**limits))


def inlining(folder, names):
    return write_world(folder / "main.wrl", "".join(f'Inline {{ url "{name}" }}' for name in names))


def test_an_amount_counts_for_as_long_as_its_owner_is_in_use():
    budget, owner = Budget(Limits(copies=10)), Source("owner")
    owner.itself = owner  # Only the collector can free it.
    budget.spend(Quantity.COPIES, 10, PLACE, owner)
    with pytest.raises(WorldError, match="past the limit of 10"):
        budget.spend(Quantity.COPIES, 1, PLACE)
    del owner
    budget.spend(Quantity.COPIES, 7, PLACE)
    assert budget.remaining(Quantity.COPIES) == 3


def test_the_sizes_of_all_files_count_together(tmp_path):
    for name in "abc":
        write_world(tmp_path / name, " " * 1000)
    assert load(inlining(tmp_path, "abab"), limited(file_bytes=3000))
    with pytest.raises(WorldError, match="size in bytes of the world's files"):
        load(inlining(tmp_path, "abc"), limited(file_bytes=3000))


def test_a_file_that_is_not_vrml_does_not_count(tmp_path):
    for name in "abc":
        (tmp_path / name).write_text("x" * 1000)
    assert len(load(inlining(tmp_path, "abc"), limited(file_bytes=1500)).scene.roots) == 3


def test_a_file_with_behaviour_counts_for_each_inline(tmp_path):
    write_world(tmp_path / "a", "DEF A Transform { } ROUTE A.scale TO A.center" + " " * 1000)
    assert load(inlining(tmp_path, "aa"), limited(file_bytes=3000))
    with pytest.raises(WorldError, match="size in bytes of the world's files"):
        load(inlining(tmp_path, "aaa"), limited(file_bytes=3000))


def test_gzip_streams_share_what_they_may_unpack_beyond_their_size(tmp_path):
    for name in "ab":
        (tmp_path / name).write_bytes(gzip.compress(VRML97.encode() + b" " * 1_000_000))
    assert load(inlining(tmp_path, "a"), limited(file_bytes=8_000_000))
    with pytest.raises(WorldError, match="gzip"):
        load(inlining(tmp_path, "ab"), limited(file_bytes=8_000_000))


def test_instances_are_counted_exactly():
    text = "PROTO P [ ] { Group { children [ Group { } Group { } ] } }\n" + "P { }\n" * 10
    assert all(root.inner for root in load(text, limited(copies=30)).scene.roots)
    with pytest.raises(WorldError) as refusal:
        load(text, limited(copies=14))
    assert refusal.value.diagnostic.location.line == 7  # That of the fifth instance.


def test_reading_reserves_no_more_memory_than_the_file_needs(tmp_path):
    path = write_world(tmp_path / "a.wrl", "Group { }")
    assert load(path, limited(file_bytes=2**60)).scene.roots
    command = [sys.executable, "-m", "vrmltool", "print", "-", "--limit", "file-bytes=1e18"]
    assert b"Group" in subprocess.run(command, input=path.read_bytes(), capture_output=True, check=True).stdout


def test_the_recursion_limit_stays_raised_until_the_last_thread_is_done():
    before, entered, may_leave = (sys.getrecursionlimit(), gc.isenabled()), threading.Event(), threading.Event()

    def first():
        with deep_recursion(Limits()):
            entered.set()
            may_leave.wait()

    thread = threading.Thread(target=first)
    thread.start()
    entered.wait()
    with deep_recursion(Limits()):
        may_leave.set()
        thread.join()
        assert sys.getrecursionlimit() > 30_000
    assert (sys.getrecursionlimit(), gc.isenabled()) == before
