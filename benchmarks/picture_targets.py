"""Animations and pictures, against the few lines of NumPy and Pillow that would do the same."""

import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence

import lifestep
from benchmarks.baselines import numpy_step
from benchmarks.step_targets import title
from benchmarks.targets import Limit, Race, Target
from benchmarks.timing import Entrant, Work


def _race(work: Work, ending: str, side: int, scale: int, ours: Callable) -> Race:
    """A dot is so many cells a `side`, and `scale` pixels."""
    folder = tempfile.TemporaryDirectory()

    def by_hand(path: Path, cells: np.ndarray) -> None:
        images = []
        for generation in range(work.generations + 1):
            if generation:
                numpy_step(cells)
            image = Image.fromarray(255 - 255 * cells).reduce(side)
            images.append(image.resize([scale * each for each in image.size], Image.NEAREST))
        images[0].save(path, save_all=len(images) > 1, append_images=images[1:])

    def enter(name: str, save: Callable) -> Entrant:
        def run(cells: np.ndarray) -> Path:
            save(path := Path(folder.name, f"picture.{ending}"), cells)
            return path

        return Entrant(name, work.start.copy, run, verify, vary=work.varied(np.copy))

    def verify(path: Path) -> bool:
        with Image.open(path) as image:
            *_, last = (np.array(each.convert("L")) for each in ImageSequence.Iterator(image))
        alive = work.end.reshape(len(work.end) // side, side, -1, side).any((1, 3))
        return np.array_equal(last[::scale, ::scale] < last.max(), alive)

    return Race(title(work, ending.upper()), enter("lifestep", ours), enter("by hand", by_hand))


def _slowest_answer_to_ctrl_c(ending: str) -> float:
    world = lifestep.World(lifestep.soup((2048, 2048), rng=1), edges="wrap")
    waits = []
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as folder:
        for delay in np.linspace(0.2, 0.8, 5):
            due = time.perf_counter() + delay
            with suppress(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, delay)
                lifestep.animate(Path(folder, f"film.{ending}"), world, 10**6)
            waits.append(time.perf_counter() - due)
    signal.signal(signal.SIGALRM, usual)
    return max(waits)


def pictures() -> Iterator[Target]:
    """Small boards are enlarged, and large ones reduced. Most of the time goes on compression."""
    for work, side, scale in (
        (Work((90, 150), 100), 1, 4),
        (Work((700, 900), 20), 1, 1),
        (Work((6000, 5100), 5), 3, 1),
    ):
        yield _race(
            work, "gif", side, scale, partial(lifestep.animate, generations=work.generations)
        )
    for work, side, scale in (Work((90, 150), 0), 1, 4), (Work((6000, 5100), 0), 3, 1):
        yield _race(work, "png", side, scale, lifestep.write)
    for ending in ["gif", "mp4"] if find_spec("av") else ["gif"]:
        wait = partial(_slowest_answer_to_ctrl_c, ending)
        yield Limit(f"2048x2048, {ending.upper()}, slowest of five Ctrl-Cs", wait, 0.2, "s")


GROUPS = [pictures]
