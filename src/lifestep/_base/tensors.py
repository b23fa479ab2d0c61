"""Looking at PyTorch's tensors without leaving a mark on them."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def as_array(value: Any) -> NDArray[Any]:
    """As `numpy.asarray`, which would leave a tensor unable ever to be resized again."""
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
