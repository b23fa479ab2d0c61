"""Which tasks step a Dask array, and what each needs from the others."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise, product
from math import prod
from typing import Any

import numpy as np

from lifestep.distributed import tasks
from lifestep.distributed.tasks import Side

# Chunks are joined into blocks of about a quarter of each axis, within these bounds.
_THIN_BLOCK = 1024
_THICK_BLOCK = 3072
_LEAST_DEPTH = 128
_BLOCK_PER_DEPTH = 16  # a deeper rim means fewer rounds, but more cells computed twice


def _group(chunks: tuple[int, ...], boards: int) -> list[range]:
    """Runs of chunks along an axis, which make blocks worth more than their scheduling."""
    enough = max(_THIN_BLOCK, min(sum(chunks) // 4, _THICK_BLOCK)) / boards**0.5
    ends, length = [0], 0
    for end, chunk in enumerate(chunks, 1):
        length += chunk
        if length >= enough:
            ends.append(end)
            length = 0
    if length >= enough / 2 or len(ends) == 1:
        ends.append(0)
    ends[-1] = len(chunks)
    return [range(*pair) for pair in pairwise(ends)]


def plan_tasks(
    array: Any,
    source: str,
    name: str,
    order: tuple[int, ...],
    generations: int,
    rule: Any,
    edges: tuple[str, str],
) -> Iterator[tuple[Any, Any]]:
    """`rule` is text, or nested lists of it in the shape of the batch."""
    rules = np.array(rule, object)
    starts = [[0, *accumulate(chunks)] for chunks in array.chunks]
    groups = [_group(chunks, prod(map(max, array.chunks[:-2]))) for chunks in array.chunks[-2:]]
    counts = tuple(map(len, groups))
    depths = _depths(generations, groups, starts[-2:])
    # An axis in one block wraps by itself; a split one wraps through its neighbours.
    own_edges = edges[0] if counts[0] == 1 else "dead", edges[1] if counts[1] == 1 else "dead"

    for block in np.ndindex(*array.numblocks[:-2], *counts):
        rows, columns = groups[0][block[-2]], groups[1][block[-1]]
        chunks = [(*block[:-2], row, column) for row in rows for column in columns]
        for chunk in chunks:
            corner = [start[at] for start, at in zip(starts, chunk, strict=True)]
            check = partial(tasks.check_and_pack, corner=corner, order=order)
            yield (f"{name}-pack", *chunk), (check, (source, *chunk))
        state = (f"{name}-bits", 0, *block)
        yield (
            state,
            (partial(tasks.join, across=len(columns)), *[(f"{name}-pack", *c) for c in chunks]),
        )

        boards = [slice(*start[at : at + 2]) for start, at in zip(starts, block[:-2], strict=False)]
        own_rule = rules[*boards].tolist() if rules.ndim else rule
        neighbours = dict(_neighbours(block, counts, edges))
        for done, depth in enumerate(depths):
            if neighbours:
                yield (f"{name}-rim", done, *block), (partial(tasks.rim, depth=depth), state)
            rims = [(f"{name}-rim", done, *neighbour) for neighbour in neighbours.values()]
            advance = partial(
                tasks.advance, sides=[*neighbours], depth=depth, rule=own_rule, edges=own_edges
            )
            yield (f"{name}-bits", done + 1, *block), (advance, state, *rims)
            state = (f"{name}-bits", done + 1, *block)

        for chunk in chunks:
            window = [
                slice(start[at] - start[run[0]], start[at + 1] - start[run[0]])
                for start, at, run in zip(starts[-2:], chunk[-2:], (rows, columns), strict=True)
            ]
            yield (
                (name, *chunk),
                (partial(tasks.cut_out, window=window, dtype=array.dtype), state),
            )


def _depths(generations: int, groups: list[list[range]], starts: list[list[int]]) -> list[int]:
    """The generations in each round, which no block may be thinner than."""
    lengths = [
        start[run.stop] - start[run.start]
        for runs, start in zip(groups, starts, strict=True)
        for run in runs
        if len(runs) > 1
    ]
    if not lengths:
        return [generations]
    deepest = min(*lengths, max(_LEAST_DEPTH, max(lengths) // _BLOCK_PER_DEPTH))
    rounds = -(-generations // deepest)
    return [(generations + done) // rounds for done in range(rounds)]


def _neighbours(
    index: tuple[int, ...], counts: tuple[int, ...], edges: tuple[str, str]
) -> Iterator[tuple[Side, tuple[int, ...]]]:
    def along(at: int, count: int, edge: str) -> list[tuple[int, int]]:
        wraps = edge == "wrap" and count > 1
        return [(s, (at + s) % count) for s in (-1, 0, 1) if wraps or 0 <= at + s < count]

    for (down, row), (across, column) in product(*map(along, index[-2:], counts, edges)):
        if down or across:
            yield (down, across), (*index[:-2], row, column)
