# Between one-byte cells and rows that are plain lists of ints, of bools or of floats.

cdef extern from "Python.h":
    enum: PY_VERSION_HEX
    PyObject** PySequence_Fast_ITEMS(object sequence)
    bint PyFloat_CheckExact(PyObject* value)
    double PyFloat_AS_DOUBLE(PyObject* value)
    void Py_SET_REFCNT(PyObject* value, Py_ssize_t count)


cdef object ZERO = 0, ONE = 1, FALSE = False, TRUE = True, FLOAT_ZERO = 0.0, FLOAT_ONE = 1.0


cdef bint convert_floats(PyObject** items, uint8_t* narrow, Py_ssize_t count, bint widen) noexcept:
    cdef:
        Py_ssize_t at
        double value
        PyObject* old
    for at in range(count):
        old = items[at]
        if not PyFloat_CheckExact(old):
            return False
        if widen:
            items[at] = <PyObject*>FLOAT_ONE if narrow[at] else <PyObject*>FLOAT_ZERO
            Py_XINCREF(items[at])
            Py_XDECREF(old)  # freeing a float runs no Python code
        else:
            value = PyFloat_AS_DOUBLE(old)
            narrow[at] = value == 1
            if value != narrow[at]:
                return False
    return True


cdef inline bint convert_cells(
    PyObject** items, uint8_t* narrow, Py_ssize_t count, bint widen
) noexcept:
    """0, 1, False and True each exist once, so they can be read and written as addresses."""
    if PyFloat_CheckExact(items[0]):
        return convert_floats(items, narrow, count, widen)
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
