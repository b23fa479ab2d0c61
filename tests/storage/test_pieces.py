"""Large boards are handled in pieces. With every threshold made tiny, small ones are too."""

import pickle

import numpy as np
import pytest
from boards import bounded_edges, random_cells, rules, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import cut_work_at
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import World, step

pytestmark = pytest.mark.usefixtures("general_path")

shapes = st.tuples(st.sampled_from([1, 2, 140]), st.integers(1, 30), st.integers(4, 200))


@settings(max_examples=60)
@given(shapes, st.sampled_from([64, 999, 40_000]), rules, bounded_edges, st.integers(1, 3), seeds)
def test_step_and_world(packed_engine, shape, size, rule, edges, workers, seed):
    cells = random_cells(shape, seed).astype("u1" if seed % 2 else "i2")
    options = {
        "rule": rule,
        "edges": edges,
        "workers": workers,
        "axes": (1, 2),
        "engine": packed_engine,
    }
    generations, window = 1 + seed % 3 // 2, np.s_[:, 1:, 2 : -1 - seed % 5]
    expected = evolve(cells, generations, rule, edges)
    with pytest.MonkeyPatch.context() as patch:
        cut_work_at(size, patch)
        world = World(cells, **options).step(generations)
        assert_array_equal(step(cells, generations, **options), expected)
        assert_array_equal(pickle.loads(pickle.dumps(world)), expected)
        world[window] = expected[window] = 1 - world[window]
        assert_array_equal(world.step(), evolve(expected, 1, rule, edges))


@pytest.mark.parametrize("shape", [(1, 1_500_000), (3, 1_100_000), (2, 2, 700_000)], ids=str)
@pytest.mark.parametrize("dtype", ["u1", "i2"])
def test_rows_longer_than_a_piece(shape, dtype):
    cells = random_cells(shape).astype(dtype)
    expected = evolve(cells, edges="wrap")
    assert np.array_equal(step(cells, edges="wrap"), expected)


@given(st.integers(1, 300), st.integers(1, 400), st.sampled_from([64, 999, 10**6]), seeds)
def test_densities(rows, columns, size, seed):
    side = [2, 3, 9, 16, 17, 256, 2**70][seed % 7]
    cells = random_cells((rows + 1, columns), seed, density=[0.01, 0.5, 1][seed % 3])
    with pytest.MonkeyPatch.context() as patch:
        cut_work_at(size, patch)
        found = World(cells).densities(side, window=np.s_[1:, :])
    expected = np.zeros((-(-rows // side), -(-columns // side)), int)
    np.add.at(expected, tuple(np.argwhere(cells[1:]).T // min(side, 999)), 1)
    assert found.tolist() == (expected / float(side**2)).tolist()
