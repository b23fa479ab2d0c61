"""Exhaustive checks of the logic, and of every size near a boundary in the layout."""

import numpy as np
import pytest
from boards import BOUNDED_EDGES, random_cells, random_table
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import Rule, game_of_life, step


def every_board(rows, columns):
    numbers = np.arange(2 ** (rows * columns))[:, None]
    return (numbers >> np.arange(rows * columns) & 1).astype(np.uint8).reshape(-1, rows, columns)


def test_all_512_neighbourhoods(engine):
    for block in every_board(3, 3).tolist():
        alive, neighbours = block[1][1], sum(map(sum, block)) - block[1][1]
        assert step(block, engine=engine)[1][1] == (neighbours == 3 or (alive and neighbours == 2))


@pytest.mark.parametrize("blank_rows", [0, 1])
def test_every_input_of_a_pair_of_rows(engine, blank_rows):
    """The kernel makes two rows at once, from four; either may come first."""
    boards = np.pad(every_board(4, 3), [(0, 0), (blank_rows, 0), (0, 0)]).swapaxes(0, 1)
    side_by_side = boards.reshape(len(boards), -1)
    assert_array_equal(step(side_by_side.copy(), engine=engine), evolve(side_by_side))


@pytest.mark.parametrize("rule", [f"B{n}/S" for n in range(9)] + [f"B/S{n}" for n in range(9)])
def test_each_count_of_a_rule(engine, rule):
    boards = every_board(3, 3)
    assert_array_equal(step(boards.copy(), rule=rule, engine=engine), evolve(boards, 1, rule))


@pytest.mark.parametrize("edges", ["dead", "wrap"])
def test_every_shape_to_25_by_25(engine, edges):
    for rows in range(1, 26):
        for columns in range(1, 26):
            cells = random_cells((rows, columns), seed=rows * 100 + columns)
            expected = evolve(cells, edges=edges).tolist()
            assert step(cells.tolist(), edges=edges, engine=engine) == expected
            batch = cells[None].copy()  # it is packed, unlike a lone board of this size
            assert step(batch, edges=edges, axes=(1, 2), engine=engine).tolist() == [expected]
            assert step(cells, edges=edges, engine=engine).tolist() == expected


@pytest.mark.parametrize("edges", BOUNDED_EDGES, ids=str)
@pytest.mark.parametrize("rule", ["B3/S23", "B0135/S0248", Rule(table=random_table(3))], ids=str)
@pytest.mark.parametrize("dtype", ["?", "u1", "f2", "i4", "f4", "i8", "f8"])
def test_small_boards_with_short_rows_and_gaps(edges, rule, dtype):
    for rows in 1, 2, 3, 4, 5:
        for columns in [*range(1, 19), 31, 32, 33]:
            cells = random_cells((rows, columns), seed=columns).astype(dtype)
            expected = evolve(cells, 2, rule, edges)
            framed = np.pad(cells, 1, constant_values=1)
            step(framed[1:-1, 1:-1], 2, rule=rule, edges=edges)
            assert np.array_equal(framed, np.pad(expected, 1, constant_values=1))
            assert np.array_equal(step(cells, 2, rule=rule, edges=edges), expected)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f2", "i4", "f4", "i8", "f8"])
@pytest.mark.parametrize("shape", [(3, 4), (9, 11), (70, 200)], ids=str)
def test_a_cell_with_one_wrong_bit_is_refused(kernel, dtype, shape):
    """The one exception is minus zero, which is dead. Minus infinity is 1 with two more bits."""
    word = f"u{np.dtype(dtype).itemsize}"
    flips = (1 << np.arange(8 * np.dtype(dtype).itemsize, dtype="u8")).astype(word)
    values = (np.array([[0], [1]], dtype).view(word) ^ flips).view(dtype).ravel()
    extras = [-np.inf, np.inf] if dtype[0] == "f" else []
    for place, value in enumerate([*values, *extras]):
        board = random_cells(shape).astype(dtype)
        board.flat[place % board.size] = value
        with np.errstate(invalid="ignore"):
            if value not in (0, 1):
                with pytest.raises(ValueError, match="cells must be 0 or 1"):
                    step(board, engine=kernel)


def test_game_of_life_is_one_generation_with_dead_edges():
    cells = random_cells((25, 25))
    assert game_of_life(cells.tolist()) == evolve(cells).tolist()


@pytest.mark.parametrize("edges", BOUNDED_EDGES, ids=str)
@pytest.mark.parametrize("rule", ["B3/S23", "B0135/S0248", Rule(table=random_table(1))], ids=str)
def test_widths_around_every_boundary(engine, edges, rule):
    boundaries = [*range(8, 160, 8), 192, 224, 256, 384, 448, 512, 576, 1024, 1536]
    for width in [boundary + offset for boundary in boundaries for offset in (-1, 0, 1)]:
        cells = random_cells((3 + width % 4, width), seed=width)
        expected = evolve(cells, 3, rule, edges)
        assert_array_equal(step(cells, 3, rule=rule, edges=edges, engine=engine), expected)


def test_each_entry_of_a_table(engine):
    """Table k holds bit k of the index, so between them the tables name the entry that was read."""
    cells = random_cells((50, 300), density=0.5)
    for table in [*(np.arange(512) >> np.arange(9)[:, None] & 1), random_table(0)]:
        after = step(cells.copy(), rule=Rule(table=table), edges="wrap", engine=engine)
        assert_array_equal(after, evolve(cells, 1, table, "wrap"))


@pytest.mark.parametrize("edges", BOUNDED_EDGES, ids=str)
@pytest.mark.parametrize("rule", ["B3/S23", "B0135/S0248", Rule(table=random_table(2))], ids=str)
@pytest.mark.parametrize("dtype", ["<i8", ">u2"])
def test_the_classic_two_passes(edges, rule, dtype):
    """The in-cell engine takes wide integers a cell at a time."""
    for shape in [(1, 1), (1, 2), (2, 1), (2, 2), (3, 3), (30, 41)]:
        cells = random_cells(shape).astype(dtype)
        expected = evolve(cells, 2, rule, edges)
        assert_array_equal(step(cells, 2, rule=rule, edges=edges, engine="in-cell"), expected)
