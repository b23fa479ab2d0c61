"""Stepping a Dask array, on one machine or many.

Each block of chunks borrows a rim of cells from its neighbours, and can then take as many
generations alone as the rim is deep. Between these rounds, all is stored and sent at a bit a cell.
"""

import numpy as np

from lifestep._base.arguments import check_generations
from lifestep._base.types import Axes, Edges
from lifestep._kernel.settings import check_settings
from lifestep._rules.board_rules import Rules, spelled
from lifestep._step.boards.axes import axis_order
from lifestep._step.boards.sharing import readable_array
from lifestep.distributed.graph import plan_tasks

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
    readable_array(np.broadcast_to(np.zeros((), array.dtype), array.shape))
    order, generations = axis_order(array.shape, axes), check_generations(generations)
    settings = check_settings(rule, edges, 1, None, True)
    settings = settings.over(tuple(array.shape[axis] for axis in order[:-2]))
    if "open" in settings.edges:
        raise ValueError("a Dask array cannot grow; its edges must be 'dead' or 'wrap'")
    if not array.size:
        return array[...]

    unmoved, arguments = (
        order == tuple(range(array.ndim)),
        (generations, spelled(settings.rule), settings.edges),
    )
    boards = array if unmoved else array.transpose(order)
    name = f"lifestep-{tokenize(boards, *arguments)}"
    # Dask has two kinds of array. Each can be rebuilt around a graph that holds its own keys.
    result = dask.array.empty(boards.shape, chunks=boards.chunks, dtype=boards.dtype, name=name)
    source, target = (next(flatten(each.__dask_keys__()))[0] for each in (boards, result))
    tasks = dict(plan_tasks(boards, source, target, order, *arguments))
    rebuild, extras = result.__dask_postpersist__()
    result = rebuild(HighLevelGraph.from_collections(target, tasks, [boards]), *extras)
    return result if unmoved else result.transpose(np.argsort(order).tolist())
