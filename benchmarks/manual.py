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

# For docs/performance.md: the words for the work and the rival, then the group and the row's start.
HEADLINES = [
    ("25x25 list of lists, one generation", "Numba", "lists", "25x25"),
    ("1024² array, one generation, every cell checked", "Numba", "one_generation", "1024x1024"),
    ("16384² array, one generation, every cell checked", "Numba", "one_generation", "16384x16384"),
    ("25x25 array, 200 generations", "Numba", "small_boards", "25x25, 200"),
    ("4096² array, 200 generations", "bit-packed Numba", "many_generations", "4096x4096"),
    ("50,000 boards of 25x25, 100 generations", "Numba", "batches", "50000x25x25, 100"),
    ("4096² soup, dead edges, 20,000 generations", "QuickLife, open", "long_runs", "4096x4096"),
    ("Eight kinds of chaos on the open plane", "Golly at its best", "open_chaos", "geometric"),
    ("Ten engineered patterns, tuned on", "Golly at its best", "open_engineered", "geometric"),
    ("Ten more, not tuned on", "Golly at its best", "open_other_engineered", "geometric"),
    ("Fourteen non-totalistic patterns", "Golly at its best", "rule_patterns", "geometric"),
    ("A census of 1,024 soups of 16x16", "Golly, only running them", "census", "census of 1,024"),
    ("4096² soup, read and written as RLE", "Golly", "files", "4096x4096"),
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
    overview = (DOCS / "performance.md").read_text("utf-8")
    for name, text in ("headlines", _headlines(record)), ("pages", _contents(by_page)):
        before, after = overview.split(mark := f"<!-- {name} -->\n")
        overview = f"{before}{mark}{text}\n{after[after.index('<!-- end') :]}"
    return {
        DOCS / "performance.md": overview,
        FOLDER / "results.md": report.tables(_read(FOLDER / "results.json")),
        **{FOLDER / f"{page}.md": _page(page, groups) for page, groups in by_page.items()},
    }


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
    rows = []
    for work, rival, name, start in HEADLINES:
        result = next(each for each in _results(record[name]) if each.work.startswith(start))
        link = f"[{work}](study/{record[name]['page']}.md#{name})"
        rows.append([link, result.ours, re.split("[ ,]", result.figure)[0], rival])
    return markdown(["Work", "Time", "Speed-up", "Against"], ["---", "--:", "--:", "---"], *rows)


def _contents(by_page: dict[str, Record]) -> str:
    return "\n".join(
        f"- [{page}](study/{page}.md): {_introduction(groups).splitlines()[0]}"
        for page, groups in by_page.items()
    )
