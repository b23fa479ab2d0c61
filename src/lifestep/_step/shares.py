"""One generation of a large array, on several threads.

The array is cut into a *share* for each thread. All the shares are checked, and only then are they
all stepped. A cut between two boards of a batch needs nothing more. A cut through a board is taken
for a dead edge, which spoils the line of cells on each side of it. So those two lines are worked
out beforehand from a copy of the four around the cut, and are put right at the end.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from math import prod
from typing import Any

from numpy.typing import NDArray

from lifestep._base import sizes
from lifestep._rules.codes import WRAP_COLUMNS, WRAP_ROWS
from lifestep._step.boards import ArrayBoard
from lifestep._step.routes import Call, step_streamed

_BOARDS, _ROWS, _COLUMNS = 0, -2, -1
_WRAP_ALONG = {_BOARDS: 0, _ROWS: WRAP_ROWS, _COLUMNS: WRAP_COLUMNS}
_SHORTEST_SHARE = 8  # boards or lines, so that no share is much longer than another
_LINE_BYTES = 1 << 16  # four such lines and the engine's scratch memory stay under 1 MiB


def route_in_shares(call: Call) -> Callable[[Call], None] | None:
    """The route, with its cuts chosen, or None unless this call is worth sharing out."""
    is_one_generation = call.generations == 1 and call.durations is None
    if not (is_one_generation and call.workers.threads > 1 and isinstance(call.board, ArrayBoard)):
        return None
    cells = call.board.cells if call.board.stack is None else call.board.stack
    threads = min(call.workers.threads, cells.nbytes // sizes.SHARE_BYTES)
    # A cut across the longest stride leaves each share's memory together.
    for axis in sorted(_WRAP_ALONG, key=lambda axis: -abs(cells.strides[axis])):
        length = cells.shape[axis]
        count = min(threads, length // _SHORTEST_SHARE)
        if count > 1 and (axis == _BOARDS or cells.nbytes <= length * _LINE_BYTES):
            bounds = [length * share // count for share in range(count + 1)]
            return partial(_step_in_shares, cells, axis, bounds)
    return None


def _step_in_shares(cells: NDArray[Any], axis: int, bounds: list[int], call: Call) -> None:
    """`bounds` are the places along the axis where the shares start and end."""
    settings, workers = call.settings, call.workers.at_most(len(bounds) - 1)
    try_step, wrap = settings.engine.try_step, settings.wrap & ~_WRAP_ALONG[axis]
    lines = cells.swapaxes(0, axis)
    boards = prod(cells.shape[1:-2])  # at each place along the first axis
    checks, steps = [], []
    for first, last in pairwise(bounds):
        share = lines[first:last].swapaxes(0, axis)
        own = settings.take(slice(first * boards, last * boards)) if axis == _BOARDS else settings
        checks.append((share, 0, own.code, wrap, False))  # 0 generations only check the cells
        steps.append((share, 1, own.code, wrap, False, True))

    if not all(workers.together(try_step, checks)()):
        step_streamed(call)  # it names the bad cell, or else converts what the engine cannot read
        return
    call.started = True

    repairs = []
    if axis != _BOARDS:
        is_ring = settings.wrap & _WRAP_ALONG[axis]
        for cut in bounds[0 if is_ring else 1 : -1]:
            around = lines[[cut - 2, cut - 1, cut, cut + 1]].swapaxes(0, axis).astype(bool, "C")
            if not try_step(around, 1, settings.code, wrap, False, True):
                raise MemoryError
            repairs.append((cut, around.swapaxes(0, axis)))
    step_shares = workers.together(try_step, steps)

    def write() -> None:
        if sum(step_shares()) < len(steps):
            raise MemoryError
        for cut, stepped in repairs:
            lines[cut - 1], lines[cut] = stepped[1:3]

    call.write(1, write)
    call.report(1)
