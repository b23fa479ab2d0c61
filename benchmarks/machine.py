"""What the figures were measured on, and what that machine could do at best."""

import os
import platform
import shutil
import subprocess
import sysconfig
import tempfile
import timeit
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import numpy as np

import lifestep
from benchmarks.peers import ours
from benchmarks.timing import Work, race, spread

PACKAGES = "numpy scipy opencv-python-headless numba jax cellpylib dask"

# Vector instructions for one vector of Life. On Arm, the store takes a vector pipe too.
_OPERATIONS = {"neon-sha3": 12, "avx512": 7.5, "neon": 13, "avx2": 17, "sse2": 17, "scalar": 17}
_FLAGS = {"avx2": "-mavx2", "avx512": "-mavx512bw", "neon-sha3": "-march=armv8.2-a+sha3"}


def _first_line(*command: str, containing: str = "") -> str:
    if not shutil.which(command[0]):
        return "unknown"
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    lines = (result.stdout + result.stderr).splitlines()
    return next((" ".join(line.split()) for line in lines if containing in line), "unknown")


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def describe() -> dict[str, Any]:
    compiler = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cl"
    return {
        "cpu": _first_line("lscpu", containing="Model name").removeprefix("Model name: "),
        "architecture": platform.machine(),
        "cores": os.cpu_count(),
        "system": platform.system(),
        "compiler": _first_line(compiler.split()[0], "--version"),
        "python": platform.python_version(),
        "engines": lifestep.engines(),
        "golly": _first_line("bgolly", containing="bgolly"),
        "versions": {"lifestep": lifestep.__version__}
        | {package: _version(package) for package in PACKAGES.split()},
    }


def _vector_operations_per_second(engine: str) -> tuple[float, int]:
    """Builds vector_rate.pyx on the kernel's own vector header."""
    import pyximport

    header = Path(__file__).parent.parent / "src/lifestep/_engines/kernel"
    macro = f"-DLIFESTEP_{engine.upper().replace('-', '_')}"
    os.environ["CFLAGS"] = f"-O3 -fno-tree-vectorize -I{header} {macro} {_FLAGS.get(engine, '')}"
    with tempfile.TemporaryDirectory() as folder:
        pyximport.install(build_dir=folder, language_level=3)
        from benchmarks import vector_rate
    turns = 10**7
    took = min(timeit.repeat(lambda: vector_rate.churn(turns), number=1, repeat=5))
    return turns * vector_rate.OPERATIONS_PER_TURN / took, vector_rate.VECTOR_BYTES


def _rate(work: Work) -> float:
    (times,) = race([ours().enter(work)])
    return work.updates / spread(times)[0]


def report_limits() -> None:
    engine = lifestep.engines()[0]
    operations, vector_bytes = _vector_operations_per_second(engine)
    large = Work((16384, 16384))
    words = large.start.copy().view(np.uint64)
    read, rewrite = (
        large.cells / min(timeit.repeat(call, number=1, repeat=7))
        for call in (lambda: np.bitwise_or.reduce(words, None), lambda: np.invert(words, out=words))
    )
    print(f"{engine}: {operations / 1e9:.3g} G vector operations a second")
    print(f"memory: {read / 1e9:.3g} GB/s to read, {rewrite / 1e9:.3g} GB/s to read and rewrite")
    compute = operations * 8 * vector_bytes / _OPERATIONS[engine]
    for work, limit, reason in (
        (Work((1024, 1024), 200), compute, f"{_OPERATIONS[engine]} operations a vector"),
        (Work((16384, 16384), 200), compute, f"{_OPERATIONS[engine]} operations a vector"),
        (large, 1 / (1 / read + 1 / rewrite), "one read to check, then one rewrite"),
    ):
        rate = _rate(work)
        print(
            f"{work.shape[0]} squared, {work.generations} gen: {rate / 1e9:.3g} G a second, "
            f"{rate / limit:.0%} of {limit / 1e9:.3g} G ({reason})"
        )
