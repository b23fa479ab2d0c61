import os
import subprocess
import sys
import time
from functools import partial
from importlib.util import find_spec

import numpy as np
import pytest
from boards import bounded_edges, random_cells, rules, seeds
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from oracle import evolve

import lifestep

da = pytest.importorskip("dask.array", reason="needs the extra test-embedding")
distributed = pytest.importorskip("distributed", reason="needs the extra test-embedding")

import lifestep.distributed  # noqa: E402

# A cluster's teardown leaves sockets for the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")

MEMORY_LIMIT = 400 * 2**20


def chunkings(length):
    cuts = st.lists(st.integers(0, length), max_size=5)
    return cuts.map(lambda cuts: tuple(np.diff([0, *sorted(cuts), length]).tolist()))


@settings(max_examples=60)
@given(
    st.data(),
    st.sampled_from([(1, 1), (2, 40), (33, 47), (5, 20, 21), (2, 3, 9, 30)]),
    st.sampled_from(["?", "u1", ">i4", "f8"]),
    rules,
    bounded_edges,
    st.integers(0, 12),
    seeds,
)
def test_any_chunking(data, shape, dtype, rule, edges, generations, seed):
    cells = random_cells(shape, seed).astype(dtype)
    array = da.from_array(cells, chunks=[data.draw(chunkings(length)) for length in shape])
    with pytest.MonkeyPatch.context() as patch:  # so that small boards take several rounds
        patch.setattr(lifestep.distributed.graph, "_THIN_BLOCK", 10)
        patch.setattr(lifestep.distributed.graph, "_LEAST_DEPTH", 5)
        result = lifestep.distributed.step(array, generations, rule=rule, edges=edges)
    assert (result.chunks, result.dtype) == (array.chunks, array.dtype)
    assert_array_equal(result.compute(scheduler="sync"), evolve(cells, generations, rule, edges))
    assert_array_equal(cells, random_cells(shape, seed))


def test_the_graph_stays_small():
    array = da.zeros((16384, 16384), np.uint8, chunks=4096)
    assert len(lifestep.distributed.step(array, 5000).dask) < 50 * array.npartitions
    assert len(lifestep.distributed.step(array.rechunk(-1), 10**9).dask) < 50


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lifestep.step, TypeError, "use lifestep.distributed.step"),
        (lambda a: lifestep.distributed.step(a.compute()), TypeError, "use lifestep.step"),
        (lambda a: lifestep.distributed.step(a[0]), ValueError, "two dimensions"),
        (lambda a: lifestep.distributed.step(a[a[:, 0] > 0]), ValueError, "unknown size"),
        (lambda a: lifestep.distributed.step(a, -1), ValueError, "generations is -1"),
        (lambda a: lifestep.distributed.step(a, edges="open"), ValueError, "cannot grow"),
    ],
)
def test_mistakes_are_found_at_once(attempt, error, message):
    with pytest.raises(error, match=message):
        attempt(da.zeros((4, 4), chunks=2))


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit=MEMORY_LIMIT,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize("edges", ["dead", "wrap"])
def test_persisted_input_is_left_alone(client, edges):
    cells = random_cells((2500, 3100))
    array = da.from_array(cells, chunks=((1200, 7, 1293), (1030, 1031, 1039))).persist()
    result = lifestep.distributed.step(array, 300, edges=edges).compute()
    assert np.array_equal(array.compute(), cells)
    assert np.array_equal(result, lifestep.step(cells, 300, edges=edges))


def test_a_bad_cell_is_placed_in_the_whole_board(client):
    cells = np.zeros((2, 2100, 2200), np.uint8)
    cells[1, 2000, 1500] = 7
    with pytest.raises(ValueError, match=r"board\[1\]\[2000\]\[1500\] is 7; cells must be 0 or 1"):
        lifestep.distributed.step(da.from_array(cells, chunks=(1, 1024, 1024))).compute()


def holds_a_later_round(dask_worker):
    return any(key[0].endswith("-halo") and key[1] > 1 for key in list(dask_worker.data))


def test_a_worker_killed_during_the_run(client):
    cells = random_cells((3072, 3072))
    before = client.run(os.getpid)
    client.run(holds_a_later_round)  # The first call imports this file, and could outlast the run.
    array = da.from_array(cells, chunks=1024)
    future = client.compute(lifestep.distributed.step(array, 3000, edges="wrap"))
    while not any((holding := client.run(holds_a_later_round)).values()):
        assert not future.done()
        time.sleep(0.005)
    victim = max(holding, key=holding.get)
    os.kill(before[victim], 9)
    assert np.array_equal(future.result(), lifestep.step(cells, 3000, edges="wrap"))
    client.wait_for_workers(2)
    assert before[victim] not in client.run(os.getpid).values()


def soup_chunk(shape, block_id):
    return lifestep.soup(shape, rng=block_id)


def test_zarr_to_zarr_larger_than_the_workers_memory(client, tmp_path):
    zarr = pytest.importorskip("zarr", reason="needs the extra test-embedding")
    side, chunk, reach = 30_720, 3072, 10
    assert side**2 > 2 * MEMORY_LIMIT
    chunks = ((chunk,) * (side // chunk),) * 2
    start = da.map_blocks(
        partial(soup_chunk, (chunk, chunk)), chunks=chunks, meta=np.empty((0, 0), np.uint8)
    )
    before, after = (
        zarr.create_array(
            tmp_path / name, shape=start.shape, chunks=(chunk, chunk), dtype="u1", compressors=None
        )
        for name in ("before.zarr", "after.zarr")
    )
    start.store(before, lock=False)
    lifestep.distributed.step(da.from_zarr(before), reach).store(after, lock=False)
    for seam in range(chunk, side, chunk):
        rows = lifestep.step(before[seam - 50 : seam + 50], reach)[reach:-reach]
        assert np.array_equal(after[seam - 50 + reach : seam + 50 - reach], rows)


def test_named_axes():
    cells = random_cells((20, 30, 3))
    array = da.from_array(cells, chunks=(7, 11, 2))
    with pytest.raises(ValueError, match="channels last"):
        lifestep.distributed.step(array)
    result = lifestep.distributed.step(array, 3, edges=("wrap", "dead"), axes=(1, 0))
    assert result.chunks == array.chunks
    assert np.array_equal(result.compute(), evolve(cells.T, 3, edges=("wrap", "dead")).T)
    cells[9, 25, 1] = 2
    with pytest.raises(ValueError, match=r"board\[9\]\[25\]\[1\] is 2"):
        lifestep.distributed.step(da.from_array(cells, chunks=9), axes=(0, 1)).compute()


@pytest.mark.parametrize("planning", ["True", "False"])
def test_either_kind_of_dask_array_with_no_import_but_lifestep(planning):
    if planning == "True" and not find_spec("dask.array._array_expr"):
        pytest.skip("this Dask leaves its second kind of array to another package")
    code = """
import dask.array as da, lifestep, numpy as np
cells = lifestep.soup((2, 2500, 30), rng=0)
array = (1 - da.from_array(1 - cells, chunks=(1, 500, 20)))[:, 1:]
result = lifestep.distributed.step(lifestep.distributed.step(array, 200, edges="wrap"), axes=(2, 1))
expected = lifestep.step(lifestep.step(cells[:, 1:], 200, edges="wrap"))
assert result.chunks == array.chunks and np.array_equal(result[1].compute(), expected[1])
assert lifestep.distributed.step(array[:0]).compute().shape == (0, 2499, 30)
"""
    environment = os.environ | {"DASK_ARRAY__QUERY_PLANNING": planning}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
