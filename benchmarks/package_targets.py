"""Importing, and Ctrl-C."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

import lifestep
from benchmarks.targets import Limit, Target
from benchmarks.timing import Work


def _import_milliseconds() -> float:
    code = "import numpy, time; t = time.time(); import lifestep; print(time.time() - t)"
    with tempfile.TemporaryDirectory() as folder:  # an installed package has its bytecode
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        command = [sys.executable, "-c", code]
        runs = [float(subprocess.check_output(command, env=environment)) for _ in range(8)][1:]
    return 1000 * float(np.median(runs))


def _slowest_answer_to_ctrl_c(work: Work, **options: Any) -> float:
    sent, waits = [], []

    def press() -> None:
        sent.append(time.perf_counter())
        signal.raise_signal(signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    for delay in np.linspace(0.1, 0.3, 7):
        board = work.start.copy()
        with suppress(KeyboardInterrupt):
            threading.Timer(delay, press).start()
            lifestep.step(board, 10**9, rule=work.rule, edges="wrap", **options)
        waits.append(time.perf_counter() - sent[-1])
    signal.signal(signal.SIGINT, handler)
    return max(waits)


def responsiveness() -> Iterator[Target]:
    """A Ctrl-C figure is the slowest of seven answers."""
    yield Limit("import, after NumPy", _import_milliseconds, 30, "ms")
    for shape, options in (
        ((16384, 16384), {}),
        ((16384, 16384), {"workers": 2}),
        ((50_000, 25, 25), {}),
        ((4096, 4096), {"engine": "scalar"}),
    ):
        wait = partial(_slowest_answer_to_ctrl_c, Work(shape, rule="B34/S34"), **options)
        remarks = [f"{key}={value}" for key, value in options.items()]
        yield Limit(", ".join(["x".join(map(str, shape)), *remarks, "Ctrl-C"]), wait, 0.2, "s")


GROUPS = [responsiveness]
