"""How a speed target is stated and measured."""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers import PEERS
from benchmarks.timing import Entrant, Work, race, show_time, spread

ARRAY_PEERS = ("NumPy", "SciPy", "OpenCV", "JAX")
MOST_PEER_CELLS = 1 << 25  # on more, they would take most of the run


class Result(NamedTuple):
    work: str
    ours: str
    against: str
    figure: str
    target: str
    met: bool
    others: str = ""


_HEADINGS = {
    "work": "Work",
    "ours": "Time",
    "against": "Against",
    "figure": "Result (quartiles)",
    "target": "Target",
    "others": "Against the array libraries",
}


def table(results: list[Result], with_targets: bool = True) -> str:
    """In Markdown, with no empty column."""
    results = [
        result if result.met else result._replace(target=f"{result.target}, **missed**")
        for result in results
    ]
    fields = [field for field in _HEADINGS if any(getattr(result, field) for result in results)]
    fields = [field for field in fields if with_targets or field != "target"]
    headings = _HEADINGS if "ours" in fields else _HEADINGS | {"figure": "Measured"}
    if not any(" to " in result.figure for result in results):
        headings = headings | {"figure": headings["figure"].split()[0]}
    return markdown(
        [headings[field] for field in fields],
        ["--:" if field in ("ours", "target") else "---" for field in fields],
        *([getattr(result, field) for field in fields] for result in results),
    )


def markdown(*rows: Sequence[str]) -> str:
    text = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return re.sub(r"(?<=\d)x", "\N{MULTIPLICATION SIGN}", text)


@dataclass(frozen=True)
class Race:
    """Be at least `ratio` times as fast as the rival, or at most `behind` seconds slower."""

    title: str
    ours: Entrant
    rival: Entrant
    ratio: float = 1
    behind: float | None = None
    work: Work | None = None  # if the array libraries can do it too

    def measure(self, with_peers: bool) -> Result:
        ours, theirs = race([self.ours, self.rival])
        pairs = list(zip(ours, theirs, strict=True))
        middle, low, high = spread([rival / own for own, rival in pairs])
        figure = f"{middle:.3g}x ({low:.3g} to {high:.3g})"
        if self.behind is None:
            target, met = f"{self.ratio:.3g}x", middle >= self.ratio
        else:
            target = f"at most {self.behind * 1e6:.2f} µs behind"
            met = spread([own - rival for own, rival in pairs])[0] <= self.behind
        took = spread(ours)[0]
        others = ", ".join(self._others(took)) if with_peers else ""
        return Result(self.title, show_time(took), self.rival.name, figure, target, met, others)

    def _others(self, ours: float) -> Iterator[str]:
        for peer in (PEERS[name] for name in ARRAY_PEERS):
            if self.work is not None and self.work.cells <= MOST_PEER_CELLS and peer.present:
                entrant = peer.enter(self.work)
                entrant.check()
                yield f"{peer.name} {min(entrant.seconds() for _ in range(2)) / ours:.3g}x"


@dataclass(frozen=True)
class Limit:
    """A figure that must not exceed `most`."""

    title: str
    figure: Callable[[], float]
    most: float
    unit: str

    def measure(self, with_peers: bool) -> Result:
        figure = self.figure()
        shown, target = (f"{value:.3g} {self.unit}" for value in (figure, self.most))
        return Result(self.title, "", "", shown, f"at most {target}", figure <= self.most)


class Measured(NamedTuple):
    result: Result

    def measure(self, with_peers: bool) -> Result:
        return self.result


Target = Race | Limit | Measured


class Group(NamedTuple):
    """A function in the `GROUPS` of a `*_targets.py`. Its docstring and its file's are shown."""

    name: str
    note: str
    page: str
    introduction: str
    targets: Callable[[], Iterator[Target]]

    def run(self, with_peers: bool) -> list[Result]:
        results = [target.measure(with_peers) for target in self.targets()]
        print(f"\n### {self.name}\n\n{table(results) if results else 'Left out.'}", flush=True)
        return results


def all_groups() -> list[Group]:
    groups = []
    for path in sorted(Path(__file__).parent.glob("*_targets.py")):
        module = import_module(f"benchmarks.{path.stem}")
        page = path.stem.removesuffix("_targets").replace("_", "-"), inspect.getdoc(module) or ""
        for targets in module.GROUPS:
            groups.append(Group(targets.__name__, inspect.getdoc(targets) or "", *page, targets))
    return groups
