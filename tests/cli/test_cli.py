import os
import subprocess
import sys
from pathlib import Path

import pytest
import tqdm
from boards import GOSPER_GUN
from oracle import evolve
from PIL import Image

import lifestep
from lifestep import World

COMMAND = [sys.executable, "-m", "lifestep"]
FOREVER = "--soup 1 --size 999 --edges wrap --rule B2/S -n 999999999999"


def test_json_through_a_real_pipe():
    done = subprocess.run(
        [*COMMAND, "run", "-"], input=b"[[1,1],[1,0]]\n", capture_output=True, check=True
    )
    assert done.stdout == b"[[1,1],[1,1]]\n"
    assert done.stderr.splitlines() == [
        b"generation 1, population 4, 2 rows x 2 columns, rule B3/S23, edges dead"
    ]


@pytest.mark.parametrize(
    ("options", "given", "printed"),
    [
        ("", "[[1,1],[1,0]]\n\n[[1]]\n[]\n[[]]\n", "[[1,1],[1,1]]\n[[0]]\n[]\n[[]]\n"),
        ("--edges wrap", "[[1,1,1],[0,0,0],[0,0,0]]", "[[1,1,1],[1,1,1],[1,1,1]]\n"),
        ("-n 0 --size 1x3", "[[1]]", "[[0,1,0]]\n"),
        ("", "OOO", "!lifestep shape=3x1 origin=-1,1 generation=1\nO\nO\nO\n"),
        ("--cells-only --rule B3/S2", "!note\nOOO", "O\nO\nO\n"),
        ("--edges dead --cells-only", "***.\n....\n....", ".O..\n.O..\n....\n"),
        ("-n 1e6", "2o$2o!", "#CXRLE Pos=0,0 Gen=1000000\nx = 2, y = 2, rule = B3/S23\n2o$2o!\n"),
        ("-n 1_000_000", "OO\nOO", "!lifestep shape=2x2 generation=1000000\nOO\nOO\n"),
        ("-n 2^10", "OO\nOO", "!lifestep shape=2x2 generation=1024\nOO\nOO\n"),
        ("--rule B/S2", "OOO", "#CXRLE Pos=1,0 Gen=1\nx = 1, y = 1, rule = B/S2\no!\n"),
        ("--rule /0 --edges wrap", "000\n000\n", "OOO\nOOO\n"),
        ("--rule /0 --edges dead", "...\n...\n", "OOO\nOOO\n"),
        ("--rule B/S0 --edges dead,wrap", "010\n000\n", ".O.\n...\n"),
        ("--format rle", "[[1]]", "#CXRLE Pos=0,0 Gen=1\nx = 1, y = 1, rule = B3/S23:P1,1\n!\n"),
        ("--format cells", "2o$2o!", "!lifestep shape=2x2 generation=1\nOO\nOO\n"),
        ("--format cells --cells-only", "[[1,1],[1,0]]", "OO\nOO\n"),
        ("--format json --cells-only", "3o!", "[[1],[1],[1]]\n"),
        ("--format json --edges dead", "OO\nO.", "[[1,1],[1,1]]\n"),
        ("--format json --rule B/S0", "[[1]]\n[[0]]", "[[1]]\n[[0]]\n"),
        ("-n 3", "3o!", "#CXRLE Pos=1,-1 Gen=3\nx = 1, y = 3, rule = B3/S23\no$o$o!\n"),
    ],
)
def test_what_is_printed(cli, options, given, printed):
    assert cli(f"run - {options}", given)[:2] == (0, printed)


@pytest.mark.parametrize("format", ["rle", "cells", "mc", "json"])
def test_a_chosen_format_prints_what_dumps_gives(cli, format):
    expected = lifestep.dumps(World(lifestep.soup((9, 7), rng=3)).step(5), format)
    assert cli(f"run --soup 3 --size 9x7 -n 5 --format {format} -q") == (0, expected, "")


@pytest.mark.parametrize(
    ("options", "status", "told"),
    [
        ("block --settle", 0, ""),
        ("glider -n 8 -o a.gif --populations p.csv", 0, ""),
        ("glider -n 8 --settle", 1, "lifestep: not settled within 8 generations\n"),
        ("acorn --rule B2/S -n 9999 --max-cells 300000", 3, "lifestep: stopped at generation "),
        ("gosper-gun -n 3e12 -o a.rle", 3, "; saved as a.rle.npz instead\n"),
        ("gosper-gun -n 3e12 --format rle", 3, "; printed as macrocell instead\n"),
        ("missing.rle", 2, "lifestep: missing.rle: No such file"),
    ],
)
def test_a_quiet_run_tells_only_what_went_wrong(cli, options, status, told):
    found, _, said = cli(f"run {options} -q")
    assert (found, said.count("\n"), ", population" in said) == (status, bool(told), False)
    assert told in said


def test_a_quiet_run_has_no_progress_bar(cli, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(tqdm, "tqdm", lambda **options: tqdm.std.tqdm(**options | {"delay": 0}))
    command = "run glider -n 8 -o a.gif --populations p.csv"
    said = cli(command)[2]
    assert all(task in said for task in ["running", "counting", "animating"])
    assert cli(f"{command} -q") == (0, "", "")


def test_a_resumed_run_equals_an_unbroken_one(cli):
    soup = "--soup 5 --size 20x31 --density 0.3 --edges wrap --rule B36/S23"
    assert cli(f"run {soup} -n 10 -o a.rle --workers 2 --engine python")[:2] == (0, "")
    assert cli("run a.rle -n 15") == cli(f"run {soup} -n 25")
    expected = evolve(lifestep.soup((20, 31), 0.3, rng=5), 10, "B36/S23", "wrap")
    assert lifestep.read("a.rle").to_numpy().tolist() == expected.tolist()


@pytest.mark.parametrize("output", ["a.rle", "a.gif"])
@pytest.mark.parametrize(("options", "last"), [("--settle", 130), ("-n 300", 300)])
def test_settling_and_the_population_series(cli, options, last, output):
    diehard = "#CXRLE Gen=1000\n6bo$2o$bo3b3o!"
    status, _, summary = cli(f"run - {options} --populations p.csv -o {output}", diehard)
    assert (status, summary.split(", ")[:2]) == (0, [f"generation {1000 + last}", "population 0"])
    header, *rows = Path("p.csv").read_text().splitlines()
    assert (header, len(rows), rows[-1]) == ("generation,population", last + 1, f"{1000 + last},0")
    assert (rows[0], rows[129], rows[130]) == ("1000,7", "1129,2", "1130,0")


def test_a_run_that_does_not_settle_fails_and_keeps_its_result(cli):
    status, printed, summary = cli("run - --settle -n 40", "bo$2bo$3o!")
    assert status == 1
    assert printed.startswith("#CXRLE Pos=10,10 Gen=40\n")
    assert "not settled within 40" in summary


def test_a_torus_survives_a_pipe(cli):
    _, halfway, _ = cli("run - --size 8 --edges wrap -n 20", ".O.\n..O\nOOO")
    assert cli("run - -n 20", halfway) == cli("run - --size 8 --edges wrap -n 40", ".O.\n..O\nOOO")


def test_an_array_needs_no_leave_to_stay_an_array(cli):
    assert cli("run - --edges wrap -o a.npy", "[[1,1,1],[0,0,0],[0,0,0]]")[0] == 0
    assert cli("run a.npy --rule B/S8 --edges wrap -o a.npy")[0] == 0
    assert cli("run - --cells-only -o b.json", "3o!")[0] == 0
    assert (lifestep.read("a.npy").population, Path("b.json").read_text()) == (9, "[[1],[1],[1]]\n")


def test_overwriting_the_input_loses_nothing(cli):
    Path("a.rle").write_text("#N Blinker\n#O Someone\n3o!\nAfterword\n")
    assert cli("run a.rle -o a.rle")[0] == 0
    assert "#N Blinker\n#O Someone\n#C Afterword\n" in Path("a.rle").read_text()
    for name, text, loss in [
        ("b.rle", "x = 3, y = 1, rule = LifeHistory\nABC!", "marked cells"),
        ("b.json", "My board:\n```\n[[1]]\n```", "its comments"),
    ]:
        Path(name).write_text(text)
        status, _, message = cli(f"run {name} -o ./{name}")
        assert (status, Path(name).read_text()) == (2, text)
        assert loss in message


@pytest.mark.parametrize("options", ["-o a.rle", "-o a.rle --settle", "-o a.gif --every 50"])
def test_a_run_that_reaches_max_cells_keeps_what_it_reached(cli, options):
    given = "x = 0, y = 0, rule = B2/S\n2o$bo$3bo!"
    command = f"run - -n 9999 --max-cells 300000 --populations p.csv {options}"
    status, _, summary = cli(command, given)
    reached = int(summary.split("stopped at generation ")[1].split(":")[0])
    expected = lifestep.loads(given).step(reached)
    assert (status, reached > 50, "raise --max-cells" in summary) == (3, True, True)
    assert Path("p.csv").read_text().splitlines()[-1] == f"{reached},{expected.population}"
    if "rle" in options:
        assert (lifestep.read("a.rle"), lifestep.read("a.rle").generation) == (expected, reached)
    else:
        assert Path("a.gif").exists()


def test_a_result_that_outgrows_its_format_is_kept(cli):
    gun, expected = lifestep.dumps(World(GOSPER_GUN, edges="open")), 36 + 5 * 10**11
    Path("a.rle.npz").write_text("someone else's")
    status, _, summary = cli("run - -n 3e12 -o a.rle", gun)
    assert (status, lifestep.read("a.rle1.npz").population) == (3, expected)
    assert summary.endswith("saved as a.rle1.npz instead\n")
    status, printed, _ = cli("run - -n 3e12", gun)
    assert (status, lifestep.loads(printed).population) == (3, expected)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a full device")
@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("run - <&-", 2, "standard input is closed"),
        ("run --soup 1 >&-", 2, "standard output is closed"),
        ("info >&-", 2, "standard output is closed"),
        ("run --soup 1 >/dev/full", 2, "No space left"),
        ("run --soup 1 -o a.rle >&-", 0, "generation 1"),
        ("run --soup 1 2>&-", 0, ""),
        ("run --soup 1 2>/dev/full", 0, ""),
        ("run missing 2>/dev/full", 2, ""),
    ],
)
def test_standard_streams_that_are_closed_or_full(tmp_path, arguments, status, cause):
    command = ["sh", "-c", f'"$0" -m lifestep {arguments}', sys.executable]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (status, bool(cause))
    assert cause in done.stderr


def test_a_picture_at_a_chosen_scale_may_replace_an_old_one(cli):
    for scale in 2, 5:
        assert cli(f"run glider --scale {scale} -o a.png")[0] == 0
        with Image.open("a.png") as image:
            assert image.size == (3 * scale, 3 * scale)


def test_animation(cli):
    _, _, summary = cli("run --soup 1 --size 8x9 -n 7 --every 2 --scale 2 -o a.gif")
    assert summary.startswith("generation 7,")
    with Image.open("a.gif") as image:
        assert (image.n_frames, image.size) == (4, (18, 16))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "required"),
        ("run", "give either a FILE"),
        ("run missing.rle", "missing.rle: No such file"),
        ("run - -n -1", "'-1' is not a whole number"),
        ("run - -n 1.5", "'1.5' is not a whole number"),
        (f"run {FOREVER} -o a.npy", "use .npz or .rle or .mc, or --cells-only"),
        (f"run {FOREVER} -o a.rle --cells-only", "--cells-only is for"),
        (f"run {FOREVER} -o a.gif --cells-only", "--cells-only is for"),
        ("run - --size 3by4", "ROWSxCOLUMNS"),
        ("run - --edges torus", "dead, wrap, open"),
        ("run - --engine steam", "the engines here are"),
        ("run - --density 0.2", "for a soup"),
        ("run - -o a.rle", "cannot hold 2 boards"),
        ("run - --populations p.csv", "takes one board"),
        ("run - --size 3 --edges open", "have no --size"),
        ("run --soup 1 --size 999999", "raise --max-cells"),
        (f"run {FOREVER} -o a.txt", "must end in"),
        (f"run {FOREVER} -o a.cells", "always means Life"),
        (f"run {FOREVER} -o missing/a.rle", "missing/a.rle: No such file"),
        (f"run {FOREVER} --populations missing/p.csv", "missing/p.csv: No such file"),
        (f"run {FOREVER} --edges dead,wrap", "use .npz with -o, or add --cells-only"),
        (f"run {FOREVER} --scale 2", "--scale is for a picture"),
        (f"run {FOREVER} --scale 999 -o a.png", "too large"),
        (f"run {FOREVER} --fps 5", "--fps is for an animation"),
        (f"run {FOREVER} --settle -o a.gif --fps 0", "fps is 0"),
        (f"run {FOREVER} --settle -o a.gif --scale 999", "too large"),
        (f"run {FOREVER} --format png", "invalid choice: 'png'"),
        (f"run {FOREVER} --format rle -o a.rle", "--format is for printing"),
        (f"run {FOREVER} --format rle -o a.gif", "--format is for printing"),
        (f"run {FOREVER} --format mc --cells-only", "--cells-only is for"),
        (f"run {FOREVER} --format json", "cannot hold rule B2/S; use .npz or .rle or .mc, or --c"),
        (f"run {FOREVER} --format cells", "--format cells will not do"),
        ("run - --format rle", "cannot hold 2 boards"),
        ("watch --soup 1", "needs a terminal"),
    ],
)
def test_a_mistake_gets_one_line_before_the_run(cli, arguments, cause):
    status, printed, message = cli(arguments, "[[1]]\n[[0]]\n")
    assert (status, printed, message.count("\n"), os.listdir()) == (2, "", 1, [])
    assert cause in message


def test_info(cli):
    assert cli("info -", "#CXRLE Pos=4,5 Gen=6\n#N Blinker\n3o!")[1].splitlines() == [
        "format:     RLE",
        "size:       1 rows x 3 columns",
        "origin:     row 5, column 4",
        "population: 3",
        "generation: 6",
        "rule:       B3/S23",
        "edges:      open",
        "kind:       oscillator",
        "period:     2",
        "apgcode:    xp2_7",
        "name:       blinker",
        "comment:    Name: Blinker",
    ]
    assert f"{lifestep.engines()[0]} (default)" in cli("info")[1]


@pytest.mark.parametrize(
    "text", ["#C a\x1b[2J\x9b\x07\u202e\no!", "x = 1, y = 1, rule = \x1b[2J\no!", "2o\x1b!"]
)
def test_control_codes_are_spelled_out(cli, text):
    shown = "".join(cli("info -", text)[1:])
    assert r"\x1b" in shown
    assert shown.replace("\n", "").isprintable()


HOSTILE = "a\x1b[2J\x9b\x07\u202e\N{DEGREE SIGN}"


@pytest.mark.parametrize(
    "text", [f"#C {HOSTILE}\no!", f"!{HOSTILE}\nO", f"[M2]\n#C {HOSTILE}\n*$\n4 1 0 0 0\n"]
)
def test_a_result_is_text_on_a_terminal_and_whole_elsewhere(cli, monkeypatch, text):
    piped = cli("run - -n 0", text)[1]
    assert HOSTILE in piped
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    spelled_out = r"a\x1b[2J\x9b\x07\u202e" "\N{DEGREE SIGN}"
    assert cli("run - -n 0", text)[1] == piped.replace(HOSTILE, spelled_out)
    assert cli("run - -n 0 -o a.rle", text)[0] == 0
    assert lifestep.read("a.rle").comments == (HOSTILE,)


@pytest.mark.skipif(sys.platform == "win32", reason="no file can have such a name")
def test_the_name_of_a_file_is_text_on_a_terminal_and_whole_in_csv(cli, monkeypatch):
    Path(HOSTILE).write_text("2o$2o!")
    assert cli(f"census {HOSTILE} --csv")[1].endswith(f",{HOSTILE}\n")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for command in "census {} --csv", "census {}", "run {}.rle", "info glider --rule {}":
        shown = "".join(cli(command.format(HOSTILE))[1:])
        assert (r"\x1b" in shown, shown.replace("\n", "").isprintable()) == (True, True)


def test_importing_the_package_leaves_slow_modules_alone():
    code = "import sys, numpy; a = {*sys.modules}; import lifestep; print(*sys.modules.keys() - a)"
    added = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "lifestep" in added
    assert {"PIL", "argparse", "av", "gzip", "json", "prompt_toolkit", "tqdm"}.isdisjoint(added)
