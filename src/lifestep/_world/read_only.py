"""The read-only array that ``world[index]`` gives.

It is a copy, so ``world[2][2] = 1`` would change nothing, and must raise. But Python carries out
``world[index] ^= 1`` by reading, applying the operator in place, and assigning the result back. For
that to work, this array's in-place operators return a new array, as those of a tuple do.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ARITHMETIC = "add", "sub", "mul", "floordiv", "mod", "pow", "lshift", "rshift", "and", "or", "xor"
# NumPy would give the results of these methods the class of their operand.
_DERIVING = (
    *("copy", "astype", "flatten", "ravel", "reshape", "take", "repeat", "dot"),
    *("__getitem__", "__copy__", "__deepcopy__", "__reduce_ex__", "__repr__"),
)


class ReadOnlyCells(np.ndarray[Any, Any]):
    """Cells copied out of a World. Use `copy` for an array that can be changed."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Leave the result of a ufunc as a plain array or scalar."""
        return np.asarray(array) if array.ndim else array[()]


def read_only(cells: NDArray[Any]) -> NDArray[Any]:
    cells.setflags(write=False)
    return cells.view(ReadOnlyCells)


def _operator_on_a_copy(name: str) -> Callable[..., Any]:
    def operator(self: ReadOnlyCells, other: Any) -> Any:
        # A function such as numpy.zeros_like can make a writable array of this class.
        target = self if self.flags.writeable else np.array(self)
        return getattr(np.ndarray, name)(target, other)

    return operator


def _method_of_a_plain_view(name: str) -> Callable[..., Any]:
    def method(self: ReadOnlyCells, *arguments: Any, **options: Any) -> Any:
        return getattr(np.asarray(self), name)(*arguments, **options)

    return method


for _name in _ARITHMETIC:
    setattr(ReadOnlyCells, f"__i{_name}__", _operator_on_a_copy(f"__i{_name}__"))
for _name in _DERIVING:
    setattr(ReadOnlyCells, _name, _method_of_a_plain_view(_name))
