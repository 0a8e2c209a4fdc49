import numpy as np
import pytest

from vrmltool.language.scene.literals import spell_numbers

RANDOM = np.random.default_rng(0)
EDGES = [0.0, -0.0, 1e-4, 9.9e-5, -1.5e-7, 0.1 + 0.2, -1.2345678901234567e-100, 10.0, 100.5, 9.999999999999998, 5e-324]
ARRAYS = {
    "indices": RANDOM.integers(-1, 700_000, 3000).astype(np.int32),
    "extreme integers": np.array([-(2**31), 2**31 - 1, 0] * 1000, np.int32),
    "bytes": RANDOM.integers(0, 256, 3000).astype(np.uint8),
    "zeros": np.zeros(3000),
    "singles": RANDOM.integers(-99, 99, 3000).astype(np.float32) / 8,
    "all digits": RANDOM.normal(size=3000),
    "not finite": np.array([1.5, np.inf, np.nan] * 1000),
    "just under ten": np.array([1.5, 2, 9.999999999999998] * 1000),
    **{
        f"size 1e{power}": np.append(RANDOM.normal(0, 10.0**power, 3000).round(6 - power), EDGES)
        for power in (-3, 0, 3, 9, 14, 16)
    },
}


@pytest.mark.parametrize("name", ARRAYS)
def test_a_long_array_is_spelt_as_python_spells_each_number(name):
    expected = [repr(number + 0).removesuffix(".0") for number in ARRAYS[name].tolist()]
    assert spell_numbers(ARRAYS[name]).split(" ") == expected
