"""Random sequences of everything a World does, against a plain array with no skipping."""

import pickle

import numpy as np
import pytest
from boards import GLIDER, random_cells
from internals import use_threads_from

from lifestep import World, step

MARGIN = 420  # more than anything can travel in one life


def live(kernel, seed):
    rng = np.random.default_rng(seed)
    edges = tuple(rng.choice(["dead", "wrap", "open"], 2).tolist())
    rule = str(rng.choice(["B3/S23", "B3/S23", "B36/S23", "B3/S12345", "B2/S"]))
    size = rng.integers(1, [300, 1200])
    offset = [MARGIN * (edge == "open") for edge in edges]
    model = np.zeros(size + 2 * np.array(offset), np.uint8)
    world = World.empty(size, rule=rule, edges=edges, engine=kernel, workers=1 + seed % 3)
    bounded = ["dead" if edge == "open" else edge for edge in edges]
    while world.generation < MARGIN - 135:
        corner = rng.integers(size) if rng.random() < 0.7 else (size - 2).clip(0) * rng.integers(2)
        cells = np.rot90(GLIDER, rng.integers(4))
        if rng.random() < 0.5:
            cells = random_cells(rng.integers(1, 60, 2), rng.integers(99), rng.choice([0, 0.4]))
        cells = cells[: size[0] - corner[0], : size[1] - corner[1]]
        for target, start in ((world, corner), (model, corner + offset)):
            target[tuple(map(slice, start, start + cells.shape))] = cells
        if rng.random() < 0.2:
            world = World(pickle.loads(pickle.dumps(world)), engine=kernel)
        generations = int(rng.choice([0, 1, 2, 3, 30, 64, 130]))
        step(model, generations, rule=rule, edges=bounded, skip=False)
        world.step(generations)
        whole = tuple(slice(-at, length + at) for at, length in zip(offset, size, strict=True))
        assert np.array_equal(world[whole], model), seed
        assert world.population == np.count_nonzero(model), seed


@pytest.mark.parametrize("lives", [12, pytest.param(600, marks=pytest.mark.slow)])
def test_edits_steps_and_pickles_in_any_order(kernel, lives, monkeypatch):
    use_threads_from(1 << 14, monkeypatch)
    for seed in range(lives):
        live(kernel, seed)
