"""``lifestep run``: advancing worlds, and printing or saving the result."""

from argparse import Namespace
from typing import BinaryIO

import numpy as np

from lifestep._base.progress import shifted
from lifestep._cli import outputs
from lifestep._cli.console import explain, progress_bar, say
from lifestep._cli.options import SETTLE_LIMIT
from lifestep._cli.worlds import starting_worlds, summary
from lifestep._world import World

_UNSETTLED, _STOPPED = 1, 3
_CSV_ROWS = 4096  # This many generations are counted between writes.


def run(options: Namespace) -> int:
    contents = starting_worlds(options)
    worlds, first = contents.worlds, contents.worlds[0]
    # A film or a series is made from a copy of the start, once it is known how long the run is.
    film = outputs.plan_film(options, contents)
    plan = None if film else outputs.plan_output(options, contents)
    replay = None
    if options.populations is not None:
        outputs.check_populations(options, contents)
        replay = outputs.copy_for_replay(first)

    start = first.generation
    status, verdict = _advance(worlds, options)
    generations = first.generation - start

    remarks: list[str] = []  # Each tells of a result that is not where it was asked for.
    if plan:
        outputs.deliver(options.output, worlds, plan, remarks)
    if replay is not None:
        with outputs.saving(options.populations, remarks) as stream:
            _write_populations(stream, replay, generations)
    if film:
        bar = progress_bar(generations, "animating")
        with outputs.saving(options.output, remarks) as stream, bar as report:
            film.write(stream, generations, report)
    say("; ".join([summary(worlds) + verdict, *remarks]))
    return _STOPPED if remarks else status


def _advance(worlds: list[World], options: Namespace) -> tuple[int, str]:
    """Return the exit status, and how the summary ends. A run that meets a limit is kept."""
    asked = options.generations
    try:
        if options.settle:
            return _settle(worlds, SETTLE_LIMIT if asked is None else asked)
        return _step(worlds, 1 if asked is None else asked)
    except (ValueError, MemoryError) as error:
        reached = ", ".join(map(str, sorted({world.generation for world in worlds})))
        return _STOPPED, f"; stopped at generation {reached}: {explain(error)}"


def _step(worlds: list[World], generations: int) -> tuple[int, str]:
    with progress_bar(generations * len(worlds), "running") as report:
        for index, world in enumerate(worlds):
            world.step(generations, progress=shifted(report, index * generations))
    return 0, ""


def _settle(worlds: list[World], limit: int) -> tuple[int, str]:
    with progress_bar(limit * len(worlds), "settling") as report:
        cycles = [
            world.settle(limit, progress=shifted(report, index * limit))
            for index, world in enumerate(worlds)
        ]
    periods = np.concatenate([np.ravel(cycle.period) for cycle in cycles])
    if not periods.all():
        return _UNSETTLED, f"; not settled within {limit} generations"
    return 0, f"; settled with period {', '.join(map(str, np.unique(periods)))}"


def _write_populations(stream: BinaryIO, world: World, generations: int) -> None:
    with progress_bar(generations, "counting") as report:
        stream.write(f"generation,population\n{world.generation},{world.population}\n".encode())
        for done in range(0, generations, _CSV_ROWS):
            following = world.generation + 1
            series = world.populations(min(_CSV_ROWS, generations - done))[1:].tolist()
            stream.writelines(b"%d,%d\n" % row for row in enumerate(series, following))
            report(done + len(series))
