# Everything that relies on how CPython and NumPy work inside. Check it for each new release.
#
# - A list is an array of pointers, and `Py_REFCNT` counts the references to an object.
# - 0, 1, False and True each exist only once. From Python 3.12 their references are not counted.
# - A float, and each of NumPy's scalars, holds its value just after the object's header.
# - Signal handlers run only between bytecodes, or when `PyErr_CheckSignals` is called.

from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_GET_SIZE
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF, Py_XINCREF
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t


cdef extern from "Python.h":
    enum: PY_VERSION_HEX
    PyObject* Py_False
    PyObject* Py_True
    PyObject** PySequence_Fast_ITEMS(object sequence)
    Py_ssize_t Py_REFCNT(PyObject* value)
    void Py_SET_REFCNT(PyObject* value, Py_ssize_t count)


cdef enum Direction:
    INWARD  # from the caller's cells towards the packed ones
    OUTWARD


cdef inline raise_any_interrupt(int64_t generation):
    """Raise it here, where it is known to have come after the work and not before."""
    try:
        PyErr_CheckSignals()
    except BaseException as error:
        from lifestep._base.interrupts import note_generation

        note_generation(error, generation)
        raise


cdef inline Py_ssize_t first_row_length(list board) except -1:
    """0 unless there is such a row and it is a plain list. No reference to it is kept."""
    for row in board:
        return len(<list>row) if type(row) is list else 0
    return 0


cdef inline bint may_share_rows(list board) except -1:
    """False proves, without taking any memory, that no row stands in two places."""
    for row in board:
        if Py_REFCNT(<PyObject*>row) > 2:  # the board holds one reference, and this loop another
            return True
    return False


cdef inline dict boxed_types():
    """For each type whose value `boxed_bits` can read: dead, alive, and the value's size."""
    import numpy as np

    types = {float: (0.0, 1.0, 8)}
    for letter in "?bBhHiIlLqQefd":
        dtype = np.dtype(letter)
        types[dtype.type] = dtype.type(0), dtype.type(1), dtype.itemsize
    return types


cdef inline uint64_t boxed_bits(PyObject* cell, int size) noexcept:
    cdef void* value = cell + 1
    if size == 8:
        return (<uint64_t*>value)[0]
    if size == 4:
        return (<uint32_t*>value)[0]
    if size == 2:
        return (<uint16_t*>value)[0]
    return (<uint8_t*>value)[0]


cdef inline bint convert_boxed(
    PyObject** items, uint8_t* narrowed, Py_ssize_t count, Direction way, tuple boxed_type
) noexcept:
    cdef:
        PyObject* dead = <PyObject*>boxed_type[0]
        PyObject* alive = <PyObject*>boxed_type[1]
        int size = boxed_type[2]
        uint64_t one = boxed_bits(alive, size), bits
        PyObject* old
        PyObject* states[2]
        Py_ssize_t at
    states[0], states[1] = dead, alive
    for at in range(count):
        old = items[at]
        if old.ob_type != dead.ob_type:
            return False
        if way == OUTWARD:
            items[at] = states[narrowed[at]]
            Py_XINCREF(items[at])
            Py_XDECREF(old)  # freeing one of these types runs no Python code
        else:
            bits = boxed_bits(old, size)
            narrowed[at] = bits == one
            if (bits != 0) & (bits != one):
                return False
    return True


cdef inline bint convert_singletons(
    PyObject** items, uint8_t* narrowed, Py_ssize_t count, Direction way, PyObject* dead,
    PyObject* alive,
) noexcept:
    """Read and write cells as addresses. The loops have no branches, so that they vectorise."""
    cdef:
        uintptr_t* addresses = <uintptr_t*>items
        uintptr_t zero = <uintptr_t>dead
        uintptr_t flip = zero ^ <uintptr_t>alive
        uintptr_t cell  # 0 if dead, and `flip` if alive
        uintptr_t lives  # all its bits are set if the cell is alive, which makes it -1
        uintptr_t stray = 0
        Py_ssize_t at, gained = 0
    if way == INWARD:
        for at in range(count):
            cell = addresses[at] ^ zero
            lives = -<uintptr_t>(cell == flip)
            stray |= cell & ~lives
            narrowed[at] = lives & 1
        return not stray
    for at in range(count):  # another thread may have changed the row since it was read
        cell = addresses[at] ^ zero
        lives = -<uintptr_t>(cell == flip)
        stray |= cell & ~lives
        gained += narrowed[at] + <Py_ssize_t>lives
    if stray:
        return False
    for at in range(count):
        lives = -<uintptr_t>narrowed[at]
        items[at] = <PyObject*>(zero ^ (lives & flip))
    if PY_VERSION_HEX < 0x030C0000:
        Py_SET_REFCNT(alive, Py_REFCNT(alive) + gained)
        Py_SET_REFCNT(dead, Py_REFCNT(dead) - gained)
    return True


cdef inline bint convert_list(
    list row, uint8_t* narrowed, Direction way, object zero, object one, dict boxed
) noexcept:
    """Copy a row that is not empty to bytes, or back. `boxed` is the result of `boxed_types`.

    False unless its cells are all 0 or 1, and all of one type that is known here.
    """
    cdef:
        PyObject** items = PySequence_Fast_ITEMS(row)
        Py_ssize_t count = PyList_GET_SIZE(row)
    if type(<object>items[0]) is int:
        return convert_singletons(items, narrowed, count, way, <PyObject*>zero, <PyObject*>one)
    if type(<object>items[0]) is bool:
        return convert_singletons(items, narrowed, count, way, Py_False, Py_True)
    kind = type(<object>items[0])
    if type(kind) is type and kind in boxed:  # looking up a type would run any metaclass's code
        return convert_boxed(items, narrowed, count, way, boxed[kind])
    return False
