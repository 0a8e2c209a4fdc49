"""`vrml diff` reports any one edit of a field, a parent, a ROUTE, an IS or a linked file of generated worlds.

This is the long run of tests/tools/diff/test_any_edit.py. It makes its own worlds, and uses none of the corpus.
"""

import tempfile
import warnings
from pathlib import Path

import vrmltool
from tests.corpus.check import SKIPPED, Check, Result
from tests.tools.diff.generated import KINDS_OF_EDIT, changes_from_print, missed_edits
from vrmltool.files.parallel import each_in_parallel

SEEDS = range(10, 18)
MOST_OF_A_KIND = 150


def try_seed(seed):
    warnings.simplefilter("ignore", vrmltool.LossWarning)
    with tempfile.TemporaryDirectory() as scratch:
        tried, missed = missed_edits(seed, Path(scratch), dict.fromkeys(KINDS_OF_EDIT, MOST_OF_A_KIND))
        return tried, missed, changes_from_print(seed, Path(scratch))


def prepare(_folder, _report):
    tried = failures = 0
    for seed, (count, missed, from_print) in zip(SEEDS, each_in_parallel(try_seed, list(SEEDS), None), strict=True):
        tried += count
        failures += len(missed) + len(from_print)
        for edit in missed:
            print(f"FAILED diff_generated: seed {seed}: missed {edit}")
        for change in from_print:
            print(f"FAILED diff_generated: seed {seed}: its print differs: {change}")
    print(f"diff was given {tried:,} edits of {len(SEEDS)} generated worlds, with {failures} failures")
    return not failures


CHECK = Check("diff_generated", lambda *_: Result(SKIPPED), quick=False, prepare=prepare)
