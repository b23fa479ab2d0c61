# The engine's Sheets class: boards that stay packed between calls. interface.py documents it.
# Needs: sheet.pxi, skipping.pxi, sweep.pxi, packing.pxi, step.pxi, counting.pxi, windows.pxi.

cdef struct Place:
    # Where one cell is stored.
    Py_ssize_t sheet, row
    uint8_t* byte
    int bit


cdef struct RawSearch:
    # A Search, as interface.py describes it, in a form that needs no GIL.
    int64_t* met_at
    int64_t every, elapsed
    bint chase


@cython.final
cdef class Sheets:
    cdef:
        public object generation
        object layout
        object code  # The rules point into this, so it must be kept.
        list buffers
        uint64_t[::1] flags
        uint8_t* starts[2]
        Sheet form  # This holds what all the sheets have in common, and the rules of all boards.
        Py_ssize_t boards, sheets, per_sheet
        uint64_t clock  # The last bit of this count of generations picks the present buffer.

    def __cinit__(self, layout, code, int wrap, bint skip):
        cdef RuleCode rule = read_rule(code)
        if rule.each != NULL and (
            rule.boards != layout.boards or (rule.table != NULL and layout.interleaved)
        ):
            raise ValueError("the rules do not fit the layout")
        self.code, self.layout = code, layout
        self.boards, self.sheets, self.per_sheet = layout.boards, layout.sheets, layout.per_sheet
        measure_sheet(&self.form, layout.rows, layout.columns, layout.interleaved, rule, wrap, skip)
        self.generation = 0
        self.buffers = []
        self.add_buffer()
        self.flags = np.zeros(2 * self.sheets * self.form.bands * self.form.words + 1, np.uint64)
        if rule.each != NULL or (in_table(rule.table, 0) if rule.table else rule.mask & 1):
            # Under B0, even empty bricks change.
            self.touch(0, self.boards, 0, self.form.rows)

    cdef add_buffer(self):
        """The second buffer is not made until it is needed. Till then the first stands for it."""
        buffer = self.layout.allocate()
        cdef uint8_t[::1] view = buffer
        if view.shape[0] != self.sheets * sheet_bytes(&self.form) + VECTOR:
            raise ValueError("the layout is not this engine's")
        if not self.buffers:
            self.starts[0] = &view[0]
        self.starts[1] = &view[0]
        self.buffers.append(buffer)

    cdef Sheet sheet(self, Py_ssize_t number) noexcept nogil:
        cdef:
            Sheet sheet = self.form
            Py_ssize_t offset = number * sheet_bytes(&sheet) + first_cell(&sheet)
            int buffer
        for buffer in range(2):
            sheet.cells[buffer] = self.starts[buffer] + offset
            sheet.awake[buffer] = &self.flags[(2 * number + buffer) * sheet.bands * sheet.words]
        sheet.rule = rule_of_sheet(sheet.rule, number * self.per_sheet, sheet.interleaved)
        return sheet

    cdef inline uint8_t* present(self, Py_ssize_t number) noexcept nogil:
        """The first cell of a sheet, in the present generation."""
        cdef Py_ssize_t offset = number * sheet_bytes(&self.form) + first_cell(&self.form)
        return self.starts[self.clock & 1] + offset

    cdef inline Py_ssize_t boards_on(self, Py_ssize_t number) noexcept nogil:
        return min(self.per_sheet, self.boards - number * self.per_sheet)

    @property
    def cells(self):
        return self.buffers[self.clock & 1]

    # Reading and writing.

    def pack(self, const uint8_t[:, :, :] cells, Py_ssize_t board, Py_ssize_t row):
        return self.transfer(cells, board, row, INWARD)

    def unpack(self, uint8_t[:, :, :] cells, Py_ssize_t board, Py_ssize_t row):
        self.transfer(cells, board, row, OUTWARD)

    cdef bint transfer(
        self, const uint8_t[:, :, :] cells, Py_ssize_t board, Py_ssize_t row, Direction way
    ) except -1:
        cdef:
            Py_ssize_t boards = cells.shape[0], rows = cells.shape[1], done = 0, number
            const Sheet* form = &self.form
            Array array = describe_bytes(
                <uint8_t*>&cells[0, 0, 0], rows, form.columns, cells.strides[1]
            )
            Array some
            uint8_t* packed
            uint8_t* lanes
            bint valid = True
        if (
            not 0 <= board <= self.boards - boards
            or not 0 <= row <= form.rows - rows
            or cells.shape[2] != form.columns
            or (cells.strides[2] != 1 and cells.shape[2] > 1)
            or board % self.per_sheet
        ):
            raise ValueError("the cells do not fit these sheets")
        array.shape[BOARDS], array.strides[BOARDS] = boards, cells.strides[0]
        lanes = allocate(room_for_lanes(form))
        with nogil:
            while rows and done < boards:
                number = (board + done) // self.per_sheet
                packed = self.present(number) + row * form.stride
                some = part(array, BOARDS, done, self.per_sheet)
                valid &= transfer_bytes(form, packed, &some, lanes, way, 0)
                if way == INWARD:
                    self.touch_rows(number, row, row + rows)
                done += self.per_sheet
        PyMem_RawFree(lanes)
        return valid

    def read(self, boards, rows, columns, uint8_t[:, :, :] cells):
        self.copy_window(boards, rows, columns, cells, False)

    def write(self, boards, rows, columns, const uint8_t[:, :, :] cells):
        self.copy_window(boards, rows, columns, cells, True)

    cdef copy_window(self, numbers, rows, columns, const uint8_t[:, :, :] cells, bint writing):
        cdef:
            const Py_ssize_t[::1] boards = np.ascontiguousarray(numbers)
            # Boards on one sheet are copied together. Of two writes to a board, the later wins.
            const Py_ssize_t[::1] places = numbers.argsort(kind="stable")
            Py_ssize_t count = boards.shape[0], first = 0, last, number
            const Sheet* form = &self.form
            uint8_t* lanes
            Window window
        window.rows = slice_within(rows, form.rows)
        window.columns = slice_within(columns, form.columns)
        if (
            cells.shape[0] != count
            or cells.shape[1] != window.rows.count
            or cells.shape[2] != window.columns.count
        ):
            raise ValueError("the cells do not fit the window")
        if not count or boards[places[0]] < 0 or boards[places[count - 1]] >= self.boards:
            raise IndexError("the boards are not on these sheets")
        window.cells, window.writing = <uint8_t*>&cells[0, 0, 0], writing
        window.board_stride, window.row_stride = cells.strides[0], cells.strides[1]
        window.cell_stride = cells.strides[2]
        lanes = allocate(room_for_lanes(form))
        with nogil:
            while first < count:
                number, last = boards[places[first]] // self.per_sheet, first + 1
                if form.interleaved:
                    while last < count and boards[places[last]] < (number + 1) * self.per_sheet:
                        last += 1
                    copy_interleaved_window(
                        form, self.present(number), &window, &boards[0], &places[first],
                        last - first, lanes,
                    )
                else:
                    copy_strips_window(form, self.present(number), &window, places[first])
                if writing:
                    self.touch_rows(number, window.rows.start, window.rows.final + 1)
                first = last
        PyMem_RawFree(lanes)

    cdef inline Place locate(self, Py_ssize_t index) except *:
        if not 0 <= index < self.boards * self.form.rows * self.form.columns:
            raise IndexError("the cell is not on these sheets")
        cdef:
            Py_ssize_t line = index // self.form.columns, column = index % self.form.columns
            Py_ssize_t board = line // self.form.rows, row = line % self.form.rows
            Py_ssize_t number, offset, bit
        if self.form.interleaved:
            number, bit = board // (8 * VECTOR), board % 8
            offset = column * VECTOR + board // 8 % VECTOR
        else:
            number, bit = board, column // self.form.span
            offset = column % self.form.span
        return Place(number, row, self.present(number) + row * self.form.stride + offset, <int>bit)

    cpdef int peek_one(self, Py_ssize_t index) except -1:
        cdef Place place = self.locate(index)
        return (place.byte[0] >> place.bit) & 1

    def peek(self, const Py_ssize_t[::1] indices, uint8_t[::1] values):
        cdef Py_ssize_t at
        for at in range(min(indices.shape[0], values.shape[0])):
            values[at] = self.peek_one(indices[at])

    cpdef poke_one(self, Py_ssize_t index, int value):
        cdef Place place = self.locate(index)
        if (place.byte[0] >> place.bit) & 1 != value:
            place.byte[0] ^= 1 << place.bit
            self.touch_rows(place.sheet, place.row, place.row + 1)

    def poke(self, const Py_ssize_t[::1] indices, const uint8_t[::1] values):
        cdef:
            Py_ssize_t at, number, count = min(indices.shape[0], values.shape[0])
            Py_ssize_t top = self.form.rows, bottom = 0, first = self.sheets, last = 0
            Place place
        for at in range(count):
            place = self.locate(indices[at])
            top, bottom = min(top, place.row), max(bottom, place.row + 1)
            first, last = min(first, place.sheet), max(last, place.sheet + 1)
        if count * BAND < (bottom - top) * (last - first):
            for at in range(count):
                self.poke_one(indices[at], values[at])
            return
        # Most of these rows would be woken anyway. Waking a row for each of its cells would take
        # time in proportion to the square of its width.
        for at in range(count):
            place = self.locate(indices[at])
            place.byte[0] = (place.byte[0] & ~(1 << place.bit)) | (values[at] << place.bit)
        for number in range(first, last):
            self.touch_rows(number, top, bottom)

    cpdef touch(
        self, Py_ssize_t first_board, Py_ssize_t last_board, Py_ssize_t first, Py_ssize_t last
    ):
        cdef Py_ssize_t number
        for number in range(first_board // self.per_sheet, divide_up(last_board, self.per_sheet)):
            self.touch_rows(number, first, last)

    cdef void touch_rows(self, Py_ssize_t number, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
        cdef Sheet sheet = self.sheet(number)
        mend(&sheet, self.present(number), first, last)
        wake_rows(&sheet, first, last)

    # Counting and comparing.

    def count(self, int64_t[::1] totals):
        cdef Py_ssize_t number
        with nogil:
            for number in range(self.sheets):
                count_boards(
                    &self.form, self.present(number), &totals[number * self.per_sheet],
                    self.boards_on(number),
                )

    def equals(self, Sheets other not None):
        cdef:
            Py_ssize_t number, board
            Sheet sheet
            uint8_t same[VECTOR]
        for number in range(self.sheets):
            sheet = self.sheet(number)
            store(same, equal_boards(&sheet, self.clock & 1, other.present(number), splat(0xFF)))
            for board in range(self.boards_on(number)):
                if not has_board(same, board):
                    return False
        return True

    def fingerprint(self):
        return fingerprint_strips(&self.form, self.present(0)) if self.sheets else 0

    def asleep(self):
        cdef:
            Py_ssize_t number
            Sheet sheet
        for number in range(self.sheets):
            sheet = self.sheet(number)
            if not sheet.skip or count_awake(&sheet, self.clock & 1, 0):
                return False
        return True

    def awake_share(self):
        cdef:
            Py_ssize_t number, awake = 0, bricks = self.form.bands * self.form.bricks
            Sheet sheet
        for number in range(self.sheets):
            sheet = self.sheet(number)
            awake += count_awake(&sheet, self.clock & 1, bricks)
        return <double>awake / max(1, self.sheets * bricks)

    # Advancing.

    cpdef prepare(self):
        if len(self.buffers) == 1:
            self.add_buffer()

    cpdef commit(self, int64_t generations, bint forget=False):
        cdef Sheet sheet
        self.generation += generations
        self.clock += generations
        if forget:
            sheet = self.sheet(0)
            forget_changes(&sheet, self.clock & 1)

    def advance(self, int64_t generations, durations=None, search=None):
        cdef Sheets chased = search.target if search is not None and search.chase else None
        self.prepare()
        if chased is not None:
            chased.prepare()
        self.advance_sheets(0, self.sheets, generations, durations, search)
        self.commit(generations)
        if chased is not None:
            chased.commit(generations)

    cpdef advance_sheets(
        self, Py_ssize_t first, Py_ssize_t last, int64_t generations, object durations,
        object search,
    ):
        cdef:
            const int64_t[::1] durations_view
            const int64_t* counts = NULL
            int64_t[::1] met_at
            RawSearch raw = RawSearch(NULL, 1, 0, False)
            Sheets target = self
        if first == last:
            return
        if durations is not None:
            durations_view = durations
            if durations_view.shape[0] != self.boards:
                raise ValueError("one duration for each board is needed")
            counts = &durations_view[0]
        if search is not None:
            target, met_at = search.target, search.met_at
            if target.layout != self.layout:
                raise ValueError("the sheets differ in layout")
            elapsed = self.generation - search.since
            raw = RawSearch(&met_at[0], search.every, elapsed, search.chase)
        if 8.0 * self.sheets * sheet_bytes(&self.form) * generations <= TINY_WORK:
            self.advance_range(first, last, generations, counts, target, raw)
        else:
            with nogil:
                self.advance_range(first, last, generations, counts, target, raw)

    cdef void advance_range(
        self, Py_ssize_t first, Py_ssize_t last, int64_t generations, const int64_t* durations,
        Sheets target, RawSearch search,
    ) noexcept nogil:
        cdef:
            Py_ssize_t number
            int64_t done
            Sheet sheet
        for number in range(first, last):
            sheet, done = self.sheet(number), 0
            if search.met_at:
                done = self.advance_until_met(
                    number, &sheet, generations, durations, target, search
                )
            if not search.chase:
                self.advance_one(number, &sheet, done, generations - done, durations)

    cdef void advance_one(
        self, Py_ssize_t number, const Sheet* sheet, int64_t done, int64_t generations,
        const int64_t* durations,
    ) noexcept nogil:
        """Advance a sheet that is already `done` generations ahead of the clock."""
        cdef:
            int64_t left[8 * VECTOR]
            Py_ssize_t board, boards = self.boards_on(number)
        if durations == NULL:
            advance_sheet(sheet, self.clock + done, generations)
            return
        for board in range(boards):
            left[board] = durations[number * self.per_sheet + board] - done
        advance_sheet_unevenly(sheet, self.clock + done, generations, left, boards)

    cdef int64_t advance_until_met(
        self, Py_ssize_t number, const Sheet* sheet, int64_t generations, const int64_t* durations,
        Sheets target, RawSearch search,
    ) noexcept nogil:
        """Advance a sheet until all its boards have met their targets. Return how far that was."""
        cdef:
            Py_ssize_t boards = self.boards_on(number)
            int64_t* met_at = search.met_at + number * self.per_sheet
            int64_t done = 0, interval = search.every - search.elapsed % search.every
            uint64_t target_clock = target.clock
            Sheet other = target.sheet(number)
            vec met, waiting = boards_not_met(met_at, boards)
        while any_bit(waiting):
            interval = min(interval, generations - done)
            self.advance_one(number, sheet, done, interval, durations)
            done += interval
            if search.chase:
                advance_sheet(&other, target_clock, interval)
                target_clock += interval
            if (search.elapsed + done) % search.every == 0:
                met = equal_boards(
                    sheet, (self.clock + done) & 1, other.cells[target_clock & 1], waiting
                )
                if any_bit(met):
                    note_meetings(met, search.elapsed + done, met_at, boards)
                    waiting = and_not(waiting, met)
            if done == generations:
                break
            interval = search.every
        return done

    def record_populations(self, int64_t[:, ::1] series, int64_t every):
        cdef:
            Py_ssize_t number, row
            uint64_t clock
            Sheet sheet
        self.prepare()
        with nogil:
            for number in range(self.sheets):
                sheet, clock = self.sheet(number), self.clock
                for row in range(series.shape[0]):
                    advance_sheet(&sheet, clock, every)
                    clock += every
                    count_boards(
                        &sheet, sheet.cells[clock & 1], &series[row, number * self.per_sheet],
                        self.boards_on(number),
                    )
        self.commit(series.shape[0] * every)

    def record_changes(self, int64_t[:, ::1] series, int lag):
        cdef:
            Py_ssize_t number, row
            uint8_t* changed
            Sheet sheet
        self.prepare()
        changed = allocate(sheet_bytes(&self.form))
        with nogil:
            for number in range(self.sheets):
                sheet = self.sheet(number)
                for row in range(series.shape[0]):
                    step_and_compare(&sheet, self.clock + row, lag, changed)
                    count_boards(
                        &sheet, changed + first_cell(&sheet), &series[row, number * self.per_sheet],
                        self.boards_on(number),
                    )
        PyMem_RawFree(changed)
        self.commit(series.shape[0])

    def tally_changes(self, uint8_t[:, ::1] tallies, int64_t generations, int lag):
        cdef:
            Py_ssize_t number, size = sheet_bytes(&self.form)
            int64_t done
            uint8_t* changed
            Sheet sheet
        self.prepare()
        changed = allocate(size)
        with nogil:
            for number in range(self.sheets):
                sheet = self.sheet(number)
                for done in range(generations):
                    step_and_compare(&sheet, self.clock + done, lag, changed)
                    tally_bits(changed, size, &tallies[0, number * size], tallies.strides[0])
        PyMem_RawFree(changed)
        self.commit(generations)

    def plan(self, int64_t generations):
        cdef:
            Sheet sheet = self.sheet(0)
            Plan plan = make_plan(&sheet, self.clock, generations)
        return plan.watch, plan.generations or generations

    def advance_bands(
        self, Py_ssize_t first, Py_ssize_t last, Py_ssize_t taper, int64_t generations, bint watch
    ):
        cdef Sheet sheet = self.sheet(0)
        with nogil:
            sweep(&sheet, self.clock, Plan(watch, generations), first, last, taper)


cdef uint8_t* allocate(Py_ssize_t size) except NULL:
    cdef uint8_t* memory = <uint8_t*>PyMem_RawMalloc(size)
    if memory == NULL:
        raise MemoryError
    return memory
