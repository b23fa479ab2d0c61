"""``lifestep run``: advancing worlds, and printing or saving the result."""

from argparse import Namespace
from typing import Any, BinaryIO

import numpy as np

from lifestep._base.progress import Report, shifted
from lifestep._cli import outputs
from lifestep._cli.console import explain, progress_bar, say
from lifestep._cli.options import SETTLE_LIMIT
from lifestep._cli.worlds import starting_worlds, summary
from lifestep._world import World

_UNSETTLED, _STOPPED = 1, 3
_CSV_ROWS = 4096  # This many generations are counted between writes.


def run(options: Namespace) -> int:
    if options.format and options.output != "-":
        raise ValueError("--format is for printing; with -o, the name's ending chooses the format")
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
        bar = progress_bar(generations, "counting", quiet=options.quiet)
        with outputs.saving(options.populations, remarks) as stream, bar as report:
            _write_populations(stream, replay, generations, report)
    if film:
        bar = progress_bar(generations, "animating", quiet=options.quiet)
        with outputs.saving(options.output, remarks) as stream, bar as report:
            film.write(stream, generations, report)
    if not options.quiet:
        say("; ".join(filter(None, [summary(worlds), verdict, *remarks])))
    elif problems := [verdict, *remarks] if status else remarks:
        say(f"lifestep: {'; '.join(problems)}")
    return _STOPPED if remarks else status


def _advance(worlds: list[World], options: Namespace) -> tuple[int, str]:
    """Return the exit status, and how the run ended. A run that meets a limit is kept."""
    advance, task = (World.settle, "settling") if options.settle else (World.step, "running")
    limit = options.generations
    if limit is None:
        limit = SETTLE_LIMIT if options.settle else 1
    try:
        with progress_bar(limit * len(worlds), task, quiet=options.quiet) as report:
            results: list[Any] = [
                advance(world, limit, progress=shifted(report, index * limit))
                for index, world in enumerate(worlds)
            ]
    except (ValueError, MemoryError) as error:
        reached = ", ".join(map(str, sorted({world.generation for world in worlds})))
        return _STOPPED, f"stopped at generation {reached}: {explain(error)}"
    if not options.settle:
        return 0, ""
    periods = np.concatenate([np.ravel(cycle.period) for cycle in results])
    if not periods.all():
        return _UNSETTLED, f"not settled within {limit} generations"
    return 0, f"settled with period {', '.join(map(str, np.unique(periods)))}"


def _write_populations(stream: BinaryIO, world: World, generations: int, report: Report) -> None:
    stream.write(f"generation,population\n{world.generation},{world.population}\n".encode())
    for done in range(0, generations, _CSV_ROWS):
        following = world.generation + 1
        series = world.populations(min(_CSV_ROWS, generations - done))[1:].tolist()
        stream.writelines(b"%d,%d\n" % row for row in enumerate(series, following))
        report(done + len(series))
