"""The functions that docs/recipes.md defines, against plain oracles."""

import doctest
from collections import Counter
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
from boards import random_cells, random_table
from oracle import evolve

import lifestep

PAGE = Path(__file__).parents[2] / "docs/recipes.md"
SHAPES = [(1, 1), (2, 7), (19, 30)]


def recipe(name):
    examples = doctest.DocTestParser().get_examples(PAGE.read_text("utf-8"))
    (source,) = (each.source for each in examples if each.source.startswith(f"def {name}("))
    names = {"np": np, "lifestep": lifestep, "Rule": lifestep.Rule, "World": lifestep.World}
    exec(source, names)
    return names[name]


def next_set(live):
    """The next generation of an infinite board."""
    offsets = set(product([-1, 0, 1], repeat=2)) - {(0, 0)}
    counts = Counter(
        (row + down, column + across) for row, column in live for down, across in offsets
    )
    return {cell for cell, count in counts.items() if count == 3 or (count == 2 and cell in live)}


def as_set(cells, shift=0):
    return {(row + shift, column - shift) for row, column in np.argwhere(cells).tolist()}


def with_border(board, generations, rule, **padding):
    for _ in range(generations):
        board = evolve(np.pad(board, 1, **padding), 1, rule)[1:-1, 1:-1]
    return board


@pytest.mark.parametrize("distance", [5, 1000, 2**62])
def test_the_infinite_board(distance):
    live = expected = as_set(random_cells((12, 12))) | as_set(random_cells((9, 9), 1), distance)
    for _ in range(40):
        expected = next_set(expected)
    assert recipe("advance")(live, 40) == expected != set()
    assert recipe("advance")(set()) == recipe("advance")({(3, 3)}) == set()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rule", ["B5678/S45678", "B3/S23", lifestep.Rule(table=random_table(0))])
def test_live_edges(shape, rule):
    board = random_cells(shape)
    expected = with_border(board, 5, rule, constant_values=1)
    assert np.array_equal(recipe("walled")(board, 5, rule), expected)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rule", ["B3/S23", "B1357/S1357", lifestep.Rule("tlife")])
def test_mirrored_edges(shape, rule):
    board = random_cells(shape)
    expected = with_border(board, 9, rule, mode="edge")
    assert np.array_equal(recipe("mirrored")(board, 9, rule), expected)


@pytest.mark.parametrize(
    ("name", "period"), [("block", 1), ("blinker", 2), ("pulsar", 3), ("pentadecathlon", 15)]
)
def test_heat_and_rotor(name, period):
    board = lifestep.loads(name).to_numpy()
    phases = [as_set(board)]
    for _ in range(period):
        phases.append(next_set(phases[-1]))
    changes = [before ^ after for before, after in pairwise(phases)]
    heat, rotor = recipe("heat_and_rotor")(board, period)
    assert heat == sum(map(len, changes)) / period
    assert set(map(tuple, rotor.tolist())) == set().union(*changes)
