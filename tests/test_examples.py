import runpy
from pathlib import Path

import numpy as np
import pytest
from oracle import evolve

from lifestep import step

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    return lambda name: runpy.run_path(str(EXAMPLES / name), run_name="__main__")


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


def test_find_pattern(run, capsys):
    run("find_pattern.py")
    assert capsys.readouterr().out == "8 blocks, the first at [-12, 0]\n"


def test_randomness(run):
    worlds = run("randomness.py")
    assert worlds["noisy"].population == 299
    assert round(worlds["unsynchronised"].population / 64**2, 1) == 0.4


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # Dask leaves sockets to collect
def test_larger_than_memory(run):
    for module in "distributed", "zarr":
        pytest.importorskip(module, reason="needs the extra test-embedding")
    arrays = run("larger_than_memory.py")
    assert np.array_equal(arrays["after"][:], step(arrays["before"][:], 500, edges="wrap"))


def test_gymnasium_environment(run, capsys):
    gymnasium = pytest.importorskip("gymnasium", reason="needs the extra test-embedding")
    run("gymnasium_environment.py")
    environment = gymnasium.make_vec("Life-v0", 50, side=8, fewest_cells=5, max_episode_steps=9)
    assert "random play finished" in capsys.readouterr().out
    before, _ = environment.reset(seed=1)
    environment.action_space.seed(1)
    finished, endings = np.zeros(50, bool), np.zeros(2, np.int64)
    for _ in range(30):
        actions = environment.action_space.sample()
        seen, rewards, terminated, truncated, _ = environment.step(actions)
        assert environment.observation_space.contains(seen)
        toggled = before.astype(np.uint8)
        toggled[np.arange(50), *actions.T] ^= 1
        assert np.array_equal(seen[~finished], evolve(toggled, edges="wrap")[~finished])
        assert (seen[finished].sum((1, 2)) > 12).all()
        assert np.array_equal(rewards, seen.mean((1, 2)) * ~finished)
        before, finished = seen, terminated | truncated
        endings += terminated.sum(), truncated.sum()
    assert endings.all()

    mask = np.arange(50) % 2 == 0
    seen, _ = environment.reset(options={"reset_mask": mask})
    assert np.array_equal((seen != before).any((1, 2)), mask)
    _, rewards, _, truncated, _ = environment.step(environment.action_space.sample())
    assert rewards[mask].all() and not truncated[mask].any()
    assert truncated[~mask].any()  # The other boards keep their count of turns.


def test_avalanches(run):
    pytest.importorskip("matplotlib", reason="needs the extra test-embedding")
    sizes = run("avalanches.py")["sizes"]
    assert len(sizes) > 1000
    assert sizes.max() > 100 * np.median(sizes)  # most are tiny, and a few sweep the board
    assert Path("avalanches.png").read_bytes().startswith(b"\x89PNG")
