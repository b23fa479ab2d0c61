"""`lifestep watch`, in a real terminal."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from boards import GLIDER, GOSPER_GUN
from oracle import evolve

import lifestep
from lifestep import World

pytestmark = pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")

PROMPT = r"^ready\s*\Z"
PYTHON = shlex.quote(sys.executable)
HALVES = " \N{UPPER HALF BLOCK}\N{LOWER HALF BLOCK}\N{FULL BLOCK}"


class Terminal:
    """A shell on 80 x 24 characters, in a tmux server of its own."""

    def __init__(self, folder):
        self.folder = folder
        size = "-x", "80", "-y", "24"
        self.tmux("new-session", "-d", *size, "-c", str(folder), "env PS1='ready ' sh -i")
        self.wait_for("ready")

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-f", os.devnull, "-S", "socket", *arguments]
        environment = {**os.environ, "PYTHONUTF8": "1", "TMUX": "", "COLUMNS": "", "LINES": ""}
        return subprocess.check_output(command, cwd=self.folder, env=environment, encoding="utf-8")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def watch(self, arguments, before=""):
        self.press(f"{before}{PYTHON} -m lifestep watch {arguments}", "Enter")

    def wait_for(self, wanted):
        """The screen, once it matches a pattern or satisfies a function."""
        test = wanted if callable(wanted) else re.compile(wanted, re.MULTILINE).search
        deadline = time.monotonic() + 60
        while not test(screen := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.02)
        return screen

    def exit_status(self):
        self.wait_for(PROMPT)
        assert (
            self.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}") == "0 1 1\n"
        )
        self.press("echo status $?; stty -a | grep -o ' echo '", "Enter")
        screen = self.wait_for(ending := r"^status (\d+)\n echo\nready\s*\Z")
        assert "Traceback" not in screen
        return int(re.search(ending, screen, re.MULTILINE)[1])


@pytest.fixture
def terminal(tmp_path):
    terminal = Terminal(tmp_path)
    yield terminal
    terminal.tmux("kill-server")


def cells(screen):
    lines = [line.ljust(80) for line in screen.splitlines()[:-2]]
    codes = np.array([[HALVES.find(glyph) for glyph in line] for line in lines])
    return np.stack([codes % 2, codes // 2], 1).reshape(-1, 80)


def pattern(screen):
    """The place of the live cells, and what they are."""
    world = World(np.maximum(cells(screen), 0), edges="open")
    return world.origin, world.to_numpy().tolist()


def generation(screen):
    return int(re.search(r"^gen ([\d,]+)", screen, re.MULTILINE)[1].replace(",", ""))


def test_a_soup_is_shown_paused_and_stepped(terminal):
    terminal.watch("")
    terminal.wait_for(r"^gen [2-9].*10 fps.*\nq quit  space pause  n step.*speed.*pan.*zoom.*fit$")
    terminal.press("Space")
    paused = terminal.wait_for("paused")
    terminal.press("+", "+", "n", "n")
    stepped = terminal.wait_for(f"^gen {generation(paused) + 8} .*step 4  paused")
    assert np.array_equal(cells(stepped), evolve(cells(paused), 8))
    terminal.press("-", "-", "-", "Space")
    terminal.wait_for("step 1  5 fps")
    terminal.press("q")
    seed = re.search(r"from --soup (\d+)", terminal.wait_for(PROMPT).replace("\n", ""))[1]
    soup = lifestep.soup((44, 80), rng=int(seed))
    assert np.array_equal(cells(paused), evolve(soup, generation(paused)))
    assert terminal.exit_status() == 0


def test_panning_zooming_and_resizing_a_pattern_from_a_pipe(terminal):
    terminal.watch("- --fps 0.01", before="echo 'bo$2bo$3o!' | ")
    (top, left), glider = pattern(terminal.wait_for("f fit"))
    assert glider == GLIDER
    terminal.press("Left", "Down")
    terminal.wait_for(lambda screen: pattern(screen) == ((top - 10, left + 20), GLIDER))
    terminal.press("f", "i")
    assert pattern(terminal.wait_for("zoom 2:1"))[1] == np.kron(GLIDER, [[1, 1], [1, 1]]).tolist()
    terminal.press("o", "o")
    assert "\u282c\u2806" in terminal.wait_for("zoom 1:2")
    terminal.press("f")
    terminal.wait_for(lambda screen: pattern(screen) == ((top, left), GLIDER))
    terminal.tmux("resize-window", "-x", "40", "-y", "14")
    terminal.wait_for(lambda screen: pattern(screen) == ((top - 10, left - 20), GLIDER))


def test_a_growing_pattern_is_followed_to_a_billion(terminal, tmp_path):
    lifestep.write(tmp_path / "gun.rle", gun := World(GOSPER_GUN, edges="open"))
    terminal.watch("gun.rle --every 1e8 --fps 0.01")
    terminal.wait_for("f fit")
    terminal.press(*"n" * 10)
    screen = terminal.wait_for(f"^gen 1,000,000,000  pop {gun.step(10**9).population:,} ")
    starts = [len(line) - len(line.lstrip()) for line in screen.splitlines()[:-2] if line]
    assert len(starts) > 10
    assert set(np.diff(starts)) <= {1, 2}  # a diagonal line of gliders


def test_the_end_of_the_run_and_the_storage_limit(terminal):
    terminal.watch("--soup 1 -n 7 --every 2 --fps 1000")
    terminal.wait_for("^generation 7, population")
    assert terminal.exit_status() == 0
    terminal.watch("--soup 1 --rule B2/S --edges open --max-cells 300000 --every 1e6")
    terminal.wait_for("^lifestep: .*cells of storage")
    assert terminal.exit_status() == 2


@pytest.mark.parametrize(("ending", "status"), [("C-c", 0), (signal.SIGTERM, 143)])
def test_a_step_without_end_can_be_suspended_and_stopped(terminal, tmp_path, ending, status):
    noting = """sh -c 'echo $$ >pid; exec "$0" "$@"' """
    terminal.watch("--soup 1 --size 500 --rule B2/S --edges wrap --every 1e15", before=noting)
    terminal.wait_for("^gen [1-9]")
    terminal.press("C-z")
    terminal.wait_for(PROMPT)
    terminal.press("fg", "Enter")
    terminal.wait_for("f fit")
    if status:
        os.kill(int((tmp_path / "pid").read_text()), ending)
    else:
        terminal.press(ending)
    assert terminal.exit_status() == status
