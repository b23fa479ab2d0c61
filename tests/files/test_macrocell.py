import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from boards import GLIDER, random_cells, seeds
from hypothesis import given, settings
from hypothesis import strategies as st

from lifestep import Rule, World, dumps, loads, read, write

GOLLY_PATTERNS = Path("/usr/share/golly/Patterns/HashLife")
PICTURE = ".*$..*$***$"


def parse(*lines):
    return loads("\n".join(["[M2] (test)", *lines]))


def glider_at(top, left):
    return [[top + row, left + column] for row, column in np.argwhere(GLIDER).tolist()]


def placed_at(cells, top, left):
    world = World.empty(edges="open")
    world[top : top + cells.shape[0], left : left + cells.shape[1]] = cells
    return world


@pytest.mark.parametrize(
    ("lines", "top", "left"),
    [
        ([PICTURE], -3, -4),
        ([PICTURE, "4 0 0 0 1"], 1, 0),
        ([PICTURE, "4 1 0 0 0", "5 0 2 0 0"], -15, 0),
        (["$$$$$" + PICTURE.replace(".*", "......*").replace("***", ".....***")], 2, 1),
        ([" $\r", "", f"\t{PICTURE[:-1]} ", "4 1 1 1 1", "#C", "4  0 1\t2 1", "5 3 3 4 0"], 9, -16),
    ],
)
def test_cells_lie_where_the_format_says(lines, top, left):
    assert parse(*lines).coordinates().tolist() == glider_at(top, left)


def test_the_header():
    found = parse("#R B36/S23:T30,20", "#G 100000000000000000000", "#C  one", "#two", "# three")
    for world in found, loads(dumps(found, "mc")):
        assert (world, world.generation) == (
            World.empty((20, 30), rule="23/36", edges="wrap"),
            10**20,
        )
        assert world.comments == (" one", "two", "three")
    assert (parse(PICTURE).rule, parse(PICTURE).generation) == (Rule("Life"), 0)


@settings(max_examples=25)
@given(st.integers(-(2**62), 2**62), st.integers(-40, 40), st.floats(0, 1), seeds)
def test_what_is_written_reads_back(top, left, density, seed):
    world = placed_at(random_cells((37, 90), seed, density), top, left)
    assert loads(dumps(world, "mc")) == world


def test_a_large_file_reads_back():
    world = World(random_cells((1600, 1600)), edges="open")
    assert loads(dumps(world, "mc")) == world


def test_a_few_lines_hold_more_than_64_bits_can_count():
    lines = [f"{level} " + f"{level - 3} " * 4 for level in range(4, 61)]
    world = parse("$.**$.**$", *lines)
    assert world.step(10**15).population == 4 * 4**57


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["1 0 1 2 0"], "line 2: the pattern has more than two states"),
        ([PICTURE, "4 0 0 0 2"], "line 3: a quarter is not among the lines above"),
        ([PICTURE, "#C", "4 0 0 0 3", PICTURE], "line 4: a quarter is not among"),
        ([PICTURE, "5 0 0 0 1"], "line 3: a quarter is not one level below"),
        ([PICTURE, "0 0 0 0 0"], "line 3: .* level 1 or more"),
        ([PICTURE, "65 0 0 0 0"], "line 3: the tree is too deep"),
        ([PICTURE, "4 0 0 0 1", PICTURE], "cut short"),
        ([PICTURE, "4 0 0 0"], "line 3: '4 0 0 0' is neither"),
        ([PICTURE, "4 0 0 0", "1 4 0 0 0 1"], "line 3: '4 0 0 0' is neither"),
        ([PICTURE, "4 0 0 0 -1"], "line 3: .* is neither"),
        ([PICTURE, "4 0 0 0 4294967297"], "line 3: .* is neither"),
        (["*********$"], "line 2: .* is neither"),
        (["$$$$$$$$*"], "line 2: .* is neither"),
        (["$$$$$$$$$"], "line 2: .* is neither"),
        (["\0*"], "line 2: .* is neither"),
        ([PICTURE, "#R B2/S"], "line 3: #R must come above the nodes"),
        (["#R LifeHistory", "1 0 6 0 0"], "line 3: 6 is History's wall"),
        (["#FRAMES 3 0 2^2", PICTURE, "4 1 0 0 0", "#FRAME 0 2"], "line 2: the file is a timeline"),
        (["#G soon"], "line 2: the generation 'soon' is not a count"),
        (["*$", *(f"{n} {n - 3} 0 0 0" for n in range(4, 65))], "beyond the plane"),
    ],
)
def test_bad_files(lines, message):
    with pytest.raises(ValueError, match=message):
        parse(*lines)


@pytest.mark.skipif(not shutil.which("bgolly"), reason="Golly is not installed")
@pytest.mark.parametrize("name", ["open", "dead", "wrap", "jagged.mc", "metapixel-galaxy.mc.gz"])
def test_golly_evolves_our_files_as_we_do(tmp_path, name):
    if name in ("open", "dead", "wrap"):
        cells = random_cells((51, 70))
        world = placed_at(cells, -13, 1000) if name == "open" else World(cells, edges=name)
    elif (GOLLY_PATTERNS / name).exists():
        world = read(GOLLY_PATTERNS / name)
    else:
        pytest.skip("Golly's patterns are not installed")
    start, end = tmp_path / "start.mc.gz", tmp_path / "end.mc"
    write(start, world)
    command = ["bgolly", "-a", "HashLife", "-m", "320", "-i", "64", "-o", end, start]
    subprocess.run(command, check=True, capture_output=True)
    assert (read(end), read(end).generation) == (world.step(320), 320)


@pytest.mark.parametrize("pattern", ["acorn", "o!"])
def test_no_cut_of_our_file_opens(pattern):
    world = loads(pattern).step(150)
    world.comments = ["Name: cut"]
    text = dumps(world, "mc")
    for length in range(len(text) - 1):
        with pytest.raises(ValueError):
            loads(text[:length])
    with pytest.raises(ValueError, match="it is cut short"):
        loads("".join(text.splitlines(keepends=True)[:-1]))
    assert loads(text[:-1]) == loads(text.replace("\n", "\r\n")) == world


def test_name_and_author_are_in_the_comments_that_golly_keeps():
    world = loads("#N Blinker\n#O Ann\n3o!")
    assert "\n#C Name: Blinker\n#C Author: Ann\n" in dumps(world, "mc")
    assert loads(dumps(world, "mc")).comments == world.comments


def test_nodes_of_level_1():
    lines = "1 0 0 0 1", "2 0 0 1 0", "1 0 0 1 1", "1 1 0 1 0", "2 3 4 0 0", "3 0 2 0 5"
    assert parse("#R B3/S23", *lines).coordinates().tolist() == glider_at(0, 0)
    assert parse("1 1 0 0 1").coordinates().tolist() == [[0, -1], [1, 0]]
    history = parse("#R LifeHistory", "1 1 2 3 4", "1 5 0 0 0", "2 1 2 0 0")
    assert history.to_numpy().tolist() == [[1, 0, 1], [1, 0, 0]]


@pytest.mark.skipif(not shutil.which("bgolly"), reason="Golly is not installed")
def test_both_of_gollys_trees_hold_the_same_cells(tmp_path):
    world = placed_at(random_cells((37, 50)), -13, 70)
    write(tmp_path / "start.rle", world)
    for algorithm in "HashLife", "RuleLoader":
        command = ["bgolly", "-a", algorithm, "-m", "0", "-o", "end.mc", "start.rle"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        assert read(tmp_path / "end.mc") == world
