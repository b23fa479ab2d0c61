"""JAX, on one thread: all the generations in one compiled loop. Leading axes are a batch."""

import os

import jax
import jax.numpy as jnp
import numpy as np

os.environ.setdefault("NPROC", "1")  # XLA reads its number of threads here when it is first used.


def prepare(cells: np.ndarray) -> jax.Array:
    return jnp.array(cells).block_until_ready()


def _generation(_: int, board: jax.Array) -> jax.Array:
    padded = jnp.pad(board, [(0, 0)] * (board.ndim - 2) + [(1, 1)] * 2)
    columns = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    block = columns[..., :-2] + columns[..., 1:-1] + columns[..., 2:]
    return (((block - board) | board) == 3).astype("uint8")


@jax.jit
def _loop(board: jax.Array, generations: int) -> jax.Array:
    return jax.lax.fori_loop(0, generations, _generation, board)


def step(board: jax.Array, generations: int = 1) -> jax.Array:
    return _loop(board, generations).block_until_ready()
