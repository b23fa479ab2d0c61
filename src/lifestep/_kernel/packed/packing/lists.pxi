# Between one-byte cells and rows that are plain lists, each of one type of number.

cdef extern from "Python.h":
    enum: PY_VERSION_HEX
    PyObject** PySequence_Fast_ITEMS(object sequence)
    void Py_SET_REFCNT(PyObject* value, Py_ssize_t count)


cdef object ZERO = 0, ONE = 1, FALSE = False, TRUE = True

# Floats and NumPy's scalars hold their value just after the object's header.
cdef dict BOXED = {float: (0.0, 1.0, 8)} | {
    dtype.type: (dtype.type(0), dtype.type(1), dtype.itemsize)
    for dtype in map(np.dtype, "?bBhHiIlLqQefd")
}


cdef inline uint64_t boxed_bits(PyObject* cell, int size) noexcept:
    cdef void* value = cell + 1
    if size == 8:
        return (<uint64_t*>value)[0]
    if size == 4:
        return (<uint32_t*>value)[0]
    return (<uint16_t*>value)[0] if size == 2 else (<uint8_t*>value)[0]


cdef bint convert_boxed(PyObject** items, uint8_t* narrow, Py_ssize_t count, bint widen) noexcept:
    # Other types may have a metaclass, which a look-up would run.
    if type(type(<object>items[0])) is not type or type(<object>items[0]) not in BOXED:
        return False
    cdef:
        tuple kind = BOXED[type(<object>items[0])]
        PyObject* states[2]
        PyObject* old
        int size = kind[2]
        uint64_t one = boxed_bits(<PyObject*>kind[1], size), bits
        Py_ssize_t at
    states[0], states[1] = <PyObject*>kind[0], <PyObject*>kind[1]
    for at in range(count):
        old = items[at]
        if old.ob_type != states[0].ob_type:
            return False
        if widen:
            items[at] = states[narrow[at]]
            Py_XINCREF(items[at])
            Py_XDECREF(old)  # freeing one runs no Python code
        else:
            bits = boxed_bits(old, size)
            narrow[at] = bits == one
            if bits != -<uint64_t>narrow[at] & one:
                return False
    return True


cdef bint convert_row(
    PyObject** items, uint8_t* narrow, Py_ssize_t count, bint widen
) noexcept:
    """0, 1, False and True each exist once, so they can be read and written as addresses."""
    if type(<object>items[0]) is not int and type(<object>items[0]) is not bool:
        return convert_boxed(items, narrow, count, widen)
    cdef:
        bint bools = items[0] == <PyObject*>TRUE or items[0] == <PyObject*>FALSE
        PyObject* dead = <PyObject*>FALSE if bools else <PyObject*>ZERO
        PyObject* alive = <PyObject*>TRUE if bools else <PyObject*>ONE
        uintptr_t* addresses = <uintptr_t*>items
        uintptr_t zero = <uintptr_t>dead, flip = zero ^ <uintptr_t>alive, stray = 0, cell, lives
        Py_ssize_t at, births = 0
    if not widen:
        for at in range(count):
            cell = addresses[at] ^ zero
            lives = -<uintptr_t>(cell == flip)
            stray |= cell & ~lives
            narrow[at] = lives & 1
        return not stray
    for at in range(count):
        cell = addresses[at] ^ zero
        lives = -<uintptr_t>(cell == flip)
        stray |= cell & ~lives
        births += <Py_ssize_t>lives + narrow[at]
    if stray:
        return False
    for at in range(count):
        items[at] = <PyObject*>(zero ^ (-<uintptr_t>narrow[at] & flip))
    if PY_VERSION_HEX < 0x030C0000:  # since then these objects are immortal
        Py_SET_REFCNT(alive, Py_REFCNT(alive) + births)
        Py_SET_REFCNT(dead, Py_REFCNT(dead) - births)
    return True


# Inlined below many checks, its loops look cold to GCC, which then leaves them scalar.
cdef bint (*convert_cells)(PyObject**, uint8_t*, Py_ssize_t, bint) noexcept
convert_cells = convert_row


@cython.boundscheck(True)
cdef bint convert_lists(
    list board, uint8_t* narrow, Py_ssize_t rows, Py_ssize_t columns, bint widen
) except -1:
    """Copy the cells to contiguous bytes, or back. False at the first row that is not plain."""
    cdef:
        Py_ssize_t index
        bint plain = False
    if len(board) != rows:
        return False
    for index in range(rows):
        row = board[index]
        if type(row) is not list:
            return False
        with cython.critical_section(row):
            plain = len(<list>row) == columns and convert_cells(
                PySequence_Fast_ITEMS(row), narrow + index * columns, columns, widen
            )
        if not plain:
            return False
    return True
