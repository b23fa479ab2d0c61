"""The manual's figures: a record of each group's last run, and the pages made from it."""

import json
import re
import time
from itertools import groupby
from pathlib import Path
from typing import Any

from benchmarks import machine, report
from benchmarks.targets import Group, Result, markdown, table

DOCS = Path(__file__).parent.parent / "docs"
FOLDER = DOCS / "study"
RECORD = FOLDER / "tables.json"

Record = dict[str, dict[str, Any]]  # by group

# The words for the work and the rival, then the group, and a pattern for the rows that count.
HEADLINES = [
    ("A list of lists, 25² to 500², one generation", "Numba", "lists", "lists$"),
    ("An array, 25² to 128², one generation", "Numba", "one_generation", r"^(\d\d|1\d\d)x"),
    ("An array, 256² to 16384², one generation", "Numba", "one_generation", r"^(?!(\d\d|1\d\d)x)"),
    ("An array of up to 32², 200 generations", "bit-packed Numba", "small_boards", "200 gen"),
    ("An array, 64² to 16384², 200 generations", "bit-packed Numba", "many_generations", "gen$"),
    ("A batch of small boards, one generation", "Numba or JAX", "batches", " 1 gen"),
    ("A batch of small boards, 100 generations", "bit-sliced Numba", "batches", " 100 gen"),
    ("Soups and methuselahs on the open plane", "Golly", "open_chaos", "^(?!geometric)"),
    ("Engineered patterns", "Golly", "open_engineered open_other_engineered", "^(?!geometric)"),
    ("Patterns under non-totalistic rules", "Golly", "rule_patterns", "^(?!geometric)"),
    ("A census of 16x16 soups", "Golly, only running them", "census", "^census of 1,024"),
]


def refresh(group: Group, groups: list[Group]) -> None:
    """Measure a group and publish it. If its rival is missing, its old figures stay."""
    start, record = time.monotonic(), _read(RECORD)
    if results := group.run(with_peers=True):
        record[group.name] = {
            "measured": machine.summary(),
            "seconds": round(time.monotonic() - start),
            "results": [[*result[:4], result.others] for result in results],
        }
    record = {
        each.name: record[each.name]
        | {"page": each.page, "introduction": each.introduction, "note": each.note}
        for each in groups
        if each.name in record
    }
    RECORD.write_text(json.dumps(record, indent=1, ensure_ascii=False) + "\n", "utf-8")
    write_pages()


def _read(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))


def write_pages() -> None:
    for path, text in pages().items():
        path.write_text(text, "utf-8")


def pages() -> dict[Path, str]:
    record: Record = _read(RECORD)
    by_page = {
        page: dict(groups) for page, groups in groupby(record.items(), lambda each: each[1]["page"])
    }
    overview, readme = DOCS / "performance.md", DOCS.parent / "README.md"
    return {
        readme: _filled(readme, "headlines", _headlines(record)),
        overview: _filled(overview, "pages", _contents(by_page)),
        FOLDER / "results.md": report.tables(_read(FOLDER / "results.json")),
        **{FOLDER / f"{page}.md": _page(page, groups) for page, groups in by_page.items()},
    }


def _filled(page: Path, name: str, text: str) -> str:
    """A page with new text between the marks of that name."""
    mark = f"<!-- {name} -->\n"
    before, after = page.read_text("utf-8").split(mark)
    return f"{before}{mark}{text}\n{after[after.index('<!-- end') :]}"


def _results(group: dict[str, Any]) -> list[Result]:
    return [Result(*row, "", True, others) for *row, others in group["results"]]


def _introduction(groups: Record) -> str:
    return next(iter(groups.values()))["introduction"]


def _page(page: str, groups: Record) -> str:
    parts = [
        f"# Figures: {page.replace('-', ' ')}",
        _introduction(groups),
        f"Written by `python -m benchmarks refresh {page}`, "
        "by [this method](../performance.md#method).",
    ]
    for name, group in groups.items():
        figures = table(_results(group), with_targets=False)
        parts += [f"## `{name}`", group["note"], figures, f"Measured on {group['measured']}."]
    return "\n\n".join(filter(None, parts)) + "\n"


def _headlines(record: Record) -> str:
    """Each gives the least and the greatest ratio of its rows."""
    rows = []
    for work, rival, groups, pattern in HEADLINES:
        names = groups.split()
        results = [result for name in names for result in _results(record[name])]
        ratios = [_ratio(result) for result in results if re.search(pattern, result.work)]
        ends = dict.fromkeys(
            f"{ratio:.{int(ratio < 10)}f}x" for ratio in (min(ratios), max(ratios))
        )
        link = f"[{work}](docs/study/{record[names[0]]['page']}.md#{names[0]})"
        rows.append([link, " to ".join(ends), rival])
    return markdown(["Work", "Speed-up", "Strongest rival"], ["---", "--:", "---"], *rows)


def _ratio(result: Result) -> float:
    return float(result.figure.partition("x")[0])


def _contents(by_page: dict[str, Record]) -> str:
    return "\n".join(
        f"- [{page}](study/{page}.md): {_introduction(groups).splitlines()[0]}"
        for page, groups in by_page.items()
    )
