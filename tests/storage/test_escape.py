import numpy as np
import pytest
from boards import BLINKER, DIEHARD, GLIDER, GOSPER_GUN, PULSAR, R_PENTOMINO

from lifestep import World
from lifestep._base.progress import silent
from lifestep._kernel.workers import ALONE
from lifestep._storage.escape import escapes

EATER = [[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 1, 0], [0, 0, 1, 1]]


@pytest.mark.parametrize("cells", [GLIDER, R_PENTOMINO, GOSPER_GUN])
@pytest.mark.parametrize("limit", [1001, 10**15])
def test_what_flies_away_is_left_at_the_limit(cells, limit):
    world = World(cells, edges="open")
    assert escapes(world._universe, limit, ALONE, silent)
    assert world.generation == limit
    assert world == World(cells, edges="open").step(limit)


@pytest.mark.parametrize("cells", [[[0]], BLINKER, PULSAR, DIEHARD])
@pytest.mark.parametrize("limit", [300, 10**15])
def test_what_settles_is_soon_given_up(packed_engine, cells, limit):
    world = World(cells, edges="open", engine=packed_engine)
    assert not escapes(world._universe, limit, ALONE, silent)
    assert world.generation <= 1024


def test_a_ship_that_goes_round_a_cylinder_does_not_escape():
    ship = np.zeros((7, 40), np.uint8)
    ship[1:5, :5] = [[1, 0, 0, 1, 0], [0, 0, 0, 0, 1], [1, 0, 0, 0, 1], [0, 1, 1, 1, 1]]
    assert not escapes(World(ship, edges=("open", "wrap"))._universe, 400, ALONE, silent)


def test_a_glider_that_is_eaten_just_in_time_does_not_escape():
    world = World(GLIDER, edges="open")
    world[100:104, 100:104] = EATER
    start, period = world.copy().settle(1000)
    assert start > 300
    for limit in range(start + period, start + 40):
        assert not escapes(world.copy()._universe, limit, ALONE, silent)
