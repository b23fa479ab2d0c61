"""Stepping a Dask array, on one machine or many.

Each block of chunks borrows a halo of cells from its neighbours, and can then take as many
generations alone as the halo is deep. Between these rounds, cells are kept at a bit each.
"""

import numpy as np

from lifestep._base.arguments import check_generations
from lifestep._base.types import Axes, Edges
from lifestep._kernel.settings import check_settings
from lifestep._rules.board_rules import Rules, spelled
from lifestep._step.arrays import axis_order, readable_array
from lifestep.distributed.graph import Graph

try:
    import dask.array
    from dask.base import tokenize
    from dask.core import flatten
    from dask.highlevelgraph import HighLevelGraph
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'lifestep.distributed needs Dask; in the lifestep checkout, run pip install ".[dask]"'
    ) from error

__all__ = ["step"]


def step(
    array: dask.array.Array,
    generations: int = 1,
    *,
    rule: Rules = "B3/S23",
    edges: Edges = "dead",
    axes: Axes = None,
) -> dask.array.Array:
    """A new lazy array, with the same chunks and dtype, advanced by some generations.

    The arguments are as for `lifestep.step`. Cells are checked when the result is computed.
    """
    if not isinstance(array, dask.array.Array):
        raise TypeError(f"array is of type {type(array).__name__}, not Dask's; use lifestep.step")
    if np.isnan(array.shape).any():
        raise ValueError("array has chunks of unknown size; call array.compute_chunk_sizes()")
    readable_array(np.broadcast_to(np.zeros((), array.dtype), array.shape))  # It checks the dtype.
    order = axis_order(array.shape, axes)
    generations = check_generations(generations)
    settings = check_settings(rule, edges, 1, None, True)
    settings = settings.over(tuple(array.shape[axis] for axis in order[:-2]))
    if not {"dead", "wrap"}.issuperset(settings.edges):
        raise ValueError("a Dask array cannot grow; its edges must be 'dead' or 'wrap'")
    if not array.size:
        return array[...]

    boards = array.transpose(order)
    arguments = generations, spelled(settings.rule), settings.edges
    name = f"lifestep-{tokenize(boards, *arguments)}"
    # Dask has two kinds of array. Each can be rebuilt around a graph that holds its own keys.
    blank = dask.array.empty(boards.shape, chunks=boards.chunks, dtype=boards.dtype, name=name)
    tasks = dict(Graph(boards, _key_name(blank), *arguments).tasks(_key_name(boards), order))
    rebuild, extras = blank.__dask_postpersist__()
    result = rebuild(HighLevelGraph.from_collections(_key_name(blank), tasks, [boards]), *extras)
    return result.transpose(np.argsort(order).tolist())


def _key_name(array: dask.array.Array) -> str:
    first_key = next(flatten(array.__dask_keys__()))
    return str(first_key[0])
