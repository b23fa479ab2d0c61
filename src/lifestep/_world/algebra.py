"""What `World`'s operators and motions accept, and what they refuse."""

import numpy as np

from lifestep._base.arguments import whole_number
from lifestep._base.boxes import Box, extent
from lifestep._base.symmetries import QUARTER_TURNS, Operation, Symmetry
from lifestep._kernel.settings import Settings
from lifestep._rules.codes import LIFE
from lifestep._rules.rule import Rule, from_code
from lifestep._step.boards import readable_board
from lifestep._storage import algebra
from lifestep._storage.universe import Universe
from lifestep._world.state import convert, from_board


def operand(board: object, left: Universe) -> Universe:
    """A caller's board or batch, on the terms of the universe that it is to be combined with."""
    settings = left.settings
    if isinstance(settings.rule, Rule) or (
        readable_board(board, settings.engine, None).batch_shape == left.batch_shape
    ):
        return from_board(board, settings, None)
    cells = from_board(board, settings._replace(rule=from_code(LIFE)), None)
    batch_shape = _shared_batch(left, cells)
    return algebra.broadcast(cells, batch_shape, settings.over(batch_shape))


def _check_same(name: str, one: Settings, other: Settings) -> None:
    if (mine := getattr(one, name)) != (theirs := getattr(other, name)):
        raise ValueError(
            f"the worlds differ in their {name}: {mine} and {theirs}; convert one, "
            f"as in World(b, {name}=a.{name})"
        )


def combined(one: Universe, other: Universe, operation: Operation, in_place: bool) -> Universe:
    _check_same("edges", one.settings, other.settings)
    batch_shape = _shared_batch(one, other)
    settings = one.settings.over(batch_shape)
    _check_same("rule", settings, other.settings.over(batch_shape))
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


def _shared_batch(one: Universe, other: Universe) -> tuple[int, ...]:
    shapes = _bounded_shape(one), _bounded_shape(other)
    if shapes[0] == shapes[1]:
        return one.batch_shape
    if shapes[0][-2:] == shapes[1][-2:]:
        try:
            return np.broadcast_shapes(one.batch_shape, other.batch_shape)
        except ValueError:
            pass
    mine, theirs = (" x ".join(map(str, shape)) for shape in shapes)
    raise ValueError(f"the worlds differ in shape: {mine} and {theirs}")


def _bounded_shape(universe: Universe) -> tuple[int | str, ...]:
    is_open = universe.settings.open
    if all(is_open):
        return ()
    rows, columns = ("open" if o else len(s) for s, o in zip(universe.box(), is_open, strict=True))
    return (*universe.batch_shape, rows, columns)


def moved(universe: Universe, rows: int, columns: int) -> Universe:
    shifts = whole_number(rows, "rows", least=None), whole_number(columns, "columns", least=None)
    for axis, name in enumerate(("rows", "columns")):
        if universe.settings.edges[axis] == "dead" and (shift := shifts[axis]):
            lost = _lines_lost(universe.box(), axis, shift)
            if all(lost) and any(cells.any() for _, cells in universe.scan(lost)):
                raise ValueError(
                    f"moving by {shift:,} {name} would take a live cell past a dead edge; "
                    "clear those cells first, or use edges='wrap' or 'open'"
                )
    return algebra.moved(universe, *shifts)


def _lines_lost(box: Box, axis: int, shift: int) -> Box:
    span = box[axis]
    lost = span[max(0, extent(span) - shift) :] if shift > 0 else span[:-shift]
    return (box[0], lost) if axis else (lost, box[1])


def rotated(universe: Universe, quarter_turns: int) -> Universe:
    turn = QUARTER_TURNS[whole_number(quarter_turns, "quarter_turns", least=None) % 4]
    return algebra.transformed(universe, turn, np.arange(universe.boards))


def flipped(universe: Universe, axis: int) -> Universe:
    axis, dimensions = whole_number(axis, "axis", least=None), len(universe.batch_shape) + 2
    if not -dimensions <= axis < dimensions:
        raise ValueError(f"axis is {axis}, but the world has {dimensions} dimensions")
    order = np.flip(np.arange(universe.boards).reshape(*universe.batch_shape, 1, 1), axis)
    turn = Symmetry(False, axis % dimensions == dimensions - 2, axis % dimensions == dimensions - 1)
    return algebra.transformed(universe, turn, order.ravel())
