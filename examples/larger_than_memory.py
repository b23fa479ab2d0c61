"""From Zarr to Zarr with Dask, so that a board can be larger than the workers' memory.

Needs the extra `dask`, and `pip install zarr`.
"""

import dask.array as da
import zarr

import lifestep

layout = {"shape": (4096, 4096), "chunks": (2048, 2048), "dtype": "uint8"}
before = zarr.create_array("before.zarr", **layout)
before[:] = lifestep.soup(before.shape, rng=0)

after = zarr.create_array("after.zarr", **layout)
later = lifestep.distributed.step(da.from_zarr(before), 500, edges="wrap")
later.store(after, lock=False)  # The chunks match, so no two tasks share one.
