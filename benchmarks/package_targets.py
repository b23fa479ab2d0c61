"""Another compiler, importing, and Ctrl-C."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import lifestep
from benchmarks.peers import ours
from benchmarks.step_targets import LARGE_SHAPES, bare, numba_steps, squares, title
from benchmarks.targets import Limit, Race, Target
from benchmarks.timing import Work
from lifestep import _kernel


def _build(compiler: str, folder: str) -> None:
    build = ["setup.py", "build_ext", "--build-lib", folder, "--build-temp", folder]
    environment = os.environ | {"CC": compiler, "LIFESTEP_REQUIRE_COMPILED": "1"}
    checkout = Path(__file__).parent.parent
    subprocess.run(
        [sys.executable, *build], cwd=checkout, env=environment, check=True, capture_output=True
    )


def _load(engine: str, folder: str) -> Any:
    name = engine.replace("-", "_")
    (path,) = Path(folder).glob(f"lifestep/_kernel/{name}.*")
    spec = spec_from_file_location(f"built.{name}", path)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def clang() -> Iterator[Target]:
    """A fresh clang build beside the installed one, as two more engines."""
    if not shutil.which("clang"):
        return
    names = (*_kernel.installed(), "clang", "clang-in-cell")
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(_kernel, "installed", lambda: names),
    ):
        _build("clang", folder)
        sys.modules["lifestep._kernel.clang"] = _load(lifestep.engines()[0], folder)
        sys.modules["lifestep._kernel.clang_in_cell"] = _load("in-cell", folder)
        for work, dtype in (
            (Work((1024, 1024), 200), "uint8"),
            (Work((4096, 4096), 200, rule="B3678/S34678"), "uint8"),
            (Work((25, 25), 200), "uint8"),
            (Work((1000, 1000)), "uint8"),
            (Work((1000, 1000)), "float64"),
            (Work((50_000, 25, 25)), "uint8"),
            (Work((50_000, 25, 25), 100), "uint8"),
        ):
            prepare = partial(np.array, dtype=dtype)
            built, installed = (
                ours(name, prepare, engine=engine).enter(work)
                for name, engine in (("clang", "clang"), ("installed build", None))
            )
            yield Race(title(work, dtype, "clang"), built, installed, 0.8)
        for work in map(Work, [*squares(256, 1024), *LARGE_SHAPES]):
            built = bare("clang", partial(lifestep.step, engine="clang-in-cell"), work)
            yield Race(title(work, "in-cell", "clang"), built, numba_steps(work))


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


GROUPS = [clang, responsiveness]
