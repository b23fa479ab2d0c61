"""The quadtree with memoised steps (Gosper's HashLife), compiled once per instruction set.

A *leaf* is 16 x 16 cells. A *node* is four *quarters*, which are leaves or nodes, and its *level*
is the logarithm of its side. Each distinct leaf and node is stored once and never changes, so a
32-bit *id* stands for its cells, and an edit makes a new root. Id 0 is empty at every level.

Nothing travels faster than a cell a generation, so a node determines its own centre, of half its
side, for a quarter of its side in generations. That centre is the node's *result*. It is worked out
from the results of thirteen nodes a level down, and kept in the node. Four leaves make a square
that fits the registers, where the kernel's own gates step it. Whatever else is worth remembering
about a node is a *note*, in a table apart, so that nodes stay at 20 bytes.

Any work may be *stopped*, by the end of its slice or for want of room. It then unwinds, remembering
nothing more, and the root stays as it was. What it had finished is found at once by the next try.
Nothing is ever freed: garbage is left behind by copying the pattern to a new tree.

A tree shares nothing with any other, and serves one thread at a time.
"""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF, Py_XINCREF
from libc.math cimport floor
from libc.stdint cimport UINT64_MAX, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy, memset

import numpy as np

from lifestep._base.boxes import clip, extent
from lifestep._hashlife.nodes import CENTRE, Nodes, area_of, beyond_the_plane, level_around
from lifestep._hashlife import OutOfRoomError

include "../_rules/codes.pxi"
include "../_kernel/rules.pxi"
include "../_kernel/vector.pxi"
include "../_kernel/packed/stepping/logic.pxi"
include "../_kernel/packed/stepping/cases.pxi"
include "../_kernel/packed/stepping/registers.pxi"

# What is stored.
include "memory.pxi"
include "pools.pxi"
include "growth.pxi"
include "finding.pxi"
include "notes.pxi"
include "geometry.pxi"
include "measuring.pxi"

# Generations.
include "jumping.pxi"
include "tallying.pxi"

# The cells of one generation.
include "densities.pxi"
include "windows.pxi"
include "points.pxi"
include "exchange.pxi"

include "quadtree.pxi"
