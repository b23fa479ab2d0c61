"""``lifestep census``: counting the objects that soups, or the patterns in files, leave."""

import csv
import io
from argparse import Namespace
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from math import prod

import numpy as np

from lifestep._analysis import Census, census_parts, common_names
from lifestep._base.interrupts import finish
from lifestep._cli.console import data_output, print_line, progress_bar, say
from lifestep._cli.worlds import edge_names, opened, soup_density
from lifestep._files.request import Request
from lifestep._files.streams import patterns_in
from lifestep._files.text import encode
from lifestep._rules.rule import Rule
from lifestep._step.soup import soup
from lifestep._storage.universe import Universe
from lifestep._world import World, universe_of

_SOUP_SIZE = 16, 16
_CELLS_AT_A_TIME = 1 << 15  # Soups come in batches of this size, which saves a third of the time.
_WIDEST_COLUMN = 32  # A longer apgcode pushes only its own row out of line.


def census(options: Namespace) -> int:
    if bool(options.files) == (options.soups is not None):
        raise ValueError("give either FILEs (- for standard input) or --soups N")
    if options.files and (options.seed, options.size, options.density) != (None, None, None):
        raise ValueError("--seed, --size and --density are for --soups")
    request = Request(options.rule, max_cells=options.max_cells, engine=options.engine)
    source = _Files(options, request) if options.files else _Soups(options, request)
    tally = Census()
    parts = census_parts(source, None, options.generations, options.workers)
    try:
        with closing(parts), progress_bar(options.soups, "census", " patterns") as report:
            for part in parts:
                finish(partial(tally.add, part), repeatable=False)  # Ctrl-C must not split a part.
                report(tally.patterns)
    except BaseException as error:
        # Hours of work may have gone before a bad line, or Ctrl-C.
        if tally.patterns or isinstance(error, KeyboardInterrupt):
            _show(tally, source, options.csv)
        raise
    _show(tally, source, options.csv)
    return 0


class _Soups:
    """Batches of soups. Each soup has its own seed, so that it can be made again alone."""

    heading = "seed"

    def __init__(self, options: Namespace, request: Request) -> None:
        first_seed = options.seed or 0
        self._seeds = range(first_seed, first_seed + options.soups)
        self._size = options.size or _SOUP_SIZE
        self._density = soup_density(options)
        self._settings = request.settings()
        self.is_life = Rule(self._settings["rule"]) == Rule("Life")
        request.check_size(self._size)

    def __iter__(self) -> Iterator[Universe]:
        at_a_time = max(1, _CELLS_AT_A_TIME // (self._size[0] * self._size[1]))
        for first in range(0, len(self._seeds), at_a_time):
            seeds = self._seeds[first : first + at_a_time]
            cells = np.stack([soup(self._size, self._density, rng=seed) for seed in seeds])
            yield _as_patterns(World(cells, axes=(1, 2), **self._settings))

    def place(self, pattern: int) -> str:
        return str(self._seeds[pattern])


class _Files:
    """The worlds in some files, read as they are needed."""

    heading = "input"

    def __init__(self, options: Namespace, request: Request) -> None:
        self._names, self._request = options.files, request
        self._ignores_edges = options.edges == "open"
        self._places: list[str] = []  # where each world was found
        self._firsts = [0]  # the number of each world's first pattern; a batch has many
        self.is_life = True

    def __iter__(self) -> Iterator[Universe]:
        for name in self._names:
            with opened(name) as (stream, shown_name):
                for place, world, is_array in patterns_in(stream, shown_name, self._request):
                    if not (is_array or self._ignores_edges or world.edges == "open"):
                        raise ValueError(
                            f"{place}: the board has edges ({edge_names(world.edges)}), and a "
                            "census is of the open plane; 'lifestep info' finds the board's "
                            "cycle, or add --edges open to take its cells as a pattern"
                        )
                    self._places.append(place)
                    self._firsts.append(self._firsts[-1] + prod(world.shape[:-2]))
                    self.is_life &= bool(np.all(world.rule == Rule("Life")))
                    yield _as_patterns(world)

    def place(self, pattern: int) -> str:
        world = bisect_right(self._firsts, pattern) - 1
        first, stop = self._firsts[world : world + 2]
        is_batch = stop - first > 1
        return f"{self._places[world]}[{pattern - first}]" if is_batch else self._places[world]


def _as_patterns(world: World) -> Universe:
    """A census refuses a bounded world, but takes a universe's boards as patterns."""
    with universe_of(world) as universe:
        return universe


def _show(tally: Census, source: _Soups | _Files, as_csv: bool) -> None:
    names = common_names() if source.is_life else {}
    total = tally.total()
    rows = [["object", "name", "count", "share", source.heading]]
    for code, count in tally.commonest_first().items():
        share = f"{count / total:.6g}" if as_csv else f"{count / total:.4%}"
        place = source.place(tally.first[code])
        rows.append([code, names.get(code, ""), str(count), share, place])
    if as_csv:
        _print_csv(rows)
    else:
        _print_table(rows)
    say(f"patterns {tally.patterns:,}, objects {total:,}, kinds {len(tally):,}")


def _print_csv(rows: list[list[str]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for *facts, place in rows:
        # A spreadsheet would run a file's name that looks like a formula.
        is_formula = place.startswith(("=", "+", "-", "@", "\t", "\r"))
        writer.writerow([*facts, f"./{place}" if is_formula else place])
    with data_output() as stream:
        stream.write(encode(text.getvalue()))


def _print_table(rows: list[list[str]]) -> None:
    widths = [min(_WIDEST_COLUMN, max(map(len, column))) for column in zip(*rows, strict=True)]
    for code, name, count, share, place in rows:
        words = f"{code:{widths[0]}}  {name:{widths[1]}}"
        numbers = f"{count:>{widths[2]}}  {share:>{widths[3]}}"
        print_line(f"{words}  {numbers}  {place}")
