"""A pattern in tiles, and the loop that runs it."""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport INT64_MAX, int16_t
from libc.string cimport memcpy

from lifestep._rules.codes cimport LIFE, read_rule
from lifestep._tiles.gliders cimport (
    GLIDER_CELLS,
    Glider,
    draw_glider,
    glider_changes,
    has_gliders,
    park_gliders,
    unpark_all,
    unpark_threatened,
)
from lifestep._tiles.grid cimport (
    GIVE_LIFE,
    HALO,
    MARGIN,
    PASS_GENERATIONS,
    STORED_ROWS,
    Stepper,
    Tile,
    clear_grid,
    copy_grid,
    count_patch,
    count_tiles_cells,
    empty_list,
    free_grid,
    make_clock_even,
    make_room,
    paint,
    phase_at,
    read_cells,
    remove_empty_tiles,
    wake_all,
)

import sys

import numpy as np

from lifestep._tiles import REACH, TILE_CELLS, stepping_for

include "changes.pxi"


cdef enum:
    TIDYING_SHARE = 12  # Between tidyings, stepping gets this multiple of the work that one took.

MOST_TILES = min(2**30, sys.maxsize // sizeof(Tile))  # Their numbers have 32 bits.
cdef int64_t LAST_CLOCK = REACH  # No cell then gets further than twice `REACH` from the origin.


@cython.final
@cython.auto_pickle(False)
cdef class Tiles:
    """A grid of tiles with its parked gliders. It serves one thread at a time."""

    def __cinit__(self, code, engine_name, max_cells):
        self.generation, self.code, self.engine_name = 0, code, engine_name
        capsule = stepping_for(engine_name).STEPPER
        self.grid.stepper = <Stepper*>PyCapsule_GetPointer(capsule, NULL)
        self.grid.rule = read_rule(code)
        self.max_cells = max_cells
        self.may_park = self.grid.rule.mask == LIFE or has_gliders(&self.grid.rule)
        if not make_room(&self.grid, 0):
            raise MemoryError("cannot allocate tiles")
        self.clear()

    def __dealloc__(self):
        free_grid(&self.grid)
        PyMem_RawFree(self.parked.gliders)

    def copy(self):
        cdef Tiles twin = Tiles(self.code, self.engine_name, 0)
        cdef size_t size = self.parked.count * sizeof(Glider)
        free_grid(&twin.grid)
        twin.parked.gliders = <Glider*>PyMem_RawMalloc(size)
        if not (copy_grid(&twin.grid, &self.grid) and twin.parked.gliders):
            raise MemoryError("cannot allocate tiles")
        if size:
            memcpy(twin.parked.gliders, self.parked.gliders, size)
        twin.parked.count = self.parked.count
        twin.generation, twin.tidy_at, twin.sweep_at = self.generation, self.tidy_at, self.sweep_at
        return twin

    cdef void clear(self) noexcept nogil:
        """Kill every cell, but keep the memory for the next pattern."""
        clear_grid(&self.grid)
        self.parked.count = self.tidy_at = self.sweep_at = 0

    cdef bint prepare_edit(self, Py_ssize_t new_tiles) noexcept nogil:
        """Get ready for `paint`, and return whether there is room for the new tiles."""
        unpark_all(&self.grid, &self.parked)
        if self.grid.clock & 1:
            make_clock_even(&self.grid)
        self.grid.stepped = 0  # a pass that was left half done must start again
        return make_room(&self.grid, new_tiles)

    cdef bint add_cells(self, int64_t row, int64_t column, uint32_t bits) noexcept nogil:
        """Bring cells of a row to life, if there is room. The highest bit is that of `column`."""
        cdef Patch patch
        if not self.prepare_edit(8):
            return False
        patch.top, patch.left, patch.rows[0] = row, column, bits
        paint(&self.grid, &patch, 1, GIVE_LIFE)
        return True

    cdef int64_t run(self, int64_t generations, int64_t effort) noexcept nogil:
        """Return the generations taken: fewer if `effort` passes run out, or if it is `full`."""
        cdef:
            Grid* grid = &self.grid
            int64_t start = grid.clock, end = start + min(generations, LAST_CLOCK - start)
            int64_t first_work = grid.work, effort_left
            Py_ssize_t awake
            bint is_last_pass, is_counted
        if grid.is_full:  # removing empty tiles may make room for those that were missed
            self.unpark()
            remove_empty_tiles(grid)
            wake_all(grid)
        while grid.clock < end and not grid.is_full:
            awake = self.awake_count()
            if not awake:  # The ash has a period of 4, and the clock alone moves the gliders.
                grid.clock = end
                break
            if grid.stepped < awake:
                effort_left = effort - (grid.work - first_work)
                if effort_left <= 0:
                    break
                # Counting is cheap during a pass, so it is done if the counts may be wanted next.
                is_last_pass = end - grid.clock <= PASS_GENERATIONS
                is_counted = is_last_pass or grid.work + awake >= self.tidy_at
                grid.stepper.step_awake(
                    grid, grid.stepped + min(awake - grid.stepped, effort_left), is_counted
                )
            if grid.stepped == awake:
                # The tiles are stepped for the odd generation, and the even one only ends the pass.
                grid.clock += 1
                if not grid.clock & 1:
                    self.end_pass()
        return grid.clock - start

    cdef void end_pass(self) noexcept nogil:
        """Get ready for the next pass. Now and then *tidy*: park gliders and remove empty tiles."""
        cdef Grid* grid = &self.grid
        cdef int64_t work = 0
        empty_list(grid, 1 - phase_at(grid.clock))
        if grid.fresh_count:
            unpark_threatened(grid, &self.parked)
        if grid.work < self.tidy_at or phase_at(grid.clock) or grid.is_full:
            return
        if self.may_park:
            work = park_gliders(grid, &self.parked)
        if grid.used > self.sweep_at:
            remove_empty_tiles(grid)
            self.sweep_at = 2 * grid.used + 32
        self.tidy_at = grid.work + TIDYING_SHARE * (work + self.awake_count())

    cdef void unpark(self) noexcept nogil:
        """Put every parked glider back into tiles."""
        if not self.parked.count:
            return
        unpark_all(&self.grid, &self.parked)
        self.grid.stepped = 0  # the pass that is under way has missed them
        if self.grid.clock & 1:
            self.grid.stepper.step_awake(&self.grid, self.awake_count(), True)

    # For compiled code that looks at the pattern.

    cdef int64_t count_cells(self) noexcept nogil:
        return count_tiles_cells(&self.grid) + GLIDER_CELLS * self.parked.count

    cdef Py_ssize_t awake_count(self) noexcept nogil:
        return self.grid.awake_count[phase_at(self.grid.clock)]

    cdef Py_ssize_t tile_count(self) noexcept nogil:
        return self.grid.length - 1

    cdef Py_ssize_t patch_count(self) noexcept nogil:
        return self.tile_count() + self.parked.count

    cdef bint read_patch(self, Py_ssize_t index, Patch* patch) noexcept nogil:
        """Read a tile or, past the last, a parked glider. Return whether any cell lives."""
        if index < self.tile_count():
            return read_cells(&self.grid, <uint32_t>(index + 1), patch)
        draw_glider(&self.parked.gliders[index - self.tile_count()], self.grid.clock, patch)
        return True

    # For Python.

    def advance(self, most, int64_t effort):
        """As `run`. It also counts the generations, so that no interrupt can come in between."""
        cdef int64_t generations = min(most, REACH), done
        with nogil:
            done = self.run(generations, effort)
        self.generation += done
        return done

    def record(self, int64_t[:] series, int64_t every, int64_t effort):
        """Store populations `every` generations apart. Return the generations that were taken."""
        cdef int64_t first_work = self.grid.work, done = 0, taken
        cdef Py_ssize_t index
        with nogil:
            for index in range(series.shape[0]):
                taken = self.run(every, effort - (self.grid.work - first_work))
                done += taken
                if taken < every:
                    break
                series[index] = self.count_cells()
        self.generation += done
        return done

    def record_changes(self, int64_t[:] series, int lag, int64_t effort):
        """Take generations, storing how many cells differ between each and the one `lag` later.

        Return how many were taken, which is 0 if there may be no room for the next.
        """
        cdef Py_ssize_t done
        if self.grid.clock & 1:
            self.prepare_edit(0)
        if self.grid.is_full or not make_room(&self.grid, 3 * self.awake_count()):
            return 0
        cdef int16_t[::1] by_tile = np.zeros(4 * self.grid.capacity, np.int16)
        cdef Changes changes = Changes(lag, &by_tile[0], [0, 0, 0, 0])
        effort += 2 * self.grid.length  # Each call starts by counting every tile.
        with nogil:
            done = run_counting(self, series, &changes, effort)
        self.generation += done
        return done

    def population(self):
        return self.count_cells()

    @property
    def max_cells(self):
        return self.grid.limit * TILE_CELLS

    @max_cells.setter
    def max_cells(self, max_cells):
        self.grid.limit = min(max_cells // TILE_CELLS, MOST_TILES)

    @property
    def passes(self):
        return self.grid.work

    @property
    def awake(self):
        return self.awake_count()

    @property
    def used(self):
        return self.grid.used

    @property
    def out_of_memory(self):
        """Whether it was the system that last refused room for tiles, and not `max_cells`."""
        return self.grid.is_out_of_memory

    @property
    def full(self):
        """Whether it has run out of tiles, or has run so long that cells may be out of reach."""
        return self.grid.is_full or self.grid.clock >= LAST_CLOCK
