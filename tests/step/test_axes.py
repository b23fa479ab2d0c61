import numpy as np
import pytest
from boards import bounded_edges, random_cells, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import World, step


@pytest.mark.parametrize("call", [step, World])
@pytest.mark.parametrize(
    ("shape", "spellings"),
    [
        ((6, 6, 1), r"axes=\(0, 1\) for boards of 6 x 6, or axes=\(1, 2\) for boards of 6 x 1"),
        ((2, 5, 9, 4), r"axes=\(1, 2\) for boards of 5 x 9, or axes=\(2, 3\) for boards of 9 x 4"),
    ],
)
def test_a_shape_like_images_is_not_guessed_at(engine, call, shape, spellings):
    board = np.ones(shape, np.uint8)
    with pytest.raises(ValueError, match=spellings):
        call(board, **({"engine": engine} if call is step else {}))
    assert board.all()


@pytest.mark.parametrize("shape", [(4, 9, 3), (9, 4, 3), (9, 9, 5), (9, 3), (9, 9, 0)], ids=str)
def test_other_shapes_need_no_axes(shape):
    cells = random_cells(shape)
    assert_array_equal(step(cells.copy()), evolve(cells))


def test_an_image_with_one_channel(engine):
    board = np.zeros((6, 6, 1), np.uint8)
    board[2, 1:4] = 1
    step(board, edges="wrap", axes=(0, 1), engine=engine)
    assert np.argwhere(board).tolist() == [[1, 2, 0], [2, 2, 0], [3, 2, 0]]


@settings(max_examples=40)
@given(
    st.permutations(range(4)), st.sampled_from(["u1", "i4"]), bounded_edges, st.booleans(), seeds
)
def test_any_two_axes(engine, order, dtype, edges, uneven, seed):
    board, axes = random_cells((5, 2, 7, 3), seed).astype(dtype), (order[0], order[1] - 4)
    boards = np.moveaxis(board, axes, (-2, -1))
    counts = random_cells(boards.shape[:2], seed) + 1 if uneven else 2
    expected = np.where(
        np.reshape(counts, (*np.shape(counts), 1, 1)) == 1,
        *(evolve(boards, n, edges=edges) for n in (1, 2)),
    )
    assert_array_equal(World(board, edges=edges, axes=axes), boards)
    assert step(board, counts, edges=edges, axes=axes, engine=engine) is board
    assert_array_equal(boards, expected)


def test_lists_whose_rows_are_columns(engine):
    cells, edges = random_cells((5, 8)), ("wrap", "dead")
    assert_array_equal(World(cells.tolist(), axes=(1, 0)), cells.T)
    board = step(cells.tolist(), edges=edges, axes=(1, 0), engine=engine)
    assert_array_equal(board, evolve(cells.T, edges=edges).T)


def test_a_bad_cell_is_named_as_the_caller_indexes_it(engine):
    board = np.zeros((6, 7, 3), np.uint8)
    board[4, 5, 1] = 2
    with pytest.raises(ValueError, match=r"board\[4\]\[5\]\[1\] is 2"):
        step(board, axes=(0, 1), engine=engine)


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist])
@pytest.mark.parametrize(
    ("axes", "error", "message"),
    [
        (0, TypeError, "axes is 0"),
        ((0, 0.5), TypeError, "must name the axis of rows"),
        ((0,), ValueError, "must name the axis of rows"),
        ((1, -1), ValueError, "must name the axis of rows"),
        ((0, 2), ValueError, "includes 2, but the board has 2 dimensions"),
    ],
)
def test_bad_axes(form, axes, error, message):
    with pytest.raises(error, match=message):
        step(form(random_cells((3, 3))), axes=axes)


def test_a_world_has_its_axes_last_already():
    world = World.empty((6, 6, 3))
    assert World(world) == World(world, axes=(1, 2)) == world
    with pytest.raises(ValueError, match="last axes"):
        World(world, axes=(0, 1))
