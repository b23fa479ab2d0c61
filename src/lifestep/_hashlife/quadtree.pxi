# The Quadtree class; __init__.py documents its methods.

cdef enum:
    TOP_LEVEL = 64  # whose root holds every coordinate that fits 64 bits
    MOST_NOTE_BYTES = 1 << 27  # kept from one jump to the next; more would be slow to move


@cython.final
@cython.auto_pickle(False)
cdef class Quadtree:
    cdef:
        public object generation
        readonly int64_t work, early_work
        Store store
        Root root
        Rule rule
        object code  # which the rule points into

    def __cinit__(self, nodes, code, size_t limit, generation):
        cdef Store* store = &self.store
        self.rule, self.code = read_rule(code), code
        self.generation, store.limit = generation, <size_t>-1
        open_pool(store, <Leaf*>NULL, <size_t>len(nodes.leaves))
        open_pool(store, <Quarters*>NULL, <size_t>sum(map(len, nodes.levels)))
        self.check()
        self.root = narrow(store, import_nodes(store, nodes))
        self.check()
        store.limit = limit

    def __dealloc__(self):
        forget_notes(&self.store)
        close_pool(&self.store, &self.store.leaves)
        close_pool(&self.store, &self.store.nodes)

    @property
    def size(self):
        return self.store.used

    @property
    def leaves(self):
        return self.store.leaves.count - 1

    def nodes(self):
        return export_nodes(&self.store, self.root)

    cdef bint check(self) except -1:
        """Whether the last work was finished. If it was short of room, raise."""
        cdef Stop stopped = self.store.stopped
        self.store.stopped, self.store.is_jumping = RUNNING, False
        if stopped == AT_LIMIT:
            raise OutOfRoomError
        if stopped == OUT_OF_MEMORY:
            raise MemoryError("cannot allocate more nodes for the quadtree")
        return stopped == RUNNING

    cdef bint replace_root(self, Root root) except -1:
        root = narrow(&self.store, root)
        if not self.check():
            return False
        if root.level > TOP_LEVEL or root.level == TOP_LEVEL and not (
            self.ask(root, BOTTOM) and self.ask(root, LEFT)  # those two lines are out of range
        ):
            raise beyond_the_plane("these generations would take the pattern")
        self.root = root
        return True

    def jump(self, uint64_t generations, int effort):
        cdef:
            Jump jump
            Root root
        with nogil:
            start_jump(&jump, &self.store, self.rule, effort)
            root = jump_root(&jump, self.root, generations)
            PyMem_RawFree(jump.levels)
        self.work += jump.work
        self.early_work += jump.early_work
        if not self.replace_root(root):
            return False
        self.generation += generations
        if self.store.notes.size + self.store.tallies.size > MOST_NOTE_BYTES:
            forget_notes(&self.store)
        return True

    def foresee(self, int effort):
        cdef Jump jump
        low, high = parts = np.zeros((2, TALLY_GENERATIONS), np.uint32)
        cdef uint32_t[:, ::1] counts = parts
        with nogil:
            start_jump(&jump, &self.store, self.rule, effort)
            tally_root(&jump, self.root, &counts[0, 0])
            PyMem_RawFree(jump.levels)
        self.work += jump.work
        if not self.check():
            return np.zeros(0, np.int64)
        return None if high.max() == HIGH_LIMIT else high.astype(np.int64) << LOW_BITS | low

    cdef uint64_t ask(self, Root root, Topic topic) except? 0:
        cdef:
            Store* store = &self.store
            size_t limit = store.limit
            uint64_t answer
        with nogil:
            answer = measure(store, root.node, root.level, topic)
            if store.stopped:  # a question is answered even at the limit
                forget_notes(store)
                store.stopped, store.limit = RUNNING, <size_t>-1
                answer = measure(store, root.node, root.level, topic)
                store.limit = limit
        self.check()
        return answer

    def population(self):
        cdef uint64_t population = self.ask(self.root, POPULATION)
        return population if population < UINT64_MAX else self.nodes().population()

    def fingerprint(self):
        return self.ask(self.root, FINGERPRINT)

    def box(self):
        if not self.root.node:
            return range(0), range(0)
        rows, columns = area_of(self.root.level)
        return (
            range(rows.start + self.ask(self.root, TOP), rows.stop - self.ask(self.root, BOTTOM)),
            range(
                columns.start + self.ask(self.root, LEFT), columns.stop - self.ask(self.root, RIGHT)
            ),
        )

    def densities(self, window, side):
        cdef:
            int64_t[:, ::1] populations
            Picture picture
            Axis axes[2]
        populations = array = np.zeros([-(-extent(span) // side) for span in window], np.int64)
        corner = []
        for axis, (span, area) in enumerate(zip(window, area_of(self.root.level))):
            part, inside = clip(span, area.start, extent(area))
            if not inside:
                return array
            axes[axis] = Axis(inside.start, inside.stop - 1, part.start % side)
            corner.append(part.start // side)
        picture.rows, picture.columns, picture.side = axes[0], axes[1], side
        picture.populations = &populations[<Py_ssize_t>corner[0], <Py_ssize_t>corner[1]]
        picture.width, picture.is_exact, picture.visits = populations.shape[1], True, 0
        self.ask(self.root, POPULATION)  # which leaves a note for every node
        with nogil:
            add_densities(&self.store, &picture, self.root.node, self.root.level, 0, 0)
            if picture.visits > MOST_EXACT_VISITS:
                memset(&populations[0, 0], 0, populations.shape[0] * populations.strides[0])
                picture.is_exact = False
                add_densities(&self.store, &picture, self.root.node, self.root.level, 0, 0)
        return array

    def read(self, window):
        cdef:
            uint8_t[:, ::1] cells
            Span spans[2]
        cells = array = np.zeros((len(window[0]), len(window[1])), np.uint8)
        if find_spans(spans, window, self.root.level, array.strides):
            with nogil:
                read_window(
                    &self.store, self.root.node, self.root.level, spans[0], spans[1], &cells[0, 0]
                )
        return array

    def write(self, window, array, box):
        cdef:
            const uint8_t[:, :] cells = array
            Root root = widen(&self.store, self.root, level_around(box))
            Span spans[2]
        if array.shape != (len(window[0]), len(window[1])):
            raise ValueError("the cells do not fit the window")
        if find_spans(spans, window, root.level, array.strides):
            with nogil:
                root.node = write_window(
                    &self.store, root.node, root.level, spans[0], spans[1], &cells[0, 0]
                )
        self.replace_root(root)

    def fill(self, window, bint cell):
        cdef:
            Root root = widen(&self.store, self.root, level_around(window) if cell else 0)
            Span spans[2]
        if find_spans(spans, window, root.level, (0, 0)):
            root.node = fill_window(
                &self.store, root.node, root.level, spans[0], spans[1], cell, {}
            )
        self.replace_root(root)

    def peek_one(self, int64_t row, int64_t column):
        return read_point(&self.store, self.root, point_at(self.root, row, column, 0))

    def poke_one(self, int64_t row, int64_t column, uint8_t cell, box):
        cdef:
            Root root = widen(&self.store, self.root, level_around(box))
            Point points[2]
        points[0] = point_at(root, row, column, cell)
        root.node = write_points(
            &self.store, root.node, root.level, points, points + 1, is_inside(points[0], root)
        )
        self.replace_root(root)

    def peek(self, const int64_t[:] rows, const int64_t[:] columns):
        cdef:
            uint8_t[::1] cells
            Py_ssize_t at
        cells = array = np.empty(min(len(rows), len(columns)), np.uint8)
        with nogil:
            for at in range(cells.shape[0]):
                cells[at] = read_point(
                    &self.store, self.root, point_at(self.root, rows[at], columns[at], 0)
                )
        return array

    def poke(self, const int64_t[:] rows, const int64_t[:] columns, const uint8_t[:] cells, box):
        cdef:
            Root root = widen(&self.store, self.root, level_around(box))
            Py_ssize_t count = min(len(rows), len(columns), len(cells)), at, kept = 0
            uint64_t[::1] scratch = np.empty(6 * count + 1, np.uint64)
            Point* points = <Point*>&scratch[0]
        with nogil:
            for at in range(count):
                points[kept] = point_at(root, rows[at], columns[at], cells[at])
                kept += is_inside(points[kept], root)
            root.node = write_points(
                &self.store, root.node, root.level, points, points + count, kept
            )
        self.replace_root(root)


cdef bint find_spans(Span* spans, window, int level, strides) except -1:
    """Store the part of a window that is in a root, if any is."""
    for axis, (span, area, stride) in enumerate(zip(window, area_of(level), strides)):
        part, inside = clip(span, area.start, extent(area))
        if not inside:
            return False
        step = inside.step if inside[1:] else 1
        spans[axis] = Span(inside[0], inside[extent(inside) - 1], step, part.start * stride, stride)
    return True
