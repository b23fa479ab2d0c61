"""The open plane, against the better of Golly's two algorithms.

In the first three tables, lifestep's time is one call of `step` in a new process that has just read
the file. Golly runs with `-M 4000`, by the fastest of QuickLife, HashLife in one step and HashLife
in 64 steps. Short runs are the best of several. The other tables give the median of rounds in one
process, each on a fresh copy.
"""

import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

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


def league(
    cases: Iterator[tuple[str, list[Duel]]], least: float, mean: float, memory: bool = False
) -> Iterator[Measured]:
    ratios = []
    for title, duels in cases:
        ours, theirs = sum(d.ours for d in duels), sum(d.theirs for d in duels)
        ratios.append(ratio := theirs / ours)
        figure, target, met = f"{ratio:.3g}x", f"{least:.3g}x", ratio >= least
        if memory:
            share = max(d.memory for d in duels)
            figure, met = f"{figure}, in {share:.0%} of its memory", met and share <= 1
        names = " or ".join(sorted({d.method for d in duels}))
        yield Measured(Result(title, show_time(ours / len(duels)), names, figure, target, met))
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


def open_chaos() -> Iterator[Measured]:
    """Soups have density 0.5. The three smallest sizes are the mean of 8, 4 and 2 soups."""

    def cases() -> Iterator[tuple[str, list[Duel]]]:
        for name, generations in METHUSELAHS.items():
            yield f"`{name}`, {generations} gen", [duel(pattern(name), generations, chaotic=True)]
        for side, count in SOUPS.items():
            soups = [lifestep.soup((side, side), 0.5, rng=seed) for seed in range(100, 100 + count)]
            duels = [duel(World(soup, edges="open"), 2**14, chaotic=True) for soup in soups]
            yield f"soup of {side}², {2**14} gen", duels

    if READY:
        yield from league(cases(), 1, 2)


def fresh(name: str, world: World, run: Callable[[World], Any]) -> Entrant:
    """A copy remembers no steps. The rectangle checks the first thousand generations or so."""
    return Entrant(name, world.copy, run, lambda _: agrees_with_the_rectangle(world))


def agrees_with_the_rectangle(world: World) -> bool:
    return world.copy().step(1001) == World(world, skip=False).step(1001)


def open_any_count() -> Iterator[Race]:
    """Against lifestep's own time for the next power of two."""
    worlds = {"R-pentomino": lifestep.loads(R_PENTOMINO), "Gosper gun": lifestep.loads(GOSPER_GUN)}
    if golly.PATTERNS.exists():
        worlds["`breeder`"] = pattern("breeder")
    for name, world in worlds.items():
        for digits in 6, 9, 12:
            power = (10**digits).bit_length()
            yield Race(
                f"{name}, 10^{digits} gen",
                fresh("lifestep", world, partial(World.step, generations=10**digits)),
                fresh(f"2^{power} gen", world, partial(World.step, generations=2**power)),
                1 / 4,
            )


def open_series() -> Iterator[Race | Measured]:
    """Work that looks at every generation."""
    if READY:
        yield rabbits_counted(18_000)
    for name, world, limit in (
        ("R-pentomino", lifestep.loads(R_PENTOMINO), 100_000),
        ("Gosper gun", lifestep.loads(GOSPER_GUN), 10_000),
        ("soup of 64²", World(lifestep.soup((64, 64), rng=5), edges="open"), 10_000),
        ("soup of 512²", World(lifestep.soup((512, 512), rng=5), edges="open"), 2000),
    ):
        yield Race(
            f"`settle`, {name}, {limit} gen",
            fresh("lifestep", world, partial(World.settle, max_generations=limit)),
            fresh("`populations`", world, partial(World.populations, generations=limit)),
            1 / 3,
        )


def rabbits_counted(generations: int) -> Race:
    world, folder = pattern("rabbits"), tempfile.TemporaryDirectory()

    def prepare() -> golly.Method:
        lifestep.write(path := Path(folder.name, "start.rle"), world)
        return golly.Method("QuickLife", path, generations, 1)

    def printed(method: golly.Method, generations: int) -> str:
        return subprocess.check_output(method.command(generations), text=True)

    def verify(output: str) -> bool:
        lines = output.replace(",", "").splitlines()[-generations:]
        counts = [int(line.split()[-1]) for line in lines]
        return counts == world.copy().populations(generations)[1:].tolist()

    return Race(
        f"`populations`, `rabbits`, {generations} gen",
        fresh("lifestep", world, partial(World.populations, generations=generations)),
        Entrant(
            "`bgolly -i 1`",
            prepare,
            partial(printed, generations=generations),
            verify,
            idle=partial(printed, generations=0),
        ),
    )


def macrocell_files() -> Iterator[Race]:
    def rewriting(title: str, world: World) -> Race:
        folder = tempfile.TemporaryDirectory()
        source, target, tiny = (Path(folder.name, f"{name}.mc") for name in ("in", "out", "tiny"))
        lifestep.write(source, world)
        lifestep.write(tiny, lifestep.loads(R_PENTOMINO))

        def enter(name: str, run: Callable[[Path], object], **more: Any) -> Entrant:
            return Entrant(
                name,
                lambda: Path(folder.name, source.name),
                run,
                lambda _: lifestep.read(target) == world,
                **more,
            )

        return Race(
            f"read and write {title}, {source.stat().st_size / 1e6:.2g} MB",
            enter("lifestep", lambda path: lifestep.write(target, lifestep.read(path))),
            enter(
                "Golly",
                lambda path: golly.rewrite(path, target),
                idle=lambda _: golly.rewrite(tiny, target.with_stem("idle")),
            ),
        )

    if READY:
        yield rewriting("a soup", World(lifestep.soup((4096, 4096), rng=1), edges="open"))
        yield rewriting("`metacatacryst`", pattern("metacatacryst").step(2**28))
        yield rewriting("`demonoid`", pattern("demonoid-c512-hashlife-friendly"))


GROUPS = [
    open_engineered,
    open_other_engineered,
    open_chaos,
    open_any_count,
    open_series,
    macrocell_files,
]
