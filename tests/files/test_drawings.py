"""Boards as people type and paste them."""

import io
from collections import deque

import numpy as np
import pytest
from boards import picture, random_cells
from hypothesis import given
from hypothesis import strategies as st

from lifestep import World, loads

CELLS = "110/100/101"
PAIRS = [".O", ".*", ".o", ".#", ".X", ".x", "-#", "-X", "_O", ".@", ".1", "-+", "·●", "□■", "░█"]


def draw(cells, marks, separator="", indent=""):
    return "".join(indent + separator.join(marks[cell] for cell in row) + "\n" for row in cells)


@pytest.mark.parametrize("marks", PAIRS)
@pytest.mark.parametrize(("separator", "indent"), [("", ""), ("", "\t"), (" ", "    "), (",", "")])
def test_the_usual_pairs_of_marks(marks, separator, indent):
    assert loads(draw(picture(CELLS), marks, separator, indent)) == World(
        picture(CELLS), edges="open"
    )


@given(
    st.tuples(st.integers(1, 6), st.integers(1, 6)),
    st.sampled_from([0, 0.5, 1]),
    st.sampled_from(["", " ", "  ", ",", ", ", ";", "\t", " | "]),
    st.sampled_from(["", "  "]),
)
def test_a_grid_of_0_and_1_is_an_array(shape, density, separator, indent):
    cells = random_cells(shape, density=density)
    assert loads(draw(cells, "01", separator, indent)) == World(cells)


def saved_by_numpy(**options):
    np.savetxt(stream := io.StringIO(), picture(CELLS), **options)
    return stream.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        saved_by_numpy(),
        saved_by_numpy(fmt="%.1f", delimiter=",", header="my board"),
        str(np.array(picture(CELLS))),
        str(np.array(picture(CELLS), float)),
        '"1","1","0"\n"1","0","0"\n"1","0","1"\n',
        '"1.0";"1.0";"0.0"\n"1.0";"0.0";"0.0"\n"1.0";"0.0";"1.0"\n',
        "1E+00,1,0,\n1,0,0,\n1,0,1,\n,,,\n\n",
        "[1, 1, 0]\n[1, 0, 0]\n[1, 0, 1]",
        "[\n    [True, True, False],\n    [1, 0, 0],\n    [1, 0, 1],\n]",
        "| 1 | 1 | 0 |\n| 1 | 0 | 0 |\n| 1 | 0 | 1 |",
    ],
)
def test_grids_from_other_programs(text):
    assert loads(text) == World(picture(CELLS))


@pytest.mark.parametrize(
    "text",
    [
        "OO\nO\nO O",
        "11\n1\n1 1",
        "  ##\n  #\n  # #",
        "OO.\n    O..\n    O.O\n    ",
        '"""\n    OO.\n    O..\n    O.O\n"""',
        "# a comment\n##.\n#..\n#.#\n",
        "\xa0\xa0OO.\n\xa0\xa0O..\n\xa0\xa0O.O",
    ],
)
def test_spaces_and_comments(text):
    assert loads(text) == World(picture(CELLS), edges="open")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("O O\nO O", "line 1: the spaces could be dead cells or gaps"),
        (".O\n OO", "line 2: ' ' in column 1 could be an indent or a dead cell"),
        ("  OO\n    OO\nOOOOOO", "10 live cells of one character each, or 5 of two"),
        ("  []\n    []\n[][][]", "a cell as two characters"),
        ("2 4\n0 0 0 0\n\n1 0 1 0\n", "line 4: a blank line parts the rows"),
        ("XO\nOX", "line 1: 'O' in column 2 and 'X' both usually mean alive"),
        (".0.\n..0", "line 1: '0' in column 2 and '.' both usually mean dead"),
        ("##.\n#?.\n", "line 2: '?' in column 2 is not a mark"),
        ("0,1,0\n0,2,0", "line 2: '2' in column 3 is not a mark"),
        ("0,1,0\n0,,0", "line 2: a cell is missing"),
        ("0\t1\t0\n\t1\t0", "line 2: a cell is missing"),
        ("0 1 0\n01 0", "line 2: '01' is not one cell"),
        ("#DIV/0!,1\n0,1", "line 1: '#DIV/0!' is not one cell"),
        ("n/a,1\n0,1", "line 1: 'n/a' is not one cell"),
        ("##..\n#xx.", "line 2: 'x' in column 2"),
        ("010\n01", "line 2: the row has 2 cells, and those above 3"),
        ("4\n5\n-----\n-XXX-\n-----\n", "(4, 5) are not cells, nor the size of its 3 rows"),
        ("1,2,0\n1,0,0\n", "line 1: '2' in column 3 is not a mark"),
        ("nan,nan\n0,1\n1,0", "line 1: 'nan' is not one cell"),
        ("0,NULL,1\n0,1,0\n1,0,0", "line 1: 'NULL' is not one cell"),
        ("about 0,1,0\n0,1,0\n1,0,0", "line 1: 'about' is not one cell"),
        ("..ab..\n..OO..\n..OO..", "line 1"),
        ("Rule: B36/S23\n.O\nOO", "line 1: 'Rule:' is not one cell"),
        ("Read me\n-------\n", "'Read me' is not cells, and no board follows it"),
        (",0,1\n" + "".join(f"{n},0,1\n" for n in [*range(20), 21]), "line 22: the rows are numb"),
        (",0,1\n0,1,0\n1,0,7\n", "line 3: '7' in column 5"),
        ("010\n\n010", "line 3: a blank line parts the rows"),
    ],
)
def test_what_is_ambiguous_is_refused_for_its_real_cause(text, cause):
    with pytest.raises(ValueError) as caught:
        loads(text)
    assert cause in str(caught.value)


@pytest.mark.parametrize(("marks", "separator"), [(".#", ""), ("01", ",")])
def test_a_drawing_of_several_pages(marks, separator):
    cells = random_cells((700, 600))
    assert loads(draw(cells, marks, separator, "  "), edges="dead") == World(cells)


def test_indents_are_dead_cells_where_nothing_else_is():
    assert loads("1\n 1\n  1") == World(np.eye(3), edges="open")
    assert loads(str(np.ones((2, 2), int))) == World(np.ones((2, 2)))


@pytest.mark.parametrize("mark", "x#1")
@pytest.mark.parametrize(("shape", "top", "left"), [((10, 20), 4, 8), ((700, 600), 650, 3)])
def test_blanks_keep_their_margins_as_dots_do(mark, shape, top, left):
    cells = np.zeros(shape, int)
    cells[top, left : left + 3] = 1
    text = draw(cells, " " + mark)
    assert loads(text, edges="dead") == loads(draw(cells, "." + mark), edges="dead") == World(cells)
    assert loads(text.replace(mark + " " * (shape[1] - left - 3), mark), edges="dead") == World(
        cells
    )
    assert loads(text).origin == (top, left)


def test_a_column_between_blank_margins():
    assert loads(" x \n x \n x \n", edges="dead") == World([[0, 1, 0]] * 3)


@pytest.mark.parametrize(
    "above",
    [
        "{0}\n{1}\n",
        "{0} {1}\n\n",
        "{1}x{0}\n",
        "{0},{1}\n",
        "A board, by Ann\n",
        "# a comment\nGeneration 12\n{0} {1}\n",
        "sep=,\n",
        '"My first export",,,\n,,,\n',
    ],
)
@pytest.mark.parametrize("shape", [(3, 5), (10, 11), (256, 300)])
@pytest.mark.parametrize(("marks", "separator"), [("-X", ""), (".o", ""), ("01", ",")])
def test_a_size_or_a_title_above_a_board(above, shape, marks, separator):
    cells = random_cells(shape)
    text = above.format(*shape) + draw(cells, marks, separator)
    assert loads(text, edges="dead") == World(cells)


def test_a_title_becomes_a_comment():
    assert loads("My block\n2 2\nOO\nOO").comments == ("My block",)


@pytest.mark.parametrize(
    "text",
    [
        ",0,1,2\n0,1,1,0\n1,1,0,0\n2,1,0,1\n",  # This is what pandas' to_csv writes by default.
        "0,1,2\n1,1,0\n1,0,0\n1,0,1\n",
        "0,1,1,0\n1,1,0,0\n2,1,0,1\n",
        "row,0,1,2\n0,1.0,1.0,0.0\n1,1.0,0.0,0.0\n2,1.0,0.0,1.0\n",
        "\t0\t1\t2\n0\tTrue\tTrue\tFalse\n1\tTrue\tFalse\tFalse\n2\tTrue\tFalse\tTrue\n",
        "TRUE,TRUE,FALSE\nTRUE,FALSE,FALSE\nTRUE,FALSE,TRUE\n",
        "   0  1  2\n0  1  1  0\n1  1  0  0\n2  1  0  1",
        "a,b,c\n1,1,0\n1,0,0\n1,0,1\n",
        '"","V1","V2","V3"\n"1",1,1,0\n"2",1,0,0\n"3",1,0,1\n',
        str(np.array(picture(CELLS), bool)),
    ],
)
def test_tables_with_labels(text):
    assert loads(text) == World(picture(CELLS))


@pytest.mark.parametrize("shape", [(1, 1), (2, 2), (2, 9), (300, 400)])
def test_a_table_of_any_size_as_pandas_saves_it(shape):
    cells = random_cells(shape)
    rows = [["", *range(shape[1])], *([at, *row] for at, row in enumerate(cells.tolist()))]
    assert loads("".join(",".join(map(str, row)) + "\n" for row in rows)) == World(cells)


@pytest.mark.parametrize("marks", ["░█", " █", "□■", ".#", " #", "-X", " X", " @", ".o"])
@pytest.mark.parametrize("cells", ["010/001/111", "11/11", "1/1/1", "0000/0111", "010/101/010"])
@pytest.mark.parametrize(("indent", "end"), [("", "\n"), (" ", "\n"), ("   ", " \r\n")])
def test_two_characters_a_cell_is_ambiguous(marks, cells, indent, end):
    text = draw(picture(cells), [2 * mark for mark in marks], indent=indent).replace("\n", end)
    live = cells.count("1")
    with pytest.raises(ValueError, match=f"{2 * live} live cells of one .* {live} of two"):
        loads(text)


@pytest.mark.parametrize("marks", ["░█", ".#"])
@pytest.mark.parametrize(
    "cells", ["11/11", "0000/0011/0011", "1100/1100/0011/0011", "1111", "110/110/110"]
)
def test_blocks_and_the_like_are_one_character_a_cell(marks, cells):
    assert loads(draw(picture(cells), marks)) == World(picture(cells), edges="open")


@pytest.mark.parametrize("marks", [".O", ".*", "01"])
def test_pattern_files_and_arrays_are_one_character_a_cell(marks):
    assert loads(draw(picture("001100/000011/111111"), marks)).population == 10


def test_pairs_are_judged_by_the_whole_drawing():
    assert loads("######..\n" * 20_000 + "#.......\n").population == 120_001


@pytest.mark.parametrize("above", ["", "3\n5\n", "My board\n"])
@pytest.mark.parametrize(
    "prose", ["This is a blinker.", "A blinker, period 2!", "  (by Ann)", "END"]
)
@pytest.mark.parametrize("marks", ["-X", ".O", ".o", ".x", "01", " #"])
@pytest.mark.parametrize(("separator", "gap"), [("", "\n"), ("", ""), (",", "\n")])
def test_prose_below_a_drawing_gets_the_blame(above, prose, marks, separator, gap):
    separator *= " " not in marks
    text = above + draw(picture("11001/01110/10011"), marks, separator) + gap
    with pytest.raises(ValueError) as caught:
        loads(f"{text}{prose}\n")
    assert f"line {len(text.splitlines()) + 1}: {prose.strip()!r} is not a row" in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "1,3\n2,3\n3,3\n",
        "5 4\n5 5\n5 6\n",
        "0\t1\r\n1\t2\r\n2\t0\r\n2\t1\r\n2\t2",
        "-1 0\n0 0\n1 0\n",
        "10 11\n11 11\n",
        "(1, 3)\n(2, 3)\n(3, 3)\n",
        "[1, 3]\n[2, 3]\n",
        "[(1, 3), (2, 3), (3, 3)]",
        "{(0, 1), (1, 2)}",
        "[[1,3],[2,3],[3,3]]",
        "[\n [\n  1,\n  3\n ],\n [\n  2,\n  3\n ]\n]",
        '{"cells": [{"x": 1, "y": 3}, {"x": 2, "y": 3}]}',
        "1,3 2,3 3,3",
        "1,3;2,3;3,3\n\nThis is a blinker.\n",
        "10 10\n3\n5 4\n5 5\n5 6\n",
        "20\n20\n\n3\n(5, 4)\n(5, 5)\n(5, 6)\n",
        '# a blinker\n"x";"y"\n"1";"3"\n"2";"3"\n"3";"3"\n',
        pytest.param("".join(f"{n} {n + 7}\n" for n in range(50_000)), id="long"),
        pytest.param(str([(n, 7) for n in range(50_000)]), id="wide"),
    ],
)
def test_coordinates_in_text_are_named(text):
    with pytest.raises(ValueError, match=r"look like coordinates.*World\.from_coordinates\(pairs"):
        loads(text)


@pytest.mark.parametrize("kind", [set, frozenset, list, tuple, deque, dict.fromkeys, np.array])
def test_coordinates_given_as_a_board_are_named(kind):
    with pytest.raises((TypeError, ValueError), match=r"look like coordinates.*from_coordinates"):
        World(kind([(0, 1), (1, 2)]))


def test_coordinates_in_an_iterator_are_not_used_up():
    with pytest.raises(TypeError, match="from_coordinates"):
        World(pairs := zip([0, 1], [1, 2], strict=True))
    assert list(pairs) == [(0, 1), (1, 2)]


@pytest.mark.parametrize("board", [[[0, 1, 2]], [[0, 0.5]], [[0, 1], [1]], "01", {1, 2}, None])
def test_other_bad_boards_are_not_called_coordinates(board):
    with pytest.raises((TypeError, ValueError)) as caught:
        World(board)
    assert "coordinates" not in str(caught.value)
