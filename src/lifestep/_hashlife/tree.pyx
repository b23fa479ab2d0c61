"""The quadtree with memoised steps (Gosper's HashLife), compiled once per instruction set.

A *leaf* is 16 x 16 cells. A *node* is four *quarters*, which are leaves or nodes, and its *level*
is the logarithm of its side. Each distinct leaf and node is stored once and never changes, so a
32-bit *id* stands for its cells, and an edit makes a new root. Id 0 is empty at every level.

Nothing travels faster than a cell a generation, so a node determines its own centre, of half its
side, for a quarter of its side in generations. That centre is the node's *result*. It is worked out
from the results of thirteen nodes a level down, and kept in the node. Four leaves make a square
that fits the registers, where the kernel's own gates step it. Whatever else is worth remembering
about a node is a *memo*, in a table apart, so that nodes stay at 20 bytes.

Any work may be *stopped*: by Ctrl-C, for want of room, or at the end of its slice. It then unwinds,
remembering nothing more, and the root stays as it was. The next try finds the finished part done.
No node is ever freed. Garbage is collected by copying the pattern to a new tree.

A tree shares nothing with any other, and serves one thread at a time.
"""

cimport cython
from cpython.mem cimport PyMem_RawFree, PyMem_RawMalloc

from lifestep._kernel.logic cimport prepare_logic
from lifestep._rules.codes cimport RuleCode, read_rule

import numpy as np

from lifestep._base.boxes import NOWHERE, clipped, is_uniform, squares_across
from lifestep._base.errors import CHANGED_WHILE_BUSY
from lifestep._hashlife.nodes import area_of, beyond_the_plane, level_around

include "store.pxi"
include "measuring.pxi"
include "stepping.pxi"
include "cells.pxi"

cdef enum:
    TOP_LEVEL = 64  # A root of this level holds every coordinate that fits 64 bits.
    MOST_MEMO_BYTES = 1 << 27  # Memos that take more are forgotten between jumps.


@cython.final
@cython.auto_pickle(False)
cdef class Quadtree:
    """The protocol of this name in __init__.py documents the methods."""

    cdef:
        public object generation
        readonly int64_t work, early_work
        Store store
        Root root
        RuleCode rule
        object code  # the rule points into this

    def __cinit__(self, nodes, code, size_t limit, generation):
        self.code = code
        self.rule = read_rule(code)
        self.generation = generation
        self.store.limit = <size_t>-1
        cdef size_t leaf_count = len(nodes.leaves), node_count = sum(map(len, nodes.levels))
        open_pool(&self.store, <Leaf*>NULL, leaf_count)
        open_pool(&self.store, <Quarters*>NULL, node_count)
        check(&self.store)
        self.root = narrow(&self.store, import_nodes(&self.store, nodes))
        check(&self.store)
        self.store.limit = limit

    def __dealloc__(self):
        forget_memos(&self.store)
        release(&self.store, &self.store.leaves.records)
        release(&self.store, &self.store.leaves.slots)
        release(&self.store, &self.store.nodes.records)
        release(&self.store, &self.store.nodes.slots)

    @property
    def size(self):
        return self.store.used

    @property
    def records(self):
        return <size_t>self.store.leaves.count + self.store.nodes.count + self.store.memos.count

    def nodes(self):
        return export_nodes(&self.store, self.root)

    # Changing the pattern

    cdef Root begin_change(self, int level) except *:
        """Return the root, widened to at least this level."""
        cdef Root root
        if self.store.running_handlers:
            raise RuntimeError(CHANGED_WHILE_BUSY)
        root = widen(&self.store, self.root, level)
        check(&self.store)
        return root

    cdef bint end_change(self, Root root) except -1:
        """Take the new root if its work was finished, and return whether it was."""
        root = narrow(&self.store, root)
        if not check(&self.store):
            return False
        # The last row and the first column of the largest root are beyond the plane.
        if root.level > TOP_LEVEL or (
            root.level == TOP_LEVEL and not (self.ask(root, BOTTOM) and self.ask(root, LEFT))
        ):
            raise beyond_the_plane("these generations would take the pattern")
        self.root = root
        return True

    cdef Root begin_jump(self, Jump* jump, int most_work) except *:
        """Set up a jump and return the root. The caller frees the workspace."""
        cdef Root root = self.begin_change(0)
        jump.space = <Workspace*>PyMem_RawMalloc(sizeof(Workspace))
        if not jump.space:
            raise MemoryError("cannot allocate a workspace for the quadtree")
        prepare_logic(&jump.logic, &self.rule)
        jump.rule = self.rule
        jump.store = &self.store
        jump.work = jump.early_work = 0
        jump.most_work = most_work
        return root

    def jump(self, uint64_t generations, int most_work):
        cdef:
            Jump jump
            Root root = self.begin_jump(&jump, most_work)
        with nogil:
            root = jump_root(&jump, root, generations)
            PyMem_RawFree(jump.space)
        self.work += jump.work
        self.early_work += jump.early_work
        if not self.end_change(root):
            return False
        self.generation += generations
        if self.store.memos.table.size + self.store.memos.series.size > MOST_MEMO_BYTES:
            forget_memos(&self.store)
        return True

    def next_populations(self, int most_work):
        series = np.empty(SERIES_LENGTH, np.uint32)
        cdef:
            uint32_t[::1] totals = series
            Jump jump
            Root root = self.begin_jump(&jump, most_work)
        with nogil:
            root = with_margin(&self.store, root, 2 * SERIES_LENGTH)
            sum_series(&jump, &root.node, 1, root.level, &totals[0], SERIES_LENGTH)
            PyMem_RawFree(jump.space)
        self.work += jump.work
        return series if check(&self.store) else None

    def write(self, box, array, live):
        cdef:
            const uint8_t[:, :] cells = array
            Root root = self.begin_change(level_around(live))
            Window window
        is_fill = is_uniform(array)
        if not is_fill and array.shape != (len(box[0]), len(box[1])):
            raise ValueError("the cells do not fit the window")
        if clip_window(&window, box, root.level, (0, 0) if is_fill else array.strides):
            root.node = write_window(
                &self.store, root.node, root.level, window, &cells[0, 0], {} if is_fill else None
            )
        self.end_change(root)

    def set_one(self, int64_t row, int64_t column, uint8_t cell, live):
        cdef:
            Root root = self.begin_change(level_around(live))
            Point point = point_at(root, row, column, cell), spare
        if is_inside(point, root):
            root.node = write_points(&self.store, root.node, root.level, &point, &spare, 1)
        self.end_change(root)

    def set(self, const int64_t[:] rows, const int64_t[:] columns, const uint8_t[:] cells, live):
        cdef:
            Root root = self.begin_change(level_around(live))
            Py_ssize_t count = min(len(rows), len(columns), len(cells)), kept = 0, k
            uint64_t[::1] words = np.empty(2 * count * sizeof(Point) // 8 + 1, np.uint64)
            Point* points = <Point*>&words[0]
            Point* spare = points + count
        with nogil:
            for k in range(count):
                points[kept] = point_at(root, rows[k], columns[k], cells[k])
                if is_inside(points[kept], root):
                    kept += 1
            root.node = write_points(&self.store, root.node, root.level, points, spare, kept)
        self.end_change(root)

    # Reading the pattern

    cdef uint64_t ask(self, Root root, Topic topic) except? 0:
        """Measure the root, even if the memos for that take the tree past its limit."""
        cdef:
            Store* store = &self.store
            size_t limit = store.limit
            uint64_t answer
        with nogil:
            answer = measure(store, root.node, root.level, topic)
            if store.stopped == AT_LIMIT:
                forget_memos(store)
                store.stopped = RUNNING
                store.limit = <size_t>-1
                answer = measure(store, root.node, root.level, topic)
                store.limit = limit
        check(store)
        return answer

    def population(self):
        cdef uint64_t population = self.ask(self.root, POPULATION)
        return population if population < UINT64_MAX else self.nodes().population()

    def fingerprint(self):
        return self.ask(self.root, FINGERPRINT)

    def box(self):
        if not self.root.node:
            return NOWHERE
        rows, columns = area_of(self.root.level)
        top = rows.start + self.ask(self.root, TOP)
        bottom = rows.stop - self.ask(self.root, BOTTOM)
        left = columns.start + self.ask(self.root, LEFT)
        right = columns.stop - self.ask(self.root, RIGHT)
        return range(top, bottom), range(left, right)

    def densities(self, window, side):
        array = np.zeros(squares_across(window, side))
        parts, inside = clipped(window, self.box())
        if not all(inside):
            return array
        cdef:
            double[:, :] pixels = array[parts[0].start // side :, parts[1].start // side :]
            int slot_bits = max(16, int(self.store.nodes.count).bit_length())
            uint64_t[::1] words = np.zeros(sizeof(Part) // 8 << slot_bits, np.uint64)
            Axis axes[2]
            Picture picture
        for axis, root_lines in enumerate(area_of(self.root.level)):
            first = inside[axis].start - root_lines.start
            last = inside[axis].stop - 1 - root_lines.start
            axes[axis] = Axis(first, last, min(side - parts[axis].start % side, UINT64_MAX))
        picture.rows, picture.columns, picture.side = axes[0], axes[1], min(side, UINT64_MAX)
        picture.pixels, picture.width = &pixels[0, 0], array.shape[1]
        picture.cache, picture.slot_bits = <Part*>&words[0], slot_bits
        with nogil:
            add_node(&self.store, &picture, self.root.node, self.root.level, 0, 0)
        check(&self.store)
        array /= float(side**2)
        return array

    def read(self, box):
        array = np.zeros((len(box[0]), len(box[1])), np.uint8)
        cdef:
            uint8_t[:, ::1] cells = array
            Window window
        if clip_window(&window, box, self.root.level, array.strides):
            with nogil:
                read_window(&self.store, self.root.node, self.root.level, window, &cells[0, 0])
            check(&self.store)
        return array

    def get_one(self, int64_t row, int64_t column):
        return read_point(&self.store, self.root, row, column)

    def get(self, const int64_t[:] rows, const int64_t[:] columns):
        array = np.empty(min(len(rows), len(columns)), np.uint8)
        cdef:
            uint8_t[::1] cells = array
            Py_ssize_t k
        with nogil:
            for k in range(cells.shape[0]):
                if must_stop(&self.store, self.root.level // 4):
                    break
                cells[k] = read_point(&self.store, self.root, rows[k], columns[k])
        check(&self.store)
        return array
