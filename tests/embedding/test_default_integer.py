"""NumPy 1.26 on Windows makes 32-bit integers where other platforms make 64-bit ones."""

import io
import pickle

import numpy as np
import pytest

import lifestep
from lifestep import World, loads, soup

# What gives the default integer for Python's integers, or for a sum of narrow ones.
FUNCTIONS = """array asarray ascontiguousarray arange full indices stack concatenate append where
    diff cumsum sum prod repeat tile outer clip broadcast_to""".split()  # noqa: SIM905


def is_wide(value):
    if isinstance(value, list | tuple):
        return any(map(is_wide, value))
    if isinstance(value, int):
        return abs(value) >= 2**31
    if isinstance(value, type | np.dtype | str):
        return value is not int
    return hasattr(value, "dtype") and value.dtype.itemsize == 8


def narrowing(function):
    def narrowed(*arguments, **options):
        result = function(*arguments, **options)
        is_default = isinstance(result, np.ndarray) and result.dtype == np.int64
        if is_default and not is_wide([*arguments, *options.values()]):
            return result.astype(np.int32)
        return result

    return narrowed


def narrow_the_default(monkeypatch):
    for name in FUNCTIONS:
        monkeypatch.setattr(np, name, narrowing(getattr(np, name)))
    concatenate = type(np.r_).__getitem__

    def concatenate_narrowly(self, key):
        return narrowing(lambda key: concatenate(self, key))(key)

    monkeypatch.setattr(type(np.r_), "__getitem__", concatenate_narrowly)


def worlds():
    yield World(soup((3, 20, 30), rng=0), edges="wrap")
    yield World(soup((300, 200), rng=1))
    yield World(soup((40, 40), rng=2), edges=("open", "wrap"))
    yield loads("acorn").step(300)
    yield loads("acorn").step(300).moved(2**31 - 20, -(2**31) + 20)


def picture(world):
    pytest.importorskip("PIL", reason="needs the extra images")
    return world._repr_png_()


def edited(world):
    top, left = world.origin
    board = (0,) * (len(world.shape) - 2)
    world[*board, [top, top + 2], [left + 1, left + 3]] = 1
    world[..., top : top + 9 : 2, left : left + 5] ^= 1
    return world


def written(world):
    if len(world.shape) > 2:
        return pickle.loads(pickle.dumps(world))
    texts = [lifestep.dumps(world, name) for name in ("rle", "cells", "mc") if fits(world, name)]
    return texts, [lifestep.read(io.StringIO(text)) for text in texts]


def fits(world, name):
    return name == "cells" or not isinstance(world.edges, tuple)


@pytest.mark.parametrize(
    "use",
    [
        str,
        picture,
        edited,
        written,
        lambda world: world.rotated(),
        lambda world: world.flipped(0),
        lambda world: world ^ world.copy().step(40),
        lambda world: world.populations(40).tolist(),
        lambda world: np.array(world.settle(60)).tolist(),
        lambda world: world.edges != "open" or lifestep.census(world),
        lambda world: len(world.shape) == 2 or lifestep.census(world.to_numpy()),
    ],
)
def test_results_do_not_depend_on_the_default_integer(monkeypatch, use):
    expected = [use(world) for world in worlds()]
    narrow_the_default(monkeypatch)
    assert np.arange(3).dtype == np.r_[0:3].dtype == np.int32
    assert [use(world) for world in worlds()] == expected
