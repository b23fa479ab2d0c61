import csv
import gzip
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import lifestep
from lifestep._cli import info


def facts(printed):
    return {name: fact.strip() for name, fact in (n.split(":", 1) for n in printed.splitlines())}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("xq4_6frc", {"kind": "spaceship", "period": "4", "name": "lightweight spaceship"}),
        ("glider", {"moves": "1 rows, 1 columns a period", "apgcode": "xq4_153"}),
        ("r-pentomino", {"kind": "ash", "from": "generation 1103"}),
        ("glider --size 8 --edges wrap", {"kind": "cycle", "period": "32"}),
        ("block --rule B3/S3", {"apgcode": "xs4_33", "name": None}),
    ],
)
def test_info_says_what_a_pattern_is(cli, arguments, expected):
    status, printed, _ = cli(f"info {arguments}")
    assert status == 0 and {name: facts(printed).get(name) for name in expected} == expected


@pytest.mark.parametrize("arguments", ["Lidka", "--soup 1 --size 500"])
def test_info_gives_up_in_time(cli, monkeypatch, arguments):
    monkeypatch.setattr(info, "_SECONDS", 0)
    assert facts(cli(f"info {arguments}")[1])["kind"].startswith("unknown, within 0 seconds")
    found = json.loads(cli(f"info {arguments} --json")[1])
    assert [found[name] for name in lifestep.Identity._fields] == ["unknown", *[None] * 4]


def test_info_as_json(cli):
    comments = ["Name: Glider", "\x1b[2J\x7f\N{DEGREE SIGN}" * 99, *"abc" * 9]
    text = "#CXRLE Pos=4,5 Gen=6\n" + "".join(f"#C {line}\n" for line in comments) + "bo$2bo$3o!"
    status, printed, said = cli("info - --json", text)
    assert (status, said, printed.removesuffix("\n").isprintable()) == (0, "", True)
    assert json.loads(printed) == {
        "format": "RLE",
        "boards": 1,
        "shape": [3, 3],
        "origin": [5, 4],
        "population": 5,
        "generation": 6,
        "rule": "B3/S23",
        "edges": "open",
        "kind": "spaceship",
        "start": 6,
        "period": 4,
        "displacement": [1, 1],
        "code": "xq4_153",
        "name": "glider",
        "comments": comments,
    }


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("block", {"kind": "still life", "start": 0, "period": 1, "displacement": [0, 0]}),
        ("r-pentomino", {"kind": "ash", "start": 1103, "code": None, "name": None}),
        ("toad --size 8 --edges wrap,dead", {"edges": ["wrap", "dead"], "kind": "cycle"}),
        ("rules.npz", {"shape": [2, 5, 6], "rule": ["B3/S23", "B36/S23"], "kind": None}),
        ("-", {"boards": 2, "shape": None, "population": 3, "period": None}),
    ],
)
def test_info_as_json_has_the_same_keys_for_any_input(cli, arguments, expected):
    lifestep.write("rules.npz", lifestep.World(np.ones((2, 5, 6)), rule=["Life", "HighLife"]))
    found = json.loads(cli(f"info {arguments} --json", "[[1]]\n[[1,1]]")[1])
    assert {name: found[name] for name in expected} == expected
    assert list(found) == list(json.loads(cli("info glider --json")[1]))


def test_the_installation_as_json(cli):
    found = json.loads(cli("info --json")[1])
    assert found["lifestep"] == lifestep.__version__
    assert found["engines"] == list(lifestep.engines())
    assert (found["pictures"], found["cores"] >= 1, "LWSS" in found["names"]) == (True,) * 3


def test_a_name_stands_for_a_file_that_does_not_exist(cli):
    assert "population 3," in cli("run blinker")[2]
    Path("blinker").write_text("2o$2o!")
    assert "population 4," in cli("run blinker")[2]
    assert "and the nearest are 'glider'" in cli("run gilder")[2]
    assert "No such file" in cli("run glider.rle")[2]


def test_a_census_of_files_and_a_stream(cli):
    Path("=pair.gz").write_bytes(gzip.compress(b"2o$2o2$2o$2o!\ntoad\n"))
    np.save("batch.npy", np.array([np.eye(5), np.ones((5, 5))], np.uint8)[:, :2, :2])
    status, printed, said = cli("census =pair.gz - Gosper-gun", "block\n3o!\n")
    assert (status, said) == (0, "patterns 5, objects 6, kinds 4\n")
    assert printed.splitlines() == [
        "object         name     count     share  input",
        "xs4_33         block        3  50.0000%  =pair.gz",
        "linear growth               1  16.6667%  Gosper-gun",
        "xp2_7          blinker      1  16.6667%  standard input:2",
        "xp2_7e         toad         1  16.6667%  =pair.gz:2",
    ]
    assert cli("census batch.npy =pair.gz --csv")[1].splitlines()[1:] == [
        "xs4_33,block,3,0.75,batch.npy[1]",
        "xp2_7e,toad,1,0.25,./=pair.gz:2",
    ]


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("mistake", ["gilder", "xs4_3!", "2o$2q!"])
def test_a_census_prints_what_came_before_a_mistake(cli, mistake, workers):
    status, printed, said = cli(
        f"census - --csv --workers {workers}", f"xs4_33\nxp2_7\n{mistake}\n"
    )
    assert [row["object"] for row in csv.DictReader(printed.splitlines())] == ["xp2_7", "xs4_33"]
    totals, error = said.splitlines()
    assert (status, totals) == (2, "patterns 2, objects 2, kinds 2")
    assert error.startswith("lifestep: standard input:3")


@pytest.mark.parametrize("name", ["a.rle", "a.cells", "a.npz"])
def test_a_bounded_board_is_not_cut_open_unasked(cli, name):
    torus = lifestep.World.empty((10, 10), edges="wrap")
    torus[::9, ::9] = 1  # a block, across both seams
    lifestep.write(name, torus)
    status, printed, said = cli(f"census {name}")
    assert (status, printed, "add --edges open" in said) == (2, "", True)
    assert cli(f"census {name} --edges open")[::2] == (0, "patterns 1, objects 0, kinds 0\n")
    assert facts(cli(f"info {name}")[1])["kind"] == "cycle"
    assert facts(cli(f"info {name} --edges open")[1])["kind"] == "empty"


@pytest.mark.parametrize("array", ["[[1,1,1]]", "111\n000\n"])
def test_an_array_is_a_pattern_to_a_census(cli, array):
    assert cli("census - --csv", array)[1].splitlines()[1:] == ["xp2_7,blinker,1,1,standard input"]


@pytest.mark.parametrize(
    ("text", "is_array"),
    [
        ("[[1]]", True),
        ("0 1\n1 1", True),
        ("!lifestep edges=wrap\n01\n11", False),
        ("x = 1, y = 1, rule = Life:P3\no!", False),
    ],
)
def test_an_array_is_told_from_a_file_that_states_its_edges(cli, text, is_array):
    status, _, said = cli("census -", text)
    assert (status == 0, "the board has edges" not in said) == (is_array, is_array)


def test_each_seed_gives_its_object_again(cli):
    printed = cli("census --soups 300 --seed 7 --csv")[1]
    assert cli("census --soups 300 --seed 7 --csv --workers 2")[1] == printed
    rows = list(csv.DictReader(printed.splitlines()))
    soups = {str(seed): lifestep.soup((16, 16), rng=seed) for seed in range(7, 307)}
    assert {row["object"]: int(row["count"]) for row in rows} == lifestep.census(soups.values())
    assert all(row["object"] in lifestep.census(soups[row["seed"]]) for row in rows)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "either FILEs"),
        ("glider --soups 3", "either FILEs"),
        ("glider --size 4", "are for --soups"),
        ("--soups 3 --rule B0/S", "has B0"),
        ("--soups 3 --density 2", "density is 2"),
        ("--soups 3 --workers 0", "workers is 0"),
    ],
)
def test_mistakes_are_named(cli, arguments, message):
    status, printed, said = cli(f"census {arguments}")
    assert (status, printed) == (2, "") and message in said


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
@pytest.mark.parametrize("workers", ["1", "2"])
def test_ctrl_c_prints_what_there_is(workers):
    command = [sys.executable, "-m", "lifestep", "census", "-", "--csv", "--workers", workers]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdin.write((b"block" + b" " * 60 + b"\n") * 4000)  # far more than a pipe holds
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        printed, said = process.stdout.read().decode(), process.stderr.read().decode()
    (row,) = csv.DictReader(printed.splitlines())
    assert row["name"] == "block" and f"patterns {int(row['count']):,}," in said


@pytest.mark.parametrize("command", ["info", "run", "census"])
@pytest.mark.parametrize("name", ["copperhead", "weekender", "p46", "q"])
def test_an_unknown_name_leads_to_the_known_ones(cli, command, name):
    status, _, message = cli(f"{command} {name}")
    assert status == 2
    assert f"{name}: no such file or pattern; 'lifestep info' lists the known names" in message
    names = cli("info")[1].partition("names:")[2].strip().split(", ")
    assert "LWSS" in names
    assert all(cli("run - -n 0", known)[0] == 0 for known in names[::9])
