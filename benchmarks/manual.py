"""The manual's figures: a record of each group's last run, and the pages made from it."""

import json
import platform
import re
import subprocess
from collections.abc import Sequence
from importlib.metadata import version
from itertools import groupby
from pathlib import Path
from typing import Any

import lifestep
from benchmarks.targets import Result
from lifestep.testing import report
from lifestep.testing.timing import show_time

DOCS = Path(__file__).parent.parent / "docs"
FOLDER = DOCS / "study"
RECORD, STUDY = FOLDER / "tables.json", FOLDER / "results.json"

Record = dict[str, dict[str, Any]]  # by group

# The README's rows, each with the groups whose results it spans.
HEADLINES = {
    "A list of the problem's own 4x3, one generation": "example",
    "A list of lists, 10² to 500², one generation": "lists",
    "A uint8 array, 10² to 128², one generation": "small_arrays",
    "A uint8 array, 256² to 16384², one generation": "large_arrays",
    "An int64 array, 25² to 300², one generation": "int64",
    "int64 beyond the cache, where checking first costs a second pass": "large_int64",
    "int32, float32 and float64, 25² to 4096², one generation": "wide_cells",
    "`workers=2`, one generation of a large board or batch": "workers",
    "An array of up to 32², 200 generations": "small_boards",
    "An array, 64² to 16384², 200 generations": "many_generations",
    "A batch of small boards, one generation": "batches",
    "A batch of small boards, 100 generations": "long_batches",
    "Soups and methuselahs on the open plane": "chaos",
    "Engineered patterns": "engineered other_engineered",
    "Patterns under non-totalistic rules": "non_totalistic",
    "A census of 16x16 soups": "census",
}


def machine() -> str:
    """What the figures were measured on. The manual's come from Linux."""
    cpu = re.findall(r"Model name: *(.*)", subprocess.check_output(["lscpu"], text=True))[0]
    compiler = subprocess.check_output(["cc", "--version"], text=True).splitlines()[0]
    return (
        f"{cpu} with lifestep {lifestep.__version__}, engine `{lifestep.engines()[0]}`, Python "
        f"{platform.python_version()}, NumPy {version('numpy')}, Numba {version('numba')} and "
        f"{compiler}"
    )


def read(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))


def write_pages() -> None:
    for path, text in pages().items():
        path.write_text(text, "utf-8")


def pages() -> dict[Path, str]:
    record: Record = read(RECORD)
    by_page = {
        page: dict(groups) for page, groups in groupby(record.items(), lambda each: each[1]["page"])
    }
    overview, readme = DOCS / "performance.md", DOCS.parent / "README.md"
    contents = (
        f"- [{page}](study/{page}.md): {_introduction(groups).splitlines()[0]}"
        for page, groups in by_page.items()
    )
    return {
        readme: _filled(readme, "headlines", _headlines(record)),
        overview: _filled(overview, "pages", "\n".join(contents)),
        FOLDER / "results.md": _study(read(STUDY)),
        **{FOLDER / f"{page}.md": _page(page, groups) for page, groups in by_page.items()},
    }


def _filled(page: Path, name: str, text: str) -> str:
    """A page with new text between the marks of that name."""
    mark = f"<!-- {name} -->\n"
    before, after = page.read_text("utf-8").split(mark)
    return f"{before}{mark}{text}\n{after[after.index('<!-- end') :]}"


def _results(group: dict[str, Any]) -> list[Result]:
    return [Result(**row) for row in group["results"]]


def _introduction(groups: Record) -> str:
    return next(iter(groups.values()))["introduction"]


def _page(page: str, groups: Record) -> str:
    parts = [
        f"# Figures: {page.replace('-', ' ')}",
        _introduction(groups),
        f"Written by `python -m benchmarks refresh {page}`, by [this method]"
        "(../performance.md#method). Time is lifestep's, and quartiles are in brackets.",
    ]
    for name, group in groups.items():
        parts += [f"## `{name}`", group["note"], table(_results(group))]
    machines = dict.fromkeys(group["measured"] for group in groups.values())
    parts.append(f"Measured on {'; or on '.join(machines)}.")
    return "\n\n".join(filter(None, parts)) + "\n"


def _study(study: dict[str, Any]) -> str:
    parts = [
        "# The comparison study",
        "The [entries](../../benchmarks/entries), each in a [race](../comparing.md) with lifestep "
        "on its own footing. Written by `python -m benchmarks refresh study`, which keeps the "
        "[records](results.json).",
    ]
    for generations, records in study["races"].items():
        parts += [
            "## One generation" if generations == "1" else f"## {generations} generations",
            f"![Time against the side of the board](race-{generations}.png)",
            f"```text\n{report.table(records)}\n```",
        ]
    return "\n\n".join([*parts, f"Measured on {study['measured']}.\n"])


def _headlines(record: Record) -> str:
    """Each gives the least and the greatest ratio of its rows, and every rival that they name."""
    rows = []
    for work, groups in HEADLINES.items():
        names = groups.split()
        results = [result for name in names for result in _results(record[name])]
        ratios = sorted(result.ratio for result in results)
        ends = dict.fromkeys(map(_rounded, (ratios[0], ratios[-1])))
        rivals = sorted({result.rival.partition(" (")[0] for result in results})
        link = f"[{work}](docs/study/{record[names[0]]['page']}.md#{names[0]})"
        rows.append([link, " to ".join(ends), " or ".join(rivals)])
    return _markdown(["Work", "Speed-up", "Against"], ["---", "--:", "---"], *rows)


def _rounded(ratio: float) -> str:
    """A loss has two decimals, so that 0.96 does not read as a tie."""
    return f"{ratio:.{2 if ratio < 1 else 1 if ratio < 10 else 0}f}x"


def table(results: list[Result], with_targets: bool = False) -> str:
    rows = []
    for work, seconds, rival, ratio, quartiles, target in results:
        figure = f"{ratio:.3g}x" + (" ({:.3g} to {:.3g})".format(*quartiles) if quartiles else "")
        if with_targets and target:
            figure += f", {'meets' if ratio >= target else '**misses**'} {target}x"
        rows.append([work, show_time(seconds), rival, figure])
    return _markdown(["Work", "Time", "Against", "Speed-up"], ["---", "--:", "---", "---"], *rows)


def _markdown(*rows: Sequence[str]) -> str:
    text = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return re.sub(r"(?<=\d)x", "\N{MULTIPLICATION SIGN}", text)
