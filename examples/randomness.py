"""Two ways to add chance to Life: noise, and asynchronous updating."""

import numpy as np

from lifestep import World, soup

SHAPE = 64, 64


def with_noise(chance: float, generations: int, rng: np.random.Generator) -> World:
    """Draw how many cells flip, and then which, so that the cost follows the flips.

    Where over one cell in fifty flips, ``world ^= soup(SHAPE, chance, rng=rng)`` is quicker.
    """
    world, cells = World(soup(SHAPE, rng=rng), edges="wrap"), np.prod(SHAPE)
    for _ in range(generations):
        flips = rng.choice(cells, rng.binomial(cells, chance), replace=False)
        world.step()[np.unravel_index(flips, SHAPE)] ^= 1
    return world


def asynchronously(chance: float, generations: int, rng: np.random.Generator) -> World:
    """Each cell takes its next state with some chance, and otherwise keeps the one that it has."""
    world = World(soup(SHAPE, rng=rng), edges="wrap")
    for _ in range(generations):
        changes = world ^ world.copy().step()
        world ^= changes & soup(SHAPE, chance, rng=rng)
        world.generation += 1
    return world


noisy = with_noise(0.001, 5000, np.random.default_rng(0))
unsynchronised = asynchronously(0.5, 500, np.random.default_rng(0))
print(f"{noisy.population} cells live with noise, and {unsynchronised.population} asynchronously")
