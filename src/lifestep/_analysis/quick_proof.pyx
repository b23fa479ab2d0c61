"""Proving quickly that a small pattern becomes ash, as most soups do.

1. The pattern runs on sleeping tiles until its population repeats.
2. Its live cells are recorded in a few consecutive generations, the *frames*.
3. The envelope of the frames is cut into islands.
4. It is ash if every island is in the last frame as it was in the first, and no two will meet.

That is the proof of ash.py, except that no island is run alone. Also, objects that are close but
cannot interact are separate islands here, which saves over a third of a census's time.

All memory has a fixed size, and a pattern that needs more is left to fate.py.
"""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport llabs, qsort
from libc.string cimport memset

from lifestep._tiles.tiles cimport TILE_SIDE, Patch, Tiles

import numpy as np


cdef extern from *:
    """
    #define LIFESTEP_SCALAR /* this module is built once, and uses no vectors */
    #include "vector.h"
    """
    int lowest_bit(uint64_t word) noexcept nogil


cdef enum:
    INTERVAL = 24  # generations between samples of the population, a multiple of most periods
    MOST_SAMPLES = 1 << 14
    LONGEST_LAG = 128  # in samples
    FIRST_RECORDING = 4  # generations, which is enough for gliders and for most oscillators
    MOST_FRAMES = 1 << 12
    MOST_RECORDED = 1 << 17  # cells in all frames together
    MOST_POPULATION = 1 << 13
    MOST_PASSES = 1 << 18  # a pass steps one tile, and this many take some hundredths of a second
    PAST_THE_LIMIT = 256  # generations, since ash is seen only a while after it starts
    REACH = 2  # cells that are no further apart have a neighbour in common
    ORIGIN = 1 << 30  # is added to rows and columns, so that none is negative

cdef enum Verdict:
    IS_ASH
    MAY_MEET
    STILL_CHANGES

# A cell's row is the high half of its key and its column the low half. So keys sort in row order,
# and a move adds the same to every key.
ctypedef int64_t Key


cdef struct Island:
    int32_t period
    int32_t down, across  # its move from the first frame to the last
    int32_t top, bottom, left, right  # of its envelope


cdef struct Memory:
    int32_t samples[MOST_SAMPLES]  # the population at each multiple of INTERVAL

    # The cells of frame t are those from frame_starts[t] to frame_starts[t + 1].
    int32_t frame_starts[MOST_FRAMES + 2]
    Key recorded[MOST_RECORDED]
    int32_t island_of[MOST_RECORDED]

    # The same cells by island and then by frame; see `phase_of`.
    int32_t phase_starts[MOST_RECORDED + 2]
    Key grouped[MOST_RECORDED]
    Island islands[MOST_POPULATION]

    # The envelope is a hash set. Its cells are numbered from 1, and a slot with 0 is free.
    int32_t slots[4 * MOST_RECORDED]
    Key envelope[MOST_RECORDED + 1]
    int32_t parent[MOST_RECORDED + 1]  # for union-find: a lower cell of its island, or else itself
    int32_t island_number[MOST_RECORDED + 1]

    int64_t scratch[2 * MOST_POPULATION]


cdef inline Key key_of(int64_t row, int64_t column) noexcept nogil:
    return row * (<int64_t>1 << 32) + column


cdef inline int32_t row_of(Key key) noexcept nogil:
    return <int32_t>(key >> 32)


cdef inline int32_t column_of(Key key) noexcept nogil:
    return <int32_t>(key & INT32_MAX)


cdef int compare_keys(const void* one, const void* other) noexcept nogil:
    cdef Key difference = (<const Key*>one)[0] - (<const Key*>other)[0]
    return <int>(difference > 0) - <int>(difference < 0)


cdef inline int32_t list_patch(const Patch* patch, Key* keys) noexcept nogil:
    """Write the keys of its cells, from the last in row order to the first, and count them."""
    cdef:
        Key top_right = key_of(ORIGIN + patch.top, ORIGIN + patch.left + 31)
        int32_t count = 0
        uint32_t bits
        int row
    for row in reversed(range(TILE_SIDE)):
        bits = patch.rows[row]
        while bits:
            keys[count] = top_right + key_of(row, -lowest_bit(bits))
            count += 1
            bits &= bits - 1
    return count


cdef bint will_reach(const Island* ship, const Island* other) noexcept nogil:
    """Whether a ship will ever be within reach of another island; `_reaches` in ash.py says how."""
    cdef:
        int64_t down = ship.down - other.down, across = ship.across - other.across
        int64_t least_down = other.top - ship.bottom - REACH
        int64_t most_down = other.bottom - ship.top + REACH
        int64_t least_across = other.left - ship.right - REACH
        int64_t most_across = other.right - ship.left + REACH
    if not (down or across):
        return False  # they fly together, and were apart in all the frames
    if down < 0:
        least_down, most_down = -most_down, -least_down
    if across < 0:
        least_across, most_across = -most_across, -least_across
    return (
        most_down >= 0
        and most_across >= 0
        and least_down * llabs(across) <= most_across * llabs(down)
        and least_across * llabs(down) <= most_down * llabs(across)
    )


cdef as_cells(const Key* keys, Py_ssize_t count):
    cells = np.empty((count, 2), np.int64)
    cdef int64_t[:, ::1] pairs = cells
    cdef Py_ssize_t at
    for at in range(count):
        pairs[at, 0], pairs[at, 1] = row_of(keys[at]) - ORIGIN, column_of(keys[at]) - ORIGIN
    return cells


@cython.final
@cython.auto_pickle(False)
cdef class QuickProof:
    """It serves one thread. Once `prove` has succeeded, the other methods describe that ash."""

    cdef:
        Tiles tiles
        Memory* memory
        int64_t time  # the generation that the tiles are at
        readonly int64_t frames_from  # the generation of frame 0
        int32_t last_frame, island_count, envelope_size, slot_mask
        int fewest_parents
        readonly int64_t start

    def __cinit__(self, code, engine_name, max_cells, int fewest_parents):
        """No cell is born with fewer live neighbours than `fewest_parents`."""
        self.fewest_parents = fewest_parents
        self.tiles = Tiles(code, engine_name, max_cells)
        self.memory = <Memory*>PyMem_RawMalloc(sizeof(Memory))
        if not self.memory:
            raise MemoryError("cannot allocate the memory for a proof")

    def __dealloc__(self):
        PyMem_RawFree(self.memory)

    def prove(self, const int64_t[:, ::1] cells, limit, bint wants_start=False):
        """Whether some cells prove to be ash by generation `limit`. False means only not proved.

        They must lie within 2**20 of the origin. Finding `start` takes a second run.
        """
        cdef:
            int64_t latest = min(limit, INTERVAL * (MOST_SAMPLES - 1))
            bint is_ash
        with nogil:
            is_ash = self.load(cells) and self.run_until_ash(latest + PAST_THE_LIMIT)
            if is_ash and (wants_start or self.frames_from > latest):
                is_ash = self.load(cells) and self.find_start() and self.start <= latest
        return is_ash

    def motions(self):
        """The distinct pairs of a period and a displacement that the islands have."""
        cdef int32_t island
        return {self.motion_of(island) for island in range(self.island_count)}

    def phases(self, int32_t period):
        """All the cells of each of the first frames, in no order."""
        cdef int32_t* starts = self.memory.frame_starts
        cdef int32_t frame
        return [
            as_cells(self.memory.recorded + starts[frame], starts[frame + 1] - starts[frame])
            for frame in range(period)
        ]

    def look_up(self, dict known, find_objects):
        """The objects in each island. `find_objects` is given the orbit of any unknown shape."""
        cdef int32_t island
        return [
            known.get(self.shape_of(island)) or find_objects(self.orbit_of(island))
            for island in range(self.island_count)
        ]

    def places(self):
        """The row and column of each island's first cell in frame 0."""
        cdef int32_t island, count
        cdef Key key
        firsts = [self.phase_of(island, 0, &count)[0] for island in range(self.island_count)]
        return [(row_of(key) - ORIGIN, column_of(key) - ORIGIN) for key in firsts]

    cdef bytes shape_of(self, int32_t island):
        """The same bytes as `shape_of` in cell_lists.py gives for the first phase."""
        cdef:
            int32_t count, at
            Key* keys = self.phase_of(island, 0, &count)
            int64_t* pairs = self.memory.scratch
        for at in range(count):
            pairs[2 * at] = row_of(keys[at]) - row_of(keys[0])
            pairs[2 * at + 1] = column_of(keys[at]) - column_of(keys[0])
        return (<char*>pairs)[:2 * count * sizeof(int64_t)]

    cdef tuple motion_of(self, int32_t number):
        cdef Island* island = &self.memory.islands[number]
        cdef int32_t laps = self.last_frame // island.period
        return island.period, (island.down // laps, island.across // laps)

    cdef tuple orbit_of(self, int32_t island):
        cdef int32_t frame, count
        period, displacement = self.motion_of(island)
        phases = []
        for frame in range(period):
            keys = self.phase_of(island, frame, &count)
            phases.append(as_cells(keys, count))
        return phases, displacement

    # Running. Each of these methods returns False if the pattern is too much for this proof.

    cdef bint load(self, const int64_t[:, ::1] cells) noexcept nogil:
        """Put cells in the tiles, a word at a time."""
        cdef:
            Py_ssize_t at = 0
            int64_t row, left
            uint32_t bits
        self.tiles.clear()
        self.time = 0
        self.memory.samples[0] = <int32_t>cells.shape[0]
        while at < cells.shape[0]:
            row, left, bits = cells[at, 0], cells[at, 1], 0
            while at < cells.shape[0] and cells[at, 0] == row and 0 <= cells[at, 1] - left < 32:
                bits |= <uint32_t>1 << (31 - (cells[at, 1] - left))
                at += 1
            if not self.tiles.add_cells(row, left, bits):
                return False
        return True

    cdef bint advance(self, int64_t generations) noexcept nogil:
        """Go no further than the next sample, and take it if it is due."""
        cdef int64_t population
        if self.tiles.run(generations, MOST_PASSES - self.tiles.grid.work) < generations:
            return False
        self.time += generations
        if self.time % INTERVAL:
            return True
        population = self.tiles.count_cells()
        if population > MOST_POPULATION or self.time // INTERVAL >= MOST_SAMPLES:
            return False
        self.memory.samples[self.time // INTERVAL] = <int32_t>population
        return True

    cdef bint run_until_ash(self, int64_t horizon) noexcept nogil:
        """Try the proof whenever the population repeats, but wait longer after each failure."""
        cdef:
            int64_t next_try = 0
            int32_t failures = 0, lag
            Verdict verdict
        while self.time < horizon and self.advance(INTERVAL - self.time % INTERVAL):
            if self.time < next_try:
                continue
            lag = self.repeating_lag()
            if not lag:
                continue
            self.frames_from, self.last_frame = self.time, -1
            self.memory.frame_starts[0] = 0
            if not self.record_until(FIRST_RECORDING):
                return False
            verdict = self.verdict()
            if verdict == STILL_CHANGES:
                # The cells may take several times as long as the population does to repeat.
                if not self.record_until(INTERVAL * lag * (failures + 1)):
                    return False
                verdict = self.verdict()
            if verdict == IS_ASH:
                return True
            failures += 1
            next_try = self.time + (INTERVAL << failures)
        return False

    cdef int32_t repeating_lag(self) noexcept nogil:
        """The least number of samples after which the latest ones have repeated twice, or 0."""
        cdef:
            int32_t latest = <int32_t>(self.time // INTERVAL), lag, at
            const int32_t* samples = self.memory.samples
        for lag in range(1, min(latest // 3, LONGEST_LAG) + 1):
            at = latest
            while at >= latest - 2 * lag and samples[at] == samples[at - lag]:
                at -= 1
            if at < latest - 2 * lag:
                return lag
        return 0

    cdef bint record_until(self, int32_t last_frame) noexcept nogil:
        cdef int32_t* starts = self.memory.frame_starts
        cdef int32_t frame, count
        if last_frame > MOST_FRAMES:
            return False
        for frame in range(self.last_frame + 1, last_frame + 1):
            if frame and not self.advance(1):
                return False
            if self.tiles.count_cells() > min(MOST_POPULATION, MOST_RECORDED - starts[frame]):
                return False
            count = self.list_cells(self.memory.recorded + starts[frame])
            starts[frame + 1] = starts[frame] + count
        self.last_frame = last_frame
        return True

    cdef int32_t list_cells(self, Key* keys) noexcept nogil:
        cdef:
            Patch patch
            Py_ssize_t index
            int32_t count = 0
        for index in range(self.tiles.patch_count()):
            if self.tiles.read_patch(index, &patch):
                count += list_patch(&patch, keys + count)
        return count

    # The envelope. Its cells are joined here as groups.py would, which is too slow for each soup.

    cdef void clear_envelope(self, int32_t most_cells) noexcept nogil:
        """Most of the slots will stay free, so that a search for an absent cell ends at once."""
        cdef int32_t slots = 16
        while slots < 4 * most_cells:
            slots *= 2
        memset(self.memory.slots, 0, slots * sizeof(int32_t))
        self.slot_mask, self.envelope_size = slots - 1, 0

    cdef inline int32_t* slot_for(self, Key key) noexcept nogil:
        """The slot that holds a cell's number, or the free one that would."""
        cdef:
            int32_t* slots = self.memory.slots
            uint64_t hashed = <uint64_t>key * 0x9E3779B97F4A7C15ULL >> 44  # Fibonacci hashing
            uint64_t at = hashed & self.slot_mask
        while slots[at] and self.memory.envelope[slots[at]] != key:
            at = (at + 1) & self.slot_mask
        return &slots[at]

    cdef inline int32_t add_to_envelope(self, Key key) noexcept nogil:
        """Return the cell's number."""
        cdef int32_t* slot = self.slot_for(key)
        if not slot[0]:
            self.envelope_size += 1
            slot[0] = self.envelope_size
            self.memory.envelope[self.envelope_size] = key
            self.memory.parent[self.envelope_size] = self.envelope_size
        return slot[0]

    cdef inline int32_t root_of(self, int32_t cell) noexcept nogil:
        cdef int32_t* parent = self.memory.parent
        while parent[cell] != cell:
            parent[cell] = parent[parent[cell]]  # this shortens the way for next time
            cell = parent[cell]
        return cell

    cdef inline void join(self, int32_t cell, int down, int across) noexcept nogil:
        """Join a cell to the one at an offset from it, if there is one and they can interact."""
        cdef Key key = self.memory.envelope[cell]
        cdef int32_t other = self.slot_for(key + key_of(down, across))[0]
        if not other:
            return
        cell, other = self.root_of(cell), self.root_of(other)
        if cell != other and self.can_interact(key, down, across):
            self.memory.parent[max(cell, other)] = min(cell, other)

    cdef bint can_interact(self, Key key, int down, int across) noexcept nogil:
        """Whether two cells touch, or share a neighbour with enough others to be born."""
        cdef int row, column
        if down <= 1 and -1 <= across <= 1:
            return True
        for row in range(down - 1, 2):  # these ranges are where their neighbourhoods overlap
            for column in range(max(0, across) - 1, min(0, across) + 2):
                if self.count_around(key + key_of(row, column)) >= self.fewest_parents:
                    return True
        return False

    cdef int count_around(self, Key key) noexcept nogil:
        cdef int count = 0, row, column
        for row in range(-1, 2):
            for column in range(-1, 2):
                if self.slot_for(key + key_of(row, column))[0]:
                    count += 1
        return count

    # Islands.

    cdef Verdict verdict(self) noexcept nogil:
        cdef Island* islands = self.memory.islands
        cdef int32_t one, other
        self.find_islands()
        if <int64_t>self.island_count * (self.last_frame + 1) > MOST_RECORDED:
            return STILL_CHANGES  # some island must be missing from some frame
        self.group_cells()
        for one in range(self.island_count):
            if not self.find_period(one):
                return STILL_CHANGES
        for one in range(self.island_count):
            if not (islands[one].down or islands[one].across):
                continue
            for other in range(self.island_count):
                if will_reach(&islands[one], &islands[other]):
                    return MAY_MEET
        return IS_ASH

    cdef void find_islands(self) noexcept nogil:
        """Number the islands, find the box of each, and note which holds each recorded cell."""
        cdef:
            Memory* memory = self.memory
            int32_t recorded = memory.frame_starts[self.last_frame + 1], at, cell, across
        self.clear_envelope(recorded)
        for at in range(recorded):
            memory.island_of[at] = self.add_to_envelope(memory.recorded[at])
        # Cells that touch are joined first, so that few pairs need the slow part of `can_interact`.
        for cell in range(1, self.envelope_size + 1):
            self.join(cell, 0, 1)
            for across in range(-1, 2):
                self.join(cell, 1, across)
        for cell in range(1, self.envelope_size + 1):
            self.join(cell, 0, 2)
            self.join(cell, 1, -2)
            self.join(cell, 1, 2)
            for across in range(-2, 3):
                self.join(cell, 2, across)
        self.island_count = 0
        for cell in range(1, self.envelope_size + 1):
            self.add_to_island(cell)
        for at in range(recorded):
            memory.island_of[at] = memory.island_number[memory.island_of[at]]

    cdef inline void add_to_island(self, int32_t cell) noexcept nogil:
        """Every lower cell of the envelope must have been added already."""
        cdef:
            Memory* memory = self.memory
            int32_t row = row_of(memory.envelope[cell]), column = column_of(memory.envelope[cell])
            Island* island
        if memory.parent[cell] == cell:
            memory.island_number[cell] = self.island_count
            memory.islands[self.island_count] = Island(0, 0, 0, row, row, column, column)
            self.island_count += 1
        else:
            memory.island_number[cell] = memory.island_number[memory.parent[cell]]
            island = &memory.islands[memory.island_number[cell]]
            island.top, island.bottom = min(island.top, row), max(island.bottom, row)
            island.left, island.right = min(island.left, column), max(island.right, column)

    cdef void group_cells(self) noexcept nogil:
        """A counting sort of the recorded cells, by island and then by frame."""
        cdef:
            Memory* memory = self.memory
            int32_t frames = self.last_frame + 1, groups = self.island_count * frames
            int32_t* ends = memory.phase_starts + 1
            int32_t frame, at, group
        memset(memory.phase_starts, 0, (groups + 2) * sizeof(int32_t))
        for frame in range(frames):
            for at in range(memory.frame_starts[frame], memory.frame_starts[frame + 1]):
                ends[memory.island_of[at] * frames + frame + 1] += 1
        for group in range(groups):
            ends[group + 1] += ends[group]
        # Each group's end is now at its start, and moves on as the group is filled.
        for frame in range(frames):
            for at in reversed(range(memory.frame_starts[frame], memory.frame_starts[frame + 1])):
                group = memory.island_of[at] * frames + frame
                memory.grouped[ends[group]] = memory.recorded[at]
                ends[group] += 1

    cdef inline Key* phase_of(self, int32_t island, int32_t frame, int32_t* count) noexcept nogil:
        """An island's cells in one frame, in row order."""
        cdef:
            int32_t* starts = self.memory.phase_starts + island * (self.last_frame + 1) + frame
            Key* keys = self.memory.grouped + starts[0]
            int32_t at
        count[0] = starts[1] - starts[0]
        for at in range(1, count[0]):
            if keys[at] < keys[at - 1]:  # which is rare, as the island must lie across tiles
                qsort(keys, count[0], sizeof(Key), compare_keys)
                break
        return keys

    cdef bint is_back(self, int32_t island, int32_t frame) noexcept nogil:
        """Whether an island has the same shape in some frame as in the first."""
        cdef:
            int32_t count, later_count, at
            Key* first = self.phase_of(island, 0, &count)
            Key* later = self.phase_of(island, frame, &later_count)
        if count != later_count:
            return False
        for at in range(1, count):
            if later[at] - first[at] != later[0] - first[0]:
                return False
        return True

    cdef bint find_period(self, int32_t number) noexcept nogil:
        """Note an island's period and its move, if it is back in the last frame."""
        cdef:
            Island* island = &self.memory.islands[number]
            int32_t count
            Key first, last
        if not self.is_back(number, self.last_frame):
            return False
        island.period = 1
        while self.last_frame % island.period or not self.is_back(number, island.period):
            island.period += 1
        first = self.phase_of(number, 0, &count)[0]
        last = self.phase_of(number, self.last_frame, &count)[0]
        island.down = row_of(last) - row_of(first)
        island.across = column_of(last) - column_of(first)
        return True

    # The start of the ash. The pattern is run again, and compared with the islands run backwards.

    cdef bint find_start(self) noexcept nogil:
        cdef:
            int64_t sample = self.frames_from // INTERVAL, time
            const int32_t* samples = self.memory.samples
        # The ash starts after the last sample that is not as the islands would have it.
        while sample >= 0 and samples[sample] == self.population_if_ash(sample * INTERVAL):
            sample -= 1
        self.start = max(0, sample * INTERVAL + 1)
        if self.tiles.run(self.start, INT64_MAX) < self.start:
            return False
        for time in range(self.start, self.frames_from):
            if self.tiles.count_cells() != self.population_if_ash(time):
                self.start = time + 1
            elif self.start == time and not self.matches_islands(time):
                self.start = time + 1
            if not self.tiles.run(1, INT64_MAX):
                return False
        return True

    cdef inline int64_t laps_from(self, int64_t time) noexcept nogil:
        """How many lengths of the recording it takes to get from an earlier time into it."""
        return (self.frames_from - time + self.last_frame - 1) // self.last_frame

    cdef inline const int32_t* frame_bounds(self, int64_t time) noexcept nogil:
        """The start and end of the frame that is a whole number of laps after some time."""
        cdef int64_t later = time + self.laps_from(time) * self.last_frame
        return self.memory.frame_starts + (later - self.frames_from)

    cdef int32_t population_if_ash(self, int64_t time) noexcept nogil:
        cdef const int32_t* bounds = self.frame_bounds(time)
        return bounds[1] - bounds[0]

    cdef bint matches_islands(self, int64_t time) noexcept nogil:
        """Whether the tiles hold just the islands, moved back. The populations must be equal."""
        cdef:
            Memory* memory = self.memory
            const int32_t* bounds = self.frame_bounds(time)
            int64_t laps = self.laps_from(time)
            int32_t at
            Island* island
        self.clear_envelope(bounds[1] - bounds[0])
        for at in range(bounds[0], bounds[1]):
            island = &memory.islands[memory.island_of[at]]
            self.add_to_envelope(memory.recorded[at] - laps * key_of(island.down, island.across))
        for at in range(self.list_cells(memory.scratch)):
            if not self.slot_for(memory.scratch[at])[0]:
                return False
        return True
