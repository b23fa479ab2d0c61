"""The kernel for compiled callers: capi.pxd for Cython, `step_pointer` for C and Numba."""

cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uintptr_t

import ctypes

from lifestep import _kernel
from lifestep._rules.rule import as_rule, code_of

ctypedef int (*Kernel)(
    uint8_t*, Py_ssize_t, Py_ssize_t, Py_ssize_t, int64_t, uint32_t, int
) noexcept nogil

cdef Kernel kernel = <Kernel><uintptr_t>_kernel.default_kernel().step_bytes_address()


cdef int step_cells(
    uint8_t* cells, Py_ssize_t rows, Py_ssize_t columns, Py_ssize_t row_stride,
    int64_t generations, uint32_t rule, int edges,
) noexcept nogil:
    if rows < 0 or columns < 0 or generations < 0 or rule >> 18 or not 0 <= edges <= WRAP:
        return BAD_ARGUMENT
    if rows == 0 or columns == 0:
        return OK
    if cells == NULL or (rows > 1 and -columns < row_stride < columns):
        return BAD_ARGUMENT
    if <double>rows * columns > 2.0 ** 56:  # no such board exists, and its size would overflow
        return BAD_ARGUMENT
    return kernel(cells, rows, columns, row_stride, generations, rule, edges)


# Numba can call this from nopython code, and C can be given its address.
step_pointer = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.c_void_p, ctypes.c_ssize_t, ctypes.c_ssize_t, ctypes.c_ssize_t,
    ctypes.c_int64, ctypes.c_uint32, ctypes.c_int,
)(<uintptr_t>&step_cells)


@cython.binding(True)  # so that `help` can show its signature
def encode_rule(rule):
    """A B/S rule, however it is spelled, as the integer that `step_cells` takes."""
    code = code_of(rule)
    if not isinstance(code, int):
        raise ValueError(f"rule {as_rule(rule)} is not a B/S rule; step_cells takes no other")
    return code
