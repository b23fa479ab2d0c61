"""Checking the arguments that the public functions share, PyTorch's tensors among them."""

import operator
import os
import re
import reprlib
import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifestep._base.types import Counts, Edges

MAX_GENERATIONS = 2**63 - 1
MAX_CELLS = 2**33
_FEW_ROWS = 1000  # a set is quicker than sorting, but takes several times the memory


def edge_pair(edges: Edges) -> tuple[str, str]:
    pair = (edges, edges) if isinstance(edges, str) else edges
    advice = "use 'dead', 'wrap', 'open' (for a World), or a pair of them for (rows, columns)"
    if not isinstance(pair, tuple | list) or not all(isinstance(edge, str) for edge in pair):
        raise TypeError(f"edges is {reprlib.repr(edges)}; {advice}")
    if len(pair) != 2 or not {"dead", "wrap", "open"}.issuperset(pair):
        raise ValueError(f"edges is {reprlib.repr(edges)}; {advice}")
    return pair[0], pair[1]


def whole_number(value: Any, name: str, least: int | None = 0) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {reprlib.repr(value)}; it must be a whole number") from None
    if least is not None and number < least:
        raise ValueError(f"{name} is {number}; it must be {least} or more")
    return number


def check_generations(value: Any, name: str = "generations") -> int:
    generations = whole_number(value, name)
    if generations > MAX_GENERATIONS:
        raise ValueError(f"{name} is too large; it must be less than 2**63")
    return generations


def generations_per_board(value: Any, batch_shape: tuple[int, ...]) -> Counts:
    """One count for each board of a batch, flattened."""
    counts = as_array(value)
    if counts.size and counts.dtype.kind not in "iu":
        raise TypeError(f"generations holds {counts.dtype} values; they must be whole numbers")
    if counts.size:
        check_generations(counts.min())
        check_generations(counts.max())
    return over_batch(counts, batch_shape, "generations").astype(np.int64).ravel()


def over_batch(values: NDArray[Any], batch_shape: tuple[int, ...], name: str) -> NDArray[Any]:
    try:
        return np.broadcast_to(values, batch_shape)
    except ValueError:
        boards = f"a batch of shape {batch_shape}" if batch_shape else "a single board"
        raise ValueError(f"{name} has shape {values.shape}, which does not fit {boards}") from None


def check_shape(shape: Iterable[int]) -> tuple[int, ...]:
    if not isinstance(shape, Iterable):
        raise TypeError(f"shape is {reprlib.repr(shape)}; it must be (rows, columns)")
    lengths = tuple(whole_number(length, "a length in shape") for length in shape)
    if len(lengths) < 2:
        raise ValueError(f"shape is {lengths}; it must be (rows, columns) or (..., rows, columns)")
    return lengths


def check_window(window: Any, open_axes: tuple[bool, bool]) -> tuple[slice, slice]:
    """A slice of rows and one of columns. An open axis needs both ends, as its box moves."""
    example = "like window=numpy.s_[0:50, 0:80]"
    if window is None:
        raise ValueError(f"an open world has no fixed shape, so it needs a window, {example}")
    if not isinstance(window, tuple) or [type(entry) for entry in window] != [slice, slice]:
        raise TypeError(f"window must be a slice of rows and a slice of columns, {example}")
    for entry, is_open in zip(window, open_axes, strict=True):
        for end in entry.start, entry.stop:
            if end is not None:
                whole_number(end, "an end of window", least=None)
            elif is_open:
                raise ValueError(f"window needs both ends along an open axis, {example}")
    return window


def check_comments(comments: Any) -> tuple[str, ...]:
    """Text as single lines, so that none can break out of a file's comment."""
    texts = list(comments) if isinstance(comments, Iterable) else [comments]
    if not all(isinstance(text, str) for text in texts):
        raise TypeError(f"comments is {reprlib.repr(comments)}; it must be text, or lines of text")
    if isinstance(comments, str):
        texts = [comments] if comments else []
    return tuple(line.rstrip() for text in texts for line in re.split(r"\r\n?|\n", text))


def repeated_rows(rows: list[Any]) -> list[int]:
    """The places of rows that also stand in an earlier place, as in ``[[0, 1]] * 3``."""
    if len(rows) <= _FEW_ROWS and len(set(map(id, rows))) == len(rows):
        return []
    identities = np.fromiter(map(id, rows), np.uintp)
    order = identities.argsort(kind="stable")
    return list(order[1:][np.diff(identities[order]) == 0].tolist())


def thread_count(workers: int) -> int:
    """As in SciPy: -1 is every core this process may use, -2 all but one, and so on."""
    if workers > 0:
        return workers
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    if not -cores <= workers < 0:
        raise ValueError(f"workers is {workers}; use a positive number, or -1 for every core")
    return cores + 1 + workers


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def as_array(value: Any) -> NDArray[Any]:
    """As `numpy.asarray`, except that a tensor can still be resized afterwards."""
    if type(value) is not np.ndarray and is_tensor(value) and _is_plain(value):
        dlpack = sys.modules["torch"].utils.dlpack
        return dlpack.from_dlpack(dlpack.to_dlpack(value)).numpy()  # type: ignore[no-any-return]
    return np.asarray(value)


def _is_plain(tensor: Any) -> bool:
    """Whether its memory holds its values. PyTorch explains what is wrong with the others."""
    torch = sys.modules["torch"]
    return (
        tensor.is_cpu
        and tensor.layout is torch.strided
        and not (tensor.requires_grad or tensor.is_neg())
        and type(tensor).__torch_dispatch__ is torch.Tensor.__torch_dispatch__
    )


def note_change(value: Any) -> None:
    """Tell autograd of a write, so that a backward pass cannot silently use the new cells."""
    if is_tensor(value) and not value.is_inference():
        sys.modules["torch"].autograd.graph.increment_version(value)
