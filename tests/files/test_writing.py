import gzip
import io
import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from boards import GLIDER, random_cells, rules, seeds
from hypothesis import given
from hypothesis import strategies as st

import lifestep
from lifestep import Rule, World

RLE_EDGES = ["open", "dead", "wrap", ("open", "wrap"), ("wrap", "open"), ("dead", "open")]
boards = st.builds(
    random_cells,
    st.tuples(st.integers(1, 40), st.integers(1, 300)),
    seeds,
    st.sampled_from([0, 0.002, 0.4, 0.99, 1]),
)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("writing")


@given(
    boards,
    rules.filter(lambda rule: not Rule(rule).table[0]),
    st.sampled_from(RLE_EDGES),
    st.integers(-(10**15), 10**15),
    st.integers(0, 2**70),
)
def test_rle_keeps_everything(folder, cells, rule, edges, offset, generation):
    world = World.empty(cells.shape, rule=rule, edges=edges)
    top, left = (offset * (edge == "open") for edge in np.broadcast_to(edges, 2).tolist())
    world[top : top + cells.shape[0], left : left + cells.shape[1]] = cells
    world.generation = generation
    lifestep.write(folder / "a.rle", world)
    resumed = lifestep.read(folder / "a.rle")
    assert (resumed, resumed.generation) == (world, generation)
    assert resumed.step(3) == world.step(3)
    assert max(map(len, (folder / "a.rle").read_text().splitlines()[2:])) <= 70


@given(boards, st.sampled_from(["a.npy", "a.json", "a.cells", "A.NPY.GZ", "a.cells.gz"]))
def test_other_formats_keep_the_cells(folder, cells, name):
    lifestep.write(folder / name, cells)
    assert lifestep.read(folder / name) == World(cells)


@pytest.mark.parametrize("name", ["a.rle", "a.cells", "a.npy", "a.json"])
def test_a_board_of_several_pieces(tmp_path, name):
    cells = random_cells((1100, 1000), density=0.05)
    cells[500:1070] = 0
    lifestep.write(tmp_path / name, cells)
    assert np.array_equal(lifestep.read(tmp_path / name), cells)


@pytest.mark.parametrize("name", ["a.rle", "a.cells", "a.npy", "a.json"])
def test_a_world_that_died_out(tmp_path, name):
    lifestep.write(
        tmp_path / name,
        World([[1]], edges="open" if name in ("a.rle", "a.cells") else "dead").step(),
    )
    assert lifestep.read(tmp_path / name).population == 0


def test_what_other_programs_see(tmp_path):
    batch = random_cells((3, 4, 5))
    for name in ("a.rle", "a.cells.gz", "a.json", "a.npy"):
        lifestep.write(tmp_path / name, GLIDER)
    lifestep.write(tmp_path / "batch.npy", batch)
    assert (tmp_path / "a.rle").read_bytes() == (
        b"#CXRLE Pos=-1,-1 Gen=0\nx = 3, y = 3, rule = B3/S23:P3,3\nbo$2bo$3o!\n"
    )
    assert (
        gzip.decompress((tmp_path / "a.cells.gz").read_bytes())
        == b"!lifestep shape=3x3 edges=dead\n.O.\n..O\nOOO\n"
    )
    assert json.loads((tmp_path / "a.json").read_text()) == GLIDER
    assert np.load(tmp_path / "a.npy").tolist() == GLIDER
    assert np.array_equal(np.load(tmp_path / "batch.npy"), batch)


@pytest.mark.parametrize(
    ("name", "world", "cause"),
    [
        ("a.rle", World.empty((2, 4, 4)), r"a batch; use \.npz"),
        ("a.rle", World(GLIDER, rule="B0/S"), r"B0.*use \.npz$"),
        ("a.rle", World(GLIDER, edges=("dead", "wrap")), r"one dead and one wrapped.*\.npz"),
        ("a.rle", World.empty((0, 4)), "no cells"),
        ("a.cells", World(GLIDER, rule="B36/S23"), "always means Life"),
        ("a.json", World.empty((2, 4, 4)), "a batch"),
        ("a.gif", GLIDER, "animate"),
        ("a", GLIDER, "must end in"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, name, world, cause):
    with pytest.raises(ValueError, match=cause):
        lifestep.write(tmp_path / name, world)
    assert not list(tmp_path.iterdir())


def test_rle_is_written_only_as_far_out_as_it_is_read(tmp_path):
    world = World.empty((0, 0), edges="open")
    world[-(10**17), 10**17 - 1] = 1
    lifestep.write(tmp_path / "a.rle", world)
    assert lifestep.read(tmp_path / "a.rle") == world
    world[-(10**17), 10**17] = 1
    with pytest.raises(ValueError, match="coordinate is too large"):
        lifestep.write(tmp_path / "a.rle", world)


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch, failure):
    def fail(descriptor):
        raise failure

    (path := tmp_path / "a.rle").write_text("3o!")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(failure):
        lifestep.write(path, GLIDER)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "3o!")


def test_a_missing_folder_is_reported_by_the_name_given(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"a\.rle"):
        lifestep.write(tmp_path / "missing" / "a.rle", GLIDER)


@posix_only
def test_permissions_and_links_are_kept(tmp_path):
    old, link, new = (tmp_path / name for name in ("old.rle", "link.rle", "new.rle"))
    old.touch()
    ordinary = old.stat().st_mode
    old.chmod(0o640)
    link.symlink_to(old)
    lifestep.write(link, GLIDER)
    lifestep.write(new, GLIDER)
    assert link.is_symlink()
    assert old.read_bytes() == new.read_bytes()
    assert (old.stat().st_mode & 0o777, new.stat().st_mode) == (0o640, ordinary)


@pytest.mark.skipif(not shutil.which("bgolly"), reason="Golly's bgolly is not installed")
@pytest.mark.parametrize("edges", RLE_EDGES)
@pytest.mark.parametrize(
    ("shape", "rule"), [((20, 30), "B3/S23"), ((17, 31), "B36/S23"), ((3, 8), "B2/S")]
)
def test_golly_evolves_our_rle_identically(tmp_path, edges, shape, rule):
    world = World(random_cells(shape), rule=rule, edges=edges).step(2)
    lifestep.write(tmp_path / "ours.rle", world)
    command = ["bgolly", "-q", "-q", "-m", "40", "-o", "golly.rle", "ours.rle"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    # Golly crops its result to the live cells, and counts to an absolute generation.
    theirs = lifestep.read(tmp_path / "golly.rle", edges="open")
    assert np.array_equal(theirs, World(world.step(38), edges="open"))


def test_sparse_rle_lists_the_same_runs(tmp_path):
    cells = random_cells((40, 50), density=0.7)
    world = World(cells, edges="open")
    world[10**12, -(10**12) : -(10**12) + 50] = cells[0]
    assert lifestep.loads(text := lifestep.dumps(world)) == world
    assert len(text) < 3000


def test_a_picture_takes_a_scale_and_a_window(tmp_path):
    image = pytest.importorskip("PIL.Image")
    for name, window in ("a.png", np.s_[0:40, 0:70]), ("a.png.gz", np.s_[-9:31, 5:75]):
        lifestep.write(tmp_path / name, World(GLIDER, edges="open"), scale=2, window=window)
        with (gzip.open if name.endswith(".gz") else open)(tmp_path / name, "rb") as file:
            assert image.open(file).size == (140, 80)


@pytest.mark.parametrize("keywords", [{"scale": 2}, {"window": np.s_[0:2, 0:2]}], ids=str)
def test_only_a_picture_takes_them(tmp_path, keywords):
    for target in tmp_path / "a.rle", io.StringIO():
        with pytest.raises(ValueError, match=r"for a picture, and \.rle is not one"):
            lifestep.write(target, GLIDER, **keywords)
    assert not list(tmp_path.iterdir())
