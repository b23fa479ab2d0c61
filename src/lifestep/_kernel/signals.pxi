# For try_step, whose caller cannot tell an interrupt before the work from one after it.

from cpython.exc cimport PyErr_CheckSignals

from lifestep._base.interrupts import note_generation


cdef raise_any_interrupt(int64_t generation):
    try:
        PyErr_CheckSignals()
    except BaseException as error:
        note_generation(error, generation)
        raise
