"""The engine's own shortcut takes arrays however they lie in memory."""

import numpy as np
import pytest
from boards import BOUNDED_EDGES, bounded_edges, random_cells, random_table, rules, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import Rule, World, step

LAST = (-2, -1)
LOPSIDED = Rule(table=random_table(1))
TYPES = ["?", "u1", "i2", ">i4", "f2", "f4", ">f8"]
lengths = st.integers(1, 9) | st.integers(1, 70)


def laid_out(cells, order, dtype="u1", margin=0, steps=None):
    """A view of these cells whose axes lie in memory in the given order, and all its memory."""
    steps = steps or [1] * cells.ndim
    shape = [cells.shape[axis] * abs(steps[axis]) + margin for axis in order]
    memory = np.ones(shape, dtype)
    view = memory.transpose(np.argsort(order))[tuple(slice(None, None, by) for by in steps)]
    view = view[tuple(map(slice, cells.shape))]
    view[...] = cells
    return view, memory


@settings(max_examples=250)
@given(st.data(), st.lists(lengths, min_size=2, max_size=4), rules, bounded_edges, seeds)
def test_any_order_of_axes(kernel, data, shape, rule, edges, seed):
    shape[0] = shape[0] if len(shape) < 4 else shape[0] % 5 + 1
    cells, generations = random_cells(shape, seed), data.draw(st.integers(0, 3))
    steps = st.lists(st.sampled_from([1, 1, 1, -1, 2]), min_size=len(shape), max_size=len(shape))
    layout = data.draw(
        st.tuples(
            st.permutations(range(len(shape))), st.sampled_from(TYPES), st.integers(0, 1), steps
        )
    )
    view, memory = laid_out(cells, *layout)
    assert_array_equal(World(view, axes=LAST, engine=kernel).to_numpy(), cells)
    step(view, generations, rule=rule, edges=edges, axes=LAST, engine=kernel)
    assert_array_equal(memory, laid_out(evolve(cells, generations, rule, edges), *layout)[1])


@pytest.mark.parametrize("edges", BOUNDED_EDGES[:2])
def test_every_width_of_boards_that_lie_cell_by_cell(kernel, edges):
    for boards in (2, 3, 7, 8, 9, 16, 17, 33, 64, 65, 130):
        for columns in [*range(1, 20), 42, 43, 44, 64, 171]:
            cells = random_cells((boards, 3, columns), boards * columns)
            view, _ = laid_out(cells, (1, 2, 0))
            step(view, 2, edges=edges, axes=LAST, engine=kernel)
            assert_array_equal(view, evolve(cells, 2, edges=edges))


LARGE = [
    ((9001, 25, 25), (2, 1, 0), "u1"),
    ((4609, 5, 9), (1, 2, 0), "u1"),
    ((150, 3, 1001), (1, 2, 0), "u1"),
    ((4501, 9, 7), (1, 2, 0), "f4"),
    ((2, 3, 1100, 1201), (0, 2, 3, 1), "u1"),
    ((2, 1900, 2001), (0, 1, 2), "u1"),
    ((1, 1900, 2001), (0, 1, 2), "i2"),
    ((1300, 25, 25), (0, 1, 2), "u1"),
    ((700, 60, 31), (0, 1, 2), "f4"),
]


@pytest.mark.parametrize(("shape", "order", "dtype"), LARGE, ids=str)
def test_large_arrays_are_checked_whole_and_stepped_in_pieces(kernel, shape, order, dtype):
    cells = random_cells(shape)
    view, _ = laid_out(cells, order, dtype)
    for corner in (0, -1):
        view.flat[corner] = 2
        with pytest.raises(ValueError, match="is 2"):
            step(view, axes=LAST, engine=kernel)
        view.flat[corner] = cells.flat[corner]
        assert np.array_equal(view, cells)
    step(view, edges="wrap", axes=LAST, engine=kernel)
    assert np.array_equal(view, evolve(cells, edges="wrap"))


@pytest.mark.parametrize("shape", [(20, 20), (300, 300), (2000, 2001), (300, 9, 9)], ids=str)
@pytest.mark.parametrize("generations", [1, 3])
def test_any_byte_but_zero_is_true(kernel, shape, generations):
    cells = random_cells(shape)
    odd = cells * np.random.default_rng(0).integers(1, 256, shape, np.uint8)
    step(odd.view(bool), generations, engine=kernel)
    assert np.array_equal(odd, evolve(cells, generations))


def test_any_byte_but_zero_is_true_in_fortran_order(kernel):
    cells = random_cells((5000, 9, 9))
    odd = np.asfortranarray(cells * 254)
    step(odd.view(bool), engine=kernel)
    assert np.array_equal(odd, evolve(cells))


@pytest.mark.parametrize("shape", [(700, 3), (333, 40), (2000, 70), (2, 900, 17)], ids=str)
@pytest.mark.parametrize("edges", BOUNDED_EDGES, ids=str)
@pytest.mark.parametrize("shortcut", [True, False])
@pytest.mark.parametrize("rule", ["B3/S23", LOPSIDED], ids=["Life", "lopsided"])
def test_tall_boards_are_turned_and_turned_back(request, kernel, shape, edges, shortcut, rule):
    if not shortcut:
        request.getfixturevalue("general_path")
    cells = random_cells(shape)
    cells = cells[..., ::-1, :] if shape[-1] % 2 else cells
    expected = evolve(cells, 40, rule, edges)
    assert_array_equal(step(cells, 40, rule=rule, edges=edges, axes=LAST, engine=kernel), expected)


@pytest.mark.parametrize("rule", ["B3/S23", "B0135/S0248", LOPSIDED], ids=str)
def test_every_shape_that_fits_the_registers(kernel, rule):
    for rows, columns in np.ndindex(33, 33):
        cells = random_cells((rows + 1, columns + 1), rows * 33 + columns)
        expected = evolve(cells, 3, rule)
        assert_array_equal(step(cells, 3, rule=rule, engine=kernel), expected)


@pytest.mark.parametrize("generations", [31, 32, 33, 1000, 1001])
def test_a_small_board_that_settles_keeps_its_phase(kernel, generations):
    boards = random_cells((12, 14, 14))
    expected = evolve(boards, generations)
    assert_array_equal([step(board, generations, engine=kernel) for board in boards], expected)
