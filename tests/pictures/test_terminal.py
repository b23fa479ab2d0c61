import numpy as np
import pytest
from boards import random_cells
from hypothesis import given
from hypothesis import strategies as st
from internals import storage_of

from lifestep import World
from lifestep._cli.player import View
from lifestep._pictures.text import draw_screen

BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
HALVES = " \N{UPPER HALF BLOCK}\N{LOWER HALF BLOCK}\N{FULL BLOCK}"
CELLS = random_cells((37, 45), density=0.05)


def dots(lines, columns, zoom):
    def lit(glyph):
        if zoom <= 0:
            return [[HALVES.index(glyph) % 2], [HALVES.index(glyph) // 2]]
        return (0 if glyph == " " else ord(glyph) - 0x2800) & BRAILLE_BITS > 0

    return np.block([[np.array(lit(glyph)) for glyph in line.ljust(columns)] for line in lines])


@given(
    st.sampled_from(["dead", "open", ("open", "wrap")]),
    st.integers(-2, 4),
    st.integers(-8, 8),
    st.integers(-12, 12),
)
def test_no_life_is_hidden_and_none_invented(edges, zoom, top, left):
    shown = dots(
        draw_screen(storage_of(World(CELLS, edges=edges)), (top, left), (5, 9), zoom), 9, zoom
    )
    plane = World(np.kron(CELLS, np.ones((2 ** max(0, -zoom),) * 2)), edges="open")
    width = 2 ** max(0, zoom)
    cells = plane[2 * width * top : 2 * width * (top + 5), width * left : width * (left + 9)]
    if zoom <= 1:
        assert np.array_equal(shown, cells)
        return
    assert not (shown > cells.reshape(20, width // 2, 18, -1).any((1, 3))).any()
    assert np.array_equal(
        *(each.reshape(5, len(each) // 5, 9, -1).any((1, 3)) for each in (shown, cells))
    )


def test_denser_life_lights_more_dots():
    cells = np.hstack(
        [random_cells((64, 64), density=density) for density in (0.02, 0.1, 0.5, 0.5)]
    )
    shown = dots(draw_screen(storage_of(World(cells)), (0, 0), (2, 16), 4), 16, 4)
    sparse, middling, dense, _ = shown.reshape(8, 4, 8).sum((0, 2))
    assert 8 <= sparse < middling < dense


@pytest.mark.parametrize("size", [(1, 1), (2, 3), (22, 80)])
def test_the_view_follows_a_pattern_to_the_ends_of_the_plane_and_back(size):
    world = World([[1]], edges="open")
    view = View(storage_of(world))
    world[-(2**63) + 1, 2**63 - 1] = world[2**63 - 1, -(2**63) + 1] = 1
    assert len("".join(view.lines(size)).split()) == (3 if size == (22, 80) else size[0])
    world[-(2**63) + 1, 2**63 - 1] = world[2**63 - 1, -(2**63) + 1] = 0
    assert "".join(view.lines(size)).strip() == "\N{UPPER HALF BLOCK}"
    view.zoom_out(99)
    view.pan(-99, 99)
    view.zoom_out(-99)
    assert not any(view.lines(size))
