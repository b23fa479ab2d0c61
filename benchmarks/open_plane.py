"""Running one file on the open plane with Golly and with lifestep. Needs Linux and GNU time."""

import math
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import lifestep
from benchmarks import golly
from lifestep import World

R_PENTOMINO = "b2o$2o$bo!"
GOSPER_GUN = (
    "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$10bo5bo7bo$"
    "11bo3bo$12b2o!"
)
READY = golly.PRESENT and golly.PATTERNS.exists() and shutil.which("time") is not None


POWERS = 10, 14, 18, 22, 26  # of two, for the generations of the study
PATIENCE = 5  # seconds; after a longer run, the study tries no more generations

# One call in a new process: its seconds, and the bytes by which it raised the process's peak.
COLD_STEP = """
import sys, time, lifestep
def held(name):
    return 1024 * int(open("/proc/self/status").read().partition(name + ":")[2].split()[0])
world, generations = lifestep.read(sys.argv[1]), int(sys.argv[2])
before, start = held("VmRSS"), time.perf_counter()
world.step(generations)
print(time.perf_counter() - start, held("VmHWM") - before)
"""


def pattern(name: str) -> World:
    return lifestep.read(next(golly.PATTERNS.rglob(f"{name}.*")))


def methods(
    world: World, generations: int, folder: Path
) -> tuple[list[golly.Method], list[golly.Method]]:
    """The ways to run QuickLife, and HashLife."""
    lifestep.write(macrocell := folder / "start.mc", world)
    lifestep.write(rle := folder / "start.rle", world)
    steps = [generations, generations // 64] if generations % 64 == 0 else [generations]
    hashing = [golly.Method("HashLife", macrocell, generations, step) for step in steps]
    return [golly.Method("QuickLife", rle, generations, generations)], hashing


def check(method: golly.Method) -> int:
    """That Golly ends with our cells. Gives the most bytes that it held."""
    theirs, peak = method.finish()
    ours = lifestep.read(method.path).step(method.generations)
    if not (theirs == ours if method.algorithm == "HashLife" else _same_shape(theirs, ours)):
        raise AssertionError("Golly gave different cells")
    return peak


def _same_shape(one: World, other: World) -> bool:
    return np.array_equal(one.coordinates() - one.origin, other.coordinates() - other.origin)


def cold_step(path: Path, generations: int) -> list[float]:
    """What `COLD_STEP` prints, at its best."""
    runs: list[list[float]] = []
    while len(runs) < 3 and sum(seconds for seconds, _ in runs) < 0.25:
        command = [sys.executable, "-c", COLD_STEP, path, str(generations)]
        runs.append([float(word) for word in subprocess.check_output(command).split()])
    return min(runs)


def measurements(powers: tuple[int, ...] = POWERS) -> Iterator[dict[str, Any]]:
    """For the study: each algorithm on ever longer runs, until it is too slow."""
    for title, world in {
        "R-pentomino": lifestep.loads(R_PENTOMINO),
        "soup of 512²": World(lifestep.soup((512, 512), rng=7), edges="open"),
        "`puffer-train`": pattern("puffer-train"),
        "`rake-breeder`": pattern("rake-breeder"),
    }.items():
        seconds = dict.fromkeys(["lifestep", "QuickLife", "HashLife"], 0.0)
        for power in powers:
            print(f"{title}, 2^{power} generations", file=sys.stderr)
            with tempfile.TemporaryDirectory() as folder:
                for ways in methods(world, 2**power, Path(folder)):
                    if seconds[name := ways[0].algorithm] < math.inf:
                        method, seconds[name] = golly.fastest(ways, PATIENCE)
                        if seconds[name] < math.inf:
                            check(method)
                seconds["lifestep"] = cold_step(ways[0].path, 2**power)[0]
            for name, took in seconds.items():
                known = took if took < math.inf else None
                yield {"pattern": title, "power": power, "name": name, "seconds": known}
