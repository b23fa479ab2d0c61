"""Rules that are more than counts, and a rule for each board."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import lifestep
from benchmarks import golly
from benchmarks.open_plane import READY
from benchmarks.open_plane_targets import league, machines
from benchmarks.peers import ours
from benchmarks.step_targets import title
from benchmarks.targets import Measured, Race
from benchmarks.timing import Entrant, Work
from lifestep import Rule, World

# Golly's patterns, each with the logarithm of its generations.
PATTERNS = {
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
SAMPLE = 50  # boards of a batch that are checked, each stepped alone


def _active_rules() -> dict[str, str]:
    """Neither lets a soup settle. Golly would not run B0 as it is written."""
    table = np.random.default_rng(0).random(512) < 0.5
    table[0] = False
    return {"B2-a3/S12-k4i": "B2-a3/S12-k4i", "a random MAP": str(Rule(table=table))}


def rule_tables() -> Iterator[Race]:
    """Soups that stay active. Golly runs the same torus and rule."""
    if not golly.PRESENT:
        return
    for side, (name, rule) in product((1024, 4096), _active_rules().items()):
        life = Work((side, side), 200)
        work, shown = replace(life, rule=rule, edges="wrap"), title(life, "wrap", name)
        if (work.end != lifestep.step(work.end.copy(), 2, rule=rule, edges="wrap")).mean() < 0.1:
            raise AssertionError(f"{name} does not keep a soup active")
        torus = World(work.start, rule=rule, edges="wrap")
        yield Race(shown, ours().enter(work), golly.enter(torus, 200, checked=20), 5)


def rule_patterns() -> Iterator[Measured]:
    """The non-totalistic patterns of Golly 3.3, timed as those under Life are.

    Each runs for as long as Golly takes about a second over, or for 2^40 generations if sooner.
    """
    if READY:
        *each, mean = league(machines(PATTERNS), 0, 1)
        yield from (Measured(row.result._replace(target="")) for row in each)
        yield mean


def _every_rule() -> list[str]:
    digits = ["".join(str(count) for count in range(9) if bits >> count & 1) for bits in range(512)]
    return [f"B{birth}/S{survival}" for birth, survival in product(digits, repeat=2)]


def _agrees(work: Work, start: np.ndarray, rules: list[Any], end: Any) -> bool:
    return all(
        np.array_equal(end[at], lifestep.step(start[at].copy(), work.generations, rule=rules[at]))
        for at in range(0, len(start), len(start) // SAMPLE)
    )


def rule_for_each() -> Iterator[Race]:
    """Small boards still share vectors if each has a B/S rule of its own."""
    work = Work((20_000, 32, 32), 100, rule="B3678/S34678")
    rules = np.random.default_rng(0).choice(_every_rule(), work.shape[0], replace=False).tolist()
    call = partial(lifestep.step, generations=work.generations, rule=rules, skip=False)
    verify = partial(_agrees, work, work.start, rules)
    each = Entrant("lifestep", work.start.copy, call, verify, vary=work.varied(np.copy))
    shown = title(replace(work, rule="B3/S23"), "a rule for each")
    yield Race(shown, each, ours("one rule, not Life").enter(work), 0.7)


GROUPS = [rule_tables, rule_patterns, rule_for_each]
