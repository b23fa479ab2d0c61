"""The library leaves its caller's process as it found it."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import numpy as np
import pytest
from boards import random_cells
from oracle import evolve

from lifestep import World, step

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")

EVERY_KIND_OF_WRITE = """
import lifestep, numpy as np
for engine in lifestep.engines():
    lifestep.step(lifestep.soup((300, 25, 25)), 3, engine=engine)
    lifestep.step([[1, 1], [1, 0]], engine=engine)
lifestep.step(np.int16(lifestep.soup((3000, 3000))), workers=2)
world = lifestep.World(lifestep.soup((2000, 2000)), workers=2).step(40, progress=True)
world[:] = 1
"""


def run(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done


@posix_only
def test_a_handler_installed_from_c_stays():
    # Dumping a thread that is just ending can crash Python itself.
    before = "import faulthandler, signal; faulthandler.register(signal.SIGINT, all_threads=False)"
    after = "signal.raise_signal(signal.SIGINT)"
    assert "most recent call first" in run(before + EVERY_KIND_OF_WRITE + after).stderr


def test_no_handler_thread_or_start_method_is_set():
    before = "import multiprocessing, signal, threading; signal.signal = None"
    after = "multiprocessing.set_start_method('spawn'); print(len(threading.enumerate()))"
    assert run(before + EVERY_KIND_OF_WRITE + after).stdout == "1\n"


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="NumPy may refuse a subinterpreter")
def test_in_a_subinterpreter():
    pytest.importorskip("_testcapi", reason="this Python cannot start a subinterpreter")
    work = (
        "import lifestep; print(lifestep.step(lifestep.soup((900, 25, 25), 1.0)).sum(), flush=True)"
    )
    assert run(f"import _testcapi; _testcapi.run_in_subinterp({work!r})").stdout == "3600\n"


@pytest.fixture
def time_out():
    """Runs work under a timer whose handler raises, again and again if given an interval."""
    armed = []

    def handler(number, frame):
        if armed and frame.f_globals["__name__"].startswith("lifestep"):
            raise TimeoutError

    def time_out(work, delay, interval=0):
        try:
            armed.append(True)
            signal.setitimer(signal.ITIMER_REAL, delay, interval)
            work()
        except TimeoutError as error:
            return error
        finally:
            armed.clear()
            signal.setitimer(signal.ITIMER_REAL, 0)

    old = signal.signal(signal.SIGALRM, handler)
    yield time_out
    assert signal.signal(signal.SIGALRM, old) is handler
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@posix_only
def test_a_write_that_times_out_is_all_or_nothing(packed_engine, time_out):
    cells = random_cells((1500, 1500))
    world, stopped = World.empty(cells.shape, engine=packed_engine), 0
    for delay in np.geomspace(2e-5, 3e-3, 25):
        world[...] = 0
        stopped += bool(time_out(lambda: world.__setitem__(np.s_[:, 1:], cells[:, 1:]), delay))
        assert world.population in (0, cells[:, 1:].sum())
    assert stopped


@posix_only
@pytest.mark.usefixtures("general_path")
@pytest.mark.parametrize(
    ("shape", "dtype", "generations", "workers"),
    [((2000, 2000), "i2", 1, 1), ((5000, 25, 25), "u1", 1, 1), ((2100, 4100), "i2", 2, 2)],
)
def test_a_storm_of_timeouts_leaves_a_whole_generation(
    time_out, shape, dtype, generations, workers
):
    cells, stopped = random_cells(shape).astype(dtype), 0
    states = [step(cells.copy(), n) for n in range(generations + 1)]
    for delay in np.geomspace(1e-4, 1e-2, 15):
        board = cells.copy()
        stopped += bool(
            time_out(
                lambda b=board: step(b, generations, workers=workers, progress=bool), delay, 5e-4
            )
        )
        assert any(np.array_equal(board, state) for state in states)
    assert stopped


def in_a_child(work):
    """The exit status: 0 if the work says True, 2 if it names the fork, and -14 if it hangs."""
    if (child := os.fork()) == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(20)
        status = 1
        with suppress(BaseException):
            try:
                status = 0 if work() else 1
            except RuntimeError as error:
                status = 2 if "when the process forked" in str(error) else 1
        os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@posix_only
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_forked_child_never_waits_for_a_thread_that_is_gone():
    cells = random_cells((50, 50))
    world, idle, inside, release = World(cells), World(cells), threading.Event(), threading.Event()

    def pause(done):
        inside.set()
        release.wait()

    def from_a_new_thread():
        errors = []
        threading.excepthook = errors.append
        (thread := threading.Thread(target=world.step)).start()
        thread.join()
        raise errors[0].exc_value

    (stepper := threading.Thread(target=world.step, kwargs={"progress": pause})).start()
    try:
        inside.wait()
        assert in_a_child(lambda: world.population) == 2
        assert in_a_child(from_a_new_thread) == 2
        assert in_a_child(lambda: np.array_equal(idle.step(), evolve(cells))) == 0
    finally:
        release.set()
        stepper.join()
    assert in_a_child(lambda: np.array_equal(world.step(), evolve(cells, 2))) == 0


@posix_only
def test_a_fork_from_a_progress_callback_can_use_its_world():
    world, statuses = World([[1, 1], [1, 0]]), []
    world.step(progress=lambda done: statuses.append(in_a_child(lambda: world.population == 4)))
    assert statuses == [0]
