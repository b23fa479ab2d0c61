"""What the machine could do at best, and the share of it that lifestep reaches."""

import os
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import numpy as np

import lifestep
from benchmarks.peers import ours
from benchmarks.step_targets import title
from benchmarks.targets import Measured, Result, Target
from benchmarks.timing import Work, race, show_time, spread

# Vector instructions for one vector of Life. On Arm, the store takes a vector pipe too.
_OPERATIONS = {"neon-sha3": 12, "avx512": 7.5, "neon": 13, "avx2": 17, "sse2": 17, "scalar": 17}
_FLAGS = {"avx2": "-mavx2", "avx512": "-mavx512bw", "neon-sha3": "-march=armv8.2-a+sha3"}


def _vector_operations_per_second(engine: str) -> tuple[float, int]:
    """Builds vector_rate.pyx on the kernel's own vector header."""
    import pyximport

    header = Path(__file__).parent.parent / "src/lifestep/_kernel"
    macro = f"-DLIFESTEP_{engine.upper().replace('-', '_')}"
    flags = f"-O3 -fno-tree-vectorize -I{header} {macro} {_FLAGS.get(engine, '')}"
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, CFLAGS=flags):
        pyximport.install(build_dir=folder, language_level=3)
        from benchmarks import vector_rate
    turns = 10**7
    took = min(timeit.repeat(lambda: vector_rate.churn(turns), number=1, repeat=5))
    return turns * vector_rate.OPERATIONS_PER_TURN / took, vector_rate.VECTOR_BYTES


def limits() -> Iterator[Target]:
    """Many generations are limited by vector operations, and one generation by memory."""
    engine = lifestep.engines()[0]
    operations, vector_bytes = _vector_operations_per_second(engine)
    large = Work((16384, 16384))
    words = large.start.copy().view(np.uint64)
    read, rewrite = (
        large.cells / min(timeit.repeat(call, number=1, repeat=7))
        for call in (lambda: np.bitwise_or.reduce(words, None), lambda: np.invert(words, out=words))
    )
    compute = operations * 8 * vector_bytes / _OPERATIONS[engine]
    gates = f"{_OPERATIONS[engine]} operations a vector, at {operations / 1e9:.3g} G a second"
    passes = f"a read at {read / 1e9:.3g} GB/s, then a rewrite at {rewrite / 1e9:.3g} GB/s"
    for work, limit, reason in (
        (Work((1024, 1024), 200), compute, gates),
        (Work((16384, 16384), 200), compute, gates),
        (large, 1 / (1 / read + 1 / rewrite), passes),
    ):
        took = spread(race([ours().enter(work)])[0])[0]
        share = f"{work.updates / took / limit:.0%} of {limit / 1e9:.3g} G updates a second"
        yield Measured(Result(title(work), show_time(took), reason, share, "", True))


GROUPS = [limits]
