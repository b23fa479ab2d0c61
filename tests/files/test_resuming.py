"""A saved run resumes as it was, or is not saved that way."""

import gzip
import io
import os
import pickle
import shutil
import subprocess
import threading
from pathlib import Path

import numpy as np
import pytest
from boards import GLIDER, placed, random_cells, rules, seeds
from hypothesis import given
from hypothesis import strategies as st
from oracle import evolve

import lifestep
from lifestep import Rule, World, dumps, loads, read, write

DATA = Path(__file__).parents[1] / "data"
EDGES = st.tuples(*[st.sampled_from(["dead", "wrap", "open"])] * 2)
HOSTILE = [
    "r 23/36",
    "#r 23/36",
    "x = 1, y = 1",
    "lifestep edges=wrap",
    "```",
    "> o!",
    "\0",
    "Name: ",
    "CXRLE Gen=5",
    "R B2/S",
    "o" * 30_000,
    "\udce9",
    "",
    "  indented",
]
comments = st.lists(st.sampled_from(HOSTILE) | st.text(max_size=9), max_size=4)


def resumed(world, format, **keywords):
    write(stream := io.BytesIO(), world, format=format)
    return loads(stream.getvalue(), **keywords)


def everything(world):
    return world, world.generation, world.comments


@given(st.sampled_from(["npz", "rle", "mc", "cells", "npy", "json"]), rules, EDGES, comments, seeds)
def test_a_format_keeps_the_run_or_refuses_it(format, rule, edges, notes, seed):
    rule = Rule(table=[0, *Rule(rule).table[1:]]) if "open" in edges else rule
    world = World(random_cells((1 + seed % 20, 1 + seed % 37), seed), rule=rule, edges=edges).step(
        3
    )
    world.comments = notes
    try:
        twin = resumed(world, format)
    except ValueError as error:
        assert format != "npz"
        assert f".{format} cannot hold" in str(error)
        return
    assert twin == world
    if format not in ("npy", "json"):
        assert everything(twin) == everything(world)


@pytest.mark.parametrize("format", ["npz", "rle", "mc", "cells", "cells.gz"])
def test_a_soup_on_a_torus_equals_the_unbroken_run(format):
    cells = random_cells((30, 41))
    world = resumed(World(cells, edges="wrap").step(100), format).step(100)
    assert (world.generation, world) == (200, World(evolve(cells, 200, edges="wrap"), edges="wrap"))


@pytest.mark.parametrize("format", ["npy", "json"])
@pytest.mark.parametrize(
    "options", [{"edges": "wrap"}, {"edges": "open"}, {"rule": "B2/S"}], ids=str
)
def test_the_cells_alone_are_saved_only_if_asked_for(format, options):
    world = World(GLIDER, **options)
    with pytest.raises(ValueError, match=r"use \.npz or \.rle or \.mc, or world\.to_numpy\(\)"):
        resumed(world, format)
    assert resumed(world.to_numpy(), format) == World(GLIDER)


@pytest.mark.parametrize("shape", [(2, 3, 9, 3), (200, 5, 6), (0, 4, 4), (3, 0)], ids=str)
def test_numpy_opens_an_archive_of_any_batch(tmp_path, shape):
    cells = random_cells(shape)
    world = World(cells, rule="B0/S8", edges=("dead", "wrap"), axes=(-2, -1))
    world.generation, world.comments = 2**70, "caf\xe9\n\nend"
    write(tmp_path / "a.npz", world)
    assert everything(read(tmp_path / "a.npz")) == everything(world)
    with np.load(tmp_path / "a.npz", allow_pickle=False) as archive:
        arrays = dict(archive)
    assert np.array_equal(np.unpackbits(arrays["bits"], axis=-1, count=shape[-1]), cells)
    assert (arrays["rule"], arrays["edges"].tolist()) == ("B0/S8", ["dead", "wrap"])


def test_keywords_override_an_archive():
    world = World(GLIDER, edges="open").step(8)
    assert resumed(world, "npz", rule="B2/S") == World(world, rule="B2/S")
    boxed = resumed(world, "npz", shape=(7, 7), edges="wrap")
    assert (boxed, boxed.generation) == (World(np.pad(GLIDER, 2), edges="wrap"), 8)
    with pytest.raises(ValueError, match="over the limit of 999"):
        resumed(World.empty((99, 99)), "npz", max_cells=999)


def test_archives_of_other_programs():
    np.savez_compressed(one := io.BytesIO(), board=GLIDER)
    assert loads(one.getvalue()) == World(GLIDER)
    np.savez(two := io.BytesIO(), GLIDER, GLIDER)
    with pytest.raises(ValueError, match="holds 2 files, and no lifestep world"):
        loads(two.getvalue())


@pytest.mark.parametrize("edges", ["open", "wrap"])
@pytest.mark.parametrize("value", [None, 7, "x", [-1, 2**40], np.ones((2, 2), "u1"), 0.5], ids=repr)
def test_an_archive_with_a_wrong_array(edges, value):
    write(stream := io.BytesIO(), World(GLIDER, edges=edges), format="npz")
    arrays = dict(np.load(io.BytesIO(stream.getvalue())))
    for name in arrays.keys() - {"comments", "generation"}:
        damaged = {key: value if key == name else array for key, array in arrays.items()}
        np.savez(stream := io.BytesIO(), **{k: v for k, v in damaged.items() if v is not None})
        with pytest.raises(ValueError, match="the text: "):
            loads(stream.getvalue())


def test_the_state_line_of_plaintext_has_only_what_is_not_the_default():
    glider = World(GLIDER, edges="open")
    assert dumps(glider, "cells") == ".O.\n..O\nOOO\n"
    assert dumps(glider.step(8), "cells").startswith(
        "!lifestep shape=3x3 origin=2,2 generation=8\n.O.\n"
    )
    assert dumps([[0, 1]], "cells") == "!lifestep shape=1x2 edges=dead\n.O\n"


def test_comments_travel_from_read_to_write():
    text = b"#N Caf\xe9\n#O A. N. Other\n#C   art\nx = 3, y = 1\n2o\n#C amid\no! see\n\nalso\n"
    world = loads(text)
    assert world.comments == (
        "Name: Caf\udce9",
        "Author: A. N. Other",
        "  art",
        "amid",
        "see",
        "",
        "also",
    )
    write(stream := io.BytesIO(), pickle.loads(pickle.dumps(world.step().copy())))
    assert (
        b"\n#N Caf\xe9\n#O A. N. Other\n#C   art\n#C amid\n#C see\n#C\n#C also\n"
        in stream.getvalue()
    )
    with pytest.raises(TypeError, match="must be text"):
        world.comments = [1]


@pytest.mark.skipif(not shutil.which("bgolly"), reason="Golly's bgolly is not installed")
@pytest.mark.parametrize("name", ["a.rle", "a.mc"])
def test_golly_takes_every_comment_for_one(tmp_path, name):
    world = World(GLIDER, edges="open")
    world.comments = [line[: 2000 if name == "a.mc" else None] for line in HOSTILE]
    write(tmp_path / name, world)
    command = ["bgolly", "-a", "HashLife", "-m", "4", "-o", "golly.rle", name]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert read(tmp_path / "golly.rle") == world


def test_open_files(tmp_path):
    world = World(GLIDER, edges="open").step(4)
    for name, opener, mode in (
        ("a.cells", open, "t"),
        ("a.npz", open, "b"),
        ("a.mc.gz", gzip.open, "t"),
    ):
        with opener(str(tmp_path / name), "w" + mode) as file:
            write(file, world)
            assert not file.closed
        with opener(tmp_path / name, "r" + mode) as file:
            assert read(file) == read(tmp_path / name) == world
            assert not file.closed
    assert (tmp_path / "a.cells").read_text() == dumps(world, "cells")
    (text := io.StringIO()).write("skipped\n")
    write(text, world)
    text.seek(8)
    assert read(text) == world
    with pytest.raises(TypeError, match="open it with 'wb'"):
        write(text, world, format="npz")


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: dumps(GLIDER, "npy"), ValueError, "is not text"),
        (lambda: dumps(GLIDER, "bmp"), ValueError, "must be one of rle"),
        (lambda: loads(GLIDER), TypeError, "must be str or bytes"),
        (lambda: read("x = 1, y = 1\no!"), ValueError, "use loads"),
    ],
)
def test_mistakes(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("gz", ["", ".gz"])
@pytest.mark.parametrize("format", ["rle", "mc", "cells", "npz", "npy", "json", "jsonl"])
def test_every_format_to_a_name_and_through_a_pipe(tmp_path, format, gz):
    cells = random_cells((3, 40, 50) if format.startswith("np") else (40, 50))
    write(path := tmp_path / f"a.{format}{gz}", cells)
    assert path.read_bytes().startswith(b"\x1f\x8b") == bool(gz)
    os.mkfifo(pipe := tmp_path / f"pipe.{format}{gz}")
    (writer := threading.Thread(target=write, args=(pipe, cells))).start()
    assert read(pipe) == read(path) == World(cells)
    writer.join()


@pytest.mark.parametrize("side", [5000, pytest.param(16384, marks=pytest.mark.slow)])
@pytest.mark.parametrize("format", ["npy.gz", "cells.gz", "json.gz"])
def test_a_nearly_empty_board_reads_back_compressed(side, format):
    world = World(placed((side, side), (GLIDER, 5, 5)))
    assert resumed(world, format) == world


def test_what_release_0_1_0_stored():
    folder, framed = DATA / "release-0.1.0", np.pad(GLIDER, 1)
    open_world, torus = read(folder / "open.rle"), read(folder / "torus.rle")
    assert everything(open_world) == everything(
        World(GLIDER, edges="open", rule="B36/S23").step(41)
    )
    assert everything(torus) == (World(placed((6, 10), (GLIDER, 2, 4)), edges="wrap"), 4, ())
    assert read(folder / "board.cells")[0:5, 0:5].tolist() == framed.tolist()
    assert read(folder / "board.json") == read(folder / "board.npy") == World(framed)
    assert read(folder / "narrow-batch.npy").population.tolist() == [5] * 5
    batch = pickle.loads((folder / "batch.pickle").read_bytes())
    assert everything(batch) == everything(
        World(np.stack([framed] * 2), edges=("wrap", "dead")).step(2)
    )


def test_what_release_0_2_0_stored():
    far = World(GLIDER, edges="open", rule="B36/S23").step(41)
    far[10**15, -(10**15)] = 1
    batch = World(np.stack([np.pad(GLIDER, 1)] * 2), edges=("wrap", "dead")).step(2)
    for name, world in ("open", far), ("batch", batch):
        world.comments = ["Name: kept"]
        path = DATA / "release-0.2.0" / name
        assert everything(pickle.loads(path.with_suffix(".pickle").read_bytes())) == everything(
            world
        )
        assert everything(lifestep.read(path.with_suffix(".npz"))) == everything(world)
    assert everything(read(DATA / "release-0.2.0/open.mc")) == everything(far)
    assert read(DATA / "release-0.2.0/torus.cells") == World(np.pad(GLIDER, 1), edges="wrap").step(
        2
    )


def test_what_release_0_4_0_stored():
    glider = World(GLIDER, edges="open").step(41)
    assert everything(read(DATA / "release-0.4.0/open.cells")) == everything(glider)


def test_what_release_0_3_0_stored():
    far = World(GLIDER, edges="open", rule="B36/S23").step(41)
    far[10**15, -(10**15)] = 1
    for name, world in ("open.mc", far), ("empty.mc", World.empty((4, 6), edges="wrap")):
        world.comments = ["Name: kept"]
        assert everything(read(DATA / "release-0.3.0" / name)) == everything(world)
    glider = World(GLIDER, edges="open").step(41)
    assert everything(read(DATA / "release-0.3.0/open.cells")) == everything(glider)
