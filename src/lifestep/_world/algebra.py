"""What `World`'s operators and motions accept, and what they refuse."""

from contextlib import suppress

import numpy as np

from lifestep._base.arguments import whole_number
from lifestep._base.symmetries import QUARTER_TURNS, Symmetry
from lifestep._base.types import Operation
from lifestep._rules.codes import LIFE
from lifestep._rules.rule import Rule, from_code
from lifestep._step.boards import readable_board
from lifestep._storage import algebra
from lifestep._storage.universe import Universe
from lifestep._world.state import convert, from_board


def operand(board: object, left: Universe) -> Universe:
    """A caller's board or batch, with the settings of the universe to combine it with."""
    settings = left.settings
    if isinstance(settings.rule, Rule) or (
        readable_board(board, settings.engine, None).batch_shape == left.batch_shape
    ):
        return from_board(board, settings, None)
    # The left one's rules, one for each board, fit these cells only once they are broadcast.
    cells = from_board(board, settings._replace(rule=from_code(LIFE)), None)
    batch_shape = _shared_batch(left, cells)
    return algebra.broadcast(cells, batch_shape, settings.over(batch_shape))


def combined(one: Universe, other: Universe, operation: Operation, in_place: bool) -> Universe:
    if one.settings.open != other.settings.open:
        raise _different_edges(one, other)
    batch_shape = _shared_batch(one, other)
    if one.settings.edges != other.settings.edges:
        raise _different_edges(one, other)
    settings = one.settings.over(batch_shape)
    their_rule = other.settings.over(batch_shape).rule
    if settings.rule != their_rule:
        raise ValueError(
            f"the worlds differ in their rule: {settings.rule} and {their_rule}; convert one, "
            "as in World(b, rule=a.rule)"
        )
    if in_place and batch_shape != one.batch_shape:
        raise ValueError(
            f"the result is a batch of shape {batch_shape}, which does not fit the left world"
        )
    if one.batch_shape != batch_shape:
        one = algebra.broadcast(one, batch_shape, settings)
    if other.batch_shape != batch_shape:
        other = algebra.broadcast(other, batch_shape, settings)
    elif other.settings.engine_name != settings.engine_name or type(other) is not type(one):
        other = convert(other, settings)
    return algebra.combined(one, other, operation)


def _different_edges(one: Universe, other: Universe) -> ValueError:
    """An open axis cannot be given a bounded edge, so the advice is then to take a window."""
    advice = "convert one, as in World(b, edges=a.edges)"
    slices = []
    for axis, (mine, theirs) in enumerate(zip(one.box(), other.box(), strict=True)):
        if one.settings.open[axis]:
            slices.append(":")
            continue
        start = 0
        if other.settings.open[axis]:
            advice = "take a window of the open one, as in a | b[{}]"
            if theirs.start < 0 or theirs.stop > len(mine):
                start = theirs.start
        slices.append(f"{start}:{start + len(mine)}")
    return ValueError(
        f"the worlds differ in their edges: {one.settings.edges} and {other.settings.edges}; "
        + advice.format(", ".join(slices))
    )


def _shared_batch(one: Universe, other: Universe) -> tuple[int, ...]:
    mine, theirs = _bounded_shape(one), _bounded_shape(other)
    if mine == theirs:
        return one.batch_shape
    if mine[-2:] == theirs[-2:]:
        with suppress(ValueError):
            return np.broadcast_shapes(one.batch_shape, other.batch_shape)
    raise ValueError(f"the worlds differ in shape: {_spelled(mine)} and {_spelled(theirs)}")


def _bounded_shape(universe: Universe) -> tuple[int | str, ...]:
    is_open = universe.settings.open
    if all(is_open):
        return ()
    rows, columns = universe.box()
    height = "open" if is_open[0] else len(rows)
    width = "open" if is_open[1] else len(columns)
    return (*universe.batch_shape, height, width)


def _spelled(shape: tuple[int | str, ...]) -> str:
    return " x ".join(map(str, shape))


def moved(universe: Universe, rows: int, columns: int) -> Universe:
    shifts = whole_number(rows, "rows", least=None), whole_number(columns, "columns", least=None)
    settings = universe.settings
    for axis, (shift, name) in enumerate(zip(shifts, ("rows", "columns"), strict=True)):
        if shift and not (settings.wraps[axis] or settings.open[axis]):
            box = universe.box()
            lines = box[axis][-shift:] if shift > 0 else box[axis][:-shift]
            lost = (box[0], lines) if axis else (lines, box[1])
            if all(lost) and any(cells.any() for _, cells in universe.scan(lost)):
                raise ValueError(
                    f"moving by {shift:,} {name} would take a live cell past a dead edge; "
                    "clear those cells first, or use edges='wrap' or 'open'"
                )
    return algebra.moved(universe, *shifts)


def rotated(universe: Universe, quarter_turns: int) -> Universe:
    symmetry = QUARTER_TURNS[whole_number(quarter_turns, "quarter_turns", least=None) % 4]
    return algebra.transformed(universe, symmetry, np.arange(universe.board_count, dtype=np.intp))


def flipped(universe: Universe, axis: int) -> Universe:
    axis = whole_number(axis, "axis", least=None)
    dimensions = len(universe.batch_shape) + 2
    if not -dimensions <= axis < dimensions:
        raise ValueError(f"axis is {axis}, but the world has {dimensions} dimensions")
    from_end = axis % dimensions - dimensions
    symmetry = Symmetry(transposes=False, flips_rows=from_end == -2, flips_columns=from_end == -1)
    boards = np.arange(universe.board_count, dtype=np.intp).reshape(*universe.batch_shape, 1, 1)
    return algebra.transformed(universe, symmetry, np.flip(boards, axis).ravel())
