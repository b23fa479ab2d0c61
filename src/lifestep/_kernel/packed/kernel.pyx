"""The bit-packed engine, compiled once per instruction set.

Every bit of a packed byte belongs to a different part of the board, or to a different board
(docs/kernel.md has a picture). A cell's left and right neighbours are therefore the same bit of the
bytes beside it, and a plain unaligned load brings a whole vector of them with no shifting. Seam
bytes around each row, and a ghost row above and below, hold what lies past the edges, so the
inner loop has no special cases. Two buffers alternate as the old and the new generation.

A board that is too large for short_path.pyx arrives at `try_step` in step.pxi. The gates are in
logic.pxd. The parts are textual includes because the C compiler must see them together to inline
them. Each may use what is imported here, and names the other parts that it needs.
"""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from cpython.object cimport PyObject
from libc.math cimport INFINITY
from libc.stdint cimport *
from libc.stdlib cimport llabs
from libc.string cimport memcmp, memcpy, memset

from lifestep._kernel.internals cimport *
from lifestep._kernel.logic cimport *
from lifestep._kernel.narrowing cimport *
from lifestep._kernel.square cimport *
from lifestep._kernel.vector cimport *
from lifestep._rules.codes cimport *

import numpy as np

from lifestep._kernel.layout import choose_layout, is_quicker_transposed, memory_symmetry

# Generations of packed cells.
include "sheet.pxi"
include "columns.pxi"
include "skipping.pxi"
include "sweep.pxi"

# Between the caller's cells and packed ones.
include "strides.pxi"
include "packing.pxi"
include "../lists.pxi"
include "converting.pxi"

# Packing, stepping and unpacking in one call.
include "squares.pxi"
include "scratch.pxi"
include "step.pxi"

# Cells that stay packed between calls.
include "counting.pxi"
include "windows.pxi"
include "storage.pxi"

VECTOR_BYTES = VECTOR
SLICE_BYTES = SLICE_VECTORS * VECTOR
BAND_ROWS = BAND
SKIPS_FROM = FEWEST_TO_SKIP
COMPILED = True
