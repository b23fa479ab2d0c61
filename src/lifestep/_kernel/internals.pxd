# Everything that relies on how CPython and NumPy work inside. Check it for each new release.
#
# - A list is an array of addresses, and `Py_REFCNT` counts the references to an object.
# - 0, 1, False and True each exist only once. From Python 3.12 their references are not counted.
# - A float, and each of NumPy's scalars, holds its value just after the object's header.
# - An array and its dtype start with the fields below, which are part of NumPy's ABI.
# - Signal handlers run only between bytecodes, or when `PyErr_CheckSignals` is called.

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from lifestep._kernel.narrowing cimport PY_LITTLE_ENDIAN, Encoding


cdef extern from "Python.h":
    const bint COUNTS_REFERENCES "(PY_VERSION_HEX < 0x030C0000)"
    const bint FREE_THREADED "CYTHON_COMPILING_IN_CPYTHON_FREETHREADING"
    PyObject* Py_False
    PyObject* Py_True
    bint is_list "PyList_CheckExact"(PyObject* value)
    Py_ssize_t list_length "PyList_GET_SIZE"(PyObject* items)
    PyObject** list_items "PySequence_Fast_ITEMS"(PyObject* items)
    Py_ssize_t Py_REFCNT(PyObject* value)
    void Py_SET_REFCNT(PyObject* value, Py_ssize_t count)
    int run_signal_handlers "PyErr_CheckSignals"()  # what one raises stays pending
    void raise_pending "PyErr_Occurred"() except *


cdef inline raise_any_interrupt(int64_t generation):
    """Raise any pending Ctrl-C now, while the generation that the board has reached is known."""
    if run_signal_handlers():  # Entering a `try` is slow, so that waits until a handler has raised.
        raise_with_note(generation)


cdef inline raise_with_note(int64_t generation):
    try:
        raise_pending()
    except BaseException as error:
        from lifestep._base.interrupts import note_generation

        note_generation(error, generation)
        raise


cdef inline bint may_share_rows(list board) except -1:
    """False proves, without taking any memory, that no row stands in two places.

    A repeated row has several references in each of its places, so it counts at least twice. One
    row with a second reference is allowed, since a loop's variable often still holds one.
    """
    cdef Py_ssize_t index, held_elsewhere = 0
    with cython.critical_section(board):
        for index in range(len(board)):
            held_elsewhere += Py_REFCNT(list_items(<PyObject*>board)[index]) > 1
    return held_elsewhere > 1


cdef inline void move_references(PyObject* source, PyObject* target, Py_ssize_t count) noexcept:
    Py_SET_REFCNT(source, Py_REFCNT(source) - count)
    Py_SET_REFCNT(target, Py_REFCNT(target) + count)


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


# NumPy's arrays. Reading their fields takes a fraction of the time that asking for a buffer does.

cdef struct DtypeFields:
    PyObject header
    void* scalar_type
    char kind, letter, byte_order


cdef struct ArrayFields:
    PyObject header
    char* data
    int ndim
    Py_ssize_t* shape
    Py_ssize_t* strides
    void* base
    DtypeFields* dtype
    unsigned int flags


cdef enum:
    ALIGNED = 0x100
    WRITEABLE = 0x400


cdef inline const ArrayFields* array_fields(object array) noexcept:
    """The array must be a `numpy.ndarray`."""
    return <const ArrayFields*><PyObject*>array


cdef inline bint is_writable(const ArrayFields* array) noexcept:
    cdef bint warns_on_write = array.flags >> 31  # as a view from `numpy.broadcast_arrays` does
    return array.flags & WRITEABLE and not warns_on_write


cdef inline bint read_encoding(Encoding* cell, const ArrayFields* array) noexcept:
    """False unless the cells are aligned numbers of one of the machine's own types."""
    cdef char letter = array.dtype.letter
    if letter in b"?bB":
        cell[0] = Encoding(1, 1)
    elif letter in b"hH":
        cell[0] = Encoding(2, 1)
    elif letter in b"iI":
        cell[0] = Encoding(sizeof(int), 1)
    elif letter in b"lL":
        cell[0] = Encoding(sizeof(long), 1)
    elif letter in b"qQ":
        cell[0] = Encoding(8, 1)
    elif letter == b"e":
        cell[0] = Encoding(2, 0x3C00)
    elif letter == b"f":
        cell[0] = Encoding(4, 0x3F800000)
    elif letter == b"d":
        cell[0] = Encoding(8, 0x3FF0000000000000ULL)
    else:
        return False
    cdef char swapped = b">" if PY_LITTLE_ENDIAN else b"<"
    return array.flags & ALIGNED and array.dtype.byte_order != swapped


cdef inline bint has_plain_rows(const ArrayFields* array, Encoding cell) noexcept:
    """Whether it is one board, whose cells lie side by side in rows that follow one another."""
    return (
        array.ndim == 2
        and array.strides[1] == cell.size
        and array.strides[0] >= array.shape[1] * cell.size
    )
