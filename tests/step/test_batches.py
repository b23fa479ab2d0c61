import numpy as np
import pytest
from boards import BLINKER, bounded_edges, placed, random_cells, rules, seeds
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import step

# Either side of a byte of boards, and of a full sheet on each engine.
counts = st.sampled_from([2, 7, 9, 63, 65, 128, 129, 257, 600])
sizes = st.tuples(st.integers(1, 12), st.sampled_from([1, 2, 4, 5, 16, 25, 70]))


def evolve_each(boards, generations, rule="B3/S23", edges="dead"):
    result = boards.copy()
    for done in range(1, generations.max() + 1):
        running = generations >= done
        result[running] = evolve(result[running], 1, rule, edges)
    return result


@given(counts, sizes, rules, bounded_edges, st.integers(1, 5), seeds)
def test_boards_of_a_batch_are_independent(engine, count, size, rule, edges, generations, seed):
    boards = random_cells((count, *size), seed)
    expected = evolve(boards, generations, rule, edges)
    step(boards, generations, rule=rule, edges=edges, axes=(1, 2), engine=engine)
    assert_array_equal(boards, expected)


@given(counts, sizes, rules, bounded_edges, seeds)
def test_each_board_its_own_generations(engine, count, size, rule, edges, seed):
    boards = random_cells((count, *size), seed)
    generations = np.random.default_rng(seed).integers(0, 6, count)
    expected = evolve_each(boards, generations, rule, edges)
    step(boards, generations, rule=rule, edges=edges, axes=(1, 2), engine=engine)
    assert_array_equal(boards, expected)


@pytest.mark.parametrize("dtype", ["u1", "i4"])
@pytest.mark.parametrize("workers", [1, 2])
def test_a_few_boards_run_much_longer(engine, dtype, workers):
    boards = random_cells((20, 15, 10, 11)).astype(dtype)
    generations = (np.random.default_rng(0).pareto(0.8, (20, 15)) * 9).astype(int).clip(0, 400)
    expected = evolve_each(boards, generations, edges="wrap")
    step(boards, generations, edges="wrap", workers=workers, engine=engine)
    assert_array_equal(boards, expected)


@pytest.mark.parametrize("count", [3, 300])
@pytest.mark.parametrize("shortest", [0, 1, 70, 10**9])
def test_settled_boards_take_any_count_at_once(kernel, count, shortest):
    boards = np.tile(placed((9, 40), (BLINKER, 2, 2), ([[1, 1], [1, 1]], 4, 30)), (count, 1, 1))
    generations = np.random.default_rng(0).integers(10**9, 10**15, count)
    generations[1] = shortest
    expected, heard = evolve_each(boards, generations % 2), []
    assert_array_equal(step(boards, generations, engine=kernel, progress=heard.append), expected)
    assert heard[-1] == generations.max()


def test_generations_broadcast(engine):
    boards = random_cells((3, 4, 6, 6))
    expected = evolve_each(boards, np.broadcast_to([[0], [1], [2]], (3, 4)))
    assert_array_equal(step(boards, [[0], [1], [2]], engine=engine), expected)


@pytest.mark.usefixtures("general_path")
@pytest.mark.parametrize("shape", [(5000, 25, 25), (3, 1500, 700), (300, 130, 40)], ids=str)
@pytest.mark.parametrize("dtype", ["u1", "i2"])
@pytest.mark.parametrize("generations", [1, 2])
def test_batches_of_several_pieces(packed_engine, shape, dtype, generations):
    boards = random_cells(shape).astype(dtype)
    expected = evolve(boards, generations, edges="wrap")
    assert np.array_equal(step(boards, generations, edges="wrap", engine=packed_engine), expected)


@pytest.mark.parametrize(
    ("generations", "error", "message"),
    [
        ([1, -1], ValueError, "generations is -1"),
        ([1, 1.5], TypeError, "must be whole numbers"),
        ([1, 2, 3], ValueError, r"does not fit a batch of shape \(2,\)"),
    ],
)
def test_bad_generations(generations, error, message):
    with pytest.raises(error, match=message):
        step(np.zeros((2, 4, 4), np.uint8), generations)
