"""Anyone can join the comparison study. Nothing here depends on how fast anything is."""

import json
from pathlib import Path

import pytest

RIGHT = "import lifestep\nstep = lifestep.game_of_life\n"


@pytest.fixture
def study(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parent.parent)
    monkeypatch.chdir(tmp_path)
    from benchmarks import study

    monkeypatch.setattr(study, "GENERATIONS", {"one generation": 1})
    monkeypatch.setattr(study.plots, "find_spec", lambda name: None)  # Matplotlib is slow to start.
    monkeypatch.setattr(study, "race", lambda entrants: [[each.seconds()] for each in entrants])
    return study


def measured():
    results = json.loads(Path("out/results.json").read_text("utf-8"))
    return [(row["name"], row["side"]) for row in results["measurements"]]


def test_a_peer_in_its_own_file_is_raced_against_lifestep(study):
    Path("mine.py").write_text(RIGHT + "import numpy\nprepare = numpy.array\n")
    study.run_study(Path("out"), ["mine", "NumPy"], [40])
    assert measured() == [("lifestep", 40), ("mine", 40), ("NumPy", 40)]
    assert "\n| mine | " in Path("out/results.md").read_text("utf-8")


def test_a_wrong_peer_is_not_timed(study):
    Path("mine.py").write_text("def step(board): pass")
    with pytest.raises(AssertionError, match="mine gave a different board"):
        study.run_study(Path("out"), ["mine"], [25])


def test_a_slow_peer_is_never_given_a_larger_board(study, monkeypatch):
    Path("mine.py").write_text(
        "import lifestep\ndef step(board):\n"
        "    assert len(board) <= 32\n    lifestep.game_of_life(board)\n"
    )
    cap = study.TIME_CAP
    monkeypatch.setattr(
        study.Entrant, "seconds", lambda each: cap / (2 if each.name == "mine" else 9)
    )
    study.run_study(Path("out"), ["mine"], [32, 256])
    assert measured() == [("lifestep", 32), ("mine", 32), ("lifestep", 256)]


def test_ctrl_c_keeps_what_was_measured(study):
    Path("mine.py").write_text(
        "import lifestep\ndef step(board):\n"
        "    if len(board) > 40: raise KeyboardInterrupt\n    lifestep.game_of_life(board)\n"
    )
    with pytest.raises(KeyboardInterrupt):
        study.run_study(Path("out"), ["mine"], [40, 50])
    assert measured() == [("lifestep", 40), ("mine", 40)]


def test_an_unknown_name_lists_the_peers(study):
    with pytest.raises(SystemExit, match=r"no file nobody\.py; the peers are lifestep, .*NumPy"):
        study.run_study(Path("out"), ["nobody"])
