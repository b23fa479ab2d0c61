"""The bit-packed engine, compiled once per instruction set.

Every bit of a packed byte belongs to a different part of the board, or to a different board
(layout.py has the picture). A cell's left and right neighbours are therefore the same bit of the
bytes beside it, and a plain unaligned load brings a whole vector of them with no shifting. Seam
bytes around each row, and a ghost row above and below, hold what lies past the edges, so the
inner loop has no special cases. Two buffers take turns as the old and the new generation.

The parts are textual includes because the C compiler must see them together to inline them.
Each uses only those above it.
"""

cimport cython
from cpython.buffer cimport (
    PyBUF_RECORDS,
    PyBUF_RECORDS_RO,
    PyBuffer_Release,
    PyObject_GetBuffer,
)
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF, Py_XINCREF
from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memchr, memcmp, memcpy, memset

from lifestep._kernel.logic cimport *
from lifestep._kernel.square cimport *
from lifestep._kernel.vector cimport *
from lifestep._rules.codes cimport *

import numpy as np

include "../signals.pxi"
include "checking.pxi"

# Generations of packed cells.
include "stepping/sheet.pxi"
include "stepping/seams.pxi"
include "stepping/columns.pxi"
include "stepping/sleep.pxi"
include "stepping/sweep.pxi"

# Between the caller's cells and packed ones.
include "packing/bytes.pxi"
include "packing/strips.pxi"
include "packing/interleaving.pxi"
include "packing/strides.pxi"
include "packing/cells.pxi"
include "packing/arrays.pxi"
include "packing/lists.pxi"

# Packing, stepping and unpacking in one call.
include "in_place/turning.pxi"
include "in_place/scratch.pxi"
include "in_place/sheets.pxi"
include "in_place/squares.pxi"
include "in_place/arrays.pxi"
include "in_place/shortcuts.pxi"

# Cells that stay packed between calls.
include "storage/counting.pxi"
include "storage/windows.pxi"
include "storage/sheets.pxi"

VECTOR_BYTES = VECTOR
SLICE_BYTES = SLICE_VECTORS * VECTOR
BAND_ROWS = BAND
SKIPS_FROM = FEWEST_TO_SKIP
THREADED = True
