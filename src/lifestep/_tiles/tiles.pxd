# What compiled code may do with a pattern in tiles. tiles.pyx explains the methods.

cimport cython
from libc.stdint cimport int64_t, uint32_t

from lifestep._tiles.gliders cimport Parked
from lifestep._tiles.grid cimport TILE_SIDE, Grid, Patch


@cython.final
cdef class Tiles:
    cdef:
        public object generation
        object code, engine_name
        Grid grid
        Parked parked
        bint may_park
        int64_t tidy_at  # the work after which to look for gliders and empty tiles again
        Py_ssize_t sweep_at  # the tiles in use at which to remove the empty ones

    cdef void clear(self) noexcept nogil
    cdef bint prepare_edit(self, Py_ssize_t new_tiles) noexcept nogil
    cdef bint add_cells(self, int64_t row, int64_t column, uint32_t bits) noexcept nogil

    cdef int64_t run(self, int64_t generations, int64_t effort) noexcept nogil
    cdef void end_pass(self) noexcept nogil
    cdef void unpark(self) noexcept nogil

    cdef int64_t count_cells(self) noexcept nogil
    cdef Py_ssize_t awake_count(self) noexcept nogil
    cdef Py_ssize_t tile_count(self) noexcept nogil
    cdef Py_ssize_t patch_count(self) noexcept nogil
    cdef bint read_patch(self, Py_ssize_t index, Patch* patch) noexcept nogil
