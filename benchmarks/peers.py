"""Every implementation that is timed. Those built in are marked with `@peer`."""

import os
import runpy
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

import lifestep
from benchmarks import baselines
from benchmarks.timing import Entrant, Work, race, spread

Step = Callable[[Any, Work], Any]


@dataclass(frozen=True)
class Peer:
    name: str
    step: Step  # advances a board by `work.generations`, in place or not, and returns it
    needs: str | None = None  # a module that may be absent
    prepare: Callable[[np.ndarray], Any] = np.copy  # into its own form, off the clock
    finish: Callable[[Any, Work], Any] = lambda board, work: board  # and back again
    most_updates: float = np.inf  # beyond this it is timed on fewer generations
    edges: str | None = None  # if it has only one kind
    packs: bool = False  # whether it pays once for a run of any length, to pack the board
    traceable: bool = True  # whether tracemalloc sees all of its memory

    @property
    def present(self) -> bool:
        return self.needs is None or find_spec(self.needs) is not None

    def enter(self, work: Work) -> Entrant:
        generations = max(1, int(min(work.generations, self.most_updates / work.cells)))
        own = replace(work, generations=generations, edges=self.edges or work.edges)
        own = work if own == work else own
        return Entrant(
            self.name,
            lambda: self.prepare(work.start),
            lambda board: self.step(board, own),
            lambda board: np.array_equal(self.finish(board, own), own.end),
            calls=max(1, int(min(2**18, self.most_updates / 16) // own.updates)),
            scale=work.generations / generations,
            vary=work.varied(self.prepare),
        )


PEERS: dict[str, Peer] = {}


def peer(name: str, **options: Any) -> Callable[[Step], Step]:
    def register(step: Step) -> Step:
        PEERS[name] = Peer(name, step, **options)
        return step

    return register


def from_file(path: Path) -> Peer:
    """Anyone's solution: a file whose `step(board)` takes one generation, with dead edges.

    The board is a list of lists, unless the file's `prepare(array)` makes something else of it.
    `step` changes it in place, or returns the next one.
    """
    names = runpy.run_path(str(path))
    if not callable(names.get("step")):
        raise SystemExit(f"{path} has no function step(board)")

    def step(board: Any, work: Work) -> Any:
        for _ in range(work.generations):
            returned = names["step"](board)
            board = board if returned is None else returned
        return board

    return Peer(path.stem, step, prepare=names.get("prepare", np.ndarray.tolist), edges="dead")


def strongest(*rivals: Entrant) -> Entrant:
    """Whichever is the fastest, in a race among themselves."""
    medians = [spread(seconds)[0] for seconds in race(list(rivals))]
    return rivals[medians.index(min(medians))]


@peer("copying loop", prepare=np.ndarray.tolist, most_updates=2**17, edges="dead")
def copying_loop(board: list[list[int]], work: Work) -> list[list[int]]:
    for _ in range(work.generations):
        board = baselines.copying(board)
    return board


@peer("textbook", prepare=np.ndarray.tolist, most_updates=2**17, edges="dead")
def textbook(board: list[list[int]], work: Work) -> list[list[int]]:
    for _ in range(work.generations):
        baselines.textbook(board)
    return board


def apply_rule(block: Any, board: Any, rule: str) -> Any:
    """The next board, from each cell's total over its 3 x 3 block."""
    neighbours = block - board
    if rule == "B3/S23":
        return (neighbours | board) == 3
    state, counts = neighbours + 9 * board, lifestep.Rule(rule)
    first, *others = [*counts.birth, *(9 + count for count in counts.survival)]
    alive = state == first
    for other in others:
        alive |= state == other
    return alive


def block_totals(xp: Any, board: Any, edges: str) -> Any:
    margins = [(0, 0)] * (board.ndim - 2) + [(1, 1)] * 2
    padded = xp.pad(board, margins, mode="wrap" if edges == "wrap" else "constant")
    columns = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    return columns[..., :-2] + columns[..., 1:-1] + columns[..., 2:]


@peer("NumPy", most_updates=2**26)
def numpy(board: np.ndarray, work: Work) -> np.ndarray:
    for _ in range(work.generations):
        if work.rule == "B3/S23":
            baselines.numpy_step(board, work.edges == "wrap")
        else:
            board[...] = apply_rule(block_totals(np, board, work.edges), board, work.rule)
    return board


@peer("SciPy", needs="scipy", most_updates=2**23)
def scipy(board: np.ndarray, work: Work) -> np.ndarray:
    from scipy import ndimage

    ones = np.ones((1,) * (board.ndim - 2) + (3, 3), np.uint8)
    for _ in range(work.generations):
        block = ndimage.correlate(board, ones, mode="wrap" if work.edges == "wrap" else "constant")
        board[...] = apply_rule(block, board, work.rule)
    return board


@peer("OpenCV", needs="cv2", most_updates=2**26, traceable=False)
def opencv(boards: np.ndarray, work: Work) -> np.ndarray:
    import cv2

    cv2.setNumThreads(1)
    for board in boards.reshape(-1, *boards.shape[-2:]):
        for _ in range(work.generations):
            if work.edges == "wrap":
                padded = cv2.copyMakeBorder(board, 1, 1, 1, 1, cv2.BORDER_WRAP)
                block = cv2.boxFilter(padded, -1, (3, 3), normalize=False)[1:-1, 1:-1]
            else:
                block = cv2.boxFilter(
                    board, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT
                )
            board[...] = apply_rule(block, board, work.rule)
    return boards


@cache
def _jax() -> Any:
    os.environ.setdefault("NPROC", "1")  # how many threads XLA starts
    import jax

    return jax


@cache
def _jax_loop(rule: str, edges: str) -> Any:
    jax = _jax()

    def generation(_: int, board: Any) -> Any:
        return apply_rule(block_totals(jax.numpy, board, edges), board, rule).astype("uint8")

    return jax.jit(lambda board, generations: jax.lax.fori_loop(0, generations, generation, board))


@peer(
    "JAX",
    needs="jax",
    prepare=lambda board: _jax().numpy.array(board).block_until_ready(),
    most_updates=2**28,
    traceable=False,
)
def jax(board: Any, work: Work) -> Any:
    return _jax_loop(work.rule, work.edges)(board, work.generations).block_until_ready()


@peer("cellpylib", needs="cellpylib", most_updates=2**14, edges="wrap")
def cellpylib(board: np.ndarray, work: Work) -> np.ndarray:
    import cellpylib

    # Its timesteps count the first board too.
    return cellpylib.evolve2d(
        board[None], work.generations + 1, cellpylib.game_of_life_rule, memoize=True
    )[-1]


@cache
def numba_baselines() -> Any:
    from benchmarks import numba_baselines

    return numba_baselines


@peer("numba_bytes", needs="numba", most_updates=2**29, edges="dead")
def numba_bytes(board: np.ndarray, work: Work) -> np.ndarray:
    if work.generations == 1:
        numba_baselines().numba_bytes(board)
    else:
        numba_baselines().numba_batch(board[None], work.generations)
    return board


@peer(
    "numba_packed",
    needs="numba",
    prepare=lambda board: numba_baselines().pack(board),
    finish=lambda words, work: numba_baselines().unpack(words, work.shape[1]),
    edges="dead",
    packs=True,
)
def numba_packed(words: np.ndarray, work: Work) -> np.ndarray:
    return numba_baselines().numba_packed(words, work.shape[1], work.generations)


def ours(name: str = "lifestep", prepare: Callable = np.copy, **options: Any) -> Peer:
    """lifestep.step with some options, computing every cell unless they say otherwise."""
    options = {"skip": False} | options

    def step(board: Any, work: Work) -> Any:
        return lifestep.step(board, work.generations, rule=work.rule, edges=work.edges, **options)

    most = {"python": 2**25, "in-cell": 2**29}.get(options.get("engine"), np.inf)
    return Peer(name, step, prepare=prepare, most_updates=most, packs=most == np.inf)
