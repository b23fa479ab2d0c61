"""`World.from_coordinates`, the inverse of `coordinates`."""

import tracemalloc

import numpy as np
import pytest
from boards import random_cells
from oracle import evolve

import lifestep
from lifestep import World

END = 2**63 - 1
PAIRS = [[0, 3], [1, 0], [1, 1], [7, 2]]


@pytest.mark.parametrize(
    "given",
    [
        list,
        lambda pairs: set(map(tuple, pairs)),
        lambda pairs: dict.fromkeys(map(tuple, pairs), True),
        lambda pairs: (tuple(pair) for pair in pairs[::-1] * 3),
        lambda pairs: (map(int, pair) for pair in pairs),
        lambda pairs: list(np.array(pairs)),
        lambda pairs: [(float(row), np.uint8(column)) for row, column in pairs],
        lambda pairs: np.array(pairs, order="F"),
        *(
            lambda pairs, dtype=dtype: np.array(pairs, dtype)
            for dtype in ["u1", ">i2", "u8", "f2", "O"]
        ),
    ],
)
def test_any_iterable_of_pairs(given):
    world = World.from_coordinates(given(PAIRS))
    assert (world.coordinates().tolist(), world.edges) == (PAIRS, "open")


@pytest.mark.parametrize("nothing", [[], set(), iter(()), np.empty((0, 2)), np.array([])])
def test_no_pairs(nothing):
    assert World.from_coordinates(nothing) == World.empty(edges="open")
    assert World.from_coordinates(nothing, shape=(3, 4)) == World.empty((3, 4))


@pytest.mark.parametrize("edges", [None, "wrap", "open", ("open", "wrap"), ("dead", "open")])
@pytest.mark.parametrize("shape", [(9, 70), (700, 600)])
def test_it_is_the_world_of_the_same_board(packed_engine, edges, shape):
    cells, options = random_cells(shape), {"rule": "B36/S23", "engine": packed_engine}
    world = World.from_coordinates(np.argwhere(cells), shape=shape, edges=edges, **options)
    assert world == World(cells, edges=edges, **options)
    expected = evolve(cells, 1, "B36/S23")[1:-1, 1:-1]
    assert np.array_equal(world.step()[1 : shape[0] - 1, 1 : shape[1] - 1], expected)


def test_cells_at_the_ends_of_the_plane_take_little_memory():
    pairs = [[-END, -END], [-END, END], [0, 2**53 + 1], [END, -END], [END, END]]
    World.from_coordinates(pairs)  # This imports what it needs.
    tracemalloc.start()
    world = World.from_coordinates([*pairs, (0.0, 2**53 + 1)])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert world.coordinates().tolist() == pairs
    assert peak < 2**20


def test_an_open_axis_takes_any_place():
    pairs = [[-(10**15), 4], [9 - 10**15, 0]]
    world = World.from_coordinates(pairs, shape=(0, 5), edges=("open", "wrap"))
    assert world.coordinates().tolist() == pairs


@pytest.mark.parametrize("at", [0, 40_000])
@pytest.mark.parametrize(
    ("pair", "shape", "error", "message"),
    [
        ((1, 2, 3), None, TypeError, r"\(1, 2, 3\); it must be two whole numbers"),
        (5, None, TypeError, "5; it must"),
        ("12", None, TypeError, "'12'; it must"),
        ((1, 2.5), None, TypeError, r"\(1, 2.5\); it must"),
        ((np.nan, None), None, TypeError, r"\(nan, None\); it must"),
        ((-(2**63), 0), None, lifestep.RangeError, r".*rows run from -9\d+ to 9"),
        ((0, 2**63), None, lifestep.RangeError, r".*columns run from -9\d+ to 9"),
        ((-1, 0), (4, 5), ValueError, r"\(-1, 0\); rows run from 0 to 3"),
        ((3, 5), (4, 5), ValueError, r"\(3, 5\); columns run from 0 to 4"),
    ],
)
def test_the_first_bad_pair_is_named(at, pair, shape, error, message):
    with pytest.raises(error, match=f"^pair {at} is {message}"):
        World.from_coordinates([(0, 0)] * at + [pair, (2**70, 0), (1,)], shape=shape)


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (np.array([[0, 1], [0.5, 1]]), {}, r"pair 1 is \[0.5, 1.0\]"),
        (np.array([[0, 1], [2.0**63, 1]]), {}, r"pair 1 is .*rows run from -9\d+ to 9"),
        (np.array([[0, 1], [np.inf, 1]]), {}, r"pair 1 is \[inf, 1.0\]"),
        (np.array([[0, 1], [2**64 - 1, 1]], np.uint64), {}, "pair 1 is .*18446744073709551615"),
        (np.zeros((2, 3), int), {}, r"pair 0 is \[0, 0, 0\]"),
        (np.ma.masked_equal([[0, 1], [1, 9]], 9), {}, r"pair 1 is \[1, None\]"),
        (7, {}, "cells is 7"),
        ({(0, 0): 1, (0, 1): 0}, {}, "only its live keys"),
        (PAIRS, {"edges": "wrap"}, "needs a shape"),
        (PAIRS, {"shape": (2, 9, 9)}, "one board"),
    ],
)
def test_other_mistakes(cells, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        World.from_coordinates(cells, **options)


@pytest.mark.parametrize(
    "given", [list, np.array, iter, lambda pairs: set(map(tuple, pairs)), np.float64]
)
@pytest.mark.parametrize("refuser", [World, lifestep.identify])
def test_the_advice_to_use_it_works(given, refuser):
    pairs = given(PAIRS)
    with pytest.raises((TypeError, ValueError), match=r"World\.from_coordinates\(pairs\)"):
        refuser(pairs)
    assert World.from_coordinates(pairs).coordinates().tolist() == PAIRS
