"""Running small patterns until they are quiet, compiled once per instruction set.

The plane is cut into *plots* of 24 x 24 cells, made as life comes near. A plot with four cells of
each neighbour around it is a square that fits the registers, where the kernel's own gates take it
four generations. It sleeps until something in that square changes, so ash of period 1, 2 or 4 costs
nothing, and a glider costs the same however far it has flown. Nothing is ever cut off.
"""

from cpython.mem cimport PyMem_RawFree, PyMem_RawRealloc
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport qsort
from libc.string cimport memcpy, memset

import numpy as np

from lifestep._analysis.survey import Islands, Patterns, Survey

include "../../_rules/codes.pxi"
include "../../_kernel/rules.pxi"
include "../../_kernel/vector.pxi"
include "../../_kernel/packed/stepping/logic.pxi"
include "../../_kernel/packed/stepping/cases.pxi"
include "../../_kernel/packed/stepping/registers.pxi"

include "plots.pxi"
include "stepping.pxi"
include "islands.pxi"

cdef enum:
    QUIET_INTERVALS = 3


cdef struct Orders:
    int64_t watch, most, effort


cdef bint run_until_quiet(Land* land, Orders orders, int64_t* generations) noexcept nogil:
    cdef int64_t population, intervals = 0
    while orders.most and intervals < QUIET_INTERVALS:
        population = land.population
        for _ in range(orders.watch // MARGIN):
            if generations[0] >= orders.most or orders.effort <= 0:
                return False
            orders.effort -= land.awake.count
            advance(land, False)
            generations[0] += MARGIN
        intervals = intervals + 1 if land.population == population else 0
    return True


def survey(patterns, code, int64_t watch, int64_t most, int64_t effort):
    cdef:
        const int64_t[:, ::1] cells = patterns.cells
        const int64_t[::1] populations = patterns.populations
        int64_t[:, ::1] outcomes = np.zeros((2, len(populations)), np.int64)
        Py_ssize_t owner, at = 0
        Land land
        bint is_quiet
    if cells.shape[1] != 2 or not 0 <= patterns.populations.min(initial=0) or (
        patterns.populations.sum() != len(cells)
    ):
        raise ValueError("the cells do not fit the populations")
    memset(&land, 0, sizeof(Land))
    land.rule = read_rule(code)
    prepare_case(&land.cases, &land.rule)
    try:
        with nogil:
            for owner in range(populations.shape[0]):
                clear(&land)
                for _ in range(populations[owner]):
                    sow(&land, cells[at, 0], cells[at, 1])
                    at += 1
                commit_all(&land)
                is_quiet = run_until_quiet(&land, Orders(watch, most, effort), &outcomes[1, owner])
                outcomes[0, owner] = land.population
                find_islands(&land, owner, watch if is_quiet else 0)
        if land.is_out_of_memory:
            raise MemoryError("cannot allocate more plots for the survey")
        left, generations = np.asarray(outcomes)
        found = Patterns(as_array(&land.found, 2), left)
        return Survey(found, generations, export_islands(&land))
    finally:
        free_land(&land)
