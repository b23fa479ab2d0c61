"""A rule for each board of a batch."""

import pickle

import numpy as np
import pytest
from boards import (
    SYMMETRIES,
    bounded_edges,
    counting_rules,
    random_cells,
    random_table,
    rules,
    seeds,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import cut_work_at
from numpy.testing import assert_array_equal
from oracle import evolve, first_repeat

import lifestep
from lifestep import Rule, World, step

LAST = (-2, -1)
COUNTING = ["B3/S23", "B36/S125", "B0135/S0248"]
MIXED = [*COUNTING, "B2-a/S12", Rule(table=random_table(1))]

palettes = st.lists(counting_rules, min_size=2, max_size=4) | st.lists(
    rules, min_size=2, max_size=4
)
shapes = st.tuples(st.sampled_from([2, 9, 150, 530]), st.integers(1, 9), st.integers(1, 40))
both_kinds = pytest.mark.parametrize("palette", [COUNTING, MIXED], ids=["counting", "mixed"])


def dealt(palette, shape, seed=0):
    return np.array(palette, object)[np.random.default_rng(seed).integers(len(palette), size=shape)]


def evolve_each(cells, generations, each, edges="dead"):
    each, counts = (np.broadcast_to(a, cells.shape[:-2]) for a in (each, generations))
    after = cells.copy()
    for rule, count in set(zip(each.flat, counts.flat, strict=True)):
        boards = (each == rule) & (counts == count)
        after[boards] = evolve(cells[boards], count, Rule(rule), edges)
    return after


@settings(max_examples=40)
@given(shapes, palettes, bounded_edges, st.sampled_from(SYMMETRIES), st.sampled_from("CF"), seeds)
def test_step(engine, shape, palette, edges, turn, order, seed):
    view = turn(random_cells(shape, seed).astype("u1" if seed % 3 else "i2", order))
    each, generations = dealt(palette, shape[0], seed), 1 + seed % 4
    expected = evolve_each(view, generations, each, edges)
    step(view, generations, rule=list(each), edges=edges, axes=LAST, engine=engine)
    assert_array_equal(view, expected)


@pytest.mark.usefixtures("general_path")
@settings(max_examples=25)
@given(shapes, palettes, st.sampled_from(SYMMETRIES), st.sampled_from([64, 999, 40_000]), seeds)
def test_in_pieces_and_on_threads(packed_engine, monkeypatch, shape, palette, turn, size, seed):
    cut_work_at(size, monkeypatch)
    view, each = turn(random_cells(shape, seed)), dealt(palette, shape[0], seed)
    generations, workers = 1 + seed % 3 // 2, 1 + seed % 2
    expected = evolve_each(view, generations, each, "wrap")
    options = {"edges": "wrap", "axes": LAST, "workers": workers, "engine": packed_engine}
    assert_array_equal(World(view, rule=each, **options).step(generations), expected)
    assert_array_equal(step(view, generations, rule=each, **options), expected)


@both_kinds
@pytest.mark.parametrize("boards", [6, 600])
def test_with_a_count_for_each_board(engine, palette, boards):
    cells, each = random_cells((boards, 7, 9)), dealt(palette, boards)
    counts = dealt([0, 1, 5, 70, 141], boards, seed=1).astype(int)
    expected = evolve_each(cells, counts, each)
    assert_array_equal(step(cells, counts, rule=each, engine=engine), expected)


@both_kinds
@pytest.mark.parametrize("shape", [(5,), (30, 1), (30, 5), (1,), ()], ids=str)
def test_rules_broadcast(engine, palette, shape):
    cells, each = random_cells((30, 5, 6, 8)), np.asarray(dealt(palette, shape), object)
    expected = evolve_each(cells, 2, each)
    channels_last = np.ascontiguousarray(cells.transpose(0, 2, 3, 1))
    step(channels_last, 2, rule=each, axes=(1, 2), engine=engine)
    assert_array_equal(channels_last.transpose(0, 3, 1, 2), expected)
    assert_array_equal(step(cells, 2, rule=each.tolist(), engine=engine), expected)


@pytest.mark.parametrize("kind", [tuple, np.array])
def test_other_sequences(kind):
    cells = random_cells((3, 9, 9))
    expected = evolve_each(cells, 1, np.array(COUNTING, object))
    assert_array_equal(step(cells, rule=kind(COUNTING)), expected)


@pytest.mark.parametrize(
    ("rule", "error", "cause"),
    [
        (["Life", "Seeds"], ValueError, r"rule has shape \(2,\), which does not fit a batch"),
        ([], ValueError, "does not fit a batch"),
        (["Life", "B9/S", "Life"], ValueError, r"rule\[1\].* includes 9"),
        (["Life", "Life", 3], TypeError, r"rule\[2\].* not 3"),
        (["Life", ["Life"], "Life"], TypeError, r"rule\[1\]"),
        (set(COUNTING), TypeError, "must be text"),
        (b"B3/S23", TypeError, "must be text"),
    ],
)
@pytest.mark.parametrize("call", [step, World])
def test_bad_rules_change_nothing(call, rule, error, cause):
    cells = random_cells((3, 9, 9))
    with pytest.raises(error, match=cause):
        call(cells, rule=rule)
    assert_array_equal(cells, random_cells((3, 9, 9)))


@pytest.mark.parametrize("board", [[[0, 1]], np.ones((2, 2), bool)])
@pytest.mark.parametrize("call", [step, World])
def test_a_single_board_takes_a_single_rule(call, board):
    with pytest.raises(ValueError, match="does not fit a single board"):
        call(board, rule=["Life"])


def test_a_world_gives_back_its_rules():
    cells = random_cells((2, 5, 6, 6))
    world = World(cells, rule=MIXED)
    assert world.rule.tolist() == [list(map(Rule, MIXED))] * 2
    assert not world.rule.flags.writeable
    assert "5 rules" in repr(world)
    assert world == World(cells, rule=world.rule) == World(world, engine="python")
    assert world != World(cells, rule=MIXED[::-1])
    assert World(world, rule="Life").rule == Rule("Life")


@pytest.mark.parametrize("rule", ["Life", "B2-a/S12"])
def test_the_same_rule_for_each_is_that_rule(rule):
    cells = random_cells((300, 6, 6))
    one, each = World(cells, rule=rule), World(cells, rule=[rule])
    assert one == each
    assert each.rule.shape == World(one, rule=[rule]).rule.shape == (300,)


@both_kinds
def test_settle(packed_engine, palette):
    cells, each = random_cells((200, 3, 4)), dealt(palette, 200)
    cycle = World(cells, rule=each, axes=LAST, engine=packed_engine).settle(20)
    expected = [first_repeat(b, 20, Rule(rule)) for b, rule in zip(cells, each, strict=True)]
    assert list(zip(*cycle, strict=True)) == expected


@both_kinds
def test_algebra(palette):
    cells, each = random_cells((2, 150, 6, 6)), dealt(palette, 150)
    world, mask = World(cells[0], rule=each), random_cells((6, 6), seed=1)
    assert world ^ mask == World(cells[0] ^ mask, rule=each)
    assert world | cells == world | World(cells, rule=each) == World(cells[0] | cells, rule=each)
    assert world.flipped(0) == World(cells[0, ::-1], rule=each[::-1])
    assert world.rotated() == World(np.rot90(cells[0], axes=LAST), rule=each)
    with pytest.raises(ValueError, match="differ in their rule"):
        world & World(cells[0], rule=each[::-1])


@pytest.mark.parametrize("batch_shape", [(5,), (2, 5), (0, 5)], ids=str)
def test_pickles_and_archives_hold_them(tmp_path, batch_shape):
    world = World(random_cells((*batch_shape, 6, 6)), rule=MIXED).step(3)
    lifestep.write(tmp_path / "a.npz", world)
    for twin in pickle.loads(pickle.dumps(world)), lifestep.read(tmp_path / "a.npz"):
        assert twin == world
        assert np.all(twin.rule == world.rule)
    assert lifestep.read(tmp_path / "a.npz", edges="wrap") == World(world, edges="wrap")
    assert lifestep.read(tmp_path / "a.npz", rule="Seeds") == World(world, rule="Seeds")


def test_other_formats_refuse_them(tmp_path):
    with pytest.raises(ValueError, match=r"cannot hold a rule for each board; use \.npz"):
        lifestep.write(tmp_path / "a.npy", World(random_cells((5, 6, 6)), rule=MIXED))


def test_dask():
    dask_array = pytest.importorskip("dask.array")
    from lifestep import distributed

    cells, each = random_cells((3, 5, 20, 20)), dealt(MIXED, (3, 5))
    array = dask_array.from_array(cells.transpose(2, 0, 3, 1), chunks=(8, 2, 8, 2))
    after = distributed.step(array, 3, rule=each, axes=(0, 2)).compute()
    assert_array_equal(after.transpose(1, 3, 0, 2), evolve_each(cells, 3, each))


@pytest.mark.parametrize("shape", [(2, 0, 5), (2, 5, 0)], ids=str)
def test_boards_with_no_cells_may_have_their_own_rules(packed_engine, shape):
    world = World(np.zeros(shape), rule=["B3/S23", "B2-a/S12"], engine=packed_engine).step(3)
    assert (world.shape, world.generation) == (shape, 3)
    assert list(map(str, world.rule)) == ["B3/S23", "B2-a/S12"]
