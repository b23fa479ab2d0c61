"""The study's results as plots. Each line is labelled where it ends."""

import math
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks.report import NOISE, TITLES, Results, Series, by_pattern, series_of, sides_of

# lifestep is black, and each rival has a colour of its own. Other engines are left to the tables.
_OUR_STYLES = {
    "lifestep": "-",
    "lifestep in-cell": "--",
    "lifestep python": ":",
    "lifestep, dead": "-",
    "lifestep, open": "--",
}
_LABEL_HEIGHT = 0.042  # as a share of the plot's


def draw(results: Results, folder: Path) -> None:
    if not find_spec("matplotlib"):
        print("Missing, so no plots: matplotlib")
        return
    from matplotlib.figure import Figure

    names = dict.fromkeys(row["name"] for row in results["measurements"])
    rivals = [name for name in names if not name.startswith("lifestep")]
    rates = {kind: series_of(results, kind, "updates_per_second") for kind in TITLES}
    rates = {kind: series for kind, series in rates.items() if series}
    speed = Figure((8, 4.5 * len(rates)), layout="constrained")
    for axes, kind in zip(speed.subplots(len(rates), squeeze=False).flat, rates, strict=True):
        _draw_lines(axes, rates[kind], rivals)
        axes.set(title=TITLES[kind], ylabel="cell updates a second")
    speed.savefig(folder / "speed.png", dpi=90)

    memory = Figure((8, 4.5), layout="constrained")
    axes = memory.subplots()
    _draw_lines(axes, series_of(results, "one generation", "extra_bytes"), rivals)
    axes.set(title="Peak extra memory for one generation", ylabel="bytes")
    memory.savefig(folder / "memory.png", dpi=90)

    if results["open_plane"]:
        figure = Figure((8, 6), layout="constrained")
        _draw_open_plane(figure, by_pattern(results))
        figure.savefig(folder / "open-plane.png", dpi=90)


def _draw_lines(axes: Any, series: Series, rivals: list[str]) -> None:
    lines = []
    for name, values in series.items():
        if name in _OUR_STYLES:
            style = {"color": "black", "linestyle": _OUR_STYLES[name], "linewidth": 2, "zorder": 3}
        elif name in rivals:
            style = {"color": f"C{rivals.index(name)}", "linewidth": 1.2}
        else:
            continue
        heights = [max(value, 1) for value in values.values()]
        lines += axes.loglog(list(values), heights, marker="o", markersize=3, label=name, **style)
    sides = sides_of(series)
    axes.set_xticks(sides, map(str, sides))
    axes.set_xlabel("side of the board")
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    _label_ends(axes, lines)


def _label_ends(axes: Any, lines: list[Any]) -> None:
    """Labels that would overlap are moved down, and each is tied to its line."""
    bottom, top = axes.get_ylim()
    spacing = math.exp(_LABEL_HEIGHT * math.log(top / bottom))
    free_below: dict[float, float] = {}  # for each side at which lines end
    for line in sorted(lines, key=lambda line: line.get_ydata()[-1], reverse=True):
        side, height = line.get_xydata()[-1]
        place = min(height, free_below.get(side, math.inf))
        free_below[side] = place / spacing
        axes.annotate(
            line.get_label(),
            (side, height),
            (18, place),
            textcoords=("offset points", "data"),
            color=line.get_color(),
            verticalalignment="center",
            bbox={"facecolor": "white", "edgecolor": "none", "pad": 1},
            zorder=4,
            arrowprops={"arrowstyle": "-", "color": "0.7", "linewidth": 0.6, "relpos": (0, 0.5)},
        )


def _draw_open_plane(figure: Any, patterns: dict[str, Series]) -> None:
    grid = figure.subplots(2, 2, sharex=True, sharey=True).flat
    for axes, (pattern, series) in zip(grid, patterns.items(), strict=False):
        for name, times in series.items():
            shown = {2**power: max(seconds, NOISE) for power, seconds in times.items()}
            axes.loglog(shown.keys(), shown.values(), "ko-" if name == "lifestep" else "x--")
        axes.set(title=pattern.strip("`"), xlabel="generations", ylabel="seconds")
        axes.label_outer()
        axes.grid(alpha=0.3)
    figure.legend(list(series), loc="outside upper center", ncols=len(series))
