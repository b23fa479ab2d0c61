import numpy as np
import pytest
from boards import GLIDER, random_cells, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from lifestep import World
from lifestep._base.boxes import box_at, live_part
from lifestep._hashlife.algebra import moved
from lifestep._hashlife.nodes import Nodes

corners = st.integers(-70, 70) | st.integers(1 - 2**63, 2**63 - 2000)


def nodes_of(cells, top=0, left=0):
    return moved(World(cells, engine="python")._universe.to_nodes(), top, left)


def listed(nodes):
    return np.concatenate([np.zeros((0, 2), np.int64), *nodes.live_cells()])


@settings(max_examples=30)
@given(st.integers(1, 70), st.integers(1, 70), corners, corners, seeds)
def test_nodes_hold_their_cells(rows, columns, top, left, seed):
    cells = random_cells((rows, columns), seed, 0.05)
    nodes = Nodes.from_arrays(*nodes_of(cells, top, left).to_arrays())
    assert_array_equal(listed(nodes), np.argwhere(cells) + np.array([top, left]))
    assert nodes.population() == cells.sum()
    box = live_part(box_at(top, left, rows, columns), cells) if cells.any() else box_at(0, 0, 0, 0)
    assert nodes.box() == box
    assert nodes.matches(nodes.widened(60))
    assert nodes.matches(nodes_of(cells, top, left + 1)) == (not cells.any())
    assert nodes.matches(Nodes.empty()) == (not cells.any())


def test_many_leaves_are_listed_in_row_order():
    cells = random_cells((1100, 1300), density=0.003)
    assert_array_equal(listed(nodes_of(cells, -500, -37)), np.argwhere(cells) - [500, 37])


@pytest.mark.parametrize("edges", ["dead", "open", ("open", "wrap")])
def test_every_storage_takes_and_gives_nodes(packed_engine, edges):
    cells, world = random_cells((40, 50)), World.empty((40, 50), edges=edges, engine=packed_engine)
    world._universe.load_nodes(moved(nodes_of(cells, -9, 3), 9, -3))
    assert_array_equal(world[0:40, 0:50], cells)
    assert world._universe.to_nodes().matches(nodes_of(cells))


def test_the_stored_form_never_changes():
    leaves = np.zeros((2, 16), "<u2")
    leaves[0, 15], leaves[1, :2] = 0x4000, (0x2000, 0xE000)
    stored = leaves, np.array([[0, 1, 0, 2]], "<u4"), np.array([1], "<u4")
    assert_array_equal(listed(Nodes.from_arrays(*stored)), np.argwhere(GLIDER))
    again = Nodes.from_arrays(*stored).to_arrays()
    assert [array.tobytes() for array in again] == [array.tobytes() for array in stored]


@pytest.mark.parametrize(
    ("nodes", "lengths", "message"),
    [
        ([[0, 0, 0, 2]], [1], "a quarter that is missing"),
        ([[0, 0, 0, 1]], [2], "wrong lengths"),
        ([[0, 0, 0, 1]] * 2, [2], "wrong lengths"),
        ([0, 0, 1], [1], "wrong type or size"),
        ([], [], "0 levels"),
        ([[0, 0, 0, 1]] * 61, [1] * 61, "61 levels"),
        ([[0, 0, 0, 1]] * 60, [1] * 60, "beyond the plane"),
    ],
)
def test_damage_is_refused(nodes, lengths, message):
    with pytest.raises(ValueError, match=message):
        Nodes.from_arrays(np.ones(16, "u2"), np.array(nodes, "u4"), np.array(lengths, "u4"))
