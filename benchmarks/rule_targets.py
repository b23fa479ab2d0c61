"""Rules that are more than counts, and a rule for each board."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

import lifestep
from benchmarks import golly
from benchmarks.open_plane import READY
from benchmarks.open_plane_targets import league, machines
from benchmarks.peers import PEERS, ours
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
    """Soups that stay active. `numba_packed` does only Life; Golly runs the same torus and rule."""
    for side, (name, rule) in product((1024, 4096), _active_rules().items()):
        life = Work((side, side), 200)
        work, shown = replace(life, rule=rule, edges="wrap"), title(life, "wrap", name)
        if (work.end != lifestep.step(work.end.copy(), 2, rule=rule, edges="wrap")).mean() < 0.1:
            raise AssertionError(f"{name} does not keep a soup active")
        yield Race(shown, ours().enter(work), PEERS["numba_packed"].enter(life), 0.3)
        if golly.PRESENT:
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


@cache
def _every_count() -> list[list[int]]:
    return [[count for count in range(9) if bits >> count & 1] for bits in range(512)]


def _as_text() -> list[str]:
    digits = ["".join(map(str, counts)) for counts in _every_count()]
    return [f"B{birth}/S{survival}" for birth, survival in product(digits, repeat=2)]


def _as_objects() -> list[Rule]:
    return [Rule(birth=b, survival=s) for b, s in product(_every_count(), repeat=2)]


def _agrees(work: Work, start: np.ndarray, rules: list[Any], end: Any) -> bool:
    return all(
        np.array_equal(end[at], lifestep.step(start[at].copy(), work.generations, rule=rules[at]))
        for at in range(0, len(start), len(start) // SAMPLE)
    )


def rule_for_each() -> Iterator[Race]:
    """A different B/S rule on each board. Setting up is making the rules and a `World` of them."""
    work = Work((20_000, 32, 32), 100, rule="B3678/S34678")
    rules = np.random.default_rng(0).choice(_as_text(), work.shape[0], replace=False).tolist()
    call = partial(lifestep.step, generations=work.generations, rule=rules, skip=False)
    verify = partial(_agrees, work, work.start, rules)
    each = Entrant("lifestep", work.start.copy, call, verify, vary=work.varied(np.copy))
    shown = title(replace(work, rule="B3/S23"), "a rule for each")
    yield Race(shown, each, ours("one rule, not Life").enter(work), 0.7)

    work = Work((32, 32), 200)
    batch, texts = np.broadcast_to(work.start, (2**18, *work.shape)), _as_text()
    world = World(batch, rule=texts)
    stepping = Entrant(
        "200 gen of that batch",
        world.copy,
        lambda world: world.step(work.generations),
        partial(_agrees, work, batch, texts),
    )

    def setting_up(spell: Callable[[], list[Any]]) -> Entrant:
        return Entrant("lifestep", list, lambda _: World(batch, rule=spell()), world.__eq__)

    for name, spell in (("text", _as_text), ("`Rule` objects", _as_objects)):
        yield Race(f"setting up all 262,144 B/S rules, as {name}", setting_up(spell), stepping)


GROUPS = [rule_tables, rule_patterns, rule_for_each]
