"""`settle` notices early that part of an open world flies away."""

import numpy as np
import pytest
from boards import BLINKER, DIEHARD, GLIDER, GOSPER_GUN, PULSAR, R_PENTOMINO

from lifestep import World

EATER = [[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 1, 0], [0, 0, 1, 1]]


@pytest.mark.parametrize("cells", [GLIDER, R_PENTOMINO, GOSPER_GUN])
@pytest.mark.parametrize("limit", [1001, 10**15])
def test_what_flies_away_is_left_at_the_limit(cells, limit):
    world = World(cells, edges="open")
    reports = []
    assert world.settle(limit, progress=reports.append) == (-1, 0)
    assert len(set(reports)) < limit.bit_length() * 6
    assert world.generation == limit
    assert world == World(cells, edges="open").step(limit)


@pytest.mark.parametrize("cells", [[[0]], BLINKER, PULSAR, DIEHARD])
@pytest.mark.parametrize("limit", [300, 10**15])
def test_what_settles_is_soon_given_up(packed_engine, cells, limit):
    world, reports = World(cells, edges="open", engine=packed_engine), []
    assert world.settle(limit, progress=reports.append).period > 0
    assert max(reports) <= 1024


def test_a_ship_that_goes_round_a_cylinder_does_not_escape():
    ship = np.zeros((7, 40), np.uint8)
    ship[1:5, :5] = [[1, 0, 0, 1, 0], [0, 0, 0, 0, 1], [1, 0, 0, 0, 1], [0, 1, 1, 1, 1]]
    assert World(ship, edges=("open", "wrap")).settle(400) == (0, 80)


def test_a_glider_that_is_eaten_just_in_time_does_not_escape():
    world = World(GLIDER, edges="open")
    world[100:104, 100:104] = EATER
    start, period = world.copy().settle(1000)
    assert start > 300
    for limit in range(start + period, start + 40):
        assert world.copy().settle(limit) == (start, period)
