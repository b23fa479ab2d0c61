"""``lifestep run``."""

from argparse import Namespace

import numpy as np

from lifestep._base.progress import shifted
from lifestep._cli import outputs
from lifestep._cli.console import explain, progress_bar, say
from lifestep._cli.options import SETTLE_LIMIT
from lifestep._cli.worlds import starting_worlds, summary
from lifestep._files.replacing import replacing
from lifestep._world import World

_UNSETTLED, _STOPPED = 1, 3
_CSV_ROWS = 4096  # generations counted between writes


def run(options: Namespace) -> int:
    contents = starting_worlds(options)
    worlds, generations = contents.worlds, options.generations
    if generations is None:
        generations = SETTLE_LIMIT if options.settle else 1
    film = outputs.plan_film(options, contents)
    save = None if film else outputs.plan_saving(options, contents)
    if options.populations is not None:
        outputs.check_populations(options, contents)

    # An animation or a series is made from the start again, once it is known how long the run is.
    first = worlds[0]
    began = first.generation
    start = outputs.with_room(first) if options.populations else first
    try:
        status, verdict = (_settle if options.settle else _step)(worlds, generations)
    except (ValueError, MemoryError) as error:
        reached = ", ".join(map(str, sorted({world.generation for world in worlds})))
        status, verdict = _STOPPED, f"; stopped at generation {reached}: {explain(error)}"
    if save and (trouble := save()):
        status, verdict = _STOPPED, verdict + trouble
    generations = first.generation - began
    if options.populations:
        _save_populations(options.populations, start, generations)
    if film:
        with replacing(options.output) as stream, progress_bar(generations, "animating") as report:
            film.write(stream, generations, report)
    say(summary(worlds) + verdict)
    return status


def _step(worlds: list[World], generations: int) -> tuple[int, str]:
    """The exit status, and how the summary ends."""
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


def _save_populations(path: str, world: World, generations: int) -> None:
    with replacing(path) as stream, progress_bar(generations, "counting") as report:
        stream.write(f"generation,population\n{world.generation},{world.population}\n".encode())
        for done in range(0, generations, _CSV_ROWS):
            following = world.generation + 1
            series = world.populations(min(_CSV_ROWS, generations - done))[1:].tolist()
            stream.writelines(b"%d,%d\n" % row for row in enumerate(series, following))
            report(done + len(series))
