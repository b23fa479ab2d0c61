# The engine's Sheets class; interface.py documents its methods.

cdef struct Place:
    Py_ssize_t line  # counted through all the sheets, ghost rows included
    Py_ssize_t offset
    int bit


@cython.final
@cython.auto_pickle(False)
cdef class Sheets:
    cdef:
        public object generation
        object layout, code
        list buffers
        uint64_t[::1] flags
        uint8_t* starts[2]
        Rule rule  # which points into the code
        Sheet form  # what every sheet has in common
        Py_ssize_t boards, sheets, per_sheet
        uint64_t clock  # generations taken, whose last bit says which buffer is the present

    def __cinit__(self, layout, code, int wrap, bint skip):
        cdef Rule rule = read_rule(code)
        self.rule = rule
        if rule.each != NULL and (
            rule.boards != layout.boards or rule.table != NULL and layout.interleaved
        ):
            raise ValueError("the rules do not fit the layout")
        measure_sheet(
            &self.form, layout.rows, layout.columns, layout.interleaved, &self.rule, wrap, skip
        )
        self.layout, self.code, self.generation, self.buffers = layout, code, 0, []
        self.boards, self.sheets, self.per_sheet = layout.boards, layout.sheets, layout.per_sheet
        self.add_buffer()
        self.flags = np.zeros(2 * self.sheets * self.form.bands * self.form.words + 1, np.uint64)
        if rule.each != NULL or (in_table(rule.table, 0) if rule.table else rule.mask & 1):
            # Under B0, even empty tiles change.
            self.touch(0, self.boards, 0, self.form.rows)

    cdef add_buffer(self):
        buffer = self.layout.allocate()
        cdef uint8_t[::1] view = buffer
        if view.shape[0] != self.sheets * sheet_bytes(&self.form) + VECTOR:
            raise ValueError("the layout is not this engine's")
        self.buffers.append(buffer)
        self.starts[1] = &view[0]
        self.starts[len(self.buffers) - 1] = &view[0]

    cdef Sheet sheet(self, Py_ssize_t index) noexcept nogil:
        cdef:
            Sheet sheet = self.form
            int turn
        for turn in range(2):
            sheet.cells[turn] = self.starts[turn] + index * sheet_bytes(&sheet) + first_cell(&sheet)
            sheet.awake[turn] = &self.flags[(2 * index + turn) * sheet.bands * sheet.words]
        return sheet

    cdef inline Py_ssize_t boards_on(self, Py_ssize_t number) noexcept nogil:
        return min(self.per_sheet, self.boards - number * self.per_sheet)

    cdef inline double work(self) noexcept:
        return 8.0 * self.sheets * sheet_bytes(&self.form)

    @property
    def cells(self):
        return self.buffers[self.clock & 1]

    def pack(self, const uint8_t[:, :, :] cells, Py_ssize_t board, Py_ssize_t row):
        return self.transfer(cells, board, row, True)

    def unpack(self, uint8_t[:, :, :] cells, Py_ssize_t board, Py_ssize_t row):
        self.transfer(cells, board, row, False)

    cdef bint transfer(
        self, const uint8_t[:, :, :] cells, Py_ssize_t board, Py_ssize_t row, bint packing
    ) except -1:
        cdef:
            Py_ssize_t boards = cells.shape[0], rows = cells.shape[1], done = 0, number
            Batch some = Batch(
                NULL, 0, rows, cells.strides[0], cells.strides[1], boards * cells.strides[0], False
            )
            Sheet sheet
            uint8_t* packed
            uint8_t* scratch
            bint valid = True
        if (
            not 0 <= board <= self.boards - boards
            or not 0 <= row <= self.form.rows - rows
            or cells.shape[2] != self.form.columns
            or (cells.strides[2] != 1 and cells.shape[2] > 1)
            or board % self.per_sheet
        ):
            raise ValueError("the cells do not fit these sheets")
        scratch = <uint8_t*>PyMem_RawMalloc(
            VECTOR * lane_bytes(&self.form, &some) if self.per_sheet > 1 else 0
        )
        if scratch == NULL:
            raise MemoryError
        with nogil:
            while rows and done < boards:
                number = (board + done) // self.per_sheet
                sheet = self.sheet(number)
                packed = sheet.cells[self.clock & 1] + row * sheet.stride
                some.cells = <uint8_t*>&cells[done, 0, 0]
                some.boards = min(self.per_sheet, boards - done)
                if packing:
                    if self.per_sheet > 1:
                        valid &= pack_interleaved(&sheet, packed, &some, scratch)
                    else:
                        valid &= pack_strips(&sheet, packed, some.cells, rows, some.row_stride, 0)
                    self.touch_rows(number, row, row + rows)
                elif self.per_sheet > 1:
                    unpack_interleaved(&sheet, packed, &some, scratch)
                else:
                    unpack_strips(&sheet, packed, some.cells, rows, some.row_stride, 0)
                done += some.boards
        PyMem_RawFree(scratch)
        return valid

    cpdef touch(
        self, Py_ssize_t first_board, Py_ssize_t last_board, Py_ssize_t first, Py_ssize_t last
    ):
        cdef Py_ssize_t number
        if not (
            0 <= first_board <= last_board <= self.boards and 0 <= first <= last <= self.form.rows
        ):
            raise IndexError("the rows are not on these sheets")
        for number in range(first_board // self.per_sheet, divide_up(last_board, self.per_sheet)):
            self.touch_rows(number, first, last)

    def read(self, const Py_ssize_t[:] boards, rows, columns, uint8_t[:, :, :] cells):
        self.copy_window(boards, rows, columns, cells, False)

    def write(self, const Py_ssize_t[:] boards, rows, columns, const uint8_t[:, :, :] cells):
        self.copy_window(boards, rows, columns, cells, True)

    cdef copy_window(
        self, const Py_ssize_t[:] boards, rows, columns, const uint8_t[:, :, :] cells, bint writing
    ):
        cdef:
            Span down = span_within(rows, self.form.rows)
            Span across = span_within(columns, self.form.columns)
            Py_ssize_t at, row, board, gap = cells.strides[2]
            uint8_t* packed
            uint8_t* line
            Sheet sheet
        if (
            cells.shape[0] != boards.shape[0]
            or cells.shape[1] != down.count
            or cells.shape[2] != across.count
        ):
            raise ValueError("the cells do not fit the window")
        for at in range(boards.shape[0]):
            board = boards[at]
            if not 0 <= board < self.boards:
                raise IndexError("the board is not on these sheets")
            sheet = self.sheet(board // self.per_sheet)
            for row in range(down.count):
                packed = sheet.cells[self.clock & 1] + (down.start + row * down.step) * sheet.stride
                line = <uint8_t*>&cells[at, row, 0]
                if self.per_sheet > 1:
                    packed += across.start * VECTOR + board // 8 % VECTOR
                    copy_plane(
                        packed, across.step * VECTOR, board % 8, line, gap, across.count, writing
                    )
                else:
                    copy_strips(&sheet, packed, across, line, gap, writing)
            if writing:
                self.touch_rows(board // self.per_sheet, down.start, down.last + 1)

    cdef Place locate(self, Py_ssize_t index) except *:
        if not 0 <= index < self.boards * self.form.rows * self.form.columns:
            raise IndexError("the cell is not on these sheets")
        cdef:
            Py_ssize_t line = index // self.form.columns, column = index % self.form.columns
            Py_ssize_t board = line // self.form.rows, row = line % self.form.rows
        line = board // self.per_sheet * (self.form.rows + 2) + row
        if self.per_sheet == 1:
            return Place(line, column % self.form.span, <int>(column // self.form.span))
        return Place(line, column * VECTOR + board // 8 % VECTOR, board % 8)

    cdef inline uint8_t* byte_at(self, Place place) noexcept:
        cdef uint8_t* cells = self.starts[self.clock & 1] + first_cell(&self.form)
        return cells + place.line * self.form.stride + place.offset

    cpdef int peek_one(self, Py_ssize_t index) except -1:
        cdef Place place = self.locate(index)
        return self.byte_at(place)[0] >> place.bit & 1

    def peek(self, const Py_ssize_t[::1] indices, uint8_t[::1] values):
        cdef Py_ssize_t at
        for at in range(min(indices.shape[0], values.shape[0])):
            values[at] = self.peek_one(indices[at])

    cdef Py_ssize_t put(self, Py_ssize_t index, int value) except -2:
        """Returns the line that changed, or -1."""
        cdef Place place = self.locate(index)
        if (self.byte_at(place)[0] >> place.bit & 1) == value:
            return -1
        self.byte_at(place)[0] ^= 1 << place.bit
        return place.line

    def poke_one(self, Py_ssize_t index, int value):
        self.touch_line(self.put(index, value))

    def poke(self, const Py_ssize_t[::1] indices, const uint8_t[::1] values):
        cdef Py_ssize_t at, line, changed = -1
        try:
            for at in range(min(indices.shape[0], values.shape[0])):
                line = self.put(indices[at], values[at])
                if line >= 0 and line != changed:  # a run of cells in one row is touched once
                    self.touch_line(changed)
                    changed = line
        finally:
            self.touch_line(changed)

    cdef void touch_line(self, Py_ssize_t line) noexcept:
        cdef Py_ssize_t number = line // (self.form.rows + 2), row = line % (self.form.rows + 2)
        if line >= 0:
            self.touch_rows(number, row, row + 1)

    cdef void touch_rows(self, Py_ssize_t number, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
        cdef Sheet sheet = self.sheet(number)
        mend(&sheet, sheet.cells[self.clock & 1], first, last)
        wake_rows(&sheet, first, last)

    def count(self, int64_t[::1] totals):
        cdef:
            Py_ssize_t number
            Sheet sheet
        if totals.shape[0] != self.boards:
            raise ValueError("one total per board is needed")
        with nogil:
            for number in range(self.sheets):
                sheet = self.sheet(number)
                if self.per_sheet == 1:
                    totals[number] = count_strips(&sheet, sheet.cells[self.clock & 1])
                else:
                    count_interleaved(
                        &sheet, sheet.cells[self.clock & 1], &totals[number * self.per_sheet],
                        self.boards_on(number),
                    )

    def match(self, Sheets other not None, uint8_t[::1] same):
        cdef:
            Py_ssize_t number
            const uint8_t* mine
            const uint8_t* theirs
        if same.shape[0] != self.boards or other.layout != self.layout:
            raise ValueError("the sheets differ in layout")
        with nogil:
            for number in range(self.sheets):
                mine = self.sheet(number).cells[self.clock & 1]
                theirs = other.sheet(number).cells[other.clock & 1]
                if self.per_sheet == 1:
                    same[number] = match_strips(&self.form, mine, theirs)
                else:
                    match_interleaved(
                        &self.form, mine, theirs, &same[number * self.per_sheet],
                        self.boards_on(number),
                    )
        return memchr(&same[0], 1, self.boards) != NULL if self.boards else False

    def fingerprint(self):
        if not self.sheets:
            return 0
        cdef Sheet sheet = self.sheet(0)
        return fingerprint_strips(&sheet, sheet.cells[self.clock & 1])

    def asleep(self):
        cdef:
            Py_ssize_t number
            Sheet sheet
        for number in range(self.sheets):
            sheet = self.sheet(number)
            if not sheet.skip or count_awake(&sheet, self.clock & 1, 0):
                return False
        return True

    cpdef prepare(self):
        if len(self.buffers) == 1:
            self.add_buffer()

    def advance(self, int64_t generations, limits=None):
        reached = self.generation + generations
        self.prepare()
        self.advance_sheets(0, self.sheets, generations, limits)
        self.clock += generations
        self.generation = reached

    cpdef advance_sheets(
        self, Py_ssize_t first, Py_ssize_t last, int64_t generations, object limits
    ):
        cdef:
            const int64_t[::1] view
            const int64_t* steps = NULL
        if limits is not None:
            view = limits
            if view.shape[0] != self.boards:
                raise ValueError("one limit per board is needed")
            steps = &view[0]
        if generations < 0 or not 0 <= first <= last <= self.sheets or len(self.buffers) == 1:
            raise ValueError("these sheets cannot be advanced")
        if self.work() * generations <= TINY_WORK:
            self.advance_each(first, last, generations, steps)
        else:
            with nogil:
                self.advance_each(first, last, generations, steps)

    cdef void advance_each(
        self, Py_ssize_t first, Py_ssize_t last, int64_t generations, const int64_t* limits
    ) noexcept nogil:
        cdef:
            Py_ssize_t number
            Sheet sheet
            Rule own
        for number in range(first, last):
            sheet = self.sheet(number)
            if self.rule.each:
                own = rule_of_sheet(self.rule, number * self.per_sheet, sheet.interleaved)
                sheet.rule = &own
            if limits == NULL:
                advance_sheet(&sheet, self.clock, generations)
            else:
                advance_sheet_unevenly(
                    &sheet, self.clock, generations, limits + number * self.per_sheet,
                    self.boards_on(number),
                )

    def plan(self, int64_t generations):
        cdef:
            Sheet sheet = self.sheet(0)
            Plan plan = make_plan(&sheet, self.clock, generations)
        return plan.watch, plan.generations or generations

    def advance_bands(
        self, Py_ssize_t first, Py_ssize_t last, Py_ssize_t taper, int64_t generations, bint watch
    ):
        cdef Sheet sheet = self.sheet(0)
        if self.sheets != 1 or len(self.buffers) == 1:
            raise ValueError("these sheets cannot be advanced by bands")
        with nogil:
            sweep(&sheet, self.clock, Plan(watch, generations), first, last, taper)

    def commit(self, int64_t generations, bint forget):
        cdef Sheet sheet = self.sheet(0)
        self.generation += generations
        self.clock += generations
        if forget:
            forget_changes(&sheet, self.clock & 1)
