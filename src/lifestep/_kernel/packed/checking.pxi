# The checks that every compiled engine makes before it writes.

from lifestep._base.rows import repeated_rows

cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject* value)


cdef bint shares_rows(list board) except -1:
    for row in board:
        # The board holds one reference and this loop another.
        if Py_REFCNT(<PyObject*>row) > 2:
            return len(repeated_rows(board)) > 0
    return False
