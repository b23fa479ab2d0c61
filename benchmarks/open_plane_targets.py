"""The open plane, against the better of Golly's two algorithms.

lifestep's time is one call of `step` in a new process that has just read the file, and Golly must
end with the same cells. Golly runs with `-M 4000`, by the fastest of QuickLife, HashLife in one
step and HashLife in 64 steps. Short runs are the best of several.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np

import lifestep
from benchmarks import golly
from benchmarks.targets import Result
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
OTHER_ENGINEERED = {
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
NON_TOTALISTIC = {
    "pondpuffer-spaceship": 16,
    "JustFriends/oscillators": 18,
    "JustFriends/p137loop": 40,
    "JustFriends/p384drifter": 40,
    "JustFriends/p8256c4dirtyrake": 40,
    "JustFriends/spaceships": 40,
    "Sierpinski-builder": 40,
    "horiship-guns": 40,
    "infinite-binary-ruler-generator": 40,
    "intergalactic-cruise-ship-factory": 40,
    "limited-spacefiller": 40,
    "p42-knightship": 40,
    "reflectorless-rotating-oscillator-puffer": 40,
    "rr14gun": 40,
}
# These have the generations themselves.
METHUSELAHS = {"acorn": 5206, "rabbits": 2**14, "lidka-predecessor": 2**14}
OTHER_METHUSELAHS = {
    "iwona": 28_786,
    "justyna": 26_458,
    "blom": 23_314,
    "rabbits-relation-17423": 17_423,
}
EXPLODING = {"B2/S": 1024, "B34/S34": 4096, "B3/S012345678": 4096, "B2-a3/S12-k4i": 1024}

COLD_STEP = """
import sys, time, lifestep
world, generations = lifestep.read(sys.argv[1]), int(sys.argv[2])
start = time.perf_counter()
world.step(generations)
print(time.perf_counter() - start)
"""


def _cold_seconds(path: Path, generations: int) -> float:
    command, times = [sys.executable, "-c", COLD_STEP, path, str(generations)], []
    while len(times) < 3 and sum(times) < 0.25:
        times.append(float(subprocess.check_output(command)))
    return min(times)


def _duel(world: World, generations: int, chaotic: bool) -> tuple[float, float, str]:
    """Our seconds, Golly's, and its algorithm. The likely winner is tried first."""
    with tempfile.TemporaryDirectory() as folder:
        lifestep.write(macrocell := Path(folder, "start.mc"), world)
        lifestep.write(rle := Path(folder, "start.rle"), world)
        steps = [generations, generations // 64] if generations % 64 == 0 else [generations]
        hashing = [golly.Method(macrocell, generations, step) for step in steps]
        quick = [golly.Method(rle, generations, generations)]
        best, theirs = golly.fastest(quick + hashing if chaotic else hashing + quick)
        if not golly.agrees(best.path, generations, "-i", str(best.step)):
            raise AssertionError("Golly and lifestep gave different cells")
        return _cold_seconds(best.path, generations), theirs, golly.algorithm(best.path)


def _race(title: str, worlds: list[World], generations: int, chaotic: bool = True) -> Result:
    duels = [_duel(world, generations, chaotic) for world in worlds]
    ours, theirs, algorithms = zip(*duels, strict=True)
    rival = f"Golly ({' or '.join(sorted(set(algorithms)))})"
    return Result(title, fmean(ours), rival, sum(theirs) / sum(ours))


def _machines(powers: dict[str, int]) -> Iterator[Result]:
    for name, power in powers.items():
        yield _race(f"`{name}`, 2^{power} gen", [golly.pattern(name)], 2**power, chaotic=False)


def _methuselahs(lifespans: dict[str, int]) -> Iterator[Result]:
    for name, generations in lifespans.items():
        yield _race(f"`{name}`, {generations} gen", [golly.pattern(name)], generations)


def _soups(count_by_side: dict[int, int], density: float, generations: int) -> Iterator[Result]:
    for side, count in count_by_side.items():
        soups = [lifestep.soup((side, side), density, rng=100 + each) for each in range(count)]
        worlds = [World(soup, edges="open") for soup in soups]
        yield _race(f"soup of {side}², {generations} gen", worlds, generations)


def engineered() -> Iterator[Result]:
    """Patterns from Golly's collection, on which the tree was tuned."""
    return _machines(ENGINEERED)


def other_engineered() -> Iterator[Result]:
    """Nothing was tuned to these."""
    return _machines(OTHER_ENGINEERED)


def chaos() -> Iterator[Result]:
    """Soups have density 0.5. The three smallest sizes are the mean of 8, 4 and 2 soups."""
    yield from _methuselahs(METHUSELAHS)
    yield from _soups({16: 8, 64: 4, 256: 2, 1024: 1, 4096: 1}, 0.5, 2**14)


def other_chaos() -> Iterator[Result]:
    """Nothing was tuned to these. Soups have density 0.3, and the smallest is the mean of 4."""
    yield from _methuselahs(OTHER_METHUSELAHS)
    yield from _soups({32: 4, 128: 1, 512: 1, 2048: 1}, 0.3, 2**13)


def non_totalistic() -> Iterator[Result]:
    """The non-totalistic patterns of Golly 3.3.

    Each runs for as long as Golly takes about a second over, or for 2^40 generations if sooner.
    """
    return _machines(NON_TOTALISTIC)


def restless() -> Iterator[Result]:
    """Patterns that never settle: one that stays in its box, and soups of 20² that explode."""
    diagonal = World(np.eye(57, dtype=np.uint8)[::-1], rule="B2-ak3ajkr/S01c2cn", edges="open")
    yield _race(f"57 cells under `{diagonal.rule}`, 10^6 gen", [diagonal], 10**6)
    for rule, generations in EXPLODING.items():
        seed = World(lifestep.soup((20, 20), 0.5, rng=1), rule=rule, edges="open")
        yield _race(f"`{rule}`, {generations} gen", [seed], generations)


GROUPS = [engineered, other_engineered, chaos, other_chaos, non_totalistic, restless]
