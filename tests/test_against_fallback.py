"""Every compiled engine is installed and agrees with the pure-Python fallback.

This is each wheel's test, and it also runs under emulation. So it is quick, and it needs nothing
but pytest: no conftest.py and no helper modules.
"""

import os
import subprocess
import sys
import sysconfig
from functools import cache
from importlib import resources
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import find_spec
from itertools import cycle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lifestep
from lifestep import World, step
from lifestep._base import sizes

COMPILED = [name for name in lifestep.engines() if name != "python"]
KERNELS = [name for name in COMPILED if name != "in-cell"]
EDGES = ["dead", "wrap", ("dead", "wrap"), ("wrap", "dead")]
RULES = ["B3/S23", "B36/S23", "B1357/S02468", "B02468/S1357", "MAP" + "lifestep+0" * 8 + "steps0"]

each_engine = pytest.mark.parametrize("name", COMPILED)
each_kernel = pytest.mark.parametrize("name", KERNELS)


def cells(shape):
    return lifestep.soup(shape, 0.4, rng=1)


@cache
def by_fallback(shape, generations, rule="B3/S23", edges="dead"):
    return step(cells(shape), generations, rule=rule, edges=edges, engine="python")


def vector_modules():
    """What this platform's wheel holds, whether or not this CPU can run it."""
    platform = sysconfig.get_platform()
    if platform.startswith("macosx"):  # a universal Python runs as one or the other
        platform = os.uname().machine
    if sys.maxsize < 2**32:
        return []
    if platform.endswith(("x86_64", "amd64")):
        return ["sse2", "avx2", "avx512"]
    if platform.endswith(("aarch64", "arm64")):
        return ["neon"] if sys.platform == "win32" else ["neon", "neon_sha3"]
    return []


@pytest.mark.parametrize(
    "module",
    [
        "_kernel.cpu",
        "_kernel.in_cell",
        *(f"_kernel.{name}" for name in ("scalar", *vector_modules())),
        *(f"_hashlife.tree_{name}" for name in ("scalar", *vector_modules())),
        *(f"_tiles.stepping_{name}" for name in ("scalar", *vector_modules())),
        "_tiles.tiles",
        "_tiles.cells",
        "_tiles.quadtrees",
        "_analysis.quick_proof",
    ],
)
def test_the_compiled_module_is_installed(module):
    spec = find_spec(f"lifestep.{module}")
    assert spec is not None
    assert spec.origin.endswith(tuple(EXTENSION_SUFFIXES))


def test_the_engines_that_need_no_special_cpu_are_offered():
    assert {"scalar", "in-cell", *vector_modules()[:1]} <= set(COMPILED)


@pytest.mark.parametrize("file", ["py.typed", "capi.pyi", "capi.pxd"])
def test_type_information_is_installed(file):
    assert resources.files("lifestep").joinpath(file).is_file()


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="Python has a GIL")
def test_importing_leaves_the_gil_off():
    code = """
import sys, lifestep, lifestep.capi
for name in lifestep.engines():
    lifestep.step([[1]], engine=name)
print(sys._is_gil_enabled())
"""
    # PYTHON_GIL=0 would keep it off whatever the modules declare; -E ignores that.
    output = subprocess.check_output([sys.executable, "-E", "-c", code], text=True)
    assert output.strip() == "False"


@each_engine
@pytest.mark.parametrize("kind", [int, bool])
def test_lists(name, kind):
    for shape in (1, 1), (1, 9), (2, 2), (7, 1), (25, 25), (9, 140):
        for edges in EDGES:
            board = cells(shape).astype(kind).tolist()
            assert step(board, 2, edges=edges, engine=name) is board
            assert board == by_fallback(shape, 2, edges=edges).tolist()
            assert {type(cell) for row in board for cell in row} == {kind}


@each_engine
@pytest.mark.parametrize("edges", EDGES, ids=str)
@pytest.mark.parametrize("rule", RULES)
def test_rules_and_edges_at_widths_around_each_vector(name, rule, edges):
    for width in 3, 63, 64, 65, 127, 128, 129, 255, 256, 257, 511, 512, 513, 1030:
        board = step(cells((11, width)), 3, rule=rule, edges=edges, engine=name)
        assert_array_equal(board, by_fallback((11, width), 3, rule, edges))


@each_engine
@pytest.mark.parametrize("dtype", ["?", "i1", "<u2", ">i4", "i8"])
def test_dtypes_and_strides(name, dtype):
    start = cells((20, 150)).astype(dtype)
    flipped = start[::-1, ::-1].copy()[::-1, ::-1]
    for board in start.copy(), np.asfortranarray(start), flipped, start.repeat(2, 1)[:, ::2]:
        assert_array_equal(step(board, 2, engine=name), by_fallback(start.shape, 2))


@each_engine
@pytest.mark.parametrize("column", [0, 15, 31, 63, 300, 599])
def test_a_bad_cell_is_found_in_any_lane(name, column):
    board = cells((9, 600))
    board[8, column] = 2
    before = board.copy()
    with pytest.raises(ValueError, match="must be 0 or 1"):
        step(board, engine=name)
    assert_array_equal(board, before)


@each_kernel
@pytest.mark.parametrize("edges", EDGES[:2])
@pytest.mark.parametrize("generations", [1, 5])
def test_a_board_larger_than_the_cache(name, edges, generations):
    board = step(cells((2001, 2100)), generations, edges=edges, engine=name)
    assert np.array_equal(board, by_fallback(board.shape, generations, edges=edges))


@each_engine
@pytest.mark.parametrize("shape", [(3, 9, 200), (70, 6, 7), (520, 5, 9)], ids=str)
def test_batches(name, shape):
    for rule, edges in zip(RULES, cycle(EDGES)):
        boards = step(cells(shape), 3, rule=rule, edges=edges, engine=name)
        assert_array_equal(boards, by_fallback(shape, 3, rule, edges))
    for rules in RULES[:-1], RULES:
        each = [rules[at % len(rules)] for at in range(shape[0])]
        expected = [by_fallback(shape, 3, rule)[at] for at, rule in enumerate(each)]
        assert_array_equal(step(cells(shape), 3, rule=each, engine=name), expected)
    generations = np.arange(shape[0]) % 4
    expected = [by_fallback(shape, int(count))[at] for at, count in enumerate(generations)]
    assert_array_equal(step(cells(shape), generations, engine=name), expected)


@cache
def sparse_start_and_end(edges):
    """Gliders that cross empty tiles, strips and edges, and a soup that settles."""
    start = np.zeros((90, 1100), np.uint8)
    for turns, column in enumerate([1080, 500, 20, 130]):
        start[40:43, column : column + 3] = np.rot90([[0, 1, 0], [0, 0, 1], [1, 1, 1]], turns)
    start[10:20, 760:775] = cells((10, 15))
    return start, step(start.copy(), 400, edges=edges, engine="python")


@each_kernel
@pytest.mark.parametrize("edges", EDGES[:2])
@pytest.mark.parametrize("skip", [True, False])
def test_skipping(name, edges, skip):
    start, end = sparse_start_and_end(edges)
    assert_array_equal(step(start.copy(), 400, edges=edges, skip=skip, engine=name), end)
    assert_array_equal(World(start, edges=edges, skip=skip, engine=name).step(400), end)


@each_kernel
@pytest.mark.parametrize("edges", EDGES[:2])
@pytest.mark.parametrize("shape", [(300, 200), (5, 20, 300)], ids=str)
def test_workers(name, edges, shape, monkeypatch):
    monkeypatch.setattr(sizes, "THREADED_BYTES", 1)  # or work this small would get no threads
    world = World(cells(shape), edges=edges, workers=3, engine=name).step(40)
    assert_array_equal(world, by_fallback(shape, 40, edges=edges))


@cache
def history(name, shape, edges):
    world = World(cells(shape), edges=edges, engine=name)
    populations = world.populations(20)
    world[..., 1:3, 1:4] = 1
    cycle = world.settle(60)
    return [populations, *cycle, world.generation, world.origin, world.to_numpy()]


@each_kernel
@pytest.mark.parametrize(
    ("shape", "edges"),
    [((30, 600), "dead"), ((6, 6), "wrap"), ((70, 5, 6), "wrap"), ((12, 12), "open")],
    ids=str,
)
def test_world(name, shape, edges):
    expected = history("python", shape, edges)
    for found, wanted in zip(history(name, shape, edges), expected, strict=True):
        assert_array_equal(found, wanted)


@each_kernel
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B1357/S02468"])
def test_the_quadtree(name, rule):
    """A cell far away keeps the world off the rectangle."""
    world = World(cells((45, 37)), rule=rule, edges="open", engine=name)
    expected = World(world, engine="python")
    world[10**9, 10**9] = 1
    far = World([[1]], rule=rule, edges="open", engine="python")
    assert_array_equal(world.populations(20), expected.populations(20) + far.populations(20))
    window = np.s_[-70:115, -70:107]
    assert_array_equal(world.step(43)[window], expected.step(43)[window])


@cache
def fates(name, rule):
    soups = [World(soup, rule=rule, edges="open", engine=name) for soup in cells((12, 5, 5))]
    identities = [lifestep.identify(soup, max_generations=100) for soup in soups]
    return identities, lifestep.census(soups, max_generations=100)


@each_kernel
@pytest.mark.parametrize("rule", ["B3/S23", "B36/S125", "B3/S2-i34q"])
def test_the_quick_proof(name, rule):
    identities, objects = fates(name, rule)
    assert (identities, objects) == fates("python", rule)
    assert len(objects) > 1


def test_the_entry_point_for_compiled_callers():
    from lifestep import capi

    board = cells((40, 300))
    assert capi.step_pointer(board.ctypes.data, 40, 300, 300, 5, capi.LIFE, capi.WRAP) == capi.OK
    assert_array_equal(board, by_fallback(board.shape, 5, edges="wrap"))
