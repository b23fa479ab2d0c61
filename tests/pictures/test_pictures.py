import io
import sys

import numpy as np
import pytest
from boards import GLIDER, random_cells
from oracle import evolve
from PIL import Image, ImageSequence

import lifestep
from lifestep import World


def greys(file):
    with Image.open(file) as image:
        return np.array([frame.convert("L") for frame in ImageSequence.Iterator(image)])


def picture(world):
    (pixels,) = greys(io.BytesIO(world._repr_png_()))
    return pixels


@pytest.mark.parametrize(("shape", "scale"), [((4, 3), 64), ((5, 20), 32), ((80, 50), 8)])
def test_a_small_board_is_enlarged_with_its_cells_marked_off(tmp_path, shape, scale):
    cells = random_cells(shape)
    lifestep.write(tmp_path / "a.png", cells)
    lifestep.animate(tmp_path / "a.gif", cells, 0)
    (pixels,) = greys(tmp_path / "a.png")
    is_line = np.zeros((shape[0] * scale, shape[1] * scale), bool)
    is_line[::scale] = is_line[:, ::scale] = is_line[-1] = is_line[:, -1] = True
    dark, line, white = np.unique(pixels)
    enlarged = np.kron(np.where(cells, dark, white), np.ones((scale, scale)))
    assert np.array_equal(pixels, np.where(is_line, line, enlarged))
    assert np.array_equal(greys(tmp_path / "a.gif"), [pixels])
    assert World(cells)._repr_png_() == (tmp_path / "a.png").read_bytes()


def test_cells_of_a_few_pixels_have_no_lines():
    cells = random_cells((90, 150))
    assert np.array_equal(picture(World(cells)) < 255, np.kron(cells, np.ones((4, 4))))


def test_a_huge_board_is_reduced_by_density():
    world = World.empty((301, 6001))
    world[:, :1500], world[::3, 1500:3000], world[:, 6000] = 1, 1, 1
    pixels = picture(world)
    assert pixels.shape == (101, 2001)
    full, third, dead, edge = pixels[50, [0, 700, 1600, 2000]].tolist()
    assert edge == full < third < dead == 255


@pytest.mark.parametrize("distance", [3000, 10**6, 10**12, 2**63 - 1])
def test_lone_cells_are_plain_to_see_at_any_reduction(distance):
    world = World.empty(edges="open")
    world[-distance, 0] = world[0, distance] = world[distance, -distance] = 1
    pixels = picture(world)
    assert (pixels < 64).sum() == (pixels < 255).sum() == 3 * 12 * 12
    for row, column in (0, 0.5), (0.5, 1), (1, 0):  # within the margin
        top, left = (
            round((share + 1 / 64) / (1 + 2 / 64) * len(pixels)) for share in (row, column)
        )
        assert pixels[top, left] < 64


@pytest.mark.parametrize(
    ("shape", "cell"),
    [((1, 10**6), (0, 12345)), ((2500, 2500), (-1, -1)), ((300, 9000), (9, 6000))],
)
def test_a_lone_cell_is_seen_on_a_thin_board_in_a_corner_and_beside_a_crowd(shape, cell):
    world = World.empty(shape)
    world[:, :1000] = world[cell] = 1
    pixels = picture(world)
    assert (pixels[:, pixels.shape[1] * 1100 // shape[1] + 8 :] < 160).sum() >= 5 * 5


def test_a_mark_leaves_single_cells_as_they_are():
    world = World.empty((200, 2000))
    world[50:53, 70:73] = GLIDER
    pixels = picture(world)
    assert np.array_equal(pixels < 128, world.to_numpy())
    assert (pixels < 192).sum() >= 12 * 12


def test_a_vast_window_costs_no_more_than_what_is_in_it(tmp_path):
    world, window = World(GLIDER, edges="open"), np.s_[-(10**18) : 10**18, -(10**18) : 10**18]
    lifestep.animate(tmp_path / "a.gif", world, 0, window=window)
    (pixels,) = greys(tmp_path / "a.gif")
    assert (pixels.shape, pixels[1015, 1015] < 64, pixels[:1000].min()) == ((2031, 2031), True, 255)


def test_an_animation_shows_each_frame_and_leaves_the_world(tmp_path):
    cells = random_cells((8, 11))
    world = World(cells, edges="wrap")
    lifestep.animate(tmp_path / "a.gif", world, 7, every=2, fps=25, scale=3)
    expected = [evolve(cells, generation, edges="wrap") for generation in (0, 2, 4, 6)]
    assert np.array_equal(greys(tmp_path / "a.gif") < 128, np.kron(expected, np.ones((3, 3))))
    assert (world, world.generation) == (World(cells, edges="wrap"), 0)
    with Image.open(tmp_path / "a.gif") as image:
        assert (image.info["duration"], image.info["loop"]) == (40, 0)


def test_an_open_world_keeps_one_frame(tmp_path):
    lifestep.animate(tmp_path / "a.gif", World(GLIDER, edges="open"), 20, scale=1)
    start = np.pad(GLIDER, (1, 6))
    assert np.array_equal(greys(tmp_path / "a.gif") < 128, [evolve(start, n) for n in range(21)])


def test_a_window(tmp_path):
    world, window = World(GLIDER, edges="open"), np.s_[-2:2, 1:6]
    lifestep.animate(tmp_path / "a.gif", world, 3, scale=1, window=window)
    assert np.array_equal(greys(tmp_path / "a.gif") < 128, list(world.frames(3, window=window)))


def boards_in(pixels, places, shape):
    """The boards of a picture at one pixel a cell, and the gaps between them."""
    (down, across), (rows, columns) = places, shape
    spaced = np.pad(pixels, (0, 1), "edge").reshape(down, rows + 1, across, columns + 1)
    return spaced[:, :-1, :, :-1].swapaxes(1, 2).reshape(-1, *shape) < 128, spaced[:-1, -1]


@pytest.mark.parametrize(
    ("batch", "places"), [((5,), (2, 3)), ((2, 5), (2, 5)), ((70,), (8, 8)), ((9, 10), (7, 10))]
)
def test_a_batch_shows_its_first_boards(tmp_path, batch, places):
    cells = random_cells((*batch, 6, 7))
    first = cells.reshape(-1, 6, 7)[:64]
    lifestep.animate(tmp_path / "a.gif", World(cells, edges="wrap"), 2, scale=1)
    lifestep.write(tmp_path / "a.png", cells)
    frames, (still,) = greys(tmp_path / "a.gif"), greys(tmp_path / "a.png")
    for generation, pixels in enumerate(frames):
        boards, gaps = boards_in(pixels, places, (6, 7))
        assert np.array_equal(boards[: len(first)], evolve(first, generation, edges="wrap"))
        assert not boards[len(first) :].any()
        assert 128 < gaps.min() == gaps.max() < 255
    scale = len(still) // len(frames[0])
    assert (len(frames), still[scale // 2 :: scale, scale // 2 :: scale].tolist()) == (
        3,
        frames[0].tolist(),
    )
    assert World(cells)._repr_png_() == (tmp_path / "a.png").read_bytes()


def test_a_batch_of_huge_boards_is_reduced():
    world = World.empty((3, 30, 3000))
    world[0], world[2, ::3] = 1, 1
    pixels = picture(world)
    assert pixels.shape == (21, 2001)
    assert pixels[0, 0] < pixels[11, 0] < pixels[0, 1001] == 255


def test_a_world_with_nothing_alive(tmp_path):
    world = World([[0]], edges="open")
    lifestep.write(tmp_path / "a.png", world)
    lifestep.animate(tmp_path / "a.gif", world, 2)
    assert greys(tmp_path / "a.png").min() == greys(tmp_path / "a.gif").min() > 192
    assert world._repr_png_() is World.empty((0, 4, 4))._repr_png_() is None


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"path": "a.png"}, "must end in .gif"),
        ({"path": "a.mp4", "fps": 241}, "fps is 241"),
        ({"every": 0}, "every is 0"),
        ({"fps": 60}, "fps is 60"),
        ({"scale": 0}, "scale is 0"),
        ({"scale": 10**5}, "too large"),
        ({"window": np.s_[::2, :]}, "no steps"),
    ],
)
def test_bad_animations(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=cause):
        lifestep.animate(**{"path": "a.gif", "world_or_board": GLIDER, **arguments}, generations=1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("edges", ["dead", "open"])
def test_a_window_of_fractions_is_named_as_the_mistake(tmp_path, edges):
    with pytest.raises(TypeError, match=r"an end of window is 2\.5"):
        lifestep.write(tmp_path / "a.png", World(GLIDER, edges=edges), window=np.s_[0:2.5, 0:3])


def test_without_pillow(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[images\]"'):
        lifestep.write(tmp_path / "a.png", GLIDER)
    with pytest.raises(ImportError, match="Pillow"):
        lifestep.animate(tmp_path / "a.gif", GLIDER, 1)
    assert World(GLIDER)._repr_png_() is None


@pytest.mark.parametrize("shape", [(40, 300), (70, 5, 6), (3, 8, 3000)])
def test_where_the_default_integer_has_32_bits(tmp_path, monkeypatch, shape):
    def drawn():
        lifestep.animate(tmp_path / "a.gif", world, 1)
        return str(world), world._repr_png_(), (tmp_path / "a.gif").read_bytes()

    def narrow_arange(*bounds, dtype=np.int32):
        return arange(*bounds, dtype=dtype)

    world, arange = World(random_cells(shape)), np.arange
    expected = drawn()
    monkeypatch.setattr(np, "arange", narrow_arange)
    assert drawn() == expected
