"""``lifestep census``."""

import csv
from argparse import Namespace
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import numpy as np

from lifestep._analysis.counting import investigate
from lifestep._analysis.identity import common_names
from lifestep._analysis.tally import Tally
from lifestep._base.interrupts import finish
from lifestep._cli.messages import output, printable, progress_bar, say
from lifestep._cli.start import opened
from lifestep._files.request import Request
from lifestep._files.streams import worlds_in
from lifestep._rules.rule import Rule
from lifestep._step.soup import soup
from lifestep._world import World

_SOUP_SIZE = 16, 16
_CELLS_AT_A_TIME = 1 << 15
_WIDEST_CODE = 32  # longer ones push their own rows out of line


class _Soups:
    """Each has its own seed, so that it can be made again alone."""

    heading = "seed"

    def __init__(self, options: Namespace, request: Request) -> None:
        self._seeds = range(first := options.seed or 0, first + options.soups)
        self._size, self._settings = options.size or _SOUP_SIZE, request.settings()
        self._density = 0.5 if options.density is None else options.density
        self.rules = {Rule(self._settings["rule"])}
        request.check_size(self._size)

    def __iter__(self) -> Iterator[World]:
        at_a_time = max(1, _CELLS_AT_A_TIME // (self._size[0] * self._size[1]))
        for first in range(0, len(self._seeds), at_a_time):
            seeds = self._seeds[first : first + at_a_time]
            cells = np.stack([soup(self._size, self._density, rng=seed) for seed in seeds])
            yield World(cells, axes=(1, 2), **self._settings)

    def place(self, number: int) -> str:
        return str(self._seeds[number])


class _Files:
    heading = "input"

    def __init__(self, names: list[str], request: Request) -> None:
        self._names, self._request = names, request
        self._firsts, self._places = [0], list[str]()
        self.rules: set[object] = set()

    def __iter__(self) -> Iterator[World]:
        for name in self._names:
            with opened(name) as (stream, shown):
                for place, world in worlds_in(stream, shown, self._request):
                    self._places.append(place)
                    self._firsts.append(self._firsts[-1] + world._universe.boards)
                    self.rules.add(world._universe.settings.rule)
                    yield world

    def place(self, number: int) -> str:
        at = bisect_right(self._firsts, number) - 1
        first, stop = self._firsts[at : at + 2]
        return self._places[at] + (f"[{number - first}]" if stop - first > 1 else "")


def census(options: Namespace) -> int:
    if bool(options.files) == (options.soups is not None):
        raise ValueError("give either FILEs (- for standard input) or --soups N")
    if options.files and (options.seed, options.size, options.density) != (None,) * 3:
        raise ValueError("--seed, --size and --density are for --soups")
    request = Request(options.rule, max_cells=options.max_cells, engine=options.engine)
    source = _Files(options.files, request) if options.files else _Soups(options, request)
    parts, tally = investigate(source, None, options.generations, options.workers), Tally()
    try:
        with closing(parts), progress_bar(options.soups, "census", " patterns") as report:
            for part in parts:
                finish(partial(tally.add, part), repeatable=False)
                report(tally.patterns)
    except BaseException as error:  # hours of work may have gone before a bad line, or Ctrl-C
        if tally.patterns or isinstance(error, KeyboardInterrupt):
            _show(tally, source, options.csv)
        raise
    _show(tally, source, options.csv)
    return 0


def _show(tally: Tally, source: _Soups | _Files, as_csv: bool) -> None:
    names, total = common_names() if source.rules == {Rule("Life")} else {}, tally.counts.total()
    rows = [["object", "name", "count", "share", source.heading]]
    for code, count in tally.commonest_first():
        share = f"{count / total:.6g}" if as_csv else f"{count / total:.4%}"
        place = printable(source.place(tally.firsts[code]), output())
        rows.append([code, names.get(code, ""), str(count), share, place])
    if as_csv:
        for row in rows:  # a spreadsheet would run a file's name that looks like a formula
            row[-1] = f"./{row[-1]}" if row[-1].startswith(("=", "+", "-", "@")) else row[-1]
        csv.writer(output(), lineterminator="\n").writerows(rows)
    else:
        widths = [min(_WIDEST_CODE, max(map(len, column))) for column in zip(*rows, strict=True)]
        line = "{:{}}  {:{}}  {:>{}}  {:>{}}  {}"
        for *cells, place in rows:
            pairs = (item for pair in zip(cells, widths, strict=False) for item in pair)
            print(line.format(*pairs, place), file=output())
    output().flush()
    say(f"patterns {tally.patterns:,}, objects {total:,}, kinds {len(tally.counts):,}")
