import runpy
from pathlib import Path

import numpy as np
import pytest
from oracle import evolve

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    return lambda name: runpy.run_path(str(EXAMPLES / name))


def test_training_set(run):
    run("training_set.py")
    with np.load("life_pairs.npz") as pairs:
        boards, later, generations = pairs["board"], pairs["later"], pairs["generations"]
    assert len(boards) > 25_000
    assert set(generations) == {1, 2, 3, 4, 5}
    for index in range(0, len(boards), 250):
        assert np.array_equal(later[index], evolve(boards[index], generations[index], edges="wrap"))


def test_settled_density(run):
    pytest.importorskip("matplotlib", reason="needs the extra test-embedding")
    assert run("settled_density.py")["plateau"] == pytest.approx(0.0287, abs=0.0003)
    assert Path("settled_density.png").read_bytes().startswith(b"\x89PNG")


def test_edit_while_running(run, capsys):
    run("edit_while_running.py")
    assert capsys.readouterr().out == "launched 50, caught 42, in flight 8\n"


def test_glider_collisions(run, capsys):
    outcomes = run("glider_collisions.py")["outcomes"]
    assert outcomes["1 eater", "side on"] and outcomes["1 boat", "head on"]
    assert not outcomes["1 eater", "head on"] and not outcomes["1 boat", "side on"]
    assert len({left for left, _ in outcomes}) == 22
    assert "  nothing\n" in capsys.readouterr().out
