"""The quadtree as arrays, which is how files and pickles hold the open plane."""

import io

import numpy as np
import pytest
from boards import GLIDER, box_around, box_of, random_cells, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from internals import storage_of
from numpy.testing import assert_array_equal

from lifestep import World, dumps, loads, read, write

corners = st.integers(-70, 70) | st.integers(1 - 2**63, 2**63 - 2000)


def on_the_plane(cells, top=0, left=0):
    return World(cells, edges="open", engine="python").moved(top, left)


def arrays_of(world):
    write(archive := io.BytesIO(), world, format="npz")
    return dict(np.load(io.BytesIO(archive.getvalue())))


def opened(**arrays):
    """An archive of the open plane that holds these arrays."""
    np.savez(archive := io.BytesIO(), **arrays_of(World.empty(edges="open")) | arrays)
    return read(io.BytesIO(archive.getvalue()))


@settings(max_examples=30)
@given(st.integers(1, 70), st.integers(1, 70), corners, corners, seeds)
def test_nodes_hold_their_cells(rows, columns, top, left, seed):
    cells = random_cells((rows, columns), seed, 0.05)
    live = np.argwhere(cells) + np.array([top, left])
    world = opened(**arrays_of(on_the_plane(cells, top, left)))
    assert_array_equal(world.coordinates(), live)
    assert box_of(world) == box_around(live)

    nodes = storage_of(world).to_nodes()
    assert_array_equal(np.concatenate([live[:0], *nodes.live_cells()]), live)
    assert (nodes.population(), nodes.box()) == (cells.sum(), storage_of(world).box())
    assert nodes.matches(nodes.widened(60))
    for other in on_the_plane(cells, top, left + 1), on_the_plane([[0]]):
        assert nodes.matches(storage_of(other).to_nodes()) == (not cells.any())


def test_many_leaves_are_listed_in_row_order():
    cells = random_cells((1100, 1300), density=0.003)
    world = loads(dumps(on_the_plane(cells, -500, -37), "mc"))  # So many leaves are kept as a tree.
    assert_array_equal(world.coordinates(), np.argwhere(cells) - [500, 37])


@pytest.mark.parametrize("edges", ["dead", "open", ("open", "wrap")])
def test_every_storage_takes_and_gives_nodes(packed_engine, edges):
    cells, world = random_cells((40, 50)), World.empty((40, 50), edges=edges, engine=packed_engine)
    nodes = storage_of(on_the_plane(cells, -9, 3).moved(9, -3)).to_nodes()
    storage_of(world).load_nodes(nodes)
    assert_array_equal(world[0:40, 0:50], cells)
    assert storage_of(world).to_nodes().matches(storage_of(on_the_plane(cells)).to_nodes())


def test_the_stored_form_never_changes():
    leaves = np.zeros((2, 16), "<u2")
    leaves[0, 15], leaves[1, :2] = 0x4000, (0x2000, 0xE000)
    nodes, levels = np.array([[0, 1, 0, 2]], "<u4"), np.array([1], "<u4")
    stored = {"leaves": leaves, "nodes": nodes, "levels": levels}
    assert_array_equal(opened(**stored).coordinates(), np.argwhere(GLIDER))
    again = arrays_of(opened(**stored))
    assert all(again[name].tobytes() == array.tobytes() for name, array in stored.items())


@pytest.mark.parametrize(
    ("nodes", "levels", "message"),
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
def test_damage_is_refused(nodes, levels, message):
    with pytest.raises(ValueError, match=message):
        opened(leaves=np.ones(16, "u2"), nodes=np.array(nodes, "u4"), levels=np.array(levels, "u4"))
