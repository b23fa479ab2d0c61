# Parked gliders. gliders.pyx explains the functions.

from libc.stdint cimport int64_t

from lifestep._rules.codes cimport RuleCode
from lifestep._tiles.grid cimport Grid, Patch


cdef enum:
    GLIDER_CELLS = 5
    GLIDER_SIDE = 4  # A box with this side holds all four of a glider's shapes.


cdef struct Glider:
    int64_t top, left  # where its box would have been when the clock was 0
    int down, across  # each 1 or -1: how the box moves in four generations
    int age  # which of the four shapes it had when the clock was 0


cdef struct Parked:
    Glider* gliders
    Py_ssize_t count


cdef bint has_gliders(const RuleCode* rule) noexcept nogil
cdef void draw_glider(const Glider* glider, int64_t clock, Patch* patch) noexcept nogil
cdef int64_t glider_changes(const Parked* parked, int64_t clock, int lag) noexcept nogil
cdef int64_t park_gliders(Grid* grid, Parked* parked) noexcept nogil
cdef void unpark_threatened(Grid* grid, Parked* parked) noexcept nogil
cdef void unpark_all(Grid* grid, Parked* parked) noexcept nogil
