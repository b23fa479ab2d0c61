"""The race: each entry is checked, then timed in turns with lifestep on the same footing."""

import os
import reprlib
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lifestep._base.arguments import check_generations, whole_number
from lifestep._base.progress import reporting
from lifestep._base.types import Cells, Progress
from lifestep._step import step
from lifestep._step.soup import soup
from lifestep._world import World
from lifestep.testing.checking import WrongError, boards, check_result
from lifestep.testing.entries import Entry, File, as_source, load, raised
from lifestep.testing.isolation import StoppedError, in_new_process
from lifestep.testing.memory import RESOLUTION, extra_bytes, paged_bytes, traced_bytes
from lifestep.testing.timing import Timed, show_time, spread, time_in_turns

Record = dict[str, Any]

SIDES = 32, 100, 320
INTERRUPTED = "was interrupted"

_MEASURED = "seconds", "low", "high", "ratio", "tie", "footing", "extra_bytes"
_LONGEST_SIDE = 32768
_DENSITY = 0.37  # Soups of about this density stay active for longest.
_SLOWEST_RUN = 3  # seconds for one board
_LONG_RUN = 0.1  # seconds; the time of a run this long is in step with its work
_READING_SECONDS, _READING_CELLS = 0.001, 1 << 17  # the most in one reading of several boards
_TIE = 1.05  # Where the boards lie in memory can make this much difference.


def race(
    entries: Mapping[str, Any],
    *,
    sides: Iterable[int] = SIDES,
    generations: int = 1,
    progress: Progress = False,
) -> list[Record]:
    """Check each entry, and time it beside lifestep on the same kind of board.

    Parameters
    ----------
    entries
        By name: functions, classes, modules, or paths of Python files. A solution changes its board
        or returns the next one. ``prepare(cells)`` and ``finish(state)`` beside it convert a uint8
        array to a state of its own and back, off the clock. If it has a parameter `generations`,
        it is called once with the count.
    sides
        The sides of the square boards.
    generations
        How many to run on each board.
    progress
        True for a progress bar, or a function to call with the number of records made so far.

    Returns
    -------
    list of dict
        A record for each entry and side: ``entry``, ``side``, ``generations``, the median
        ``seconds`` with its quartiles ``low`` and ``high``, the ``ratio`` to lifestep's time on
        that ``footing``, whether that is a ``tie``, and ``extra_bytes``. Where an entry could not
        be timed, ``problem`` says why. Ctrl-C ends the race and returns it, with "was interrupted"
        as the problem of the records that are left.
    """
    if not isinstance(entries, Mapping):
        raise TypeError(f"entries is {reprlib.repr(entries)}; it must map names to solutions")
    sources = {name: as_source(given, f"entry {name!r}") for name, given in entries.items()}
    sides = sorted({whole_number(side, "a side", least=1) for side in sides})
    if not sides or sides[-1] > _LONGEST_SIDE:
        raise ValueError(f"sides is {sides}; it must hold sides from 1 to {_LONGEST_SIDE}")
    generations = check_generations(whole_number(generations, "generations", least=1))
    records: list[Record] = [
        {"entry": name, "side": side, "generations": generations}
        | dict.fromkeys(_MEASURED)
        | {"problem": INTERRUPTED}
        for name in sources
        for side in sides
    ]
    outcomes = _outcomes(sources.values(), sides, generations)
    with (
        suppress(KeyboardInterrupt),
        closing(outcomes),
        reporting(progress, len(records), "size") as report,
    ):
        for done, outcome in enumerate(outcomes):
            records[done].update(outcome)
            report(done + 1)
    return records


def _outcomes(
    sources: Iterable[Any], sides: list[int], generations: int
) -> Generator[Record, None, None]:
    """One for each entry and side, whatever the entry does."""
    for source in sources:
        job, left = partial(_run_entry, source, sides, generations), len(sides)
        items = in_new_process(job) if isinstance(source, File) else _quietly(job())
        try:
            for outcome in filter(None, items):
                left -= 1
                yield outcome
        except StoppedError as error:
            yield from [{"problem": str(error)}] * left


def _quietly(job: Iterator[Record]) -> Iterator[Record]:
    """Drop what the job prints, but not what its caller prints between items."""
    with open(os.devnull, "w", encoding="utf-8") as nowhere:
        while True:
            with redirect_stdout(nowhere):
                item = next(job, None)
            if item is None:
                return
            yield item


def _run_entry(source: Any, sides: list[int], generations: int) -> Iterator[Record]:
    """Yield the outcome at each side. An empty one between stages only shows that it is alive."""
    try:
        entry = load(source)
        yield {}
        for board in boards(every_shape=False):  # This also lets a JIT compile.
            check_result(entry, board, in_place=False)
    except (Exception, SystemExit) as error:
        yield from [_problem(error)] * len(sides)
        return
    memory: int | None = 0
    for side in sides:
        try:
            yield {}
            cells = soup((side, side), _DENSITY, rng=side)
            _check_speed(entry, side, generations, "is too slow")
            yield {}
            if memory is not None:  # A reading that has failed would only be waited for again.
                memory = _extra_bytes(entry, cells, generations if entry.count_parameter else 1)
            yield {}
            check_result(entry, cells, generations, in_place=False)
            yield _times(entry, cells, generations) | {"extra_bytes": memory, "problem": None}
        except (Exception, SystemExit) as error:
            yield _problem(error)


def _problem(error: BaseException) -> Record:
    text = str(error) if isinstance(error, WrongError) else raised(error)
    return {"problem": text.partition("\n")[0].replace("on this", "on a").removesuffix(":")}


def _check_speed(entry: Entry, side: int, generations: int, fault: str) -> None:
    """Foretell the time of a run from smaller ones, as one that has begun cannot be cut short."""
    half = max(1, side // 2)
    trial_side, trial_generations = min(16, half), 1
    while True:
        trial = _timed(entry, trial_side, trial_generations)
        seconds = min(trial.seconds(), trial.seconds())  # The first may compile for this shape.
        expected = seconds * (side / trial_side) ** 2 * generations / trial_generations
        if expected <= _SLOWEST_RUN:
            return
        if seconds > _LONG_RUN:
            raise WrongError(f"{fault} for this size: about {show_time(float(f'{expected:.1g}'))}")
        if trial_side < half:
            trial_side = min(half, 2 * trial_side)
        else:
            trial_generations = min(generations, 4 * trial_generations)


def _extra_bytes(entry: Entry, cells: Cells, generations: int) -> int | None:
    """Memory from `malloc` can hide below the resolution, so no less than that is claimed."""
    paged = extra_bytes(paged_bytes, entry, cells, generations)
    traced = None if paged is None else extra_bytes(traced_bytes, entry, cells, generations)
    return None if paged is None or traced is None else max(paged, traced, RESOLUTION)


def _times(entry: Entry, cells: Cells, generations: int) -> Record:
    footing, ours = _lifestep_beside(entry, cells)
    _check_speed(ours, len(cells), generations, "leaves lifestep too slow")
    rivals = [_timed(each, len(cells), generations) for each in (entry, ours)]
    for index, rival in enumerate(rivals):
        calls = min(_READING_SECONDS / max(rival.seconds(), 1e-9), _READING_CELLS / cells.size)
        rivals[index] = rival._replace(calls=max(1, int(calls)))
    times, our_times = time_in_turns(rivals)
    seconds, ratio = spread(times), spread(np.divide(times, our_times).tolist())
    return {
        "seconds": seconds.median,
        "low": seconds.low,
        "high": seconds.high,
        "ratio": ratio.median,
        "tie": ratio.low <= _TIE and ratio.high >= 1 / _TIE,
        "footing": footing,
    }


def _timed(entry: Entry, side: int, generations: int) -> Timed:
    """Each call has a new soup, and each entry gets the same soups in the same order."""
    soups = _lively_soups(side, generations)
    return Timed(lambda: entry.prepare(next(soups)), entry.advancing(generations))


def _lively_soups(side: int, generations: int) -> Iterator[Cells]:
    """A small soup often settles early, which would favour whoever skips or stores no dead cells.

    Such a soup is drawn again, but only a few times, as in a long run all of them settle.
    """
    rng = np.random.default_rng(side)
    may_settle = side <= 64 and 1 < generations <= 1000
    while True:
        for _ in range(8):
            cells = soup((side, side), _DENSITY, rng=rng)
            if not may_settle:
                break
            end = step(cells.copy(), generations)
            if not np.array_equal(end, step(end.copy(), 2)):
                break
        yield cells


def _lifestep_beside(entry: Entry, cells: Cells) -> tuple[str, Entry]:
    """The entry's footing, and lifestep as an entry on it, which is called just as often."""
    state = entry.start(cells)
    # `step` itself is the solution, so that no function of ours stands between it and the clock.
    ours = Entry(_step_every_cell if entry.count_parameter else step, entry.count_parameter)
    if isinstance(state, np.ndarray) and np.array_equal(state, cells):
        order: Any = "F" if state.flags.fnc else "C"
        footing = f"{state.dtype} array" + ", Fortran order" * (order == "F")
        return footing, replace(ours, prepare=partial(np.array, dtype=state.dtype, order=order))
    if (
        isinstance(state, list)
        and all(type(row) is list for row in state)
        and state == cells.tolist()
    ):
        return "lists", ours
    return "World", replace(ours, solution=World.step, prepare=partial(World, skip=False))


def _step_every_cell(board: Any, generations: int) -> None:
    step(board, generations, skip=False)
