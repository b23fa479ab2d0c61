"""The study's entries are right, and its races honest. Nothing here depends on anything's speed."""

import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import lifestep
from lifestep.testing import race

ROOT = Path(__file__).parent.parent
LIBRARIES = {"jax": "jax", "numba": "numba", "opencv": "cv2", "scipy": "scipy"}


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("benchmarks/entries/*.py")), ids=lambda path: path.stem
)
def test_each_entry_is_right(path):
    kind = path.stem.partition("_")[0]
    if kind in LIBRARIES and not find_spec(LIBRARIES[kind]):
        pytest.skip(f"it needs {LIBRARIES[kind]}")
    if kind == "c" and (sys.platform == "win32" or not shutil.which("cc")):
        pytest.skip("it needs cc")
    (record,) = race({path.stem: path}, sides=[70], generations=3)
    assert record["problem"] is None


@pytest.fixture
def targets(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks import targets

    return targets


def test_a_wrong_rival_is_not_timed(targets):
    work = targets.Work((9, 14))
    ours, idle = work.enter("ours", lifestep.game_of_life), work.enter("idle", lambda board: None)
    with pytest.raises(AssertionError, match="idle gave a different result"):
        targets.race("a soup", ours, idle)


def test_the_result_is_against_the_fastest_rival(targets, monkeypatch):
    seconds = {"ours": 2, "slow": 9, "quick": 3, "slower": 12}
    monkeypatch.setattr(
        targets, "time_in_turns", lambda timed, _: [[seconds[each.run]] * 3 for each in timed]
    )
    entrants = [targets.Entrant(name, int, name, lambda _: True) for name in seconds]
    assert targets.race("a soup", *entrants)[1:4] == (2, "quick", 1.5)


@pytest.mark.parametrize("shape", [(25, 25), (300, 300)])
def test_each_call_has_another_board_and_each_entrant_the_same_ones(targets, shape):
    entrant = targets.Work(shape).enter("ours", lifestep.game_of_life)
    one, other = entrant.timed(entrant.run), entrant.timed(entrant.run)
    boards = [one.make() for _ in range(5)]
    assert len({board.tobytes() for board in boards}) == 5
    assert np.array_equal(boards, [other.make() for _ in range(5)])
