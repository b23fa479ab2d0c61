"""The race puts lifestep on each entry's footing, and no entry spoils it for the others."""

import json
import subprocess
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest

import lifestep
from lifestep.testing import race, racing, timing
from lifestep.testing.memory import COUNTS_PAGES, RESOLUTION
from lifestep.testing.report import plot, table


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch):
    monkeypatch.setattr(racing, "time_in_turns", lambda rivals: timing.time_in_turns(rivals, 0))


def once(board):
    lifestep.step(board)


def many(board, generations):
    lifestep.step(board, generations)


def test_the_records():
    done = []
    records = race({"mine": once}, sides=[9, 5, 9], progress=done.append)
    assert [(each["entry"], each["side"], each["generations"]) for each in records] == [
        ("mine", 5, 1),
        ("mine", 9, 1),
    ]
    for record in records:
        assert 0 < record["low"] <= record["seconds"] <= record["high"]
        assert record["ratio"] > 0
        assert record["problem"] is None
    assert json.loads(json.dumps(records)) == records
    assert done == [1, 2]


@pytest.mark.parametrize("solution", [once, many])
@pytest.mark.parametrize(
    ("prepare", "footing"),
    [
        (np.ndarray.tolist, "lists"),
        (np.copy, "uint8 array"),
        (lambda cells: np.asfortranarray(cells, np.int64), "int64 array, Fortran order"),
    ],
)
def test_lifestep_gets_the_same_kind_of_board_and_count(monkeypatch, solution, prepare, footing):
    def kind(board):
        return type(board), np.asarray(board).dtype, np.asarray(board).flags.fnc

    def watched(board, generations=1, **options):
        if np.shape(board) == (70, 70):
            calls.add((kind(board), generations))
        return lifestep.step(board, generations, **options)

    calls = set()
    monkeypatch.setattr(racing, "step", watched)
    entry = SimpleNamespace(step=solution, prepare=prepare)
    (record,) = race({"mine": entry}, sides=[70], generations=3)
    assert record["footing"] == footing
    assert calls == {(kind(prepare(np.eye(70, dtype=np.uint8))), 3 if solution is many else 1)}


def test_a_state_of_its_own_races_a_world():
    entry = SimpleNamespace(
        prepare=lambda cells: (cells.tobytes(), cells.shape),
        step=lambda state: (lifestep.step(entry.finish(state)).tobytes(), state[1]),
        finish=lambda state: np.frombuffer(state[0], np.uint8).reshape(state[1]).copy(),
    )
    (record,) = race({"bytes": entry}, sides=[8], generations=3)
    assert (record["footing"], record["problem"]) == ("World", None)


def test_each_timed_call_has_its_own_board_and_it_does_not_settle():
    def watched(board, generations):
        seen.append(np.array(board))
        many(board, generations)

    seen = []
    race({"mine": watched}, sides=[32], generations=200)
    boards = [board for board in seen if board.shape == (32, 32)][-4:]
    ends = [lifestep.step(board, 200) for board in boards]
    assert len({end.tobytes() for end in ends}) == 4
    assert not any(np.array_equal(end, lifestep.step(end.copy(), 2)) for end in ends)


def test_bad_entries_do_not_spoil_the_race(capsys):
    def slow(board):
        time.sleep(0.11 * (len(board) > 9))
        once(board)

    entries = {
        "wrong": lambda board: None,
        "raises": lambda board: 1 / 0,
        "exits": lambda board: sys.exit(3),
        "miscounts": lambda board, generations: once(board),
        "slow": slow,
        "prints": lambda board: print("hello") or once(board),
    }
    problems = {each["entry"]: each["problem"] for each in race(entries, sides=[99], generations=2)}
    line = entries["raises"].__code__.co_firstlineno
    assert problems["wrong"] == "left the board unchanged, on a 1 x 1 board"
    assert f"ZeroDivisionError('division by zero') at line {line} of test_r" in problems["raises"]
    assert "SystemExit" in problems["exits"]
    assert problems["miscounts"] == "gave a wrong result, on a board of 99 x 99"
    assert "too slow" in problems["slow"]
    assert problems["prints"] is None
    assert capsys.readouterr().out == ""


def test_ctrl_c_keeps_what_was_measured():
    def interrupts(board):
        raise KeyboardInterrupt

    records = race({"first": once, "second": interrupts, "third": once}, sides=[5])
    assert [record["problem"] for record in records] == [None, *["was interrupted"] * 2]
    assert records[0]["seconds"] > 0


@pytest.mark.skipif(not COUNTS_PAGES, reason="needs Linux and glibc")
def test_kept_scratch_is_counted():
    def keeps(board):
        if len(board) not in kept:
            kept[len(board)] = bytearray(100 * len(board) ** 2)
        lifestep.step(board, engine="in-cell")

    kept = {}
    (record,) = race({"keeps": keeps}, sides=[100])
    assert record["extra_bytes"] == pytest.approx(10**6, rel=0.1)


def test_memory_is_unknown_where_pages_cannot_be_counted(monkeypatch):
    monkeypatch.setattr("lifestep.testing.memory.COUNTS_PAGES", False)
    assert race({"mine": once}, sides=[5])[0]["extra_bytes"] is None


def test_a_plain_script_can_race_a_file(tmp_path):
    (tmp_path / "mine.py").write_text("from lifestep import game_of_life")
    (tmp_path / "script.py").write_text(
        "import lifestep\nprint(lifestep.testing.race({'a': 'mine.py'}, sides=[5])[0]['problem'])"
    )
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path).strip() == b"None"


@pytest.mark.parametrize(
    ("entries", "options", "message"),
    [
        ([once], {}, "must map names"),
        ({"a": 3}, {}, "entry 'a' is 3"),
        ({"a": once}, {"sides": [0]}, "1 or more"),
        ({"a": once}, {"sides": []}, "must hold sides"),
        ({"a": once}, {"sides": [10**6]}, "must hold sides"),
        ({"a": once}, {"generations": 0}, "1 or more"),
    ],
)
def test_bad_arguments(entries, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        race(entries, **options)


def record(entry, side, seconds, ratio, extra_bytes, problem=None):
    times = {"seconds": seconds, "low": 0.9 * seconds, "high": 1.1 * seconds}
    rest = {"generations": 1, "footing": "lists", "extra_bytes": extra_bytes, "problem": problem}
    return {"entry": entry, "side": side, "ratio": ratio, "tie": ratio == 1} | times | rest


RECORDS = [
    record("a", 10, 2e-6, 0.5, None),
    record("a", 20, 0.9999, 1234.5, 3 << 20),
    record("b", 10, 4e-6, 1, RESOLUTION),
    record("b", 20, 0, 0, None, "is too slow"),
]


def test_the_table():
    assert [" ".join(line.split()) for line in table(RECORDS).splitlines()[1:]] == [
        "a lists 10 2 µs ±10% 2x faster unknown",
        "a lists 20 1 s ±10% 1,230x slower 3.0 MiB",
        f"b lists 10 4 µs ±10% tie up to {RESOLUTION // 1024} KiB",
        "b at 20: is too slow",
    ]
    assert table(RECORDS[3:]).endswith("at 20: is too slow")


def test_the_plot():
    pytest.importorskip("matplotlib", reason="needs the extra plot")
    lines = {line.get_label().strip(): line.get_ydata() for line in plot(RECORDS).axes[0].lines}
    assert list(lines) == ["a (lists)", "b (lists)", "lifestep (lists)"]
    assert lines["lifestep (lists)"] == pytest.approx([4e-6, 0.9999 / 1234.5])
