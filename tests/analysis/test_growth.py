"""Linear growth, against a plain oracle: the least period of a window round each source."""

from math import lcm

import numpy as np
import pytest

from lifestep import World, identify, loads, soup

GUN, GLIDER, BLOCK = map(loads, ("Gosper gun", "glider", "block"))
SIMKIN_GUN = loads(
    "2o5b2o$2o5b2o2$4b2o$4b2o5$22b2ob2o$21bo5bo$21bo6bo2b2o$21b3o3bo3b2o$26bo4$"
    "20b2o$20bo$21b3o$23bo!"
)
SPACE_RAKE = loads(
    "11b2o5b4o$9b2ob2o3bo3bo$9b4o8bo$10b2o5bo2bo2$8bo$7b2o8b2o$6bo9bo2bo$7b5o4bo2bo$8b4o3b2ob2o$"
    "11bo4b2o4$18b4o$o2bo13bo3bo$4bo16bo$o3bo12bo2bo$b4o!"
)
SWITCH_ENGINE = loads("6bo$4bob2o$4bobo$4bo$2bo$obo!")
SNAKE = loads("snake").flipped(-1).moved(20, 31)  # it turns the gun's gliders into a boat and back
OSCILLATORS = [loads(name) for name in ("blinker", "pulsar", "figure eight", "pentadecathlon")]


@pytest.mark.parametrize(
    ("source", "period"), [(GUN, 30), (SIMKIN_GUN, 120), (SPACE_RAKE, 20), (SWITCH_ENGINE, 288)]
)
def test_ordinary_guns_and_puffers(source, period):
    found = identify(source)
    assert (found.kind, found.period) == ("linear growth", period)


@pytest.mark.parametrize("distance", [0, 300])
@pytest.mark.parametrize("phase", [0, 17, 30, 47])
def test_an_eater_that_is_slower_than_its_gun(distance, phase):
    world = GUN | SNAKE.moved(distance, distance) | GUN.moved(0, -60)
    assert identify(world.step(phase)).period == 60


def test_a_collision_that_leaves_as_many_cells_is_not_passed_over():
    pair = GLIDER | GLIDER.copy().step(2).flipped(-2).moved(412, -5)
    assert identify(GUN.moved(0, 5000) | pair)[:3] == ("linear growth", -1, 30)


@pytest.mark.parametrize("distance", [100, 2**41])
def test_guns_that_fire_in_turn(distance):
    both = GUN | GUN.copy().step(15).moved(0, distance)
    assert identify(both) == ("linear growth", 0, 30, (0, 0), None)


def test_stray_ships_and_gaps_in_the_stream_do_not_change_the_period():
    gun = GUN.copy().step(60)
    ahead = (GUN.copy().step(120) - GUN.copy().step(90)).step(47)
    for stray in ahead, ahead.copy().step(13), loads("LWSS").moved(-50, 0):
        assert identify(gun | stray)[:3] == ("linear growth", 60, 30)
    second = GUN.copy().step(90) - gun
    assert identify(GUN.copy().step(120) - second)[:3] == ("linear growth", 120, 30)


def test_an_oscillator_counts_beside_a_gun_and_not_behind_a_puffer():
    left, right = "2bo4bo$2ob4ob2o$2bo4bo$16bo$17b2o$16b2o!", "2bo4bo$2ob4ob2o$2bo4bo!"
    shuttle = loads(left) | loads(right).moved(19, 40)  # its population repeats sooner than it does
    assert identify(shuttle)[:3] == ("oscillator", 0, 180)
    assert identify(GUN | shuttle.moved(-300, 700))[:3] == ("linear growth", 0, 180)
    assert identify(SPACE_RAKE | shuttle.moved(-300, -700)).period == 20


def test_puffers_that_leave_one_body_in_two_directions():
    found = identify(soup((180, 16, 16), rng=1)[179], rule="Life without Death")
    assert (found.kind, found.period) == ("linear growth", 12)


def test_a_low_limit_does_not_hide_a_slow_gun():
    assert identify(SIMKIN_GUN, max_generations=0)[:3] == ("linear growth", 0, 120)


def test_growth_that_will_end_is_unknown():
    assert identify(GUN | BLOCK.moved(10**9, 10**9 + 14)).kind == "unknown"


def test_growth_is_unknown_on_an_engine_that_cannot_look_far_ahead():
    assert identify(World(GUN, engine="python"), max_generations=100).kind == "unknown"


def window_period(world, top, left, side, speed=0):
    """The least period of a square that moves to the right, when all has long settled."""
    world, seen = world.copy().step(20_000), []
    for time in range(20_000, 20_800):
        column = left + int(speed * time)
        seen.append(np.packbits(world[top : top + side, column : column + side]).tobytes())
        world.step()
    return next(period for period in range(1, 400) if seen[period:] == seen[:-period])


def late_collision(rng):
    """Two gliders that meet, or a glider and a block, which leave nothing that flies."""
    while True:
        distance, lane, phase = rng.integers((20, -5, 0), (200, 6, 4)).tolist()
        rising = GLIDER.copy().step(phase).flipped(-2).moved(2 * distance, lane)
        pair = GLIDER | (rising if rng.random() < 0.7 else BLOCK.moved(distance, distance + lane))
        found = identify(pair)
        if found.start > 0 and found.kind in ("empty", "still life", "oscillator"):
            return pair, found.start


@pytest.mark.parametrize("seed", range(16))
def test_random_combinations(seed):
    rng = np.random.default_rng(seed)

    def one_of(*worlds):
        return worlds[rng.integers(len(worlds))].copy().step(int(rng.integers(120)))

    # Guns fire from the bottom right of the window, and the rake flies from its top right.
    has_gun, has_rake = [(True, False), (False, True), (True, True)][rng.integers(3)]
    distance = int(rng.integers(50))
    eaten = GUN | SNAKE.moved(distance, distance)
    pair, collision = late_collision(rng)
    world = pair.moved(100, 0) | one_of(*OSCILLATORS).moved(20, 300)
    world |= one_of(eaten, BLOCK).moved(200, 400)
    periods = []
    if has_gun:
        world |= one_of(GUN, SIMKIN_GUN.rotated(2), GUN | GUN.moved(0, -60)).moved(600, 600)
        periods.append(window_period(world, 0, -50, 750))
    if has_rake:
        world |= SPACE_RAKE.flipped(-2).moved(-100, 2000)
        periods.append(window_period(world, -120, 1960, 80, speed=0.5))
    found = identify(world)
    assert (found.kind, found.period) == ("linear growth", lcm(*periods))
    assert found.start == -1 or found.start >= collision
