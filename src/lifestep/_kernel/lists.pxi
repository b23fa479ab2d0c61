# Narrowing a list of lists to bytes, and widening it again.
# Needs: internals.pxd, narrowing.pxd, vector.pxd.
#
# A list is an array of addresses, and 0, 1, False and True each exist only once. So a row of those
# is converted like a row of integers, and no cell is ever visited. Floats and NumPy's scalars are
# *boxed*: each may be an object of its own, whose value has to be looked at.

cimport cython
from cpython.ref cimport Py_XDECREF, Py_XINCREF

from lifestep._base.arguments import repeated_rows


cdef struct Lists:
    Py_ssize_t rows, columns
    PyObject* dead  # every cell must be of the same type as these two
    PyObject* alive
    int boxed_size  # the bytes of a boxed value, or 0
    Py_ssize_t population  # live cells as they were narrowed, if Python counts references to them


cdef object DEAD_INT = 0, LIVE_INT = 1
cdef dict BOXED_TYPES = boxed_types()


cdef inline bint describe_lists(Lists* lists, list board) except -1:
    """Judge by the first cell. False unless there is one, of a type that is known here."""
    lists[0] = Lists(0, 0, <PyObject*>DEAD_INT, <PyObject*>LIVE_INT, 0, 0)
    for row in board:  # a loop takes the first item safely, even if another thread empties the list
        if type(row) is list:
            for cell in <list>row:
                lists.rows, lists.columns = len(board), len(<list>row)
                return describe_cell(lists, type(cell)) and lists.columns > 0
        break
    return False


cdef inline bint describe_cell(Lists* lists, object kind) except -1:
    if kind is bool:
        lists.dead, lists.alive = Py_False, Py_True
    elif kind is not int:
        if type(kind) is not type or kind not in BOXED_TYPES:  # a metaclass could run any code
            return False
        dead, alive, lists.boxed_size = BOXED_TYPES[kind]
        lists.dead, lists.alive = <PyObject*>dead, <PyObject*>alive
    return True


cdef inline bint shares_rows(list board) except -1:
    return may_share_rows(board) and repeated_rows(board)


cdef bint narrow_lists(Lists* lists, list board, uint8_t* narrowed) except -1:
    """False unless each row is a list of the right length, whose cells are all dead or alive."""
    if convert_rows(lists[0], board, narrowed, INWARD, NULL) < lists.rows:
        return False
    if COUNTS_REFERENCES:
        lists.population = count_ones(narrowed, lists.rows * lists.columns)
    return True


cdef bint widen_lists(const Lists* lists, list board, uint8_t* narrowed, bint untouched) except -1:
    """Write the bytes back as addresses, and then correct the reference counts all at once.

    `untouched` says that the GIL has been held, and no Python has run, since `narrow_lists`.
    Otherwise each row is checked again, and False means that one no longer fits the board.
    """
    cdef Py_ssize_t written, gained, replaced = 0
    if untouched and not FREE_THREADED:
        written, replaced = convert_rows(lists[0], board, narrowed, OUTWARD, NULL), lists.population
    else:
        written = convert_rows(lists[0], board, narrowed, OUTWARD, &replaced)
    if COUNTS_REFERENCES and not lists.boxed_size:
        gained = count_ones(narrowed, written * lists.columns) - replaced
        move_references(lists.dead, lists.alive, gained)
    return written == lists.rows


@cython.boundscheck(True)
cdef inline Py_ssize_t convert_rows(
    Lists lists, list board, uint8_t* narrowed, Direction way, Py_ssize_t* replaced
) except -1:
    """Stop at the first row that is not as described, and return how many came before it.

    Unless `replaced` is NULL, the live cells that are overwritten are checked and counted there.
    """
    cdef:
        States states = address_states(<uintptr_t>lists.dead, <uintptr_t>lists.alive)
        PyObject* borrowed
        Py_ssize_t index
        bint valid = False
    if len(board) != lists.rows:
        return 0
    for index in range(lists.rows):
        if FREE_THREADED:  # another thread could drop the row, or resize it
            row = board[index]
            with cython.critical_section(row):
                valid = convert_row(lists, states, <PyObject*>row, narrowed, way, replaced)
        else:
            borrowed = list_items(<PyObject*>board)[index]
            valid = convert_row(lists, states, borrowed, narrowed, way, replaced)
        if not valid:
            return index
        narrowed += lists.columns
    return lists.rows


cdef inline bint convert_row(
    Lists lists, States states, PyObject* row, uint8_t* narrowed, Direction way,
    Py_ssize_t* replaced,
) noexcept:
    if not is_list(row) or list_length(row) != lists.columns:
        return False
    cdef:
        PyObject** cells = list_items(row)
        Run run = Run(cells, narrowed, lists.columns, 0)
        uintptr_t dead = <uintptr_t>lists.dead, alive = <uintptr_t>lists.alive
    if lists.boxed_size:
        return convert_boxed(lists, run, way)
    if replaced and not count_live(lists, cells, replaced):
        return False
    if run.count >= VECTOR and max(dead, alive) - min(dead, alive) <= 0xFF:
        return convert_vectors(run, states, way)
    return convert_singly(<uintptr_t*>cells, 1, narrowed, 1, run.count, dead, alive, way)


cdef bint count_live(Lists lists, PyObject** cells, Py_ssize_t* total) noexcept:
    """Add a row's live cells to the total, unless some cell is neither dead nor alive."""
    cdef Py_ssize_t at, dead = 0, alive = 0
    for at in range(lists.columns):
        dead += cells[at] == lists.dead
        alive += cells[at] == lists.alive
    if dead + alive < lists.columns:
        return False
    total[0] += alive
    return True


cdef bint convert_boxed(Lists lists, Run run, Direction way) noexcept:
    cdef:
        PyObject** cells = <PyObject**>run.cells
        PyObject* old
        PyObject* states[2]
        uint64_t one = boxed_bits(lists.alive, lists.boxed_size), bits
        Py_ssize_t at
    states[0], states[1] = lists.dead, lists.alive
    for at in range(run.count):
        old = cells[at]
        if old.ob_type != lists.dead.ob_type:
            return False
        if way == OUTWARD:
            cells[at] = states[run.narrowed[at]]
            Py_XINCREF(cells[at])
            Py_XDECREF(old)  # freeing one of these types runs no Python code
        else:
            bits = boxed_bits(old, lists.boxed_size)
            run.narrowed[at] = bits == one
            if (bits != 0) & (bits != one):
                return False
    return True


cdef inline Py_ssize_t count_ones(const uint8_t* cells, Py_ssize_t count) noexcept:
    """The sum of bytes that are 0 or 1."""
    cdef:
        Py_ssize_t total = 0, vectors, at
        uint64_t words[8]  # room for the widest vector
        vec sums
    while count >= VECTOR:
        vectors, sums = min(count // VECTOR, 31), splat(0)  # eight such sums still fit in a byte
        for _ in range(vectors):
            sums = add(sums, load(cells))
            cells += VECTOR
        store(<uint8_t*>words, sums)
        for at in range(VECTOR // 8):
            total += (words[at] * LOW_BITS) >> 56
        count -= vectors * VECTOR
    for at in range(count):
        total += cells[at]
    return total
