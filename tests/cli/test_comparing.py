"""`check` and `race`, on solutions in the styles that people really use."""

import errno
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tqdm

from lifestep.testing import race
from lifestep.testing.memory import COUNTS_PAGES, RESOLUTION

SOLUTIONS = Path(__file__).parent.parent / "solutions"
RIGHT = "import lifestep\ndef step(board):\n    lifestep.game_of_life(board)\n"
CRASH = """
import ctypes, os
def crash():  # On Windows, ctypes turns a bad address into an exception.
    os._exit(9) if os.name == "nt" else ctypes.string_at(0)
"""
# Like a sanitizer's allocator, it holds back freed memory: here the last 65,536 blocks.
HOARDING_ALLOCATOR = """
#include <stddef.h>
void __libc_free(void *block);
static void *held[65536];
static unsigned short oldest;
void free(void *block) {
    __libc_free(__atomic_exchange_n(&held[oldest++], block, __ATOMIC_SEQ_CST));
}
size_t malloc_usable_size(void *block) { return 0; }
"""

# For each solution: the status with --memory row, and a part of the verdict.
VERDICTS = {
    "two_bits": (0, "is constant"),
    "markers": (0, "is constant"),
    "numba_two_bits": (0, "is constant"),
    "two_rows": (0, "one side, the board's width"),
    "packed_rows": (0, "one side, the board's width"),
    "product_loop": (1, "rows plus columns"),
    "deep_copy": (1, "the whole board"),
    "live_set": (1, "the whole board"),
    "numpy_in_place": (1, "the whole board"),
    "kept_scratch": (1, "the whole board"),
    "c_malloc": (1, "the whole board"),
    "fixed_table": (1, "does not count as constant, as it works only on boards of a limited size"),
    "negative_index": (1, "left the board unchanged, on this 1 x 1 board"),
    "numpy_roll": (1, "left the board unchanged, on this 1 x 2 board"),
    "shallow_copy": (1, "wrong result, on this 1 x 3 board"),
    "square_only": (1, "at line 11 of square_only.py, on this 2 x 1 board"),
}
WRONG = "negative_index", "numpy_roll", "shallow_copy", "square_only"


def fetch(name):
    if name.startswith("numba"):
        pytest.importorskip("numba", reason="needs the extra test-embedding")
    if name.startswith("c_") and not (COUNTS_PAGES and shutil.which("cc")):
        pytest.skip("needs Linux, glibc and a C compiler")
    return shutil.copy(SOLUTIONS / f"{name}.py", ".")


def write(**sources):
    for name, source in sources.items():
        Path(f"{name}.py").write_text(source, "utf-8")
    return " ".join(f"{name}.py" for name in sources)


@pytest.mark.parametrize("name", sorted(path.stem for path in SOLUTIONS.glob("*.py")))
def test_each_verdict(cli, name):
    status, output, _ = cli(f"check {fetch(name)} --memory row")
    assert status == VERDICTS[name][0], output
    assert VERDICTS[name][1] in output
    assert output.startswith("Wrong" if name in WRONG else "Right")


def test_memory_is_a_requirement_only_when_asked(cli):
    assert cli(f"check {fetch('fixed_table')}")[0] == 0
    assert cli(f"check {fetch('packed_rows')} --memory constant")[0] == 1


def test_a_name_chooses_the_solution_and_a_neighbour_can_be_imported(cli):
    write(
        helper=RIGHT,
        mine="import helper\nstep = print\nclass A:\n    go = staticmethod(helper.step)",
    )
    assert cli("check mine.py")[0] == 1
    assert cli("check mine.py:A.go")[0] == 0


def test_a_crash_is_placed(cli):
    write(early=CRASH + "step = lambda board: crash()")
    write(late=CRASH + RIGHT + "    len(board) > 25 and crash()")
    status, output, _ = cli("check early.py")
    assert status == 1
    assert "crashed the interpreter" in output
    assert "on a board of 1 x 1" in output
    status, output, _ = cli("check late.py")
    assert status == 0
    assert "could not be measured on a board of 160 x 4, where it crashed" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check none.py", "none.py: No such file"),
        ("race mine.py none.py:step", "none.py: No such file"),
        ("check mine.py:other", "has no other"),
        ("check empty.py", "has no step or game_of_life"),
        ("race mine.py --sides 1e6", "from 1 to 32768"),
    ],
)
def test_mistakes_in_the_command(cli, arguments, message):
    write(mine=RIGHT, empty="")
    status, output, messages = cli(arguments)
    assert (status, output) == (2, "")
    assert message in messages


def test_no_file_spoils_the_race(cli):
    files = write(
        syntax="\ndef step(board:",
        imports="import no_such_module",
        exits="raise SystemExit",
        empty="",
        crashes=CRASH + "step = lambda board: crash()",
        prints=RIGHT + "    import os; os.write(1, b'hello')",
    )
    status, output, _ = cli(f"race {files} --sides 5 --json")
    problems = {record["entry"]: record["problem"] for record in json.loads(output)}
    assert status == 0
    assert "SyntaxError" in problems["syntax"]
    assert problems["syntax"].endswith("at line 2 of syntax.py")
    assert problems["imports"].endswith("at line 1 of imports.py")
    assert "SystemExit" in problems["exits"]
    assert "has no step" in problems["empty"]
    assert "crashed" in problems["crashes"]
    assert problems["prints"] is None


def test_an_endless_loop_is_stopped(cli, monkeypatch):
    monkeypatch.setattr("lifestep.testing.isolation.PATIENCE", 1)
    status, output, _ = cli(f"race {write(hangs='while True: pass')} --sides 5,6")
    assert status == 0
    assert "at 5, 6: gave no answer in 1 s" in output


@pytest.mark.skipif(not COUNTS_PAGES, reason="needs Linux and glibc")
@pytest.mark.parametrize(("name", "size"), [("c_malloc", 400**2), ("numba_two_bits", 0)])
def test_malloc_is_counted_and_compiling_is_not(cli, name, size):
    (record,) = json.loads(cli(f"race {fetch(name)} --sides 400 --json")[1])
    assert record["extra_bytes"] == pytest.approx(size, abs=RESOLUTION)


@pytest.mark.skipif(not (COUNTS_PAGES and shutil.which("cc")), reason="needs glibc and a compiler")
def test_pages_are_not_counted_under_a_preloaded_allocator(cli, monkeypatch):
    Path("hoard.c").write_text(HOARDING_ALLOCATOR, "utf-8")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "hoard.so", "hoard.c"], check=True)
    monkeypatch.setenv("LD_PRELOAD", str(Path("hoard.so").resolve()))
    monkeypatch.setenv("PYTHONMALLOC", "malloc")
    status, output, _ = cli(f"check {fetch('two_bits')} --memory constant")
    assert status == 0, output
    assert "is constant, unless compiled code allocates it unseen" in output
    assert json.loads(cli("race two_bits.py --sides 5 --json")[1])[0]["extra_bytes"] is None


def test_a_table_and_a_plot(cli):
    pytest.importorskip("matplotlib", reason="needs the extra plot")
    write(mine=RIGHT + "other = step")
    status, output, _ = cli("race mine.py mine.py:other --sides 5 -n 3 -o plot.png")
    assert status == 0
    assert [line.split()[:3] for line in output.splitlines()[1:]] == [
        ["mine.py", "lists", "5"],
        ["mine.py:other", "lists", "5"],
    ]
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")
    for path in "plot.xyz", "plot", "nowhere/plot.png":
        assert cli(f"race mine.py -o {path}")[:2] == (2, "")


def test_a_failed_plot_leaves_the_old_one_whole(cli, monkeypatch):
    figure = pytest.importorskip("matplotlib.figure", reason="needs the extra plot")
    save = figure.Figure.savefig

    def fill_the_disk(self, file, **options):
        save(self, file, **options)
        if not isinstance(file, io.BytesIO):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(figure.Figure, "savefig", fill_the_disk)
    Path("plot.png").write_text("old")
    status, _, messages = cli(f"race {write(mine=RIGHT)} --sides 5 -o plot.png")
    assert (status, messages) == (2, "lifestep: plot.png: No space left on device\n")
    assert Path("plot.png").read_bytes() == b"old"
    assert not list(Path().glob(".lifestep-*"))


def test_the_progress_of_a_race_is_counted_in_sizes(cli, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(tqdm, "tqdm", lambda **options: tqdm.std.tqdm(**options | {"delay": 0}))
    assert "?size/s" in cli(f"race {write(mine=RIGHT)} --sides 5")[2]
    race({"mine": "mine.py"}, sides=[5], progress=True)
    assert "?size/s" in capsys.readouterr().err


def test_a_missing_matplotlib_is_reported_before_the_race(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    status, output, messages = cli(f"race {write(mine=RIGHT)} -o plot.png")
    assert (status, output) == (2, "")
    assert ".[plot]" in messages
