"""The open plane, against the better of Golly's two algorithms.

Where generations are raced, lifestep's time is one call of `step` in a new process that has just
read the file, and Golly must end with the same cells. Golly runs with `-M 4000`, by the fastest of
QuickLife, HashLife in one step and HashLife in 64 steps. Short runs are the best of several. The
other tables give the median of rounds in one process, each on a fresh copy.
"""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

import numpy as np

import lifestep
from benchmarks import golly
from benchmarks.open_plane import GOSPER_GUN, R_PENTOMINO, READY, check, cold_step, methods, pattern
from benchmarks.targets import Measured, Race, Result
from benchmarks.timing import Entrant, show_time
from lifestep import World

# Golly's patterns, each with the logarithm of its generations.
ENGINEERED = {
    "metapixel-galaxy": 20,
    "metacatacryst": 32,
    "catacryst": 22,
    "gotts-dots": 40,
    "unlimited-novelty": 18,
    "hexadecimal": 14,
    "jagged": 22,
    "hashlife-oddity2": 26,
    "Turing-Machine-3-state": 20,
    "breeder": 30,
}
OTHERS = {
    "metapixel-parity64": 16,
    "hashlife-oddity1": 20,
    "nick-gotts-2": 18,
    "triple-Snark-wick-extruder": 16,
    "switch-engine-ping-pong": 18,
    "LWSS-breeder": 16,
    "Corder-lineship": 15,
    "c5-adjustable-rake": 15,
    "twinprimes": 16,
    "golly-ticker": 18,
}
METHUSELAHS = {"acorn": 5206, "rabbits": 2**14, "lidka-predecessor": 2**14}
SOUPS = {16: 8, 64: 4, 256: 2, 1024: 1, 4096: 1}  # how many of each side
OTHER_METHUSELAHS = {
    "iwona": 28_786,
    "justyna": 26_458,
    "blom": 23_314,
    "rabbits-relation-17423": 17_423,
}
OTHER_SOUPS = {32: 4, 128: 1, 512: 1, 2048: 1}
EXPLODING = {"B2/S": 1024, "B34/S34": 4096, "B3/S012345678": 4096, "B2-a3/S12-k4i": 1024}


class Duel(NamedTuple):
    ours: float
    theirs: float
    method: str
    memory: float  # as a share of Golly's


def duel(world: World, generations: int, chaotic: bool) -> Duel:
    with tempfile.TemporaryDirectory() as folder:
        quick, hashing = methods(world, generations, Path(folder))
        method, theirs = golly.fastest(quick + hashing if chaotic else hashing + quick)
        their_peak = check(method)
        ours, peak = cold_step(method.path, generations)
    return Duel(ours, theirs, method.algorithm, peak / their_peak)


def speedup(duels: list[Duel]) -> float:
    return sum(one.theirs for one in duels) / sum(one.ours for one in duels)


def row(title: str, duels: list[Duel], least: float, memory: bool = False) -> Measured:
    ratio = speedup(duels)
    figure, met = f"{ratio:.3g}x", ratio >= least
    if memory:
        share = max(one.memory for one in duels)
        figure, met = f"{figure}, in {share:.0%} of its memory", met and share <= 1
    took = show_time(fmean(one.ours for one in duels))
    names = " or ".join(sorted({one.method for one in duels}))
    return Measured(Result(title, took, names, figure, f"{least:.3g}x", met))


def league(
    cases: Iterator[tuple[str, list[Duel]]], least: float, mean: float, memory: bool = False
) -> Iterator[Measured]:
    """A row for each case, and one for their mean."""
    ratios = []
    for title, duels in cases:
        ratios.append(speedup(duels))
        yield row(title, duels, least, memory)
    ratio = geometric_mean(ratios)
    yield Measured(Result("geometric mean", "", "", f"{ratio:.3g}x", f"{mean:.3g}x", ratio >= mean))


def machines(powers: dict[str, int]) -> Iterator[tuple[str, list[Duel]]]:
    for name, power in powers.items():
        yield f"`{name}`, 2^{power} gen", [duel(pattern(name), 2**power, chaotic=False)]


def open_engineered() -> Iterator[Measured]:
    """Patterns from Golly's collection, on which the tree was tuned.

    Memory is the rise in lifestep's peak resident size, as a share of the peak of Golly's process.
    """
    if READY:
        yield from league(machines(ENGINEERED), 1.5, 4, memory=True)


def open_other_engineered() -> Iterator[Measured]:
    """Nothing was tuned to these."""
    if READY:
        yield from league(machines(OTHERS), 1, 2)


def soups(counts: dict[int, int], density: float, power: int) -> Iterator[tuple[str, list[Duel]]]:
    for side, count in counts.items():
        cells = [lifestep.soup((side, side), density, rng=seed) for seed in range(100, 100 + count)]
        duels = [duel(World(soup, edges="open"), 2**power, chaotic=True) for soup in cells]
        yield f"soup of {side}², {2**power} gen", duels


def open_chaos() -> Iterator[Measured]:
    """Soups have density 0.5. The three smallest sizes are the mean of 8, 4 and 2 soups."""

    def cases() -> Iterator[tuple[str, list[Duel]]]:
        for name, generations in METHUSELAHS.items():
            yield f"`{name}`, {generations} gen", [duel(pattern(name), generations, chaotic=True)]
        yield from soups(SOUPS, 0.5, 14)

    if READY:
        yield from league(cases(), 2.5, 4)


def open_other_chaos() -> Iterator[Measured]:
    """Nothing was tuned to these. Soups have density 0.3, and the smallest is the mean of 4."""

    def cases() -> Iterator[tuple[str, list[Duel]]]:
        for name, generations in OTHER_METHUSELAHS.items():
            yield f"`{name}`, {generations} gen", [duel(pattern(name), generations, chaotic=True)]
        yield from soups(OTHER_SOUPS, 0.3, 13)

    if READY:
        yield from league(cases(), 2.5, 4)


def open_restless() -> Iterator[Measured]:
    """Patterns that never settle: one that stays in its box, and soups of 20² that explode."""
    if not READY:
        return
    diagonal = World(np.eye(57, dtype=np.uint8)[::-1], rule="B2-ak3ajkr/S01c2cn", edges="open")
    duels = [duel(diagonal, 10**6, chaotic=True)]
    yield row(f"57 cells under `{diagonal.rule}`, 10^6 gen", duels, 1)
    for rule, generations in EXPLODING.items():
        seed = World(lifestep.soup((20, 20), 0.5, rng=1), rule=rule, edges="open")
        yield row(f"`{rule}`, {generations} gen", [duel(seed, generations, chaotic=True)], 2)


def open_series() -> Iterator[Race]:
    """Work that looks at every generation. Each population is compared with Golly's."""
    if READY:
        yield counted("`rabbits`", pattern("rabbits"), 18_000)
        yield counted("Gosper gun", lifestep.loads(GOSPER_GUN), 5000)
        yield counted("soup of 512²", World(lifestep.soup((512, 512), rng=5), edges="open"), 2000)


def counted(title: str, world: World, generations: int) -> Race:
    folder = tempfile.TemporaryDirectory()

    def prepare() -> golly.Method:
        path = Path(folder.name, "start.rle")
        lifestep.write(path, world)
        return golly.Method("QuickLife", path, generations, 1)

    def printed(method: golly.Method, generations: int) -> str:
        return subprocess.check_output(method.command(generations), text=True)

    def parsed(output: str) -> list[int]:
        lines = output.replace(",", "").splitlines()[-generations:]
        return [int(line.split()[-1]) for line in lines]

    expected = parsed(printed(prepare(), generations))
    return Race(
        f"`populations`, {title}, {generations} gen",
        Entrant(
            "lifestep",
            world.copy,
            partial(World.populations, generations=generations),
            lambda series: series[1:].tolist() == expected,
        ),
        Entrant(
            "`bgolly -i 1`",
            prepare,
            partial(printed, generations=generations),
            lambda output: parsed(output) == expected,
            idle=partial(printed, generations=0),
        ),
    )


def macrocell_files() -> Iterator[Race]:
    def rewriting(title: str, world: World) -> Race:
        folder = tempfile.TemporaryDirectory()
        source, tiny, idle = (Path(folder.name, f"{name}.mc") for name in ("in", "tiny", "idle"))
        lifestep.write(source, world)
        lifestep.write(tiny, lifestep.loads(R_PENTOMINO))

        def enter(name: str, rewrite: Callable[[Path, Path], None], **more: Any) -> Entrant:
            """Each has a file of its own to write, so that neither can pass by the other's."""

            def run(path: Path) -> Path:
                target = Path(folder.name, f"{name}.mc")
                rewrite(path, target)
                return target

            return Entrant(
                name, lambda: source, run, lambda written: lifestep.read(written) == world, **more
            )

        return Race(
            f"read and write {title}, {source.stat().st_size / 1e6:.2g} MB",
            enter("lifestep", lambda path, target: lifestep.write(target, lifestep.read(path))),
            enter("Golly", golly.rewrite, idle=lambda _: golly.rewrite(tiny, idle)),
        )

    if READY:
        yield rewriting("a soup", World(lifestep.soup((4096, 4096), rng=1), edges="open"))
        yield rewriting("`metacatacryst`", pattern("metacatacryst").step(2**28))
        yield rewriting("`demonoid`", pattern("demonoid-c512-hashlife-friendly"))


GROUPS = [
    open_engineered,
    open_other_engineered,
    open_chaos,
    open_other_chaos,
    open_restless,
    open_series,
    macrocell_files,
]
