"""Every implementation on the same boards."""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from operator import methodcaller
from pathlib import Path
from typing import Any

import numpy as np

import lifestep
from benchmarks import golly, machine, open_plane, plots, report
from benchmarks.peers import PEERS, Peer, from_file, ours
from benchmarks.timing import Entrant, Work, race, spread

SIDES = 25, 64, 256, 1024, 4096, 16384
GENERATIONS = {"one generation": 1, "dense": 200, "skipping": 20_000}
SKIPPING_SIDES = range(64, 4097)
GOLLY = "Golly"

TIME_CAP = 2.0  # A peer is left out where one generation would take it more seconds than this.
_ROUND_SECONDS = 0.25  # A slow peer is timed on as many generations as take about this long.
_SMALLEST_SIDE = 32


def known_peers() -> dict[str, Peer]:
    _, *others = lifestep.engines()
    engines = [ours(), *(ours(f"lifestep {engine}", engine=engine) for engine in others)]
    return {peer.name: peer for peer in (*engines, *PEERS.values()) if peer.present}


def choose_peers(names: Sequence[str]) -> list[Peer]:
    """Each name is a known peer's or a Python file's. The default engine is always among them."""
    known = known_peers()
    chosen = {"lifestep": known["lifestep"]}
    for name in names or known:
        path = Path(name if name.endswith(".py") else f"{name}.py")
        if name in known:
            chosen[name] = known[name]
        elif path.is_file():
            chosen[path.stem] = from_file(path)
        elif name != GOLLY:
            raise SystemExit(
                f"no peer {name!r} and no file {path}; the peers are {', '.join(known)}, {GOLLY}"
            )
    return list(chosen.values())


@cache
def _seconds_a_generation(peer: Peer, side: int) -> float:
    """Infinite if a board of half the side shows that it would pass the cap."""
    if side > _SMALLEST_SIDE and 4 * _seconds_a_generation(peer, side // 2) > TIME_CAP:
        return math.inf
    entrant = replace(peer, most_updates=1).enter(Work((side, side)))
    entrant.check()  # This also lets it compile.
    return entrant.seconds()


def _stepping_entrants(peers: list[Peer], work: Work) -> Iterator[tuple[Entrant, bool]]:
    """Each entrant that is quick enough, and whether its memory can be measured."""
    for peer in peers:
        seconds = _seconds_a_generation(peer, work.shape[0])
        if seconds > TIME_CAP:
            print(f"  {peer.name} is too slow for this size", file=sys.stderr)
            continue
        most_updates = work.cells * _ROUND_SECONDS / seconds
        if peer.packs:  # Cutting its run short would overweigh the packing.
            most_updates = math.inf
        yield replace(peer, most_updates=most_updates).enter(work), peer.traceable


def _skipping_entrants(work: Work) -> Iterator[tuple[Entrant, bool]]:
    """lifestep and Golly, with dead edges and on the open plane."""
    world = lifestep.World(work.start, edges="open")
    end = lifestep.World(world, engine="scalar").step(work.generations)
    advance = methodcaller("step", work.generations)
    yield ours("lifestep, dead", skip=True).enter(work), False
    yield Entrant("lifestep, open", world.copy, advance, end.__eq__), False
    yield golly.enter(world, work.generations), False
    if work.cells <= 256**2:  # Golly is very slow on a larger bounded grid.
        yield golly.enter(lifestep.World(work.start), work.generations), False


def check_agreement(names: Sequence[str] = ()) -> None:
    """Time nothing, but have every implementation make the same boards."""
    peers, entrants = choose_peers(names), []
    for edges in "dead", "wrap":
        one, few, many = (Work((37, 70), generations, edges=edges) for generations in (1, 4, 300))
        for work in one, few, many:  # A board that had settled would hide a wrong count.
            assert not np.array_equal(work.end, replace(work, generations=work.generations - 1).end)
        entrants += [peer.enter(work) for peer in peers for work in (one, few)]
        if golly.PRESENT:
            entrants += [entrant for entrant, _ in _skipping_entrants(many)]
    for entrant in entrants:
        entrant.check()
    checked = {entrant.name for entrant in entrants}
    print(f"All {len(checked)} agree:", "; ".join(sorted(checked)))


def _measure(kind: str, work: Work, field: list[tuple[Entrant, bool]]) -> Iterator[dict[str, Any]]:
    times = race([entrant for entrant, _ in field])
    for (entrant, traceable), seconds in zip(field, times, strict=True):
        middle, low, high = spread(seconds)
        yield {
            "kind": kind,
            "side": work.shape[0],
            "generations": work.generations,
            "name": entrant.name,
            "seconds": {"median": middle, "lower_quartile": low, "upper_quartile": high},
            "share_of_generations_timed": 1 / entrant.scale,
            # Less start-up, a very short run of Golly can come out at nothing.
            "updates_per_second": work.updates / middle if low > 0 else None,
            "extra_bytes": entrant.peak_bytes() if traceable and work.generations == 1 else None,
        }


def measurements(
    peers: list[Peer], sides: Sequence[int], with_golly: bool
) -> Iterator[dict[str, Any]]:
    """Small boards come first, so that a study that is stopped has every kind of result."""
    for side in sorted(sides):
        for kind, generations in GENERATIONS.items():
            if kind == "skipping" and not (with_golly and side in SKIPPING_SIDES):
                continue
            print(f"{kind}, {side} x {side}", file=sys.stderr)
            work = Work((side, side), generations)
            if kind == "skipping":
                field = list(_skipping_entrants(work))
            else:
                field = list(_stepping_entrants(peers, work))
            if field:
                yield from _measure(kind, work, field)


def run_study(folder: Path, names: Sequence[str] = (), sides: Sequence[int] = SIDES) -> None:
    """Write tables and plots of whatever has been measured, however the run ends."""
    peers = choose_peers(names)
    with_golly = golly.PRESENT and (not names or GOLLY in names)
    folder.mkdir(parents=True, exist_ok=True)
    results = {"machine": machine.describe(), "measurements": [], "open_plane": []}
    try:
        # `extend` keeps the items that it was given before an exception.
        results["measurements"].extend(measurements(peers, sides, with_golly))
        if with_golly and open_plane.READY:
            results["open_plane"].extend(open_plane.measurements())
    finally:
        if results["measurements"]:
            _save(results, folder)


def _save(results: report.Results, folder: Path) -> None:
    tables = report.tables(results)
    (folder / "results.json").write_text(json.dumps(results, indent=1) + "\n", "utf-8")
    (folder / "results.md").write_text(tables, "utf-8")
    print(tables)
    plots.draw(results, folder)
    print(f"Wrote {folder}")
