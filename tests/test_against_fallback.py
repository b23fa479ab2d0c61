"""Every compiled module is installed, is entered, and agrees with the pure-Python fallback.

This is each wheel's test, and it also runs under emulation. So it is quick, and it needs nothing
but pytest: no conftest.py and no helper modules.
"""

import os
import pkgutil
import subprocess
import sys
import sysconfig
from functools import cache
from importlib import resources
from importlib.machinery import EXTENSION_SUFFIXES
from itertools import cycle, product
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lifestep
from lifestep import World, step
from lifestep._base import sizes

COMPILED = sorted(set(lifestep.engines()) - {"python"})  # A timing can decide their own order.
KERNELS = [name for name in COMPILED if name != "in-cell"]
EDGES = ["dead", "wrap", ("dead", "wrap"), ("wrap", "dead")]
RULES = ["B3/S23", "B36/S23", "B1357/S02468", "B02468/S1357", "MAP" + "lifestep+0" * 8 + "steps0"]
GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
FAR = 2**61  # beyond the reach of tiles, so only the quadtree can hold a cell there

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


@pytest.mark.parametrize("name", [None, *COMPILED])
@pytest.mark.parametrize("kind", ["u1", "?", "i2", "i4", "i8", int, bool])
def test_one_generation_of_small_and_large_boards(name, kind):
    """A kind is an array's dtype, or else the type of the cells in lists."""
    widths = 1, 2, 3, 7, 8, 9, 15, 16, 17, 25, 31, 32, 33, 62, 63, 64, 65
    shapes = [*product([1, 2, 3, 25, 65], widths), (130, 300)]
    others = cycle(product(RULES, EDGES))
    for shape in shapes:
        for rule, edges in ("B3/S23", "dead"), next(others):
            board = cells(shape).astype(kind)
            board = board if isinstance(kind, str) else board.tolist()
            assert step(board, rule=rule, edges=edges, engine=name) is board
            assert np.array_equal(board, by_fallback(shape, 1, rule, edges)), (shape, rule, edges)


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
        start[40:43, column : column + 3] = np.rot90(GLIDER, turns)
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


# Each module in turn. A right answer alone proves nothing of a module, since the work may have gone
# another way. So each of these functions also finds a trace that only its module leaves.


@pytest.fixture
def watch(monkeypatch):
    """Gives a list, which collects all that a function or class of the package returns."""

    def watch(path):
        original, results = pkgutil.resolve_name(f"lifestep.{path}"), []

        def watched(*arguments, **options):
            results.append(original(*arguments, **options))
            return results[-1]

        monkeypatch.setattr(f"lifestep.{path}", watched)
        return results

    return watch


def planes(name, start, rule="B3/S23"):
    """A pattern on the open plane in an engine, and the same in the fallback."""
    return [World(start, rule=rule, edges="open", engine=engine) for engine in (name, "python")]


def assert_same(world, expected):
    assert (world.origin, world.population) == (expected.origin, expected.population)
    assert_array_equal(world.to_numpy(), expected.to_numpy())


def enter_cpu(module, name, watch):
    """Each instruction set implies the narrower ones, and the narrowest is always there."""
    found = pkgutil.resolve_name(f"lifestep.{module}").instruction_sets()
    assert set(found) == set(KERNELS) - {"scalar"}
    narrowest_first = [engine.replace("-", "_") for engine in reversed(found)]
    assert narrowest_first == vector_modules()[: max(1, len(found))]


def enter_shared(module, name, watch):
    """Every kernel takes its arrays through the memoryviews that are compiled there."""
    assert_array_equal(World(cells((40, 300)), engine=name).step(5), by_fallback((40, 300), 5))
    assert f"lifestep.{module}" in sys.modules


def enter_kernel(module, name, watch):
    sheets = watch(f"{module}.Sheets")
    assert_array_equal(World(cells((40, 300)), engine=name).step(5), by_fallback((40, 300), 5))
    assert sheets


def enter_in_cell(module, name, watch):
    calls = watch(f"{module}.advance_arrays")
    assert_array_equal(step(cells((3, 9, 200)), 5, engine="in-cell"), by_fallback((3, 9, 200), 5))
    assert calls


def enter_short_path(module, name, watch):
    """It returns True for each call that it has done, with no help from the general path."""
    assert pkgutil.resolve_name("lifestep._step.try_call").__module__ == f"lifestep.{module}"
    calls = watch("_step.try_call")
    for shape in (3, 3), (25, 25):
        start, expected = cells(shape), by_fallback(shape, 1)
        for board in start.tolist(), start.astype("u1"), start.astype("?"), start.astype("i8"):
            calls.clear()
            assert_array_equal(step(board, engine=name), expected)
            assert calls == [True]


def enter_capi(module, name, watch):
    """It calls the default kernel alone, so each kernel's own entry is called too."""
    from lifestep import capi

    kernel = pkgutil.resolve_name(f"lifestep._kernel.{name.replace('-', '_')}")
    for function in capi.step_pointer, type(capi.step_pointer)(kernel.step_bytes_address()):
        board = cells((40, 300))
        assert function(board.ctypes.data, 40, 300, 300, 5, capi.LIFE, capi.WRAP) == capi.OK
        assert_array_equal(board, by_fallback(board.shape, 5, edges="wrap"))


def enter_tiles(module, name, watch):
    """Tiles are taken from the grid, and the engine's stepping counts their passes."""
    made, steppings = watch("_storage.tiled.Tiles"), watch("_tiles.tiles.stepping_for")
    for rule in "B3/S23", "B36/S23", "B1357/S02468", "B3/S2-i34q":
        made.clear()
        world, expected = planes(name, cells((45, 70)), rule)
        assert_array_equal(world.populations(20), expected.populations(20))
        assert_same(world.step(23), expected.step(23))
        assert any(tiles.generation == 43 and tiles.used and tiles.passes for tiles in made)
    wanted = f"lifestep._tiles.stepping_{name.replace('-', '_')}"
    assert {stepping.__name__ for stepping in steppings} == {wanted}


def enter_gliders(module, name, watch):
    """Four gliders are parked, so no tile is awake. Then one is put back, to hit a block."""
    made = watch("_storage.tiled.Tiles")
    quarter = np.pad(GLIDER, (5, 0))
    start = np.block([[quarter[::-1, ::-1], quarter[::-1]], [quarter[:, ::-1], quarter]])
    world, expected = planes(name, start)
    world.step(301)
    assert any(tiles.generation == 301 and not tiles.awake for tiles in made)
    assert_same(world, expected.step(301))
    world[100:102, 100:102] = expected[100:102, 100:102] = 1
    assert_same(world.step(100), expected.step(100))


def enter_cells(module, name, watch):
    calls = [watch(f"{module}.{function}") for function in ("write", "clear", "box", "read")]
    world, expected = planes(name, cells((45, 70)))
    for each in world, expected:
        each[-40:-10, 20:90] = cells((30, 70))
        each[5:35, 25:60] = 0
        each[70, -3] = 1
    assert_same(world, expected)
    assert_same(world ^ world.moved(3, -31), expected ^ expected.moved(3, -31))
    assert all(calls)


def enter_quadtrees(module, name, watch):
    """A far cell sends the pattern to the quadtree, and a small one is moved as tiles."""
    calls = [watch(f"_storage.tiled.{function}") for function in ("to_quadtree", "add_quadtree")]
    world, expected = planes(name, cells((45, 37)))
    world.step(3)[FAR, FAR] = 1
    world[FAR, FAR] = 0
    assert_same(world, expected.step(3))
    assert_same(world.moved(3, -31), expected.moved(3, -31))
    assert all(calls)


def enter_tree(module, name, watch):
    """Two copies of a soup lie too far apart for tiles."""
    made = watch("_storage.tree.Tree._new_quadtree")
    for rule in "B3/S23", "B36/S23", "B1357/S02468", "B3/S2-i34q":
        made.clear()
        world, expected = planes(name, cells((45, 37)), rule)
        world[FAR : FAR + 45, FAR : FAR + 37] = cells((45, 37))
        assert_array_equal(world.populations(20), 2 * expected.populations(20))
        world.step(43)
        wanted = expected.step(43)[-70:115, -70:107]
        for at in 0, FAR:
            assert_array_equal(world[at - 70 : at + 115, at - 70 : at + 107], wanted)
        assert any(tree.generation == 63 and tree.work for tree in made)
        assert {type(tree).__module__ for tree in made} == {f"lifestep.{module}"}


@cache
def fates_by_fallback(rule):
    return fates("python", rule)


def fates(name, rule):
    soups = [World(soup, rule=rule, edges="open", engine=name) for soup in cells((12, 5, 5))]
    identities = [lifestep.identify(soup, max_generations=100) for soup in soups]
    return identities, lifestep.census(soups, max_generations=100)


def enter_quick_proof(module, name, watch):
    """A proof has a start only once it has succeeded."""
    proofs = watch(f"{module}.QuickProof")
    for rule in "B3/S23", "B36/S125", "B3/S2-i34q":
        proofs.clear()
        identities, objects = fates(name, rule)
        assert (identities, objects) == fates_by_fallback(rule)
        assert len(objects) > 1
        assert any(proof.start > 0 for proof in proofs)


# The way into each compiled module. Braces stand for an engine, in one that is built for each.
ENTRIES = {
    "capi": enter_capi,
    "_cython_shared": enter_shared,
    "_analysis.quick_proof": enter_quick_proof,
    "_hashlife.tree_{}": enter_tree,
    "_kernel.{}": enter_kernel,
    "_kernel.cpu": enter_cpu,
    "_kernel.in_cell": enter_in_cell,
    "_step.short_path": enter_short_path,
    "_tiles.cells": enter_cells,
    "_tiles.gliders": enter_gliders,
    "_tiles.grid": enter_tiles,
    "_tiles.quadtrees": enter_quadtrees,
    "_tiles.stepping_{}": enter_tiles,
    "_tiles.tiles": enter_tiles,
}
LISTED = {module.format(name) for module in ENTRIES for name in ("scalar", *vector_modules())}


@cache
def compiled_modules():
    """Those that are in the installed package."""
    package = Path(lifestep.__file__).parent
    files = [file for file in package.rglob("*") if file.name.endswith(tuple(EXTENSION_SUFFIXES))]
    paths = [file.relative_to(package).as_posix() for file in files]
    return {path.partition(".")[0].replace("/", ".") for path in paths}


@pytest.mark.parametrize("module", sorted(LISTED))
def test_the_compiled_module_is_installed(module):
    assert module in compiled_modules()


def test_no_compiled_module_is_left_out():
    assert compiled_modules() <= LISTED, "add a way into the new module to ENTRIES"


@each_kernel
@pytest.mark.parametrize("module", ENTRIES)
def test_the_compiled_module_is_entered_and_agrees(module, name, watch):
    ENTRIES[module](module.format(name.replace("-", "_")), name, watch)
