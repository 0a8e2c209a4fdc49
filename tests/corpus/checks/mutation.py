"""One fault planted in a clean world is reported on its line, and gives one diagnostic."""

import random
from collections import Counter

from tests.corpus.check import SKIPPED, Check, Result
from tests.corpus.faults import FAULTS, Ground
from tests.support import as_written
from vrmltool.common.source import LINE_END
from vrmltool.files.options import ReadOptions
from vrmltool.files.reading import read_input
from vrmltool.tools.lint.run import validate

LARGEST_WORLD = 100_000
KINDS_IN_A_WORLD = 12
ON_THE_LINE, ALONE = 0.99, 0.95
# A corpus holds worlds without all their files. Such a world is clean, and these stay as they were.
ABSENT_FILES = {"missing-file", "remote-url"}


def planted(world):
    """Yield the kind, the line, the new text and the diagnostics that came with each fault."""
    source = read_input(world, ReadOptions())
    ground = Ground(as_written(source))
    known = {(each.code, each.location.file, each.location.line) for each in validate(world, text=source.text)}
    chance = random.Random(world.name)
    kinds = [(kind, edits) for kind, planter in FAULTS.items() if (edits := planter(ground))]
    for kind, edits in chance.sample(kinds, min(KINDS_IN_A_WORLD, len(kinds))):
        start, end, new = chance.choice(edits)
        if not LINE_END.search(source.text, start, end):
            text = source.text[:start] + new + source.text[end:]
            found = validate(world, text=text)
            fresh = [each for each in found if (each.code, each.location.file, each.location.line) not in known]
            yield kind, source.line_number(start), text, fresh


def run(world, folder, scratch):
    if world.stat().st_size > LARGEST_WORLD or any(each.code not in ABSENT_FILES for each in validate(world)):
        return Result(SKIPPED)
    return Result("planted in", data=[(kind, line, found) for kind, line, _, found in planted(world)])


def conclude(results, report):
    total, on_line, alone, misses = Counter(), Counter(), Counter(), []
    for world, result in results.items():
        for kind, line, found in result.data or ():
            is_on_line = any(each.location.line == line and each.location.file == str(world) for each in found)
            total[kind] += 1
            on_line[kind] += is_on_line
            alone[kind] += len(found) == 1
            if not is_on_line or len(found) != 1:
                said = " | ".join(f"{each.location.line} {each.code}: {each.message}" for each in found[:4])
                misses.append(f"{kind}\t{world}:{line}\t{len(found)}\t{said}\n")
    rows = [f"{kind}\t{count}\t{on_line[kind]}\t{alone[kind]}\n" for kind, count in sorted(total.items())]
    (report / "mutation-kinds.tsv").write_text("kind\tplanted\ton the line\talone\n" + "".join(rows))
    (report / "mutation-misses.tsv").write_text("".join(sorted(misses)))
    if not (count := total.total()):
        return True
    placed, single = on_line.total() / count, alone.total() / count
    print(
        f"mutation: {count:,} faults of {len(total)} kinds; {placed:.1%} on the line, {single:.1%} with one diagnostic"
    )
    return placed >= ON_THE_LINE and single >= ALONE


CHECK = Check("mutation", run, conclude=conclude)
