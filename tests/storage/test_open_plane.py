import pickle

import numpy as np
import pytest
from boards import ACORN, BLINKER, DIEHARD, GLIDER, GOSPER_GUN, R_PENTOMINO, random_cells, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracle import evolve

from lifestep import World


def test_r_pentomino(packed_engine):
    series = World(R_PENTOMINO, edges="open", engine=packed_engine).populations(1103)
    assert (series[-1], series.max(), series.argmax()) == (116, 319, 821)


def test_acorn(kernel):
    series = World(ACORN, edges="open", engine=kernel).populations(5206)
    assert (series[-1], series.max(), series.argmax()) == (633, 1057, 4408)
    assert World(ACORN, edges="open", engine=kernel).step(5206).population == 633


def test_diehard(packed_engine):
    world = World(DIEHARD, edges="open", engine=packed_engine)
    assert world.populations(130)[-2:].tolist() == [2, 0]
    assert (world.step(500).shape, world.origin, str(world)) == ((0, 0), (0, 0), "")


def test_gosper_gun(packed_engine):
    series = World(GOSPER_GUN, edges="open", engine=packed_engine).populations(900)
    assert series[::30].tolist() == [36 + 5 * k for k in range(31)]


def test_settled_density_of_a_soup():
    world = World(random_cells((1024, 1024)), edges="wrap").step(12_000)
    assert world.population / 1024**2 == pytest.approx(0.0287, abs=0.001)


@settings(max_examples=15)
@given(
    st.sampled_from(["B3/S23", "B1/S1", "B2/S"]),
    st.sampled_from([("open", "open"), ("open", "wrap"), ("dead", "open"), ("wrap", "open")]),
    st.integers(1, 150),
    seeds,
)
def test_nothing_is_cut_off_even_at_light_speed(packed_engine, rule, edges, generations, seed):
    cells = random_cells((7, 9), seed)
    down, across = (generations * (edge == "open") for edge in edges)
    expected = evolve(np.pad(cells, [(down, down), (across, across)]), generations, rule, edges)
    world = World(cells, rule=rule, edges=edges, engine=packed_engine).step(generations)
    assert_array_equal(world[-down : 7 + down, -across : 9 + across], expected)
    assert world.population == world.to_numpy().sum() == expected.sum()
    for axis, margin in enumerate((down, across)):
        if margin and expected.any():
            live = np.flatnonzero(expected.any(1 - axis))
            assert (world.origin[axis], world.shape[axis]) == (live[0] - margin, np.ptp(live) + 1)


def test_indices_are_plane_coordinates(packed_engine):
    world = World.empty((0, 0), edges="open", engine=packed_engine)
    world[-1000:-997, 500:503] = GLIDER
    world[3, -2] = 1
    world[[-5, 900], [7, 7]] = [1, 0]
    world[10**9 : 10**9 + 5, 0:5] = 0
    assert (world.origin, world.shape, world.population) == ((-1000, -2), (1004, 505), 7)
    assert world[-1000:-997, 500:].tolist() == GLIDER
    assert world[-998:-1001:-1, 500:].tolist() == GLIDER[::-1]
    assert world[[3, -5, 10**12], [-2, 7, 0]].tolist() == [1, 1, 0]
    assert_array_equal(world[:, :], world.to_numpy())
    assert world.step(4).origin == (-999, 501)


def test_writing_at_the_very_edge_of_storage(packed_engine):
    world = World(BLINKER, edges="open", engine=packed_engine).step(2)
    for distance in range(5, 200, 5):
        world[distance, 0:3] = 1
        assert world.step(2).population == 3 * (1 + distance // 5)


def test_storage_follows_a_glider(kernel):
    world = World(GLIDER, edges="open", engine=kernel, max_cells=300_000).step(40_000)
    assert (world.origin, world.to_numpy().tolist()) == ((10_000, 10_000), GLIDER)


def test_growth_past_the_limit_leaves_the_world_valid(packed_engine):
    world = World([[1]], rule="B1/S012345678", edges="open", engine=packed_engine, max_cells=10**5)
    with pytest.raises(ValueError, match="over the limit of 100,000"):
        world.step(1000)
    assert world.generation > 20
    unlimited = World([[1]], rule=world.rule, edges="open").step(world.generation + 50)
    assert World(world, max_cells=10**7).step(50) == unlimited


def test_a_world_at_its_limit_loads_on_an_engine_that_pads_more():
    world = World(np.ones((300, 2)), edges="open", engine="python", max_cells=45_000)
    assert pickle.loads(pickle.dumps(world)) == world


def test_writing_past_the_limit_changes_nothing():
    world = World(GLIDER, edges="open", skip=False)
    with pytest.raises(ValueError, match="over the limit of 8,589,934,592"):
        world[10**6, 10**6] = 1
    assert world == World(GLIDER, edges="open")


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: World(BLINKER, rule="B03/S23", edges="open"), "has B0"),
        (lambda: World(np.zeros((2, 4, 4)), edges="open"), "a batch cannot have open edges"),
        (lambda: World(BLINKER, edges="open").frames(3), "needs a window"),
        (lambda: World(BLINKER, edges="open").frames(3, window=np.s_[:, 0:3]), "both ends"),
        (lambda: World(World(BLINKER, edges="open"), edges="wrap"), "needs a shape"),
    ],
)
def test_what_an_open_world_refuses(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


@pytest.mark.parametrize("settings", [{"skip": False}, {"engine": "python"}])
@pytest.mark.parametrize("distance", [10**6, 10**18])
def test_a_vast_world_is_refused_a_rectangle(settings, distance):
    world = World(GLIDER, edges="open")
    world[distance, -distance] = 1
    with pytest.raises(ValueError, match="over the limit"):
        World(world, **settings)


@pytest.mark.parametrize("value", [1, [0, 1, 1]])
def test_a_vast_broadcast_is_refused_a_rectangle(value):
    world = World(GLIDER, edges=("open", "wrap"))
    with pytest.raises(ValueError, match="over the limit"):
        world[0 : 10**9, :] = value
