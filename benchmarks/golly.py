"""Golly, through its command-line program `bgolly`."""

import math
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

import lifestep
from benchmarks.targets import Entrant
from lifestep import World

PATTERNS = Path("/usr/share/golly/Patterns")  # where Debian installs them


def pattern(name: str) -> World:
    return lifestep.read(next(PATTERNS.rglob(f"{name}.*"), PATTERNS / name))


def run(path: Path, generations: int, *options: str | Path, timeout: float | None = None) -> None:
    """Advance a macrocell file with HashLife, and any other with QuickLife."""
    command = ["bgolly", "-a", algorithm(path), "-M", "4000", "-m", str(generations), "-q", "-q"]
    subprocess.run([*command, *options, path], check=True, capture_output=True, timeout=timeout)


def algorithm(path: Path) -> str:
    return "HashLife" if path.suffix == ".mc" else "QuickLife"


def agrees(path: Path, generations: int, *options: str) -> bool:
    """Whether Golly and lifestep advance a file to the same cells."""
    with ThreadPoolExecutor() as pool:  # Nothing is being timed, so both may run at once.
        golly = pool.submit(run, path, generations, *options, "-o", end := path.with_stem("end"))
        ours = lifestep.read(path).step(generations)
        golly.result()
    theirs = lifestep.read(end)
    if path.suffix == ".mc":
        return theirs == ours
    return np.array_equal(_from_corner(theirs), _from_corner(ours))  # Its RLE has no position.


def _from_corner(world: World) -> np.ndarray:
    cells = world.coordinates()
    return cells - cells.min(axis=0) if len(cells) else cells


def enter(name: str, world: World, generations: int, checked: int) -> Entrant:
    """QuickLife, less its time to read the world. It is compared after `checked` generations."""
    folder = tempfile.TemporaryDirectory()
    lifestep.write(Path(folder.name, "start.rle"), world)
    return Entrant(
        name,
        lambda _: Path(folder.name, "start.rle"),  # This keeps the folder for as long as needed.
        lambda path: run(path, generations),
        lambda path: agrees(path, checked),
        idle=lambda path: run(path, 0),
    )


class Method(NamedTuple):
    """One way for Golly to advance a file: `step` generations at a time."""

    path: Path
    generations: int
    step: int

    def seconds(self, patience: float) -> float:
        """Less the time to read the file; infinite if that is more than `patience`."""
        reading = self._least_seconds(0, None)
        return self._least_seconds(self.generations, patience + reading) - reading

    def _least_seconds(self, generations: int, timeout: float | None) -> float:
        """The best of as many runs as fit a quarter of a second."""
        times: list[float] = []
        while sum(times) < 0.25 and len(times) < 15:
            start = time.perf_counter()
            try:
                run(self.path, generations, "-i", str(self.step), timeout=timeout)
            except subprocess.TimeoutExpired:
                break
            times.append(time.perf_counter() - start)
        return min(times, default=math.inf)


def fastest(methods: list[Method], patience: float = 10) -> tuple[Method, float]:
    """Each is given up once it has taken as long as the best before it, or `patience` seconds.

    If all are given up, they are tried again with more patience.
    """
    best, least = methods[0], math.inf
    for method in methods:
        if (seconds := method.seconds(min(least + 0.02, patience))) < least:
            best, least = method, seconds
    return (best, least) if least < math.inf else fastest(methods, 4 * patience)
