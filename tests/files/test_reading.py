import bz2
import gzip
import io
import lzma
import textwrap
import tracemalloc

import numpy as np
import pytest
from boards import GLIDER, picture, placed, random_cells
from hypothesis import given
from hypothesis import strategies as st

import lifestep
from lifestep import Rule, World

GLIDERS = {
    "rle": "#CXRLE Pos=4,-2 Gen=9\n#C note\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n",
    "cells": "!Name: glider\n.O\n..O\nOOO\n",
    "1.05": "#Life 1.05\n#D note\n#N\n#P -1 -1\n.*\n..*\n***\n",
    "1.06": "#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
    "json": "[[0, 1, 0],\n [0, 0, 1],\n [1, 1, 1]]\n",
}
SAVED_AS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr cr lf": lambda text: text.replace("\n", "\r\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "indented": lambda text: textwrap.indent(text, "\t").encode(),
    "fenced": lambda text: f"```text\n{text}```\n".encode(),
    "in a post": lambda text: f"Look!\n\n[code]{text}[/code]\nNice?".encode(),
    "quoted": lambda text: ("Ann wrote:\n" + textwrap.indent(f"~~~\n{text}~~~", "> > ")).encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: f"\n \n{text}\n\n".encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t\n").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "latin-1": lambda text: text.replace("note", "n\xf6te").encode("latin-1"),
    "other case": lambda text: (text[:10].swapcase() + text[10:].replace("x =", "X =")).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("reading") / "pattern.txt"

    def read(content, **keywords):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return lifestep.read(path, **keywords)

    return read


def npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


def npy_header(shape):
    header = {"descr": "|u1", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream := io.BytesIO(), header)
    return stream.getvalue()


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
@pytest.mark.parametrize("text", GLIDERS.values(), ids=GLIDERS)
def test_every_ordinary_way_of_saving_reads_the_same(read, text, save):
    clean, world = read(text), read(save(text))
    assert world.to_numpy().tolist() == GLIDER
    assert (world, world.generation) == (clean, clean.generation)
    assert world.edges == ("dead" if text.startswith("[") else "open")


@pytest.mark.parametrize(
    ("text", "cells", "origin"),
    [
        ("4o!", "1111", (0, 0)),
        ("x=0,y=0\no3$o2!", "1/0/0/1", (0, 0)),
        ("x = 1, y = 1\n2b 3o!prose, 5o!", "111", (0, 2)),
        ("x = 20000000, y = 20000000\no!", "1", (0, 0)),
        ("  #C indented\n x = 2, y = 1\nx\n #C between!\ny.A!", "1101", (0, 0)),
        ("o1\n0bo!", "100000000001", (0, 0)),
        ("x = 6, y = 1, rule = LifeHistory\nABCDE!", "10101", (0, 0)),
        ("#CXRLE Pos=-7,3\no!", "1", (3, -7)),
        ("#C first\n#CXRLE Pos=-7,3\no!", "1", (0, 0)),
        ("9999999999999$9999999999999bo!", "1", (10**13 - 1, 10**13 - 1)),
        ("#P -1 -1\n.*.\n..*\n***\n", "010/001/111", (-1, -1)),
        ("#N g\n.o.\n..o\nooo\n!end", "010/001/111", (0, 0)),
        ("`bo$2bo$3o!`", "010/001/111", (0, 0)),
        ("3o!\n```\nprose\n```", "111", (0, 0)),
        ("O\n\n! between\n.*\n", "10/00/01", (0, 0)),
        ("#Life 1.05\n#P 2 0\n*.*\n\n*\n#P 2 0\n.*\n#P\n*", "10111/00100", (0, 0)),
        ("#Life 1.02\n#P 1 2\n**\n", "11", (2, 1)),
        ("! a glider\n2k1h@!\n.O\n2.O\n3O\n", "010/001/111", (1, 0)),  # Golly starts there too.
        ("!\n10.2O\n!\n\nO", "000000000011/000000000000/100000000000", (0, 0)),
        ("x = 3, y = 3, rule = B3/S23 bo$2bo$3o!", "010/001/111", (0, 0)),
        ("x = 3, y = 3 bo$2bo$ 3o! a glider", "010/001/111", (0, 0)),
        ("x = 3, y = 1, rule = b3s23 3o!", "111", (0, 0)),
        ("x=2,y=2,rule = Day & Night 2o$\n2o!", "11/11", (0, 0)),
        ("#CXRLE Pos=-7,3 #N One #C line! x = 1, y = 1, rule = Life o!", "1", (3, -7)),
        ("#C not x = 1, y = 1 o!\n3o!", "111", (0, 0)),
        ("A blinker\n\nx = 3, y = 1\n3o!", "111", (0, 0)),
        ("x = 1, y = 1, rule = B3/S23:\no!", "1", (0, 0)),
        ("x = 1, y = 1, rule = B3/S23:T\no!", "1", (0, 0)),
        ("x = 1, y = 1, rule = B3/S23:K\no!", "1", (0, 0)),
        ("#Life 1.06\n#N name\n-5\t7\n\n-5 7\n -3 +7", "101", (7, -5)),
    ],
)
def test_cells_and_their_place(read, text, cells, origin):
    world = read(text)
    assert (world.to_numpy().tolist(), world.origin) == (picture(cells), origin)


@pytest.mark.parametrize(
    "text",
    [
        "#r 23/36\no!",
        "#r23/36\n3o!",
        "#r 23/36\n.O\nOO",
        "x = 1, y = 1, h = 2, rule = 36/S23History, v = 1\no!",
        "#Life 1.05\n#N\n#R 23/36\n*",
        "#R 23/36\n#R -1 2\no!",
        "X=1,Y=1,RULE=b36/s23\no!",
        "#Life 1.05\n#R 23/36\n#P\n*",
    ],
)
def test_the_rule_comes_from_the_file(read, text):
    assert read(text).rule == Rule("B36/S23")


@pytest.mark.parametrize(
    ("start", "edges", "shape", "corner"),
    [
        ("x = 3, y = 3, rule = Life:T30,20", "wrap", (20, 30), (9, 14)),
        ("x = 3, y = 3, rule = Life:T10+0,10", "wrap", (10, 10), (4, 4)),
        ("x = 3, y = 3, rule = Life:T8,", "wrap", (8, 8), (3, 3)),
        ("x = 3, y = 3, rule = Life:T,20", ("wrap", "open"), (20, 3), (9, -1)),
        ("#r B3/S23:P8,8", "dead", (8, 8), (4, 4)),
        ("x = 3, y = 3, rule = Life:p7", "dead", (7, 7), (2, 2)),
        ("x = 0, y = 0, rule = Life:P30,20", "dead", (20, 30), (0, 0)),
        ("x = 31, y = 3, rule = Life:P30,20", "dead", (20, 30), (0, 0)),
        ("#CXRLE Pos=-15,1\nx = 3, y = 3, rule = Life:T30,20", "wrap", (20, 30), (11, 0)),
        ("x = 3, y = 3, rule = Life:T0,20", ("wrap", "open"), (20, 3), (9, -1)),
    ],
)
def test_bounded_grids(read, start, edges, shape, corner):
    world, (row, column) = read(f"{start}\nbo$2bo$3o!"), corner
    assert (world.edges, world.shape) == (edges, shape)
    assert world[row : row + 3, column : column + 3].tolist() == GLIDER


@pytest.mark.parametrize("content", [*GLIDERS.values(), npy(GLIDER)])
def test_keywords_override_the_file(read, content):
    centred = placed((20, 30), (GLIDER, 9, 14))
    assert read(content, shape=(20, 30)) == World(centred)
    world = read(content, shape=(20, 30), edges="wrap", rule="B0/S")
    assert world == World(centred, edges="wrap", rule="B0/S")
    assert read(content, edges="open").to_numpy().tolist() == GLIDER
    with pytest.raises(ValueError, match=r"3 x 3 cells does not fit on the board of 2 x 9"):
        read(content, shape=(2, 9))


def test_the_last_rule_line_of_life_105_counts(read):
    assert read("#Life 1.05\n#R 23/36\n#N\n*").rule == Rule("Life")


@pytest.mark.parametrize("text", ["***.\n....\n....\n", "x = 4, y = 3\n3o!", "1110\n0000\n0000"])
@pytest.mark.parametrize(
    "keywords", [{"edges": "dead"}, {"shape": (3, 4)}, {"edges": "dead", "shape": (3, 4)}], ids=str
)
def test_a_drawn_board_runs_as_drawn(read, text, keywords):
    assert read(text, **keywords).step().to_numpy().tolist() == picture("0100/0100/0000")


def test_an_outline_is_the_board_only_where_it_can_be(read):
    assert read("***.\n....\n....", shape=(3, 5)).to_numpy().tolist() == picture(
        "00000/01110/00000"
    )
    assert read("#CXRLE Pos=7,9\nx = 4, y = 2\n$bo!", edges=("wrap", "open"))[:, 8].tolist() == [
        0,
        1,
    ]
    with pytest.raises(ValueError, match="needs a shape"):
        read("x = 2, y = 1\n3o!", edges="dead")


def test_a_board_keeps_its_layout_when_centred(read):
    assert read("[[1,0,0],[0,0,0]]", shape=(2, 3)).to_numpy().tolist() == picture("100/000")


def test_what_is_overridden_need_not_be_supported(read):
    world = read("x = 1, y = 1, rule = B2-a/S12:K4*,6\no!", rule="Life", edges="dead")
    assert (world.shape, world.population) == ((6, 4), 1)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"edges": "wrap"}, "needs a shape"),
        ({"edges": "open", "shape": (4, 4)}, "open edges have no shape"),
        ({"shape": (2, 4, 4)}, r"^shape is \(2, 4, 4\)"),
        ({"rule": "B9"}, "^rule 'B9'"),
    ],
)
def test_bad_keywords(read, keywords, cause):
    with pytest.raises(ValueError, match=cause):
        read("o!", **keywords)


@pytest.mark.parametrize("dtype", ["?", "u1", ">i4", "f8"])
@pytest.mark.parametrize("order", "CF")
def test_arrays(read, dtype, order):
    cells = random_cells((2, 5, 7))
    content = npy(np.array(cells, dtype, order=order))
    assert read(content) == read(gzip.compress(content)) == World(cells)


def test_long_lines_and_counts_cross_blocks(read):
    row = np.tile([1] * 123 + [0] * 11, 20_000)[:-11]
    assert np.array_equal(read("123o11b" * 20_000 + "!").to_numpy(), [row])
    assert read("O." * 100_000 + "\nO").population == 100_001


@pytest.mark.parametrize("gap", [1, 400_000])
def test_long_runs_near_and_far_apart(read, gap):
    row = np.zeros(gap + 2000, np.uint8)
    row[:700] = row[700 + gap :] = 1
    assert np.array_equal(read(f"700o{gap}b1300o$" * 5 + "!"), [row] * 5)


UNREADABLE = [
    (" \n", ": the file is empty"),
    ("x = 3, y = 3\nbo$2bo$\n3o\n\n", ", line 3: the pattern ends without '!'"),
    ("#C only\n", ", line 1: the pattern ends without '!'"),
    ("\nx = 3, y = 3\nbo$\n#C z\n2bz!", ", line 5: 'z' is not RLE"),
    ("bo$\n" * 40_000 + "?!", ", line 40001: '?' is not RLE"),
    ("x = 1, y = 1\n#r 23/36\no!", ", line 2: '#r' sets the rule too late"),
    ("Rule B36/S23\nx = 1, y = 1\no!", ", line 1: 'R' is not RLE"),
    ("2B!", ", line 1: 'B' is not RLE"),
    ("2o\nxA!", ", line 2: 'xA' is a state of a multi-state rule"),
    ("2o$\n0o!", ", line 2: '0' is 0 or too large"),
    ("x = 3, y = -3\no!", ", line 1: the header"),
    ("#CXRLE Pos=1.5,2\no!", ", line 1: Pos is not understood"),
    ("#CXRLE Gen=-1\no!", ", line 1: Gen is not understood"),
    ("\n// a glider\n(1)", ", line 2: this is not the start of RLE"),
    ("A board\n[[0,1],[1,0]]", ", line 2: the line holds several rows"),
    ("P1\n3 2\n0 1 0\n1 1 1\n", ", line 1: this is a PBM"),
    (b"P4 8 1\n\xff", ", line 1: this is a PBM"),
    (bz2.compress(b"3o!"), ", line 1: only gzip compression"),
    (lzma.compress(b"3o!"), ", line 1: only gzip compression"),
    ("x = 1, y = 1, rule = B2o/SH\no!", ", line 1: rule 'B2o/SH' is a hexagonal isotropic"),
    ("!\n2.O\n3o\n", ", line 3: '3o' is not a row of dblife"),
    ("x = 3, y = 3, rule = B3/S23 bo$2bo$3", ", line 1: the pattern ends without '!'"),
    ("x = 3, y = 3 bo$2bo$\n3?!", ", line 2: '?' is not RLE"),
    ("#C\nx = 1, y = 1, rule = B0/S8\no!", ", line 2: rule B0/S8 has B0"),
    ("x = 1, y = 1, rule = Life:T30+5,20\no!", ", line 1: grid ':T30+5,20' is a shifted torus"),
    ("x = 1, y = 1, rule = Life:Q\no!", ", line 1: grid ':Q' is not understood"),
    ("x = 4, y = 1, rule = Life:T3,2\n4o!", ": the pattern of 1 x 4 cells does not fit on the"),
    ("#CXRLE Pos=2,0\nx=1,y=1,rule=Life:T3\no!", ": the pattern of 1 x 1 cells does not fit where"),
    ("!Name: x\n", ", line 2: the file ends before any row"),
    ("!\n.O\n.X\n", ", line 3: 'X' in column 2"),
    (".O\n O\n", ", line 2: ' ' in column 1"),
    ("#Life 1.05\n#P 1\n*", ", line 2: '#P 1' is not understood"),
    ("#Life 1.05\n*\n#R 23/36", ", line 3: the rule comes after cells"),
    ("#Life 1.06\n1 2\n3\n", ", line 3: '3' is not a cell's x and y"),
    ("#Life 1.07\n", ", line 1: only versions up to 1.06"),
    ("<!DOCTYPE html>\n", ", line 1: this is a web page"),
    (b"\x7fELF\0\0\0", ", line 1: this is not text"),
    ("x = 3, y = 2, rule = LifeHistory\n2AF$2A!", ", line 2: 'F' is History's wall state"),
    ("x = 3, y = 1, rule = B3/S23 36\n3o!", ", line 1: rule 'B3/S23 36' has a gap"),
    ("x = 3, y = 1, rule = B3/S23:T1 0\n3o!", ", line 1: grid ':T1 0' is not understood"),
    ("x = 3, y = 1, rules = B36/S23\n3o!", ", line 1: the header"),
    ("x = 3, y = 3\n.o.\n..o\nooo\n!", ", line 2: these lines look like rows"),
    ("#N g\n.o.\n..o\nooo!", ", line 4: '!' in column 4"),
    ("#Life 1.05\n#R 23/36\n*\n#N", ", line 4: the rule comes after cells"),
    ("!lifestep edges=torus\nO", ", line 1: 'edges=torus' is not understood"),
    ("!lifestep shape=3x1 edges=dead\nO\n.", ": only 2 of 3 rows are drawn"),
    ("```\n3o!", ": '```' is never closed"),
    ("```\n3o!\n```\nor\n```\n2o!\n```", ": the text has more than one fenced"),
    (npy(np.zeros((6, 6, 3))), ": board has shape (6, 6, 3), which could be images"),
    (b"PK\3\4" + bytes(50), ": the archive is damaged"),
    ("[[1,0],\n[1,0]\n", ", line 2: not valid JSON"),
    ("[[1]]\n[[1,2]]", ", line 2: board[0][1] is 2"),
    ("[[1,0],[1]]", ", line 1: board[1] has 1 cells"),
    ('{"cells": []}', ", line 1: a board in JSON is a list of lists"),
    ("[[1]]\n[[0]]\n", ": the file holds several boards"),
    (npy(np.array([[None]])), ": the array has dtype object"),
    (npy([0, 1]), ": the array has shape (2,)"),
    (npy_header((True, True)) + b"\1", ": the array has shape (True, True)"),
    (npy([[0, 7]]), ": board[0][1] is 7"),
    (npy(GLIDER)[:-1], ": the array needs"),
    (npy(GLIDER)[:30], ": the .npy header is damaged"),
    (gzip.compress(b"3o!" + b" " * 99)[:-5], ": the gzip data is damaged or cut short"),
]


@pytest.mark.parametrize(("content", "message"), UNREADABLE, ids=[case[1] for case in UNREADABLE])
def test_errors_name_the_file_line_and_cause(read, content, message):
    with pytest.raises(ValueError) as caught:
        read(content)
    assert f"pattern.txt{message}" in str(caught.value)


def test_rle_on_one_line_keeps_its_rule_and_comments():
    world = lifestep.loads("#N Blinker #O Ann #C A note. x = 3, y = 1, rule = B36/S23:T30, 20 3o!")
    assert (world.rule, world.shape, world.population) == (Rule("HighLife"), (20, 30), 3)
    assert world.comments == ("Name: Blinker", "Author: Ann", "A note.")


def test_an_error_is_a_plain_value_error_without_control_characters():
    (stream := io.BytesIO(b"x = 1, y = 1, rule = \x1b[2J\no!")).name = "a\x1b[2J\x9b.rle"
    with pytest.raises(ValueError) as caught:
        lifestep.read(stream)
    assert caught.type is ValueError
    assert str(caught.value).startswith(r"a\x1b[2J\x9b.rle, line 1: rule '\x1b[2J'")


TOO_LARGE = {
    "grid": "x = 1, y = 1, rule = Life:T100000,100000\no!",
    "narrow grid": "x = 1, y = 1, rule = Life:P1,8000000000\no!",
    "half-open grid": "x = 1, y = 1, rule = Life:P0,8000000000\n!",
    "run": "99999999999o!",
    "many runs": "99999o$" * 200_000 + "!",
    "overflowing runs": "o" + "9999999999999b" * 200_000 + "o!",
    "long count": "9" * 200_000 + "o!",
    "1.06": "#Life 1.06\n999999999999999999 0\n-999999999999999999 0",
    "far away": "#Life 1.06\n0 -999999999999999999",
    "npy": npy_header((10**6, 10**6)),
    "npy of empty rows": npy_header((10**15, 0)),
    "gzip": gzip.compress(b"o" * 2**20) * 10_000,
    "gzip of comments": gzip.compress(b"#C\n" * 500_000 + b"99999999999o!"),
}


@pytest.mark.parametrize("content", TOO_LARGE.values(), ids=TOO_LARGE)
def test_too_large_a_pattern_is_refused_in_little_memory(read, content):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"too large|over the limit"):
            read(content)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "content",
    [
        "x=1,y=1,rule=Life:T999\no!",
        "999o$" * 999 + "!",
        npy(np.eye(999, dtype="?")),
        str([[0] * 999] * 999),
    ],
    ids=["grid", "open", "npy", "json"],
)
def test_max_cells_bounds_every_kind_of_world(read, content):
    assert read(content, max_cells=2_000_000).shape == (999, 999)
    with pytest.raises(ValueError, match="over the limit of 900,000"):
        read(content, max_cells=900_000)


def test_a_sparse_pattern_takes_bits_not_bytes(read):
    tracemalloc.start()
    try:
        world = read("5000o9999$9999bo!")
        assert tracemalloc.get_traced_memory()[1] < 10_000**2 * 0.7
    finally:
        tracemalloc.stop()
    assert (world.shape, world.population, world[9999, 9999]) == ((10_000, 10_000), 5001, 1)


@given(
    st.sampled_from(list(GLIDERS.values())),
    st.integers(0, 70),
    st.integers(0, 3),
    st.text("0123456789bo$!#.*[],:-=xP \n\x1b\xe9", max_size=4),
)
def test_a_damaged_file_gives_a_world_or_one_printable_line(read, text, at, removed, inserted):
    try:
        read(text[:at] + inserted + text[at + removed :], max_cells=10**6)
    except ValueError as error:
        assert "pattern.txt" in str(error)
        assert str(error).isprintable()
