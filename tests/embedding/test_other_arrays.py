"""Arrays of libraries whose memory cannot be written, or cannot be reached."""

import os
import subprocess
import sys

import numpy as np
import pytest
from boards import BLINKER

from lifestep import World, step


def test_a_gpu_array_is_told_its_own_way_home():
    class LikeCuPy:
        def __array__(self, dtype=None, copy=None):
            raise TypeError("Implicit conversion to a NumPy array is not allowed")

        def __dlpack_device__(self):
            return 2, 0

        def get(self):
            return np.array(BLINKER)

    for call in step, World:
        with pytest.raises(TypeError, match=r"board\.get\(\)"):
            call(LikeCuPy())


def test_read_only_memory_gets_advice_that_works():
    board = memoryview(bytes(9)).cast("B", (3, 3))
    with pytest.raises(ValueError, match=r"numpy\.array\(board\)"):
        step(board)
    assert not step(np.array(board)).any()


def test_a_sharded_jax_array():
    pytest.importorskip("jax", reason="needs JAX")
    code = """
import jax, lifestep, numpy as np, pytest
mesh = jax.sharding.Mesh(np.array(jax.devices()), ("rows",))
sharding = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("rows"))
board = jax.device_put(np.eye(4, dtype="u1"), sharding)
assert len(board.devices()) == 2 and np.array_equal(lifestep.World(board), np.eye(4))
with pytest.raises((TypeError, ValueError), match=r"numpy.array.board"):
    lifestep.step(board)
"""
    flags = {"XLA_FLAGS": "--xla_force_host_platform_device_count=2"}
    subprocess.run([sys.executable, "-c", code], env=os.environ | flags, check=True)
