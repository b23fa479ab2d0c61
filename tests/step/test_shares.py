"""One generation on several threads."""

import threading

import numpy as np
import pytest
from boards import BOUNDED_EDGES, random_cells, random_table
from internals import use_threads_from
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import Rule, _kernel, step

FORMS = {
    "bytes": np.copy,
    "bool": np.bool_,
    "int64": np.int64,
    "Fortran order": lambda cells: cells.astype("f4", "F"),
    "flipped": lambda cells: cells[..., ::-1, ::-1].copy()[..., ::-1, ::-1],
    "window": lambda cells: np.pad(cells, 1)[(slice(1, -1),) * cells.ndim],
    "big-endian": lambda cells: cells.astype(">i2"),
}


@pytest.fixture(autouse=True)
def small_work_is_shared(monkeypatch):
    use_threads_from(1, monkeypatch)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "shape", [(131, 203), (5, 2100), (50, 9, 11), (3, 70, 40), (17, 2, 6, 7)], ids=str
)
def test_the_result_is_that_of_one_thread(kernel, form, shape):
    cells = random_cells(shape)
    for edges in BOUNDED_EDGES:
        for rule, workers in ("B3/S23", 2), (Rule(table=random_table(1)), 5):
            board = FORMS[form](cells)
            step(board, rule=rule, edges=edges, workers=workers, engine=kernel)
            assert_array_equal(board, evolve(cells, 1, rule, edges))


@pytest.mark.parametrize("shape", [(40, 9, 11), (3, 70, 40), (20, 2, 6, 7)], ids=str)
def test_each_board_keeps_its_own_rule(kernel, shape):
    cells = random_cells(shape)
    boards = cells.reshape(-1, *shape[-2:])
    rules = [f"B{number % 7 + 1}/S23" for number in range(len(boards))]
    expected = np.reshape([*map(evolve, boards, [1] * len(rules), rules)], shape)
    rules = np.reshape(rules, shape[:-2]).tolist()
    assert_array_equal(step(cells, rule=rules, workers=2, engine=kernel), expected)


@pytest.mark.parametrize("place", [(0, 0), (149, 7), (150, 7), (299, 199)], ids=str)
def test_every_share_is_checked_before_any_is_written(kernel, place):
    board = random_cells((300, 200))
    board[place] = 2
    before = board.copy()
    with pytest.raises(ValueError, match=r"board\[{}\]\[{}\] is 2".format(*place)):
        step(board, workers=2, engine=kernel)
    assert_array_equal(board, before)


def test_two_threads_step_at_once(kernel, monkeypatch):
    engine, together, met = _kernel.load(kernel), threading.Barrier(2, timeout=30), []
    try_step = engine.try_step

    def meet(cells, generations, *arguments, **options):
        if cells.shape[-2] == 150:
            together.wait()
            met.append(generations)
        return try_step(cells, generations, *arguments, **options)

    step(random_cells((300, 200)), workers=2, engine=kernel)  # so that no cache holds `meet`
    monkeypatch.setattr(engine, "try_step", meet)
    step(random_cells((300, 200)), workers=2, engine=kernel)
    assert met == [0, 0, 1, 1]  # the check, and then the generation
