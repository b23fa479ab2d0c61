"""Golly, through its command-line program `bgolly`."""

import math
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import lifestep
from benchmarks.timing import Entrant

PRESENT = shutil.which("bgolly") is not None
PATTERNS = Path("/usr/share/golly/Patterns")  # where Debian installs them


def _bgolly(path: Path, generations: int, *options: str | Path) -> None:
    algorithm = "HashLife" if path.suffix == ".mc" else "QuickLife"
    command = ["bgolly", "-a", algorithm, "-m", str(generations), "-q", "-q", *options, path]
    subprocess.run(command, check=True, capture_output=True)


def _at_the_origin(world: lifestep.World) -> lifestep.World:
    return world.moved(*(-start for start in world.origin))


def enter(world: lifestep.World, generations: int, checked: int | None = None) -> Entrant:
    """Golly on the same world, less its time to read it. Its check may stop at `checked`."""
    checked = checked or generations
    folder = tempfile.TemporaryDirectory()

    def prepare() -> Path:
        path = Path(folder.name, "start.rle")
        if not path.exists():
            lifestep.write(path, world)
        return path

    def run_and_save(path: Path) -> Path:
        _bgolly(path, checked, "-o", end := path.with_name("end.rle"))
        return end

    def verify(end: Path) -> bool:
        # Golly writes no position, so the live cells are compared wherever they lie.
        theirs, ours = lifestep.read(end, edges="open"), world.copy().step(checked)
        return _at_the_origin(theirs) == _at_the_origin(lifestep.World(ours, edges="open"))

    return Entrant(
        f"Golly, {world.edges}",
        prepare,
        lambda path: _bgolly(path, generations),
        verify,
        rehearse=run_and_save,
        idle=lambda path: _bgolly(path, 0),
    )


def rewrite(source: Path, target: Path) -> None:
    """Read a file and write it again."""
    _bgolly(source, 0, "-o", target)


class Method(NamedTuple):
    """One way for Golly to advance a file."""

    algorithm: str
    path: Path
    generations: int
    step: int

    def command(self, generations: int, *options: str | Path) -> list[str | Path]:
        counts = ["-m", str(generations), "-i", str(self.step)]
        return ["bgolly", "-a", self.algorithm, "-M", "4000", *counts, *options, self.path]

    def seconds(self, patience: float | None = None) -> float:
        """Less the time to read the file; infinite if that is more than `patience`."""
        reading = least_seconds(self.command(0, "-q", "-q"))
        limit = patience and patience + reading
        return least_seconds(self.command(self.generations, "-q", "-q"), limit) - reading

    def finish(self) -> tuple[lifestep.World, int]:
        """The last generation, and the most bytes that the process held. RLE loses its place."""
        end, peak = self.path.with_stem("golly"), self.path.with_name("peak")
        command = self.command(self.generations, "-q", "-q", "-o", end)
        subprocess.run(["time", "-f%M", "-o", peak, *command], check=True, capture_output=True)
        return lifestep.read(end), 1024 * int(peak.read_text())


def least_seconds(command: list[str | Path], limit: float | None = None) -> float:
    """The best of as many runs as fit a quarter of a second."""
    times: list[float] = []
    while sum(times) < 0.25 and len(times) < 15:
        start = time.perf_counter()
        try:
            subprocess.run(command, check=True, capture_output=True, timeout=limit)
        except subprocess.TimeoutExpired:
            return min(times, default=math.inf)
        times.append(time.perf_counter() - start)
    return min(times)


def fastest(methods: list[Method], patience: float | None = None) -> tuple[Method, float]:
    """Each is given up once it has taken as long as the best before it."""
    best, least = methods[0], methods[0].seconds(patience)
    for method in methods[1:]:
        if (seconds := method.seconds(min(least + 0.02, patience or math.inf))) < least:
            best, least = method, seconds
    return best, least
