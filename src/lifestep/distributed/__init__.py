"""Stepping a Dask array, on one machine or many.

Each block of chunks borrows a rim of cells from its neighbours, and can then take as many
generations alone as the rim is deep. Between these rounds, all is stored and sent at a bit a cell.
"""

import numpy as np

from lifestep._base.arguments import check_generations
from lifestep._base.rule import Rule
from lifestep._base.types import Edges
from lifestep._boards.sharing import readable_array
from lifestep._engines.settings import check_settings
from lifestep.distributed.graph import plan_tasks

try:
    import dask.array
    from dask.base import tokenize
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
    rule: str | Rule = "B3/S23",
    edges: Edges = "dead",
) -> dask.array.Array:
    """A new lazy array, with the same chunks and dtype, advanced by some generations.

    The arguments are as for `lifestep.step`, and leading axes are a batch. Cells are checked when
    the result is computed.
    """
    if not isinstance(array, dask.array.Array):
        raise TypeError(f"array is of type {type(array).__name__}, not Dask's; use lifestep.step")
    if np.isnan(array.shape).any():
        raise ValueError("array has chunks of unknown size; call array.compute_chunk_sizes()")
    readable_array(np.broadcast_to(np.zeros((), array.dtype), array.shape))
    generations, settings = (
        check_generations(generations),
        check_settings(rule, edges, 1, None, True),
    )
    if "open" in settings.edges:
        raise ValueError("a Dask array cannot grow; its edges must be 'dead' or 'wrap'")
    if not array.size:
        return array.copy()

    name = f"lifestep-{tokenize(array, generations, str(settings.rule), settings.edges)}"
    tasks = dict(plan_tasks(array, name, generations, str(settings.rule), settings.edges))
    graph = HighLevelGraph.from_collections(name, tasks, dependencies=[array])
    return dask.array.Array(
        graph, name, array.chunks, meta=np.empty((0,) * array.ndim, array.dtype)
    )
