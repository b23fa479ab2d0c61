"""A race's records, as a table and as a plot."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from lifestep.testing.memory import RESOLUTION
from lifestep.testing.racing import Record
from lifestep.testing.timing import show_time

_HEADINGS = "entry", "footing", "side", "time", "spread", "against lifestep", "extra memory"


def table(records: Sequence[Record]) -> str:
    """A line for each record. Sides at which an entry has the same problem share a line."""
    rows: list[Sequence[str]] = [_HEADINGS]
    for (name, problem), group in groupby(records, lambda each: (each["entry"], each["problem"])):
        if problem is None:
            rows.extend(map(_row, group))
        else:
            sides = ", ".join(str(record["side"]) for record in group)
            rows.append([f"{name}", f"at {sides}: {problem}"])
    widths = [max(len(row[0]) for row in rows)]
    widths += [max(len(row[n]) for row in rows if len(row) > 2) for n in range(1, len(_HEADINGS))]
    aligns = [str.ljust] * 2 + [str.rjust] * (len(_HEADINGS) - 2)
    lines = (zip(aligns, row, widths, strict=False) for row in rows)
    return "\n".join(
        "  ".join(align(text, width) for align, text, width in line).rstrip() for line in lines
    )


def _row(record: Record) -> list[str]:
    seconds, ratio = record["seconds"], record["ratio"]
    factor = float(f"{max(ratio, 1 / ratio):.3g}")
    return [
        *(str(record[field]) for field in ("entry", "footing", "side")),
        show_time(seconds),
        f"±{(record['high'] - record['low']) / 2 / seconds:.0%}",
        "tie" if record["tie"] else f"{factor:,g}x {'slower' if ratio > 1 else 'faster'}",
        _show_bytes(record["extra_bytes"]),
    ]


def _show_bytes(count: int | None) -> str:
    if count is None:
        return "unknown"
    size = f"{count / 2**20:,.1f} MiB" if count >= 2**20 else f"{count / 2**10:.0f} KiB"
    return f"up to {size}" if count == RESOLUTION else size


def plot(records: Sequence[Record]) -> Any:
    """A Matplotlib figure of time against size. lifestep has a black line for each footing."""
    from matplotlib.figure import Figure

    timed = [record for record in records if record["problem"] is None]
    figure = Figure((9, 5), layout="constrained")
    axes = figure.subplots()
    for number, (name, group) in enumerate(groupby(timed, lambda record: record["entry"])):
        own = list(group)
        sides, seconds, low, high = (
            [record[field] for record in own] for field in ("side", "seconds", "low", "high")
        )
        marker = "os^v"[number // 10 % 4]  # There are only ten colours.
        label = f" {name} ({own[0]['footing']})".replace("$", r"\$")  # It is not mathematics.
        (line,) = axes.loglog(sides, seconds, marker=marker, label=label)
        axes.fill_between(sides, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    ours: dict[str, dict[int, float]] = {}
    for record in timed:
        ours.setdefault(record["footing"], {})[record["side"]] = record["seconds"] / record["ratio"]
    for number, (footing, times) in enumerate(ours.items()):
        points, dashes = zip(*sorted(times.items()), strict=True), (0, (6, 2, *[1, 2] * number))
        axes.loglog(*points, "k.", linestyle=dashes, label=f" lifestep ({footing})")
    if timed:
        sides = sorted({record["side"] for record in timed})
        axes.set_xticks(sides, map(str, sides))
        axes.set_title(f"Generations on each board: {timed[0]['generations']:,}")
        figure.legend(loc="outside right upper", frameon=False, handlelength=4)
    axes.set(xlabel="side of the board", ylabel="seconds")
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    return figure
