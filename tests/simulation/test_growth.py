"""Scripts that make nodes, under a limit of 1,000 copies. One text of nine nodes counts as ten."""

import pytest

from tests.simulation.support import Code, Run
from vrmltool.diagnostics import WorldError
from vrmltool.loading import ReadOptions
from vrmltool.source.limits import Limits

WORLD = "DEF T TimeSensor { loop TRUE } DEF S Script { eventIn SFTime tick } ROUTE T.time TO S.tick"


def making(ticks, texts=1):
    """A run that makes nodes at each of its first ticks."""

    class Maker(Code):
        def tick(self, *_):
            if len(made) < ticks * texts:
                made.extend(self.browser.create_from_string(self.node, "Group { } " * 9) for _ in range(texts))

    made = []
    return Run(WORLD, scripts={"S": Maker}, reading=ReadOptions(limits=Limits(copies=1000))), made


def test_a_run_that_is_heading_past_the_limit_is_refused_at_a_fifth_of_it():
    run, made = making(ticks=10_000)
    with pytest.raises(WorldError, match="at this pace"):
        run.advance(10)
    assert len(made) in (21, 22)  # the first may come at load


@pytest.mark.parametrize(
    ("ticks", "texts", "until", "expected"),
    [(10_000, 1, 1.5, 91), (19, 1, 10, 19), (3, 30, 10, 90)],
    ids=["a short run", "it stops early", "a burst"],
)
def test_a_run_that_stays_within_it_is_not(ticks, texts, until, expected):
    run, made = making(ticks, texts)
    run.advance(until)
    assert len(made) == expected
