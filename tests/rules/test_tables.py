"""Rules that are more than counts, wherever a rule goes."""

import pickle
import shutil
import subprocess

import numpy as np
import pytest
from boards import SYMMETRIES, bounded_edges, random_cells, random_table, seeds, tables
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracle import evolve

import lifestep
from lifestep import Rule, World, step

LOPSIDED = Rule(table=random_table(1) & (np.arange(512) > 0))
LETTERS = dict(enumerate(["ce", "cekain", "cekainyqjr", "cekainyqjrtwz"], 1))
LETTERS |= {8 - count: LETTERS[count] for count in (1, 2, 3)}

needs_golly = pytest.mark.skipif(not shutil.which("bgolly"), reason="bgolly is not installed")


def without_b0(table):
    return Rule(table=table & (np.arange(512) > 0))


@pytest.mark.parametrize("shape", [(9, 14), (40, 150), (1, 40), (40, 1), (3, 20, 20)], ids=str)
@pytest.mark.parametrize("shortcut", [True, False])
def test_every_flip_and_transpose_of_an_array(request, engine, shape, shortcut):
    if not shortcut:
        request.getfixturevalue("general_path")
    for turn in SYMMETRIES:
        for edges in ("dead", ("wrap", "dead")):
            view = turn(random_cells(shape))
            expected = evolve(view, 3, LOPSIDED, edges)
            step(view, 3, rule=LOPSIDED, edges=edges, axes=(-2, -1), engine=engine)
            assert_array_equal(view, expected)


@pytest.mark.parametrize("kind", [np.array, np.ndarray.tolist])
def test_axes_say_which_way_is_down(engine, kind):
    cells = random_cells((7, 30))
    expected = evolve(cells.T, 2, LOPSIDED)
    assert_array_equal(step(kind(cells), 2, rule=LOPSIDED, axes=(1, 0), engine=engine), expected.T)
    assert_array_equal(World(kind(cells), rule=LOPSIDED, axes=(1, 0)).step(2), expected)


@settings(max_examples=30)
@given(st.integers(1, 9), st.integers(1, 9), tables, bounded_edges, st.integers(1, 2), seeds)
def test_lists(engine, rows, columns, table, edges, generations, seed):
    cells = random_cells((rows, columns), seed)
    after = step(cells.tolist(), generations, rule=Rule(table=table), edges=edges, engine=engine)
    assert after == evolve(cells, generations, table, edges).tolist()


@pytest.mark.parametrize("edges", ["wrap", "open"])
def test_a_turned_world_keeps_its_rule(edges):
    cells = random_cells((9, 14))
    cells[0, 0] = cells[-1, -1] = 1
    world = World(cells, rule=LOPSIDED, edges=edges)
    for turned, image in (world.rotated(), np.rot90(cells)), (world.flipped(-1), cells[:, ::-1]):
        twin = World(image, rule=LOPSIDED, edges=edges)
        assert turned == twin
        assert turned.step(5) == twin.step(5)


@settings(max_examples=15)
@given(tables, st.sampled_from(["open", ("open", "wrap"), ("dead", "open")]), seeds)
def test_open_edges(packed_engine, table, edges, seed):
    cells, rule = random_cells((12, 12), seed), without_b0(table)
    pair = (edges, edges) if edges == "open" else edges
    margins = [(70 * (edge == "open"),) * 2 for edge in pair]
    window = tuple(slice(-margin, 12 + margin) for margin, _ in margins)
    world = World(cells, rule=rule, edges=edges, engine=packed_engine).step(70)
    assert_array_equal(world[window], evolve(np.pad(cells, margins), 70, rule, pair))


def test_the_tree_knows_left_from_right(kernel):
    """Under this rule every cell copies its neighbour to the south-west."""
    drifting = Rule(table=np.arange(512) & 0o004 != 0)
    world = World(random_cells((20, 20)), rule=drifting, edges="open", engine=kernel)
    assert world.copy().step(10**5) == world.moved(-(10**5), 10**5)


def test_empty_space_wakes_under_b0(packed_engine):
    rule = Rule(table=random_table(2) | (np.arange(512) == 0))
    world = World.empty((40, 300), rule=rule, engine=packed_engine)
    assert_array_equal(world.step(3), evolve(np.zeros((40, 300)), 3, rule))
    with pytest.raises(ValueError, match="has B0"):
        World.empty(rule=rule, edges="open")
    with pytest.raises(ValueError, match="has B0"):
        lifestep.dumps(world)


@settings(max_examples=30)
@given(tables, st.sampled_from(["rle", "mc"]), st.sampled_from(["open", "wrap"]))
def test_text_and_pickles(table, format, edges):
    world = World(random_cells((9, 9)), rule=without_b0(table), edges=edges)
    assert lifestep.loads(lifestep.dumps(world, format)) == world
    assert pickle.loads(pickle.dumps(world)) == world


@pytest.mark.parametrize(
    ("header", "rule"),
    [
        ("x = 1, y = 1, rule = MAPAAAAAQ==", "B/S4V"),
        ("x = 1, y = 1, rule = MAPAAAAAQ==:T9,9", "B/S4V"),
        ("x = 1, y = 1, rule = Day & Night", "B3678/S34678"),
        ("#R MAPAAAAAQ", "B/S4V"),
        ("#R B2-a_S12", "B2-a/S12"),
        ("#r HighLife", "B36/S23"),
    ],
)
def test_headers(header, rule):
    assert str(lifestep.loads(header + "\no!").rule) == rule


def by_golly(folder, cells, text):
    """One generation on a torus, and the rule as Golly prints it."""
    before, after = folder / "before.rle", folder / "after.mc"
    before.write_text(lifestep.dumps(World(cells, edges="wrap")).replace("B3/S23", text))
    command = ["bgolly", "-a", "HashLife", "-m", "1", "-o", after, before]
    subprocess.run(command, check=True, capture_output=True)
    return lifestep.read(after), after.read_text().split("#R ")[1].partition(":")[0]


@needs_golly
@pytest.mark.parametrize(
    "text",
    [
        *(f"B{n}{x}/S{n}-{x}" for n, letters in LETTERS.items() for x in letters),
        "B13/S024V",
        "B245/S036H",
        *(
            str(Rule(table=random_table(3, kind) ^ random_table(3, kind)[0]))
            for kind in ("any", "hexagonal", "cross")
        ),
        *(str(without_b0(random_table(seed, "isotropic", 0.5))) for seed in range(5)),
    ],
)
def test_golly_agrees(tmp_path, text):
    every_block = np.arange(512)[:, None] >> np.arange(9) & 1
    cells = every_block.reshape(16, 32, 3, 3).swapaxes(1, 2).reshape(48, 96)
    world, spelling = by_golly(tmp_path, cells, text)
    assert world == World(cells, rule=text, edges="wrap").step()
    assert str(Rule(text)) == spelling


def test_a_long_column_that_must_be_converted_in_pieces(kernel):
    """An engine would rather see a column as a row, for which the rule would have to be turned."""
    cells = random_cells((50_000, 1))
    board = cells.tolist()
    board[0][0] = float(board[0][0])
    step(board, rule=LOPSIDED, edges="wrap", engine=kernel)
    assert_array_equal(board, evolve(cells, 1, LOPSIDED.table, edges="wrap"))
