import gzip
import io
from pathlib import Path

import numpy as np
import pytest
from boards import ACORN, DIEHARD, GLIDER, GOSPER_GUN, PULSAR, picture

from lifestep import World, identify, loads, read
from lifestep._files import names
from lifestep._files.request import Request
from lifestep._files.streams import patterns_in

PATTERNS = Path(__file__).parents[3] / "shared" / "patterns"


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("glider", GLIDER),
        (" ACORN\r\n", ACORN),
        (b"Die hard", DIEHARD),
        ("gosper_glider-gun", GOSPER_GUN),
        ("Pulsar", PULSAR),
        ("xp15_4r4z4r4", np.transpose(picture("0010000100/1101111011/0010000100"))),
        ("XQ4_153", [[1, 1, 1], [0, 0, 1], [0, 1, 0]]),
        ("xs2_1yzw1", [[1, *[0] * 41, 1]]),
        ("xs2_1zz1", [[1], *[[0]] * 9, [1]]),
        ("xs0_0", np.zeros((0, 0))),
        ("OO", [[1, 1]]),
    ],
)
def test_names_and_apgcodes(text, cells):
    assert loads(text) == World(cells, edges="open")


def test_the_keywords_apply():
    world = loads("Kok\N{RIGHT SINGLE QUOTATION MARK}s galaxy", shape=(20, 20), rule="HighLife")
    assert (world.shape, world.edges, str(world.rule)) == ((20, 20), "dead", "B36/S23")


def test_every_object_is_a_different_one_and_repeats_from_the_start():
    found = [identify(loads(name)) for name in names.OBJECTS]
    assert {identity.start for identity in found} == {0}
    assert len({identity.code for identity in found} - {None}) == len(found) >= 24


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gilder", "no pattern is named 'gilder'; the nearest are 'glider'"),
        ("penta decathalon", "the nearest are 'pentadecathlon'"),
        ("xs4_3", "says 4 cells, and holds 2"),
        ("xp2_7y", "cut short"),
        ("xp2_", "cut short"),
        ("3o", "!"),
        ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", "a growth code, which holds no cells"),
        ("ov_q42", "oversized object, which holds no cells"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        loads(text)


def test_two_saved_drawings_are_not_read_as_one():
    with pytest.raises(ValueError, match="line 2: a !lifestep line must come above"):
        loads("O\n!lifestep edges=wrap\nOO\n")


def found_in(content):
    return [
        (p, world.population) for p, world, _ in patterns_in(io.BytesIO(content), "f", Request())
    ]


@pytest.mark.parametrize(
    ("content", "found"),
    [
        (b"3o!\n\nbo$2bo$\n3o!\nblock\nxs6_696", [("f", 3), ("f:3", 5), ("f:5", 4), ("f:6", 6)]),
        (b"\xef\xbb\xbf[[1]]\r\n[[1,1]]\r\n", [("f", 1), ("f:2", 2)]),
        (b"[[1],\n[1]]\n[[1]]", [("f[0]", 2), ("f[1]", 1)]),
        (b"#C one!\nx=1,y=1\no!\nSo small!\n#C two\nx=2,y=1\n2o\n!\n#C", [("f", 1), ("f:5", 2)]),
        (b"!Name: a\n!b\nO\n\n!c\nO\n!Name: d\nOOO\n", [("f", 2), ("f:7", 3)]),
        (b"x=1,y=1\no!\n#Life 1.06\n0 0\n1 1\n", [("f", 1), ("f:3", 2)]),
        ("3o!\r\nblock".encode("utf-16"), [("f", 3), ("f:2", 4)]),
        (b"Glider\n\n.O.\n..O\nOOO\n", [("f", 5)]),
        (b"Glider\nx=3,y=3\nbo$2bo$3o!\nBlock\n\nx=2,y=2\n2o$2o!\n", [("f", 5), ("f:4", 4)]),
        (b"block\nxp2_7\nx=3,y=1\n3o!\n", [("f", 4), ("f:2", 3)]),
        (b"3o!\nMy ship\nx=2,y=1\n2o!\n", [("f", 3), ("f:2", 2)]),
        (b"3o!\nGlider\n.O.\n..O\nOOO\n", [("f", 3), ("f:2", 5)]),
        (b"Glider\nby hand\n.O.\n..O\nOOO\n", [("f", 5)]),
        (
            b"glider\n[[1,1]]\nblock\n#N own\nx=1,y=1\no!",
            [("f", 5), ("f:2", 2), ("f:3", 4), ("f:4", 1)],
        ),
        (b"```rle\nx=3,y=1\n3o!\n```\n[code]\nx=1,y=1\no!\n[/code]\n", [("f", 3), ("f:6", 1)]),
        (b"O\n!lifestep generation=4\n!Name: b\nOO\n", [("f", 1), ("f:2", 2)]),
        (b"Found today\nx=1,y=1\no!\nx=2,y=1 2o!\n", [("f", 1), ("f:4", 2)]),
        (b"3o!\rblock\r", [("f", 3), ("f:2", 4)]),
        (b"x=1,y=1\no!x=2,y=1\n2o! 3o!", [("f", 1), ("f:2", 2), ("f:3", 3)]),
        (gzip.compress(b"3o!\nblock", mtime=0), [("f", 3), ("f:2", 4)]),
    ],
)
def test_a_stream_holds_many_patterns(content, found):
    assert found_in(content) == found


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"block\ngilder\nblock\n", "f:2: no pattern is named"),
        (b"3o!\nbo$2bo$\n", "f:2.*!"),
        (b"block\nxs4_3\n", "f:2: the apgcode says"),
        (b"", "empty"),
    ],
)
def test_a_mistake_in_a_stream_is_placed(content, message):
    with pytest.raises(ValueError, match=message):
        found_in(content)


@pytest.mark.skipif(not PATTERNS.is_dir(), reason="../shared/patterns is absent")
def test_a_real_file_is_one_pattern():
    for path in sorted(PATTERNS.glob("lifewiki-*/*"))[::3]:
        try:
            population = read(path).population
        except ValueError:
            continue
        assert found_in(path.read_bytes()) == [("f", population)], path
