"""The study's results as tables and plots."""

import math
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks.open_plane import PATIENCE
from benchmarks.targets import markdown
from benchmarks.timing import show_time

Results = dict[str, Any]
Series = dict[str, dict[int, float]]  # by implementation, then by the side of the board

_NOISE = 5e-4  # seconds; Golly's time is the difference between two whole processes

_TITLES = {
    "one generation": "One generation",
    "dense": "200 generations, every cell computed",
    "skipping": "20,000 generations, settled regions skipped",
}


def _series(results: Results, kind: str, field: str) -> Series:
    series: Series = {}
    for row in results["measurements"]:
        if row["kind"] == kind and row[field] is not None:
            series.setdefault(row["name"], {})[row["side"]] = row[field]
    return series


def _sides(series: Series) -> list[int]:
    return sorted({side for values in series.values() for side in values})


def _table(series: Series, show: Callable[[float], str]) -> str:
    sides = _sides(series)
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
            if rate > (best := max(rates.get(side, 0) for rates in ours)):
                wins.append(f"{name} at {side}² ({rate / best:.2f}x)")
    return _verdict(wins)


def _by_pattern(results: Results) -> dict[str, Series]:
    """Seconds on the open plane, by implementation and then by the power of two."""
    patterns: dict[str, Series] = {}
    for row in results["open_plane"]:
        series = patterns.setdefault(row["pattern"], {}).setdefault(row["name"], {})
        series[row["power"]] = math.inf if row["seconds"] is None else row["seconds"]
    return patterns


def _open_plane(results: Results) -> list[str]:
    def show(seconds: float) -> str:
        if seconds < _NOISE:
            return f"under {show_time(_NOISE)}"
        return f"over {PATIENCE} s" if seconds == math.inf else show_time(seconds)

    rows, wins = [], []
    for pattern, series in _by_pattern(results).items():
        for name, times in series.items():
            rows.append([pattern * (name == "lifestep"), name, *map(show, times.values())])
            for power, seconds in times.items():
                if (ratio := series["lifestep"][power] / max(seconds, _NOISE)) > 1:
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
        "`numba_packed` is given its board already packed, and the Numba peers check no cells.",
        "",
        f"{machine['cpu']} ({machine['architecture']}), {machine['compiler']}, "
        f"Python {machine['python']}, {versions}.",
        "",
        "![Speed against board size](speed.png)",
    ]
    for kind, title in _TITLES.items():
        series = _series(results, kind, "updates_per_second")
        table = _table(series, lambda rate: f"{rate / 1e9:.3g}")
        lines += ["", f"## {title}", "", table, "", _wins(series)]
    if results["open_plane"]:
        lines += ["", *_open_plane(results)]
    lines += ["", "## Peak extra memory for one generation", "", "![Memory](memory.png)", ""]
    memory = _table(_series(results, "one generation", "extra_bytes"), _size)
    return "\n".join([*lines, memory, ""])


def plot(results: Results, folder: Path) -> None:
    if not find_spec("matplotlib"):
        print("Missing, so no plots: matplotlib")
        return
    from matplotlib import colormaps
    from matplotlib.figure import Figure

    names = list(dict.fromkeys(row["name"] for row in results["measurements"]))
    colours = colormaps["tab10"].colors

    def draw(axes: Any, series: Series, title: str, label: str) -> None:
        for name, values in series.items():
            is_ours = name.startswith("lifestep")
            family = [other for other in names if other.startswith("lifestep") == is_ours]
            colour = colours[family.index(name) % len(colours)]
            sizes = [max(value, 1) for value in values.values()]
            axes.loglog(list(values), sizes, "o-" if is_ours else "x--", color=colour, label=name)
        axes.set(title=title, xlabel="side of the board", ylabel=label)
        axes.set_xticks(_sides(series), map(str, _sides(series)))
        axes.minorticks_off()
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5))

    speed = Figure((8, 12), layout="constrained")
    for axes, (kind, title) in zip(speed.subplots(3), _TITLES.items(), strict=True):
        draw(axes, _series(results, kind, "updates_per_second"), title, "cell updates a second")
    speed.savefig(folder / "speed.png", dpi=90)
    memory = Figure((8, 4.5), layout="constrained")
    series = _series(results, "one generation", "extra_bytes")
    draw(memory.subplots(), series, "Peak extra memory for one generation", "bytes")
    memory.savefig(folder / "memory.png", dpi=90)
    if results["open_plane"]:
        _plot_open_plane(Figure((8, 6), layout="constrained"), _by_pattern(results), folder)


def _plot_open_plane(figure: Any, patterns: dict[str, Series], folder: Path) -> None:
    grid = figure.subplots(2, 2, sharex=True, sharey=True).flat
    for axes, (pattern, series) in zip(grid, patterns.items(), strict=True):
        for name, times in series.items():
            shown = {2**power: max(seconds, _NOISE) for power, seconds in times.items()}
            axes.loglog(shown.keys(), shown.values(), "o-" if name == "lifestep" else "x--")
        axes.set(title=pattern.strip("`"), xlabel="generations", ylabel="seconds")
        axes.label_outer()
        axes.grid(alpha=0.3)
    figure.legend(list(series), loc="outside upper center", ncols=len(series))
    figure.savefig(folder / "open-plane.png", dpi=90)
