"""The verdict on one solution: whether it is right, and how its extra memory grows."""

import reprlib
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal, NamedTuple

from lifestep._step.soup import soup
from lifestep.testing.checking import WrongError, boards, check_result, show_shape
from lifestep.testing.entries import Entry, File, NoSolutionError, as_source, load, raised
from lifestep.testing.isolation import StoppedError, in_new_process
from lifestep.testing.memory import (
    COUNTS_PAGES,
    RESOLUTION,
    Gauge,
    extra_bytes,
    paged_bytes,
    traced_bytes,
)


class _Trial(NamedTuple):
    """The boards on which a gauge is read, and the growth in bytes that it overlooks."""

    gauge: Gauge
    side: int  # of the square
    length: int  # of the longest boards, which are four cells across
    slack: int


# On the first, even one bit for each row or column shows. Its slack is for larger indices, which
# are larger objects though there are no more of them.
_TRIALS = [_Trial(traced_bytes, 160, 8192, 512)]
if COUNTS_PAGES:
    _TRIALS.append(_Trial(paged_bytes, 300, 32768, RESOLUTION))

_CONSTANT, _ONE_SIDE, _BOTH_SIDES, _WHOLE_BOARD, _UNKNOWN = range(5)
_ALLOWED = {"constant": _CONSTANT, "row": _ONE_SIDE, None: _UNKNOWN}


class Growth(NamedTuple):
    order: int  # from _CONSTANT to _UNKNOWN
    text: str  # It follows "its extra memory".

    def meets(self, memory: str | None) -> bool:
        return self.order <= _ALLOWED[memory]


def check_solution(solution: Any, *, memory: Literal["constant", "row"] | None = None) -> None:
    """Check that a solution advances a list of lists one generation, in place, with dead edges.

    It is tried on the two defining examples, every board of up to nine cells, and random boards of
    every shape from 1 x 1 to 25 x 25. It must change the board that it is given, and return that
    board or None.

    Parameters
    ----------
    solution
        A function of one board, or a class, module or file that has one, as for `race`.
    memory
        ``"constant"`` also requires that its extra memory does not grow with the board. ``"row"``
        lets that grow with one side of the board, but not with both. Either tries it on boards of
        up to 131,072 cells. Of lifestep's own engines only ``in-cell`` passes, as the others spend
        up to 1 MiB on speed.

    Raises
    ------
    AssertionError
        With the smallest board that failed, beside the expected and the actual result; or with the
        memory that was taken.

    Examples
    --------
    >>> from lifestep import game_of_life
    >>> check_solution(game_of_life)
    >>> check_solution(lambda board: None)
    Traceback (most recent call last):
    AssertionError: the solution left the board unchanged, on this 1 x 1 board:
    <BLANKLINE>
    board    expected    actual
    1        0           1
    """
    __tracebackhide__ = True  # pytest then points at the caller's test.
    if memory not in (None, "constant", "row"):
        raise ValueError(f"memory is {reprlib.repr(memory)}; it must be 'constant', 'row' or None")
    growth = judge(as_source(solution, "solution"), measure=memory is not None)
    if growth and not growth.meets(memory):
        raise AssertionError(f"the solution is right, but its extra memory {growth.text}")


def judge(source: Any, *, measure: bool) -> Growth | None:
    """Raise AssertionError if a solution is wrong. Otherwise give its growth, if asked to."""
    __tracebackhide__ = True
    job = partial(_trials, source, measure)
    outcome: Any = "while loading"
    try:
        for outcome in in_new_process(job) if isinstance(source, File) else job():
            if isinstance(outcome, WrongError):
                raise AssertionError(f"the solution {outcome}") from outcome.__cause__
            if isinstance(outcome, ValueError):
                raise outcome
    except StoppedError as error:
        if isinstance(outcome, Growth):
            return outcome._replace(text=f"{outcome.text}, where it {error}")
        raise AssertionError(f"the solution {error}, {outcome}") from None
    return outcome if measure else None


def _trials(source: Any, measure: bool) -> Iterator[str | Exception | Growth]:
    """Yield where each trial is before it starts, for a crash to be placed; then the outcome."""
    try:
        entry = load(source)
        for board in boards(every_shape=True):
            yield f"on a board of {show_shape(board.shape)}"
            check_result(entry, board, in_place=True)
        if measure:
            yield from _memory_trials(entry)
    except WrongError as error:
        yield error
    except NoSolutionError as error:
        yield ValueError(f"the entry {error}")
    except (Exception, SystemExit) as error:
        yield WrongError(f"{raised(error)}, while loading")


def _memory_trials(entry: Entry) -> Iterator[Growth]:
    """Yield the verdict that stands if the next board stops the solution; then the real one."""
    growths, tried = [], []
    for gauge, side, length, slack in _TRIALS:
        taken: dict[tuple[int, int], int] = {}
        for shape in (4, 4), (4, side), (side, 4), (side, side), (4, length), (length, 4):
            yield (unknown := _unknown(shape))
            tried.append(soup(shape, rng=shape))
            if (reading := extra_bytes(gauge, entry, tried[-1])) is None:
                break
            taken[shape] = reading
        growths.append(unknown if reading is None else _growth(taken, side, slack))
        if reading is None:
            break
    # The results are checked last, as scratch kept from these calls would hide from the gauges.
    for cells in tried:
        yield _unknown(cells.shape)
        try:
            check_result(entry, cells, in_place=True)
        except WrongError as error:
            text = "does not count as constant, as it works only on boards of a limited size"
            yield Growth(_UNKNOWN, f"{text}: it {error}")
            return
    yield max(growths, key=lambda growth: growth.order)


def _unknown(shape: tuple[int, ...]) -> Growth:
    return Growth(_UNKNOWN, f"could not be measured on a board of {show_shape(shape)}")


def _growth(taken: dict[tuple[int, int], int], side: int, slack: int) -> Growth:
    def grows(order: int, what: str, *shapes: tuple[int, int]) -> Growth:
        figures = (
            f"{'up to ' * (taken[shape] < slack)}{max(taken[shape], slack):,} bytes"
            f" at {show_shape(shape)}"
            for shape in shapes
        )
        return Growth(order, f"grows with {what}: it took {' and '.join(figures)}")

    tiny, wide, tall, square, widest, tallest = taken
    with_width = taken[widest] > taken[wide] + slack
    with_height = taken[tallest] > taken[tall] + slack
    # What the square takes beyond the cost of its rows and of its columns is for its cells.
    for_cells = taken[square] - taken[wide] - taken[tall] + taken[tiny]
    if with_width and with_height and for_cells > max(slack, side**2 / 16):  # half a bit each
        return grows(_WHOLE_BOARD, "the whole board", wide, square)
    if with_width and with_height:
        return grows(_BOTH_SIDES, "rows plus columns", square, widest, tallest)
    if with_width:
        return grows(_ONE_SIDE, "one side, the board's width", wide, widest)
    if with_height:
        return grows(_ONE_SIDE, "one side, the board's height", tall, tallest)
    if taken[square] > max(taken[wide], taken[tall]) + slack:
        return grows(_ONE_SIDE, "the board's shorter side", wide, square)
    proviso = "" if COUNTS_PAGES else ", unless compiled code allocates it unseen"
    return Growth(_CONSTANT, f"is constant{proviso}")
