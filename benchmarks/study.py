"""Every implementation on the same boards."""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import lifestep
from benchmarks import golly, machine, open_plane, report
from benchmarks.peers import PEERS, Peer, ours
from benchmarks.timing import Entrant, Work, race, spread

# What is compared: the generations, and the sides of the boards.
KINDS = {
    "one generation": (1, (25, 64, 256, 1024, 4096, 16384)),
    "dense": (200, (25, 64, 256, 1024, 4096, 16384)),
    "skipping": (20_000, (64, 256, 1024, 4096)),
}


def ladder() -> list[Peer]:
    engines = [ours(f"lifestep {engine}", engine=engine) for engine in lifestep.engines()]
    return [*(peer for peer in PEERS.values() if peer.present), *reversed(engines)]


def _on_the_plane(work: Work) -> Entrant:
    world = lifestep.World(work.start, edges="open")
    end = lifestep.World(world, engine="scalar").step(work.generations)
    return Entrant("lifestep, open", world.copy, lambda w: w.step(work.generations), end.__eq__)


def entrants(kind: str, work: Work) -> Iterator[tuple[Entrant, bool]]:
    """Each entrant, and whether its memory can be measured."""
    if kind != "skipping":
        for peer in ladder():
            if work.cells <= 8 * peer.most_updates:
                yield peer.enter(work), peer.traceable
        return
    yield ours("lifestep, dead", skip=True).enter(work), True
    yield ours("lifestep, dead, skip=False").enter(work), True
    yield _on_the_plane(work), True
    if golly.PRESENT:
        yield golly.enter(lifestep.World(work.start, edges="open"), work.generations), False
        if work.cells <= 256**2:
            yield golly.enter(lifestep.World(work.start), work.generations), False


def check_agreement() -> None:
    """Time nothing, but have every implementation make the same boards."""
    checked = set()
    for kind, generations in (("one generation", 1), ("dense", 4), ("skipping", 300)):
        for edges in ("dead", "wrap"):
            work = Work((37, 70), generations, edges=edges)
            assert not np.array_equal(work.end, replace(work, generations=generations - 1).end)
            for entrant, _ in entrants(kind, work):
                entrant.check()
                checked.add(entrant.name)
    print(f"All {len(checked)} agree:", "; ".join(sorted(checked)))


def measurements() -> Iterator[dict[str, Any]]:
    for kind, (generations, sides) in KINDS.items():
        for side in sides:
            print(f"{kind}, {side} x {side}", file=sys.stderr)
            work = Work((side, side), generations)
            field = list(entrants(kind, work))
            times = race([entrant for entrant, _ in field])
            for (entrant, traceable), seconds in zip(field, times, strict=True):
                middle, low, high = spread(seconds)
                yield {
                    "kind": kind,
                    "side": side,
                    "generations": generations,
                    "name": entrant.name,
                    "seconds": {"median": middle, "lower_quartile": low, "upper_quartile": high},
                    "share_of_generations_timed": 1 / entrant.scale,
                    # Less start-up, a very short run of Golly can come out at nothing.
                    "updates_per_second": work.updates / middle if low > 0 else None,
                    "extra_bytes": entrant.peak_bytes() if traceable and generations == 1 else None,
                }


def run_study(folder: Path) -> None:
    results = {"machine": machine.describe(), "measurements": list(measurements())}
    results["open_plane"] = list(open_plane.measurements()) if open_plane.READY else []
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_text(json.dumps(results, indent=1) + "\n", "utf-8")
    (folder / "results.md").write_text(report.tables(results), "utf-8")
    report.plot(results, folder)
    print(f"Wrote {folder}")
