"""The study's results as tables."""

import math
from collections.abc import Callable
from typing import Any

from benchmarks.open_plane import PATIENCE
from benchmarks.targets import markdown
from benchmarks.timing import show_time

Results = dict[str, Any]
Series = dict[str, dict[int, float]]  # by implementation, then by the side of the board

NOISE = 5e-4  # seconds; Golly's time is the difference between two whole processes

TITLES = {
    "one generation": "One generation",
    "dense": "200 generations, every cell computed",
    "skipping": "20,000 generations, settled regions skipped",
}


def series_of(results: Results, kind: str, field: str) -> Series:
    series: Series = {}
    for row in results["measurements"]:
        if row["kind"] == kind and row[field] is not None:
            series.setdefault(row["name"], {})[row["side"]] = row[field]
    return series


def sides_of(series: Series) -> list[int]:
    return sorted({side for values in series.values() for side in values})


def _table(series: Series, show: Callable[[float], str]) -> str:
    sides = sides_of(series)
    rows = [["", *(f"{side}²" for side in sides)], ["---", *["--:"] * len(sides)]]
    for name, values in series.items():
        rows.append([name, *(show(values[side]) if side in values else "" for side in sides)])
    return markdown(*rows)


def _wins(series: Series) -> str:
    """A peer named with its edges, like "Golly, open", is compared on those edges alone."""
    wins = []
    for name, values in series.items():
        edges = name.partition(",")[2]
        ours = [series[n] for n in series if n.startswith("lifestep") and n.endswith(edges)]
        for side, rate in () if name.startswith("lifestep") else values.items():
            best = max((rates[side] for rates in ours if side in rates), default=math.inf)
            if rate > best:
                wins.append(f"{name} at {side}² ({rate / best:.2f}x)")
    return _verdict(wins)


def by_pattern(results: Results) -> dict[str, Series]:
    """Seconds on the open plane, by implementation and then by the power of two."""
    patterns: dict[str, Series] = {}
    for row in results["open_plane"]:
        series = patterns.setdefault(row["pattern"], {}).setdefault(row["name"], {})
        series[row["power"]] = math.inf if row["seconds"] is None else row["seconds"]
    return patterns


def _open_plane(results: Results) -> list[str]:
    def show(seconds: float) -> str:
        if seconds < NOISE:
            return f"under {show_time(NOISE)}"
        return f"over {PATIENCE} s" if seconds == math.inf else show_time(seconds)

    rows, wins = [], []
    for pattern, series in by_pattern(results).items():
        for name, times in series.items():
            rows.append([pattern * (name == "lifestep"), name, *map(show, times.values())])
            for power, seconds in times.items():
                if (ratio := series["lifestep"][power] / max(seconds, NOISE)) > 1:
                    wins.append(f"{name} on {pattern} at 2^{power} ({ratio:.2f}x)")
    powers = [f"2^{power}" for power in dict.fromkeys(r["power"] for r in results["open_plane"])]
    return [
        "## The open plane",
        "",
        "Times for so many generations, measured as in [the other tables](open-plane.md). An",
        "algorithm that has taken too long is not tried on more.",
        "",
        "![Time against generations](open-plane.png)",
        "",
        markdown(["", "", *powers], ["---", "---", *["--:"] * len(powers)], *rows),
        "",
        _verdict(wins),
    ]


def _verdict(wins: list[str]) -> str:
    return f"Faster than lifestep: {'; '.join(wins)}." if wins else "No peer is faster at any size."


def _size(size: float) -> str:
    return f"{size / 2**20:,.1f} MiB" if size >= 2**20 else f"{size / 2**10:,.1f} KiB"


def tables(results: Results) -> str:
    machine = results["machine"]
    versions = ", ".join(
        f"{name} {number}" for name, number in machine["versions"].items() if number
    )
    lines = [
        "# The comparison study",
        "",
        "Written by `python -m benchmarks study`. Rates are medians, in 10⁹ cell updates a second.",
        "A blank is a size at which a peer is too slow. `numba_packed` is given its board already",
        "packed, and only lifestep checks that cells are 0 or 1.",
        "",
        f"{machine['cpu']} ({machine['architecture']}), {machine['compiler']}, "
        f"default engine `{machine['engines'][0]}`, "
        f"Python {machine['python']}, {versions}.",
        "",
        "![Speed against board size](speed.png)",
    ]
    for kind, title in TITLES.items():
        series = series_of(results, kind, "updates_per_second")
        if series:
            table = _table(series, lambda rate: f"{rate / 1e9:.3g}")
            lines += ["", f"## {title}", "", table, "", _wins(series)]
    if results["open_plane"]:
        lines += ["", *_open_plane(results)]
    lines += ["", "## Peak extra memory for one generation", "", "![Memory](memory.png)", ""]
    memory = _table(series_of(results, "one generation", "extra_bytes"), _size)
    return "\n".join([*lines, memory, ""])
