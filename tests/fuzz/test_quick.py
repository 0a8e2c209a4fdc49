import pytest

from tests.fuzz.mutations import failure, seeds
from vrmltool.schema import VRML1, VRML97


@pytest.mark.parametrize("first", range(0, 600, 200))
def test_mutated_worlds_bring_no_traceback(first):
    assert {seed: found for seed in range(first, first + 200) if (found := failure(seed))} == {}


def test_the_seeds_use_every_node():
    words = {token for group in seeds() for tokens in group for token in tokens}
    assert {*VRML1, *VRML97} - words == set()
